"""The verdict on a run that is not recorded. `verdict_of` holds every way for it to pass."""

from typing import NamedTuple

from eval_report import peek

from . import sentences as says
from .bar import Bar, find_bar
from .depends import Dependencies
from .rerun import can_rerun, confirm_suspects
from .ruling import Ruling, ask_gate, refusal
from .shell import run_evaluation, tell
from .task import Command, Task


class Decision(NamedTuple):
    verdict: str  # pass, blocked, error or accepted
    bar: Bar
    labelled: bool
    was_rerun: bool
    comparison: Ruling  # with the bar
    once_merged: Ruling | None  # a proposal under its own files, as the next one will meet them
    preview: Ruling | None  # the comparison under its own files, if it changes the bar


def verdict_of(comparison: Ruling, once_merged: Ruling | None, labelled: bool) -> str:
    """Weigh a proposal's two rulings. Any other run has only its comparison."""
    if once_merged is None:
        return comparison.verdict
    if once_merged.verdict == "error":
        return "error"
    if comparison.verdict == "error" and not labelled:
        return "error"
    if broken_without_baseline(once_merged):
        return "blocked"
    if labelled:
        return "accepted"
    return comparison.verdict


def broken_without_baseline(ruling: Ruling) -> list[str]:
    """The broken rules that no newer baseline could mend, and that would block the next change."""
    rules = peek(ruling.report, "gate.rules") or []
    broken = [rule for rule in rules if not rule["passed"] and not rule["needs_baseline"]]
    return list(dict.fromkeys(rule["rule"] for rule in broken))


def decide(task: Task, dependencies: Dependencies | None) -> Decision:
    setup = task.setup
    bar = find_bar(task, dependencies)
    labelled = task.is_proposal and task.host.is_accepted(setup.accept_label)
    if command := setup.command_to_run:
        bar = with_new_run(task, command, bar, labelled)
    comparison = hold_to_bar(task, bar)
    once_merged = look_ahead(task, bar, comparison)
    preview = preview_of(task, bar, once_merged)
    # Reruns cost money, so they are made only where they could turn the verdict into a pass.
    could_pass = verdict_of(comparison._replace(verdict="pass"), once_merged, labelled) == "pass"
    files = bar.files
    if can_rerun(task) and comparison.suspects and could_pass:
        files, comparison = confirm_suspects(task, files, comparison)
    if files.reruns and preview and preview.suspects:
        preview = ask_gate(task, bar.own._replace(candidate=files.candidate, reruns=files.reruns))
    return Decision(
        verdict=verdict_of(comparison, once_merged, labelled),
        bar=bar,
        labelled=labelled,
        was_rerun=bool(files.reruns),
        comparison=comparison,
        once_merged=once_merged,
        preview=preview,
    )


def with_new_run(task: Task, command: Command, bar: Bar, labelled: bool) -> Bar:
    """Run the evaluation, unless it is plain already that there can be no verdict."""
    if bar.problem and not labelled:
        raise bar.problem
    if bar.stored:
        tell(task, says.COMPARING_WITH(commit=bar.stored.commit[:12], branch=bar.stored.branch))
    candidate = [run_evaluation(task, command, says.RUN(n=1, total=1))]
    return bar._replace(
        files=bar.files._replace(candidate=candidate), own=bar.own._replace(candidate=candidate)
    )


def hold_to_bar(task: Task, bar: Bar) -> Ruling:
    if bar.problem:
        return refusal(task, bar.problem)
    return ask_gate(task, bar.files)


def look_ahead(task: Task, bar: Bar, comparison: Ruling) -> Ruling | None:
    """Try a proposal's run on the files that merging it would leave for the next one."""
    if not task.is_proposal:
        return None
    if task.setup.baseline_branch:
        # The next baseline will be a run of this very change, so none of its cases will be new.
        return ask_gate(task, bar.own._replace(alone=True, baseline=[], repeats=task.setup.repeats))
    if bar.own == bar.files and not bar.problem:
        return comparison
    return ask_gate(task, bar.own)


def preview_of(task: Task, bar: Bar, once_merged: Ruling | None) -> Ruling | None:
    """The comparison under the proposal's own rules and baseline, if it changes them."""
    if bar.problem or not bar.is_changed:
        return None
    if task.setup.baseline_branch:
        return ask_gate(task, bar.own)
    return once_merged
