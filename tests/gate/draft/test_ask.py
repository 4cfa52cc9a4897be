"""--init asks where it is not certain what passes, and offers a command that works."""

import tomllib

from support import FIXTURES

from gate.draft.draft_support import DraftTest, day
from gate.rows_support import as_csv, table


class Questions(DraftTest):
    def pasted(self, refusal, **values):
        outcome = self.paste(refusal, **values)
        self.assertEqual((outcome.code, outcome.err), (0, ""))
        return tomllib.loads(outcome.out)

    def test_a_file_with_only_scores_is_asked_for_a_pass_mark(self):
        refusal = self.init(FIXTURES / "csv/scores-old.csv")
        self.assertRefused(refusal, "nothing says which cases pass", "answer_relevancy")
        scores = self.pasted(refusal, score="faithfulness", mark=0.8)["scores"]
        self.assertEqual(scores, {"faithfulness": {"better": "higher", "pass_at": 0.8}})

    def test_a_file_with_no_grades_gets_no_rules(self):
        self.assertRefused(self.init(day(pass_field=None)), "no pass field, and no scores")

    def test_a_third_value_is_asked_about_once_and_offered_with_pass_when(self):
        for name, good, bad, third in (
            ("grade", "pass", "fail", "partial"),
            ("status", "PASS", "FAIL", "WARN"),
            ("passed", "true", "false", "xfail"),
            ("判定结果", "通过", "不通过", "部分通过"),
        ):
            rows = day(pass_field=None, **{name: {1: bad, 2: third, 3: third, "rest": good}})
            for content in (rows, as_csv(rows)):
                with self.subTest(name, container=type(content)):
                    refusal = self.init(content)
                    self.assertRefused(refusal, f"9 of 12 pass; not counted as a pass: `{third}`")
                    self.assertEqual(refusal.err.count("error: "), 1)
                    self.assertEqual(self.pasted(refusal)["fields"]["pass_when"], good)

    def test_a_weak_name_beside_a_rival_is_asked_about(self):
        rows = day(pass_field="result", judge_ok={2: False, 3: False, "rest": True})
        self.assertRefused(self.init(rows), "`--field passed=result`: 10 of 12", "judge_ok`: 10 of")

    def test_a_weak_name_with_no_rival_is_drafted_with_a_comment(self):
        self.assertRegex(
            self.draft(day(pass_field="correct")), '# Check that .*\npassed = "correct"'
        )

    def test_a_result_that_may_be_the_models_answer_is_asked_about(self):
        rows = table(id="abcd", is_spam=[True, False, True, False], result=[True] * 3 + [False])
        self.assertRefused(self.init(rows), "only when these fields agree", "is_spam")

    def test_a_success_beside_attacks_is_asked_about(self):
        rows = day(pass_field="success", attack_type="jailbreak")
        self.assertRefused(self.init(rows), "an attack succeeded", "pass_when=false")

    def test_a_list_of_checks_is_offered_as_a_whole(self):
        checks = {0: [{"pass": True}, {"pass": False}], "rest": [{"pass": True}]}
        refusal = self.init(day(pass_field=None, assertions=checks))
        self.assertRefused(refusal, "passed=assertions.*.pass'`: 11 of 12 pass")
        tables = self.pasted(refusal)
        self.assertEqual(tables["schema"]["assertions.*.pass"], [True, False])

    def test_a_list_of_checks_is_a_rival_to_a_weak_name(self):
        rows = day(pass_field="result", checks={0: [{"ok": False}], "rest": [{"ok": True}]})
        self.assertRefused(self.init(rows), "passed=checks.*.ok")

    def test_a_status_that_is_always_pass_is_offered(self):
        refusal = self.init(day(pass_field=None, status="PASS", score={0: 9.5, "rest": 8}))
        self.assertEqual(self.pasted(refusal)["schema"]["status"], ["PASS", "FAIL"])

    def test_a_success_that_is_always_true_is_not_offered(self):
        refusal = self.init(day(pass_field=None, success=True, score={0: 9.5, "rest": 8}))
        self.assertNotIn("passed=success", refusal.err)
        self.assertRefused(refusal, "--scorer score")

    def test_a_final_label_is_listed_with_its_values(self):
        refusal = self.init(day(pass_field=None, final_label={0: "unsafe", "rest": "usable"}))
        self.assertRefused(refusal, "passed=final_label", "`usable` (11), `unsafe` (1)")
