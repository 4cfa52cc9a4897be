"""Running the team's own command."""

import os
import signal
import subprocess
import sys

from action_support import LABEL
from command_support import COMMAND, STEADY, CommandTest, app, rules


class TheUsersCommand(CommandTest):
    def is_running(self, pid):
        state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True)
        return state.stdout.strip()[:1] not in ("", "Z")

    def test_output_comes_at_once_and_a_signal_stops_all_and_stores_nothing(self):
        waits = f"{sys.executable} -c 'import os, time; print(os.getpid()); time.sleep(60)'"
        self.set_up_app(command=f"{COMMAND}; {waits} & wait", baseline_runs=2)
        for number in (signal.SIGINT, signal.SIGTERM):
            process = self.start_cli("record")
            lines = (line.removeprefix("[run 1/2] ").strip() for line in process.stderr)
            pid = next(filter(str.isdigit, lines))
            process.send_signal(number)
            out, err = process.communicate()
            self.assertEqual((process.returncode, out), (2, ""), err)
            self.assertNotIn("Traceback", err)
            self.assertFalse(self.is_running(pid))
            self.assertEqual((self.stored(), os.listdir(self.temp)), ([], []))

    def test_a_server_that_it_leaves_running_holds_nothing_up(self):
        self.recorded(command=f"sleep 600 & echo $! > {self.home}/pid; {COMMAND}")
        self.assertFalse(self.is_running((self.home / "pid").read_text().strip()))

    def test_the_commands_output_stays_text(self):
        prints = r"printf '::error::a\n##[error]b\n\xff\n1%%\r2%%\r100%%\r\n'"
        self.set_up_app(command=f"{prints}; {COMMAND}")
        lines = self.cli("RECORDED", "record").err.splitlines()[1:-1]
        expected = ["::error::a", "## [error]b", "\ufffd", "100%"]
        self.assertEqual(lines, [f"[run 1/1] {line}" for line in expected])


MAY_CHANGE = "[cases]\nmay_change = true\n"
# A test runner that prints a traceback for each failure, and writes its results as it ends.
UNIT_TESTS = """
import atexit, os, unittest
marks = open("app/marks.txt").read().split()
class Answers(unittest.TestCase):
    def test_all(self):
        for mark in marks:
            with self.subTest():
                self.assertEqual(mark, "1")
rows = "".join(f"c{n},{mark == '1'}\\n" for n, mark in enumerate(marks))
atexit.register(lambda: open(os.environ["EVAL_OUT"], "w").write("id,passed\\n" + rows))
unittest.main()
"""


class Crashes(CommandTest):
    def test_a_script_that_dies_on_its_first_new_case_neither_passes_nor_is_recorded(self):
        self.recorded("1 1 1 1 1 0", MAY_CHANGE)
        before, dying = self.stored(), app("1 1 1 1 1 0 k 1 1 1")
        for labels in ([], [LABEL]):
            request = self.propose(dying, labels)
            self.expect("error", request, "a traceback", "`exit_codes = [0, 1]`", "bypass")
        self.expect("error", self.merge(), "Not recorded", "KeyError")
        self.assertEqual(self.stored(), before)

    def test_a_first_run_that_dies_halfway_is_not_recorded(self):
        self.set_up_app("1 0 1 k 1 1 1 1 1 1")
        self.refused("printed a traceback", "record")
        self.assertEqual(self.stored(), [])

    def test_exit_code_1_with_no_failed_case_is_a_crash_though_nothing_was_printed(self):
        self.set_up_app("1 1 1 k 1", command=f"{COMMAND} 2> /dev/null")
        self.refused("though no case failed", "record")
        self.refused("没有用例失败", "record", "--lang", "zh")

    def test_a_script_that_exits_with_1_on_its_own_threshold_has_finished(self):
        self.recorded("1 1 0 e" + " 1" * 8)
        self.expect("pass", self.propose(app("1 1 0 1" + " 1" * 8)))

    def test_a_rerun_may_exit_with_1_though_its_few_cases_pass(self):
        self.recorded("1 1", STEADY, command=f'{COMMAND}; test -z "$EVAL_SUSPECTS"')
        self.expect("pass", self.propose(app("1 01")))

    def test_the_tracebacks_of_a_test_runners_failing_tests_are_no_crash(self):
        self.push({"evals/answers.py": UNIT_TESTS})
        self.set_up_app("1 1 0", command=f"{sys.executable} evals/answers.py")
        self.assertIn("Traceback", self.cli("RECORDED", "record").err)
        self.expect("blocked", self.propose(app("1 0 0")))

    def test_another_exit_code_is_refused_with_the_line_that_allows_it(self):
        like_promptfoo = f"{COMMAND} || exit 100"
        self.set_up_app("1 0", command=like_promptfoo)
        self.refused("write `exit_codes = [0, 100]` under `[run]`", "record")
        self.recorded("1 0", command=like_promptfoo, exit_codes=[0, 100])
        self.push(rules(exit_codes=[0, 100]))
        self.refused("exited with 1.", "record")

    def test_listing_1_ends_both_tests_for_a_crash(self):
        logs = "echo 'Traceback (most recent call last):'"
        self.recorded("1 1", command=f"{logs}; {COMMAND}; exit 1", exit_codes=[0, 1])

    def test_exit_codes_that_are_no_list_of_numbers_are_refused(self):
        for codes in (100, [], ["0"], [True], [-1]):
            self.set_up_app(exit_codes=codes)
            self.refused("a list of exit codes", "record")
