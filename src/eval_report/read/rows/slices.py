"""Read which slices each row belongs to."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import chain, repeat, starmap
from typing import Any

from eval_report.base.table import Table, is_blank
from eval_report.read.rows.cells import to_nfc
from eval_report.read.rows.field_names import plain_name


def slices_by_row(table: Table, names: list[str]) -> Iterable[tuple[Any, ...]]:
    """Return each row's slices from these fields, or (None,) for a row that has none."""
    if not names:
        return repeat((None,), table.size)

    @cache
    def slices_in(*cells: str) -> tuple[str | None, ...]:
        found = chain.from_iterable(starmap(split_tags, zip(names, cells, strict=True)))
        return tuple(dict.fromkeys(found)) or (None,)

    return list(map(slices_in, *map(table.texts, names)))


def split_tags(name: str, text: str) -> list[str]:
    """Return the slices in one cell.

    A cell is one slice, unless it is a list as JSON or Python writes one, or its field is named
    like `tags`, where commas and the like separate several.
    """
    parts = [text]
    if text.startswith("[") and text.endswith("]"):
        parts = re.findall(r"""'([^']*)'|"([^"]*)"|([^\s,'"]+)""", text[1:-1])
        parts = ["".join(groups) for groups in parts]
    elif plain_name(name).endswith(("tags", "标签")):
        parts = re.split(r"[,;|，；、]", text)
    # These mean a missing value elsewhere. As slices they are North America, sodium and no attack.
    real_names = ("NA", "na", "none")
    return [
        to_nfc(part) for part in map(str.strip, parts) if part in real_names or not is_blank(part)
    ]
