"""Whether a verdict rests on errors or on waivers, and which cases to rerun."""

from support import run, scored, suite

from gate.steady_support import SteadyTest
from gate.verdict_support import RETRIES, RuleTest, waiver


class Waivers(RuleTest):
    def test_a_pass_that_rests_on_a_waiver_says_so(self):
        outcome = self.marks("111", "101", waiver("c1") + waiver("c2"))
        self.assertVerdict(outcome)
        self.assertEqual(
            outcome.report["overall"], {"count": 3, "baseline_passed": 3, "candidate_passed": 2}
        )
        self.assertIs(outcome.report["gate"]["rests_on_waivers"], True)
        self.assertIn("only because of `c1` (`fix in review`)", outcome.out)
        for marks in ("111", "000"):
            self.assertIs(
                self.marks("111", marks, waiver("c1")).report["gate"]["rests_on_waivers"], False
            )

    def test_a_pass_can_rest_on_the_waiver_of_a_case_that_is_not_blamed(self):
        rules = '[scores.s]\nbetter = "higher"\nmax_worsening = "10%"\n' + waiver("c1")
        outcome = self.gate(
            suite(), scored(10, -10), scored(9, -10), rules
        )  # with c1, 10% of the mean is 0
        self.assertVerdict(outcome)
        self.assertIs(outcome.report["gate"]["rests_on_waivers"], True)


class CasesToRerun(SteadyTest):
    def test_a_lost_score_is_retried_and_a_worse_one_is_not(self):
        rules = RETRIES + '[scores.s]\nbetter = "lower"\nmax_worsening = 0'
        for other, suspects in ((5, "c0\n"), (6, None)):
            new = scored(None, 5, 5, other, marks="e111")
            outcome = self.gate(suite(4), scored(5, 5, 5, 5), new, rules)
            self.assertEqual((outcome.code, self.suspects_file(outcome)), (1, suspects))
            self.assertIs(outcome.report["gate"]["rests_on_errors"], bool(suspects))

    def test_a_waived_error_is_not_retried(self):
        waiver = '[[waivers]]\nid = "c0"\nreason = "x"\nexpires = 2099-01-01'
        outcome = self.gate(suite(8), run("1" * 8), run("ee111111"), RETRIES + waiver)
        self.assertEqual(self.suspects_file(outcome), "c1\n")
