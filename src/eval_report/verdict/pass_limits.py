"""Check the limits on how many cases pass."""

from fractions import Fraction
from typing import Any

from eval_report.verdict.pairs import count_outcomes, failing, regressed, tally
from eval_report.verdict.records import Finding, Scope
from eval_report.verdict.statistics import paired_test


def check_critical(scope: Scope, share: Fraction) -> Finding:
    """Check that each critical case passes this share of its trials, whatever the baseline did."""
    failed = [
        pair.case.id
        for pair in scope.cases
        if pair.outcome.after < share * pair.outcome.candidate_trials
    ]
    return Finding(
        passed=not failed,
        judged=len(scope.cases),
        limit=0,
        observed=len(failed),
        blame=failed,
        details={"count": len(scope.cases), "min_share": share},
    )


def check_drop(scope: Scope, limit: Fraction) -> Finding | None:
    """Check that the pass rate fell by no more than the limit.

    With `alpha`, a larger drop also passes if the paired test finds that chance could explain it.
    """
    if not scope.paired:
        return None
    total = tally(scope.paired)
    passed = total.drop <= limit
    details: dict[str, Any] = {
        "count": total.cases,
        "baseline": total.baseline,
        "candidate": total.candidate,
    }
    if "alpha" in scope.limits:
        p_worse, _ = paired_test(count_outcomes(scope.paired))
        passed = passed or p_worse > scope.limits["alpha"]
        details |= {"alpha": scope.limits["alpha"], "p_worse": p_worse}
    return Finding(
        passed=passed,
        judged=total.cases,
        limit=limit,
        observed=max(total.drop, 0),
        blame=regressed(scope.paired),
        details=details,
    )


def check_pass_rate(scope: Scope, limit: Fraction) -> Finding | None:
    """Check that the candidate's pass rate reaches the limit."""
    if not scope.cases:
        return None
    total = tally(scope.cases)
    rate = total.candidate / total.cases
    return Finding(
        passed=rate >= limit,
        judged=total.cases,
        limit=limit,
        observed=rate,
        blame=failing(scope.cases),
        details={"count": total.cases, "candidate": total.candidate},
    )


def check_regressions(scope: Scope, limit: int) -> Finding | None:
    """Check that no more cases regressed than the limit allows, however many improved."""
    if not scope.paired:
        return None
    ids = regressed(scope.paired)
    return Finding(
        passed=len(ids) <= limit,
        judged=len(scope.paired),
        limit=limit,
        observed=len(ids),
        blame=ids,
    )
