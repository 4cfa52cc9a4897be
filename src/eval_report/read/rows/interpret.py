"""Turn files of rows into results, in two steps: read each table, then interpret them all."""

import hashlib
from collections.abc import Collection, Iterable
from itertools import repeat
from typing import Any

from eval_report.base.errors import InputError, Where
from eval_report.base.lookup import not_among
from eval_report.base.numbers import parse_number
from eval_report.base.results import Origin, Result, Roles, Row, Shard
from eval_report.base.rules import Settings
from eval_report.base.table import Table, is_blank
from eval_report.base.text import as_text
from eval_report.read.files.load import FILE_IS_EMPTY, Document
from eval_report.read.files.reading import Reading, check_selection, selected
from eval_report.read.rows.cells import comparable_text, joined_texts, to_nfc
from eval_report.read.rows.checks import check_named_values, refuse_lists_of_failures
from eval_report.read.rows.field_names import fields_with_roles
from eval_report.read.rows.from_csv import csv_table
from eval_report.read.rows.from_json import json_table
from eval_report.read.rows.ids import ids_as_written, resolve_repeated_ids
from eval_report.read.rows.numbers import holds_percentages
from eval_report.read.rows.outcomes import (
    add_errors_and_skips,
    add_pass_outcomes,
    add_ungraded_outcomes,
    errors_in_fields,
    find_named_errors,
    named_error_texts,
    overridden_pass_fields,
    without_error_values,
)
from eval_report.read.rows.roles import (
    MARK_ROLES,
    find_roles,
    roles_for_later_files,
    with_absent_fields,
    with_aligned_names,
)
from eval_report.read.rows.run_settings import table_grader, table_setup, table_variant
from eval_report.read.rows.schema import find_misfits, refuse_runs_that_do_not_fit
from eval_report.read.rows.scores import score_columns, scores_by_row
from eval_report.read.rows.slices import slices_by_row
from eval_report.read.rows.totals import leave_out_totals
from eval_report.read.rows.unfinished import refuse_an_unfinished_run


def read_rows(document: Document, reading: Reading) -> Shard:
    """Return a shard that holds only the file's selected rows, and add it to `reading.tables`.

    It has no results until `interpret_tables` is called, once every file has been read.
    """
    table = csv_table(document) if document.syntax == "text" else json_table(document, reading)
    if not table.size:
        raise InputError(FILE_IS_EMPTY())
    selection = reading.selection(document.source.role)
    table = with_aligned_names(table, reading, selection, document.source.role)
    if selection:
        check_selection(selection, table.columns)
        texts = {key: table.texts(key) for key in selection}
        table = table.only(selected(texts, selection))
    shard = Shard(
        source=document.source,
        results=[],
        where=table.where,
        table=table,
        origin=Origin(selection=selection),
        schema=reading.schema_of(document.source.role),
    )
    reading.tables.append(shard)
    return shard


def interpret_tables(reading: Reading) -> None:
    """Fill in the results of every shard in `reading.tables`. The first one settles the roles."""
    leave_out_totals(reading)
    errors = InputError()
    for shard in reading.tables:
        with errors.gathering(Where(file=shard.source.path)):
            interpret_table(shard, reading)
        if errors.is_final():
            break
    errors.raise_if_any()
    if reading.tables:
        refuse_runs_that_do_not_fit(reading)
        check_named_values(reading)
        refuse_lists_of_failures(reading.tables)


def interpret_table(shard: Shard, reading: Reading) -> None:
    """Fill in a shard's IDs, results and settings from its table."""
    fields = reading.fields_of(shard.source.role)
    if shard.source.role != "rerun":  # a rerun may hold any part of a run
        refuse_an_unfinished_run(shard.table, fields.get("ignore", []))
    shard.table = with_absent_fields(shard.table, reading, shard.source.role)
    roles, numbering = find_roles(shard.table, reading)
    if reading.roles is None:
        reading.roles, reading.numbering = roles_for_later_files(roles, reading.fields), numbering
    for role in MARK_ROLES:  # one side's own rules may name more of these
        more = [name for name in fields.get(role, []) if name in shard.table.columns]
        roles[role] = roles[role] + not_among(more, roles[role])
    shard.ids = ids_as_written(shard.table, roles)

    error_rows = find_named_errors(shard.table, fields.get("error_when", {}))
    named_errors = named_error_texts(shard.table, error_rows)
    if shard.schema is not None:
        errored = named_errors | errors_in_fields(shard.table, roles["error"])
        shard.misfits = find_misfits(shard.table, shard.schema, errored)
    # These rows cannot pass by a value that is unreadable, so such a value is not refused.
    excused = {*named_errors, *(row for misfit in shard.misfits for row in misfit.rows)}
    table = shard.table = without_error_values(shard.table, error_rows)
    scores, notices = score_columns(table, roles, reading, excused)
    shard.shown.notices += notices
    shard.rows = table_rows(table, roles, scores, named_errors, excused, reading)
    shard.results = [row.result for row in shard.rows]
    shard.scoring.pass_fields = roles["passed"]
    shard.scoring.names = list(scores)
    shard.scoring.percentages = [name for name in scores if holds_percentages(table, name)]

    shard.origin.grader = table_grader(
        table, roles["passed"], fields.get("grader", []), shard.source.role
    )
    unassigned = not_among(table.columns, fields_with_roles(roles))
    shard.origin.variant = table_variant(table, unassigned, fields.get("ignore", []))
    shard.shown.setup = table_setup(table, unassigned)
    shard.roles = roles_to_report(roles, fields, list(scores))
    shard.shown.overridden_fields = overridden_pass_fields(table, reading)
    shard.shown.numbering = reading.numbering
    resolve_repeated_ids(shard, roles, reading)


def roles_to_report(roles: Roles, fields: Settings, scores: list[str]) -> Roles:
    """Return every role that has a field, including those that only the user can give."""
    given = ("error_when", "grader", "ignore", "pass_when")
    roles = roles | {role: list(fields.get(role, [])) for role in given} | {"scores": scores}
    return {role: names for role, names in roles.items() if names}


def table_rows(
    table: Table,
    roles: Roles,
    scores: dict[str, list[Any]],
    named_errors: dict[int, str],
    excused: Collection[int],
    reading: Reading,
) -> list[Row]:
    """Return a `Row` for each row of the table, with everything but its ID."""
    inputs, expected = role_values(table, roles["input"]), role_values(table, roles["expected"])
    results = [Result(output=output) for output in role_values(table, roles["output"])]

    def fill(key: str, values: Iterable[Any]) -> None:
        for result, value in zip(results, values, strict=True):
            result[key] = value  # type: ignore[literal-required]

    ignored = [name for name in reading.fields.get("ignore", []) if name in table.columns]
    remarks = roles["reason"] + not_among(ignored, roles["reason"] + roles["output"])
    if remarks:
        remark_values = role_values(table, remarks)
        fill("reason", (None if is_blank(reason) else as_text(reason) for reason in remark_values))
    if roles["trial"]:
        fill("trial", trial_numbers(table, roles["trial"]))
    if roles["input"] or roles["expected"]:
        fill("fingerprint", fingerprints(table, roles["input"] + roles["expected"]))
    fill("scores", scores_by_row(scores, table.size))
    add_errors_and_skips(results, table, roles)
    if roles["passed"]:
        pass_when = reading.fields.get("pass_when", [])
        add_pass_outcomes(results, table, roles["passed"], pass_when, excused)
    add_ungraded_outcomes(results, table, overridden_pass_fields(table, reading))
    for index, error in named_errors.items():
        results[index].update(Result(passed=False, error=error))

    rows = []
    for result, question, answer, tags in zip(
        results, inputs, expected, slices_by_row(table, roles["slice"]), strict=True
    ):
        if "error" in result and lacks_input_or_expected(question, answer, roles):
            result["fingerprint"] = None  # a script may write only the ID of a failed call
        rows.append(
            Row(result=result, input=question, expected=answer, slice=tags[0], tags=tags[1:])
        )
    return rows


def lacks_input_or_expected(question: Any, answer: Any, roles: Roles) -> bool:
    """Return whether a row's input or expected answer is blank, though the file has that field."""
    cells = {"input": question, "expected": answer}
    return any(roles[role] and is_blank(cell) for role, cell in cells.items())


def role_values(table: Table, names: list[str]) -> Iterable[Any]:
    """Return each row's value for a role: its field's value, or an object if it has several."""
    if not names:
        return repeat(None, table.size)
    if len(names) == 1:
        return table.columns[names[0]]
    rows = zip(*(table.columns[name] for name in names), strict=True)
    return [dict(zip(names, cells, strict=True)) for cells in rows]


def fingerprints(table: Table, names: list[str]) -> list[str]:
    """Return a hash of each row's text in these fields, which is the same in CSV and in JSON."""
    rows = zip(*(map(comparable_text, table.texts(name)) for name in names), strict=True)
    texts = [to_nfc("\0".join(cells)).encode(errors="surrogatepass") for cells in rows]
    return [hashlib.sha256(text).hexdigest()[:16] for text in texts]


def trial_numbers(table: Table, names: list[str]) -> list[int]:
    """Return each row's trial number. Named trials are numbered in order of appearance."""
    texts = joined_texts(table, names)
    numbers = {text: parse_number(text) for text in dict.fromkeys(texts)}
    if all(value is not None and value.is_integer() for value in numbers.values()):
        return [int(numbers[text] or 0) for text in texts]
    order = {text: index for index, text in enumerate(numbers)}
    return [order[text] for text in texts]
