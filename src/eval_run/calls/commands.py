"""Running a user's command: an application, a grader or a judge."""

import json
import os
import subprocess
from typing import Any

from eval_gate.base.process import end_process, start_process
from eval_report.base.sentences import Text
from eval_run.calls.errors import CALL_FAILED, CALL_TIMED_OUT, CallError, Fatal, TimedOut
from eval_run.config.records import Command

RUNNING_COMMANDS: set[subprocess.Popen[bytes]] = set()


def run_command(command: Command, request: dict[str, Any]) -> str:
    """Give a command the request as one line of JSON, and return what it prints."""
    try:
        child = start_process(
            command.argv, command.folder, os.environ, stdin=subprocess.PIPE, stderr=subprocess.PIPE
        )
    except OSError as error:
        raise Fatal(CALL_FAILED(detail=str(error))) from None
    RUNNING_COMMANDS.add(child)
    try:
        out, err = child.communicate(f"{json.dumps(request)}\n".encode(), command.timeout)
    except subprocess.TimeoutExpired:
        with child:  # which closes its pipes and waits for it
            end_process(child)
        raise TimedOut(CALL_TIMED_OUT(seconds=command.timeout)) from None
    finally:
        RUNNING_COMMANDS.discard(child)
    if child.returncode != 0:
        detail = err.decode(errors="replace").strip()
        raise CallError(COMMAND_FAILED(code=child.returncode, detail=detail))
    printed = out.decode("utf-8-sig", errors="replace")
    return printed.replace("\r\n", "\n").removesuffix("\n")


COMMAND_FAILED = Text(
    en="The command exited with {code}: {detail}",
    zh="命令以退出码 {code} 结束：{detail}",
)


def end_running_commands() -> None:
    """End every command in flight. Each has a session of its own, which Ctrl-C does not reach."""
    for child in list(RUNNING_COMMANDS):
        end_process(child)
