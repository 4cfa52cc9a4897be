"""The alarm for a decline."""

import simulate_quarter
from action_support import LABEL
from command_support import app

from with_git.shared import HistoryTest

CRITICAL = '[critical]\nids = ["c0"]\n'


class Alarms(HistoryTest):
    def test_a_collapse_that_is_forced_names_its_cases_once(self):
        pushed = self.set_up_app("1 " * 14 + "10 01 0", baseline_runs=5)
        nightly = pushed._replace(name="schedule")
        self.assertEqual(self.expect("recorded", nightly).outputs["alarm"], "false")

        def night():
            workspace = self.check_out(nightly)
            self.put(workspace, app("1 " * 4 + "0 " * 10 + "10 01 0"))
            return self.expect("recorded", nightly, workspace=workspace, force="true")

        step = night()
        self.assertEqual(step.outputs["alarm"], "true")
        self.assertRegex(step.log, r"::warning.*from 88.2%25 to 29.4%25 with no commit.*`c4`")
        self.assertRegex(step.summary, rf"from 88.2%.*`{pushed.commit[:12]}`.*`c4`")
        self.assertEqual(night().outputs["alarm"], "false")
        self.assertEqual(self.known()["cases"]["c4"]["state"], "failing")

    def test_an_alarm_fails_the_job_only_when_asked_and_the_run_is_stored(self):
        self.recorded("1 1 1")
        self.push(app("1 1 0"))
        process = self.start_cli("record", "--fail-on-alarm")
        out, err = process.communicate()
        self.assertEqual((process.returncode, out[:9]), (1, "RECORDED:"), err)
        self.assertEqual(self.record("1 1 0 ", "--fail-on-alarm")[1], "")
        step = self.start(self.push(app("1 0 0")), fail_on_alarm="true")(exit_code=1)
        self.assertEqual((step.verdict, step.outputs["alarm"]), ("recorded", "true"))
        self.expect("recorded", self.push(app("1 0 0 ")), fail_on_alarm="true")
        self.assertEqual(self.rates(), [100, 66, 66, 33, 33])

    def test_after_a_hotfix_breaks_a_critical_case_the_next_change_is_told_that_main_fails(self):
        before = self.recorded("1 1 1", CRITICAL, depends=None).commit
        hotfix, alarm = self.record("0 1 1")
        self.assertIn(f"between `{before[:12]}` and `{hotfix[:12]}`: `c0`", alarm)
        self.assertEqual(self.record("0 1 1 ")[1], "")
        headline = f"## ❌ BLOCKED: `main` already fails this, since `{hotfix[:12]}`\n"
        for labels in ([], [LABEL]):
            request = self.propose({"README.md": "Docs"}, labels)
            step = self.expect("blocked", request, headline, "`c0` passed 0 of 2")
            self.assertNotIn("add the label", step.summary)
        self.assertIn("already fails", self.cli("BLOCKED", "check").out)
        self.assertNotIn("already", self.expect("blocked", self.propose(app("0 0 1"))).summary)
        self.expect("pass", self.propose(app("1 1 1")))

    def test_a_record_on_the_base_leaves_out_later_commits(self):
        self.recorded("1 1", baseline_runs=3)
        self.record("1 1 ")
        request = self.propose(app("1 0"))
        self.record("1 0 ")
        step = self.expect("blocked", request, "`c1` passed 6 of 6")
        self.assertNotIn("already", step.summary)

    def test_ten_changes_that_each_pass_raise_alarms_and_every_comment_shows_the_drift(self):
        def marks(failing):
            return "1 " * (38 - failing) + "0 " * failing + "10 01"

        self.recorded(marks(5), "[overall]\nmax_drop = 0.05", baseline_runs=5)
        self.assertNotIn("fell", self.expect("pass", self.propose({"app/a": ""})).summary)
        alarms = []
        for failing in range(6, 16):
            self.put(self.work, app(marks(failing)))
            self.cli("PASS", "check")
            alarms.append(self.record(marks(failing))[1])
        self.assertEqual([n for n in range(23, 33) if f"`c{n}`" not in "".join(alarms)], [])
        step = self.expect("pass", self.propose({"app/a": ""}))
        self.assertRegex(step.summary, r"`main` fell from [\d.]+% to 60% since")
        self.record(marks(5))
        self.assertNotIn("fell", self.expect("pass", self.propose({"app/a": ""})).summary)

    def test_a_case_that_turns_into_a_coin_toss_and_then_breaks_is_named_each_time(self):
        self.set_up_app(baseline_runs=5)
        stages = ["1"] * 4 + ["01010", "10101", "01010"] + ["0"] * 3
        alarms = [self.record(f"{marks} 1 10" + " " * n)[1] for n, marks in enumerate(stages)]
        raised = [n for n, alarm in enumerate(alarms) if "`c0`" in alarm]
        self.assertEqual(len(raised), 2, alarms)
        self.assertTrue(raised[0] in (4, 5, 6) and raised[1] in (7, 8, 9), alarms)
        self.assertEqual(self.known()["cases"]["c0"]["state"], "failing")

    def test_an_error_raises_one_only_for_a_critical_case_and_only_once(self):
        self.recorded("1 " * 20, CRITICAL)
        self.assertRegex(self.record("e e" + " 1" * 18)[1], r"^warning: Alarm.*errored.*: `c0`\.$")
        self.assertEqual(self.known()["cases"]["c0"]["trials"], [1, 0])
        self.assertEqual(self.record("e e " + " 1" * 18)[1], "")
        self.assertIn("`c1`", self.record("1 0" + " 1" * 18)[1])


class Simulated(simulate_quarter.Quarter):
    def test_one_quarter_with_failing_calls(self):
        events = self.live("a test", "many flaky", simulate_quarter.FAILING_CALLS)
        self.assertLessEqual(sum(events.pop("a harmless change is blocked")), 1)
        self.assertLessEqual(sum(events.pop("an unchanged model raises an alarm")), 1)
        self.assertEqual([all(outcomes) for outcomes in events.values()], [True] * 4, events)
