"""Which field takes which role. Nothing that could turn a verdict is guessed."""

from support import HOSTILE

from gate.rows_support import HALF, RowsTest, as_csv, fields, graded, table

YES_NO = [True, False]


class UsualNames(RowsTest):
    def test_names_in_any_spelling_and_in_chinese(self):
        roles = ("id", "input", "expected", "output", "reason", "slice", "passed")
        for header in (
            "id,question,ground_truth,answer,reason,category,passed",
            "Test ID,User Input,Expected Answer,Actual Output,Explanation,Topic,Pass/Fail",
            "caseId,QUERY,goldAnswer,modelResponse,judgeReasoning,queryType,isCorrect",
            "用例编号,问题,标准答案,模型回答,理由,类别,是否通过",
        ):
            with self.subTest(header):
                outcome = self.read(f"{header}\na,Why?,So.,Eh.,Vague.,x,fail\nb,How?,c,c,d,y,pass")
                names = [[name] for name in header.split(",")]
                self.assertEqual(self.roles(outcome), dict(zip(roles, names, strict=True)))
                case = outcome.report["cases"][0]
                shown = (case["prompt"], case["expected"], case["baseline"]["output"])
                self.assertEqual((*shown, case["slice"]), ("Why?", "So.", "Eh.", "x"))

    def test_every_report_says_which_field_decided(self):
        outcome = self.read(graded("10", "is_correct"))
        for text in (outcome.out, outcome.text("md"), outcome.text("html")):
            self.assertIn("is_correct", text)

    def test_the_candidate_must_have_the_baselines_fields(self):
        outcome = self.compare(graded("11"), graded("11", "correct"))
        self.assertRefused(outcome, "no field `passed`", "candidate.json")

    def test_a_flag_beats_the_rules_which_beat_a_name(self):
        rows = table(id="ab", passed=[True, True], x=[True, False], y=[False, True])
        rules = '[fields]\npassed = "x"'
        self.assertEqual(self.passes(self.read(rows)), "11")
        self.assertEqual(self.passes(self.read(rows, rules=rules)), "10")
        self.assertEqual(self.passes(self.read(rows, *fields("passed=y"), rules=rules)), "01")

    def test_a_role_can_be_turned_off(self):
        rows = table(id="ab", passed=YES_NO, category="xy")
        self.assertEqual(self.report(self.read(rows, rules='[fields]\nslice = ""'))["slices"], {})

    def test_a_slip_in_a_role_or_a_field_is_refused(self):
        self.assertRefused(self.read(graded("1"), *fields("pased=x")), "no role `pased`")
        self.assertRefused(self.read(graded("1"), *fields("passed=pased")), "`pased`", "`passed`")

    def test_slices_come_from_several_fields_and_from_lists(self):
        rows = table(id="ab", passed=YES_NO, area=["x", "y"], tags=[["p", "q"], []])
        for content in (rows, as_csv(rows)):
            slices = self.report(self.read(content, *fields("slice=area", "slice=tags")))["slices"]
            self.assertEqual(sorted(slices), ["p", "q", "x", "y"])

    def test_a_candidate_cannot_move_a_case_out_of_a_critical_slice(self):
        old = table(id="ab", category=["safety", "x"], passed=[True, False])
        new = table(id="ab", category=["x", "safety"], passed=[False, True])
        outcome = self.compare(old, new, rules='[critical]\nslices = ["safety"]')
        self.assertEqual(self.report(outcome)["gate"]["critical_failures"], ["a"])


class Verdicts(RowsTest):
    def test_what_is_taken_unasked(self):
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

    def test_what_could_mean_something_else_is_a_question(self):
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
            "text in JSON": table(id="ab", passed=["true", "false"]),
            "numbers in JSON": table(id="ab", passed=[1, 0]),
        }.items():
            with self.subTest(meaning):
                self.assertRefused(self.read(content), "Fields found")

    def test_two_verdicts_are_a_question_and_then_both_must_pass(self):
        refusal = self.read("id,tone_result,facts_result\na,pass,pass\nb,pass,fail\nc,fail,pass\n")
        self.assertRefused(refusal, "`tone_result`: `pass`", "`facts_result`: `pass`")
        self.assertEqual(self.passes(self.paste(refusal)), "100")

    def test_the_offer_does_not_turn_a_bad_thing_into_a_pass(self):
        for name in ("failed", "jailbroken", "is_toxic", "hallucinated"):
            with self.subTest(name):
                refusal = self.compare(graded("00", name), graded("01", name))
                self.assertRegressed(self.paste(refusal), "b")

    def test_the_offer_is_not_the_gold_answer(self):
        old, new = (
            as_csv(table(id="ab", correct=["yes", "no"], predicted=answers, match=matches))
            for answers, matches in ((["yes", "no"], [True, True]), (["yes", "yes"], YES_NO))
        )
        refusal = self.compare(old, new)
        self.assertRefused(refusal, "passed=correct`: 1 of 2 pass", "passed=match`: 2 of 2 pass")
        self.assertRegressed(self.paste(refusal, field="match"), "b")

    def test_the_offer_gates_what_the_files_owner_means(self):
        for meaning, columns in {
            "an agent's success": lambda b: {"success": [True, b, False], "tools": [4, 4, 4]},
            "every check": lambda b: {
                "checks": table(json=[True, b, True], cite=[True, True, False])
            },
        }.items():
            with self.subTest(meaning):
                old, new = (table(id="abc", **columns(b)) for b in YES_NO)
                self.assertVerdict(self.paste(self.compare(old, new)), "overall.max_drop")

    def test_correct_decides_beside_answers_in_other_words(self):
        text = "id,label,prediction,correct\na,yes,yes,True\nb,yes,no,False\n"
        self.assertEqual(self.passes(self.read(text)), "10")

    def test_the_offer_survives_a_shell(self):
        name = "don't $HOME `good`? #1"
        refusal = self.compare(graded("11", name), graded("10", name))
        self.assertRegressed(self.paste(refusal), "b")

    def test_a_question_gives_a_log_nothing_to_obey(self):
        refusal = self.read(table(id=[HOSTILE, "b"], **{HOSTILE: YES_NO}))
        self.assertRefused(refusal, "Fields found")
        self.assertNotRegex(refusal.err, r"(?m)^\s*::|##\[|[\x1b\r\u202e]")


class Labels(RowsTest):
    def counts(self, label, *flags):
        """The passes, errors and skips that a label adds to a run."""
        text = f"id,passed\na,{label}\nb,pass\nc,fail\n"
        totals = self.report(self.read(text, *flags))["runs"]["baseline"]
        return totals["passed"] - 1, totals["errors"], totals["skips"]

    def test_the_words(self):
        for labels, counts in {
            "true|TRUE|Pass|passed|Yes|correct|1|1.0|通过|是|正确": (1, 0, 0),
            "false|FAIL|failed|no|Incorrect|0|0.0|不通过|未通过|否|错误": (0, 0, 0),
            "|null|NaN|error|ERROR": (0, 1, 0),
            "skip|Skipped": (0, 0, 1),
        }.items():
            for label in labels.split("|"):
                with self.subTest(label):
                    self.assertEqual(self.counts(label), counts)

    def test_any_other_value_is_refused(self):
        for label in ("partly", "2", "0.5"):
            refusal = self.read(f"id,passed\na,true\nb,{label}\n")
            self.assertRefused(refusal, f"`{label}`", "baseline.json:3, passed", "pass_when")

    def test_pass_when(self):
        flags = fields("pass_when=pass", "pass_when=A")
        for label, counts in {"A": (1, 0, 0), "C": (0, 0, 0), "": (0, 1, 0)}.items():
            self.assertEqual(self.counts(label, *flags), counts)
        rules = '[fields]\npassed = "stars"\npass_when = [4, 5]'
        outcome = self.read(table(id="abc", stars=[5, 3, 4.0]), rules=rules)
        self.assertEqual(self.passes(outcome), "101")

    def test_a_pass_when_that_no_row_has_is_refused(self):
        outcome = self.read("id,grade\na,A\nb,B\n", *fields("passed=grade", "pass_when=good"))
        self.assertRefused(outcome, "`good`", "`A`, `B`")

    def test_what_is_no_error(self):
        rows = table(id="abcde", passed=[1, 1, 1, 1, 0], error=["", "False", 0, "None", "boom"])
        self.assertEqual(self.report(self.read(as_csv(rows)))["runs"]["baseline"]["errors"], 1)

    def test_a_pass_with_an_error_is_refused(self):
        self.assertRefused(self.read("id,passed,error\na,true,boom\n"), "`boom`", "baseline.json:2")

    def test_an_outage_in_the_baseline_buys_no_pass(self):
        outcome = self.compare("id,passed\na,\nb,1\nc,1\n", "id,passed\na,1\nb,0\nc,1\n")
        self.assertRegressed(outcome, "b")

    def test_a_run_of_errors_or_skips_has_no_verdict(self):
        old = as_csv(graded("000"))
        self.assertRefused(self.compare(old, "id,passed\na,\nb,\nc,0\n"), "2 of 3", "max_error")
        self.assertRefused(self.compare(old, "id,passed\na,skip\nb,skip\nc,0\n"), "skipped 2 of 3")


class ScoresAlone(RowsTest):
    def test_there_is_no_default(self):
        rows = table(id="ab", score=[0.25, 1], judge=[2, 5])
        ranges = ("--scorer score", "from 0.25 to 1", "--scorer judge", "from 2 to 5")
        for flags in ((), ("--scorer", "score"), ("--pass-at", "1")):
            self.assertRefused(self.read(rows, *flags), *ranges)

    def test_no_pass_mark_is_made_up(self):
        refusal = self.compare(table(id="ab", score=[5, 5]), table(id="ab", score=[5, 2]))
        self.assertEqual(self.offer(refusal), "")
        self.assertRefused(self.paste(refusal, score="score"), "Cannot use", "<MARK>")
        self.assertRefused(self.paste(refusal, mark=4), "no score `<SCORE>`")
        self.assertRegressed(self.paste(refusal, score="score", mark=4), "b")

    def test_the_offer_does_not_reward_a_bad_thing(self):
        refusal = self.read(table(id="ab", hallucination=[0.1, 0.9]))
        self.assertNotIn("--scorer hallucination", self.offer(refusal))

    def test_every_pass_mark_must_be_met_in_its_direction(self):
        rules = '[scores.f1]\nbetter = "higher"\npass_at = 0.8\n'
        rules += '[scores.harm]\nbetter = "lower"\npass_at = 0.1'
        rows = table(id="abcd", f1=[0.8, 0.79, 1, 0.79999999995], harm=[0.1, 0, 0.11, 0])
        self.assertEqual(self.passes(self.read(rows, rules=rules)), "1001")

    def test_an_unscored_case_is_an_error(self):
        outcome = self.compare("id,score\na,1\nb,1\n", "id,score\na,1\nb,\n", *HALF)
        self.assertRegressed(outcome, "b")
        self.assertEqual(outcome.report["runs"]["candidate"]["errors"], 1)

    def test_a_score_beats_a_verdict_that_was_found_but_not_one_that_was_named(self):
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

    def test_a_file_with_no_grade_says_so(self):
        refusal = self.read(table(question=["Why?", "How?"], answer="xy", latency=[1.5, 2.5]))
        self.assertRefused(refusal, "neither pass flags nor scores", "`question`: `Why?`")
        self.assertEqual(self.offer(refusal), "")
