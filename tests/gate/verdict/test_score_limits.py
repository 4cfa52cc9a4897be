"""A score's min, max, percentile, alpha and pass_at, and the figures that the reports give it."""

from itertools import chain
from unittest import mock

from support import GateTest, lone_script, run, scored, suite


def with_trials(*cases):
    """A run in which each case is a list of its trials' scores."""
    made = run(" ".join("1" * len(values) for values in cases) + " ")
    for result, value in zip(made["results"], chain(*cases), strict=True):
        result["scores"] = {"s": value}
    return made


def table(keys, better="higher"):
    return f'[scores.s]\nbetter = "{better}"\n{keys}\n'


class ScoreTest(GateTest):
    def scores(self, old, new, rules=None):
        """Each side is a list of the cases' scores, or of their trials' scores."""
        made = [
            with_trials(*side) if type(side[0]) is list else scored(*side) for side in (old, new)
        ]
        return self.gate(suite(len(new)), *made, rules)


class Bounds(ScoreTest):
    def test_min_inside_at_and_past(self):
        for limit, broken in ((0.69, []), (0.7, []), (0.71, ["scores.min"])):
            outcome = self.scores([0, 0], [0.6, 0.8], table(f"min = {limit}"))
            self.assertVerdict(outcome, *broken)
            self.assertEqual(outcome.rule("scores.min", "s")["observed"], 0.7)

    def test_max_inside_at_and_past(self):
        for limit, broken in ((0.16, []), (0.15, []), (0.14, ["scores.max"])):
            outcome = self.scores([9, 9], [0.1, 0.2], table(f"max = {limit}", "lower"))
            self.assertVerdict(outcome, *broken)

    def test_bounds_of_zero_and_below(self):
        self.assertVerdict(self.scores([0], [0], table("min = 0\nmax = 0")))
        self.assertVerdict(self.scores([0], [1e-12], table("max = 0")), "scores.max")
        self.assertVerdict(self.scores([0], [-2], table("min = -2")))
        self.assertVerdict(self.scores([0], [-2.1], table("min = -2")), "scores.min")

    def test_a_bound_holds_in_either_direction(self):
        for better in ("higher", "lower"):
            band = table("min = 2\nmax = 4", better)
            self.assertVerdict(self.scores([3], [1], band), "scores.min")
            self.assertVerdict(self.scores([3], [3], band))
            self.assertVerdict(self.scores([3], [5], band), "scores.max")

    def test_rounding_is_at_the_bound(self):
        self.assertVerdict(self.scores([1], [0.9999999999], table("min = 1")))
        self.assertVerdict(self.scores([1], [0.99999999], table("min = 1")), "scores.min")
        self.assertVerdict(self.scores([1], [0.1 + 0.2], table("max = 0.3")))

    def test_new_cases_count(self):
        outcome = self.scores([1], [1, 0], table("min = 0.6") + "[cases]\nmax_new = 1")
        self.assertVerdict(outcome, "scores.min")
        found = outcome.rule("scores.min", "s")
        self.assertEqual((found["observed"], found["judged"], found["cases"]), (0.5, 2, ["c1"]))

    def test_a_case_on_which_the_baseline_errored_counts(self):
        outcome = self.gate(suite(3), run("11e"), scored(1, 1, 0), table("min = 0.7"))
        self.assertVerdict(outcome, "scores.min")

    def test_a_waived_case_does_not(self):
        waiver = '[[waivers]]\nid = "c1"\nreason = "known"\nexpires = 2099-01-01'
        self.assertVerdict(self.scores([1, 1], [1, 0], table("min = 1") + waiver))

    def test_the_baseline_need_not_have_the_score(self):
        self.assertVerdict(self.scores([None], [1], table("min = 1")))

    def test_leaving_the_worst_case_unscored_buys_no_pass(self):
        for new in ([1, None], [None, None]):
            self.assertVerdict(self.scores([1, 1], new, table("min = 1")), "scores.max_unscored")

    def test_a_bound_with_nothing_to_judge_is_refused(self):
        self.assertRefused(self.scores([None], [None], table("min = 1")), "`s` matches nothing")
        lost = self.scores([1], [None], table("min = 1\nmax_unscored = 1"))
        self.assertRefused(lost, "has the score `s`")

    def test_the_worst_cases_are_named_first(self):
        outcome = self.scores([1, 1, 1], [20, 1, 30], table("max = 10", "lower"))
        self.assertIn("is 17 (limit 10): `c2` (30), `c0` (20)", outcome.out)


class Percentiles(ScoreTest):
    def test_the_nearest_rank(self):
        values = [40, 15, 50, 35, 20]  # the rank is the percentile's share of 5, rounded up
        ranks = {0.1: 15, 20: 15, 20.1: 20, 40: 20, 50: 35, 80: 40, 81: 50, 100: 50}
        for percentile, value in ranks.items():
            outcome = self.scores(values, values, table(f"max = 50\npercentile = {percentile}"))
            self.assertEqual(outcome.rule("scores.max", "s")["observed"], value, percentile)

    def test_the_rank_is_worked_out_exactly(self):
        values = list(range(1, 101))  # 0.07 * 100 is over 7 in binary
        self.assertVerdict(self.scores(values, values, table("max = 7\npercentile = 7")))

    def test_bounds_inside_at_and_past(self):
        values = [1] * 18 + [100, 900]
        for keys, broken in (
            ("max = 101", []),
            ("max = 100", []),
            ("max = 99", ["scores.max"]),
            ("min = 100", []),
            ("min = 101", ["scores.min"]),
        ):
            outcome = self.scores(values, values, table(f"{keys}\npercentile = 95"))
            self.assertVerdict(outcome, *broken)

    def test_it_is_of_the_trials_and_not_of_the_cases_means(self):
        outcome = self.scores([1, 1], [[1, 9], [2, 2]], table("max = 8\npercentile = 100"))
        self.assertEqual(outcome.rule("scores.max", "s")["observed"], 9)

    def test_max_worsening_follows_the_tail_while_the_mean_improves(self):
        old, new = [10, 10, 10, 20], [1, 1, 1, 25]
        for limit, passes in (
            (6, True),
            (5, True),
            (4.9, False),
            ('"25%"', True),
            ('"24%"', False),
        ):
            rules = table(f"max_worsening = {limit}\npercentile = 100", "lower")
            outcome = self.scores(old, new, rules)
            self.assertVerdict(outcome, *([] if passes else ["scores.max_worsening"]))
            self.assertEqual(outcome.report["scores"]["s"]["candidate"], 7)

    def test_refusals(self):
        for keys, cause in (
            ("max = 1\npercentile = 0", "percentile"),
            ("max = 1\npercentile = 100.1", "percentile"),
            ("percentile = 95", "no effect without a limit"),
            ("max_worsening = 0\npercentile = 95\nalpha = 0.05", "cannot go with `percentile`"),
            ("min = 0\nalpha = 0.05", "max_worsening"),
            ("min = nan", ".min"),
            ('max = "10%"', ".max"),
        ):
            with self.subTest(keys):
                self.assertRefused(self.scores([1], [1], table(keys)), cause)


class Alpha(ScoreTest):
    # Changes of 1, 2 and 3 give t = 2 * sqrt(3). With two degrees of freedom the tail is
    # (1 - t / sqrt(t^2 + 2)) / 2 = 0.0370900.
    OLD, FALLEN, RISEN = (5, 5, 5), (4, 3, 2), (6, 7, 8)

    def test_a_worsening_blocks_only_if_p_is_at_most_alpha(self):
        for better, new in (("higher", self.FALLEN), ("lower", self.RISEN)):
            for alpha, broken in ((0.03708, []), (0.03710, ["scores.max_worsening"])):
                rules = table(f"max_worsening = 0\nalpha = {alpha}", better)
                outcome = self.scores(self.OLD, new, rules)
                self.assertVerdict(outcome, *broken)
                found = outcome.rule("scores.max_worsening", "s")
                self.assertAlmostEqual(found["p_worse"], 0.0370900, 7)

    def test_p_exactly_at_alpha_blocks(self):
        # Changes of 0 and -1 give t = 1, and with one degree of freedom the tail is exactly 1/4.
        rules = table("max_worsening = 0\nalpha = 0.25")
        self.assertVerdict(self.scores([1, 1], [1, 0], rules), "scores.max_worsening")
        with mock.patch.object(lone_script, "t_tail", return_value=0.25):  # with no rounding
            self.assertVerdict(self.scores([1, 1], [1, 0], rules), "scores.max_worsening")

    def test_a_clear_worsening_within_the_limit_passes(self):
        for limit, broken in ((2.1, []), (2, []), (1.9, ["scores.max_worsening"])):
            rules = table(f"max_worsening = {limit}\nalpha = 0.05")
            self.assertVerdict(self.scores(self.OLD, self.FALLEN, rules), *broken)

    def test_a_clear_improvement_passes(self):
        rules = table("max_worsening = 0\nalpha = 0.99")
        self.assertVerdict(self.scores(self.OLD, self.RISEN, rules))

    def test_with_one_case_or_one_change_in_all_the_limit_alone_decides(self):
        rules = table("max_worsening = 0.05\nalpha = 1e-30")
        for old, new in (([2], [1]), ([2, 3], [1, 2]), ([0.8, 0.3], [0.7, 0.2])):
            with self.subTest(old=old):
                self.assertVerdict(self.scores(old, new, rules), "scores.max_worsening")
        self.assertVerdict(self.scores([2, 3], [1.95, 2.95], rules))

    def test_it_relaxes_no_bound_and_no_lost_score(self):
        rules = table("max_worsening = 0\nalpha = 0.01\nmin = 4")
        outcome = self.scores([5, 5, 5, 5], [4, 3, 2, None], rules)
        self.assertVerdict(outcome, "scores.min", "scores.max_unscored")

    def test_trials_are_averaged_first(self):
        rules = table("max_worsening = 0\nalpha = 0.05")
        outcome = self.scores(self.OLD, [[0, 8], [3, 3], [1, 3]], rules)
        self.assertAlmostEqual(outcome.rule("scores.max_worsening", "s")["p_worse"], 0.0370900, 7)


class Figures(ScoreTest):
    def figures(self, old, new):
        return self.scores(old, new).report["scores"]["s"]

    def test_rose_and_fell_count_the_cases_scored_on_both_sides(self):
        found = self.figures([1, 1, 1, 1, None, 1], [2, 3, 0, 1, 5, None])
        self.assertEqual((found["count"], found["rose"], found["fell"]), (4, 2, 1))

    def test_rounding_is_neither(self):
        found = self.figures([1, 0.3], [0.9999999999, 0.1 + 0.2])
        self.assertEqual((found["rose"], found["fell"]), (0, 0))

    def test_the_interval_by_hand(self):
        # 2 +- 4.302653 / sqrt(3), where the t of two degrees of freedom is sqrt(2 / 0.0975 - 2).
        low, high = self.figures([5, 5, 5], [6, 7, 8])["interval"]
        self.assertEqual((round(low, 5), round(high, 5)), (-0.48414, 4.48414))

    def test_the_interval_needs_two_cases(self):
        self.assertIsNone(self.figures([1], [2])["interval"])
        self.assertEqual(self.figures([1, 2], [2, 3])["interval"], [1, 1])

    def test_the_markdown_shows_them(self):
        text = self.scores([5, 5, 5], [6, 7, 8]).text("md")
        self.assertRegex(text, r"\| 5 \| 7 \| 3 \| 3 \| 0 \| .0\.484\d* to \+?4\.48\d* \|")

    def test_the_largest_and_smallest_numbers_give_a_verdict(self):
        rules = table("max_worsening = 0\nalpha = 0.05")
        for size in (1e308, 1e200, 1e-200, 1e-320):
            with self.subTest(size):
                old, new = [size, size * 0.9, size * 0.8], [-size, -size, -size]
                self.assertVerdict(self.scores(old, new, rules), "scores.max_worsening")


class PassAt(GateTest):
    def passes(self, rows, rules, *flags):
        """Which of these rows of s and t pass, with the same file on both sides."""
        text = "id,s,t\n" + "".join(f"q{index},{row}\n" for index, row in enumerate(rows))
        outcome = self.gate(None, text, text, rules, *flags)
        self.assertVerdict(outcome)
        return [case["candidate"]["passed"] for case in outcome.report["cases"]]

    def test_inside_at_and_past_in_each_direction(self):
        rows = ["0.81,0", "0.8,0", "0.79,0"]
        self.assertEqual(self.passes(rows, table("pass_at = 0.8")), [True, True, False])
        self.assertEqual(self.passes(rows, table("pass_at = 0.8", "lower")), [False, True, True])

    def test_rounding_is_at_the_mark(self):
        rows = ["0.9999999999,0", "0.99999999,0"]
        self.assertEqual(self.passes(rows, table("pass_at = 1")), [True, False])

    def test_every_score_with_a_mark_must_meet_it(self):
        rules = table("pass_at = 3") + '[scores.t]\nbetter = "lower"\npass_at = 0'
        self.assertEqual(self.passes(["3,0", "3,1", "2,0"], rules), [True, False, False])

    def test_the_flag_overrides_the_mark_of_the_score_that_it_names(self):
        rules = table("pass_at = 3") + '[scores.t]\nbetter = "lower"\npass_at = 0'
        flags = "--scorer", "s", "--pass-at", "2"
        self.assertEqual(self.passes(["2,0", "1,0", "2,1"], rules, *flags), [True, False, False])

    def test_an_unscored_case_is_an_error(self):
        outcome = self.gate(None, "id,s\na,1\nb,1\n", "id,s\na,1\nb,\n", table("pass_at = 0"))
        self.assertVerdict(outcome, "overall.max_drop")
        self.assertEqual(outcome.notices["candidate_errors"]["ids"], ["b"])

    def test_it_is_refused_where_a_pass_flag_decides(self):
        outcome = self.gate(suite(1), scored(1), scored(1), table("pass_at = 1"))
        self.assertRefused(outcome, "`pass_at` would have no effect")
