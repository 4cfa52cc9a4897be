"""Asking and grading each trial."""

from runner.server_support import ServerTest, answer, failure
from runner.support import RunnerTest


class WithAGrader(RunnerTest):
    def test_after_a_grader_crashes_resume_grades_the_saved_answer_without_asking_again(self):
        self.write_cases(1)
        target = self.write_program("app.py", "open('asked', 'a').write('x')\nprint('ok')")
        body = "print('{\"passed\": true}')\nopen('ready')"
        self.configure(target, "command", grading=self.write_program("grade.py", body))
        (row,) = self.results()
        self.assertFalse(row["passed"])
        self.assertIn("Grader: The command exited with 1", row["error"])
        self.write(self.home / "ready", "")
        self.assertEqual(self.passes("--resume"), [True])
        self.assertEqual((self.home / "asked").read_text(), "x")


class WithAServer(ServerTest):
    def test_a_filtered_reply_is_an_error_with_no_score(self):
        self.configure(self.target, "judge", self.judge)
        self.write_cases(1)
        self.script += [answer(), failure(400, code="content_filter")]
        (row,) = self.results()
        self.assertIn("content filter", row["error"])
        self.assertNotIn("judge_score", row["scores"])

    def test_trials_run_in_rounds_so_that_one_bad_case_is_no_outage(self):
        self.write_cases(2)
        self.script += [answer(), *[failure(500)] * 4] * 6
        self.assertEqual(self.passes("--trials=6"), [True] * 6 + [False] * 6)
