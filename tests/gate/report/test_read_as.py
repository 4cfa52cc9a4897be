"""Every report says what makes a trial pass."""

from gate.tool_files import ToolTest, inspect_log, junit
from gate.verdict_support import LOWER


class PassCondition(ToolTest):
    OLD, NEW = inspect_log(0.1, 0.5), inspect_log(0.1, 0.6)

    def test_every_report_says_what_decides_a_case(self):
        for outcome, words in (
            (self.pair(self.OLD, self.NEW, LOWER, "--pass-at=0.5"), "≤ 0.5"),
            (self.pair(self.OLD, self.NEW, None, "--pass-at=0.5"), "≥ 0.5"),
            (self.marks("1", "1"), "passed"),
            (self.pair(junit(""), junit("")), "no failure, error or skip"),
        ):
            for text in (outcome.out, outcome.text("md"), outcome.text("html")):
                self.assertRegex(text, f"pass condition: .*{words}")
