"""Not blaming a change for what its base already fails."""

from action_support import BASELINE, CANDIDATE, LABEL, RULES, TeamTest
from support import run

from with_git.shared import FIRST_IS_CRITICAL, RETRIES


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
