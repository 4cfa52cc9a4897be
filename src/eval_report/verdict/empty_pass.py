"""Refuse a PASS that checked next to nothing."""

from eval_report.base.errors import InputError, Where
from eval_report.base.results import graded
from eval_report.base.sentences import Text
from eval_report.verdict.pairs import tally
from eval_report.verdict.records import Finding, Run, Verdict
from eval_report.verdict.score_limits import unscored_trials
from eval_report.verdict.steady import check_steady_trials
from eval_report.verdict.units import check_units


def refuse_an_empty_pass(verdict: Verdict) -> None:
    """Refuse a PASS if the rules saw so little that they could hardly have blocked."""
    rules = verdict.rules
    refuse_a_partial_baseline(verdict.comparison.baseline)
    check_enough_were_compared(verdict)
    check_baseline_was_not_cut_short(verdict)
    if verdict.steady:
        most_graded = max(pair.outcome.baseline_trials for pair in verdict.cases.paired)
        check_steady_trials(most_graded, rules)
    for finding in verdict.findings:
        if finding.key in ("min", "max") and finding.slice is None:
            check_bound_saw_enough(finding, verdict)
    check_units(verdict.comparison, rules)


def refuse_a_partial_baseline(baseline: Run) -> None:
    for shard in baseline.shards:
        if shard.origin.is_partial:
            raise InputError(BASELINE_IS_PARTIAL(), Where(file=shard.source.path))


BASELINE_IS_PARTIAL = Text(
    en="eval-run marked the baseline as partial, so most cases may not be compared.\n"
    "Run it again without `--tag`, `--limit` or `--only`.",
    zh="基线被标记为部分运行，可能有很多用例没有参与比较。\n"
    "请去掉 `--tag`、`--limit` 和 `--only` 后重新运行。",
)


def check_enough_were_compared(verdict: Verdict) -> None:
    """Refuse a PASS if the baseline's errors and skips leave under half of the cases.

    Errors and skips each have a limit, but can pass both limits and still add up to most of the
    run. Rules that raise either limit above a half turn this check off.
    """
    cases, limits = verdict.cases, verdict.rules.cases
    if 2 * len(cases.comparable) >= len(cases.counted):
        return
    if max(limits.get("max_error_rate", 0), limits["max_skip_rate"]) > 0.5:
        return
    usable = sum(
        bool(graded(pair.baseline)) or any(trial.get("expected_failure") for trial in pair.baseline)
        for pair in cases.counted
    )
    if 2 * usable < len(cases.counted):
        says = TOO_FEW_CASES_WERE_COMPARED(n=len(cases.comparable), total=len(cases.counted))
        raise InputError(says, verdict.comparison.baseline.where)


TOO_FEW_CASES_WERE_COMPARED = Text(
    en="The baseline's errors and skips leave only {n} of {total} cases to compare.\n"
    "Run the baseline again. To allow this, raise `max_error_rate` or `max_skip_rate`.",
    zh="除去基线中出错和被跳过的用例，{total} 个用例中只剩 {n} 个可以比较。\n"
    "请重新运行基线；如果可以接受，请调高 `max_error_rate` 或 `max_skip_rate`。",
)


def check_bound_saw_enough(finding: Finding, verdict: Verdict) -> None:
    """Refuse a PASS if a score's `min` or `max` saw under half of the cases.

    `max_unscored` can allow that.
    """
    name = str(finding.name)
    unscored = [unscored_trials(pair, name) for pair in verdict.cases.unwaived]
    unseen = sum(
        lost > 0 and not any(name in (trial.get("scores") or {}) for trial in pair.candidate)
        for pair, lost in zip(verdict.cases.unwaived, unscored, strict=True)
    )
    allowed = verdict.rules.scores[name].get("max_unscored", 0)
    if unseen > finding.judged and sum(unscored) > allowed:
        says = BOUND_SAW_TOO_FEW(name=name, n=finding.judged, total=finding.judged + unseen)
        raise InputError(says, verdict.rules.where("scores"))


BOUND_SAW_TOO_FEW = Text(
    en="The limit on {name} saw only {n} of {total} cases, since the others have no such score.\n"
    "Score them, or say how many trials may lack it with `max_unscored`.",
    zh="{total} 个用例中只有 {n} 个有分数 {name}，它的限制几乎没有起作用。\n"
    "请补上分数，或用 `max_unscored` 指定允许多少条结果缺少该分数。",
)


def check_baseline_was_not_cut_short(verdict: Verdict) -> None:
    """Refuse a PASS under `may_change` if new cases outnumber the compared ones and mostly fail.

    That is how a baseline that stopped early looks: its missing cases pass for new ones.
    """
    if not verdict.rules.cases["may_change"]:
        return
    new = [pair for pair in verdict.cases.unwaived if pair.outcome.change == "new"]
    compared = len(verdict.cases.comparable)
    if len(new) > compared and 2 * tally(new).candidate < len(new):
        says = BASELINE_SEEMS_CUT_SHORT(n=len(new), compared=compared)
        raise InputError(says, verdict.comparison.baseline.where)


BASELINE_SEEMS_CUT_SHORT = Text(
    en="The baseline may have been cut short: only {compared} cases can be compared, while {n} are "
    "new and most of those fail.\n"
    "Run the baseline again, to the end. If the cases really are new, accept the change, or record "
    "a new baseline.",
    zh="基线可能没有跑完：只有 {compared} 个用例可以比较，另有 {n} 个是新用例，且大多未通过。\n"
    "请重新完整运行基线；如果这些用例确实是新增的，请接受此次改动，或重新记录基线。",
)
