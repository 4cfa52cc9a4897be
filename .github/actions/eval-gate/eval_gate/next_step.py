"""What the author of a change should do about its verdict."""

from eval_report import Phrase

from . import sentences as says
from .deciding import Decision
from .rerun import can_rerun
from .ruling import Ruling
from .task import Task


def next_steps(task: Task, decision: Decision, lead: Ruling, *, is_inherited: bool) -> list[Phrase]:
    """`lead` is the ruling that the verdict rests on, and `is_inherited` that the base fails it."""
    own = decision.rulings.once_merged
    if decision.verdict == "error":
        return after_an_error(task, decision)
    if decision.verdict == "blocked":
        steps = [says.SET_UP_RERUN()] if lead.suspects and not can_rerun(task) else []
        return [*steps, after_a_block(task, decision, lead, is_inherited=is_inherited)]
    if decision.verdict == "accepted" and own and own.verdict == "blocked" and not own.suspects:
        return [says.COMMIT_A_BASELINE()]
    return []


def after_a_block(task: Task, decision: Decision, lead: Ruling, *, is_inherited: bool) -> Phrase:
    """The label is advised only where it would help, and never for an outage."""
    comparison, own, _ = decision.rulings
    if lead.rests_on_errors:
        return says.FIX_THE_ERRORS()
    if is_inherited:
        return says.FIX_THE_BASE()
    if own is None:
        return says.FIX_THE_CASES()
    in_base = comparison.broken_without_baseline
    new_rules = [rule for rule in own.broken_without_baseline if rule not in in_base]
    if new_rules and not decision.labelled:
        return says.OWN_RULES_BLOCK(rules=new_rules)
    if not (task.setup.accept_label or decision.bar.is_changed):
        return says.FIX_THE_CASES()
    if decision.rulings.obstacles(labelled=True):
        return says.LABEL_DOES_NOT_EXCUSE()
    return says.FIX_OR_ACCEPT(how=task.host.how_to_accept(task.setup.accept_label))


def after_an_error(task: Task, decision: Decision) -> list[Phrase]:
    """An error brings its own remedy. These are what the gate cannot know."""
    comparison, own, _ = decision.rulings
    if own is None:
        return []
    steps = []
    if own.verdict == "error" and not own.agrees_with(comparison):
        steps.append(says.OWN_FILES_REFUSED())
    # After a rerun, the error can only be in the file that the rerun wrote.
    if comparison.verdict != "error" or decision.bar.problem or decision.bar.files.reruns:
        return steps
    if not decision.rulings.obstacles(labelled=True) or blames_base(task, decision):
        steps.append(says.IF_NOT_COMPARABLE(how=task.host.how_to_accept(task.setup.accept_label)))
    return steps


def blames_base(task: Task, decision: Decision) -> bool:
    """Whether the comparison's error names rules or a baseline that were copied from the base."""
    files, names = decision.bar.files, task.scratch.names
    error = "\n".join(decision.rulings.comparison.lines)
    return any(names[path] in error for path in files.rules + files.baseline if path in names)
