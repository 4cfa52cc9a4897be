"""Looking at one field across the files of both runs."""

from collections import defaultdict
from itertools import chain, filterfalse

from eval_report.base.lookup import not_among
from eval_report.base.numbers import number
from eval_report.base.results import Result, Shard
from eval_report.base.rules import Settings
from eval_report.base.table import is_blank
from eval_report.read.rows.cells import as_a_value, field_has, plain_value
from eval_report.read.rows.field_names import fields_in
from eval_report.verdict.records import Comparison

# A doubt costs the user nothing unless it matters, so these look broadly, and settle nothing.

Cell = tuple[str, Result, str]  # a row's ID, its result, and its text in one field

OPEN_ROLES = ("rows", "output", "reason", "slice", "scores", "error_when", "pass_when")


def fields_to_doubt(shards: list[Shard], fields: Settings) -> list[str]:
    """Those with no role, or one that leaves room for another: an answer may be an error's text."""
    names: dict[str, None] = {}
    for shard in shards:
        taken = {*fields_in(shard.roles, but=OPEN_ROLES), *fields.get("ignore", [])}
        names |= dict.fromkeys(not_among(shard.table.columns, taken))

    def is_an_object(name: str) -> bool:
        return any(field_has(shard.table, name, dict) for shard in shards_with_field(name, shards))

    return list(filterfalse(is_an_object, names))


def shards_with_field(name: str, shards: list[Shard]) -> list[Shard]:
    return [shard for shard in shards if shard.table and name in shard.table.columns]


def cells_of(name: str, shards: list[Shard]) -> list[Cell]:
    """A field in each row that was graded."""
    return [
        (case_id, result, text)
        for own in shards_with_field(name, shards)
        for case_id, result, text in zip(own.ids, own.results, own.table.texts(name), strict=True)
        if not (result.get("error") or result.get("skipped"))
    ]


def texts_of(name: str, shards: list[Shard], passed: bool | None = None) -> set[str]:
    """A field's values in the graded rows: all, or those that passed, or those that did not."""
    cells = cells_of(name, shards)
    return {text for _, result, text in cells if passed in (None, result["passed"])}


def explains_verdict(name: str, shards: list[Shard]) -> bool:
    """Whether the passes and the failures have different values of a field; if numbers, ranges."""
    sides = [set(filterfalse(is_blank, texts_of(name, shards, passed))) for passed in (True, False)]
    if not all(sides):
        return False
    numbers = [[number(plain_value(text)) for text in texts] for texts in sides]
    if None in chain(*numbers):
        return sides[0].isdisjoint(sides[1])
    low, high = sorted(sorted(value or 0 for value in own) for own in numbers)
    return low[-1] < high[0]


def changes_in_passing_cases(name: str, comparison: Comparison) -> list[tuple[str, str, str]]:
    """Find the cases that the candidate passes, and in which this field has a new value.

    Return the ID, the old value and the new value of each.
    """
    old: defaultdict[str, set[str]] = defaultdict(set)
    new: defaultdict[str, set[str]] = defaultdict(set)
    passing = set()
    for case_id, _, text in cells_of(name, comparison.baseline.shards):
        old[case_id].add(as_a_value(text))
    for case_id, result, text in cells_of(name, comparison.candidate.shards):
        new[case_id].add(as_a_value(text))
        if result["passed"]:
            passing.add(case_id)
    return [
        (case_id, min(values), min(new[case_id] - values))
        for case_id, values in old.items()
        if case_id in passing and new[case_id] - values
    ]
