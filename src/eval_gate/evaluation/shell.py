"""Running the user's own command, as a workflow runs `shell: bash`."""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections import deque
from io import TextIOWrapper
from pathlib import Path
from threading import Thread
from typing import BinaryIO

from eval_gate.base.process import end_process, start_process
from eval_gate.base.task import Command, Task
from eval_report.base.errors import InputError
from eval_report.base.sentences import Phrase, Text, say
from eval_report.base.text import log_line
from eval_report.cli.console import emit

TAIL_LINES = 20
GRACE_SECONDS = 3  # for a command to clean up once it is told to stop
REDRAW_SECONDS = 2  # between two states of a progress bar


class CrashError(Exception):
    """The command gave no result. Its last lines are kept apart, as they may hold a secret."""

    def __init__(self, cause: Phrase, tail: list[str]) -> None:
        self.cause = cause
        self.tail = tail


def stop_on_signals() -> None:
    """Treat a cancelled job or a closed terminal as Ctrl-C, so that the command is stopped too."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # by nohup
        signal.signal(signal.SIGHUP, signal.default_int_handler)


def print_progress(task: Task, progress: Phrase) -> None:
    emit(sys.stderr, [log_line(say(progress, task.lang))])


def run_evaluation(task: Task, command: Command, turn: Phrase, suspects: Path | None = None) -> str:
    """Run a command once, and return the file that it wrote. `turn` names this run in the log."""
    out = task.scratch.new_folder("run") / command.output
    prefix = f"[{say(turn, task.lang)}] "
    emit(sys.stderr, [log_line(f"{prefix}$ {command.text.strip()}")])
    process = start_process(
        bash_script(task, command.text),
        command.folder or task.host.checkout().folder,
        task.host.environment() | {"EVAL_OUT": str(out), "EVAL_SUSPECTS": str(suspects or "")},
        stdin=subprocess.DEVNULL,
        stderr=subprocess.STDOUT,
    )
    tail = follow(process, prefix)
    if process.returncode not in command.exit_codes:
        raise CrashError(CRASHED(code=process.returncode), tail)
    if not out.is_file() or out.stat().st_size == 0:
        raise CrashError(WROTE_NOTHING(code=process.returncode), tail)
    return task.scratch.name(out, say(turn, task.lang), command.output)


CRASHED = Text(en="The command exited with {code}", zh="命令的退出码为 {code}")
WROTE_NOTHING = Text(
    en="The command exited with {code} and did not write `$EVAL_OUT`",
    zh="命令的退出码为 {code}，且没有写入 `$EVAL_OUT`",
)


def bash_script(task: Task, text: str) -> list[str]:
    """Return how to start a command. It goes in a file, since Git Bash halves `\\\\` in a word."""
    bash = shutil.which("bash")  # left to itself, Windows would start WSL's
    if bash is None:
        raise InputError(NO_BASH())
    script = task.scratch.new_folder("script") / "command.sh"
    script.write_bytes(os.fsencode(text))
    return [bash, "--noprofile", "--norc", "-e", "-o", "pipefail", script.as_posix()]


NO_BASH = Text(
    en="The command is run by bash, which is not on the PATH.\nInstall it.",
    zh="评测命令需要用 bash 运行，但 PATH 中没有 bash。\n请先安装。",
)


def follow(process: subprocess.Popen[bytes], prefix: str) -> list[str]:
    """Show a process's output until it ends or we are interrupted, and return the last lines."""
    tail: deque[str] = deque(maxlen=TAIL_LINES)
    # A server that the command left running keeps the pipe open, so its end cannot be waited for.
    reader = Thread(target=show, args=(process.stdout, prefix, tail), daemon=True)
    try:
        reader.start()
        process.wait()
    finally:
        stop(process, reader)
    return list(tail)


def show(pipe: BinaryIO, prefix: str, tail: deque[str]) -> None:
    """Print each line after a prefix, which also keeps it from being a command to the CI."""
    shown_at = 0.0
    with TextIOWrapper(pipe, encoding="utf-8", errors="replace", newline="") as lines:
        for line in lines:
            text = line.rstrip()
            if line.endswith("\r") and (not text or time.monotonic() < shown_at + REDRAW_SECONDS):
                continue
            shown_at = time.monotonic()
            tail.append(log_line(f"{prefix}{text}"))
            emit(sys.stderr, [tail[-1]])


def stop(process: subprocess.Popen[bytes], reader: Thread) -> None:
    """End whatever is left of a command and all that it started: politely, and then by force."""
    try:
        end_process(process, by_force=False)
        reader.join(GRACE_SECONDS)
    finally:
        end_process(process)
        process.wait()


RUN = Text(en="run {n}/{total}", zh="运行 {n}/{total}")
