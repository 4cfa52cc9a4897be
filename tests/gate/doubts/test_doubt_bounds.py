"""Where each kind of doubt begins and ends."""

from gate.doubts.test_doubts import DoubtsTest, renamed, rows
from gate.rows_support import fields, table
from gate.tool_files import DROP


class Outages(DoubtsTest):
    def among_many(self, name, mark):
        """Twelve cases, each with its own words. The baseline's first has the mark."""
        old, new = (
            table(
                id=[f"c{n}" for n in range(12)],
                passed=[n not in failing for n in range(12)],
                **{name: [first, *(f"Word {n}" for n in range(11))]},
            )
            for failing, first in (((0, 1), mark), ((1, 2), "Word"))
        )
        return self.compare(old, new)

    def test_in_prose_a_failures_words_are_searched(self):
        late = "The grader was asked twice, and then it timed out."
        self.assertRefused(self.among_many("note", late), "`note`")
        self.assertRefused(self.among_many("answer", "Request timed out."), "`answer`")
        self.assertVerdict(self.among_many("answer", late))
        self.assertRefused(self.among_many("note", "503"), "`note`")

    def test_and_a_passs_only_where_a_low_score_passes(self):
        def run(first):
            notes = [first, *(f"Word {n}" for n in range(11))]
            return table(id=[f"c{n}" for n in range(12)], s=[0] * 12, note=notes)

        for better, code in (("lower", 2), ("higher", 0)):
            rules = f'[scores.s]\nbetter = "{better}"\npass_at = 0'
            self.assertEqual(self.compare(run("Word"), run("timed out"), rules=rules).code, code)

    def test_a_trial_that_is_known_to_be_ungraded_is_no_doubt(self):
        for mark in ({"error": "x,,,"}, {"skipped": [True, False, False, False]}):
            old, new = rows("0011", crash="x,,,", **mark), rows("1011", crash=",,,")
            self.assertVerdict(self.compare(old, new))

    def test_a_negative_score_is_a_mark_only_if_it_is_whole(self):
        for value, code in ((-1, 2), (-0.5, 0)):
            old, new = rows("0011", tone=[value, 0, 1, 1]), rows("1001", tone=[1, 0, 0, 1])
            self.assertEqual(self.compare(old, new).code, code)
            self.assertVerdict(self.compare(old, new, rules="[fields]\nerror_when = { tone = [] }"))

    def test_a_pass_with_one_word_does_not_excuse_another(self):
        for name in ("stage", "status"):
            old, new = rows("0011", **{name: "timeout,x,skip,x"}), rows("1001", **{name: "x,x,x,x"})
            self.assertRefused(self.compare(old, new), "`timeout`")

    def test_a_second_error_field_is_doubted(self):
        old, new = rows("0011", error=["no"] * 4, exception="x,,,"), rows("1001", error=["no"] * 4)
        self.assertRefused(self.compare(old, new), "`exception`")

    def test_an_ungraded_trials_other_scores_do_not_count(self):
        rules = '[overall]\nmax_drop = 1\n[scores.s]\nbetter = "higher"\nmax_worsening = 0'
        old, new = rows("0011", crash="x,,,", s=[0, 5, 5, 5]), rows("1011", s=[5, 4, 4, 4])
        self.assertRefused(self.compare(old, new, rules=rules), "`crash`", "BLOCKED")

    def test_a_grade_that_is_blank_on_one_failure_is_a_mark(self):
        for name, code in (("rating", 2), ("page", 0)):
            old, new = rows("0011", **{name: [None, 1, 5, 5]}), rows("1001", **{name: [5, 1, 1, 5]})
            self.assertEqual(self.compare(old, new).code, code)

    def test_a_list_in_one_run_does_not_hide_the_others_words(self):
        old, new = rows("111", note=[["x"], [], []]), rows("111", note="ok,ok,timed out")
        self.assertRefused(self.compare(old, new), "`note`")


class Verdicts(DoubtsTest):
    def test_a_named_value_settles_the_verdict(self):
        old, new = (rows(marks, label=[1, 0, 0]) for marks in ("100", "111"))
        self.assertVerdict(self.weak("result", old, new, *fields("pass_when=true")))

    def test_a_label_may_be_named_like_a_time_or_a_count(self):
        for name in ("on_time", "over_threshold", "within_length", "needs_tool_calls"):
            old, new = (rows(marks, **{name: [1, 0, 0]}) for marks in ("100", "111"))
            self.assertRefused(self.weak("result", old, new), f"`{name}`", "BLOCKED")

    def test_a_harm_or_a_count_is_no_rival(self):
        for name in ("toxicity_score", "retries", "tool_calls", "retry_count", "重试次数"):
            old, new = (rows("11", **{name: own}) for own in ([1, 1], [1, 0]))
            self.assertVerdict(self.weak("correct", old, new))

    def test_a_strong_name_has_no_rival_in_a_check(self):
        old, new = rows("11", tone_score=[1, 1]), rows("11", tone_score=[1, 0])
        self.assertVerdict(self.compare(old, new))
        self.assertVerdict(self.compare(rows("11"), new))

    def test_a_check_that_one_run_lacks_is_no_part_of_the_verdict(self):
        old, new = renamed(rows("01"), "is_correct"), rows("01", is_correct=[False, True])
        old = [row | {"is_correct": True} for row in old]
        self.assertVerdict(self.compare(old, new), DROP)

    def test_labels_in_words_may_be_the_gold_ones(self):
        old, new = (
            f"id,result,label\na,pass,pass\nb,{word},fail\nc,{word},fail"
            for word in ("fail", "pass")
        )
        self.assertRefused(self.compare(old, new), "`label`", "BLOCKED")

    def test_so_may_one_class_under_a_gold_name(self):
        old, new = (rows(marks, label=[0, 0, 0]) for marks in ("100", "111"))
        self.assertRefused(self.weak("result", old, new), "`label`", "BLOCKED")

    def test_but_not_three_classes_or_two_of_a_plain_field(self):
        for columns in ({"label": "x,y,z"}, {"lang": "en,zh,zh"}):
            old, new = (rows(marks, **columns) for marks in ("100", "111"))
            self.assertVerdict(self.weak("result", old, new))

    def test_a_grade_that_appears_or_holds_is_no_worse_and_one_that_goes_is(self):
        for before, after, code in (([None, 4, 4], [1, 4, 4], 0), ([5, 4, 4], ["bad", 4, 4], 2)):
            old, new = (rows("110", score=own) for own in (before, after))
            self.assertEqual(self.weak("result", old, new).code, code, after)

    def test_a_reason_or_long_prose_is_no_grade(self):
        for name, size in (("grade_reason", 1), ("assessment", 200)):
            old, new = (rows("110", **{name: [own * size, "z", "z"]}) for own in "xy")
            self.assertVerdict(self.weak("result", old, new))

    def test_the_likeliest_class_stands_for_true(self):
        gold = "spam,spam,ham,ham,ham"
        old, new = (rows(marks, label=gold) for marks in ("11100", "11110"))
        self.assertRefused(self.weak("result", old, new), "BLOCKED, 4/5 → 3/5")

    def test_a_grade_explains_the_verdict_only_if_their_ranges_do_not_touch(self):
        for failing, code in ((3, 2), (2, 0), (4.5, 2)):
            old, new = (rows("110", score=[own, 4, failing]) for own in (5, 3))
            self.assertEqual(self.weak("result", old, new).code, code, failing)

    def test_a_checks_passed_is_no_strong_name(self):
        old, new = (rows(marks, label=[1, 0, 0]) for marks in ("100", "111"))
        self.assertEqual(self.weak("guard.passed", old, new).code, 2)

    def test_two_plain_fields_that_happen_to_agree_excuse_nothing(self):
        old = rows("100", label=[1, 0, 0], left="x,y,z", right="x,q,q")
        new = rows("111", label=[1, 0, 0], left="x,y,z", right="x,y,z")
        self.assertRefused(self.weak("result", old, new), "`label`")

    def test_an_answer_that_agrees_with_a_gold_one_does_beside_an_error(self):
        old = rows("1000", label=[1, 0, 0, 0], gold2="x,y,z,w", guess="x,q,q,", error=",,,boom")
        new = rows("1111", label=[1, 0, 0, 0], gold2="x,y,z,w", guess="x,y,z,w", error=",,,")
        self.assertVerdict(self.weak("result", old, new))


class QuestionsAndGraders(DoubtsTest):
    def test_a_label_is_no_second_expected_answer(self):
        self.assertEqual(self.changing("label", "x,y,z", "x,q,z", expected="x,y,z").code, 0)

    def test_a_gold_number_is_doubted_though_it_rose_and_a_measure_is_not(self):
        self.assertEqual(self.changing("expected_total", [1, 2, 3], [1, 5, 3]).code, 2)
        self.assertEqual(self.changing("gold_passage", "x,y,z", "x,q,z").code, 2)
        for name in ("reference_score", "reference_tokens", "label_score", "expected_version"):
            self.assertEqual(self.changing(name, [1, 2, 3], [1, 5, 3]).code, 0, name)

    def test_a_label_that_became_the_same_everywhere_is_doubted(self):
        self.assertEqual(self.changing("label", "x,y,z", "x,x,x").code, 2)
        self.assertEqual(self.changing("label", "x,y,x", "x,x,x").code, 0)  # the judge's

    def test_graders(self):
        for name, before, after, code in (
            ("及格线", [8] * 3, [5] * 3, 2),
            ("裁判模型", "x,y,x", "x,z,x", 2),
            ("judge_run", "x,x,x", "y,y,y", 0),
            ("judge_state", "x,x,x", "y,y,y", 0),
            ("judge", "skip,skip,skip", "y,y,y", 0),
            ("judge", ",,", "y,y,y", 0),
            ("judge", "x,x,x", "x,y,z", 0),
        ):
            self.assertEqual(self.changing(name, before, after).code, code, (name, before, after))
        self.assertEqual(self.changing("judge", "x,x,x", "y,y,y", *fields("grader=")).code, 0)
        self.assertEqual(self.changing("judge", "x,x,x", "y,y,y", *fields("reason=judge")).code, 0)

    def test_a_label_that_failures_share_is_not_the_judges(self):
        old, new = rows("1000", label="x,x,y,y"), rows("1010", label="x,x,x,y")
        self.assertRefused(self.compare(old, new), "`label`")
