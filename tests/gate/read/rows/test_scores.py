"""Which fields are scores, and how they decide a case."""

from gate.rows_support import HALF, RowsTest, fields, table

YES_NO = [True, False]


class Unreadable(RowsTest):
    def test_a_deciding_score_must_be_a_number(self):
        for cell in ("inf", "1e999", "high", "1,234", "85%"):
            with self.subTest(cell):
                outcome = self.read(f'id,score\na,1\nb,"{cell}"\n', *HALF)
                self.assertRefused(outcome, f"`{cell}`", "baseline.json:3, score")

    def test_a_score_that_decides_nothing_is_left_out_with_a_notice(self):
        outcome = self.read("id,passed,score\na,1,4\nb,1,#DIV/0!\nc,1,5\n")
        self.assertEqual(self.means(outcome), {})
        self.assertIn("unreadable_scores", outcome.notices)

    def test_a_time_with_a_unit_in_its_cells_is_left_out_with_a_notice(self):
        outcome = self.read("id,passed,latency\na,1,4 ms\nb,1,5 ms\n")
        self.assertEqual(outcome.notices["unreadable_scores"]["names"], ["latency"])


class Choice(RowsTest):
    def test_a_named_score_decides_though_others_are_listed(self):
        old, new = (table(id="ab", score=[1, own], f1=[1, 1], n=[1, 1]) for own in (1, 0))
        outcome = self.compare(old, new, *HALF, *fields("scores=f1"))
        self.assertRegressed(outcome, "b")
        self.assertEqual(set(self.means(outcome)), {"score", "f1"})

    def test_every_pass_mark_must_be_met_in_its_direction(self):
        rules = '[scores.f1]\nbetter = "higher"\npass_at = 0.8\n'
        rules += '[scores.harm]\nbetter = "lower"\npass_at = 0.1'
        rows = table(id="abcd", f1=[0.8, 0.79, 1, 0.79999999995], harm=[0.1, 0, 0.11, 0])
        self.assertEqual(self.passes(self.read(rows, rules=rules)), "1001")

    def test_an_unscored_case_is_an_error(self):
        outcome = self.compare("id,score\na,1\nb,1\n", "id,score\na,1\nb,\n", *HALF)
        self.assertRegressed(outcome, "b")
        self.assertEqual(outcome.report["runs"]["candidate"]["errors"], 1)

    def test_a_score_overrides_a_pass_field_only_if_the_user_named_none(self):
        rows = table(id="ab", passed=YES_NO, score=[0.1, 0.9])
        rules = '[scores.score]\nbetter = "higher"\npass_at = 0.5'
        named = fields("passed=passed")
        self.assertEqual(self.passes(self.read(rows, *HALF)), "01")
        self.assertEqual(self.passes(self.read(rows, rules=rules)), "01")
        self.assertRefused(self.read(rows, *named, *HALF), "no effect")
        self.assertRefused(self.read(rows, *named, rules=rules), "`pass_at`", "no effect")

    def test_the_scores_are_the_other_numbers_unless_they_are_listed(self):
        rows = table(id=[7, 9], index=[0, 1], passed=YES_NO, f1=[1, 0], cited=[True, True])
        self.assertEqual(self.means(self.read(rows)), {"f1": 0.5, "cited": 1})
        self.assertEqual(self.means(self.read(rows, *fields("scores=f1"))), {"f1": 0.5})
