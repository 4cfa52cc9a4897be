"""Nested fields become columns, unless the table would be too sparse."""

from unittest import mock

from support import lines, lone_script

from gate.rows_support import RowsTest, table


def sparse(count, field):
    return lines(*({"id": f"c{i}", "passed": True, **field(i)} for i in range(count)))


class NamedScores(RowsTest):
    def test_a_list_of_named_scores_goes_by_name_and_not_by_order(self):
        old = table(id="a", scores=[table(name=["f1", "tone"], value=[1, 0])])
        new = table(id="a", scores=[table(name=["tone", "f1"], value=[1, 0])])
        self.assertRegressed(self.compare(old, new, "--scorer=scores.f1.value", "--pass-at=1"), "a")

    def test_a_list_of_scores_with_a_repeated_name_is_not_expanded(self):
        for holder in ("scores", "metrics"):
            rows = table(id="a", passed=[True], **{holder: [[{"name": "f1", "value": 1}]]})
            self.assertEqual(self.means(self.read(rows)), {f"{holder}.f1.value": 1})
            rows[0][holder] *= 2
            self.assertEqual(self.means(self.read(rows)), {})


@mock.patch.object(lone_script, "MAX_BLANK_CELLS", 1_000)
class SparseRows(RowsTest):
    def test_a_key_for_each_row_is_refused(self):
        rows = sparse(300, lambda i: {f"k{i}": 1})
        self.assertRefused(self.read(rows), "60,000 blank cells", "inside one object")
        self.assertRefused(self.read(rows, "--lang=zh"), "空单元格")

    def test_a_key_for_each_row_is_read_inside_one_object(self):
        self.assertVerdict(self.read(sparse(300, lambda i: {"details": {f"k{i}": 1}})))

    def test_blanks_add_up_over_objects(self):
        rows = sparse(300, lambda i: {f"group{i % 2}": {f"k{i}": 1}})
        self.assertRefused(self.read(rows), "blank cells")

    def test_two_hundred_blanks_a_row_are_always_read(self):
        self.assertVerdict(self.read(sparse(400, lambda i: {f"k{i % 201}": 1})))

    def test_a_small_table_may_be_as_sparse_as_it_likes(self):
        with mock.patch.object(lone_script, "MAX_BLANK_CELLS", 90_000):
            self.assertVerdict(self.read(sparse(300, lambda i: {f"k{i}": 1})))
