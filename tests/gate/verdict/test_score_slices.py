"""A mean can hide a slice or a case, so a score's limits can hold within each."""

from support import scored, suite

from gate.rows_support import RowsTest, table

HIGHER = '[scores.s]\nbetter = "higher"\n'
LOWER = '[scores.s]\nbetter = "lower"\n'
CASES = suite(4, c0={"slice": "a"}, c1={"slice": "a"}, c2={"slice": "b"}, c3={"tags": ["b", "B "]})


class Slices(RowsTest):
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

    def test_only_those_that_are_named_in_any_spelling(self):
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


class Cases(RowsTest):
    def blamed(self, old, new, rules):
        outcome = self.gate(suite(len(new)), scored(*old), scored(*new), rules)
        self.assertEqual(outcome.err, "")
        finding = outcome.rule("scores.max_case_worsening", "s")
        self.assertEqual(outcome.code, int(not finding["passed"]))
        return finding["cases"]

    def test_in_units_at_and_past_the_limit_with_the_worst_first(self):
        rules = "max_case_worsening = 0.1"
        old = [0.8, 0.8, 0.8, 0.1]
        self.assertEqual(self.blamed(old, [0.7, 0.69, 0.2, 9], HIGHER + rules), ["c2", "c1"])
        self.assertEqual(self.blamed(old, [0.9, 0.91, 0.2, 0], LOWER + rules), ["c1"])
        self.assertEqual(self.blamed(old, old, HIGHER + "max_case_worsening = 0"), [])

    def test_as_a_share_of_the_cases_own_baseline(self):
        rules = LOWER + 'max_case_worsening = "30%"'
        self.assertEqual(self.blamed([1000, 10, 0, -10], [1300, 15, 1, -7], rules), ["c1", "c2"])

    def test_trials_are_averaged_first(self):
        old, new = (table(id="aa", trial=[0, 1], passed=[True] * 2, s=s) for s in ([4, 4], [2, 4]))
        for limit, code in ((1, 0), (0.9, 1)):
            outcome = self.compare(old, new, rules=f"{HIGHER}max_case_worsening = {limit}")
            self.assertEqual(outcome.code, code)

    def test_a_case_cannot_escape_by_losing_its_score(self):
        rules = HIGHER + "max_case_worsening = 1"
        self.assertVerdict(
            self.gate(suite(), scored(5, 5), scored(5, None), rules), "scores.max_unscored"
        )
        self.assertRefused(
            self.gate(suite(3), scored(5, None, None), scored(5, 1, 1), rules), "under half"
        )
