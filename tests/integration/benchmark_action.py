"""Measure what eval-gate adds to an evaluation's own time.

    PYTHONPATH=tests python tests/integration/benchmark_action.py

The evaluation only copies a CSV of 1,000 cases, and the remote is on this disk. CPU time includes
git's. The action compiles the gate on each use, while an installed command finds it compiled.
Then it times the history's share of a recording and of a check, on a large and noisy suite.
It takes several minutes.
"""

import random
import resource
import statistics
import time
from functools import partial
from unittest import mock

import action_support
from action_support import BRANCH, git
from command_support import CommandTest, rules
from simulate import draw_model

CASES = 1_000
OTHER_FILES = 20_000  # of a monorepo
STORED_RUNS = 300
LARGE_SUITE = 10_000
TURNS = 7
RESULTS = "app/results.csv"
COPY = f'cp {RESULTS} "$EVAL_OUT"'
TABLE = rules("[overall]\nalpha = 0.03\n[steady]\nalpha = 0.02", command=COPY, baseline_runs=5)


def results(version):
    answer = f"{'An answer. ' * 18}{version}"
    rows = [f"c{n},Question {n}?,{answer},{n % 10 > 0}" for n in range(CASES)]
    return {RESULTS: "\n".join(["id,question,output,passed", *rows])}


def noisy_results(rng, model):
    rows = [
        f"c{n},{trial},Question {n}?,{rng.random() < chance}"
        for n, chance in enumerate(model)
        for trial in range(5)
    ]
    return {RESULTS: "\n".join(["id,trial,question,passed", *rows])}


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(title, act):
    cpu, wall = [], []
    for _ in range(TURNS):
        cpu_before, wall_before = cpu_seconds(), time.perf_counter()
        act()
        cpu.append(cpu_seconds() - cpu_before)
        wall.append(time.perf_counter() - wall_before)
    print(f"  {title:24}{statistics.median(cpu):.2f} s CPU, {statistics.median(wall):.2f} s wall")


class Team(CommandTest):
    def measure_all(self, title):
        print(title)
        self.push(results(title))
        measure("command: record", lambda: self.cli("RECORDED", "record"))
        self.measure_change({"README.md": title}, "skipped")
        self.measure_change(results("changed"), "pass")

    def measure_change(self, files, verdict):
        request = self.propose(files)
        workspace = self.check_out(request)
        measure(f"command: {verdict}", lambda: self.cli(verdict.upper(), "check"))
        with mock.patch.object(action_support, "ACTION", self.copy_of_the_product()):
            measure(
                f"action: {verdict}", lambda: self.expect(verdict, request, workspace=workspace)
            )

    def measure_history(self):
        """Each turn starts from the same branch, whose history has 30 recordings or none."""
        rng = random.Random(0)
        model = draw_model(rng, "many flaky", LARGE_SUITE)
        self.push(rules("[overall]\nmax_drop = 0.1", command=COPY, name="large"))
        for _ in range(30):
            self.push(noisy_results(rng, model))
            self.cli("RECORDED", "record")
        git(self.work, "fetch", "-q", "origin", f"{BRANCH}:{BRANCH}")
        full = git(self.work, "rev-parse", BRANCH)
        emptied = self.push({"runs/large/main/cases.jsonl": None}, BRANCH).commit
        git(self.work, "checkout", "-q", "main")
        for title, tip in (("30 recordings", full), ("no history", emptied)):
            print(f"{LARGE_SUITE} cases of five trials, {title}")
            measure("command: record", partial(self.from_tip, tip, "RECORDED", "record"))
            self.put(self.work, {"app/note.txt": ""})
            measure("command: pass", partial(self.from_tip, tip, "PASS", "check"))
            self.put(self.work, {"app/note.txt": None})

    def from_tip(self, tip, word, verb):
        git(self.origin, "update-ref", f"refs/heads/{BRANCH}", tip)
        self.cli(word, verb)


def main():
    team = Team()
    team.setUp()
    try:
        team.install()
        team.push(TABLE)
        team.measure_all("A new repository")
        for count in range(STORED_RUNS):
            team.push(results(count))
            team.cli("RECORDED", "record")
        team.measure_all(f"After {STORED_RUNS} recordings")
        team.measure_history()
        team.push(TABLE)
        team.push({f"other/{n // 100}/{n}.txt": str(n) for n in range(OTHER_FILES)})
        team.measure_all(f"With {OTHER_FILES} other files too")
    finally:
        team.doCleanups()


if __name__ == "__main__":
    main()
