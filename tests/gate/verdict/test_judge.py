"""Which cases each rule judges, and how waivers leave cases out."""

from support import scored, suite

from gate.tool_files import ALLOW_NEW, ToolTest
from gate.verdict_support import CRITICAL, HIGHER, RuleTest, waiver


class CasesJudged(ToolTest):
    def test_each_rule_says_how_many_cases_it_judged(self):
        # c0 has no graded baseline, c1 is waived, c4 is unscored, and c5 is new.
        cases = suite(
            6, c0={"slice": "a", "critical": True}, c2={"slice": "a"}, c5={"critical": True}
        )
        old, new = scored(None, 1, 1, 1, None, marks="e1111"), scored(1, 1, 1, 1, None, 1)
        rules = f"""
            {ALLOW_NEW}
            [overall]
            min_pass_rate = 0.5
            max_regressions = 0
            [slices.a]
            max_drop = 0
            min_pass_rate = 0.5
            {HIGHER}max_worsening = 0
            min = 0.5
            {waiver("c1")}"""
        outcome = self.gate(cases, old, new, rules)
        self.assertVerdict(outcome)
        self.assertEqual(
            {rule["rule"]: rule["judged"] for rule in outcome.report["gate"]["rules"]},
            {
                "critical": 2,
                "overall.max_drop": 3,
                "overall.min_pass_rate": 4,
                "overall.max_regressions": 3,
                "slices.max_drop": 1,
                "slices.min_pass_rate": 2,
                "scores.max_worsening": 2,
                "scores.min": 4,
                "scores.max_unscored": 2,
            },
        )

    def test_waiving_all_but_the_baselines_outages_leaves_nothing_to_compare(self):
        self.assertRefused(self.marks("e1", "00", waiver("c1")), "No case is left")


class Waivers(RuleTest):
    def test_a_waiver_holds_through_its_last_day(self):
        def gate(day):
            return self.marks("10", "10", waiver("c1", day), c1=CRITICAL)

        self.assertBlocksOnlyPast(gate, "critical", '"2027-01-16"', "2027-01-15", "2027-01-14")
        self.assertEqual(gate("2027-01-14").notices["waiver_expired"]["ids"], ["c1"])

    def test_a_waived_gain_hides_no_loss(self):
        self.assertVerdict(self.marks("10", "01", waiver("c1")), "overall.max_drop")
        self.assertVerdict(
            self.marks("111110", "000001", "[overall]\nalpha = 0.05\n" + waiver("c5")),
            "overall.max_drop",
        )

    def test_a_waiver_leaves_its_case_out_of_limits_on_scores(self):
        rules = '[scores.s]\nbetter = "higher"\nmax_worsening = 0\n' + waiver("c1")
        self.assertVerdict(self.gate(suite(), scored(1, 4), scored(1, 1), rules))
        self.assertRefused(
            self.gate(suite(), scored(None, 4), scored(None, 1), rules), "on both sides"
        )

    def test_waiving_every_case_is_refused(self):
        self.assertRefused(self.marks("1", "0", waiver("c0")), "No case is left")
