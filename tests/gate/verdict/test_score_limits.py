"""Each limit on a score: just inside it, at it and just past it."""

from unittest import mock

from support import lone_script, run, scored, suite

from gate.rows_support import RowsTest, table
from gate.verdict_support import HIGHER, LOWER, RuleTest, ScoreTest, score_rules, waiver


class CaseWorsening(RowsTest):
    def blamed(self, old, new, rules):
        outcome = self.gate(suite(len(new)), scored(*old), scored(*new), rules)
        self.assertEqual(outcome.err, "")
        finding = outcome.rule("scores.max_case_worsening", "s")
        self.assertEqual(outcome.code, int(not finding["passed"]))
        return finding["cases"]

    def test_cases_past_max_case_worsening_are_blamed_with_the_worst_first(self):
        rules = "max_case_worsening = 0.1"
        old = [0.8, 0.8, 0.8, 0.1]
        self.assertEqual(self.blamed(old, [0.7, 0.69, 0.2, 9], HIGHER + rules), ["c2", "c1"])
        self.assertEqual(self.blamed(old, [0.9, 0.91, 0.2, 0], LOWER + rules), ["c1"])
        self.assertEqual(self.blamed(old, old, HIGHER + "max_case_worsening = 0"), [])

    def test_max_case_worsening_may_be_a_share_of_each_cases_baseline(self):
        rules = LOWER + 'max_case_worsening = "30%"'
        self.assertEqual(self.blamed([1000, 10, 0, -10], [1300, 15, 1, -7], rules), ["c1", "c2"])

    def test_trials_are_averaged_before_max_case_worsening_is_checked(self):
        old, new = (table(id="aa", trial=[0, 1], passed=[True] * 2, s=s) for s in ([4, 4], [2, 4]))
        for limit, code in ((1, 0), (0.9, 1)):
            outcome = self.compare(old, new, rules=f"{HIGHER}max_case_worsening = {limit}")
            self.assertEqual(outcome.code, code)

    def test_a_case_cannot_escape_by_losing_its_score(self):
        rules = HIGHER + "max_case_worsening = 1"
        self.assertVerdict(
            self.gate(suite(), scored(5, 5), scored(5, None), rules), "scores.max_unscored"
        )
        self.assertRefused(
            self.gate(suite(3), scored(5, None, None), scored(5, 1, 1), rules), "under half"
        )


class Worsening(RuleTest):
    def scores(self, old, new, better="higher", limit=0, more=""):
        rules = f'[scores.s]\nbetter = "{better}"\nmax_worsening = {limit}\n{more}'
        return self.gate(suite(len(new)), scored(*old), scored(*new), rules)

    def test_a_score_blocks_only_past_max_worsening_in_units_or_as_a_share(self):
        rule = "scores.max_worsening"
        self.assertBlocksOnlyPast(
            lambda x: self.scores([0.8], [0.7], "higher", x), rule, 0.11, 0.1, 0.099999999
        )
        self.assertBlocksOnlyPast(
            lambda x: self.scores([0.1, 0.2], [0.2, 0.3], "lower", x), rule, 0.11, 0.1, 0.09
        )
        self.assertBlocksOnlyPast(
            lambda x: self.scores([200], [220], "lower", f'"{x}%"'), rule, 11, 10, 9.99
        )
        self.assertBlocksOnlyPast(
            lambda x: self.scores([-2], [-2.2], "higher", f'"{x} %"'), rule, 11, 10, 9.99
        )

    def test_a_share_of_a_baseline_of_zero_allows_no_worsening(self):
        self.assertVerdict(self.scores([0], [0], "lower", '"10%"'))
        self.assertVerdict(self.scores([0], [0.001], "lower", '"1000%"'), "scores.max_worsening")

    def test_the_cases_that_fell_most_are_blamed_first(self):
        outcome = self.scores([4, 4, 4, 1], [3.5, 4, 1, 2])
        self.assertEqual(outcome.rule("scores.max_worsening", "s")["cases"], ["c2", "c0"])

    def test_a_case_that_drops_out_cannot_raise_the_mean(self):
        self.assertVerdict(
            self.scores([4, 1], [3, None], more="max_unscored = 1"), "scores.max_worsening"
        )

    def test_lost_scores_block_only_past_max_unscored(self):
        def gate(limit):
            return self.scores(
                [1, 1, 1, None], [1, None, None, None], more=f"max_unscored = {limit}"
            )

        self.assertBlocksOnlyPast(gate, "scores.max_unscored", 3, 2, 1)
        self.assertEqual(gate(0).rule("scores.max_unscored", "s")["cases"], ["c1", "c2"])
        self.assertVerdict(self.scores([1, 1], [1, None]), "scores.max_unscored")

    def test_unscored_trials_are_counted_in_the_candidate(self):
        rules = '[scores.s]\nbetter = "higher"\nmax_unscored = 0'
        for sides in (("1", "111 "), ("111 ", "11 ")):
            old, new = (run(marks, c0={"scores": {"s": 1}}) for marks in sides)
            self.assertVerdict(self.gate(suite(1), old, new, rules))
            del new["results"][0]["scores"]
            self.assertEqual(
                self.gate(suite(1), old, new, rules).rule("scores.max_unscored", "s")["observed"], 1
            )

    def test_a_limit_with_no_case_to_check_is_refused(self):
        rules = '[scores.s]\nbetter = "higher"\nmax_unscored = 0\n' + waiver("c1")
        self.assertRefused(
            self.gate(suite(), scored(None, 4), scored(None, 4), rules), "on both sides"
        )

    def test_the_page_gives_the_worsening_allowed(self):
        for better in ("higher", "lower"):
            self.assertIn(">at most 3<", self.scores([10], [10], better, 3).text("html"))

    def test_losing_a_score_altogether_is_blocked_or_refused(self):
        self.assertVerdict(self.scores([1], [None]), "scores.max_unscored")
        self.assertRefused(self.scores([1], [None], more="max_unscored = 5"), "on both sides")

    def test_max_worsening_on_a_score_that_the_baseline_lacks_is_refused(self):
        self.assertRefused(self.scores([None], [1]), "`s` matches nothing")

    def test_an_errored_baseline_case_does_not_lower_the_baselines_mean(self):
        rules = '[scores.s]\nbetter = "higher"\nmax_worsening = 0'
        self.assertVerdict(
            self.gate(suite(), scored(4, 0, marks="1e"), scored(3, 4), rules),
            "scores.max_worsening",
        )

    def test_a_direction_alone_gates_nothing(self):
        outcome = self.gate(
            suite(1),
            scored(4),
            scored(1),
            '[scores.s]\nbetter = "higher"\n[scores.t]\nbetter = "lower"',
        )
        self.assertVerdict(outcome)
        self.assertEqual(outcome.notices["ungated_scores"]["names"], ["s"])
        self.assertIn("✗ worse", outcome.text("html"))
        self.assertNotIn("ungated_scores", self.scores([2], [3]).notices)
        self.assertNotIn("ungated_scores", self.gate(suite(1), scored(4), scored(4)).notices)

    def test_a_share_of_a_negative_baseline_is_of_its_size(self):
        rules = '[scores.s]\nbetter = "higher"\nmax_worsening = "10%"'
        self.assertVerdict(self.gate(suite(1), scored(-10), scored(-11), rules))
        outcome = self.gate(suite(1), scored(-10), scored(-11.1), rules)
        self.assertVerdict(outcome, "scores.max_worsening")


class Bounds(ScoreTest):
    def test_min_blocks_only_below_its_limit(self):
        for limit, broken in ((0.69, []), (0.7, []), (0.71, ["scores.min"])):
            outcome = self.scores([0, 0], [0.6, 0.8], score_rules(f"min = {limit}"))
            self.assertVerdict(outcome, *broken)
            self.assertEqual(outcome.rule("scores.min", "s")["observed"], 0.7)

    def test_max_blocks_only_above_its_limit(self):
        for limit, broken in ((0.16, []), (0.15, []), (0.14, ["scores.max"])):
            outcome = self.scores([0.9, 0.9], [0.1, 0.2], score_rules(f"max = {limit}", "lower"))
            self.assertVerdict(outcome, *broken)

    def test_a_bound_may_be_zero_or_negative(self):
        self.assertVerdict(self.scores([0], [0], score_rules("min = 0\nmax = 0")))
        self.assertVerdict(self.scores([0], [1e-12], score_rules("max = 0")), "scores.max")
        self.assertVerdict(self.scores([0], [-2], score_rules("min = -2")))
        self.assertVerdict(self.scores([0], [-2.1], score_rules("min = -2")), "scores.min")

    def test_a_bound_holds_in_either_direction(self):
        for better in ("higher", "lower"):
            band = score_rules("min = 2\nmax = 4", better)
            self.assertVerdict(self.scores([3], [1], band), "scores.min")
            self.assertVerdict(self.scores([3], [3], band))
            self.assertVerdict(self.scores([3], [5], band), "scores.max")

    def test_a_score_within_rounding_of_its_bound_passes(self):
        self.assertVerdict(self.scores([1], [0.9999999999], score_rules("min = 1")))
        self.assertVerdict(self.scores([1], [0.99999999], score_rules("min = 1")), "scores.min")
        self.assertVerdict(self.scores([1], [0.1 + 0.2], score_rules("max = 0.3")))

    def test_new_cases_count_toward_a_bound(self):
        outcome = self.scores([1], [1, 0], score_rules("min = 0.6") + "[cases]\nmax_new = 1")
        self.assertVerdict(outcome, "scores.min")
        found = outcome.rule("scores.min", "s")
        self.assertEqual((found["observed"], found["judged"], found["cases"]), (0.5, 2, ["c1"]))

    def test_a_case_on_which_the_baseline_errored_counts(self):
        outcome = self.gate(suite(3), run("11e"), scored(1, 1, 0), score_rules("min = 0.7"))
        self.assertVerdict(outcome, "scores.min")

    def test_a_waived_case_does_not_count_toward_a_bound(self):
        waiver = '[[waivers]]\nid = "c1"\nreason = "known"\nexpires = 2099-01-01'
        self.assertVerdict(self.scores([1, 1], [1, 0], score_rules("min = 1") + waiver))

    def test_the_baseline_need_not_have_the_score(self):
        self.assertVerdict(self.scores([None], [1], score_rules("min = 1")))

    def test_leaving_the_worst_case_unscored_blocks(self):
        for new in ([1, None], [None, None]):
            self.assertVerdict(
                self.scores([1, 1], new, score_rules("min = 1")), "scores.max_unscored"
            )

    def test_a_bound_with_nothing_to_judge_is_refused(self):
        self.assertRefused(
            self.scores([None], [None], score_rules("min = 1")), "`s` matches nothing"
        )
        lost = self.scores([1], [None], score_rules("min = 1\nmax_unscored = 1"))
        self.assertRefused(lost, "has the score `s`")

    def test_the_worst_cases_are_named_first(self):
        outcome = self.scores([1, 1, 1], [20, 1, 30], score_rules("max = 10", "lower"))
        self.assertIn("is 17 (limit 10): `c2` (30), `c0` (20)", outcome.out)


class Alpha(ScoreTest):
    # Changes of 1, 2 and 3 give t = 2 * sqrt(3). With two degrees of freedom the tail is
    # (1 - t / sqrt(t^2 + 2)) / 2 = 0.0370900.
    OLD, FALLEN, RISEN = (5, 5, 5), (4, 3, 2), (6, 7, 8)

    def test_a_worsening_blocks_only_if_p_is_at_most_alpha(self):
        for better, new in (("higher", self.FALLEN), ("lower", self.RISEN)):
            for alpha, broken in ((0.03708, []), (0.03710, ["scores.max_worsening"])):
                rules = score_rules(f"max_worsening = 0\nalpha = {alpha}", better)
                outcome = self.scores(self.OLD, new, rules)
                self.assertVerdict(outcome, *broken)
                found = outcome.rule("scores.max_worsening", "s")
                self.assertAlmostEqual(found["p_worse"], 0.0370900, 7)

    def test_p_exactly_at_alpha_blocks(self):
        # Changes of 0 and -1 give t = 1, and with one degree of freedom the tail is exactly 1/4.
        rules = score_rules("max_worsening = 0\nalpha = 0.25")
        self.assertVerdict(self.scores([1, 1], [1, 0], rules), "scores.max_worsening")
        with mock.patch.object(lone_script, "t_tail", return_value=0.25):  # with no rounding
            self.assertVerdict(self.scores([1, 1], [1, 0], rules), "scores.max_worsening")

    def test_a_clear_worsening_within_the_limit_passes(self):
        for limit, broken in ((2.1, []), (2, []), (1.9, ["scores.max_worsening"])):
            rules = score_rules(f"max_worsening = {limit}\nalpha = 0.05")
            self.assertVerdict(self.scores(self.OLD, self.FALLEN, rules), *broken)

    def test_a_clear_improvement_passes(self):
        rules = score_rules("max_worsening = 0\nalpha = 0.99")
        self.assertVerdict(self.scores(self.OLD, self.RISEN, rules))

    def test_the_limit_alone_decides_if_the_changes_have_no_spread(self):
        rules = score_rules("max_worsening = 0.05\nalpha = 1e-30")
        for old, new in (([2], [1]), ([2, 3], [1, 2]), ([0.8, 0.3], [0.7, 0.2])):
            with self.subTest(old=old):
                self.assertVerdict(self.scores(old, new, rules), "scores.max_worsening")
        self.assertVerdict(self.scores([2, 3], [1.95, 2.95], rules))

    def test_alpha_relaxes_neither_a_bound_nor_max_unscored(self):
        rules = score_rules("max_worsening = 0\nalpha = 0.01\nmin = 4")
        outcome = self.scores([5, 5, 5, 5], [4, 3, 2, None], rules)
        self.assertVerdict(outcome, "scores.min", "scores.max_unscored")

    def test_trials_are_averaged_before_the_t_test(self):
        rules = score_rules("max_worsening = 0\nalpha = 0.05")
        outcome = self.scores(self.OLD, [[0, 8], [3, 3], [1, 3]], rules)
        self.assertAlmostEqual(outcome.rule("scores.max_worsening", "s")["p_worse"], 0.0370900, 7)
