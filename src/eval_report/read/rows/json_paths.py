"""Follow a dotted path, such as `runs.-1.results`, through a JSON value."""

import re
from typing import Any


def value_at(value: Any, path: str) -> Any:
    """Return the value at a dotted path, or None if there is none.

    A number picks an item of a list, and -1 picks the last. A key may itself contain dots, and the
    longest key that leads to a value wins.
    """
    if path in ("", "."):
        return value
    if type(value) is list:
        index, _, rest = path.partition(".")
        fits_list = re.fullmatch(r"-?[0-9]{1,9}", index) and -len(value) <= int(index) < len(value)
        return value_at(value[int(index)], rest) if fits_list else None
    if type(value) is not dict:
        return None
    parts = path.split(".")
    for count in range(len(parts), 0, -1):
        key = ".".join(parts[:count])
        if key in value:
            found = value_at(value[key], ".".join(parts[count:]))
            if found is not None:
                return found
    return None
