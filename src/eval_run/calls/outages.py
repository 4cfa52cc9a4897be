"""Telling an outage, which hits every call and stops the run, from the failure of one case."""

import re
import threading

from eval_run.calls.errors import BadCase, CallError, Fatal, Temporary, Throttled, TimedOut

OUTAGE_AFTER = 5  # failed calls in a row
WORD_WITH_DIGIT = re.compile(r"\b\w*\d\w*")  # such as a time, or a request's ID


class OutageDetector:
    """Counts the calls that worked, and the latest streak of failures that are alike."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.successes = 0
        self.streak_cause = ""
        self.streak_length = 0

    def count_success(self) -> None:
        with self.lock:
            self.successes += 1
            self.streak_length = 0

    def is_outage(self, error: CallError, successes_before: int, is_resumed: bool) -> bool:
        """Count a failed call, and return whether the run should stop.

        `successes_before` is what `successes` was when the call began.
        """
        if isinstance(error, Fatal):
            return True
        with self.lock:
            if self.successes > successes_before:
                return False  # other calls got through while this one was failing
            if is_resumed and not isinstance(error, Temporary | Throttled):
                return False  # --resume tries all the slow and crashing cases one after another
            if isinstance(error, BadCase):
                self.streak_length = 0
                return False
            if isinstance(error, Temporary | Throttled | TimedOut):
                self.extend_streak("no reply")
                return self.streak_length >= OUTAGE_AFTER
            # A crash, or a 400 of no known kind, is an outage only if no call has ever worked.
            self.extend_streak(WORD_WITH_DIGIT.sub("", repr(error.says.values)))
            return self.streak_length >= OUTAGE_AFTER and self.successes == 0

    def extend_streak(self, cause: str) -> None:
        """Add a failure to the streak, or start a new streak if its cause is another."""
        if cause != self.streak_cause:
            self.streak_cause = cause
            self.streak_length = 0
        self.streak_length += 1
