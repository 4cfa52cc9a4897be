"""Writes a suite and a config in a scratch folder, and runs the runner on them in this process."""

import json
import sys

from support import GateTest, lines

from eval_run import command as eval_run

KEY = "sk-test-0123456789"
ENV = {"TEST_KEY": f"{KEY}\n"}
REPLAY = 'replay = "answers.jsonl"\n'
ECHO_GRADER = "print(case['output'])"  # so that each recorded answer is the grader's reply


class RunnerTest(GateTest):
    """A folder with a suite of c0, c1 and c2, each of which expects the answer "ok"."""

    def setUp(self):
        self.home = self.scratch()
        self.out = self.home / "run.json"
        self.write_cases(3)

    def write_cases(self, count, **fields):
        self.write_suite(*[fields] * count)

    def write_suite(self, *changes):
        """Write a suite with one case for each dict, whose fields replace the usual ones."""
        cases = [
            {"id": f"c{i}", "prompt": f"问 {i}", "expected": "ok", "tags": [f"t{i % 2}"], **fields}
            for i, fields in enumerate(changes)
        ]
        self.write(self.home / "suite.jsonl", lines({"suite": "v1"}, *cases))

    def record(self, *outputs, name="answers.jsonl"):
        rows = [{"id": f"c{i}", "output": output} for i, output in enumerate(outputs)]
        self.write(self.home / name, "".join(f"{json.dumps(row)}\n" for row in rows))

    def write_program(self, name, body):
        """Write a program that has its input in `case`, and return the `command` line for it."""
        self.write(self.home / name, f"import json, sys, time\ncase = json.load(sys.stdin)\n{body}")
        return f"command = {json.dumps([sys.executable, '-S', name])}\n"

    def configure(self, target, check="exact", judge=None, grading=""):
        text = f'run = "secret-name"\n[target]\n{target}\n[grading]\ncheck = "{check}"\n{grading}\n'
        if judge is not None:
            text += f"[judge]\n{judge}"
        self.write(self.home / "run.toml", text)

    def grade_with(self, body, *outputs, more=""):
        """Set up a run in which a grader with this body grades these recorded answers."""
        self.record(*outputs)
        self.configure(REPLAY, "command", grading=self.write_program("grade.py", body) + more)

    def options(self, *flags):
        files = [f"--suite={self.home / 'suite.jsonl'}", f"--config={self.home / 'run.toml'}"]
        return [*files, f"--out={self.out}", *flags]

    def invoke(self, *flags, env=None):
        return self.main(*self.options(*flags), env=ENV | (env or {}), program=eval_run)

    def run_file(self, *flags, env=None):
        """Make a run, which must succeed, and return the file that it wrote."""
        outcome = self.invoke(*flags, env=env)
        self.assertEqual(outcome.code, 0, outcome.err)
        return json.loads(self.out.read_bytes())

    def results(self, *flags, env=None):
        return self.run_file(*flags, env=env)["results"]

    def passes(self, *flags):
        return [row["passed"] for row in self.results(*flags)]

    def use_new_out(self):
        self.out = self.scratch() / "run.json"

    def assertStopped(self, outcome, *fragments):
        """Expect exit 2, these pieces of the message, and no run file."""
        self.assertTrue(fragments, "A test of exit 2 must name its cause.")
        self.assertEqual(outcome.code, 2)
        self.assertNotIn("itself failed", outcome.err)
        self.assertFalse(self.out.exists())
        for fragment in fragments:
            self.assertIn(fragment, outcome.err)
