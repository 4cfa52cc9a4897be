"""What the baseline branch remembers of each case, the alarm, and what a comment makes of it."""

import json
from xml.etree import ElementTree

import simulate_quarter
from action_support import BRANCH, CANDIDATE, LABEL, RULES, SUITE, TeamTest, git, graded
from command_support import CommandTest, app, rules
from support import HOSTILE, run, suite

HOME = "runs/eval-report/main"
CRITICAL = '[critical]\nids = ["c0"]\n'


class HistoryTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.install()

    def record(self, marks, *flags):
        """Push an app and record it. Give the commit, and the warnings."""
        commit = self.push(app(marks)).commit
        lines = self.cli("RECORDED", "record", *flags).err.splitlines()
        return commit, "\n".join(line for line in lines if line.startswith("warning"))

    def history(self, *arguments):
        process = self.start_cli("history", *arguments)
        out, err = process.communicate()
        self.assertEqual((process.returncode, err), (0, ""))
        return out

    def known(self):
        return json.loads(self.history("--json"))

    def rates(self):
        lines = git(self.origin, "show", f"{BRANCH}:{HOME}/history.jsonl").splitlines()
        return [100 * totals["passed"] // totals["results"] for totals in map(json.loads, lines)]


class Listing(HistoryTest):
    def test_which_cases_are_flaky_and_since_when_one_fails(self):
        self.set_up_app(baseline_runs=5)
        self.assertEqual(self.known(), {"commits": [], "cases": {}})
        self.assertIn("no history", self.history())
        commits = [self.record(marks)[0] for marks in ("1 1 0 101", "1 1 0 011", "1 0 0 0011 1")]
        expected = {
            "c0": ([5, 5, 5], "passing", None),
            "c1": ([5, 5, 0], "failing", commits[2]),
            "c2": ([0, 0, 0], "failing", None),
            "c3": ([4, 4, 3], "flaky", None),
            "c4": ([None, None, 5], "passing", None),
        }
        cases = {
            case_id: {
                "passed": passed,
                "trials": [None if count is None else 5 for count in passed],
                "state": state,
                "declined_at": commit,
            }
            for case_id, (passed, state, commit) in expected.items()
        }
        self.assertEqual(self.known(), {"commits": commits, "cases": cases})
        first, last = commits[0][:12], commits[2][:12]
        listed = [
            "Newly failing (1)",
            f"  ✓✓✗  `c1`: passed 0 of 5 since it declined at `{last}`",
            "Unreliable (1)",
            f"  ~~~  `c3`: passed 11 of 15 since `{first}`",
            "Always failing (1)",
            f"  ✗✗✗  `c2`: passed 0 of 15 since `{first}`",
            "Always passing (2)",
        ]
        self.assertEqual(self.history().splitlines()[3:], listed)
        one = ["Always passing (1)", f"  ··✓  `c4`: passed 5 of 5 since `{last}`"]
        self.assertEqual(self.history("c4").splitlines()[3:], one)
        self.assertEqual(list(json.loads(self.history("c3", "--json"))["cases"]), ["c3"])
        self.assertIn("新近失败", self.history("--lang", "zh"))
        self.refused("has no case `c9`", "history", "c9")

        self.assertIn(f"({HOME}/cases.svg)", git(self.origin, "show", f"{BRANCH}:README.md"))
        picture = ElementTree.fromstring(git(self.origin, "show", f"{BRANCH}:{HOME}/cases.svg"))
        words = [text.text for text in picture.findall("{*}text")]
        self.assertEqual([word for word in words if word in cases], ["c1", "c3", "c2"])
        self.assertLessEqual({commit[:7] for commit in commits}, set(words))

    def test_each_name_and_branch_has_its_own(self):
        self.recorded("1 0", name="bot")
        self.push(app("1 1"), "release")
        self.cli("RECORDED", "record", "--of", "release")
        self.assertIn("`c1`", self.history())
        self.assertNotIn("`c1`", self.history("--of", "release"))


class Order(HistoryTest):
    def test_an_older_commit_that_is_recorded_again_adds_no_entry(self):
        older = self.recorded("1 1")
        newest, _ = self.record("1 0")
        again = older._replace(name="workflow_dispatch")
        self.assertEqual(self.expect("recorded", again).outputs["alarm"], "false")
        self.assertEqual(self.rates(), [100, 50])
        self.cli("RECORDED", "record")
        self.assertEqual(self.rates(), [100, 50, 50])
        self.assertEqual(self.known()["commits"], [older.commit, newest, newest])

    def test_a_recording_that_ends_after_a_later_commits_takes_its_place_in_order(self):
        first = self.recorded("1 1 1 1").commit
        slow = self.push(app("1 1 1 0"))
        last, _ = self.record("1 1 0 0")
        self.assertEqual(self.expect("recorded", slow).outputs["alarm"], "false")
        self.assertEqual(self.rates(), [100, 75, 50])
        known = self.known()
        self.assertEqual(known["commits"], [first, slow.commit, last])
        self.assertEqual(known["cases"]["c2"]["passed"], [1, 1, 0])
        self.assertEqual(known["cases"]["c2"]["declined_at"], last)

    def test_a_commit_that_the_branch_was_reset_to_is_the_newest_again(self):
        older = self.recorded("1 1")
        self.record("1 0")
        git(self.work, "reset", "-q", "--hard", older.commit)
        git(self.work, "push", "-q", "--force", "origin", "main")
        self.cli("RECORDED", "record")
        self.assertEqual(self.rates(), [100, 50, 100])


class ShortRuns(HistoryTest):
    def test_a_recording_that_was_cut_short_is_not_stored_and_buys_no_pass(self):
        self.recorded("1 1 1 1 1 1", "[cases]\nmay_change = true", baseline_runs=3)
        pushed = self.push(app("1 1 x 1 1 1"))
        self.assertIn("`--force`", self.refused("2 of the baseline's 6", "record").err)
        self.assertEqual(self.calls, ["all"])
        self.expect("error", pushed, "Not recorded", "`c2`", "the input `force`")
        self.expect("blocked", self.propose(app("1 1 0 0 0 1")))

    def test_it_is_stored_when_forced_or_when_its_cases_are_retired(self):
        self.recorded("1 1 1 1 1")
        self.record("1 1 1 1", "--force")
        self.expect("recorded", self.push(app("1 1 1")), force="true")
        self.push(rules('[cases]\nretired = ["c2", "c3", "c4"]') | app("1"))
        self.refused("1 of the baseline's 2", "record")
        self.record("1 1")
        self.assertEqual(self.known()["cases"]["c2"]["passed"], [1, 1, 1, None])

    def test_a_run_that_the_job_made_is_held_to_the_same(self):
        tests = '<testsuite name="t">{}</testsuite>'.format
        cases = [f'<testcase classname="t" name="test_{n}"/>' for n in range(4)]
        inputs = {"rules": "", "candidate": "junit.xml", "baseline_branch": BRANCH}
        self.expect("recorded", self.push({"junit.xml": tests("".join(cases))}), **inputs)
        stopped = self.push({"junit.xml": tests("".join(cases[:2]))})
        self.expect("error", stopped, "is short", "test_3", **inputs)


class Alarms(HistoryTest):
    def test_a_nightly_run_that_collapses_names_its_cases_once(self):
        pushed = self.set_up_app("1 " * 14 + "10 01 0", baseline_runs=5)
        nightly = pushed._replace(name="schedule")
        self.assertEqual(self.expect("recorded", nightly).outputs["alarm"], "false")

        def night():
            workspace = self.check_out(nightly)
            self.put(workspace, app("1 " * 4 + "0 " * 10 + "10 01 0"))
            return self.expect("recorded", nightly, workspace=workspace)

        step = night()
        self.assertEqual(step.outputs["alarm"], "true")
        self.assertRegex(step.log, r"::warning.*from 88.2%25 to 29.4%25 with no commit.*`c4`")
        self.assertRegex(step.summary, rf"from 88.2%.*`{pushed.commit[:12]}`.*`c4`")
        self.assertEqual(night().outputs["alarm"], "false")
        self.assertEqual(self.known()["cases"]["c4"]["state"], "failing")

    def test_it_fails_the_job_only_when_asked_and_the_run_is_stored(self):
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
            step = self.expect("blocked", request, headline, "`c0` passed 1 of 3")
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

    def test_errors_raise_none(self):
        self.recorded("1 " * 20, CRITICAL)
        self.assertEqual(self.record("e e" + " 1" * 18)[1], "")
        self.assertEqual(self.known()["cases"]["c0"]["trials"], [1, 0])
        self.assertIn("`c1`", self.record("1 0" + " 1" * 18)[1])


class Afresh(TeamTest):
    def inputs(self):
        return {"suite": SUITE, "candidate": CANDIDATE, "baseline_branch": BRANCH}

    def alarm(self, made):
        return self.expect("recorded", self.push({CANDIDATE: made})).outputs["alarm"]

    def test_a_case_starts_afresh_with_its_fingerprint_and_all_do_with_the_grader(self):
        cases = suite(4)
        self.push({SUITE: cases})
        self.assertEqual(self.alarm(graded("1111", cases)), "false")
        self.assertEqual(self.alarm(graded("1110", cases, c3="edited")), "false")
        judged = {"grader": "stricter"}
        self.assertEqual(self.alarm(graded("1100", cases, c3="edited") | judged), "false")
        self.assertEqual(self.alarm(graded("1000", cases, c3="edited") | judged), "true")

    def test_a_damaged_history_stops_nothing(self):
        self.expect("recorded", self.adopt("111"))
        git(self.work, "fetch", "-q", "origin", f"{BRANCH}:{BRANCH}")
        self.push({f"{HOME}/cases.jsonl": "<<<<<<<"}, BRANCH)
        self.expect("blocked", self.propose({CANDIDATE: run("110")}))
        self.assertEqual([self.alarm(run(marks)) for marks in ("110", "100")], ["false", "true"])

    def test_an_id_stays_text(self):
        def rows(passed):
            return {CANDIDATE: [{"id": HOSTILE, "passed": passed}, {"id": "b", "passed": True}]}

        self.expect("recorded", self.push(rows(True) | {RULES: ""}), suite="")
        step = self.expect("recorded", self.push(rows(False)), suite="")
        self.assertNotIn("##[", step.log)
        self.assertEqual(step.log.count("\n::"), step.log.count("\n::warning title=eval-report"))
        picture = ElementTree.fromstring(git(self.origin, "show", f"{BRANCH}:{HOME}/cases.svg"))
        tags = {element.tag.rpartition("}")[2] for element in picture.iter()}
        self.assertEqual(tags, {"svg", "rect", "g", "path", "text"})


class Simulated(simulate_quarter.Quarter):
    def test_one_quarter_with_failing_calls(self):
        events = self.live("a test", "many flaky", simulate_quarter.FAILING_CALLS)
        self.assertLessEqual(sum(events.pop("a harmless change is blocked")), 1)
        self.assertLessEqual(sum(events.pop("an unchanged model raises an alarm")), 1)
        self.assertEqual([all(outcomes) for outcomes in events.values()], [True] * 4, events)
