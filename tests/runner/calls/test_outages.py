"""Telling an outage from the failure of one case."""

from eval_run.calls.errors import CALL_TIMED_OUT, TimedOut
from eval_run.calls.outages import OutageDetector
from runner.server_support import ServerTest, answer, failure, hang
from runner.support import RunnerTest


class OfAServer(ServerTest):
    def test_an_unknown_400_for_every_call_stops_the_run(self):
        self.write_cases(9)
        self.script += [failure(400, message=f"No (request req_{i}f)") for i in range(9)]
        self.assertStopped(self.invoke(), "HTTP 400 No")
        self.assertEqual(len(self.calls), 5)

    def test_a_server_that_hangs_stops_the_run(self):
        self.configure(self.target + "timeout = 0.05")
        self.write_cases(30)
        self.script += [hang] * 30
        self.assertStopped(self.invoke(), "Stopped. No complete answer")
        self.assertLessEqual(len(self.calls), 5)

    def test_a_judge_that_is_down_stops_the_run_whatever_the_check(self):
        self.configure(self.target, "exact", self.judge)
        self.write_cases(9)
        self.script += [answer(), *[failure(502)] * 4] * 9
        self.assertStopped(self.invoke(), "Stopped. Judge: The call failed: `HTTP 502")
        self.assertEqual(self.models_asked().count("secret-model"), 5)

    def test_slow_cases_that_end_together_are_no_outage(self):
        detector = OutageDetector()
        slow = TimedOut(CALL_TIMED_OUT(seconds=1))
        detector.count_success()
        overtaken = [
            detector.is_outage(slow, successes_before=0, is_resumed=False) for _ in range(9)
        ]
        resumed = [detector.is_outage(slow, successes_before=1, is_resumed=True) for _ in range(9)]
        fresh = [detector.is_outage(slow, successes_before=1, is_resumed=False) for _ in range(5)]
        self.assertEqual(overtaken + resumed + fresh, [False] * 22 + [True])


class OfACommand(RunnerTest):
    def test_a_command_that_never_works_stops_the_run(self):
        self.write_cases(9)
        self.configure(self.write_program("app.py", "import no_such_module"))
        self.assertStopped(self.invoke(), "Stopped.", "no_such_module")

    def test_a_command_that_has_worked_once_may_crash_on_many_cases(self):
        self.write_cases(7)
        self.configure(self.write_program("app.py", "assert case['id'] == 'c0'\nprint('ok')"))
        self.assertEqual(self.passes(), [True] + [False] * 6)
        self.assertEqual(self.passes("--resume"), [True] + [False] * 6)
