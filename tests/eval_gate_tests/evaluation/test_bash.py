"""Finding bash on Windows, in a stand-in for the folders of Git for Windows."""

import os
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from eval_gate.evaluation.bash import find_bash, windows_bash
from eval_report.base.errors import InputError
from eval_report.cli.error_lines import error_lines

GITS = [f"Program Files/Git/{folder}/git.exe" for folder in ("cmd", "bin", "mingw64/bin")]
GIT_BASH = "Program Files/Git/bin/bash.exe"
WSL_LAUNCHERS = ["Windows/System32/bash.exe", "AppData/Local/Microsoft/WindowsApps/bash.exe"]


class WindowsBash(unittest.TestCase):
    def setUp(self):
        self.drive = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name in [*GITS, GIT_BASH, *WSL_LAUNCHERS]:
            (self.drive / name).parent.mkdir(parents=True, exist_ok=True)
            (self.drive / name).touch()

    def path(self, name):
        return str(self.drive / name)

    def test_the_bash_beside_git_is_taken_before_the_one_on_the_path(self):
        for git in map(self.path, GITS):
            for on_path in (None, self.path(WSL_LAUNCHERS[0])):
                self.assertEqual(windows_bash(git, on_path), self.path(GIT_BASH))

    def test_a_git_that_has_no_bash_takes_the_one_on_the_path(self):
        bash = self.path(GIT_BASH)
        self.assertEqual(windows_bash(self.path("scoop/shims/git.exe"), bash), bash)

    def test_wsls_launcher_is_refused(self):
        for on_path in (None, *map(self.path, WSL_LAUNCHERS)):
            with self.assertRaises(InputError) as raised:
                windows_bash(None, on_path)
            self.assertIn("Install Git for Windows", "".join(error_lines(raised.exception, "en")))

    @unittest.skipUnless(sys.platform == "win32", "searches the PATH as Windows does")
    def test_the_default_path_of_git_for_windows_is_enough(self):
        folders = [self.path("Windows/System32"), self.path("Program Files/Git/cmd")]
        with mock.patch.dict(os.environ, PATH=os.pathsep.join(folders)):
            self.assertEqual(find_bash(), self.path(GIT_BASH))
