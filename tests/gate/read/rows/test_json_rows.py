"""Where the rows are in a script's JSON, and when the gate must ask."""

import json

from support import lines, run, suite

from gate.rows_support import HALF, RowsTest, fields, graded, table


def keyed(rows):
    return {row["id"]: {"passed": row["passed"]} for row in rows}


class Containers(RowsTest):
    def test_the_rows_are_found(self):
        shapes = {
            "an array": lambda rows: rows,
            "JSON Lines": lambda rows: lines(*rows),
            "lines between a header and a summary": lambda rows: lines(
                {"model": "m"}, *rows, {"type": "summary", "total": 3}
            ),
            "beside a summary": lambda rows: {"summary": {"passed": 2}, "tests": rows},
            "beside a suite's name": lambda rows: {"suite": "smoke", "results": rows},
            "beside totals by slice": lambda rows: {
                "by_category": table(category="xy", accuracy=[0.5, 1]),
                "results": rows,
            },
            "deep": lambda rows: {"data": {"eval": {"per_sample": rows}}},
            "under a key with dots": lambda rows: {"model-4.1": {"rows": rows}},
            "keyed by ID": keyed,
            "keyed by ID under a key": lambda rows: {"model": "m", "cases": keyed(rows)},
            "a list beside a keyed object": lambda rows: {"was": keyed(graded("00")), "now": rows},
            "columns and data": lambda rows: {
                "columns": ["id", "passed"],
                "data": [list(row.values()) for row in rows],
            },
            "a list for each column": lambda rows: {
                name: [row[name] for row in rows] for name in rows[0]
            },
            "rows with lists of their own": lambda rows: [
                row | {"contexts": table(id="xy", score=[0.1, 0.2])} for row in rows
            ],
        }
        for name, shape in shapes.items():
            with self.subTest(name):
                self.assertRegressed(self.compare(shape(graded("110")), shape(graded("100"))), "b")

    def test_a_file_of_one_line_is_one_row(self):
        for rest in ({}, {"question": "Why?", "contexts": [{"id": "doc", "score": 0.4}]}):
            old, new = (lines(graded(mark)[0] | rest) for mark in "10")
            self.assertRegressed(self.compare(old, new), "a")

    def test_rows_with_a_list_of_metrics_are_still_the_rows(self):
        rows = table(id="ab", score=[1, 0], metrics=[[{"name": "f1", "score": 1}]] * 2)
        self.assertEqual(self.ids(self.read(rows, *HALF)), ["a", "b"])

    def test_two_lists_are_a_question(self):
        old, new = ({"failures": graded("0"), "cases": graded(marks)} for marks in ("011", "001"))
        refusal = self.compare(old, new)
        self.assertRefused(refusal, "rows=failures`: rows: 1", "rows=cases`: rows: 3")
        self.assertRegressed(self.paste(refusal, path="cases"), "b")

    def test_a_list_of_runs_is_not_a_list_of_cases(self):
        old, new = (
            [{"name": name, "accuracy": 0.5, "results": graded(marks)} for name in "xy"]
            for marks in ("110", "100")
        )
        self.assertRegressed(self.paste(self.compare(old, new), path="-1.results"), "b")

    def test_a_failing_group_does_not_hide_its_cases(self):
        old, new = (
            {"groups": [{"name": name, "passed": False, "tests": graded(marks)} for name in "xy"]}
            for marks in ("110", "100")
        )
        self.assertRefused(self.compare(old, new), "tests", "--field rows=")

    def test_lists_that_are_parts_of_one_run_are_offered_together(self):
        for shape in (
            lambda rows: {"model": "m", "tags": ["x"], "math": rows[:2], "code": rows[2:]},
            lambda rows: {"suites": [{"tests": rows[:2]}, {"tests": rows[2:]}]},
        ):
            refusal = self.compare(shape(graded("111")), shape(graded("110")))
            self.assertRegressed(self.paste(refusal), "c")

    def test_a_rows_group_is_a_field(self):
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

    def test_an_empty_list_is_not_replaced_by_another(self):
        new = {"results": [], "previous": graded("11")}
        self.assertRefused(self.compare({"results": graded("11")}, new), "no cases")

    def test_totals_alone_are_refused(self):
        for content in (
            {"model": "m", "accuracy": 0.8, "passed": 4},
            {"billing": {"accuracy": 0.8, "n": 5}, "account": {"accuracy": 0.7, "n": 10}},
        ):
            self.assertRefused(self.read(content), "totals")


class Values(RowsTest):
    def test_paths(self):
        for row, path in (
            ({"check": {"good": False}}, "check.good"),
            ({"outputs.f1.good": False}, "outputs.f1.good"),
            ({"v1.2": {"check.good": False}}, "v1.2.check.good"),
            ({"checks": [{"good": True}, {"good": False}]}, "checks.1.good"),
        ):
            with self.subTest(path):
                outcome = self.read([{"id": "a"} | row], *fields(f"passed={path}", "rows=."))
                self.assertEqual(self.passes(outcome), "0")

    def test_a_list_of_named_scores_goes_by_name_and_not_by_order(self):
        old = table(id="a", scores=[table(name=["f1", "tone"], value=[1, 0])])
        new = table(id="a", scores=[table(name=["tone", "f1"], value=[1, 0])])
        self.assertRegressed(self.compare(old, new, "--scorer=scores.f1.value", "--pass-at=1"), "a")

    def test_a_score_may_be_written_as_text(self):
        old, new = (table(id="ab", score=["0.9", value]) for value in ("0.9", "0.1"))
        self.assertRegressed(self.paste(self.compare(old, new), score="score", mark=0.5), "b")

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

    def test_nesting(self):
        def nested(depth):
            return f'[{{"id": "a", "passed": true, "output": {"[" * depth}{"]" * depth}}}]'

        self.assertVerdict(self.read(nested(100)))
        self.assertVerdict(self.read('{"a":' * 100 + json.dumps(graded("1")) + "}" * 100))
        self.assertRefused(self.read(nested(1_000_000)), "nested deeper")


class NativeStaysStrict(RowsTest):
    def test_a_native_run_needs_its_suite(self):
        self.assertRefused(self.read(run()), "needs its suite")
        self.assertRefused(self.read(run(), *fields("rows=results")), "needs its suite")

    def test_fields_do_not_loosen_its_labels(self):
        new = run(c0={"passed": "false"})
        self.assertRefused(self.gate(suite(), run(), new, None, *fields("passed=passed")), "false")

    def test_rows_take_a_suite_once_fields_are_given(self):
        cases = suite(c0={"id": "a", "critical": True}, c1={"id": "b"})
        old, new = ({"tests": graded(marks)} for marks in ("10", "01"))
        self.assertRefused(self.gate(cases, old, new), "--suite")
        self.assertVerdict(self.gate(cases, old, new, None, *fields("rows=tests")), "critical")
