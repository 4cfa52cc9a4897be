"""The alarm for a decline."""

import random
from collections import Counter
from fractions import Fraction

from simulate import MIXES, draw_model
from support import GateTest

from eval_gate.baselines.alarm import LEAST_DISTANCE, STEPS_BACK, TOTAL_ALPHA
from eval_gate_tests.shared import Branch
from eval_report.verdict.pairs import outcome_of
from eval_report.verdict.statistics import paired_test, standard_score


class Shortcut(GateTest):
    def test_no_total_that_the_paired_test_would_find_is_passed_over(self):
        rng = random.Random(0)
        found = Counter()
        for cases, fall in [(1, 0.9), (8, 0.3), (60, 0.1), (500, 0.03)] * 12:
            outcomes = Counter()
            for chance in [rng.uniform(0.6, 1) for _ in range(cases)]:
                before = sum(rng.random() < chance for _ in range(20))
                after = sum(rng.random() < chance - fall for _ in range(5))
                outcomes[outcome_of(before, 20, after, 5, False)] += 1
            if paired_test(outcomes)[0] <= TOTAL_ALPHA / len(STEPS_BACK):
                found[cases] += 1
                self.assertLess(standard_score(outcomes), -LEAST_DISTANCE)
        self.assertEqual(len(found), 4)


class Alarm(GateTest):
    def test_with_no_flaky_case_each_new_failure_alarms_once(self):
        branch = Branch()
        raised = branch.raised("1 1 0", "1 0 1", "1 0 1", "1 1 1", "1 0 1", "0 0 1")
        self.assertEqual(raised, [False, True, False, False, True, True])
        self.assertEqual(branch.history.by_case["c1"].declined_at, "k4")
        self.assertEqual(branch.history.by_case["c2"].state, "passing")

    def test_one_trial_shows_noise_by_its_flips_and_sooner_if_the_rules_expect_it(self):
        flipping = ["1 0 1", "0 1 1"] * 3
        self.assertEqual(Branch().raised(*flipping), [False, True, True, True, False, False])
        self.assertEqual(Branch(has_alpha=True).raised(*flipping), [False] * 6)
        self.assertEqual(Branch(has_alpha=True).raised("1 1", "1 0"), [False, True])
        self.assertEqual(Branch(has_alpha=True).raised("11 00", "00 11"), [False, True])

    def test_a_critical_case_newly_fails_by_its_own_rule(self):
        recordings = ["11111 10", "11110 10", "11110 10", "11111 10", "11100 10"]
        strict, lenient = (
            Branch(critical=[0]),
            Branch(critical=[0], min_share=float(Fraction(4, 5))),
        )
        self.assertEqual(strict.raised(*recordings), [False, True, False, False, True])
        self.assertEqual(lenient.raised(*recordings), [False, False, False, False, True])
        self.assertIn("at or before `k0`: `c0` (0/1)", Branch(critical=[0]).record("0 1"))

    def test_the_commits_reach_back_over_a_recording_that_did_not_grade_the_case(self):
        for critical in ([], [0]):
            branch = Branch(critical)
            self.assertEqual(branch.raised("1 1", "e 1"), [False, bool(critical)])
            self.assertIn("between `k0` and `k2`: `c0`", branch.record("0 1"))
            self.assertEqual(branch.raised("e 1", "0 1"), [bool(critical), False])

    def test_a_decline_is_not_told_again_as_it_leaves_the_last_30(self):
        branch = Branch()
        raised = branch.raised(*["11111 10"] * 5, *["00000 10"] * 35)
        self.assertEqual(raised.count(True), 1)
        past = branch.history.by_case["c0"]
        self.assertEqual((past.passed, past.declined_at), ([0] * 30, "k5"))
        self.assertEqual(branch.history.commits[0], "k10")
        self.assertIsNone(branch.history.falls[-1])

    def test_a_case_that_is_gone_for_30_recordings_is_forgotten(self):
        branch = Branch()
        branch.raised("1 1", *["1"] * 29)
        self.assertIn("c1", branch.history.by_case)
        branch.record("1")
        self.assertNotIn("c1", branch.history.by_case)

    def test_an_unchanged_model_seldom_raises_one(self):
        raised = []
        for seed, mix in enumerate(list(MIXES) * 4):
            rng, branch = random.Random(seed), Branch()
            model = draw_model(rng, mix, 80)
            raised += [bool(branch.sample(rng, model)) for _ in range(45)][10:]
        self.assertLessEqual(sum(raised) / len(raised), 0.03)

    def test_a_broad_fall_alarms_once_and_again_after_a_recovery_or_a_further_fall(self):
        rng, branch = random.Random(0), Branch()
        model = draw_model(rng, "many flaky", 80)
        shares = [1] * 10 + [0.6] * 5 + [1] * 3 + [0.6] * 3 + [0.3] * 3
        alarms = [branch.sample(rng, [share * p for p in model]) for share in shares]
        self.assertEqual([index for index, alarm in enumerate(alarms) if alarm], [10, 18, 21])

    def test_a_fall_after_an_improvement_is_measured_from_the_improvement(self):
        rng, branch = random.Random(0), Branch()
        alarms = [branch.sample(rng, [p] * 80) for p in [0.5] * 15 + [0.8] * 3 + [0.6]]
        self.assertRegex(alarms[-1], r"fell from (79|8\d)[.\d]*% to")
        self.assertIsNotNone(branch.history.falls[-1])
