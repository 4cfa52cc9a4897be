"""Which rules and suite judge a change that edits them."""

from action_support import BRANCH, LABEL, RULES, TeamTest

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
