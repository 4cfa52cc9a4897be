"""Removing a model's reasoning from its output, so that only the answer is graded."""

import re
from typing import Any

from eval_report.base.lookup import peek
from eval_report.base.sentences import Text
from eval_report.base.text import as_text
from eval_run.calls.errors import BadCase
from eval_run.json_values import json_or_none

# The tags that models put around their reasoning. `<reasoning>` and the like are not here: a model
# writes those because the prompt asks for them, and a check may look for them.
THINKING_STARTS = re.compile(
    r"<(\w+:)?(think|thinking|thought)>|\[THINK\]|◁think▷|<\|START_THINKING\|>"
    r"|<\|channel\|>analysis"
)
THINKING_ENDS = re.compile(
    r"</(?:\w+:)?(?:think|thinking|thought)>|\[/THINK\]|◁/think▷|<\|END_THINKING\|>"
    r"|<\|channel\|>final<\|message\|>"
)


def without_reasoning(output: Any) -> str:
    """Return the text after the last closing tag. Raise BadCase if there is only reasoning.

    No opening tag is needed, since a chat template may have put that in the prompt.
    """
    if output is None:
        raise BadCase(NO_ANSWER())
    text = as_text(output)
    # A command or a recording may pass on a message's list of content parts as it is.
    parts = json_or_none(text)
    if isinstance(parts, list) and any(map(is_reasoning, parts)):
        return without_reasoning(text_of_parts(parts))
    *reasoning, answer = THINKING_ENDS.split(text)
    if THINKING_STARTS.match(answer.lstrip()):
        raise BadCase(NO_ANSWER())
    if not reasoning:
        return answer
    if not answer.strip():
        raise BadCase(NO_ANSWER())
    return answer.lstrip()


NO_ANSWER = Text(
    en="There is no answer: it is null, or all reasoning.",
    zh="没有回答：内容为 null，或只有推理过程。",
)


def text_of_parts(parts: list[Any]) -> str | None:
    """Join the text parts of a message's content, or return None if it has none."""
    texts = [as_text(part["text"]) for part in parts if is_answer_text(part)]
    return "".join(texts) if texts else None


def is_answer_text(part: Any) -> bool:
    is_text = peek(part, "type", default="text") in ("text", "output_text")
    return is_text and peek(part, "text") is not None and not is_reasoning(part)


def is_reasoning(part: Any) -> bool:
    """Return whether a content part is marked as reasoning, and has a field that holds some."""
    is_marked = peek(part, "type") in ("reasoning", "thinking") or peek(part, "thought") is True
    return is_marked and any(key in part for key in ("text", "reasoning", "thinking", "summary"))
