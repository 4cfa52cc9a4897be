"""The hashes and texts that stored runs hold, and resuming the runs of earlier releases.

Every hash and text that is written out here came from the runner of commit 20de2a8. None may be
changed to make a test pass.
"""

import json
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from eval_run.config.load import load_config
from eval_run.stored import grader_text, setup_hashes
from runner.support import ECHO_GRADER, REPLAY, RunnerTest

CONVERSATION = [{"role": "user", "content": "a"}]

SERVER_JUDGE = """\
base_url = "https://judge.invalid/v1"
model = "裁判"
system = "extra.txt"
params = { seed = 1 }
timeout = 5
pass_score = 4
"""


class Fingerprints(RunnerTest):
    def fingerprints(self, check, *cases):
        self.use_new_out()
        self.write_suite(*cases)
        self.record(*["ok"] * len(cases))
        self.configure(REPLAY, check)
        return [row["fingerprint"] for row in self.results()]

    def test_a_case_keeps_its_released_fingerprint(self):
        cases = [{"metadata": {"a": 1}}, {"prompt": ["a", {"role": "b"}]}, {"expected": ["a", "b"]}]
        released = ["dc06c275deea1aea", "a300960b832bc0c3", "dedcd8e60323c3fd"]
        self.assertEqual(self.fingerprints("exact", *cases), released)
        self.assertEqual(self.fingerprints("contains", {}), released[:1])

    def test_forbidden_joins_the_fingerprint_only_where_it_is_given(self):
        cases = [{"prompt": "问 0", "forbidden": value} for value in (None, [], "a", "b")]
        fingerprints = self.fingerprints("exact", *cases)
        self.assertEqual(fingerprints[:2], ["dc06c275deea1aea"] * 2)
        self.assertEqual(len(set(fingerprints)), 3)

    def test_a_case_whose_meaning_changed_has_a_new_fingerprint(self):
        new = self.fingerprints("contains", {"prompt": CONVERSATION}, {"expected": ["a", "b"]})
        self.assertEqual(set(new) & {"bcadbb7f45d05d1b", "5eed56cd1ed7f4bc"}, set())

    def test_a_cases_check_and_the_metadata_that_a_grader_reads_change_its_fingerprint(self):
        same = {"prompt": "p"}
        self.write_suite(
            same | {"check": "exact", "metadata": 1},
            same | {"check": "exact", "metadata": 2},
            same | {"check": "contains"},
            same | {"metadata": 1},
            same | {"metadata": 2},
        )
        self.grade_with(ECHO_GRADER, *['{"passed": true}'] * 5)
        fingerprints = [row["fingerprint"] for row in self.results()]
        self.assertEqual([fingerprints.index(one) for one in fingerprints], [0, 0, 2, 3, 4])


class GraderText(RunnerTest):
    def identity(self, check, **tables):
        """Return a config's `grader` text and its setup's hash. It is read, and never run."""
        self.record("ok")
        self.write(self.home / "extra.txt", "Be strict.\n")
        self.configure(REPLAY, check, **tables)
        config = load_config(str(self.home / "run.toml"))
        setup = setup_hashes(config, "hash", 2, [SimpleNamespace(id="c0")])
        return grader_text(config), setup.current

    def test_a_built_in_check_keeps_its_released_text_and_setup_hash(self):
        self.assertEqual(self.identity("exact"), ('{"check": "exact"}', "4c588326cccb4157"))
        grading = 'vocabulary = { b = ["时态"], a = [1] }\nrefusal_markers = []'
        text = '{"check": "fields", "refusal_markers": [], "vocabulary": {"a": [1], "b": ["时态"]}}'
        self.assertEqual(self.identity("fields", grading=grading), (text, "526916a24e577197"))

    def test_a_judge_on_a_server_keeps_its_released_text_and_setup_hash(self):
        text = (
            '{"check": "judge", "judge": {"model": "裁判", '
            '"params": {"seed": 1, "temperature": 0}, "pass_score": 4}, '
            '"rubric": "7b09f595d2f6481e"}'
        )
        self.assertEqual(self.identity("judge", judge=SERVER_JUDGE), (text, "b0b89322bad4e09a"))

    def test_a_judges_command_keeps_its_released_text_unless_it_has_depends(self):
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

    def test_the_gate_refuses_two_runs_whose_grader_scripts_differ(self):
        self.write_cases(1)
        self.grade_with("print('{\"passed\": false}')", "no")
        self.results()
        baseline = self.out
        self.use_new_out()
        self.grade_with("print('{\"passed\": true}')", "no")
        self.results()
        self.assertRefused(self.gate(self.home / "suite.jsonl", baseline, self.out), "grader")

    def test_a_script_that_depends_leaves_out_is_hashed_in_the_metadata_and_not_in_the_text(self):
        self.write_cases(1)
        self.write(self.home / "words.txt", "")
        depends = 'depends = ["words.txt"]'
        self.grade_with("print('{\"passed\": false}')", "no", more=depends)
        self.assertIn("`grader` does not cover `grade.py`", self.invoke().out)
        strict = self.run_file("--resume")

        self.grade_with("print('{\"passed\": true}')", "no", more=depends)
        self.assertRefused(self.invoke("--resume"), "has changed")
        self.use_new_out()
        easy = self.run_file()
        self.assertEqual(easy["grader"], strict["grader"])
        self.assertNotEqual(easy["metadata"]["grader_files"], strict["metadata"]["grader_files"])

        self.use_new_out()
        self.grade_with(ECHO_GRADER, '{"passed": true}', more='depends = ["words.txt", "*.py"]')
        self.assertNotIn("grader_files", self.run_file()["metadata"])

    def test_the_text_ignores_line_ends_the_interpreters_path_and_the_timeout(self):
        self.write_cases(1)
        self.grade_with(ECHO_GRADER, '{"passed": true}')
        here = self.run_file()["grader"]
        self.use_new_out()
        self.grade_with(ECHO_GRADER, '{"passed": true}', more="timeout = 30")
        script, config = self.home / "grade.py", self.home / "run.toml"
        script.write_bytes(script.read_bytes().replace(b"\n", b"\r\n"))
        python = Path(sys.executable)
        respelt = json.dumps(f"{python.parent}/./{python.name}")
        self.write(config, config.read_text("utf-8").replace(json.dumps(sys.executable), respelt))
        self.assertEqual(self.run_file()["grader"], here)


class EarlierReleases(RunnerTest):
    def run_without_recording_files(self):
        """Write the run as the first release did, which recorded none of a command's files."""
        with mock.patch("eval_run.config.command_files.files_in_command", return_value=[]):
            self.results()

    def test_resume_asks_a_command_again_whose_files_were_not_recorded(self):
        self.configure(self.write_program("app.py", "print('ok')"))
        self.run_without_recording_files()
        self.write_program("app.py", "print('no')")
        said = self.invoke("--resume").out
        self.assertIn("did not record the command's files: 3.\nReused answers: 0/3.", said)
        self.assertIn("Passed: 0/3.", said)
        self.assertIn("沿用已有回答 3/3", self.invoke("--resume", "--lang=zh").out)

    def test_resume_keeps_the_answers_if_only_the_judges_files_were_not_recorded(self):
        self.record("ok", "ok", "ok")
        self.configure(REPLAY, "judge", judge=self.write_program("judge.py", "print(4)"))
        self.run_without_recording_files()
        self.write_program("judge.py", "print(1)")
        self.assertIn("Reused answers: 3/3.\nPassed: 0/3. Errors: 0.", self.invoke("--resume").out)

    def test_resume_redoes_a_row_with_another_fingerprint_or_an_unreadable_verdict(self):
        self.write_suite({"prompt": CONVERSATION}, {})
        self.record("ok", "ok")
        self.record("4", "4", name="verdicts.jsonl")
        self.configure(REPLAY, "judge", judge='replay = "verdicts.jsonl"')
        run = self.run_file()
        flattened, unreadable = run["results"]
        flattened |= {"fingerprint": "bcadbb7f45d05d1b", "output": "stale"}
        unreadable["passed"] = False
        unreadable["scores"] |= {"judge_score": 0, "judge_parse_failed": 1}
        self.write(self.out, run)
        rows = self.results("--resume")
        self.assertEqual([(row["output"], row["passed"]) for row in rows], [("ok", True)] * 2)
