"""Storing runs on the baseline branch, and finding them."""

import io
import json
import shutil
import subprocess
import sys
import tarfile
from unittest import mock

import action_support
from action_support import (
    BASELINE,
    BRANCH,
    CANDIDATE,
    SUITE,
    git,
)
from command_support import CommandTest, app, rules
from support import ROOT, run, suite

from with_git.shared import HOME, StoreTest


class ReleasedBranch(CommandTest):
    def action_at(self, commit):
        release = self.folder()
        files = ["eval_report.py", ".github/actions"]
        archive = subprocess.check_output(["git", "archive", commit, *files], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as stream:
            stream.extractall(release, filter="data")
        return release / ".github/actions/eval-gate"

    def test_a_history_that_the_released_command_wrote_opens_and_grows(self):
        todays = self.program
        self.program = (sys.executable, "-I", self.action_at("9d0297f") / "run_gate.py")
        self.recorded("1 1 0", baseline_runs=3)
        self.program = todays
        self.cli("RECORDED", "record")
        history = json.loads(self.start_cli("history", "--json").communicate()[0])
        passed = [case["passed"] for case in history["cases"].values()]
        self.assertEqual(passed, [[3, 3], [3, 3], [0, 0]])
        self.put(self.work, app("1 0 0"))
        self.assertIn("`c1` passed 6 of 6 trials", self.cli("BLOCKED", "check").out)

    def test_a_branch_that_the_released_action_wrote_opens_and_grows(self):
        pushed = self.push({SUITE: suite(3), CANDIDATE: run("111")})
        inputs = {"rules": "", "suite": SUITE, "candidate": CANDIDATE, "baseline_branch": BRANCH}
        with mock.patch.object(action_support, "ACTION", self.action_at("9014830")):
            self.expect("recorded", pushed, **inputs)
        before = self.stored()

        copy = f'cp {CANDIDATE} "$EVAL_OUT"'
        table = rules(command=copy, output="run.json", suite=SUITE, depends=None)
        self.put(self.work, table | {CANDIDATE: run("110")})
        self.assertEqual(self.cli("BLOCKED", "check").report["overall"]["baseline_passed"], 3)
        self.push()
        self.cli("RECORDED", "record")
        self.assertLess(set(before), set(self.stored()))
        self.expect("pass", self.propose({"a.txt": ""}), "2/3 → 2/3")
        totals = git(self.origin, "show", f"{BRANCH}:runs/eval-report/main/history.jsonl")
        self.assertEqual([json.loads(line)["passed"] for line in totals.splitlines()], [3, 2])


class Finding(StoreTest):
    def setUp(self):
        super().setUp()
        self.start_commit = self.adopt("110").commit

    def test_undoing_a_merged_fix_is_blocked(self):
        self.record("110")
        fixed = self.record("111")
        request = self.propose({CANDIDATE: run("110")})
        step = self.expect("blocked", request, f"the run of commit `{fixed.commit[:12]}`")
        self.assertNotIn("behind", step.summary)
        self.expect("blocked", request, "the stored baseline", from_base="false")

    def test_a_later_or_unrelated_run_is_never_taken(self):
        early = self.propose({})
        self.record("111", "release", record_branches="release")
        self.record("111")
        self.expect("error", early, "holds no run", "record-branches", baseline=BASELINE)

    def test_only_first_parents_count_and_the_summary_says_how_far(self):
        recorded = self.record("110")
        self.record("111", "side", record_branches="side")
        git(self.work, "checkout", "-q", "main")
        git(self.work, "merge", "-q", "--no-ff", "side", "-m", "merge")
        self.push({CANDIDATE: run("110")})
        facts = [f"`{recorded.commit[:12]}`", "2 commits behind `main`"]
        self.assertNotIn(
            "workflow that records", self.expect("pass", self.propose({}), *facts).summary
        )
        worse = self.propose({CANDIDATE: run("100")})
        self.expect("blocked", worse, *facts, "may be the cause", "workflow that records")

    def test_in_a_stack_nobody_is_told_to_wait_for_a_recording(self):
        self.record("110")
        self.push(branch="lower")
        worse = self.propose({CANDIDATE: run("100")}, base="lower")
        step = self.expect("blocked", worse, "`lower` is not recorded")
        self.assertNotIn("workflow that records", step.summary)

    def test_a_run_more_than_a_hundred_commits_back(self):
        self.record("111")
        for _ in range(104):
            git(self.work, "commit", "-q", "--allow-empty", "-m", "docs")
        self.push()
        self.expect("blocked", self.propose({CANDIDATE: run("110")}), "105 commits behind")

    def test_of_two_runs_of_one_commit_the_target_branch_has_its_own(self):
        pushed = self.record("111")
        git(self.work, "branch", "release")
        git(self.work, "push", "-q", "origin", "release")
        workspace = self.check_out(pushed)
        self.write(workspace / CANDIDATE, run("110"))
        on_release = pushed._replace(ref="refs/heads/release")
        self.expect("recorded", on_release, workspace=workspace, record_branches="*")
        self.expect("blocked", self.propose({CANDIDATE: run("110")}))
        self.expect("pass", self.propose({CANDIDATE: run("110")}, base="release"))

    def test_the_committed_baseline_serves_only_while_nothing_is_stored(self):
        self.expect("error", self.propose({}), "holds no baseline", "the workflow that records")
        self.record("111", artifact_name="other")
        request = self.propose({CANDIDATE: run("110")})
        self.expect("pass", request, "holds nothing for", baseline=BASELINE)
        self.record("111")
        self.expect("blocked", self.propose({CANDIDATE: run("110")}), baseline=BASELINE)

    def test_a_remote_that_is_down_is_not_an_empty_one(self):
        pushed = self.record("111")
        request = self.propose({CANDIDATE: run("110")})
        workspace = self.check_out(request, depth=2)
        on_main = self.check_out(pushed)
        shutil.rmtree(self.origin)
        self.expect("error", request, "could not be read", workspace=workspace, baseline=BASELINE)
        self.expect("error", pushed, "could not be read", workspace=on_main)

    def test_a_run_that_lost_a_file_is_refused(self):
        pushed = self.record("111")
        git(self.work, "fetch", "-q", "origin", f"{BRANCH}:{BRANCH}")
        self.push({f"{HOME}/{pushed.commit}/001/{CANDIDATE}": None}, BRANCH)
        self.expect("error", self.propose({}), "is damaged")
        self.expect("recorded", pushed)
        self.expect("pass", self.propose({}))


class Rows(StoreTest):
    def inputs(self):
        return {"candidate": "out/*.csv", "baseline_branch": BRANCH, "fields": "id=q\npassed=g"}

    def test_a_stored_run_is_selected_as_it_was_recorded(self):
        both = "q,model,g\nx,a,pass\ny,a,pass\nx,b,fail\ny,b,pass\n"
        self.expect("recorded", self.push({"out/r.csv": both}), candidate_where="model=a")
        request = self.propose({})
        self.expect("pass", request, candidate_where="model=a")
        self.expect("blocked", request, candidate_where="model=b")
        self.expect("pass", request, candidate_where="model=b", baseline_where="model=b")

    def test_files_stored_as_repeats_stay_repeats(self):
        files = {"out/1.csv": "q,g\nx,pass\ny,pass\n", "out/2.csv": "q,g\nx,pass\ny,fail\n"}
        self.expect("recorded", self.push(files), "3/4", repeats="true")
        request = self.propose({"out/2.csv": None})
        for switch in ("true", "false"):
            step = self.expect("pass", request, repeats=switch)
            self.assertEqual(step.report["runs"]["baseline"]["trials"], 2)
