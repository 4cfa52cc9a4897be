"""Which of several fields takes a role. IDs and edits depend on it, and so do verdicts."""

import math

from gate.rows_support import HALF, RowsTest, as_csv, fields, graded, table

BOTH = [True, True]


class Choices(RowsTest):
    def assertRole(self, role, *examples):
        """Each example is the fields that take the role, and two rows' columns. A - is absent."""
        for names, columns in examples:
            with self.subTest(columns):
                rows = table(**{"id": "ab", "passed": BOTH} | columns)
                rows = [{name: row[name] for name in row if row[name] != "-"} for row in rows]
                self.assertEqual(self.roles(self.read(rows)).get(role, []), names)

    def test_the_input(self):
        self.assertRole(
            "input",
            (["question"], {"task": "xy", "question": "xy"}),
            (["question"], {"vars.question": "xy", "question": "xy"}),
            (["vars.question"], {"task": "xy", "vars.question": "xy"}),
            (["task"], {"question": "xx", "task": "xy"}),
            (["task"], {"question": [1, 2], "task": "xy"}),
            (["question"], {"question": "xx", "task": "yy"}),
            (["prompt"], {"question": "xx", "prompt": "xy", "user_prompt": "xy"}),
            ([], {"prompt": "xx"}),
            (["inputs.a"], {"prompt": "xy", "inputs.a": "xy", "inputs.b": "xy"}),
            (["inputs.c"], {"inputs.a": [1, 2], "inputs.b": "xx", "inputs.c": "xy"}),
            ([], {"inputs.response": "xy", "inputs.ground_truth": "xy"}),
        )

    def test_the_id(self):
        self.assertRole(
            "id",
            (["example_id"], {"example_id": "xx", "trial": [0, 1]}),
            (["name"], {"id": "--", "name": "ab", "question": "xy"}),
            ([], {"id": "--", "name": "aa", "question": "xy"}),
            ([], {"id": "--", "name": [1, 2], "question": "xy"}),
            (["no"], {"id": "--", "no": ["Q1", "Q2"], "question": "xy"}),
            (["index"], {"id": "--", "index": [5, 9], "row": [1, 2]}),
        )

    def test_the_expected_answer(self):
        self.assertRole(
            "expected",
            (["expected"], {"gold": "xy", "expected": "xy"}),
            (["target"], {"target": "xy"}),
            ([], {"target": "xx"}),
            (["reference.a", "reference.b"], {"reference.a": "xy", "reference.b": "xy"}),
        )

    def test_the_answer(self):
        self.assertRole(
            "output",
            (["output"], {"answer": "xy", "output": "xy"}),
            (["result.answer"], {"result.answer": "xy"}),
            (["outputs.a"], {"outputs.a": "xy"}),
            ([], {"outputs.a": "xy", "outputs.b": "xy"}),
            ([], {"doc.answer": "xy"}),
        )

    def test_marks_of_the_call(self):
        self.assertRole("error", (["result.error"], {"result.error": ["no", "no"]}))
        self.assertRole("cached", (["response.cached"], {"response.cached": [False, False]}))
        self.assertRole("reason", ([], {"finish_reason": "xy", "stop_reason": "xy"}))

    def test_the_trial(self):
        self.assertRole(
            "trial",
            ([], {"attempt": [1, 2]}),
            (["trial"], {"id": "aa", "attempt": [1, 1], "trial": [0, 1]}),
        )

    def test_an_ignored_field_is_no_id_but_may_be_the_answer(self):
        rows = table(id="ab", question="xy", output="xy", reason="xy", passed=BOTH)
        outcome = self.read(rows, *fields("ignore=id", "ignore=output", "ignore=reason"))
        self.assertEqual(self.ids(outcome), ["x", "y"])
        self.assertEqual(self.roles(outcome)["output"], ["output"])
        self.assertEqual(self.roles(outcome)["reason"], ["reason"])

    def test_a_later_file_may_spell_a_field_otherwise(self):
        self.assertRegressed(self.compare("id,passed\na,1", "ID,Passed\na,0"), "a")

    def test_a_field_that_is_blank_or_an_object_takes_no_role(self):
        self.assertRole("id", (["id"], {"case_id": [None, None]}))
        self.assertRole("slice", ([], {"type": [{"a": 1}, {"a": 2}]}))

    def test_a_cell_is_one_slice_unless_it_is_a_list(self):
        for name, cell, slices in (
            ("category", "a, b", ["a, b"]),
            ("category", "[a] b", ["[a] b"]),
            ("category", "a [b]", ["a [b]"]),
            ("category", "[ab, cd]", ["ab", "cd"]),
            ("tags", "a, b", ["a", "b"]),
        ):
            outcome = self.read(table(id="a", passed=[True], **{name: [cell]}))
            self.assertEqual(sorted(self.report(outcome)["slices"]), slices)

    def test_every_checks_verdict_is_a_rival_and_no_expectation_is(self):
        def code(name):
            return self.read(table(id="ab", passed=BOTH, **{name: [True, False]})).code

        for name in ("tone_pass", "tone_result", "tone_correct", "the_tone_verdict"):
            self.assertEqual(code(name), 2, name)
        for name in ("should_pass", "did_not_pass"):
            self.assertEqual(code(name), 0, name)

    def test_a_later_file_keeps_the_first_ones_field_beside_a_likelier_one(self):
        old = table(id="aa", attempt=[1, 2], passed=BOTH)
        new = table(id="aa", attempt=[1, 2], trial=[7, 7], passed=BOTH)
        self.assertVerdict(self.compare(old, new))


class Named(RowsTest):
    def test_only_json_may_lack_a_named_error_or_reason(self):
        for role in ("error", "reason"):
            self.assertVerdict(self.read(graded("11"), *fields(f"{role}=why")))
            self.assertRefused(self.read(as_csv(graded("11")), *fields(f"{role}=why")), "`why`")
        for role in ("slice", "scores"):
            self.assertRefused(self.read(graded("11"), *fields(f"{role}=why")), "`why`")

    def test_a_named_error_counts_where_only_the_candidate_has_it(self):
        new = table(id="ab", passed=[True, False], why=[None, "boom"])
        outcome = self.compare(graded("11"), new, *fields("error=why"))
        self.assertEqual(outcome.report["cases"][1]["candidate"]["error"], "boom")

    def test_a_nested_field_may_be_in_some_rows_only(self):
        rows = table(id="ab", passed=BOTH, checks=[[{"f1": 0.5}], []])
        self.assertEqual(
            self.means(self.read(rows, *fields("scores=checks.0.f1"))), {"checks.0.f1": 0.5}
        )
        self.assertRefused(self.read(rows, *fields("scores=checks.1.f1")), "`checks.1.f1`")

    def test_a_named_score_decides_though_others_are_listed(self):
        old, new = (table(id="ab", score=[1, own], f1=[1, 1], n=[1, 1]) for own in (1, 0))
        outcome = self.compare(old, new, *HALF, *fields("scores=f1"))
        self.assertRegressed(outcome, "b")
        self.assertEqual(set(self.means(outcome)), {"score", "f1"})

    def test_trials_may_have_names_or_fractions(self):
        for trials in (["x", "y"], [0.2, 0.7], [0, 1]):
            rows = table(id="aa", take=trials, passed=BOTH)
            self.assertEqual(self.ids(self.read(rows, *fields("trial=take"))), ["a"])

    def test_a_blank_may_be_a_named_error_in_any_spelling(self):
        rows = table(id="abc", passed=[True, True, False], grade2=["x", "x", "N/A"])
        outcome = self.read(rows, *fields("error_when=grade2="))
        self.assertIn("grade2", outcome.report["cases"][2]["candidate"]["error"])

    def test_a_rerun_in_which_no_judge_spoke_needs_no_grader(self):
        old, new = (table(id="ab", passed=own, judge="xx") for own in (BOTH, [False, True]))
        rerun = self.write(self.scratch() / "rerun", table(id="a", passed=[False], error=["boom"]))
        outcome = self.compare(
            old, new, *fields("grader=judge"), "--rerun", rerun, rules="[cases]\nretries = 1"
        )
        self.assertRegressed(outcome, "a")

    def test_a_threshold_for_each_case_names_no_grader(self):
        old, new = (
            table(id="ab", tone_result=BOTH, tone_threshold=own) for own in ([1, 2], [2, 3])
        )
        flags = fields("passed=tone_result", "ignore=tone_threshold")
        self.assertVerdict(self.compare(old, new, *flags))


class BesideAPassMark(RowsTest):
    def counts(self, *flags, **columns):
        """Whether the verdict's word for b took it out of the pass rate."""
        rows = table(id="abc", score=[1, 1, 1], **columns)
        return self.passes(self.read(rows, *HALF, *flags)) == "101"

    def test_the_rows_own_verdict_still_says_what_was_not_graded(self):
        self.assertTrue(self.counts(result=["pass", "error", "pass"]))
        self.assertTrue(self.counts(**{"grade.result": ["pass", "skip", "pass"]}))
        self.assertFalse(self.counts(result=["pass", None, "pass"]))
        self.assertFalse(self.counts(*fields("ignore=result"), result=["pass", "error", "pass"]))
        self.assertFalse(self.counts(**{"tone.result": ["pass", "skip", "pass"]}))
        self.assertFalse(self.counts(result=["walk", "skip", "run"]))


class Edits(RowsTest):
    def test_only_a_failed_call_that_wrote_no_question_is_spared_the_check(self):
        old = table(id="abc", question="xyz", passed=[True, False, True], error=[None] * 3)
        for question, error in ((None, None), ("q", "boom")):
            new = [old[0], old[1] | {"question": question, "error": error}, old[2]]
            self.assertRefused(self.compare(old, new), "edited")

    def test_a_long_text_is_compared_as_it_is_written(self):
        old, new = (
            table(id="a", expected=[f"0.{'1' * 40}{end}"], passed=[True]) for end in ("", "0")
        )
        self.assertRefused(self.compare(old, new), "edited")

    def test_a_bare_nan_for_a_null_is_none(self):
        old, new = (table(id="ab", expected=["x", own], passed=BOTH) for own in (None, math.nan))
        self.assertVerdict(self.compare(old, new))
