"""Measure the action's first step as the baseline branch fills up.

    PYTHONPATH=tests python tests/integration/benchmark_action.py

It records a run of 1,000 cases 300 times, to a remote on this disk. The CPU time includes git's.
"""

import resource

from action_support import BRANCH, CANDIDATE, SUITE, TeamTest
from support import run, suite

CASES = 1_000
MEASURED_AT = (30, 300)


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Team(TeamTest):
    def inputs(self):
        return {"suite": SUITE, "candidate": CANDIDATE, "baseline_branch": BRANCH}

    def seconds_for(self, verdict, trigger):
        workspace = self.check_out(trigger)
        before = children_seconds()
        self.expect(verdict, trigger, workspace=workspace)
        return children_seconds() - before


def main():
    team = Team()
    team.setUp()
    try:
        for count in range(1, max(MEASURED_AT) + 1):
            files = {SUITE: suite(CASES), CANDIDATE: run("1" * CASES, f"run-{count}")}
            recording = team.seconds_for("recorded", team.push(files))
            if count in MEASURED_AT:
                judging = team.seconds_for("pass", team.propose({}))
                print(f"{count} runs: {recording:.2f} s to record, {judging:.2f} s to judge")
    finally:
        team.doCleanups()


if __name__ == "__main__":
    main()
