"""Making a run, and storing it if it is fit to be a baseline. A bad one must not replace a good."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import count
from typing import NamedTuple

from eval_gate.base.paths import from_root, on_disk
from eval_gate.base.task import Command, Task
from eval_gate.baselines.alarm import raise_alarms
from eval_gate.baselines.fitness import (
    check_health,
    refuse_a_collapse,
    refuse_a_short_run,
    refuse_cached_repeats,
)
from eval_gate.baselines.history import Observation, count_case
from eval_gate.baselines.previous import earlier_results, stand_ins_for
from eval_gate.baselines.run_files import Recording, schema_of
from eval_gate.baselines.store import Ledger, Store, Stored
from eval_gate.baselines.totals import Totals, read_totals, with_totals
from eval_gate.evaluation.gate_call import GateResult, call_gate, candidate_alone, job_on_disk
from eval_gate.evaluation.masking import Masker
from eval_gate.evaluation.rerun import RERUN_WAS_OF_NO_USE, can_rerun, rerun
from eval_gate.evaluation.shell import CrashError
from eval_gate.evaluation.stand_ins import thresholds_of
from eval_gate.evaluation.whole_run import run_whole
from eval_gate.repo.run_table import place_of, table_in
from eval_report.base.errors import InputError, Where
from eval_report.base.hashing import digest
from eval_report.base.job import Job
from eval_report.base.sentences import Phrase, Text
from eval_report.verdict.records import Comparison, Verdict
from eval_report.verdict.runs import count_run


class Recorded(NamedTuple):
    run: Totals
    alarms: list[Phrase]


def check_name(task: Task, store: Store) -> None:
    """Refuse to mix the runs of two evaluations, as when neither [run] table has a `name`."""
    if not task.setup.command_to_run:
        return
    rules, other = rules_from_root(task), store.last_rules()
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
    """Return the path of the rules from the root, or an empty one if there are none."""
    if not task.setup.rules:
        return ""
    return from_root(task.host.checkout().folder, os.path.realpath(on_disk(task.setup.rules)[0]))


def record_run(task: Task, store: Store, commit: str, check_files: Callable[[], None]) -> Recorded:
    """Store a run under the commit that was evaluated.

    `check_files` is called after each use of the command, and raises if the checkout has changed.
    """
    job = job_on_disk(task)
    previous = None
    with suppress(InputError):  # there is none, or it is damaged and this run will mend it
        previous = store.find()
    command = task.setup.command_to_run
    if command is None:
        job = with_masked_copies(task, job)
        refuse_a_short_run(task, previous, judge_alone(task, job))
        return store_if_fit(task, store, commit, previous, job, check_files)
    store.try_login()
    job = with_new_runs(task, previous, command, job, check_files)
    try:
        return store_if_fit(task, store, commit, previous, job, check_files)
    except Exception:
        task.warnings.append(task.host.keep_runs(job.candidate))
        raise


def with_masked_copies(task: Task, job: Job) -> Job:
    """Copy the files that the job made, since a rerun may overwrite them, and mask the copies."""
    copies = list(map(task.scratch.copy, job.candidate))
    masker = Masker(task)
    for path in filter(os.path.isfile, copies):
        masker.file(path)
    return job._replace(candidate=copies)


def with_new_runs(
    task: Task, previous: Stored | None, command: Command, job: Job, check_files: Callable[[], None]
) -> Job:
    """Run the command as often as a baseline takes, but only once if its result is of no use."""
    total = command.baseline_runs
    paths = []
    for number in range(1, total + 1):
        paths += run_whole(task, command, job, number, total)
        check_files()
        if number == 1:  # the gate sees to it that the others have the same cases
            refuse_a_short_run(task, previous, judge_alone(task, job._replace(candidate=paths)))
    return job._replace(candidate=paths, repeats=job.repeats or total > 1)


def store_if_fit(
    task: Task,
    store: Store,
    commit: str,
    previous: Stored | None,
    job: Job,
    check_files: Callable[[], None],
) -> Recorded:
    """Rerun a finished run's errors, and store it unless it is unfit to be a baseline."""
    as_baseline = judge_as_baseline(task, job).verdict_or_raise()
    if job.repeats:
        refuse_cached_repeats(as_baseline.comparison.candidate.shards)
    verdict = with_errors_rerun(task, job, as_baseline)
    check_files()
    check_health(verdict)
    comparison = verdict.comparison
    earlier = {}
    if previous:
        earlier = earlier_results(previous, job, comparison)
        refuse_a_collapse(task, previous, earlier, verdict)
    recording = Recording(
        paths=job.candidate,
        where=job.candidate_where,
        repeats=job.repeats,
        rules=rules_from_root(task),
        schema=schema_of(job.rules),
        stand_ins=stand_ins_for(comparison, earlier),
    )
    cases = [count_case(pair.case, pair.candidate) for pair in comparison.pairs]
    seen = Observation(commit=commit, grader=grader_digest(comparison), cases=cases)
    has_alpha = any("alpha" in finding.details for finding in as_baseline.findings)
    return store.add(commit, recording, partial(enter, store, seen, verdict, has_alpha))


def judge_alone(task: Task, job: Job) -> GateResult:
    """Judge a run with no baseline, and raise the gate's refusal if there is one."""
    result = call_gate(task, candidate_alone(job, job.repeats))
    result.verdict_or_raise()
    return result


def judge_as_baseline(task: Task, job: Job) -> GateResult:
    """Make a run its own baseline, so that the gate refuses now what it would refuse later."""
    against_itself = job._replace(
        baseline=list(map(task.scratch.copy, job.candidate)),
        baseline_where=job.baseline_where or job.candidate_where,
        recorded_rules=None,
    )
    result = call_gate(task, against_itself)
    if result.refusal:  # against itself, a fault of the run would be said twice
        alone = call_gate(task, candidate_alone(job, job.repeats))
        if alone.refusal:
            return alone
    return result


def with_errors_rerun(task: Task, job: Job, verdict: Verdict) -> Verdict:
    """Rerun each error as often as `retries` allows. A rerun that is of no use ends that."""
    rounds = count(1)
    while can_rerun(task) and (waiting := list(verdict.comparison.retries.waiting)):
        try:
            job = job._replace(reruns=[*job.reruns, *rerun(task, job, waiting, next(rounds))])
        except CrashError as crash:
            task.warnings.append(ERRORS_STAY(cause=crash.cause))
            break
        after = call_gate(task, candidate_alone(job, job.repeats)).verdict
        if after is None or after.comparison.retries.used == verdict.comparison.retries.used:
            task.warnings.append(ERRORS_STAY(cause=RERUN_WAS_OF_NO_USE()))
            break
        verdict = after
    return verdict


ERRORS_STAY = Text(en="{cause}. The run keeps its errors.", zh="{cause}。出错的结果保持原样。")


def enter(
    store: Store, seen: Observation, verdict: Verdict, has_alpha: bool, ledger: Ledger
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
            min_share = verdict.rules.critical["min_share"]
            alarms = raise_alarms(history, seen.cases, min_share, has_alpha=has_alpha)
    return ledger, Recorded(run=totals, alarms=alarms)


def grader_digest(comparison: Comparison) -> str:
    """Digest how a run was graded: its pass marks, and a native run's `grader`.

    Stored histories hold this digest, so it must never change.
    """
    first = comparison.candidate.shards[0]
    named = first.origin.grader if first.source.format == "native" else None
    return digest(named, thresholds_of(comparison.grading))
