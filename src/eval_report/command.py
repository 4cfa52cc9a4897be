"""The command: run the pipeline, write the reports, and exit 0, 1 or 2."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

from eval_report.base.errors import InputError
from eval_report.base.job import Job
from eval_report.base.sentences import Text, Verbatim, say
from eval_report.base.text import shorten
from eval_report.cli.arguments import read_job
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
from eval_report.starter import starter_rules


def main(argv: Sequence[str] | None = None, now: float | None = None) -> int:
    """Run the gate and return its exit code. `now`, in seconds since 1970, replaces the clock.

    Only a PASS exits 0, apart from --init, --help and --version, which compare nothing.
    """
    if argv is None:
        argv = sys.argv[1:]
    try:
        job = read_job(argv, now)
        if job.init:
            print_starter_rules(job)
            return 0
        verdict = compare(job)
        words = write_up(verdict, job)
        folder = job.out_dir or default_folder(verdict.comparison.candidate.name, job.now)
        write_reports(words, folder)
    except (Exception, KeyboardInterrupt) as error:  # uncaught, these would exit 1, like BLOCKED
        problem = explain(error)
    else:
        announce(words, folder)
        return 0 if verdict.passed else 1
    announce_error(problem, argv)
    return 2


def command() -> None:
    """The entry point of a process of our own."""
    atexit.unregister(exit_without_verdict)
    gc.disable()  # cases form no cycles, and this saves a quarter of the CPU on 100,000 of them
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(main())


def announce(words: WriteUp, folder: str) -> None:
    """Tell the user and GitHub. The reports are whole by now, so no failure changes the verdict."""
    with suppress(Exception, KeyboardInterrupt):
        word = words.report.verdict.word
        set_outputs({"verdict": word.lower(), "report-dir": folder})
        append_summary(markdown_summary(words.markdown, words.job.lang))
        table = columns(console_rows(words.brief, words.job))
        last_line = verdict_line(word, os.path.join(folder, "report.html"))
        emit(sys.stdout, [*table, *annotations_of(words), last_line])


def announce_error(error: InputError, argv: Sequence[str]) -> None:
    with suppress(Exception, KeyboardInterrupt):
        lang = language_of(argv)
        lines = error_lines(error, lang, command=[*own_command(), *argv])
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


def own_command() -> list[str]:
    """How the user started the gate, for a command that they can paste."""
    if os.path.basename(sys.argv[0]).startswith("eval-report"):
        return ["eval-report"]
    if os.path.abspath(sys.argv[0]) != os.path.abspath(__file__):
        return ["python", "eval_report.py"]
    return [os.path.basename(sys.orig_argv[0]), sys.argv[0]]


def print_starter_rules(job: Job) -> None:
    """TOML must be UTF-8, whatever the encoding of a console that it is redirected from."""
    lines = starter_rules(job)
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")
    print(*lines, sep="\n", flush=True)
