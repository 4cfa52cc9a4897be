"""Resuming a run from its journal or its file."""

import os
import signal
import subprocess
import sys
import threading
import unittest

from support import CLEAN_ENV, FIXTURES

from runner.server_support import ServerTest, answer, failure, hang
from runner.support import ENV


class Resuming(ServerTest):
    def test_resume_after_an_outage_repeats_no_call_that_worked(self):
        self.write_cases(9)
        self.script += [answer(), *[failure(500)] * 20]
        self.assertStopped(self.invoke(), "HTTP 500", "--resume")
        self.assertStopped(self.invoke(), "already exists")
        self.script += [failure(500)] * 20
        outcome = self.invoke("--resume")
        self.assertStopped(outcome, "HTTP 500")
        self.assertEqual(outcome.out, "Reused answers: 1/9.\n")

        self.calls.clear()
        self.assertEqual(self.passes("--resume"), [True] * 9)
        self.assertEqual(len(self.calls), 8)
        left = sorted(os.listdir(self.home))
        self.assertEqual(left, ["run.json", "run.md", "run.toml", "suite.jsonl"])

    def test_resume_of_a_finished_run_repeats_only_the_calls_that_failed(self):
        self.configure(self.target, "judge", self.judge)
        self.write_cases(4)
        self.script += [answer(), answer("2")]
        self.script += [answer(usage={"prompt_tokens": 7}), failure(400)]
        self.script += [answer(), answer("Unreadable")]
        self.script += [answer(None)]
        self.assertEqual(["error" in row for row in self.results()], [False, True, True, True])

        self.calls.clear()
        self.script += [answer("3"), answer("4"), answer(), answer("3")]
        rows = self.results("--resume")
        self.assertEqual([row["passed"] for row in rows], [False, True, True, True])
        self.assertEqual(["error" in row for row in rows], [False] * 4)
        self.assertEqual(rows[1]["scores"]["prompt_tokens"], 7)
        self.assertEqual(self.models_asked(), ["judge", "judge", "secret-model", "judge"])

    def test_resume_refuses_other_trials_or_a_changed_prompt_but_not_another_timeout(self):
        self.write(self.home / "system.txt", "one")
        self.configure(self.target + 'system = "system.txt"')
        self.script += [answer(), failure(401)]
        self.assertStopped(self.invoke(), "HTTP 401")
        self.assertStopped(self.invoke("--resume", "--trials=2"), "has changed")
        self.write(self.home / "system.txt", "two")
        self.assertStopped(self.invoke("--resume"), "has changed")
        self.write(self.home / "system.txt", "one")
        self.configure(self.target + 'system = "system.txt"\ntimeout = 60')
        self.assertEqual(self.passes("--resume"), [True] * 3)

    def test_resume_does_not_overwrite_another_kind_of_file(self):
        self.write(self.out, "mine")
        self.assertRefused(self.invoke("--resume"), "not a run that eval-run wrote")
        self.assertEqual(self.out.read_text(), "mine")

    def interrupt(self, signal_number):
        """Signal a run in another process while it waits for its second verdict.

        Return its exit code, and what it printed on stderr.
        """
        reached = threading.Event()

        def wait_for_the_signal(handler):
            reached.set()
            hang(handler)

        self.script += [answer(), answer("4"), answer(), wait_for_the_signal]
        command = [sys.executable, FIXTURES / "eval_run.py", *self.options()]
        with subprocess.Popen(command, env=CLEAN_ENV | ENV, stderr=subprocess.PIPE) as process:
            self.assertTrue(reached.wait(60))
            process.send_signal(signal_number)
            _, printed = process.communicate()
        self.assertNotEqual(process.returncode, 0)
        self.assertFalse(self.out.exists())
        return process.returncode, printed.decode()

    def test_resume_after_a_kill_reuses_each_answer_and_skips_a_half_written_line(self):
        self.configure(self.target, judge=self.judge)
        for signal_number in {signal.SIGTERM, getattr(signal, "SIGKILL", signal.SIGTERM)}:
            self.use_new_out()
            self.interrupt(signal_number)
            journal = self.out.with_name("run.json.partial")
            as_a_run = self.gate(self.home / "suite.jsonl", journal, journal.read_bytes())
            self.assertRefused(as_a_run, "run.json.partial")

            journal.write_bytes(journal.read_bytes() + b'{"setup": "torn')
            self.calls.clear()
            self.assertEqual(self.passes("--resume"), [True] * 3)
            self.assertEqual(self.models_asked(), ["judge", "secret-model", "judge"])

    @unittest.skipIf(sys.platform == "win32", "Windows ends a process without a signal")
    def test_a_terminated_run_exits_2_and_says_how_to_resume(self):
        self.configure(self.target, judge=self.judge)
        code, printed = self.interrupt(signal.SIGTERM)
        self.assertEqual(code, 2)
        self.assertIn("Stopped. Interrupted.", printed)
        self.assertIn("`--resume`", printed)
