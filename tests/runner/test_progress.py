"""What is printed while a run lasts."""

import io
import unittest
from contextlib import redirect_stderr
from unittest import mock

from eval_report.base.sentences import Text
from eval_run.progress import Progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Counting(unittest.TestCase):
    def setUp(self):
        self.clock = self.enterContext(mock.patch("time.monotonic", return_value=0))
        # On Windows, only a terminal that sets this variable is known to take escape codes.
        self.enterContext(mock.patch.dict("os.environ", {"WT_SESSION": "1"}, clear=True))

    def finish_one(self, progress, seconds):
        self.clock.return_value += seconds
        progress.count_done()

    def test_a_log_gets_a_line_for_each_tenth_but_the_last(self):
        with redirect_stderr(io.StringIO()) as log:
            progress = Progress(200, reused=0, lang="en")
            progress.start()
            for _ in range(200):
                self.finish_one(progress, seconds=0.5)
        wanted = [f"Done: {n}/200, about {100 - n // 2} s left" for n in range(20, 200, 20)]
        self.assertEqual(log.getvalue().splitlines(), wanted)

    def test_a_terminal_overwrites_the_last_count_but_not_a_message(self):
        with redirect_stderr(Terminal()) as terminal:
            progress = Progress(2, reused=0, lang="en")
            progress.start()
            self.finish_one(progress, seconds=5)
            progress.log(Text(en="Waiting.", zh="等待。")())
            self.finish_one(progress, seconds=5)
        wanted = "Done: 0/2\n\x1b[F\x1b[KDone: 1/2, about 5 s left\nWaiting.\nDone: 2/2\n"
        self.assertEqual(terminal.getvalue(), wanted)

    def test_reused_trials_do_not_shorten_the_time_left(self):
        with redirect_stderr(Terminal()) as terminal:
            self.finish_one(Progress(100, reused=89, lang="zh"), seconds=30)
        self.assertEqual(terminal.getvalue(), "已完成 90/100，预计还需 5 分钟\n")
