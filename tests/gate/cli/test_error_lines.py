"""A crash of the gate is reported as a refusal."""

import os
from unittest import mock

from support import EXAMPLE, GateTest, lone_script


class Crashes(GateTest):
    def test_a_crash_of_the_gate_exits_with_2_and_leaves_no_file(self):
        for error, fragment in (
            (KeyError("x"), "itself failed"),
            (MemoryError(), "memory"),
            (KeyboardInterrupt(), "Interrupted"),
        ):
            folder = self.scratch()
            with mock.patch.object(lone_script, "json_case", side_effect=error):
                outcome = self.main(*EXAMPLE, "--out-dir", folder / "out")
            self.assertEqual((outcome.code, outcome.out, os.listdir(folder)), (2, "", []))
            self.assertIn(fragment, outcome.err)
