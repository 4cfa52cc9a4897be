"""Reading a JSON value that must have a certain type."""

import json
from typing import Any, NamedTuple

from eval_report.base.errors import InputError, Locate, Where
from eval_report.base.lookup import peek
from eval_report.base.sentences import Text
from eval_report.base.text import shorten


class JsonType(NamedTuple):
    """The Python types that a JSON field may have."""

    name: str  # the key of its description in WANTED
    types: tuple[type, ...]

    def or_null(self) -> "JsonType":
        return self._replace(types=(*self.types, NULL))


ABSENT = object()  # marks a missing key, as distinct from null
NULL = type(None)
STRING = JsonType("string", (str,))
NAME = JsonType("name", (str, int))
FLAG = JsonType("flag", (bool,))
INTEGER = JsonType("integer", (int,))
NUMBER = JsonType("number", (int, float, bool, NULL))
LIST = JsonType("list", (list,))
OBJECT = JsonType("object", (dict,))
ANYTHING = JsonType("anything", (str, int, float, bool, list, dict, NULL))


def wrong_value(path: str, wanted: Text, found: Any) -> InputError:
    """Return the error for a value that is missing or is not what was wanted."""
    if found is ABSENT:
        return InputError(FIELD_IS_MISSING(wanted=wanted), Where(path=path))
    written = shorten(json.dumps(found, ensure_ascii=False, default=str), 60)
    return InputError(VALUE_IS_WRONG(found=written, wanted=wanted), Where(path=path))


FIELD_IS_MISSING = Text(
    en="A required field is missing.\nAdd it as {wanted}.",
    zh="缺少必填字段。\n请补上，取值应为{wanted}。",
)
VALUE_IS_WRONG = Text(
    en="Found {found}.\nIt must be {wanted}.",
    zh="取值不合法：{found}。\n此处应为{wanted}。",
)


def required_value(row: Any, path: str, kind: JsonType) -> Any:
    """Return the value at a dotted path. Refuse it if it is missing or has another type."""
    value = peek(row, path, ABSENT)
    if type(value) not in kind.types:
        raise wrong_value(path, WANTED[kind.name], value)
    return value


# Descriptions of valid values, which complete the sentences "It must be ..." and "Add it as ...".
WANTED = {
    "string": Text(en="text in double quotes", zh="带双引号的字符串"),
    "name": Text(en="non-empty text or an integer", zh="非空字符串或整数"),
    "file": Text(
        en='a name with no folder before it, such as `"results.csv"`, or `"logs/"` for a folder',
        zh='不带上级目录的名称，如 `"results.csv"`；输出是目录时写成 `"logs/"`',
    ),
    "flag": Text(en="`true` or `false`, without quotes", zh="不带引号的 `true` 或 `false`"),
    "integer": Text(en="an integer, without quotes", zh="不带引号的整数"),
    "number": Text(en="a finite number without quotes, or `null`", zh="不带引号的有限数或 `null`"),
    "list": Text(en="a list in square brackets", zh="用方括号括起的列表"),
    "object": Text(en="an object in curly braces", zh="用花括号括起的对象"),
    "anything": Text(en="any JSON value", zh="任意 JSON 值"),
    "rate": Text(en="a number from 0 to 1 (5% is 0.05)", zh=" 0 到 1 的数（5% 写作 0.05）"),
    "share": Text(en="a number above 0, at most 1", zh="大于 0 且不超过 1 的数"),
    "alpha": Text(en="a number between 0 and 1", zh="大于 0 且小于 1 的数"),
    "decimal": Text(en="a finite number, without quotes", zh="不带引号的有限数"),
    "percentile": Text(en="a number above 0, at most 100", zh="大于 0 且不超过 100 的数"),
    "count": Text(en="a whole number, 0 or more", zh="非负整数"),
    "positive": Text(en="a whole number, 1 or more", zh="正整数"),
    "names": Text(en='a list of names, such as `["a", "b"]`', zh='名称列表，如 `["a", "b"]`'),
    "paths": Text(
        en="a field's name in quotes, or a list of them",
        zh="带引号的字段名，或字段名的列表",
    ),
    "values": Text(en='a list of values, such as `["A", "B"]`', zh='取值列表，如 `["A", "B"]`'),
    "values by field": Text(
        en='fields with their values, such as `{ status = ["timeout"], "grade.score" = [-1] }`',
        zh='字段及其取值，如 `{ status = ["timeout"], "grade.score" = [-1] }`',
    ),
    "direction": Text(en='`"higher"` or `"lower"`', zh=' `"higher"` 或 `"lower"`'),
    "allowance": Text(
        en='a number of 0 or more, or a share like `"10%"`',
        zh='非负数，或 `"10%"` 这样的百分比',
    ),
    "date": Text(en="a date, such as `2027-01-31`", zh="日期，如 `2027-01-31`"),
    "table": Text(
        en="a table, with its keys under a header in brackets",
        zh="一个表（把各项写在方括号标题之下）",
    ),
    "waivers": Text(
        en="tables, each under its own `[[waivers]]`",
        zh="多个表，每个都写在 `[[waivers]]` 之下",
    ),
}


def optional_value(row: Any, path: str, kind: JsonType, default: Any = None) -> Any:
    """Return the value at a dotted path, or `default` if missing or null. Refuse other types."""
    value = peek(row, path)
    if value is None:
        return default
    if type(value) not in kind.types:
        raise wrong_value(path, WANTED[kind.name], value)
    return value


def check_objects(rows: list[Any], where: Locate) -> None:
    """Refuse every row that is not a JSON object."""
    if set(map(type, rows)) <= {dict}:  # the usual case, checked without a Python loop
        return
    errors = InputError()
    for index, row in enumerate(rows):
        if type(row) is not dict:
            errors.absorb(wrong_value("", WANTED["object"], row), where(index))
    errors.raise_if_any()
