"""Getting started, in each language, as it is printed: from `init` to a blocked pull request.

Its commands run in bash, in a fresh repository with a local remote. Its workflows run under `act`.
"""

import re
import shutil
import sys
from base64 import b64encode

from action_support import LABEL, git
from support import FIXTURES, blocks
from test_docs import GETTING_STARTED, commands_in, is_shown_as, text_of
from with_git.cli.init_support import InitTest

PAGE, CHINESE_PAGE = GETTING_STARTED
INIT = "eval-gate init --command 'python evals/evaluate.py' --output results.csv"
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


class Newcomer(InitTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(FIXTURES / "bike-shop", self.work, dirs_exist_ok=True)
        self.origin.with_suffix(".git").symlink_to(self.origin)  # as GitLab names it
        self.write(self.programs / "python", SEEDED_PYTHON)

    def word(self, script, folder=None, **variables):
        """What starts the last line."""
        return self.shell(script, folder, **variables)[1].splitlines()[-1].partition(":")[0]

    def follow(self, page):
        """Run the page's commands, and return the pull request that its last one leads to."""
        for block in blocks(page, "console"):
            for command, shown in commands_in(block):
                code, output = self.shell(command)
                matches = is_shown_as(without_commits(output), without_commits(shown))
                self.assertTrue(matches, f"\n$ {command}\n{output}")
                self.assertEqual(code, int("BLOCKED" in output), command)
        return self.propose({"app/prompt.txt": (self.work / "app/prompt.txt").read_text("utf-8")})

    def set_up(self, flags=""):
        self.assertExits(0, f"{INIT} {flags}")
        return self.push()

    def test_the_page_has_at_most_900_words(self):
        self.assertLessEqual(len(text_of(PAGE).split()), 900)

    def test_the_english_page_leads_to_a_blocked_pull_request(self):
        proposed = self.follow(PAGE)
        self.assertWorkflowsAreSound()
        recording, checking = self.workflow("record"), self.workflow("check")
        done = self.act(checking, "blocked", proposed, "`safety-brakes`")
        self.assertIn("eval-report.html", done.uploads)
        self.assertIn("Ride home slowly.", self.github.comments[0]["body"])

        git(self.work, "checkout", "-q", "main")
        self.act(checking, "accepted", self.propose(self.prompt("service: Free."), [LABEL]))
        merged = self.merge()
        self.github.merged[merged.commit] = [LABEL]
        self.act(recording, "recorded", merged)

    def test_the_chinese_page_leads_to_a_blocked_pull_request(self):
        proposed = self.follow(CHINESE_PAGE)
        self.assertWorkflowsAreSound()
        self.act(self.workflow("check"), "blocked", proposed, "已拦截", "`safety-brakes`")
        pushed = self.push(self.prompt("tandems: 30 euros."))
        self.act(self.workflow("record"), "recorded", pushed, "已记录")

    def prompt(self, line):
        """The example's prompt with one more line."""
        first = (FIXTURES / "bike-shop/app/prompt.txt").read_text("utf-8")
        return {"app/prompt.txt": f"{first}{line}\n"}

    def gitlab(self, job, trigger, **variables):
        """Run a job's script as GitLab does: in a shallow clone, on a detached head."""
        jobs = (self.work / ".gitlab-ci.yml").read_text("utf-8")
        extends = re.search(rf"\n{job}:\n  extends: (\w.*)", jobs)
        with_script = extends[1] if extends else job
        script = re.search(rf"(?s)\n{with_script}:.*?  script:\n((?:    [^\n]*\n)+)", jobs)[1]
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
        return self.word(re.sub(r"(?m)^    - \|?", "", script), folder, **variables)

    def test_gitlabs_jobs_record_skip_block_and_accept(self):
        pushed = self.set_up("--ci gitlab")
        for source, word in (("push", "RECORDED"), ("push", "SKIPPED"), ("schedule", "RECORDED")):
            self.assertEqual(self.gitlab("eval-record", pushed, CI_PIPELINE_SOURCE=source), word)
        self.assertEqual(self.gitlab("eval-check", self.push({"a.md": ""}, "docs")), "PASS")
        branch = self.push(self.prompt("service: Free."), "topic")
        merged = self.propose(self.prompt("service: Free."))
        self.push({"b.md": ""})
        for labels, word in ((f"not-{LABEL}", "BLOCKED"), (f"bug,{LABEL}", "ACCEPTED")):
            for trigger in (branch, merged):
                said = self.gitlab("eval-check", trigger, CI_MERGE_REQUEST_LABELS=labels)
                self.assertEqual(said, word)

    def test_gitlabs_manual_job_stores_a_collapse_and_no_process_is_given_the_token(self):
        pushed = self.set_up("--ci gitlab")
        trace = self.home / "trace"  # where git lists every process that it starts
        variables = {"CI_PIPELINE_SOURCE": "push", "GIT_TRACE": str(trace)}
        self.assertEqual(self.gitlab("eval-record", pushed, **variables), "RECORDED")
        self.assertIn("git-remote-http", trace.read_text())
        self.assertNotIn(PUSH_TOKEN, trace.read_text())
        fallen = self.push(self.prompt("service: Free.\nbrakes: Ride on.\nopen: Never."))
        self.assertNotEqual(self.gitlab("eval-record", fallen, **variables), "RECORDED")
        self.assertEqual(self.gitlab("eval-record-force", fallen, **variables), "RECORDED")

    def test_the_recording_workflow_stores_a_collapse_when_started_by_hand_with_force(self):
        pushed = self.set_up()
        recording = self.workflow("record")
        self.act(recording, "recorded", pushed)
        fallen = self.push(self.prompt("service: Free.\nbrakes: Ride on.\nopen: Never."))
        done = self.act(recording, "error", fallen, "far below")
        self.assertEqual(done.uploads, ["results.csv"] * 5)
        payload = fallen.payload | {"inputs": {"force": "true"}}
        self.act(recording, "recorded", fallen._replace(name="workflow_dispatch", payload=payload))
