"""Handing a statement to the runner: the step's outputs, its summary and its log."""

import re
import shutil
import sys

from eval_gate.base.task import Task
from eval_gate.github.comment import post_comment
from eval_gate.github.event import Event
from eval_gate.summary.statement import Statement, closing_line
from eval_report.base.sentences import say
from eval_report.base.text import log_line
from eval_report.cli.console import emit
from eval_report.cli.github import annotation, append_summary, set_outputs
from eval_report.cli.output import WriteUp, write_reports
from eval_report.report.markup import Markdown


def publish(task: Task, event: Event, statement: Statement, report_outputs: dict[str, str]) -> None:
    """Tell it everywhere. The comment precedes the summary, as it may add a warning."""
    set_outputs(outputs_for(task, statement) | report_outputs)
    with_warnings = statement._replace(brief=warning_blocks(task) + statement.brief)
    set_outputs(post_comment(task, event.pull_request, with_warnings))
    # The runner masks secrets in the summary and the log, but not in a comment.
    blocks = [*warning_blocks(task), *statement.brief, *statement.rest, statement.unmasked]
    append_summary(filter(None, blocks))
    emit(sys.stdout, [annotation("warning", say(warning, task.lang)) for warning in task.warnings])
    write_log(statement, report_outputs.get("report-dir"))


def outputs_for(task: Task, statement: Statement) -> dict[str, str]:
    return {
        "verdict": statement.verdict,
        "alarm": "true" if statement.alarm else "false",
        "report-dir": "",
        "name": log_line(task.setup.name),
        "python": sys.executable,
    }


def write_report_folders(task: Task, statement: Statement) -> dict[str, str]:
    """Write the reports and any preview, and return the outputs that say where they are."""
    name = re.sub(r"[^\w.-]+", "-", task.setup.name).strip(".")
    outputs = {}
    if statement.report:
        outputs["report-dir"], outputs["page"] = write_for_upload(task, statement.report, name)
    if statement.preview:
        paths = write_for_upload(task, statement.preview, f"{name}-preview")
        outputs["preview-dir"], outputs["preview-page"] = paths
    return outputs


def write_for_upload(task: Task, words: WriteUp, name: str) -> tuple[str, str]:
    """Write a folder of reports, and a copy of its page that has the artifact's name."""
    folder, page = task.scratch.new_folder("gate") / "report", task.scratch.folder / f"{name}.html"
    write_reports(words, str(folder))
    shutil.copyfile(folder / "report.html", page)
    return str(folder), str(page)


def warning_blocks(task: Task) -> list[str]:
    markdown = Markdown(task.lang)
    return [f"> [!WARNING]\n> {markdown.line(warning)}" for warning in task.warnings]


def write_log(statement: Statement, folder: str | None) -> None:
    """The gate's own lines annotate a pass and a block."""
    lines = list(statement.lines)
    if statement.verdict == "error":
        first_problem = " ".join(line.strip() for line in lines[:3])
        emit(sys.stderr, [*lines, annotation("error", first_problem)])
        return
    if statement.verdict == "accepted":
        lines.append(annotation("notice", f"ACCEPTED: {statement.gist}"))
    emit(sys.stdout, [*lines, closing_line(statement, folder)])
