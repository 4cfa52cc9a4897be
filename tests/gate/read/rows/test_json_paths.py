"""Dotted paths reach any value of a JSON file."""

from gate.rows_support import RowsTest, fields, graded, table


class Paths(RowsTest):
    def test_a_path_reaches_nested_fields_dotted_keys_and_list_items(self):
        for row, path in (
            ({"check": {"good": False}}, "check.good"),
            ({"outputs.f1.good": False}, "outputs.f1.good"),
            ({"v1.2": {"check.good": False}}, "v1.2.check.good"),
            ({"checks": [{"good": True}, {"good": False}]}, "checks.1.good"),
        ):
            with self.subTest(path):
                outcome = self.read([{"id": "a"} | row], *fields(f"passed={path}", "rows=."))
                self.assertEqual(self.passes(outcome), "0")

    def test_the_last_of_appended_runs_can_be_named(self):
        old = {"runs": [{"results": graded("11")}]}
        new = {"runs": [*old["runs"], {"results": graded("10")}]}
        self.assertRefused(self.compare(old, new), "runs.0.results", "runs.1.results")
        self.assertRegressed(self.compare(old, new, *fields("rows=runs.-1.results")), "b")
        self.assertRefused(self.compare(old, new, *fields("rows=runs.-2.results")), "no rows")


class EveryItem(RowsTest):
    def rows(self, *lists):
        checks = [[{"pass": mark} for mark in marks] for marks in lists]
        return table(id="abcd"[: len(lists)], checks=checks)

    def test_a_row_passes_only_if_every_item_does(self):
        rows = self.rows([True, True], [True, False], [False, None])
        outcome = self.read(rows, "--field=passed=checks.*.pass")
        self.assertEqual(self.passes(outcome), "100")
        self.assertEqual(outcome.report["runs"]["candidate"]["errors"], 0)

    def test_an_empty_list_and_an_item_with_no_grade_are_errors(self):
        rows = self.rows([True], [True], [], [True, None])
        outcome = self.read(rows, "--field=passed=checks.*.pass")
        self.assertEqual(self.passes(outcome), "1100")
        self.assertEqual(outcome.report["runs"]["candidate"]["errors"], 2)

    def test_the_list_may_be_json_in_a_csv_cell(self):
        text = 'id,checks\na,"[{""pass"": true}]"\nb,"[{""pass"": true}, {""pass"": false}]"\n'
        self.assertEqual(self.passes(self.read(text, "--field=passed=checks.*.pass")), "10")

    def test_a_star_also_stands_for_every_key_of_an_object(self):
        rows = table(id="ab", checks=[{"x": {"ok": 1}}, {"x": {"ok": 1}, "y": {"ok": 0}}])
        self.assertEqual(self.passes(self.read(rows, "--field=passed=checks.*.ok")), "10")

    def test_one_items_error_is_the_rows(self):
        checks = [[{"error": None}, {"error": None}], [{"error": None}, {"error": "down"}]]
        rows = table(id="ab", passed=[True, False], checks=checks)
        for flag in ("--field=error=checks.*.error", "--field=error_when=checks.*.error=*"):
            self.assertEqual(self.report(self.read(rows, flag))["runs"]["candidate"]["errors"], 1)
