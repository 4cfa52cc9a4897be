"""What the gate does for a caller that makes the reruns, and that knows each case's history."""

from fractions import Fraction

from support import lone_script, run, suite

from gate.verdict_support import LibraryCallTest

ALPHA = "[overall]\nmax_drop = 1\n[steady]\nalpha = 0.02\n"
SHARE = '[overall]\nmax_drop = 1\n[critical]\nids = ["c0"]\nmin_share = 0.6\n'


class FlakyCases(LibraryCallTest):
    def suspects(self, baseline, rules=ALPHA, **job):
        count = len(baseline.split())
        new = run("0" + "1" * (count - 1))
        outcome = self.evaluate(suite(count), run(baseline), new, rules, **job)
        return outcome.report["gate"]["suspects"]

    def test_the_chance_is_that_of_all_failures_coming_last(self):
        chance = lone_script.chance_of_only_failures
        self.assertEqual(chance(1, 1, 1), Fraction(1, 2))
        self.assertEqual(chance(2, 3, 2), Fraction(3, 10))
        self.assertEqual(chance(3, 5, 20), Fraction(231, 53130))

    def test_a_case_is_guarded_up_to_its_share_of_alpha_exactly(self):
        # Three passes in five have a chance of 1/230, and one flaky case gets half of alpha.
        for alpha, suspects in (("0.00870", ["c0"]), ("0.00869", [])):
            rules = ALPHA.replace("0.02", alpha)
            self.assertEqual(self.suspects("11100 11111", rules, can_rerun=True), suspects)

    def test_the_history_guards_a_case_that_the_baseline_alone_would_not(self):
        self.assertEqual(self.suspects("10000 11111", can_rerun=True), [])
        history = {"c0": (146, 150)}
        self.assertEqual(self.suspects("10000 11111", can_rerun=True, history=history), ["c0"])

    def test_no_history_guards_a_case_that_the_baseline_only_failed(self):
        history = {"c0": (145, 150)}
        self.assertEqual(self.suspects("00000 11111", can_rerun=True, history=history), [])

    def test_a_case_with_too_few_graded_trials_to_be_steady_is_guarded_by_its_history(self):
        history = {"c0": (50, 50)}
        self.assertEqual(self.suspects("1eeee 11111", can_rerun=True, history=history), ["c0"])

    def test_the_gate_alone_guards_no_flaky_case(self):
        self.assertEqual(self.suspects("11110 11111"), [])


class CriticalShare(LibraryCallTest):
    def suspects(self, candidate, rules=SHARE, **job):
        outcome = self.evaluate(suite(2), run("11"), run(candidate), rules, **job)
        self.assertEqual(outcome.broken, ["critical"])
        return outcome.report["gate"]["suspects"]

    def test_only_a_caller_that_reruns_is_asked_for_more_trials(self):
        self.assertEqual(self.suspects("01", can_rerun=True), ["c0"])
        self.assertEqual(self.suspects("01"), [])

    def test_a_case_with_five_trials_or_that_must_pass_them_all_is_not_rerun(self):
        self.assertEqual(self.suspects("00011 11111", can_rerun=True), [])
        self.assertEqual(self.suspects("01", SHARE.replace("0.6", "1"), can_rerun=True), [])
