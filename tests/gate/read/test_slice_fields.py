"""Slices of two fields that share a value."""

from gate.rows_support import RowsTest, fields, table

FLAGS = fields("slice=risk", "slice=effort")


def rows(marks, effort=("low", "high", "mid")):
    passed = [mark == "1" for mark in marks]
    return table(id="abc", risk=["high", "none", "none"], effort=effort, passed=passed)


class SharedValues(RowsTest):
    def test_only_a_shared_value_is_named_with_its_field(self):
        slices = self.report(self.read(rows("111"), *FLAGS))["slices"]
        self.assertEqual(sorted(slices), ["effort=high", "low", "mid", "none", "risk=high"])

    def test_a_gain_in_one_field_hides_no_loss_in_the_other(self):
        outcome = self.compare(rows("101"), rows("011"), *FLAGS, rules='[slices."*"]\nmax_drop = 0')
        self.assertEqual(outcome.rule("slices.max_drop", "risk=high")["cases"], ["a"])

    def test_a_bare_shared_value_in_the_rules_is_refused(self):
        for rules in ('[critical]\nslices = ["High"]', "[slices.high]\nmax_drop = 0"):
            outcome = self.read(rows("111"), *FLAGS, rules=rules)
            self.assertRefused(outcome, "`risk=high`, `effort=high`")

    def test_the_full_name_works_whether_or_not_the_value_is_shared(self):
        rules = '[critical]\nslices = ["risk=high"]\n[slices."risk=high"]\nmin_pass_rate = 1'
        for effort in (("low", "high", "mid"), ("low", "low", "mid")):
            self.assertVerdict(self.read(rows("101", effort), *FLAGS, rules=rules))
            outcome = self.read(rows("011", effort), *FLAGS, rules=rules)
            self.assertVerdict(outcome, "critical", "slices.min_pass_rate")

    def test_a_stored_pattern_still_covers_the_value_in_both_fields(self):
        outcome = self.read(rows("000"), *FLAGS, rules='[critical]\nslices = ["hi*"]')
        self.assertEqual(self.report(outcome)["gate"]["critical_failures"], ["a", "b"])

    def test_two_fields_that_give_a_value_to_the_same_cases_make_one_slice(self):
        outcome = self.read(rows("111", ("high", "x", "x")), *FLAGS)
        self.assertIn("high", self.report(outcome)["slices"])
