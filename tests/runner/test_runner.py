"""The runner as a command: its flags and its files. Also the base of its other tests."""

import json
import subprocess
import sys

from support import CLEAN_ENV, FIXTURES, HOSTILE, GateTest, lines

from eval_run import command as eval_run

KEY = "sk-test-0123456789"
ENV = {"TEST_KEY": f"{KEY}\n"}
REPLAY = 'replay = "answers.jsonl"\n'


class RunnerTest(GateTest):
    """A folder with a suite of c0, c1 and c2, each of which expects the answer "ok"."""

    def setUp(self):
        self.home = self.scratch()
        self.out = self.home / "run.json"
        self.cases(3)

    def cases(self, count, **fields):
        self.suite(*[fields] * count)

    def suite(self, *changes):
        """A suite with one case for each dict, which gives the fields that are not the usual."""
        cases = [
            {"id": f"c{i}", "prompt": f"问 {i}", "expected": "ok", "tags": [f"t{i % 2}"], **fields}
            for i, fields in enumerate(changes)
        ]
        self.write(self.home / "suite.jsonl", lines({"suite": "v1"}, *cases))

    def record(self, *outputs, name="answers.jsonl"):
        rows = [{"id": f"c{i}", "output": output} for i, output in enumerate(outputs)]
        self.write(self.home / name, "".join(f"{json.dumps(row)}\n" for row in rows))

    def program(self, name, body):
        """Write a program that has its input in `case`, and return the `command` line for it."""
        self.write(self.home / name, f"import json, sys, time\ncase = json.load(sys.stdin)\n{body}")
        return f"command = {json.dumps([sys.executable, '-S', name])}\n"

    def configure(self, target, check="exact", judge=None, grading=""):
        text = f'run = "secret-name"\n[target]\n{target}\n[grading]\ncheck = "{check}"\n{grading}\n'
        if judge is not None:
            text += f"[judge]\n{judge}"
        self.write(self.home / "run.toml", text)

    def options(self, *flags):
        files = [f"--suite={self.home / 'suite.jsonl'}", f"--config={self.home / 'run.toml'}"]
        return [*files, f"--out={self.out}", *flags]

    def go(self, *flags, env=None):
        return self.main(*self.options(*flags), env=ENV | (env or {}), program=eval_run)

    def written(self, *flags, env=None):
        """The run file of a run that must succeed."""
        outcome = self.go(*flags, env=env)
        self.assertEqual(outcome.code, 0, outcome.err)
        return json.loads(self.out.read_bytes())

    def results(self, *flags, env=None):
        return self.written(*flags, env=env)["results"]

    def passes(self, *flags):
        return [row["passed"] for row in self.results(*flags)]

    def start_afresh(self):
        self.out = self.scratch() / "run.json"

    def assertStopped(self, outcome, *fragments):
        """Exit 2 for this cause, and no run file."""
        self.assertEqual(outcome.code, 2)
        self.assertNotIn("itself failed", outcome.err)
        self.assertFalse(self.out.exists())
        for fragment in fragments:
            self.assertIn(fragment, outcome.err)


class Choosing(RunnerTest):
    def setUp(self):
        super().setUp()
        self.cases(5)
        self.record(*["ok"] * 5)
        self.configure(REPLAY)

    def test_shards_tags_limits_and_trials(self):
        for flag, ids, is_partial in (
            ("--shard=2/3", "14", False),
            ("--tag=t1", "13", True),
            ("--limit=2", "01", True),
            ("--trials=2", "0011223344", False),
        ):
            with self.subTest(flag):
                self.out = self.scratch() / "new" / "run.json"
                run = self.written(flag, "--jobs=4")
                self.assertEqual("".join(row["id"][1] for row in run["results"]), ids)
                self.assertIs(run["metadata"]["partial"], is_partial)

    def test_a_bad_flag_is_named(self):
        for flag in ("--shard 0/2", "--shard 3/2", "--trials 1001", "--jobs 0"):
            self.assertStopped(self.go(*flag.split()), flag)
        self.assertStopped(self.go("--tag=none"), "No case is left")

    def test_nothing_is_overwritten(self):
        for name in ("run.json", "run.md", "run.json.partial"):
            self.start_afresh()
            mine = self.write(self.out.with_name(name), "mine")
            self.assertRefused(self.go(), "already exists", name)
            self.assertEqual(mine.read_text(), "mine")

    def test_resume_does_not_overwrite_another_kind_of_file(self):
        self.write(self.out, "mine")
        self.assertRefused(self.go("--resume"), "not a run that the runner wrote")
        self.assertEqual(self.out.read_text(), "mine")

    def test_only_gives_what_a_rerun_needs(self):
        whole = self.written()
        self.start_afresh()
        listed = self.write(self.home / "suspects.txt", "\ufeffc3\r\n\r\n c1 \r\nc3")
        part = self.written(f"--only={listed}")
        self.assertEqual(part["results"], [whole["results"][1], whole["results"][3]])
        for name in ("suite", "run", "grader", "suite_sha256"):
            self.assertEqual(part[name], whole[name])

    def test_the_gates_suspects_are_cleared_by_a_rerun(self):
        def run(*outputs, flag):
            self.start_afresh()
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

    def test_only_reads_awkward_ids(self):
        quoted = ["two\nlines", '"quoted"', " padded "]
        bare = ["a\u2028b", "7", "null", '"open']
        ids = [*quoted, *bare, "quoted", "padded"]
        self.suite(*({"id": case_id} for case_id in ids))
        self.write(self.home / "answers.jsonl", lines(*({"id": i, "output": ""} for i in ids)))
        listed = self.write(self.home / "ids.txt", "\n".join([*map(json.dumps, quoted), *bare]))
        self.assertEqual([row["id"] for row in self.results(f"--only={listed}")], quoted + bare)

    def test_only_refuses_a_list_that_it_cannot_follow(self):
        listed = self.home / "ids.txt"
        self.assertStopped(self.go(f"--only={listed}"), "no such file")
        self.write(listed, "\n")
        self.assertStopped(self.go(f"--only={listed}"), "No case is left")
        self.write(listed, "c1\nc9\n")
        self.assertStopped(self.go(f"--only={listed}"), "no case `c9`", "ids.txt:2")
        self.assertStopped(self.go(f"--only={listed}", "--lang=zh"), "用例集中没有用例 `c9`")


class Files(RunnerTest):
    def test_a_config_and_a_recording_as_windows_saves_them(self):
        self.record("ok", "no", "ok")
        self.configure(REPLAY)
        for name in ("run.toml", "answers.jsonl", "suite.jsonl"):
            path = self.home / name
            path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
        self.assertEqual(self.passes(), [True, False, True])

    def test_a_lone_surrogate_is_kept(self):
        self.record("\\\ud800", "ok", "ok")
        self.configure(REPLAY)
        self.assertEqual(self.results()[0]["output"], "\\\ud800")

    def test_a_folder_that_cannot_be_written(self):
        self.record("ok", "ok", "ok")
        self.configure(REPLAY)
        self.out = self.home / "run.toml" / "run.json"
        self.assertStopped(self.go(), "could not be saved")

    def test_the_scorecard(self):
        self.record("ok", None, "no")
        self.configure(REPLAY)
        self.results("--trials=2", "--limit=2", "--lang=zh")
        card = (self.home / "run.md").read_text("utf-8")
        for line in (
            "通过 2/4，出错 2。",
            "这是部分运行",
            "| `exact_match` | 1 | 2 |",
            "| `c1`（试验 1） | `没有回答",
            "| `t1` | 0/2 |\n| `t0` | 2/2 |",
        ):
            self.assertIn(line, card)

    def test_the_users_text_stays_text_in_the_scorecard(self):
        self.suite({"id": HOSTILE, "tags": [HOSTILE], "expected": HOSTILE})
        self.write(self.home / "answers.jsonl", lines({"id": HOSTILE, "output": "no"}))
        self.configure(REPLAY, "contains")
        self.results()
        card = (self.home / "run.md").read_text("utf-8").splitlines()
        holders = [line for line in card if "script" in line or "octocat" in line]
        self.assertEqual(len(holders), 2)
        for line in holders:
            self.assertTrue(line.startswith("| ```` </script>"), line)
            self.assertEqual(line.replace("\\|", "").count("|"), 3)


class Launcher(RunnerTest):
    def test_a_clone_runs_it_with_nothing_installed(self):
        self.record("ok", "ok", "no")
        self.configure(REPLAY)
        command = [sys.executable, "-I", "-S", FIXTURES / "eval_run.py", *self.options()]
        done = subprocess.run(command, env=CLEAN_ENV, capture_output=True)
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        self.assertIn(b"Passed: 2/3. Errors: 0.", done.stdout)
