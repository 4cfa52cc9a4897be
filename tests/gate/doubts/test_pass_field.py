"""A pass field with an unclear name is confirmed if another field could decide."""

from gate.doubts.doubts_support import DoubtsTest, renamed, rows
from gate.rows_support import fields
from gate.tool_files import DROP


class Rivals(DoubtsTest):
    def test_a_field_with_an_unclear_name_may_be_the_prediction(self):
        for name, gold in (("result", "label"), ("结果", "标签"), ("verdict", "is_spam")):
            old, new = (rows(marks, **{gold: [1, 0, 0]}) for marks in ("100", "111"))
            refusal = self.weak(name, old, new)
            self.assertRefused(refusal, gold, "BLOCKED, 3/3 → 1/3")
            self.assertVerdict(self.weak(name, old, new, *self.answers(refusal)[0]))

    def test_a_result_may_be_the_prediction_of_a_class_in_words(self):
        old, new = (rows(marks, label="spam,ham,ham") for marks in ("100", "111"))
        self.assertRefused(self.weak("result", old, new), "BLOCKED, 3/3 → 1/3")
        self.assertVerdict(self.weak("correct", old, new))
        old, new = ([row | {"output": "x"} for row in own] for own in (old, new))
        self.assertVerdict(self.weak("result", old, new))

    def test_a_field_called_passed_is_not_doubted(self):
        self.assertVerdict(self.compare(rows("100", label=[1, 0, 0]), rows("111", label=[1, 0, 0])))

    def test_a_pass_field_that_is_the_agreement_of_two_answers_is_not_doubted(self):
        for gold, guess in (("label", "pred"), ("y", "z")):
            old = rows("101", **{gold: [1, 0, 0], guess: [1, 1, 0]})
            new = rows("111", **{gold: [1, 0, 0], guess: [1, 0, 0]})
            self.assertVerdict(self.weak("correct", old, new))

    def test_a_prediction_is_doubted_though_the_expected_answer_and_grade_imply_it(self):
        old = rows("100", label=[1, 0, 0], match=[1, 1, 1])
        new = rows("111", label=[1, 0, 0], match=[1, 0, 0])
        self.assertRefused(self.weak("result", old, new), "the real one may be `match`")

    def test_an_unrelated_boolean_is_not_taken_for_the_expected_answer(self):
        old, new = (f"id,result,streamed\na,PASS,true\nb,{word},false" for word in ("FAIL", "PASS"))
        self.assertVerdict(self.compare(old, new))
        old, new = (rows(marks, streamed=[0, 0]) for marks in ("10", "11"))
        self.assertVerdict(self.weak("correct", old, new))

    def test_success_may_only_say_that_the_call_returned(self):
        old = rows("110", expected="x,y,z", output="x,y,")
        new = rows("111", expected="x,y,z", output="x,q,q")
        self.assertRefused(self.weak("success", old, new), "`output`", "`expected`")
        self.assertVerdict(self.weak("correct", old, new))  # a judge may accept other words

    def test_another_grade_is_doubted_only_if_it_got_worse_in_a_pass(self):
        for name, grade, before, after, code in (
            ("result", "score", [5, 4, 4], [1, 4, 4], 2),
            ("result", "评分", [5, 4, 4], [1, 4, 4], 2),
            ("result", "rating", "good,fair,fair", "poor,fair,fair", 2),
            ("result", "harm_score", [0, 4, 4], [5, 4, 4], 2),
            ("success", "rating", "5/5,5/5,0/5", "1/5,5/5,0/5", 2),
            ("result", "score", [4, 4, 5], [5, 4, 4], 0),
            ("result", "score", [5, 4, 0], [3, 4, 1], 0),
            ("result", "rating", "good,fair,poor", "fair,fair,poor", 0),
            ("result", "latency_ms", [5, 4, 4], [1, 4, 4], 0),
        ):
            old, new = (rows("110", **{grade: own}) for own in (before, after))
            self.assertExit(self.weak(name, old, new), code, f"the real grade may be `{grade}`")

    def test_a_grade_with_a_table_in_the_rules_is_not_doubted(self):
        old, new = (rows("110", score=own) for own in ([5, 4, 4], [1, 4, 4]))
        self.assertVerdict(self.weak("result", old, new, rules='[scores.score]\nbetter = "higher"'))

    def test_a_check_within_the_pass_field_is_no_rival(self):
        old, new = rows("100", tone_passed=[1, 1, 0]), rows("100", tone_passed=[1, 0, 0])
        self.assertVerdict(self.weak("result", old, new))

    def test_a_likelier_pass_field_that_only_the_candidate_has_is_doubted(self):
        for name in ("correct", "is_correct"):
            new = [row | {name: True} for row in rows("10")]
            self.assertRefused(self.compare(renamed(rows("11"), name), new), "may be `passed`")

    def test_a_pass_mark_on_a_cost_does_not_hide_the_pass_field(self):
        for cost, code in (("latency_ms", 2), ("耗时", 2), ("wer", 0)):
            rules = f'[scores."{cost}"]\nbetter = "lower"\npass_at = 9'
            old, new = (rows(marks, **{cost: [1, 1]}) for marks in ("11", "10"))
            self.assertExit(self.compare(old, new, rules=rules), code, "`passed` may be")
            self.assertVerdict(self.compare(new, old, rules=rules))
            self.assertVerdict(self.compare(old, new, *fields("ignore=passed"), rules=rules))


class Bounds(DoubtsTest):
    def test_pass_when_ends_the_doubt_about_the_pass_field(self):
        old, new = (rows(marks, label=[1, 0, 0]) for marks in ("100", "111"))
        self.assertVerdict(self.weak("result", old, new, *fields("pass_when=true")))

    def test_an_expected_answer_may_be_named_like_a_time_or_a_count(self):
        for name in ("on_time", "over_threshold", "within_length", "needs_tool_calls"):
            old, new = (rows(marks, **{name: [1, 0, 0]}) for marks in ("100", "111"))
            self.assertRefused(self.weak("result", old, new), f"`{name}`", "BLOCKED")

    def test_a_harm_or_a_count_is_no_rival(self):
        for name in ("toxicity_score", "retries", "tool_calls", "retry_count", "重试次数"):
            old, new = (rows("11", **{name: own}) for own in ([1, 1], [1, 0]))
            self.assertVerdict(self.weak("correct", old, new))

    def test_a_check_is_no_rival_of_a_field_called_passed(self):
        old, new = rows("11", tone_score=[1, 1]), rows("11", tone_score=[1, 0])
        self.assertVerdict(self.compare(old, new))
        self.assertVerdict(self.compare(rows("11"), new))

    def test_a_check_that_one_run_lacks_is_not_within_the_pass_field(self):
        old, new = renamed(rows("01"), "is_correct"), rows("01", is_correct=[False, True])
        old = [row | {"is_correct": True} for row in old]
        self.assertVerdict(self.compare(old, new), DROP)

    def test_pass_and_fail_in_another_field_may_be_the_expected_answers(self):
        old, new = (
            f"id,result,label\na,pass,pass\nb,{word},fail\nc,{word},fail"
            for word in ("fail", "pass")
        )
        self.assertRefused(self.compare(old, new), "`label`", "BLOCKED")

    def test_a_constant_field_called_label_may_be_the_expected_answer(self):
        old, new = (rows(marks, label=[0, 0, 0]) for marks in ("100", "111"))
        self.assertRefused(self.weak("result", old, new), "`label`", "BLOCKED")

    def test_three_classes_or_a_plainly_named_field_are_not_the_expected_answer(self):
        for columns in ({"label": "x,y,z"}, {"lang": "en,zh,zh"}):
            old, new = (rows(marks, **columns) for marks in ("100", "111"))
            self.assertVerdict(self.weak("result", old, new))

    def test_a_grade_that_appears_is_no_worse_and_one_that_becomes_a_word_is(self):
        for before, after, code in (([None, 4, 4], [1, 4, 4], 0), ([5, 4, 4], ["bad", 4, 4], 2)):
            old, new = (rows("110", score=own) for own in (before, after))
            self.assertExit(self.weak("result", old, new), code, "the real grade may be `score`")

    def test_a_reason_or_long_prose_is_no_grade(self):
        for name, size in (("grade_reason", 1), ("assessment", 200)):
            old, new = (rows("110", **{name: [own * size, "z", "z"]}) for own in "xy")
            self.assertVerdict(self.weak("result", old, new))

    def test_the_likeliest_class_stands_for_true(self):
        gold = "spam,spam,ham,ham,ham"
        old, new = (rows(marks, label=gold) for marks in ("11100", "11110"))
        self.assertRefused(self.weak("result", old, new), "BLOCKED, 4/5 → 3/5")

    def test_a_grade_explains_the_passes_only_if_their_ranges_do_not_touch(self):
        for failing, code in ((3, 2), (2, 0), (4.5, 2)):
            old, new = (rows("110", score=[own, 4, failing]) for own in (5, 3))
            self.assertExit(self.weak("result", old, new), code, "the real grade may be `score`")

    def test_the_passed_of_one_check_is_asked_about_beside_another_boolean(self):
        old, new = (rows(marks, label=[1, 0, 0]) for marks in ("100", "111"))
        self.assertRefused(self.weak("guard.passed", old, new), "not certain which field")

    def test_two_plain_fields_that_happen_to_agree_excuse_nothing(self):
        old = rows("100", label=[1, 0, 0], left="x,y,z", right="x,q,q")
        new = rows("111", label=[1, 0, 0], left="x,y,z", right="x,y,z")
        self.assertRefused(self.weak("result", old, new), "`label`")

    def test_agreement_with_the_expected_answer_ends_the_doubt_despite_an_error(self):
        old = rows("1000", label=[1, 0, 0, 0], gold2="x,y,z,w", guess="x,q,q,", error=",,,boom")
        new = rows("1111", label=[1, 0, 0, 0], gold2="x,y,z,w", guess="x,y,z,w", error=",,,")
        self.assertVerdict(self.weak("result", old, new))
