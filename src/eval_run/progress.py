"""What is printed on stderr while a run lasts."""

import math
import sys
import threading

from eval_report.base.sentences import Phrase, Text, say
from eval_report.base.text import log_line
from eval_report.cli.console import emit

CURSOR_TO_PREVIOUS_LINE = "\x1b[F"


class Progress:
    """Counts the finished trials, and prints for all the workers."""

    def __init__(self, total: int, lang: str) -> None:
        self.total = total
        self.done = 0
        self.lang = lang
        self.lock = threading.Lock()
        self.last_line_is_count = False

    def count_done(self) -> None:
        """Count a finished trial. A terminal has one line that updates, and a log up to nine."""
        with self.lock:
            self.done += 1
            line = say(TRIALS_DONE(done=self.done, total=self.total), self.lang)
            step = max(10, math.ceil(self.total / 10))
            if sys.stderr and sys.stderr.isatty():
                if self.last_line_is_count:
                    line = CURSOR_TO_PREVIOUS_LINE + line
                emit(sys.stderr, [line])
                self.last_line_is_count = True
            elif self.done % step == 0 and self.done < self.total:
                emit(sys.stderr, [line])

    def log(self, sentence: Phrase) -> None:
        """Print a line that the next count will not overwrite."""
        with self.lock:
            emit(sys.stderr, [log_line(say(sentence, self.lang))])
            self.last_line_is_count = False


TRIALS_DONE = Text(en="Done: {done}/{total}", zh="已完成 {done}/{total}")
