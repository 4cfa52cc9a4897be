"""Turn JSON objects into columns, with a nested field under its dotted path."""

from itertools import chain
from typing import Any

from eval_report.base.errors import InputError
from eval_report.base.lookup import peek
from eval_report.base.sentences import Text
from eval_report.base.size_limits import MAX_BLANK_CELLS, MAX_FIELDS, TOO_MANY_FIELDS


def flatten_rows(rows: list[dict[str, Any]], prefix: str, blanks: int = 0) -> dict[str, list[Any]]:
    """Return the rows by column, with a further column for each field of a nested object.

    An object is not expanded if it is very deep, or has so many different keys that they must be
    data. `blanks` counts the cells that earlier columns left empty, so that a sparse file is
    refused before it fills the memory.
    """
    names = dict.fromkeys(chain.from_iterable(rows))
    if prefix and (len(names) > 200 or prefix.count(".") > 5):
        return {}
    if len(names) > MAX_FIELDS:
        raise InputError(TOO_MANY_FIELDS(limit=MAX_FIELDS))
    blanks += len(names) * len(rows) - sum(map(len, rows))
    if blanks > (limit := max(MAX_BLANK_CELLS, 200 * len(rows))):
        raise InputError(ROWS_ARE_TOO_SPARSE(limit=limit))
    cells_by_field: dict[str, list[Any]] = {}
    for name in names:
        cells = cells_by_field[prefix + name] = [row.get(name) for row in rows]
        if name in ("scores", "metrics"):
            cells = list(map(keyed_by_name, cells))
        if dict in set(map(type, cells)):
            inner = [cell if type(cell) is dict else {} for cell in cells]
            for path, nested in flatten_rows(inner, f"{prefix}{name}.", blanks).items():
                cells_by_field.setdefault(path, nested)
                blanks += nested.count(None)
        if len(cells_by_field) > MAX_FIELDS:
            raise InputError(TOO_MANY_FIELDS(limit=MAX_FIELDS))
    return cells_by_field


ROWS_ARE_TOO_SPARSE = Text(
    en="The rows share so few fields that their table would have over {limit} blank cells.\n"
    "Put the fields that only some rows have inside one object, such as `details`.",
    zh="各行的字段差别太大，展开成表格后空单元格会超过 {limit} 个。\n"
    "请把只有部分行才有的字段放进同一个对象，例如 `details`。",
)


def keyed_by_name(cell: Any) -> Any:
    """Turn a list such as [{"name": "f1", "value": 1}] into an object that is keyed by name.

    Any other value, and a list in which a name is missing or repeated, is returned as it is.
    """
    if type(cell) is not list:
        return cell
    named = {item["name"]: item for item in cell if type(peek(item, "name")) is str}
    return named if len(named) == len(cell) else cell
