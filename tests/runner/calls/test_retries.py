"""Retrying and backing off. Time passes only by the runner's own waits, which are not slept."""

import threading

from eval_run.calls.errors import CALL_FAILED, Throttled
from eval_run.calls.retries import Caller, RunStopped
from eval_run.config.load import load_config
from eval_run.workers import TARGET_FAILED
from runner.server_support import RATE_LIMITED, ServerTest, answer, failure
from runner.support import KEY, RunnerTest


class Retries(ServerTest):
    def test_a_temporary_failure_gets_four_attempts(self):
        self.script += [failure(500), (200, "\n\n", {}), lambda handler: None, answer()]
        self.script += [failure(408)] * 4
        self.assertEqual(self.passes(), [True, False, True])
        self.assertEqual(self.waits, [0.5, 1, 2] * 2)


class Backoff(ServerTest):
    def test_a_limit_that_lifts_within_two_minutes_costs_no_case(self):
        self.write_cases(10)
        for seconds, waited in ((12, 15), (60, 63), (120, 123)):
            for jobs in (1, 8):
                with self.subTest(seconds=seconds, jobs=jobs):
                    self.throttle(seconds)
                    self.assertEqual(self.passes(f"--jobs={jobs}"), [True] * 10)
                    self.assertEqual(sum(self.waits), waited)

    def test_only_one_worker_calls_while_the_limit_lasts(self):
        self.write_cases(8)
        self.throttle(60)
        self.results("--jobs=8")
        first_tries, further_tries, answers = 8, 5, 8
        self.assertLessEqual(len(self.calls), first_tries + further_tries + answers)

    def test_each_wait_is_logged_on_one_line_without_the_key(self):
        self.throttle(2, failure(429, message=f"Slow down,\n::error::{KEY}"))
        first, second = self.invoke().err.splitlines()
        self.assertRegex(first, r"^Waiting 1 s for a busy server.*HTTP 429 Slow down.*\*\*\*")
        self.assertIn("Waiting 2 s", second)

    def test_a_wait_for_the_judge_says_that_it_is_the_judges(self):
        self.configure(self.target, judge=self.judge)
        self.script += [answer(), RATE_LIMITED]
        self.assertIn("等待 1 秒后重试。评委模型：", self.invoke("--lang=zh").err)

    def test_a_limit_that_never_lifts_is_waited_for_once(self):
        self.write_cases(30)
        for jobs in (1, 8):
            self.throttle(float("inf"))
            self.assertStopped(self.invoke(f"--jobs={jobs}"), "Stopped.", "HTTP 429")
            self.assertEqual(sum(self.waits), 123)

    def test_one_case_that_is_always_throttled_is_one_error(self):
        self.script += [*[RATE_LIMITED] * 8, answer(), RATE_LIMITED]
        self.assertEqual(self.passes(), [False, True, True])


class Stopping(RunnerTest):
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
