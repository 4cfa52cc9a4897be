"""Limits on slices: which apply, in which spellings, and when they cannot be checked."""

from gate.tool_files import ALLOW_NEW, ToolTest
from gate.verdict_support import IN_A, RuleTest, sliced, waiver


class SlicesNeedCases(ToolTest):
    def test_a_named_slice_needs_one_graded_baseline_case(self):
        for limit in ("max_drop = 0", "max_regressions = 0"):
            with self.subTest(limit):
                rules, cases = f"[slices.a]\n{limit}", sliced(*"aabb")
                self.assertRefused(self.marks("ee11", "0011", rules, **cases), "slice `a`")
                self.assertVerdict(self.marks("e111", "0111", rules, **cases))

    def test_a_waived_or_new_case_does_not_give_a_named_slice_a_baseline(self):
        rules = "[slices.a]\nmax_drop = 0\n"
        waived = self.marks("e111", "0111", rules + waiver("c1"), **sliced(*"aabb"))
        self.assertRefused(waived, "slice `a`")
        added = self.marks("e11", "0111", rules + ALLOW_NEW, **sliced(*"abba"))
        self.assertRefused(added, "slice `a`")

    def test_a_limit_that_a_named_slice_inherits_needs_a_baseline(self):
        rules = '[slices."*"]\nmax_drop = 0\n[slices.a]\nmin_pass_rate = 0.5'
        self.assertRefused(self.marks("e11", "111", rules, **sliced(*"abb")), "slice `a`")

    def test_a_floor_alone_needs_no_baseline(self):
        outcome = self.marks("e11", "011", "[slices.a]\nmin_pass_rate = 1", **sliced(*"abb"))
        self.assertVerdict(outcome, "slices.min_pass_rate")

    def test_a_slice_that_is_waived_new_small_or_unnamed_is_listed_as_ungated(self):
        named, every = "[slices.a]\nmax_drop = 0\n", '[slices."*"]\nmax_drop = 0\n'
        for cause, old, rules in (
            ("all waived", "111", named + waiver("c2")),
            ("all new", "11", named + ALLOW_NEW),
            ("under its own min_cases", "11e", named + "min_cases = 2"),
            ("not named", "11e", every),
        ):
            with self.subTest(cause):
                outcome = self.marks(old, "110", rules, **sliced(*"bba"))
                self.assertVerdict(outcome)
                self.assertEqual(outcome.notices["ungated_slices"]["names"], ["a"])

    def test_a_slice_of_only_waived_cases_is_listed_as_ungated_under_a_floor(self):
        rules = "[slices.a]\nmin_pass_rate = 1" + waiver("c1")
        outcome = self.marks("11", "10", rules, **sliced(*"ba"))
        self.assertVerdict(outcome)
        self.assertEqual(outcome.notices["ungated_slices"]["names"], ["a"])

    def test_a_case_that_had_no_slice_is_in_the_one_that_the_candidate_gives(self):
        old, new = "id,passed\na,true\nb,false", "id,slice,passed\na,x,false\nb,y,true"
        self.assertVerdict(self.pair(old, new, "[slices.x]\nmax_drop = 0"), "slices.max_drop")


class SpellingsOfASlice(ToolTest):
    def test_a_rule_covers_other_letter_cases_spaces_and_widths(self):
        for spelling in ("Safe Use", "safe use ", "safeuse", "safe\u3000use", "ｓａｆｅ ｕｓｅ"):
            for rules, broken in (
                ('[critical]\nslices = ["safe use"]', "critical"),
                ('[critical]\nslices = ["safe u*"]', "critical"),
                ('[slices."safe use"]\nmax_drop = 0', "slices.max_drop"),
            ):
                with self.subTest(spelling=spelling, rules=rules):
                    cases = sliced("safe use", "other") | {"c2": {"tags": [spelling]}}
                    self.assertVerdict(self.marks("101", "110", rules, **cases), broken)

    def test_a_rule_does_not_cover_a_name_with_other_punctuation(self):
        rules = '[critical]\nslices = ["safe use"]'
        self.assertVerdict(self.marks("101", "110", rules, **sliced("safe use", "b", "safe-use")))

    def test_a_gain_in_one_spelling_does_not_pay_for_a_loss_in_another(self):
        outcome = self.marks("01", "10", "[slices.a]\nmax_drop = 0", **sliced("a", "A"))
        self.assertVerdict(outcome, "slices.max_drop")
        self.assertEqual(outcome.rule("slices.max_drop", "A")["cases"], ["c1"])

    def test_a_lenient_section_loosens_only_its_own_spelling(self):
        lenient = "[slices.a]\nmax_drop = 1\nmin_cases = 1\n"
        for strict in ('[slices."*"]\nmax_drop = 0', "[slices.A]\nmax_drop = 0"):
            with self.subTest(strict):
                outcome = self.marks("011", "110", lenient + strict, **sliced("b", "a", "A"))
                self.assertVerdict(outcome, "slices.max_drop")

    def test_the_min_cases_of_one_spelling_does_not_excuse_another(self):
        rules = '[slices."*"]\nmax_drop = 0\n[slices.a]\nmin_cases = 9'
        self.assertVerdict(self.marks("011", "101", rules, **sliced("b", "a", "A")))
        outcome = self.marks("011", "110", rules, **sliced("b", "a", "A"))
        self.assertVerdict(outcome, "slices.max_drop")

    def test_the_stricter_of_two_sections_for_one_slice_applies(self):
        for key, lenient, strict in (("max_drop", 1, 0), ("min_pass_rate", 0, 1)):
            rules = f'[slices.a]\n{key} = {lenient}\n[slices."*"]\n{key} = {strict}'
            outcome = self.marks("01", "10", rules, **sliced("a", "A"))
            self.assertVerdict(outcome, f"slices.{key}")


class Slices(RuleTest):
    CASES = {"c0": {"slice": "a"}, "c1": {"slice": "a"}, "c2": {"tags": ["b"]}}  # noqa: RUF012

    def test_a_total_does_not_hide_a_loss(self):
        outcome = self.marks("110", "101", '[slices."*"]\nmax_drop = 0.1', **self.CASES)
        self.assertVerdict(outcome, "slices.max_drop")
        self.assertEqual(outcome.rule("slices.max_drop", "a")["cases"], ["c1"])

    def test_a_named_section_overrides_the_wildcard_key_by_key(self):
        rules = '[slices."*"]\nmax_drop = 0\nmax_regressions = 0\n[slices.a]\nmax_drop = 0.5'
        self.assertVerdict(self.marks("110", "101", rules, **self.CASES), "slices.max_regressions")

    def test_a_slice_under_min_cases_is_not_gated(self):
        def gate(size):
            return self.marks(
                "110",
                "101",
                f"[slices.a]\nmax_drop = 0\nmin_pass_rate = 0.5\nmin_cases = {size}",
                **self.CASES,
            )

        self.assertBlocksOnlyPast(gate, "slices.max_drop", 4, 3, 2)
        self.assertEqual(gate(3).notices["ungated_slices"]["names"], ["a"])
        self.assertVerdict(
            self.marks("0", "0", "[slices.a]\nmin_pass_rate = 1\nmin_cases = 2", **IN_A)
        )
        self.assertVerdict(
            self.marks("0", "0", "[slices.a]\nmin_pass_rate = 1", **IN_A), "slices.min_pass_rate"
        )

    def test_a_waiver_or_an_outage_does_not_shrink_a_slice(self):
        rules = "[slices.a]\nmax_drop = 0\nmin_cases = 2\n"
        self.assertVerdict(
            self.marks("110", "101", rules + waiver("c0"), **self.CASES), "slices.max_drop"
        )
        self.assertVerdict(self.marks("e10", "101", rules, **self.CASES), "slices.max_drop")

    def test_a_slice_with_nothing_to_compare_is_named(self):
        for key in ("max_drop", "max_regressions"):
            outcome = self.marks("11e", "111", f'[slices."*"]\n{key} = 0', **self.CASES)
            self.assertEqual((outcome.code, outcome.notices["ungated_slices"]["names"]), (0, ["b"]))
