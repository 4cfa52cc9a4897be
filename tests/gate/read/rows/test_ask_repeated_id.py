"""The question of what rows with the same ID are."""

from gate.rows_support import RowsTest, fields, graded, table

BOTH, FIRST = [True, True], [True, False]


class Choices(RowsTest):
    def test_rows_that_only_the_candidate_has_twice_are_not_offered_as_trials(self):
        refusal = self.compare(graded("10"), graded("11") + graded("00"))
        self.assertRefused(refusal, "`--repeats`: 2 cases, with 2 trials each")
        self.assertEqual(self.offer(refusal), "")

    def test_runs_are_listed_as_runs_and_as_trials(self):
        refusal = self.read(table(id="abab", run_id="xxyy", passed=[True] * 4))
        self.assertRefused(refusal, "run_id=<VALUE>", "one run, of `x`, `y`")
        self.assertEqual(self.report(self.paste(refusal))["runs"]["baseline"]["trials"], 2)

    def test_selecting_away_the_errored_rows_is_not_suggested(self):
        rows = table(id="aab", status=["error", "ok", "ok"], passed=[None, True, True])
        refusal = self.read(rows)
        self.assertRefused(refusal, "`a` appears twice")
        self.assertNotIn("where status=ok", refusal.err)

    def test_an_id_twice_names_the_field_that_tells_the_rows_apart(self):
        refusal = self.read("id,lang,passed\na,en,true\na,zh,false\nb,en,true\n")
        self.assertRefused(
            refusal,
            "`a` appears twice",
            "baseline.json:3",
            "id=lang`: 3 cases, told apart by `en`, `zh`",
        )
        self.assertRefused(refusal, "--repeats", "--field id=", "--baseline-where")
        self.assertEqual(self.ids(self.paste(refusal)), ["a | en", "a | zh", "b | en"])

    def test_a_field_that_would_make_too_long_an_id_is_not_offered(self):
        rows = table(id="aab", context=["x" * 2000, "y" * 2000, "z"], passed=[True] * 3)
        refusal = self.read(rows)
        self.assertRefused(refusal, "`a` appears twice")
        self.assertNotIn("id=context", refusal.err)

    def test_equal_ids_are_numbered_on_request(self):
        for name in ("id", "question"):
            old, new = (table(**{name: "baa"}, passed=[True, *p]) for p in (BOTH, FIRST))
            refusal = self.compare(old, new)
            self.assertIn("id=#", self.offer(refusal))
            self.assertRegressed(self.paste(refusal), "a #2")


class Dimensions(RowsTest):
    def test_a_model_or_a_language_is_no_trial(self):
        for name in ("model", "模型", "lang"):
            rows = table(id="aabb", **{name: ["x", "y"] * 2}, passed=[True] * 4)
            self.assertRefused(self.read(rows, "--repeats"), "appears twice", name)
            for role in ("trial", "ignore"):
                self.assertEqual(
                    self.ids(self.read(rows, "--repeats", *fields(f"{role}={name}"))), ["a", "b"]
                )

    def test_rows_that_differ_in_a_run_a_seed_or_a_measure_are_trials(self):
        for column in (
            {"run_id": "xyxy"},
            {"n": [1, 2, 1, 2]},
            {"tool": "xyxx"},
            {"answer": "xyxy"},
        ):
            rows = table(id="aabb", **column, passed=[True] * 4)
            self.assertEqual(self.ids(self.read(rows, "--repeats")), ["a", "b"], column)


class IgnoredWithinAnObject(RowsTest):
    def rows(self, *settings):
        return [
            {"id": name, "passed": True, "params": {"temperature": heat, "top_p": top_p}}
            for name in "ab"
            for heat, top_p in settings
        ]

    def test_trials_may_differ_in_an_ignored_field_of_an_object(self):
        flags = ("--repeats", "--field=ignore=params.temperature")
        self.assertEqual(self.ids(self.read(self.rows((0, 1), (1, 1)), *flags)), ["a", "b"])
        self.assertRefused(self.read(self.rows((0, 1), (1, 0.5)), *flags), "appears twice")
