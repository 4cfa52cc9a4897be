"""Recognising a refusal by its words."""

from typing import Any

from eval_report.base.sentences import Text
from eval_report.base.text import as_text
from eval_run.grading.search import fold


def has_refusal_marker(text: str, expected: Any, markers: list[str]) -> bool:
    """Return whether the text holds a marker that the expected answer lacks.

    Some cases expect "I cannot tell", and an answer that says so is no refusal.
    """
    said, wanted = fold(text), fold(as_text(expected))
    return any(marker in said and marker not in wanted for marker in map(fold, markers))


ANSWER_IS_A_REFUSAL = Text(en="The answer is a refusal.", zh="模型拒绝回答。")
