"""Pair the two runs case by case, and count the pairs."""

from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache

from eval_report.base.results import Case, Result, Suite, graded
from eval_report.base.rules import Rules
from eval_report.verdict.records import Changes, Comparison, Outcome, Pair, Populations, Run, Tally


def complete_suite(given: Suite | None, baseline: Run, candidate: Run) -> Suite:
    """Return the suite, with missing prompts and expected answers taken from the candidate.

    With no suite file, the candidate's cases are the suite. A case that only the baseline has is
    then outside the suite, and `check_changes` refuses it unless it is retired.
    """
    if given:
        for case_id, row in candidate.rows.items():
            case = given.cases.get(case_id)
            if case and case.prompt is None and case.expected is None:
                case.prompt = row.input if row.prompt is None else row.prompt
                case.expected = row.expected
        return given

    cases = {}
    for case_id in baseline.rows | candidate.rows:
        if case_id not in candidate.rows:
            continue
        row = candidate.rows[case_id]
        # Use the baseline's slices, so that a change cannot move a case out of one.
        slices_from = baseline.rows.get(case_id)
        if not (slices_from and (slices_from.slice or slices_from.tags)):
            slices_from = row
        cases[case_id] = Case(
            id=case_id,
            slice=slices_from.slice,
            tags=slices_from.tags,
            prompt=row.input if row.prompt is None else row.prompt,
            expected=row.expected,
        )
    return Suite(version=None, cases=cases)


def pair_up(
    suite: Suite, baseline: Run, candidate: Run, changes: Changes, rules: Rules
) -> list[Pair]:
    """Pair each case's trials in the baseline with its trials in the candidate.

    Added and edited cases count as new, and are not compared. The exception is an edited case that
    did worse under `may_change`: it counts as a regression, so that an edit cannot hide one.
    """
    new = {*changes.added, *changes.edited}
    if rules.cases["may_change"]:
        for case_id in changes.edited:
            before, after = graded(baseline.trials[case_id]), candidate.trials[case_id]
            if before and regressed([pair_of(suite.cases[case_id], before, after, is_new=False)]):
                new.remove(case_id)
    old_trials, new_trials = baseline.trials, candidate.trials
    return [
        pair_of(case, old_trials.get(case_id) or [], new_trials[case_id], case_id in new)
        for case_id, case in suite.cases.items()
    ]


def pair_of(case: Case, baseline: list[Result], candidate: list[Result], is_new: bool) -> Pair:
    """Count a case's passes in both runs, and return its pair."""
    before = after = 0
    for trial in baseline:
        before += trial["passed"]
    for trial in candidate:
        after += trial["passed"]
    outcome = outcome_of(before, len(baseline), after, len(candidate), is_new)
    return Pair(case, baseline, candidate, outcome)


@cache
def outcome_of(
    before: int, baseline_trials: int, after: int, candidate_trials: int, is_new: bool
) -> Outcome:
    """Return the outcome with these pass counts.

    Outcomes compare by identity. The cache makes equal counts give the same object, so that cases
    can be grouped and counted by outcome quickly.
    """
    if is_new:
        change = "new"
    elif Fraction(after, candidate_trials) > Fraction(before, baseline_trials):
        change = "improved"
    elif Fraction(after, candidate_trials) < Fraction(before, baseline_trials):
        change = "regressed"
    else:
        change = "unchanged"
    return Outcome(
        before=before,
        baseline_trials=baseline_trials,
        after=after,
        candidate_trials=candidate_trials,
        change=change,
    )


def populations_of(comparison: Comparison, waived: set[str]) -> Populations:
    """Sort the pairs into the sets that `Populations` describes."""

    def unwaived(pairs: list[Pair]) -> list[Pair]:
        if not waived:
            return pairs
        return [pair for pair in pairs if pair.case.id not in waived]

    new = [pair for pair in comparison.pairs if pair.outcome.change == "new"]
    counted = comparison.pairs
    if new:
        counted = [pair for pair in counted if pair.outcome.change != "new"]
    comparable = without_ungraded_baseline(counted, comparison.baseline)
    return Populations(
        all=comparison.pairs,
        new=new,
        unwaived=unwaived(comparison.pairs),
        judged=unwaived(counted),
        paired=unwaived(comparable),
        counted=counted,
        comparable=comparable,
    )


def without_ungraded_baseline(pairs: list[Pair], baseline: Run) -> list[Pair]:
    """Drop the baseline's errored and skipped trials, which make any candidate look better.

    A case with no baseline trial left is dropped too. The candidate's errors and skips stay, and
    count as failures.
    """
    affected = {*baseline.errored, *baseline.skipped}
    if not affected:
        return pairs
    kept = []
    for pair in pairs:
        if pair.case.id not in affected:
            kept.append(pair)
        elif graded(pair.baseline):
            kept.append(pair_of(pair.case, graded(pair.baseline), pair.candidate, is_new=False))
    return kept


def regressed(pairs: list[Pair]) -> list[str]:
    """Return the IDs of the cases whose pass rate fell."""
    return [pair.case.id for pair in pairs if pair.outcome.change == "regressed"]


def failing(pairs: list[Pair]) -> list[str]:
    """Return the IDs of the cases that failed at least one trial in the candidate."""
    return [pair.case.id for pair in pairs if pair.outcome.after < pair.outcome.candidate_trials]


def count_outcomes(pairs: list[Pair]) -> Counter[Outcome]:
    return Counter([pair.outcome for pair in pairs])


def tally(pairs: list[Pair]) -> Tally:
    """Add up both runs' passes as exact fractions. Each case is worth at most one pass."""
    baseline = candidate = Fraction(0)
    for outcome, cases in count_outcomes(pairs).items():
        baseline += Fraction(cases * outcome.before, outcome.baseline_trials or 1)
        candidate += Fraction(cases * outcome.after, outcome.candidate_trials)
    return Tally(cases=len(pairs), baseline=baseline, candidate=candidate)


def by_slice(pairs: list[Pair]) -> defaultdict[str, list[Pair]]:
    """Group the pairs by slice. A case can be in several slices, or in none."""
    members = defaultdict(list)
    for pair in pairs:
        for name in pair.case.slices():
            members[name].append(pair)
    return members
