"""What a target is asked, and what it answers."""

from dataclasses import dataclass, field
from typing import Any

Scores = dict[str, float | None]

# The scores that are measured during a call. A resumed run takes them over with the answer.
CALL_METRICS = ("latency_ms", "prompt_tokens", "completion_tokens")


@dataclass(frozen=True, kw_only=True)
class Question:
    id: str  # the case's
    system: str | None
    prompt: Any


@dataclass(frozen=True, kw_only=True)
class Answer:
    text: str
    flagged: bool = False  # the server said that it refused, or filtered the input or the output
    metrics: Scores = field(default_factory=dict)
