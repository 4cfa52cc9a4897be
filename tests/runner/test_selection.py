"""Choosing which cases to run."""

import json

from support import lines

from runner.support import REPLAY, RunnerTest


class Selection(RunnerTest):
    def setUp(self):
        super().setUp()
        self.write_cases(5)
        self.record(*["ok"] * 5)
        self.configure(REPLAY)

    def test_each_flag_selects_its_cases_and_only_tag_and_limit_make_a_run_partial(self):
        for flag, ids, is_partial in (
            ("--shard=2/3", "14", False),
            ("--tag=t1", "13", True),
            ("--limit=2", "01", True),
            ("--trials=2", "0011223344", False),
        ):
            with self.subTest(flag):
                self.out = self.scratch() / "new" / "run.json"
                run = self.run_file(flag, "--jobs=4")
                self.assertEqual("".join(row["id"][1] for row in run["results"]), ids)
                self.assertIs(run["metadata"]["partial"], is_partial)

    def test_a_tag_that_no_case_has_is_refused_with_the_tags_that_there_are(self):
        self.assertStopped(self.invoke("--tag=none"), "`none`", "Choose from: `t0`, `t1`.")
        self.write_cases(5, tags=[])
        self.assertStopped(self.invoke("--tag=none"), "No case has a tag")

    def test_the_gate_refuses_two_runs_of_one_tag_as_such_and_not_as_lost_shards(self):
        self.results("--tag=t1")
        baseline = self.out
        self.use_new_out()
        self.results("--tag=t1")
        outcome = self.gate(self.home / "suite.jsonl", baseline, self.out)
        self.assertRefused(outcome, "with `--tag`", "whole suite")
        self.assertNotIn("shard", outcome.err)

    def test_a_run_of_listed_ids_has_the_same_rows_and_identity_as_a_whole_run(self):
        whole = self.run_file()
        self.use_new_out()
        listed = self.write(self.home / "suspects.txt", "\ufeffc3\r\n\r\n c1 \r\nc3")
        part = self.run_file(f"--only={listed}")
        self.assertEqual(part["results"], [whole["results"][1], whole["results"][3]])
        for name in ("suite", "run", "grader", "suite_sha256"):
            self.assertEqual(part[name], whole[name])

    def test_the_gates_suspects_are_cleared_by_a_rerun(self):
        def run(*outputs, flag):
            self.use_new_out()
            self.record(*outputs)
            self.results(flag)
            return self.out

        rules = "[overall]\nalpha = 0.03\n[steady]\nfailures = 3"
        baseline = run("ok", "ok", "ok", "ok", "ok", flag="--trials=3")
        candidate = run("ok", "ok", "no", "ok", "ok", flag="--trials=1")
        files = (self.home / "suite.jsonl", baseline, candidate, rules)
        blocked = self.gate(*files)
        self.assertEqual(blocked.report["gate"]["steady"]["suspects"], ["c2"])

        rerun = run("ok", "ok", "ok", flag=f"--only={blocked.folder / 'suspects.txt'}")
        cleared = self.gate(*files, "--rerun", rerun)
        self.assertVerdict(cleared)
        self.assertEqual(cleared.report["gate"]["steady"]["cleared"], ["c2"])

    def test_an_id_list_may_hold_line_breaks_quotes_and_ids_that_look_like_json(self):
        quoted = ["two\nlines", '"quoted"', " padded "]
        bare = ["a\u2028b", "7", "null", '"open']
        ids = [*quoted, *bare, "quoted", "padded"]
        self.write_suite(*({"id": case_id} for case_id in ids))
        self.write(self.home / "answers.jsonl", lines(*({"id": i, "output": ""} for i in ids)))
        listed = self.write(self.home / "ids.txt", "\n".join([*map(json.dumps, quoted), *bare]))
        self.assertEqual([row["id"] for row in self.results(f"--only={listed}")], quoted + bare)

    def test_a_missing_or_empty_id_list_or_an_unknown_id_is_refused(self):
        listed = self.home / "ids.txt"
        self.assertStopped(self.invoke(f"--only={listed}"), "no such file")
        self.write(listed, "\n")
        self.assertStopped(self.invoke(f"--only={listed}"), "No case is left")
        self.write(listed, "c1\nc9\n")
        self.assertStopped(self.invoke(f"--only={listed}"), "no case `c9`", "ids.txt:2")
        self.assertStopped(self.invoke(f"--only={listed}", "--lang=zh"), "用例集中没有用例 `c9`")
