"""What the tests of several modules share."""

import json

from action_support import BASELINE, BRANCH, CANDIDATE, RULES, SUITE, TeamTest, git
from command_support import CommandTest, app
from support import run

RETRIES = "[cases]\nretries = 2\n"
FIRST_IS_CRITICAL = '[critical]\nids = ["c0"]\n'
HOME = "runs/eval-report/main"
CONFLICT = "<<<<<<< HEAD\n[overall]\n=======\n>>>>>>> other\n"
GOOD = run("111")
WORSE = run("110")


class HistoryTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.install()

    def record(self, marks, *flags):
        """Push an app and record it. Give the commit, and the warnings."""
        commit = self.push(app(marks)).commit
        lines = self.cli("RECORDED", "record", *flags).err.splitlines()
        return commit, "\n".join(line for line in lines if line.startswith("warning"))

    def history(self, *arguments):
        process = self.start_cli("history", *arguments)
        out, err = process.communicate()
        self.assertEqual((process.returncode, err), (0, ""))
        return out

    def known(self):
        return json.loads(self.history("--json"))

    def rates(self):
        lines = git(self.origin, "show", f"{BRANCH}:{HOME}/history.jsonl").splitlines()
        return [100 * totals["passed"] // totals["results"] for totals in map(json.loads, lines)]


class PathTest(TeamTest):
    def setUp(self):
        super().setUp()
        self.adopt("111")

    def lower_the_bar(self, path=BASELINE):
        """A pull request that regresses, and writes its own run over the baseline."""
        return self.propose({CANDIDATE: WORSE, path: WORSE})


class StoreTest(TeamTest):
    def inputs(self):
        return {"suite": SUITE, "rules": RULES, "candidate": CANDIDATE, "baseline_branch": BRANCH}

    def record(self, marks, branch="main", **options):
        pushed = self.push({CANDIDATE: run(marks)}, branch)
        self.expect("recorded", pushed, **options)
        return pushed

    def history(self):
        text = git(self.origin, "show", f"{BRANCH}:{HOME}/history.jsonl")
        return [json.loads(line) for line in text.splitlines()]
