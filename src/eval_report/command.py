"""Run the gate as a command: compare, write the reports, and exit with 0, 1 or 2."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

from eval_report.base.errors import InputError, Where
from eval_report.base.job import Job
from eval_report.base.sentences import Text, Verbatim, say
from eval_report.base.text import encode, log_line, shorten
from eval_report.cli.arguments import file_to_write, read_job
from eval_report.cli.console import columns, emit, verdict_line
from eval_report.cli.error_lines import error_lines, explain
from eval_report.cli.github import annotation, append_summary, on_github, set_outputs
from eval_report.cli.options import language_of
from eval_report.cli.output import (
    WriteUp,
    annotations_of,
    console_rows,
    default_folder,
    write_reports,
    write_up,
)
from eval_report.exit_guard import exit_without_verdict
from eval_report.pipeline import compare
from eval_report.report.markdown_report import markdown_summary
from eval_report.report.markup import Markdown
from eval_report.starter import draft_rules


def main(argv: Sequence[str] | None = None, now: float | None = None) -> int:
    """Run the gate and return its exit code. `now`, in seconds since 1970, replaces the clock.

    Only a PASS exits 0, apart from --init, --help and --version, which compare nothing.
    """
    if argv is None:
        argv = sys.argv[1:]
    try:
        job = read_job(argv, now)
        if job.init:
            if path := file_to_write(argv):
                write_draft(job, path)
            else:
                print_draft(job)
            return 0
        verdict = compare(job)
        written = write_up(verdict, job)
        folder = job.out_dir or default_folder(verdict.comparison.candidate.name, job.now)
        write_reports(written, folder)
    except (Exception, KeyboardInterrupt) as error:  # uncaught, these would exit 1, like BLOCKED
        problem = explain(error)
    else:
        announce(written, folder)
        return 0 if verdict.passed else 1
    announce_error(problem, argv)
    return 2


def command() -> None:
    """Run the gate as its own process. Unlike `main`, this changes process-wide settings."""
    atexit.unregister(exit_without_verdict)
    gc.disable()  # cases form no cycles, and this saves a quarter of the CPU on 100,000 of them
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(main())


def announce(written: WriteUp, folder: str) -> None:
    """Report the verdict to the console and to GitHub.

    The reports are already written, so a failure here is ignored and cannot change the exit code.
    """
    with suppress(Exception, KeyboardInterrupt):
        word = written.report.verdict.word
        set_outputs({"verdict": word.lower(), "report-dir": folder})
        append_summary(markdown_summary(written.markdown, written.job.lang))
        rows = columns(console_rows(written.brief, written.job))
        last_line = verdict_line(word, os.path.join(folder, "report.html"))
        emit(sys.stdout, [*rows, *annotations_of(written), last_line])


def announce_error(error: InputError, argv: Sequence[str]) -> None:
    """Report to the console and to GitHub why there is no verdict."""
    with suppress(Exception, KeyboardInterrupt):
        lang = language_of(argv)
        lines = error_lines(error, lang, typed_command=[*how_it_was_started(), *argv])
        markdown = Markdown(lang)
        set_outputs({"verdict": "error", "report-dir": ""})
        append_summary(
            [
                markdown.heading(2, Verbatim("⚠️ "), NO_VERDICT),
                markdown.block(shorten("\n".join(lines), 15_000)),
            ]
        )
        if on_github():
            first = " ".join(line.strip() for line in lines[:3])
            lines.append(annotation("error", f"{say(NO_VERDICT, lang)}. {first}"))
        emit(sys.stderr, lines)


NO_VERDICT = Text(en="No verdict: not evaluated", zh="没有结论：未完成评估")


def how_it_was_started() -> list[str]:
    """Return the words with which the user started the gate, for a command that they can paste."""
    if os.path.basename(sys.argv[0]).startswith("eval-report"):
        return ["eval-report"]
    if os.path.abspath(sys.argv[0]) != os.path.abspath(__file__):
        return ["python", "eval_report.py"]
    return [os.path.basename(sys.orig_argv[0]), sys.argv[0]]


def print_draft(job: Job) -> None:
    """Print the rules for --init. Redirected output is written as UTF-8, which TOML requires."""
    text = draft_rules(job).text
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")
    print(text, end="", flush=True)


def write_draft(job: Job, path: str) -> None:
    """Write the rules for --init to a new file, and say how the run was read."""
    if os.path.lexists(path):
        raise InputError(RULES_FILE_EXISTS(), Where(file=path))
    draft = draft_rules(job)
    try:
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        with open(path, "xb") as file:
            file.write(encode(draft.text))
    except OSError as error:
        raise InputError(DRAFT_IS_UNWRITABLE(cause=error.strerror), Where(file=path)) from None
    lines = [*draft.how_it_was_read, DRAFT_WAS_WRITTEN(file=path)]
    emit(sys.stdout, [log_line(say(line, job.lang)) for line in lines])


RULES_FILE_EXISTS = Text(
    en="The file already exists.\nGive `--write` a new name, or delete this file.",
    zh="文件已存在。\n请为 `--write` 换一个文件名，或先删除该文件。",
)
DRAFT_IS_UNWRITABLE = Text(
    en="The rules could not be written: {cause}.\n"
    "Check the path, its permissions and the free space.",
    zh="无法写入规则：{cause}。\n请检查路径、权限和磁盘空间。",
)
DRAFT_WAS_WRITTEN = Text(
    en="Wrote {file}. Read it through, and mark the critical cases.",
    zh="已写入 {file}。请通读一遍，并标记关键用例。",
)
