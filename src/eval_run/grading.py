"""Which cases can be graded, the user's grader, and whether two runs were graded alike."""

import json
import re
from typing import Any

from eval_report.base.errors import InputError, Where
from eval_report.base.hashing import digest
from eval_report.base.lookup import peek
from eval_report.base.results import Case
from eval_report.base.sentences import Text
from eval_report.read.files.typed import WANTED
from eval_run.calls import CallError, as_list, finite_number, parsed, run_command
from eval_run.checks import Grade, expected_calls
from eval_run.config import CHECKS, Command, Config, Recording, Server, Target, is_interpreter, pick
from eval_run.judge import rubric_of
from eval_run.server import is_conversation, is_message

# === Cases that can be graded ===


def check_of(case: Case, config: Config) -> str:
    if case.check is None:
        return config.grading.check
    return case.check


def refuse_unusable_cases(cases: list[Case], config: Config, suite_path: str) -> None:
    """Refuse, before any call is paid for, the cases that could not be asked or graded."""
    errors = InputError()
    for case in cases:
        with errors.gathering(Where(file=suite_path)):
            refuse_unusable_prompt(case, config.target)
        with errors.gathering(Where(file=suite_path)):
            refuse_unusable_check(case, config)
    for target in config.targets():
        if isinstance(target.source, Recording):
            missing = [case.id for case in cases if case.id not in target.source.outputs]
            if missing:
                errors.add(NOT_RECORDED(ids=missing), Where(file=target.source.path))
    errors.raise_if_any()


def refuse_unusable_prompt(case: Case, target: Target) -> None:
    if case.prompt is None and not isinstance(target.source, Recording):
        raise InputError(UNUSABLE(id=case.id, field="prompt", wanted=WANTED["string"]))
    if isinstance(target.source, Server) and isinstance(case.prompt, list):
        # One misspelt message would turn the whole conversation into a single text.
        has_message = any(map(is_message, case.prompt))
        if has_message and not is_conversation(case.prompt):
            raise InputError(UNUSABLE(id=case.id, field="prompt", wanted=MESSAGES))


def refuse_unusable_check(case: Case, config: Config) -> None:
    check = check_of(case, config)
    if check not in CHECKS:
        raise InputError(UNUSABLE(id=case.id, field="check", wanted=ONE_OF(names=list(CHECKS))))
    if check == "judge" and config.judge is None:
        raise InputError(NEEDS_JUDGE(id=case.id))
    if check == "command" and config.grading.grader is None:
        raise InputError(NEEDS_GRADER(id=case.id))
    wanted = wanted_instead(case.expected, check)
    if wanted:
        raise InputError(UNUSABLE(id=case.id, field="expected", wanted=wanted))


def wanted_instead(expected: Any, check: str) -> Text | None:
    """What `expected` should have been, if the check cannot use it or could never fail with it."""
    if check == "exact" and expected is None:
        return WANTED["string"]
    if check == "contains" and not can_be_missed(expected):
        return TEXT_OR_TEXTS
    if check == "regex" and not is_pattern(expected):
        return PATTERN
    if check == "fields" and not (isinstance(expected, dict) and expected):
        return OBJECT
    if check == "tool_calls" and not is_call_list(expected_calls(expected)):
        return CALLS
    return None


def can_be_missed(expected: Any) -> bool:
    """Whether an answer could lack this: empty text is contained in anything."""
    parts = as_list(expected)
    return len(parts) > 0 and None not in parts and "" not in parts


def is_pattern(expected: Any) -> bool:
    try:
        re.compile(expected)
    except (re.error, TypeError, OverflowError):
        return False
    return bool(expected)


def is_call_list(calls: Any) -> bool:
    return isinstance(calls, list) and all(map(is_expected_call, calls))


def is_expected_call(call: Any) -> bool:
    """Other keys are refused, since a misspelt `arguments` would let any arguments pass."""
    return (
        isinstance(peek(call, "name"), str)
        and isinstance(call.get("arguments", {}), dict)
        and call.keys() <= {"name", "arguments"}
    )


# === The user's grader ===


# What a call measures, and so what a resumed run takes over with the answer.
MEASURES = ("latency_ms", "prompt_tokens", "completion_tokens")
RUNNERS_SCORES = {
    "exact_match",
    "set_f1",
    "schema_ok",
    "refused",
    "length",
    "judge_score",
    "judge_parse_failed",
    *MEASURES,
}


def ask_grader(grader: Command, case: Case, output: str) -> Grade:
    """The grade that the user's program prints. Anything else that it does is a CallError."""
    request = {
        "id": case.id,
        "prompt": case.prompt,
        "expected": case.expected,
        "output": output,
        "metadata": case.metadata,
    }
    printed = run_command(grader, request)
    reply = parsed(printed)
    if not is_grade(reply):
        raise CallError(NOT_A_GRADE, printed=printed)
    scores = reply.get("scores") or {}
    taken = sorted(scores.keys() & RUNNERS_SCORES)
    if taken:
        raise CallError(SCORE_TAKEN, names=taken)
    return Grade(passed=reply["passed"], scores=scores, remark=reply.get("reason") or "")


def is_grade(reply: Any) -> bool:
    """Whether this is a grader's reply. An unknown key, such as `error`, may take back a pass."""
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


# === What two runs must share to be compared ===


def fingerprint_of(case: Case, check: str) -> str:
    """Text that changes with the question, or with anything in the case that decides a pass.

    Stored baselines hold these. A case that uses none of the extras must keep the digest of its
    prompt and its expected answer alone, or the gate would take it for an edited case.
    """
    extras: dict[str, Any] = {}
    if case.check is not None:
        extras["check"] = case.check
    if check == "command":
        extras["metadata"] = case.metadata
    # Version 0.1.0 took these two kinds of list as plain text, so its results do not compare.
    if is_conversation(case.prompt):
        extras["prompt"] = "messages"
    if check == "contains" and isinstance(case.expected, list):
        extras["expected"] = "all"
    if extras:
        return digest(case.prompt, case.expected, extras)
    return digest(case.prompt, case.expected)


def grader_text(config: Config) -> str:
    """The run's `grader`: text that differs whenever two runs were not graded alike.

    The gate refuses two runs whose texts differ, so a config's text must never change with the
    version of the runner, or with the machine.
    """
    grading = config.grading
    described = pick(grading.settings, "check", "vocabulary", "refusal_markers")
    if grading.grader:
        words = [word for word in grading.settings["command"] if not is_interpreter(word)]
        described["command"] = digest(words)
        described["files"] = digest(grading.files.declared)
    if config.judge:
        described["judge"] = describe_judge(config.judge)
        described["rubric"] = digest(rubric_of(config.judge))
    return json.dumps(described, ensure_ascii=False, sort_keys=True, default=str)


def describe_judge(judge: Target) -> dict[str, Any]:
    described = pick(judge.settings, "model", "params", "pass_score")
    if "command" in judge.settings:
        described["command"] = digest(judge.settings["command"])
    # Only on request: stored baselines have the text of a judge's command without its files.
    if "depends" in judge.settings:
        described["files"] = digest(judge.files.declared)
    return described


def files_beyond_grader(config: Config) -> dict[str, str]:
    """The files that decide a grade, and that `grader` has to leave out to stay as it is."""
    files = config.grading.files
    beyond = dict(files.every.items() - files.declared.items())
    if config.judge:
        files = config.judge.files
        covered = files.declared if "depends" in config.judge.settings else {}
        beyond.update(files.every.items() - covered.items())
    return dict(sorted(beyond.items()))


# === Sentences ===

UNUSABLE = Text(
    en="{id} has no usable {field}.\nWrite {wanted} there.",
    zh="{id} 缺少可用的 {field}。\n此处应为{wanted}。",
)
TEXT_OR_TEXTS = Text(
    en="non-empty text, or a list of such texts",
    zh="非空字符串，或由非空字符串组成的列表",
)
PATTERN = Text(en="a regular expression", zh="正则表达式")
OBJECT = Text(en="an object with at least one field", zh="至少含一个字段的对象")
MESSAGES = Text(
    en="a list in which every message has `role` and `content`",
    zh="消息列表，其中每条消息都有 `role` 和 `content`",
)
CALLS = Text(
    en="a list of calls, each with only a `name` and an object of `arguments`",
    zh="调用列表，其中每项只含 `name` 和 `arguments` 对象",
)
ONE_OF = Text(en="one of {names}", zh="以下之一：{names}")
NEEDS_JUDGE = Text(
    en="{id} is to be graded by a judge, and the config has none.\nAdd a `[judge]` table.",
    zh="{id} 需要由裁判评分，但配置中没有裁判。\n请添加 `[judge]` 表。",
)
NEEDS_GRADER = Text(
    en="{id} is to be graded by a command, and the config has none.\nAdd `command` to `[grading]`.",
    zh="{id} 需要由评分程序评分，但配置中没有指定。\n请在 `[grading]` 中添加 `command`。",
)
NOT_RECORDED = Text(
    en="There is no recording for {ids}.\nAdd a line for each.",
    zh="缺少这些用例的记录：{ids}。\n请逐个补上。",
)
NOT_A_GRADE = Text(
    en="It must print one JSON object with `passed` (true or false), and at most `reason` (text) "
    "and `scores` (numbers by name). It printed: {printed}",
    zh="应输出一个 JSON 对象，必须含 `passed`（true 或 false），此外只能含 `reason`（字符串）"
    "和 `scores`（名称到数值的映射）。实际输出：{printed}",
)
SCORE_TAKEN = Text(
    en="These scores need other names, since the runner writes them itself: {names}.",
    zh="这些分数与运行器自带的分数重名，请改名：{names}。",
)
