"""Recording runs on the baseline branch, and finding the right one again."""

import json
import shutil
from xml.etree import ElementTree

from action_support import (
    BASELINE,
    BRANCH,
    CANDIDATE,
    GIT_LOGIN,
    RULES,
    SUITE,
    TOKEN,
    TeamTest,
    digests,
    git,
)
from support import lines, run

HOME = "runs/eval-report/main"


class StoreTest(TeamTest):
    def inputs(self):
        return {"suite": SUITE, "rules": RULES, "candidate": CANDIDATE, "baseline_branch": BRANCH}

    def record(self, marks, branch="main", **options):
        pushed = self.push({CANDIDATE: run(marks)}, branch)
        self.expect("recorded", pushed, **options)
        return pushed

    def history(self):
        text = git(self.origin, "show", f"{BRANCH}:{HOME}/history.jsonl")
        return [json.loads(line) for line in text.splitlines()]

    def hook(self, script):
        path = self.origin / "hooks/pre-receive"
        path.parent.mkdir(exist_ok=True)
        self.write(path, f"#!/bin/sh\n{script}\n").chmod(0o755)


class Recording(StoreTest):
    def test_a_push_to_main_is_stored_and_leaves_the_checkout_untouched(self):
        pushed = self.adopt("110")
        workspace = self.check_out(pushed)
        before = digests(workspace)
        step = self.expect("recorded", pushed, "Trials passed: 2/3", workspace=workspace)
        self.assertEqual(digests(workspace), before)
        self.assertEqual(step.outputs["report-dir"], "")
        kept = git(self.origin, "show", f"{BRANCH}:{HOME}/{pushed.commit}/001/{CANDIDATE}")
        self.assertEqual(json.loads(kept), run("110"))
        (totals,) = self.history()
        self.assertEqual((totals["commit"], totals["passed"]), (pushed.commit, 2))
        readme = git(self.origin, "show", f"{BRANCH}:README.md")
        self.assertIn(f"({HOME}/chart.svg)", readme)
        self.assertIn("| 3 | 2/3 | 66.7% |", readme)
        ElementTree.fromstring(git(self.origin, "show", f"{BRANCH}:{HOME}/chart.svg"))

    def test_which_runs_are_recorded(self):
        pushed = self.adopt()
        for name in ("push", "schedule", "workflow_dispatch"):
            self.expect("recorded", pushed._replace(name=name, payload={}))
        tip = git(self.origin, "rev-parse", BRANCH)
        self.expect("pass", pushed._replace(ref="refs/tags/main"))
        self.expect("pass", pushed._replace(name="issue_comment"))
        self.expect("pass", self.propose({})._replace(name="pull_request_target", ref=pushed.ref))
        release = self.push({CANDIDATE: run("100")}, "release/1")
        self.expect("blocked", release)
        self.expect("pass", pushed, record_branches="release/*")
        self.assertEqual(git(self.origin, "rev-parse", BRANCH), tip)
        self.expect("recorded", release, record_branches="main\nrelease/*")

    def test_a_commit_that_the_job_made_is_not_the_one_recorded(self):
        pushed = self.adopt()
        workspace = self.check_out(pushed)
        git(workspace, "commit", "-q", "--allow-empty", "-m", "format")
        self.expect("recorded", pushed, pushed.commit[:12], workspace=workspace)
        self.expect("pass", pushed._replace(ref="refs/tags/v1"), workspace=workspace)

    def test_a_later_commit_that_the_job_checked_out_is_the_one_recorded(self):
        pushed = self.adopt()
        later = self.push()
        git(self.home, "clone", "-q", self.url, "whole")
        for workspace in (self.home / "whole", self.check_out(later)):
            self.expect("recorded", pushed, later.commit[:12], workspace=workspace)

    def test_a_bad_run_does_not_replace_a_good_one(self):
        self.expect("recorded", self.adopt("1111111111"))
        before = self.stored()
        bad_runs = {
            "No case passed": run("0000000000"),
            "errors in 2 of 10": run("11111111ee"),
            "c9": run("111111111"),
            "no such file": None,
        }
        for cause, bad in bad_runs.items():
            step = self.expect("error", self.push({CANDIDATE: bad}), "Not recorded", cause)
        self.assertEqual(step.summary.count("no such file"), 1, step.summary)
        self.assertEqual(self.stored(), before)
        self.record("111111111e")
        self.push({RULES: "[cases]\nmax_error_rate = 0.3"})
        self.record("11111111ee")

    def test_a_run_with_too_few_trials_for_the_rules_is_no_baseline(self):
        self.expect("error", self.adopt("11", "[steady]\nalpha = 0.02"), "Not recorded", "trials")
        self.record("111 111")

    def test_a_second_run_of_a_commit_replaces_the_first_whole(self):
        pushed = self.adopt()
        self.expect("recorded", pushed)
        self.expect("recorded", pushed, candidate=BASELINE)
        files = [path for path in self.stored() if "/001/" in path]
        self.assertEqual(files, [f"{HOME}/{pushed.commit}/001/old run.json"])
        self.assertEqual(len(self.history()), 2)

    def test_the_tip_keeps_30_runs_for_each_name_and_branch_and_every_total(self):
        pushed = self.adopt()
        self.expect("recorded", pushed, artifact_name="other")
        self.record("110", "release", record_branches="release")
        # Only the last two are really recorded, to save time.
        git(self.work, "fetch", "-q", "origin", f"{BRANCH}:{BRANCH}")
        commits = [f"{number:040}" for number in range(29)]
        counts = {"cases": 3, "trials": 1, "results": 3, "passed": 2, "errors": 0, "skips": 0}
        history = lines(*({"commit": commit, "time": ""} | counts for commit in commits))
        earlier = {f"{HOME}/{commit}/run.json": {} for commit in commits}
        self.push(earlier | {f"{HOME}/history.jsonl": history}, BRANCH)
        commits += [self.record("110").commit for _ in range(2)]
        runs = {path.removesuffix("/run.json") for path in self.stored() if "run.json" in path}
        self.assertEqual(len(runs), 32)
        self.assertEqual([f"{HOME}/{commit}" in runs for commit in commits], [False] + [True] * 30)
        self.assertEqual([totals["commit"] for totals in self.history()], commits)

    def test_jobs_that_store_at_once_all_succeed(self):
        pushed = self.adopt()
        names = ["a", "a/b", "a%2Fb", "..", "评测"]
        workspaces = [self.check_out(pushed) for _ in names]
        jobs = [
            self.start(pushed, workspace, artifact_name=name)
            for name, workspace in zip(names, workspaces, strict=True)
        ]
        self.assertEqual([finish().verdict for finish in jobs], ["recorded"] * 5)
        self.assertEqual(sum(path.endswith("/run.json") for path in self.stored()), 5)
        readme = git(self.origin, "show", f"{BRANCH}:README.md")
        self.assertEqual([name for name in names if f"## `{name}` on" not in readme], [])

    def test_a_push_that_fails_once_is_tried_again(self):
        pushed = self.adopt()
        self.hook("test -e tried || { touch tried; exit 1; }")
        self.expect("recorded", pushed)

    def test_a_rejected_push_is_an_error(self):
        pushed = self.adopt()
        self.hook("echo protected by a ruleset >&2; exit 1")
        self.expect("error", pushed, "protected by a ruleset", "signed commits", "contents: write")
        self.assertEqual(self.stored(), [])

    def test_a_file_too_large_to_push_is_stored_compressed(self):
        pushed = self.adopt("111")
        workspace = self.check_out(pushed)
        self.write(workspace / CANDIDATE, json.dumps(run("111")) + " " * (100 << 20))
        self.expect("recorded", pushed, workspace=workspace)
        sizes = git(self.origin, "ls-tree", "-r", "--format=%(objectsize)", BRANCH).split()
        self.assertLess(max(map(int, sizes)), 1 << 20)
        step = self.expect("blocked", self.propose({CANDIDATE: run("110")}))
        (baseline,) = [item for item in step.report["inputs"] if item["role"] == "baseline"]
        stored = (CANDIDATE, digests(workspace)[workspace / CANDIDATE])
        self.assertEqual((baseline["file"], baseline["sha256"]), stored)

    def test_a_branch_with_other_files_is_never_written(self):
        pushed = self.adopt()
        self.expect("error", pushed, "holds other files", baseline_branch="main")
        self.expect("error", pushed, "cannot be the name", baseline_branch="a b")
        self.assertEqual(git(self.origin, "rev-parse", "main"), pushed.commit)

    def test_a_remote_without_filters_and_a_relative_address(self):
        git(self.origin, "config", "uploadpack.allowFilter", "false")
        self.url = "../team/app"
        self.expect("recorded", self.adopt("111"))
        self.push()
        self.expect("blocked", self.propose({CANDIDATE: run("110")}))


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


class Credentials(StoreTest):
    """The remote is a private repository behind HTTP."""

    def setUp(self):
        super().setUp()
        self.github = self.serve()
        self.pushed = self.adopt("111")

    def private(self, trigger):
        workspace = self.check_out(trigger)
        git(workspace, "remote", "set-url", "origin", f"{self.github.url}/team/app")
        return {"workspace": workspace, "env": self.github.variables}

    def test_the_token_logs_in_and_is_in_no_log_file_or_command_line(self):
        spy = self.folder()
        script = f'#!/bin/sh\necho "$@" >> {spy}/commands\nexec {shutil.which("git")} "$@"\n'
        self.write(spy / "git", script).chmod(0o755)
        request = self.propose({CANDIDATE: run("110")})
        for verdict, trigger in (("recorded", self.pushed), ("blocked", request)):
            options = self.private(trigger)
            options["env"]["PATH"] = f"{spy}:/usr/bin:/bin"
            step = self.expect(verdict, trigger, **options)
            self.write(spy / verdict, step.log)
        self.assertIn("push", (spy / "commands").read_text())
        for path in digests(self.home):
            self.assertNotIn(TOKEN.encode(), path.read_bytes(), path)
            self.assertNotIn(GIT_LOGIN.encode(), path.read_bytes(), path)

    def test_credentials_that_the_checkout_kept_are_used_alone(self):
        options = self.private(self.pushed)
        workspace = options["workspace"]
        # actions/checkout keeps them in a file that only its own repository includes.
        kept = self.home / "credentials.config"
        key = f"http.{self.github.url}/.extraheader"
        git(workspace, "config", "--file", kept, key, f"AUTHORIZATION: basic {GIT_LOGIN}")
        git(workspace, "config", f"includeIf.gitdir:{workspace}/.git.path", kept)
        options["env"]["GATE_TOKEN"] = "another"
        self.expect("recorded", self.pushed, **options)

    def test_the_token_is_not_sent_to_another_server(self):
        options = self.private(self.pushed)
        options["env"]["GITHUB_SERVER_URL"] = self.serve().url
        self.expect("error", self.pushed, "could not be read", "403", **options)
