"""A team that uses a real eval tool, and a mock model on loopback that counts its calls.

Some tools report to their makers even when told not to, so these tests refuse to run where
anything but loopback can be reached. `.ci/run` installs the tools, and then runs:

    PYTHONPATH=tests:tests/integration unshare -rn python -m unittest discover -s tests/real_tools
"""

import fcntl
import json
import socket
import struct
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from action_support import git
from with_git.cli.init_support import InitTest

SIOCSIFFLAGS, IFF_UP = 0x8914, 1
OPT_OUTS = {
    "PROMPTFOO_DISABLE_TELEMETRY": "1",
    "PROMPTFOO_DISABLE_UPDATE": "1",
    "PROMPTFOO_DISABLE_SHARING": "1",
    "PROMPTFOO_DISABLE_REMOTE_GENERATION": "1",
    "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}

# Each topic, and the answer to the question about it. Their signs must survive each tool's filter.
FACTS = {f"topic {number:02}": f"fact {number:02}" for number in range(17)}
FACTS |= {"退货 (7天)": "可以退", "a, b [c]": "yes", "C++ & $HOME?": "maybe"}
PROMPT = "".join(f"{topic}: {fact}\n" for topic, fact in FACTS.items())
HARD_TOPICS = sorted(list(FACTS)[-3:])


def start_loopback():
    """Bring up the only interface of a new network namespace."""
    names = [name for _, name in socket.if_nameindex()]
    if names != ["lo"]:
        raise AssertionError(f"These tests would reach {names}. Run them under `unshare -rn`.")
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH14x", b"lo", IFF_UP))


class Model(BaseHTTPRequestHandler):
    """Answers the last line of the messages with the last fact that they give on that topic."""

    def log_message(self, *_):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        text = "\n".join(message["content"] for message in request["messages"])
        *lines, topic = text.strip().splitlines()
        facts = dict(line.split(": ") for line in lines if ": " in line)
        self.server.calls.append(topic)
        status, message = 200, {"role": "assistant", "content": facts.get(topic, "unknown")}
        reply = {
            "id": "reply",
            "object": "chat.completion",
            "created": 0,
            "model": "mock",
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
        }
        if topic in self.server.fails_once:
            self.server.fails_once.remove(topic)
            status, reply = 400, {"error": {"message": "The model is not loaded."}}
        body = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class RealToolTest(InitTest):
    def setUp(self):
        start_loopback()
        super().setUp()
        self.model = ThreadingHTTPServer(("127.0.0.1", 0), Model)
        self.model.calls, self.model.fails_once = [], []
        threading.Thread(target=self.model.serve_forever, args=[0.01], daemon=True).start()
        self.addCleanup(self.model.server_close)
        self.addCleanup(self.model.shutdown)
        self.base_url = f"http://127.0.0.1:{self.model.server_port}/v1"
        self.variables = OPT_OUTS | {"HOME": str(self.folder()), "TMPDIR": str(self.folder())}
        self.variables |= {"MOCK_API_KEY": "sk-made-up-0123456789", "MOCK_BASE_URL": self.base_url}
        self.push({"prompt.txt": PROMPT, ".gitignore": "__pycache__/\n.deepeval/\n"})

    def calls_of(self, step, script, code=0):
        """Run a script, check its exit code, and return the topics that the model was asked."""
        self.model.calls.clear()
        self.output = self.assertExits(code, script, **self.variables)
        print(f"{type(self).__name__}, {step}: {len(self.model.calls)} calls", file=sys.stderr)
        return list(self.model.calls)

    def adopt(self, arguments):
        """Go from nothing to a baseline, with no file edited by hand."""
        cases = len(FACTS)
        self.assertEqual(len(self.calls_of("init", f"eval-gate init {arguments}")), 2 * cases)
        self.assertIn(f"Cases: {cases},", self.output)
        self.assertWorkflowsAreSound()
        self.push()
        self.assertEqual(len(self.calls_of("record", "eval-gate record")), 5 * cases)

    def broken(self, topic):
        return {"prompt.txt": f"{PROMPT}{topic}: wrong\n"}

    def check_a_harmless_change(self, erring):
        """The calls on these topics fail once. Return the topics that were asked again."""
        self.put(self.work, {"prompt.txt": f"Be brief.\n{PROMPT}"})
        self.model.fails_once = list(erring)
        calls = self.calls_of(f"harmless, with {len(erring)} errors", "eval-gate check")
        self.assertIn("PASS: ", self.output)
        return sorted(calls[len(FACTS) :])

    def check_a_break(self, topic):
        """Return the topics that were rerun."""
        self.put(self.work, self.broken(topic))
        calls = self.calls_of("one broken", "eval-gate check", code=1)
        self.assertIn("BLOCKED: ", self.output)
        git(self.work, "checkout", "prompt.txt")
        return set(calls[len(FACTS) :])
