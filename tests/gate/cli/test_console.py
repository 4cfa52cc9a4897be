"""Printing in colour, in any encoding, and to a closed or full stream."""

import io
import os
from unittest import mock

from support import EXAMPLE, FIXTURES, lone_script

from gate.process_support import REPORTS, ProcessTest, linux_only
from gate.rows_support import RowsTest


class Colour(RowsTest):
    def printed(self, is_terminal, **env):
        stream = io.StringIO()
        stream.isatty = lambda: is_terminal
        with mock.patch.dict("os.environ", {"WT_SESSION": "1"} | env, clear=True):
            table = lone_script.columns([lone_script.ConsoleRow("Passed", "`PASS: x`")])
            lone_script.emit(stream, [*table, lone_script.verdict_line("BLOCKED", "report.html")])
        return stream.getvalue()

    def test_only_a_terminal_gets_colour_and_only_without_no_color(self):
        plain = "Passed  `PASS: x`\nBLOCKED: report.html\n"
        coloured = "\x1b[1mPassed\x1b[0m  `PASS: x`\n\x1b[1;31mBLOCKED\x1b[0m: report.html\n"
        self.assertEqual(self.printed(True), coloured)
        self.assertEqual([self.printed(False), self.printed(True, NO_COLOR="1")], [plain] * 2)


class ConsoleInAProcess(ProcessTest):
    def test_chinese_output_works_on_a_console_of_any_encoding(self):
        for codec in ("gbk", "cp1252", "ascii"):
            self.setUp()
            env = {"PYTHONIOENCODING": codec}
            outcome = self.finish(self.start(*EXAMPLE, "--lang=zh", env=env), codec=codec)
            self.assertVerdict(outcome, "critical")
            self.assertEqual("关键用例" in outcome.out, codec == "gbk")
            self.assertEqual(
                self.finish(self.start("--lang=zh", "--help", env=env), codec=codec).code, 0
            )

    def test_a_pipe_gets_utf_8_whatever_the_code_page(self):
        prelude = "import sys; sys.stdout.reconfigure(encoding='cp1252')"  # as on Windows
        for flags, word in ((EXAMPLE, "关键用例"), (["--help"], "显示帮助")):
            process = self.start(*flags, "--lang=zh", prelude=prelude, env={"PYTHONIOENCODING": ""})
            self.assertIn(word, self.finish(process).out)

    @linux_only
    def test_a_closed_or_full_stdout_keeps_the_verdict(self):
        reader, writer = os.pipe()
        os.close(reader)
        with open(writer, "wb") as broken, open("/dev/full", "wb") as full:
            for options in (
                {"stdout": broken},
                {"stdout": full},
                {"preexec_fn": lambda: os.close(1)},
            ):
                self.setUp()
                outcome = self.finish(
                    self.start(
                        *EXAMPLE[:2], "--candidate", FIXTURES / "candidate-fixed.json", **options
                    )
                )
                self.assertEqual(
                    (outcome.code, outcome.err, sorted(os.listdir(self.out))), (0, "", REPORTS)
                )
