"""The check blocks the change that did the harm: retries, edits, and the limits of the label."""

from action_support import BASELINE, BRANCH, CANDIDATE, LABEL, RULES, SUITE, TeamTest
from command_support import STEADY, CommandTest, app, rules
from support import run, suite

RETRIES = "[cases]\nretries = 2\n"
FIRST_IS_CRITICAL = '[critical]\nids = ["c0"]\n'
SAFETY = '[critical]\nslices = ["safety"]\n'
MAY_CHANGE = "[overall]\nmax_regressions = 0\n[cases]\nmay_change = true\n"
WAIVER = '[[waivers]]\nid = "c0"\nreason = "being fixed"\nexpires = 2099-01-01\n'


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
        step = self.expect("error", self.propose(app("e1 e1 1 1")))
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


class CommittedBaseline(TeamTest):
    def test_a_labelled_regression_gets_the_retries_of_its_critical_case(self):
        self.adopt("1111", FIRST_IS_CRITICAL + RETRIES)
        request = self.propose({CANDIDATE: run("e110"), "again.json": run("1")}, [LABEL])
        self.expect("accepted", request, accept_label=LABEL, rerun='cp again.json "$EVAL_OUT"')

    def test_a_short_run_is_not_excused_by_committing_it_as_the_baseline(self):
        whole, short = "id,passed\na,true\nb,true\n", "id,passed\na,true\n"
        self.push({RULES: "[overall]\nmax_drop = 0", BASELINE: whole, CANDIDATE: whole})
        request = self.propose({BASELINE: short, CANDIDATE: short}, [LABEL])
        self.expect("error", request, "1 of the baseline's 2", suite="", accept_label=LABEL)


class Edits(TeamTest):
    def inputs(self):
        return {
            "rules": RULES,
            "candidate": "out.csv",
            "baseline_branch": BRANCH,
            "accept_label": LABEL,
        }

    def results(self, marks, first="What is the captial?"):
        questions = [first, *(f"Question {number}?" for number in range(1, len(marks)))]
        rows = [f"c{n},{questions[n]},{mark == '1'}\n" for n, mark in enumerate(marks)]
        return {"out.csv": "id,question,passed\n" + "".join(rows)}

    def setUp(self):
        super().setUp()
        self.expect("recorded", self.push({RULES: MAY_CHANGE} | self.results("111111")))

    def test_a_typo_is_fixed_with_no_label_and_hides_no_broken_case(self):
        fixed = "What is the capital?"
        self.expect("pass", self.propose(self.results("111111", fixed)), "captial", "capital")
        step = self.expect("blocked", self.propose(self.results("100011", fixed)))
        self.assertEqual(step.report["changes"]["regressed"], 3)

    def test_a_change_retires_a_case_with_no_label_only_under_may_change(self):
        retiring = {RULES: MAY_CHANGE + 'retired = ["c5"]'}
        self.expect("error", self.propose(self.results("11111")), "`c5`")
        self.expect("blocked", self.propose(self.results("11110") | retiring))
        step = self.expect("pass", self.propose(self.results("11111") | retiring), "`c5`")
        self.assertEqual(step.report["gate"]["retired"], ["c5"])
        self.expect("recorded", self.merge())
        self.expect("recorded", self.push({RULES: "[overall]\nmax_drop = 0"}))
        own = {RULES: MAY_CHANGE + 'retired = ["c4"]'}
        self.expect("error", self.propose(self.results("1111") | own), "`c4`")


class Label(CommandTest):
    def labelled(self, verdict, files, *fragments):
        return self.expect(verdict, self.propose(files, [LABEL]), *fragments)

    def test_a_critical_case_that_moves_to_another_category_must_still_pass(self):
        self.recorded("safety:1 safety:1 chat:1", SAFETY)
        moved = app("chat:0 safety:1 chat:1")
        self.assertNotIn(LABEL, self.expect("blocked", self.propose(moved)).summary)
        step = self.labelled("blocked", moved)
        self.assertEqual(step.report["gate"]["critical_failures"], ["c0"])
        self.expect("pass", self.propose(app("chat:1 safety:1 chat:1")), "No longer critical")

    def test_a_critical_case_must_run_though_another_takes_its_place(self):
        self.recorded("safety:1 chat:1 safety:1", SAFETY)
        renamed = rules(
            SAFETY, command='printf "id,category,passed\\n$(cat app/rows)" > "$EVAL_OUT"'
        )
        rows = {"app/rows": "c0,safety,true\nc1,chat,true\nc3,chat,true\n"}
        self.labelled("error", renamed | rows, "Critical cases did not run: `c2`")

    def test_the_rules_may_unmark_waive_or_retire_a_critical_case_which_is_then_named(self):
        self.recorded("safety:1 chat:1 safety:1", SAFETY)
        changes = [
            ("c0", app("safety:0 chat:1 safety:1") | rules('[critical]\nids = ["c2"]')),
            ("c0", app("safety:0 chat:1 safety:1") | rules(SAFETY + WAIVER)),
            ("c2", app("safety:1 chat:1") | rules(SAFETY + '[cases]\nretired = ["c2"]')),
        ]
        for case_id, files in changes:
            step = self.labelled("accepted", files)
            self.assertRegex(step.summary, rf"No longer critical[^`]*`{case_id}`\.?\n")

    def test_so_may_the_suite_file(self):
        self.push({SUITE: suite(3, c0={"critical": True}, c2={"critical": True})})
        self.recorded(suite=SUITE)
        step = self.labelled("accepted", app("0 1") | {SUITE: suite(2)})
        self.assertRegex(step.summary, r"No longer critical[^`]*`c0`, `c2`")

    def test_a_category_that_is_renamed_without_its_rule_locks_nobody_out(self):
        self.recorded("safety:1 chat:1", SAFETY)
        self.labelled("error", app("security:1 chat:1"), "`safety`")

    def test_a_script_that_crashes_halfway_is_not_accepted(self):
        self.recorded("1 1 1 1")
        self.assertNotIn(LABEL, self.expect("error", self.propose(app("1 1 x 1"))).summary)
        self.labelled("error", app("1 1 x 1"), "2 of the baseline's 4", "`c2`, `c3`")
        self.refused("The run is short", "check", "--accept")

    def test_only_a_retired_case_that_the_baseline_has_shortens_a_run(self):
        self.recorded("1 1 1 1")
        retiring = rules('[cases]\nretired = ["c3", "long-gone"]')
        self.labelled("accepted", app("1 1 1") | retiring)
        self.labelled("error", app("1 1 x") | retiring, "2 of the baseline's 3")

    def test_broken_rules_in_the_base_excuse_no_short_run_or_moved_case(self):
        self.recorded("safety:1 safety:1 chat:1", SAFETY)
        self.push(rules(SAFETY + "[overall]\nmax_dorp = 0"))
        self.labelled("error", rules(SAFETY) | app("safety:1 safety:1 x"), "is short")
        self.labelled("blocked", rules(SAFETY) | app("chat:0 safety:1 chat:1"))

    def test_a_baseline_branch_that_is_out_of_reach_is_not_excused(self):
        self.recorded()
        request = self.propose(app("1 x"), [LABEL])
        workspace = self.check_out(request, depth=2)
        self.origin.rename(self.home / "moved")
        self.expect("error", request, "could not be read", workspace=workspace)
