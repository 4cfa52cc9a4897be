"""Which rows pass, fail, errored or were skipped, and which field is trusted to say so."""

from gate.rows_support import HALF, RowsTest, fields, table

YES_NO = [True, False]
ANY_OUTAGES = "[cases]\nmax_error_rate = 1\nmax_skip_rate = 1"


class Marks(RowsTest):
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

    def test_nor_is_it_where_a_score_decides(self):
        rows = "id,score,skipped\na,1,true\nb,,true\nc,1,false"
        self.assertEqual(self.states(rows, *HALF), "skipped skipped passed")

    def test_under_pass_when_an_outage_is_still_no_failure(self):
        rows = "id,grade\na,A\nb,B\nc,error\nd,skipped\ne,n/a"
        states = self.states(rows, *fields("pass_when=A"))
        self.assertEqual(states, "passed failed error skipped error")

    def test_an_error_field_of_0_and_1_is_a_flag_and_one_of_amounts_is_a_score(self):
        for value, state in ((1, "error"), (2, "failed")):
            self.assertEqual(self.states(f"id,passed,error\na,0,{value}\nb,1,0"), f"{state} passed")
        self.assertEqual(
            self.states("id,passed,error\na,1,0\nb,1,1\nc,0,2"), "passed passed failed"
        )

    def test_a_skipped_field_that_holds_no_labels_skips_nothing(self):
        self.assertEqual(self.states("id,passed,skipped\na,1,1\nb,1,3"), "passed passed")

    def test_only_the_likeliest_field_marks_errors_or_skips(self):
        self.assertEqual(self.states("id,passed,error,exception\na,0,x,\nb,1,,y"), "error passed")
        rows = "id,passed,skipped,is_skipped\na,1,1,0\nb,1,0,1"
        self.assertEqual(self.states(rows), "skipped passed")


class PassWhen(RowsTest):
    def test_one_run_may_lack_the_value(self):
        outcome = self.compare("id,grade\na,A", "id,grade\na,B", *fields("pass_when=A"))
        self.assertRegressed(outcome, "a")

    def test_it_settles_a_doubtful_field(self):
        outcome = self.read("id,status\na,good\nb,bad", *fields("pass_when=good"))
        self.assertEqual(self.passes(outcome), "10")

    def test_it_is_not_sought_in_another_tools_file(self):
        junit = '<testsuite><testcase name="a"/></testsuite>'
        for files in (("id,grade\na,A", junit), (junit, "id,grade\na,A")):
            self.assertVerdict(self.compare(*files, *fields("pass_when=A")))

    def test_an_object_is_no_rival_of_the_field_in_it(self):
        rows = table(id="ab", result=[{"grade": "A"}, {"grade": "B"}])
        self.assertEqual(self.passes(self.read(rows, *fields("pass_when=A"))), "10")


class WhichField(RowsTest):
    def assertTaken(self, content, name):
        self.assertEqual(self.roles(self.read(content))["passed"], [name])

    def assertAsked(self, content):
        self.assertRefused(self.read(content), "Fields found")

    def test_the_only_checks_verdict_is_the_rows(self):
        for word in ("passed", "pass", "result", "correct", "verdict"):
            self.assertTaken(f"id,tone_{word}\na,pass\nb,fail", f"tone_{word}")

    def test_its_own_score_is_no_other_check(self):
        self.assertTaken(table(id="ab", tone_passed=YES_NO, tone_score=[5, 1]), "tone_passed")
        tone = [{"passed": True, "score": 5}, {"passed": False, "score": 1}]
        self.assertTaken(table(id="ab", tone=tone), "tone.passed")

    def test_a_graders_verdict_is_the_rows_beside_any_score(self):
        judge = [{"passed": True}, {"passed": False}]
        self.assertTaken(table(id="ab", judge=judge, f1=[1, 0.5]), "judge.passed")

    def test_a_verdict_may_be_null_in_some_rows(self):
        self.assertTaken(table(id="abc", passed=[True, False, None]), "passed")

    def test_a_field_with_a_verdicts_name_and_no_labels_is_no_rival(self):
        self.assertTaken("id,tone_passed,result\na,pass,Paris\nb,fail,Rome", "tone_passed")
        self.assertTaken("id,tone_passed,tool.passed\na,pass,Paris\nb,fail,Rome", "tone_passed")
        self.assertTaken(table(id="ab", tone_passed=YES_NO, passed=["all", "some"]), "tone_passed")

    def test_nor_is_one_with_few_labels_or_only_blanks(self):
        for results in (["yes", "Paris", "Rome"], [None, None, None]):
            rows = table(id="abc", tone_passed=[True, False, False], result=results)
            self.assertTaken(rows, "tone_passed")

    def test_one_with_labels_in_half_of_its_rows_is(self):
        self.assertAsked("id,tone_passed,facts_result\na,pass,fail\nb,pass,unsure")

    def test_what_should_happen_and_the_opposite_are_no_rivals(self):
        for name in ("should_pass", "expected_verdict", "not_correct"):
            self.assertTaken(table(id="ab", passed=YES_NO, **{name: [False, True]}), "passed")

    def test_passed_does_not_speak_for_a_check_that_fails_where_it_passes(self):
        self.assertAsked(table(id="ab", passed=YES_NO, tone_passed=[False, True]))

    def test_it_speaks_for_nested_checks_and_for_their_words(self):
        tone = [{"passed": True}, {"passed": True}]
        self.assertTaken(table(id="ab", passed=YES_NO, tone=tone), "passed")
        self.assertTaken(table(id="ab", passed=YES_NO, result=["pass", "fail"]), "passed")

    def test_ok_is_taken_beside_text_and_positions(self):
        self.assertTaken(table(id="ab", ok=YES_NO, note=["fine", "odd"], index=[0, 1]), "ok")

    def test_ok_is_not_taken_beside_other_labels(self):
        self.assertAsked(table(id="ab", ok=YES_NO, judge=["fail", "pass"]))

    def test_ok_is_not_taken_unless_it_is_all_labels_and_passes_somewhere(self):
        self.assertAsked(table(id="ab", ok=["true", "false"]))
        self.assertAsked(table(id="ab", ok=[False, False]))
        self.assertAsked("id,status\na,pass\nb,fail\nc,queued")

    def test_correct_may_be_the_gold_answer_beside_answers_that_are_labels(self):
        self.assertAsked(table(id="ab", correct=YES_NO, output=YES_NO))
        self.assertAsked("id,correct,output\na,1,1\nb,0,1")

    def test_a_gold_answer_of_0_or_1_is_no_rival_but_a_grade_beside_amounts_is(self):
        judge = [{"passed": True}, {"passed": False}]
        self.assertTaken(table(id="ab", judge=judge, correct=[1, 0], output=[0, 1]), "judge.passed")
        self.assertAsked(table(id="ab", judge=judge, correct=[1, 0], output=[0.0, 1.0]))

    def test_a_field_with_a_text_of_40_characters_is_prose_and_no_grade(self):
        self.assertAsked(table(id="ab", ok=YES_NO, note=["yes", "x" * 39]))
        self.assertTaken(table(id="ab", ok=YES_NO, note=["yes", "x" * 40]), "ok")

    def test_a_name_that_only_resembles_a_usual_one_is_a_question(self):
        self.assertAsked("id,(result)\na,pass\nb,fail")

    def test_passed_is_no_gold_answer_even_beside_answers_that_are_labels(self):
        self.assertTaken(table(id="ab", passed=YES_NO, output=YES_NO), "passed")
