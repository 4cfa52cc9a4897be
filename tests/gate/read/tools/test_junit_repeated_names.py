"""A JUnit test whose name repeats is another case or a retry."""

from gate.tool_files import (
    ToolTest,
    junit,
)

STEADY = "[overall]\nmax_drop = 1\n[steady]\nfailures = 2"


class Suites(ToolTest):
    def suites(self, key, **marks):
        parts = [
            f'<testsuite {key}="{name}"><testcase classname="c" name="t">'
            f"{'' if mark else '<failure/>'}</testcase></testsuite>"
            for name, mark in marks.items()
        ]
        return f"<testsuites>{''.join(parts)}</testsuites>"

    def test_one_test_in_two_suites_or_projects_is_two_cases(self):
        for key in ("name", "hostname"):
            outcome = self.pair(self.suites(key, x=1, y=0), self.suites(key, x=0, y=0))
            self.assertEqual(outcome.changed("regressed"), ["c::t | x"])

    def test_a_rule_that_names_a_test_without_its_suite_covers_every_suite(self):
        old, new = self.suites("name", x=1, y=0), self.suites("name", x=1, y=0)
        outcome = self.pair(old, new, '[critical]\nids = ["c::t"]')
        self.assertEqual(outcome.report["gate"]["critical_failures"], ["c::t | y"])

    def test_a_rerun_of_one_project_is_of_that_project(self):
        for project, code in (("x", 1), ("y", 0)):
            rerun = self.write(self.scratch() / "rerun", self.suites("hostname", **{project: 1}))
            old, new = (self.suites("hostname", x=1, y=mark) for mark in (1, 0))
            self.assertEqual(self.pair(old, new, STEADY, "--rerun", rerun).code, code)

    def test_the_last_retry_of_a_failure_decides(self):
        for bodies, passed in (
            (("<failure/>", "<error/>", ""), True),
            (("<failure/>", "", "<failure/>"), False),
            (("", "<failure/>", ""), False),
        ):
            self.assertIs(self.result(junit(*bodies, names="aaa"))["passed"], passed, bodies)
