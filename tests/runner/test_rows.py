"""A trial's row in the run file."""

from runner.grading.support import CheckTest


class Rows(CheckTest):
    def test_only_a_configured_marker_that_expected_lacks_is_scored_as_refused(self):
        (row,) = self.graded("contains", "I cannot tell", "I cannot tell.")
        self.assertEqual((row["passed"], row["scores"]["refused"]), (True, 0))
        rows = self.graded("exact", "x", "I cannot.", "Nope", grading='refusal_markers = ["nope"]')
        self.assertEqual([row["scores"]["refused"] for row in rows], [0, 1])

    def test_a_refusal_that_happens_to_pass_is_scored_as_refused(self):
        (row,) = self.graded("contains", "退款", "抱歉，我无法回答退款问题。")
        self.assertEqual((row["passed"], row["scores"]["refused"]), (True, 1))
        self.assertNotIn("reason", row)
