"""Under `may_change` the suite may grow, and change a little, while the rest stays gated."""

from support import lone_script, run, suite

from gate.rows_support import RowsTest, table
from gate.verdict.test_evaluate import EvaluateTest

MAY = "[cases]\nmay_change = true\n"
DROP = "overall.max_drop"


def cases(marks, edited=0, first=0):
    """Cases c0, c1 and so on, of which so many at the start have another expected answer."""
    rows = table(
        id=[f"c{i}" for i in range(len(marks))],
        category=["safety", *["faq"] * (len(marks) - 1)],
        expected=["new" if i < edited else "old" for i in range(len(marks))],
        passed=[mark == "1" for mark in marks],
    )
    return rows[first:]


def retiring(count):
    return f"{MAY}retired = {[f'c{i}' for i in range(count)]}\n"


class Changes(RowsTest):
    def test_added_cases_count_in_the_floors(self):
        self.assertVerdict(self.compare(cases("11"), cases("1100000000"), rules=MAY))
        for table_name, scope in (("overall", "overall"), ("slices.faq", "slices")):
            floor = f"[{table_name}]\nmin_pass_rate = 0.8\n"
            outcome = self.compare(cases("11"), cases("110"), rules=floor + MAY)
            self.assertVerdict(outcome, f"{scope}.min_pass_rate")
            self.assertVerdict(
                self.compare(cases("11"), cases("110"), rules=floor + "[cases]\nmax_new = 1")
            )

    def test_an_edit_is_no_improvement_and_can_still_regress(self):
        outcome = self.compare(cases("0111"), cases("1011", edited=1), rules=MAY)
        self.assertVerdict(outcome, DROP)
        self.assertEqual(outcome.changed("new"), ["c0"])
        outcome = self.compare(cases("1111"), cases("0111", edited=1), rules=MAY)
        self.assertRegressed(outcome, "c0")
        self.assertEqual(outcome.notices["edited_cases"]["ids"], ["c0"])

    def edited(self, old, new, count, rules=MAY):
        """Gate native runs in which so many cases at the start have another fingerprint."""
        runs = (
            run(marks, **{f"c{i}": {"fingerprint": mark} for i in range(count)})
            for marks, mark in ((old, "old"), (new, "new"))
        )
        return self.gate(suite(len(new.split())), *runs, rules)

    def test_an_edited_case_is_held_to_its_graded_trials(self):
        self.assertVerdict(self.edited("1e 11", "10 11", 1), DROP)
        self.assertEqual(self.edited("ee 11", "10 11", 1).changed("new"), ["c0"])

    def test_without_the_key_an_edited_case_cannot_regress(self):
        self.assertVerdict(self.edited("1 1", "0 1", 1, "[cases]\nmax_new = 1"))

    def test_a_flaky_case_counts_among_the_five_that_passed(self):
        marks = "10 " * 12
        self.assertVerdict(self.edited(marks, marks, 5))
        self.assertRefused(self.edited(marks, marks, 6), "`c0`")

    def test_the_floor_leaves_out_waived_cases_and_not_the_baselines_errors(self):
        floor = "[overall]\nmin_pass_rate = 1\n"
        waiver = '[[waivers]]\nid = "c0"\nreason = "known"\nexpires = 2099-01-01\n'
        for rules in (floor, floor + MAY):
            self.assertVerdict(self.marks("e11", "011", rules), "overall.min_pass_rate")
            self.assertVerdict(self.marks("011", "011", rules + waiver))

    def test_the_report_names_each_change_with_both_texts(self):
        outcome = self.compare(cases("1111"), cases("1111", edited=2, first=1), rules=retiring(1))
        self.assertVerdict(outcome)
        gate = outcome.report["gate"]
        self.assertEqual(gate["edited"], {"c1": [{"part": "expected", "old": "old", "new": "new"}]})
        self.assertEqual(gate["retired"], ["c0"])

    def test_at_most_five_that_passed(self):
        marks = "0" * 3 + "1" * 17
        self.assertVerdict(self.compare(cases(marks), cases(marks, 8, 4), rules=retiring(4)))
        refusal = self.compare(cases(marks), cases(marks, 9, 4), rules=retiring(4))
        self.assertRefused(refusal, "6 cases that passed", "allows 5")

    def test_never_over_half(self):
        self.assertVerdict(self.compare(cases("0011"), cases("0011", 2), rules=MAY))
        self.assertRefused(self.compare(cases("00011"), cases("00011", 3), rules=MAY), "3 of the 5")

    def test_none_that_is_critical(self):
        for marking in ('ids = ["c0"]', 'ids = ["c*"]', 'slices = ["safety"]'):
            critical = f"[critical]\n{marking}"
            for new, rules in ((cases("111", edited=1), MAY), (cases("111", first=1), retiring(1))):
                refusal = self.compare(cases("111"), new, rules=rules + critical)
                self.assertRefused(refusal, "Critical cases were edited or retired", "`c0`")

    def test_a_case_that_is_only_missing_is_refused_and_a_reworded_question_is_one(self):
        refusal = self.compare(cases("111"), cases("111", first=1), rules=MAY)
        self.assertRefused(refusal, "only the baseline has")
        self.assertNotIn("reword", refusal.err)
        old, new = (table(question=[q, "How?"], passed=[True] * 2) for q in ("Wy?", "Why?"))
        self.assertRefused(self.compare(old, new, rules=MAY), "`Wy?`", "reword")

    def test_it_takes_the_place_of_the_older_keys(self):
        for key in ("max_new = 1", "allow_added = true"):
            self.assertRefused(self.read(cases("1"), rules=MAY + key), "beside `may_change`")


class PullRequests(EvaluateTest):
    def test_its_own_retired_list_counts_only_under_the_key(self):
        old, new = cases("111"), cases("111", first=1)
        outcome = self.evaluate(None, old, new, MAY, own_retired=["c0"])
        self.assertEqual(outcome.report["gate"]["retired"], ["c0"])
        with self.assertRaises(lone_script.InputError):
            self.evaluate(None, old, new, "", own_retired=["c0"])

    def test_the_bases_suite_gives_the_old_text_and_what_was_critical(self):
        old, new = (run("111", c0={"fingerprint": text}) for text in "xy")
        now = suite(3, c0={"prompt": "Why?"})
        base = self.write(self.scratch() / "suite.json", suite(3, c0={"prompt": "Wy?"}))
        outcome = self.evaluate(now, old, new, MAY, base_suite=str(base))
        self.assertEqual(outcome.report["gate"]["edited"]["c0"][0]["old"], "Wy?")
        self.write(base, suite(3, c0={"critical": True}))
        with self.assertRaises(lone_script.InputError):
            self.evaluate(now, old, new, MAY, base_suite=str(base))

    def alone(self, new, rules=""):
        earlier = [
            lone_script.Case(id="c0", slice="safety"),
            lone_script.Case(id="c1", slice="faq"),
        ]
        rules = f'[critical]\nslices = ["safety"]\n{rules}'
        return self.evaluate(None, None, new, rules, alone=True, base_cases=earlier)

    def test_judged_alone_a_critical_case_cannot_move_to_another_slice_or_go_missing(self):
        moved = [row | {"category": "faq"} for row in cases("01")]
        self.assertEqual(self.alone(moved).broken, ["critical"])
        self.assertRaisesCause("did not run: `c0`", self.alone, cases("11", first=1))
        self.assertEqual(self.alone(cases("11", first=1), '[cases]\nretired = ["c0"]').broken, [])

    def test_judged_alone_it_gets_its_retries(self):
        rules = '[critical]\nids = ["c0"]\n[cases]\nretries = 1'
        argv = list(map(str, self.arguments(suite(4), None, run("e111"), rules)))
        rerun = self.write(self.scratch() / "rerun.json", run("1"))
        words = self.compare(
            [*argv, "--baseline=none", f"--rerun={rerun}"], alone=True, baseline=[]
        )
        self.assertTrue(words.report.verdict.passed)
