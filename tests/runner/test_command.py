"""The command, and the files that it writes."""

import subprocess
import sys

from support import CLEAN_ENV, FIXTURES

from runner.support import REPLAY, RunnerTest


class Command(RunnerTest):
    def setUp(self):
        super().setUp()
        self.record("ok", "ok", "ok")
        self.configure(REPLAY)

    def test_an_existing_run_scorecard_or_journal_is_not_overwritten(self):
        for name in ("run.json", "run.md", "run.json.partial"):
            self.use_new_out()
            mine = self.write(self.out.with_name(name), "mine")
            self.assertRefused(self.invoke(), "already exists", name)
            self.assertEqual(mine.read_text(), "mine")

    def test_a_lone_surrogate_in_an_answer_is_written_to_the_run(self):
        self.record("\\\ud800", "ok", "ok")
        self.assertEqual(self.results()[0]["output"], "\\\ud800")

    def test_a_folder_that_cannot_be_written_is_reported(self):
        self.out = self.home / "run.toml" / "run.json"
        self.assertStopped(self.invoke(), "could not be saved")

    def test_the_launcher_works_in_a_clone_with_nothing_installed(self):
        self.record("ok", "ok", "no")
        command = [sys.executable, "-I", "-S", FIXTURES / "eval_run.py", *self.options()]
        done = subprocess.run(command, env=CLEAN_ENV, capture_output=True)
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        self.assertIn(b"Passed: 2/3. Errors: 0.", done.stdout)
