"""Runs the gate as a process, for tests of what only a process can show."""

import subprocess
import sys
import unittest

from support import CLEAN_ENV, GATE, GateTest, Outcome

REPORTS = ["report.html", "report.json", "report.md"]
linux_only = unittest.skipUnless(sys.platform == "linux", "uses Linux's pipes, signals and limits")


class ProcessTest(GateTest):
    """Runs the lone script as a process of its own."""

    def setUp(self):
        self.home = self.scratch()
        self.out = self.home / "out"

    def start(self, *arguments, prelude="", env=None, **options):
        """Start the gate, after some code that can set a limit or plant a fault."""
        script = (
            f"import os, runpy, signal\n{prelude}\nrunpy.run_path({GATE!r}, run_name='__main__')"
        )
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        command = [sys.executable, "-c", script, *map(str, arguments), "--out-dir", self.out]
        env = CLEAN_ENV | {"PYTHONIOENCODING": "utf-8"} | (env or {})  # as `finish` reads it
        return subprocess.Popen(command, env=env, **options)

    def finish(self, process, data=None, codec="utf-8"):
        out, err = process.communicate(data, timeout=120)
        return Outcome(process.returncode, (out or b"").decode(codec), err.decode(codec), self.out)

    def limited(self, limit, size, *arguments):
        prelude = f"import resource; resource.setrlimit(resource.{limit}, ({size}, {size}))"
        return self.finish(self.start(*arguments, prelude=prelude))
