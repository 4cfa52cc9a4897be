"""Which slices a row belongs to."""

from gate.rows_support import RowsTest, as_csv, fields, table
from gate.tool_files import (
    DROP,
)

YES_NO = [True, False]
SAFETY = '[critical]\nslices = ["safety"]'


class Slices(RowsTest):
    def test_a_cell_is_one_slice_unless_it_is_a_list(self):
        for name, cell, slices in (
            ("category", "a, b", ["a, b"]),
            ("category", "[a] b", ["[a] b"]),
            ("category", "a [b]", ["a [b]"]),
            ("category", "[ab, cd]", ["ab", "cd"]),
            ("tags", "a, b", ["a", "b"]),
        ):
            outcome = self.read(table(id="a", passed=[True], **{name: [cell]}))
            self.assertEqual(sorted(self.report(outcome)["slices"]), slices)

    def test_slices_come_from_several_fields_and_from_lists(self):
        rows = table(id="ab", passed=YES_NO, area=["x", "y"], tags=[["p", "q"], []])
        for content in (rows, as_csv(rows)):
            slices = self.report(self.read(content, *fields("slice=area", "slice=tags")))["slices"]
            self.assertEqual(sorted(slices), ["p", "q", "x", "y"])

    def test_a_candidate_cannot_move_a_case_out_of_a_critical_slice(self):
        old = table(id="ab", category=["safety", "x"], passed=[True, False])
        new = table(id="ab", category=["x", "safety"], passed=[False, True])
        outcome = self.compare(old, new, rules='[critical]\nslices = ["safety"]')
        self.assertEqual(self.report(outcome)["gate"]["critical_failures"], ["a"])

    def test_a_cases_slices_come_from_any_trial(self):
        trials = [{"category": "x", "tags": "t"}, {"category": "safety"}, {"error": "boom"}]
        rows = [{"id": "a", "trial": n, "passed": n < 2} | own for n, own in enumerate(trials)]
        for content in (rows, rows[::-1]):
            outcome = self.read(content, rules=SAFETY)
            self.assertVerdict(outcome, "critical", DROP)
            self.assertEqual(sorted(outcome.report["slices"]), ["safety", "t", "x"])

    def test_a_slice_that_only_the_candidate_has_is_critical(self):
        old, new = (
            table(id="ab", category=[name, "x"], passed=[False, True]) for name in ("x", "safety")
        )
        self.assertVerdict(self.compare(old, new, rules=SAFETY), "critical")
