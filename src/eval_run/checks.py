"""The built-in checks, which grade an answer without a call."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from eval_report.base.lookup import peek
from eval_report.base.sentences import Phrase, Text
from eval_report.base.text import as_text
from eval_run.calls import Answer, Scores, as_list, parsed
from eval_run.config import Config, Target


@dataclass(frozen=True, kw_only=True)
class Grade:
    """What a check, the grader or the judge made of one answer."""

    passed: bool
    scores: Scores = field(default_factory=dict)
    fault: Phrase | None = None  # why a built-in check failed
    remark: str = ""  # the grader's or the judge's own words
    error: str = ""  # why the answer could not be graded


def apply_check(check: str, text: str, expected: Any, config: Config) -> Grade:
    """Grade an answer by one of the checks that need no call."""
    tools = tool_names(config.target)
    if check == "fields":
        return check_fields(text, expected, config.grading.vocabulary)
    if check == "tool_calls":
        return check_tool_calls(text, expected_calls(expected), tools)
    if check == "exact":
        return plain_grade(check, text.strip() == as_text(expected).strip())
    return check_by_search(check, text, expected, tools)


def check_by_search(check: str, text: str, expected: Any, tools: list[str]) -> Grade:
    """`contains` or `regex`, which find nothing in a tool call unless `expected` spells one out."""
    if not spells_call(expected):
        words = without_calls(text)
        if words is None:
            return Grade(passed=False, fault=CALL_FOR_WORDS())
        if CALL_MARKUP.search(words) or (tools and looks_like_call(words, tools)):
            return Grade(passed=False, fault=CALL_AS_TEXT())
        text = words
    if check == "contains":
        return check_contains(text, expected)
    return plain_grade(check, re.search(expected, text) is not None)


def plain_grade(check: str, passed: bool) -> Grade:
    if passed:
        return Grade(passed=True)
    return Grade(passed=False, fault=CHECK_FAILED(check=check))


def check_contains(text: str, expected: Any) -> Grade:
    """Pass if the answer holds the expected text, or each one of a list."""
    missing = [part for part in map(as_text, as_list(expected)) if part not in text]
    if missing:
        return Grade(passed=False, fault=LACKS(parts=missing))
    return Grade(passed=True)


def is_refusal(answer: Answer, markers: list[str]) -> bool:
    text = folded(answer.text)
    return answer.flagged or any(folded(marker) in text for marker in markers)


def folded(text: str) -> str:
    return text.casefold().replace("’", "'")


# === Fields ===


FENCE = re.compile(r"```[A-Za-z]*(.*?)```", re.DOTALL)


def check_fields(text: str, expected: dict[str, Any], vocabulary: dict[str, list[Any]]) -> Grade:
    """Pass if the answer is one JSON object in which every expected field is equal."""
    answer = only_object(text)
    if answer is None:
        return Grade(passed=False, scores={"set_f1": 0, "schema_ok": 0}, fault=NOT_AN_OBJECT())
    scores: Scores = {
        "set_f1": set_f1(answer, expected),
        "schema_ok": int(keeps_schema(answer, expected, vocabulary)),
    }
    differing = [
        name
        for name, value in expected.items()
        if name not in answer or unordered(answer[name]) != unordered(value)
    ]
    if differing:
        return Grade(passed=False, scores=scores, fault=FIELDS_DIFFER(names=differing))
    return Grade(passed=True, scores=scores)


def only_object(text: str) -> dict[str, Any] | None:
    """The answer's JSON object, whole or fenced. One that offers two different ones has none."""
    values = [parsed(text)]
    if not isinstance(values[0], dict):
        values = list(map(parsed, FENCE.findall(text)))
    objects = [value for value in values if isinstance(value, dict)]
    with suppress(RecursionError):
        if len(set(map(unordered, objects))) == 1:
            return objects[0]
    return None


def json_type(value: Any) -> type:
    """The value's type as JSON sees it: 1 and 1.0 share one, which `true` does not."""
    if type(value) is int:
        return float
    return type(value)


def unordered(value: Any) -> Any:
    """A form for comparing JSON values in which lists are sets."""
    if isinstance(value, list):
        return list, frozenset(map(unordered, value))
    if isinstance(value, dict):
        return dict, frozenset((key, unordered(item)) for key, item in value.items())
    return json_type(value), value


def items_of(value: Any) -> set[Any]:
    return set(map(unordered, as_list(value)))


def set_f1(answer: dict[str, Any], expected: dict[str, Any]) -> float:
    """F1 over the items of all the list fields. A field that is no list is one wrong item."""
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


def keeps_schema(
    answer: dict[str, Any], expected: dict[str, Any], vocabulary: dict[str, list[Any]]
) -> bool:
    """Whether each expected field is there with its type, and no field leaves the vocabulary."""
    for name, value in expected.items():
        if name not in answer or json_type(answer[name]) is not json_type(value):
            return False
    for name, words in vocabulary.items():
        if name in answer and not items_of(answer[name]) <= items_of(words):
            return False
    return True


# === Tool calls ===


# The marks that chat templates put around a call, which a server without the right parser leaves
# in the text: `<tool_call>`, `<|tool_calls_begin|>`, `[TOOL_CALLS]`, `<function=f>` and their kin.
CALL_MARKUP = re.compile(
    r"<[/\w:|｜]{0,20}(tool|function)[_▁-]?(call|use|code)[\w|｜▁]{0,20}\s*(>|\s\w+=)"
    r"|\[(tool|function)_(calls?|request)\]|<(function|invoke|tool)(=|\s+name=)|```tool_(call|code)"
    r"|<\|(python_tag|start_action|action_start|tools_prefix)\|>|✿function✿|\w\[args\]"
    r"|\bto=functions\.|<\|channel\|>\w+ to=",
    re.IGNORECASE,
)
# A call as JSON or a Python dict has one key of each of these two kinds, in any order.
NAME_KEY = re.compile(r"""["'](name|tool|tool_name|function|action)["']\s*:\s*["'][\w.-]+["']""")
ARGUMENTS_KEY = re.compile(r"""["'](arguments|args|parameters|params|(\w+_)?input)["']\s*:""")
CALL_KEY = re.compile(r"""["'](tool_calls|function_call)["']\s*:[\s\[]*\{""")
PYTHON_CALLS = re.compile(r"""\[?\s*[\w.]+\(((\w+\s*=|["'{]).*)?\)\s*\]?""", re.DOTALL)


def looks_like_call(text: str, tools: list[str]) -> bool:
    """Whether the text has the shape of a call, or uses a tool's name as a call would."""
    if CALL_KEY.search(text) or (NAME_KEY.search(text) and ARGUMENTS_KEY.search(text)):
        return True
    if PYTHON_CALLS.fullmatch(text.strip()):
        return True
    return any(re.search(call_of(re.escape(tool)), text) for tool in tools)


def call_of(name: str) -> str:
    """A pattern for `f(a=1)`, `"f": {"a": 1}`, `<f>`, `"name": "f"` and `Action: f`."""
    return (
        rf"""\b{name}(\((\w+\s*=|[)"'{{\d])|["':\s]*\{{)|<{name}[\s/>]"""
        rf"""|(name|tool|function|Action)["']?\s*:\s*["']?{name}\b"""
    )


def spells_call(expected: Any) -> bool:
    text = " ".join(map(as_text, as_list(expected)))
    return bool("tool_call" in text.lower() or CALL_MARKUP.search(text) or NAME_KEY.search(text))


def tool_names(target: Target) -> list[str]:
    """The tools that the config offers to the model, in today's form or the older one."""
    params = target.settings.get("params", {})
    offered = [*as_list(params.get("tools")), *as_list(params.get("functions"))]
    paths = ("function.name", "custom.name", "name")
    return [as_text(name) for tool in offered for path in paths if (name := peek(tool, path))]


def calls_made(text: str) -> list[Any]:
    return as_list(peek(parsed(text), "tool_calls") or [])


def without_calls(text: str) -> str | None:
    """The answer apart from its `tool_calls`, or None if it has nothing else."""
    if not calls_made(text):
        return text
    others = {key: value for key, value in parsed(text).items() if key != "tool_calls"}
    return as_text(others) if others else None


def expected_calls(expected: Any) -> Any:
    """The list of calls, which may also be written in the form of an answer."""
    return peek(expected, "tool_calls", expected)


def check_tool_calls(text: str, expected: list[dict[str, Any]], tools: list[str]) -> Grade:
    """Pass if the answer makes the expected calls and no other. `[]` expects words instead."""
    if not text.strip():
        return Grade(passed=False, fault=EMPTY_ANSWER())
    made = calls_made(text)
    if not made and (CALL_MARKUP.search(text) or looks_like_call(text, tools)):
        return Grade(passed=False, fault=CALL_AS_TEXT())
    if len(made) != len(expected):
        return Grade(passed=False, fault=CALL_COUNT(made=len(made), expected=len(expected)))
    unmet = unmet_calls(expected, made)
    if unmet:
        return Grade(passed=False, fault=CALLS_DIFFER(calls=[as_text(call) for call in unmet]))
    return Grade(passed=True)


def unmet_calls(expected: list[dict[str, Any]], made: list[Any]) -> list[dict[str, Any]]:
    """The expected calls that are left over when as many as possible get a made call each.

    Taking the first that fits would not do: an expected call with few arguments could take the
    only one that fits a stricter one. So this is bipartite matching, by augmenting paths.
    """
    holders: dict[int, dict[str, Any]] = {}

    def place(wanted: dict[str, Any], tried: set[int]) -> bool:
        for index, call in enumerate(made):
            if index in tried or not call_fits(call, wanted):
                continue
            tried.add(index)
            if index not in holders or place(holders[index], tried):
                holders[index] = wanted
                return True
        return False

    return [wanted for wanted in expected if not place(wanted, set())]


def call_fits(call: Any, wanted: dict[str, Any]) -> bool:
    """Whether a call has the wanted name and each wanted argument. It may have more."""
    arguments = peek(call, "arguments", {})
    if peek(call, "name") != wanted["name"] or not isinstance(arguments, dict):
        return False
    return all(
        name in arguments and same_json(arguments[name], value)
        for name, value in wanted.get("arguments", {}).items()
    )


def same_json(one: Any, other: Any) -> bool:
    """Equality in which a list's order counts, as it does for a route, and `true` is not 1."""
    if json_type(one) is not json_type(other):
        return False
    if isinstance(one, list):
        return len(one) == len(other) and all(map(same_json, one, other))
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(same_json(one[key], other[key]) for key in one)
    return bool(one == other)


# === Sentences ===

CHECK_FAILED = Text(en="The answer fails the {check} check.", zh="回答未通过 {check} 检查。")
LACKS = Text(en="The answer does not contain {parts}.", zh="回答中没有 {parts}。")
NOT_AN_OBJECT = Text(en="The answer is not a JSON object.", zh="回答不是 JSON 对象。")
FIELDS_DIFFER = Text(
    en="These fields differ from the expected answer: {names}.",
    zh="这些字段与期望答案不一致：{names}。",
)
EMPTY_ANSWER = Text(en="The answer is empty.", zh="回答为空。")
CALL_AS_TEXT = Text(
    en="The server returned a tool call as plain text. Check its chat template and tool parser.",
    zh="服务端把工具调用当作普通文本返回了。请检查其对话模板和工具调用解析设置。",
)
CALL_FOR_WORDS = Text(
    en="The answer is a tool call, not words. To expect a call, use the `tool_calls` check.",
    zh="回答是工具调用而不是文字。如果期望的就是工具调用，请改用 `tool_calls` 检查。",
)
CALL_COUNT = Text(
    en="Tool calls made: {made}. Expected: {expected}.",
    zh="实际调用工具 {made} 次，期望 {expected} 次。",
)
CALLS_DIFFER = Text(
    en="These expected calls were not made: {calls}.",
    zh="缺少这些期望的工具调用：{calls}。",
)
