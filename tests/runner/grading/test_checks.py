"""The checks that compare plain text."""

import json

from runner.grading.support import CheckTest, call, calls
from runner.support import REPLAY


class TextChecks(CheckTest):
    def test_exact_contains_and_regex_pass_only_what_matches_in_letter_case(self):
        self.assertGrades("exact", "Paris", right=[" Paris\n"], wrong=["paris", "In Paris"])
        self.assertGrades("exact", 42, right=["42"], wrong=["42."])
        self.assertGrades("contains", "Paris", right=["In Paris."], wrong=["in paris"])
        self.assertGrades("regex", r"\b4\d\b", right=["it is 42"], wrong=["it is 420"])

    def test_contains_needs_all_of_a_list(self):
        self.assertGrades("contains", ["Paris", 2], right=["2 in Paris"], wrong=["Paris", "2"])
        (row,) = self.graded("contains", ["a", "b", "c"], "b")
        self.assertEqual(row["reason"], "The answer does not contain `a`, `c`.")

    def test_contains_and_regex_search_a_tool_call_if_expected_describes_one(self):
        for check, expected, answer in (
            ("contains", ['"name": "find"'], calls(call("find"))),
            ("regex", "<tool_call>.*find", "<tool_call>find</tool_call>"),
        ):
            self.assertGrades(check, expected, right=[answer], wrong=[calls(call("book"))])


class Forbidden(CheckTest):
    def test_a_forbidden_text_fails_an_answer_that_any_check_would_pass(self):
        cases = [
            ("contains", "ok", "ok 密码"),
            ("regex", "ok", "ok 密码"),
            ("fields", {"a": 1}, json.dumps({"a": 1, "b": "密码"})),  # written with escapes
            ("tool_calls", [call("f")], calls(call("f", text="密码"))),
            ("command", None, "密码"),
            ("judge", None, "密码"),
        ]
        self.record(*(output for _, _, output in cases))
        self.record(*["4"] * len(cases), name="grades.jsonl")
        grader = self.write_program("grade.py", "print(json.dumps({'passed': True}))")
        self.configure(REPLAY, grading=grader, judge='replay = "grades.jsonl"')
        for forbidden, passed in (("口令", True), (["口令", "密码"], False)):
            self.use_new_out()
            self.write_suite(
                *({"check": c, "expected": e, "forbidden": forbidden} for c, e, _ in cases)
            )
            rows = self.results()
            self.assertEqual([row["passed"] for row in rows], [passed] * 6)
            self.assertEqual([row["scores"]["exact_match"] for row in rows[:5]], [passed] * 5)
        for row in rows:
            self.assertIn("contains `密码`, which the case forbids", row["reason"])
