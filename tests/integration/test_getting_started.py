"""Getting started, in each language, as it is printed: from a first CSV to a blocked change.

Its commands run in bash, in a fresh repository with a local remote. Its workflows run under `act`.
"""

import re
import shutil
import subprocess
import sys
import tomllib
from base64 import b64encode

from action_support import ACTION, ENVIRONMENT, LABEL, RULES, git
from support import FIXTURES, GATE, blocks
from test_docs import FENCE, GETTING_STARTED, commands_in, is_shown_as, text_of
from with_git.github.test_action import ActTest

PAGE, CHINESE_PAGE = GETTING_STARTED
PUSH_TOKEN = "glpat-made-up-0123456789"
# The example's model draws the same answers in every test: each run has the next seed.
SEEDED_PYTHON = f"""#!{sys.executable}
import random, runpy, sys
with open(f"{{__file__}}.runs", "a") as runs:
    random.seed(185 + runs.tell())
    runs.write(".")
runpy.run_path(sys.argv[1])
"""


def without_commits(text):
    return re.sub(r"`[0-9a-f]{12}`", "COMMIT", text)


class Newcomer(ActTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(FIXTURES / "bike-shop", self.work, dirs_exist_ok=True)
        git(self.work, "config", "user.name", "test")
        git(self.work, "config", "user.email", "test@example.invalid")
        self.origin.with_suffix(".git").symlink_to(self.origin)  # as GitLab names it
        self.programs = self.folder()
        self.write(self.programs / "python", SEEDED_PYTHON).chmod(0o755)
        for name, path in (("eval-report", GATE), ("eval-gate", ACTION / "run_gate.py")):
            launcher = f'#!/bin/sh\nexec {sys.executable} {path} "$@"\n'
            self.write(self.programs / name, launcher).chmod(0o755)

    def shell(self, script, folder=None, **variables):
        """The exit code, and all that it prints."""
        path = f"{self.programs}:{ENVIRONMENT['PATH']}"
        done = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", script],
            cwd=folder or self.work,
            env=ENVIRONMENT | {"PATH": path, "PYTHONUNBUFFERED": "1"} | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        return done.returncode, done.stdout

    def word(self, script, folder=None, **variables):
        """What starts the last line."""
        return self.shell(script, folder, **variables)[1].splitlines()[-1].partition(":")[0]

    def follow(self, page):
        for language, block in FENCE.findall(text_of(page)):
            if language == "toml":
                self.edit_the_draft(block)
            for command, shown in commands_in(block) if language == "console" else ():
                code, output = self.shell(command)
                matches = is_shown_as(without_commits(output), without_commits(shown))
                self.assertTrue(matches, f"\n$ {command}\n{output}")
                self.assertEqual(code, int("BLOCKED" in output), command)

    def edit_the_draft(self, edited):
        draft, rules = map(tomllib.loads, ((self.work / RULES).read_text("utf-8"), edited))
        self.assertEqual(
            [key for key in rules if rules[key] != draft.get(key)], ["critical", "run"]
        )
        self.assertLessEqual(draft.keys(), rules.keys())
        self.write(self.work / RULES, edited)

    def test_in_english(self):
        self.follow(PAGE)
        self.assertEqual(git(self.work, "diff", "--name-only"), "app/prompt.txt")
        self.assertEqual(self.word("eval-gate check --accept"), "BLOCKED")
        recording, checking = blocks(PAGE, "yaml")
        done = self.act(checking, "blocked", self.propose({}), "`safety-brakes`")
        self.assertIn("eval-report.html", done.uploads)
        self.assertIn("Ride home slowly.", self.github.comments[0]["body"])

        git(self.work, "checkout", "-q", "main")
        self.act(checking, "accepted", self.propose(self.prompt("service: Free."), [LABEL]))
        self.act(recording, "recorded", self.merge())
        self.act(checking, "skipped", self.propose({"README.md": "Docs"}))
        self.act(recording, "skipped", self.merge())

    def test_in_chinese(self):
        self.follow(CHINESE_PAGE)
        recording, checking = blocks(CHINESE_PAGE, "yaml")
        self.act(checking, "blocked", self.propose({}), "已拦截", "`safety-brakes`")
        self.act(recording, "recorded", self.push(self.prompt("tandems: 30 euros.")), "已记录")

    def prompt(self, line):
        """The example's prompt with one more line."""
        first = (FIXTURES / "bike-shop/app/prompt.txt").read_text("utf-8")
        return {"app/prompt.txt": f"{first}{line}\n"}

    def gitlab(self, job, trigger, **variables):
        """Run a job's script as GitLab does: in a shallow clone, on a detached head."""
        (recipe,) = blocks("docs/ci.md", "yml")
        extends = re.search(rf"\n{job}:\n  extends: (\w.*)", recipe)
        with_script = extends[1] if extends else job
        script = re.search(rf"(?s)\n{with_script}:.*?  script:\n((?:    [-#] [^\n]*\n)+)", recipe)[
            1
        ]
        folder = self.check_out(trigger)
        # Neither the clone's own address nor the job's own login can push. The server has a port.
        git(folder, "config", "url./nowhere.pushInsteadOf", self.url)
        git(folder, "config", "credential.helper", "!echo password=the-jobs-own #")
        self.github.git_login = b64encode(f"ci:{PUSH_TOKEN}".encode()).decode()
        variables |= {
            "EVAL_PUSH_TOKEN": PUSH_TOKEN,
            "CI": "true",
            "CI_JOB_NAME": job,
            "CI_SERVER_PROTOCOL": "http",
            "CI_SERVER_FQDN": self.github.url.removeprefix("http://"),
            "CI_PROJECT_PATH": "team/app",
            "CI_COMMIT_BRANCH": "main",
            "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
        }
        return self.word(re.sub(r"(?m)^    - ", "", script), folder, **variables)

    def test_with_the_gitlab_recipe(self):
        pushed = self.push({RULES: blocks(PAGE, "toml")[0]})
        for source, word in (("push", "RECORDED"), ("push", "SKIPPED"), ("schedule", "RECORDED")):
            self.assertEqual(self.gitlab("eval-record", pushed, CI_PIPELINE_SOURCE=source), word)
        self.assertEqual(self.gitlab("eval-check", self.push({"a.md": ""}, "docs")), "SKIPPED")
        branch = self.push(self.prompt("service: Free."), "topic")
        merged = self.propose(self.prompt("service: Free."))
        self.push({"b.md": ""})
        for labels, word in ((f"not-{LABEL}", "BLOCKED"), (f"bug,{LABEL}", "ACCEPTED")):
            for trigger in (branch, merged):
                said = self.gitlab("eval-check", trigger, CI_MERGE_REQUEST_LABELS=labels)
                self.assertEqual(said, word)

    def test_gitlabs_manual_job_stores_a_collapse_and_no_process_is_given_the_token(self):
        pushed = self.push({RULES: blocks(PAGE, "toml")[0]})
        trace = self.home / "trace"  # where git lists every process that it starts
        variables = {"CI_PIPELINE_SOURCE": "push", "GIT_TRACE": str(trace)}
        self.assertEqual(self.gitlab("eval-record", pushed, **variables), "RECORDED")
        self.assertIn("git-remote-http", trace.read_text())
        self.assertNotIn(PUSH_TOKEN, trace.read_text())
        fallen = self.push(self.prompt("service: Free.\nbrakes: Ride on.\nopen: Never."))
        self.assertNotEqual(self.gitlab("eval-record", fallen, **variables), "RECORDED")
        self.assertEqual(self.gitlab("eval-record-force", fallen, **variables), "RECORDED")

    def test_the_recording_workflow_stores_a_collapse_when_started_by_hand_with_force(self):
        recording, _ = blocks(PAGE, "yaml")
        self.act(recording, "recorded", self.push({RULES: blocks(PAGE, "toml")[0]}))
        fallen = self.push(self.prompt("service: Free.\nbrakes: Ride on.\nopen: Never."))
        done = self.act(recording, "error", fallen, "far below")
        self.assertEqual(done.uploads, ["results.csv"] * 5)
        payload = fallen.payload | {"inputs": {"force": "true"}}
        self.act(recording, "recorded", fallen._replace(name="workflow_dispatch", payload=payload))
