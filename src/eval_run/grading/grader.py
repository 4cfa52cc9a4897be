"""The check `command`: asking the user's grader, and reading its reply."""

from typing import Any

from eval_report.base.lookup import peek
from eval_report.base.results import Case
from eval_report.base.sentences import Text
from eval_run.calls.commands import run_command
from eval_run.calls.errors import CallError
from eval_run.calls.records import CALL_METRICS
from eval_run.config.records import Command
from eval_run.grading.grade import Grade
from eval_run.json_values import finite_number, json_or_none

# The scores that the runner writes itself, whose names a grader may not use.
RESERVED_SCORES = {
    "exact_match",
    "set_f1",
    "schema_ok",
    "refused",
    "length",
    "judge_score",
    "judge_parse_failed",
    *CALL_METRICS,
}


def ask_grader(grader: Command, case: Case, output: str) -> Grade:
    """Run the grader, and return the grade that it prints. Raise CallError for anything else."""
    request = {
        "id": case.id,
        "prompt": case.prompt,
        "expected": case.expected,
        "output": output,
        "metadata": case.metadata,
    }
    printed = run_command(grader, request)
    reply = json_or_none(printed)
    if not is_grade(reply):
        raise CallError(NOT_A_GRADE(printed=printed))
    scores = reply.get("scores") or {}
    reserved = sorted(scores.keys() & RESERVED_SCORES)
    if reserved:
        raise CallError(SCORE_NAMES_ARE_RESERVED(names=reserved))
    return Grade(passed=reply["passed"], scores=scores, comment=reply.get("reason") or "")


NOT_A_GRADE = Text(
    en="It must print one JSON object with `passed` (true or false), and at most `reason` (text) "
    "and `scores` (numbers by name). It printed: {printed}",
    zh="应输出一个 JSON 对象，必须含 `passed`（true 或 false），此外只能含 `reason`（字符串）"
    "和 `scores`（名称到数值的映射）。实际输出：{printed}",
)
SCORE_NAMES_ARE_RESERVED = Text(
    en="These scores need other names, since eval-run writes them itself: {names}.",
    zh="这些分数与 eval-run 自带的分数重名，请改名：{names}。",
)


def is_grade(reply: Any) -> bool:
    """Return whether a grader's reply is well formed.

    It may have no unknown key, since one such as `error` could mean that its pass does not count.
    """
    return (
        isinstance(peek(reply, "passed"), bool)
        and reply.keys() <= {"passed", "reason", "scores"}
        and isinstance(reply.get("reason"), str | None)
        and isinstance(reply.get("scores"), dict | None)
        and all(map(is_score, (reply.get("scores") or {}).values()))
    )


def is_score(value: Any) -> bool:
    if value is None or isinstance(value, bool):
        return True
    return isinstance(value, int | float) and finite_number(value) is not None
