"""Rows may be written as columns, or keyed by ID."""

from gate.rows_support import RowsTest, fields, graded


class Shapes(RowsTest):
    def test_columns_may_be_keyed_by_row_number_or_by_id(self):
        counted = {"k": {"0": "a", "1": "b"}, "w": {"0": True, "1": False}}
        self.assertEqual(self.passes(self.read(counted, *fields("id=k", "passed=w"))), "10")
        by_id = {"output": {"a": "x", "b": "y"}, "passed": {"a": True, "b": False}}
        self.assertEqual(self.ids(self.read(by_id)), ["a", "b"])

    def test_cases_may_be_named_like_fields(self):
        content = {name: {"passed": True, "n": 1} for name in ("input", "b")}
        self.assertEqual(self.ids(self.read(content)), ["input", "b"])

    def test_columns_of_unequal_length_are_no_table(self):
        for content, cause in (
            ({"id": ["a", "b"], "passed": [True]}, "Fields found"),
            ({"columns": ["id", "passed"], "data": [["a", True], ["b"]]}, "lists only IDs"),
            ({"output": {"a": "x", "b": "y"}, "passed": {"a": True, "c": False}}, "Fields found"),
        ):
            self.assertRefused(self.read(content), cause)

    def test_an_object_of_scores_by_id_is_read_where_the_user_says(self):
        flags = (*fields("rows=x"), "--scorer=value", "--pass-at=0.5")
        self.assertEqual(self.passes(self.read({"x": {"a": 1, "b": 0}}, *flags)), "10")

    def test_a_key_called_data_or_columns_makes_no_table_alone(self):
        self.assertEqual(self.passes(self.read({"data": graded("10")})), "10")
        self.assertEqual(self.passes(self.read({"columns": ["id"], "x": graded("10")})), "10")
