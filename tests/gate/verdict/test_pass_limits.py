"""Each limit on passes: just inside it, at it and just past it."""

from gate.verdict_support import CRITICAL, IN_A, RuleTest


class Critical(RuleTest):
    def test_a_better_total_does_not_excuse_a_critical_failure(self):
        outcome = self.marks("001", "110", c2=CRITICAL)
        self.assertVerdict(outcome, "critical")
        self.assertEqual(outcome.report["gate"]["critical_failures"], ["c2"])

    def test_neither_alpha_nor_failing_in_the_baseline_excuses_a_critical_failure(self):
        self.assertVerdict(self.marks("10", "10", c1=CRITICAL), "critical")
        self.assertVerdict(
            self.marks("11", "10", "[overall]\nalpha = 0.05\nmax_drop = 1", c1=CRITICAL), "critical"
        )

    def test_every_trial_of_a_critical_case_must_pass(self):
        self.assertVerdict(self.marks("0", "111 ", c0=CRITICAL))
        self.assertVerdict(self.marks("0", "110 ", c0=CRITICAL), "critical")

    def test_a_critical_case_blocks_only_below_min_share(self):
        def gate(limit):
            return self.marks("0", "1111111000 ", f"[critical]\nmin_share = {limit}", c0=CRITICAL)

        self.assertBlocksOnlyPast(gate, "critical", 0.69, 0.7, 0.71)
        self.assertVerdict(gate(1), "critical")

    def test_by_default_one_failed_trial_in_hundreds_blocks(self):
        trials = "0" + "1" * 199 + " "
        self.assertVerdict(self.marks(trials, trials, c0=CRITICAL), "critical")


class Overall(RuleTest):
    def test_by_default_the_count_may_not_fall(self):
        self.assertVerdict(self.marks("10", "01"))
        outcome = self.marks("110", "001")
        self.assertVerdict(outcome, "overall.max_drop")
        self.assertEqual(
            (outcome.rule("overall.max_drop")["cases"], outcome.report["gate"]["overall_drop"]),
            (["c0", "c1"], True),
        )

    def test_each_limit_on_passes_blocks_only_past_it_overall_and_in_a_slice(self):
        limits = {
            "max_drop": (0.11, 0.1, 0.09),
            "min_pass_rate": (0.69, 0.7, 0.71),
            "max_regressions": (3, 2, 1),
        }
        for table, header in (
            ("overall", "[overall]"),
            ("slices", "[overall]\nmax_drop = 1\n[slices.a]"),
        ):
            for key, values in limits.items():
                rules = f"{header}\n{'max_drop = 1' if key != 'max_drop' else ''}\n{key} = "
                self.assertBlocksOnlyPast(
                    lambda x, rules=rules: self.marks(
                        "1111111100", "0011111110", f"{rules}{x}", **IN_A
                    ),
                    f"{table}.{key}",
                    *values,
                )

    def test_a_finding_gives_its_limit_what_was_observed_and_the_blame(self):
        outcome = self.marks("1100", "1010", "[overall]\nmin_pass_rate = 0.75\nmax_regressions = 0")
        floor, regressions = (
            outcome.rule("overall.min_pass_rate"),
            outcome.rule("overall.max_regressions"),
        )
        self.assertEqual(
            (floor["limit"], floor["observed"], floor["cases"]), (0.75, 0.5, ["c1", "c3"])
        )
        self.assertEqual(
            (regressions["limit"], regressions["observed"], regressions["cases"]), (0, 1, ["c1"])
        )
        self.assertEqual(outcome.rule("overall.max_drop")["cases"], [])

    def test_a_drop_blocks_only_if_its_p_value_is_at_most_alpha(self):
        self.assertBlocksOnlyPast(
            lambda x: self.marks("11111", "00000", f"[overall]\nalpha = {x}"),
            "overall.max_drop",
            0.03,
            0.031249999,
            0.03125,
        )
        self.assertVerdict(self.marks("1111", "0000", "[overall]\nalpha = 0.05"))
        self.assertVerdict(
            self.marks("11111e", "000001", "[overall]\nalpha = 0.05"), "overall.max_drop"
        )
        self.assertVerdict(self.marks("11111", "00000", "[overall]\nalpha = 0.05\nmax_drop = 1"))

    def test_alpha_relaxes_no_other_rule(self):
        rules = "[overall]\nalpha = 0.05\nmin_pass_rate = 1\nmax_regressions = 0\n"
        rules += "[slices.a]\nmax_drop = 0"
        outcome = self.marks("11", "10", rules, **IN_A)
        self.assertVerdict(
            outcome, "overall.min_pass_rate", "overall.max_regressions", "slices.max_drop"
        )

    def test_by_default_one_loss_in_hundreds_blocks(self):
        self.assertVerdict(self.marks("1" * 200, "0" + "1" * 199), "overall.max_drop")
