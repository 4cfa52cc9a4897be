"""The gate's own statistics against SciPy's, which only this test needs."""

import math
import unittest
from collections import Counter
from fractions import Fraction

import numpy
from scipy import optimize, stats
from support import GateTest, scored, suite
from support import lone_script as gate

SIZES = (2, 3, 4, 5, 10, 30, 100, 1_000, 10_000, 100_000, 1_000_000)


def false_alarms(trials, failures):
    """The greatest p^n (1-p)^k / (1 - p^n - (1-p)^n): found on a grid, then refined."""

    def ratio(p):
        return p**trials * (1 - p) ** failures / (1 - p**trials - (1 - p) ** trials)

    grid = numpy.linspace(1e-7, 1 - 1e-7, 2001)
    peak = int(ratio(grid).argmax())
    bounds = grid[max(peak - 1, 0)], grid[min(peak + 1, len(grid) - 1)]
    return -optimize.minimize_scalar(
        lambda p: -ratio(p), bounds=bounds, options={"xatol": 1e-12}
    ).fun


class AgainstSciPy(GateTest):
    def assertClose(self, found, expected, tolerance=1e-7):
        self.assertTrue(
            math.isclose(found, expected, rel_tol=tolerance, abs_tol=1e-300), (found, expected)
        )

    def test_the_tail_of_t(self):
        sizes = (0, 0.001, 0.5, 1, 1.7, 1.73, 1.75, 1.96, 3, 6, 12, 37, 1e3, 1e8, 1e16, 1e100)
        for cases in SIZES:
            for t in (*sizes, *(-size for size in sizes)):
                with self.subTest(cases=cases, t=t):
                    self.assertClose(gate.t_tail(t, cases - 1), stats.t.sf(t, cases - 1))

    def test_the_t_test_and_its_interval(self):
        rng = numpy.random.default_rng(1)
        for cases in SIZES:
            for t, scale in ((0, 1), (-2, 1e-6), (30, 1e6)):
                with self.subTest(cases=cases, t=t):
                    changes = scale * rng.normal(t / math.sqrt(cases), 1, cases)
                    for sign, side in ((1, "greater"), (-1, "less")):
                        p = gate.paired_t_test((sign * changes).tolist())
                        self.assertClose(p, stats.ttest_1samp(changes, 0, alternative=side).pvalue)
                    interval = stats.ttest_1samp(changes, 0).confidence_interval()
                    moved = gate.Movement(0, 0, dict(enumerate(changes.tolist())), [])
                    for bound, expected in zip(gate.change_interval(moved), interval, strict=True):
                        self.assertClose(bound, expected)

    def test_the_figures_in_a_report(self):
        rng = numpy.random.default_rng(2)
        for cases in (2, 7, 300):
            for better, side in (("higher", "less"), ("lower", "greater")):
                old, new = rng.random((2, cases)).round(3).tolist()
                rules = f'[scores.s]\nbetter = "{better}"\nmax_worsening = 0\nalpha = 0.05'
                outcome = self.gate(suite(cases), scored(*old), scored(*new), rules)
                p_worse = stats.ttest_rel(new, old, alternative=side).pvalue
                self.assertClose(outcome.rule("scores.max_worsening", "s")["p_worse"], p_worse)
                low, high = outcome.report["scores"]["s"]["interval"]
                interval = stats.ttest_rel(new, old).confidence_interval()
                self.assertClose(low, interval.low)
                self.assertClose(high, interval.high)

    def test_failures_needed_is_the_least_that_keeps_to_alpha(self):
        for trials in (3, 4, 5, 7, 10, 30, 100, 1000):
            for flaky in (0, 1, 5, 30, 300, 10_000, 999_999):
                for alpha in ("0.45", "0.05", "0.02", "0.0003"):
                    with self.subTest(trials=trials, flaky=flaky, alpha=alpha):
                        k = gate.failures_needed(trials, flaky, Fraction(alpha))
                        allowed = float(alpha) / (flaky + 1)
                        self.assertLessEqual(false_alarms(trials, k), allowed * (1 + 1e-8))
                        if k > 1:
                            self.assertGreater(false_alarms(trials, k - 1), allowed)

    def test_the_paired_test_at_one_trial_a_side_is_the_binomial_test(self):
        fell, rose = gate.outcome_of(1, 1, 0, 1, False), gate.outcome_of(0, 1, 1, 1, False)
        for regressed, improved in ((5, 0), (34, 30), (209, 152), (50_300, 49_700)):
            found = gate.paired_statistics(Counter({fell: regressed, rose: improved}))
            for p, side in ((found.p_worse, "less"), (found.p_value, "two-sided")):
                expected = stats.binomtest(improved, regressed + improved, alternative=side)
                self.assertAlmostEqual(float(p), expected.pvalue, 8)


if __name__ == "__main__":
    unittest.main()
