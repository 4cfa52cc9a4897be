"""A copy of the script that was cut short gives no verdict."""

import ast
import subprocess
import sys
from pathlib import Path

from support import CLEAN_ENV, EXAMPLE, GATE, GateTest


class ACopyCutShort(GateTest):
    def test_a_script_cut_after_any_statement_exits_2_and_says_so(self):
        source = Path(GATE).read_text("utf-8")
        ends = [node.end_lineno for node in ast.parse(source).body]
        guard = source[: source.index("atexit.register")].count("\n") + 1
        lines = source.split("\n")
        for end in (guard, *ends[40:-1:200], ends[-2]):
            copy = self.write(self.scratch() / "gate.py", "\n".join(lines[:end]))
            done = subprocess.run(
                [sys.executable, copy, *EXAMPLE], env=CLEAN_ENV, capture_output=True
            )
            self.assertEqual((done.returncode, done.stdout), (2, b""), end)
            self.assertIn(b"cut short", done.stderr)
