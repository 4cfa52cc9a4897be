"""A PASS that checked next to nothing is refused."""

import hashlib
import json

from support import run, scored, suite

from gate.rows_support import RowsTest, table
from gate.tool_files import DROP, junit

WORDS = {"1": "pass", "0": "fail", "e": "error", "s": "skip"}


def marked(marks):
    return "id,passed\n" + "".join(f"c{i},{WORDS[mark]}\n" for i, mark in enumerate(marks))


class EmptyPassTest(RowsTest):
    def assertExit(self, outcome, code, cause):
        """Check the exit code, and for a refusal, that its message names this cause."""
        self.assertEqual(outcome.code, code, outcome.err)
        if code == 2:
            self.assertRefused(outcome, cause)


class Outages(EmptyPassTest):
    def test_errors_and_skips_together_must_leave_half_of_the_cases(self):
        self.assertVerdict(self.compare(marked("es11"), marked("1111")))
        self.assertRefused(self.compare(marked("ees11"), marked("11111")), "only 2 of 5")

    def test_few_compared_cases_are_accepted_under_a_raised_limit_or_for_a_block(self):
        for key in ("max_error_rate", "max_skip_rate"):
            rules = f"[cases]\n{key} = 0.6"
            self.assertVerdict(self.compare(marked("ees11"), marked("11111"), rules=rules))
        self.assertVerdict(self.compare(marked("ees11"), marked("11110")), DROP)

    def test_an_expected_failure_does_not_count_as_a_skip(self):
        known = '<skipped type="pytest.xfail"/>'
        self.assertVerdict(self.read(junit(known, known, "<error/>", "")))

    def test_expected_failures_and_graded_cases_must_make_half(self):
        known, error, skip = '<skipped type="pytest.xfail"/>', "<error/>", "<skipped/>"
        outages = [error, error, skip]
        self.assertVerdict(self.compare(junit(known, known, "", *outages), junit(*[""] * 6)))
        refusal = self.compare(junit(known, known, "", *outages, skip), junit(*[""] * 7))
        self.assertRefused(refusal, "only 1 of 7")

    def test_the_steady_rule_needs_three_graded_trials_in_some_case(self):
        rules = "[overall]\nmax_drop = 1\n[steady]\nalpha = 0.02"
        self.assertRefused(self.marks("11e 1e1", "0 1", rules), "3 graded trials", "has 2")
        self.assertVerdict(self.marks("11e 111", "0 1", rules))

    def test_a_pass_against_a_partial_baseline_is_refused(self):
        for partial, code in ((True, 2), (False, 0)):
            old = run("1") | {"metadata": {"partial": partial}}
            outcome = self.gate(suite(), old, run(), "[cases]\nmax_new = 1")
            self.assertExit(outcome, code, "marked the baseline as partial")

    def test_a_partial_baseline_of_this_very_suite_is_not_said_to_have_lost_a_shard(self):
        cases = suite(2)
        made_from = {"suite_sha256": hashlib.sha256(json.dumps(cases).encode()).hexdigest()}
        old = run("1") | made_from | {"metadata": {"partial": True}}
        self.assertRefused(self.gate(cases, old, run("11")), "marked the baseline as partial")

    def test_a_block_against_a_partial_baseline_is_not_refused(self):
        old = run() | {"metadata": {"partial": True}}
        self.assertVerdict(self.gate(suite(), old, run("10")), DROP)

    def test_the_runners_grading_scripts_must_be_the_same_where_both_runs_name_them(self):
        for files, code in (("x", 0), (None, 0), ("y", 2)):
            old, new = (run() | {"metadata": {"grader_files": each}} for each in ("x", files))
            self.assertExit(self.gate(suite(), old, new), code, "`grader_files` is `y` here")


class Scores(EmptyPassTest):
    def bound(self, new, limits):
        cases = len(new["results"])
        return self.gate(
            suite(cases), run("1" * cases), new, f'[scores.s]\nbetter="higher"\n{limits}'
        )

    def cells(self, old, new, limit):
        files = (f"id,s\na,{first}\nb,{second}" for first, second in (old, new))
        return self.compare(*files, rules=f'[scores.s]\nbetter = "higher"\n{limit}')

    def test_a_bound_must_see_half_of_the_cases(self):
        for limit in ("min = 0", "max = 9"):
            self.assertVerdict(self.bound(scored(1, None), limit))
            self.assertRefused(self.bound(scored(1, None, None), limit), "only 1 of 3")

    def test_a_bound_sees_a_case_if_any_of_its_trials_has_the_score(self):
        new = run("11 11 11")
        for result in new["results"][:4:2]:
            result["scores"] = {"s": 1}
        rules = '[scores.s]\nbetter = "higher"\nmin = 0'
        self.assertVerdict(self.gate(suite(3), run("111"), new, rules))

    def test_cached_replies_are_not_counted_as_unseen(self):
        cached = [False, False, True, True, True]
        rows = table(id="abcde", passed=[True] * 5, cached=cached, ms=[5, None, 1, 1, 1])
        self.assertVerdict(self.read(rows, rules='[scores.ms]\nbetter = "lower"\nmax = 9'))

    def test_max_unscored_lets_a_bound_see_under_half_of_the_cases(self):
        for allowed, code in ((1, 2), (2, 0)):
            outcome = self.bound(scored(1, None, None), f"min = 0\nmax_unscored = {allowed}")
            self.assertExit(outcome, code, "only 1 of 3")

    def test_a_bound_on_time_passes_when_most_replies_are_cached(self):
        rows = table(id="abc", passed=[True] * 3, cached=[False, True, True], ms=[5, 1, 1])
        self.assertVerdict(self.read(rows, rules='[scores.ms]\nbetter = "lower"\nmax = 9'))

    def test_a_score_must_keep_its_scale(self):
        for old, new, code in (
            ((0, 1), (2, 20), 2),
            ((0, 1), (1, 20), 2),
            ((0, 1), (1, 5), 0),
            ((0, 1.1), (2, 5), 0),
            ((-1, 1), (2, 5), 0),
            (("10%", "90%"), (1, 1), 2),
            ((0, 1), ("90%", "90%"), 2),
            (("10%", "90%"), ("90%", "90%"), 0),
        ):
            with self.subTest(old=old, new=new):
                self.assertExit(self.cells(old, new, "pass_at = 0.5"), code, "another scale")

    def test_a_score_that_only_some_rows_have_keeps_its_scale(self):
        old, new = "id,passed,t\na,true,1\nb,true,1", "id,passed,t,s\na,true,1,5\nb,true,1,"
        self.assertVerdict(self.compare(old, new, rules='[scores.s]\nbetter = "higher"\nmin = 2'))

    def test_a_pass_at_above_1_is_refused_if_either_run_has_percentages(self):
        for old, new in (((90, 80), ("90%", "80%")), (("90%", "80%"), (0, 0))):
            self.assertRefused(self.cells(old, new, "pass_at = 2"), "0.02 for 2%")

    def test_a_limit_above_1_on_percentages_is_refused(self):
        cells = ("90%", "80%")
        for key in ("min", "max", "max_worsening"):
            self.assertRefused(self.cells(cells, cells, f"pass_at = 0.5\n{key} = 5"), "0.05 for 5%")
        self.assertRefused(self.cells(cells, cells, "pass_at = 80"), "0.8 for 80%")
        limits = 'pass_at = 0.5\nmax = 1\nmax_worsening = "200%"\nmax_unscored = 2'
        self.assertVerdict(self.cells(cells, cells, limits))
