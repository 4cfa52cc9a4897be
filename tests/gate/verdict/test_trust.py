"""Runs are refused if they differ in suite or grader, or have many errors or skips."""

import json

from support import GateTest, lines, run, suite

from gate.tool_files import DROP, ToolTest, junit
from gate.verdict_support import SKIP, sha256, with_fingerprints

XFAIL = '<skipped type="pytest.xfail" message="known"/>'


class Origins(GateTest):
    def test_native_runs_need_their_suite(self):
        self.assertRefused(self.gate(None, run(), run()), "--suite")

    def test_a_run_of_another_or_an_unnamed_suite_version_is_refused(self):
        other, bare = run() | {"suite": "v2"}, lines(*run()["results"])
        self.assertRefused(
            self.gate(suite(), other, other),
            "`v2` here, but `v1`",
            "baseline.json",
            "candidate.json",
        )
        self.assertRefused(self.gate(suite(), run(), bare), '{"suite": "v1", "run": "candidate"}')
        unversioned = lines(*suite()["cases"])
        self.assertRefused(self.gate(unversioned, run(), other), "`v2` here, but `v1`")
        self.assertIn("version_not_checked", self.gate(unversioned, other, other).notices)

    def test_graders_are_compared_where_both_name_one(self):
        first, second = run() | {"grader": "a"}, run() | {"grader": "b"}
        self.assertRefused(self.gate(suite(), first, second), "`grader` is `b` here, but `a`")
        self.assertVerdict(self.gate(suite(), first, run()))

    def test_the_suite_hash_ignores_line_ends_and_a_bom(self):
        text = json.dumps(suite(), indent=1)
        forms = (text, text.replace("\n", "\r\n"), "\ufeff" + text)
        for saved in forms:
            for hashed in forms:
                outcome = self.gate(saved, run(), run() | {"suite_sha256": sha256(hashed).upper()})
                self.assertVerdict(outcome)
                self.assertEqual(outcome.notices, {})
        self.assertRefused(
            self.gate(text + " ", run(), run() | {"suite_sha256": sha256(text)}), sha256(text)
        )

    def test_only_a_baseline_may_be_stale_and_only_with_every_fingerprint(self):
        stale, full, part = (
            {"suite_sha256": "0" * 64},
            with_fingerprints("11", "a", "b"),
            with_fingerprints("11", "a"),
        )
        self.assertIn("stale_baseline", self.gate(suite(), full | stale, full).notices)
        for old, new in ((full, full | stale), (part | stale, full), (full | stale, part)):
            self.assertRefused(self.gate(suite(), old, new), "another suite file")


class Errors(GateTest):
    def test_a_run_with_more_errors_than_max_error_rate_is_refused(self):
        self.assertVerdict(self.marks("ee00", "00ee"))
        self.assertRefused(
            self.marks("eee00", "00000"), "baseline has errors in 3 of 5", "`timed out`"
        )
        runs, limit = ("0" * 10, "eee" + "0" * 7), "[cases]\nmax_error_rate = "
        self.assertRefused(self.marks(*runs, limit + "0.29"), "candidate has errors in 3 of 10")
        self.assertVerdict(self.marks(*runs, limit + "0.3"))
        self.assertVerdict(self.marks(*runs, limit + "0.31"))
        self.assertRefused(self.marks("ee", "11", "[cases]\nmax_error_rate = 1"), "No case is left")


class Skips(ToolTest):
    def test_either_run_may_skip_half_of_its_results_and_no_more(self):
        whole, half, most = junit("", "", "", ""), junit(SKIP, SKIP, "", ""), junit(*[SKIP] * 3, "")
        self.assertVerdict(self.pair(half, whole))
        self.assertVerdict(self.pair(whole, half), DROP)
        self.assertRefused(self.pair(most, whole), "baseline skipped 3 of 4")
        self.assertRefused(self.pair(whole, most), "candidate skipped 3 of 4")

    def test_max_skip_rate_sets_how_many_results_may_be_skipped(self):
        whole, most = junit("", "", "", ""), junit(*[SKIP] * 3, "")
        self.assertVerdict(self.pair(most, whole, "[cases]\nmax_skip_rate = 0.75"))
        self.assertRefused(self.pair(most, whole, "[cases]\nmax_skip_rate = 0.74"), "3 of 4")
        self.assertRefused(
            self.pair(junit(SKIP), junit(""), "[cases]\nmax_skip_rate = 1"), "was skipped"
        )

    def test_an_expected_failure_counts_as_neither_a_skip_nor_a_pass(self):
        for body in (XFAIL, '<skipped type="todo"/><failure/>'):
            with self.subTest(body):
                known = junit(body, body, body, "")
                self.assertVerdict(self.pair(known, known))
                self.assertVerdict(self.pair(junit("", "", "", ""), known), DROP)

    def test_an_expected_failure_that_was_not_run_is_a_skip(self):
        unrun = junit(*['<skipped type="pytest.xfail" message="[NOTRUN] hangs"/>'] * 2, "")
        self.assertRefused(self.pair(unrun, unrun), "skipped 2 of 3")

    def test_one_skip_over_half_is_too_many_in_a_large_run(self):
        rows = "id,passed\n" + "".join(
            f"q{i},{'skip' if i <= 50 else 'pass'}\n" for i in range(100)
        )
        self.assertRefused(self.pair(rows, rows), "skipped 51 of 100")
