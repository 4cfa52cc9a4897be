"""Refusing a run that is unfit to be a baseline, since a bad change could pass against it."""

from collections import Counter
from fractions import Fraction
from itertools import islice

from eval_gate.base.task import DEFAULT_LABEL, Task
from eval_gate.baselines.store import Stored
from eval_gate.evaluation.gate_call import GateResult, baseline_alone, call_gate
from eval_gate.evaluation.short_run import check_length
from eval_gate.repo.origin import first_parents
from eval_report.base.errors import InputError, Where
from eval_report.base.lookup import peek
from eval_report.base.results import Result, Shard, graded
from eval_report.base.sentences import Text
from eval_report.read.files.load import read_json_values
from eval_report.verdict.pairs import count_outcomes, pair_of, regressed, tally
from eval_report.verdict.records import Verdict
from eval_report.verdict.runs import count_run
from eval_report.verdict.statistics import paired_test

MAX_ERROR_PERCENT = 10  # unless the rules have a limit of their own
# A run is far below the baseline if it has lost either of these, and chance hardly explains it.
FAR_IN_POINTS = Fraction(1, 10)
FAR_AS_A_SHARE = Fraction(1, 5)
FAR_ALPHA = 0.01


def refuse_a_short_run(task: Task, previous: Stored | None, run: GateResult) -> None:
    """Refuse a run with fewer cases than the last one. With a suite file, the gate does that."""
    if previous is None or run.job.suite or task.setup.force or len(run.cases) >= previous.cases:
        return
    last = previous.recording
    job = run.job._replace(
        baseline=last.paths,
        baseline_where=last.where,
        repeats=last.repeats,
        recorded_rules=last.read_with,
    )
    cases = call_gate(task, baseline_alone(job)).cases
    check_length(run, len(cases) or previous.cases, cases, task.host.advice.to_force)


def refuse_cached_repeats(shards: list[Shard]) -> None:
    """Refuse repeats that came from a cache. They would make every case look steady."""
    cached = list(filter(has_cached_replies, shards))
    if cached and (total := count_repeats(shards)) > 1:
        says = REPEATS_WERE_CACHED(n=count_repeats(cached), total=total)
        raise InputError(says, Where(cached[0].source.path))


REPEATS_WERE_CACHED = Text(
    en="{n} of the {total} runs have replies from a cache, which are not new trials.\n"
    "Turn the cache off, as with promptfoo's `--no-cache`.",
    zh="共运行 {total} 次，其中 {n} 次含有来自缓存的回答，不能算作独立的结果。\n"
    "请关闭缓存，例如给 promptfoo 加上 `--no-cache`。",
)


def count_repeats(shards: list[Shard]) -> int:
    """Count the runs among these files. A run may have several, but a case is in one of them."""
    return max(Counter(case_id for shard in shards for case_id in set(shard.ids)).values())


def has_cached_replies(shard: Shard) -> bool:
    if not any(result.get("cached") for result in shard.results):
        return False
    if shard.source.format != "promptfoo":
        return True
    # Its reader also marks a `providerOutput`, an answer that is written into the test.
    values = [value for _, value in read_json_values(shard.source.path)]
    rows = peek(values[0], "results.results") or values
    return any(peek(row, "response.cached") is True for row in rows)


def check_health(verdict: Verdict) -> None:
    """Refuse a run that the gate would take, but that any later change could beat."""
    counts = count_run(verdict.comparison.candidate)
    if counts.passed == 0:
        raise InputError(NOTHING_PASSED())
    has_own_limit = "max_error_rate" in verdict.rules.cases  # the gate has applied that
    if not has_own_limit and 100 * counts.errors > MAX_ERROR_PERCENT * counts.results:
        raise InputError(
            TOO_MANY_ERRORS(errors=counts.errors, results=counts.results, limit=MAX_ERROR_PERCENT)
        )


NOTHING_PASSED = Text(
    en="No case passed, so as a baseline this run could never show a regression.\n"
    "Fix the cause, such as a missing key, and run it again.",
    zh="没有任何用例通过，以它为基线将无法发现退步。\n请排除故障（例如缺少密钥）后重新运行。",
)
TOO_MANY_ERRORS = Text(
    en="The run has errors in {errors} of {results} trials, and a baseline may have at most "
    "{limit}%.\n"
    "Run it again, or set a limit of your own in the rules: `[cases] max_error_rate`.",
    zh="{results} 条结果中有 {errors} 条出错，而基线最多允许 {limit}%。\n"
    "请重新运行，或在规则中用 `[cases] max_error_rate` 自行设定上限。",
)


def refuse_a_collapse(
    task: Task, previous: Stored, earlier: dict[str, list[Result]], verdict: Verdict
) -> None:
    """Refuse a run far below the baseline, unless somebody has accepted that.

    `earlier` has the baseline's graded results. Only the cases that both runs graded are compared.
    """
    pairs = [
        pair_of(pair.case, earlier[pair.case.id], graded(pair.candidate), is_new=False)
        for pair in verdict.cases.unwaived
        if pair.case.id in earlier and graded(pair.candidate)
    ]
    if task.setup.force or not pairs:
        return
    total = tally(pairs)
    before, after = total.baseline / total.cases, total.candidate / total.cases
    if total.drop < min(FAR_IN_POINTS, FAR_AS_A_SHARE * before):
        return
    p_of_fall, _ = paired_test(count_outcomes(pairs))
    if p_of_fall > FAR_ALPHA:
        return
    line = first_parents(task.scratch, task.host.checkout(), previous.base_commit)
    merged_since = islice(line, previous.behind)
    if task.host.has_accepted_any(merged_since, task.setup.accept_label or DEFAULT_LABEL):
        return
    says = RUN_IS_FAR_BELOW(
        before=round(float(before), 3),
        after=round(float(after), 3),
        commit=previous.commit[:12],
        advice=task.host.advice.to_force,
    )
    raise InputError(says, details=[THESE_FELL(ids=regressed(pairs))])


RUN_IS_FAR_BELOW = Text(
    en="The pass rate is {after:percent}%, far below the {before:percent}% of the baseline at "
    "{commit}. That baseline stays.\n"
    "If a provider was down, record again once it is back. If a change broke these cases, fix "
    "or revert it. {advice}",
    zh="通过率为 {after:percent}%，远低于基线（提交 {commit}）的 {before:percent}%，"
    "原基线保持不变。\n"
    "如果是模型服务故障，请恢复后重新记录；如果是某个改动造成的，请修复或回滚。{advice}",
)
THESE_FELL = Text(en="These cases regressed: {ids:few}.", zh="退步的用例：{ids:few}。")
