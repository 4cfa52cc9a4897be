"""Numbers are read in any usual spelling, and ambiguous ones are refused."""

from gate.rows_support import HALF, RowsTest, as_csv, table


class Spellings(RowsTest):
    def test_every_spelling_of_a_number_is_read(self):
        for cell, value in {
            "0,85": 0.85,
            "3.3e-05": 3.3e-05,
            " 4 ": 4,
            "-2": -2,
            "True": 1,
            "85%": 0.85,
            "12,5 %": 0.125,
        }.items():
            with self.subTest(cell):
                outcome = self.read(f"id;passed;score\na;1;{cell}\n")
                self.assertEqual(self.means(outcome), {"score": value})

    def test_a_gap_is_not_zero(self):
        for gap in ("", "NaN", "nan", "None", "N/A"):
            with self.subTest(gap):
                outcome = self.read(f"id,passed,score\na,1,4\nb,1,{gap}\n")
                self.assertEqual(self.means(outcome), {"score": 4})

    def test_a_score_may_be_written_as_text(self):
        old, new = (table(id="ab", score=["0.9", value]) for value in ("0.9", "0.1"))
        self.assertRegressed(self.paste(self.compare(old, new), score="score", mark=0.5), "b")


class Ambiguity(RowsTest):
    def mean(self, delimiter, *cells):
        rows = (f'c{n}{delimiter}"{cell}"' for n, cell in enumerate(cells))
        outcome = self.read(
            "\n".join([f"id{delimiter}score", *rows]), *HALF, rules="[cases]\nmax_error_rate = 1"
        )
        if outcome.code == 2:
            self.assertRefused(outcome, "is not a plain, finite number")
            return None
        return self.means(outcome)["score"]

    def test_a_comma_or_point_that_may_separate_thousands_is_refused(self):
        for delimiter, cells, mean in (
            (";", ["1,250"], 1.25),
            (";", ["1.250"], None),
            (";", ["1.250", "0.75"], 1),
            (";", ["1.250", "3"], None),
            ("\t", ["1,250"], None),
            ("\t", ["1.250"], 1.25),
            ("\t", ["1,250", "0,75"], 1),
            (",", ["1,250", "0,75"], None),
            (",", ["1,5", "0,5"], 1),
        ):
            self.assertEqual(self.mean(delimiter, *cells), mean, (delimiter, cells))

    def test_error_and_skip_are_not_numbers_and_hide_no_percentage(self):
        for word in ("error", "skip"):
            self.assertEqual(self.mean(",", "0.8", word), 0.8)
            self.assertEqual(self.mean(",", "80%", word), 0.8)
        self.assertIsNone(self.mean(",", "80%", "about 5%"))

    def test_a_point_may_separate_thousands_only_beside_decimal_commas(self):
        rules = '[scores.ms]\nbetter = "lower"\nmax = 2000'
        for other, delimiter, code in (
            ("0,9", ";", 2),
            ("1", ";", 2),
            ("0,9", "\t", 2),
            ("0.9", ";", 0),
            ("1", "\t", 0),
            ("0,9", ",", 0),
        ):
            text = as_csv(table(id="a", passed=[1], f1=[other], ms=["4.200"]), delimiter)
            self.assertExit(self.read(text, rules=rules), code, "`4.200` is not a plain")
