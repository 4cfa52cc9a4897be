"""A score decides a trial by its `pass_at` and its direction."""

from support import GateTest, scored, suite

from gate.tool_files import DROP, ToolTest, inspect_log, lm_eval
from gate.verdict_support import HIGHER, LOWER, score_rules


class Direction(ToolTest):
    OLD, NEW = inspect_log(0.1, 0.5), inspect_log(0.1, 0.6)

    def test_a_lower_score_passes_at_or_below_its_mark(self):
        for rules, flags in ((LOWER, ["--pass-at=0.5"]), (LOWER + "pass_at = 0.5", [])):
            outcome = self.pair(self.OLD, self.NEW, rules, *flags)
            self.assertVerdict(outcome, DROP)
            self.assertEqual(outcome.changed("regressed"), ["b"])

    def test_a_score_that_is_better_lower_has_no_default_pass_at(self):
        for flags in ([], ["--scorer=s"]):
            self.assertRefused(self.pair(self.OLD, self.NEW, LOWER, *flags), "Lower", "--pass-at")

    def test_a_direction_that_names_no_score_is_refused(self):
        for table, chosen in (("Toxicity", "none"), ("toxicity", "strict")):
            with self.subTest(table):
                old, new = (lm_eval({"toxicity": value}, filter=chosen) for value in (0.1, 0.9))
                rules = f'[scores.{table}]\nbetter = "lower"'
                outcome = self.pair(old, new, rules, "--scorer=toxicity", "--pass-at=0.5")
                self.assertRefused(outcome, f"`{table}` matches nothing")

    def test_a_spare_direction_is_harmless_once_the_deciding_score_has_its_own(self):
        rules = HIGHER + '[scores.gone]\nbetter = "lower"'
        self.assertVerdict(self.pair(self.OLD, self.NEW, rules, "--pass-at=0.5"))

    def test_an_unused_direction_of_higher_is_accepted(self):
        rules = '[scores.gone]\nbetter = "higher"'
        self.assertVerdict(self.pair(self.OLD, self.NEW, rules, "--pass-at=0.5"))

    def test_a_direction_may_name_a_score_of_either_run_alone(self):
        plain, more = lm_eval({"acc": 1}), lm_eval({"acc": 1, "s": 0})
        self.assertVerdict(self.pair(plain, more, LOWER))
        self.assertVerdict(self.pair(more, plain, LOWER))


class PassAt(GateTest):
    def passes(self, rows, rules, *flags):
        """Return which of these rows of s and t pass, with the same file on both sides."""
        text = "id,s,t\n" + "".join(f"q{index},{row}\n" for index, row in enumerate(rows))
        outcome = self.gate(None, text, text, rules, *flags)
        self.assertVerdict(outcome)
        return [case["candidate"]["passed"] for case in outcome.report["cases"]]

    def test_a_trial_passes_up_to_its_pass_at_in_either_direction(self):
        rows = ["0.81,0", "0.8,0", "0.79,0"]
        self.assertEqual(self.passes(rows, score_rules("pass_at = 0.8")), [True, True, False])
        self.assertEqual(
            self.passes(rows, score_rules("pass_at = 0.8", "lower")), [False, True, True]
        )

    def test_a_score_within_rounding_of_its_pass_at_passes(self):
        rows = ["0.9999999999,0", "0.99999999,0"]
        self.assertEqual(self.passes(rows, score_rules("pass_at = 1")), [True, False])

    def test_every_score_with_a_mark_must_meet_it(self):
        rules = score_rules("pass_at = 3") + '[scores.t]\nbetter = "lower"\npass_at = 0'
        self.assertEqual(self.passes(["3,0", "3,1", "2,0"], rules), [True, False, False])

    def test_the_flag_overrides_the_mark_of_the_score_that_it_names(self):
        rules = score_rules("pass_at = 3") + '[scores.t]\nbetter = "lower"\npass_at = 0'
        flags = "--scorer", "s", "--pass-at", "2"
        self.assertEqual(self.passes(["2,0", "1,0", "2,1"], rules, *flags), [True, False, False])

    def test_an_unscored_case_is_an_error(self):
        outcome = self.gate(None, "id,s\na,1\nb,1\n", "id,s\na,1\nb,\n", score_rules("pass_at = 0"))
        self.assertVerdict(outcome, "overall.max_drop")
        self.assertEqual(outcome.notices["candidate_errors"]["ids"], ["b"])

    def test_pass_at_is_refused_where_a_pass_field_decides(self):
        outcome = self.gate(suite(1), scored(1), scored(1), score_rules("pass_at = 1"))
        self.assertRefused(outcome, "`pass_at` would have no effect")
