"""The drafted [schema] stops a script whose output drifts, and lets harmless changes pass."""

from gate.draft.draft_support import DraftTest, day
from gate.rows_support import as_csv, fields


class Lines(DraftTest):
    def schema(self, content, *flags):
        return self.tables(content, *flags)["schema"]

    def test_blanks_and_constants_are_pinned_and_fractions_are_bounded(self):
        rows = day(status="ok", note=None, enabled=True, f1={0: 0.5, "rest": 1}, wait_s=0.4)
        wanted = dict.fromkeys(("id", "question", "answer", "wait_s", "error"), "any")
        wanted |= {"passed": [True, False], "status": ["ok"], "note": [], "enabled": [True]}
        self.assertEqual(self.schema(rows), wanted | {"f1": {"min": 0, "max": 1}})

    def test_a_pass_field_that_never_failed_also_allows_its_opposite(self):
        for word, values in (("PASS", ["PASS", "FAIL"]), ("是", ["是", "否"]), ("1", [1, 0])):
            self.assertEqual(self.schema(as_csv(day(passed=word)))["passed"], values)

    def test_a_passing_value_that_the_run_lacks_is_allowed(self):
        rows = day(pass_field=None, mark={0: "C", "rest": "B"})
        flags = fields("passed=mark", "pass_when=A", "pass_when=B")
        self.assertEqual(set(self.schema(rows, *flags)["mark"]), set("ABC"))

    def test_only_a_deciding_grade_is_bounded_from_1_to_5(self):
        rows = day(pass_field=None, rating={0: 2, "rest": 4}, tone_score={0: 2, "rest": 4})
        schema = self.schema(rows, "--scorer=rating", "--pass-at=4")
        self.assertEqual((schema["rating"], schema["tone_score"]), ({"min": 1, "max": 5}, "any"))

    def test_an_object_has_one_line_only_if_it_may_gain_keys(self):
        schema = self.schema(day(metadata={"seen": 1234}, judge={"state": "done"}))
        self.assertEqual((schema["metadata"], schema["judge.state"]), ("any", ["done"]))
        self.assertNotIn("judge", schema)

    def test_beside_the_rows_only_a_grader_a_threshold_or_a_status_is_pinned(self):
        beside = {"judge": "large", "status": "done", "model": "m", "completed": 12, "ok": True}
        schema = self.schema(beside | {"results": day()})
        pinned = {name: schema[name] for name in beside if name in schema}
        self.assertEqual(pinned, {"judge": ["large"], "status": ["done"]})

    def test_no_credential_is_written_down(self):
        secrets = {"judge_api_key": "hush-one", "auth": "hush-two", "via": "https://u:hush@x.test"}
        self.assertNotIn("hush", self.draft(secrets | {"results": day(**secrets)}))


class LaterRuns(DraftTest):
    def test_what_is_under_test_or_stamps_a_run_may_change(self):
        for name, old, new in (
            ("model", "haiku", "sonnet"),
            ("engine", "vllm", "sglang"),
            ("top_p", 0.9, 1.5),
            ("被测模型", "甲", "乙"),
            ("批次", "一", "二"),
            ("执行人", "甲", "乙"),
            ("git_branch", "main", "fix"),
            ("when", "2026-12-01", "2026-12-02"),
            ("head", "0a1b2c3", "9f8e7d6"),
            ("retries", 0, 2),
            ("tone_passed", True, False),
            ("accuracy", 1, 0.9),
            ("failure_reason", None, "too long"),
        ):
            with self.subTest(name):
                self.assertVerdict(self.under_draft(day(**{name: old}), day(**{name: new})))

    def test_new_cases_may_bring_a_new_slice_and_new_metadata(self):
        old = day(category="billing", metadata={"rest": {"a": 1}, 0: {"a": 2}})
        new = day(cases=14, category={13: "new", "rest": "billing"}, metadata={"a": 1, "b": 2})
        self.assertVerdict(self.under_draft(old, new))

    def test_a_baseline_may_have_an_error_in_a_field_that_was_blank(self):
        old = day(error={1: "timeout", "rest": None})
        self.assertVerdict(self.compare(old, day(), rules=self.draft(day(error=None))))

    def test_a_change_in_what_was_blank_or_constant_gets_no_pass(self):
        for name, old, new in (
            ("source", "live", "stub"),
            ("是否启用", "是", "否"),
            ("备注", "", "人工放行"),
            ("http_code", 200, 202),
            ("run_status", "ok", "disabled"),
            ("judge_ok", True, False),
            ("model_fallback", False, True),
            ("dry_run", False, True),
            ("run_mode", "live", "replay"),
            ("cutoff", {0: 0.9, "rest": 0.8}, 0.5),
            ("bar", 0.8, 0.5),
        ):
            with self.subTest(name):
                runs = (as_csv(day(**{name: value})) for value in (old, new))
                self.assertRefused(self.under_draft(*runs), "do not fit", name)
