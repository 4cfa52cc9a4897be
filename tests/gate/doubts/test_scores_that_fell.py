"""A PASS is refused if a score fell and nothing says how to judge it."""

from gate.tool_files import DROP, ToolTest, inspect_log, lm_eval, pydantic_case, pydantic_evals
from gate.verdict_support import HIGHER


class NoPassOnAGuess(ToolTest):
    OLD, NEW = inspect_log(1, 0.9), inspect_log(1, 0.1)

    def test_a_graded_score_that_fell_needs_a_mark_or_a_limit(self):
        pydantic = [
            {"name": "n", "cases": [{"name": "a", "assertions": {}, "scores": {"s": {"value": v}}}]}
            for v in (0.9, 0.1)
        ]
        for files in (
            (self.OLD, self.NEW),
            (inspect_log("C", "P"), inspect_log("C", "I")),
            (lm_eval({"s": 0.9}), lm_eval({"s": 0.1})),
            pydantic,
        ):
            for flags in ([], ["--scorer=s"]):
                with self.subTest(files=files, flags=flags):
                    self.assertRefused(self.pair(*files, None, *flags), "`s` fell", "--pass-at")

    def test_a_fallen_score_is_refused_despite_a_direction_or_an_unrelated_limit(self):
        for rules in (HIGHER, HIGHER + "max_unscored = 0", "[overall]\nmax_regressions = 0"):
            with self.subTest(rules):
                self.assertRefused(self.pair(self.OLD, self.NEW, rules), "would be a guess")

    def test_a_fallen_score_gets_a_verdict_under_a_pass_at_or_a_limit(self):
        self.assertVerdict(self.pair(self.OLD, self.NEW, None, "--pass-at=1"))
        for limit, *broken in (
            ("pass_at = 0.5", DROP),
            ("max_worsening = 0.4",),
            ("max_worsening = 0.39", "scores.max_worsening"),
            ("min = 0.5",),
        ):
            with self.subTest(limit):
                self.assertVerdict(self.pair(self.OLD, self.NEW, HIGHER + limit), *broken)

    def test_a_score_that_held_or_rose_passes(self):
        self.assertVerdict(self.pair(self.OLD, self.OLD))
        self.assertVerdict(self.pair(self.NEW, self.OLD))

    def test_a_blocked_run_is_not_refused_for_a_fallen_score(self):
        self.assertVerdict(self.pair(self.OLD, inspect_log(0.9, 0.1)), DROP)

    def test_a_score_of_only_0_and_1_is_no_guess(self):
        old, new = inspect_log(1, 0.9999999999), inspect_log(1, 0)
        self.assertVerdict(self.pair(old, new, "[overall]\nmax_drop = 0.5"))

    def test_a_baseline_outage_does_not_hide_the_fall(self):
        old = inspect_log(0.9, 0)
        old["samples"][1]["error"] = {"message": "timed out"}
        self.assertRefused(self.pair(old, inspect_log(0.5, 1)), "would be a guess")

    def test_a_fractional_score_in_either_run_makes_a_fall_a_guess(self):
        for old, new in ((0.9, 0), (1, 0.9)):
            outcome = self.pair(inspect_log(old), inspect_log(new), "[overall]\nmax_drop = 1")
            self.assertRefused(outcome, "would be a guess")

    def test_a_suspect_or_a_broken_case_blocks_despite_a_fallen_score(self):
        old, new = inspect_log(1, 0.9), inspect_log(0, 0.1)
        rules = "[overall]\nmax_drop = 1\n[steady]\nfailures = "
        self.assertVerdict(self.pair(old, new, rules + "2"), "steady")
        self.assertVerdict(self.pair(old, new, rules + "1"), "steady")

    def test_a_score_that_no_case_has_in_both_runs_did_not_fall(self):
        self.assertVerdict(self.pair(inspect_log(0.9, None), inspect_log(None, 0.1)))

    def test_a_mark_in_the_rules_holds_when_the_flag_names_its_score(self):
        rules = HIGHER + "pass_at = 0.5"
        self.assertVerdict(self.pair(self.OLD, self.NEW, rules, "--scorer=s"), DROP)

    def test_pass_at_without_scorer_is_refused_if_the_rules_set_a_pass_at(self):
        outcome = self.pair(self.OLD, self.NEW, HIGHER + "pass_at = 0.5", "--pass-at=0")
        self.assertRefused(outcome, "--scorer")

    def test_a_score_decides_the_run_with_no_pass_field_on_either_side(self):
        asserted = pydantic_evals(pydantic_case("a"))
        score = {"s": {"value": 1}}
        unasserted = pydantic_evals(pydantic_case("a", assertions={}, scores=score))
        for files in ((asserted, unasserted), (unasserted, asserted)):
            self.assertRefused(self.pair(*files), "max_new")

    def test_a_score_that_no_case_has_at_all_did_not_fall(self):
        crashed = pydantic_case("a", assertions={}, evaluator_failures=[{}])
        old, new = pydantic_evals(pydantic_case("a", False)), pydantic_evals(crashed)
        self.assertVerdict(self.pair(old, new, "[cases]\nmax_error_rate = 1", "--scorer=s"))
