"""The checks that compare plain text."""

from runner.grading.support import CheckTest, call, calls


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
