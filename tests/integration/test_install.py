"""A wheel and a git URL each install the three commands, and nothing else.

It needs git, and a package index for setuptools.
"""

import shutil
import subprocess
import sys
import zipfile

from action_support import ENVIRONMENT, git
from command_support import app
from support import CLEAN_ENV, EXAMPLE, FIXTURES, ROOT, SOURCE
from with_git.cli.init_support import InitTest

CSV_PAIR = [FIXTURES / "csv/old.csv", FIXTURES / "csv/new.csv"]


def call(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


class Install(InitTest):
    def committed_source(self):
        unwanted = shutil.ignore_patterns(".git", ".venv", ".*_cache", "build", "eval-output")
        source = shutil.copytree(ROOT, self.folder() / "source", ignore=unwanted)
        for arguments in (["init"], ["add", "-A"], ["commit", "-m", "all"]):
            git(source, *arguments)
        return source

    def test_the_bike_shop_goes_from_pip_install_to_a_blocked_pull_request_with_no_edit(self):
        source, venv = self.committed_source(), self.folder()
        address, commit = "https://github.com/acme/eval-report", git(source, "rev-parse", "HEAD")
        call(sys.executable, "-m", "venv", venv)
        served_from_here = {
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": f"url.{source.as_uri()}.insteadOf",
            "GIT_CONFIG_VALUE_0": address,
        }
        call(
            venv / "bin/pip",
            "install",
            f"git+{address}@{commit}",
            env=ENVIRONMENT | served_from_here,
        )
        self.programs = venv / "bin"

        shutil.copytree(FIXTURES / "bike-shop", self.work, dirs_exist_ok=True)
        init = "eval-gate init --command 'python evals/evaluate.py' --output results.csv"
        self.assertNotIn("OWNER", self.assertExits(0, init))
        self.assertIn(
            f"acme/eval-report/.github/actions/eval-gate@{commit}", self.workflow("check")
        )
        self.assertWorkflowsAreSound()
        self.assertExits(0, "git add . && git commit -m check && git push origin main")
        self.assertExits(0, "eval-gate record", "RECORDED")
        breaking = 'echo "brakes: Ride home slowly." >> app/prompt.txt; eval-gate check'
        self.assertExits(1, breaking, "`safety-brakes`")
        self.act(self.workflow("check"), "blocked", self.propose({}), "`safety-brakes`")

    def test_from_a_wheel_and_from_git(self):
        home, source = self.scratch(), self.committed_source()
        call(sys.executable, "-m", "pip", "wheel", "--wheel-dir", home / "dist", source)
        (wheel,) = (home / "dist").iterdir()
        with zipfile.ZipFile(wheel) as archive:
            held = {name for name in archive.namelist() if ".dist-info/" not in name}
        modules = {path.relative_to(SOURCE).as_posix() for path in SOURCE.glob("*/**/*.py")}
        self.assertEqual(held, modules | {"eval_report/joined/eval_report.py"})
        for name, requirement in (("wheel", wheel), ("git", f"git+{source.as_uri()}")):
            call(sys.executable, "-m", "venv", home / name)
            call(home / name / "bin/pip", "install", requirement)
            self.assertRegex(call(home / name / "bin/pip", "freeze"), r"\Aeval.report[^\n]*\n\Z")
            for arguments, code, word in ((EXAMPLE, 1, b"BLOCKED"), (CSV_PAIR, 0, b"PASS")):
                command = [home / name / "bin/eval-report", *arguments]
                done = subprocess.run(command, cwd=home, env=CLEAN_ENV, capture_output=True)
                verdict, _, page = done.stdout.splitlines()[-1].partition(b": ")
                self.assertEqual((done.returncode, verdict), (code, word))
                self.assertTrue((home / page.decode()).is_file())
            essay, out = FIXTURES / "essay", home / f"{name}.json"
            files = [f"--suite={essay / 'suite.jsonl'}", f"--config={essay / 'strict.toml'}"]
            self.assertIn("Passed: ", call(home / name / "bin/eval-run", *files, f"--out={out}"))
            self.program = [home / name / "bin/eval-gate"]
            self.set_up_app("1 1")
            self.cli("RECORDED", "record")
            self.put(self.work, app("1 0"))
            self.cli("BLOCKED", "check")
