"""Input past a limit is refused for that cause, before the work that it would take."""

from unittest import mock

from support import lone_script, run, suite

from gate.rows_support import RowsTest, as_csv, graded, table


class Sizes(RowsTest):
    def test_too_long_an_id_and_too_many_trials_are_refused(self):
        self.assertVerdict(self.read(f"id,passed\n{'x' * 1000},true\n"))
        self.assertRefused(self.read(f"id,passed\n{'x' * 1001},true\n"), "limit of 1,000")
        many = "id,passed\n" + "a,true\n" * 1001
        self.assertRefused(self.read(many, "--repeats"), "1,001 trials", "limit of 1,000")

    def test_too_many_fields_are_refused(self):
        wide = {"id": "a", "passed": True, "x": 1, "y": 1}
        with mock.patch.object(lone_script, "MAX_FIELDS", 4):
            for content in ([wide], "id,passed,x,y\na,1,1,1"):
                self.assertVerdict(self.read(content))
            for content in (
                [wide | {"z": 1}],
                [wide | {"y": {"z": 1}}],
                "id,passed,x,y,z\na,1,1,1,1",
            ):
                self.assertRefused(self.read(content), "more fields than the limit of 4")


@mock.patch.object(lone_script, "MAX_CASES", 2)
class TooManyCases(RowsTest):
    def test_the_runs_are_not_read_if_the_suite_has_too_many_cases(self):
        refusal = self.gate(suite(3), "{", run("111"))
        self.assertRefused(refusal, "3 cases")
        self.assertEqual(refusal.err.count("error: "), 1)

    def test_rows_are_counted_before_their_cells_are_read(self):
        refusal = self.read(as_csv(table(id="abc", passed=["true", "true", "perhaps"])))
        self.assertRefused(refusal, "3 cases")
        self.assertEqual(refusal.err.count("error: "), 1)

    def test_trials_are_not_cases(self):
        self.assertVerdict(self.read(as_csv(graded("11") * 2), "--repeats"))
