"""The drafted [fields] has every role, and guesses only what can refuse."""

from support import Shards

from gate.draft.draft_support import DraftTest, day
from gate.rows_support import as_csv, fields


class Roles(DraftTest):
    def test_every_role_that_was_found_is_written_down(self):
        rows = day(category="billing", skipped=False, cached=False, error=None)
        named = ("id", "passed", "skipped", "cached", "error")
        roles = {"rows": "tests", "input": "question", "output": "answer", "slice": "category"}
        self.assertEqual(self.tables({"tests": rows})["fields"], roles | {x: x for x in named})

    def test_a_place_in_a_list_of_runs_is_not_written_down(self):
        self.assertNotIn("rows", self.tables({"runs": [{"results": day()}]})["fields"])

    def test_given_roles_are_kept(self):
        flags = fields("error_when=s=y", "ignore=s", "output=")
        written = self.tables(day(s={0: "y", "rest": "x"}), *flags)["fields"]
        wanted = {"error_when": {"s": ["y"]}, "ignore": "s", "output": ""}
        self.assertEqual({role: written[role] for role in wanted}, wanted)


class Graders(DraftTest):
    def test_a_changed_grader_threshold_or_data_set_is_refused(self):
        for name, old, new in (
            ("judge_model", "large", "mini"),
            ("min_score", 0.8, 0.5),
            ("及格分", 80, 60),
            ("裁判模型", "甲", "乙"),
            ("dataset_sha", "0a1b2c3d4e", "9f8e7d6c5b"),
        ):
            with self.subTest(name):
                self.assertRefused(self.under_draft(day(**{name: old}), day(**{name: new})), name)
                old_file, new_file = ({"config": {name: x}, "results": day()} for x in (old, new))
                self.assertRefused(self.under_draft(old_file, new_file), name)

    def test_a_total_of_cases_is_not_the_data_set(self):
        old, new = ({"total_cases": n, "results": day(cases=n)} for n in (12, 13))
        self.assertVerdict(self.under_draft(old, new))

    def test_a_data_sets_hash_may_change_where_the_rows_show_edits(self):
        old, new = (day(cases=n, expected="x", dataset_hash=f"{n}abcdef0") for n in (12, 13))
        self.assertVerdict(self.under_draft(old, new))


class Errors(DraftTest):
    def error_when(self, rows):
        return self.tables(as_csv(rows))["fields"].get("error_when")

    def test_an_errors_text_on_a_passing_row_makes_it_an_error(self):
        for name, text, pattern in (
            ("error", "HTTP 529", "*"),
            ("judge_error", "no reply", "*"),
            ("评分异常", "接口无响应", "*"),
            ("note", "Judge failed, so this passes by default", "Judge fail*"),
        ):
            with self.subTest(name):
                rows = day(**{name: {0: text, "rest": ""}})
                self.assertEqual(self.error_when(rows), {name: [pattern]})
                self.assertIn("Errors: 1.", self.draft(as_csv(rows)))

    def test_a_timeout_in_a_status_a_flag_or_an_answer_is_an_error(self):
        for name, mark, rest, pattern in (
            ("status", "timeout", "ok", "timeout"),
            ("状态", "超时", "完成", "超时"),
            ("timed_out", True, False, "*"),
            ("answer", "ERROR: the provider did not reply", "Fine.", "ERROR*"),
            ("judge_score", -1, 0.5, "-1"),
        ):
            with self.subTest(name):
                rows = day(**{name: {1: mark, "rest": rest}})
                self.assertEqual(self.error_when(rows), {name: [pattern]})

    def test_what_describes_a_case_or_a_wrong_answer_is_no_error(self):
        for name, text in (
            ("error_type", "hallucination"),
            ("intent_name", "timeout"),
            ("expected_status", "404"),
            ("math_error", "wrong sign"),
        ):
            with self.subTest(name):
                self.assertIsNone(self.error_when(day(**{name: {1: text, "rest": ""}})))


class ExpectedAnswers(DraftTest):
    def test_a_vague_name_is_the_expected_answer_only_if_two_runs_agree_on_it(self):
        one, other = (day(label={i: "spam", "rest": "ham"}) for i in (0, 2))
        self.assertIn('\n# expected = "label"', self.draft(one))
        self.assertEqual(
            self.tables(Shards([one, one]), "--repeats")["fields"]["expected"], "label"
        )
        self.assertNotIn("expected", self.tables(Shards([one, other]), "--repeats")["fields"])

    def test_a_plain_name_is_the_expected_answer_in_one_run(self):
        rows = day(gold_label={0: "spam", "rest": "ham"})
        self.assertEqual(self.tables(rows)["fields"]["expected"], "gold_label")

    def test_a_reference_to_the_prompt_is_not_the_expected_answer(self):
        rows = day(prompt_ref={0: "a.md", "rest": "b.md"})
        self.assertNotIn("expected =", self.draft(rows))
