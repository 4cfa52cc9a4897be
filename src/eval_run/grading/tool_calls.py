"""The check `tool_calls`, which compares the calls that an answer makes with the expected ones."""

from typing import Any

from eval_report.base.lookup import peek
from eval_report.base.sentences import Text
from eval_report.base.text import as_text
from eval_run.grading.grade import Grade
from eval_run.grading.unparsed_calls import CALL_LEFT_AS_TEXT, CALL_MARKUP, looks_like_call
from eval_run.json_values import as_list, json_or_none, json_type


def check_tool_calls(text: str, expected: list[dict[str, Any]], tools: list[str]) -> Grade:
    """Pass if the answer makes the expected calls and no other. `[]` expects a text reply."""
    if not text.strip():
        return Grade(passed=False, failure=ANSWER_IS_EMPTY())
    made = calls_made(text)
    if not made and (CALL_MARKUP.search(text) or looks_like_call(text, tools)):
        return Grade(passed=False, failure=CALL_LEFT_AS_TEXT())
    if len(made) != len(expected):
        return Grade(passed=False, failure=WRONG_CALL_COUNT(made=len(made), expected=len(expected)))
    missing = [as_text(call) for call in unmatched_calls(expected, made)]
    if missing:
        return Grade(passed=False, failure=CALLS_ARE_MISSING(calls=missing))
    return Grade(passed=True)


ANSWER_IS_EMPTY = Text(en="The answer is empty.", zh="回答为空。")
WRONG_CALL_COUNT = Text(
    en="Tool calls made: {made}. Expected: {expected}.",
    zh="实际调用工具 {made} 次，期望 {expected} 次。",
)
CALLS_ARE_MISSING = Text(
    en="These expected calls were not made: {calls}.",
    zh="缺少这些期望的工具调用：{calls}。",
)


def expected_calls(expected: Any) -> Any:
    """Return a case's expected calls, which are written as a list or as `{"tool_calls": list}`."""
    return peek(expected, "tool_calls", default=expected)


def calls_made(text: str) -> list[Any]:
    return as_list(peek(json_or_none(text), "tool_calls") or [])


def without_calls(text: str) -> str | None:
    """Return the answer without its `tool_calls`, or None if it has nothing else."""
    if not calls_made(text):
        return text
    others = {key: value for key, value in json_or_none(text).items() if key != "tool_calls"}
    return as_text(others) if others else None


def unmatched_calls(expected: list[dict[str, Any]], made: list[Any]) -> list[dict[str, Any]]:
    """Pair as many expected calls as possible with a made call each, and return the rest.

    Taking the first that fits would not do: an expected call with few arguments could take the
    only one that fits a stricter one. So this is bipartite matching, by augmenting paths.
    """
    matches: dict[int, dict[str, Any]] = {}  # the expected calls, by their made call's index

    def find_match(wanted: dict[str, Any], visited: set[int]) -> bool:
        for index, call in enumerate(made):
            if index in visited or not call_fits(call, wanted):
                continue
            visited.add(index)
            if index not in matches or find_match(matches[index], visited):
                matches[index] = wanted
                return True
        return False

    return [wanted for wanted in expected if not find_match(wanted, set())]


def call_fits(call: Any, wanted: dict[str, Any]) -> bool:
    """Return whether a call has the wanted name and each wanted argument. It may have more."""
    arguments = peek(call, "arguments", default={})
    if peek(call, "name") != wanted["name"] or not isinstance(arguments, dict):
        return False
    return all(
        name in arguments and same_json(arguments[name], value)
        for name, value in wanted.get("arguments", {}).items()
    )


def same_json(one: Any, other: Any) -> bool:
    """Compare two JSON values. A list's order counts, as in a route, and `true` is not 1."""
    if json_type(one) is not json_type(other):
        return False
    if isinstance(one, list):
        return len(one) == len(other) and all(map(same_json, one, other))
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(same_json(one[key], other[key]) for key in one)
    return bool(one == other)
