"""Which cases the steady rule guards, and how many failures break one."""

import json

from support import run, suite

from gate.steady_support import ALPHA, SteadyTest, attempts, failures

WAIVER = '[[waivers]]\nid = "{}"\nreason = "known"\nexpires = {}\n'


class SteadyRule(SteadyTest):
    # --- Which cases are steady ---

    def test_steady_passed_every_baseline_trial_and_flaky_passed_some(self):
        outcome = self.steady("111 111 110 100 000", "1 1 1 1 1")
        self.assertVerdict(outcome)
        self.assertCounts(outcome, steady=2, flaky=2)
        self.assertEqual(outcome.rule("steady")["judged"], 2)
        self.assertStates(outcome)

    def test_a_case_that_is_not_steady_may_fail(self):
        outcome = self.steady("111 110 000", "1 0 0", failures(1))
        self.assertVerdict(outcome)
        self.assertStates(outcome)

    def test_alpha_needs_three_baseline_trials(self):
        for baseline in ("1 1", "11 11"):
            self.assertRefused(
                self.steady(baseline, "1 1"), "3 graded trials or more", "steady.alpha"
            )
        self.assertVerdict(self.steady("111 111", "1 1"))

    def test_failures_works_with_any_number_of_baseline_trials(self):
        for baseline in ("1 1", "11 11", "11111 11111"):
            outcome = self.steady(baseline, "1 0", failures(3))
            self.assertCounts(outcome, steady=2, failures=3)
            self.assertStates(outcome, suspects=["c1"])

    def test_only_the_baseline_trials_that_ran_count(self):
        outcome = self.steady("111e 11ee 10ee eeee 1111 1111", "0 0 0 0 1 1")
        self.assertCounts(outcome, steady=3, flaky=1)
        self.assertStates(outcome, suspects=["c0"])

    def test_under_failures_one_trial_that_ran_is_enough(self):
        self.assertStates(self.steady("1ee 111", "0 1", failures(2)), suspects=["c0"])

    def test_a_waived_case_is_neither_steady_nor_flaky(self):
        rules = ALPHA + WAIVER.format("c0", "2027-01-15") + WAIVER.format("c1", "2027-01-15")
        outcome = self.steady("111 110 111", "0 0 1", rules)
        self.assertVerdict(outcome)
        self.assertCounts(outcome, steady=1, flaky=0, failures=4)
        self.assertTrue(outcome.report["gate"]["rests_on_waivers"])

    def test_an_expired_waiver_leaves_its_case_guarded(self):
        outcome = self.steady("111 111", "0 1", ALPHA + WAIVER.format("c0", "2027-01-14"))
        self.assertVerdict(outcome, "steady")

    def test_a_new_case_is_not_steady(self):
        outcome = self.steady("111", "1 0", ALPHA + "[cases]\nmax_new = 1")
        self.assertVerdict(outcome)
        self.assertCounts(outcome, steady=1, flaky=0)

    # --- Broken, suspect and cleared ---

    def test_a_case_is_a_suspect_until_it_has_enough_failures(self):
        for marks, state in (("00", "suspects"), ("000", "broken"), ("0000", "broken")):
            with self.subTest(marks):
                outcome = self.steady("111", marks, failures(3))
                self.assertVerdict(outcome, "steady")
                self.assertStates(outcome, **{state: ["c0"]})
                self.assertEqual(outcome.rule("steady")["cases"], ["c0"])

    def test_one_pass_among_the_candidates_trials_clears_a_case(self):
        outcome = self.steady("111 111 111", "0001 1000 1111", failures(2))
        self.assertVerdict(outcome)
        self.assertStates(outcome, cleared=["c0", "c1"])

    def test_an_error_in_the_candidate_is_a_failure(self):
        self.assertStates(self.steady("111 111", "e0 11", failures(2)), broken=["c0"])

    def test_no_improvement_makes_up_for_a_broken_case(self):
        outcome = self.steady("111 000 000", "0 1 1", "[steady]\nfailures = 1")
        self.assertVerdict(outcome, "steady")

    # --- How many failures ---

    def test_the_failures_needed_follow_the_numbers_of_trials_and_flaky_cases(self):
        table = {3: (4, 8, 13, 17, 31, 53), 5: (2, 4, 5, 6, 8, 11), 10: (2, 3, 3, 4, 5, 6)}
        for trials, row in table.items():
            for flaky, k in zip((0, 5, 15, 30, 100, 300), row, strict=True):
                with self.subTest(trials=trials, flaky=flaky):
                    baseline = " ".join(["1" * trials] + ["1" * (trials - 1) + "0"] * flaky)
                    outcome = self.steady(baseline, "1 " * (flaky + 1))
                    self.assertCounts(outcome, failures=k, flaky=flaky)

    def test_the_failures_needed_change_exactly_at_alpha(self):
        # At n = 3 the fraction is p^2 (1-p)^(k-1) / 3. For k = 3 it peaks at 1/48 = 0.020833.
        for alpha, k in ((0.02084, 3), (0.02083, 4), (0.34, 1), (0.33, 2)):
            self.assertCounts(self.steady("111", "1", f"[steady]\nalpha = {alpha}"), failures=k)
        # For k = 1 it nears 1/n, so an alpha of exactly that is enough.
        self.assertCounts(self.steady("11111", "1", "[steady]\nalpha = 0.2"), failures=1)

    def test_a_case_that_lost_baseline_trials_needs_more_failures(self):
        outcome = self.steady("11111 111ee", "00 00")  # k is 2 at five trials, and 4 at three
        self.assertCounts(outcome, failures=2)
        self.assertStates(outcome, broken=["c0"], suspects=["c1"])
        self.assertEqual(outcome.report["gate"]["steady"]["cases"]["c1"]["needed"], 2)

    # --- suspects.txt ---

    def test_suspects_are_listed_while_reruns_could_give_a_pass(self):
        outcome = self.steady("111 111 110 111", "0 1 0 0")
        self.assertEqual(self.suspects_file(outcome), "c0\nc3\n")

    def test_no_list_is_written_when_reruns_could_change_nothing(self):
        situations = {
            "a PASS": ("111 111", "1 1", ALPHA),
            "a broken case": ("11111 111ee", "00 00", ALPHA),
            "a drop": ("111 111", "0 1", "[steady]\nalpha = 0.02"),
            "a critical suspect": ("111 111", "0 1", ALPHA + '[critical]\nids = ["c0"]'),
        }
        for name, situation in situations.items():
            with self.subTest(name):
                outcome = self.steady(*situation)
                self.assertEqual(outcome.code, 0 if name == "a PASS" else 1)
                self.assertIsNone(self.suspects_file(outcome))
                self.assertNotIn("suspects.txt", outcome.out + outcome.text("md"))

    # --- What people read ---

    def test_the_console_and_the_markdown_tell_the_states_apart(self):
        reruns = attempts(c0="0"), attempts(c0="0", c2="1")
        outcome = self.steady("111 111 111 111 101", "0 0 0 1 0", failures(3), *reruns)
        for text in (outcome.out, outcome.text("md")):
            self.assertIn("4 steady, where 3 failures in a row block; 1 too flaky", text)
            self.assertIn("broke: `c0` (✗✗✗).", text)  # c1 is only a suspect
            self.assertIn("1 known to be flaky; 1 that passed in a later trial", text)
            self.assertNotIn("suspects.txt", text)
        self.assertEqual(outcome.rule("steady")["cases"], ["c0", "c1"])

    def test_a_suspect_comes_with_what_to_run_next(self):
        outcome = self.steady("111 111", "0 1")
        for text in (outcome.out, outcome.text("md"), outcome.text("html")):
            self.assertIn("suspects.txt", text)
            self.assertIn("--rerun FILE", text)

    def test_a_pass_counts_the_cases_that_were_cleared(self):
        outcome = self.steady("111 111", "0 1", ALPHA, attempts(c0="1"))
        for text in (outcome.out, outcome.text("md")):
            self.assertIn("1 that passed in a later trial", text)
            self.assertNotIn("c0", text)

    def test_a_suspect_is_reported_in_chinese(self):
        outcome = self.steady("111 111", "0 1", flags=["--lang", "zh"])
        self.assertIn("有待重跑确认：`c0`（✗，最多再重跑 3 次）", outcome.out)

    def test_a_notice_says_that_the_drop_rule_still_blocks_on_noise(self):
        alone = self.steady("111 110", "1 0", "[steady]\nalpha = 0.02")
        self.assertVerdict(alone, "overall.max_drop")
        self.assertIn("steady_without_alpha", alone.notices)
        both = self.steady("111 110", "1 0", "[steady]\nalpha = 0.02\n[overall]\nalpha = 0.03")
        self.assertVerdict(both)
        self.assertNotIn("steady_without_alpha", both.notices)


class SteadyRuleInRows(SteadyRule):
    rows = True


class SteadySection(SteadyTest):
    def test_the_steady_section_takes_exactly_one_key(self):
        for keys in ("", "alpha = 0.02\nfailures = 3"):
            self.assertRefused(self.steady("111", "1", f"[steady]\n{keys}"), "exactly one of")

    def test_values_out_of_range_are_refused(self):
        for key, values in {"alpha": (0, 1, "nan"), "failures": (0, -1, 1.5, "true")}.items():
            for value in values:
                outcome = self.steady("111", "1", f"[steady]\n{key} = {value}")
                self.assertRefused(outcome, f"steady.{key}")

    def test_a_pass_says_when_the_rule_guards_no_case(self):
        self.assertIn("`[steady]` cannot block", self.steady("110", "1").out)
        self.assertNotIn("`[steady]` cannot block", self.steady("111", "1").out)

    def test_a_broken_case_is_not_also_called_noise(self):
        self.assertNotIn("could be noise", self.steady("111 111", "0 1", failures(1)).out)
        self.assertIn("could be noise", self.steady("111 111", "0 1", failures(2)).out)

    def test_without_the_steady_section_the_report_has_no_steady_key(self):
        outcome = self.steady("111", "0", None)
        self.assertNotIn("steady", outcome.report["gate"])
        self.assertIsNone(self.suspects_file(outcome))


class CaseIds(SteadyTest):
    def test_an_id_with_a_line_break_is_listed_as_a_json_string(self):
        ids = {"c0": {"id": "two\nlines"}, "c1": {"id": "退款 1"}, "c2": {"id": '"quoted"'}}
        old, new = run("111 111 111", "old", **ids), run("000", "new", **ids)
        listed = self.suspects_file(self.gate(suite(3, **ids), old, new, ALPHA))
        self.assertEqual(
            listed.split("\n"), [r'"two\nlines"', "退款 1", json.dumps('"quoted"'), ""]
        )

    def test_an_edited_case_is_not_steady(self):
        old = run("111 111", "old", c0={"fingerprint": "a"})
        new = run("01", "new", c0={"fingerprint": "b"})
        outcome = self.gate(suite(2), old, new, ALPHA + "[cases]\nmax_new = 1")
        self.assertVerdict(outcome)
        self.assertCounts(outcome, steady=1)
