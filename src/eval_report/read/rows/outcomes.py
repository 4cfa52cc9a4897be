"""Read which rows passed, failed, errored or were skipped."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain

from eval_report.base.errors import InputError
from eval_report.base.flags import field_flag
from eval_report.base.lookup import not_among
from eval_report.base.matching import matching
from eval_report.base.results import Result, Roles
from eval_report.base.sentences import Text
from eval_report.base.table import Table, is_blank
from eval_report.read.files.reading import Reading
from eval_report.read.rows.cells import (
    NO_ERROR,
    column_outcomes,
    holds_pass_values,
    normalized_cell,
    usual_fields,
)
from eval_report.read.rows.field_names import is_row_level
from eval_report.read.rows.from_csv import refuse_misaligned_cells


def add_errors_and_skips(results: list[Result], table: Table, roles: Roles) -> None:
    """Record in each result whether its row errored, was skipped, or came from a cache."""
    for index, error in errors_in_fields(table, roles["error"]).items():
        results[index]["error"] = error
    for role in ("skipped", "cached"):
        for name in roles[role]:
            for result, outcome in zip(results, column_outcomes(table, name), strict=True):
                if outcome == "pass":
                    result[role] = True


def errors_in_fields(table: Table, names: list[str]) -> dict[int, str]:
    """Return the error that these error fields give each row that has one, by its index."""
    return {
        index: f"{name}: {text}" if text.lower() in ("true", "1") else text
        for name in names
        for index, texts in enumerate(table.item_texts(name))
        for text in texts
        if text.lower() not in NO_ERROR
    }


def find_named_errors(table: Table, error_when: dict[str, list[str]]) -> dict[str, list[int]]:
    """Return the indexes of the rows that `error_when` calls errors, by the field that says so.

    A wildcard never matches a value that means "no error", such as a blank or "false".
    """
    found = {}
    for name, listed_values in error_when.items():
        if name not in table.columns:
            continue
        cells = table.item_texts(name)
        normalized = {
            text: "" if is_blank(text) else normalized_cell(text)
            for text in {*chain(*cells), *listed_values}
        }
        patterns = [normalized[text] for text in listed_values]
        matches = matching(patterns, set(normalized.values()) - NO_ERROR)
        error_values = {*patterns, *chain(*matches.values())}
        found[name] = [
            index
            for index, texts in enumerate(cells)
            if any(normalized[text] in error_values for text in texts)
        ]
    return found


def named_error_texts(table: Table, error_rows: dict[str, list[int]]) -> dict[int, str]:
    """Return the error to show for each row that `find_named_errors` found, by its index."""
    return {
        index: f"{name}: {table.texts(name)[index] or 'null'}"
        for name, indexes in error_rows.items()
        for index in indexes
    }


def without_error_values(table: Table, error_rows: dict[str, list[int]]) -> Table:
    """Return the table with those cells blank, so that a -1 which means an error is no score."""
    if not error_rows:
        return table
    blanked = {}
    for name, indexes in error_rows.items():
        blanked[name] = list(table.columns[name])
        for index in indexes:
            if len(table.texts(name)[index]) < 20:  # the report should still show a longer text
                blanked[name][index] = ""
    known_texts = {name: texts for name, texts in table.known_texts.items() if name not in blanked}
    return replace(table, columns=table.columns | blanked, known_texts=known_texts)


def overridden_pass_fields(table: Table, reading: Reading) -> list[str]:
    """Return the fields that look like pass fields, where the user said that scores decide."""
    if not reading.by_score or reading.fields.get("passed") or not reading.finds_roles:
        return []
    names = usual_fields(table, "passed") + usual_fields(table, "maybe passed")
    names = not_among(names, reading.fields.get("ignore", []) + reading.used_scores)
    return [name for name in names if is_row_level(name) and holds_pass_values(table, name)]


def add_ungraded_outcomes(results: list[Result], table: Table, names: list[str]) -> None:
    """Record the skips and errors in these pass fields, which count even where scores decide."""
    for name in names:
        row_outcomes = column_outcomes(table, name)
        for result, text, outcome in zip(results, table.texts(name), row_outcomes, strict=True):
            if outcome == "skip":
                result["skipped"] = True
            elif outcome == "error" and not is_blank(text):
                result.setdefault("error", f"{name}: {text}")


def add_pass_outcomes(
    results: list[Result],
    table: Table,
    names: list[str],
    pass_when: Sequence[str],
    excused: Collection[int] = (),
) -> None:
    """Record whether each row passed, which it does only if all of these fields say so.

    An unknown word is refused, unless its row is `excused`. So is a row that passed and also has an
    error. A skipped row is neither a pass nor an error.
    """
    for result in results:
        result["passed"] = True
    errors = InputError()
    for name in names:
        refuse_misaligned_cells(table, name)
        for index, outcome in enumerate(column_outcomes(table, name, pass_when)):
            if outcome == "pass":
                continue
            result = results[index]
            result["passed"] = False
            if outcome == "error":
                result.setdefault("error", f"{name}: {table.texts(name)[index] or 'null'}")
            elif outcome == "skip":
                result["skipped"] = True
            elif outcome is None and index not in excused:
                says = VALUE_IS_NOT_PASS_OR_FAIL(
                    found=table.texts(name)[index], flag=field_flag("pass_when", "VALUE")
                )
                errors.add(says, table.cell_place(index, name))
    for index, result in enumerate(results):
        if result["passed"] and "error" in result:
            errors.add(
                ROW_PASSED_WITH_ERROR(error=result["error"], flag=field_flag("error", "")),
                table.where(index),
            )
        elif "skipped" in result:
            result["passed"] = False
            result.pop("error", None)
    errors.raise_if_any()


VALUE_IS_NOT_PASS_OR_FAIL = Text(
    en="{found} is neither a pass nor a failure.\n"
    "Write true or false, pass or fail, yes or no, or 1 or 0. Or list the values that pass with "
    "{flag}.",
    zh="无法判断 {found} 是通过还是未通过。\n"
    "请写 true/false、通过/未通过、是/否或 1/0；也可以用 {flag} 列出算作通过的取值。",
)
ROW_PASSED_WITH_ERROR = Text(
    en="This row has the error {error}, yet is marked as passed.\n"
    "Correct the error field or the pass field. If that field does not hold errors, say so with "
    "{flag}.",
    zh="这一行带有错误信息 {error}，却标记为通过。\n"
    "请修正错误字段或通过字段。如果该字段记录的不是错误，请加上 {flag}。",
)
