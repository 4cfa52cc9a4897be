"""The two things that eval-gate does. The command and the action both get their verdict here.

Whatever keeps a task from a verdict is raised, and `describe_failure` puts it into words.
"""

from eval_gate.base.task import Task
from eval_gate.baselines.recording import check_name, record_run
from eval_gate.baselines.store import Store
from eval_gate.check.deciding import decide
from eval_gate.repo.depends import Dependencies
from eval_gate.summary.describe import Summary, describe, describe_recorded, describe_skipped
from eval_report.base.errors import InputError
from eval_report.base.sentences import Text


def check(task: Task) -> Summary:
    """Judge a change, unless it leaves alone all that the evaluation depends on."""
    dependencies = dependencies_of(task)
    if dependencies and task.is_change:
        commit = task.host.merged_commit()
        if not dependencies.changed_since(commit):
            return describe_skipped(task, commit)
    return describe(task, decide(task, dependencies))


def record(task: Task, commit: str, *, if_changed: bool, if_clean: bool) -> Summary:
    """Store a run of the commit that is checked out, as a baseline for `task.branch`.

    `if_clean` is for a person's checkout. What a job's earlier steps wrote is part of its build.
    """
    dependencies = dependencies_of(task)
    if dependencies and if_clean and (names := dependencies.uncommitted()):
        raise InputError(UNCOMMITTED(names=names))
    store = Store(task)
    check_name(task, store)
    if dependencies and if_changed and (last := store.last_recorded(commit)):
        earlier, distance = last
        if not dependencies.has_changed_at_all(earlier, commit, distance):
            return describe_skipped(task, earlier)
    recorded = record_run(task, store, commit)
    if dependencies and if_clean and (names := dependencies.edited_meanwhile()):
        task.warnings.append(EDITED_MEANWHILE(names=names))  # the command may have done it
    task.warnings.extend(recorded.alarms)
    return describe_recorded(task, recorded)


UNCOMMITTED = Text(
    en="The evaluation depends on uncommitted changes: {names:few}.\n"
    "Commit and push them, stash them, or have git ignore them.",
    zh="评测依赖的文件有未提交的改动：{names:few}。\n"
    "请提交并推送、用 stash 收起，或让 git 忽略它们。",
)
EDITED_MEANWHILE = Text(
    en="Changed while the evaluation ran: {names:few}. If that was you, undo it and record again.",
    zh="评测期间这些文件被改动了：{names:few}。如果是你改的，请还原后重新记录。",
)


def dependencies_of(task: Task) -> Dependencies | None:
    """Return the files that the evaluation depends on, or None if the job has run it already."""
    if command := task.setup.command_to_run:
        return Dependencies(task, command)
    return None
