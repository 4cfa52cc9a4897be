"""Turning a table of rows into results."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from itertools import chain, repeat, starmap
from typing import Any

from eval_report.base.errors import InputError, Where
from eval_report.base.lookup import not_among
from eval_report.base.numbers import number
from eval_report.base.results import Result, Roles, Row, Shard
from eval_report.base.table import Table, cell_text, is_blank
from eval_report.base.text import as_text
from eval_report.read.files.load import FILE_IS_EMPTY, Document
from eval_report.read.files.reading import Reading, check_selection, selected
from eval_report.read.files.secrets import without_secrets
from eval_report.read.rows.cells import as_a_value, composed, holds_percentages, joined, varies
from eval_report.read.rows.field_names import fields_in, names_a_variant, plain_name
from eval_report.read.rows.from_csv import csv_table
from eval_report.read.rows.from_json import json_table
from eval_report.read.rows.ids import ids_as_written, settle_ids
from eval_report.read.rows.questions import field_is_missing, refuse_lists_of_failures
from eval_report.read.rows.roles import align_names, find_roles
from eval_report.read.rows.scores import score_columns, scores_by_row
from eval_report.read.rows.totals import leave_out_totals
from eval_report.read.rows.verdicts import (
    add_marks,
    add_outages_of_verdicts,
    add_verdicts,
    check_named_values,
    overridden_verdicts,
    take_named_errors,
)


def read_rows(document: Document, reading: Reading) -> Shard:
    """A shard that has only its table. `interpret_tables` does the rest, once all are read."""
    table = csv_table(document) if document.syntax == "text" else json_table(document, reading)
    if not table.size:
        raise InputError(FILE_IS_EMPTY())
    selection = reading.selection(document.source.role)
    align_names(table, reading, selection)
    if selection:
        check_selection(selection, table.columns)
        columns = {key: table.texts(key) for key in selection}
        table = table.only(selected(columns, selection))
    shard = Shard(
        source=document.source, results=[], where=table.where, selection=selection, table=table
    )
    reading.tables.append(shard)
    return shard


def interpret_tables(reading: Reading) -> None:
    """Give every table its results. The first settles which field has which role."""
    leave_out_totals(reading)
    errors = InputError()
    for shard in reading.tables:
        with errors.gathering(Where(file=shard.source.path)):
            interpret(shard, reading)
        if errors.is_final():
            break
    errors.raise_if_any()
    if reading.tables:
        check_named_values(reading)
        refuse_lists_of_failures(reading.tables)


def interpret(shard: Shard, reading: Reading) -> None:
    table, fields = shard.table, reading.fields
    roles = find_roles(table, reading)
    shard.ids = ids_as_written(table, roles)
    errors = take_named_errors(table, fields.get("error_when", {}))
    scores = score_columns(table, roles, reading, shard.notices)
    shard.rows = table_rows(table, roles, scores, errors, reading)
    shard.results = [row.result for row in shard.rows]
    shard.pass_flag = roles["passed"]
    shard.score_names = list(scores)
    shard.percentages = [name for name in scores if holds_percentages(table, name)]
    shard.grader = grader_of(table, roles["passed"], fields.get("grader", []), shard.source.role)
    others = not_among(table.columns, {*fields_in(roles), *fields.get("ignore", [])})
    shard.variant = {name: table.values(name) for name in filter(names_a_variant, others)}
    shard.setup = setup_in(table, not_among(table.columns, fields_in(roles)))
    said = {role: list(fields.get(role, [])) for role in ("error_when", "grader", "ignore")}
    shown = roles | said | {"pass_when": fields.get("pass_when", []), "scores": list(scores)}
    shard.roles = {role: names for role, names in shown.items() if names}
    shard.verdicts = overridden_verdicts(table, reading)
    shard.numbering = reading.numbering
    settle_ids(shard, roles, reading)


def table_rows(
    table: Table,
    roles: Roles,
    scores: dict[str, list[Any]],
    named_errors: dict[int, str],
    reading: Reading,
) -> list[Row]:
    """A Row for each of the table's rows, with everything but its ID."""
    inputs, expected = role_values(table, roles["input"]), role_values(table, roles["expected"])
    results = [Result(output=output) for output in role_values(table, roles["output"])]

    def fill(key: str, values: Iterable[Any]) -> None:
        for result, value in zip(results, values, strict=True):
            result[key] = value  # type: ignore[literal-required]

    ignored = [name for name in reading.fields.get("ignore", []) if name in table.columns]
    remarks = roles["reason"] + not_among(ignored, roles["reason"] + roles["output"])
    if remarks:
        reasons = role_values(table, remarks)
        fill("reason", (None if is_blank(reason) else as_text(reason) for reason in reasons))
    if roles["trial"]:
        fill("trial", trial_numbers(table, roles["trial"]))
    if roles["input"] or roles["expected"]:
        fill("fingerprint", fingerprints(table, roles["input"] + roles["expected"]))
    fill("scores", scores_by_row(scores, table.size))
    add_marks(results, table, roles)
    if roles["passed"]:
        add_verdicts(results, table, roles["passed"], reading.fields.get("pass_when", []))
    add_outages_of_verdicts(results, table, overridden_verdicts(table, reading))
    for index, error in named_errors.items():
        results[index].update(Result(passed=False, error=error))

    rows = []
    for result, question, answer, tags in zip(
        results, inputs, expected, slices_by_row(table, roles["slice"]), strict=True
    ):
        if "error" in result and is_incomplete(question, answer, roles):
            result["fingerprint"] = None  # a script may write only the ID of a failed call
        rows.append(
            Row(result=result, input=question, expected=answer, slice=tags[0], tags=tags[1:])
        )
    return rows


def is_incomplete(question: Any, answer: Any, roles: Roles) -> bool:
    cells = {"input": question, "expected": answer}
    return any(roles[role] and is_blank(cell) for role, cell in cells.items())


def role_values(table: Table, names: list[str]) -> Iterable[Any]:
    """Each row's value for a role: that of its field, or an object of its several fields."""
    if not names:
        return repeat(None, table.size)
    if len(names) == 1:
        return table.columns[names[0]]
    rows = zip(*(table.columns[name] for name in names), strict=True)
    return [dict(zip(names, cells, strict=True)) for cells in rows]


def fingerprints(table: Table, names: list[str]) -> list[str]:
    """A hash of these fields' text, so that it is the same in every container."""
    rows = zip(*(map(as_a_value, table.texts(name)) for name in names), strict=True)
    texts = [composed("\0".join(cells)).encode(errors="surrogatepass") for cells in rows]
    return [hashlib.sha256(text).hexdigest()[:16] for text in texts]


def trial_numbers(table: Table, names: list[str]) -> list[int]:
    """The trials as they are numbered, or else in the order in which their names appear."""
    texts = joined(table, names)
    numbers = {text: number(text) for text in dict.fromkeys(texts)}
    if all(value is not None and value.is_integer() for value in numbers.values()):
        return [int(numbers[text] or 0) for text in texts]
    order = {text: index for index, text in enumerate(numbers)}
    return [order[text] for text in texts]


def slices_by_row(table: Table, names: list[str]) -> Iterable[tuple[Any, ...]]:
    """Each row's slices, or (None,) if it has none. A cell may hold a list of them."""
    if not names:
        return repeat((None,), table.size)

    @cache
    def slices_in(*cells: str) -> tuple[str | None, ...]:
        found = chain.from_iterable(starmap(split_tags, zip(names, cells, strict=True)))
        return tuple(dict.fromkeys(found)) or (None,)

    return list(map(slices_in, *map(table.texts, names)))


def split_tags(name: str, text: str) -> list[str]:
    """The slices in a cell: one, or a list as JSON, Python or a `tags` column writes it."""
    parts = [text]
    if text.startswith("[") and text.endswith("]"):
        parts = re.findall(r"""'([^']*)'|"([^"]*)"|([^\s,'"]+)""", text[1:-1])
        parts = ["".join(groups) for groups in parts]
    elif plain_name(name).endswith(("tags", "标签")):
        parts = re.split(r"[,;|，；、]", text)
    is_a_name = ("NA", "na", "none").__contains__  # North America, sodium, no attack
    return [
        composed(part) for part in map(str.strip, parts) if is_a_name(part) or not is_blank(part)
    ]


def grader_of(table: Table, verdicts: list[str], named: list[str], role: str) -> str | None:
    """The values of the fields or top-level keys that the user says name the grader.

    Azure also writes x_threshold beside x_result. To lower it is to change the grader.
    """
    grader: dict[str, Any] = {}
    for verdict in verdicts:
        name = re.sub(r"_(result|passed)$", "_threshold", verdict)
        if name != verdict and name in table.columns:
            values = set(map(number, table.texts(name))) - {None}
            if len(values) == 1:
                grader[name] = values.pop()
    for name in named:
        if table.values(name):
            grader[name] = sorted(map(as_a_value, table.values(name)))
        elif role == "rerun":  # every call may have failed before it was judged
            return None
        else:
            raise field_is_missing(table, name, "grader")
    return as_text(grader) if grader else None


def setup_in(table: Table, names: list[str]) -> dict[str, Any]:
    """The settings beside the rows, and those of these fields that are the same in every row."""
    is_setting = re.compile(r"(?i)config|param|setting|temperature|version|seed").search
    setup = {
        key: text for key, text in table.about.items() if number(text) is None or is_setting(key)
    }
    for name in names if table.size > 1 else ():
        if not varies(table, name) and type(table.columns[name][0]) is not dict:
            setup[name] = cell_text(table.columns[name][0])
    return dict(without_secrets(setup))
