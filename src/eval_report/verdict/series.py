"""A score's values in both runs, and how its mean or percentile moved."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import chain

from eval_report.base.numbers import mean
from eval_report.base.results import Result
from eval_report.verdict.records import Comparison, Movement, Pair, Series


def series_of(pairs: list[Pair], comparison: Comparison) -> dict[str, Series]:
    """The values of every score that either run has for these cases."""
    before = scores_by_name((pair.case.id, pair.baseline) for pair in pairs)
    after = scores_by_name((pair.case.id, pair.candidate) for pair in pairs)
    shards = comparison.baseline.shards + comparison.candidate.shards
    geometric = set.intersection(*(set(shard.perplexities) for shard in shards))
    return {
        name: Series(baseline=before[name], candidate=after[name], geometric=name in geometric)
        for name in sorted(before.keys() | after.keys())
    }


def scores_by_name(
    cases: Iterable[tuple[str, list[Result]]],
) -> defaultdict[str, dict[str, list[float]]]:
    values: defaultdict[str, dict[str, list[float]]] = defaultdict(dict)
    for case_id, trials in cases:
        for trial in trials:
            scores = trial.get("scores")
            if scores:
                for name, value in scores.items():
                    values[name].setdefault(case_id, []).append(value)
    return values


def movement_of(series: Series, percentile: Fraction | None = None) -> Movement | None:
    """How a score moved, or None if no case has it in both runs."""
    ids = [case_id for case_id in series.baseline if case_id in series.candidate]
    if not ids:
        return None
    before = [series.baseline[case_id] for case_id in ids]
    after = [series.candidate[case_id] for case_id in ids]
    means = list(zip(case_means(before), case_means(after), strict=True))
    changes = [0 if math.isclose(old, new, rel_tol=1e-9) else new - old for old, new in means]
    return Movement(
        baseline=figure_of(before, series.geometric, percentile),
        candidate=figure_of(after, series.geometric, percentile),
        changes=dict(zip(ids, changes, strict=True)),
        log_changes=[math.log(new) - math.log(old) for old, new in means if series.geometric],
    )


def case_means(cases: list[list[float]]) -> list[float]:
    return [values[0] if len(values) == 1 else mean(values) for values in cases]


def figure_of(cases: list[list[float]], geometric: bool, percentile: Fraction | None) -> Fraction:
    """One figure for a score: the mean of the cases' means, or a percentile of all the trials."""
    if percentile:
        ordered = sorted(chain.from_iterable(cases))
        nearest_rank = math.ceil(percentile / 100 * len(ordered))
        return Fraction(repr(ordered[nearest_rank - 1]))
    if geometric:
        return Fraction(math.exp(mean([math.log(value) for value in case_means(cases)])))

    # The decimals are taken as written, so that 0.8 less 0.7 is exactly 0.1.
    by_trials: dict[int, list[float]] = defaultdict(list)
    for values in cases:
        by_trials[len(values)] += values
    total = Fraction(0)
    with localcontext(prec=1000):  # more digits than any sum of floats has
        for trials, values in by_trials.items():
            sums = [Decimal(repr(value)) * times for value, times in Counter(values).items()]
            total += Fraction(sum(sums)) / trials
    return total / len(cases)
