"""An errored trial gets more tries, and a block that rests on errors says so."""

from support import run, scored, suite

from gate.steady_support import SteadyTest, attempts, failures

RETRIES = "[cases]\nretries = 2\n"
DROP = "overall.max_drop"


class Native(SteadyTest):
    def retried(self, candidate, *reruns, rules=RETRIES, baseline="1 1 1 1"):
        files = [attempts(c0=marks) for marks in reruns]
        return self.steady(baseline, candidate, rules, *files)

    def test_an_error_is_a_suspect_until_its_tries_are_used(self):
        for reruns, suspects in (((), "c0\n"), (("e",), "c0\n"), (("ee",), None), (("ee1",), None)):
            outcome = self.retried("e 1 1 1", *reruns)
            self.assertVerdict(outcome, DROP)
            self.assertEqual(self.suspects_file(outcome), suspects, reruns)
            self.assertIs(outcome.report["gate"]["rests_on_errors"], True)

    def test_the_first_graded_result_takes_its_place_in_every_rule_and_total(self):
        rules = RETRIES + '[critical]\nids = ["c0"]'
        outcome = self.retried("e 1 1 1", "e", "10", rules=rules)
        self.assertVerdict(outcome)
        report = outcome.report
        self.assertEqual(report["overall"]["candidate_passed"], 4)
        self.assertEqual([report["runs"]["candidate"][key] for key in ("passed", "errors")], [4, 0])
        self.assertEqual([report["gate"][key] for key in ("retried_errors", "reruns_used")], [1, 2])
        self.assertEqual(report["cases"][0]["candidate"]["retries"], 2)
        self.assertRegex(outcome.out, "(?i)retried")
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

    def test_nor_is_one_beside_an_error_hoped_to_pass(self):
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

    def test_errors_come_first_and_then_the_steady_rule(self):
        rules = failures(2) + RETRIES
        self.assertStates(self.retried("e 1 1 1", "0", rules=rules), suspects=["c0"])
        self.assertStates(self.retried("e 1 1 1", "01", rules=rules), cleared=["c0"])
        self.assertStates(self.retried("e 1 1 1", "00", rules=rules), broken=["c0"])
        self.assertEqual(self.suspects_file(self.retried("e 0 1 1", rules=rules)), "c0\nc1\n")
        self.assertEqual(
            self.suspects_file(self.retried("e 1 1 1", rules=failures(1) + RETRIES)), "c0\n"
        )
        self.assertIsNone(self.suspects_file(self.retried("e 0 1 1", rules=failures(1) + RETRIES)))

    def test_an_error_in_a_suspects_rerun_is_no_attempt_up_to_that_number(self):
        rules = failures(2) + RETRIES
        outcome = self.retried("0 1 1 1", "ee", rules=rules)
        self.assertStates(outcome, suspects=["c0"])
        self.assertEqual(outcome.report["gate"]["reruns_used"], 2)
        self.assertStates(self.retried("0 1 1 1", "eee", rules=rules), broken=["c0"])

    def test_the_first_run_may_have_only_a_quarter_of_errors(self):
        self.assertRefused(self.retried("e e 1 1", "1"), "candidate", "limit of 25%")
        self.assertVerdict(self.retried("e e 1 1", rules=RETRIES + "max_error_rate = 0.5"), DROP)
        self.assertVerdict(self.retried("1 1 1 1", baseline="e e 1 1"))

    def test_without_the_key_a_block_still_says_that_it_rests_on_errors(self):
        outcome = self.retried("e 1 1 1", rules=None)
        self.assertIs(outcome.report["gate"]["rests_on_errors"], True)
        self.assertIsNone(self.suspects_file(outcome))
        self.assertRefused(self.retried("e 1 1 1", "1", rules=None), "`[cases] retries`")


class Rows(Native):
    rows = True


class Scores(SteadyTest):
    def test_a_lost_score_is_retried_and_a_worse_one_is_not(self):
        rules = RETRIES + '[scores.s]\nbetter = "lower"\nmax_worsening = 0'
        for other, suspects in ((5, "c0\n"), (6, None)):
            new = scored(None, 5, 5, other, marks="e111")
            outcome = self.gate(suite(4), scored(5, 5, 5, 5), new, rules)
            self.assertEqual((outcome.code, self.suspects_file(outcome)), (1, suspects))
            self.assertIs(outcome.report["gate"]["rests_on_errors"], bool(suspects))

    def test_a_waived_error_is_not_retried(self):
        waiver = '[[waivers]]\nid = "c0"\nreason = "x"\nexpires = 2099-01-01'
        outcome = self.gate(suite(8), run("1" * 8), run("ee111111"), RETRIES + waiver)
        self.assertEqual(self.suspects_file(outcome), "c1\n")
