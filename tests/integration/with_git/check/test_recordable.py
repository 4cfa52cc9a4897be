"""Rules that could not be recorded once they are merged."""

from action_support import LABEL, RULES
from command_support import CommandTest, rules

ALPHA = "[steady]\nalpha = 0.02\n"


class OnceMerged(CommandTest):
    def test_steady_alpha_with_one_baseline_run_fails_its_change_even_with_the_label(self):
        self.recorded()
        for labels in ([], [LABEL]):
            request = self.propose(rules(ALPHA), labels)
            self.expect("error", request, "`[run] baseline_runs` is 1", "needs a baseline of 3")

    def test_steady_alpha_passes_with_enough_runs_and_is_then_recorded(self):
        self.recorded()
        self.expect("pass", self.propose(rules(ALPHA, baseline_runs=3)))
        self.assertEqual(self.calls, ["all"])
        self.expect("recorded", self.merge(), "9/9")
        self.expect("error", self.propose(rules(ALPHA, baseline_runs=2)), "could not record")

    def test_trials_within_one_run_count(self):
        self.push({"app/rows.csv": "id,trial,passed\na,0,true\na,1,true\na,2,true\n"})
        self.recorded(command='cp app/rows.csv "$EVAL_OUT"')
        self.expect("pass", self.propose(rules(ALPHA, command='cp app/rows.csv "$EVAL_OUT"')))

    def test_the_change_that_sets_the_check_up_is_held_to_the_same(self):
        self.set_up_app()
        self.push({RULES: None})
        self.expect("error", self.propose(rules(ALPHA), [LABEL]), "could not record")
        self.expect("accepted", self.propose(rules(ALPHA, baseline_runs=3), [LABEL]))

    def test_a_baseline_branch_that_cannot_be_used_fails_before_any_run(self):
        self.recorded()
        self.push({}, "evals/new-cases")
        causes = {"main": "not baselines", "a b": "cannot be the name", "evals": "beside"}
        for branch, cause in causes.items():
            self.expect("error", self.propose(rules(baseline_branch=branch), [LABEL]), cause)
            self.assertEqual(self.calls, [])

    def test_a_new_baseline_branch_passes_and_starts_with_the_merge(self):
        self.recorded()
        self.expect("pass", self.propose(rules(baseline_branch="eval-baselines-2")))
        self.expect("recorded", self.merge(), "`eval-baselines-2`")
        self.expect("pass", self.propose({"app/note.txt": ""}), "`eval-baselines-2`")

    def test_a_second_rules_file_needs_a_name_of_its_own(self):
        self.recorded()
        request = self.propose({"b.toml": rules()[RULES]}, [LABEL])
        self.expect("error", request, "a `name` of its own", rules="b.toml")
        request = self.propose({"b.toml": rules(name="b")[RULES]}, [LABEL])
        self.expect("accepted", request, rules="b.toml")
