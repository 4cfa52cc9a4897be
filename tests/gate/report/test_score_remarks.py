"""Scores that moved are mentioned, even if no limit is set on them."""

from support import scored, suite

from gate.report_support import above_the_fold
from gate.rows_support import HALF, RowsTest, table


class Scores(RowsTest):
    def said(self, old, new, rules=None, **cases):
        outcome = self.gate(suite(len(new), **cases), scored(*old), scored(*new), rules)
        return above_the_fold(outcome).partition("Scores: ")[2].strip()

    def test_a_score_with_no_limit_is_mentioned_only_if_its_interval_excludes_0(self):
        self.assertEqual(self.said([10, 10, 10], [50, 51, 52]), "`s` ×5.1")
        self.assertEqual(self.said([10, 10, 10], [8, 8.1, 7.9]), "`s` 10 → 8")
        self.assertEqual(self.said([10, 10, 10], [1, 10, 30]), "")
        self.assertEqual(self.said([10] * 3, [8] * 3, '[scores.s]\nbetter = "higher"\nmin = 1'), "")

    def test_a_score_that_only_one_run_has_is_mentioned(self):
        self.assertEqual(self.said([1], [None]), "`s` only in one run (Baseline)")
        self.assertEqual(self.said([None], [1]), "`s` only in one run (Candidate)")

    def test_a_slice_in_which_a_score_fell_is_mentioned_though_the_mean_held(self):
        cases = {f"c{i}": {"slice": "a" if i < 3 else "b"} for i in range(9)}
        old, new = [0.8] * 9, [0.4, 0.5, 0.3, *[1] * 6]
        self.assertEqual(self.said(old, new, **cases), "`s` -0.4 in `a`")
        self.assertEqual(self.said(old, [0.7, 0.7, 0.7, *[0.85] * 6], **cases), "")
        self.assertEqual(self.said(old, [0.1, 0.8, 0.8, *[0.9] * 6], **cases), "")

    def test_a_pass_field_that_a_score_overrode_is_mentioned(self):
        outcome = self.read(table(id="ab", passed=[True, False], score=[1, 1]), *HALF)
        self.assertIn("`pass_at` decides, not `passed`", above_the_fold(outcome))
