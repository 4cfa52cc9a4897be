"""The check `fields`, which compares a JSON object with the expected one, field by field."""

import re
from contextlib import suppress
from typing import Any

from eval_report.base.sentences import Text
from eval_run.calls.records import Scores
from eval_run.config.records import Grading
from eval_run.grading.grade import Grade
from eval_run.grading.refusals import ANSWER_IS_A_REFUSAL, has_refusal_marker
from eval_run.json_values import as_list, json_or_none, json_type


def check_fields(text: str, expected: dict[str, Any], grading: Grading) -> Grade:
    """Pass if the answer is one JSON object in which every expected field is equal."""
    answer = extract_object(text)
    if answer is None:
        return Grade(passed=False, scores={"set_f1": 0, "schema_ok": 0}, failure=NOT_AN_OBJECT())
    scores: Scores = {
        "set_f1": set_f1(answer, expected),
        "schema_ok": int(matches_schema(answer, expected, grading.vocabulary)),
    }
    # A model may refuse in words, and still add an empty object that happens to be right.
    if has_refusal_marker(text_outside_json(text), expected, grading.refusal_markers):
        return Grade(passed=False, scores=scores, failure=ANSWER_IS_A_REFUSAL())
    differing = [
        name
        for name, value in expected.items()
        if name not in answer or unordered(answer[name]) != unordered(value)
    ]
    if differing:
        return Grade(passed=False, scores=scores, failure=FIELDS_DIFFER(names=differing))
    return Grade(passed=True, scores=scores)


NOT_AN_OBJECT = Text(en="The answer is not a JSON object.", zh="回答不是 JSON 对象。")
FIELDS_DIFFER = Text(
    en="These fields differ from the expected answer: {names}.",
    zh="这些字段与期望答案不一致：{names}。",
)

FENCED_CODE = re.compile(r"```[A-Za-z]*(.*?)```", re.DOTALL)


def extract_object(text: str) -> dict[str, Any] | None:
    """Return the answer's JSON object, bare or fenced, or None if it has none or several."""
    values = [json_or_none(text)]
    if not isinstance(values[0], dict):
        values = [json_or_none(code) for code in FENCED_CODE.findall(text)]
    objects = [value for value in values if isinstance(value, dict)]
    with suppress(RecursionError):
        distinct = {unordered(value) for value in objects}
        if len(distinct) == 1:
            return objects[0]
    return None


def text_outside_json(text: str) -> str:
    """Return what the answer says besides its JSON, bare or fenced."""
    if json_or_none(text) is not None:
        return ""
    for fenced in FENCED_CODE.finditer(text):
        if json_or_none(fenced[1]) is not None:
            text = text.replace(fenced[0], "\n")
    return text


def unordered(value: Any) -> Any:
    """Return a hashable form of a JSON value, in which lists compare as sets."""
    if isinstance(value, list):
        return list, frozenset(map(unordered, value))
    if isinstance(value, dict):
        return dict, frozenset((key, unordered(item)) for key, item in value.items())
    return json_type(value), value


def items_of(value: Any) -> set[Any]:
    return set(map(unordered, as_list(value)))


def set_f1(answer: dict[str, Any], expected: dict[str, Any]) -> float:
    """Return the F1 score over the items of all the fields that are expected to be lists.

    Where the answer has no list for such a field, that counts as one wrong item.
    """
    wanted: set[Any] = set()
    given: set[Any] = set()
    for name, value in expected.items():
        if not isinstance(value, list):
            continue
        wanted.update((name, item) for item in items_of(value))
        if isinstance(answer.get(name), list):
            given.update((name, item) for item in items_of(answer[name]))
        else:
            given.add((name, None))
    if not wanted and not given:
        return 1
    return 2 * len(wanted & given) / (len(wanted) + len(given))


def matches_schema(
    answer: dict[str, Any], expected: dict[str, Any], vocabulary: dict[str, list[Any]]
) -> bool:
    """Return whether each expected field has its type, and all values are in the vocabulary."""
    for name, value in expected.items():
        if name not in answer or json_type(answer[name]) is not json_type(value):
            return False
    for name, allowed in vocabulary.items():
        if name in answer and not items_of(answer[name]) <= items_of(allowed):
            return False
    return True
