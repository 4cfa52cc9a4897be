"""What differs between two rules files, with each value as it is written."""

import tomllib
from typing import Any, NamedTuple

from eval_report.base.errors import InputError
from eval_report.base.toml import toml_key, toml_value
from eval_report.read.files.load import read_text

LONG_LIST = 200  # characters; a table's cell is cut at 300, and the change could be in the cut


class Change(NamedTuple):
    key: str
    old: str | None  # None where the key is not set
    new: str | None


class WrittenFloat(float):
    """A number that remembers its spelling, such as 0.10."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __str__(self) -> str:
        return self.text


def rule_changes(old_path: str, new_path: str) -> list[Change] | None:
    """Return the keys whose values differ, or None if either file is not TOML."""
    try:
        old = read_rules(old_path)
        new = read_rules(new_path)
    except (InputError, ValueError, RecursionError):
        return None
    keys = dict.fromkeys([*old, *new])
    return [change(key, old.get(key), new.get(key)) for key in keys if old.get(key) != new.get(key)]


def read_rules(path: str) -> dict[str, Any]:
    return flattened(tomllib.loads(read_text(path), parse_float=WrittenFloat), prefix="")


def flattened(table: dict[str, Any], prefix: str) -> dict[str, Any]:
    """Return every value under its dotted key. A waiver's key holds its case, not its position."""
    values: dict[str, Any] = {}
    for key, value in table.items():
        path = prefix + toml_key(key)
        if path == "waivers" and is_list_of_tables(value):
            values |= flattened(by_id(value), prefix="waivers.")
        elif isinstance(value, dict) and value:
            values |= flattened(value, prefix=f"{path}.")
        else:
            values[path] = value
    return values


def is_list_of_tables(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def by_id(waivers: list[dict[str, Any]]) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for waiver in waivers:
        name = str(waiver.get("id"))
        while name in named:  # a second waiver of one case must not hide the first
            name += "+"
        named[name] = {key: value for key, value in waiver.items() if key != "id"}
    return named


def change(key: str, old: Any, new: Any) -> Change:
    """Write out one change. Of two long lists, only the items that differ are given."""
    if isinstance(old, list) and isinstance(new, list) and len(toml_value(old + new)) > LONG_LIST:
        removed = [toml_value(item) for item in old if item not in new]
        added = [toml_value(item) for item in new if item not in old]
        return Change(key=key, old=bracketed(["…", *removed]), new=bracketed(["…", *added]))
    return Change(key=key, old=written_if_set(old), new=written_if_set(new))


def written_if_set(value: Any) -> str | None:
    if value is None:
        return None
    return toml_value(value)


def bracketed(items: list[str]) -> str:
    return f"[{', '.join(items)}]"
