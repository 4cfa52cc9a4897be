"""Stored baselines still compare: what the runner of commit 20de2a8 wrote, this one writes too.

Every hash and text here came from the code of that commit. None may be changed to make a test pass.
"""

import sys
from types import SimpleNamespace
from unittest import mock

from runner.test_runner import REPLAY, RunnerTest

# isort: split
from eval_run.config.load import load_config
from eval_run.stored import grader_text, setup_hashes

CONVERSATION = [{"role": "user", "content": "a"}]
SERVER_JUDGE = """\
base_url = "https://judge.invalid/v1"
model = "裁判"
system = "extra.txt"
params = { seed = 1 }
timeout = 5
pass_score = 4
"""


class Released(RunnerTest):
    def fingerprints(self, check, *cases):
        self.start_afresh()
        self.suite(*cases)
        self.record(*["ok"] * len(cases))
        self.configure(REPLAY, check)
        return [row["fingerprint"] for row in self.results()]

    def identity(self, check, **tables):
        """A config's `grader`, and its hash for --resume. The config is read, and never run."""
        self.record("ok")
        self.write(self.home / "extra.txt", "Be strict.\n")
        self.configure(REPLAY, check, **tables)
        config = load_config(str(self.home / "run.toml"))
        setup = setup_hashes(config, "hash", 2, [SimpleNamespace(id="c0")])
        return grader_text(config), setup.current

    def test_fingerprints_stay(self):
        cases = [{"metadata": {"a": 1}}, {"prompt": ["a", {"role": "b"}]}, {"expected": ["a", "b"]}]
        released = ["dc06c275deea1aea", "a300960b832bc0c3", "dedcd8e60323c3fd"]
        self.assertEqual(self.fingerprints("exact", *cases), released)
        self.assertEqual(self.fingerprints("contains", {}), released[:1])

    def test_a_case_whose_meaning_changed_has_a_new_fingerprint(self):
        new = self.fingerprints("contains", {"prompt": CONVERSATION}, {"expected": ["a", "b"]})
        self.assertEqual(set(new) & {"bcadbb7f45d05d1b", "5eed56cd1ed7f4bc"}, set())

    def test_a_check_and_its_settings(self):
        self.assertEqual(self.identity("exact"), ('{"check": "exact"}', "4c588326cccb4157"))
        grading = 'vocabulary = { b = ["时态"], a = [1] }\nrefusal_markers = []'
        text = '{"check": "fields", "refusal_markers": [], "vocabulary": {"a": [1], "b": ["时态"]}}'
        self.assertEqual(self.identity("fields", grading=grading), (text, "526916a24e577197"))

    def test_a_judge_on_a_server(self):
        text = (
            '{"check": "judge", "judge": {"model": "裁判", '
            '"params": {"seed": 1, "temperature": 0}, "pass_score": 4}, '
            '"rubric": "7b09f595d2f6481e"}'
        )
        self.assertEqual(self.identity("judge", judge=SERVER_JUDGE), (text, "b0b89322bad4e09a"))

    def test_a_judge_that_is_a_command(self):
        text = (
            '{"check": "regex", "judge": {"command": "e0ef0e3ca4fa455e", "params": '
            '{"temperature": 0}, "pass_score": 3}, "rubric": "7107bb5077d1dfc2"}'
        )
        judge = 'command = ["python", "judge.py"]\n'
        self.write(self.home / "judge.py", "")
        with mock.patch("shutil.which", return_value=sys.executable):
            grader, setup = self.identity("regex", judge=judge)
            with_files, _ = self.identity("regex", judge=judge + 'depends = ["judge.py"]')
        self.assertEqual(grader, text)
        self.assertNotEqual(with_files, text)
        # That runner did not record the command's files, so its verdicts cannot be trusted.
        self.assertNotEqual(setup, "de9fc2f33993a2d2")

    def as_without_files(self):
        """Write the run as a runner did that knew no command's files."""
        with mock.patch("eval_run.config.command_files.files_in_command", return_value=[]):
            self.results()

    def test_resume_asks_a_command_again_whose_files_were_not_recorded(self):
        self.configure(self.program("app.py", "print('ok')"))
        self.as_without_files()
        self.program("app.py", "print('no')")
        said = self.go("--resume").out
        self.assertIn("did not record a command's files: 3.\nReused answers: 0/3.", said)
        self.assertIn("Passed: 0/3.", said)
        self.assertIn("沿用已有回答 3/3", self.go("--resume", "--lang=zh").out)

    def test_resume_keeps_the_answers_if_only_the_judges_files_were_not_recorded(self):
        self.record("ok", "ok", "ok")
        self.configure(REPLAY, "judge", judge=self.program("judge.py", "print(4)"))
        self.as_without_files()
        self.program("judge.py", "print(1)")
        self.assertIn("Reused answers: 3/3.\nPassed: 0/3. Errors: 0.", self.go("--resume").out)

    def test_resume_asks_again_what_had_another_meaning_or_no_verdict(self):
        self.suite({"prompt": CONVERSATION}, {})
        self.record("ok", "ok")
        self.record("4", "4", name="verdicts.jsonl")
        self.configure(REPLAY, "judge", judge='replay = "verdicts.jsonl"')
        run = self.written()
        flattened, unreadable = run["results"]
        flattened |= {"fingerprint": "bcadbb7f45d05d1b", "output": "stale"}
        unreadable["passed"] = False
        unreadable["scores"] |= {"judge_score": 0, "judge_parse_failed": 1}
        self.write(self.out, run)
        rows = self.results("--resume")
        self.assertEqual([(row["output"], row["passed"]) for row in rows], [("ok", True)] * 2)
