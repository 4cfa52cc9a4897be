"""Today's runner and gate against the released runners, which git takes from the history."""

import io
import json
import subprocess
import sys
import zipfile

from runner.support import REPLAY, RunnerTest
from support import CLEAN_ENV, FIXTURES, ROOT

FIRST, SECOND, THIRD = "20de2a8", "9014830", "9d0297f"
PASSING_GRADER = "print(json.dumps({'passed': True}))"


class ReleasedRunners(RunnerTest):
    def release(self, commit):
        """Unpack that commit's gate, runner and examples, and return their folder."""
        command = ["git", "archive", "--format=zip", commit, "eval_report.py", "eval-fixtures"]
        archive = subprocess.run(command, cwd=ROOT, capture_output=True)
        self.assertEqual(archive.returncode, 0, f"A shallow clone lacks {commit}: {archive.stderr}")
        folder = self.scratch()
        zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(folder)
        return folder

    def run_in(self, folder, *arguments):
        """Start the runner in this folder, which must succeed, and return what it prints."""
        command = [sys.executable, "-I", folder / FIXTURES.name / "eval_run.py", *arguments]
        done = subprocess.run(command, env=CLEAN_ENV, capture_output=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout.decode(errors="replace")

    def example(self, runner, config, *flags):
        """Run an example with the runner in one folder, and return the run's path."""
        out = self.scratch() / "run.json"
        suite = config.with_name("suite.jsonl")
        self.run_in(runner, f"--suite={suite}", f"--config={config}", f"--out={out}", *flags)
        return out

    def assertSameRun(self, old, new):
        """Expect equal runs, apart from reasons, latencies and the hashes in `metadata`."""
        runs = [json.loads(path.read_bytes()) for path in (old, new)]
        for run in runs:
            del run["metadata"]["setup"]
            run["metadata"].pop("grader_files", None)
            for row in run["results"]:
                row.pop("reason", None)
                row["scores"].pop("latency_ms", None)
        self.assertEqual(*runs)

    def configs(self, commit):
        """Write each kind of config in turn, and yield it with the answers that --resume reuses."""
        self.record("ok", "no", "ok")
        self.write(self.home / "words.txt", "")
        application = self.write_program("app.py", "print('ok')")
        judge = self.write_program("judge.py", "print(4)")
        grader = self.write_program("grade.py", PASSING_GRADER)
        depends = 'depends = ["words.txt"]'
        kinds = [
            ({"target": REPLAY}, 3),
            ({"target": application}, 0 if commit == FIRST else 3),
            ({"target": REPLAY, "check": "judge", "judge": judge}, 3),
        ]
        if commit != FIRST:
            # Where a table had `depends`, the second release did not record its command's script.
            kinds += [
                ({"target": application + depends}, 0 if commit == SECOND else 3),
                ({"target": REPLAY, "check": "judge", "judge": judge + depends}, 3),
                ({"target": REPLAY, "check": "command", "grading": grader}, 3),
                ({"target": REPLAY, "check": "command", "grading": grader + depends}, 3),
            ]
        for tables, reused in kinds:
            self.configure(**tables)
            yield tables, reused

    def test_a_stored_run_still_compares_and_resumes(self):
        for commit in (FIRST, SECOND, THIRD):
            released = self.release(commit)
            for tables, reused in self.configs(commit):
                with self.subTest(commit, **tables):
                    self.use_new_out()
                    self.results()
                    today = self.out
                    self.use_new_out()
                    self.run_in(released, *self.options())
                    self.assertSameRun(self.out, today)
                    self.assertEqual(self.gate(self.home / "suite.jsonl", self.out, today).code, 0)

                    self.assertIn(f"Reused answers: {reused}/3.", self.invoke("--resume").out)
                    self.assertSameRun(self.out, today)

    def test_the_released_examples_give_the_same_runs(self):
        for commit, count in ((FIRST, 2), (SECOND, 3), (THIRD, 3)):
            released = self.release(commit)
            configs = [
                path
                for path in released.glob("eval-fixtures/*/*.toml")
                if "[target]" in path.read_text("utf-8")
            ]
            self.assertEqual(len(configs), count)
            for config in configs:
                with self.subTest(commit, config=config.name):
                    self.assertSameRun(self.example(released, config), self.example(ROOT, config))
