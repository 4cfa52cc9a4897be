"""The trials of a run."""

from runner.support import REPLAY, RunnerTest


class Trials(RunnerTest):
    def test_trials_are_numbered_from_0_only_in_a_run_with_repeats(self):
        self.write_cases(2)
        self.record("ok", "ok")
        self.configure(REPLAY)
        self.assertEqual(["trial" in row for row in self.results()], [False, False])
        self.use_new_out()
        self.assertEqual([row["trial"] for row in self.results("--trials=2")], [0, 1, 0, 1])
