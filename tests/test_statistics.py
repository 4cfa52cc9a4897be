"""The paired test and the interval for the change in pass rate."""

import itertools
import math
import random
from collections import Counter
from fractions import Fraction
from unittest import mock

import simulate
from support import GateTest
from support import eval_report as gate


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
        self.assertIn("too few changed cases to tell from noise", self.marks("11111", "00000").out)
        self.assertIn("would hardly give such a change", self.marks("111111", "000000").out)
