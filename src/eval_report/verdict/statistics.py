"""Compute the statistical tests behind `alpha`."""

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
    """Return the one-sided p-values for a fall and for a rise in the pass rate.

    The method is the exact Cochran-Mantel-Haenszel test, with each case as a stratum. If nothing
    changed, a case's passing trials fall to either run by chance, so the number in the candidate is
    hypergeometric. The statistic is the sum of those numbers over the cases. With one trial in each
    run, this is McNemar's exact test.

    It assumes that all trials are independent. The result is an exact fraction up to EXACT_SPAN,
    and a float that is good to about 1e-9 beyond it.
    """
    observed = 0
    margins: Counter[tuple[int, int, int]] = Counter()
    for outcome, cases in outcomes.items():
        passes = outcome.before + outcome.after
        fewest = max(0, passes - outcome.baseline_trials)
        observed += cases * (outcome.after - fewest)
        margins[passes, outcome.baseline_trials, outcome.candidate_trials] += cases
    distributions = [(hypergeometric_weights(*margin), cases) for margin, cases in margins.items()]
    distributions = [(ways, cases) for ways, cases in distributions if len(ways) > 1]

    if sum((len(ways) - 1) * cases for ways, cases in distributions) > EXACT_SPAN:
        return approximate_cdf(observed, distributions), 1 - approximate_cdf(
            observed - 1, distributions
        )
    sums = [1]
    for ways, cases in distributions:
        for _ in range(cases):
            sums = convolve(sums, ways)
    total = sum(sums)
    return Fraction(sum(sums[: observed + 1]), total), Fraction(sum(sums[observed:]), total)


def standard_score(outcomes: Counter[Outcome]) -> float:
    """Return the z-score of the statistic of `paired_test`, or 0 if it cannot vary.

    It uses the hypergeometric mean and variance of each case, and assumes independent trials. It is
    far quicker than the test, so it serves to choose what is worth testing.
    """
    excess = variance = 0.0
    for outcome, cases in outcomes.items():
        trials = outcome.baseline_trials + outcome.candidate_trials
        rate = (outcome.before + outcome.after) / trials
        both = outcome.baseline_trials * outcome.candidate_trials
        excess += cases * (outcome.after - outcome.candidate_trials * rate)
        variance += cases * rate * (1 - rate) * both / (trials - 1)
    return excess / math.sqrt(variance) if variance else 0


def hypergeometric_weights(passes: int, baseline_trials: int, candidate_trials: int) -> list[int]:
    """Count the ways for the candidate to get each possible number of a case's passes.

    These are the weights of a hypergeometric distribution, from the fewest passes to the most.
    """
    possible = range(max(0, passes - baseline_trials), min(passes, candidate_trials) + 1)
    return [
        math.comb(candidate_trials, held) * math.comb(baseline_trials, passes - held)
        for held in possible
    ]


def convolve(first: list[int], second: list[int]) -> list[int]:
    """Return the weights of the sum of two independent counts, given the weights of each."""
    sums = [0] * (len(first) + len(second) - 1)
    for shift, weight in enumerate(second):
        for index, ways in enumerate(first, shift):
            sums[index] += ways * weight
    return sums


def approximate_cdf(bound: int, distributions: list[tuple[list[int], int]]) -> float:
    """Return P(sum <= bound) to about 1e-9, for a sum of independent counts.

    Each distribution is a list of weights, with the number of cases that have it. The method is
    Gil-Pelaez's inversion of the characteristic function, integrated by the midpoint rule. A normal
    approximation would be simpler, but is too coarse when one run has many more trials.
    """
    probabilities, expected, variance = [], 0.0, 0.0
    for ways, cases in distributions:
        total = sum(ways)
        chances = [count / total for count in ways]
        centre = sum(held * chance for held, chance in enumerate(chances))
        probabilities.append((chances, cases))
        expected += cases * centre
        variance += cases * sum(
            chance * (held - centre) ** 2 for held, chance in enumerate(chances)
        )
    spread = math.sqrt(variance)
    if abs(bound - expected) > 8 * spread + 15:
        return float(bound > expected)

    points = 64
    step = min(math.pi, 12 / spread) / points  # past 12 / spread, the function is below 1e-12
    integral = 0.0
    for index in range(points):
        t = step * (index + 0.5)
        characteristic: complex = 1
        for chances, cases in probabilities:
            characteristic *= (
                sum(cmath.rect(chance, t * held) for held, chance in enumerate(chances)) ** cases
            )
        shifted = characteristic * cmath.rect(1, -t * (bound + 0.5))
        integral += shifted.imag / (2 * math.sin(t / 2)) * step
    return max(0.0, min(0.5 - integral / math.pi, 1.0))


@cache
def failures_needed(trials: int, flaky: int, alpha: Fraction) -> int:
    """Return how many failures in a row it takes to call a steady case broken.

    It is the smallest number that an unchanged model reaches, in any case, with a chance of at most
    `alpha`. The method is a union bound: for each case that looks flaky, at most `false_alarms`
    cases are expected to look steady and then fail that often, whatever their true pass rates. One
    is added to the number of flaky cases, since a baseline may show none by luck. It assumes that
    all trials are independent.
    """

    def is_enough(failures: int) -> bool:
        return (flaky + 1) * false_alarms(trials, failures) <= alpha

    return 1 + bisect_left(range(1, 10**9), True, key=is_enough)


def false_alarms(trials: int, failures: int) -> Fraction | float:
    """Return the most false alarms to expect for each case that looks flaky.

    A case with a true pass rate p passes all n baseline trials and then fails k times with a chance
    of p^n (1-p)^k. It looks flaky with a chance of 1 - p^n - (1-p)^n. This is the maximum of their
    ratio over p. It assumes that trials are independent.
    """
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


def chance_of_only_failures(passes: int, trials: int, failures: int) -> Fraction:
    """Return the chance that an unchanged case with this history now fails so often in a row.

    It is the p-value of Fisher's exact test, for the history against those failures. It assumes
    that all trials are independent.
    """
    failed = trials - passes
    return Fraction(math.comb(failed + failures, failures), math.comb(trials + failures, failures))


def paired_t_test(changes: list[float]) -> float | None:
    """Return the one-sided p-value for a mean change above 0, by Student's paired t-test.

    It assumes that the cases are independent and that their mean change is about normal. Return
    None if the changes have no spread that can be measured.
    """
    error = standard_error(changes)
    return t_tail(mean(changes) / error, len(changes) - 1) if error else None


def standard_error(changes: list[float]) -> float | None:
    """Return the standard error of the mean change, from the sample standard deviation.

    It assumes independent cases. Return 0 if the changes are equal but for rounding, and None if
    there is only one change or a float cannot hold the result.
    """
    count, centre = len(changes), mean(changes)
    if count < 2 or not math.isfinite(centre):
        return None
    if math.isclose(min(changes), max(changes), rel_tol=1e-9):
        return 0
    error = math.dist(changes, [centre] * count) / math.sqrt((count - 1) * count)
    return error if 0 < error < math.inf else None


def t_tail(t: float, degrees: int) -> float:
    """Return P(T >= t) for Student's t distribution with these degrees of freedom."""
    both_tails = incomplete_beta(degrees / (degrees + t * t), degrees / 2, 0.5)
    return both_tails / 2 if t > 0 else 1 - both_tails / 2


def incomplete_beta(x: float, a: float, b: float) -> float:
    """Return the regularised incomplete beta function I_x(a, b), by its continued fraction."""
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
