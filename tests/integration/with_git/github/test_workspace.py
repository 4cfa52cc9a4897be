"""A job's checkouts and credentials."""

import os
import shutil
import unittest

from action_support import (
    BASELINE,
    CANDIDATE,
    GIT_LOGIN,
    RULES,
    SUITE,
    TOKEN,
    digests,
    git,
)
from support import run, suite

from with_git.shared import GOOD, WORSE, PathTest, StoreTest

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"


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
        request.payload["pull_request"]["base"]["sha"] = git(self.work, "rev-parse", "main")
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
        path, commands = self.spy_on_git()
        request = self.propose({CANDIDATE: run("110")})
        for verdict, trigger in (("recorded", self.pushed), ("blocked", request)):
            options = self.private(trigger)
            options["env"]["PATH"] = path
            step = self.expect(verdict, trigger, **options)
            self.write(self.home / verdict, step.log)
        self.assertIn("push", commands.read_text())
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
        self.expect("error", self.pushed, "could not be read", "Username", **options)
