"""Guarding a flaky case by its history, and confirming failures under the label."""

from action_support import BRANCH, CANDIDATE, LABEL, TeamTest, git
from command_support import COMMAND, app, rules
from support import run

from with_git.shared import HOME, RETRIES, HistoryTest

STARTER = "[overall]\nalpha = 0.03\n[steady]\nalpha = 0.02\n"
FLAKY_CASES = " 10101" * 4  # with these, three passes in five runs are too few to guard a case
ONLY_SUSPECTS = (
    f'{COMMAND} || true\ntest -z "$EVAL_SUSPECTS" || '
    '{ rows=$(grep -w -e id -f "$EVAL_SUSPECTS" "$EVAL_OUT"); echo "$rows" > "$EVAL_OUT"; }'
)


class GuardTest(HistoryTest):
    def recorded_in_turn(self, first, *later, more=STARTER, **keys):
        pushed = self.recorded(first, more, baseline_runs=5, **keys)
        for marks in later:
            self.record(marks)
        return pushed


class FlakyCases(GuardTest):
    def test_a_case_that_passed_19_of_20_is_blocked_when_it_breaks_and_cleared_by_one_pass(self):
        self.recorded_in_turn("1 1 1", "1 1  1", "1  1 1", "11110 1 1", command=ONLY_SUSPECTS)
        step = self.expect("blocked", self.propose(app("0 1 1")), "`c0` passed 19 of 20")
        self.assertIn(f"Cases that usually pass broke: `c0` ({'✗' * 20})", step.summary)
        self.assertEqual(self.calls, ["all"] + ["c0"] * 19)
        self.assertEqual(step.report["gate"]["steady"]["guarded_flaky"], ["c0"])
        self.assertNotIn("EVAL_SUSPECTS", step.summary)
        self.expect("pass", self.propose(app("00001 1 1")), "1 that passed in a later trial")
        self.assertEqual(self.calls, ["all"] + ["c0"] * 4)

    def test_a_damaged_history_leaves_a_case_only_the_baselines_trials(self):
        self.recorded_in_turn("1" + FLAKY_CASES, "1 " + FLAKY_CASES, "11100" + FLAKY_CASES)
        request = self.propose(app("001" + FLAKY_CASES))
        self.expect("pass", request, "1 that passed in a later trial")
        branch = self.clone("-b", BRANCH)
        self.put(branch, {f"{HOME}/cases.jsonl": "{"})
        git(branch, "commit", "-qam", "Damage it")
        git(branch, "push", "-q")
        self.expect(
            "pass", request, "Not guarded: some failures cannot block", "`c0` passed 3 of 5"
        )
        self.assertEqual(self.calls, ["all"])

    def test_a_case_that_the_newest_recording_saw_only_fail_blocks_nobody(self):
        self.recorded_in_turn("11110" + FLAKY_CASES, "0" + FLAKY_CASES)
        self.put(self.work, app("0  1 1 1 1"))
        self.assertRegex(
            self.cli("PASS", "check").out, "Not guarded +some failures cannot block.*`c0`"
        )
        self.assertEqual(self.calls, ["all"])

    def test_a_set_number_of_failures_guards_no_flaky_case(self):
        self.recorded_in_turn("11110 1 1", more="[overall]\nalpha = 0.03\n[steady]\nfailures = 3")
        self.expect("pass", self.propose(app("0 1 1")), "`c0` passed 4 of 5")
        self.assertEqual(self.calls, ["all"])

    def test_the_calls_that_whole_reruns_waste_are_counted_once(self):
        self.recorded_in_turn("11110 1 1 1")
        self.put(self.work, app("0001 1 1 1"))
        out, err, _ = self.cli("PASS", "check")
        self.assertEqual((out + err).count("Calls that were not needed: 9."), 1)
        self.assertIn("docs/action.md", out)


class WithoutReruns(TeamTest):
    def test_a_flaky_case_is_guarded_only_where_it_can_be_rerun(self):
        self.adopt("11110 11111", STARTER)
        request = self.propose({CANDIDATE: run("01"), "again.json": run("0")})
        self.expect("pass", request, "`c0` passed 4 of 5")
        self.expect("blocked", request, "✗" * 20, rerun='cp again.json "$EVAL_OUT"')


class Quotes(GuardTest):
    def test_a_case_is_quoted_since_its_fix_as_the_history_lists_it(self):
        self.recorded_in_turn("0 1", "0  1", "0   1", "1 1", "1  1", "1   1")
        self.assertIn("`c0`: passed 15 of 15 trials since", self.history("c0"))
        self.expect("blocked", self.propose(app("0 1")), "`c0` passed 15 of 15")

    def test_a_recording_after_the_base_commit_is_not_counted(self):
        base = self.recorded_in_turn("1 1", "1  1").commit
        git(self.work, "checkout", "-q", base)
        self.put(self.work, app("0 1"))
        self.assertIn("`c0` passed 5 of 5", self.cli("BLOCKED", "check").out)

    def test_a_fix_is_named_only_if_the_case_had_never_passed(self):
        self.recorded_in_turn("0 00001 11100 1", "0 0 11100 1")
        step = self.expect("pass", self.propose(app("1 1 1 1")))
        self.assertIn("Fixed: `c0` (always failed before)", step.summary)

    def test_the_reports_folder_has_the_file_that_the_command_wrote(self):
        self.recorded("1 1")
        step = self.expect("blocked", self.propose(app("0 1")))
        kept = self.home / step.outputs["report-dir"] / "run" / "results.csv"
        self.assertEqual(kept.read_text().splitlines()[1:], ["c0,,False,", "c1,,True,"])
        folder = self.cli("BLOCKED", "check").folder
        self.assertEqual((folder / "run" / "results.csv").read_text(), kept.read_text())


class CriticalShare(GuardTest):
    RULES = '[critical]\nids = ["c0"]\nmin_share = 0.6\n[overall]\nmax_drop = 0.9\n'

    def test_a_critical_case_that_failed_is_rerun_to_five_trials(self):
        self.recorded("1 1 1 1", self.RULES)
        for verdict, marks, labels in (
            ("pass", "01101", []),
            ("blocked", "01100", []),
            ("accepted", "00111", [LABEL]),
            ("blocked", "00011", [LABEL]),
        ):
            shown = marks.replace("0", "✗").replace("1", "✓")
            self.expect(verdict, self.propose(app(f"{marks} 1 1 1"), labels), f"`c0` ({shown})")
            self.assertEqual(self.calls, ["all"] + ["c0"] * 4)

    def test_an_error_among_the_five_is_rerun_and_a_crash_blocks(self):
        self.recorded("1 1 1 1", self.RULES + RETRIES)
        self.expect("pass", self.propose(app("0e1e101 1 1 1")), "`c0` (✗✓✓✗✓)")
        self.expect("blocked", self.propose(app("0111k 1 1 1")), "stay unconfirmed")


class UnderTheLabel(GuardTest):
    def test_accepted_names_the_real_loss_and_no_chance_failure(self):
        self.recorded_in_turn("1 1 1 11110" + " 1" * 8)
        step = self.expect("accepted", self.propose(app("01 01 01 0" + " 1" * 8), [LABEL]))
        shown = step.summary.partition("<details>")[0]
        self.assertIn("as reruns confirm (1): `c3`.", shown)
        self.assertNotRegex(shown, "`c[012]`")
        self.assertEqual(self.calls[:3], ["all", "c0 c1 c2 c3", "c3"])

    def test_accepted_names_every_loss_of_a_broad_drop_and_none_that_was_cleared(self):
        self.recorded_in_turn("1 " * 16)
        self.put(self.work, app("01 01 " + "0 " * 12 + "1 1"))
        out = self.cli("ACCEPTED", "check", "--accept").out
        self.assertIn(", ".join(f"`c{number}`" for number in range(2, 14)), out)
        self.assertIn("Drop in pass rate: 87.5 points", out)
        self.assertNotRegex(out, "`c[01]`")

    def test_a_rerun_that_crashes_or_is_refused_leaves_the_change_accepted(self):
        garbles = f'{COMMAND} || true\ntest -z "$EVAL_SUSPECTS" || echo "{{" > "$EVAL_OUT"'
        self.recorded_in_turn("1 1 1")
        for files in (
            app("0k 1 1"),
            app("0 1 1") | rules(STARTER, command=garbles, baseline_runs=5),
        ):
            request = self.propose(files, [LABEL])
            self.expect("accepted", request, "no rerun has confirmed (1): `c0`", "stay unconfirmed")

    def test_a_label_for_failures_that_reruns_clear_was_not_needed(self):
        self.recorded_in_turn("1 1 1")
        self.expect("accepted", self.propose(app("01 1 1"), [LABEL]), "was not needed")
