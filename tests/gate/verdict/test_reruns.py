"""Reruns clear or confirm suspects, and replace errored trials."""

import hashlib
import json

from support import lines, run, suite

from gate.steady_support import ALPHA, SteadyTest, attempts, failures
from gate.tool_files import DROP
from gate.verdict_support import RETRIES


class Suspects(SteadyTest):
    def test_one_pass_clears_a_suspect(self):
        outcome = self.steady("111 111", "0 1", ALPHA, attempts(c0="1"))
        self.assertVerdict(outcome)
        self.assertStates(outcome, cleared=["c0"])
        self.assertIsNone(self.suspects_file(outcome))

    def test_failures_in_reruns_add_up_until_the_case_is_broken(self):
        for count, state in ((1, "suspects"), (2, "broken"), (3, "broken")):
            with self.subTest(reruns=count):
                outcome = self.steady("111 111", "0 1", failures(3), *[attempts(c0="0")] * count)
                self.assertVerdict(outcome, "steady")
                self.assertStates(outcome, **{state: ["c0"]})
                self.assertEqual(self.suspects_file(outcome), "c0\n" if count == 1 else None)

    def test_the_report_says_how_many_attempts_are_still_needed(self):
        outcome = self.steady("111 111", "0 0", failures(5), attempts(c0="00"))
        cases = outcome.report["gate"]["steady"]["cases"]
        self.assertEqual({name: case["needed"] for name, case in cases.items()}, {"c0": 2, "c1": 4})

    def test_a_pass_clears_wherever_it_stands_among_the_reruns(self):
        for marks in ("100", "010", "001"):
            reruns = [attempts(c0=mark) for mark in marks]
            self.assertStates(self.steady("111", "0", failures(2), *reruns), cleared=["c0"])

    def test_each_trial_in_a_file_is_an_attempt(self):
        self.assertStates(self.steady("111", "0", failures(3), attempts(c0="00")), broken=["c0"])
        self.assertStates(self.steady("111", "0", failures(3), attempts(c0="01")), cleared=["c0"])

    def test_a_rerun_with_the_candidates_bytes_counts_and_is_pointed_out(self):
        copied = self.steady("111 111", "0 1", failures(2), run("0 1", "new"))
        self.assertStates(copied, broken=["c0"])
        self.assertIn("equal_rerun", copied.notices)
        fresh = self.steady("111 111", "0 1", failures(2), attempts(c0="0"))
        self.assertNotIn("equal_rerun", fresh.notices)

    def test_clearing_one_suspect_leaves_the_other(self):
        outcome = self.steady("111 111", "0 0", ALPHA, attempts(c1="1"))
        self.assertVerdict(outcome, "steady")
        self.assertEqual(self.suspects_file(outcome), "c0\n")

    def test_an_error_is_a_failure_even_if_it_is_the_whole_file(self):
        self.assertStates(self.steady("111", "0", failures(2), attempts(c0="e")), broken=["c0"])

    def test_a_rerun_of_the_whole_suite_counts_only_for_the_suspects(self):
        outcome = self.steady("111 111 110", "0 1 0", failures(2), run("101", "new"))
        self.assertVerdict(outcome)
        self.assertStates(outcome, cleared=["c0"])
        self.assertCounts(outcome, attempts=1)

    def test_a_case_that_the_candidates_own_trials_broke_is_no_suspect(self):
        outcome = self.steady("111", "00", failures(2), attempts(c0="1"))
        self.assertVerdict(outcome, "steady")
        self.assertStates(outcome, broken=["c0"])

    def test_reruns_change_no_total_and_no_other_rule(self):
        rules = '[steady]\nfailures = 3\n[critical]\nids = ["c0"]\n'
        rules += "[overall]\nmin_pass_rate = 0.9\nmax_regressions = 0"
        before = self.steady("111 111", "0 1", rules)
        after = self.steady("111 111", "0 1", rules, run("11", "new"))
        self.assertVerdict(
            after,
            "critical",
            "overall.max_drop",
            "overall.min_pass_rate",
            "overall.max_regressions",
        )
        for key in ("overall", "changes", "slices", "statistics", "runs", "cases"):
            self.assertEqual(after.report[key], before.report[key], key)

    def test_reruns_are_hashed_and_shown(self):
        flags = self.rerun_flags(attempts(c0="1"))
        outcome = self.steady("111", "0", flags=flags)
        digest = hashlib.sha256(flags[1].read_bytes()).hexdigest()
        listed = [item for item in outcome.report["inputs"] if item["role"] == "rerun"]
        self.assertEqual([(item["file"], item["sha256"]) for item in listed], [("rerun0", digest)])
        self.assertEqual(outcome.report["input_sha256"]["rerun"], digest)
        self.assertIn(digest, outcome.text("html"))

    def test_the_order_of_the_files_changes_no_byte(self):
        _, first, second = self.rerun_flags(attempts(c0="0"), attempts(c0="1"))
        one = self.steady("111", "0", flags=["--rerun", first, second])
        other = self.steady("111", "0", flags=["--rerun", second, "--rerun", first])
        self.assertEqual(one.text("json"), other.text("json"))

    # --- Refusals ---

    def test_a_rerun_needs_the_steady_rule(self):
        self.assertRefused(self.steady("111", "0", None, attempts(c0="1")), "without `[steady]`")

    def test_one_file_twice_is_refused(self):
        flags = self.rerun_flags(attempts(c0="0"))
        self.assertRefused(self.steady("111", "0", flags=flags + flags), "named twice")

    def test_a_copy_of_the_baseline_is_refused(self):
        outcome = self.steady("111 111", "0 1", ALPHA, run("111 111", "old"))
        self.assertRefused(outcome, "same bytes as a file of the baseline")

    def test_a_case_that_matches_none_is_refused(self):
        outcome = self.steady("111", "0", ALPHA, attempts(c0="1", c9="1"))
        self.assertRefused(outcome, "c9", "matches no case", "rerun0")

    def test_one_trial_twice_in_a_file_is_refused(self):
        twice = attempts(c0="0")
        twice["results"] *= 2
        self.assertRefused(self.steady("111", "0", failures(3), twice), "c0", "rerun0")


class SuspectsInRows(Suspects):
    rows = True


class MatchingNativeReruns(SteadyTest):
    def rerun(self, rerun, **candidate):
        """Gate a rerun of c0, which is a suspect in a candidate with these top-level fields."""
        marked = {"c0": {"fingerprint": "a"}, "c1": {"fingerprint": "b"}}
        old, new = run("111 111", "old", **marked), run("01", "new", **marked) | candidate
        return self.gate(suite(2), old, new, ALPHA, *self.rerun_flags(rerun))

    def test_the_same_fingerprint_and_grader_are_accepted(self):
        rerun = run("1", "new", c0={"fingerprint": "a"}) | {"grader": "strict"}
        self.assertVerdict(self.rerun(rerun, grader="strict"))

    def test_another_fingerprint_is_refused_even_if_another_case_has_it(self):
        for fingerprint in ("edited", "b"):
            outcome = self.rerun(run("1", "new", c0={"fingerprint": fingerprint}))
            self.assertRefused(outcome, "c0", "another fingerprint")

    def test_another_grader_is_refused(self):
        outcome = self.rerun(attempts(c0="1") | {"grader": "lenient"}, grader="strict")
        self.assertRefused(outcome, "grader", "lenient", "strict")

    def test_another_run_is_refused(self):
        self.assertRefused(self.rerun(attempts("old", c0="1")), "`run` `old`", "candidate is `new`")

    def test_another_suite_is_refused(self):
        self.assertRefused(self.rerun(attempts(c0="1") | {"suite": "v2"}), "v2", "v1")

    def test_another_suite_file_is_refused(self):
        self.assertRefused(self.rerun(attempts(c0="1") | {"suite_sha256": "0" * 64}), "0" * 12)

    def test_a_rerun_must_name_its_suite_as_any_run_must(self):
        self.assertRefused(self.rerun(lines({"id": "c0", "passed": True})), '"suite": "v1"')

    def test_the_candidates_own_file_is_no_rerun(self):
        arguments = self.arguments(suite(1), run("111 ", "old"), run("0", "new"), ALPHA)
        candidate = arguments[arguments.index("--candidate") + 1]
        self.assertRefused(self.main(*arguments, "--rerun", candidate), "named twice")

    def test_an_empty_file_is_refused(self):
        self.assertRefused(self.rerun(attempts() | {"results": []}), "rerun0")

    def test_a_reruns_scores_excuse_no_limit(self):
        slow, fast = {"scores": {"ms": 9}}, {"scores": {"ms": 1}}
        rules = ALPHA + '[scores.ms]\nbetter = "lower"\nmax = 5'
        flags = self.rerun_flags(run("1", "new", c0=fast))
        outcome = self.gate(suite(1), run("111 ", "old"), run("0", "new", c0=slow), rules, *flags)
        self.assertVerdict(outcome, "scores.max")
        self.assertEqual(outcome.rule("scores.max", "ms")["observed"], 9)

    def test_the_runs_name_may_be_left_out_on_either_side(self):
        unnamed = lines({"suite": "v1"}, {"id": "c0", "passed": True})
        self.assertVerdict(self.rerun(unnamed))
        new = lines({"suite": "v1"}, {"id": "c0", "passed": False})
        flags = self.rerun_flags(attempts(c0="1"))
        self.assertVerdict(self.gate(suite(1), run("111 ", "old"), new, ALPHA, *flags))

    def test_a_rerun_must_match_a_fingerprint_that_only_the_candidate_has(self):
        new, rerun = (run(mark, "new", c0={"fingerprint": mark}) for mark in "01")
        outcome = self.gate(suite(1), run("111 ", "old"), new, ALPHA, *self.rerun_flags(rerun))
        self.assertRefused(outcome, "another fingerprint")

    def test_another_id_is_matched_by_its_fingerprint(self):
        self.assertVerdict(self.rerun(run("1", "new", c0={"id": "first", "fingerprint": "a"})))


class MatchingRows(SteadyTest):
    RULES = failures(2)

    def rerun(self, old, new, rerun, rules=RULES, *flags):
        return self.gate(None, old, new, rules, *flags, *self.rerun_flags(rerun))

    def flagged(self, rerun):
        head = "id,question,expected,passed\n"
        old, new = (f"{head}a,1+1?,2,{passed}\nb,2+2?,4,true\n" for passed in ("true", "false"))
        return self.rerun(old, new, rerun)

    def test_a_cached_reply_is_no_attempt(self):
        for passed in ("true", "false"):
            outcome = self.flagged(f"id,question,expected,passed,cached\na,1+1?,2,{passed},true\n")
            self.assertStates(outcome, suspects=["a"])
            self.assertCounts(outcome, attempts=0)

    def test_a_skip_or_a_blank_is_a_failure(self):
        for label in ("skipped", "error", ""):
            with self.subTest(label):
                outcome = self.flagged(f"id,question,expected,passed\na,1+1?,2,{label}\n")
                self.assertStates(outcome, broken=["a"])

    def test_another_expected_answer_is_refused(self):
        outcome = self.flagged("id,question,expected,passed\na,1+1?,3,true\n")
        self.assertRefused(outcome, "another fingerprint")

    def test_another_id_is_matched_by_a_fingerprint_that_one_case_has(self):
        outcome = self.flagged("id,question,expected,passed\nfirst,1+1?,2,true\n")
        self.assertStates(outcome, cleared=["a"])

    def test_a_fingerprint_that_two_cases_have_matches_none(self):
        head = "id,question,passed\n"
        old, new = (f"{head}a,Why?,{passed}\nb,Why?,true\n" for passed in ("true", "false"))
        self.assertRefused(self.rerun(old, new, f"{head}c,Why?,true\n"), "matches no case")

    def test_rows_that_are_only_numbered_are_matched_by_their_input(self):
        head = "id,question,passed\n"
        old, new = (f"{head}1,Who?,true\n2,Why?,{passed}\n" for passed in ("true", "false"))
        self.assertStates(self.rerun(old, new, f"{head}1,Why?,true\n"), cleared=["Why?"])
        self.assertStates(self.rerun(old, new, f"{head}2,Who?,true\n"), suspects=["Why?"])

    def test_a_score_grades_a_rerun_as_it_does_the_candidate(self):
        rules = self.RULES + '[scores.f1]\nbetter = "higher"\npass_at = 0.8'
        for f1, state in ((0.81, "cleared"), (0.8, "cleared"), (0.79, "broken"), ("", "broken")):
            with self.subTest(f1):
                old, new = "id,f1\na,0.9\nb,1\n", "id,f1\na,0.1\nb,1\n"
                outcome = self.rerun(old, new, f"id,f1\na,{f1}\n", rules)
                self.assertStates(outcome, **{state: ["a"]})

    def test_the_candidates_selection_applies_to_a_rerun(self):
        both = "id,model,passed\na,old,true\nb,old,true\na,new,false\nb,new,true\n"
        flags = "--baseline-where", "model=old", "--candidate-where", "model=new"
        rerun = "id,model,passed\na,old,true\na,new,false\n"
        self.assertStates(self.rerun(both, both, rerun, self.RULES, *flags), broken=["a"])

    def test_another_format_is_refused(self):
        native = {"suite": "v1", "run": "new", "results": [{"id": "a", "passed": True}]}
        self.assertRefused(self.flagged(json.dumps(native)), "format is `native`")

    def test_a_whole_run_may_hold_an_added_case_under_any_id(self):
        head, rules = "id,question,passed\n", self.RULES + "[cases]\nmax_new = 1"
        old, new = f"{head}a,Who?,true\n", f"{head}a,Who?,false\nb,Why?,true\n"
        for added in ("b", "second"):
            rerun = f"{head}a,Who?,true\n{added},Why?,true\n"
            self.assertVerdict(self.rerun(old, new, rerun, rules))

    def test_an_id_that_another_case_has_gives_way_to_the_fingerprint(self):
        outcome = self.flagged("id,question,expected,passed\nb,1+1?,2,true\n")
        self.assertStates(outcome, cleared=["a"])


class ErroredTrials(SteadyTest):
    def retried(self, candidate, *reruns, rules=RETRIES, baseline="1 1 1 1"):
        files = [attempts(c0=marks) for marks in reruns]
        return self.steady(baseline, candidate, rules, *files)

    def test_an_error_is_a_suspect_until_its_tries_are_used(self):
        for reruns, suspects in (((), "c0\n"), (("e",), "c0\n"), (("ee",), None), (("ee1",), None)):
            outcome = self.retried("e 1 1 1", *reruns)
            self.assertVerdict(outcome, DROP)
            self.assertEqual(self.suspects_file(outcome), suspects, reruns)
            self.assertIs(outcome.report["gate"]["rests_on_errors"], True)

    def test_the_first_graded_rerun_replaces_an_error_in_every_rule_and_total(self):
        rules = RETRIES + '[critical]\nids = ["c0"]'
        outcome = self.retried("e 1 1 1", "e", "10", rules=rules)
        self.assertVerdict(outcome)
        report = outcome.report
        self.assertEqual(report["overall"]["candidate_passed"], 4)
        self.assertEqual([report["runs"]["candidate"][key] for key in ("passed", "errors")], [4, 0])
        self.assertEqual([report["gate"][key] for key in ("retried_errors", "reruns_used")], [1, 2])
        self.assertEqual(report["cases"][0]["candidate"]["retries"], 2)
        self.assertRegex(outcome.out, "that errored at first")
        outcome = self.retried("e 1 1 1", "01", rules=rules)
        self.assertVerdict(outcome, "critical", DROP)
        self.assertIs(outcome.report["gate"]["rests_on_errors"], False)

    def test_reruns_count_in_the_order_given(self):
        flags = self.rerun_flags(attempts(c0="1"), attempts(c0="0"))
        self.assertVerdict(self.steady("1 1 1 1", "e 1 1 1", RETRIES, flags=flags))
        flags[1:] = reversed(flags[1:])
        self.assertVerdict(self.steady("1 1 1 1", "e 1 1 1", RETRIES, flags=flags), DROP)

    def test_a_wrong_answer_is_never_retried(self):
        self.assertVerdict(self.retried("0 1 1 1", "1"), DROP)

    def test_no_rerun_is_asked_for_a_case_with_both_an_error_and_a_wrong_answer(self):
        outcome = self.steady("11 11 11", "0e 11 11", "[cases]\nretries = 2")
        self.assertVerdict(outcome, "overall.max_drop")
        self.assertIsNone(self.suspects_file(outcome))

    def test_each_result_serves_one_trial(self):
        outcome = self.retried("ee 11 11 11", "1")
        self.assertEqual((outcome.code, self.suspects_file(outcome)), (1, "c0\n"))
        self.assertVerdict(self.retried("ee 11 11 11", "e1e1"))

    def test_nothing_is_retried_if_that_could_not_help_or_is_not_needed(self):
        for candidate, baseline, code in (("e 0 1 1", "1 1 1 1", 1), ("e 1 1 1", "0 1 1 1", 0)):
            outcome = self.retried(candidate, baseline=baseline)
            self.assertEqual((outcome.code, self.suspects_file(outcome)), (code, None))
            self.assertIs(outcome.report["gate"]["rests_on_errors"], False)

    def test_an_error_on_a_case_that_failed_before_is_retried_but_excuses_no_regression(self):
        outcome = self.retried("e 0 1 1", baseline="0 1 1 1")
        self.assertEqual(self.suspects_file(outcome), "c0\n")
        self.assertIs(outcome.report["gate"]["rests_on_errors"], False)

    def test_a_rerun_replaces_an_error_before_it_counts_for_the_steady_rule(self):
        rules = failures(2) + RETRIES
        self.assertStates(self.retried("e 1 1 1", "0", rules=rules), suspects=["c0"])
        self.assertStates(self.retried("e 1 1 1", "01", rules=rules), cleared=["c0"])
        self.assertStates(self.retried("e 1 1 1", "00", rules=rules), broken=["c0"])
        self.assertEqual(self.suspects_file(self.retried("e 0 1 1", rules=rules)), "c0\nc1\n")
        self.assertEqual(
            self.suspects_file(self.retried("e 1 1 1", rules=failures(1) + RETRIES)), "c0\n"
        )
        self.assertIsNone(self.suspects_file(self.retried("e 0 1 1", rules=failures(1) + RETRIES)))

    def test_up_to_retries_errors_in_a_suspects_reruns_are_not_failures(self):
        rules = failures(2) + RETRIES
        outcome = self.retried("0 1 1 1", "ee", rules=rules)
        self.assertStates(outcome, suspects=["c0"])
        self.assertEqual(outcome.report["gate"]["reruns_used"], 2)
        self.assertStates(self.retried("0 1 1 1", "eee", rules=rules), broken=["c0"])

    def test_with_retries_at_most_a_quarter_of_the_candidate_may_error(self):
        self.assertRefused(self.retried("e e 1 1", "1"), "candidate", "limit of 25%")
        self.assertVerdict(self.retried("e e 1 1", rules=RETRIES + "max_error_rate = 0.5"), DROP)
        self.assertVerdict(self.retried("1 1 1 1", baseline="e e 1 1"))

    def test_without_retries_a_block_still_says_that_it_rests_on_errors(self):
        outcome = self.retried("e 1 1 1", rules=None)
        self.assertIs(outcome.report["gate"]["rests_on_errors"], True)
        self.assertIsNone(self.suspects_file(outcome))
        self.assertRefused(self.retried("e 1 1 1", "1", rules=None), "`[cases] retries`")


class ErroredTrialsInRows(ErroredTrials):
    rows = True
