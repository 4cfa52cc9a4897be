"""Rows get trial numbers, and fingerprints that show when a case was edited."""

import math

from gate.rows_support import RowsTest, as_csv, fields, table

QUESTIONS = ["Why?", "How?"]
BOTH, FIRST = [True, True], [True, False]


class Trials(RowsTest):
    def test_trials_may_have_names_or_fractions(self):
        for trials in (["x", "y"], [0.2, 0.7], [0, 1]):
            rows = table(id="aa", take=trials, passed=BOTH)
            self.assertEqual(self.ids(self.read(rows, *fields("trial=take"))), ["a"])


class Fingerprints(RowsTest):
    def test_only_a_failed_call_that_wrote_no_question_is_spared_the_check(self):
        old = table(id="abc", question="xyz", passed=[True, False, True], error=[None] * 3)
        for question, error in ((None, None), ("q", "boom")):
            new = [old[0], old[1] | {"question": question, "error": error}, old[2]]
            self.assertRefused(self.compare(old, new), "edited")

    def test_a_long_text_is_compared_as_it_is_written(self):
        old, new = (
            table(id="a", expected=[f"0.{'1' * 40}{end}"], passed=[True]) for end in ("", "0")
        )
        self.assertRefused(self.compare(old, new), "edited")

    def test_a_bare_nan_in_place_of_a_null_is_no_edit(self):
        old, new = (table(id="ab", expected=["x", own], passed=BOTH) for own in (None, math.nan))
        self.assertVerdict(self.compare(old, new))


class Edits(RowsTest):
    OLD = as_csv(table(id="ab", question=QUESTIONS, expected=["So.", "Thus."], passed=FIRST))

    def test_an_easier_question_or_answer_is_an_edit_and_not_a_fix(self):
        for before in ("How?", "Thus."):
            new = self.OLD.replace(before, "Easy").replace("False", "True")
            self.assertRefused(self.compare(self.OLD, new), "edited", f"`{before}`", "`Easy`")
            outcome = self.compare(self.OLD, new, rules="[cases]\nmax_new = 1")
            self.assertEqual((outcome.changed("new"), outcome.changed("improved")), (["b"], []))

    def test_dropping_the_column_does_not_hide_an_edit(self):
        new = table(id="ab", question=QUESTIONS, passed=BOTH)
        self.assertRefused(self.compare(self.OLD, new), "no field `expected`")

    def test_a_failed_call_may_write_only_its_id(self):
        old = table(id="ab", question=QUESTIONS, passed=BOTH)
        self.assertRegressed(self.compare(old, [old[0], {"id": "b", "error": "timed out"}]), "b")
