"""Dotted paths reach any value of a JSON file."""

from gate.rows_support import RowsTest, fields, graded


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
