"""The runner against a server that limits its rate. Time passes only by the runner's own waits."""

import threading
import time
from email.utils import formatdate

from runner.test_runner import KEY, RunnerTest
from runner.test_server import ServerTest, answer, failure

# isort: split
from eval_run.calls.errors import CALL_FAILED, Throttled
from eval_run.calls.retries import Caller, RunStopped
from eval_run.config.load import load_config
from eval_run.workers import TARGET_FAILED

QWEN = failure(429, code="insufficient_quota", message="You exceeded your current quota.")


class Throttles(ServerTest):
    def throttle(self, seconds, reply=QWEN):
        """Give this reply to every call until the runner has waited so long."""
        self.start_afresh()
        self.waits.clear()
        self.script[:] = [lambda handler: self.limited(handler, seconds, reply)] * 999

    def limited(self, handler, seconds, reply):
        handler.send(reply if sum(self.waits) < seconds else answer())

    def test_a_limit_that_lifts_within_two_minutes_costs_no_case(self):
        self.cases(10)
        for seconds, waited in ((12, 15), (60, 63), (120, 123)):
            for jobs in (1, 8):
                with self.subTest(seconds=seconds, jobs=jobs):
                    self.throttle(seconds)
                    self.assertEqual(self.passes(f"--jobs={jobs}"), [True] * 10)
                    self.assertEqual(sum(self.waits), waited)

    def test_each_way_to_say_busy(self):
        for reply in (failure(503), failure(529), (200, {"error": {"code": 429}}, {})):
            self.throttle(60, reply)
            self.assertEqual(self.passes(), [True] * 3)

    def test_only_one_worker_calls_while_the_limit_lasts(self):
        self.cases(8)
        self.throttle(60)
        self.results("--jobs=8")
        first_tries, further_tries, answers = 8, 5, 8
        self.assertLessEqual(len(self.calls), first_tries + further_tries + answers)

    def test_it_says_that_it_is_waiting(self):
        self.throttle(2, failure(429, message=f"Slow down,\n::error::{KEY}"))
        first, second = self.go().err.splitlines()
        self.assertRegex(first, r"^Waiting 1 s for a busy server.*HTTP 429 Slow down.*\*\*\*")
        self.assertIn("Waiting 2 s", second)

    def test_it_says_whose_server_is_busy(self):
        self.configure(self.target, judge=self.judge)
        self.script += [answer(), QWEN]
        self.assertIn("等待 1 秒后重试。裁判：", self.go("--lang=zh").err)

    def test_a_limit_that_never_lifts_is_waited_for_once(self):
        self.cases(30)
        for jobs in (1, 8):
            self.throttle(float("inf"))
            self.assertStopped(self.go(f"--jobs={jobs}"), "Stopped.", "HTTP 429")
            self.assertEqual(sum(self.waits), 123)

    def test_one_case_that_is_always_throttled_is_one_error(self):
        self.script += [*[QWEN] * 8, answer(), QWEN]
        self.assertEqual(self.passes(), [False, True, True])

    def test_it_waits_at_least_as_long_as_it_is_asked(self):
        self.script += [
            failure(429, {"Retry-After": "7"}),
            failure(500, {"retry-after-ms": "2500"}),
            failure(429, {"Retry-After": "0"}),
            failure(408, {"Retry-After": formatdate(time.time() + 100, usegmt=True)}),
        ]
        self.assertEqual(self.passes(), [True] * 3)
        *waits, until_date = self.waits
        self.assertEqual(waits, [7, 2.5, 4])
        self.assertTrue(8 < until_date <= 100)

    def test_a_wait_that_makes_no_sense_is_ignored(self):
        for written in (
            "Wed, 21 Oct 99999999999999999999 07:28:00 GMT",
            "Wed, 21 Oct 99999 07:28:00 GMT",
            "Wed, 21 Oct 1971 07:28:00 GMT",
            f"Wed, 21 Oct 2015 {'9' * 400}:28:00 GMT",
            "soon",
            "nan",
            "-5",
        ):
            with self.subTest(written):
                self.throttle(1, failure(429, {"Retry-After": written}))
                self.assertEqual(self.passes(), [True] * 3)
                self.assertEqual(self.waits, [1])


class Stop(RunnerTest):
    def test_a_stop_ends_the_wait_and_every_further_call(self):
        self.record("ok")
        self.configure('replay = "answers.jsonl"')
        stop, calls = threading.Event(), []

        def request():
            calls.append("made")
            raise Throttled(CALL_FAILED(detail=""))

        config = load_config(str(self.home / "run.toml"))
        caller = Caller(TARGET_FAILED, config, stop, log=lambda _: stop.set())
        for _ in range(2):
            self.assertRaises(RunStopped, caller.call, request, is_resumed=False)
        self.assertEqual(calls, ["made"])
