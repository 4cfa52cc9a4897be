"""The command `eval-gate`: its subcommands, flags and messages."""

import shutil

from action_support import RULES, digests, git
from command_support import APP, COMMAND, STEADY, CommandTest, app, rules
from support import FORMATS


class Check(CommandTest):
    def test_an_uncommitted_break_is_blocked_and_only_an_ignored_report_is_left(self):
        self.recorded()
        self.put(self.work, app("1 0 1"))
        before = digests(self.work)
        done = self.cli("BLOCKED", "check")
        self.assertEqual(done.report["changes"]["regressed"], 1)
        self.assertIn("[run 1/1] evaluated 3 cases", done.err)
        self.assertEqual(digests(self.work), before | digests(done.folder))
        self.assertEqual(git(self.work, "status", "--porcelain"), f"M {APP}")
        self.assertNotEqual(self.cli("BLOCKED", "check").folder, done.folder)

    def test_suspects_are_rerun_until_cleared_or_broken(self):
        self.recorded("1 1 10", STEADY, baseline_runs=5)
        self.assertEqual(self.calls, ["all"] * 5)
        self.put(self.work, app("1 001 0"))
        self.assertEqual(self.cli("PASS", "check").report["gate"]["steady"]["cleared"], ["c1"])
        self.assertEqual(self.calls, ["all", "c1", "c1"])
        self.put(self.work, app("1 0 1"))
        self.assertEqual(self.cli("BLOCKED", "check").report["gate"]["steady"]["broken"], ["c1"])

    def test_a_rerun_that_has_the_baselines_bytes_clears_a_suspect(self):
        self.recorded("1 1", STEADY, baseline_runs=3)
        self.put(self.work, app("1 01"))
        self.cli("PASS", "check")

    def test_a_rerun_that_crashes_leaves_the_suspects_unconfirmed(self):
        crashes = f'{COMMAND} || true\ntest -z "$EVAL_SUSPECTS" || exit 3'
        self.recorded("1 1", STEADY, command=crashes)
        self.put(self.work, app("1 01"))
        done = self.cli("BLOCKED", "check")
        self.assertIn("exited with 3, so the failures stay unconfirmed", done.err)
        self.assertEqual(done.report["gate"]["steady"]["suspects"], ["c1"])

    def test_the_rules_are_those_of_the_merge_base_and_accept_is_the_label(self):
        critical = '[critical]\nids = ["c0"]\n'
        self.recorded("1 1 1", critical)
        self.put(self.work, app("1 0 1") | rules(f"{critical}[overall]\nmax_drop = 0.5"))
        done = self.cli("BLOCKED", "check")
        self.assertRegex(done.out, r"`--accept`(?s:.*)It would then pass")
        self.assertIn("Given up", self.cli("ACCEPTED", "check", "--accept").out)
        self.put(self.work, app("0 1 1"))
        self.cli("BLOCKED", "check", "--accept")

    def test_a_branch_is_not_blamed_for_lacking_a_later_fix(self):
        self.recorded("1 0")
        older = self.clone()
        self.recorded("1 1")
        self.put(older, app("1 0 "))
        self.cli("PASS", "check", cwd=older)
        git(older, "fetch", "-q")
        self.cli("PASS", "check", cwd=older)
        git(older, "reset", "-q", "origin/main")
        self.cli("BLOCKED", "check", cwd=older)

    def test_unpushed_commits_on_main_are_part_of_the_change(self):
        self.recorded()
        self.commit(app("1 0 1"))
        for base in ([], ["--base", "main"], ["--base=origin/main"], ["--base", "HEAD~"]):
            self.cli("BLOCKED", "check", *base)

    def test_a_base_that_was_never_pushed(self):
        self.recorded()
        self.commit(app("1 0 1"))
        git(self.work, "branch", "lower")
        self.commit(app("1 0 1 "))
        self.assertIn("behind", self.cli("BLOCKED", "check", "--base", "lower").out)

    def test_from_a_subfolder_a_worktree_a_hook_and_a_detached_head(self):
        self.recorded()
        tree = self.work / ".trees/one"
        git(self.work, "worktree", "add", "-q", "--detach", tree)
        self.put(tree, app("1 0 1"))
        self.assertTrue(self.cli("BLOCKED", "check", cwd=tree / "app").report)
        given = ["--rules", "../evals/rules.toml", "--out-dir", "a/b"]
        self.assertEqual(
            self.cli("BLOCKED", "check", *given, cwd=tree / "app").folder, tree / "app/a/b"
        )
        self.refused("already exists", "check", *given, cwd=tree / "app")
        self.assertEqual(self.calls, [])
        hook = {"GIT_DIR": str(self.work / ".git/worktrees/one"), "GIT_WORK_TREE": str(tree)}
        self.cli("BLOCKED", "check", cwd=tree, env=hook)
        self.assertEqual(git(tree, "status", "--porcelain"), f"M {APP}")

    def test_a_shallow_clone_of_one_branch_finds_its_merge_base(self):
        self.recorded("1 1 0")
        self.push({"README.md": "Docs"})
        self.push(app("1 0 0"), "topic")
        self.push({"README.md": "More"}, "topic")
        self.recorded("1 1 1")
        shallow = self.clone("--depth=1", "--branch=topic")
        git(shallow, "commit", "-q", "--allow-empty", "-m", "not pushed")
        before = digests(shallow / ".git")
        done = self.cli("BLOCKED", "check", cwd=shallow)
        self.assertEqual(done.report["overall"]["baseline_passed"], 2)
        self.assertNotIn("behind", done.out)
        self.assertEqual(digests(shallow / ".git"), before)

    def test_settings_for_the_checkouts_folder_alone_reach_the_remote(self):
        self.recorded()
        own = self.write(self.home / "own", f'[url "{self.url}"]\ninsteadOf = /nowhere\n')
        config = self.write(self.home / "all", f'[includeIf "gitdir:{self.work}/"]\npath = {own}\n')
        git(self.work, "remote", "set-url", "origin", "/nowhere")
        self.put(self.work, app("1 0 1"))
        self.cli("BLOCKED", "check", env={"GIT_CONFIG_GLOBAL": str(config)})

    def test_a_log_that_needs_a_newer_python_is_evaluated_once(self):
        copy = 'echo all >> "$CALLS"; cp app/log.eval "$EVAL_OUT"'
        self.put(self.work, {"app/log.eval": (FORMATS / "inspect/baseline.eval").read_bytes()})
        self.recorded(command=copy, output="log.eval")
        self.put(self.work, {"app/log.eval": (FORMATS / "inspect/candidate.eval").read_bytes()})
        self.assertEqual(self.cli("PASS", "check").report["changes"]["regressed"], 2)
        self.assertEqual(self.calls, ["all"])


class Record(CommandTest):
    def test_only_a_pushed_commit_with_no_change_that_counts_is_recorded(self):
        self.set_up_app()
        for files in (app("1 1 0"), {"app/new.txt": ""}, {APP: None}, {"evals/evaluate.py": ""}):
            self.put(self.work, files)
            self.refused(f"uncommitted changes: `{next(iter(files))}`", "record")
            git(self.work, "stash", "-q", "--include-untracked")
        self.commit({})
        self.refused("is not on origin's `main`", "record")
        self.assertEqual((self.calls, self.stored()), ([], []))
        git(self.work, "checkout", "-q", "--detach", "HEAD~")
        self.put(self.work, {"README.md": "Edited", "notes.txt": ""})
        self.cli("RECORDED", "record")

    def test_another_branch_under_the_tables_names(self):
        self.set_up_app(name="bot", baseline_branch="runs")
        commit = self.push(app("1 1 0"), "release/1").commit
        self.refused("no branch `HEAD`", "record", "--of", "HEAD")
        self.cli("RECORDED", "record", "--of", "release/1")
        git(self.origin, "show", f"runs:runs/bot/release%2F1/{commit}/001/results.csv")
        self.put(self.work, app("1 0 0"))
        self.cli("BLOCKED", "check", "--base", "release/1")
        self.refused("holds no run of `bot`", "check")

    def test_if_changed_looks_back_to_the_last_recording_of_its_own_branch(self):
        self.set_up_app()
        self.cli("RECORDED", "record", "--if-changed")
        for text in ("Docs", "More docs", "Most docs"):
            pushed = self.push({"README.md": text})
        self.cli("SKIPPED", "record", "--if-changed", cwd=self.check_out(pushed))
        self.assertEqual(self.calls, [])
        self.push(app("1 1 0"))
        self.push({"README.md": "More"})
        self.cli("RECORDED", "record", "--if-changed")
        self.cli("RECORDED", "record")
        self.push(branch="release")
        self.cli("RECORDED", "record", "--if-changed", "--of", "release")

    def test_a_revert_is_recorded_since_the_reverted_commits_run_may_still_arrive(self):
        self.recorded("1 1")
        broken = self.check_out(self.push(app("1 0")))
        reverted = self.check_out(self.push(app("1 1")))
        self.cli("RECORDED", "record", "--if-changed", cwd=reverted)
        self.cli("RECORDED", "record", "--if-changed", cwd=broken)
        self.put(self.work, app("1 0"))
        self.cli("BLOCKED", "check")

    def test_two_evaluations_cannot_share_a_name_but_rules_may_move(self):
        self.recorded()
        second = ["record", "--if-changed", "--rules", "b.toml"]
        self.push({"b.toml": rules()[RULES]})
        self.refused(f"The runs of `{RULES}`", *second)
        self.push({"b.toml": rules(name="b")[RULES]})
        self.cli("RECORDED", *second)
        self.push({"b.toml": rules()[RULES], RULES: None})
        self.cli("RECORDED", *second)

    def test_an_edit_that_git_was_told_to_overlook_is_seen(self):
        self.recorded()
        for flag in ("assume-unchanged", "skip-worktree"):
            git(self.work, "update-index", f"--{flag}", APP)
            self.cli("SKIPPED", "check")
            self.put(self.work, app("1 0 1"))
            self.refused("uncommitted changes", "record")
            self.cli("BLOCKED", "check")
            self.assertEqual(git(self.work, "status", "--porcelain"), "")
            git(self.work, "update-index", f"--no-{flag}", APP)
            git(self.work, "checkout", "-q", APP)

    def test_a_file_that_the_gate_cannot_read_costs_one_run(self):
        unreadable = 'echo all >> "$CALLS"; printf "id,f1\\na,0.5\\n" > "$EVAL_OUT"'
        self.set_up_app(command=unreadable, baseline_runs=5)
        self.refused("Such settings go in the rules file", "record")
        self.assertEqual((self.calls, self.stored()), (["all"], []))

    def test_a_crash_shows_the_end_of_the_output_and_stores_nothing(self):
        crashes = {
            "exited with 2": f"{COMMAND}; seq 100; echo why >&2; exit 2",
            "exited with 1 and did not write": 'seq 100; : > "$EVAL_OUT"; echo why; false',
        }
        for cause, command in crashes.items():
            self.set_up_app(command=command)
            error = self.refused(cause, "record").err.partition("error: ")[2]
            self.assertRegex(error, r"1/1\] 100\n.*1/1\] why\n$")
            self.assertNotIn("] 50\n", error)
        self.assertEqual(self.stored(), [])

    def test_a_checkout_that_moves_during_the_run_is_not_recorded(self):
        self.set_up_app(command=f"{COMMAND}; git checkout -q HEAD~")
        self.refused("HEAD moved", "record")


class Messages(CommandTest):
    def test_help_needs_no_repository(self):
        table = {"--help": "record", "check -h": "--accept", "record --lang zh --help": "默认分支"}
        for arguments, fragment in table.items():
            process = self.start_cli(*arguments.split(), cwd=self.home)
            out, _ = process.communicate()
            self.assertEqual(process.returncode, 0)
            self.assertIn(fragment, out)
        self.refused("Did you mean `check`?", "chek")
        self.refused("Choose from: `init`, `record`", "start")
        self.refused("must be one of `init`, `record`", "--lang=en", "check")
        self.refused("--acept", "check", "--acept")
        self.refused("--lang fr", "check", "--lang", "fr")

    def test_help_gives_each_subcommand_a_line_and_shows_an_example(self):
        for lang in ("en", "zh"):
            out, _ = self.start_cli("--help", "--lang", lang, cwd=self.home).communicate()
            self.assertRegex(out, r"\n  init +\S.*\n  record +\S.*\n  check +\S.*\n  history +\S")
            self.assertIn("\n  eval-gate init --tool promptfoo\n", out)

    def test_each_missing_piece_of_a_new_repository_is_named(self):
        new = self.folder()
        self.refused("not in a git repository", "check", cwd=new)
        git(new, "init", "-q")
        self.refused("no remote `origin`", "check", cwd=new)
        self.refused("远程仓库", "record", "--lang=zh", cwd=new)
        git(new, "remote", "add", "origin", self.url)
        self.refused("no commit yet", "check", cwd=new)
        git(new, "commit", "-q", "--allow-empty", "-m", "first")
        self.refused("has no default branch", "check", cwd=new)
        self.push()
        self.refused("no commit in common", "check", cwd=new)
        self.refused("no branch `mian`", "check", "--base", "mian")
        self.refused("no such rules file", "check")
        self.put(self.work, {RULES: "[overall]\nmax_drop = 0"})
        self.refused("Add a `[run]` table", "check")
        self.put(self.work, rules(outptu="a"))
        self.refused("outptu", "check")

    def test_with_no_stored_run_nothing_is_paid_for(self):
        self.set_up_app()
        self.put(self.work, app("1 0 1"))
        self.refused("`eval-gate record`", "check")
        self.assertEqual(self.calls, [])
        self.cli("ACCEPTED", "check", "--accept")

    def test_a_remote_that_is_down(self):
        self.recorded()
        shutil.rmtree(self.origin)
        for arguments in (["check"], ["check", "--accept"], ["record"]):
            self.refused("Check the network", *arguments)
            self.assertEqual(self.calls, [])
