"""promptfoo writes a `file://` var with its whole path, which differs in each checkout."""

from support import GateTest


def run_in(root, passed, separator="/"):
    folder, file = (separator.join([root, name]) for name in ("evals", "policy.txt"))
    result = {"testIdx": 0, "success": passed, "testCase": {"vars": {"q": f"file://{file}"}}}
    return {"evalId": "e", "results": {"results": [result]}, "config": {"basePath": folder}}


class FileVars(GateTest):
    def test_runs_from_two_checkouts_have_the_same_cases(self):
        for laptop in (run_in("/home/me/app", True), run_in("C:\\app", True, "\\")):
            outcome = self.gate(None, laptop, run_in("/ci/work", False))
            self.assertEqual(outcome.changed("regressed"), ["file://../policy.txt"])

    def test_rules_that_name_a_case_by_its_whole_path_still_match(self):
        rules = '[critical]\nids = ["file:///ci/policy.txt"]\n[overall]\nmax_drop = 1'
        outcome = self.gate(None, run_in("/ci", True), run_in("/ci", False), rules)
        self.assertVerdict(outcome, "critical")
