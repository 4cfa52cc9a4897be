"""Handing an outcome to the runner: the step's outputs, its summary and its log."""

import re
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from comment import post_comment
from job import Job

from eval_report import Markdown, annotation, append_summary, emit, say, set_outputs


class Outcome(NamedTuple):
    verdict: str  # pass, blocked, error, accepted or recorded
    blocks: list[str]  # finished Markdown, the most important first
    lines: list[str]  # for the log
    report: Path | None = None  # the folder of the reports that the verdict rests on
    preview: Path | None = None


def publish(job: Job, outcome: Outcome) -> None:
    """Say the outcome everywhere. The comment precedes the summary, as it may add a warning."""
    outputs = {"verdict": outcome.verdict, "report-dir": "", "python": sys.executable}
    name = re.sub(r"[^\w.-]+", "-", job.inputs.artifact_name).strip(".")
    if outcome.report:
        outputs["report-dir"] = str(outcome.report)
        outputs["page"] = page_named(job, outcome.report, f"{name}.html")
    if outcome.preview:
        outputs["preview-dir"] = str(outcome.preview)
        outputs["preview-page"] = page_named(job, outcome.preview, f"{name}-preview.html")
    set_outputs(outputs)
    set_outputs(post_comment(job, warning_blocks(job) + outcome.blocks))
    append_summary(warning_blocks(job) + outcome.blocks)
    emit(sys.stdout, [annotation("warning", say(warning, job.lang)) for warning in job.warnings])
    if outcome.verdict == "error":
        emit(sys.stderr, outcome.lines)
    else:
        emit(sys.stdout, outcome.lines)


def page_named(job: Job, report: Path, name: str) -> str:
    """A copy of the page, since an unzipped artifact takes the name of its file."""
    page = job.scratch / name
    shutil.copyfile(report / "report.html", page)
    return str(page)


def warning_blocks(job: Job) -> list[str]:
    markdown = Markdown(job.lang)
    return [f"> [!WARNING]\n> {markdown.line(warning)}" for warning in job.warnings]
