"""The cases and slices that the rules name, and which cases are therefore critical."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain

from eval_report.base.errors import (
    MAX_PROBLEMS,
    NAME_MATCHES_NOTHING,
    REMOVE_THE_RULE,
    InputError,
    suggest,
)
from eval_report.base.lookup import not_among
from eval_report.base.matching import matching, matching_slices, plain_spelling
from eval_report.base.results import Case, Result, Row, Suite
from eval_report.base.rules import Rules
from eval_report.base.sentences import Text
from eval_report.verdict.records import Run


def check_names(rules: Rules, suite: Suite, candidate: Run, base_cases: Sequence[Case]) -> None:
    """Refuse an ID, pattern or slice that matches nothing: a typo must not turn a rule off."""
    errors = InputError()

    def refuse(path: str, name: str, known: Collection[str]) -> None:
        advice = suggest(name, known) if errors.total < MAX_PROBLEMS else REMOVE_THE_RULE()
        errors.add(NAME_MATCHES_NOTHING(name=name, advice=advice), rules.where(path))

    for pattern, ids in matching_ids(rules, suite.cases).items():
        if not ids:
            refuse("critical.ids", pattern, suite.cases)
    of_scores = [name for limits in rules.scores.values() for name in limits.get("slices", [])]
    if rules.critical["slices"] or rules.slices or of_scores:
        slices = slice_names(suite.cases.values())
        in_either = slice_names([*as_both_runs_slice(suite, candidate), *base_cases])
        for pattern, names in matching_slices(rules.critical["slices"], in_either).items():
            if not names:
                refuse("critical.slices", pattern, slices)
        for pattern, names in matching_slices(of_scores, slices).items():
            if not names:
                refuse("scores", pattern, slices)
        spellings = set(map(plain_spelling, slices))
        for name in rules.slices:
            if plain_spelling(name) not in spellings and not (name == "*" and slices):
                refuse("slices", name, slices)
    errors.raise_if_any()


def mark_critical(
    suite: Suite, base_cases: Sequence[Case], baseline: Run, candidate: Run, rules: Rules
) -> set[str]:
    """Mark the cases that the rules name, in their slices of now or before; give all that are.

    Those that have left the suite are among them, and must have been retired.
    """
    ids = {case.id for case in chain(suite.cases.values(), base_cases) if case.critical}
    gone = not_among(baseline.trials, suite.cases) if rules.cases["retired"] else []
    earlier = [*base_cases, *cases_of(gone, baseline)]
    if rules.critical["ids"]:
        known = {*suite.cases, *(case.id for case in earlier)}
        ids.update(*matching_ids(rules, known).values())
    if rules.critical["slices"]:
        cases = as_both_runs_slice(suite, candidate) + earlier
        matches = matching_slices(rules.critical["slices"], slice_names(cases))
        names = set(chain.from_iterable(matches.values()))
        ids |= {case.id for case in cases if not names.isdisjoint(case.slices())}
    for case_id in ids & suite.cases.keys():
        suite.cases[case_id].critical = True
    excused = {*rules.cases["retired"], *(waiver.id for waiver in rules.waivers)}
    lost = sorted(ids - suite.cases.keys() - excused)
    if lost and not suite.source:
        raise InputError(CRITICAL_CASES_DID_NOT_RUN(ids=lost), candidate.where)
    return ids


CRITICAL_CASES_DID_NOT_RUN = Text(
    en="Critical cases did not run: {ids}.\n"
    "Run them, or list them in the rules: `[cases] retired`.",
    zh="这些关键用例没有运行：{ids}。\n请运行它们，或把它们列入规则的 `[cases] retired`。",
)


def as_both_runs_slice(suite: Suite, candidate: Run) -> list[Case]:
    """The cases; and without a suite file, each once more in the slices of the candidate."""
    return [*suite.cases.values(), *cases_of(() if suite.source else candidate.rows, candidate)]


def cases_of(ids: Iterable[str], run: Run) -> list[Case]:
    """These cases, in the slices that a run gives them."""
    rows = ((case_id, run.rows.get(case_id) or Row(Result())) for case_id in ids)
    return [Case(id=case_id, slice=row.slice, tags=row.tags) for case_id, row in rows]


def slice_names(cases: Iterable[Case]) -> list[str]:
    return sorted({name for case in cases for name in case.slices()})


def matching_ids(rules: Rules, ids: Collection[str]) -> dict[str, list[str]]:
    """The cases that each of the critical IDs and patterns names, by today's ID or a former one."""
    former = {old: [i for i in new if i in ids] for old, new in rules.former_ids.items()}
    names = {*ids, *former} if former else ids
    return {
        pattern: [case_id for name in found for case_id in former.get(name, [name])]
        for pattern, found in matching(rules.critical["ids"], names).items()
    }
