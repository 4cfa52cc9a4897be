"""The intervals and p-values that are only shown."""

from fractions import Fraction

import simulate
from support import GateTest, lone_script

from gate.verdict_support import count_outcomes, flips


class PassRate(GateTest):
    def test_each_run_is_weighed_by_its_own_number_of_trials(self):
        outcomes = count_outcomes((1, 3, 5, 1, 2))
        self.assertEqual(
            lone_script.paired_statistics(outcomes).change, Fraction(1, 2) - Fraction(3, 5)
        )
        # Of the 35 ways to place 3 passes among 7 trials, 10 leave the candidate's 2 without any.
        self.assertAlmostEqual(lone_script.smallest_p_worse(outcomes), 10 / 35)

    def test_the_interval_matches_a_worked_example(self):
        # 2 improved and 1 regressed of 6, and one of each is added:
        # 1/8 +- 1.96 * sqrt((5/8 - 1/64) / 8)
        low, high = self.marks("001111", "110111").report["statistics"]["interval"]
        self.assertEqual((round(low, 4), round(high, 4)), (-0.4159, 0.6659))

    def test_the_interval_has_width_when_nothing_changed_and_stays_in_range(self):
        # One improved and one regressed case are added to 48: 1.96 * sqrt((2/50) / 50)
        statistics = self.marks("1" * 48, "1" * 48).report["statistics"]
        self.assertEqual((statistics["p_value"], round(statistics["interval"][1], 4)), (1, 0.0554))
        self.assertEqual(lone_script.paired_statistics(flips(3, 0)).interval[0], -1)
        self.assertEqual(lone_script.paired_statistics(flips(0, 3)).interval[1], 1)

    def test_coverage_of_the_interval_is_above_92_percent(self):
        for name, population in simulate.POPULATIONS.items():
            for cases in (6, 50, 500):
                with self.subTest(name, cases=cases):
                    self.assertGreater(simulate.coverage(population, cases, 1, 500), 0.92)

    def test_a_change_is_called_likely_real_only_if_p_is_at_most_5_percent(self):
        # Five regressions give p = 2/32, which is over 0.05, and six give 2/64.
        self.assertIn("could be noise", self.marks("11111", "00000").out)
        self.assertIn("likely real", self.marks("111111", "000000").out)
