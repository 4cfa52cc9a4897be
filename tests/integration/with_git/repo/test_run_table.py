"""The [run] table under the action."""

from action_support import BRANCH, LABEL, RULES, SUITE, TOKEN
from command_support import APP, COMMAND, STEADY, CommandTest, app, rules
from support import suite


class Action(CommandTest):
    def test_the_rules_are_the_only_input(self):
        self.expect("recorded", self.set_up_app("1 1 10", STEADY, baseline_runs=5))
        self.assertEqual(self.calls, ["all"] * 5)
        self.expect("pass", self.propose(app("1 01 0")))
        self.assertEqual(self.calls, ["all", "c1"])
        self.expect("blocked", self.propose(app("1 0 1")), f"add the label `{LABEL}`")
        self.expect("accepted", self.propose(app("1 0 1"), [LABEL]))

    def test_an_input_wins_over_the_table(self):
        pushed = self.set_up_app("1 1", STEADY, name="bot", baseline_branch="runs")
        inputs = {"artifact_name": "mine", "baseline_branch": BRANCH, "accept_label": "fine"}
        self.assertEqual(self.expect("recorded", pushed, **inputs).outputs["name"], "mine")
        self.assertIn("runs/mine/main/history.jsonl", self.stored())
        passes = 'printf "id,passed\\nc1,true\\n" > "$EVAL_OUT"'
        self.expect("pass", self.propose(app("1 0")), rerun=passes, **inputs)
        self.assertEqual(self.calls, ["all"])
        self.expect("blocked", self.propose(app("1 0"), [LABEL]), **inputs)

    def test_with_a_candidate_it_runs_only_reruns_and_never_skips(self):
        self.push({"made.csv": "id,passed\nc0,true\nc1,false\n"})
        self.recorded("1 1", STEADY)
        self.expect("pass", self.propose({}), candidate="made.csv")
        self.assertEqual(self.calls, ["c1"])
        self.expect("recorded", self.push(), candidate="made.csv")
        self.assertEqual(self.calls, [])

    def test_a_change_brings_its_own_command_but_cannot_choose_its_baseline(self):
        self.recorded("1 0", name="weak")
        self.recorded("1 1", name="bot")
        own = {"command": f"echo own; {COMMAND}"}
        for keys in ({"name": "weak"}, {"name": "bot", "baseline_branch": "other"}):
            request = self.propose(app("1 0") | rules(**own, **keys))
            for switch in ("true", "false"):
                step = self.expect("blocked", request, from_base=switch)
                self.assertEqual(step.outputs["name"], "bot")
                self.assertIn("[run 1/1] own", step.log)

    def test_broken_rules_are_an_error_under_the_bases_name_and_can_be_mended(self):
        self.recorded(name="bot")
        step = self.expect("error", self.propose({RULES: "[run"}), "TOML")
        self.assertEqual(step.outputs["name"], "bot")
        self.expect("error", self.propose({RULES: "[overall]"}), "`[run]`")
        self.push(rules("[overall]\nmax_dorp = 0", name="bot"))
        self.expect("accepted", self.propose(rules(name="bot"), [LABEL]), "max_dorp")

    def test_a_case_stays_critical_when_the_table_moves_or_drops_the_suite(self):
        loose = "[overall]\nmax_drop = 0.5"
        self.push({SUITE: suite(2, c1={"critical": True}), "evals/other.json": suite(2)})
        self.recorded("1 1", loose, suite=SUITE)
        for path in ("evals/other.json", None):
            step = self.expect("blocked", self.propose(app("1 0") | rules(loose, suite=path)))
            self.assertEqual(step.report["gate"]["critical_failures"], ["c1"])

    def test_paths_start_from_the_root_of_a_checkout_in_a_folder(self):
        self.push({SUITE: suite(3)})
        self.recorded(suite=SUITE)
        request = self.propose(app("1 0 1"))
        workspace = self.folder()
        self.check_out(request, workspace / "code")
        self.expect("blocked", request, workspace=workspace, rules=f"code/{RULES}")

    def test_a_run_table_is_refused_under_pull_request_target(self):
        self.recorded()
        request = self.propose(app("1 1 1 "))._replace(name="pull_request_target")
        for candidate in ("", APP):
            self.expect("error", request, "your secrets", candidate=candidate)
            self.assertEqual(self.calls, [])

    def test_a_crash_keeps_its_output_out_of_the_comment_and_never_sees_the_token(self):
        self.recorded()
        github = self.serve()
        request = self.propose(rules(command='env; echo "key-$((6 * 7))"; exit 2'))
        step = self.expect("error", request, "key-42", env=github.variables, comment="true")
        (comment,) = github.comments
        self.assertIn("exited with 2", comment["body"])
        self.assertNotIn("key-42", comment["body"])
        self.assertNotIn(TOKEN, step.log)
