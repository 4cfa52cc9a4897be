"""Running the user's own command, as a workflow runs `shell: bash`."""

import os
import signal
import subprocess
import sys
import time
from collections import deque
from io import TextIOWrapper
from pathlib import Path
from threading import Thread
from typing import BinaryIO, NamedTuple

from eval_gate.base.paths import from_root
from eval_gate.base.process import end_process, start_process
from eval_gate.base.task import Command, Task
from eval_gate.evaluation.bash import find_bash
from eval_gate.evaluation.masking import Masker
from eval_gate.evaluation.result_files import RESULT_EXTENSIONS, files_below, results_among
from eval_gate.evaluation.tracebacks import TracebackWatch
from eval_report.base.lookup import not_among
from eval_report.base.sentences import Phrase, Text, say
from eval_report.base.text import log_line
from eval_report.base.toml import toml_value
from eval_report.cli.console import emit

TAIL_LINES = 20
GRACE_SECONDS = 3  # for a command to clean up once it is told to stop
REDRAW_SECONDS = 2  # between two states of a progress bar


class CrashError(Exception):
    """The command gave no result. Its last lines are kept apart, out of a public comment."""

    def __init__(self, cause: Phrase, advice: Phrase, tail: list[str]) -> None:
        self.cause = cause
        self.advice = advice
        self.tail = tail


class Finished(NamedTuple):
    """One use of the command that gave a result."""

    paths: list[str]  # of its files, in which secrets are masked
    exit_code: int
    tail: list[str]


class RerunVariables(NamedTuple):
    """What a rerun's command finds in its environment. In a whole run, each of them is empty."""

    EVAL_SUSPECTS: str = ""  # a file that lists the cases to run
    EVAL_CANDIDATE: str = ""  # a copy of what the first run wrote
    EVAL_FILTER: str = ""  # the argument that makes a known tool run only those cases


WHOLE_RUN = RerunVariables()


class Log:
    """Shows a command's output with its secrets masked, and remembers how it ended."""

    def __init__(self, prefix: str, masker: Masker) -> None:
        self.prefix = prefix  # it also keeps a line from being a command to the CI
        self.masker = masker
        self.tail: deque[str] = deque(maxlen=TAIL_LINES)
        self.tracebacks = TracebackWatch()

    def print(self, text: str) -> str:
        """Print one line, and return it as it was printed."""
        line = log_line(self.prefix + self.masker.line(text))
        emit(sys.stderr, [line])
        return line

    def show(self, pipe: BinaryIO) -> None:
        """Print each line of the output, but only some states of a progress bar."""
        shown_at = 0.0
        with TextIOWrapper(pipe, encoding="utf-8", errors="replace", newline="") as lines:
            for line in lines:
                text = line.rstrip()
                is_too_soon = time.monotonic() < shown_at + REDRAW_SECONDS
                if line.endswith("\r") and (is_too_soon or not text):
                    continue
                shown_at = time.monotonic()
                self.tracebacks.read(text)
                self.tail.append(self.print(text))


def stop_on_signals() -> None:
    """Treat a cancelled job or a closed terminal as Ctrl-C, so that the command is stopped too."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # by nohup
        signal.signal(signal.SIGHUP, signal.default_int_handler)


def print_progress(task: Task, progress: Phrase) -> None:
    emit(sys.stderr, [log_line(say(progress, task.lang))])


def run_evaluation(
    task: Task, command: Command, turn: Phrase, rerun: RerunVariables = WHOLE_RUN
) -> Finished:
    """Run a command once, or raise a CrashError. `turn` names this run in the log."""
    home = task.scratch.new_folder("run")
    out = home / command.output
    if command.writes_a_folder:
        out.mkdir()
    log = Log(f"[{say(turn, task.lang)}] ", Masker(task))
    log.print(f"$ {command.text.strip()}")
    process = start_process(
        bash_script(task, command.text),
        command.folder or task.host.checkout().folder,
        task.host.environment() | rerun._asdict() | {"EVAL_OUT": str(out)},
        stdin=subprocess.DEVNULL,
        stderr=subprocess.STDOUT,
    )
    follow(process, log)
    code, tail = process.returncode, list(log.tail)
    files = [out] if out.is_file() else []
    if command.writes_a_folder and out.is_dir():
        written = files_below(out)
        files = results_among(written, is_rerun=rerun != WHOLE_RUN)
        if others := [from_root(home, path) for path in not_among(written, files)]:
            log.print(say(NOT_READ(names=others), task.lang))
    if not any(path.stat().st_size for path in files):
        raise CrashError(WROTE_NOTHING(code=code), where_to_write(command, out), tail)
    if code not in (command.exit_codes or [0, 1]):
        raise CrashError(EXITED_WITH(code=code), if_it_finished(command, code), tail)
    if code == 1 and not command.exit_codes and log.tracebacks.has_crashed:
        raise CrashError(EXITED_AFTER_A_TRACEBACK(), if_it_finished(command, code), tail)
    masker = Masker(task)  # a new one, since the command may have written the `.env`
    for path in files:
        name = masker.line(from_root(home, path))
        masker.file(task.scratch.name(path, say(turn, task.lang), name))
    return Finished(paths=list(map(str, files)), exit_code=code, tail=tail)


NOT_READ = Text(
    en="Not read, since they hold no results: {names:few}.",
    zh="这些文件不含用例结果，未读取：{names:few}。",
)
WROTE_NOTHING = Text(
    en="The command exited with {code} and did not write `$EVAL_OUT`",
    zh="命令的退出码为 {code}，且没有写入 `$EVAL_OUT`",
)
EXITED_WITH = Text(en="The command exited with {code}", zh="命令的退出码为 {code}")
EXITED_AFTER_A_TRACEBACK = Text(
    en="The command printed a traceback and exited with 1, so it may have stopped early",
    zh="命令打印了异常堆栈，且退出码为 1，可能是中途停止了",
)


def where_to_write(command: Command, out: Path) -> Phrase:
    """Advise a command that left no result."""
    if command.writes_a_folder:
        return WRITE_INTO_THE_FOLDER(extensions=list(filter(None, RESULT_EXTENSIONS)))
    if out.is_dir():
        return END_THE_OUTPUT_WITH_A_SLASH(setting=f"output = {toml_value(command.output + '/')}")
    return WRITE_THE_RESULTS()


WRITE_INTO_THE_FOLDER = Text(
    en="It must write its results into the folder that `$EVAL_OUT` names, in files that end in one "
    "of these: {extensions}.",
    zh="命令必须把结果写入 `$EVAL_OUT` 指定的目录，文件扩展名须为以下之一：{extensions}。",
)
END_THE_OUTPUT_WITH_A_SLASH = Text(
    en="It made a folder there. To have the files in it read, write {setting} under `[run]`.",
    zh="命令在该位置创建了目录。要读取其中的文件，请在 `[run]` 中写上 {setting}。",
)
WRITE_THE_RESULTS = Text(
    en="It must write its results to the file that `$EVAL_OUT` names.",
    zh="命令必须把结果写入 `$EVAL_OUT` 指定的文件。",
)


def if_it_finished(command: Command, code: int) -> Phrase:
    """Say how to have an exit code taken for a result. A negative one stands for a signal."""
    if code < 0:
        return FIND_WHAT_STOPPED_IT()
    codes = sorted({*(command.exit_codes or [0]), code})
    return LIST_THE_EXIT_CODE(setting=f"exit_codes = {codes}")


FIND_WHAT_STOPPED_IT = Text(
    en="A signal stopped it. Check the machine's limits on memory and time.",
    zh="它被信号终止了，请检查机器的内存和时间限制。",
)
LIST_THE_EXIT_CODE = Text(
    en="Fix the cause. If that code means that the evaluation finished, write {setting} under "
    "`[run]`.",
    zh="请排除故障。如果该退出码表示评测已正常结束，请在 `[run]` 中写上 {setting}。",
)


def bash_script(task: Task, text: str) -> list[str]:
    """Return how to start a command. It goes in a file, since Git Bash halves `\\\\` in a word."""
    script = task.scratch.new_folder("script") / "command.sh"
    script.write_bytes(os.fsencode(text))
    return [find_bash(), "--noprofile", "--norc", "-e", "-o", "pipefail", script.as_posix()]


def follow(process: subprocess.Popen[bytes], log: Log) -> None:
    """Show a process's output until it ends or we are interrupted."""
    # A server that the command left running keeps the pipe open, so its end cannot be waited for.
    reader = Thread(target=log.show, args=(process.stdout,), daemon=True)
    try:
        reader.start()
        process.wait()
    finally:
        stop(process, reader)


def stop(process: subprocess.Popen[bytes], reader: Thread) -> None:
    """End whatever is left of a command and all that it started: politely, and then by force."""
    try:
        end_process(process, by_force=False)
        reader.join(GRACE_SECONDS)
    finally:
        end_process(process)
        process.wait()
