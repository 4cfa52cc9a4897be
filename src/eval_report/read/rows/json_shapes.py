"""Unpack the shapes in which JSON holds a table: a list, columns, or an object keyed by ID."""

from itertools import islice
from typing import Any

from eval_report.base.text import as_text
from eval_report.read.rows.field_names import UNNAMED, has_usual_name

KEY = "(key)"  # the field that holds the keys of an object keyed by ID


def unpack_rows(value: Any, guessing: bool = False) -> list[Any] | None:
    """Return the rows that a value holds, or None if it has none of the known shapes.

    `guessing` means that the user did not name this place, so the value must also look like rows.
    """
    if type(value) is list:
        return value if not guessing or (value and type(value[0]) is dict) else None
    if type(value) is not dict or not value:
        return None
    rows = rows_from_columns(value)
    if rows is not None:
        return rows
    records = list(value.values())
    if guessing:
        are_objects = all(type(record) is dict for record in records)
        if not are_objects or not records[0].keys() & records[-1].keys():
            return None
        if len(records) == 1 and any(type(cell) in (list, dict) for cell in records[0].values()):
            return None  # this only wraps the value that has the rows
    return [
        {KEY: key, **record} if type(record) is dict else {KEY: key, "value": record}
        for key, record in value.items()
    ]


def rows_from_columns(value: dict[str, Any]) -> list[Any] | None:
    """Return the rows of a table that is written by column, or None if the value is not one.

    MLflow writes {"columns": [...], "data": [[...]]}. pandas can write that too, or give each field
    a list, or an object that is keyed by row number or by ID.
    """
    names, data = value.get("columns"), value.get("data")
    if type(names) is list and type(data) is list:
        if not all(type(cells) is list and len(cells) == len(names) for cells in data):
            return None
        return [dict(zip(map(as_text, names), cells, strict=True)) for cells in data]

    cell_groups = list(value.values())
    first = cell_groups[0]
    if len(cell_groups) < 2 or type(first) not in (list, dict) or not first:
        return None
    if not all(type(cells) is type(first) and len(cells) == len(first) for cells in cell_groups):
        return None
    roles = ("id", "input", "output", "passed")
    has_usual_field = any(has_usual_name(name, *roles) for name in value)
    if type(first) is list:
        if not has_usual_field or all(type(cells[0]) is dict for cells in cell_groups):
            return None
        return [dict(zip(value, cells, strict=True)) for cells in zip(*cell_groups, strict=True)]

    is_keyed_by_number = all(key.isdecimal() for key in first)
    is_keyed_by_id = has_usual_field and not any(
        has_usual_name(key, *roles) for key in islice(first, 50)
    )
    if not (is_keyed_by_number or is_keyed_by_id) or any(
        cells.keys() != first.keys() for cells in cell_groups
    ):
        return None
    index = UNNAMED if is_keyed_by_number else KEY
    return [{index: key} | {name: cells[key] for name, cells in value.items()} for key in first]
