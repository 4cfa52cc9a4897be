"""Which files an evaluation depends on, and so when it is skipped."""

from action_support import LABEL, SUITE, Link, git
from command_support import APP, EVALUATE, CommandTest, app, rules
from support import suite


class SkippingOnGitHub(CommandTest):
    def test_a_pull_request_needs_no_run_and_no_baseline(self):
        self.set_up_app()
        step = self.expect("skipped", self.propose({"README.md": "Docs"}))
        self.assertEqual((self.calls, step.outputs["report-dir"]), ([], ""))
        self.assertRegex(step.log, r"SKIPPED: .*\n$")

    def test_a_skip_updates_a_comment_but_starts_none(self):
        self.recorded()
        github = self.serve()
        options = {"env": github.variables, "comment": "true"}
        self.expect("skipped", self.propose({}), **options)
        self.assertEqual(github.comments, [])
        self.expect("blocked", self.propose(app("1 0 1")), **options)
        self.expect("skipped", self.propose({}), **options)
        (comment,) = github.comments
        self.assertIn("SKIPPED", comment["body"])

    def test_only_a_push_to_a_recorded_branch_can_be_skipped(self):
        self.recorded()
        pushed = self.push({"README.md": "Docs"})
        self.expect("skipped", pushed)
        for name in ("schedule", "workflow_dispatch"):
            self.expect("recorded", pushed._replace(name=name))
        self.expect("blocked", self.push(app("1 0 1"), "topic"))

    def test_only_commits_that_count_make_a_baseline_behind(self):
        self.recorded()
        self.push({"README.md": "Docs"})
        self.assertNotIn("behind", self.expect("pass", self.propose({"app/a": ""})).summary)
        for files in ({"app/b": ""}, {"README.md": "More"}, {"app/c": ""}, {}):
            self.push(files)
        self.expect("pass", self.propose({"app/a": ""}), "2 commits behind `main`")

    def test_the_last_entry_of_a_merge_queue_cannot_skip_for_those_ahead(self):
        self.recorded()
        ahead = self.enqueue(app("1 0 1"))
        last = self.enqueue({"README.md": "Docs"})  # on the same branch, so on top of it
        last.payload["merge_group"]["base_sha"] = ahead.commit
        self.expect("blocked", last)
        self.push({"README.md": "Moved on"})
        self.expect("skipped", self.enqueue({"README.md": "Docs"}))


class WhatCounts(CommandTest):
    """No run is stored, so a change that counts ends in that error, before any evaluation."""

    def assertCounts(self, expected, *changes):
        for files in changes:
            with self.subTest(files):
                self.put(self.work, files)
                self.assertWorkingTreeCounts(expected)
                git(self.work, "add", "-A")
                self.assertWorkingTreeCounts(expected)
            git(self.work, "reset", "-q", "--hard")

    def assertWorkingTreeCounts(self, expected):
        if expected:
            self.refused("holds no baseline", "check")
        else:
            self.cli("SKIPPED", "check")

    def test_files_that_match_and_those_that_always_count(self):
        self.push({SUITE: suite(3), ".gitignore": "*.log\n", "app/old.txt": "text"})
        self.set_up_app(suite=SUITE)
        self.assertCounts(False, {"README.md": "Docs", "apple/a": "", "app/a.log": ""})
        self.assertCounts(
            True,
            {"app/.hidden/新 文件": ""},
            {"app/old.txt": None, "moved.txt": "text"},
            rules("# why", suite=SUITE),
            {SUITE: suite(4)},
            {".github/workflows/a.yml": ""},
            {"evals/evaluate.py": EVALUATE + "\n"},
        )
        (self.work / APP).chmod(0o755)
        self.assertWorkingTreeCounts(True)

    def test_a_folder_that_the_command_enters(self):
        self.push({"suite/test_answers.py": "", "other/a.py": ""})
        self.set_up_app(command="cd suite && pytest")
        self.assertCounts(True, {"suite/test_answers.py": "x"})
        self.assertCounts(False, {"other/a.py": "x"})

    def test_by_default_everything_counts(self):
        for depends in (None, []):
            self.set_up_app(depends=depends)
            self.assertWorkingTreeCounts(False)
            self.assertCounts(True, {"README.md": "Docs"})

    def test_the_targets_of_links(self):
        files = {"v1/a.txt": "1", "v1/a.md": "", "v2/a.txt": "2", "system.txt": ""}
        links = {"now": "v1", "app/prompts": "../now", "app/system.txt": "../system.txt"}
        self.push(files | {name: Link(target) for name, target in links.items()})
        self.set_up_app(depends=["app/**/*.txt"])
        self.assertCounts(False, {"v1/a.md": "x", "v2/a.txt": "x"})
        changes = [
            {"v1/a.txt": "x"},
            {"system.txt": "x"},
            {"now": Link("v2")},
            {"app/prompts": None},
        ]
        self.assertCounts(True, *changes)

    def test_a_submodule_that_a_pattern_leads_into(self):
        library = self.work / "library"
        git(self.work, "init", "-q", library)
        self.put(library, {"src/a.py": ""})
        git(library, "add", "-A")
        git(library, "commit", "-q", "-m", "first")
        self.set_up_app(depends=["library/src/*.py"])
        self.assertWorkingTreeCounts(False)
        self.put(library, {"src/a.py": "x"})
        self.assertWorkingTreeCounts(True)
        git(library, "commit", "-q", "-am", "second")
        self.commit({})
        self.assertWorkingTreeCounts(True)

    def test_a_pattern_that_matches_nothing_is_an_error_everywhere(self):
        self.push({".gitignore": ".env\n"})
        self.put(self.work, {".env": ""})
        for typo in ("ap/**", ".env", "!app/docs/**"):
            pushed = self.set_up_app(depends=["app/**", typo])
            self.refused(f"`{typo}` matches no file", "check")
        self.refused("matches no file", "record")
        self.expect("error", pushed, "matches no file")
        self.expect("error", self.propose({}, [LABEL]), "matches no file")
