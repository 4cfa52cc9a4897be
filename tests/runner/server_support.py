"""A scripted OpenAI-compatible server on loopback, for the runner to call."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

from eval_run.calls.retries import Caller
from runner.support import KEY, RunnerTest


def answer(content="ok", reason="stop", usage=None, **message):
    choice = {"message": {"content": content, **message}, "finish_reason": reason}
    return 200, {"choices": [choice], "usage": usage}, {}


def failure(status, headers=None, **error):
    return status, {"error": error}, headers or {}


# Qwen's words for a rate limit, which are nearly those of OpenAI for an empty account.
RATE_LIMITED = failure(429, code="insufficient_quota", message="You exceeded your current quota.")


def tool_call(name, arguments):
    return {"id": "call_1", "type": "function", "function": {"name": name, "arguments": arguments}}


def hang(handler):
    """Send nothing until the runner hangs up."""
    handler.rfile.read(1)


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
    """The target is a server that gives the replies in `script`, and notes requests in `calls`."""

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
        """Make a run that has one case for each reply, and return its rows."""
        self.write_cases(len(replies))
        self.script += replies
        return self.results()

    def models_asked(self):
        return [call["model"] for call in self.calls]

    def assertNoKey(self, *texts):
        for text in (*texts, *(path.read_text("utf-8") for path in self.home.iterdir())):
            self.assertNotIn(KEY, text)

    def throttle(self, seconds, reply=RATE_LIMITED):
        """Give this reply to every call until the runner has waited for so many seconds."""

        def send_reply(handler):
            handler.send(reply if sum(self.waits) < seconds else answer())

        self.use_new_out()
        self.waits.clear()
        self.script[:] = [send_reply] * 999


class NoCallTest(ServerTest):
    """For input that must be refused before the first call."""

    def tearDown(self):
        self.assertEqual(self.calls, [])

    def assertConfigsRefused(self, tables_by_fragment):
        """Expect each config to be refused with its piece of the message, which shows no key."""
        for fragment, tables in tables_by_fragment.items():
            with self.subTest(fragment):
                self.configure(**tables)
                outcome = self.invoke()
                self.assertStopped(outcome, fragment)
                self.assertNotIn(KEY, outcome.err)
