"""What the label does not excuse."""

from action_support import LABEL, SUITE
from command_support import CommandTest, app, rules
from support import suite

SAFETY = '[critical]\nslices = ["safety"]\n'
WAIVER = '[[waivers]]\nid = "c0"\nreason = "being fixed"\nexpires = 2099-01-01\n'


class Label(CommandTest):
    def labelled(self, verdict, files, *fragments):
        return self.expect(verdict, self.propose(files, [LABEL]), *fragments)

    def test_a_critical_case_that_moves_to_another_category_must_still_pass(self):
        self.recorded("safety:1 safety:1 chat:1", SAFETY)
        moved = app("chat:0 safety:1 chat:1")
        self.expect("blocked", self.propose(moved), f"`{LABEL}` is not enough here")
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

    def test_the_suite_file_may_unmark_a_critical_case(self):
        self.push({SUITE: suite(3, c0={"critical": True}, c2={"critical": True})})
        self.recorded(suite=SUITE)
        step = self.labelled("accepted", app("0 1") | {SUITE: suite(2)})
        self.assertRegex(step.summary, r"No longer critical[^`]*`c0`, `c2`")

    def test_a_category_that_is_renamed_without_its_rule_locks_nobody_out(self):
        self.recorded("safety:1 chat:1", SAFETY)
        self.labelled("error", app("security:1 chat:1"), "`safety`")

    def test_a_script_that_crashes_halfway_is_not_accepted(self):
        self.recorded("1 1 1 1")
        self.expect("error", self.propose(app("1 1 x 1")), "a run that stopped early")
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
