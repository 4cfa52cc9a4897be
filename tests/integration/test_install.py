"""A wheel and a git URL each install the command, and nothing else.

It needs git, and a package index for setuptools.
"""

import shutil
import subprocess
import sys
import zipfile

from support import CLEAN_ENV, EXAMPLE, FIXTURES, ROOT, GateTest

CSV_PAIR = [FIXTURES / "csv/old.csv", FIXTURES / "csv/new.csv"]


def call(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


class Install(GateTest):
    def test_from_a_wheel_and_from_git(self):
        home = self.scratch()
        source = shutil.copytree(
            ROOT, home / "source", ignore=shutil.ignore_patterns(".*", "eval-output")
        )
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for arguments in (["init"], ["add", "-A"], [*identity, "commit", "-m", "all"]):
            call("git", *arguments, cwd=source)
        call(sys.executable, "-m", "pip", "wheel", "--wheel-dir", home / "dist", source)
        (wheel,) = (home / "dist").iterdir()
        with zipfile.ZipFile(wheel) as archive:
            self.assertEqual(
                [name for name in archive.namelist() if ".dist-info/" not in name],
                ["eval_report.py"],
            )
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
