"""The keys that each table of a config may have, and the values that each key accepts."""

import json
from collections.abc import Callable
from typing import Any

from eval_report.base.sentences import Text
from eval_report.read.files.settings import Setting, choice_reader
from eval_report.read.files.typed import WANTED
from eval_run.json_values import is_nonempty_list

CHECKS = ("fields", "exact", "contains", "regex", "tool_calls", "judge", "command")


def setting(accepts: Callable[[Any], bool], wanted: Text) -> Setting:
    """Describe a key whose value is used as it is written, if `accepts` returns true for it."""

    def read(value: Any) -> Any:
        if accepts(value):
            return value
        return None

    return Setting(read=read, wanted=wanted)


def is_nonblank_string(value: Any) -> bool:
    return isinstance(value, str) and value.strip() != ""


def is_string_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) and item for item in value)


def is_nonempty_string_list(value: Any) -> bool:
    return is_nonempty_list(value) and is_string_list(value)


def is_table(value: Any) -> bool:
    return isinstance(value, dict)


def is_vocabulary(value: Any) -> bool:
    return is_table(value) and all(isinstance(words, list) for words in value.values())


def is_seconds(value: Any) -> bool:
    return type(value) in (int, float) and 0 < value < 1e6


def is_judge_score(value: Any) -> bool:
    return type(value) is int and 1 <= value <= 4


def is_params(value: Any) -> bool:
    """Return whether a table can be sent as JSON, and leaves the runner's own fields alone."""
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        return False
    if not is_table(value):
        return False
    return "model" not in value and "messages" not in value and not value.get("stream")


STRING = setting(is_nonblank_string, WANTED["string"])
TABLE = setting(is_table, WANTED["table"])

CONFIG_KEYS = {"run": STRING, "target": TABLE, "grading": TABLE, "judge": TABLE}
COMMAND_KEYS = {
    "command": setting(
        is_nonempty_string_list,
        Text(en='a list like `["python", "app.py"]`', zh='字符串列表，如 `["python", "app.py"]`'),
    ),
    "depends": setting(
        is_nonempty_string_list,
        Text(en='a list like `["app/**/*.py"]`', zh='路径模式列表，如 `["app/**/*.py"]`'),
    ),
    "timeout": setting(is_seconds, Text(en="seconds, above 0", zh="大于 0 的秒数")),
}
TARGET_KEYS = COMMAND_KEYS | {
    "base_url": STRING,
    "model": STRING,
    "api_key_env": STRING,
    "system": STRING,
    "replay": STRING,
    "params": setting(
        is_params,
        Text(
            en="a table without `model`, `messages` or `stream`",
            zh="不含 `model`、`messages`、`stream` 的表",
        ),
    ),
}
JUDGE_KEYS = TARGET_KEYS | {
    "pass_score": setting(is_judge_score, Text(en="1, 2, 3 or 4", zh=" 1、2、3 或 4")),
}
GRADING_KEYS = COMMAND_KEYS | {
    "check": Setting(
        read=choice_reader(*CHECKS),
        wanted=Text(en=f"one of {', '.join(CHECKS)}", zh=f"以下之一：{'、'.join(CHECKS)}"),
    ),
    "vocabulary": setting(is_vocabulary, Text(en="a table of lists", zh="值为列表的表")),
    "refusal_markers": setting(
        is_string_list,
        Text(en='a list like `["I cannot"]`', zh='字符串列表，如 `["我无法"]`'),
    ),
}
