"""Which runs are recorded, and in what order."""

import json
from pathlib import Path
from xml.etree import ElementTree

from action_support import (
    BASELINE,
    BRANCH,
    CANDIDATE,
    GIT,
    RULES,
    digests,
    git,
)
from command_support import APP, COMMAND, app, rules
from support import lines, run

from with_git.shared import FIRST_IS_CRITICAL, HOME, HistoryTest, StoreTest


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

    def test_a_short_run_is_stored_when_forced_or_when_its_cases_are_retired(self):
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


class Renamed(HistoryTest):
    def test_a_renamed_default_branch_keeps_its_history_and_so_its_alarm(self):
        first = self.recorded("1 1 1").commit
        git(self.origin, "branch", "-m", "main", "trunk")
        broken = self.push(app("1 1 0"), "trunk").commit
        self.assertRegex(self.cli("RECORDED", "record").err, r"Alarm: cases declined.*`c2`")
        self.assertEqual(self.known()["commits"], [first, broken])

    def test_a_branch_that_parted_earlier_starts_a_history_of_its_own(self):
        self.recorded("1 1 0")
        git(self.work, "branch", "release")
        self.record("1 1 1")
        parted = self.push({}, "release").commit
        self.assertNotIn("Alarm", self.cli("RECORDED", "record", "--of", "release").err)
        self.assertEqual(json.loads(self.history("--json", "--of", "release"))["commits"], [parted])


class Edits(HistoryTest):
    def test_an_edit_during_a_laptops_recording_stops_it_unless_forced(self):
        self.set_up_app(command=f"{COMMAND}; echo 1 1 1 > {APP}", baseline_runs=3)
        self.refused(f"a single commit: `{APP}`", "record")
        self.assertEqual((self.calls, self.stored()), (["all"], []))
        for flags, env in ((["--force"], {}), ([], {"CI": "true"})):
            git(self.work, "checkout", "-q", APP)
            done = self.cli("RECORDED", "record", *flags, env=env)
            self.assertIn(f"evaluation ran: `{APP}`.", done.err)

    def test_a_tracked_cache_outside_depends_and_a_new_file_stop_nothing(self):
        self.push({"evals/cache.txt": ""})
        self.recorded(command=f"{COMMAND}; echo 1 >> evals/cache.txt; touch app/new.pyc")

    def test_the_action_records_though_the_command_edits_a_tracked_cache(self):
        self.push({"app/cache.txt": ""})
        self.expect("recorded", self.set_up_app(command=f"{COMMAND}; echo 1 >> app/cache.txt"))


class BadConnection(HistoryTest):
    def failing_once(self, verb, before=""):
        """Variables under which git's first such command after the evaluation fails."""
        done = self.folder() / "done"
        script = f"""case "$*" in *--dry-run*) ;; *" {verb} "*)
            if test -s "$CALLS" && ! test -e {done}; then
                touch {done}; {before} echo "HTTP 504" >&2; exit 128
            fi
        esac"""
        return {"PATH": self.spy_on_git(script)[0]}, done

    def test_a_login_that_may_not_push_is_found_before_any_run_is_paid_for(self):
        pushed = self.set_up_app(baseline_runs=5)
        github, workspace = self.serve(), self.check_out(pushed)
        github.may_push = False
        git(workspace, "remote", "set-url", "origin", f"{github.url}/team/app")
        options = {"workspace": workspace, "env": github.variables}
        self.expect("error", pushed, "Nothing was run", "403", "`contents: write`", **options)
        self.assertEqual(self.calls, [])
        github.may_push = True
        self.expect("recorded", pushed, **options)
        branches = git(self.origin, "branch", "--format=%(refname:short)").split()
        self.assertEqual(branches, [BRANCH, "main"])

    def test_one_failed_look_at_origin_after_the_evaluation_loses_no_run(self):
        self.recorded(baseline_runs=5)
        env, done = self.failing_once("ls-remote")
        self.cli("RECORDED", "record", env=env)
        self.assertEqual((done.exists(), self.rates()), (True, [100, 100]))

    def test_a_failed_fetch_of_another_jobs_push_loses_neither_run(self):
        self.recorded(name="other")
        theirs, files = git(self.origin, "rev-parse", BRANCH), self.stored()
        git(self.origin, "update-ref", "-d", f"refs/heads/{BRANCH}")
        self.push(rules(command=f"{COMMAND}; git -C {self.origin} branch {BRANCH} {theirs}"))
        env, done = self.failing_once("fetch")
        self.cli("RECORDED", "record", env=env)
        self.assertTrue(done.exists())
        self.assertLess(set(files), set(self.stored()))

    def test_a_push_that_landed_but_answered_504_counts_once_and_keeps_its_alarm(self):
        self.recorded("1 1 1", FIRST_IS_CRITICAL)
        self.push(app("0 1 1"))
        env, done = self.failing_once("push", before=f'{GIT} "$@";')
        self.assertIn("Alarm: critical cases", self.cli("RECORDED", "record", env=env).err)
        self.assertEqual((done.exists(), self.rates()), (True, [100, 66]))

    def test_when_the_push_fails_for_good_the_paid_runs_are_kept(self):
        pushed = self.set_up_app(baseline_runs=2)
        self.hook("exit 1")
        action = self.start(pushed)
        done = self.refused("The push to `eval-baselines` failed", "record")
        (folder,) = (self.work / "eval-output").iterdir()
        self.assertIn(f"Their files are in `{folder}`", done.err)
        self.assertEqual(git(self.work, "status", "--porcelain"), "")
        step = action()
        self.assertIn("this workflow run's artifacts", step.summary)
        for kept in (folder, Path(step.outputs["runs-dir"])):
            self.assertEqual(len(list(kept.glob("00[12]/results.csv"))), 2)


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
        self.expect("error", pushed, "not baselines", baseline_branch="main")
        self.expect("error", pushed, "cannot be the name", baseline_branch="a b")
        self.assertEqual(git(self.origin, "rev-parse", "main"), pushed.commit)

    def test_a_remote_without_filters_and_a_relative_address(self):
        git(self.origin, "config", "uploadpack.allowFilter", "false")
        self.url = "../team/app"
        self.expect("recorded", self.adopt("111"))
        self.push()
        self.expect("blocked", self.propose({CANDIDATE: run("110")}))
