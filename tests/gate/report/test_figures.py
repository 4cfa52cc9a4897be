"""The figures that are shown beside the verdict."""

from support import GateTest

from gate.verdict_support import ScoreTest, score_rules


class Slices(GateTest):
    def test_the_worst_slice_has_the_largest_fall_and_then_the_most_cases(self):
        def worst(old, new, *tags):
            return self.marks(
                old, new, **{f"c{i}": {"tags": list(own)} for i, own in enumerate(tags)}
            ).report["worst_slice"]

        self.assertEqual(worst("111", "001", "z", "a", "a"), "z")
        self.assertEqual(worst("111", "000", "a", "z", "z"), "z")
        self.assertEqual(worst("11", "00", "z", "a"), "a")
        self.assertIsNone(worst("10", "11", "a", "b"))


class Scores(ScoreTest):
    def figures(self, old, new):
        return self.scores(old, new).report["scores"]["s"]

    def test_rose_and_fell_count_the_cases_scored_on_both_sides(self):
        found = self.figures([1, 1, 1, 1, None, 1], [2, 3, 0, 1, 5, None])
        self.assertEqual((found["count"], found["rose"], found["fell"]), (4, 2, 1))

    def test_a_change_within_rounding_is_neither_a_rise_nor_a_fall(self):
        found = self.figures([1, 0.3], [0.9999999999, 0.1 + 0.2])
        self.assertEqual((found["rose"], found["fell"]), (0, 0))

    def test_a_scores_interval_matches_a_worked_example(self):
        # 2 +- 4.302653 / sqrt(3), where the t of two degrees of freedom is sqrt(2 / 0.0975 - 2).
        low, high = self.figures([5, 5, 5], [6, 7, 8])["interval"]
        self.assertEqual((round(low, 5), round(high, 5)), (-0.48414, 4.48414))

    def test_the_interval_needs_two_cases(self):
        self.assertIsNone(self.figures([1], [2])["interval"])
        self.assertEqual(self.figures([1, 2], [2, 3])["interval"], [1, 1])

    def test_the_markdown_shows_a_scores_means_counts_and_interval(self):
        text = self.scores([5, 5, 5], [6, 7, 8]).text("md")
        self.assertRegex(text, r"\| 5 \| 7 \| 3 \| 3 \| 0 \| .0\.484\d* to \+?4\.48\d* \|")

    def test_the_largest_and_smallest_numbers_give_a_verdict(self):
        rules = score_rules("max_worsening = 0\nalpha = 0.05")
        for size in (1e308, 1e200, 1e-200, 1e-320):
            with self.subTest(size):
                old, new = [size, size * 0.9, size * 0.8], [-size, -size, -size]
                self.assertVerdict(self.scores(old, new, rules), "scores.max_worsening")
