"""Work out which cases are critical, from the suite, the rules and the cases' slices."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain

from eval_report.base.errors import InputError
from eval_report.base.lookup import not_among
from eval_report.base.matching import matching, matching_slices
from eval_report.base.results import Case, Result, Row, Suite
from eval_report.base.rules import Rules
from eval_report.base.sentences import Text
from eval_report.verdict.records import Run


def mark_critical(
    suite: Suite, base_cases: Sequence[Case], baseline: Run, candidate: Run, rules: Rules
) -> set[str]:
    """Mark the suite's critical cases, and return the IDs of all critical cases.

    A case is critical if the suite or the rules say so, or if it is or was in a critical slice. So
    a change cannot escape the rule by moving a case. The IDs include critical cases that have left
    the suite.
    """
    ids = {case.id for case in chain(suite.cases.values(), base_cases) if case.critical}
    gone = not_among(baseline.trials, suite.cases) if rules.cases["retired"] else []
    earlier = [*base_cases, *cases_from_rows(gone, baseline)]
    if rules.critical["ids"]:
        known = {*suite.cases, *(case.id for case in earlier)}
        ids.update(*matching_ids(rules, known).values())
    if rules.critical["slices"]:
        cases = cases_with_candidate_slices(suite, candidate) + earlier
        matches = matching_slices(rules.critical["slices"], slice_names(cases))
        names = set(chain.from_iterable(matches.values()))
        ids |= {case.id for case in cases if not names.isdisjoint(case.slices())}
    for case_id in ids & suite.cases.keys():
        suite.cases[case_id].critical = True
    return ids


def check_critical_cases_ran(ids: set[str], suite: Suite, candidate: Run, rules: Rules) -> None:
    """With no suite file, refuse a critical case that is gone, unless it is retired or waived."""
    excused = {*rules.cases["retired"], *(waiver.id for waiver in rules.waivers)}
    lost = sorted(ids - suite.cases.keys() - excused)
    if lost and not suite.source:
        raise InputError(CRITICAL_CASES_DID_NOT_RUN(ids=lost), candidate.where)


CRITICAL_CASES_DID_NOT_RUN = Text(
    en="Critical cases did not run: {ids}.\n"
    "Run them, or list them in the rules: `[cases] retired`.",
    zh="这些关键用例没有运行：{ids}。\n请运行它们，或把它们列入规则的 `[cases] retired`。",
)


def cases_with_candidate_slices(suite: Suite, candidate: Run) -> list[Case]:
    """Return the cases. With no suite file, also list each under its candidate's slices."""
    cases = list(suite.cases.values())
    if not suite.source:
        cases += cases_from_rows(candidate.rows, candidate)
    return cases


def cases_from_rows(ids: Iterable[str], run: Run) -> list[Case]:
    """Return a case for each ID, with the slice and tags that its row has in this run."""
    rows = ((case_id, run.rows.get(case_id) or Row(Result())) for case_id in ids)
    return [Case(id=case_id, slice=row.slice, tags=row.tags) for case_id, row in rows]


def slice_names(cases: Iterable[Case]) -> list[str]:
    """Return the sorted names of all the slices that these cases are in."""
    return sorted({name for case in cases for name in case.slices()})


def matching_ids(rules: Rules, ids: Collection[str]) -> dict[str, list[str]]:
    """Return the IDs that each entry of `[critical] ids` matches.

    An entry may also match the ID that an older release gave to a case.
    """
    former = {
        old: [case_id for case_id in new if case_id in ids] for old, new in rules.former_ids.items()
    }
    names = {*ids, *former} if former else ids
    return {
        pattern: [case_id for name in found for case_id in former.get(name, [name])]
        for pattern, found in matching(rules.critical["ids"], names).items()
    }
