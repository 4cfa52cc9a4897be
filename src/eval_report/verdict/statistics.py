"""The statistical tests behind `alpha`."""

import cmath
import math
from bisect import bisect_left
from collections import Counter
from fractions import Fraction
from functools import cache

from eval_report.base.numbers import mean
from eval_report.verdict.records import Outcome

EXACT_SPAN = 1_000  # the paired test is exact while its sum can vary by no more than this


def paired_test(outcomes: Counter[Outcome]) -> tuple[Fraction | float, Fraction | float]:
    """The lower and upper tail of the exact Cochran-Mantel-Haenszel test.

    If nothing changed, a case's passing trials fall to either run by chance, so the candidate's
    share of them is hypergeometric. The statistic is the sum of those shares. At one trial a side
    this is McNemar's test. Trials are taken to be independent.
    """
    observed = 0
    tables: Counter[tuple[int, int, int]] = Counter()
    for outcome, cases in outcomes.items():
        passes = outcome.before + outcome.after
        fewest = max(0, passes - outcome.baseline_trials)
        observed += cases * (outcome.after - fewest)
        tables[passes, outcome.baseline_trials, outcome.candidate_trials] += cases
    shares = [(ways_to_share(*table), cases) for table, cases in tables.items()]
    shares = [(ways, cases) for ways, cases in shares if len(ways) > 1]

    if sum((len(ways) - 1) * cases for ways, cases in shares) > EXACT_SPAN:
        return chance_up_to(observed, shares), 1 - chance_up_to(observed - 1, shares)
    sums = [1]
    for ways, cases in shares:
        for _ in range(cases):
            sums = convolve(sums, ways)
    total = sum(sums)
    return Fraction(sum(sums[: observed + 1]), total), Fraction(sum(sums[observed:]), total)


def standard_score(outcomes: Counter[Outcome]) -> float:
    """How many standard deviations the statistic of `paired_test` is above its expected value.

    It is far quicker than the test, and so serves to choose what is worth testing.
    """
    excess = variance = 0.0
    for outcome, cases in outcomes.items():
        trials = outcome.baseline_trials + outcome.candidate_trials
        rate = (outcome.before + outcome.after) / trials
        both = outcome.baseline_trials * outcome.candidate_trials
        excess += cases * (outcome.after - outcome.candidate_trials * rate)
        variance += cases * rate * (1 - rate) * both / (trials - 1)
    return excess / math.sqrt(variance) if variance else 0


def ways_to_share(passes: int, baseline_trials: int, candidate_trials: int) -> list[int]:
    """In how many ways the candidate can hold each possible number of passes, from the fewest."""
    possible = range(max(0, passes - baseline_trials), min(passes, candidate_trials) + 1)
    return [
        math.comb(candidate_trials, held) * math.comb(baseline_trials, passes - held)
        for held in possible
    ]


def convolve(first: list[int], second: list[int]) -> list[int]:
    sums = [0] * (len(first) + len(second) - 1)
    for shift, weight in enumerate(second):
        for index, ways in enumerate(first, shift):
            sums[index] += ways * weight
    return sums


def chance_up_to(bound: int, shares: list[tuple[list[int], int]]) -> float:
    """P(sum <= bound) to about 1e-9, by Gil-Pelaez's inversion of the characteristic function.

    A normal approximation would be simpler, but is too coarse when one run has many more trials.
    """
    laws, expected, variance = [], 0.0, 0.0
    for ways, cases in shares:
        total = sum(ways)
        law = [count / total for count in ways]
        centre = sum(held * chance for held, chance in enumerate(law))
        laws.append((law, cases))
        expected += cases * centre
        variance += cases * sum(chance * (held - centre) ** 2 for held, chance in enumerate(law))
    spread = math.sqrt(variance)
    if abs(bound - expected) > 8 * spread + 15:
        return float(bound > expected)

    points = 64
    step = min(math.pi, 12 / spread) / points  # past 12 / spread, the function is below 1e-12
    integral = 0.0
    for index in range(points):
        t = step * (index + 0.5)
        wave: complex = 1
        for law, cases in laws:
            wave *= sum(cmath.rect(chance, t * held) for held, chance in enumerate(law)) ** cases
        shifted = wave * cmath.rect(1, -t * (bound + 0.5))
        integral += shifted.imag / (2 * math.sin(t / 2)) * step
    return max(0.0, min(0.5 - integral / math.pi, 1.0))


@cache
def failures_needed(trials: int, flaky: int, alpha: Fraction) -> int:
    """The fewest failures in a row that an unchanged model shows with a chance of at most alpha.

    For each case that looks flaky, at most `false_alarms` cases look steady and then fail that
    often, whatever their true pass rates. Attempts are taken to be independent.
    """

    def is_enough(failures: int) -> bool:
        return (flaky + 1) * false_alarms(trials, failures) <= alpha

    return 1 + bisect_left(range(1, 10**9), True, key=is_enough)


def false_alarms(trials: int, failures: int) -> Fraction | float:
    """The maximum over p of p^n (1-p)^k / (1 - p^n - (1-p)^n), for n trials and k failures."""
    if failures == 1:
        return Fraction(1, trials)  # the limit as p nears 1

    def log_ratio(p: float) -> float:
        looks_flaky = 1 - p**trials - (1 - p) ** trials
        return trials * math.log(p) + failures * math.log1p(-p) - math.log(looks_flaky)

    low, high = 1e-12, 1 - 1e-12
    for _ in range(80):  # the function has one peak, so a ternary search finds it
        third = (high - low) / 3
        if log_ratio(low + third) < log_ratio(high - third):
            low += third
        else:
            high -= third
    return math.exp(log_ratio(low))


def chance_of_rise(changes: list[float]) -> float | None:
    """The one-sided p of Student's paired t-test. It takes the mean to be about normal."""
    error = standard_error(changes)
    return t_tail(mean(changes) / error, len(changes) - 1) if error else None


def standard_error(changes: list[float]) -> float | None:
    """Of the mean change: 0 if all are the same but for rounding, and None if there is only one."""
    count, centre = len(changes), mean(changes)
    if count < 2 or not math.isfinite(centre):
        return None
    if math.isclose(min(changes), max(changes), rel_tol=1e-9):
        return 0
    error = math.dist(changes, [centre] * count) / math.sqrt((count - 1) * count)
    return error if 0 < error < math.inf else None


def t_tail(t: float, freedom: int) -> float:
    """P(T >= t) for Student's distribution."""
    both_tails = incomplete_beta(freedom / (freedom + t * t), freedom / 2, 0.5)
    return both_tails / 2 if t > 0 else 1 - both_tails / 2


def incomplete_beta(x: float, a: float, b: float) -> float:
    """The regularised incomplete beta function, by its continued fraction."""
    if x in (0, 1):
        return x
    if x > (a + 1) / (a + b + 2):  # the fraction converges quickly only below this
        return 1 - incomplete_beta(1 - x, b, a)
    fraction = 1.0
    for m in range(300, -1, -1):  # from the innermost term outward
        even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        fraction = 1 + odd / (1 + even / fraction)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / (a * fraction)
