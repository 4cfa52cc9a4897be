"""Several runs in one file, and one run's trials in several files."""

from support import FORMATS, Shards, run, suite

from gate.rows_support import RowsTest, as_csv, fields, graded, table

MODELS = as_csv(table(model="xxyy", id="abab", passed=[1, 1, 1, 0]))


class Selecting(RowsTest):
    def within(self, content, *flags):
        """Gate one file as both sides."""
        path = self.write(self.scratch() / "runs", content)
        return self.compare(path, path, *flags)

    def test_one_file_may_be_both_sides(self):
        outcome = self.within(MODELS, "--baseline-where=model=x", "--candidate-where=model=y")
        self.assertRegressed(outcome, "b")
        self.assertIn("model=x", outcome.report["baseline_run"])
        self.assertIn("model=y", outcome.report["candidate_run"])

    def test_but_not_with_the_same_rows(self):
        self.assertRefused(self.within(MODELS), "named twice")
        same = ("--baseline-where=model=x", "--candidate-where=model=x")
        self.assertRefused(self.within(MODELS, *same), "named twice")
        rows = table(model="xx", host="hh", id="ab", passed=[True, True])
        outcome = self.within(rows, "--baseline-where=model=x", "--candidate-where=host=h")
        self.assertRefused(outcome, "selected for both")

    def test_only_one_side_may_need_it(self):
        outcome = self.compare(MODELS, as_csv(graded("01")), "--baseline-where=model=x")
        self.assertRegressed(outcome, "a")

    def test_every_condition_must_hold(self):
        old = table(model="xxyy", lang=["en", "zh"] * 2, id="aaaa", passed=[0, 1, 0, 0])
        flags = ("--baseline-where=model=x", "--baseline-where=lang=zh")
        self.assertRegressed(self.compare(as_csv(old), as_csv(graded("0")), *flags), "a")

    def test_a_value_is_written_as_the_file_has_it(self):
        for values, old, new in (
            ([0.0, 0.7], "0.0", "0.7"),
            ([True, False], "true", "false"),
            (["k=1", "k=5"], "k=1", "k=5"),
        ):
            with self.subTest(old):
                rows = table(id="aa", config=[{"x": x} for x in values], passed=[True, False])
                flags = (f"--baseline-where=config.x={old}", f"--candidate-where=config.x={new}")
                self.assertRegressed(self.within(rows, *flags), "a")

    def test_an_unknown_key_is_named_after_a_known_one_too(self):
        rows = table(seed=[0, 0], id="ab", passed=[True, True])
        outcome = self.read(rows, "--candidate-where=seed=0", "--candidate-where=modle=x")
        self.assertRefused(outcome, "`modle`")

    def test_selecting_nothing_lists_what_there_is(self):
        for condition, there in {"model=z": "`x`, `y`", "modle=x": "`model`"}.items():
            flags = (f"--baseline-where={condition}", "--candidate-where=model=y")
            self.assertRefused(self.read(MODELS, *flags), there)

    def test_the_offer_does_not_let_one_runs_gain_hide_anothers_loss(self):
        new = as_csv(table(model="xxyy", id="abab", passed=[1, 0, 1, 1]))
        self.assertRegressed(self.paste(self.compare(MODELS, new), value="x"), "b")

    def test_a_selection_is_never_ignored(self):
        outcome = self.gate(suite(), run(), run(), None, "--baseline-where=model=x")
        self.assertRefused(outcome, "native")


class Repeats(RowsTest):
    def totals(self, outcome, side="baseline"):
        totals = self.report(outcome)["runs"][side]
        return totals["cases"], totals["trials"], self.report(outcome)["overall"][f"{side}_passed"]

    def test_each_file_is_a_trial(self):
        old = Shards(as_csv(graded(marks)) for marks in ("11", "10", "10", "10"))
        outcome = self.compare(old, as_csv(graded("10")), "--repeats")
        self.assertRegressed(outcome, "b")
        self.assertEqual(self.totals(outcome), (2, 4, 1.25))
        self.assertEqual(self.totals(outcome, "candidate"), (2, 1, 1))

    def test_without_the_flag_files_are_shards(self):
        rows = graded("10")
        self.assertEqual(self.totals(self.compare(Shards([rows[:1], rows[1:]]), rows)), (2, 1, 1))
        self.assertRefused(self.compare(Shards([rows, graded("11")]), rows), "twice", "--repeats")

    def test_native_runs_may_differ_in_name(self):
        old = Shards([run("11", "monday"), run("10", "tuesday")])
        outcome = self.gate(suite(), old, run("11"), None, "--repeats")
        self.assertEqual(self.totals(outcome), (2, 2, 1.5))

    def test_a_tools_files_are_trials_too(self):
        old, new = (FORMATS / f"promptfoo/{side}.json" for side in ("baseline", "candidate"))
        outcome = self.compare(Shards([old, new]), new.read_bytes(), "--repeats")
        self.assertEqual(self.totals(outcome)[1], 2)

    def test_one_file_twice_is_refused(self):
        path = self.write(self.scratch() / "run.json", graded("11"))
        outcome = self.compare(Shards([path, path]), graded("11"), "--repeats")
        self.assertRefused(outcome, "named twice")

    def test_rows_that_share_an_id_are_trials_when_the_user_says_so(self):
        refusal = self.read(graded("11") + graded("10"))
        self.assertRefused(refusal, "`a` appears twice")
        self.assertEqual(self.totals(self.paste(refusal)), (2, 2, 1.5))

    def test_a_field_may_number_the_trials(self):
        for name, flags in (("trial", []), ("round", fields("trial=round"))):
            rows = table(id="aabb", **{name: [1, 2, 2, 1]}, passed=[True, True, False, True])
            self.assertEqual(self.totals(self.read(rows, *flags)), (2, 2, 1.5))

    def test_a_lost_trial_is_refused(self):
        whole = graded("11")
        self.assertRefused(self.compare(whole, whole + whole[:1], "--repeats"), "lack", "`b`")
        self.assertRefused(self.compare(whole, Shards([whole, whole[:1]]), "--repeats"), "`b`")
