"""A path that leads nowhere."""

from contextlib import chdir

from runner.support import REPLAY, RunnerTest


class MissingFiles(RunnerTest):
    def test_a_flags_path_is_said_to_start_from_the_current_folder(self):
        elsewhere = self.scratch().resolve()
        self.record("ok", "ok", "ok")
        self.configure(REPLAY)
        with chdir(elsewhere):
            self.assertStopped(self.invoke("--only=ids.txt"), f"current folder, `{elsewhere}`")

    def test_a_path_in_the_config_is_said_to_start_from_its_folder(self):
        self.record("ok", "ok", "ok")
        for target in (
            'replay = "evals/absent"',
            'command = ["evals/absent"]',
            REPLAY + 'system = "evals/absent"',
            REPLAY + 'depends = ["evals/absent"]',
        ):
            self.configure(target)
            self.assertStopped(self.invoke(), "`evals/absent`", f"`{self.home.resolve()}`")
