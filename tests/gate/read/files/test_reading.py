"""Selecting one run's rows from a file that holds several runs."""

from support import run, suite

from gate.rows_support import RowsTest, as_csv, graded, table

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

    def test_one_file_cannot_be_both_sides_with_the_same_rows(self):
        self.assertRefused(self.within(MODELS), "named twice")
        same = ("--baseline-where=model=x", "--candidate-where=model=x")
        self.assertRefused(self.within(MODELS, *same), "named twice")
        rows = table(model="xx", host="hh", id="ab", passed=[True, True])
        outcome = self.within(rows, "--baseline-where=model=x", "--candidate-where=host=h")
        self.assertRefused(outcome, "selected for both")

    def test_a_selection_may_be_given_for_only_one_side(self):
        outcome = self.compare(MODELS, as_csv(graded("01")), "--baseline-where=model=x")
        self.assertRegressed(outcome, "a")

    def test_every_condition_must_hold(self):
        old = table(model="xxyy", lang=["en", "zh"] * 2, id="aaaa", passed=[0, 1, 0, 0])
        flags = ("--baseline-where=model=x", "--baseline-where=lang=zh")
        self.assertRegressed(self.compare(as_csv(old), as_csv(graded("0")), *flags), "a")

    def test_numbers_booleans_and_values_with_an_equals_sign_can_be_selected(self):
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

    def test_the_suggested_selection_does_not_let_one_runs_gain_hide_anothers_loss(self):
        new = as_csv(table(model="xxyy", id="abab", passed=[1, 0, 1, 1]))
        self.assertRegressed(self.paste(self.compare(MODELS, new), value="x"), "b")

    def test_a_selection_from_a_native_run_is_refused(self):
        outcome = self.gate(suite(), run(), run(), None, "--baseline-where=model=x")
        self.assertRefused(outcome, "native")
