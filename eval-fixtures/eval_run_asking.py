"""Asking a target: when to try again, and when to give up."""

from __future__ import annotations

import re
import threading
import time
from dataclasses import replace

from eval_run_calls import (
    Answer,
    BadCase,
    CallError,
    Fatal,
    Question,
    Temporary,
    TimedOut,
    run_command,
    without_reasoning,
)
from eval_run_config import Command, Recording, Server, Target
from eval_run_server import InputFlagged, chat

from eval_report import Text

ATTEMPTS = 4
OUTAGE_AFTER = 5  # failed calls in a row


def ask(target: Target, question: Question, stop: threading.Event) -> Answer:
    """One answer without its reasoning, after as many attempts as it takes or is allowed."""
    for attempt in range(1, ATTEMPTS):
        try:
            return ask_once(target.source, question)
        except Temporary as error:
            wait = error.wait
            if wait is None:
                wait = 2**attempt / 4
            if stop.wait(wait):
                raise
    return ask_once(target.source, question)


def ask_once(source: Recording | Command | Server, question: Question) -> Answer:
    if isinstance(source, Recording):
        return Answer(text=without_reasoning(source.outputs[question.id]))
    start = time.monotonic()
    if isinstance(source, Command):
        printed = run_command(source, {"id": question.id, "prompt": question.prompt})
        answer = Answer(text=without_reasoning(printed))
    else:
        try:
            answer = chat(source, question)
        except InputFlagged:
            return Answer(text="", flagged=True)  # no model ran, so nothing was measured
    latency_ms = round((time.monotonic() - start) * 1000, 1)
    return replace(answer, measures={"latency_ms": latency_ms, **answer.measures})


# === When to give up ===


class OutageWatch:
    """Tells a failure that hits every call from one that belongs to a case.

    The target, the grader and the judge have one each: a working target must not hide a dead judge.
    """

    def __init__(self, says: Text) -> None:
        self.says = says
        self.lock = threading.Lock()
        self.successes = 0
        self.streak: list[str] = []  # what the latest failures have in common, once for each

    def count_success(self) -> None:
        with self.lock:
            self.successes += 1
            self.streak.clear()

    def is_outage(self, error: CallError, successes_before: int, is_retry: bool) -> bool:
        """Count a failed call, and say whether the run should stop."""
        if isinstance(error, Fatal):
            return True
        with self.lock:
            if self.successes > successes_before:
                return False  # other calls got through while this one was failing
            if is_retry and not isinstance(error, Temporary):
                return False  # --resume meets all the slow and crashing cases in a row
            if isinstance(error, BadCase):
                self.streak.clear()
                return False
            if isinstance(error, Temporary | TimedOut):
                return self.extend_streak("no reply")
            # A crash, or a 400 of no known kind, hits every call only if none ever worked.
            words = re.sub(r"\b\w*\d\w*", "", repr(error.values))  # without times and request IDs
            return self.extend_streak(words) and self.successes == 0

    def extend_streak(self, likeness: str) -> bool:
        """Whether enough failures in a row have now been alike."""
        if likeness not in self.streak:
            self.streak.clear()
        self.streak.append(likeness)
        return len(self.streak) >= OUTAGE_AFTER
