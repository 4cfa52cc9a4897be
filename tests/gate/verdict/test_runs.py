"""Shards, trials and repeats are joined into one run, or refused."""

import os
from unittest import mock

from support import GateTest, Shards, lone_script, run, suite

from gate.verdict_support import in_shards, with_fingerprints


def runs(*marks):
    return Shards(run(each, f"run-{number}") for number, each in enumerate(marks))


class Joining(GateTest):
    def test_shards_are_joined_unless_they_disagree_overlap_or_are_empty(self):
        self.assertVerdict(
            self.gate(suite(3), in_shards(run("111")), in_shards(run("110"), 3)), "overall.max_drop"
        )
        first, second = in_shards(run())
        for field in ("run", "grader"):
            shards = Shards([first | {field: "a"}, second | {field: "b"}])
            self.assertRefused(self.gate(suite(), run(), shards), f"`{field}` is `b`")
        self.assertRefused(
            self.gate(suite(), run(), Shards([run(), second])), "twice", "candidate0", "candidate1"
        )
        self.assertRefused(
            self.gate(suite(), run(), Shards([run(), run("")])), "holds no", "candidate1"
        )

    def test_one_file_on_both_sides_is_refused_and_a_copy_gets_a_notice(self):
        path = self.write(self.scratch() / "run.json", run())
        os.link(path, path.with_name("link.json"))
        for other in (path, path.with_name("link.json")):
            self.assertRefused(self.gate(suite(), path, other), "named twice")
        self.assertIn("same_bytes", self.gate(suite(), run(), run()).notices)

    def test_a_lost_or_repeated_trial_is_refused(self):
        self.assertRefused(self.marks("11", "111 11"), "`c1`", "lacks trial 2")
        self.assertRefused(self.gate(suite(), run(), run(c1={"trial": 1})), "lack trials")
        self.assertRefused(
            self.gate(suite(), run(), run("11 11", c1={"trial": 0})), "`c1` appears twice"
        )

    def test_single_trials_with_different_numbers_are_refused(self):
        self.assertRefused(self.gate(suite(), run(), run(c1={"trial": 1})), "`c0`")

    def test_a_trial_without_a_number_is_trial_0(self):
        new = run("10 11")
        del new["results"][0]["trial"]
        new["results"][2]["trial"] = None
        new["results"].reverse()
        trials = self.gate(suite(), run(), new).report["cases"][0]["candidate"]["trials"]
        self.assertEqual([trial["passed"] for trial in trials], [True, False])

    def test_trials_of_one_case_have_one_fingerprint(self):
        new = with_fingerprints("11 11", "a", "b")
        new["results"][1]["fingerprint"] = "other"
        self.assertRefused(
            self.gate(suite(), run(), new), "trials of `c0` have different fingerprints"
        )

    def test_a_run_may_have_as_many_cases_as_the_limit_and_no_more(self):
        shards = Shards(["id,passed\na,true\n", "id,passed\nb,true\n"])
        with mock.patch.object(lone_script, "MAX_CASES", 2):
            self.assertVerdict(self.gate(None, shards, shards))
        with mock.patch.object(lone_script, "MAX_CASES", 1):
            self.assertRefused(self.gate(None, shards, shards), "2 cases are over the limit of 1")


class Repeats(GateTest):
    def repeats(self, old, new, rules=None):
        return self.gate(suite(2), old, new, rules, "--repeats")

    def test_the_files_count_as_one_run_with_trials_would(self):
        apart = self.repeats(runs("11", "10", "11"), runs("10", "00"))
        together = self.marks("111 101", "10 00")
        self.assertVerdict(apart, "overall.max_drop")
        for key in ("gate", "overall", "changes", "statistics", "runs"):
            self.assertEqual(apart.report[key], together.report[key], key)
        self.assertEqual(apart.report["overall"]["candidate_passed"], 0.5)

    def test_a_file_may_have_trials_of_its_own(self):
        outcome = self.repeats(runs("11 10", "11"), run("11"))
        trials = outcome.report["cases"][1]["baseline"]["trials"]
        found = [(trial["trial"], trial["passed"]) for trial in trials]
        self.assertEqual(found, [(0, True), (1, False), (2, True)])

    def test_repeats_make_a_baseline_for_the_steady_rule(self):
        rules = "[overall]\nalpha = 0.03\n[steady]\nalpha = 0.02"
        outcome = self.repeats(runs("11", "10", "11"), run("00"), rules)
        self.assertVerdict(outcome, "steady")
        self.assertEqual(outcome.report["gate"]["steady"]["suspects"], ["c0"])

    def test_a_critical_case_must_pass_in_every_file(self):
        outcome = self.repeats(run("00"), runs("11", "01"), '[critical]\nids = ["c0"]')
        self.assertVerdict(outcome, "critical")

    def test_whole_runs_without_the_flag_are_refused_with_advice_to_add_it(self):
        self.assertRefused(self.gate(suite(2), runs("11", "11"), run("11")), "--repeats")

    def test_a_file_that_lacks_a_case_is_refused(self):
        outcome = self.repeats(run("11"), runs("11", "1"))
        self.assertRefused(outcome, "lacks cases: `c1`", "candidate1.json")

    def test_a_case_twice_in_one_file_is_refused(self):
        doubled = run("11")
        doubled["results"] *= 2
        self.assertRefused(self.repeats(run("11"), Shards([doubled, run("11")])), "c0", "twice")

    def test_one_file_twice_is_refused(self):
        path = self.write(self.scratch() / "once.json", run("11"))
        self.assertRefused(self.repeats(Shards([path, path]), run("11")), "named twice")

    def test_two_files_with_the_same_bytes_get_a_notice(self):
        self.assertIn("equal_repeats", self.repeats(Shards([run("11")] * 2), run("11")).notices)
        self.assertNotIn("equal_repeats", self.repeats(runs("11", "11"), run("11")).notices)

    def test_recorded_repeats_get_a_notice_only_if_all_have_the_same_bytes(self):
        for last, is_said in (("11", True), ("10", False)):
            old = Shards([run("11"), run("11"), run(last)])
            arguments = [*map(str, self.arguments(suite(2), old, run("11"), None)), "--repeats"]
            said = str(self.compare(arguments, branch="main").markdown)
            self.assertEqual("Some repeats have the same bytes" in said, is_said)

    def test_the_files_must_agree_on_all_but_their_names(self):
        first = run("11", c0={"fingerprint": "a"}) | {"grader": "strict"}
        for other, cause in (
            (run("11") | {"suite": "v2"}, "v2"),
            (run("11") | {"grader": "lenient"}, "lenient"),
            (run("11", c0={"fingerprint": "b"}), "different fingerprints"),
        ):
            self.assertRefused(self.repeats(Shards([first, other]), run("11")), cause)
