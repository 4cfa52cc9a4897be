"""Telling a crash from a test runner's report of its failing tests."""

from support import GateTest

from eval_gate.evaluation.tracebacks import TracebackWatch

PYTHON = "Traceback (most recent call last):\n  File \"run.py\", line 1\nKeyError: 'expected'\n"
NODE = "TypeError: x is not a function\n    at main (/app/run.js:3:9)\n"


def has_crashed(output):
    watch = TracebackWatch()
    for line in output.splitlines():
        watch.read(line)
    return watch.has_crashed


class Crashes(GateTest):
    def test_an_uncaught_exception_is_one_whatever_follows_it(self):
        for output in (PYTHON, NODE, f"{PYTHON}Closing the pool\n", f"3 cases failed\n{NODE}"):
            self.assertTrue(has_crashed(output), output)

    def test_a_script_that_dies_after_a_test_runners_report_has_crashed(self):
        self.assertTrue(has_crashed(f"1 failed, 2 passed in 0.1s\n{PYTHON}"))
        self.assertTrue(has_crashed(f"Tests: 1 failed, 2 total\n{NODE}\nNode.js v22.1.0\n"))
        self.assertTrue(has_crashed(f"{PYTHON}=== 3 passed in 0.1s ===\n"))

    def test_the_report_of_failing_tests_is_none(self):
        reports = [
            f"{PYTHON}======= 1 failed, 2 passed in 0.12s =======",
            f"{PYTHON}2 passed, 1 warning, 1 error in 61.20s (0:01:01)",
            f"{PYTHON}\x1b[31m=== \x1b[1m1 failed\x1b[0m, \x1b[32m2 passed\x1b[0m in 0.1s ===",
            f"{PYTHON}FAILED test_a.py::test_b - KeyError",
            f"{PYTHON}Ran 3 tests in 0.1s\n\nFAILED (errors=1)",
            f"{NODE}Tests:       1 failed, 2 passed, 3 total",
            f"{NODE}      Tests  1 failed | 2 passed (3)",
            f"  2 passing (4ms)\n  1 failing\n{NODE}",
            f"\u2139 fail 1\n{NODE}",
        ]
        for output in reports:
            self.assertFalse(has_crashed(output), output)

    def test_ordinary_output_is_none(self):
        self.assertFalse(has_crashed("Pass rate 71% is under 80%\n  at 10:15:02\n  at noon"))
