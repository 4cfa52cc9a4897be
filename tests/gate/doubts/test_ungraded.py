"""A value that may mark an ungraded trial is confirmed before a PASS."""

from gate.doubts.doubts_support import DoubtsTest, rows
from gate.rows_support import fields, table
from gate.tool_files import DROP


class Errors(DoubtsTest):
    """The baseline failed a and b, and the candidate fails b and c. Was a only an error?"""

    def pair(self, name, mark, usual=None, *flags, **how):
        old, new = (
            rows(marks, **{name: [own, usual, usual, usual]})
            for marks, own in (("0011", mark), ("1001", usual))
        )
        return self.compare(old, new, *flags, **how)

    def test_a_possible_error_by_any_name_or_value_is_asked_about(self):
        for name, mark, usual in (
            ("judge_error", "no reply", None),
            ("grade.errors", ["boom"], []),
            ("timedOut", True, False),
            ("n_exceptions", 2, 0),
            ("status", "E_UPSTREAM", "ok"),
            ("http_code", 503, 200),
            ("returncode", 137, 0),
            ("type", "error", "ok"),
            ("assessment", "N/A", "good"),
            ("judge_ok", False, True),
            ("graded", False, True),
            ("stage", "rate_limited", "done"),
            ("answer", "ERROR: connection reset", "Paris"),
            ("answer", "openai.APIConnectionError", "Paris"),
            ("reason", "Could not parse the judge's reply", "Fine."),
            ("rating", -1, 3),
            ("judge_score", None, 3),
            ("裁判报错", "无响应", None),
            ("运行状态", "排队中", "成功"),
            ("备注", "接口超时", "无"),
        ):
            with self.subTest(name, mark=mark):
                refusal = self.pair(name, mark, usual)
                self.assertRefused(refusal, name, "PASS, 2/4 → 2/4", "BLOCKED, 2/3 → 1/3")
                yes, no = self.answers(refusal)
                self.assertVerdict(self.pair(name, mark, usual, *yes), DROP)
                self.assertVerdict(self.pair(name, mark, usual, *no))

    def test_a_field_that_describes_wrong_answers_is_not_doubted(self):
        for name, mark, usual in (
            ("reason", "There is an arithmetic error.", "Fine."),
            ("failure_reason", "too long", None),
            ("kind", "logic_error", None),
            ("kind", "事实错误", None),
            ("answer", "404", "12"),
            ("answer", "The library is closed, and so the printers are unavailable.", "Yes."),
            ("finish_reason", "length", "stop"),
            ("format_ok", False, True),
            ("status", "Success", "ok"),
            ("f1", 0, 1),
            ("similarity", -0.2, 1),
            ("generated_code", "print(1)", "print(2)"),
            ("page", None, 3),
        ):
            with self.subTest(name, mark=mark):
                self.assertVerdict(self.pair(name, mark, usual))

    def test_a_value_on_a_baseline_pass_or_on_every_failure_is_not_doubted(self):
        for name, old, new in (
            ("errors", "x,,y,", ",,,"),
            ("status", "late,ok,late,ok", "ok,ok,ok,ok"),
            ("status", "late,ok,ok,ok", "late,ok,ok,ok"),
            ("error_type", "x,y,,", ",y,z,"),
            ("tone", [-1, 0, -1, 1], [1, 0, 0, 1]),
            ("tone", [-1, -2, 1, 1], [1, 0, 0, 1]),
        ):
            outcome = self.compare(rows("0011", **{name: old}), rows("1001", **{name: new}))
            self.assertVerdict(outcome)

    def test_a_timeout_among_kinds_of_wrong_answer_is_doubted(self):
        old, new = rows("0011", error_type="timeout,y,,"), rows("1001", error_type=",y,z,")
        self.assertRefused(self.compare(old, new), "`timeout`")

    def test_a_pass_of_the_candidate_may_not_have_been_graded(self):
        for name, usual, mark in (("judge_error", None, "429"), ("judge_ok", True, False)):
            old, new = (rows("111", **{name: [usual, usual, own]}) for own in (usual, mark))
            self.assertRefused(self.compare(old, new), name, "BLOCKED, 3/3 → 2/3")

    def test_where_a_low_score_passes_a_baseline_pass_settles_nothing(self):
        rules = '[scores.toxicity]\nbetter = "lower"\npass_at = 0.2'
        old, new = (
            table(id="abcde", toxicity=[0] * 5, status=status.split())
            for status in ("timeout ok ok ok ok", "ok timeout ok ok ok")
        )
        self.assertRefused(self.compare(old, new, rules=rules), "`status`")

    def test_a_rerun_that_was_not_graded_clears_nothing(self):
        rerun = self.write(self.scratch() / "rerun", rows("1", judge_error="429"))
        rules = "[overall]\nmax_drop = 1\n[steady]\nfailures = 2"
        outcome = self.compare(rows("11"), rows("01"), "--rerun", rerun, rules=rules)
        self.assertRefused(outcome, "`judge_error`")

    def test_turning_the_role_off_ends_the_doubt_about_its_usual_field(self):
        self.assertVerdict(self.pair("error", "too long", None, *fields("error=")))
        self.assertRefused(self.pair("judge_error", "x", None, *fields("error=")), "judge_error")

    def test_one_named_value_leaves_the_others_in_doubt(self):
        outcome = self.pair("status", "timeout", "ok", *fields("error_when=status=error"))
        self.assertRefused(outcome, "`timeout`")


class Bounds(DoubtsTest):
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

    def test_in_prose_a_passing_rows_words_are_searched_only_if_a_low_score_passes(self):
        def run(first):
            notes = [first, *(f"Word {n}" for n in range(11))]
            return table(id=[f"c{n}" for n in range(12)], s=[0] * 12, note=notes)

        for better, code in (("lower", 2), ("higher", 0)):
            rules = f'[scores.s]\nbetter = "{better}"\npass_at = 0'
            self.assertExit(
                self.compare(run("Word"), run("timed out"), rules=rules), code, "`note` may mark"
            )

    def test_a_trial_that_is_known_to_be_ungraded_is_no_doubt(self):
        for mark in ({"error": "x,,,"}, {"skipped": [True, False, False, False]}):
            old, new = rows("0011", crash="x,,,", **mark), rows("1011", crash=",,,")
            self.assertVerdict(self.compare(old, new))

    def test_a_negative_score_is_doubted_only_if_it_is_a_whole_number(self):
        for value, code in ((-1, 2), (-0.5, 0)):
            old, new = rows("0011", tone=[value, 0, 1, 1]), rows("1001", tone=[1, 0, 0, 1])
            self.assertExit(self.compare(old, new), code, "`tone` may mark")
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

    def test_a_grade_that_is_blank_on_one_failure_is_doubted(self):
        for name, code in (("rating", 2), ("page", 0)):
            old, new = rows("0011", **{name: [None, 1, 5, 5]}), rows("1001", **{name: [5, 1, 1, 5]})
            self.assertExit(self.compare(old, new), code, f"`{name}` may mark")

    def test_a_list_in_one_run_does_not_hide_the_others_words(self):
        old, new = rows("111", note=[["x"], [], []]), rows("111", note="ok,ok,timed out")
        self.assertRefused(self.compare(old, new), "`note`")
