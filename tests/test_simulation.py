"""A small, seeded share of tests/simulate.py: the steady rule keeps the bounds that it claims."""

import unittest

from simulate import MIXES, OTHER_POLICIES, STEADY, measure, one_case_breaks, unchanged


class Simulation(unittest.TestCase):
    def test_an_unchanged_model_is_seldom_blocked_and_costs_few_reruns(self):
        for mix in MIXES:
            with self.subTest(mix):
                found = measure(STEADY, unchanged, mix, cases=60, rounds=100)
                self.assertLessEqual(found.blocked, 0.05)
                self.assertTrue(0 < found.extra_calls <= 0.1, found)

    def test_one_broken_case_is_caught(self):
        found = measure(STEADY, one_case_breaks, "many flaky", cases=60, rounds=40)
        self.assertGreaterEqual(found.blocked, 0.9)

    def test_the_default_rule_blocks_on_noise_and_alpha_misses_one_case(self):
        default, alpha = OTHER_POLICIES["default"], OTHER_POLICIES["alpha = 0.05"]
        self.assertGreater(measure(default, unchanged, "many flaky", 60, rounds=40).blocked, 0.25)
        self.assertLess(measure(alpha, one_case_breaks, "many flaky", 60, rounds=40).blocked, 0.25)
