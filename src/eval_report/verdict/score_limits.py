"""Check the limits on a score."""

from fractions import Fraction
from typing import Any

from eval_report.base.numbers import ROUNDING, exceeds, mean, plain_number
from eval_report.base.rules import Allowance
from eval_report.base.score_names import measures_the_call
from eval_report.verdict.records import Finding, Pair, Scope
from eval_report.verdict.series import aggregate_score, movement_of
from eval_report.verdict.statistics import paired_t_test


def check_worsening(scope: Scope, allowance: Allowance) -> Finding | None:
    """Check that a score's mean or percentile got worse by no more than the allowance.

    With `alpha`, a larger change also passes if a paired t-test finds that chance could explain it.
    Where that test cannot be computed, the allowance alone decides.
    """
    percentile = scope.limits.get("percentile")
    moved = movement_of(scope.paired_values, percentile) if scope.paired_values else None
    if moved is None:
        return None
    worse = 1 if scope.limits["better"] == "lower" else -1  # the sign of a change for the worse
    worsening = worse * (moved.candidate - moved.baseline)
    limit = allowance.of(moved.baseline)
    passed = worsening <= limit + ROUNDING * max(abs(moved.baseline), abs(moved.candidate))

    details: dict[str, Any] = {
        "count": len(moved.changes),
        "baseline": moved.baseline,
        "candidate": moved.candidate,
    }
    if allowance.relative:
        details["relative_limit"] = allowance.amount
    if percentile:
        details["percentile"] = percentile
    if "alpha" in scope.limits:
        changes = moved.log_changes or moved.changes.values()
        p_worse = paired_t_test([worse * change for change in changes])
        if p_worse is not None:
            passed = passed or p_worse > scope.limits["alpha"]
            details |= {"alpha": scope.limits["alpha"], "p_worse": p_worse}

    blame = [case_id for case_id, change in moved.changes.items() if worse * change > 0]
    blame.sort(key=lambda case_id: abs(moved.changes[case_id]), reverse=True)
    return Finding(
        passed=passed,
        judged=len(moved.changes),
        limit=limit,
        observed=max(worsening, 0),
        blame=blame,
        amounts=[moved.changes[case_id] for case_id in blame],
        details=details,
    )


def check_case_worsening(scope: Scope, allowance: Allowance) -> Finding | None:
    """Check that no case's mean score got worse by more than the allowance."""
    series = scope.paired_values
    moved = movement_of(series) if series else None
    if not (series and moved):
        return None
    worse = 1 if scope.limits["better"] == "lower" else -1
    limits, excess = {}, {}
    for case_id, change in moved.changes.items():
        before = mean(series.baseline[case_id])
        limits[case_id] = float(allowance.amount) * (abs(before) if allowance.relative else 1)
        rounding = float(ROUNDING) * abs(before)
        excess[case_id] = worse * change - limits[case_id] - rounding
    ranked = sorted(excess, key=lambda case_id: excess[case_id], reverse=True)
    worst = ranked[0]
    blame = [case_id for case_id in ranked if excess[case_id] > 0]
    return Finding(
        passed=not blame,
        judged=len(excess),
        limit=plain_number(limits[worst]),
        observed=plain_number(max(worse * moved.changes[worst], 0)),
        blame=blame,
        amounts=[moved.changes[case_id] for case_id in blame],
        details={"relative_limit": allowance.amount} if allowance.relative else {},
    )


def check_floor(scope: Scope, limit: Fraction) -> Finding | None:
    """Check that the candidate's mean or percentile of a score is at least the limit."""
    return check_bound(scope, limit, sign=-1)


def check_ceiling(scope: Scope, limit: Fraction) -> Finding | None:
    """Check that the candidate's mean or percentile of a score is at most the limit."""
    return check_bound(scope, limit, sign=1)


def check_bound(scope: Scope, limit: Fraction, sign: int) -> Finding | None:
    """Check a ceiling if `sign` is 1, or a floor if it is -1."""
    series = scope.values
    if not (series and series.candidate):
        return None
    percentile = scope.limits.get("percentile")
    observed = aggregate_score(list(series.candidate.values()), series.geometric, percentile)

    worst = {
        case_id: max(sign * value for value in values)
        for case_id, values in series.candidate.items()
    }
    bound = float(sign * limit)
    blame = [case_id for case_id, value in worst.items() if exceeds(value, bound)]
    blame.sort(key=lambda case_id: worst[case_id], reverse=True)
    return Finding(
        passed=not exceeds(sign * observed, sign * limit),
        judged=len(series.candidate),
        limit=limit,
        observed=observed,
        blame=blame,
        amounts=[sign * worst[case_id] for case_id in blame],
        details={"percentile": percentile} if percentile else {},
    )


def check_unscored(scope: Scope, limit: int) -> Finding | None:
    """Check that at most `limit` trials lack a score that the baseline has for their case.

    Without this check, a candidate could raise its mean by leaving its worst cases unscored.
    """
    if not (scope.paired_values and scope.paired_values.baseline):
        return None
    name = str(scope.name)
    scored_before = [pair for pair in scope.paired if pair.case.id in scope.paired_values.baseline]
    unscored = {pair.case.id: unscored_trials(pair, name) for pair in scored_before}
    total = sum(unscored.values())
    return Finding(
        passed=total <= limit,
        judged=len(scope.paired_values.baseline),
        limit=limit,
        observed=total,
        blame=[case_id for case_id, count in unscored.items() if count],
    )


def unscored_trials(pair: Pair, score: str) -> int:
    """Count the candidate's trials of a case that lack a score.

    A cached reply has no time or cost, so it is not counted for such scores.
    """
    unscored = [trial for trial in pair.candidate if score not in (trial.get("scores") or {})]
    return sum(not (trial.get("cached") and measures_the_call(score)) for trial in unscored)
