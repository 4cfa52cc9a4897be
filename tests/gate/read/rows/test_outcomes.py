"""Which rows passed, failed, errored or were skipped."""

from gate.rows_support import HALF, RowsTest, as_csv, fields, graded, table

ANY_OUTAGES = "[cases]\nmax_error_rate = 1\nmax_skip_rate = 1"


class Errors(RowsTest):
    def errors(self, outcome, side="baseline"):
        return self.report(outcome)["runs"][side]["errors"]

    def test_a_blank_may_be_a_named_error_in_any_spelling(self):
        rows = table(id="abc", passed=[True, True, False], grade2=["x", "x", "N/A"])
        outcome = self.read(rows, *fields("error_when=grade2="))
        self.assertIn("grade2", outcome.report["cases"][2]["candidate"]["error"])

    def test_error_when_works_as_a_flag_and_as_a_rule(self):
        text = "id,passed,status,score\na,1,ok,4\nb,1,Timeout,2\nc,0,ok,-1.0\nd,1,ok,2\ne,1,ok,4"
        rules = '[fields]\nerror_when = { status = ["timeout"], score = [-1] }'
        flags = fields("error_when=status=timeout", "error_when=score=-1")
        for outcome in (self.read(text, rules=rules), self.read(text, *flags)):
            self.assertEqual((self.errors(outcome), self.passes(outcome)), (2, "10011"))
            self.assertEqual(self.means(outcome), {"score": 3})

    def test_error_when_takes_a_blank_a_wildcard_and_words_in_a_score(self):
        text = "id,score,note\na,1,\nb,$ERROR$,fine\nc,0,HTTP 503 from the judge\nd,1,fine\ne,1,ok"
        for value, passes in (("note=", "00011"), ("note=HTTP *", "10011")):
            outcome = self.read(
                text, *HALF, *fields("error_when=score=$ERROR$", f"error_when={value}")
            )
            self.assertEqual((self.errors(outcome), self.passes(outcome)), (2, passes))

    def test_skip_or_error_in_the_pass_field_counts_when_a_score_decides(self):
        text = "id,verdict,score\na,skip,0\nb,error,1\nc,fail,1\nd,,1\ne,pass,0"
        totals = self.report(self.read(text, *HALF))["runs"]["baseline"]
        self.assertEqual((totals["skips"], totals["errors"], totals["passed"]), (1, 1, 2))
        for outcome in (
            self.read(text, *HALF, *fields("ignore=verdict")),
            self.read(table(id="ab", tone=table(result=["error"] * 2), score=[1, 1]), *HALF),
        ):
            self.assertEqual(self.errors(outcome), 0)


class BesideAPassMark(RowsTest):
    def counts(self, *flags, **columns):
        """Return whether the pass field's word for b took it out of the pass rate."""
        rows = table(id="abc", score=[1, 1, 1], **columns)
        return self.passes(self.read(rows, *HALF, *flags)) == "101"

    def test_the_rows_pass_field_still_says_what_was_not_graded(self):
        self.assertTrue(self.counts(result=["pass", "error", "pass"]))
        self.assertTrue(self.counts(**{"grade.result": ["pass", "skip", "pass"]}))
        self.assertFalse(self.counts(result=["pass", None, "pass"]))
        self.assertFalse(self.counts(*fields("ignore=result"), result=["pass", "error", "pass"]))
        self.assertFalse(self.counts(**{"tone.result": ["pass", "skip", "pass"]}))
        self.assertFalse(self.counts(result=["walk", "skip", "run"]))


class PassValues(RowsTest):
    def counts(self, label, *flags):
        """The passes, errors and skips that a word adds to a run."""
        text = f"id,passed\na,{label}\nb,pass\nc,fail\n"
        totals = self.report(self.read(text, *flags))["runs"]["baseline"]
        return totals["passed"] - 1, totals["errors"], totals["skips"]

    def test_an_unknown_word_in_the_pass_field_is_refused(self):
        for label in ("partly", "2", "0.5"):
            refusal = self.read(f"id,passed\na,true\nb,{label}\n")
            self.assertRefused(refusal, f"`{label}`", "baseline.json:3, passed", "pass_when")

    def test_pass_when_lists_the_passing_values(self):
        flags = fields("pass_when=pass", "pass_when=A")
        for label, counts in {"A": (1, 0, 0), "C": (0, 0, 0), "": (0, 1, 0)}.items():
            self.assertEqual(self.counts(label, *flags), counts)
        rules = '[fields]\npassed = "stars"\npass_when = [4, 5]'
        outcome = self.read(table(id="abc", stars=[5, 3, 4.0]), rules=rules)
        self.assertEqual(self.passes(outcome), "101")

    def test_blank_false_0_and_none_in_an_error_field_are_no_errors(self):
        rows = table(id="abcde", passed=[1, 1, 1, 1, 0], error=["", "False", 0, "None", "boom"])
        self.assertEqual(self.report(self.read(as_csv(rows)))["runs"]["baseline"]["errors"], 1)

    def test_a_pass_with_an_error_is_refused(self):
        self.assertRefused(self.read("id,passed,error\na,true,boom\n"), "`boom`", "baseline.json:2")

    def test_an_error_in_the_baseline_does_not_offset_a_regression(self):
        outcome = self.compare("id,passed\na,\nb,1\nc,1\n", "id,passed\na,1\nb,0\nc,1\n")
        self.assertRegressed(outcome, "b")

    def test_a_run_of_errors_or_skips_has_no_verdict(self):
        old = as_csv(graded("000"))
        self.assertRefused(self.compare(old, "id,passed\na,\nb,\nc,0\n"), "2 of 3", "max_error")
        self.assertRefused(self.compare(old, "id,passed\na,skip\nb,skip\nc,0\n"), "skipped 2 of 3")


class ErrorsAndSkips(RowsTest):
    def states(self, content, *flags):
        """What each row is, in one line."""
        cases = self.report(self.read(content, *flags, rules=ANY_OUTAGES))["cases"]
        return " ".join(
            "+".join(key for key in ("passed", "error", "skipped") if case["candidate"].get(key))
            or "failed"
            for case in cases
        )

    def test_a_skipped_row_is_neither_a_pass_nor_an_error(self):
        rows = "id,passed,skipped,error\na,true,true,\nb,,true,\nc,false,true,no key\nd,true,false,"
        self.assertEqual(self.states(rows), "skipped skipped skipped passed")

    def test_a_skipped_row_is_neither_a_pass_nor_an_error_where_a_score_decides(self):
        rows = "id,score,skipped\na,1,true\nb,,true\nc,1,false"
        self.assertEqual(self.states(rows, *HALF), "skipped skipped passed")

    def test_under_pass_when_an_error_or_a_skip_is_still_no_failure(self):
        rows = "id,grade\na,A\nb,B\nc,error\nd,skipped\ne,n/a"
        states = self.states(rows, *fields("pass_when=A"))
        self.assertEqual(states, "passed failed error skipped error")

    def test_an_error_field_of_0_and_1_is_a_flag_and_one_of_amounts_is_a_score(self):
        for value, state in ((1, "error"), (2, "failed")):
            self.assertEqual(self.states(f"id,passed,error\na,0,{value}\nb,1,0"), f"{state} passed")
        self.assertEqual(
            self.states("id,passed,error\na,1,0\nb,1,1\nc,0,2"), "passed passed failed"
        )

    def test_a_skipped_field_that_holds_counts_skips_nothing(self):
        self.assertEqual(self.states("id,passed,skipped\na,1,1\nb,1,3"), "passed passed")

    def test_only_the_likeliest_field_marks_errors_or_skips(self):
        self.assertEqual(self.states("id,passed,error,exception\na,0,x,\nb,1,,y"), "error passed")
        rows = "id,passed,skipped,is_skipped\na,1,1,0\nb,1,0,1"
        self.assertEqual(self.states(rows), "skipped passed")
