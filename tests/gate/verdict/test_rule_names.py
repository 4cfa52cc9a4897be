"""A rule that names nothing is refused, so that a typo cannot turn it off."""

from support import GateTest

from gate.tool_files import ToolTest


class UnknownNames(ToolTest):
    def test_a_rule_that_names_no_case_slice_or_score_is_refused(self):
        for rules in (
            '[critical]\nids = ["gone"]',
            '[critical]\nslices = ["gone"]',
            "[slices.gone]\nmax_drop = 0",
            '[scores.gone]\nbetter = "higher"\nmax_worsening = 0',
            '[scores.gone]\nbetter = "higher"\nmin = 0',
        ):
            with self.subTest(rules):
                self.assertRefused(self.marks("1", "1", rules), "`gone` matches nothing")


class Wildcard(GateTest):
    def test_a_rule_for_every_slice_needs_a_slice(self):
        self.assertRefused(
            self.marks("1", "1", '[slices."*"]\nmax_drop = 0'), "`*` matches nothing"
        )
