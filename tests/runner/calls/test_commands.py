"""Running a user's command."""

from runner.support import RunnerTest


class Commands(RunnerTest):
    def test_what_a_command_prints_is_the_answer_and_a_crash_is_the_cases_error(self):
        self.write_cases(2)
        body = "if case['id'] == 'c1': sys.exit('boom')\nprint(case['prompt'])"
        self.configure(self.write_program("app.py", body))
        answered, crashed = self.results("--jobs=2")
        self.assertEqual(answered["output"], "问 0")
        self.assertEqual(
            list(answered["scores"]), ["exact_match", "refused", "length", "latency_ms"]
        )
        self.assertEqual(crashed["error"], "The command exited with 1: `boom`")

    def test_a_command_that_takes_too_long_is_the_cases_error(self):
        self.write_cases(1)
        self.configure(self.write_program("app.py", "time.sleep(600)") + "timeout = 0.1")
        self.assertEqual(self.results()[0]["error"], "No complete answer came within 0.1 seconds.")
