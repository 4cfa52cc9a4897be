"""The paired test, the t-test and the steady rule's number of failures."""

import itertools
import math
import random
from fractions import Fraction
from unittest import mock

from support import GateTest, lone_script

from gate.verdict_support import count_outcomes, flips


def enumerated(rows):
    """Compute both tails from every way to deal each case's trials between the runs."""
    deals = [
        [sum(hand) for hand in itertools.combinations([1] * (k + k2) + [0] * (n + n2 - k - k2), n2)]
        for _, k, n, k2, n2 in rows
    ]
    sums, seen = [sum(choice) for choice in itertools.product(*deals)], sum(row[3] for row in rows)
    return Fraction(sum(s <= seen for s in sums), len(sums)), Fraction(
        sum(s >= seen for s in sums), len(sums)
    )


def even_t_tail(t, freedom):
    """Student's tail as the finite series that it is for even degrees of freedom."""
    term, total = 1, 0
    for j in range(1, freedom // 2 + 1):
        total += term
        term *= (2 * j - 1) / (2 * j) * freedom / (freedom + t * t)
    return (1 - total * t / math.sqrt(freedom + t * t)) / 2


class PairedTest(GateTest):
    def test_p_values_match_worked_examples(self):
        # Five coins all fall one way once in 2^5 times, and either way twice as often.
        self.assertEqual(lone_script.paired_statistics(flips(5, 0)).p_worse, Fraction(1, 32))
        self.assertEqual(lone_script.paired_statistics(flips(0, 5)).p_value, Fraction(1, 16))
        # Three coins give at most two heads 7 times in 8. The other tail is 1/2, and is doubled.
        statistics = lone_script.paired_statistics(flips(1, 2))
        self.assertEqual((statistics.p_worse, statistics.p_value), (Fraction(7, 8), 1))

    def test_p_values_match_scipy(self):
        # scipy.stats.binomtest(152, 361, alternative="less"), and binomtest(30, 64)
        self.assertAlmostEqual(lone_script.paired_statistics(flips(209, 152)).p_worse, 0.00158, 5)
        self.assertAlmostEqual(lone_script.paired_statistics(flips(34, 30)).p_value, 0.708, 3)

    def test_p_values_agree_with_full_enumeration(self):
        rng = random.Random(1)
        for _ in range(150):
            sizes = [(rng.randint(1, 3), rng.randint(1, 3)) for _ in range(rng.randint(1, 4))]
            rows = [(1, rng.randint(0, n), n, rng.randint(0, n2), n2) for n, n2 in sizes]
            self.assertEqual(lone_script.paired_test(count_outcomes(*rows)), enumerated(rows))

    def test_p_values_are_exact_up_to_a_thousand_changed_cases(self):
        # The chance of at most 470 heads from 1,000 coins, summed from its definition.
        statistics = lone_script.paired_statistics(flips(530, 470))
        self.assertEqual(
            statistics.p_worse, Fraction(sum(math.comb(1000, k) for k in range(471)), 2**1000)
        )
        self.assertEqual(
            (statistics.exact, lone_script.paired_statistics(flips(531, 470)).exact), (True, False)
        )

    def test_the_approximation_is_close_even_for_lopsided_trials(self):
        tables = [
            flips(330, 270),
            flips(3, 2),
            flips(400, 0),
            flips(0, 400),
            count_outcomes((598, 1, 400, 0, 1), (2, 0, 400, 1, 1)),
        ]
        for counted in (
            *tables,
            count_outcomes((90, 2, 3, 1, 2), (70, 1, 3, 1, 2), (9, 3, 3, 0, 2)),
        ):
            exact = lone_script.paired_test(counted)
            with mock.patch.object(lone_script, "EXACT_SPAN", 0):
                for near, tail in zip(lone_script.paired_test(counted), exact, strict=True):
                    self.assertAlmostEqual(near, tail, 8)

    def test_the_approximation_is_close_for_many_changed_cases(self):
        ways = [1]
        for k in range(20_000):
            ways.append(ways[-1] * (20_000 - k) // (k + 1))
        for improved in (9_700, 9_850, 10_000, 10_200):
            lower, _ = lone_script.paired_test(flips(20_000 - improved, improved))
            self.assertAlmostEqual(lower, sum(ways[: improved + 1]) / 2**20_000, 8)

    def test_a_change_far_out_in_a_tail_is_certain(self):
        for cases in (1_001, 2_000, 3_000, 10_000):
            self.assertEqual(lone_script.paired_test(flips(cases, 0)), (0, 1))
            self.assertEqual(lone_script.paired_test(flips(0, cases)), (1, 0))

    def test_a_rare_pass_keeps_its_long_tail(self):
        # Each of 1,001 passes falls to the candidate once in 1,000 times, and 11 of them did.
        _, upper = lone_script.paired_test(count_outcomes((990, 1, 999, 0, 1), (11, 0, 999, 1, 1)))
        exact = sum(math.comb(1001, k) * 0.001**k * 0.999 ** (1001 - k) for k in range(11, 40))
        self.assertAlmostEqual(upper, exact, 9)


class Student(GateTest):
    def test_the_tail_agrees_with_its_closed_forms(self):
        for t in (-4, -0.5, 0, 0.001, 0.5, 1, 1.7, 2.5, 30):
            self.assertAlmostEqual(lone_script.t_tail(t, 1), 0.5 - math.atan(t) / math.pi, 9)
            for freedom in (2, 4, 30, 2_000):
                self.assertAlmostEqual(lone_script.t_tail(t, freedom), even_t_tail(t, freedom), 8)

    def test_a_huge_t_has_a_tail_of_0_or_1(self):
        self.assertEqual((lone_script.t_tail(1e200, 3), lone_script.t_tail(-1e200, 3)), (0, 1))

    def test_the_t_test_and_its_interval_match_a_worked_example(self):
        # The mean is 0.2 and the squares about it sum to 0.1, so the error is sqrt(0.1 / 20).
        # With four degrees of freedom, 2.5% lies above 2.7764451.
        changes, error = [0, 0.1, 0.2, 0.3, 0.4], math.sqrt(0.005)
        self.assertAlmostEqual(lone_script.paired_t_test(changes), even_t_tail(0.2 / error, 4))
        low, high = lone_script.change_interval(
            lone_script.Movement(0, 0.2, dict(enumerate(changes)), [])
        )
        self.assertAlmostEqual(low, 0.2 - 2.7764451 * error)
        self.assertAlmostEqual(high, 0.2 + 2.7764451 * error)

    def test_a_spread_that_no_float_can_hold_gives_no_p(self):
        for changes in ([5e-324, 0, 0, 0, 0], [1.7e308, -1.7e308], [math.inf, math.inf]):
            self.assertIsNone(lone_script.standard_error(changes), changes)
            self.assertIsNone(lone_script.paired_t_test(changes), changes)


class FailuresNeeded(GateTest):
    def test_false_alarms_match_the_closed_form_at_three_trials(self):
        # At three trials the fraction is p^2 (1-p)^(k-1) / 3, which peaks at p = 2 / (k + 1).
        self.assertEqual(lone_script.false_alarms(3, 1), Fraction(1, 3))
        for k in (2, 3, 50):
            p = 2 / (k + 1)
            self.assertAlmostEqual(
                lone_script.false_alarms(3, k), p**2 * (1 - p) ** (k - 1) / 3, 12
            )

    def test_each_flaky_case_adds_its_false_alarms(self):
        for flaky, k in ((0, 1), (1, 1), (2, 2), (12, 2), (13, 3)):  # 1/3 for k = 1, 4/81 for 2
            self.assertEqual(lone_script.failures_needed(3, flaky, Fraction(2, 3)), k, flaky)
