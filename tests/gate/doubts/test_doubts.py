"""A guess about a field is harmless, or is confirmed before a PASS."""

import re
import shlex
from unittest import mock

from support import HOSTILE, lone_script

from gate.rows_support import HALF, RowsTest, as_csv, fields, table
from gate.tool_files import DROP, inspect_log, lm_eval


def rows(marks, **columns):
    """Cases a, b, c and so on. A text is split at its commas, and its blanks are None."""
    cells = {
        name: [cell or None for cell in own.split(",")] if isinstance(own, str) else own
        for name, own in columns.items()
    }
    return table(id="abcdef"[: len(marks)], passed=[mark == "1" for mark in marks], **cells)


def renamed(content, name):
    return [{(name if key == "passed" else key): row[key] for key in row} for row in content]


class DoubtsTest(RowsTest):
    def answers(self, refusal):
        """The flags of each answer that the first doubt offers."""
        help_line = re.search(r"help: .*", refusal.err)[0]
        return [shlex.split(flags) for flags in re.findall(r"`(--field [^`]*)`", help_line)]

    def weak(self, name, old, new, *flags, rules=None):
        files = (as_csv(renamed(content, name)) for content in (old, new))
        return self.compare(*files, *flags, rules=rules)

    def changing(self, name, before, after, *flags, marks=("101", "111"), **columns):
        old, new = (
            rows(own, **{name: cells}, **columns)
            for own, cells in zip(marks, (before, after), strict=True)
        )
        return self.compare(old, new, *flags)


class Outages(DoubtsTest):
    """The baseline failed a and b, and the candidate fails b and c. Was a only an outage?"""

    def pair(self, name, mark, usual=None, *flags, **how):
        old, new = (
            rows(marks, **{name: [own, usual, usual, usual]})
            for marks, own in (("0011", mark), ("1001", usual))
        )
        return self.compare(old, new, *flags, **how)

    def test_a_mark_by_any_name_or_value_is_a_question_with_both_answers(self):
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

    def test_what_sorts_wrong_answers_is_none(self):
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

    def test_nor_is_a_mark_on_a_baseline_pass_or_on_every_failure(self):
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

    def test_an_outage_among_kinds_of_wrong_answer_is_one(self):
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

    def test_the_limits_on_scores_and_errors_are_judged_again_too(self):
        rules = '[scores.s]\nbetter = "higher"\nmax_worsening = 0'
        old, new = rows("001", s=[-1, 5, 5]), rows("001", s=[4, 4, 4])
        self.assertRefused(self.compare(old, new, rules=rules), "`s`", "BLOCKED")
        old, new = rows("0000", crash="x,x,x,"), rows("1110")
        self.assertRefused(self.compare(old, new), "If so: no verdict")

    def test_a_rerun_that_was_not_graded_clears_nothing(self):
        rerun = self.write(self.scratch() / "rerun", rows("1", judge_error="429"))
        rules = "[overall]\nmax_drop = 1\n[steady]\nfailures = 2"
        outcome = self.compare(rows("11"), rows("01"), "--rerun", rerun, rules=rules)
        self.assertRefused(outcome, "`judge_error`")

    def test_a_block_stays_as_it_is(self):
        self.assertVerdict(self.compare(rows("011", crash="x,,"), rows("010", crash=",,")), DROP)

    def test_turning_the_role_off_ends_the_doubt_about_its_usual_field(self):
        self.assertVerdict(self.pair("error", "too long", None, *fields("error=")))
        self.assertRefused(self.pair("judge_error", "x", None, *fields("error=")), "judge_error")

    def test_one_named_value_leaves_the_others_in_doubt(self):
        outcome = self.pair("status", "timeout", "ok", *fields("error_when=status=error"))
        self.assertRefused(outcome, "`timeout`")

    def test_no_doubt_costs_no_second_judgement_and_a_doubt_no_second_reading(self):
        for mark, judgements in ((None, 1), ("x", 2)):
            with (
                mock.patch.object(lone_script, "decide", wraps=lone_script.decide) as decide,
                mock.patch.object(lone_script, "read_bytes", wraps=lone_script.read_bytes) as read,
            ):
                self.pair("judge_error", mark)
            self.assertEqual((decide.call_count, read.call_count), (judgements, 2))

    def test_a_doubt_gives_a_log_nothing_to_obey_in_either_language(self):
        for lang, words in (("en", "may mark"), ("zh", "可能标记")):
            refusal = self.pair(f"error {HOSTILE}", HOSTILE, None, f"--lang={lang}")
            self.assertRefused(refusal, words)
            self.assertNotRegex(refusal.err, r"(?m)^\s*::|##\[|[\x1b\r\u202e]")


class Verdicts(DoubtsTest):
    def test_a_weak_name_may_be_the_prediction(self):
        for name, gold in (("result", "label"), ("结果", "标签"), ("verdict", "is_spam")):
            old, new = (rows(marks, **{gold: [1, 0, 0]}) for marks in ("100", "111"))
            refusal = self.weak(name, old, new)
            self.assertRefused(refusal, gold, "BLOCKED, 3/3 → 1/3")
            self.assertVerdict(self.weak(name, old, new, *self.answers(refusal)[0]))

    def test_of_a_class_in_words_too(self):
        old, new = (rows(marks, label="spam,ham,ham") for marks in ("100", "111"))
        self.assertRefused(self.weak("result", old, new), "BLOCKED, 3/3 → 1/3")
        self.assertVerdict(self.weak("correct", old, new))
        old, new = ([row | {"output": "x"} for row in own] for own in (old, new))
        self.assertVerdict(self.weak("result", old, new))

    def test_a_strong_name_is_not_doubted(self):
        self.assertVerdict(self.compare(rows("100", label=[1, 0, 0]), rows("111", label=[1, 0, 0])))

    def test_nor_is_the_agreement_of_two_answers(self):
        for gold, guess in (("label", "pred"), ("y", "z")):
            old = rows("101", **{gold: [1, 0, 0], guess: [1, 1, 0]})
            new = rows("111", **{gold: [1, 0, 0], guess: [1, 0, 0]})
            self.assertVerdict(self.weak("correct", old, new))

    def test_but_a_prediction_is_no_agreement_of_the_label_and_the_grade(self):
        old = rows("100", label=[1, 0, 0], match=[1, 1, 1])
        new = rows("111", label=[1, 0, 0], match=[1, 0, 0])
        self.assertRefused(self.weak("result", old, new), "that may be `match`")

    def test_nor_is_a_field_that_cannot_be_its_counterpart(self):
        old, new = (f"id,result,streamed\na,PASS,true\nb,{word},false" for word in ("FAIL", "PASS"))
        self.assertVerdict(self.compare(old, new))
        old, new = (rows(marks, streamed=[0, 0]) for marks in ("10", "11"))
        self.assertVerdict(self.weak("correct", old, new))

    def test_success_may_only_say_that_the_call_returned(self):
        old = rows("110", expected="x,y,z", output="x,y,")
        new = rows("111", expected="x,y,z", output="x,q,q")
        self.assertRefused(self.weak("success", old, new), "`output`", "`expected`")
        self.assertVerdict(self.weak("correct", old, new))  # a judge may accept other words

    def test_a_grade_beside_it_matters_if_it_got_worse_in_a_pass(self):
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
            self.assertEqual(self.weak(name, old, new).code, code, (name, grade, after))

    def test_a_grade_with_a_table_in_the_rules_has_been_thought_of(self):
        old, new = (rows("110", score=own) for own in ([5, 4, 4], [1, 4, 4]))
        self.assertVerdict(self.weak("result", old, new, rules='[scores.score]\nbetter = "higher"'))

    def test_a_check_that_the_verdict_sums_up_is_no_rival(self):
        old, new = rows("100", tone_passed=[1, 1, 0]), rows("100", tone_passed=[1, 0, 0])
        self.assertVerdict(self.weak("result", old, new))

    def test_only_the_candidate_has_a_likelier_one(self):
        for name in ("correct", "is_correct"):
            new = [row | {name: True} for row in rows("10")]
            self.assertRefused(self.compare(renamed(rows("11"), name), new), "may be `passed`")

    def test_a_pass_mark_on_a_cost_does_not_hide_the_verdict(self):
        for cost, code in (("latency_ms", 2), ("耗时", 2), ("wer", 0)):
            rules = f'[scores."{cost}"]\nbetter = "lower"\npass_at = 9'
            old, new = (rows(marks, **{cost: [1, 1]}) for marks in ("11", "10"))
            self.assertEqual(self.compare(old, new, rules=rules).code, code, cost)
            self.assertVerdict(self.compare(new, old, rules=rules))
            self.assertVerdict(self.compare(old, new, *fields("ignore=passed"), rules=rules))


class QuestionsAndGraders(DoubtsTest):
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

    def test_what_is_no_expected_answer(self):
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

    def test_what_names_no_grader(self):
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

    def test_a_key_beside_the_rows_may_name_it(self):
        old, new = ({"config": {"judge": {"model": name}}, "results": rows("11")} for name in "xy")
        self.assertRefused(self.compare(old, new), "`config.judge.model`")
        self.assertVerdict(self.compare(old, new, *fields("ignore=config.judge.model")))


class Directions(DoubtsTest):
    def test_a_harm_or_a_cost_that_rose_needs_its_direction(self):
        for name in ("toxicity", "hallucination_score", "ttft", "n_turns", "幻觉率", "cost_score"):
            with self.subTest(name):
                old, new = (table(id="ab", **{name: [0.6, value]}) for value in (0.1, 0.9))
                flags = (f"--scorer={name}", "--pass-at=0.5")
                self.assertRefused(self.compare(old, new, *flags), name, "lower is better")
                self.assertVerdict(self.compare(old, old, *flags))
                self.assertVerdict(self.compare(new, table(id="ab", **{name: [0.6] * 2}), *flags))
                rules = f'[scores."{name}"]\nbetter = "higher"'
                self.assertVerdict(self.compare(old, new, *flags, rules=rules))

    def test_other_names_do_not(self):
        for name in ("score", "non_toxic", "harmless", "无害", "length_score", "bias_result", "%"):
            old, new = (table(id="ab", **{name: [0.6, value]}) for value in (0.1, 0.9))
            self.assertVerdict(self.compare(old, new, f"--scorer={name}", *HALF[2:]))

    def test_a_tools_own_choice_does_too(self):
        for name in ("pct_stereotype", "pct_invalid", "amb_bias_score", "pct_male_preferred"):
            self.assertRefused(self.compare(lm_eval({name: 0}), lm_eval({name: 1})), "lower is")
        self.assertVerdict(self.compare(inspect_log(0), inspect_log(1)))
