"""Looking things up in lists and in nested objects."""

from collections.abc import Collection, Iterable
from itertools import filterfalse
from typing import Any, TypeVar

T = TypeVar("T")


def not_among(names: Iterable[T], known: Collection[T]) -> list[T]:
    """The names that are not among the known ones, in order."""
    return list(filterfalse(known.__contains__, names))


def peek(value: Any, path: str, default: Any = None) -> Any:
    """The value at a dotted path, whatever its type."""
    for key in path.split("."):
        if type(value) is not dict or key not in value:
            return default
        value = value[key]
    return value
