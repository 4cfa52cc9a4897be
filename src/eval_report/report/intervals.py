"""Compute the intervals and p-values that are only shown. None of them affects the verdict."""

import math
from collections import Counter
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from eval_report.base.numbers import mean
from eval_report.verdict.records import Movement, Outcome
from eval_report.verdict.statistics import paired_test, standard_error, t_tail


class Statistics(NamedTuple):
    """The paired test and the interval, for the change in pass rate."""

    cases: int
    changed: int  # how many cases have another pass rate in the candidate
    change: Fraction
    interval: tuple[float, float]
    p_worse: Fraction | float  # one-sided, for a fall
    p_value: Fraction | float  # two-sided
    exact: bool  # the p-values are exact fractions


Z_95 = 1.959963984540054  # the normal distribution has 2.5% above this


def paired_statistics(outcomes: Counter[Outcome]) -> Statistics:
    """Return the mean change in the pass rate, with its interval and p-values.

    See `paired_test` and `paired_interval` for the methods and their assumptions. The two-sided
    p-value is twice the smaller tail.
    """
    total = squares = Fraction(0)
    changed = 0
    for outcome, cases in outcomes.items():
        before = Fraction(outcome.before, outcome.baseline_trials)
        after = Fraction(outcome.after, outcome.candidate_trials)
        total += cases * (after - before)
        squares += cases * (after - before) ** 2
        if after != before:
            changed += cases
    lower, upper = paired_test(outcomes)
    return Statistics(
        cases=outcomes.total(),
        changed=changed,
        change=total / outcomes.total(),
        interval=paired_interval(outcomes.total(), total, squares),
        p_worse=lower,
        p_value=min(2 * lower, 2 * upper, 1),
        exact=isinstance(lower, Fraction),
    )


def paired_interval(cases: int, total: Fraction, squares: Fraction) -> tuple[float, float]:
    """Return a 95% interval for the mean change, from the sums of the changes and their squares.

    The method is the Wald interval after adding one improved and one regressed case, so that it has
    width even if nothing changed. With one trial in each run, that is Bonett and Price's adjusted
    interval. It assumes that the cases are a random sample.
    """
    count = cases + 2
    centre = total / count
    variance = (squares + 2) / count - centre**2
    half = Z_95 * math.sqrt(variance / count)
    return max(-1.0, float(centre) - half), min(1.0, float(centre) + half)


def smallest_p_worse(outcomes: Counter[Outcome]) -> float:
    """Return the p-value that `paired_test` would give a candidate that failed every trial.

    It is the hypergeometric chance that all the passes fall to the baseline, if trials are
    independent. An `alpha` below it could never block.
    """
    chance = 1.0
    for outcome, cases in outcomes.items():
        in_baseline = math.comb(outcome.baseline_trials, outcome.before)
        anywhere = math.comb(outcome.baseline_trials + outcome.candidate_trials, outcome.before)
        chance *= (in_baseline / anywhere) ** cases
    return chance


def change_interval(moved: Movement) -> tuple[float, float] | None:
    """Return the 95% paired t interval for the change in a score's mean, or None if it has none.

    It assumes that the cases are independent and that their mean change is about normal. For a
    geometric mean, it is computed on the logarithms and converted back to the score's units.
    """
    changes = moved.log_changes or list(moved.changes.values())
    error = standard_error(changes)
    if error is None:
        return None
    low, high = min(changes), max(changes)
    if error:
        half = t_quantile_95(len(changes) - 1) * error
        low, high = mean(changes) - half, mean(changes) + half
    if moved.log_changes:
        low, high = (float(moved.baseline) * math.expm1(min(end, 700)) for end in (low, high))
    return low, high


@cache
def t_quantile_95(degrees: int) -> float:
    """Return the 97.5th percentile of Student's t distribution, found by bisection."""
    low, high = 1.9, 13.0
    for _ in range(45):
        middle = (low + high) / 2
        if t_tail(middle, degrees) > 0.025:
            low = middle
        else:
            high = middle
    return low
