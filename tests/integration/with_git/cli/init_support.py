"""A newcomer's shell, and the workflows that `eval-gate init` wrote, under `act`."""

import re
import subprocess
import sys

from action_support import ACTION, ENVIRONMENT, git
from support import FIXTURES, GATE

from with_git.github.test_action import ActTest

SETUP = """
inputs: {python-version: {}, node-version: {}}
runs:
  using: composite
  steps: [{shell: bash, run: "true"}]
"""
COMMANDS = {
    "eval-report": GATE,
    "eval-gate": ACTION / "run_gate.py",
    "eval-run": FIXTURES / "eval_run.py",
}


class InitTest(ActTest):
    """The three commands are on the PATH. In a workflow, pip and npm only note their arguments."""

    def setUp(self):
        super().setUp()
        git(self.work, "config", "user.name", "test")
        git(self.work, "config", "user.email", "test@example.invalid")
        self.variables = {}  # for the evaluation, in a workflow
        self.programs, self.ci_programs = self.folder(), self.folder()
        for name, path in COMMANDS.items():
            self.add_program(name, f'exec {sys.executable} {path} "$@"')
        self.add_program("python", f'exec {sys.executable} "$@"')
        for name in ("pip", "npm"):
            script = f'#!/bin/sh\necho {name} "$@" >> {self.home}/installs\n'
            self.write(self.ci_programs / name, script).chmod(0o755)
        self.write(self.ci_programs / "python", f'#!/bin/sh\nexec {self.programs}/python "$@"\n')
        (self.ci_programs / "python").chmod(0o755)
        self.put(self.home, {"setup/action.yml": SETUP})

    def add_program(self, name, script):
        self.write(self.programs / name, f"#!/bin/sh\n{script}\n").chmod(0o755)

    def shell(self, script, folder=None, **variables):
        """Return a script's exit code, and all that it prints."""
        path = f"{self.programs}:{ENVIRONMENT['PATH']}"
        done = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", script],
            cwd=folder or self.work,
            env=ENVIRONMENT | {"PATH": path, "PYTHONUNBUFFERED": "1"} | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        return done.returncode, done.stdout

    def assertExits(self, code, script, *fragments, folder=None, **variables):
        found, output = self.shell(script, folder, **variables)
        self.assertEqual(found, code, output)
        self.assertNotIn("itself failed", output)
        for fragment in fragments:
            self.assertIn(fragment, output)
        return output

    def workflow(self, name):
        return (self.work / f".github/workflows/eval-{name}.yml").read_text("utf-8")

    def installs(self):
        return (self.home / "installs").read_text()

    def assertWorkflowsAreSound(self):
        """Lint the workflows. zizmor would object to the placeholder, which is no commit."""
        folder = self.folder()
        for name in ("record", "check"):
            self.write(
                folder / f"{name}.yml", self.workflow(name).replace("@COMMIT", "@" + "a" * 40)
            )
        self.assertExits(0, "actionlint *.yml && zizmor --offline *.yml", folder=folder)

    def act_command(self, workflow, trigger, uploads):
        """Add the stand-ins that these workflows need. eval-gate is not on their PATH."""
        stand_ins = dict.fromkeys(re.findall(r"actions/setup-\w+@\w+", workflow), "setup")
        repository, commit = re.search(r"(\S+)/\.github/actions/eval-gate(@\w+)", workflow).groups()
        stand_ins[repository + commit] = "product"
        secrets = {name for name in self.variables if name.endswith("_API_KEY")}
        variables = self.variables | {"PATH": f"{self.ci_programs}:{ENVIRONMENT['PATH']}"}
        return [
            *super().act_command(workflow, trigger, uploads),
            *(f"--local-repository={pin}={self.home / own}" for pin, own in stand_ins.items()),
            *(f"--{'secret' if x in secrets else 'env'}={x}={variables[x]}" for x in variables),
        ]
