"""A team whose rules have a [run] table, and who use both the command and the action."""

import compileall
import json
import shlex
import shutil
import subprocess
import sys
from typing import NamedTuple

from action_support import ACTION, ENVIRONMENT, RULES, TeamTest, git
from support import ROOT, SOURCE

APP = "app/marks.txt"
EXIT_CODES = {"PASS": 0, "ACCEPTED": 0, "SKIPPED": 0, "RECORDED": 0, "BLOCKED": 1}
STEADY = "[overall]\nalpha = 0.03\n[steady]\nfailures = 3\n"

# Each word of app/marks.txt is a case, whose marks are for its attempts in turn. The last repeats.
# 1 passes, 0 fails and e is an error. At x the script stops and says nothing, and at k it dies with
# a KeyError. A word may start with "category:".
# A test counts the attempts, and sees the suspects, in the file $CALLS.
EVALUATE = """
import os, sys
with open(os.environ["CALLS"], "a+") as calls:
    calls.seek(0)
    turn = len(calls.readlines())
    suspects = os.environ["EVAL_SUSPECTS"]
    print(*open(suspects).read().split() if suspects else ["all"], file=calls)
cases = [word.rpartition(":")[::2] for word in open("app/marks.txt").read().split()]
marks = [own[min(turn, len(own) - 1)] for _, own in cases]
with open(sys.argv[-1], "w") as out:
    print("id,category,passed,error", file=out)
    for number, ((category, _), mark) in enumerate(zip(cases, marks)):
        if mark == "x":
            sys.exit()
        if mark == "k":
            raise KeyError("expected")
        print(f"c{number},{category},{mark == '1'},{'HTTP 503' * (mark == 'e')}", file=out)
print("evaluated", len(marks), "cases")
sys.exit("0" in marks)
"""
COMMAND = f'{shlex.quote(sys.executable)} -S evals/evaluate.py --out "$EVAL_OUT"'


def app(marks):
    return {APP: marks}


def rules(more="", **keys):
    """A rules file with this text before its [run] table. A key that is None is left out."""
    table = {"command": COMMAND, "output": "results.csv", "depends": ["app/**"]} | keys
    lines = [f"{key} = {json.dumps(value)}\n" for key, value in table.items() if value is not None]
    return {RULES: f"{more}\n[run]\n{''.join(lines)}"}


class Done(NamedTuple):
    out: str
    err: str
    folder: object  # the reports', if the last line names them

    @property
    def report(self):
        return json.loads((self.folder / "report.json").read_bytes())


class CommandTest(TeamTest):
    program = (sys.executable, "-I", ACTION / "run_gate.py")

    def inputs(self):
        return {"rules": RULES}

    def copy_of_the_product(self):
        home = self.folder()
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(SOURCE, home / "src", ignore=ignore)
        return shutil.copytree(ACTION, home / ACTION.relative_to(ROOT), ignore=ignore)

    def install(self):
        """From now on use a compiled copy, which starts sooner."""
        action = self.copy_of_the_product()
        compileall.compile_dir(action.parents[2], quiet=1)
        self.program = (sys.executable, "-I", action / "run_gate.py")

    def set_up_app(self, marks="1 1 1", more="", **keys):
        files = {"evals/evaluate.py": EVALUATE, "README.md": "An app"}
        return self.push(files | app(marks) | rules(more, **keys))

    def recorded(self, marks="1 1 1", more="", **keys):
        pushed = self.set_up_app(marks, more, **keys)
        self.cli("RECORDED", "record")
        return pushed

    def new_calls(self):
        """The variables for one use of eval-gate, whose runs are then in `calls`."""
        self.calls_file = self.write(self.folder() / "calls", "")
        return {"CALLS": str(self.calls_file)}

    @property
    def calls(self):
        return self.calls_file.read_text().splitlines()

    def start(self, trigger, workspace=None, env=None, **inputs):
        return super().start(trigger, workspace, self.new_calls() | (env or {}), **inputs)

    def start_cli(self, *arguments, cwd=None, env=None):
        self.temp = self.folder()
        return subprocess.Popen(
            [*self.program, *arguments],
            cwd=cwd or self.work,
            env=ENVIRONMENT | {"TMPDIR": str(self.temp)} | self.new_calls() | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def cli(self, word, *arguments, cwd=None, env=None):
        """Run the command, and check its exit code and last line. No word stands for exit 2."""
        process = self.start_cli(*arguments, cwd=cwd, env=env)
        out, err = process.communicate()
        last = (out.splitlines() or [""])[-1]
        said, _, about = last.partition(": ")
        self.assertEqual((said, process.returncode), (word, EXIT_CODES.get(word, 2)), out + err)
        self.assertNotIn("itself failed", err)
        self.assertEqual(list(self.temp.iterdir()), [])
        page = (cwd or self.work) / about
        return Done(out=out, err=err, folder=page.parent if page.name == "report.html" else None)

    def refused(self, cause, *arguments, **options):
        done = self.cli("", *arguments, **options)
        self.assertIn(cause, done.err)
        return done

    def clone(self, *options):
        folder = self.folder()
        git(self.home, "clone", "-q", *options, self.url, folder)
        return folder
