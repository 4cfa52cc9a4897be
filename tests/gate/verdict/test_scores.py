"""A score's limits must have cases to check, overall and within slices."""

from support import run, scored, suite

from gate.rows_support import RowsTest, table
from gate.tool_files import ALLOW_NEW, ToolTest
from gate.verdict_support import HIGHER, waiver

CASES = suite(4, c0={"slice": "a"}, c1={"slice": "a"}, c2={"slice": "b"}, c3={"tags": ["b", "B "]})


class LimitsNeedCases(ToolTest):
    def scores(self, old, new, rules):
        return self.gate(suite(len(new)), scored(*old), scored(*new), rules)

    def test_the_baseline_must_have_a_compared_score_for_half_of_the_cases(self):
        rules = HIGHER + "max_worsening = 0"
        self.assertVerdict(self.scores([1, 1, None, None], [1, 1, 0, 0], rules))
        self.assertRefused(self.scores([1, 1, None, None, None], [1] * 5, rules), "2 of the 5")

    def test_unscored_waived_and_new_cases_need_no_score_in_the_baseline(self):
        rules = HIGHER + "max_worsening = 0\n"
        self.assertVerdict(self.scores([1, None, None], [1, 1, None], rules))
        self.assertVerdict(self.scores([1, None, None], [1, 1, 1], rules + waiver("c2")))
        self.assertVerdict(self.scores([1, None], [1, 1, 1], rules + ALLOW_NEW))

    def test_an_errored_baseline_case_counts_as_lacking_the_score(self):
        old = scored(1, None, 0, marks="11e")
        outcome = self.gate(suite(3), old, scored(1, 1, 1), HIGHER + "max_worsening = 0")
        self.assertRefused(outcome, "1 of the 3")

    def test_a_bound_on_a_score_needs_no_baseline(self):
        self.assertVerdict(self.scores([None] * 3, [1, 0, 0], HIGHER + "min = 0.5"), "scores.min")

    def test_a_broken_bound_does_not_excuse_a_limit_that_was_not_checked(self):
        for limit in ("max_worsening = 0", "max_unscored = 0"):
            self.assertRefused(self.scores([None], [0], f"{HIGHER}min = 1\n{limit}"), "`s`")

    def test_a_score_that_only_a_new_case_has_cannot_be_compared(self):
        for limit in ("max_worsening = 0", "max_unscored = 0"):
            outcome = self.scores([None], [None, 1], f"{HIGHER}{limit}\n{ALLOW_NEW}")
            self.assertRefused(outcome, "`s`")

    def test_max_unscored_needs_a_baseline_with_the_score(self):
        rules, errored = HIGHER + "max_unscored = 0", scored(1, None, marks="e1")
        self.assertRefused(self.scores([None], [1], rules), "`s`")
        self.assertRefused(self.gate(suite(2), errored, scored(1, 1), rules), "`s`")

    def test_a_case_that_never_had_the_score_hides_no_later_one_that_lost_it(self):
        outcome = self.scores([None, 1, 1], [None, 1, None], HIGHER + "max_worsening = 0")
        self.assertVerdict(outcome, "scores.max_unscored")

    def test_the_score_of_a_baseline_outage_is_neither_compared_nor_missed(self):
        old, rules = scored(9, 1, marks="e1"), HIGHER + "max_worsening = 0"
        for value in (0, None):
            self.assertVerdict(self.gate(suite(2), old, scored(value, 1), rules))

    def test_an_errored_baseline_trials_score_is_ignored_beside_an_unscored_trial(self):
        old, new = run("e1 11"), scored(None, 1)
        for index in (0, 2):
            old["results"][index]["scores"] = {"s": 1}
        self.assertVerdict(self.gate(suite(2), old, new, HIGHER + "max_worsening = 0"))

    def test_a_result_with_no_scores_at_all_is_unscored(self):
        new = run("11", c0={"scores": {"s": 1}})
        outcome = self.gate(suite(2), scored(1, 1), new, HIGHER + "max_worsening = 0")
        self.assertVerdict(outcome, "scores.max_unscored")

    def test_only_a_cached_reply_may_lack_a_score_and_only_a_time_or_a_cost(self):
        for name, cached, *broken in (
            ("latency_ms", True),
            ("latency_ms", False, "scores.max_unscored"),
            ("judge", True, "scores.max_unscored"),
        ):
            head = f"id,passed,cached,{name}\na,true,false,1\n"
            old, new = f"{head}b,true,false,1", f"{head}b,true,{cached},"
            rules = f'[scores.{name}]\nbetter = "lower"\nmax_worsening = 0'
            self.assertVerdict(self.pair(old, new, rules), *broken)


class ErrorsAndLostScores(RowsTest):
    def test_an_errored_baseline_trials_score_is_not_compared(self):
        old = scored(9, 1, 1, marks="e11")
        for limit in ("max_worsening = 0", "max_case_worsening = 0"):
            for first in (1, None):
                self.assertVerdict(self.gate(suite(3), old, scored(first, 1, 1), HIGHER + limit))

    def test_an_errored_call_has_no_tokens(self):
        new = scored(0, 0, 100, 100, name="total_tokens", marks="ee11")
        rules = '[scores.total_tokens]\nbetter = "lower"\nmax = 60'
        self.assertVerdict(self.gate(suite(4), run("0011"), new, rules), "scores.max")

    def test_a_lost_score_blocks_under_every_kind_of_limit(self):
        cases = suite(c0={"slice": "a"})
        for limit in ("max_case_worsening = 0", 'max_worsening = 0\nslices = ["a"]'):
            outcome = self.gate(cases, scored(1, 1), run(), HIGHER + limit)
            self.assertVerdict(outcome, "scores.max_unscored")

    def test_a_score_that_no_run_has_is_refused(self):
        for limit in ("max_case_worsening = 0", "max_unscored = 1"):
            self.assertRefused(self.gate(suite(), run(), run(), HIGHER + limit), "`s`")


class WithinSlices(RowsTest):
    def scores(self, old, new, rules):
        return self.gate(CASES, scored(*old), scored(*new), rules)

    def broken(self, outcome):
        rules = self.report(outcome)["gate"]["rules"]
        return [(r["rule"], r["scope"], r.get("slice")) for r in rules if not r["passed"]]

    def test_each_limit_holds_within_each_slice(self):
        old, new = [0.8] * 4, [0.7, 0.7, 0.9, 0.9]
        for limit, at, past, slices in (
            ("max_worsening", 0.1, 0.09, ["a"]),
            ("min", 0.7, 0.71, ["a"]),
            ("max", 0.9, 0.89, ["B ", "b"]),
        ):
            self.assertVerdict(self.scores(old, new, f"{HIGHER}{limit} = {past}"))
            self.assertVerdict(self.scores(old, new, f'{HIGHER}slices = ["*"]\n{limit} = {at}'))
            outcome = self.scores(old, new, f'{HIGHER}slices = ["*"]\n{limit} = {past}')
            self.assertEqual(
                self.broken(outcome), [(f"scores.{limit}", "s", name) for name in slices]
            )

    def test_a_score_is_limited_only_in_the_named_slices_in_any_spelling(self):
        rules = HIGHER + 'max_worsening = 0\nslices = ["{}"]'
        old, new = [2] * 4, [3, 3, 3, 1]
        self.assertVerdict(self.scores(old, new, rules.format("a")))
        outcome = self.scores(old, new, rules.format("b"))
        self.assertEqual(self.broken(outcome), [("scores.max_worsening", "s", "B ")])
        for text in (outcome.out, outcome.text("md"), outcome.text("html")):
            self.assertRegex(text, "B .*c3")

    def test_a_slice_with_no_such_score_is_refused_only_if_it_is_named_in_full(self):
        values = [None, None, 1, 1]
        self.assertVerdict(self.scores(values, values, HIGHER + 'min = 1\nslices = ["*"]'))
        refusal = self.scores(values, values, HIGHER + 'min = 1\nslices = ["a"]')
        self.assertRefused(refusal, "slice `a`", "score `s`")

    def test_a_waived_or_a_new_case_leaves_its_slice_unchecked(self):
        rules = HIGHER + 'max_worsening = 0\nslices = ["B "]\n'
        waiver = '[[waivers]]\nid = "c3"\nreason = "x"\nexpires = 2099-01-01'
        self.assertVerdict(self.scores([2] * 4, [2, 2, 2, 1], rules + waiver))
        self.assertVerdict(self.scores([2] * 3, [2, 2, 2, 1], rules + "[cases]\nmax_new = 1"))

    def test_a_typo_or_no_limit_is_refused(self):
        for keys, cause in (
            ('min = 0\nslices = ["c*"]', "`c*` matches nothing"),
            ('max_case_worsening = 0\nslices = ["a"]', "`slices` has no effect"),
        ):
            self.assertRefused(self.scores([1] * 4, [1] * 4, HIGHER + keys), cause)

    def test_the_expected_answer_as_a_slice_gates_each_classs_recall(self):
        rules = '[fields]\nslice = "expected"\n[slices."*"]\nmax_drop = 0'
        old, new = (table(id="ab", expected="xy", passed=[a, not a]) for a in (True, False))
        outcome = self.compare(old, new, rules=rules)
        self.assertEqual(self.broken(outcome), [("slices.max_drop", "x", None)])
        new[0]["expected"] = "y"
        self.assertRefused(self.compare(old, new, rules=rules), "edited")
