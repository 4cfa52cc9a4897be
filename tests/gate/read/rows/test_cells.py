"""What the words and spellings in a cell mean."""

from gate.rows_support import RowsTest


class Words(RowsTest):
    def counts(self, label, *flags):
        """The passes, errors and skips that a word adds to a run."""
        text = f"id,passed\na,{label}\nb,pass\nc,fail\n"
        totals = self.report(self.read(text, *flags))["runs"]["baseline"]
        return totals["passed"] - 1, totals["errors"], totals["skips"]

    def test_each_known_word_is_a_pass_a_failure_an_error_or_a_skip(self):
        for labels, counts in {
            "true|TRUE|Pass|passed|Yes|correct|1|1.0|通过|是|正确": (1, 0, 0),
            "false|FAIL|failed|no|Incorrect|0|0.0|不通过|未通过|否|错误": (0, 0, 0),
            "|null|NaN|error|ERROR": (0, 1, 0),
            "skip|Skipped": (0, 0, 1),
        }.items():
            for label in labels.split("|"):
                with self.subTest(label):
                    self.assertEqual(self.counts(label), counts)


class Spellings(RowsTest):
    def test_a_spreadsheets_spelling_is_no_edit_and_another_number_is(self):
        for old, new, code in (
            *(("2.50", "2.5", 0), ("5", "5.0", 0), ("True", "TRUE", 0), ("False", "0", 0)),
            *(("2.5", "2.05", 2), ("50", "5", 2), ("true", "0", 2), ("1" * 25, "1" * 24 + "2", 2)),
        ):
            files = (f"id,expected,passed\na,{value},pass" for value in (old, new))
            self.assertExit(self.compare(*files), code, "edited")
