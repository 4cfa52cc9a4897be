"""Running a suite that is a CSV file."""

import csv
import io
import json

from runner.support import REPLAY, RunnerTest

CONVERSATION = [{"role": "user", "content": "Hello"}]


class CsvSuite(RunnerTest):
    def write_sheet(self, *rows, header=("id", "prompt", "expected", "check")):
        """Put a CSV file in the suite's place. Its content tells its format."""
        text = io.StringIO()
        csv.writer(text).writerows([header, *([f"c{i}", *row] for i, row in enumerate(rows))])
        self.write(self.home / "suite.jsonl", text.getvalue())
        self.configure(REPLAY, "contains")

    def test_a_cell_is_json_only_where_its_check_needs_a_list_or_an_object(self):
        cases = [
            ("q", '{"a":1}', "exact", '{"a":1}'),
            ("q", "[12]", "regex", "2"),
            ("q", "[1]", "contains", "See [1]."),
            ("q", '["a", "b"]', "contains", "b a"),
            ("q", "a\nb", "", "b a"),
            ("q", '{"a":1}', "fields", '{"b": 2, "a": 1}'),
            (json.dumps(CONVERSATION), "[]", "tool_calls", "Hello."),
        ]
        self.write_sheet(*(case[:3] for case in cases))
        self.record(*(case[3] for case in cases))
        self.assertEqual(self.passes(), [True] * 7)
        self.use_new_out()
        self.record('{"a": 1}', "3", "1", "a", "b", '{"a": 2}', "")
        self.assertEqual(self.passes(), [False] * 7)

    def test_a_case_has_the_same_fingerprint_in_csv_and_in_json(self):
        self.record("a b")
        self.write_sheet((json.dumps(CONVERSATION), "a\nb", ""))
        (from_csv,) = self.results()
        self.use_new_out()
        self.write_suite({"prompt": CONVERSATION, "expected": ["a", "b"]})
        self.assertEqual(self.results(), [from_csv])

    def test_a_blank_answer_or_broken_json_is_refused_with_its_case(self):
        self.record("ok")
        for row, fragment in (
            (("q", " ", ""), "`c0` has no usable `expected`"),
            (("q", "", "exact"), "`c0` has no usable `expected`"),
            (("q", "{“a”：1}", "fields"), "is not valid JSON"),
            (("q", '["a"，"b"]', ""), "is not valid JSON"),
            (('[{"role": "user"', "a", ""), "is not valid JSON"),
        ):
            self.write_sheet(row)
            self.assertStopped(self.invoke(), fragment, "c0")

    def test_other_columns_are_named_once_and_reach_the_grader(self):
        self.write_sheet(("q", "yes"), ("q", "no"), header=("id", "question", "备注"))
        grader = "print(json.dumps({'passed': case['metadata']['备注'] == 'yes'}))"
        self.grade_with(grader, "a", "a")
        said = self.invoke().out
        self.assertEqual(said.count("are metadata, which no built-in check reads: `备注`"), 1)
        self.assertIn("Passed: 1/2. Errors: 0.", said)
