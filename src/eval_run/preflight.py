"""Refusing the cases that could not be asked or graded, before any call is paid for."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from eval_report.base.errors import InputError, Where
from eval_report.base.lookup import peek
from eval_report.base.results import Case
from eval_report.base.sentences import Text
from eval_report.base.text import as_text
from eval_run.calls.chat import is_conversation, is_message
from eval_run.config.keys import CHECKS
from eval_run.config.records import Config, Recording, Server, Target
from eval_run.grading.search import forbidden_in
from eval_run.grading.tool_calls import expected_calls
from eval_run.json_values import as_list


def refuse_unusable_cases(cases: list[Case], config: Config, suite_path: str) -> None:
    """Raise one error that lists the problems of all the cases."""
    errors = InputError()
    for case in cases:
        with errors.gathering(Where(file=suite_path)):
            refuse_unusable_prompt(case, config.target)
        with errors.gathering(Where(file=suite_path)):
            refuse_unusable_check(case, config)
        with errors.gathering(Where(file=suite_path)):
            refuse_unusable_forbidden(case, config.check_for(case))
    for target in config.targets():
        if isinstance(target.source, Recording):
            missing = [case.id for case in cases if case.id not in target.source.outputs]
            if missing:
                errors.add(CASES_NOT_RECORDED(ids=missing), Where(file=target.source.path))
    errors.raise_if_any()


CASES_NOT_RECORDED = Text(
    en="The `replay` file has no answer for {ids}.\nAdd a line for each.",
    zh="`replay` 文件中缺少这些用例的回答：{ids}。\n请逐个补上。",
)


def refuse_unusable_prompt(case: Case, target: Target) -> None:
    if case.prompt is None and not isinstance(target.source, Recording):
        raise InputError(FIELD_IS_UNUSABLE(id=case.id, field="prompt", wanted=SOME_TEXT))
    if isinstance(target.source, Server) and isinstance(case.prompt, list):
        # One misspelt message would turn the whole conversation into a single text.
        has_message = any(map(is_message, case.prompt))
        if has_message and not is_conversation(case.prompt):
            raise InputError(FIELD_IS_UNUSABLE(id=case.id, field="prompt", wanted=LIST_OF_MESSAGES))


FIELD_IS_UNUSABLE = Text(
    en="{id} has no usable {field}.\nWrite {wanted} there.",
    zh="{id} 缺少可用的 {field}。\n此处应为{wanted}。",
)
SOME_TEXT = Text(en="some text", zh="一段文本")
LIST_OF_MESSAGES = Text(
    en="a list in which every message has `role` and `content`",
    zh="消息列表，其中每条消息都有 `role` 和 `content`",
)


def refuse_unusable_check(case: Case, config: Config) -> None:
    check = config.check_for(case)
    if check not in CHECKS:
        wanted = ONE_OF(names=list(CHECKS))
        raise InputError(FIELD_IS_UNUSABLE(id=case.id, field="check", wanted=wanted))
    if check == "judge" and config.judge is None:
        raise InputError(CASE_NEEDS_JUDGE(id=case.id))
    if check == "command" and config.grading.grader is None:
        raise InputError(CASE_NEEDS_GRADER(id=case.id))
    requirement = EXPECTED_BY_CHECK.get(check)
    if requirement and not requirement.accepts(case.expected):
        raise InputError(FIELD_IS_UNUSABLE(id=case.id, field="expected", wanted=requirement.wanted))
    if check == "regex" and matches_every_answer(case.expected):
        raise InputError(PATTERN_MATCHES_EVERYTHING(id=case.id, pattern=case.expected))


ONE_OF = Text(en="one of {names}", zh="以下之一：{names}")
CASE_NEEDS_JUDGE = Text(
    en="{id} is to be graded by a judge, and the config has none.\nAdd a `[judge]` table.",
    zh="{id} 需要由评委模型评分，但配置中没有指定。\n请添加 `[judge]` 表。",
)
CASE_NEEDS_GRADER = Text(
    en="{id} is to be graded by a command, and the config has none.\nAdd `command` to `[grading]`.",
    zh="{id} 需要由评分器评分，但配置中没有指定。\n请在 `[grading]` 中添加 `command`。",
)


PATTERN_MATCHES_EVERYTHING = Text(
    en="Every answer meets the regular expression of {id}, since {pattern} matches empty text.\n"
    "Look for a `|` with nothing on one side, or a `*` or `?` that makes it all optional.",
    zh="{id} 的正则表达式 {pattern} 能匹配空字符串，任何回答都会通过。\n"
    "请检查 `|` 的某一侧是否为空，或 `*`、`?` 是否让整个表达式变成了可选。",
)

LOOKAROUND = re.compile(r"(?<!\\)\(\?<?[=!]")


def matches_every_answer(pattern: str) -> bool:
    """Return whether a pattern finds empty text in an answer that has nothing to do with it.

    An empty match does tell answers apart if it looks around, as `^(?!.*sorry)` does. So the
    pattern is tried with `(?!)`, which always fails, before each lookaround.
    """
    found = re.search(LOOKAROUND.sub(r"(?!)\g<0>", pattern), "\0\0")
    return found is not None and found[0] == ""


def refuse_unusable_forbidden(case: Case, check: str) -> None:
    """Refuse a `forbidden` that no answer would hold, or that every right answer would."""
    if case.forbidden in (None, []):
        return
    is_text = all(type(part) in (str, int, float) for part in as_list(case.forbidden))
    if not is_text or not can_be_missed(case.forbidden):
        raise InputError(FIELD_IS_UNUSABLE(id=case.id, field="forbidden", wanted=TEXT_OR_LIST))
    if check in ("exact", "contains"):
        expected = "\n".join(map(as_text, as_list(case.expected or "")))
        found = forbidden_in(expected, case.forbidden)
        if found:
            raise InputError(EXPECTED_IS_FORBIDDEN(id=case.id, parts=found))


TEXT_OR_LIST = Text(
    en="text that is not blank, or a list of such texts", zh="非空的文本，或由这类文本组成的列表"
)
EXPECTED_IS_FORBIDDEN = Text(
    en="No answer can pass {id}, since its expected answer holds the forbidden {parts}.\n"
    "Forbid a longer text, which only a wrong answer would hold.",
    zh="{id} 的期望答案里就有不应包含的 {parts}，任何回答都无法通过。\n"
    "请改成更长的、只有错误回答才会出现的说法。",
)


class Requirement(NamedTuple):
    """What a check needs a case's `expected` to be, so that it can use it and can fail."""

    accepts: Callable[[Any], bool]
    wanted: Text


def is_present(expected: Any) -> bool:
    return expected is not None


def can_be_missed(expected: Any) -> bool:
    """Return whether an answer could fail to contain this. Nearly all contain a blank."""
    parts = as_list(expected)
    return len(parts) > 0 and all(part is not None and as_text(part).strip() for part in parts)


def is_pattern(expected: Any) -> bool:
    try:
        re.compile(expected)
    except (re.error, TypeError, OverflowError):
        return False
    return bool(expected.strip())


def has_fields(expected: Any) -> bool:
    return isinstance(expected, dict) and len(expected) > 0


def is_call_list(expected: Any) -> bool:
    calls = expected_calls(expected)
    return isinstance(calls, list) and all(map(is_expected_call, calls))


def is_expected_call(call: Any) -> bool:
    """Accept only `name` and `arguments`, since a misspelt `arguments` would let any pass."""
    return (
        isinstance(peek(call, "name"), str)
        and isinstance(call.get("arguments", {}), dict)
        and call.keys() <= {"name", "arguments"}
    )


# The judge and the user's grader take any `expected`, or none.
EXPECTED_BY_CHECK = {
    "exact": Requirement(is_present, SOME_TEXT),
    "contains": Requirement(can_be_missed, TEXT_OR_LIST),
    "regex": Requirement(is_pattern, Text(en="a regular expression", zh="正则表达式")),
    "fields": Requirement(
        has_fields,
        Text(en="an object with at least one field", zh="至少含一个字段的对象"),
    ),
    "tool_calls": Requirement(
        is_call_list,
        Text(
            en="a list of calls, each with only a `name` and an object of `arguments`",
            zh="调用列表，其中每项只含 `name` 和 `arguments` 对象",
        ),
    ),
}
