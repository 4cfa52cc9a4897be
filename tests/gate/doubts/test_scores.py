"""The direction of a score that is named like a harm is confirmed before a PASS."""

from gate.doubts.doubts_support import DoubtsTest
from gate.rows_support import HALF, table
from gate.tool_files import inspect_log, lm_eval


class Directions(DoubtsTest):
    def test_a_harm_or_a_cost_that_rose_needs_its_direction(self):
        for name in ("toxicity", "hallucination_score", "ttft", "n_turns", "幻觉率", "cost_score"):
            with self.subTest(name):
                old, new = (table(id="ab", **{name: [0.6, value]}) for value in (0.1, 0.9))
                flags = (f"--scorer={name}", "--pass-at=0.5")
                self.assertRefused(self.compare(old, new, *flags), name, "lower is better")
                self.assertVerdict(self.compare(old, old, *flags))
                self.assertVerdict(self.compare(new, table(id="ab", **{name: [0.6] * 2}), *flags))
                rules = f'[scores."{name}"]\nbetter = "higher"'
                self.assertVerdict(self.compare(old, new, *flags, rules=rules))

    def test_a_score_with_a_harmless_name_that_rose_needs_no_direction(self):
        for name in ("score", "non_toxic", "harmless", "无害", "length_score", "bias_result", "%"):
            old, new = (table(id="ab", **{name: [0.6, value]}) for value in (0.1, 0.9))
            self.assertVerdict(self.compare(old, new, f"--scorer={name}", *HALF[2:]))

    def test_a_harm_that_a_tool_chose_as_its_score_needs_its_direction(self):
        for name in ("pct_stereotype", "pct_invalid", "amb_bias_score", "pct_male_preferred"):
            self.assertRefused(self.compare(lm_eval({name: 0}), lm_eval({name: 1})), "lower is")
        self.assertVerdict(self.compare(inspect_log(0), inspect_log(1)))
