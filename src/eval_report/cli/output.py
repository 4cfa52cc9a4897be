"""Put a verdict into words, and write the folder of reports."""

import os
import re
import sys
import time
from collections.abc import Iterable
from typing import NamedTuple

from eval_report.base.errors import InputError, Where
from eval_report.base.job import Job
from eval_report.base.sentences import AND_THEN, Text, say
from eval_report.base.text import encode
from eval_report.cli.console import BOLD, RED, ConsoleRow
from eval_report.cli.github import annotation, on_github
from eval_report.report.brief import Brief, Fact, block_reasons, brief_of
from eval_report.report.figures import Report, build_report
from eval_report.report.json_report import render_json, render_suspects
from eval_report.report.markdown_report import (
    MARKDOWN_BYTES,
    MarkdownParts,
    markdown_parts,
    markdown_summary,
)
from eval_report.report.markup import fit
from eval_report.report.page.document import render_page
from eval_report.verdict.records import Verdict


class WriteUp(NamedTuple):
    """A verdict in words. The console, the job summary and the reports are all made from it."""

    job: Job
    report: Report
    brief: Brief
    markdown: MarkdownParts


def write_up(verdict: Verdict, job: Job) -> WriteUp:
    """Compute the figures and the wording that every output shares."""
    report = build_report(verdict, job)
    brief = brief_of(report)
    return WriteUp(job, report, brief, markdown_parts(report, brief, job.lang))


def console_rows(brief: Brief, job: Job) -> list[ConsoleRow]:
    """Return the brief as rows for the console, with the reasons for a block in red."""

    def row(fact: Fact, colour: str = BOLD) -> ConsoleRow:
        has_hint = fact.code == "no_critical_cases" and not job.rules
        words = AND_THEN(first=fact.says, second=TO_MARK_SOME()) if has_hint else fact.says
        return ConsoleRow(say(fact.label, job.lang), say(words, job.lang), colour)

    others = brief.next_steps + brief.facts + brief.notes[:8] + brief.asides
    return [row(fact, RED) for fact in brief.reasons] + list(map(row, others))


TO_MARK_SOME = Text(
    en="To mark some, draft rules with `--init`.", zh="可用 `--init` 生成规则来标记。"
)


def write_reports(written: WriteUp, folder: str) -> None:
    """Write the three reports into a new folder, and the list of suspects if there are any."""
    report, lang = written.report, written.job.lang
    files: dict[str, Iterable[bytes]] = {
        "report.json": map(encode, render_json(report)),
        "report.html": [encode(render_page(report, written.brief, lang))],
        "report.md": [fit(markdown_summary(written.markdown, lang), MARKDOWN_BYTES)],
    }
    if report.suspects:
        files["suspects.txt"] = [encode(render_suspects(report.suspects))]
    write_folder(folder, files)


def default_folder(run: str, now: time.struct_time) -> str:
    """Return an unused path under eval-output, named for the time and the run."""
    storable = os.fsdecode(run.encode(sys.getfilesystemencoding(), "replace"))
    name = re.sub(r"[^\w.-]+", "-", storable)[:50].strip(".-") or "run"
    folder = stem = os.path.join("eval-output", f"{time.strftime('%Y%m%dT%H%M%SZ', now)}-{name}")
    copy = 1
    while os.path.lexists(folder):
        copy += 1
        folder = f"{stem}-{copy}"
    return folder


def write_folder(folder: str, files: dict[str, Iterable[bytes]]) -> None:
    """Write into a hidden folder and rename it, so that the files appear whole or not at all."""
    target = os.path.abspath(folder)
    draft = os.path.join(os.path.dirname(target), f".eval-report-{os.urandom(6).hex()}")
    try:
        os.makedirs(draft)
        for name, chunks in files.items():
            with open(os.path.join(draft, name), "wb", buffering=1 << 20) as stream:
                stream.writelines(chunks)
        if os.path.lexists(target):
            raise FileExistsError
        os.rename(draft, target)
    except OSError as error:
        if os.path.lexists(target):
            raise InputError(FOLDER_EXISTS(), Where(file=folder)) from None
        says = REPORT_IS_UNWRITABLE(cause=str(error.strerror))
        raise InputError(says, Where(file=folder)) from None
    finally:
        if os.path.isdir(draft):
            import shutil

            shutil.rmtree(draft, ignore_errors=True)


FOLDER_EXISTS = Text(
    en="The output folder already exists.\nChoose a new `--out-dir`, or delete this one.",
    zh="输出目录已存在。\n请换一个 `--out-dir`，或先删除该目录。",
)
REPORT_IS_UNWRITABLE = Text(
    en="The report could not be written: {cause}.\n"
    "Check the free space and permissions, or choose another `--out-dir`.",
    zh="无法写入报告：{cause}。\n请检查磁盘空间和权限，或换一个 `--out-dir`。",
)


def annotations_of(written: WriteUp) -> list[str]:
    """Return GitHub's annotations for a verdict: at most nine, since a step shows only ten."""
    if not on_github():
        return []
    verdict = written.report.verdict
    shown = block_reasons(written.report, limit=8) or written.brief.facts[:1]
    lines = [say(fact.says, written.job.lang) for fact in shown]
    lines[0] = f"{verdict.word}: {lines[0]}"
    return [annotation("notice" if verdict.passed else "error", line) for line in lines]
