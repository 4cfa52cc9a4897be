"""Keep a row's case from counting as edited when only the way in which it was saved has changed.

The order of an object's keys and the kind of a space are such changes. Users have stored the
fingerprints that readers compute, and twins are numbered by them, so those stay as they are. A
later file's case takes over the earlier fingerprint instead.
"""

import re
from typing import Any

from eval_report.base.results import Row, Shard
from eval_report.base.table import cell_text
from eval_report.read.rows.cells import comparable_text, to_nfc
from eval_report.read.rows.json_paths import parsed_cell

NO_BREAK_SPACE = re.compile(r"[\u00a0\u2007\u202f]")


def undo_false_edits(shards: list[Shard]) -> None:
    """Give each row the fingerprint of its case's first row, if both have the same content."""
    first_rows: dict[str, Row] = {}
    for shard in shards:
        for case_id, row in zip(shard.ids, shard.rows, strict=True):
            fingerprint = row.result.get("fingerprint")
            if not fingerprint:
                continue
            first = first_rows.setdefault(case_id, row)
            if first.result["fingerprint"] != fingerprint and differ_only_in_form(first, row):
                row.result["fingerprint"] = first.result["fingerprint"]


def differ_only_in_form(first: Row, second: Row) -> bool:
    """Return whether two rows write the same case in different ways."""
    old, new = ([row.input, row.expected] for row in (first, second))
    return bool(plain_content(old) == plain_content(new))


def plain_content(value: Any) -> Any:
    """Return a value with its JSON parsed and its texts in one spelling, ready to be compared."""
    value = parsed_cell(value)
    if isinstance(value, dict):
        return {key: plain_content(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(plain_content, value))
    return comparable_text(to_nfc(NO_BREAK_SPACE.sub(" ", cell_text(value))))
