"""Which field is trusted to say that a row passed. Nothing uncertain is guessed."""

from gate.rows_support import RowsTest, fields, table

BOTH = [True, True]
YES_NO = [True, False]


class Rivals(RowsTest):
    def test_a_checks_result_is_a_rival_and_an_expectation_is_not(self):
        def beside(name):
            return self.read(table(id="ab", passed=BOTH, **{name: [True, False]}))

        for name in ("tone_pass", "tone_result", "tone_correct", "the_tone_verdict"):
            self.assertRefused(beside(name), "not certain which field", f"passed={name}")
        for name in ("should_pass", "did_not_pass"):
            self.assertVerdict(beside(name))


class Names(RowsTest):
    def test_an_unambiguous_pass_field_is_used_without_asking(self):
        for name, content in {
            "result": "id,result\na,PASS\nb,FAIL\n",
            "correct": "id,correct\na,1\nb,0\n",
            "grade.correct": table(id="ab", grade=[{"correct": True}, {"correct": False}]),
            "ok": table(id="ab", ok=YES_NO, latency_ms=[300, 400]),
            "passed": table(id="ab", passed=YES_NO, ok=[False, True], format_passed=[True, True]),
        }.items():
            with self.subTest(name):
                outcome = self.read(content)
                self.assertEqual(self.roles(outcome)["passed"], [name])
                self.assertEqual(self.passes(outcome), "10")

    def test_a_field_that_could_mean_something_else_is_asked_about(self):
        for meaning, content in {
            "the call returned": table(id="ab", ok=[True, True]),
            "it returned, beside a grade": table(id="ab", success=YES_NO, judge=[5, 1]),
            "it returned, beside a sentiment": table(id="ab", ok=YES_NO, sentiment_score=[5, 1]),
            "it returned, beside an F1": table(id="ab", ok=YES_NO, token_f1=[1, 0.2]),
            "it raised no error": table(id="ab", success=YES_NO, error=[None, "timed out"]),
            "a strict check": table(id="ab", exact_match=[False, False], judge=[5, 4]),
            "one check of many": table(id="ab", guard=[{"passed": True}] * 2, judge=[5, 1]),
            "a tool's reply": table(id="ab", tool=[{"result": True}] * 2, judge=[5, 1]),
            "a yes or no answer": "id,correct\na,yes\nb,no\n",
            "the gold answer": table(id="ab", correct=YES_NO, predicted=[False, False]),
            "what should happen": table(id="ab", should_pass=YES_NO),
            "a guard's answer": "id,expected,verdict\na,PASS,FAIL\nb,FAIL,FAIL\n",
            "a sum's result": "question,expected,result\n1+0,1,1\n1-1,0,0\n",
            "the opposite": table(id="ab", not_correct=YES_NO),
            "a count": "id,tests_passed,tests_total\na,1,3\nb,0,3\n",
            "numbers in JSON": table(id="ab", passed=[1, 0]),
        }.items():
            with self.subTest(meaning):
                self.assertRefused(self.read(content), "Fields found")

    def test_correct_decides_beside_answers_in_other_words(self):
        text = "id,label,prediction,correct\na,yes,yes,True\nb,yes,no,False\n"
        self.assertEqual(self.passes(self.read(text)), "10")


class PassWhen(RowsTest):
    def test_pass_when_settles_a_doubtful_field(self):
        outcome = self.read("id,status\na,good\nb,bad", *fields("pass_when=good"))
        self.assertEqual(self.passes(outcome), "10")

    def test_an_object_is_no_rival_of_the_field_in_it(self):
        rows = table(id="ab", result=[{"grade": "A"}, {"grade": "B"}])
        self.assertEqual(self.passes(self.read(rows, *fields("pass_when=A"))), "10")


class WhichField(RowsTest):
    def assertTaken(self, content, name):
        self.assertEqual(self.roles(self.read(content))["passed"], [name])

    def assertAsked(self, content):
        self.assertRefused(self.read(content), "Fields found")

    def test_the_result_of_the_only_check_decides_the_row(self):
        for word in ("passed", "pass", "result", "correct", "verdict"):
            self.assertTaken(f"id,tone_{word}\na,pass\nb,fail", f"tone_{word}")

    def test_a_checks_own_score_is_not_a_second_check(self):
        self.assertTaken(table(id="ab", tone_passed=YES_NO, tone_score=[5, 1]), "tone_passed")
        tone = [{"passed": True, "score": 5}, {"passed": False, "score": 1}]
        self.assertTaken(table(id="ab", tone=tone), "tone.passed")

    def test_a_graders_pass_field_decides_beside_any_score(self):
        judge = [{"passed": True}, {"passed": False}]
        self.assertTaken(table(id="ab", judge=judge, f1=[1, 0.5]), "judge.passed")

    def test_a_pass_field_may_be_null_in_some_rows(self):
        self.assertTaken(table(id="abc", passed=[True, False, None]), "passed")

    def test_a_result_field_with_no_pass_values_is_no_rival(self):
        self.assertTaken("id,tone_passed,result\na,pass,Paris\nb,fail,Rome", "tone_passed")
        self.assertTaken("id,tone_passed,tool.passed\na,pass,Paris\nb,fail,Rome", "tone_passed")
        self.assertTaken(table(id="ab", tone_passed=YES_NO, passed=["all", "some"]), "tone_passed")

    def test_a_result_field_with_few_pass_values_or_only_blanks_is_no_rival(self):
        for results in (["yes", "Paris", "Rome"], [None, None, None]):
            rows = table(id="abc", tone_passed=[True, False, False], result=results)
            self.assertTaken(rows, "tone_passed")

    def test_a_result_field_with_pass_values_in_half_its_rows_is_a_rival(self):
        self.assertAsked("id,tone_passed,facts_result\na,pass,fail\nb,pass,unsure")

    def test_what_should_happen_and_the_opposite_are_no_rivals(self):
        for name in ("should_pass", "expected_verdict", "not_correct"):
            self.assertTaken(table(id="ab", passed=YES_NO, **{name: [False, True]}), "passed")

    def test_passed_does_not_speak_for_a_check_that_fails_where_it_passes(self):
        self.assertAsked(table(id="ab", passed=YES_NO, tone_passed=[False, True]))

    def test_passed_decides_beside_checks_that_hold_wherever_it_does(self):
        tone = [{"passed": True}, {"passed": True}]
        self.assertTaken(table(id="ab", passed=YES_NO, tone=tone), "passed")
        self.assertTaken(table(id="ab", passed=YES_NO, result=["pass", "fail"]), "passed")

    def test_ok_is_taken_beside_text_and_positions(self):
        self.assertTaken(table(id="ab", ok=YES_NO, note=["fine", "odd"], index=[0, 1]), "ok")

    def test_ok_is_not_taken_beside_another_field_of_pass_values(self):
        self.assertAsked(table(id="ab", ok=YES_NO, judge=["fail", "pass"]))

    def test_ok_is_not_taken_unless_it_has_only_pass_values_and_a_pass(self):
        self.assertAsked(table(id="ab", ok=["true", "false"]))
        self.assertAsked(table(id="ab", ok=[False, False]))
        self.assertAsked("id,status\na,pass\nb,fail\nc,queued")

    def test_correct_may_be_the_expected_answer_beside_boolean_outputs(self):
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

    def test_passed_is_not_the_expected_answer_even_beside_boolean_outputs(self):
        self.assertTaken(table(id="ab", passed=YES_NO, output=YES_NO), "passed")
