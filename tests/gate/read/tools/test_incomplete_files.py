"""A tool's file that says that it is incomplete is refused, and an ordinary one is not."""

from gate.tool_files import ToolTest, inspect_log
from gate.verdict_support import MAY_CHANGE


def report(counts, body=""):
    tests = f'<testcase name="a">{body}</testcase><testcase name="b"/>'
    return f'<testsuite name="s" {counts}>{tests}</testsuite>'


def log(marks, **config):
    return inspect_log(*marks, eval={"task": "t", "config": config})


class JunitCounts(ToolTest):
    def test_counts_that_the_tests_do_not_bear_out_are_refused(self):
        for content, cause in (
            (report('errors="1"'), "counts 1 failures and errors"),
            (report('failures="1" errors="1"', "<failure/>"), "its tests show 1"),
            (f'<testsuites failures="1">{report("")}</testsuites>', "its tests show 0"),
            (report('tests="5"'), "counts 5 tests, but lists 2"),
        ):
            self.assertRefused(self.pair(report(""), content), cause)

    def test_subtests_reruns_and_unlisted_skips_are_ordinary(self):
        for content in (
            report('tests="15" failures="2" hostname="ci"', "<failure/><failure/>"),
            report('tests="1" failures="1"', "<flakyFailure/>"),
            report('tests="3" skipped="1"'),
        ):
            self.assertEqual(len(self.alone(content)), 2)


class InspectLimit(ToolTest):
    def test_a_filter_on_one_side_is_refused_even_under_may_change(self):
        for old, new, cause in (
            (log("CC", limit=2), log("CCI"), "Only the baseline was run with `--limit 2`"),
            (log("CC", limit=2), log("CCI", limit=3), "--limit 2"),
            (log("CC", sample_id=["a", "b"]), log("CCI"), "--sample-id"),
            (log("CCC"), log("CC", limit=2), "Only the candidate"),
        ):
            self.assertRefused(self.pair(old, new, MAY_CHANGE), cause)

    def test_a_limit_that_both_have_or_that_cuts_nothing_is_allowed(self):
        self.assertVerdict(self.pair(log("CC", limit=9), log("CCC", limit=9), MAY_CHANGE))
        self.assertVerdict(self.pair(log("CC", limit=9), log("CC")))
