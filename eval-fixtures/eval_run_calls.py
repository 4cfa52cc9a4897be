"""What a call gives or raises, whoever is asked, and how to run a command."""

from __future__ import annotations

import json
import math
import os
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from eval_run_config import Command, Config

from eval_report import Phrase, Text, as_text

Scores = dict[str, float | None]


@dataclass(frozen=True, kw_only=True)
class Question:
    id: str
    system: str | None
    prompt: Any


@dataclass(frozen=True, kw_only=True)
class Answer:
    text: str
    flagged: bool = False  # the server said that it refused, or filtered the input or the output
    measures: Scores = field(default_factory=dict)


class CallError(Exception):
    """A call gave nothing of use. A subclass says what is known of the cause."""

    def __init__(self, text: Text, **values: Any) -> None:
        self.text = text
        self.values = values

    def phrase(self, config: Config) -> Phrase:
        """The sentence for people, without any key that a server or a command has echoed."""
        values = dict(self.values)
        for name, value in self.values.items():
            if isinstance(value, str):
                values[name] = config.without_keys(value, shortest=1)
        return self.text(**values)


class BadCase(CallError):
    """The cause is in this case or in its answer."""


class TimedOut(CallError):
    """No whole answer came in time. Another attempt would cost as long again."""


class Temporary(CallError):
    """Worth another attempt."""


class Throttled(CallError):
    """The server takes no calls for now: a rate limit, or too much load."""

    wait: float = 0  # the seconds that it asked for


class Fatal(CallError):
    """Every other call would fail in the same way."""


def without_reasoning(output: Any) -> str:
    """What follows the reasoning, whose opening tag may have been in the prompt."""
    if output is None:
        raise BadCase(NO_ANSWER)
    _, closing_tag, answer = as_text(output).rpartition("</think>")
    if answer.lstrip().startswith("<think>"):
        raise BadCase(NO_ANSWER)
    if not closing_tag:
        return answer
    if not answer.strip():
        raise BadCase(NO_ANSWER)
    return answer.lstrip()


# === A command ===


CHILDREN: set[subprocess.Popen[bytes]] = set()  # commands in flight, to be ended after Ctrl-C


def run_command(command: Command, request: dict[str, Any]) -> str:
    """What a command prints when it is given the request as one line of JSON."""
    try:
        child = subprocess.Popen(
            command.argv,
            cwd=command.folder,
            env={"PYTHONIOENCODING": "utf-8", **os.environ},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,  # so that whatever it starts can be ended with it
        )
    except OSError as error:
        raise Fatal(CALL_FAILED, detail=str(error)) from None
    CHILDREN.add(child)
    try:
        out, err = child.communicate(f"{json.dumps(request)}\n".encode(), command.timeout)
    except subprocess.TimeoutExpired:
        with child:  # which closes its pipes and waits for it
            end_process(child)
        raise TimedOut(TIMED_OUT, seconds=command.timeout) from None
    finally:
        CHILDREN.discard(child)
    if child.returncode != 0:
        detail = err.decode(errors="replace").strip()
        raise CallError(COMMAND_FAILED, code=child.returncode, detail=detail)
    printed = out.decode("utf-8-sig", errors="replace")
    return printed.replace("\r\n", "\n").removesuffix("\n")


def end_process(child: subprocess.Popen[bytes]) -> None:
    """End a command, and on Unix whatever it started."""
    with suppress(OSError):
        if sys.platform == "win32":
            child.kill()
        else:
            os.killpg(child.pid, signal.SIGKILL)


# === JSON values ===


def parsed(text: str) -> Any:
    """The text's JSON value, or None if it has none."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def finite_number(value: Any) -> float | None:
    """A finite number that is written as one or as text, or else None."""
    if isinstance(value, bool):
        return None
    with suppress(TypeError, ValueError, OverflowError):
        if math.isfinite(float(value)):
            return float(value)
    return None


def as_list(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [value]


# === Sentences ===

TIMED_OUT = Text(
    en="No whole answer within {seconds} seconds.",
    zh="{seconds} 秒内没有得到完整回答。",
)
NO_ANSWER = Text(
    en="There is no answer: it is null, or all reasoning.",
    zh="没有回答：内容为 null，或只有推理过程。",
)
COMMAND_FAILED = Text(
    en="The command exited with {code}: {detail}",
    zh="命令以退出码 {code} 结束：{detail}",
)
CALL_FAILED = Text(en="The call failed: {detail}", zh="调用失败：{detail}")
