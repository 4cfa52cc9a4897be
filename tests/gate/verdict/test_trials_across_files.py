"""One run's trials may be in several files, or in several rows that have the same ID."""

from support import FORMATS, Shards, run, suite

from gate.rows_support import RowsTest, as_csv, fields, graded, table


class Trials(RowsTest):
    def totals(self, outcome, side="baseline"):
        totals = self.report(outcome)["runs"][side]
        return totals["cases"], totals["trials"], self.report(outcome)["overall"][f"{side}_passed"]

    def test_with_repeats_each_file_is_a_trial(self):
        old = Shards(as_csv(graded(marks)) for marks in ("11", "10", "10", "10"))
        outcome = self.compare(old, as_csv(graded("10")), "--repeats")
        self.assertRegressed(outcome, "b")
        self.assertEqual(self.totals(outcome), (2, 4, 1.25))
        self.assertEqual(self.totals(outcome, "candidate"), (2, 1, 1))

    def test_without_repeats_the_files_are_shards(self):
        rows = graded("10")
        self.assertEqual(self.totals(self.compare(Shards([rows[:1], rows[1:]]), rows)), (2, 1, 1))
        self.assertRefused(self.compare(Shards([rows, graded("11")]), rows), "twice", "--repeats")

    def test_repeated_native_runs_may_differ_in_name(self):
        old = Shards([run("11", "monday"), run("10", "tuesday")])
        outcome = self.gate(suite(), old, run("11"), None, "--repeats")
        self.assertEqual(self.totals(outcome), (2, 2, 1.5))

    def test_with_repeats_each_file_of_a_tool_is_a_trial(self):
        old, new = (FORMATS / f"promptfoo/{side}.json" for side in ("baseline", "candidate"))
        outcome = self.compare(Shards([old, new]), new.read_bytes(), "--repeats")
        self.assertEqual(self.totals(outcome)[1], 2)

    def test_one_file_given_as_two_repeats_is_refused(self):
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
        self.assertRefused(
            self.compare(whole, Shards([whole, whole[:1]]), "--repeats"), "lack", "`b`"
        )
