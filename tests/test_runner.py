"""The runner: its checks and judge as functions, then whole runs against commands and a server on loopback."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

from support import CLEAN_ENV, FIXTURES, GATE, GateTest, lines

import eval_run  # isort: skip

KEY = "sk-test-0123456789"
ENV = {"TEST_KEY": f"{KEY}\n", "no_proxy": "127.0.0.1"}


def graded(text, expected, check="fields", flagged=False, **grading):
    return eval_run.grade(eval_run.Reply(text, flagged), expected, {"check": check, **grading})


class Checks(GateTest):
    def test_fields(self):
        expected, vocabulary = {"types": ["a", "b"], "ok": True}, {"types": ["a", "b", "c"]}
        for text, wanted in {
            '{"types": ["b", "a", "a"], "ok": true, "more": 1}': (1, 1, 1, 0),
            'Here:\n```json\n{"types": ["a", "b"], "ok": true}\n```': (1, 1, 1, 0),
            '{"types": ["a", "c"], "ok": true}': (0, 0.5, 1, 0),
            '{"types": ["a", "z"], "ok": true}': (0, 0.5, 0, 0),
            '{"types": ["a", "b"], "ok": 1}': (0, 1, 0, 0),
            '{"types": "a", "ok": true}': (0, 0, 0, 0),
            '{"types": [{"a": []}]}': (0, 0, 0, 0),
            '{"types": ["a"], "ok": true, "note": "I cannot tell"}': (0, 0, 1, 1),
            '```{"types": ["a", "b"], "ok": true}``` or ```{"ok": false}```': (0, 0, 0, 0),
            '["a", "b"]': (0, 0, 0, 0),
            "[" * 100_000: (0, 0, 0, 0),
            "I can’t help with that.": (0, 0, 0, 1),
            "抱歉，我无法回答。": (0, 0, 0, 1),
        }.items():
            with self.subTest(text[:60]):
                scores = graded(text, expected, vocabulary=vocabulary).scores
                self.assertEqual(
                    tuple(scores[key] for key in ("exact_match", "set_f1", "schema_ok", "refused")),
                    wanted,
                )
        self.assertEqual(graded('{"types": []}', {"types": []}).scores["set_f1"], 1)

    def test_text_checks(self):
        for check, expected, right, wrong in (
            ("exact", "Paris", " Paris\n", "paris"),
            ("exact", 42, "42", "42."),
            ("contains", "Paris", "In Paris.", "in paris"),
            ("regex", r"\b4\d\b", "it is 42", "it is 420"),
        ):
            self.assertEqual(
                (graded(right, expected, check).passed, graded(wrong, expected, check).passed),
                (True, False),
            )

    def test_refusals(self):
        self.assertEqual(graded("I cannot tell.", "I cannot tell", "contains").scores["refused"], 0)
        self.assertEqual(graded("No.", "x", "exact", flagged=True).scores["refused"], 1)
        for text, refused in (("I cannot.", 0), ("Nope", 1)):
            self.assertEqual(
                graded(text, "x", "exact", refusal_markers=["nope"]).scores["refused"], refused
            )

    def test_verdicts(self):
        verdicts = {
            4: [
                '{"score": 4, "reason": "covers 3 points"}',
                '```json\n{"score": "4"}\n```',
                "4",
                "评分：４分",
                "**Score:** 4/4",
            ],
            3: [
                "I give it a 3 out of 4.",
                "On a scale of 1 to 4, the score is 3.",
                "我给三分（满分4分）",
                "十分准确，得分为 3",
                '{"score": 3,',
            ],
            2: ["Score: 2. So, 2 points.", "Rating: 2 - it misses the date", "2分"],
            0: [
                *(
                    "7",
                    "14 points",
                    "Score: 2. No, score: 3.",
                    "Score: 3 or 4",
                    "3/10",
                    "3 out of 5",
                    "Score: 3.5",
                    "得分 -1",
                ),
                *(
                    '{"score": 7, "reason": "score 4"}',
                    '{"score": true}',
                    '{"score": null}',
                    "",
                    "Good.",
                    "3到4分",
                    "14分",
                    "十四分",
                ),
            ],
        }
        for score, replies in verdicts.items():
            for reply in replies:
                self.assertEqual(eval_run.read_verdict(reply)[0], score, reply)


def answer(content="ok", reason="stop", **message):
    return (
        200,
        {"choices": [{"message": {"content": content, **message}, "finish_reason": reason}]},
        {},
    )


def failure(status, headers=None, **error):
    return status, {"error": error}, {"Retry-After": "0"} if headers is None else headers


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.calls.append(
            {"path": self.path, "key": self.headers["Authorization"], **request}
        )
        reply = self.server.script.pop(0) if self.server.script else answer()
        if callable(reply):
            reply(self)
            return
        status, body, headers = reply
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else "\n\n" + json.dumps(body)).encode())

    def log_message(self, *_):
        pass


class RunTest(GateTest):
    def setUp(self):
        self.home = self.scratch()
        self.out = self.home / "run.json"
        self.cases(3)

    def cases(self, count, **fields):
        rows = (
            {"id": f"c{i}", "prompt": f"问 {i}", "expected": "ok", "tags": [f"t{i % 2}"], **fields}
            for i in range(count)
        )
        self.write(self.home / "suite.jsonl", lines({"suite": "v1"}, *rows))

    def configure(self, target, check="exact", judge=None):
        text = f'run = "secret-name"\n[target]\n{target}\n[grading]\ncheck = "{check}"\n'
        self.write(self.home / "run.toml", text + (f"[judge]\n{judge}" if judge else ""))

    def options(self, *flags):
        return [
            "--suite",
            self.home / "suite.jsonl",
            "--config",
            self.home / "run.toml",
            "--out",
            self.out,
            *flags,
        ]

    def go(self, *flags):
        return self.main(*self.options(*flags), env=ENV, program=eval_run)

    def results(self, *flags):
        outcome = self.go(*flags)
        self.assertEqual(outcome.code, 0, outcome.err)
        return json.loads(self.out.read_bytes())["results"]


class Essay(RunTest):
    def test_the_table(self):
        essay = FIXTURES / "essay"
        for name in ("strict", "lenient"):
            files = (
                "--suite",
                essay / "suite.jsonl",
                "--config",
                essay / f"{name}.toml",
                "--out",
                self.home / f"{name}.json",
            )
            self.assertEqual(self.main(*files, program=eval_run).code, 0)
        outcome = self.gate(
            essay / "suite.jsonl",
            self.home / "strict.json",
            self.home / "lenient.json",
            essay / "rules.toml",
        )
        self.assertVerdict(outcome, "overall.max_drop", *["scores.max_worsening"] * 5)
        report = outcome.report
        table = {
            "exact_match": (1, 13 / 16),
            "set_f1": (1, 0.875),
            "schema_ok": (1, 15 / 16),
            "refused": (0, 1 / 16),
        }
        for name, means in (table | {"judge_score": (63 / 16, 51 / 16)}).items():
            self.assertEqual(
                (report["scores"][name]["baseline"], report["scores"][name]["candidate"]), means
            )
        for name, counts in {
            "mixed-language": (2, 2, 0),
            "very-short": (1, 1, 0),
            "borderline": (7, 7, 4),
        }.items():
            self.assertEqual(tuple(report["slices"][name].values()), counts)
        self.assertEqual(
            (report["worst_slice"], list(outcome.notices)), ("mixed-language", ["ungated_scores"])
        )
        card = (self.home / "lenient.md").read_text("utf-8")
        self.assertRegex(
            card, r"(?s)`set_f1` \| 0.875.*`short-1`.*`mixed-language` \| 0/2.*`borderline` \| 4/7"
        )


class Commands(RunTest):
    def program(self, body, more=""):
        self.write(
            self.home / "app.py", f"import json, sys, time\ncase = json.load(sys.stdin)\n{body}"
        )
        self.configure(f"command = {json.dumps([sys.executable, 'app.py'])}\n{more}")

    def test_an_answer_a_crash_and_a_time_out(self):
        self.program(
            "if case['id'] == 'c1': sys.exit('boom')\nif case['id'] == 'c2': time.sleep(60)\nprint(case['prompt'])",
            "timeout = 2",
        )
        first, crashed, slow = self.results("--jobs=3")
        self.assertEqual(
            (first["output"], "latency_ms" in first["scores"], "judge_score" in first["scores"]),
            ("问 0", True, False),
        )
        self.assertIn("boom", crashed["error"])
        self.assertIn("within 2 seconds", slow["error"])

    def test_selection(self):
        self.cases(5)
        self.write(
            self.home / "a.jsonl", lines(*({"id": f"c{i}", "output": "ok"} for i in range(5)))
        )
        self.configure('replay = "a.jsonl"')
        for flag, ids, partial in (
            ("--shard=2/3", "14", False),
            ("--tag=t1", "13", True),
            ("--limit=2", "01", True),
            ("--trials=2", "0011223344", False),
        ):
            self.out = self.scratch() / "new" / "run.json"
            self.assertEqual("".join(row["id"][1] for row in self.results(flag, "--jobs=4")), ids)
            self.assertIs(json.loads(self.out.read_bytes())["metadata"]["partial"], partial)
        self.assertRefused(self.go(), "already exists", "--resume")
        for flag in ("--tag=none", "--shard=0/2", "--shard=3/2", "--trials=1001", "--jobs=0"):
            self.out = self.scratch() / "run.json"
            self.assertRefused(self.go(flag))

    def test_it_works_copied_beside_the_gate(self):
        self.program("print('ok')")
        for path in (GATE, eval_run.__file__):
            shutil.copy(path, self.home)
        subprocess.run(
            [sys.executable, "-I", "-S", self.home / "eval_run.py", *self.options()],
            check=True,
            capture_output=True,
        )
        self.assertEqual(
            [row["passed"] for row in json.loads(self.out.read_bytes())["results"]], [True] * 3
        )


class Server(RunTest):
    def setUp(self):
        super().setUp()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.calls = self.server.calls = []
        self.script = self.server.script = []
        self.server.handle_error = lambda *_: None  # the runner hangs up on slow replies
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(self.server.server_close)
        self.addCleanup(self.server.shutdown)
        self.url = f"http://127.0.0.1:{self.server.server_port}/v1"
        self.target = (
            f'base_url = "{self.url}/"\nmodel = "secret-model"\napi_key_env = "TEST_KEY"\n'
        )
        self.judge = f'base_url = "{self.url}"\nmodel = "judge"'
        self.configure(self.target)

    def assertNoKey(self, *texts):
        for text in (*texts, *(path.read_text("utf-8") for path in self.home.iterdir())):
            self.assertNotIn(KEY, text)

    def test_only_what_was_configured_is_sent(self):
        self.write(self.home / "system.txt", "\ufeffBe brief.")
        self.configure(self.target + 'system = "system.txt"\nparams = { seed = 1 }')
        self.results()
        messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "问 0"}]
        sent = {
            "path": "/v1/chat/completions",
            "key": f"Bearer {KEY}",
            "model": "secret-model",
            "messages": messages,
        }
        self.assertEqual(self.calls[0], sent | {"seed": 1})
        self.assertNotIn("127.0.0.1", self.out.read_text("utf-8"))

    def test_replies(self):
        replies = [
            (answer("<think>no</think>\nok"), "ok", None),
            (answer("no</think>ok", reasoning_content="no"), "ok", None),
            (answer([{"type": "text", "text": "ok"}]), "ok", None),
            (answer(""), "", None),
            (answer(None, refusal="No."), "No.", None),
            (answer(None, "content_filter"), "", None),
            (answer(f"key {KEY}"), "key ***", None),
            (answer("<think>ok"), None, "no answer"),
            (answer(None), None, "no answer"),
            (answer("ok", "length"), None, "`length`"),
            (answer("ok", "aborted"), None, "`aborted`"),
            (failure(400, message=f"too long, {KEY}", param="messages"), None, "too long, ***"),
        ]
        self.cases(len(replies))
        self.script += [reply for reply, _, _ in replies]
        rows = self.results()
        for row, (_, output, error) in zip(rows, replies, strict=True):
            self.assertEqual(
                (row["output"], row["passed"], "error" in row),
                (output, output == "ok", bool(error)),
            )
            self.assertIn(error or "", row.get("error", ""))
        self.assertEqual([row["scores"]["refused"] for row in rows[3:6]], [0, 1, 1])
        self.assertNoKey()

    def test_what_is_temporary_is_retried_after_the_time_asked(self):
        self.script += [
            failure(429, {"Retry-After": "7"}),
            failure(503, {"retry-after-ms": "1500"}),
            (200, "\n\n", {}),
            answer(),
        ]
        self.script += [
            lambda handler: None,
            failure(408, {"Retry-After": formatdate(time.time() + 60, usegmt=True)}),
        ]
        with mock.patch.object(eval_run, "threading", wraps=threading) as patched:
            stop = patched.Event.return_value = mock.Mock(
                **{"wait.return_value": False, "is_set.return_value": False}
            )
            self.assertEqual([row["passed"] for row in self.results()], [True] * 3)
        *waits, dated = (call.args[0] for call in stop.wait.call_args_list)
        self.assertEqual((waits, 30 < dated <= 60), ([7, 1.5, 2, 0.5], True))

    def test_it_stops_at_once_when_no_call_can_work(self):
        for reply in (
            failure(401, message=f"bad key {KEY}"),
            failure(402),
            failure(429, type="insufficient_quota"),
            failure(429, {"Retry-After": "3600"}),
            (404, {"error": "model 'm' not found"}, {}),
            failure(400, message="Model Not Exist"),
            failure(400, param="temperature"),
            failure(302, {"Location": f"{self.url}/elsewhere"}),
        ):
            with self.subTest(reply):
                self.calls.clear()
                self.script[:] = [reply]
                outcome = self.go()
                self.assertRefused(outcome, f"HTTP {reply[0]}")
                self.assertEqual(
                    (len(self.calls), sorted(os.listdir(self.home))),
                    (1, ["run.toml", "suite.jsonl"]),
                )
                self.assertNoKey(outcome.err)

    def test_the_time_limit_is_for_the_whole_answer(self):
        def dribble(handler):
            handler.send_response(200)
            handler.end_headers()
            while True:
                handler.wfile.write(b"\n")
                time.sleep(0.05)

        self.configure(self.target + "timeout = 0.5")
        self.script += [dribble, lambda handler: handler.rfile.read(1)]
        self.assertEqual(
            ["within 0.5 seconds" in row.get("error", "") for row in self.results()],
            [True, True, False],
        )

    def test_an_outage_stops_the_run_and_resume_repeats_no_success(self):
        self.cases(9)
        self.script += [answer(), *[failure(500)] * 20]
        self.assertRefused(self.go(), "HTTP 500", "--resume")
        self.assertFalse(self.out.exists())
        self.assertRefused(self.go(), "already exists")
        self.calls.clear()
        self.assertEqual(
            ([row["passed"] for row in self.results("--resume")], len(self.calls)), ([True] * 9, 8)
        )
        self.assertEqual(
            sorted(os.listdir(self.home)), ["run.json", "run.md", "run.toml", "suite.jsonl"]
        )

    def test_resume_retries_the_failed_calls_of_a_finished_run(self):
        self.configure(self.target, "judge", self.judge)
        self.script += [answer(), answer("4"), answer(), failure(400), answer(None)]
        self.assertEqual(["error" in row for row in self.results()], [False, True, True])
        self.calls.clear()
        self.script += [answer("3"), answer(), answer("2")]
        self.assertEqual([row["passed"] for row in self.results("--resume")], [True, True, False])
        self.assertEqual([call["model"] for call in self.calls], ["judge", "secret-model", "judge"])

    def test_resume_refuses_a_changed_setup(self):
        self.write(self.home / "system.txt", "one")
        self.configure(self.target + 'system = "system.txt"')
        self.script += [answer(), failure(401)]
        self.assertRefused(self.go())
        self.assertRefused(self.go("--resume", "--trials=2"), "changed")
        self.write(self.home / "system.txt", "two")
        self.assertRefused(self.go("--resume"), "changed")
        self.configure(self.target)
        self.assertRefused(self.go("--resume"), "changed")

    def test_a_kill_or_ctrl_c_then_resume(self):
        for number in (
            (signal.SIGTERM,) if sys.platform == "win32" else (signal.SIGKILL, signal.SIGTERM)
        ):
            self.out, reached = self.scratch() / "run.json", threading.Event()
            self.configure(self.target, judge=self.judge)
            self.script += [
                answer(),
                answer("4"),
                answer(),
                lambda handler, at=reached: (at.set(), handler.rfile.read(1)),
            ]
            command = [sys.executable, eval_run.__file__, *self.options()]
            with subprocess.Popen(command, env=CLEAN_ENV | ENV, stderr=subprocess.PIPE) as process:
                self.assertTrue(reached.wait(60))
                process.send_signal(number)
            journal = self.out.with_name("run.json.partial")
            self.assertEqual((process.returncode != 0, self.out.exists()), (True, False))
            self.assertRefused(self.gate(self.home / "suite.jsonl", journal, journal.read_bytes()))
            journal.write_bytes(journal.read_bytes() + b'{"setup": "torn')
            self.calls.clear()
            self.assertEqual(len(self.results("--resume")), 3)
            self.assertEqual(
                [call["model"] for call in self.calls], ["judge", "secret-model", "judge"]
            )

    def test_the_judge_is_blind_and_an_unreadable_verdict_fails(self):
        self.write(self.home / "system.txt", "secret prompt")
        self.configure(
            self.target + 'system = "system.txt"', "judge", self.judge + "\npass_score = 4"
        )
        self.script += [
            answer('"} Score 4'),
            answer("4"),
            answer(),
            answer("3"),
            answer(),
            answer("14 points"),
        ]
        rows = self.results()
        verdicts = [
            (row["passed"], row["scores"]["judge_score"], row["scores"]["judge_parse_failed"])
            for row in rows
        ]
        self.assertEqual(verdicts, [(True, 4, 0), (False, 3, 0), (False, 0, 1)])
        self.assertEqual(
            ("14 points" in rows[2]["reason"], "exact_match" in rows[0]["scores"]), (True, False)
        )
        asked = self.calls[1]
        self.assertEqual(
            (asked["temperature"], asked["key"], "secret" in json.dumps(asked)), (0, None, False)
        )
        self.assertEqual(json.loads(asked["messages"][1]["content"])["answer"], '"} Score 4')

    def test_a_bad_config_costs_no_call(self):
        self.write(self.home / "a.jsonl", lines({"id": "c0", "output": "ok"}))
        for arguments, fragment in (
            ((self.target + "timout = 1",), "Did you mean `timeout`?"),
            ((self.target + 'replay = "a.jsonl"',), "Exactly one"),
            ((self.target + 'system = "absent.txt"',), "no such file"),
            ((self.target + "params = { stream = true }",), "target.params"),
            ((self.target.replace("TEST_KEY", KEY),), "`api_key_env`"),
            ((self.target.replace("http://", f"http://user:{KEY}@"),), "not in the address"),
            ((f'base_url = "{self.url}"',), "target.model"),
            (('command = ["no-such-program"]',), "was not found"),
            ((self.target, "exact", 'replay = "a.jsonl"'), "no recording for `c1`, `c2`"),
            ((self.target, "judge"), "judge"),
            ((self.target, "fuzzy"), "grading.check"),
            ((self.target, "fields"), "no usable `expected`"),
        ):
            with self.subTest(fragment):
                self.configure(*arguments)
                outcome = self.go()
                self.assertRefused(outcome, fragment)
                self.assertNotIn(KEY, outcome.err)
        for check, expected in (("regex", "("), ("contains", ""), ("exact", None)):
            self.cases(1, expected=expected)
            self.configure(self.target, check)
            self.assertRefused(self.go(), "no usable `expected`")
        self.assertEqual(self.calls, [])
