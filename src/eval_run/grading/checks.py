"""Applying a built-in check to an answer, and the checks that compare plain text."""

import re
from dataclasses import replace
from typing import Any

from eval_report.base.sentences import Text
from eval_report.base.text import as_text
from eval_run.config.records import Config
from eval_run.grading.fields import check_fields, extract_object
from eval_run.grading.grade import Grade
from eval_run.grading.search import contains, forbidden_in
from eval_run.grading.tool_calls import check_tool_calls, expected_calls, without_calls
from eval_run.grading.unparsed_calls import (
    CALL_LEFT_AS_TEXT,
    CALL_MARKUP,
    describes_call,
    looks_like_call,
    tool_names,
)
from eval_run.json_values import as_list, json_or_none


def apply_check(check: str, text: str, expected: Any, config: Config) -> Grade:
    """Grade an answer by one of the checks that need no call."""
    tools = tool_names(config.target)
    if check == "fields":
        return check_fields(text, expected, config.grading)
    if check == "tool_calls":
        return check_tool_calls(text, expected_calls(expected), tools)
    if check == "exact":
        return pass_or_fail(check, text.strip() == as_text(expected).strip())
    return check_by_search(check, text, expected, tools)


def check_by_search(check: str, text: str, expected: Any, tools: list[str]) -> Grade:
    """Apply `contains` or `regex`. They search a tool call only if `expected` describes one."""
    if not describes_call(expected):
        reply = without_calls(text)
        if reply is None:
            return Grade(passed=False, failure=ANSWER_IS_A_CALL())
        if CALL_MARKUP.search(reply) or (tools and looks_like_call(reply, tools)):
            return Grade(passed=False, failure=CALL_LEFT_AS_TEXT())
        text = reply
    if check == "contains":
        return check_contains(text, expected)
    return pass_or_fail(check, re.search(expected, text) is not None)


ANSWER_IS_A_CALL = Text(
    en="The answer is a tool call, not text. To expect a call, use the `tool_calls` check.",
    zh="回答是工具调用而不是文字。如果期望的就是工具调用，请改用 `tool_calls` 检查。",
)


def check_contains(text: str, expected: Any) -> Grade:
    """Pass if the answer contains the expected text, or each one of a list."""
    missing = [part for part in map(as_text, as_list(expected)) if not contains(text, part)]
    if missing:
        return Grade(passed=False, failure=TEXT_IS_MISSING(parts=missing))
    return Grade(passed=True)


TEXT_IS_MISSING = Text(en="The answer does not contain {parts}.", zh="回答中没有 {parts}。")


def pass_or_fail(check: str, passed: bool) -> Grade:
    if passed:
        return Grade(passed=True)
    return Grade(passed=False, failure=CHECK_FAILED(check=check))


CHECK_FAILED = Text(en="The answer fails the {check} check.", zh="回答未通过 {check} 检查。")


def apply_forbidden(grade: Grade, text: str, forbidden: Any) -> Grade:
    """Fail an answer that holds a forbidden text, however its check has graded it."""
    if forbidden is None or grade.error:
        return grade
    # In JSON, a letter may be written as an escape such as \u4e0d.
    decoded = as_text(extract_object(text) or json_or_none(text) or "")
    found = forbidden_in(f"{text}\n{decoded}", forbidden)
    if not found:
        return grade
    scores = dict(grade.scores)
    if "exact_match" in scores:
        scores["exact_match"] = 0
    return replace(grade, passed=False, scores=scores, failure=TEXT_IS_FORBIDDEN(parts=found))


TEXT_IS_FORBIDDEN = Text(
    en="The answer contains {parts}, which the case forbids.",
    zh="回答中出现了不应包含的 {parts}。",
)
