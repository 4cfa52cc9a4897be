"""A team's repository with a local remote, and a stand-in for GitHub's server on loopback."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from support import ROOT, GateTest, run, suite

ACTION = ROOT / ".github/actions/eval-gate"
TOKEN = "ghs_NotARealToken0123456789"
GIT_LOGIN = b64encode(f"x-access-token:{TOKEN}".encode()).decode()
GIT = shutil.which("git")
BOT = "github-actions[bot]"
LABEL = "eval-accepted"
BRANCH = "eval-baselines"

# Nothing of the machine's own git, proxy, CI or secrets reaches a test.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not re.match(r"GITHUB_|GATE_|GIT_|RUNNER_|CI$|.*_proxy$", name, re.IGNORECASE)
    and not re.search("KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", name, re.IGNORECASE)
}
ENVIRONMENT |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}

SUITE = "evals/suite.json"
RULES = "evals/rules.toml"
BASELINE = "evals/old run.json"
CANDIDATE = "new.json"


class Link(NamedTuple):
    """In a commit's files, a symbolic link."""

    target: str


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    command = ["git", *identity, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    if done.returncode != 0:
        raise AssertionError(f"{command}: {done.stderr}")
    return done.stdout.strip()


def graded(marks, cases, **fingerprints):
    """A run that names its suite file and fingerprints each case, as the runner's do."""
    made = run(marks)
    for result in made["results"]:
        result["fingerprint"] = fingerprints.get(result["id"], "a")
    return made | {"suite_sha256": hashlib.sha256(json.dumps(cases).encode()).hexdigest()}


def digests(folder):
    """Every file below a folder, with a digest of its bytes."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


class Trigger(NamedTuple):
    """An event, and the commit that actions/checkout would fetch for it."""

    name: str
    ref: str
    commit: str
    payload: dict


class Step(NamedTuple):
    """What the action's first step left behind."""

    outputs: dict
    summary: str
    log: str

    @property
    def verdict(self):
        return self.outputs["verdict"]

    @property
    def report(self):
        return json.loads((Path(self.outputs["report-dir"]) / "report.json").read_bytes())


class TeamTest(GateTest):
    """A test with a repository, `work`, whose remote is `origin`."""

    def inputs(self):
        """The workflow's inputs. A test's own keywords are added to them."""
        return {"suite": SUITE, "rules": RULES, "baseline": BASELINE, "candidate": CANDIDATE}

    def setUp(self):
        self.home = self.scratch().resolve()
        self.work = self.home / "work"
        self.origin = self.home / "team" / "app"
        self.url = self.origin.as_uri()
        git(self.home, "init", "-q", "--bare", "-b", "main", self.origin)
        git(self.origin, "config", "uploadpack.allowFilter", "true")  # as on GitHub
        git(self.home, "init", "-q", "-b", "main", self.work)
        git(self.work, "remote", "add", "origin", self.url)
        self.first_commit = self.commit({})

    def folder(self):
        return Path(tempfile.mkdtemp(dir=self.home))

    def put(self, folder, files):
        """Write files. None deletes one."""
        for name, content in files.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.is_symlink() or content is None:
                path.unlink()
            if isinstance(content, Link):
                path.symlink_to(content.target)
            elif content is not None:
                self.write(path, content)

    def commit(self, files):
        self.put(self.work, files)
        git(self.work, "add", "-A")
        git(self.work, "commit", "-q", "--allow-empty", "-m", "change")
        return git(self.work, "rev-parse", "HEAD")

    def push(self, files=None, branch="main"):
        """Commit to a branch. A new branch starts from main."""
        if not git(self.work, "branch", "--list", branch):
            git(self.work, "branch", branch, "main")
        git(self.work, "checkout", "-q", branch)
        commit = self.commit(files or {})
        git(self.work, "push", "-q", "origin", branch)
        payload = {"repository": {"default_branch": "main"}}
        return Trigger(name="push", ref=f"refs/heads/{branch}", commit=commit, payload=payload)

    def adopt(self, marks="110", rules='[critical]\nids = ["c0"]\n'):
        """Put a suite, rules, and one run as both sides on main."""
        cases = suite(len(marks.split()) if " " in marks else len(marks))
        files = {SUITE: cases, RULES: rules, BASELINE: run(marks), CANDIDATE: run(marks)}
        return self.push(files)

    def propose(self, files, labels=(), base="main"):
        """Open a pull request. As on GitHub, the event's base is older than the test merge's."""
        git(self.work, "checkout", "-q", "-B", "change", base)
        head = self.commit(files)
        git(self.work, "checkout", "-q", "-B", "merged", base)
        git(self.work, "merge", "-q", "--no-ff", "change", "-m", "merge")
        git(self.work, "push", "-q", "--force", "origin", "merged:refs/pull/7/merge")
        request = {
            "number": 7,
            "base": {"sha": self.first_commit, "ref": base},
            "head": {"sha": head},
            "labels": [{"name": label} for label in labels],
        }
        return Trigger(
            name="pull_request",
            ref="refs/pull/7/merge",
            commit=git(self.work, "rev-parse", "HEAD"),
            payload={"pull_request": request, "repository": {"default_branch": "main"}},
        )

    def enqueue(self, files):
        """Put a pull request into the merge queue, which squashes it."""
        base = git(self.work, "rev-parse", "main")
        queued = self.push(files, branch=f"gh-readonly-queue/main/pr-7-{base}")
        group = {
            "base_sha": base,
            "base_ref": "refs/heads/main",
            "head_sha": queued.commit,
            "head_ref": queued.ref,
        }
        return queued._replace(name="merge_group", payload={"merge_group": group})

    def merge(self):
        """Merge the last pull request, and return the push to main."""
        git(self.work, "checkout", "-q", "-B", "main", "merged")
        return self.push()

    def check_out(self, trigger, folder=None, depth=1):
        """What actions/checkout leaves: one commit, and no branch."""
        folder = folder or self.folder()
        git(self.home, "init", "-q", folder)
        git(folder, "remote", "add", "origin", self.url)
        git(folder, "fetch", "-q", f"--depth={depth}", "origin", trigger.commit)
        git(folder, "checkout", "-q", "FETCH_HEAD")
        return folder

    def start(self, trigger, workspace=None, env=None, **inputs):
        """Start the first step, and return a function that waits for it."""
        temp = self.folder()
        variables = {
            "GITHUB_ACTIONS": "true",
            "GITHUB_EVENT_NAME": trigger.name,
            "GITHUB_EVENT_PATH": str(self.write(temp / "event.json", trigger.payload)),
            "GITHUB_REF": trigger.ref,
            "GITHUB_SHA": trigger.commit,
            "GITHUB_REPOSITORY": "team/app",
            "GITHUB_RUN_ATTEMPT": "1",
            "GITHUB_OUTPUT": str(temp / "outputs"),
            "GITHUB_STEP_SUMMARY": str(temp / "summary"),
            "RUNNER_TEMP": str(temp),
        }
        for name, value in (self.inputs() | inputs).items():
            variables[f"GATE_{name.upper()}"] = value
        process = subprocess.Popen(
            [sys.executable, "-I", ACTION / "run_gate.py"],
            cwd=workspace or self.check_out(trigger),
            env=ENVIRONMENT | variables | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

        def finish(exit_code=0):
            log, _ = process.communicate()
            self.assertEqual(process.returncode, exit_code, log)
            self.assertNotIn("eval-report itself failed", log)
            lines = (temp / "outputs").read_text("utf-8").splitlines()
            outputs = dict(line.split("=", 1) for line in lines)
            return Step(outputs=outputs, summary=(temp / "summary").read_text("utf-8"), log=log)

        return finish

    def expect(self, verdict, trigger, *fragments, **options):
        """Run the first step, and check its verdict and what its summary says."""
        step = self.start(trigger, **options)()
        self.assertEqual(step.verdict, verdict, step.summary)
        for fragment in fragments:
            self.assertIn(fragment, step.summary)
        return step

    def stored(self):
        """The files on the baseline branch."""
        if not git(self.origin, "branch", "--list", BRANCH):
            return []
        return git(self.origin, "ls-tree", "-r", "-z", "--name-only", BRANCH).split("\0")[:-1]

    def hook(self, script, name="pre-receive"):
        path = self.origin / "hooks" / name
        path.parent.mkdir(exist_ok=True)
        self.write(path, f"#!/bin/sh\n{script}\n").chmod(0o755)

    def spy_on_git(self, script=""):
        """Put a script before git. Return the PATH, and the file that lists git's arguments."""
        spy = self.folder()
        lines = f'#!/bin/sh\necho "$@" >> {spy}/commands\n{script}\nexec {GIT} "$@"\n'
        self.write(spy / "git", lines).chmod(0o755)
        return f"{spy}:{ENVIRONMENT['PATH']}", spy / "commands"

    def serve(self):
        """Start a stand-in for GitHub, which lives until the test ends."""
        server = GitHub(self.home)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return server


class GitHub(ThreadingHTTPServer):
    """The comments and labels of pull request 7, and git over HTTP. All of it needs the token."""

    def __init__(self, repositories):
        super().__init__(("127.0.0.1", 0), Handler)
        self.repositories = repositories
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.comments = []
        self.labels = []
        self.state = "open"
        self.merged = {}  # a commit, and the labels of the pull request that brought it
        self.git_login = GIT_LOGIN
        self.may_push = True
        self.head = None  # the pull request's newest commit
        self.person = None  # whose token it is, if not a workflow's or an app's
        self.author = BOT
        self.refusals = {}  # a method, and the status with which it is refused
        self.moved_to = None  # another server, to which every call is redirected
        self.calls = []

    @property
    def variables(self):
        return {
            "GITHUB_SERVER_URL": self.url,
            "GITHUB_API_URL": f"{self.url}/api/v3",
            "GITHUB_RUN_ID": "99",
            "GATE_TOKEN": TOKEN,
        }

    def add_comment(self, author, body):
        comment = {"id": len(self.comments) + 1, "user": {"login": author}, "body": body}
        self.comments.append(comment)
        return comment


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not address.path.startswith("/api/v3/"):
            self.answer_git(address, body)
            return
        path = address.path.removeprefix("/api/v3").removeprefix("/repos/team/app")
        self.server.calls.append(f"{self.command} {path}")
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            self.send_json(401, {"message": "Bad credentials"})
        elif self.server.moved_to:
            self.send_json(301, {}, {"Location": self.server.moved_to.url + self.path})
        elif status := self.server.refusals.get(self.command):
            self.send_json(status, {"message": "Refused by the test"})
        elif self.command == "GET":
            self.answer_read(path, parse_qs(address.query))
        else:
            self.answer_write(path, json.loads(body)["body"])

    do_GET = do_POST = do_PATCH = answer

    def answer_read(self, path, query):
        server = self.server
        if path == "/issues/7/comments":
            size = int(query["per_page"][0])
            page = int(query["page"][0])
            headers = {}
            if page * size < len(server.comments):
                headers["Link"] = f'<{server.url}/unused?page={page + 1}>; rel="next"'
            self.send_json(200, server.comments[(page - 1) * size : page * size], headers)
        elif path == "/pulls/7":
            labels = [{"name": label} for label in server.labels]
            self.send_json(
                200, {"labels": labels, "head": {"sha": server.head}, "state": server.state}
            )
        elif found := re.fullmatch(r"/commits/(\w+)/pulls", path):
            labels = [{"name": label} for label in server.merged.get(found[1], [])]
            self.send_json(200, [{"labels": labels, "merged_at": "2026-01-01T00:00:00Z"}])
        elif path == "/user" and server.person:
            self.send_json(200, {"login": server.person})
        else:
            self.send_json(403, {"message": "Resource not accessible by integration"})

    def answer_write(self, path, text):
        server = self.server
        if len(text) > 65_536:
            self.send_json(422, {"message": "Body is too long"})
        elif (self.command, path) == ("POST", "/issues/7/comments"):
            self.send_json(201, server.add_comment(server.person or server.author, text))
        else:
            comment = server.comments[int(path.removeprefix("/issues/comments/")) - 1]
            comment["body"] = text
            self.send_json(200, comment)

    def answer_git(self, address, body):
        """Like GitHub, ask again after no login, a wrong one or two, and refuse a reader's push."""
        logins = [value.split()[-1] for value in self.headers.get_all("Authorization", [])]
        if logins != [self.server.git_login]:
            self.send_json(401, {}, {"WWW-Authenticate": 'Basic realm="git"'})
            return
        if "git-receive-pack" in self.path and not self.server.may_push:
            self.send_json(403, {})
            return
        request = {
            "GIT_PROJECT_ROOT": str(self.server.repositories),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REMOTE_USER": "test",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": address.path,
            "QUERY_STRING": address.query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        output = subprocess.check_output(
            ["git", "http-backend"], input=body, env=ENVIRONMENT | request
        )
        head, _, content = output.partition(b"\r\n\r\n")
        self.send(200, content, dict(line.split(": ", 1) for line in head.decode().splitlines()))

    def send_json(self, status, value, headers=None):
        self.send(status, json.dumps(value).encode(), headers or {})

    def send(self, status, content, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)
