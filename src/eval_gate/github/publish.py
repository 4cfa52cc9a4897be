"""Handing a summary to the runner: the step's outputs, its summary and its log."""

import re
import shutil
import sys
from pathlib import Path

from eval_gate.base.task import Task
from eval_gate.evaluation.copies import copy_run
from eval_gate.github.comment import post_comment
from eval_gate.github.event import PullRequest
from eval_gate.summary.describe import Summary, closing_line
from eval_report.base.sentences import say
from eval_report.base.text import log_line
from eval_report.cli.console import emit
from eval_report.cli.github import annotation, append_summary, set_outputs
from eval_report.cli.output import WriteUp, write_reports
from eval_report.report.markup import Markdown


def publish(
    task: Task, request: PullRequest | None, summary: Summary, report_outputs: dict[str, str]
) -> None:
    """Report the summary everywhere. The comment comes first, since it may add a warning."""
    set_outputs(outputs_for(task, summary) | report_outputs)
    with_warnings = summary._replace(brief=warning_blocks(task) + summary.brief)
    set_outputs(post_comment(task, request, with_warnings))
    blocks = [*warning_blocks(task), *summary.brief, *summary.rest, summary.output]
    append_summary(filter(None, blocks))
    emit(sys.stdout, [annotation("warning", say(warning, task.lang)) for warning in task.warnings])
    write_log(summary, report_outputs.get("report-dir"))


def outputs_for(task: Task, summary: Summary) -> dict[str, str]:
    return {
        "verdict": summary.verdict,
        "alarm": "true" if summary.alarm else "false",
        "report-dir": "",
        "name": log_line(task.setup.name),
        "python": sys.executable,
    }


def write_report_folders(task: Task, summary: Summary) -> dict[str, str]:
    """Write the reports and any preview, and return the outputs that say where they are."""
    name = re.sub(r"[^\w.-]+", "-", task.setup.name).strip(".")
    outputs = {}
    if summary.report:
        outputs["report-dir"], outputs["page"] = write_for_upload(task, summary.report, name)
        copy_run(summary.run_files, Path(outputs["report-dir"], "run"))
    if summary.preview:
        paths = write_for_upload(task, summary.preview, f"{name}-preview")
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


def write_log(summary: Summary, folder: str | None) -> None:
    """Print the step's log. The gate's lines already annotate a pass and a block."""
    lines = list(summary.lines)
    if summary.verdict == "error":
        first_problem = " ".join(line.strip() for line in lines[:3])
        emit(sys.stderr, [*lines, annotation("error", first_problem)])
        return
    if summary.verdict == "accepted":
        lines.append(annotation("notice", f"ACCEPTED: {summary.gist}"))
    emit(sys.stdout, [*lines, closing_line(summary, folder)])
