"""Read the rows of a JSON or JSON Lines file into a table."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import Any

from eval_report.base.errors import CHOOSE_FROM, InputError, Locate, Where
from eval_report.base.lookup import peek
from eval_report.base.sentences import Text
from eval_report.base.table import Table, cell_text
from eval_report.read.files.load import Document, NonFinite
from eval_report.read.files.reading import Reading
from eval_report.read.files.typed import check_objects
from eval_report.read.rows.find_rows import find_containers, find_rows, lists_of_cases_beside
from eval_report.read.rows.flatten import flatten_rows
from eval_report.read.rows.json_paths import value_at
from eval_report.read.rows.json_shapes import KEY, unpack_rows

GROUP = "(group)"  # the field that says which of several lists a row is from


def json_table(document: Document, reading: Reading) -> Table:
    """Read the rows at the path that the user named, or else at the one that `find_rows` finds."""
    is_lines = len(document.values) > 1
    top = document.values if is_lines else document.top
    named = reading.fields.get("rows", [])
    if len(named) > 1:
        raise InputError(ROWS_ARE_IN_ONE_PLACE())
    path = named[0] if named else find_rows(top, reading)
    if path and "*" in path.split("."):
        table = table_of_groups(top, path, document)
        other_lists = lists_of_cases_beside(top, path, table)
        return replace(table, about=values_beside_rows(top), other_lists=other_lists)
    if path is None:  # a file of one line is one row
        return table_from_objects([top], document.line, document)
    rows = unpack_rows(value_at(top, path))
    if rows is None:
        raise path_has_no_rows(top, path)

    prefix = "" if path == "." else path
    where = document.line if is_lines and not prefix else document.items_at(prefix)
    if rows and type(rows[0]) is dict and KEY in rows[0]:
        where = at_paths(document, [f"{prefix}.{row[KEY]}" for row in rows])
    table = table_from_objects(rows, where, document)
    return replace(
        table,
        other_lists=lists_of_cases_beside(top, prefix, table),
        path=prefix,
        about=values_beside_rows(top, prefix),
    )


ROWS_ARE_IN_ONE_PLACE = Text(
    en="`rows` names several places.\nName one, or put `*` for the part in which they differ.",
    zh="`rows` 指定了多个位置。\n请只指定一个，或把路径中不同的那一段写成 `*`。",
)


def values_beside_rows(top: Any, rows_path: str = "*", prefix: str = "") -> dict[str, str]:
    """Return the plain values that stand outside the rows, such as the judge's name, by path."""
    if type(top) is not dict or not rows_path:
        return {}
    about: dict[str, str] = {}
    for key, value in islice(top.items(), 200):
        path = prefix + key
        if type(value) is dict and path != rows_path and prefix.count(".") < 3:
            about |= values_beside_rows(value, rows_path, f"{path}.")
        elif type(value) not in (dict, list):
            about[path] = cell_text(value)
    return about


def table_of_groups(top: Any, path: str, document: Document) -> Table:
    """Read the rows of every list at a path in which `*` stands for each key or item.

    The table gets the further field `(group)`, which names the list that each row came from.
    """
    head, _, tail = (part.strip(".") for part in f".{path}.".partition(".*."))
    parent = value_at(top, head)
    groups: Iterable[tuple[Any, Any]] = ()
    if type(parent) is list:
        groups = enumerate(parent)
    elif type(parent) is dict:
        groups = parent.items()
    rows, names, places = [], [], []
    for key, group in groups:
        group_rows = value_at(group, tail)
        if type(group_rows) is list and dict in map(type, group_rows):
            rows += group_rows
            names += [peek(group, "name", key)] * len(group_rows)
            places += [f"{head}.{key}.{tail}".strip(".") + f"[{i}]" for i in range(len(group_rows))]
    if not rows:
        raise path_has_no_rows(top, path)
    table = table_from_objects(rows, at_paths(document, places), document)
    return replace(table, columns=table.columns | {GROUP: names}, path=path)


def at_paths(document: Document, paths: list[str]) -> Locate:
    """Return a function that gives a row's place in the file, for rows at these paths."""
    file = document.source.path
    return lambda index: Where(file=file, path=paths[index].removeprefix("."))


def path_has_no_rows(top: Any, path: str) -> InputError:
    """Return the refusal of a path that has no rows, with the paths that do."""
    choices = [found.path for found in find_containers(top, "")]
    return InputError(PATH_HAS_NO_ROWS(path=path, advice=CHOOSE_FROM(names=choices or ["."])))


PATH_HAS_NO_ROWS = Text(
    en="There are no rows at {path}.\n{advice}",
    zh="{path} 处没有结果行。\n{advice}",
)


def table_from_objects(rows: list[Any], where: Locate, document: Document) -> Table:
    """Return a table of these rows, each of which must be an object."""
    check_objects(rows, where)
    cells_by_field = flatten_rows(rows, "")
    if not document.finite:  # a bare NaN is how pandas and Azure write a missing value
        for cells in cells_by_field.values():
            cells[:] = [
                None if type(cell) is NonFinite and cell == "NaN" else cell for cell in cells
            ]
    return Table(columns=cells_by_field, size=len(rows), where=where)
