"""How a check or a recording ends: its summary on the console, and its report's folder."""

import os
import sys
from collections.abc import Callable, Sequence

from eval_gate.base.git import hide_from_git
from eval_gate.base.task import Task
from eval_gate.cli.call import EXIT_CODES, Call
from eval_gate.cli.local import unused_folder
from eval_gate.evaluation.copies import copy_run
from eval_gate.summary.describe import Summary, closing_line, describe_failure
from eval_gate.summary.opening import NO_VERDICT
from eval_report.base.sentences import Text, say
from eval_report.base.text import log_line
from eval_report.cli.console import emit
from eval_report.cli.output import WriteUp, write_reports


def carry_out(task: Task, act: Callable[[Task], Summary]) -> Summary:
    try:
        return act(task)
    except Exception as error:
        return describe_failure(task, error, NO_VERDICT)


def conclude(call: Call, task: Task, summary: Summary) -> int:
    """Print the summary and write the reports. The last line of stdout starts with the verdict."""
    print_warnings(task)
    if summary.verdict == "error":
        emit(sys.stderr, summary.lines)
        return EXIT_CODES["error"]
    folder = keep_report(call, summary.report, summary.run_files) if summary.report else None
    emit(sys.stdout, [*summary.lines, closing_line(summary, folder)])
    return EXIT_CODES[summary.verdict]


def print_warnings(task: Task) -> None:
    warnings = [say(WARNING(words=warning), task.lang) for warning in task.warnings]
    emit(sys.stderr, map(log_line, warnings))


WARNING = Text(en="warning: {words}", zh="警告：{words}")


def keep_report(call: Call, words: WriteUp, run_files: Sequence[str]) -> str:
    """Write the reports and the run to a folder that git ignores, and return the way to it."""
    shown: str = call.flags.out_dir or os.path.relpath(unused_folder(), call.started_in)
    folder = call.started_in / shown
    write_reports(words, str(folder))
    hide_from_git(folder)
    copy_run(run_files, folder / "run")
    return shown
