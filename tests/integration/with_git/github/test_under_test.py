"""Whether the job judges the pull request's own change, against its own base."""

from action_support import git
from command_support import CommandTest, app

from with_git.shared import FIRST_IS_CRITICAL

DOCS = {"README.md": "Docs"}


def about(trigger):
    return trigger.payload["pull_request"]


class UnderTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.main = self.recorded("1 1 1", FIRST_IS_CRITICAL)

    def test_a_checkout_of_the_base_is_an_error_and_not_a_skip(self):
        request = self.propose(app("0 1 1"))
        workspace = self.check_out(self.main)
        self.expect("error", request, "does not hold", "no `ref`", workspace=workspace)
        git(workspace, "fetch", "-q", "origin", request.commit)
        self.expect("error", request, "does not hold", workspace=workspace)
        self.expect("error", self.enqueue(app("0 1 1")), "does not hold", workspace=workspace)

    def test_a_test_merge_of_an_older_head_is_an_error(self):
        request = self.propose(app("1 1 1 "))
        about(request)["head"]["sha"] = self.push(app("0 1 1"), "change").commit
        self.expect("error", request, "test merge is out of date", "Push a commit")
        own_branch = self.check_out(request._replace(commit=about(request)["head"]["sha"]))
        about(request)["base"]["sha"] = self.main.commit
        self.expect("blocked", request, workspace=own_branch)

    def test_a_test_merge_of_a_fix_that_was_pushed_away_is_an_error(self):
        broken = self.push(app("0 1 1"), "topic").commit
        git(self.work, "checkout", "-q", "-B", "fixed")
        request = self.propose(app("1 1 1 "), base="fixed")
        about(request)["head"]["sha"] = broken
        self.expect("error", request, "out of date", workspace=self.check_out(request, depth=9))

    def test_a_docs_layer_that_is_moved_to_main_is_not_skipped_by_its_old_test_merge(self):
        self.push(app("0 1 1"), "lower")
        request = self.propose(DOCS, base="lower")
        self.expect("skipped", request)
        about(request)["base"]["ref"] = "main"
        self.expect("error", request, "out of date", "is not on `main`")

    def test_an_old_base_that_has_just_merged_main_is_not_taken_for_a_stack(self):
        self.push(app("0 1 1"), "lower")
        self.push({"notes.md": ""})
        git(self.work, "checkout", "-q", "lower")
        git(self.work, "merge", "-q", "--no-ff", "main", "-m", "update")
        request = self.propose(DOCS, base="lower")
        about(request)["base"]["ref"] = "main"
        self.expect("error", request, "is not on `main`")

    def test_githubs_own_stack_has_the_lower_layers_test_merge_as_its_base(self):
        self.push({"app/lower.txt": ""}, "lower")
        git(self.work, "checkout", "-q", "-B", "lower-merged", "main")
        git(self.work, "merge", "-q", "--no-ff", "lower", "-m", "merge")
        for verdict, marks in (("pass", "1 1 1 "), ("blocked", "0 1 1")):
            request = self.propose(app(marks), base="lower-merged")
            about(request)["base"]["ref"] = "lower"
            self.expect(verdict, request)

    def test_a_base_that_has_moved_on_since_the_test_merge_is_no_error(self):
        request = self.propose(app("1 1 1 "))
        self.push(DOCS)
        self.expect("pass", request)

    def test_a_merge_queue_is_judged_as_it_is_checked_out(self):
        self.expect("blocked", self.enqueue(app("0 1 1")))
        self.expect("pass", self.enqueue(app("1 1 1 ")))

    def test_a_closed_pull_request_is_skipped_and_keeps_its_comment(self):
        github = self.serve()
        request = self.propose(app("0 1 1"))
        self.expect("blocked", request, env=github.variables, comment="true")
        about(request)["state"] = github.state = "closed"
        self.expect("skipped", request, "is closed", env=github.variables, comment="true")
        self.assertEqual(self.calls, [])
        (comment,) = github.comments
        self.assertIn("BLOCKED", comment["body"])

    def test_a_rerun_of_that_skip_is_judged_once_the_pull_request_is_reopened(self):
        github = self.serve()
        request = self.propose(app("0 1 1"))
        about(request)["state"] = "closed"
        for github.state, verdict in (("closed", "skipped"), ("open", "blocked")):
            self.expect(verdict, request, env=github.variables | {"GITHUB_RUN_ATTEMPT": "2"})
