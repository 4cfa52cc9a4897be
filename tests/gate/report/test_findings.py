"""How a finding is worded."""

from support import EVERYTHING, scored, suite

from gate.report_support import PageTest
from gate.rows_support import RowsTest
from gate.tool_files import ToolTest
from gate.verdict_support import LOWER


class BlamedCases(ToolTest):
    def test_a_broken_limit_names_the_cases_that_moved_the_score_most(self):
        rules = LOWER + "max_worsening = 0"
        outcome = self.gate(suite(3), scored(5, 5, 5), scored(7, 4, 9), rules)
        for text in (outcome.out, outcome.text("md")):
            self.assertIn("`c2` (+4), `c0` (+2)", text)


class RuleRows(RowsTest):
    def test_a_rule_with_nothing_to_check_gets_no_row_and_no_sentence_has_p_worse(self):
        outcome = self.marks("11", "10", "[overall]\nalpha = 0.05")
        for text in (outcome.text("md"), outcome.text("html")):
            self.assertNotRegex(text, r"Critical cases<|Critical cases \||p\\?_worse")
            self.assertIn("could be noise (p = 0.5)", text)


class CasesLeftOut(PageTest):
    def test_a_rule_says_which_cases_of_the_totals_it_leaves_out(self):
        rules = self.page_of(*EVERYTHING).targets["rules"].text
        self.assertIn("70% on 5 cases; without 1 waived", rules)
        self.assertIn("without 1 waived, without 1 that the baseline did not grade", rules)
