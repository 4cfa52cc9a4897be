"""Running errors and suspects again."""

from action_support import (
    BASELINE,
    CANDIDATE,
    LABEL,
    RULES,
    TOKEN,
    TeamTest,
)
from command_support import STEADY, CommandTest, app, rules
from support import run

from with_git.shared import CONFLICT, FIRST_IS_CRITICAL, RETRIES


class Errors(CommandTest):
    def test_one_503_on_a_critical_case_blocks_nothing_with_or_without_the_label(self):
        self.recorded("1 1 1 1", FIRST_IS_CRITICAL + RETRIES)
        for verdict, labels in (("pass", []), ("accepted", [LABEL])):
            step = self.expect(verdict, self.propose(app("ee1 1 1 1"), labels))
            self.assertEqual(self.calls, ["all", "c0", "c0"])
            self.assertEqual(step.report["gate"]["retried_errors"], 1)

    def test_a_retry_that_is_graded_as_wrong_is_the_last(self):
        self.recorded("1 1 1 1", FIRST_IS_CRITICAL + RETRIES)
        for labels in ([], [LABEL]):
            self.expect("blocked", self.propose(app("e01 1 1 1"), labels))
            self.assertEqual(self.calls, ["all", "c0"])

    def test_an_outage_is_retried_or_else_named_and_the_label_is_not_advised(self):
        self.recorded("1 " * 40, "[overall]\nmax_drop = 0.02\n" + RETRIES)
        self.expect("pass", self.propose(app("e1 e1" + " 1" * 38)))
        self.assertEqual(self.calls, ["all", "c0 c1"])
        step = self.expect("blocked", self.propose(app("e e" + " 1" * 38)), "Only errors block")
        self.assertEqual(len(self.calls), 3)
        self.assertNotIn(LABEL, step.summary)
        self.assertNotIn("--accept", self.cli("BLOCKED", "check").out)

    def test_an_error_is_retried_and_then_confirmed_as_a_suspect(self):
        self.recorded("1 1 1 1", STEADY + RETRIES, baseline_runs=3)
        self.expect("pass", self.propose(app("e0e1 1 1 1")))
        self.assertEqual(self.calls, ["all", "c0", "c0", "c0"])

    def test_a_change_that_crashes_half_of_the_time_is_not_retried_into_a_pass(self):
        self.recorded("1 1 1 1", RETRIES)
        request = self.propose(app("e1 e1 1 1"))
        step = self.expect("error", request, "run the check again", "the ruleset's bypass")
        self.assertEqual(self.calls, ["all"])
        self.assertNotIn(LABEL, step.summary)

    def test_a_case_that_only_the_change_makes_critical_is_retried_under_its_own_rules(self):
        loose = "[overall]\nmax_drop = 0.5\n"
        self.recorded("1 1 1 1", loose)
        stricter = rules(loose + FIRST_IS_CRITICAL + RETRIES)
        self.expect("pass", self.propose(app("e1 1 1 1") | stricter))
        self.assertEqual(self.calls, ["all", "c0"])

    def test_a_change_cannot_give_itself_retries(self):
        self.recorded("1 1 1 1")
        self.expect("blocked", self.propose(app("e1 1 1 1") | rules(RETRIES)))
        self.assertEqual(self.calls, ["all"])


class Reruns(TeamTest):
    """c0 and c1 are steady. The pull request fails c1 once, and three failures make it broken."""

    def setUp(self):
        super().setUp()
        self.adopt("111 111", "[overall]\nmax_drop = 0.5\n[steady]\nfailures = 3")
        self.push({"passes.json": run("11"), "fails.json": run("10")})
        self.request = self.propose({CANDIDATE: run("10")})
        self.calls = self.home / "calls"

    def rerun(self, verdict, command, *fragments, **options):
        logged = f'cat "$EVAL_SUSPECTS" >> {self.calls}\n{command}'
        return self.expect(verdict, self.request, *fragments, rerun=logged, **options)

    def suspects(self):
        """Those of each round."""
        return self.calls.read_text().split()

    def test_one_pass_clears_a_suspect(self):
        self.expect("blocked", self.request, "Set the input `rerun`")
        step = self.rerun("pass", 'cp passes.json "$EVAL_OUT"')
        self.assertEqual(step.report["gate"]["steady"]["cleared"], ["c1"])
        self.assertEqual(self.suspects(), ["c1"])

    def test_rounds_go_on_until_the_case_is_broken(self):
        step = self.rerun("blocked", 'cp fails.json "$EVAL_OUT"')
        self.assertEqual(step.report["gate"]["steady"]["broken"], ["c1"])
        self.assertEqual(self.suspects(), ["c1", "c1"])

    def test_a_round_that_adds_no_attempt_is_the_last(self):
        other = self.write(self.home / "other.json", run("1"))
        step = self.rerun("blocked", f'cp {other} "$EVAL_OUT"', "added no new trial")
        self.assertEqual(step.report["gate"]["steady"]["suspects"], ["c1"])
        self.assertEqual(self.suspects(), ["c1"])

    def test_a_command_that_fails_leaves_the_suspects_unconfirmed(self):
        self.rerun("blocked", 'cp passes.json "$EVAL_OUT"; exit 3', "exited with 3")
        self.rerun("blocked", "true", "did not write")

    def test_a_refused_file_is_an_error(self):
        step = self.rerun("error", 'echo "{" > "$EVAL_OUT"', "[rerun 1]", "cut short")
        self.assertNotIn("base's files", step.summary)

    def test_a_command_that_overwrites_the_candidate_changes_no_total(self):
        step = self.rerun("pass", f'cp passes.json {CANDIDATE}; cp {CANDIDATE} "$EVAL_OUT"')
        self.assertEqual(step.report["overall"]["candidate_passed"], 1)

    def test_the_command_gets_the_file_name_but_not_the_token_or_the_outputs(self):
        command = f'env > {self.home}/env; echo extra=1 >> "$GITHUB_OUTPUT"'
        step = self.rerun("blocked", command, token=TOKEN)
        variables = (self.home / "env").read_text()
        self.assertRegex(variables, rf"(?m)^EVAL_OUT=.*/{CANDIDATE}$")
        self.assertNotIn(TOKEN, variables)
        self.assertNotIn("extra", step.outputs)

    def test_the_command_reaches_bash_in_a_file_with_its_backslashes(self):
        self.rerun("blocked", f"test -f \"$0\" && printf %s 'a\\\\b' > {self.home}/seen")
        self.assertEqual((self.home / "seen").read_text(), "a\\\\b")

    def test_a_copy_of_the_baseline_is_refused(self):
        self.rerun("error", f'cp "{BASELINE}" "$EVAL_OUT"', "[rerun 1]")

    def test_the_preview_counts_the_reruns_too(self):
        rules = "[overall]\nmax_drop = 0.5\n[steady]\nfailures = 4"
        self.request = self.propose({CANDIDATE: run("10"), RULES: rules})
        self.rerun("pass", 'cp passes.json "$EVAL_OUT"', "It would then pass.")

    def test_only_a_confirmed_loss_under_the_label_calls_for_a_new_baseline(self):
        self.request = self.propose({CANDIDATE: run("10")}, [LABEL])
        step = self.rerun("accepted", "true", accept_label=LABEL)
        self.assertNotIn("Commit a new baseline", step.summary)
        fails = 'cp fails.json "$EVAL_OUT"'
        self.rerun("accepted", fails, "Commit a new baseline", accept_label=LABEL)

    def test_nothing_is_rerun_where_it_could_not_change_the_verdict(self):
        self.request = self.propose({CANDIDATE: run("10"), RULES: CONFLICT})
        self.rerun("error", "true", "TOML")
        self.request = self.propose({CANDIDATE: run("00")})
        self.rerun("blocked", "true")
        self.assertFalse(self.calls.exists())
