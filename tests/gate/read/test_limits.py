"""Input past a limit is refused for that cause, before the work that it would take."""

from unittest import mock

from support import lines, lone_script, run, suite

from gate.rows_support import RowsTest, as_csv, graded, table


def sparse(count, field):
    return lines(*({"id": f"c{i}", "passed": True, **field(i)} for i in range(count)))


@mock.patch.object(lone_script, "MAX_BLANK_CELLS", 1_000)
class SparseRows(RowsTest):
    def test_a_key_for_each_row_is_refused(self):
        rows = sparse(300, lambda i: {f"k{i}": 1})
        self.assertRefused(self.read(rows), "60,000 blank cells", "inside one object")
        self.assertRefused(self.read(rows, "--lang=zh"), "空单元格")

    def test_the_advice_works(self):
        self.assertVerdict(self.read(sparse(300, lambda i: {"details": {f"k{i}": 1}})))

    def test_blanks_add_up_over_objects(self):
        rows = sparse(300, lambda i: {f"group{i % 2}": {f"k{i}": 1}})
        self.assertRefused(self.read(rows), "blank cells")

    def test_two_hundred_blanks_a_row_are_always_read(self):
        self.assertVerdict(self.read(sparse(400, lambda i: {f"k{i % 201}": 1})))

    def test_a_small_table_may_be_as_sparse_as_it_likes(self):
        with mock.patch.object(lone_script, "MAX_BLANK_CELLS", 90_000):
            self.assertVerdict(self.read(sparse(300, lambda i: {f"k{i}": 1})))


class BlankIds(RowsTest):
    ROWS = as_csv(table(id=["a", "", "b", " "], question="wxyz", passed=[True] * 4))

    def test_one_message_counts_them_and_points_to_the_first(self):
        refusal = self.read(self.ROWS)
        self.assertRefused(refusal, "`id` is blank in 2 of 4 rows", "baseline.json:3, id")
        self.assertEqual(refusal.err.count("error: "), 2)  # once for each file

    def test_in_chinese(self):
        self.assertRefused(self.read(self.ROWS, "--lang=zh"), "其中 2 行的 `id` 为空")


@mock.patch.object(lone_script, "MAX_CASES", 2)
class TooManyCases(RowsTest):
    def test_the_runs_of_such_a_suite_are_not_read(self):
        refusal = self.gate(suite(3), "{", run("111"))
        self.assertRefused(refusal, "3 cases")
        self.assertEqual(refusal.err.count("error: "), 1)

    def test_rows_are_counted_before_their_cells_are_read(self):
        refusal = self.read(as_csv(table(id="abc", passed=["true", "true", "perhaps"])))
        self.assertRefused(refusal, "3 cases")
        self.assertEqual(refusal.err.count("error: "), 1)

    def test_trials_are_not_cases(self):
        self.assertVerdict(self.read(as_csv(graded("11") * 2), "--repeats"))
