"""Reading JSON from a model, a grader or a judge, any of which may write something else."""

import json
from typing import Any

from eval_report.base.numbers import parse_number


def unambiguous_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build an object. Raise if one key has two different values, where Python takes the last."""
    found = dict(pairs)
    for key, value in pairs:
        # The values are compared as written, since `==` takes `true` for 1.
        if value is not found[key] and repr(value) != repr(found[key]):
            raise ValueError
    return found


JSON_DECODER = json.JSONDecoder(object_pairs_hook=unambiguous_object)


def json_or_none(text: str) -> Any:
    """Return the text's JSON value, or None if it is not JSON or is ambiguous."""
    try:
        return JSON_DECODER.decode(text)
    except (ValueError, RecursionError):
        return None


def finite_number(value: Any) -> float | None:
    """Read a finite number, written as one or as text. `true` and `false` are not numbers."""
    if isinstance(value, bool):
        return None
    return parse_number(value)


def json_type(value: Any) -> type:
    """Return the value's type as JSON sees it: 1 and 1.0 have the same, and `true` another."""
    if type(value) is int:
        return float
    return type(value)


def as_list(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [value]


def is_nonempty_list(value: Any) -> bool:
    return isinstance(value, list) and len(value) > 0
