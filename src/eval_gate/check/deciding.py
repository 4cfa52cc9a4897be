"""The verdict on a run that is not recorded. `Rulings.obstacles` holds all that can stop it."""

from pathlib import Path
from typing import NamedTuple

from eval_gate.base.task import Command, Task
from eval_gate.check.bar import Bar, find_bar
from eval_gate.check.label import BaselineCases, under_the_label
from eval_gate.evaluation.rerun import can_rerun, rerun
from eval_gate.evaluation.ruling import Ruling, ask_gate, refusal
from eval_gate.evaluation.shell import RUN, CrashError, run_evaluation, tell
from eval_gate.repo.depends import Dependencies
from eval_report.base.sentences import Text


class Rulings(NamedTuple):
    """What the gate makes of one run. Any run but a proposal's has only its comparison."""

    comparison: Ruling  # with the bar
    once_merged: Ruling | None = None  # under its own files, as the next proposal will meet them
    unexcused: Ruling | None = None  # by what the label does not excuse

    def obstacles(self, labelled: bool) -> list[Ruling]:
        """The rulings that keep the run from passing."""
        comparison, own, unexcused = self
        found = []
        if comparison.verdict != "pass" and not labelled:
            found.append(comparison)
        if own and (own.verdict == "error" or own.broken_without_baseline):
            found.append(own)
        if labelled and unexcused and (unexcused.verdict == "error" or unexcused.critical_failures):
            found.append(unexcused)
        return found

    def verdict(self, labelled: bool) -> str:
        verdicts = {ruling.verdict for ruling in self.obstacles(labelled)}
        if "error" in verdicts:
            return "error"
        if verdicts:
            return "blocked"
        return "accepted" if labelled else "pass"

    def suspects(self, labelled: bool) -> list[Path]:
        """The lists of cases to rerun. That costs money, so there are none unless it could pass."""
        if self.verdict(labelled) != "blocked":
            return []
        rulings = [self.unexcused] if labelled else self.obstacles(labelled)
        lists = [ruling.suspects for ruling in rulings if ruling and ruling.suspects]
        return lists if len(lists) == len(rulings) else []

    @property
    def reruns_used(self) -> int:
        return sum(ruling.reruns_used for ruling in self if ruling)


class Decision(NamedTuple):
    bar: Bar
    labelled: bool
    rulings: Rulings
    preview: Ruling | None  # the comparison under the proposal's own files, if it changes the bar
    unguarded: list[str]  # the cases that stop being critical

    @property
    def verdict(self) -> str:
        """pass, blocked, error or accepted."""
        return self.rulings.verdict(self.labelled)


def decide(task: Task, dependencies: Dependencies | None) -> Decision:
    setup = task.setup
    bar = find_bar(task, dependencies)
    labelled = task.is_proposal and task.host.is_accepted(setup.accept_label)
    if command := setup.command_to_run:
        bar = with_new_run(task, command, bar, labelled)
    baseline = BaselineCases(task, bar)
    rulings = hear(task, bar, baseline, labelled)
    if can_rerun(task) and rulings.suspects(labelled):
        bar, rulings = with_reruns(task, bar, baseline, labelled, rulings)
    return Decision(
        bar=bar,
        labelled=labelled,
        rulings=rulings,
        preview=preview_of(task, bar, rulings.once_merged),
        unguarded=no_longer_critical(rulings, baseline),
    )


def with_new_run(task: Task, command: Command, bar: Bar, labelled: bool) -> Bar:
    """Run the evaluation, unless it is plain already that there can be no verdict."""
    if bar.problem and not labelled:
        raise bar.problem
    if bar.stored:
        tell(task, COMPARING_WITH(commit=bar.stored.commit[:12], branch=bar.stored.branch))
    return bar.with_run([run_evaluation(task, command, RUN(n=1, total=1))])


COMPARING_WITH = Text(
    en="Baseline: the run of {commit} on {branch}.",
    zh="基线：{branch} 分支上提交 {commit} 的运行结果。",
)


def hear(task: Task, bar: Bar, baseline: BaselineCases, labelled: bool) -> Rulings:
    comparison = refusal(task, bar.problem) if bar.problem else ask_gate(task, bar.files)
    if not task.is_proposal:
        return Rulings(comparison)
    rulings = Rulings(comparison, look_ahead(task, bar, comparison))
    # Without the label, this only tells whether adding it would help.
    if labelled or comparison.verdict == "error" or comparison.critical_failures:
        return rulings._replace(unexcused=under_the_label(task, bar, baseline))
    return rulings


def look_ahead(task: Task, bar: Bar, comparison: Ruling) -> Ruling:
    """Try a proposal's run on the files that merging it would leave for the next one."""
    if task.setup.baseline_branch:
        # The next baseline will be a run of this very change, so none of its cases will be new.
        return ask_gate(task, bar.own.by_itself(task.setup.repeats))
    if bar.own == bar.files and not bar.problem:
        return comparison
    return ask_gate(task, bar.own)


def with_reruns(
    task: Task, bar: Bar, baseline: BaselineCases, labelled: bool, rulings: Rulings
) -> tuple[Bar, Rulings]:
    """Rerun and gate again while there are suspects.

    This ends: each round must use a result, and an error or a steady case can use only so many.
    """
    # Many tools write to one fixed path, so the command may well overwrite the candidate.
    candidate = list(map(task.scratch.copy, bar.files.candidate))
    while suspects := rulings.suspects(labelled):
        try:
            out = rerun(task, bar.files, suspects)
        except CrashError as crash:
            task.warnings.append(STILL_SUSPECT(cause=crash.cause))
            break
        used_before = rulings.reruns_used
        bar = bar.with_run(candidate, [*bar.files.reruns, out])
        rulings = hear(task, bar, baseline, labelled)
        if rulings.verdict(labelled) == "blocked" and rulings.reruns_used <= used_before:
            task.warnings.append(RERUN_ADDED_NOTHING())
            break
    return bar, rulings


STILL_SUSPECT = Text(
    en="{cause}, so the suspects stay unconfirmed.", zh="{cause}，疑似失效的用例仍未得到确认。"
)
RERUN_ADDED_NOTHING = Text(
    en="The last rerun added no attempt, so the suspects stay unconfirmed. "
    "Check that the command runs the cases in `$EVAL_SUSPECTS`, with its cache off.",
    zh="最后一轮重跑没有带来新的尝试，疑似失效的用例仍未得到确认。"
    "请确认该命令运行了 `$EVAL_SUSPECTS` 中的用例，并且已关闭缓存。",
)


def preview_of(task: Task, bar: Bar, once_merged: Ruling | None) -> Ruling | None:
    """The comparison under the proposal's own rules and baseline, if it changes them."""
    if bar.problem or not bar.is_changed:
        return None
    if task.setup.baseline_branch:
        return ask_gate(task, bar.own)
    return once_merged


def no_longer_critical(rulings: Rulings, baseline: BaselineCases) -> list[str]:
    """The cases that are critical by the base, and that a proposal unmarks, waives or retires."""
    comparison, own, unexcused = rulings
    if own is None or own.verdict == "error":
        return []
    before = comparison.guarded + (baseline.guarded if unexcused else [])
    after = set(own.guarded)
    return [case_id for case_id in dict.fromkeys(before) if case_id not in after]
