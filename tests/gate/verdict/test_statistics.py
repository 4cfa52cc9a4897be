"""The paired test and the interval for the change in pass rate."""

import itertools
import math
import random
from collections import Counter
from fractions import Fraction
from unittest import mock

import simulate
from support import GateTest
from support import lone_script as gate


def table(*rows):
    """Rows of (cases, baseline passes, baseline trials, candidate passes, candidate trials)."""
    counted = Counter()
    for cases, *outcome in rows:
        counted[gate.outcome_of(*outcome, False)] += cases
    return counted


def flips(regressed, improved):
    return table((regressed, 1, 1, 0, 1), (improved, 0, 1, 1, 1))


def enumerated(rows):
    """Both tails, from every way to deal each case's trials between the runs."""
    deals = [
        [sum(hand) for hand in itertools.combinations([1] * (k + k2) + [0] * (n + n2 - k - k2), n2)]
        for _, k, n, k2, n2 in rows
    ]
    sums, seen = [sum(choice) for choice in itertools.product(*deals)], sum(row[3] for row in rows)
    return Fraction(sum(s <= seen for s in sums), len(sums)), Fraction(
        sum(s >= seen for s in sums), len(sums)
    )


class Test(GateTest):
    def test_each_run_is_weighed_by_its_own_number_of_trials(self):
        outcomes = table((1, 3, 5, 1, 2))
        self.assertEqual(gate.paired_statistics(outcomes).change, Fraction(1, 2) - Fraction(3, 5))
        # Of the 35 ways to place 3 passes among 7 trials, 10 leave the candidate's 2 without any.
        self.assertAlmostEqual(gate.smallest_p_worse(outcomes), 10 / 35)

    def test_fixed_points_by_hand(self):
        # Five coins all fall one way once in 2^5 times, and either way twice as often.
        self.assertEqual(gate.paired_statistics(flips(5, 0)).p_worse, Fraction(1, 32))
        self.assertEqual(gate.paired_statistics(flips(0, 5)).p_value, Fraction(1, 16))
        # Three coins give at most two heads 7 times in 8. The other tail is 1/2, and is doubled.
        statistics = gate.paired_statistics(flips(1, 2))
        self.assertEqual((statistics.p_worse, statistics.p_value), (Fraction(7, 8), 1))

    def test_fixed_points_from_scipy(self):
        # scipy.stats.binomtest(152, 361, alternative="less"), and binomtest(30, 64)
        self.assertAlmostEqual(gate.paired_statistics(flips(209, 152)).p_worse, 0.00158, 5)
        self.assertAlmostEqual(gate.paired_statistics(flips(34, 30)).p_value, 0.708, 3)

    def test_agrees_with_full_enumeration(self):
        rng = random.Random(1)
        for _ in range(150):
            sizes = [(rng.randint(1, 3), rng.randint(1, 3)) for _ in range(rng.randint(1, 4))]
            rows = [(1, rng.randint(0, n), n, rng.randint(0, n2), n2) for n, n2 in sizes]
            self.assertEqual(gate.paired_test(table(*rows)), enumerated(rows))

    def test_exact_at_a_thousand_changed_cases(self):
        # The chance of at most 470 heads from 1,000 coins, summed from its definition.
        statistics = gate.paired_statistics(flips(530, 470))
        self.assertEqual(
            statistics.p_worse, Fraction(sum(math.comb(1000, k) for k in range(471)), 2**1000)
        )
        self.assertEqual(
            (statistics.exact, gate.paired_statistics(flips(531, 470)).exact), (True, False)
        )

    def test_the_approximation_is_close_even_for_lopsided_trials(self):
        tables = [
            flips(330, 270),
            flips(3, 2),
            flips(400, 0),
            flips(0, 400),
            table((598, 1, 400, 0, 1), (2, 0, 400, 1, 1)),
        ]
        for counted in (*tables, table((90, 2, 3, 1, 2), (70, 1, 3, 1, 2), (9, 3, 3, 0, 2))):
            exact = gate.paired_test(counted)
            with mock.patch.object(gate, "EXACT_SPAN", 0):
                for near, tail in zip(gate.paired_test(counted), exact, strict=True):
                    self.assertAlmostEqual(near, tail, 8)

    def test_the_approximation_is_close_for_many_changed_cases(self):
        ways = [1]
        for k in range(20_000):
            ways.append(ways[-1] * (20_000 - k) // (k + 1))
        for improved in (9_700, 9_850, 10_000, 10_200):
            lower, _ = gate.paired_test(flips(20_000 - improved, improved))
            self.assertAlmostEqual(lower, sum(ways[: improved + 1]) / 2**20_000, 8)

    def test_the_interval_by_hand(self):
        # 2 improved and 1 regressed of 6, and one of each is added:
        # 1/8 +- 1.96 * sqrt((5/8 - 1/64) / 8)
        low, high = self.marks("001111", "110111").report["statistics"]["interval"]
        self.assertEqual((round(low, 4), round(high, 4)), (-0.4159, 0.6659))

    def test_the_interval_has_width_when_nothing_changed_and_stays_in_range(self):
        # One improved and one regressed case are added to 48: 1.96 * sqrt((2/50) / 50)
        statistics = self.marks("1" * 48, "1" * 48).report["statistics"]
        self.assertEqual((statistics["p_value"], round(statistics["interval"][1], 4)), (1, 0.0554))
        self.assertEqual(gate.paired_statistics(flips(3, 0)).interval[0], -1)
        self.assertEqual(gate.paired_statistics(flips(0, 3)).interval[1], 1)

    def test_coverage(self):
        for name, population in simulate.POPULATIONS.items():
            for cases in (6, 50, 500):
                with self.subTest(name, cases=cases):
                    self.assertGreater(simulate.coverage(population, cases, 1, 500), 0.92)

    def test_a_large_p_is_never_called_no_difference(self):
        # Five regressions give p = 2/32, which is over 0.05, and six give 2/64.
        self.assertIn("could be noise", self.marks("11111", "00000").out)
        self.assertIn("likely real", self.marks("111111", "000000").out)

    def test_a_change_far_out_in_a_tail_is_certain(self):
        for cases in (1_001, 2_000, 3_000, 10_000):
            self.assertEqual(gate.paired_test(flips(cases, 0)), (0, 1))
            self.assertEqual(gate.paired_test(flips(0, cases)), (1, 0))

    def test_a_rare_pass_keeps_its_long_tail(self):
        # Each of 1,001 passes falls to the candidate once in 1,000 times, and 11 of them did.
        _, upper = gate.paired_test(table((990, 1, 999, 0, 1), (11, 0, 999, 1, 1)))
        exact = sum(math.comb(1001, k) * 0.001**k * 0.999 ** (1001 - k) for k in range(11, 40))
        self.assertAlmostEqual(upper, exact, 9)


def even_t_tail(t, freedom):
    """Student's tail as the finite series that it is for even degrees of freedom."""
    term, total = 1, 0
    for j in range(1, freedom // 2 + 1):
        total += term
        term *= (2 * j - 1) / (2 * j) * freedom / (freedom + t * t)
    return (1 - total * t / math.sqrt(freedom + t * t)) / 2


class Student(GateTest):
    def test_the_tail_agrees_with_its_closed_forms(self):
        for t in (-4, -0.5, 0, 0.001, 0.5, 1, 1.7, 2.5, 30):
            self.assertAlmostEqual(gate.t_tail(t, 1), 0.5 - math.atan(t) / math.pi, 9)
            for freedom in (2, 4, 30, 2_000):
                self.assertAlmostEqual(gate.t_tail(t, freedom), even_t_tail(t, freedom), 8)

    def test_an_endless_t_leaves_no_tail(self):
        self.assertEqual((gate.t_tail(1e200, 3), gate.t_tail(-1e200, 3)), (0, 1))

    def test_five_changes_by_hand(self):
        # The mean is 0.2 and the squares about it sum to 0.1, so the error is sqrt(0.1 / 20).
        # With four degrees of freedom, 2.5% lies above 2.7764451.
        changes, error = [0, 0.1, 0.2, 0.3, 0.4], math.sqrt(0.005)
        self.assertAlmostEqual(gate.paired_t_test(changes), even_t_tail(0.2 / error, 4))
        low, high = gate.change_interval(gate.Movement(0, 0.2, dict(enumerate(changes)), []))
        self.assertAlmostEqual(low, 0.2 - 2.7764451 * error)
        self.assertAlmostEqual(high, 0.2 + 2.7764451 * error)

    def test_a_spread_that_no_float_can_hold_gives_no_p(self):
        for changes in ([5e-324, 0, 0, 0, 0], [1.7e308, -1.7e308], [math.inf, math.inf]):
            self.assertIsNone(gate.standard_error(changes), changes)
            self.assertIsNone(gate.paired_t_test(changes), changes)


class FailuresNeeded(GateTest):
    def test_false_alarms_by_hand(self):
        # At three trials the fraction is p^2 (1-p)^(k-1) / 3, which peaks at p = 2 / (k + 1).
        self.assertEqual(gate.false_alarms(3, 1), Fraction(1, 3))
        for k in (2, 3, 50):
            p = 2 / (k + 1)
            self.assertAlmostEqual(gate.false_alarms(3, k), p**2 * (1 - p) ** (k - 1) / 3, 12)

    def test_each_flaky_case_adds_its_false_alarms(self):
        for flaky, k in ((0, 1), (1, 1), (2, 2), (12, 2), (13, 3)):  # 1/3 for k = 1, 4/81 for 2
            self.assertEqual(gate.failures_needed(3, flaky, Fraction(2, 3)), k, flaky)
