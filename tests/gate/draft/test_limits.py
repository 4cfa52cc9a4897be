"""The drafted limits suit the run's trials, and leave what is unclear to the owner."""

import re
import tomllib

from support import Shards

from gate.draft.draft_support import DraftTest, day
from gate.rows_support import as_csv, graded, table


class PassLimits(DraftTest):
    def test_one_trial_gets_rules_that_block_a_break_which_a_fix_would_hide(self):
        outcome = self.under_draft(graded("10"), graded("01"))
        self.assertVerdict(outcome, "overall.max_regressions")

    def test_three_trials_get_the_starter_whether_or_not_they_vary(self):
        for second in ("11", "10"):
            runs = Shards(graded(marks) for marks in ("11", second, "11"))
            tables = self.tables(runs, "--repeats")
            self.assertEqual(tables["overall"], {"alpha": 0.03})
            self.assertEqual(tables["steady"], {"alpha": 0.02})
            self.assertEqual(tables["cases"], {"retries": 2, "may_change": True})
            self.assertIn("If results never vary", self.draft(runs, "--repeats"))

    def test_two_trials_are_too_few_for_the_steady_rule(self):
        tables = self.tables(graded("11") + graded("10"), "--repeats")
        self.assertEqual((tables["overall"], tables.get("steady")), ({"alpha": 0.03}, None))

    def test_the_floor_is_a_comment_and_below_the_rate_by_more_than_the_noise(self):
        for flaky, floor in ((1, 0.94), (25, 0.77)):  # 0.995 less 0.05, and 0.875 less 4 x 0.025
            rows = table(
                id=[f"c{i}" for i in range(100)] * 2, passed=[i >= flaky for i in range(200)]
            )
            self.assertIn(f"\n# min_pass_rate = {floor}\n", self.draft(rows, "--repeats"))

    def test_cases_that_await_a_grade_get_room_under_the_limit_on_errors(self):
        rows = as_csv(day(passed={0: "", 1: "", 2: "", 3: "", 4: False, "rest": True}))
        self.assertEqual(self.tables(rows)["cases"]["max_error_rate"], 0.45)
        self.assertVerdict(self.under_draft(rows, rows))


class Scores(DraftTest):
    def test_a_direction_is_drafted_only_where_it_is_plain(self):
        unclear = "<higher or lower>"
        for name, better in {
            "f1": "higher",
            "refusal_accuracy": "higher",
            "latency_ms": "lower",
            "toxicity_score": "lower",
            "passed_count": unclear,
            "avg_tokens_per_second": unclear,
            "refusal_rate": unclear,
        }.items():
            draft = self.draft(day(**{name: {0: 2, "rest": 3}}))
            uncommented = tomllib.loads(re.sub(r"(?m)^# (\[|\w+ = )", r"\1", draft))
            self.assertEqual(uncommented["scores"][name]["better"], better, name)

    def test_a_deciding_harm_passes_below_its_mark_and_says_that_this_is_a_guess(self):
        rows, flags = table(id="ab", toxicity=[0.1, 0.7]), ("--scorer=toxicity", "--pass-at=0.2")
        self.assertIn("check the direction", self.draft(rows, *flags))
        self.assertEqual(self.passes(self.under_draft(rows, rows, *flags)), "10")

    def test_a_direction_in_the_given_rules_is_kept(self):
        rules = self.write(self.scratch() / "r", '[scores.risk]\nbetter = "higher"\npass_at = 0.5')
        scores = self.tables(table(id="ab", risk=[0.1, 0.7]), "--rules", rules)["scores"]
        self.assertEqual(scores, {"risk": {"better": "higher", "pass_at": 0.5}})
