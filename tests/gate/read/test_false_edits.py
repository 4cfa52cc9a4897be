"""Ways of saving a case that do not make it an edited one."""

import json

from gate.rows_support import RowsTest, as_csv, table


def case(question="How much?", expected=""):
    return table(id="a", question=[question], expected=[expected], passed=[True])


class FalseEdits(RowsTest):
    def test_the_order_of_keys_is_no_edit(self):
        old, new = {"x": 1, "y": [{"p": 1, "q": 2}]}, {"y": [{"q": 2, "p": 1}], "x": 1}
        self.assertVerdict(self.compare(case(expected=old), case(expected=new)))
        in_csv = as_csv(case(expected=json.dumps(new)))
        self.assertVerdict(self.compare(case(expected=old), in_csv))

    def test_a_no_break_space_is_no_edit(self):
        self.assertVerdict(self.compare(case(), case("How\u00a0much?")))
        self.assertVerdict(self.compare(case("How\u00a0much?"), case()))

    def test_another_value_or_order_of_items_is_an_edit(self):
        for old, new in (({"x": 1, "y": 2}, {"y": 1, "x": 2}), ([1, 2], [2, 1])):
            self.assertRefused(self.compare(case(expected=old), case(expected=new)), "were edited")

    def test_the_baseline_keeps_the_fingerprint_that_users_have_stored(self):
        rows = case("How\u00a0much?", {"y": 2, "x": 1})
        (found,) = self.report(self.compare(rows, case(expected={"x": 1, "y": 2})))["cases"]
        self.assertEqual(found["baseline"]["fingerprint"], "0769bf293f20f628")

    def test_a_list_of_graded_expectations_is_not_the_expected_answer(self):
        def rows(grade):
            expected = [{"behavior": "Is polite", "verdict": grade}]
            return table(id="a", passed=[grade == "pass"], expected=[expected])

        self.assertRegressed(self.compare(rows("pass"), rows("fail")), "a")
