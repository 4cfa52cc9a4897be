"""Which rules and suite judge a change that edits them."""

from action_support import BRANCH, LABEL, RULES, SUITE, TeamTest
from command_support import CommandTest, app, rules
from support import suite

from with_git.shared import FIRST_IS_CRITICAL

MAY_CHANGE = "[overall]\nmax_regressions = 0\n[cases]\nmay_change = true\n"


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


class MovedRules(CommandTest):
    def moved(self, more, **keys):
        return {RULES: None, "gate.toml": rules(more, **keys)[RULES]}

    def test_a_change_that_moves_and_loosens_the_rules_is_held_to_the_old_ones(self):
        self.recorded("1 1 1", FIRST_IS_CRITICAL)
        request = self.propose(self.moved("[overall]\nmax_drop = 0.5") | app("0 1 1"))
        step = self.expect("blocked", request, "`overall.max_drop`", rules="gate.toml")
        self.assertEqual(step.report["gate"]["critical_failures"], ["c0"])
        self.assertNotIn("lacks", step.summary)
        self.cli("BLOCKED", "check", "--rules", "gate.toml")

    def test_moving_the_suite_with_them_keeps_its_critical_cases(self):
        loose = "[overall]\nmax_drop = 0.5"
        self.push({SUITE: suite(3, c0={"critical": True})})
        self.recorded("1 1 1", loose, suite=SUITE)
        files = self.moved(loose, suite="cases.json") | {SUITE: None, "cases.json": suite(3)}
        self.expect("blocked", self.propose(files | app("0 1 1")), rules="gate.toml")

    def test_a_move_alone_passes_and_the_next_change_meets_the_moved_file(self):
        self.recorded("1 1 1", FIRST_IS_CRITICAL)
        request = self.propose(self.moved(FIRST_IS_CRITICAL))
        self.expect("pass", request, "No rule has a new value", rules="gate.toml")
        self.merge()
        self.expect("blocked", self.propose(app("0 1 1")), rules="gate.toml")

    def test_rules_that_judge_a_run_of_the_jobs_are_followed_too(self):
        inputs = {"candidate": "out.csv", "baseline_branch": BRANCH}
        pushed = self.push({RULES: FIRST_IS_CRITICAL, "out.csv": "id,passed\nc0,true\nc1,true"})
        self.expect("recorded", pushed, **inputs)
        files = {RULES: None, "gate.toml": "[overall]\nmax_drop = 1"}
        request = self.propose(files | {"out.csv": "id,passed\nc0,false\nc1,true"})
        self.expect("blocked", request, rules="gate.toml", **inputs)
