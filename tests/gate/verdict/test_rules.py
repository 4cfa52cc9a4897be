"""Each rule just inside its limit, at it and just past it; and mistakes in the rules file."""

from support import GateTest, run, scored, suite

CRITICAL = {"critical": True}
IN_A = {f"c{i}": {"slice": "a"} for i in range(10)}


def waiver(case_id, expires="2027-01-15"):
    return f'[[waivers]]\nid = "{case_id}"\nreason = "fix in review"\nexpires = {expires}\n'


class RuleTest(GateTest):
    def around(self, gate, rule, inside, at, past):
        """`gate` takes a limit."""
        for limit, broken in ((inside, ()), (at, ()), (past, (rule,))):
            with self.subTest(rule=rule, limit=limit):
                self.assertVerdict(gate(limit), *broken)


class Critical(RuleTest):
    def test_a_better_total_does_not_excuse_it(self):
        outcome = self.marks("001", "110", c2=CRITICAL)
        self.assertVerdict(outcome, "critical")
        self.assertEqual(outcome.report["gate"]["critical_failures"], ["c2"])

    def test_nor_does_failing_in_the_baseline_or_alpha(self):
        self.assertVerdict(self.marks("10", "10", c1=CRITICAL), "critical")
        self.assertVerdict(
            self.marks("11", "10", "[overall]\nalpha = 0.05\nmax_drop = 1", c1=CRITICAL), "critical"
        )

    def test_every_trial_must_pass(self):
        self.assertVerdict(self.marks("0", "111 ", c0=CRITICAL))
        self.assertVerdict(self.marks("0", "110 ", c0=CRITICAL), "critical")

    def test_min_share(self):
        def gate(limit):
            return self.marks("0", "1111111000 ", f"[critical]\nmin_share = {limit}", c0=CRITICAL)

        self.around(gate, "critical", 0.69, 0.7, 0.71)
        self.assertVerdict(gate(1), "critical")

    def test_the_rules_add_to_the_suites_marks(self):
        rules = '[critical]\nids = ["c1"]\nslices = ["t"]'
        outcome = self.marks("0000", "0000", rules, c0=CRITICAL, c2={"tags": ["t"]})
        self.assertEqual(outcome.report["gate"]["critical_failures"], ["c0", "c1", "c2"])
        self.assertVerdict(
            self.marks("0", "0", '[critical]\nslices = ["t"]', c0={"slice": "t"}), "critical"
        )

    def test_the_star_is_the_only_wildcard(self):
        ids = ["a", "a-1", "a-2", "ab", "b-1", "t[a]", "t[a]x", "ta", "q?", "qq", "7"]
        named = {f"c{i}": {"id": case_id} for i, case_id in enumerate(ids)}
        wanted = {
            '"a"': ["a"],
            '"a-*"': ["a-1", "a-2"],
            '"*-1"': ["a-1", "b-1"],
            '"t[a]*"': ["t[a]", "t[a]x"],
        }
        for pattern, failures in (wanted | {'"*?"': ["q?"], "7": ["7"], '"*"': ids}).items():
            failing = run("0" * len(ids), **named)
            outcome = self.gate(
                suite(len(ids), **named), failing, failing, f"[critical]\nids = [{pattern}]"
            )
            self.assertEqual(outcome.report["gate"]["critical_failures"], failures)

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

    def test_limits_overall_and_for_a_slice(self):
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
                self.around(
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

    def test_alpha(self):
        self.around(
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


class Slices(RuleTest):
    CASES = {"c0": {"slice": "a"}, "c1": {"slice": "a"}, "c2": {"tags": ["b"]}}  # noqa: RUF012

    def test_a_total_does_not_hide_a_loss(self):
        outcome = self.marks("110", "101", '[slices."*"]\nmax_drop = 0.1', **self.CASES)
        self.assertVerdict(outcome, "slices.max_drop")
        self.assertEqual(outcome.rule("slices.max_drop", "a")["cases"], ["c1"])

    def test_a_named_table_overrides_key_by_key(self):
        rules = '[slices."*"]\nmax_drop = 0\nmax_regressions = 0\n[slices.a]\nmax_drop = 0.5'
        self.assertVerdict(self.marks("110", "101", rules, **self.CASES), "slices.max_regressions")

    def test_min_cases(self):
        def gate(size):
            return self.marks(
                "110",
                "101",
                f"[slices.a]\nmax_drop = 0\nmin_pass_rate = 0.5\nmin_cases = {size}",
                **self.CASES,
            )

        self.around(gate, "slices.max_drop", 4, 3, 2)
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

    def test_names_that_look_alike_are_named(self):
        names = ["safety", "Safety ", "ＦＡＱ", "faq", "c", "c++"]
        cases = {f"c{i}": {"slice": name} for i, name in enumerate(names)}
        outcome = self.marks("111111", "111111", **cases)
        self.assertEqual(
            outcome.notices["similar_slices"]["names"], ["Safety ", "safety", "faq", "ＦＡＱ"]
        )
        self.assertIn(
            "similar_slices", self.marks("1", "11", "[cases]\nmax_new = 1", **cases).notices
        )

    def test_a_slice_with_nothing_to_compare_is_named(self):
        for key in ("max_drop", "max_regressions"):
            outcome = self.marks("11e", "111", f'[slices."*"]\n{key} = 0', **self.CASES)
            self.assertEqual((outcome.code, outcome.notices["ungated_slices"]["names"]), (0, ["b"]))


class Scores(RuleTest):
    def scores(self, old, new, better="higher", limit=0, more=""):
        rules = f'[scores.s]\nbetter = "{better}"\nmax_worsening = {limit}\n{more}'
        return self.gate(suite(len(new)), scored(*old), scored(*new), rules)

    def test_max_worsening(self):
        rule = "scores.max_worsening"
        self.around(lambda x: self.scores([0.8], [0.7], "higher", x), rule, 0.11, 0.1, 0.099999999)
        self.around(
            lambda x: self.scores([0.1, 0.2], [0.2, 0.3], "lower", x), rule, 0.11, 0.1, 0.09
        )
        self.around(lambda x: self.scores([200], [220], "lower", f'"{x}%"'), rule, 11, 10, 9.99)
        self.around(lambda x: self.scores([-2], [-2.2], "higher", f'"{x} %"'), rule, 11, 10, 9.99)

    def test_a_share_of_a_baseline_of_zero(self):
        self.assertVerdict(self.scores([0], [0], "lower", '"10%"'))
        self.assertVerdict(self.scores([0], [0.001], "lower", '"1000%"'), "scores.max_worsening")

    def test_the_cases_that_fell_most_are_blamed_first(self):
        outcome = self.scores([4, 4, 4, 1], [3.5, 4, 1, 2])
        self.assertEqual(outcome.rule("scores.max_worsening", "s")["cases"], ["c2", "c0"])

    def test_a_case_that_drops_out_cannot_raise_the_mean(self):
        self.assertVerdict(
            self.scores([4, 1], [3, None], more="max_unscored = 1"), "scores.max_worsening"
        )

    def test_max_unscored(self):
        def gate(limit):
            return self.scores(
                [1, 1, 1, None], [1, None, None, None], more=f"max_unscored = {limit}"
            )

        self.around(gate, "scores.max_unscored", 3, 2, 1)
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

    def test_a_limit_with_no_case_to_judge_is_not_silently_true(self):
        rules = '[scores.s]\nbetter = "higher"\nmax_unscored = 0\n' + waiver("c1")
        self.assertRefused(
            self.gate(suite(), scored(None, 4), scored(None, 4), rules), "on both sides"
        )

    def test_the_page_gives_the_worsening_allowed(self):
        for better in ("higher", "lower"):
            self.assertIn(">at most 3<", self.scores([10], [10], better, 3).text("html"))

    def test_a_score_that_the_candidate_lost_altogether(self):
        self.assertVerdict(self.scores([1], [None]), "scores.max_unscored")
        self.assertRefused(self.scores([1], [None], more="max_unscored = 5"), "on both sides")

    def test_a_score_that_only_the_candidate_has_is_not_silently_true(self):
        self.assertRefused(self.scores([None], [1]), "`s` matches nothing")

    def test_a_baseline_outage_does_not_lower_the_bar(self):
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
        self.assertNotIn("ungated_scores", self.scores([1], [2]).notices)
        self.assertNotIn("ungated_scores", self.gate(suite(1), scored(4), scored(4)).notices)

    def test_a_share_of_a_negative_baseline_is_of_its_size(self):
        rules = '[scores.s]\nbetter = "higher"\nmax_worsening = "10%"'
        self.assertVerdict(self.gate(suite(1), scored(-10), scored(-11), rules))
        outcome = self.gate(suite(1), scored(-10), scored(-11.1), rules)
        self.assertVerdict(outcome, "scores.max_worsening")


class Waivers(RuleTest):
    def test_it_holds_through_its_last_day(self):
        def gate(day):
            return self.marks("10", "10", waiver("c1", day), c1=CRITICAL)

        self.around(gate, "critical", '"2027-01-16"', "2027-01-15", "2027-01-14")
        self.assertEqual(gate("2027-01-14").notices["waiver_expired"]["ids"], ["c1"])

    def test_a_pass_that_rests_on_it_says_so(self):
        outcome = self.marks("111", "101", waiver("c1") + waiver("c2"))
        self.assertVerdict(outcome)
        self.assertEqual(
            outcome.report["overall"], {"count": 3, "baseline_passed": 3, "candidate_passed": 2}
        )
        self.assertIs(outcome.report["gate"]["rests_on_waivers"], True)
        self.assertIn("only because of `c1` (`fix in review`)", outcome.out)
        for marks in ("111", "000"):
            self.assertIs(
                self.marks("111", marks, waiver("c1")).report["gate"]["rests_on_waivers"], False
            )

    def test_a_pass_rests_on_it_even_if_the_case_is_not_to_blame(self):
        rules = '[scores.s]\nbetter = "higher"\nmax_worsening = "10%"\n' + waiver("c1")
        outcome = self.gate(
            suite(), scored(10, -10), scored(9, -10), rules
        )  # with c1, 10% of the mean is 0
        self.assertVerdict(outcome)
        self.assertIs(outcome.report["gate"]["rests_on_waivers"], True)

    def test_a_waived_gain_hides_no_loss(self):
        self.assertVerdict(self.marks("10", "01", waiver("c1")), "overall.max_drop")
        self.assertVerdict(
            self.marks("111110", "000001", "[overall]\nalpha = 0.05\n" + waiver("c5")),
            "overall.max_drop",
        )

    def test_it_covers_scores(self):
        rules = '[scores.s]\nbetter = "higher"\nmax_worsening = 0\n' + waiver("c1")
        self.assertVerdict(self.gate(suite(), scored(1, 4), scored(1, 1), rules))
        self.assertRefused(
            self.gate(suite(), scored(None, 4), scored(None, 1), rules), "on both sides"
        )

    def test_waiving_everything_is_no_pass(self):
        self.assertRefused(self.marks("1", "0", waiver("c0")), "No case is left")


MISTAKES = {
    "[overal]": ("`overal`", "Did you mean `overall`?"),
    "max_drop = 0.1": ("Did you mean `[overall] max_drop`?",),
    "[overall]\nmax_dorp = 0.1": ("overall.max_dorp", "Did you mean `max_drop`?"),
    "[slices.a]\nalpha = 0.1": ('slices."a".alpha', "Unknown name"),
    "[slices]\nmax_drop = 0.1": ('slices."max_drop"', "a table"),
    "slices = 1": ("a table",),
    "[waivers]\nid = 'c0'": ("`[[waivers]]`",),
    "[overall]\nmax_drop = 5": ("Found `5`", "5% is 0.05"),
    "[overall]\nmax_drop = 1.01": ("overall.max_drop",),
    "[overall]\nmax_drop = -0.01": ("overall.max_drop",),
    '[overall]\nmax_drop = "5%"': ("overall.max_drop",),
    "[overall]\nmax_drop = true": ("overall.max_drop",),
    "[overall]\nmax_drop = nan": ("overall.max_drop",),
    "[overall]\nalpha = 0": ("overall.alpha",),
    "[overall]\nalpha = 1": ("overall.alpha",),
    "[overall]\nmax_regressions = 1.5": ("whole number",),
    "[cases]\nmax_new = -1": ("cases.max_new",),
    "[critical]\nmin_share = 0": ("above 0",),
    "[critical]\nmin_share = 1.1": ("above 0",),
    '[critical]\nids = "c0"': ("a list of names",),
    '[critical]\nids = ["c0", " "]': ("a list of names",),
    "[cases]\nretired = [1.5]": ("a list of names",),
    waiver("c0").replace("fix in review", " "): ("waivers[0].reason",),
    '[critical]\nids = ["c0", "c00"]': (
        "critical.ids",
        "`c00` matches nothing",
        "Did you mean `c0`?",
    ),
    '[critical]\nids = ["x*"]': ("`x*` matches nothing",),
    '[critical]\nslices = ["b"]': ("critical.slices", "`b` matches nothing"),
    "[slices.b]\nmax_drop = 0": ("`b` matches nothing",),
    '[slices."a*"]\nmax_drop = 0': ("`a*` matches nothing",),
    "[scores.s]\nmax_worsening = 0": ('scores."s".better', "missing"),
    '[scores.s]\nbetter = "more"': ('"higher"',),
    '[scores.s]\nbetter = "lower"\nmax_worsening = "ten"': ('"10%"',),
    '[scores.s]\nbetter = "lower"\nmax_worsening = inf': ('"10%"',),
    '[scores.s]\nbetter = "lower"\nmax_worsening = -1': ('"10%"',),
    '[scores.ss]\nbetter = "lower"\nmax_worsening = 1': (
        "`ss` matches nothing",
        "Did you mean `s`?",
    ),
    '[[waivers]]\nid = "c0"': ("waivers[0].reason", "waivers[0].expires"),
    waiver("c0", '"soon"'): ("a date",),
    "[overall\n": ("Invalid TOML", "line 1"),
    "[slices.*]": ("line 1, column 9", '`[slices."*"]`'),
    "[overall]\nmax_drop =\u00a00.1": ("line 2, column 11", "no-break"),
    "```toml\n[overall]\nmax_drop = 0.1\n```": ("code fence",),
}


class RulesFile(GateTest):
    def test_mistakes(self):
        for rules, fragments in MISTAKES.items():
            with self.subTest(rules):
                self.assertRefused(
                    self.gate(suite(**IN_A), scored(1, 1), scored(1, 1), rules),
                    "rules.toml",
                    *fragments,
                )

    def test_a_rule_for_every_slice_needs_a_slice(self):
        self.assertRefused(
            self.marks("1", "1", '[slices."*"]\nmax_drop = 0'), "`*` matches nothing"
        )

    def test_a_bom_and_windows_line_ends(self):
        self.assertVerdict(self.marks("11", "10", "\ufeff[overall]\r\nmax_drop = 0.5\r\n"))

    def test_an_empty_file_leaves_the_two_rules(self):
        self.assertVerdict(self.marks("11", "10", "", c1=CRITICAL), "critical", "overall.max_drop")
