"""Give each row the ID of its case."""

import re
from collections import Counter
from typing import Any

from eval_report.base.flags import field_flag
from eval_report.base.hashing import readable_name
from eval_report.base.numbers import parse_number
from eval_report.base.results import Roles, Shard
from eval_report.base.sentences import Text
from eval_report.base.table import Table
from eval_report.read.files.ids import checked_ids, number_shared_ids, positions_sharing_an_id
from eval_report.read.files.reading import Reading
from eval_report.read.rows.ask_id import ask_for_the_id
from eval_report.read.rows.ask_repeated_id import ask_about_repeated_ids, dimension_fields
from eval_report.read.rows.cells import to_nfc
from eval_report.read.rows.field_names import has_usual_name


def id_fields(table: Table, roles: Roles) -> list[str]:
    """Return the fields that IDs are made from: those with the role `id`, or else the input."""
    return [name for name in roles["id"] if name in table.columns] or roles["input"]


def ids_as_written(table: Table, roles: Roles) -> list[str]:
    """Return each row's ID, which may be repeated. The list is empty if no field names the rows."""
    naming = id_fields(table, roles)
    if not naming:
        return []
    parts = [id_part(table, name, roles) for name in naming]
    ids = parts[0] if len(parts) == 1 else list(map(" | ".join, zip(*parts, strict=True)))
    if len(parts) > 1:
        ids = [case_id if case_id.strip(" |") else "" for case_id in ids]
    return checked_ids(ids, table.where, path=naming[0])


def resolve_repeated_ids(shard: Shard, roles: Roles, reading: Reading) -> None:
    """Tell apart the rows that share an ID, by changing their IDs or numbering their trials.

    The user is asked if nothing says whether they are different cases or trials of one, and also if
    the rows have no IDs at all.
    """
    table, ids = shard.table, shard.ids
    if not ids:
        raise ask_for_the_id(reading.tables, ROWS_HAVE_NO_ID(flag=field_flag("id", "NAME")), {})

    def keys() -> list[Any]:
        if not roles["trial"]:
            return shard.ids
        return [(i, result["trial"]) for i, result in zip(shard.ids, shard.results, strict=True)]

    is_rerun = shard.source.role == "rerun"
    is_numbered = reading.numbering and reading.numbering in table.columns
    if is_numbered and (is_rerun or len(set(keys())) < table.size):
        separate_by_row_number(shard, reading)
    if len(set(keys())) == table.size:
        return
    are_trials = reading.job.repeats or (is_rerun and not roles["trial"])
    if "#" in roles["id"] and "#" not in table.columns:
        numbered = dict(enumerate(ids))
        number_shared_ids(shard, numbered, dict(enumerate(shard.rows)), reading)
        shard.ids = list(numbered.values())
    elif are_trials and not any(dimension_fields(shard, keys())):
        seen: Counter[str] = Counter()
        for case_id, result in zip(shard.ids, shard.results, strict=True):
            result["trial"] = seen[case_id]
            seen[case_id] += 1
    else:
        raise ask_about_repeated_ids(shard, keys(), id_fields(table, roles), reading)


ROWS_HAVE_NO_ID = Text(
    en="No field names the cases, and none holds their input, so the runs cannot be paired.\n"
    "Use {flag} to name a field that identifies a case and is the same in both runs.",
    zh="没有找到用例的 ID 或输入，无法配对。\n请用 {flag} 指定同一用例在两次运行中保持不变的字段。",
)


def separate_by_row_number(shard: Shard, reading: Reading) -> None:
    """Give different IDs to the cases that have the same input, in the order of their numbers.

    A rerun may hold only one of them, so its rows get the IDs that the candidate's rows with the
    same numbers got.
    """
    numbers = [parse_number(text) or 0 for text in shard.table.texts(reading.numbering)]
    positions = list(zip(numbers, shard.ids, strict=True))
    if shard.source.role == "rerun":
        shard.ids = [
            reading.twins[name].get(place, f"{name} | {place:g}") if name in reading.twins else name
            for place, name in positions
        ]
        return
    ids = {position: position[1] for position in positions}
    twins = positions_sharing_an_id(ids)
    if twins:
        number_shared_ids(shard, ids, dict(zip(positions, shard.rows, strict=True)), reading)
    for group in twins:
        reading.twins[group[0][1]] = {place: ids[place, name] for place, name in group}
    shard.ids = [ids[position] for position in positions]


def id_part(table: Table, name: str, roles: Roles) -> list[str]:
    """Return the text that one field adds to each row's ID.

    A name is kept whole. A case's content, such as its question, is shortened.
    """
    texts = list(map(to_nfc, table.texts(name)))
    if name in roles["input"] + roles["expected"] or has_usual_name(
        name, "input", "prompt", "expected"
    ):
        cells = table.columns[name]
        return [
            readable_name(cell if type(cell) is dict else text)
            for cell, text in zip(cells, texts, strict=True)
        ]
    # pandas writes whole numbers as 7.0 once their column has had a missing value.
    if all(re.fullmatch(r"\d+\.0", text) for text in texts):
        return [text.removesuffix(".0") for text in texts]
    return texts
