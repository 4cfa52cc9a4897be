"""What is printed on stderr while a run lasts."""

import math
import sys
import threading
import time

from eval_report.base.sentences import Phrase, Text, say
from eval_report.base.text import log_line
from eval_report.cli.console import emit, takes_colour

ERASE_PREVIOUS_LINE = "\x1b[F\x1b[K"


class Progress:
    """Counts the finished trials, and prints for all the workers."""

    def __init__(self, total: int, reused: int, lang: str) -> None:
        self.total = total
        self.reused = reused  # these took no time, so they say nothing of the time left
        self.done = reused
        self.lang = lang
        self.started = time.monotonic()
        self.lock = threading.Lock()
        self.can_redraw = sys.stderr is not None and takes_colour(sys.stderr)
        self.last_line_is_count = False

    def start(self) -> None:
        """Show a terminal that the run has begun, since the first answer may take long."""
        if self.can_redraw:
            self.print_count()

    def count_done(self) -> None:
        """Count a finished trial. A terminal has one line that updates, and a log up to nine."""
        with self.lock:
            self.done += 1
            step = max(10, math.ceil(self.total / 10))
            if self.can_redraw or (self.done % step == 0 and self.done < self.total):
                self.print_count()

    def print_count(self) -> None:
        line = say(self.count(), self.lang)
        if self.can_redraw and self.last_line_is_count:
            line = ERASE_PREVIOUS_LINE + line
        emit(sys.stderr, [line])
        self.last_line_is_count = True

    def count(self) -> Phrase:
        """Return the count, with the time that the rest will take at the pace so far."""
        count = TRIALS_DONE(done=self.done, total=self.total)
        if self.done in (self.reused, self.total):
            return count
        seconds_each = (time.monotonic() - self.started) / (self.done - self.reused)
        seconds = math.ceil(seconds_each * (self.total - self.done))
        if seconds < 100:
            return SECONDS_LEFT(count=count, n=seconds)
        return MINUTES_LEFT(count=count, n=round(seconds / 60))

    def log(self, sentence: Phrase) -> None:
        """Print a line that the next count will not overwrite."""
        with self.lock:
            emit(sys.stderr, [log_line(say(sentence, self.lang))])
            self.last_line_is_count = False


TRIALS_DONE = Text(en="Done: {done}/{total}", zh="已完成 {done}/{total}")
SECONDS_LEFT = Text(en="{count}, about {n} s left", zh="{count}，预计还需 {n} 秒")
MINUTES_LEFT = Text(en="{count}, about {n} min left", zh="{count}，预计还需 {n} 分钟")
