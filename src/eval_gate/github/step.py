"""The action's first step: record the run or check it, and say what came of it.

It exits 0 whatever the verdict, so that the report is uploaded. The last step fails the job.
A recording has nothing to upload, so under `fail-on-alarm` its alarm fails this step.
"""

import gc
import os
import sys
import tempfile
from fnmatch import fnmatchcase
from pathlib import Path

from eval_gate import pipeline
from eval_gate.base.task import Scratch, Task
from eval_gate.evaluation.shell import stop_on_signals
from eval_gate.github.event import Event, read_event
from eval_gate.github.inputs import (
    check_inputs,
    choice,
    given_lines,
    language,
    read_setup,
    with_reading_inputs,
)
from eval_gate.github.publish import publish, write_report_folders
from eval_gate.github.workspace import Workspace
from eval_gate.repo.origin import default_branch
from eval_gate.repo.run_table import with_run_table
from eval_gate.summary.describe import NO_VERDICT, NOT_RECORDED, describe_failure
from eval_report.base.errors import InputError
from eval_report.base.sentences import Phrase, Text

RECORDED_EVENTS = ("push", "schedule", "workflow_dispatch", "repository_dispatch")


def main() -> None:
    """Run the step. Whatever goes wrong gives the verdict `error`."""
    gc.disable()  # as the gate's own command does, for speed on large runs
    stop_on_signals()
    event = read_event()
    task, workspace = new_task(event)
    failure, report_outputs = NO_VERDICT, {}
    try:
        task = with_run_table(task._replace(setup=with_reading_inputs(task.setup)))
        check_inputs(task.setup)
        check_event(task, workspace)
        if is_recorded(task, event):
            failure = NOT_RECORDED
            commit = workspace.evaluated_commit()
            if_changed = event.name == "push"
            summary = pipeline.record(task, commit, if_changed=if_changed, if_clean=False)
        else:
            summary = pipeline.check(task)
        report_outputs = write_report_folders(task, summary)
    except Exception as error:
        summary = describe_failure(task, error, failure)
    publish(task, event, summary, report_outputs)
    if summary.alarm and choice("fail-on-alarm") == "true":
        sys.exit(1)


def new_task(event: Event) -> tuple[Task, Workspace]:
    # The folder outlives the step, for the uploads.
    folder = tempfile.mkdtemp(prefix="eval-gate-", dir=os.environ.get("RUNNER_TEMP") or None)
    scratch = Scratch(folder=Path(folder).resolve(), fetched={}, names={})
    warnings: list[Phrase] = []
    workspace = Workspace(event, scratch, warnings)
    request = event.pull_request
    task = Task(
        setup=read_setup(),
        host=workspace,
        is_change=request is not None,
        branch=request.base_branch if request else event.branch,
        lang=language(),
        scratch=scratch,
        warnings=warnings,
    )
    return task, workspace


def check_event(task: Task, workspace: Workspace) -> None:
    """Refuse what is unsafe under `pull_request_target`.

    That event has the repository's secrets, and checks out the default branch.
    """
    if workspace.event.name != "pull_request_target":
        return
    if task.setup.command:
        raise InputError(RUN_UNDER_TARGET())
    if not workspace.has_change_checked_out():
        raise InputError(CHANGE_NOT_CHECKED_OUT())


RUN_UNDER_TARGET = Text(
    en="Under `pull_request_target`, `[run]` would give the pull request's code your secrets.\n"
    "Use the event `pull_request`.",
    zh="在 `pull_request_target` 下，`[run]` 会让 PR 的代码拿到仓库的密钥。\n"
    "请改用 `pull_request` 事件。",
)
CHANGE_NOT_CHECKED_OUT = Text(
    en="`pull_request_target` checked out other code than the pull request's.\n"
    "Use the event `pull_request`.",
    zh="`pull_request_target` 检出的不是本 PR 的代码。\n请改用 `pull_request` 事件。",
)


def is_recorded(task: Task, event: Event) -> bool:
    """Whether this run is one to store, and not one to check."""
    if not task.setup.baseline_branch or event.name not in RECORDED_EVENTS or not event.branch:
        return False
    if patterns := given_lines("record-branches"):
        return any(fnmatchcase(event.branch, pattern) for pattern in patterns)
    if event.default_branch:  # which not every event names
        return event.branch == event.default_branch
    if event.name == "schedule":  # a schedule runs nowhere else
        return True
    return event.branch == default_branch(task.host.checkout())
