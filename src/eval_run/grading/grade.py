"""The result of grading one answer."""

from dataclasses import dataclass, field

from eval_report.base.sentences import Phrase
from eval_run.calls.records import Scores


@dataclass(frozen=True, kw_only=True)
class Grade:
    passed: bool
    scores: Scores = field(default_factory=dict)
    failure: Phrase | None = None  # why a built-in check failed
    comment: str = ""  # what the grader or the judge wrote about the answer
    error: str = ""  # why the answer could not be graded
