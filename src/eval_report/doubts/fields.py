"""Look at one field across the files of both runs."""

from collections import defaultdict
from itertools import chain

from eval_report.base.lookup import not_among
from eval_report.base.numbers import parse_number
from eval_report.base.results import Result, Shard
from eval_report.base.rules import Settings
from eval_report.base.table import is_blank
from eval_report.read.rows.cells import comparable_text, field_has_type, normalized_cell
from eval_report.read.rows.field_names import fields_with_roles
from eval_report.verdict.records import Comparison

GradedCell = tuple[str, Result, str]  # a row's ID, its result, and its text in one field

# A field with one of these roles may mean something more. An output may be the text of an error.
OPEN_ROLES = ("rows", "output", "reason", "slice", "scores", "error_when", "pass_when")


def fields_to_doubt(shards: list[Shard], fields: Settings) -> list[str]:
    """Return the fields that have no role, or only an open one, and are not ignored or objects."""
    names: dict[str, None] = {}
    for shard in shards:
        taken = {*fields_with_roles(shard.roles, but=OPEN_ROLES), *fields.get("ignore", [])}
        names |= dict.fromkeys(not_among(shard.table.columns, taken))

    def is_an_object(name: str) -> bool:
        return any(
            field_has_type(shard.table, name, dict) for shard in shards_with_field(name, shards)
        )

    return [name for name in names if not is_an_object(name)]


def shards_with_field(name: str, shards: list[Shard]) -> list[Shard]:
    return [shard for shard in shards if shard.is_rows and name in shard.table.columns]


def graded_cells(name: str, shards: list[Shard]) -> list[GradedCell]:
    """Return a field's cell in each row that neither errored nor was skipped."""
    return [
        (case_id, result, text)
        for shard in shards_with_field(name, shards)
        for case_id, result, text in zip(
            shard.ids, shard.results, shard.table.texts(name), strict=True
        )
        if not (result.get("error") or result.get("skipped"))
    ]


def graded_texts(name: str, shards: list[Shard], passed: bool | None = None) -> set[str]:
    """Return a field's different values in the graded rows, or only in the passes or failures."""
    cells = graded_cells(name, shards)
    return {text for _, result, text in cells if passed in (None, result["passed"])}


def separates_passes(name: str, shards: list[Shard]) -> bool:
    """Return whether passes and failures share no value of a field.

    If the values are numbers, their ranges must not overlap either.
    """
    sides = [
        {text for text in graded_texts(name, shards, passed) if not is_blank(text)}
        for passed in (True, False)
    ]
    if not all(sides):
        return False
    numbers = [[parse_number(normalized_cell(text)) for text in texts] for texts in sides]
    if None in chain(*numbers):
        return sides[0].isdisjoint(sides[1])
    low, high = sorted(sorted(value or 0 for value in side) for side in numbers)
    return low[-1] < high[0]


def changes_in_passing_cases(name: str, comparison: Comparison) -> list[tuple[str, str, str]]:
    """Find the cases that the candidate passes, and in which this field has a new value.

    Return the ID, the old value and the new value of each.
    """
    old: defaultdict[str, set[str]] = defaultdict(set)
    new: defaultdict[str, set[str]] = defaultdict(set)
    passing = set()
    for case_id, _, text in graded_cells(name, comparison.baseline.shards):
        old[case_id].add(comparable_text(text))
    for case_id, result, text in graded_cells(name, comparison.candidate.shards):
        new[case_id].add(comparable_text(text))
        if result["passed"]:
            passing.add(case_id)
    return [
        (case_id, min(values), min(new[case_id] - values))
        for case_id, values in old.items()
        if case_id in passing and new[case_id] - values
    ]
