"""A path means the same in the base commit as on disk, and no pull request can redirect it."""

import os
import shutil
import unittest

from action_support import BASELINE, CANDIDATE, RULES, SUITE, Link, TeamTest, digests, git
from support import run, suite

GOOD = run("111")
WORSE = run("110")
POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"


def shard(case_id):
    return GOOD | {"results": [row for row in GOOD["results"] if row["id"] == case_id]}


class PathTest(TeamTest):
    def setUp(self):
        super().setUp()
        self.adopt("111")

    def lower_the_bar(self, path=BASELINE):
        """A pull request that regresses, and writes its own run over the baseline."""
        return self.propose({CANDIDATE: WORSE, path: WORSE})


class Patterns(PathTest):
    def test_globs_and_folders_mean_the_same_with_from_base_on_and_off(self):
        files = {
            "runs/a.json": shard("c0"),
            "runs/b.json": shard("c1"),
            "runs/deep/c.json": shard("c2"),
            "runs/.gitkeep": "",
            "runs/.cache/d.json": shard("c0"),
        }
        self.push(files)
        request = self.propose({})
        patterns = ["runs", "runs/", "runs/**", "./runs/**/*.json", "runs/*\nruns/*/[c].jso?"]
        for pattern in patterns:
            for switch in ("true", "false"):
                with self.subTest(pattern, from_base=switch):
                    step = self.expect("pass", request, baseline=pattern, from_base=switch)
                    inputs = step.report["inputs"]
                    names = [item["file"] for item in inputs if item["role"] == "baseline"]
                    self.assertEqual(names, ["a.json", "b.json", "c.json"])

    def test_a_name_that_looks_like_a_glob_or_a_flag_is_a_name(self):
        self.push({"-run[1].json": GOOD, "-run1.json": WORSE})
        request = self.propose({CANDIDATE: WORSE})
        for switch in ("true", "false"):
            self.expect("blocked", request, baseline="-run[1].json", from_base=switch)

    def test_two_rules_files_are_refused(self):
        self.push({"evals/more.toml": "[overall]\nmax_drop = 0.5"})
        request = self.propose({})
        self.expect(
            "error", request, "`rules` has several lines", rules=f"{RULES}\nevals/more.toml"
        )
        self.expect("error", request, "several files match", rules="evals/*.toml")

    def test_one_committed_file_can_be_both_sides(self):
        self.expect("pass", self.propose({}), baseline=CANDIDATE)
        self.expect("blocked", self.propose({CANDIDATE: WORSE}), baseline=CANDIDATE)

    def test_a_file_outside_the_checkout_is_not_compared_with_itself(self):
        path = str(self.write(self.home / "run.json", GOOD))
        self.expect("error", self.propose({}), "twice", baseline=path, candidate=path)

    def test_what_the_base_lacks_is_a_warning_at_the_top(self):
        step = self.expect("pass", self.propose({"other.json": GOOD}), baseline="other.json")
        self.assertRegex(step.summary, r"\A> \[!WARNING\]\n> The base commit lacks the baseline")
        self.assertIn("::warning", step.log)


class Links(PathTest):
    def test_a_linked_file_is_read_where_the_base_points(self):
        self.push({"latest.json": Link(BASELINE)})
        self.expect("blocked", self.lower_the_bar(), "from the base commit", baseline="latest.json")
        turned = self.propose(
            {CANDIDATE: WORSE, "low.json": WORSE, "latest.json": Link("low.json")}
        )
        step = self.expect("blocked", turned, baseline="latest.json")
        self.assertIn("latest.json", [item["file"] for item in step.report["inputs"]])

    def test_a_linked_folder(self):
        self.push({"app/data": Link("../evals")})
        self.expect("blocked", self.lower_the_bar(), baseline="app/data/old*.json")

    def test_a_folder_that_the_pull_request_turns_into_a_link(self):
        self.push({"runs/old.json": GOOD})
        shutil.rmtree(self.work / "runs")
        request = self.propose({CANDIDATE: WORSE, "low/old.json": WORSE, "runs": Link("low")})
        self.expect("blocked", request, baseline="runs/old.json")

    def test_an_absolute_path_through_a_linked_workspace(self):
        request = self.lower_the_bar()
        link = self.home / "linked"
        link.symlink_to(self.check_out(request))
        self.expect("blocked", request, workspace=link, baseline=str(link / BASELINE))

    def test_a_link_to_nothing_and_a_loop_are_refused_by_name(self):
        self.push({"gone": Link("made-later"), "loop": Link("loop")})
        request = self.lower_the_bar("made-later/old.json")
        self.expect("error", request, "`gone` is a link", baseline="gone/old.json")
        self.expect("error", request, "`loop` is a link", baseline="loop")

    def test_a_link_back_up_does_not_repeat_a_file(self):
        self.push({"runs/old.json": GOOD, "runs/again": Link(".")})
        self.expect("pass", self.propose({}), baseline="runs/**/*.json")


class Checkouts(PathTest):
    def other_repository(self, folder):
        git(self.home, "init", "-q", folder)
        self.write(folder / "old.json", GOOD)
        git(folder, "add", "-A")
        git(folder, "commit", "-q", "-m", "baseline")

    def inside(self, folder):
        """The inputs for a checkout in a folder of the workspace."""
        return {name: f"{folder}/{path}" for name, path in self.inputs().items()}

    def test_a_checkout_in_a_folder_and_a_second_one_beside_it(self):
        request = self.lower_the_bar()
        workspace = self.folder()
        self.check_out(request, workspace / "app")
        self.other_repository(workspace / "data")
        inputs = self.inside("app")
        self.expect("blocked", request, "from the base commit", workspace=workspace, **inputs)
        inputs["baseline"] = "data/old.json"
        self.expect("blocked", request, "outside the pull request", workspace=workspace, **inputs)

    def test_a_second_checkout_in_a_folder_of_the_first(self):
        request = self.propose({CANDIDATE: WORSE})
        workspace = self.check_out(request)
        self.other_repository(workspace / "data")
        options = {"workspace": workspace, "baseline": "data/*.json"}
        step = self.expect("blocked", request, "outside the pull request", **options)
        self.assertNotIn("lacks", step.summary)

    def test_a_checkout_of_the_pull_requests_own_branch_has_the_same_base(self):
        request = self.lower_the_bar()
        head = request.payload["pull_request"]["head"]["sha"]
        workspace = self.check_out(request._replace(commit=head))
        base = git(self.work, "rev-parse", "main")
        self.expect("blocked", request, f"base commit `{base[:12]}`", workspace=workspace)
        # Without the test merge, there is still the event's word.
        request.payload["pull_request"]["base"]["sha"] = base
        self.expect("blocked", request._replace(commit="1" * 40), workspace=workspace)

    def test_a_commit_made_by_the_job_hides_neither_the_checkout_nor_its_base(self):
        request = self.lower_the_bar()
        workspace = self.check_out(request)
        git(workspace, "commit", "-q", "--allow-empty", "-m", "format")
        self.check_out(request, workspace / "again", depth=9)
        self.expect("blocked", request, workspace=workspace)

    def test_a_submodule_is_refused_by_name(self):
        self.other_repository(self.work / "data")
        self.push()
        request = self.propose({CANDIDATE: WORSE})
        workspace = self.check_out(request)
        self.write(workspace / "data/old.json", WORSE)
        step = self.expect(
            "error", request, "`data` is a submodule", workspace=workspace, baseline="data/*.json"
        )
        self.assertNotIn("lacks", step.summary)

    def test_an_lfs_pointer_is_named_as_one(self):
        self.push({BASELINE: POINTER})
        request = self.propose({})
        self.expect("error", request, f"`{BASELINE}` is a Git LFS pointer")
        self.expect("error", request, "This is a Git LFS pointer", from_base="false")

    def test_a_filter_that_can_fetch_the_content_is_used(self):
        self.push({BASELINE: POINTER, ".gitattributes": "evals/old* filter=lfs\n"})
        request = self.propose({})
        workspace = self.check_out(request)
        content = self.write(self.home / "content.json", GOOD)
        git(workspace, "config", "filter.lfs.smudge", f"cat >/dev/null; cat '{content}'")
        self.expect("pass", request, workspace=workspace)

    def test_a_sparse_checkout_has_not_deleted_the_rules(self):
        request = self.propose({})
        workspace = self.check_out(request)
        git(workspace, "sparse-checkout", "set", "--no-cone", f"/{CANDIDATE}", f"/{SUITE}")
        self.assertFalse((workspace / RULES).exists())
        self.expect("pass", request, workspace=workspace)

    def test_a_workspace_without_git_is_refused(self):
        request = self.lower_the_bar()
        workspace = self.check_out(request)
        shutil.rmtree(workspace / ".git")
        self.expect("error", request, "no git checkout", workspace=workspace)

    def test_the_base_needs_the_remote_only_at_depth_1(self):
        request = self.lower_the_bar()
        shallow = self.check_out(request)
        deeper = self.check_out(request, depth=2)
        shutil.rmtree(self.origin)
        self.expect("error", request, "could not be read", workspace=shallow)
        self.expect("blocked", request, workspace=deeper)

    def test_the_checkout_is_left_untouched(self):
        request = self.propose({SUITE: suite(3, c1={"prompt": "new"})})
        workspace = self.check_out(request)
        before = digests(workspace)
        self.expect("pass", request, workspace=workspace)
        self.assertEqual(digests(workspace), before)

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a folder away")
    def test_a_checkout_that_another_user_owns(self):
        request = self.lower_the_bar()
        workspace = self.check_out(request)
        for path in [workspace, *workspace.rglob("*")]:
            os.chown(path, 1001, 1001)
        with self.assertRaisesRegex(AssertionError, "dubious ownership"):
            git(workspace, "status")
        self.expect("blocked", request, workspace=workspace, baseline_branch="eval-baselines")
