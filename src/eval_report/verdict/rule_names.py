"""Check that every case and slice that the rules name exists."""

from collections.abc import Collection, Sequence

from eval_report.base.errors import (
    MAX_PROBLEMS,
    NAME_MATCHES_NOTHING,
    REMOVE_THE_RULE,
    InputError,
    suggest,
)
from eval_report.base.matching import matching_slices, plain_spelling
from eval_report.base.results import Case, Suite
from eval_report.base.rules import Rules
from eval_report.verdict.critical import cases_with_candidate_slices, matching_ids, slice_names
from eval_report.verdict.records import Run


def check_rule_names(
    rules: Rules, suite: Suite, candidate: Run, base_cases: Sequence[Case]
) -> None:
    """Refuse an ID, pattern or slice that matches nothing, so that a typo turns no rule off."""
    errors = InputError()

    def refuse(path: str, name: str, known: Collection[str]) -> None:
        advice = suggest(name, known) if errors.total < MAX_PROBLEMS else REMOVE_THE_RULE()
        errors.add(NAME_MATCHES_NOTHING(name=name, advice=advice), rules.where(path))

    for pattern, ids in matching_ids(rules, suite.cases).items():
        if not ids:
            refuse("critical.ids", pattern, suite.cases)
    score_slices = [name for limits in rules.scores.values() for name in limits.get("slices", [])]
    if rules.critical["slices"] or rules.slices or score_slices:
        slices = slice_names(suite.cases.values())
        current_and_former = slice_names(
            [*cases_with_candidate_slices(suite, candidate), *base_cases]
        )
        for pattern, names in matching_slices(rules.critical["slices"], current_and_former).items():
            if not names:
                refuse("critical.slices", pattern, slices)
        for pattern, names in matching_slices(score_slices, slices).items():
            if not names:
                refuse("scores", pattern, slices)
        spellings = set(map(plain_spelling, slices))
        for name in rules.slices:
            if plain_spelling(name) not in spellings and not (name == "*" and slices):
                refuse("slices", name, slices)
    errors.raise_if_any()
