"""The verdict on a run that is checked. `GateResults.obstacles` holds all that can stop it."""

from itertools import chain
from typing import NamedTuple

from eval_gate.base.task import Command, Task
from eval_gate.check.jobs import Jobs, find_jobs
from eval_gate.check.label import BaselineCases, judge_under_label
from eval_gate.check.recordable import refusal_to_record
from eval_gate.evaluation.gate_call import GateResult, call_gate, candidate_alone
from eval_gate.evaluation.rerun import RERUN_WAS_OF_NO_USE, can_rerun, rerun
from eval_gate.evaluation.shell import CrashError, print_progress
from eval_gate.evaluation.whole_run import run_whole
from eval_gate.repo.depends import Dependencies
from eval_report.base.lookup import not_among
from eval_report.base.sentences import Text
from eval_report.verdict.reruns import count_used_reruns


class GateResults(NamedTuple):
    """What the gate makes of one run. A run that is of no change has only its comparison."""

    comparison: GateResult  # by the base's rules and baseline
    once_merged: GateResult | None = None  # by the change's own, as the next change will meet them
    unexcused: GateResult | None = None  # by what the label does not excuse

    def obstacles(self, labelled: bool) -> list[GateResult]:
        """Return the results that keep the run from passing."""
        comparison, once_merged, unexcused = self
        found = []
        if comparison.status != "pass" and not labelled:
            found.append(comparison)
        if once_merged and (once_merged.refusal or once_merged.broken_without_baseline):
            found.append(once_merged)
        if labelled and unexcused and (unexcused.refusal or unexcused.fails_a_critical_case):
            found.append(unexcused)
        return found

    def verdict(self, labelled: bool) -> str:
        obstacles = self.obstacles(labelled)
        if any(result.refusal for result in obstacles):
            return "error"
        if obstacles:
            return "blocked"
        return "accepted" if labelled else "pass"

    def suspects(self, labelled: bool) -> list[str]:
        """Return the cases to rerun.

        That costs money, so a blocked run has none unless it could pass. But where the label is
        there or is called for, its user must learn which failures are real.
        """
        verdict, comparison = self.verdict(labelled), self.comparison
        if verdict == "accepted" or (verdict == "error" and comparison.rest):
            return comparison.compared.unconfirmed
        if verdict != "blocked":
            return []
        results = [self.unexcused] if labelled else self.obstacles(labelled)
        lists: list[list[str]] = [result.suspects if result else [] for result in results]
        return list(dict.fromkeys(chain.from_iterable(lists))) if all(lists) else []

    def is_as_usable_as(self, before: "GateResults", labelled: bool) -> bool:
        """Whether a rerun that was only to confirm failures has left a verdict and a comparison."""
        is_still_accepted = self.verdict(labelled) == "accepted"
        has_comparison = self.comparison.compared.verdict is not None
        return has_comparison and (is_still_accepted or before.verdict(labelled) != "accepted")

    @property
    def reruns_used(self) -> int:
        verdicts = [result.compared.verdict for result in self if result]
        return sum(count_used_reruns(verdict) for verdict in verdicts if verdict)


class Decision(NamedTuple):
    jobs: Jobs
    labelled: bool
    results: GateResults
    preview: GateResult | None  # the comparison by the change's own files, if they differ
    no_longer_critical: list[str]
    asked_for: list[list[str]]  # the suspects of each rerun

    @property
    def verdict(self) -> str:
        """One of pass, blocked, error and accepted."""
        return self.results.verdict(self.labelled)


def decide(task: Task, dependencies: Dependencies | None) -> Decision:
    """Run the evaluation if need be, judge the run, and confirm its failures with reruns."""
    jobs = find_jobs(task, dependencies)
    labelled = task.is_change and task.host.is_accepted(task.setup.accept_label)
    if command := task.setup.command_to_run:
        jobs = with_new_run(task, command, jobs, labelled)
    baseline = BaselineCases(task, jobs)
    results = judge_run(task, jobs, baseline, labelled)
    asked_for: list[list[str]] = []
    if can_rerun(task) and results.suspects(labelled):
        jobs, results, asked_for = with_reruns(task, jobs, baseline, labelled, results)
    return Decision(
        jobs=jobs,
        labelled=labelled,
        results=results,
        preview=preview_of(task, jobs, results.once_merged),
        no_longer_critical=no_longer_critical(results, baseline),
        asked_for=asked_for,
    )


def with_new_run(task: Task, command: Command, jobs: Jobs, labelled: bool) -> Jobs:
    """Run the evaluation, unless it is plain already that there can be no verdict."""
    if jobs.problem and not labelled:
        raise jobs.problem
    if stored := jobs.stored:
        print_progress(task, COMPARING_WITH(commit=stored.commit[:12], branch=stored.branch))
    return jobs.with_run(run_whole(task, command, jobs.by_change))


COMPARING_WITH = Text(
    en="Baseline: the run of {commit} on {branch}.",
    zh="基线：{branch} 分支上提交 {commit} 的运行结果。",
)


def judge_run(task: Task, jobs: Jobs, baseline: BaselineCases, labelled: bool) -> GateResults:
    """Call the gate in each way that the verdict or the advice can depend on."""
    if jobs.problem:
        comparison = GateResult(task, jobs.by_base, refusal=jobs.problem)
    else:
        comparison = call_gate(task, jobs.by_base, jobs.stand_ins)
    if not task.is_change:
        return GateResults(comparison)
    results = GateResults(comparison, judge_once_merged(task, jobs, comparison))
    # Without the label, this only tells whether adding it would help.
    if labelled or comparison.refusal or comparison.fails_a_critical_case:
        return results._replace(unexcused=judge_under_label(task, jobs, baseline))
    return results


def judge_once_merged(task: Task, jobs: Jobs, comparison: GateResult) -> GateResult:
    """Judge a change's run by the files that merging it would leave for the next change."""
    if task.setup.baseline_branch:
        # The next baseline will be a run of this very change, so none of its cases will be new.
        alone = call_gate(task, candidate_alone(jobs.by_change, task.setup.repeats))
        if alone.refusal or jobs.by_change.reruns:  # the rules were tried before the first rerun
            return alone
        return refusal_to_record(task, jobs) or alone
    if jobs.by_change == jobs.by_base and not jobs.problem:
        return comparison
    return call_gate(task, jobs.by_change)


def with_reruns(
    task: Task, jobs: Jobs, baseline: BaselineCases, labelled: bool, results: GateResults
) -> tuple[Jobs, GateResults, list[list[str]]]:
    """Rerun and judge again while there are suspects. Also return each round's suspects.

    This ends: each round must use a result, and a case can use only so many.
    """
    # Many tools write to one fixed path, so the command may well overwrite the candidate.
    candidate = list(map(task.scratch.copy, jobs.by_base.candidate))
    asked: list[list[str]] = []
    while suspects := results.suspects(labelled):
        try:
            paths = rerun(task, jobs.by_base, suspects, len(asked) + 1)
        except CrashError as crash:
            task.warnings.append(STILL_SUSPECT(cause=crash.cause))
            break
        before, with_rerun = results, jobs.with_run(candidate, [*jobs.by_base.reruns, *paths])
        after = judge_run(task, with_rerun, baseline, labelled)
        if before.verdict(labelled) != "blocked" and not after.is_as_usable_as(before, labelled):
            task.warnings.append(STILL_SUSPECT(cause=RERUN_WAS_OF_NO_USE()))
            break
        jobs, results = with_rerun, after
        asked.append(suspects)
        if after.suspects(labelled) and after.reruns_used <= before.reruns_used:
            task.warnings.append(RERUN_ADDED_NOTHING())
            break
    return jobs, results, asked


STILL_SUSPECT = Text(
    en="{cause}, so the failures stay unconfirmed.",
    zh="{cause}，因此无法确认这些失败是否出于偶然。",
)
RERUN_ADDED_NOTHING = Text(
    en="The last rerun added no new trial, so the failures stay unconfirmed. Check that the "
    "command runs the cases in `$EVAL_SUSPECTS`, with its cache off.",
    zh="最后一轮重跑没有产生新的结果，因此无法确认这些失败是否出于偶然。请确认该命令运行了 "
    "`$EVAL_SUSPECTS` 中的用例，并且已关闭缓存。",
)


def preview_of(task: Task, jobs: Jobs, once_merged: GateResult | None) -> GateResult | None:
    """Return the comparison by the change's own rules and baseline, if it edits them."""
    if jobs.problem or not jobs.differ:
        return None
    if task.setup.baseline_branch:
        return call_gate(task, jobs.by_change, jobs.stand_ins)
    return once_merged


def no_longer_critical(results: GateResults, baseline: BaselineCases) -> list[str]:
    """Return the base's critical cases that the change unmarks, waives or retires."""
    comparison, once_merged, unexcused = results
    if once_merged is None or once_merged.refusal:
        return []
    before = comparison.critical_ids + (baseline.critical_ids if unexcused else [])
    return not_among(dict.fromkeys(before), set(once_merged.critical_ids))
