"""No PASS without grounds: every rule was checked, and a score is read as it is meant."""

import re

from support import run, scored, suite

from gate.tool_files import (
    ALLOW_NEW,
    DROP,
    ToolTest,
    inspect_log,
    junit,
    lm_eval,
    pydantic_case,
    pydantic_evals,
)

SKIP = "<skipped/>"
XFAIL = '<skipped type="pytest.xfail" message="known"/>'
HIGHER = '[scores.s]\nbetter = "higher"\n'
LOWER = '[scores.s]\nbetter = "lower"\n'


def waiver(case_id, expires="2099-01-01"):
    return f'\n[[waivers]]\nid = "{case_id}"\nreason = "known"\nexpires = {expires}\n'


def sliced(*names):
    """The keywords that put c0, c1 and so on in these slices."""
    return {f"c{index}": {"slice": name} for index, name in enumerate(names)}


class EveryRuleWasChecked(ToolTest):
    def scores(self, old, new, rules):
        return self.gate(suite(len(new)), scored(*old), scored(*new), rules)

    def test_each_rule_says_how_many_cases_it_judged(self):
        # c0 has no graded baseline, c1 is waived, c4 is unscored, and c5 is new.
        cases = suite(
            6, c0={"slice": "a", "critical": True}, c2={"slice": "a"}, c5={"critical": True}
        )
        old, new = scored(None, 1, 1, 1, None, marks="e1111"), scored(1, 1, 1, 1, None, 1)
        rules = f"""
            {ALLOW_NEW}
            [overall]
            min_pass_rate = 0.5
            max_regressions = 0
            [slices.a]
            max_drop = 0
            min_pass_rate = 0.5
            {HIGHER}max_worsening = 0
            min = 0.5
            {waiver("c1")}"""
        outcome = self.gate(cases, old, new, rules)
        self.assertVerdict(outcome)
        self.assertEqual(
            {rule["rule"]: rule["judged"] for rule in outcome.report["gate"]["rules"]},
            {
                "critical": 2,
                "overall.max_drop": 3,
                "overall.min_pass_rate": 4,
                "overall.max_regressions": 3,
                "slices.max_drop": 1,
                "slices.min_pass_rate": 2,
                "scores.max_worsening": 2,
                "scores.min": 4,
                "scores.max_unscored": 2,
            },
        )

    def test_either_run_may_skip_half_and_no_more(self):
        whole, half, most = junit("", "", "", ""), junit(SKIP, SKIP, "", ""), junit(*[SKIP] * 3, "")
        self.assertVerdict(self.pair(half, whole))
        self.assertVerdict(self.pair(whole, half), DROP)
        self.assertRefused(self.pair(most, whole), "baseline skipped 3 of 4")
        self.assertRefused(self.pair(whole, most), "candidate skipped 3 of 4")

    def test_max_skip_rate_moves_that_limit(self):
        whole, most = junit("", "", "", ""), junit(*[SKIP] * 3, "")
        self.assertVerdict(self.pair(most, whole, "[cases]\nmax_skip_rate = 0.75"))
        self.assertRefused(self.pair(most, whole, "[cases]\nmax_skip_rate = 0.74"), "3 of 4")
        self.assertRefused(
            self.pair(junit(SKIP), junit(""), "[cases]\nmax_skip_rate = 1"), "was skipped"
        )

    def test_an_expected_failure_is_no_skip_for_that_limit_and_no_pass_either(self):
        for body in (XFAIL, '<skipped type="todo"/><failure/>'):
            with self.subTest(body):
                known = junit(body, body, body, "")
                self.assertVerdict(self.pair(known, known))
                self.assertVerdict(self.pair(junit("", "", "", ""), known), DROP)

    def test_an_expected_failure_that_was_not_run_is_a_skip(self):
        unrun = junit(*['<skipped type="pytest.xfail" message="[NOTRUN] hangs"/>'] * 2, "")
        self.assertRefused(self.pair(unrun, unrun), "skipped 2 of 3")

    def test_a_named_slice_needs_one_graded_baseline_case(self):
        for limit in ("max_drop = 0", "max_regressions = 0"):
            with self.subTest(limit):
                rules, cases = f"[slices.a]\n{limit}", sliced(*"aabb")
                self.assertRefused(self.marks("ee11", "0011", rules, **cases), "slice `a`")
                self.assertVerdict(self.marks("e111", "0111", rules, **cases))

    def test_a_waived_or_new_case_does_not_stand_in_for_it(self):
        rules = "[slices.a]\nmax_drop = 0\n"
        waived = self.marks("e111", "0111", rules + waiver("c1"), **sliced(*"aabb"))
        self.assertRefused(waived, "slice `a`")
        added = self.marks("e11", "0111", rules + ALLOW_NEW, **sliced(*"abba"))
        self.assertRefused(added, "slice `a`")

    def test_a_limit_inherited_by_a_named_slice_needs_a_baseline_too(self):
        rules = '[slices."*"]\nmax_drop = 0\n[slices.a]\nmin_pass_rate = 0.5'
        self.assertRefused(self.marks("e11", "111", rules, **sliced(*"abb")), "slice `a`")

    def test_a_floor_alone_needs_no_baseline(self):
        outcome = self.marks("e11", "011", "[slices.a]\nmin_pass_rate = 1", **sliced(*"abb"))
        self.assertVerdict(outcome, "slices.min_pass_rate")

    def test_a_slice_that_could_not_be_checked_for_another_cause_is_named(self):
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

    def test_the_baseline_must_have_a_compared_score_for_half_of_the_cases(self):
        rules = HIGHER + "max_worsening = 0"
        self.assertVerdict(self.scores([1, 1, None, None], [1, 1, 0, 0], rules))
        self.assertRefused(self.scores([1, 1, None, None, None], [1] * 5, rules), "2 of the 5")

    def test_that_half_leaves_out_the_unscored_the_waived_and_the_new(self):
        rules = HIGHER + "max_worsening = 0\n"
        self.assertVerdict(self.scores([1, None, None], [1, 1, None], rules))
        self.assertVerdict(self.scores([1, None, None], [1, 1, 1], rules + waiver("c2")))
        self.assertVerdict(self.scores([1, None], [1, 1, 1], rules + ALLOW_NEW))

    def test_the_baselines_outages_count_against_that_half(self):
        old = scored(1, None, 0, marks="11e")
        outcome = self.gate(suite(3), old, scored(1, 1, 1), HIGHER + "max_worsening = 0")
        self.assertRefused(outcome, "1 of the 3")

    def test_a_bound_on_a_score_needs_no_baseline(self):
        self.assertVerdict(self.scores([None] * 3, [1, 0, 0], HIGHER + "min = 0.5"), "scores.min")

    def test_rules_that_can_never_block_get_a_notice(self):
        for rules, code in (
            ("", "empty_rules"),
            ("# to do\n", "empty_rules"),
            ("[overall]\nmax_drop = 1", "max_drop_of_1"),
            ("[slices.a]\nmax_drop = 1.0", "max_drop_of_1"),
            ('[slices."*"]\nmax_drop = 1', "max_drop_of_1"),
        ):
            with self.subTest(rules):
                self.assertEqual(list(self.marks("1", "1", rules, **sliced("a")).notices), [code])
        self.assertEqual(self.marks("1", "1", "[overall]\nmax_drop = 0.99").notices, {})

    def test_waiving_all_but_the_baselines_outages_leaves_nothing_to_compare(self):
        self.assertRefused(self.marks("e1", "00", waiver("c1")), "No case is left")

    def test_a_skip_in_the_baseline_buys_no_pass(self):
        self.assertVerdict(self.pair(junit(SKIP, ""), junit("", "<failure/>")), DROP)

    def test_a_floor_on_a_slice_of_waived_cases_is_named(self):
        rules = "[slices.a]\nmin_pass_rate = 1" + waiver("c1")
        outcome = self.marks("11", "10", rules, **sliced(*"ba"))
        self.assertVerdict(outcome)
        self.assertEqual(outcome.notices["ungated_slices"]["names"], ["a"])

    def test_a_broken_bound_does_not_excuse_a_limit_that_was_not_checked(self):
        for limit in ("max_worsening = 0", "max_unscored = 0"):
            self.assertRefused(self.scores([None], [0], f"{HIGHER}min = 1\n{limit}"), "`s`")

    def test_a_score_that_only_a_new_case_has_cannot_be_compared(self):
        for limit in ("max_worsening = 0", "max_unscored = 0"):
            outcome = self.scores([None], [None, 1], f"{HIGHER}{limit}\n{ALLOW_NEW}")
            self.assertRefused(outcome, "`s`")

    def test_max_unscored_needs_a_baseline_with_the_score(self):
        rules, errored = HIGHER + "max_unscored = 0", scored(1, None, marks="e1")
        self.assertRefused(self.scores([None], [1], rules), "`s`")
        self.assertRefused(self.gate(suite(2), errored, scored(1, 1), rules), "`s`")

    def test_a_case_that_never_had_the_score_hides_no_later_one_that_lost_it(self):
        outcome = self.scores([None, 1, 1], [None, 1, None], HIGHER + "max_worsening = 0")
        self.assertVerdict(outcome, "scores.max_unscored")

    def test_the_score_of_a_baseline_outage_is_neither_compared_nor_missed(self):
        old, rules = scored(9, 1, marks="e1"), HIGHER + "max_worsening = 0"
        for value in (0, None):
            self.assertVerdict(self.gate(suite(2), old, scored(value, 1), rules))

    def test_nor_is_that_of_an_errored_trial_beside_an_unscored_one(self):
        old, new = run("e1 11"), scored(None, 1)
        for index in (0, 2):
            old["results"][index]["scores"] = {"s": 1}
        self.assertVerdict(self.gate(suite(2), old, new, HIGHER + "max_worsening = 0"))

    def test_a_result_with_no_scores_at_all_is_unscored(self):
        new = run("11", c0={"scores": {"s": 1}})
        outcome = self.gate(suite(2), scored(1, 1), new, HIGHER + "max_worsening = 0")
        self.assertVerdict(outcome, "scores.max_unscored")

    def test_only_a_cached_reply_may_lack_a_score_and_only_one_of_the_call(self):
        for name, cached, *broken in (
            ("latency_ms", True),
            ("latency_ms", False, "scores.max_unscored"),
            ("judge", True, "scores.max_unscored"),
        ):
            head = f"id,passed,cached,{name}\na,true,false,1\n"
            old, new = f"{head}b,true,false,1", f"{head}b,true,{cached},"
            rules = f'[scores.{name}]\nbetter = "lower"\nmax_worsening = 0'
            self.assertVerdict(self.pair(old, new, rules), *broken)

    def test_a_case_that_had_no_slice_is_in_the_one_that_the_candidate_gives(self):
        old, new = "id,passed\na,true\nb,false", "id,slice,passed\na,x,false\nb,y,true"
        self.assertVerdict(self.pair(old, new, "[slices.x]\nmax_drop = 0"), "slices.max_drop")

    def test_one_skip_over_half_is_too_many_in_a_large_run(self):
        rows = "id,passed\n" + "".join(
            f"q{i},{'skip' if i <= 50 else 'pass'}\n" for i in range(100)
        )
        self.assertRefused(self.pair(rows, rows), "skipped 51 of 100")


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

    def test_a_direction_or_a_limit_on_something_else_does_not_settle_it(self):
        for rules in (HIGHER, HIGHER + "max_unscored = 0", "[overall]\nmax_regressions = 0"):
            with self.subTest(rules):
                self.assertRefused(self.pair(self.OLD, self.NEW, rules), "would be a guess")

    def test_a_mark_or_a_limit_settles_it(self):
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

    def test_a_block_stays_a_block(self):
        self.assertVerdict(self.pair(self.OLD, inspect_log(0.9, 0.1)), DROP)

    def test_a_score_of_only_0_and_1_is_no_guess(self):
        old, new = inspect_log(1, 0.9999999999), inspect_log(1, 0)
        self.assertVerdict(self.pair(old, new, "[overall]\nmax_drop = 0.5"))

    def test_a_baseline_outage_does_not_hide_the_fall(self):
        old = inspect_log(0.9, 0)
        old["samples"][1]["error"] = {"message": "timed out"}
        self.assertRefused(self.pair(old, inspect_log(0.5, 1)), "would be a guess")

    def test_a_graded_value_in_either_run_is_enough(self):
        for old, new in ((0.9, 0), (1, 0.9)):
            outcome = self.pair(inspect_log(old), inspect_log(new), "[overall]\nmax_drop = 1")
            self.assertRefused(outcome, "would be a guess")

    def test_a_suspect_or_a_broken_case_blocks_all_the_same(self):
        old, new = inspect_log(1, 0.9), inspect_log(0, 0.1)
        rules = "[overall]\nmax_drop = 1\n[steady]\nfailures = "
        self.assertVerdict(self.pair(old, new, rules + "2"), "steady")
        self.assertVerdict(self.pair(old, new, rules + "1"), "steady")

    def test_a_score_that_no_case_has_in_both_runs_did_not_fall(self):
        self.assertVerdict(self.pair(inspect_log(0.9, None), inspect_log(None, 0.1)))

    def test_a_mark_in_the_rules_holds_when_the_flag_names_its_score(self):
        rules = HIGHER + "pass_at = 0.5"
        self.assertVerdict(self.pair(self.OLD, self.NEW, rules, "--scorer=s"), DROP)

    def test_a_mark_for_no_named_score_beside_the_rules_marks_is_a_question(self):
        outcome = self.pair(self.OLD, self.NEW, HIGHER + "pass_at = 0.5", "--pass-at=0")
        self.assertRefused(outcome, "--scorer")

    def test_a_score_decides_the_run_with_no_pass_flag_on_either_side(self):
        asserted = pydantic_evals(pydantic_case("a"))
        score = {"s": {"value": 1}}
        unasserted = pydantic_evals(pydantic_case("a", assertions={}, scores=score))
        for files in ((asserted, unasserted), (unasserted, asserted)):
            self.assertRefused(self.pair(*files), "max_new")

    def test_a_score_that_no_case_has_at_all_did_not_fall(self):
        crashed = pydantic_case("a", assertions={}, evaluator_failures=[{}])
        old, new = pydantic_evals(pydantic_case("a", False)), pydantic_evals(crashed)
        self.assertVerdict(self.pair(old, new, "[cases]\nmax_error_rate = 1", "--scorer=s"))


class RoundingIsNoChange(ToolTest):
    def test_a_score_within_a_billionth_of_its_mark_is_at_it(self):
        for value, mark, rules, passed in (
            (0.9999999999, None, None, True),
            (1.0000000001, None, None, True),
            (0.99999999, None, None, False),
            (0.7 - 1e-12, 0.7, None, True),
            (0.1 + 0.2, 0.3, LOWER, True),
            (0.30000001, 0.3, LOWER, False),
            (0.9e-12, 1e-12, None, False),
        ):
            with self.subTest(value=value, mark=mark):
                log, flags = inspect_log(value), [f"--pass-at={mark}"] if mark else []
                (case,) = self.pair(log, log, rules, *flags).report["cases"]
                self.assertIs(case["candidate"]["passed"], passed)

    def test_a_figure_within_a_billionth_of_its_limit_is_at_it(self):
        for rules, near, far in (
            (HIGHER + "max_worsening = 0", 0.9999999999, 0.99999999),
            (HIGHER + "max_worsening = 0.5", 0.4999999999, 0.49999999),
            (HIGHER + "max_worsening = 0\npercentile = 50", 0.9999999999, 0.99999999),
            (LOWER + 'max_worsening = "10%"', 1.1000000001, 1.10000001),
            (HIGHER + "min = 1", 0.9999999999, 0.99999999),
            (LOWER + "max = 0.3", 0.1 + 0.2, 0.30000001),
        ):
            with self.subTest(rules):
                self.assertVerdict(self.gate(suite(1), scored(1), scored(near), rules))
                self.assertEqual(self.gate(suite(1), scored(1), scored(far), rules).code, 1)

    def test_a_tiny_score_is_compared_on_its_own_scale(self):
        outcome = self.gate(suite(1), scored(1e-12), scored(2e-12), LOWER + "max_worsening = 0")
        self.assertVerdict(outcome, "scores.max_worsening")

    def test_rounding_is_not_reported_as_a_move(self):
        outcome = self.gate(suite(1), scored(1), scored(0.9999999999))
        self.assertEqual((outcome.notices, outcome.report["scores"]["s"]["fell"]), ({}, 0))

    def test_a_negative_score_has_the_same_allowance(self):
        rules = HIGHER + "max_worsening = 0"
        self.assertVerdict(self.gate(suite(1), scored(-1), scored(-1.0000000001), rules))

    def test_a_score_that_starts_or_ends_at_0_has_the_allowance_of_the_other_figure(self):
        for rules, old, new in ((HIGHER, 1, 0), (HIGHER, 0, -1), (LOWER, -1, 0), (LOWER, 0, 1)):
            rules += "max_worsening = 0.9999999999"
            self.assertVerdict(self.gate(suite(1), scored(old), scored(new), rules))


class Direction(ToolTest):
    OLD, NEW = inspect_log(0.1, 0.5), inspect_log(0.1, 0.6)

    def test_a_lower_score_passes_at_or_below_its_mark(self):
        for rules, flags in ((LOWER, ["--pass-at=0.5"]), (LOWER + "pass_at = 0.5", [])):
            outcome = self.pair(self.OLD, self.NEW, rules, *flags)
            self.assertVerdict(outcome, DROP)
            self.assertEqual(outcome.changed("regressed"), ["b"])

    def test_it_has_no_default_mark(self):
        for flags in ([], ["--scorer=s"]):
            self.assertRefused(self.pair(self.OLD, self.NEW, LOWER, *flags), "Lower", "--pass-at")

    def test_a_direction_that_names_no_score_is_refused(self):
        for table, chosen in (("Toxicity", "none"), ("toxicity", "strict")):
            with self.subTest(table):
                old, new = (lm_eval({"toxicity": value}, filter=chosen) for value in (0.1, 0.9))
                rules = f'[scores.{table}]\nbetter = "lower"'
                outcome = self.pair(old, new, rules, "--scorer=toxicity", "--pass-at=0.5")
                self.assertRefused(outcome, f"`{table}` matches nothing")

    def test_every_report_says_what_decides_a_case(self):
        for outcome, words in (
            (self.pair(self.OLD, self.NEW, LOWER, "--pass-at=0.5"), "≤ 0.5"),
            (self.pair(self.OLD, self.NEW, None, "--pass-at=0.5"), "≥ 0.5"),
            (self.marks("1", "1"), "passed"),
            (self.pair(junit(""), junit("")), "no failure, error or skip"),
        ):
            for text in (outcome.out, outcome.text("md"), outcome.text("html")):
                self.assertRegex(text, f"verdict: .*{words}")

    def test_a_spare_direction_is_harmless_once_the_deciding_score_has_its_own(self):
        rules = HIGHER + '[scores.gone]\nbetter = "lower"'
        self.assertVerdict(self.pair(self.OLD, self.NEW, rules, "--pass-at=0.5"))

    def test_so_is_one_that_says_higher(self):
        rules = '[scores.gone]\nbetter = "higher"'
        self.assertVerdict(self.pair(self.OLD, self.NEW, rules, "--pass-at=0.5"))

    def test_a_direction_may_name_a_score_of_either_run_alone(self):
        plain, more = lm_eval({"acc": 1}), lm_eval({"acc": 1, "s": 0})
        self.assertVerdict(self.pair(plain, more, LOWER))
        self.assertVerdict(self.pair(more, plain, LOWER))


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

    def test_it_does_not_cover_another_name(self):
        rules = '[critical]\nslices = ["safe use"]'
        self.assertVerdict(self.marks("101", "110", rules, **sliced("safe use", "b", "safe-use")))

    def test_a_gain_in_one_spelling_does_not_pay_for_a_loss_in_another(self):
        outcome = self.marks("01", "10", "[slices.a]\nmax_drop = 0", **sliced("a", "A"))
        self.assertVerdict(outcome, "slices.max_drop")
        self.assertEqual(outcome.rule("slices.max_drop", "A")["cases"], ["c1"])

    def test_a_lenient_table_loosens_only_its_own_spelling(self):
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

    def test_of_two_tables_for_one_slice_the_stricter_limit_holds(self):
        for key, lenient, strict in (("max_drop", 1, 0), ("min_pass_rate", 0, 1)):
            rules = f'[slices.a]\n{key} = {lenient}\n[slices."*"]\n{key} = {strict}'
            outcome = self.marks("01", "10", rules, **sliced("a", "A"))
            self.assertVerdict(outcome, f"slices.{key}")


class Leftovers(ToolTest):
    def test_a_waiver_whose_case_is_gone_is_a_notice_and_excuses_nothing(self):
        for expires in ("2020-01-01", "2099-01-01"):
            outcome = self.marks("11", "10", waiver("C1", expires))
            self.assertVerdict(outcome, DROP)
            self.assertEqual(list(outcome.notices), ["unused_waiver"])

    def test_a_waiver_of_a_retired_case_is_one_too(self):
        outcome = self.marks("11", "1", '[cases]\nretired = ["c1"]' + waiver("c1"))
        self.assertVerdict(outcome)
        self.assertEqual(outcome.notices["unused_waiver"]["ids"], ["c1"])

    def test_a_rule_that_should_tighten_is_refused(self):
        for rules in (
            '[critical]\nids = ["gone"]',
            '[critical]\nslices = ["gone"]',
            "[slices.gone]\nmax_drop = 0",
            '[scores.gone]\nbetter = "higher"\nmax_worsening = 0',
            '[scores.gone]\nbetter = "higher"\nmin = 0',
        ):
            with self.subTest(rules):
                self.assertRefused(self.marks("1", "1", rules), "`gone` matches nothing")


class TheVerdictHidesNothing(ToolTest):
    def assertBesidePass(self, outcome, *facts):
        """These facts, and no others, follow the totals at the top of every report."""
        self.assertVerdict(outcome)
        above = outcome.text("md").partition("<details>")[0].strip().splitlines()
        self.assertEqual(above[3:], [f"- {fact}" for fact in facts])
        header = re.sub("<.*?>", "", re.search("<header.*</header>", outcome.text("html"))[0])
        for says in (fact.partition(": ")[2] for fact in facts):
            self.assertIn(says, outcome.out)
            self.assertIn(says.replace("`", ""), header)

    def test_a_clean_pass_has_nothing_beside_it(self):
        self.assertBesidePass(self.marks("10", "11"))

    def test_regressed_cases(self):
        self.assertBesidePass(self.marks("1100", "0011"), "Regressed: `c0`, `c1`")

    def test_a_waived_regression_is_still_counted(self):
        outcome = self.marks("110", "101", waiver("c1"))
        self.assertIn("Regressed: `c1`", outcome.text("md"))

    def test_the_candidates_errors_and_skips(self):
        cases = {"suite": "v1", "cases": [{"id": name} for name in "abcd"]}
        old, new = junit("", *["<failure/>"] * 3), junit("", "<error/>", SKIP, SKIP)
        self.assertBesidePass(
            self.gate(cases, old, new),
            "Errors: 1, counted as failures: `b`",
            "Skips: 2, counted as failures: `c`, `d`",
        )

    def test_cases_that_were_not_compared(self):
        self.assertBesidePass(
            self.marks("11ee", "1100"),
            "Not compared: 2 that the baseline did not grade: `c2`, `c3`",
        )

    def test_added_and_edited_cases_that_fail(self):
        old, new = run("11", c1={"fingerprint": "a"}), run("1010", c1={"fingerprint": "b"})
        self.assertBesidePass(
            self.gate(suite(4), old, new, "[cases]\nmax_new = 3"),
            "New: 3, not in the totals; 2 failing: `c1`, `c3`",
            "Edited: `c1`",
        )

    def test_a_baseline_in_which_nothing_passed(self):
        self.assertBesidePass(
            self.marks("00", "00"), "Note: No baseline case passed, so none could regress."
        )

    def test_an_alpha_that_could_not_have_blocked(self):
        rules = "[overall]\nalpha = 0.05"  # four regressions give 1/16, and five give 1/32
        self.assertBesidePass(
            self.marks("11110", "11110", rules),
            "Note: With so few cases, `alpha` = 0.05 could not have blocked.",
        )
        self.assertBesidePass(self.marks("11111", "11111", rules))
        self.assertBesidePass(self.marks("111 111", "111 111", rules))  # 1/400

    def test_the_markdown_lists_regressed_and_failing_new_cases_on_a_pass(self):
        markdown = self.marks("101", "01101", "[cases]\nmax_new = 2").text("md")
        headings = [line for line in markdown.splitlines() if line.startswith("#### ")]
        self.assertEqual(headings, ["#### `c0`", "#### `c3`"])

    def test_noise_is_not_mentioned_when_no_case_changed(self):
        outcome = self.marks("10", "10")
        for text in (outcome.out, outcome.text("md"), outcome.text("html")):
            self.assertNotIn("be noise", text)

    def test_a_broken_limit_names_the_cases_that_moved_the_score_most(self):
        rules = LOWER + "max_worsening = 0"
        outcome = self.gate(suite(3), scored(5, 5, 5), scored(7, 4, 9), rules)
        for text in (outcome.out, outcome.text("md")):
            self.assertIn("`c2` (+4), `c0` (+2)", text)
