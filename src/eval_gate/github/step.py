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
from eval_gate.github.under_test import check_the_change
from eval_gate.github.workspace import Workspace
from eval_gate.repo.origin import default_branch
from eval_gate.repo.run_table import with_run_table
from eval_gate.summary.describe import NOT_RECORDED, describe_failure, describe_skipped
from eval_gate.summary.opening import NO_VERDICT
from eval_report.base.sentences import Phrase, Text

RECORDED_EVENTS = ("push", "schedule", "workflow_dispatch", "repository_dispatch")


def main() -> None:
    """Run the step. Whatever goes wrong gives the verdict `error`."""
    gc.disable()  # as the gate's own command does, for speed on large runs
    stop_on_signals()
    event = read_event()
    task, workspace = new_task(event)
    if workspace.is_closed():  # editing or labelling one starts the workflow again
        publish(task, None, describe_skipped(task, PULL_REQUEST_IS_CLOSED()), {})
        return
    failure, report_outputs = NO_VERDICT, {}
    try:
        task = with_run_table(task._replace(setup=with_reading_inputs(task.setup)))
        check_inputs(task.setup)
        check_the_change(task, workspace)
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
    if workspace.kept_runs:
        report_outputs["runs-dir"] = str(workspace.kept_runs)
    publish(task, event.pull_request, summary, report_outputs)
    if summary.alarm and choice("fail-on-alarm") == "true":
        sys.exit(1)


PULL_REQUEST_IS_CLOSED = Text(en="The pull request is closed.", zh="该 PR 已关闭。")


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
