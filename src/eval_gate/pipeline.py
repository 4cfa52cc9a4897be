"""The two things that eval-gate does. The command and the action both get their verdict here.

Whatever keeps a task from a verdict is raised, and `describe_failure` puts it into words.
"""

import os
from functools import partial

from eval_gate.base.task import Task
from eval_gate.baselines.recording import check_name, record_run
from eval_gate.baselines.store import Store
from eval_gate.check.deciding import decide
from eval_gate.check.recordable import check_place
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
            return describe_skipped(task, NOTHING_DIFFERS(commit=commit[:12]))
    check_place(task)
    return describe(task, decide(task, dependencies))


NOTHING_DIFFERS = Text(
    en="Nothing that the evaluation depends on differs from {commit}.",
    zh="与提交 {commit} 相比，评测依赖的文件没有变化。",
)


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
            return describe_skipped(task, NOTHING_DIFFERS(commit=earlier[:12]))
    watched = dependencies if if_clean else None
    head = task.host.checkout().head()
    recorded = record_run(task, store, commit, partial(check_files, task, head, watched))
    if watched and (names := watched.edited_meanwhile()):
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


def check_files(task: Task, head: str, watched: Dependencies | None) -> None:
    """Refuse a recording whose runs may be of different code.

    In CI nobody is at the keyboard, so whatever is edited there, the command has edited.
    """
    if task.host.checkout().head() != head:
        raise InputError(HEAD_MOVED())
    if watched is None or task.setup.force or os.environ.get("CI"):
        return
    if names := list(filter(watched.is_listed, watched.edited_meanwhile())):
        raise InputError(RUNS_ARE_MIXED(names=names, advice=task.host.advice.to_force))


HEAD_MOVED = Text(
    en="HEAD moved while the evaluation ran, so the run does not belong to a single commit.\n"
    "Record again.",
    zh="评测期间 HEAD 发生了变化，结果无法对应到某个提交。\n请重新记录。",
)
RUNS_ARE_MIXED = Text(
    en="Files were edited while the evaluation ran, so the run does not belong to a single "
    "commit: {names:few}.\n"
    "Undo that, and record again. If the command writes them, have git ignore them or leave "
    "them out of `depends`. {advice}",
    zh="评测期间有文件被改动，结果无法对应到某个提交：{names:few}。\n"
    "请还原后重新记录。如果是评测命令自己写入的，请让 git 忽略它们，或从 `depends` 中去掉。"
    "{advice}",
)


def dependencies_of(task: Task) -> Dependencies | None:
    """Return the files that the evaluation depends on, or None if the job has run it already."""
    if command := task.setup.command_to_run:
        return Dependencies(task, command)
    return None
