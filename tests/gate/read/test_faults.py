"""Regression tests: an earlier release gave a wrong result for each folder of tests/faults."""

import re

from support import ROOT, GateTest

FAULTS = ROOT / "tests" / "faults"
DROP = "overall.max_drop"


class FaultTest(GateTest):
    def fault(self, name, *flags, rules=None):
        """Gate a folder's runs, with its suite and its rules if it has them."""
        files = {path.stem: path for path in (FAULTS / name).iterdir()}
        rules = rules or files.get("rules")
        return self.gate(files.get("suite"), files["baseline"], files["candidate"], rules, *flags)


class UncheckedCases(FaultTest):
    def test_a_baseline_that_skipped_nearly_everything_is_refused(self):
        self.assertRefused(self.fault("mostly-skipped"), "skipped 49 of 50", "max_skip_rate")

    def test_a_named_slice_does_not_inherit_min_cases(self):
        outcome = self.fault("named-slice-min-cases")
        self.assertVerdict(outcome, "slices.max_drop", "slices.min_pass_rate")
        self.assertEqual(outcome.rule("slices.max_drop", "safety")["judged"], 4)

    def test_a_named_slice_with_no_graded_baseline_is_refused(self):
        self.assertRefused(self.fault("named-slice-outage"), "`safety`", "all of its cases")

    def test_a_score_that_the_baseline_has_for_one_case_of_twenty_is_refused(self):
        self.assertRefused(self.fault("score-one-case"), "`judge`", "1 of the 20")

    def test_a_suite_that_never_ran_is_refused_by_name(self):
        self.assertRefused(self.fault("suite-that-never-ran"), "did not finish", "`refunds`")


class ErrorsAndCachedReplies(FaultTest):
    def test_a_judges_outage_is_an_error_and_does_not_hide_a_regression(self):
        for name in ("judge-outage-promptfoo", "judge-outage-deepeval"):
            with self.subTest(name):
                self.assertRefused(self.fault(name), "baseline has errors in 3 of 4")
                self.assertVerdict(self.fault(name, rules="[cases]\nmax_error_rate = 1"), DROP)

    def test_errors_in_the_spans_of_a_trace_are_errors(self):
        self.assertRefused(self.fault("deepeval-span-errors"), "errors in 10 of 10", "429")

    def test_an_error_in_a_flaky_metric_is_ignored(self):
        outcome = self.fault("deepeval-flaky-metric")
        self.assertVerdict(outcome)
        self.assertEqual(outcome.report["overall"]["candidate_passed"], 20)

    def test_cached_replies_do_not_hide_a_slow_one(self):
        outcome = self.fault("cached-latency")
        self.assertVerdict(outcome, "scores.max_worsening")
        latency = outcome.report["scores"]["latency_ms"]
        self.assertEqual(
            [latency[key] for key in ("count", "baseline", "candidate")], [1, 900, 2700]
        )


class Scores(FaultTest):
    def test_a_falling_f1_does_not_pass_under_the_default_pass_mark(self):
        self.assertRefused(self.fault("graded-score"), "`f1` fell", "--pass-at", "max_worsening")
        self.assertVerdict(self.fault("graded-score", "--pass-at=0.5"), DROP)

    def test_rising_toxicity_is_a_regression(self):
        outcome = self.fault("lower-is-better", "--scorer=toxicity", "--pass-at=0.5")
        self.assertVerdict(outcome, DROP)
        self.assertEqual(len(outcome.changed("regressed")), 4)

    def test_a_rising_perplexity_blocks_and_is_never_the_default_score(self):
        outcome = self.fault("lm-eval-perplexity")
        self.assertVerdict(outcome, "scores.max_worsening")
        self.assertEqual(outcome.notices["scorer_chosen"]["scorer"], "acc")
        moved = outcome.report["scores"]["perplexity"]
        self.assertEqual((round(moved["baseline"], 1), round(moved["candidate"], 1)), (1.1, 2.5))

    def test_equal_totals_made_of_thirds_are_equal(self):
        self.assertVerdict(self.fault("thirds"))

    def test_the_deciding_one_of_two_uses_of_a_scorer_is_compared(self):
        self.assertRefused(self.fault("inspect-same-scorer-twice"), "`grader`", "lenient", "strict")


class CaseIdentity(FaultTest):
    def test_an_inserted_row_is_one_added_case(self):
        outcome = self.fault("row-numbers")
        self.assertVerdict(outcome, DROP)
        self.assertEqual(outcome.changed("new"), ["Is there a cafe?"])
        self.assertEqual(outcome.changed("regressed"), ["Can I bring a dog?", "Where is the lift?"])

    def test_shuffled_choices_are_the_same_cases(self):
        outcome = self.fault("shuffled-choices")
        self.assertVerdict(outcome, DROP)
        self.assertEqual(outcome.changed("regressed"), ["s2", "s3"])

    def test_the_same_letter_after_a_shuffle_is_not_blamed_on_the_grader(self):
        self.assertNotIn("same_output_new_label", self.fault("shuffled-choices").notices)

    def trials(self, outcome):
        self.assertVerdict(outcome)
        return [len(case["candidate"].get("trials", [1])) for case in outcome.report["cases"]]

    def test_repeats_of_a_list_var_are_two_cases_of_two_trials(self):
        self.assertEqual(self.trials(self.fault("promptfoo-repeat-list-vars")), [2, 2])

    def test_one_test_may_ask_for_its_own_repeats(self):
        self.assertEqual(sorted(self.trials(self.fault("promptfoo-per-test-repeat"))), [1, 3])

    def test_a_var_that_is_new_on_each_run_is_refused_by_name(self):
        self.assertRefused(
            self.fault("promptfoo-uuid-var"), "`conversationId`", "--field input=NAME"
        )

    def test_a_var_that_is_new_on_each_run_is_ignored_if_input_names_the_others(self):
        outcome = self.fault("promptfoo-uuid-var", rules='[fields]\ninput = "q"')
        self.assertVerdict(outcome)
        self.assertEqual(outcome.changed("unchanged"), ["hours", "refund"])

    def test_a_file_var_gets_a_notice(self):
        self.assertEqual(self.fault("promptfoo-file-var").notices["file_vars"]["names"], ["q"])


class NamesInRules(FaultTest):
    def test_a_critical_slice_covers_its_other_spelling(self):
        outcome = self.fault("slice-spelt-twice")
        self.assertVerdict(outcome, "critical")
        self.assertEqual(outcome.report["gate"]["critical_failures"], ["b"])

    def test_a_category_in_deepevals_metadata_is_a_slice(self):
        outcome = self.fault("deepeval-metadata-slices")
        self.assertVerdict(outcome, "slices.max_drop")
        self.assertIs(outcome.rule("slices.max_drop", "refund")["passed"], False)

    def test_a_waiver_whose_case_is_gone_is_a_notice(self):
        outcome = self.fault("spent-waiver")
        self.assertVerdict(outcome)
        self.assertEqual(outcome.notices["unused_waiver"]["ids"], ["gone"])


class Reports(FaultTest):
    def test_a_pass_says_that_the_new_cases_fail(self):
        outcome = self.fault("new-cases-fail")
        self.assertVerdict(outcome)
        self.assertIn("2, not in the totals; 2 failing", outcome.out)

    def test_an_answer_of_260_backticks_stays_in_its_code_block(self):
        markdown = self.fault("long-fence").text("md")
        ((fence, body),) = re.findall(r"(?ms)^(`{3,})text\n(.*?)^\1$", markdown)
        self.assertLess(len(fence), 255)  # GitHub reads no longer fence
        self.assertNotIn(fence, body)
        self.assertIn("@someone ![pic](pic.png)", body)
