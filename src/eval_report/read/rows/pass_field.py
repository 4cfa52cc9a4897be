"""Find the field that says whether a row passed, if the user named none.

A wrong guess here could give a wrong PASS, so a field is taken only where no other is plausible.
"""

from dataclasses import replace
from itertools import chain
from typing import Any

from eval_report.base.lookup import not_among
from eval_report.base.numbers import parse_number
from eval_report.base.results import Result, Roles
from eval_report.base.score_names import is_usage, words_of
from eval_report.base.table import Table
from eval_report.read.files.reading import Reading
from eval_report.read.files.typed import NULL
from eval_report.read.rows.cells import (
    column_outcomes,
    distinct_cells,
    field_has_type,
    holds_numbers,
    holds_pass_values,
    looks_like_pass_field,
    may_be_an_answer,
    usual_fields,
)
from eval_report.read.rows.field_names import (
    has_clear_pass_name,
    has_usual_name,
    is_row_level,
    named_like_pass_field,
)
from eval_report.read.rows.json_paths import cells_at, parsed_cell
from eval_report.read.rows.numbers import could_be_a_score
from eval_report.read.rows.outcomes import add_errors_and_skips


def find_pass_field(free: Table, roles: Roles, table: Table, reading: Reading) -> list[str]:
    """Return the pass field as a list of one, or an empty list if scores decide or it is uncertain.

    `free` has the fields of `table` that have no role yet. If the field is uncertain,
    `ask_what_passes` later lists the possible ones.
    """
    if reading.by_score:
        return []
    named = [name for name in free.columns if named_like_pass_field(name)]
    named = [name for name in named if not field_has_type(free, name, dict)]
    doubtful = usual_fields(free, "doubtful")
    if reading.fields.get("pass_when"):
        rivals = named or doubtful
        return rivals if len(rivals) == 1 else []
    if not named:
        is_alone = len(doubtful) == 1 and not other_grade_fields(free, doubtful, roles)
        return doubtful if is_alone and tells_right_from_wrong(table, doubtful[0], roles) else []

    rivals = [name for name in named if could_be_pass_field(free, name)]
    rivals = [name for name in rivals if not may_be_an_answer(table, name, roles)]
    rivals = without_subchecks(free, rivals)
    if len(rivals) == 1 and is_certain_pass_field(free, rivals[0], roles):
        return rivals
    return []


def could_be_pass_field(table: Table, name: str) -> bool:
    """Return whether a field that is named like a pass field could really be one.

    It must hold pass values. But a CSV column called `passed` counts whatever it holds, so that a
    wrong value in it is refused with its line.
    """
    if table.delimiter and has_usual_name(name, "passed") and "." not in name:
        return True
    return holds_pass_values(table, name)


def without_subchecks(table: Table, rivals: list[str]) -> list[str]:
    """Return only the overall field, such as `passed`, if the other rivals are checks within it.

    They are if it never passes where one of them fails. Otherwise return all the rivals.
    """
    overall_fields = [
        name
        for name in rivals
        if "." not in name and has_usual_name(name, "passed", "maybe passed")
    ]
    overall_fields = [name for name in overall_fields if has_pass_field_type(table, name)]
    if len(overall_fields) != 1:
        return rivals
    overall = column_outcomes(table, overall_fields[0])
    for name in rivals:
        if ("pass", "fail") in zip(overall, column_outcomes(table, name), strict=True):
            return rivals
    return overall_fields


def has_pass_field_type(table: Table, name: str) -> bool:
    """Return whether a field has the type of a pass field. In CSV, every field does.

    In JSON it must hold booleans. Under a clear name, words such as "yes" will do too, but not
    numbers, which may be counts.
    """
    if table.delimiter or set(map(type, table.columns[name])) <= {bool, NULL}:
        return True
    return has_clear_pass_name(name) and all(
        parse_number(text) is None for text in table.values(name)
    )


def is_certain_pass_field(table: Table, name: str, roles: Roles) -> bool:
    """Return whether the only possible pass field may be used without asking the user."""
    if not has_pass_field_type(table, name):
        return False
    parent, _, last = name.rpartition(".")
    if has_clear_pass_name(name):
        return True
    if distinct_cells(table, name) & {"yes", "no", "是", "否"}:
        return False  # under `correct` or `result`, that may be the expected answer
    if is_row_level(name) and has_usual_name(name, "maybe passed"):
        return True

    # x_result is the outcome of the check x. It decides the row only if there is no other check.
    if table.delimiter and holds_numbers(table, name):
        return False  # tests_passed may be a count
    check = words_of(last)[0] if len(words_of(last)) > 1 else words_of(parent)[-1]
    return all(check in words_of(other) for other in other_grade_fields(table, [name], roles))


def tells_right_from_wrong(table: Table, name: str, roles: Roles) -> bool:
    """Return whether a field such as `ok` grades the answer, and does not just say that a call ran.

    It must hold only known words, pass in some row, and fail in some row that has no error and was
    neither skipped nor cached.
    """
    results = [Result() for _ in range(table.size)]
    add_errors_and_skips(results, table, roles)
    row_outcomes = column_outcomes(table, name)
    if not has_pass_field_type(table, name) or None in row_outcomes or "pass" not in row_outcomes:
        return False
    rows = zip(row_outcomes, results, strict=True)
    return any(outcome == "fail" and not result for outcome, result in rows)


def other_grade_fields(table: Table, besides: list[str], roles: Roles) -> list[str]:
    """Return the other fields that could grade an answer. A latency or a token count cannot."""
    return [
        name
        for name in not_among(table.columns, besides)
        if not is_usage(name)
        and (could_be_a_score(table, name, roles) or looks_like_pass_field(table, name))
    ]


def list_pass_fields(table: Table) -> dict[str, list[Any]]:
    """Return the cells of each path, such as `checks.*.pass`, that grades the items of a list."""
    found = {}
    for name in table.columns:
        lists = [cell for cell in map(parsed_cell, table.sample(name)) if type(cell) is list]
        items = [item for item in chain(*lists) if type(item) is dict]
        for key in dict.fromkeys(chain(*items)):
            if not (named_like_pass_field(key) or has_usual_name(key, "doubtful")):
                continue
            path = f"{name}.*.{key}"
            cells = cells_at(table, path) or []
            outcomes = set(column_outcomes(replace(table, columns={path: cells}), path))
            if None not in outcomes and outcomes & {"pass", "fail"}:
                found[path] = cells
    return found


def holds_the_grades(table: Table, name: str) -> bool:
    """Return whether a list holds a row's graded checks: all pass exactly where the row does."""
    checks = list_pass_fields(replace(table, columns={name: table.columns[name]}))
    with_checks = replace(table, columns=table.columns | checks)
    return any(
        column_outcomes(with_checks, path) == column_outcomes(table, overall)
        for path in checks
        for overall in usual_fields(table, "passed") + usual_fields(table, "maybe passed")
    )
