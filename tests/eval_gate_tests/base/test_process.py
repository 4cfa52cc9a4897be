"""Starting a command, and ending all that it started."""

import os
import subprocess
import sys
import unittest
from pathlib import Path

from eval_gate.base.process import end_process, start_process

# The child holds the pipe open, and writes to it only if it is left to live.
START_A_CHILD = """
import subprocess, sys
child = [sys.executable, "-c", "import time; time.sleep(60); print('alive')"]
subprocess.Popen(child, stdout=sys.stdout)
print("started")
"""


class Process(unittest.TestCase):
    def start(self, code, **variables):
        process = start_process(
            [sys.executable, "-c", code],
            Path.cwd(),
            os.environ | variables,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.STDOUT,
        )
        return self.enterContext(process)

    def test_ending_a_wrapper_ends_its_child(self):
        process = self.start(f"{START_A_CHILD}import time; time.sleep(60)")
        self.assertEqual(process.stdout.readline().strip(), b"started")
        end_process(process)
        self.assertEqual(process.stdout.read(), b"")

    def test_a_child_is_ended_though_its_parent_has_gone(self):
        process = self.start(START_A_CHILD)
        self.assertEqual(process.wait(), 0)
        end_process(process)
        self.assertEqual(process.stdout.read().strip(), b"started")

    def test_a_python_command_writes_utf_8_whatever_the_code_page(self):
        process = self.start(r"print('\u2713 \u901a\u8fc7')", PYTHONIOENCODING="gbk")
        self.assertEqual(process.stdout.read().decode().strip(), "✓ 通过")
