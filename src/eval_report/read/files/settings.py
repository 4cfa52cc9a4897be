"""Validating a section of a TOML file against its known keys.

Each `read_*` function for a value returns it converted, or None if it is not valid.
"""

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
    """A key of a TOML section. If `read` returns None, the error says what is `wanted`."""

    read: Callable[[Any], Any]
    wanted: Text


def read_section(given: Any, known: dict[str, Setting], required: Iterable[str]) -> Settings:
    """Return a section's converted values. Refuse unknown keys, missing keys and bad values."""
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


def decimal_reader(accept: Callable[[float], bool]) -> Callable[[Any], Fraction | None]:
    """Make a reader for the numbers that `accept` allows. It reads 0.1 as exactly 1/10."""

    def read(value: Any) -> Fraction | None:
        if type(value) in (int, float) and accept(value):
            return Fraction(repr(value))
        return None

    return read


def integer_reader(least: int) -> Callable[[Any], int | None]:
    """Make a reader for integers of at least `least`."""
    return lambda value: value if type(value) is int and value >= least else None


def choice_reader(*words: str) -> Callable[[Any], str | None]:
    """Make a reader that accepts only these words."""
    return lambda value: value if value in words else None


def read_flag(value: Any) -> bool | None:
    return value if type(value) is bool else None


def read_name(value: Any) -> str | None:
    """Read text that is not blank, or an integer, as text."""
    if type(value) in NAME.types and str(value).strip():
        return str(value)
    return None


def read_file_name(value: Any) -> str | None:
    """Read a file's name, or a folder's with "/" at its end. It must be no path, "." or ".."."""
    name = read_name(value)
    if not name or re.search(r"[/\\\0]|^\.{0,2}$", name.removesuffix("/")):
        return None
    return name


def read_names(value: Any) -> list[str] | None:
    if type(value) is list and all(map(read_name, value)):
        return [str(name) for name in value]
    return None


def read_paths(value: Any) -> list[str] | None:
    """Read one field's path or a list of them. "" gives an empty list, which turns a role off."""
    paths = value if type(value) is list else [value]
    if all(type(path) is str for path in paths):
        return [path.strip() for path in paths if path.strip()]
    return None


def read_values(value: Any) -> list[str] | None:
    """Read one value or a list of them as text, leaving out ""."""
    values = value if type(value) is list else [value]
    if all(type(item) in (str, int, float, bool) for item in values):
        return [as_text(item) for item in values if item != ""]
    return None


def read_values_by_field(value: Any) -> dict[str, list[str]] | None:
    """Read a mapping from fields to their values. Here "" is kept, and means a blank cell."""
    if type(value) is not dict:
        return None
    values_by_field = {}
    for name, given in value.items():
        if read_values(given) is None:
            return None
        items = given if type(given) is list else [given]
        values_by_field[name] = [as_text(item) for item in items]
    return values_by_field


def read_date(value: Any) -> str | None:
    """Read a TOML date, or a date in quotes, as YYYY-MM-DD."""
    import datetime

    with suppress(ValueError):
        return datetime.date.fromisoformat(str(value)).isoformat()
    return None
