"""The notices that qualify a verdict."""

from support import GateTest, run, suite

from gate.tool_files import ALLOW_NEW, DROP, ToolTest
from gate.verdict_support import RuleTest, sliced, waiver


class Grades(GateTest):
    def test_the_same_output_with_another_grade_gets_a_notice(self):
        outputs = {
            "c0": {"output": "same"},
            "c1": {"output": ""},
            "c3": {"output": "same"},
            "c4": {"output": "same"},
        }
        outcome = self.gate(
            suite(5),
            run("00011", **outputs, c2={"output": "a"}),
            run("1111e", **outputs, c2={"output": "b"}),
        )
        self.assertEqual(outcome.notices["same_output_new_label"]["ids"], ["c0"])
        old, new = (run(f"1{mark}", c1={"output": "same", "fingerprint": mark}) for mark in "01")
        self.assertNotIn("same_output_new_label", self.gate(suite(), old, new, ALLOW_NEW).notices)


class Rules(ToolTest):
    def test_rules_that_can_never_block_get_a_notice(self):
        for rules, code in (
            ("# to do\n", "empty_rules"),
            ("[overall]\nmax_drop = 1", "max_drop_of_1"),
            ("[slices.a]\nmax_drop = 1.0", "max_drop_of_1"),
            ('[slices."*"]\nmax_drop = 1', "max_drop_of_1"),
        ):
            with self.subTest(rules):
                self.assertEqual(list(self.marks("1", "1", rules, **sliced("a")).notices), [code])
        self.assertEqual(self.marks("1", "1", "[overall]\nmax_drop = 0.99").notices, {})


class UnusedWaivers(ToolTest):
    def test_a_waiver_whose_case_is_gone_is_a_notice_and_excuses_nothing(self):
        for expires in ("2020-01-01", "2099-01-01"):
            outcome = self.marks("11", "10", waiver("C1", expires))
            self.assertVerdict(outcome, DROP)
            self.assertEqual(list(outcome.notices), ["unused_waiver"])

    def test_a_waiver_of_a_retired_case_gets_a_notice(self):
        outcome = self.marks("11", "1", '[cases]\nretired = ["c1"]' + waiver("c1"))
        self.assertVerdict(outcome)
        self.assertEqual(outcome.notices["unused_waiver"]["ids"], ["c1"])


class Slices(RuleTest):
    def test_slice_names_that_look_alike_get_a_notice(self):
        names = ["safety", "Safety ", "ＦＡＱ", "faq", "c", "c++"]
        cases = {f"c{i}": {"slice": name} for i, name in enumerate(names)}
        outcome = self.marks("111111", "111111", **cases)
        self.assertEqual(
            outcome.notices["similar_slices"]["names"], ["Safety ", "safety", "faq", "ＦＡＱ"]
        )
        self.assertIn(
            "similar_slices", self.marks("1", "11", "[cases]\nmax_new = 1", **cases).notices
        )
