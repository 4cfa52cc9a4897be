"""Where the rows are in a JSON file, and when the gate must ask."""

from support import lines

from gate.rows_support import HALF, RowsTest, fields, graded, table


def keyed(rows):
    return {row["id"]: {"passed": row["passed"]} for row in rows}


class Places(RowsTest):
    def test_the_rows_are_found_in_every_shape_of_file(self):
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

    def test_an_empty_list_is_not_replaced_by_another(self):
        new = {"results": [], "previous": graded("11")}
        self.assertRefused(self.compare({"results": graded("11")}, new), "no cases")

    def test_totals_alone_are_refused(self):
        for content in (
            {"model": "m", "accuracy": 0.8, "passed": 4},
            {"billing": {"accuracy": 0.8, "n": 5}, "account": {"accuracy": 0.7, "n": 10}},
        ):
            self.assertRefused(self.read(content), "totals")

    def test_a_file_that_lists_only_ids_is_refused(self):
        refusal = self.read({"total": 2, "resolved": ["a"], "unresolved": ["b"], "errors": []})
        self.assertRefused(refusal, "lists only IDs", "`resolved`, `unresolved`")
        self.assertRefused(self.read({"tags": ["x"], "results": []}), "no cases")


class Likelihood(RowsTest):
    def test_the_rows_are_what_has_both_a_name_and_a_grade(self):
        others = {"tools": [{"name": "search"}], "timings": [{"ms": 1.5}]}
        for rows in (
            table(question="ab", passed=[True, False]),
            table(name="ab", passed=["pass", "fail"]),
            {"a": {"passed": True}, "b": {"passed": False}},
        ):
            self.assertEqual(
                self.passes(self.read(others | {"x": rows}, *fields("passed=passed"))), "10"
            )
        for scores in ([1, 0], [0.9, 0.1], [True, False]):
            self.assertEqual(
                self.passes(self.read(others | {"x": table(id="ab", score=scores)}, *HALF)), "10"
            )

    def test_a_list_beats_an_object_keyed_by_id(self):
        content = {"by_topic": {"x": {"passed": True}, "y": {"passed": True}}, "x": graded("10")}
        self.assertEqual(self.passes(self.read(content)), "10")

    def test_the_baselines_place_is_not_given_up_for_a_likelier_one(self):
        new = {"x": table(passed=[False]), "y": graded("1")}
        self.assertRefused(self.compare({"x": graded("1")}, new), "rows=x", "rows=y")
        old = {"x": {"a": {"passed": True}}}
        self.assertRefused(self.compare(old, {"x": {}, "y": graded("1")}), "no cases")

    def test_a_run_with_a_task_and_a_verdict_is_not_one_row(self):
        content = {"task": "refunds", "passed": True, "tools": [{"name": "search"}]}
        self.assertEqual(
            self.passes(self.read(content | {"x": table(input="ab", passed=[True, False])})), "10"
        )
        self.assertEqual(self.passes(self.read({"task": "refunds", "x": graded("10")})), "10")
        self.assertEqual(self.passes(self.read({"passed": True, "x": graded("10")})), "10")

    def test_one_row_may_be_named_by_the_user(self):
        for role in ("id", "input"):
            outcome = self.read(lines({"k": "a", "passed": True}), *fields(f"{role}=k"))
            self.assertEqual(self.ids(outcome), ["a"])


class ListsWithinRows(RowsTest):
    def test_a_list_for_each_case_is_offered_as_one_before_the_lists_within_it(self):
        def case(name):
            return [{"eval_id": name, "run_id": 1, "metrics": [{"metric": "f1", "score": 1}]}]

        refusal = self.read({"by_case": {name: case(name) for name in "ab"}})
        self.assertRefused(refusal, "gives:\n    `--field 'rows=by_case.*'`: rows: 2")

    def test_a_rows_own_checks_are_not_taken_for_the_rows(self):
        rows = [{"id": name, "checks": [{"name": "tone", "pass": True}]} for name in "ab"]
        self.assertRefused(self.read(rows), "Fields found:\n    `id`: `a`")
