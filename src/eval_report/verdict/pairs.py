"""Pairing the two runs case by case, and counting the pairs."""

from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache

from eval_report.base.results import Case, Result, Suite, graded
from eval_report.base.rules import Rules
from eval_report.verdict.records import Changes, Comparison, Outcome, Pair, Populations, Run, Tally


def complete_suite(given: Suite | None, baseline: Run, candidate: Run) -> Suite:
    """The suite, with what it leaves out taken from the runs; without one, the candidate's cases.

    A case that the candidate has lost is then not in the suite, and is refused as gone.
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
        # The baseline's slices stand, so that a change cannot move a case out of one.
        sliced = baseline.rows.get(case_id)
        if not (sliced and (sliced.slice or sliced.tags)):
            sliced = row
        cases[case_id] = Case(
            id=case_id,
            slice=sliced.slice,
            tags=sliced.tags,
            prompt=row.input if row.prompt is None else row.prompt,
            expected=row.expected,
        )
    return Suite(version=None, cases=cases)


def pair_up(
    suite: Suite, baseline: Run, candidate: Run, changes: Changes, rules: Rules
) -> list[Pair]:
    """Pair every case by its ID. Under `may_change`, one that was edited can still regress."""
    new = {*changes.added, *changes.edited}
    for case_id in changes.edited if rules.cases["may_change"] else ():
        before, after = graded(baseline.trials[case_id]), candidate.trials[case_id]
        if before and regressed([pair_of(suite.cases[case_id], before, after, is_new=False)]):
            new.remove(case_id)
    old_trials, new_trials = baseline.trials, candidate.trials
    return [
        pair_of(case, old_trials.get(case_id) or [], new_trials[case_id], case_id in new)
        for case_id, case in suite.cases.items()
    ]


def pair_of(case: Case, baseline: list[Result], candidate: list[Result], is_new: bool) -> Pair:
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
    """The one Outcome with these counts, so that cases can be counted by it."""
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
    """Sort the cases into the sets that the record Populations describes."""

    def unwaived(pairs: list[Pair]) -> list[Pair]:
        if not waived:
            return pairs
        return [pair for pair in pairs if pair.case.id not in waived]

    new = [pair for pair in comparison.pairs if pair.outcome.change == "new"]
    counted = comparison.pairs
    if new:
        counted = [pair for pair in counted if pair.outcome.change != "new"]
    comparable = without_outages(counted, comparison.baseline)
    return Populations(
        all=comparison.pairs,
        new=new,
        unwaived=unwaived(comparison.pairs),
        judged=unwaived(counted),
        paired=unwaived(comparable),
        counted=counted,
        comparable=comparable,
    )


def without_outages(pairs: list[Pair], baseline: Run) -> list[Pair]:
    """Leave out the baseline's outages, which would make any candidate look better.

    A case with no baseline trial left is dropped. The candidate's outages stay, as failures.
    """
    hit = {*baseline.errored, *baseline.skipped}
    if not hit:
        return pairs
    kept = []
    for pair in pairs:
        if pair.case.id not in hit:
            kept.append(pair)
        elif graded(pair.baseline):
            kept.append(pair_of(pair.case, graded(pair.baseline), pair.candidate, is_new=False))
    return kept


def regressed(pairs: list[Pair]) -> list[str]:
    return [pair.case.id for pair in pairs if pair.outcome.change == "regressed"]


def failing(pairs: list[Pair]) -> list[str]:
    """The cases of which the candidate failed any trial."""
    return [pair.case.id for pair in pairs if pair.outcome.after < pair.outcome.candidate_trials]


def count_outcomes(pairs: list[Pair]) -> Counter[Outcome]:
    return Counter([pair.outcome for pair in pairs])


def tally(pairs: list[Pair]) -> Tally:
    """Both runs' pass counts, exactly."""
    baseline = candidate = Fraction(0)
    for outcome, cases in count_outcomes(pairs).items():
        baseline += Fraction(cases * outcome.before, outcome.baseline_trials or 1)
        candidate += Fraction(cases * outcome.after, outcome.candidate_trials)
    return Tally(cases=len(pairs), baseline=baseline, candidate=candidate)


def by_slice(pairs: list[Pair]) -> defaultdict[str, list[Pair]]:
    members = defaultdict(list)
    for pair in pairs:
        for name in pair.case.slices():
            members[name].append(pair)
    return members
