"""Logs that need a newer Python."""

import shutil
import sys
import unittest

from action_support import (
    TeamTest,
)
from support import FORMATS


@unittest.skipIf(sys.version_info >= (3, 14), "this Python reads Zstandard itself")
class Zstandard(TeamTest):
    def inputs(self):
        return {"baseline": "baseline.eval", "candidate": "candidate.eval"}

    def setUp(self):
        super().setUp()
        logs = {name: (FORMATS / "inspect" / name).read_bytes() for name in self.inputs().values()}
        self.push(logs)
        self.request = self.propose({})
        self.programs = self.folder()
        (self.programs / "git").symlink_to(shutil.which("git"))

    def test_python_3_14_is_taken_from_the_tool_cache(self):
        python = self.home / "cache/Python/3.14.7/x64/bin/python"
        python.parent.mkdir(parents=True)
        python.symlink_to(shutil.which("python3.14"))
        env = {"PATH": str(self.programs), "RUNNER_TOOL_CACHE": str(self.home / "cache")}
        step = self.expect("pass", self.request, env=env)
        self.assertEqual(step.report["changes"]["regressed"], 2)
        self.assertEqual(step.summary.count("✅ PASS"), 1)

    def test_without_one_the_error_says_how_to_get_it(self):
        env = {"PATH": str(self.programs)}
        self.expect("error", self.request, "update-environment: false", env=env)
