"""Follow a dotted path, such as `runs.-1.results`, through a JSON value."""

import json
import re
from contextlib import suppress
from typing import Any

from eval_report.base.table import Table, is_list_path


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


def items_at(value: Any, path: str) -> list[Any]:
    """Return every value at a path in which `*` stands for each item of a list or an object.

    An item that lacks the rest of the path gives None, so that it cannot go unnoticed.
    """
    head, star, tail = (part.strip(".") for part in f".{path}.".partition(".*."))
    found = value_at(value, head)
    if not star:
        return [found]
    if type(found) is dict:
        found = list(found.values())
    if type(found) is not list:
        return []
    return [inner for item in found for inner in items_at(item, tail) or [None]]


def cells_at(table: Table, path: str) -> list[Any] | None:
    """Return each row's value at a path that leads into a field, or None if no row has one.

    The value is a list if the path has a `*`. A cell of a CSV file may hold its list as JSON.
    """
    keys = path.split(".")
    for count in range(1, len(keys)):
        parent, rest = ".".join(keys[:count]), ".".join(keys[count:])
        if parent not in table.columns:
            continue
        if is_list_path(path):
            return [items_at(parsed_cell(cell), rest) for cell in table.columns[parent]]
        cells = [value_at(cell, rest) for cell in table.columns[parent]]
        if any(cell is not None for cell in cells):
            return cells
    return None


def parsed_cell(cell: Any) -> Any:
    """Return the list or the object that a text holds as JSON. Return any other cell as it is."""
    if isinstance(cell, str) and cell.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    return cell
