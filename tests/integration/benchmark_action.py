"""Measure what eval-gate adds to an evaluation's own time.

    PYTHONPATH=tests python tests/integration/benchmark_action.py

The evaluation only copies a CSV of 1,000 cases, and the remote is on this disk. CPU time includes
git's. The action compiles the gate on each use, while an installed command finds it compiled.
It takes several minutes.
"""

import compileall
import resource
import shutil
import statistics
import sys
import time
from unittest import mock

import action_support
from action_support import ACTION
from command_support import CommandTest, rules
from support import GATE, ROOT

CASES = 1_000
OTHER_FILES = 20_000  # of a monorepo
STORED_RUNS = 300
TURNS = 7
RESULTS = "app/results.csv"
TABLE = rules(
    "[overall]\nalpha = 0.03\n[steady]\nalpha = 0.02",
    command=f'cp {RESULTS} "$EVAL_OUT"',
    baseline_runs=5,
)


def results(version):
    answer = f"{'An answer. ' * 18}{version}"
    rows = [f"c{n},Question {n}?,{answer},{n % 10 > 0}" for n in range(CASES)]
    return {RESULTS: "\n".join(["id,question,output,passed", *rows])}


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
    def copy_of_the_product(self):
        home = self.folder()
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copy(GATE, home)
        return shutil.copytree(ACTION, home / ACTION.relative_to(ROOT), ignore=ignore)

    def install(self):
        action = self.copy_of_the_product()
        compileall.compile_dir(action.parents[2], quiet=1)
        self.program = (sys.executable, "-I", action / "run_gate.py")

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
        team.push({f"other/{n // 100}/{n}.txt": str(n) for n in range(OTHER_FILES)})
        team.measure_all(f"With {OTHER_FILES} other files too")
    finally:
        team.doCleanups()


if __name__ == "__main__":
    main()
