"""Noise is never worded as a change, and a figure needs no explanation."""

from support import scored, suite

from gate.report_support import above_the_fold
from gate.rows_support import RowsTest, table
from gate.verdict_support import LOWER

ALPHA = "[overall]\nalpha = 0.05"


class NoiseIsAllowed(RowsTest):
    def test_a_drop_beyond_noise_does_not_quote_a_limit_of_0(self):
        outcome = self.marks("1" * 10, "0" * 8 + "11", ALPHA)
        self.assertIn("The pass rate fell 80 points, more than noise would explain", outcome.out)
        self.assertIn("| no more than noise would explain (`alpha` 0.05) |", outcome.text("md"))

    def test_a_limit_above_0_is_still_quoted(self):
        outcome = self.marks("1" * 10, "0" * 8 + "11", ALPHA + "\nmax_drop = 0.1")
        self.assertIn("The pass rate fell 80 points (limit 10)", outcome.out)

    def test_a_score_that_worsened_beyond_noise_does_not_quote_a_limit_of_0(self):
        rules = LOWER + "max_worsening = 0\nalpha = 0.05"
        outcome = self.gate(suite(8), scored(*[5] * 8), scored(*[7, 9] * 4), rules)
        self.assertIn("the mean went from 5 to 8, more than noise would explain", outcome.out)


class Totals(RowsTest):
    def test_a_fractional_count_of_passes_is_given_as_a_rate(self):
        outcome = self.marks(["11", "11"], ["11", "10"])
        self.assertIn("Passed: 100% → 75% on 2 cases", outcome.text("md"))
        self.assertIn("25 points (100% → 75% on 2 cases)", outcome.text("md"))

    def test_flaky_cases_that_passed_by_chance_are_not_counted_as_improved(self):
        outcome = self.marks(["11011", "10111", "11111"], ["1", "1", "1"], ALPHA)
        self.assertIn("Passed: 86.7% → 100% on 3 cases (could be noise)\n", outcome.text("md"))

    def test_flaky_cases_are_counted_as_improved_if_the_change_is_likely_real(self):
        outcome = self.marks(["10000"] * 10, ["11111"] * 10, ALPHA)
        self.assertIn("10 improved, 0 regressed (likely real)", outcome.out)


class UnlimitedLatency(RowsTest):
    def said(self, latencies):
        old, new = (
            table(id="abc", passed=[True, True, False], latency_ms=values)
            for values in ([1000] * 3, latencies)
        )
        return above_the_fold(self.compare(old, new))

    def test_a_small_shift_of_every_case_is_not_mentioned(self):
        self.assertNotIn("latency", self.said([1050, 1051, 1052]))

    def test_a_large_shift_is_mentioned(self):
        self.assertIn("`latency_ms` 1,000 → 1,501", self.said([1500, 1501, 1502]))
