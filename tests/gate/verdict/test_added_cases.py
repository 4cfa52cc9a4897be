"""[cases] allow_added: any number of added cases, and nothing else."""

import hashlib
import json

from support import GateTest, run, suite

ALLOW = "[cases]\nallow_added = true\n"


class Added(GateTest):
    def edited(self, count, rules):
        """Three old cases, of which some are edited, and two added ones."""
        before = {f"c{i}": {"fingerprint": "a"} for i in range(3)}
        after = before | {f"c{i}": {"fingerprint": "b"} for i in range(count)}
        return self.gate(suite(5), run("111", **before), run("11111", **after), rules)

    def test_any_number_may_be_added_and_the_verdict_says_how_many_fail(self):
        outcome = self.marks("1", "1" * 41 + "0" * 10, ALLOW)
        self.assertVerdict(outcome)
        self.assertEqual(outcome.report["gate"]["new_cases"], 50)
        caveats = outcome.report["gate"]["caveats"]
        self.assertIn({"code": "new_cases_fail", "n": 10, "total": 50}, caveats)

    def test_false_is_the_default(self):
        for rules in (None, "[cases]\nallow_added = false"):
            self.assertRefused(self.marks("1", "11", rules), "c1", "may_change")

    def test_only_true_or_false_will_do(self):
        for value in ("1", '"true"'):
            outcome = self.marks("1", "11", f"[cases]\nallow_added = {value}")
            self.assertRefused(outcome, "cases.allow_added")

    def test_max_new_then_counts_edits_alone(self):
        self.assertRefused(self.edited(1, ALLOW), "(1; limit 0): `c0`.")
        self.assertVerdict(self.edited(0, ALLOW + "max_new = 1"))
        self.assertVerdict(self.edited(1, ALLOW + "max_new = 1"))
        self.assertRefused(self.edited(2, ALLOW + "max_new = 1"), "(2; limit 1): `c0`, `c1`.")

    def test_added_passes_hide_no_drop(self):
        self.assertVerdict(self.marks("11", "10111", ALLOW), "overall.max_drop")

    def test_an_added_critical_case_must_pass(self):
        self.assertVerdict(self.marks("1", "10", ALLOW, c1={"critical": True}), "critical")

    def test_a_case_that_the_candidate_lost_is_refused(self):
        outcome = self.gate(suite(3), run("1"), run("11"), ALLOW)
        self.assertRefused(outcome, "missing from the candidate", "c2")

    def test_a_case_that_a_baseline_of_this_suite_lost_is_refused(self):
        digest = hashlib.sha256(json.dumps(suite(2)).encode()).hexdigest()
        outcome = self.gate(suite(2), run("1") | {"suite_sha256": digest}, run("10"), ALLOW)
        self.assertRefused(outcome, "missing from the baseline", "c1")

    def test_renaming_a_row_does_not_hide_it(self):
        old, new = "id,passed\na,true\nb,true\n", "id,passed\na,true\nc,false\n"
        self.assertRefused(self.gate(None, old, new, ALLOW), "only the baseline has (1): `b`")

    def test_an_added_case_hides_no_number_of_lost_ones(self):
        for lost in ("b", "bc", "bcd"):
            old, new = (
                "id,passed\n" + "".join(f"{i},true\n" for i in f"a{ids}") for ids in (lost, "z")
            )
            outcome = self.gate(None, old, new, "[cases]\nallow_added = true")
            self.assertRefused(outcome, "`b`", "retired")
