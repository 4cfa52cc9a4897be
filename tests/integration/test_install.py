"""A wheel and a git URL each install the three commands, and nothing else.

It needs git, and a package index for setuptools.
"""

import shutil
import subprocess
import sys
import zipfile

from command_support import CommandTest, app
from support import CLEAN_ENV, EXAMPLE, FIXTURES, ROOT, SOURCE

CSV_PAIR = [FIXTURES / "csv/old.csv", FIXTURES / "csv/new.csv"]


def call(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


class Install(CommandTest):
    def test_from_a_wheel_and_from_git(self):
        home = self.scratch()
        unwanted = shutil.ignore_patterns(".git", ".venv", ".*_cache", "build", "eval-output")
        source = shutil.copytree(ROOT, home / "source", ignore=unwanted)
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for arguments in (["init"], ["add", "-A"], [*identity, "commit", "-m", "all"]):
            call("git", *arguments, cwd=source)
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
