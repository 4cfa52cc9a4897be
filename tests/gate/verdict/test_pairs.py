"""How cases are paired and counted, and what errors and skips do to a pair."""

from support import GateTest

from gate.tool_files import DROP, ToolTest, junit
from gate.verdict_support import SKIP


class Errors(GateTest):
    def test_an_error_in_the_baseline_does_not_offset_a_regression(self):
        outcome = self.marks("1e1", "011")
        self.assertVerdict(outcome, "overall.max_drop")
        self.assertEqual(
            outcome.report["overall"], {"count": 3, "baseline_passed": 2, "candidate_passed": 2}
        )
        self.assertEqual(
            (outcome.report["gate"]["overall_drop"], outcome.report["statistics"]["count"]),
            (False, 2),
        )
        self.assertEqual(outcome.notices["baseline_errors"]["ids"], ["c1"])
        self.assertVerdict(self.marks("1e 11", "11 11"))

    def test_an_errored_trial_is_left_out_of_its_case(self):
        outcome = self.marks("1e 11", "10 11", "[overall]\nmax_drop = 0.25\nmax_regressions = 0")
        self.assertVerdict(outcome, "overall.max_regressions")
        self.assertEqual(
            (outcome.rule("overall.max_drop")["observed"], outcome.changed("regressed")), (0.25, [])
        )
        self.assertEqual(self.marks("1e 11", "10 11").rule("overall.max_drop")["cases"], ["c0"])

    def test_floors_and_the_critical_rule_see_a_case_that_errored_in_the_baseline(self):
        outcome = self.marks("1e", "10", "[overall]\nmin_pass_rate = 0.6", c1={"critical": True})
        self.assertVerdict(outcome, "critical", "overall.min_pass_rate")

    def test_errors_in_the_candidate_are_failures(self):
        outcome = self.marks("11", "1e")
        self.assertVerdict(outcome, "overall.max_drop")
        self.assertEqual(outcome.notices["candidate_errors"]["ids"], ["c1"])


class Counting(GateTest):
    def test_a_case_is_worth_the_share_of_its_trials(self):
        report = self.marks("10 11 00 10", "1100 1110 0001 0000").report
        self.assertEqual(
            report["overall"], {"count": 4, "baseline_passed": 2, "candidate_passed": 1.5}
        )
        self.assertEqual(
            [case["change"] for case in report["cases"]],
            ["unchanged", "regressed", "improved", "regressed"],
        )
        side = report["cases"][1]["candidate"]
        self.assertEqual(
            (side["passed"], side["passed_trials"], len(side["trials"])), (False, 3, 4)
        )
        self.assertIs(type(report["overall"]["baseline_passed"]), int)

    def test_a_slice_is_counted_once_for_a_case(self):
        report = self.marks(
            "11", "10", c0={"slice": "a", "tags": ["a", "b"]}, c1={"tags": ["b"]}
        ).report
        counts = {name: tuple(total.values()) for name, total in report["slices"].items()}
        self.assertEqual(counts, {"a": (1, 1, 1), "b": (2, 2, 1)})


class Skips(ToolTest):
    def test_a_skip_in_the_baseline_does_not_offset_a_regression(self):
        self.assertVerdict(self.pair(junit(SKIP, ""), junit("", "<failure/>")), DROP)
