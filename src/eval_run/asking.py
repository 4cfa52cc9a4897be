"""Making a call: when to try again, when every worker waits, and when to give up."""

import math
import re
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from eval_report.base.errors import InputError
from eval_report.base.sentences import Phrase, Text
from eval_run.calls import (
    Answer,
    BadCase,
    CallError,
    Fatal,
    Question,
    Temporary,
    Throttled,
    TimedOut,
    run_command,
    without_reasoning,
)
from eval_run.config import Command, Config, Recording, Server
from eval_run.server import InputFlagged, chat

Reply = TypeVar("Reply")

RETRY_WAITS = (0.5, 1, 2)  # seconds
# The last is a whole quiet minute, for a server that counts refused calls toward its limit.
THROTTLE_WAITS = (1, 2, 4, 8, 16, 32, 60)
OUTAGE_AFTER = 5  # failed calls in a row


def ask(source: Recording | Command | Server, question: Question) -> Answer:
    """One attempt at an answer, without its reasoning."""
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


class CaseError(Exception):
    """A call failed, and the run goes on."""

    def __init__(self, says: Phrase) -> None:
        self.says = says


class Stopping(Exception):
    """The run has been stopped, so this call is left for `--resume`."""


class Caller:
    """Makes every worker's calls to the target, to the grader or to the judge.

    They have one each: a working target must not hide a dead judge, or wait for a busy one.
    """

    def __init__(
        self, says: Text, config: Config, stop: threading.Event, tell: Callable[[Phrase], None]
    ) -> None:
        self.says = says  # whose failure it was
        self.config = config
        self.stop = stop
        self.tell = tell
        self.watch = OutageWatch()
        self.throttle = threading.Lock()  # held by the one worker that waits out a limit
        self.throttles_ended = 0
        self.waited_in_vain = False  # the last limit outlasted us, and no call has worked since

    def call(self, request: Callable[[], Reply], is_retry: bool) -> Reply:
        """What the request gives. A failure is the case's error, or else it stops the run."""
        successes_before = self.watch.successes
        try:
            reply = self.with_retries(request)
        except CallError as error:
            if self.watch.is_outage(error, successes_before, is_retry):
                raise InputError(STOPPED(says=self.phrase(error))) from None
            raise CaseError(self.phrase(error)) from None
        self.watch.count_success()
        return reply

    def with_retries(self, request: Callable[[], Reply]) -> Reply:
        for seconds in RETRY_WAITS:
            try:
                return self.in_turn(request)
            except Temporary:
                self.pause(seconds)
        return self.in_turn(request)

    def in_turn(self, request: Callable[[], Reply]) -> Reply:
        """The first worker to be throttled waits and tries alone, and all the others wait for it.

        So a limit is not fed with more calls, and no call loses its place to later ones for good.
        """
        while True:
            with self.throttle:
                ended_before = self.throttles_ended
            if self.stop.is_set():
                raise Stopping
            try:
                reply = request()
            except Throttled as error:
                with self.throttle:
                    if self.throttles_ended > ended_before:
                        continue  # another worker has done the waiting
                    if self.waited_in_vain:
                        raise
                    return self.outlast(error, request)
            else:
                self.waited_in_vain = False
                return reply

    def outlast(self, error: Throttled, request: Callable[[], Reply]) -> Reply:
        """Try a throttled request after ever longer waits, and never sooner than was asked."""
        self.throttles_ended += 1  # which no other worker sees until this one has finished
        for least in THROTTLE_WAITS:
            seconds = max(least, error.wait)
            self.tell(WAITING(seconds=math.ceil(seconds), says=self.phrase(error)))
            self.pause(seconds)
            try:
                return request()
            except Throttled as again:
                error = again
        self.waited_in_vain = True
        raise error

    def pause(self, seconds: float) -> None:
        if self.stop.wait(seconds):
            raise Stopping

    def phrase(self, error: CallError) -> Phrase:
        return self.says(says=error.phrase(self.config))


class OutageWatch:
    """Tells a failure that hits every call from one that belongs to a case."""

    def __init__(self) -> None:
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
            if is_retry and not isinstance(error, Temporary | Throttled):
                return False  # --resume meets all the slow and crashing cases in a row
            if isinstance(error, BadCase):
                self.streak.clear()
                return False
            if isinstance(error, Temporary | Throttled | TimedOut):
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


# === Sentences ===

WAITING = Text(
    en="Waiting {seconds} s for a busy server. {says}",
    zh="服务端限流或繁忙，等待 {seconds} 秒后重试。{says}",
)
STOPPED = Text(
    en="Stopped. {says}\n"
    "Fix the cause, then run the same command with `--resume`: finished calls are kept.",
    zh="已停止。{says}\n排除故障后，在同一条命令后加上 `--resume` 继续，已完成的调用不会重复。",
)
