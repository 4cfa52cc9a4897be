"""A possible change of the expected answer or the grader is confirmed before a PASS."""

from gate.doubts.doubts_support import DoubtsTest, rows
from gate.rows_support import fields


class Changes(DoubtsTest):
    def test_a_changed_expected_answer_in_a_pass_is_a_question(self):
        for name in (
            "reference_output",
            "goldLabel",
            "label",
            "expected_tools",
            "期望回复",
            "ref.text",
        ):
            with self.subTest(name):
                refusal = self.changing(name, "x,y,z", "x,q,z")
                self.assertRefused(refusal, f"`{name}` may be the expected", "`y` to `q`")
                yes, no = self.answers(refusal)
                self.assertRefused(self.changing(name, "x,y,z", "x,q,z", *yes), "edited")
                self.assertVerdict(self.changing(name, "x,y,z", "x,q,z", *no))
                self.assertVerdict(self.changing(name, "x,y,z", "x,q,z", *fields("expected=")))
                self.assertVerdict(self.changing(name, "x,y,z", "x,q,z", marks=("101", "101")))

    def test_a_field_that_only_resembles_an_expected_answer_is_not_doubted(self):
        for name, before, after in (
            ("references", "x,y,z", "x,q,z"),
            ("predicted_label", "x,y,z", "x,q,z"),
            ("label", "good,bad,good", "good,good,good"),
            ("target", "m1,m1,m1", "m2,m2,m2"),
            ("target_model", "a,b,c", "b,c,a"),
            ("reference_similarity", [1, 0.2, 1], [1, 0.9, 1]),
            ("gold_label", "1,2.50,3", "1,2.5,3"),
        ):
            self.assertEqual(self.changing(name, before, after).err, "", name)

    def test_another_grader_is_a_question(self):
        for name, before, after in (
            *(
                (name, "x,x,x", "y,y,y")
                for name in ("judge", "graderName", "verifier", "裁判模型", "eval.grader")
            ),
            ("judge_model", "x,y,x", "x,z,x"),
            ("judge_prompt_version", [1] * 3, [2] * 3),
            ("threshold", [0.8] * 3, [0.5] * 3),
        ):
            with self.subTest(name):
                refusal = self.changing(name, before, after)
                self.assertRefused(refusal, f"`{name}` may name the grader")
                yes, no = self.answers(refusal)
                self.assertRefused(self.changing(name, before, after, *yes), "`grader` is")
                self.assertVerdict(self.changing(name, before, after, *no))
                self.assertVerdict(self.changing(name, before, before))

    def test_a_field_that_only_resembles_a_graders_name_is_not_doubted(self):
        for name, before, after in (
            ("model", "x,x,x", "y,y,y"),
            ("evaluation_name", "x,x,x", "y,y,y"),
            ("judge_score", [3] * 3, [4] * 3),
            ("judge_comment", "x,x,x", "y,y,y"),
            ("judged_at", "mon,mon,mon", "tue,tue,tue"),
            ("judge", "good,bad,good", "good,great,good"),
            ("judge_prompt", "Is x right?,Is y right?,z", "Is x right?,Is q right?,z"),
        ):
            self.assertEqual(self.changing(name, before, after).err, "", name)

    def test_a_key_beside_the_rows_may_name_the_grader(self):
        old, new = ({"config": {"judge": {"model": name}}, "results": rows("11")} for name in "xy")
        self.assertRefused(self.compare(old, new), "`config.judge.model`")
        self.assertVerdict(self.compare(old, new, *fields("ignore=config.judge.model")))


class Bounds(DoubtsTest):
    def test_a_label_is_no_second_expected_answer(self):
        self.assertEqual(self.changing("label", "x,y,z", "x,q,z", expected="x,y,z").code, 0)

    def test_a_gold_number_is_doubted_though_it_rose_and_a_measure_is_not(self):
        self.assertRefused(
            self.changing("expected_total", [1, 2, 3], [1, 5, 3]), "may be the expected answer"
        )
        self.assertRefused(
            self.changing("gold_passage", "x,y,z", "x,q,z"), "may be the expected answer"
        )
        for name in ("reference_score", "reference_tokens", "label_score", "expected_version"):
            self.assertEqual(self.changing(name, [1, 2, 3], [1, 5, 3]).code, 0, name)

    def test_a_label_that_became_the_same_everywhere_is_doubted(self):
        self.assertRefused(
            self.changing("label", "x,y,z", "x,x,x"), "`label` may be the expected answer"
        )
        self.assertEqual(self.changing("label", "x,y,x", "x,x,x").code, 0)  # the judge's

    def test_a_changed_grader_is_doubted_only_under_a_graders_name_with_few_values(self):
        for name, before, after, code in (
            ("及格线", [8] * 3, [5] * 3, 2),
            ("裁判模型", "x,y,x", "x,z,x", 2),
            ("judge_run", "x,x,x", "y,y,y", 0),
            ("judge_state", "x,x,x", "y,y,y", 0),
            ("judge", "skip,skip,skip", "y,y,y", 0),
            ("judge", ",,", "y,y,y", 0),
            ("judge", "x,x,x", "x,y,z", 0),
        ):
            self.assertExit(
                self.changing(name, before, after), code, f"`{name}` may name the grader"
            )
        self.assertEqual(self.changing("judge", "x,x,x", "y,y,y", *fields("grader=")).code, 0)
        self.assertEqual(self.changing("judge", "x,x,x", "y,y,y", *fields("reason=judge")).code, 0)

    def test_a_label_that_failures_share_is_not_the_judges(self):
        old, new = rows("1000", label="x,x,y,y"), rows("1010", label="x,x,x,y")
        self.assertRefused(self.compare(old, new), "`label`")
