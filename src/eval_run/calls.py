"""What a call gives or raises, whoever is asked, and how to run a command."""

import json
import os
import re
import subprocess
from dataclasses import dataclass, field
from typing import Any

from eval_gate.base.process import end_process, start_process
from eval_report.base.lookup import peek
from eval_report.base.numbers import number
from eval_report.base.sentences import Phrase, Text
from eval_report.base.text import as_text
from eval_run.config import Command, Config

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


# === An answer without its reasoning ===


# Each model's own marks. Not `<reasoning>` and the like, which a prompt asks for and a check tests.
THINKING_STARTS = re.compile(
    r"<(\w+:)?(think|thinking|thought)>|\[THINK\]|◁think▷|<\|START_THINKING\|>"
    r"|<\|channel\|>analysis"
)
THINKING_ENDS = re.compile(
    r"</(?:\w+:)?(?:think|thinking|thought)>|\[/THINK\]|◁/think▷|<\|END_THINKING\|>"
    r"|<\|channel\|>final<\|message\|>"
)


def without_reasoning(output: Any) -> str:
    """What follows the reasoning, whose opening mark may have been in the prompt."""
    if output is None:
        raise BadCase(NO_ANSWER)
    text = as_text(output)
    parts = parsed(text)
    if isinstance(parts, list) and any(map(is_reasoning, parts)):  # a content, passed on whole
        return without_reasoning(text_of_parts(parts))
    *reasoning, answer = THINKING_ENDS.split(text)
    if THINKING_STARTS.match(answer.lstrip()):
        raise BadCase(NO_ANSWER)
    if not reasoning:
        return answer
    if not answer.strip():
        raise BadCase(NO_ANSWER)
    return answer.lstrip()


def text_of_parts(parts: list[Any]) -> str | None:
    """The words of a message's content parts. A part of any other type is not for the reader."""
    texts = [
        as_text(peek(part, "text"))
        for part in parts
        if peek(part, "type", "text") in ("text", "output_text")
        and peek(part, "text") is not None
        and not is_reasoning(part)
    ]
    return "".join(texts) if texts else None


def is_reasoning(part: Any) -> bool:
    is_marked = peek(part, "type") in ("reasoning", "thinking") or peek(part, "thought") is True
    return is_marked and not part.keys().isdisjoint({"text", "reasoning", "thinking", "summary"})


# === A command ===


CHILDREN: set[subprocess.Popen[bytes]] = set()  # commands in flight, to be ended after Ctrl-C


def run_command(command: Command, request: dict[str, Any]) -> str:
    """What a command prints when it is given the request as one line of JSON."""
    try:
        child = start_process(
            command.argv, command.folder, os.environ, stdin=subprocess.PIPE, stderr=subprocess.PIPE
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


# === JSON values ===


def unambiguous(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An object, unless it gives one key two values, of which Python would take the last."""
    found = dict(pairs)
    if any(value is not found[key] and repr(value) != repr(found[key]) for key, value in pairs):
        raise ValueError
    return found


JSON = json.JSONDecoder(object_pairs_hook=unambiguous)


def parsed(text: str) -> Any:
    """The text's JSON value, or None if it has none or can be read in two ways."""
    try:
        return JSON.decode(text)
    except (ValueError, RecursionError):
        return None


def finite_number(value: Any) -> float | None:
    """A finite number that is written as one or as text, or else None."""
    if isinstance(value, bool):
        return None
    return number(value)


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
