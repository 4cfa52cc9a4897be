"""The runner against a scripted OpenAI-compatible server on loopback."""

import json
import os
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

from support import CLEAN_ENV, FIXTURES, lines

from runner.test_runner import ENV, KEY, REPLAY, RunnerTest

# isort: split
from eval_run.calls.errors import CALL_TIMED_OUT, TimedOut
from eval_run.calls.outages import OutageDetector
from eval_run.calls.retries import Caller
from eval_run.calls.transport import is_this_machine


def answer(content="ok", reason="stop", usage=None, **message):
    choice = {"message": {"content": content, **message}, "finish_reason": reason}
    return 200, {"choices": [choice], "usage": usage}, {}


def failure(status, headers=None, **error):
    return status, {"error": error}, headers or {}


def tool_call(name, arguments):
    return {"id": "call_1", "type": "function", "function": {"name": name, "arguments": arguments}}


def hang(handler):
    handler.rfile.read(1)


def drip(handler, start):
    """Send the start of a response, then a space at a time until the test ends."""
    handler.wfile.write(start)
    while not handler.server.ended.wait(0.02):
        handler.wfile.write(b" ")


class Handler(BaseHTTPRequestHandler):
    """Gives the script's replies in turn, and then the answer "ok". A reply may be a function."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.calls.append(
            {"path": self.path, "key": self.headers["Authorization"], **request}
        )
        reply = answer()
        if self.server.script:
            reply = self.server.script.pop(0)
        if callable(reply):
            reply(self)
        else:
            self.send(reply)

    def send(self, reply):
        status, body, headers = reply
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if not isinstance(body, str):
            body = "\n\n" + json.dumps(body)  # as a busy server sends it
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


class ServerTest(RunnerTest):
    def setUp(self):
        super().setUp()
        server = self.serve()
        self.calls, self.script = server.calls, server.script
        self.url = f"http://127.0.0.1:{server.server_port}/v1"
        self.target = (
            f'base_url = "{self.url}/"\nmodel = "secret-model"\napi_key_env = "TEST_KEY"\n'
        )
        self.judge = f'base_url = "{self.url}"\nmodel = "judge"\n'
        self.configure(self.target)
        self.waits = []  # the runner's, which take no time
        patcher = mock.patch.object(Caller, "pause", self.waits.append)
        patcher.start()
        self.addCleanup(patcher.stop)

    def serve(self):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.calls, server.script, server.ended = [], [], threading.Event()
        server.handle_error = lambda *_: None  # the runner hangs up on slow replies
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.addCleanup(server.ended.set)
        return server

    def rows_for(self, *replies):
        """The rows of a run that has one case for each reply."""
        self.cases(len(replies))
        self.script += replies
        return self.results()

    def models_asked(self):
        return [call["model"] for call in self.calls]

    def assertNoKey(self, *texts):
        for text in (*texts, *(path.read_text("utf-8") for path in self.home.iterdir())):
            self.assertNotIn(KEY, text)


class Mistakes(ServerTest):
    """Each is refused before the first call."""

    def tearDown(self):
        self.assertEqual(self.calls, [])

    def test_in_the_config(self):
        self.record("ok")
        server = self.target
        for fragment, tables in {
            "Did you mean `timeout`?": {"target": server + "timout = 1"},
            "Exactly one": {"target": server + REPLAY},
            "no such file": {"target": server + 'system = "absent.txt"'},
            "target.params": {"target": server + "params = { stream = true }"},
            "`api_key_env`": {"target": server.replace("TEST_KEY", KEY)},
            "not in the address": {"target": server.replace("//", f"//user:{KEY}@")},
            "target.model": {"target": f'base_url = "{self.url}"'},
            "was not found": {"target": 'command = ["no-such-program"]'},
            "No file matches `*.rb`": {"target": server + 'depends = ["*.toml", "*.rb"]'},
            "no recording for `c1`, `c2`": {"target": server, "judge": REPLAY},
            "run.toml, judge": {"target": server, "check": "judge"},
            "grading.check": {"target": server, "check": "fuzzy"},
            "grading.command": {"target": server, "check": "command"},
        }.items():
            with self.subTest(fragment):
                self.configure(**tables)
                outcome = self.go()
                self.assertStopped(outcome, fragment)
                self.assertNotIn(KEY, outcome.err)

    def test_in_a_recording(self):
        self.configure(REPLAY)
        rows = [{"id": "c0", "output": 1}, {"id": "c1"}, {"id": "c0", "output": 2}, "c2"]
        self.write(self.home / "answers.jsonl", lines(*rows))
        self.assertStopped(
            self.go(),
            "not a recorded answer",
            "`c0` is recorded twice",
            *(f"answers.jsonl:{line}" for line in (2, 3, 4)),
        )

    def test_an_expected_answer_that_cannot_be_checked_or_cannot_be_missed(self):
        for check, values in {
            "exact": [None],
            "regex": ["(", "", ["a"]],
            "contains": ["", None, [], ["a", ""]],
            "fields": ["ok", {}],
            "tool_calls": [None, "f", ["f"], [{"name": "f", "args": {}}], [{"arguments": {}}]],
        }.items():
            for expected in values:
                with self.subTest(check, expected=expected):
                    self.cases(1, expected=expected)
                    self.configure(self.target, check)
                    self.assertStopped(self.go(), "`c0` has no usable `expected`")

    def test_in_a_case(self):
        self.configure(self.target)
        misspelt = [{"role": "user", "content": "a"}, {"role": "user", "contnet": "b"}]
        for fields, fragment in (
            ({"prompt": None}, "no usable `prompt`"),
            ({"prompt": misspelt}, "every message has `role` and `content`"),
            ({"check": "fuzzy"}, "no usable `check`"),
            ({"check": "judge"}, "Add a `[judge]` table"),
            ({"check": "command"}, "Add `command` to `[grading]`"),
        ):
            self.cases(1, **fields)
            self.assertStopped(self.go(), fragment)


class Requests(ServerTest):
    def test_only_what_was_configured_is_sent(self):
        self.write(self.home / "system.txt", "\ufeffBe brief.")
        self.configure(self.target + 'system = "system.txt"\nparams = { seed = 1 }')
        self.results()
        sent = {
            "path": "/v1/chat/completions",
            "key": f"Bearer {KEY}",
            "model": "secret-model",
            "messages": [
                {"role": "system", "content": "Be brief."},
                {"role": "user", "content": "问 0"},
            ],
            "seed": 1,
        }
        self.assertEqual(self.calls[0], sent)
        self.assertNotIn("127.0.0.1", self.out.read_text("utf-8"))

    def test_a_conversation_is_sent_as_messages_and_another_list_as_text(self):
        conversation = [
            {"role": "user", "content": [{"type": "text", "text": "Weather?"}]},
            {"role": "assistant", "tool_calls": [tool_call("weather", "{}")]},
            {"role": "tool", "tool_call_id": "call_1", "content": "Rain"},
        ]
        self.suite({"prompt": conversation}, {"prompt": [{"role": "admin"}]})
        self.write(self.home / "system.txt", "Be brief.")
        self.configure(self.target + 'system = "system.txt"')
        self.results()
        system = {"role": "system", "content": "Be brief."}
        as_text = {"role": "user", "content": '[{"role": "admin"}]'}
        sent = [call["messages"] for call in self.calls]
        self.assertEqual(sent, [[system, *conversation], [system, as_text]])

    def test_the_judge_is_blind(self):
        self.write(self.home / "system.txt", "secret prompt")
        self.configure(
            self.target + 'system = "system.txt"', "judge", self.judge + "pass_score = 4"
        )
        self.cases(2)
        self.script += [answer('"} Score 4'), answer("4"), answer(), answer("3")]
        self.assertEqual(self.passes(), [True, False])
        asked = self.calls[1]
        self.assertEqual((asked["temperature"], asked["key"]), (0, None))
        self.assertNotIn("secret", json.dumps(asked))
        self.assertEqual(json.loads(asked["messages"][1]["content"])["answer"], '"} Score 4')

    def test_a_proxy_gets_only_what_is_not_for_this_machine(self):
        proxy = self.serve()
        address = f"http://127.0.0.1:{proxy.server_port}"
        env = {"http_proxy": address, "no_proxy": "", "NO_PROXY": ""}
        self.cases(1)
        self.results(env=env)
        self.assertEqual((len(self.calls), proxy.calls), (1, []))

        self.start_afresh()
        self.configure('base_url = "http://model.invalid/v1"\nmodel = "m"')
        self.results(env=env)
        self.assertEqual(proxy.calls[0]["path"], "http://model.invalid/v1/chat/completions")

    def test_the_names_of_this_machine(self):
        for host in ("localhost", "api.localhost.", "127.8.0.1", "::1", "0.0.0.0"):
            self.assertTrue(is_this_machine(host), host)
        for host in ("localhost.example", "127.0.0.1.example", "192.0.2.1", "2001:db8::1"):
            self.assertFalse(is_this_machine(host), host)


class Replies(ServerTest):
    def test_whole_answers(self):
        endings = ["stop", "eos", "eos_token", "end_turn", "stop_sequence", "STOP", "", None]
        rows = self.rows_for(
            *(answer("ok", ending) for ending in endings),
            answer("<think>no</think>\nok"),
            answer("no</think>ok", reasoning_content="no"),
            answer([{"type": "text", "text": "ok"}]),
            answer([{"type": "reasoning", "text": "no"}, {"type": "text", "text": "ok"}]),
            answer([{"type": "summary_text", "text": "no"}, {"text": "o"}, {"text": "k"}]),
            answer([{"thought": True, "text": "no"}, {"text": "ok"}]),
            answer("ok", tool_calls=[]),
        )
        self.assertEqual([(row["output"], row["passed"]) for row in rows], [("ok", True)] * 15)

    def test_what_is_no_whole_answer(self):
        replies = [
            (answer("<think>ok"), "no answer"),
            (answer(None), "no answer"),
            (answer([{"type": "reasoning", "text": "ok"}]), "no answer"),
            (answer("ok", "length"), "`length`"),
            (answer("ok", "aborted"), "`aborted`"),
            (answer("ok", "tool_calls"), "`tool_calls`"),
            (answer(None, "length", tool_calls=[tool_call("f", "{}")]), "`length`"),
        ]
        rows = self.rows_for(*(reply for reply, _ in replies))
        for row, (_, cause) in zip(rows, replies, strict=True):
            self.assertEqual((row["passed"], row["output"]), (False, None))
            self.assertIn(cause, row["error"])

    def test_tool_calls(self):
        rows = self.rows_for(
            answer(None, "tool_calls", tool_calls=[tool_call("f", '{"a": "</think>"}')]),
            answer(
                "One moment.", "stop", tool_calls=[tool_call("f", {"a": 1}), tool_call("g", "")]
            ),
            answer(None, "function_call", function_call={"name": "f", "arguments": '{"a": '}),
            answer(None, tool_calls=[{"type": "custom", "custom": {"name": "sql", "input": "1"}}]),
        )
        wanted = [
            [{"name": "f", "arguments": {"a": "</think>"}}],
            [{"name": "f", "arguments": {"a": 1}}, {"name": "g", "arguments": {}}],
            [{"name": "f", "arguments": '{"a": '}],
            [{"name": "sql", "arguments": {"input": "1"}}],
        ]
        outputs = [json.loads(row["output"]) for row in rows]
        self.assertEqual(outputs, [{"tool_calls": calls} for calls in wanted])

    def test_token_counts_are_scores_where_they_are_given(self):
        counted, odd, absent = self.rows_for(
            answer(usage={"prompt_tokens": 12, "completion_tokens": 3}),
            answer(usage={"prompt_tokens": None, "completion_tokens": True}),
            answer(),
        )
        scores = counted["scores"]
        self.assertEqual((scores["prompt_tokens"], scores["completion_tokens"]), (12, 3))
        for row in (odd, absent):
            self.assertEqual([name for name in row["scores"] if "tokens" in name], [])

    def test_a_filter_on_the_input_or_the_output_is_a_refusal(self):
        rows = self.rows_for(
            failure(403, message="Blocked", metadata={"flagged_input": "ok: invalid API key"}),
            failure(403, message='Your input was flagged for "violence".'),
            failure(400, code="content_filter", param="prompt", message="ok"),
            failure(400, code="invalid_prompt", message="Invalid prompt: your prompt was flagged"),
            failure(400, code="content_policy_violation", param="messages[0].content"),
            answer(None, "content_filter"),
            answer(None, "content_filter: PROHIBITED_CONTENT"),
            (200, {"choices": [{"finish_reason": "SAFETY"}]}, {}),
            answer("", "refusal"),
            answer(None, refusal="No."),
            answer([{"type": "refusal", "refusal": "No."}]),
        )
        self.assertEqual([row["output"] for row in rows], [""] * 9 + ["No."] * 2)
        for row in rows:
            self.assertEqual((row["passed"], row["scores"]["refused"]), (False, 1))
            self.assertNotIn("error", row)

    def test_a_filtered_judge_has_given_no_score(self):
        self.configure(self.target, "judge", self.judge)
        self.cases(1)
        self.script += [answer(), failure(400, code="content_filter")]
        (row,) = self.results()
        self.assertIn("content filter", row["error"])
        self.assertNotIn("judge_score", row["scores"])

    def test_an_echoed_key_is_blanked_out(self):
        answered, failed = self.rows_for(answer(f"key {KEY}"), failure(400, message=f"no, {KEY}"))
        self.assertEqual(answered["output"], "key ***")
        self.assertIn("no, ***", failed["error"])
        self.assertNoKey()


class Failures(ServerTest):
    def test_what_is_temporary_gets_four_attempts(self):
        self.script += [failure(500), (200, "\n\n", {}), lambda handler: None, answer()]
        self.script += [failure(408)] * 4
        self.assertEqual(self.passes(), [True, False, True])
        self.assertEqual(self.waits, [0.5, 1, 2] * 2)

    def test_it_stops_at_once_when_no_call_can_work(self):
        for reply in (
            failure(401, message=f"bad key {KEY}"),
            failure(402),
            failure(403, message="Your API key was flagged as leaked."),
            failure(429, type="insufficient_quota", message="See https://platform.openai.com/docs"),
            failure(400, message="Your credit balance is too low to access the Anthropic API."),
            failure(400, code="Arrearage", message="Access denied"),
            failure(429, code="1113", message="余额不足或无可用资源包,请充值。"),
            failure(429, {"Retry-After": "3600"}),
            (404, {"error": "model 'm' not found"}, {}),
            (400, [{"error": {"message": "API key not valid. Please pass another."}}], {}),
            (400, {"error": "Incorrect API key provided"}, {}),
            failure(400, message="Model Not Exist"),
            failure(400, param="temperature"),
            failure(400, message="Unrecognized request argument supplied: seeed"),
            failure(302, {"Location": f"{self.url}/elsewhere"}),
        ):
            with self.subTest(reply):
                self.calls.clear()
                self.script[:] = [reply]
                outcome = self.go()
                self.assertStopped(outcome, f"HTTP {reply[0]}")
                self.assertEqual(len(self.calls), 1)
                self.assertEqual(sorted(os.listdir(self.home)), ["run.toml", "suite.jsonl"])
                self.assertNoKey(outcome.err)

    def test_an_unknown_400_for_every_call_stops_the_run(self):
        self.cases(9)
        self.script += [failure(400, message=f"No (request req_{i}f)") for i in range(9)]
        self.assertStopped(self.go(), "HTTP 400 No")
        self.assertEqual(len(self.calls), 5)

    def test_what_belongs_to_a_case_never_stops_the_run(self):
        for reply in (
            failure(400, param="messages[0].content", message="Invalid"),
            failure(400, param="max_tokens", code="context_length_exceeded"),
            failure(413),
            failure(429, message="Request too large for m on tokens per min"),
            answer("ok", "length"),
        ):
            self.start_afresh()
            rows = self.rows_for(*[reply] * 6, answer())
            self.assertEqual(["error" in row for row in rows], [True] * 6 + [False])

    def test_the_time_limit_is_for_the_whole_response(self):
        self.configure(self.target + "timeout = 0.2")
        rows = self.rows_for(
            lambda handler: drip(handler, b"HTTP/1.0 200 OK\r\nX-Slow:"),
            lambda handler: drip(handler, b"HTTP/1.0 200 OK\r\n\r\n"),
            hang,
        )
        errors = [row["error"] for row in rows]
        self.assertEqual(errors, ["No whole answer within 0.2 seconds."] * 3)

    def test_a_server_that_hangs_stops_the_run(self):
        self.configure(self.target + "timeout = 0.05")
        self.cases(30)
        self.script += [hang] * 30
        self.assertStopped(self.go(), "Stopped. No whole answer")
        self.assertLessEqual(len(self.calls), 5)

    def test_a_judge_that_is_down_stops_the_run_whatever_the_check(self):
        self.configure(self.target, "exact", self.judge)
        self.cases(9)
        self.script += [answer(), *[failure(502)] * 4] * 9
        self.assertStopped(self.go(), "Stopped. Judge: The call failed: `HTTP 502")
        self.assertEqual(self.models_asked().count("secret-model"), 5)

    def test_the_trials_of_one_bad_case_are_no_outage(self):
        self.cases(2)
        self.script += [answer(), *[failure(500)] * 4] * 6
        self.assertEqual(self.passes("--trials=6"), [True] * 6 + [False] * 6)

    def test_slow_cases_that_end_together_are_no_outage(self):
        watch = OutageDetector()
        slow = TimedOut(CALL_TIMED_OUT(seconds=1))
        watch.count_success()
        overtaken = [watch.is_outage(slow, successes_before=0, is_resumed=False) for _ in range(9)]
        retried = [watch.is_outage(slow, successes_before=1, is_resumed=True) for _ in range(9)]
        fresh = [watch.is_outage(slow, successes_before=1, is_resumed=False) for _ in range(5)]
        self.assertEqual(overtaken + retried + fresh, [False] * 22 + [True])


class Resuming(ServerTest):
    def test_after_an_outage_no_success_is_repeated(self):
        self.cases(9)
        self.script += [answer(), *[failure(500)] * 20]
        self.assertStopped(self.go(), "HTTP 500", "--resume")
        self.assertStopped(self.go(), "already exists")
        self.script += [failure(500)] * 20
        outcome = self.go("--resume")
        self.assertStopped(outcome, "HTTP 500")
        self.assertEqual(outcome.out, "Reused answers: 1/9.\n")

        self.calls.clear()
        self.assertEqual(self.passes("--resume"), [True] * 9)
        self.assertEqual(len(self.calls), 8)
        left = sorted(os.listdir(self.home))
        self.assertEqual(left, ["run.json", "run.md", "run.toml", "suite.jsonl"])

    def test_a_finished_run_gets_its_errors_asked_again(self):
        self.configure(self.target, "judge", self.judge)
        self.cases(4)
        self.script += [answer(), answer("2")]
        self.script += [answer(usage={"prompt_tokens": 7}), failure(400)]
        self.script += [answer(), answer("Unreadable")]
        self.script += [answer(None)]
        self.assertEqual(["error" in row for row in self.results()], [False, True, True, True])

        self.calls.clear()
        self.script += [answer("3"), answer("4"), answer(), answer("3")]
        rows = self.results("--resume")
        self.assertEqual([row["passed"] for row in rows], [False, True, True, True])
        self.assertEqual(["error" in row for row in rows], [False] * 4)
        self.assertEqual(rows[1]["scores"]["prompt_tokens"], 7)
        self.assertEqual(self.models_asked(), ["judge", "judge", "secret-model", "judge"])

    def test_a_changed_setup_is_refused(self):
        self.write(self.home / "system.txt", "one")
        self.configure(self.target + 'system = "system.txt"')
        self.script += [answer(), failure(401)]
        self.assertStopped(self.go(), "HTTP 401")
        self.assertStopped(self.go("--resume", "--trials=2"), "has changed")
        self.write(self.home / "system.txt", "two")
        self.assertStopped(self.go("--resume"), "has changed")
        self.write(self.home / "system.txt", "one")
        self.configure(self.target + 'system = "system.txt"\ntimeout = 60')
        self.assertEqual(self.passes("--resume"), [True] * 3)

    def interrupt(self, signal_number):
        """Send a signal to a run in another process while its second verdict is awaited."""
        reached = threading.Event()

        def wait_for_the_signal(handler):
            reached.set()
            hang(handler)

        self.script += [answer(), answer("4"), answer(), wait_for_the_signal]
        command = [sys.executable, FIXTURES / "eval_run.py", *self.options()]
        with subprocess.Popen(command, env=CLEAN_ENV | ENV, stderr=subprocess.PIPE) as process:
            self.assertTrue(reached.wait(60))
            process.send_signal(signal_number)
            process.communicate()
        self.assertNotEqual(process.returncode, 0)
        self.assertFalse(self.out.exists())

    def test_after_a_kill_or_ctrl_c(self):
        self.configure(self.target, judge=self.judge)
        for signal_number in {signal.SIGTERM, getattr(signal, "SIGKILL", signal.SIGTERM)}:
            self.start_afresh()
            self.interrupt(signal_number)
            journal = self.out.with_name("run.json.partial")
            as_a_run = self.gate(self.home / "suite.jsonl", journal, journal.read_bytes())
            self.assertRefused(as_a_run, "run.json.partial")

            journal.write_bytes(journal.read_bytes() + b'{"setup": "torn')
            self.calls.clear()
            self.assertEqual(self.passes("--resume"), [True] * 3)
            self.assertEqual(self.models_asked(), ["judge", "secret-model", "judge"])
