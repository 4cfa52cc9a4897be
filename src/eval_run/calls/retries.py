"""Retrying a failed call, and backing off while a server is throttling us."""

import math
import threading
from collections.abc import Callable
from typing import TypeVar

from eval_report.base.errors import InputError
from eval_report.base.sentences import Phrase, Text
from eval_run.calls.errors import CallError, Temporary, Throttled
from eval_run.calls.outages import OutageDetector
from eval_run.config.records import Config

Reply = TypeVar("Reply")

RETRY_WAITS = (0.5, 1, 2)  # seconds
# The last is a whole quiet minute, for a server that counts refused calls toward its limit.
BACKOFF_WAITS = (1, 2, 4, 8, 16, 32, 60)


class TrialError(Exception):
    """A call has failed for good. It becomes the trial's error, and the run goes on."""

    def __init__(self, says: Phrase) -> None:
        self.says = says


class RunStopped(Exception):
    """The run has been stopped, so this call is left for `--resume`."""


class Caller:
    """Makes the calls of all the workers to one of the target, the grader and the judge.

    Each of the three has its own Caller, so that a working target neither hides a judge's outage
    nor waits for a throttled judge.
    """

    def __init__(
        self,
        failure_text: Text,
        config: Config,
        stop: threading.Event,
        log: Callable[[Phrase], None],
    ) -> None:
        self.failure_text = failure_text  # wraps a failure's message, to say who was called
        self.config = config
        self.stop = stop
        self.log = log
        self.outages = OutageDetector()
        self.backoff_lock = threading.Lock()  # held by the one worker that is backing off
        self.backoffs = 0  # how many there have been
        self.backoff_failed = False  # the last one ran out of waits, and no call has worked since

    def call(self, request: Callable[[], Reply], is_resumed: bool) -> Reply:
        """Make a request, with retries, and return its reply.

        If it fails, raise TrialError, or in an outage, an InputError that stops the run.
        `is_resumed` says that the run which is being resumed had already tried this trial.
        """
        successes_before = self.outages.successes
        try:
            reply = self.call_with_retries(request)
        except CallError as error:
            if self.outages.is_outage(error, successes_before, is_resumed):
                raise InputError(RUN_STOPPED(says=self.describe(error))) from None
            raise TrialError(self.describe(error)) from None
        self.outages.count_success()
        return reply

    def call_with_retries(self, request: Callable[[], Reply]) -> Reply:
        for seconds in RETRY_WAITS:
            try:
                return self.call_with_backoff(request)
            except Temporary:
                self.pause(seconds)
        return self.call_with_backoff(request)

    def call_with_backoff(self, request: Callable[[], Reply]) -> Reply:
        """Make a request, and wait for as long as the server is throttling us.

        The first worker to be throttled backs off and retries alone, while the others wait for the
        lock. That way no further calls prolong the limit, and later calls cannot starve this one.
        """
        while True:
            with self.backoff_lock:
                backoffs_before = self.backoffs
            if self.stop.is_set():
                raise RunStopped
            try:
                reply = request()
            except Throttled as error:
                with self.backoff_lock:
                    if self.backoffs > backoffs_before:
                        continue  # another worker has done the waiting
                    if self.backoff_failed:
                        raise
                    return self.back_off(error, request)
            else:
                self.backoff_failed = False
                return reply

    def back_off(self, error: Throttled, request: Callable[[], Reply]) -> Reply:
        """Retry a throttled request after ever longer waits, none shorter than the server asks."""
        self.backoffs += 1  # the lock keeps other workers from seeing this until we have finished
        for wait in BACKOFF_WAITS:
            seconds = max(wait, error.retry_after)
            self.log(WAITING_FOR_SERVER(seconds=math.ceil(seconds), says=self.describe(error)))
            self.pause(seconds)
            try:
                return request()
            except Throttled as again:
                error = again
        self.backoff_failed = True
        raise error

    def pause(self, seconds: float) -> None:
        """Sleep, unless the run is stopped meanwhile."""
        if self.stop.wait(seconds):
            raise RunStopped

    def describe(self, error: CallError) -> Phrase:
        """Return an error's message, without any key that a server or a command has echoed."""
        values = dict(error.says.values)
        for name, value in error.says.values.items():
            if isinstance(value, str):
                values[name] = self.config.redact_keys(value, shortest=1)
        return self.failure_text(says=error.says.text(**values))


RUN_STOPPED = Text(
    en="Stopped. {says}\n"
    "Fix the cause and run it again. Add `--resume` to `eval-run` to keep the finished calls.",
    zh="已停止。{says}\n请排除故障后重新运行。给 `eval-run` 加上 `--resume` 可沿用已完成的调用。",
)
WAITING_FOR_SERVER = Text(
    en="Waiting {seconds} s for a busy server. {says}",
    zh="服务端限流或繁忙，等待 {seconds} 秒后重试。{says}",
)
