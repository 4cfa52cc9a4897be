"""The action under a [run] table, and which changes are skipped, by it and by the command."""

from action_support import BRANCH, LABEL, RULES, SUITE, TOKEN, Link, git
from command_support import APP, COMMAND, EVALUATE, STEADY, CommandTest, app, rules
from support import suite


class Action(CommandTest):
    def test_the_rules_are_the_only_input(self):
        self.expect("recorded", self.set_up_app("1 1 10", STEADY, baseline_runs=5))
        self.assertEqual(self.calls, ["all"] * 5)
        self.expect("pass", self.propose(app("1 01 0")))
        self.assertEqual(self.calls, ["all", "c1"])
        self.expect("blocked", self.propose(app("1 0 1")), f"add the label `{LABEL}`")
        self.expect("accepted", self.propose(app("1 0 1"), [LABEL]))

    def test_an_input_wins_over_the_table(self):
        pushed = self.set_up_app("1 1", STEADY, name="bot", baseline_branch="runs")
        inputs = {"artifact_name": "mine", "baseline_branch": BRANCH, "accept_label": "fine"}
        self.assertEqual(self.expect("recorded", pushed, **inputs).outputs["name"], "mine")
        self.assertIn("runs/mine/main/history.jsonl", self.stored())
        passes = 'printf "id,passed\\nc1,true\\n" > "$EVAL_OUT"'
        self.expect("pass", self.propose(app("1 0")), rerun=passes, **inputs)
        self.assertEqual(self.calls, ["all"])
        self.expect("blocked", self.propose(app("1 0"), [LABEL]), **inputs)

    def test_with_a_candidate_it_runs_only_reruns_and_never_skips(self):
        self.push({"made.csv": "id,passed\nc0,true\nc1,false\n"})
        self.recorded("1 1", STEADY)
        self.expect("pass", self.propose({}), candidate="made.csv")
        self.assertEqual(self.calls, ["c1"])
        self.expect("recorded", self.push(), candidate="made.csv")
        self.assertEqual(self.calls, [])

    def test_a_change_brings_its_own_command_but_cannot_choose_its_baseline(self):
        self.recorded("1 0", name="weak")
        self.recorded("1 1", name="bot")
        own = {"command": f"echo own; {COMMAND}"}
        for keys in ({"name": "weak"}, {"name": "bot", "baseline_branch": "other"}):
            request = self.propose(app("1 0") | rules(**own, **keys))
            for switch in ("true", "false"):
                step = self.expect("blocked", request, from_base=switch)
                self.assertEqual(step.outputs["name"], "bot")
                self.assertIn("[run 1/1] own", step.log)

    def test_broken_rules_are_an_error_under_the_bases_name_and_can_be_mended(self):
        self.recorded(name="bot")
        step = self.expect("error", self.propose({RULES: "[run"}), "TOML")
        self.assertEqual(step.outputs["name"], "bot")
        self.expect("error", self.propose({RULES: "[overall]"}), "`[run]`")
        self.push(rules("[overall]\nmax_dorp = 0", name="bot"))
        self.expect("accepted", self.propose(rules(name="bot"), [LABEL]), "max_dorp")

    def test_a_case_stays_critical_when_the_table_moves_or_drops_the_suite(self):
        loose = "[overall]\nmax_drop = 0.5"
        self.push({SUITE: suite(2, c1={"critical": True}), "evals/other.json": suite(2)})
        self.recorded("1 1", loose, suite=SUITE)
        for path in ("evals/other.json", None):
            step = self.expect("blocked", self.propose(app("1 0") | rules(loose, suite=path)))
            self.assertEqual(step.report["gate"]["critical_failures"], ["c1"])

    def test_paths_start_from_the_root_of_a_checkout_in_a_folder(self):
        self.push({SUITE: suite(3)})
        self.recorded(suite=SUITE)
        request = self.propose(app("1 0 1"))
        workspace = self.folder()
        self.check_out(request, workspace / "code")
        self.expect("blocked", request, workspace=workspace, rules=f"code/{RULES}")

    def test_it_is_refused_under_pull_request_target(self):
        self.recorded()
        request = self.propose(app("1 1 1 "))._replace(name="pull_request_target")
        for candidate in ("", APP):
            self.expect("error", request, "your secrets", candidate=candidate)
            self.assertEqual(self.calls, [])

    def test_a_crash_keeps_its_output_out_of_the_comment_and_never_sees_the_token(self):
        self.recorded()
        github = self.serve()
        request = self.propose(rules(command='env; echo "key-$((6 * 7))"; exit 2'))
        step = self.expect("error", request, "key-42", env=github.variables, comment="true")
        (comment,) = github.comments
        self.assertIn("exited with 2", comment["body"])
        self.assertNotIn("key-42", comment["body"])
        self.assertNotIn(TOKEN, step.log)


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
