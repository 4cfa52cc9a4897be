"""JSON rows are read from the named place, and bad values are refused with theirs."""

import json

from gate.rows_support import HALF, RowsTest, fields, graded, table


class Paths(RowsTest):
    def test_the_list_that_a_row_came_from_is_a_field(self):
        suites = [{"name": "x", "tests": graded("11")}, {"name": "y", "tests": graded("10")}]
        outcome = self.read(suites, *fields("rows=*.tests", "id=(group)", "id=id"))
        self.assertEqual(self.ids(outcome), ["x | a", "x | b", "y | a", "y | b"])
        runs = {"plain": graded("11"), "reranked": graded("10")}
        sides = ("--baseline-where=(group)=plain", "--candidate-where=(group)=reranked")
        self.assertRegressed(self.read(runs, *fields("rows=*"), *sides), "b")

    def test_a_slip_in_a_group_is_refused_with_its_place(self):
        runs = {"x": graded("1"), "y": [{"id": "b", "passed": "so-so"}]}
        self.assertRefused(self.read(runs, *fields("rows=*", "passed=passed")), "y[0].passed")
        self.assertRefused(self.read(runs, *fields("rows=*.tests")), "no rows at `*.tests`")

    def test_a_path_with_no_rows_lists_the_choices(self):
        self.assertRefused(self.read({"tests": graded("1")}, *fields("rows=test")), "`tests`")

    def test_naming_two_places_for_the_rows_is_refused(self):
        content = {"x": graded("1"), "y": graded("0")}
        self.assertRefused(self.read(content, *fields("rows=x", "rows=y")), "names several places")


class Values(RowsTest):
    def test_a_bare_nan_is_a_missing_value(self):
        new = table(id="abc", passed=[True, True, float("nan")], score=[4, float("nan"), 2])
        outcome = self.compare(table(id="abc", passed=[True] * 3, score=[4, 9, 2]), new)
        self.assertRegressed(outcome, "c")
        self.assertEqual(outcome.report["runs"]["candidate"]["errors"], 1)
        self.assertEqual(self.means(outcome), {"score": 3})

    def test_bad_json_is_refused_with_its_place(self):
        for text, fragments in {
            '[{"id": "a", "score": 1, "score": 0}]': ("`score` appears twice", "[0]"),
            '[{"id": "a", "score": 1e999}]': ("`1e999`", "[0].score"),
            '[{"id": "a", "score": Infinity}]': ("`Infinity`", "[0].score"),
            '[{"id": "a", "score": 1}, 3]': ("`3`", "[1]"),
            '{"id": "a", "score": 1}\n{"id": "b", "sco': ("cut short", "baseline.json:2"),
            "[]": ("no cases",),
        }.items():
            with self.subTest(text):
                self.assertRefused(self.read(text, *HALF), *fragments)

    def test_deep_nesting_is_read_up_to_a_limit(self):
        def nested(depth):
            return f'[{{"id": "a", "passed": true, "output": {"[" * depth}{"]" * depth}}}]'

        self.assertVerdict(self.read(nested(100)))
        self.assertVerdict(self.read('{"a":' * 100 + json.dumps(graded("1")) + "}" * 100))
        self.assertRefused(self.read(nested(1_000_000)), "nested deeper")

    def test_a_judge_beside_keyed_rows_is_doubted_and_one_within_a_case_is_a_field(self):
        def run(judge):
            return {"x": {key: {"passed": True, "judge": f"{judge}{key}"} for key in "ab"}}

        self.assertVerdict(self.compare(run("x"), run("y")))
        old, new = (run("x") | {"grader": own} for own in "xy")
        self.assertRefused(self.compare(old, new), "`grader`")
