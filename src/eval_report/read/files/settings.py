"""Reading a TOML table whose keys and types are known."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from eval_report.base.errors import NAME_IS_UNKNOWN, InputError, Where, suggest
from eval_report.base.lookup import not_among
from eval_report.base.rules import Settings
from eval_report.base.sentences import Text
from eval_report.base.text import as_text
from eval_report.read.files.typed import ABSENT, NAME, WANTED, wrong_value


class Setting(NamedTuple):
    """A key of a TOML table. `read` gives its value, or None for one that is not `wanted`."""

    read: Callable[[Any], Any]
    wanted: Text


def read_table(given: Any, known: dict[str, Setting], required: Iterable[str]) -> Settings:
    """A TOML table with every value read. Unknown keys and wrong values are refused."""
    if type(given) is not dict:
        raise wrong_value("", WANTED["table"], given)
    settings, errors = {}, InputError()
    for key, value in given.items():
        if key not in known:
            errors.add(NAME_IS_UNKNOWN(name=key, advice=suggest(key, known)), Where(path=key))
            continue
        settings[key] = known[key].read(value)
        if settings[key] is None:
            errors.absorb(wrong_value(key, known[key].wanted, value))
    for key in not_among(required, given):
        errors.absorb(wrong_value(key, known[key].wanted, ABSENT))
    errors.raise_if_any()
    return settings


def decimal_if(accept: Callable[[float], bool]) -> Callable[[Any], Fraction | None]:
    """A reader of the numbers that a test accepts. It takes their decimals as written."""

    def read(value: Any) -> Fraction | None:
        if type(value) in (int, float) and accept(value):
            return Fraction(repr(value))
        return None

    return read


def whole_from(least: int) -> Callable[[Any], int | None]:
    return lambda value: value if type(value) is int and value >= least else None


def one_of(*words: str) -> Callable[[Any], str | None]:
    return lambda value: value if value in words else None


def read_flag(value: Any) -> bool | None:
    return value if type(value) is bool else None


def read_name(value: Any) -> str | None:
    if type(value) in NAME.types and str(value).strip():
        return str(value)
    return None


def read_file_name(value: Any) -> str | None:
    name = read_name(value)
    return None if not name or re.search(r"[/\\\0]|^\.\.?$", name) else name


def read_names(value: Any) -> list[str] | None:
    if type(value) is list and all(map(read_name, value)):
        return [str(name) for name in value]
    return None


def read_paths(value: Any) -> list[str] | None:
    """One field's path or several. "" turns a role off, and gives none."""
    paths = value if type(value) is list else [value]
    if all(type(path) is str for path in paths):
        return [path.strip() for path in paths if path.strip()]
    return None


def read_values(value: Any) -> list[str] | None:
    values = value if type(value) is list else [value]
    if all(type(item) in (str, int, float, bool) for item in values):
        return [as_text(item) for item in values if item != ""]
    return None


def read_values_by_field(value: Any) -> dict[str, list[str]] | None:
    """Here "" is a value: a blank cell."""
    if type(value) is not dict or None in map(read_values, value.values()):
        return None
    lists = {name: own if type(own) is list else [own] for name, own in value.items()}
    return {name: list(map(as_text, own)) for name, own in lists.items()}


def read_date(value: Any) -> str | None:
    import datetime

    with suppress(ValueError):
        return datetime.date.fromisoformat(str(value)).isoformat()
    return None
