"""Grades recorded answers by a built-in check."""

import json

from runner.support import REPLAY, RunnerTest


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


def calls(*made):
    return json.dumps({"tool_calls": made})


class CheckTest(RunnerTest):
    def graded(self, check, expected, *outputs, grading="", target=""):
        """Grade these answers to one question, and return their rows."""
        self.use_new_out()
        self.write_cases(len(outputs), expected=expected)
        self.record(*outputs)
        self.configure(REPLAY + target, check, grading=grading)
        return self.results()

    def assertGrades(self, check, expected, right, wrong, target=""):
        rows = self.graded(check, expected, *right, *wrong, target=target)
        self.assertEqual([row["output"] for row in rows if row["passed"]], right)
        self.assertEqual([row for row in rows if "error" in row], [])
