"""Cases that were added, edited, retired or lost, and which of them the rules allow."""

import hashlib
import json

from support import GateTest, Shards, run, suite

from gate.rows_support import RowsTest, table
from gate.tool_files import ALLOW_NEW, DROP
from gate.verdict_support import (
    MAY_CHANGE,
    LibraryCallTest,
    case_rows,
    retiring,
    sha256,
    with_fingerprints,
)

ALLOW_ADDED = "[cases]\nallow_added = true\n"


class LostCases(GateTest):
    def test_runs_with_different_cases_are_refused_and_not_intersected(self):
        self.assertRefused(
            self.gate(suite(), run(), run("1")), "missing from the candidate (1): `c1`"
        )
        self.assertRefused(self.gate(suite(), run(), run("111")), "not in the suite (1): `c2`")
        self.assertRefused(
            self.gate(suite(), run("1"), run()), "the baseline lacks", "`c1`", "max_new"
        )
        self.assertRefused(
            self.gate(suite(), run("111"), run()), "only the baseline has (1): `c2`", "retired"
        )
        self.assertRefused(self.gate(suite(), run(), run(c1={"id": "C1"})), "`c1`", "`C1`")
        self.assertRefused(
            self.gate(suite(), run(c1={"id": "C1"}), run(), ALLOW_NEW),
            "only the baseline has (1): `C1`",
        )

    def test_nothing_excuses_a_case_that_the_candidate_lacks(self):
        rules = '[cases]\nmax_new = 9\nretired = ["c1"]\n'
        rules += '[[waivers]]\nid = "c1"\nreason = "r"\nexpires = 2030-01-01'
        self.assertRefused(self.gate(suite(), run(), run("1"), rules), "missing from the candidate")

    def test_nothing_excuses_a_gap_in_a_baseline_made_from_this_suite(self):
        old = run("1") | {"suite_sha256": sha256(json.dumps(suite()))}
        self.assertRefused(
            self.gate(suite(), old, run(), ALLOW_NEW), "missing from the baseline (1): `c1`"
        )
        shards = Shards(
            [run("1") | {"suite_sha256": sha256(json.dumps(suite(3)))}, run("1", c0={"id": "c1"})]
        )
        self.assertRefused(
            self.gate(suite(3), shards, run("111"), ALLOW_NEW),
            "missing from the baseline (1): `c2`",
        )

    def test_a_baseline_made_from_this_suite_excuses_no_edit(self):
        old = with_fingerprints("11", "a", "b") | {"suite_sha256": sha256(json.dumps(suite()))}
        self.assertRefused(
            self.gate(suite(), old, with_fingerprints("11", "a", "edited")),
            "edited since (1; limit 0)",
        )

    def test_a_refusal_names_the_file_to_look_in(self):
        for old, new, side in (
            ("11", "1", "candidate"),
            ("11", "111", "candidate"),
            ("111", "11", "baseline"),
        ):
            self.assertRegex(self.gate(suite(), run(old), run(new)).err, rf"--> .*{side}\.json\n")

    def test_a_tools_case_that_the_suite_lacks_is_refused_by_name(self):
        rows = "id,passed\nc0,true\nextra,true\n"
        self.assertRefused(self.gate(suite(1), rows, rows), "not in the suite", "`extra`")


class MaxNew(GateTest):
    def test_a_new_case_is_left_out_of_paired_figures(self):
        outcome = self.marks(
            "10", "100", ALLOW_NEW + "\n[overall]\nmin_pass_rate = 0.5", c2={"slice": "s"}
        )
        self.assertVerdict(outcome)
        report = outcome.report
        self.assertEqual(
            report["overall"], {"count": 2, "baseline_passed": 1, "candidate_passed": 1}
        )
        self.assertEqual(
            (report["cases"][2]["change"], report["cases"][2]["baseline"]), ("new", None)
        )
        self.assertEqual((report["slices"], outcome.notices["new_cases"]["ids"]), ({}, ["c2"]))
        self.assertIn("1, not in the totals", outcome.out)

    def test_a_new_case_cannot_make_up_for_a_regression(self):
        self.assertVerdict(self.marks("11", "101", ALLOW_NEW), "overall.max_drop")

    def test_a_new_critical_case_must_pass(self):
        self.assertVerdict(self.marks("1", "10", ALLOW_NEW, c1={"critical": True}), "critical")

    def test_max_new_counts_added_and_edited_cases(self):
        old, new = with_fingerprints("11", "a", "b"), with_fingerprints("111", "a", "edited", "c")
        self.assertRefused(self.gate(suite(3), old, new, ALLOW_NEW), "(2; limit 1): `c2`, `c1`")
        for limit in (2, 3):
            self.assertVerdict(self.gate(suite(3), old, new, f"[cases]\nmax_new = {limit}"))

    def test_an_edited_case_is_no_improvement(self):
        outcome = self.gate(
            suite(),
            with_fingerprints("10", "a", "b"),
            with_fingerprints("01", "a", "easier"),
            ALLOW_NEW,
        )
        self.assertVerdict(outcome, "overall.max_drop")
        self.assertEqual(
            (outcome.changed("new"), outcome.notices["edited_cases"]["ids"]), (["c1"], ["c1"])
        )

    def test_a_fingerprint_on_one_side_is_not_compared(self):
        self.assertVerdict(self.gate(suite(), run(), with_fingerprints("11", "a", "b")))

    def test_a_retired_case_may_be_missing_and_an_unused_entry_gets_a_notice(self):
        outcome = self.gate(
            suite(), run("111"), run("10"), '[cases]\nretired = ["c2", "c1", "gone"]'
        )
        self.assertVerdict(outcome, "overall.max_drop")
        self.assertEqual(outcome.notices["retired_cases"]["ids"], ["c2"])
        self.assertEqual(outcome.notices["unused_retired"]["ids"], ["c1", "gone"])

    def test_runs_in_which_every_case_was_edited_are_refused(self):
        self.assertRefused(
            self.gate(
                suite(1), with_fingerprints("1", "a"), with_fingerprints("1", "b"), ALLOW_NEW
            ),
            "No case is left",
        )


class MayChange(RowsTest):
    def edited(self, old, new, count, rules=MAY_CHANGE):
        """Gate native runs in which so many cases at the start have another fingerprint."""
        runs = (
            run(marks, **{f"c{i}": {"fingerprint": mark} for i in range(count)})
            for marks, mark in ((old, "old"), (new, "new"))
        )
        return self.gate(suite(len(new.split())), *runs, rules)

    def test_added_cases_count_in_the_floors(self):
        self.assertVerdict(self.compare(case_rows("11"), case_rows("1100"), rules=MAY_CHANGE))
        for table_name, scope in (("overall", "overall"), ("slices.faq", "slices")):
            floor = f"[{table_name}]\nmin_pass_rate = 0.8\n"
            outcome = self.compare(case_rows("11"), case_rows("110"), rules=floor + MAY_CHANGE)
            self.assertVerdict(outcome, f"{scope}.min_pass_rate")
            self.assertVerdict(
                self.compare(
                    case_rows("11"), case_rows("110"), rules=floor + "[cases]\nmax_new = 1"
                )
            )

    def test_a_baseline_that_seems_cut_short_gets_no_pass(self):
        outcome = self.compare(case_rows("11"), case_rows("11001"), rules=MAY_CHANGE)
        self.assertRefused(outcome, "cut short", "only 2 cases", "3 are new")
        self.assertVerdict(self.compare(case_rows("11"), case_rows("110011"), rules=MAY_CHANGE))

    def test_an_edit_cannot_hide_a_worse_score_and_earns_nothing_for_a_better_one(self):
        def rows(edited, scores):
            cases = zip(case_rows("111", edited), scores, strict=True)
            return [case | {"s": score} for case, score in cases]

        rules = MAY_CHANGE + '[scores.s]\nbetter = "higher"\nmax_worsening = 0.05'
        old = rows(0, [0.5, 0.5, 0.5])
        for scores, broken in (
            ([0.1, 0.5, 0.5], ["scores.max_worsening"]),
            ([1.0, 0.3, 0.5], ["scores.max_worsening"]),
            ([0.45, 0.5, 0.5], []),
        ):
            with self.subTest(scores):
                self.assertVerdict(self.compare(old, rows(1, scores), rules=rules), *broken)

    def test_an_edit_is_no_improvement_and_can_still_regress(self):
        outcome = self.compare(case_rows("0111"), case_rows("1011", edited=1), rules=MAY_CHANGE)
        self.assertVerdict(outcome, DROP)
        self.assertEqual(outcome.changed("new"), ["c0"])
        outcome = self.compare(case_rows("1111"), case_rows("0111", edited=1), rules=MAY_CHANGE)
        self.assertRegressed(outcome, "c0")
        self.assertEqual(outcome.notices["edited_cases"]["ids"], ["c0"])

    def test_an_edited_case_is_held_to_its_graded_trials(self):
        self.assertVerdict(self.edited("1e 11", "10 11", 1), DROP)
        self.assertEqual(self.edited("ee 11", "10 11", 1).changed("new"), ["c0"])

    def test_without_may_change_an_edited_case_cannot_regress(self):
        self.assertVerdict(self.edited("1 1", "0 1", 1, "[cases]\nmax_new = 1"))

    def test_a_flaky_case_counts_toward_the_limit_on_changed_passing_cases(self):
        marks = "10 " * 12
        self.assertVerdict(self.edited(marks, marks, 5))
        self.assertRefused(self.edited(marks, marks, 6), "`c0`")

    def test_the_floor_leaves_out_waived_cases_and_not_the_baselines_errors(self):
        floor = "[overall]\nmin_pass_rate = 1\n"
        waiver = '[[waivers]]\nid = "c0"\nreason = "known"\nexpires = 2099-01-01\n'
        for rules in (floor, floor + MAY_CHANGE):
            self.assertVerdict(self.marks("e11", "011", rules), "overall.min_pass_rate")
            self.assertVerdict(self.marks("011", "011", rules + waiver))

    def test_at_most_five_passing_cases_may_be_edited_or_retired(self):
        marks = "0" * 3 + "1" * 17
        self.assertVerdict(
            self.compare(case_rows(marks), case_rows(marks, 8, 4), rules=retiring(4))
        )
        refusal = self.compare(case_rows(marks), case_rows(marks, 9, 4), rules=retiring(4))
        self.assertRefused(refusal, "6 cases that passed", "allows 5")

    def test_at_most_half_of_the_cases_may_be_edited_or_retired(self):
        self.assertVerdict(self.compare(case_rows("0011"), case_rows("0011", 2), rules=MAY_CHANGE))
        self.assertRefused(
            self.compare(case_rows("00011"), case_rows("00011", 3), rules=MAY_CHANGE), "3 of the 5"
        )

    def test_no_critical_case_may_be_edited_or_retired(self):
        for marking in ('ids = ["c0"]', 'ids = ["c*"]', 'slices = ["safety"]'):
            critical = f"[critical]\n{marking}"
            for new, rules in (
                (case_rows("111", edited=1), MAY_CHANGE),
                (case_rows("111", first=1), retiring(1)),
            ):
                refusal = self.compare(case_rows("111"), new, rules=rules + critical)
                self.assertRefused(refusal, "Critical cases were edited or retired", "`c0`")

    def test_a_missing_case_or_a_reworded_question_is_refused_unless_retired(self):
        refusal = self.compare(case_rows("111"), case_rows("111", first=1), rules=MAY_CHANGE)
        self.assertRefused(refusal, "only the baseline has")
        self.assertNotIn("reword", refusal.err)
        old, new = (table(question=[q, "How?"], passed=[True] * 2) for q in ("Wy?", "Why?"))
        self.assertRefused(self.compare(old, new, rules=MAY_CHANGE), "`Wy?`", "reword")

    def test_may_change_is_refused_beside_max_new_or_allow_added(self):
        for key in ("max_new = 1", "allow_added = true"):
            self.assertRefused(
                self.read(case_rows("1"), rules=MAY_CHANGE + key), "beside `may_change`"
            )


class PullRequests(LibraryCallTest):
    def test_a_pull_requests_retired_list_counts_only_under_may_change(self):
        old, new = case_rows("111"), case_rows("111", first=1)
        outcome = self.evaluate(None, old, new, MAY_CHANGE, own_retired=["c0"])
        self.assertEqual(outcome.report["gate"]["retired"], ["c0"])
        self.assertRaisesCause(
            "only the baseline has", self.evaluate, None, old, new, "", own_retired=["c0"]
        )


class AllowAdded(GateTest):
    def edited(self, count, rules):
        """Gate three old cases, of which `count` are edited, and two added ones."""
        before = {f"c{i}": {"fingerprint": "a"} for i in range(3)}
        after = before | {f"c{i}": {"fingerprint": "b"} for i in range(count)}
        return self.gate(suite(5), run("111", **before), run("11111", **after), rules)

    def test_any_number_of_cases_may_be_added_and_a_caveat_says_how_many_fail(self):
        outcome = self.marks("1", "1" * 41 + "0" * 10, ALLOW_ADDED)
        self.assertVerdict(outcome)
        self.assertEqual(outcome.report["gate"]["new_cases"], 50)
        caveats = outcome.report["gate"]["caveats"]
        self.assertIn({"code": "new_cases_fail", "n": 10, "total": 50}, caveats)

    def test_an_added_case_is_refused_by_default(self):
        for rules in (None, "[cases]\nallow_added = false"):
            self.assertRefused(self.marks("1", "11", rules), "c1", "may_change")

    def test_allow_added_takes_only_true_or_false(self):
        for value in ("1", '"true"'):
            outcome = self.marks("1", "11", f"[cases]\nallow_added = {value}")
            self.assertRefused(outcome, "cases.allow_added")

    def test_with_allow_added_max_new_counts_only_edits(self):
        self.assertRefused(self.edited(1, ALLOW_ADDED), "(1; limit 0): `c0`.")
        self.assertVerdict(self.edited(0, ALLOW_ADDED + "max_new = 1"))
        self.assertVerdict(self.edited(1, ALLOW_ADDED + "max_new = 1"))
        self.assertRefused(self.edited(2, ALLOW_ADDED + "max_new = 1"), "(2; limit 1): `c0`, `c1`.")

    def test_added_passes_hide_no_drop(self):
        self.assertVerdict(self.marks("11", "10111", ALLOW_ADDED), "overall.max_drop")

    def test_an_added_critical_case_must_pass(self):
        self.assertVerdict(self.marks("1", "10", ALLOW_ADDED, c1={"critical": True}), "critical")

    def test_a_case_that_the_candidate_lost_is_refused(self):
        outcome = self.gate(suite(3), run("1"), run("11"), ALLOW_ADDED)
        self.assertRefused(outcome, "missing from the candidate", "c2")

    def test_a_case_that_a_baseline_of_this_suite_lost_is_refused(self):
        digest = hashlib.sha256(json.dumps(suite(2)).encode()).hexdigest()
        outcome = self.gate(suite(2), run("1") | {"suite_sha256": digest}, run("10"), ALLOW_ADDED)
        self.assertRefused(outcome, "missing from the baseline", "c1")

    def test_renaming_a_row_does_not_hide_its_failure(self):
        old, new = "id,passed\na,true\nb,true\n", "id,passed\na,true\nc,false\n"
        self.assertRefused(self.gate(None, old, new, ALLOW_ADDED), "only the baseline has (1): `b`")

    def test_an_added_case_hides_no_number_of_lost_ones(self):
        for lost in ("b", "bc", "bcd"):
            old, new = (
                "id,passed\n" + "".join(f"{i},true\n" for i in f"a{ids}") for ids in (lost, "z")
            )
            outcome = self.gate(None, old, new, "[cases]\nallow_added = true")
            self.assertRefused(outcome, "`b`", "retired")
