"""Collect a score's values in both runs, and measure how its mean or percentile moved."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import chain

from eval_report.base.numbers import exceeds, mean
from eval_report.base.results import Result
from eval_report.verdict.records import Comparison, Movement, Pair, Series


def series_of(pairs: list[Pair], comparison: Comparison) -> dict[str, Series]:
    """Return, by name, the values of every score that either run has for these cases."""
    before = scores_by_name((pair.case.id, pair.baseline) for pair in pairs)
    after = scores_by_name((pair.case.id, pair.candidate) for pair in pairs)
    shards = comparison.baseline.shards + comparison.candidate.shards
    geometric = set.intersection(*(set(shard.scoring.perplexities) for shard in shards))
    return {
        name: Series(baseline=before[name], candidate=after[name], geometric=name in geometric)
        for name in sorted(before.keys() | after.keys())
    }


def scores_by_name(
    cases: Iterable[tuple[str, list[Result]]],
) -> defaultdict[str, dict[str, list[float]]]:
    """Group the trials' scores by the score's name, and then by case ID."""
    values: defaultdict[str, dict[str, list[float]]] = defaultdict(dict)
    for case_id, trials in cases:
        for trial in trials:
            scores = trial.get("scores")
            if scores:
                for name, value in scores.items():
                    values[name].setdefault(case_id, []).append(value)
    return values


def movement_of(series: Series, percentile: Fraction | None = None) -> Movement | None:
    """Return how a score moved, or None if no case has it in both runs."""
    ids = [case_id for case_id in series.baseline if case_id in series.candidate]
    if not ids:
        return None
    before = [series.baseline[case_id] for case_id in ids]
    after = [series.candidate[case_id] for case_id in ids]
    means = list(zip(case_means(before), case_means(after), strict=True))
    changes = [0 if math.isclose(old, new, rel_tol=1e-9) else new - old for old, new in means]
    log_changes = []
    if series.geometric:
        log_changes = [math.log(new) - math.log(old) for old, new in means]
    return Movement(
        baseline=aggregate_score(before, series.geometric, percentile),
        candidate=aggregate_score(after, series.geometric, percentile),
        changes=dict(zip(ids, changes, strict=True)),
        log_changes=log_changes,
    )


def case_means(cases: list[list[float]]) -> list[float]:
    """Return the mean of each case's trials."""
    return [values[0] if len(values) == 1 else mean(values) for values in cases]


def aggregate_score(
    cases: list[list[float]], geometric: bool, percentile: Fraction | None
) -> Fraction:
    """Reduce a score's values, given case by case, to one number.

    With `percentile`, take the nearest-rank percentile of all the trials. Otherwise take the
    arithmetic or geometric mean of the cases' means, so that every case has the same weight.
    """
    if percentile:
        ordered = sorted(chain.from_iterable(cases))
        nearest_rank = math.ceil(percentile / 100 * len(ordered))
        return Fraction(repr(ordered[nearest_rank - 1]))
    if geometric:
        return Fraction(math.exp(mean([math.log(value) for value in case_means(cases)])))

    # Add the decimals as they were written, so that 0.8 minus 0.7 is exactly 0.1.
    by_trials: dict[int, list[float]] = defaultdict(list)
    for values in cases:
        by_trials[len(values)] += values
    total = Fraction(0)
    with localcontext(prec=1000):  # more digits than any sum of floats has
        for trials, values in by_trials.items():
            sums = [Decimal(repr(value)) * times for value, times in Counter(values).items()]
            total += Fraction(sum(sums)) / trials
    return total / len(cases)


def rises_and_falls(moved: Movement) -> tuple[int, int]:
    """Count the cases in which a score rose, and those in which it fell."""
    changes = moved.changes.values()
    return sum([change > 0 for change in changes]), sum([change < 0 for change in changes])


def direction_of_change(moved: Movement) -> int:
    """Return 1 if a score rose, -1 if it fell, and 0 if it moved by no more than rounding."""
    return exceeds(moved.candidate, moved.baseline) - exceeds(moved.baseline, moved.candidate)
