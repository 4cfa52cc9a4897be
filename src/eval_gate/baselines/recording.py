"""Making a run, and storing it if it is fit to be a baseline. A bad one must not replace a good."""

import os
import time
from functools import partial
from typing import NamedTuple

from eval_gate.base.paths import from_root, on_disk
from eval_gate.base.task import Command, Task
from eval_gate.baselines.alarm import raise_alarms
from eval_gate.baselines.history import Observation, count_case
from eval_gate.baselines.store import Ledger, Recording, Store
from eval_gate.baselines.totals import Totals, read_totals, with_totals
from eval_gate.evaluation.gate_call import (
    GateResult,
    baseline_alone,
    call_gate,
    candidate_alone,
    job_on_disk,
)
from eval_gate.evaluation.shell import RUN, run_evaluation
from eval_gate.evaluation.short_run import check_length
from eval_gate.repo.run_table import place_of, table_in
from eval_report.base.errors import InputError, Where
from eval_report.base.hashing import digest
from eval_report.base.job import Job
from eval_report.base.rules import Rules
from eval_report.base.sentences import Phrase, Text
from eval_report.verdict.records import Comparison, Verdict
from eval_report.verdict.runs import RunCounts, count_run

MAX_ERROR_PERCENT = 10  # unless the rules have a limit of their own


class Recorded(NamedTuple):
    run: Totals
    alarms: list[Phrase]


def check_name(task: Task, store: Store) -> None:
    """Refuse to mix the runs of two evaluations, as when neither [run] table has a `name`."""
    rules = rules_from_root(task)
    other = rules and store.last_rules()
    if other in ("", rules):
        return
    table = table_in([str(store.checkout.folder / other)])  # none if the file has only moved
    if table and place_of(table) == (task.setup.name, task.setup.baseline_branch):
        raise InputError(NAME_IS_TAKEN(name=task.setup.name, other=other), Where(rules))


NAME_IS_TAKEN = Text(
    en="The runs of {other} are stored as {name} already.\nGive this `[run]` a `name` of its own.",
    zh="{other} 的运行结果已经使用了名称 {name}。\n请在这份规则的 `[run]` 中另设一个 `name`。",
)


def rules_from_root(task: Task) -> str:
    """Return the path of the rules from the root, if their command makes the run."""
    if not task.setup.command_to_run:
        return ""
    return from_root(task.host.checkout().folder, os.path.realpath(on_disk(task.setup.rules)[0]))


def record_run(task: Task, store: Store, commit: str) -> Recorded:
    """Store a run under the commit that was evaluated."""
    job = job_on_disk(task)
    if command := task.setup.command_to_run:
        job = with_new_runs(task, store, command, job)
    result = call_gate(task, against_itself(task, job))
    if result.refusal:
        judge_alone(task, job)  # against itself, each fault would be said twice
    verdict = result.verdict_or_raise()
    check_health(count_run(verdict.comparison.baseline), verdict.rules)
    if not command:
        refuse_a_short_run(task, store, result)
    recording = Recording(
        paths=job.candidate,
        where=job.candidate_where,
        repeats=job.repeats,
        rules=rules_from_root(task),
    )
    cases = [count_case(pair.case, pair.candidate) for pair in verdict.comparison.pairs]
    seen = Observation(commit=commit, grader=grader_digest(verdict.comparison), cases=cases)
    return store.add(commit, recording, partial(enter, store, seen, verdict))


def enter(
    store: Store, seen: Observation, verdict: Verdict, ledger: Ledger
) -> tuple[Ledger, Recorded]:
    """Add a recording in the order of the commits. Only the newest can raise an alarm."""
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    totals = Totals(seen.commit, now, *count_run(verdict.comparison.candidate))
    history = ledger.history
    recorded = {run.commit for run in read_totals(ledger.totals)}
    later = store.commits_after(seen.commit) & recorded if recorded else set()
    alarms = []
    if not (later and seen.commit in recorded):
        ledger = ledger._replace(totals=with_totals(ledger.totals, totals, later))
        places = [index for index, commit in enumerate(history.commits) if commit in later]
        if places:
            history.insert(places[0], seen)
        elif not later:
            history.append(seen)
            has_alpha = any("alpha" in finding.details for finding in verdict.findings)
            min_share = verdict.rules.critical["min_share"]
            alarms = raise_alarms(history, seen.cases, min_share, has_alpha=has_alpha)
    return ledger, Recorded(run=totals, alarms=alarms)


def with_new_runs(task: Task, store: Store, command: Command, job: Job) -> Job:
    """Run the command as often as a baseline takes, but only once if its file is of no use."""
    checkout = task.host.checkout()
    head = checkout.head()
    total = command.baseline_runs
    paths = []
    for number in range(1, total + 1):
        paths.append(run_evaluation(task, command, RUN(n=number, total=total)))
        if checkout.head() != head:
            raise InputError(HEAD_MOVED())
        if number == 1:  # the gate sees to it that the others have the same cases
            refuse_a_short_run(task, store, judge_alone(task, job._replace(candidate=paths)))
    return job._replace(candidate=paths, repeats=job.repeats or total > 1)


HEAD_MOVED = Text(
    en="HEAD moved while the evaluation ran, so the run is of no one commit.\nRecord again.",
    zh="评测期间 HEAD 发生了变化，结果无法对应到某个提交。\n请重新记录。",
)


def judge_alone(task: Task, job: Job) -> GateResult:
    """Judge a run with no baseline, and raise the gate's refusal if there is one."""
    result = call_gate(task, candidate_alone(job, job.repeats))
    result.verdict_or_raise()
    return result


def refuse_a_short_run(task: Task, store: Store, run: GateResult) -> None:
    """Refuse a run with fewer cases than the last one. With a suite file, the gate does that."""
    nearest = None if run.job.suite or task.setup.force else store.nearest()
    if nearest is None:
        return
    commit, home, _ = nearest
    expected = store.size_of(home, commit)
    if len(run.cases) >= expected:
        return
    last = store.copy_out(f"{home}/{commit}")
    job = run.job._replace(baseline=last.paths, baseline_where=last.where, repeats=last.repeats)
    cases = call_gate(task, baseline_alone(job)).cases
    check_length(run, len(cases) or expected, cases, task.host.advice.to_force)


def grader_digest(comparison: Comparison) -> str:
    """Digest how a run was graded: its pass marks, and a native run's `grader`.

    Stored histories hold this digest, so it must never change.
    """
    first = comparison.candidate.shards[0]
    named = first.origin.grader if first.source.format == "native" else None
    return digest(named, [threshold._asdict() for threshold in comparison.grading.thresholds])


def against_itself(task: Task, job: Job) -> Job:
    """Make a run its own baseline, so that the gate refuses now what it would refuse later."""
    return job._replace(
        baseline=list(map(task.scratch.copy, job.candidate)),
        baseline_where=job.baseline_where or job.candidate_where,
    )


def check_health(counts: RunCounts, rules: Rules) -> None:
    """Refuse a run that the gate would take, but that any later change could beat."""
    if counts.passed == 0:
        raise InputError(NOTHING_PASSED())
    has_own_limit = "max_error_rate" in rules.cases  # the gate has applied that
    if not has_own_limit and 100 * counts.errors > MAX_ERROR_PERCENT * counts.results:
        raise InputError(
            TOO_MANY_ERRORS(errors=counts.errors, results=counts.results, limit=MAX_ERROR_PERCENT)
        )


NOTHING_PASSED = Text(
    en="No case passed, so against this run nothing could regress.\n"
    "Fix the cause, such as a missing key, and run it again.",
    zh="没有任何用例通过，以它为基线将无法发现退步。\n请排除故障（例如缺少密钥）后重新运行。",
)
TOO_MANY_ERRORS = Text(
    en="The run has errors in {errors} of {results} results, and a baseline may have {limit}%.\n"
    "Run it again, or set a limit of your own in the rules: `[cases] max_error_rate`.",
    zh="{results} 条结果中有 {errors} 条出错，而基线最多允许 {limit}%。\n"
    "请重新运行，或在规则中用 `[cases] max_error_rate` 自行设定上限。",
)
