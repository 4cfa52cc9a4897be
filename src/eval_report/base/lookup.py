"""Looking things up in lists and in nested objects."""

from collections.abc import Collection, Iterable
from typing import Any, TypeVar

T = TypeVar("T")


def not_among(names: Iterable[T], known: Collection[T]) -> list[T]:
    """Return the names that are not in `known`, in their order."""
    return [name for name in names if name not in known]


def peek(value: Any, path: str, default: Any = None) -> Any:
    """Return the value at a dotted path, or `default` if there is none. Its type is not checked."""
    for key in path.split("."):
        if type(value) is not dict or key not in value:
            return default
        value = value[key]
    return value
