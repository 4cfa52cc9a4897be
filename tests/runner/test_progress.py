"""What is printed while a run lasts."""

import io
import unittest
from contextlib import redirect_stderr

from eval_report.base.sentences import Text
from eval_run.progress import Progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Counting(unittest.TestCase):
    def test_a_log_gets_a_line_for_each_tenth_but_the_last(self):
        progress = Progress(200, "en")
        with redirect_stderr(io.StringIO()) as log:
            for _ in range(200):
                progress.count_done()
        wanted = [f"Done: {done}/200" for done in range(20, 200, 20)]
        self.assertEqual(log.getvalue().splitlines(), wanted)

    def test_a_terminal_overwrites_the_last_count_but_not_a_message(self):
        progress = Progress(3, "en")
        with redirect_stderr(Terminal()) as terminal:
            progress.count_done()
            progress.count_done()
            progress.log(Text(en="Waiting.", zh="等待。")())
            progress.count_done()
        self.assertEqual(terminal.getvalue(), "Done: 1/3\n\x1b[FDone: 2/3\nWaiting.\nDone: 3/3\n")
