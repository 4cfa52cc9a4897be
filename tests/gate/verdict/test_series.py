"""How a score's values are averaged, and how its percentiles are taken."""

from support import GateTest, run, scored, suite

from gate.rows_support import RowsTest
from gate.tool_files import ToolTest, inspect_log, lm_eval
from gate.verdict_support import HIGHER, LOWER, ScoreTest, score_rules


class Means(GateTest):
    def test_a_score_is_the_mean_over_cases_scored_on_both_sides(self):
        scores = self.gate(suite(4), scored(1, 3, None, 9), scored(True, False, 7, None)).report[
            "scores"
        ]
        del scores["s"]["interval"]
        wanted = {"count": 2, "baseline": 2.0, "candidate": 0.5, "rose": 0, "fell": 1}
        self.assertEqual(scores, {"s": wanted})

    def test_a_cases_trials_are_averaged_before_the_cases_are(self):
        new = run("11 11")
        for row, value in zip(new["results"], (1, 3, 8, None), strict=True):
            row["scores"] = {"s": value}
        self.assertEqual(
            self.gate(suite(), scored(0, 0), new).report["scores"]["s"]["candidate"], 5
        )

    def test_an_errored_call_has_no_latency_or_cost(self):
        for name, count in (("latency_ms", 1), ("cost", 1), ("judge", 2)):
            report = self.gate(
                suite(), scored(5, 5, name=name), scored(5, 0, name=name, marks="1e")
            ).report
            self.assertEqual(report["scores"][name]["count"], count)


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

    def test_a_negative_score_is_allowed_the_same_rounding(self):
        rules = HIGHER + "max_worsening = 0"
        self.assertVerdict(self.gate(suite(1), scored(-1), scored(-1.0000000001), rules))

    def test_a_score_that_starts_or_ends_at_0_is_still_allowed_rounding(self):
        for rules, old, new in ((HIGHER, 1, 0), (HIGHER, 0, -1), (LOWER, -1, 0), (LOWER, 0, 1)):
            rules += "max_worsening = 0.9999999999"
            self.assertVerdict(self.gate(suite(1), scored(old), scored(new), rules))


class Perplexity(RowsTest):
    def test_a_perplexity_is_tested_on_its_logarithms(self):
        rules = '[scores.perplexity]\nbetter = "lower"\nmax_worsening = 0\nalpha = 0.05'
        old = (-1, -2, -3, -9)
        for rises, broken in (
            ((0.5, 0.6, 0.5, 0.6), ["scores.max_worsening"]),
            ((0.5, -0.5, 0.5, -0.4), []),
        ):
            new = [value - rise for value, rise in zip(old, rises, strict=True)]
            files = (lm_eval(*({"acc": 1, "perplexity": x} for x in each)) for each in (old, new))
            self.assertVerdict(self.compare(*files, rules=rules), *broken)


class Percentiles(ScoreTest):
    def test_a_percentile_is_the_value_at_the_nearest_rank(self):
        values = [40, 15, 50, 35, 20]  # the rank is the percentile's share of 5, rounded up
        ranks = {0.1: 15, 20: 15, 20.1: 20, 40: 20, 50: 35, 80: 40, 81: 50, 100: 50}
        for percentile, value in ranks.items():
            outcome = self.scores(
                values, values, score_rules(f"max = 50\npercentile = {percentile}")
            )
            self.assertEqual(outcome.rule("scores.max", "s")["observed"], value, percentile)

    def test_the_rank_is_worked_out_exactly(self):
        values = list(range(1, 101))  # 0.07 * 100 is over 7 in binary
        self.assertVerdict(self.scores(values, values, score_rules("max = 7\npercentile = 7")))

    def test_a_bound_on_a_percentile_blocks_only_past_its_limit(self):
        values = [1] * 18 + [100, 900]
        for keys, broken in (
            ("max = 101", []),
            ("max = 100", []),
            ("max = 99", ["scores.max"]),
            ("min = 100", []),
            ("min = 101", ["scores.min"]),
        ):
            outcome = self.scores(values, values, score_rules(f"{keys}\npercentile = 95"))
            self.assertVerdict(outcome, *broken)

    def test_a_percentile_is_of_the_trials_and_not_of_the_cases_means(self):
        outcome = self.scores([1, 1], [[1, 9], [2, 2]], score_rules("max = 8\npercentile = 100"))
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
            rules = score_rules(f"max_worsening = {limit}\npercentile = 100", "lower")
            outcome = self.scores(old, new, rules)
            self.assertVerdict(outcome, *([] if passes else ["scores.max_worsening"]))
            self.assertEqual(outcome.report["scores"]["s"]["candidate"], 7)

    def test_an_invalid_percentile_bound_or_combination_of_keys_is_refused(self):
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
                self.assertRefused(self.scores([1], [1], score_rules(keys)), cause)
