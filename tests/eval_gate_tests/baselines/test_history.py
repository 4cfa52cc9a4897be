"""What a check is given of each case's history."""

import unittest

from eval_gate.baselines.listing import case_line
from eval_gate_tests.shared import Branch


class CountsAtACommit(unittest.TestCase):
    def setUp(self):
        self.branch = Branch()
        self.branch.raised(*["00000 11110"] * 3, *["11111 11110"] * 3, *["00000 11110"] * 2)

    def test_they_start_at_the_last_change_and_end_at_the_commit(self):
        self.assertEqual(self.branch.history.counts_at("k6"), {"c0": (0, 5), "c1": (28, 35)})

    def test_a_later_change_does_not_bring_back_the_failures_before_a_fix(self):
        self.assertEqual(self.branch.history.counts_at("k5")["c0"], (15, 15))

    def test_a_broad_decline_restarts_only_the_cases_that_did_worse(self):
        branch = Branch()
        branch.raised(*[" ".join(["11110"] * 30)] * 3, " ".join(["11110"] * 10 + ["10000"] * 20))
        counts = branch.history.counts_at("k3")
        self.assertEqual((counts["c0"], counts["c29"]), ((16, 20), (1, 5)))
        self.assertEqual(branch.history.counts_at("k2")["c29"], (12, 15))
        self.assertIn("passed 1 of 5 trials since `k3`", case_line(branch.history, "c29", "en"))

    def test_a_commit_that_is_not_in_the_history_has_none(self):
        self.assertEqual(self.branch.history.counts_at("other"), {})
