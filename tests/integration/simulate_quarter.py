"""A team's quarter, through the real commands and real git. It gives a table of docs/statistics.md.

    PYTHONPATH=tests python tests/integration/simulate_quarter.py

It is seeded. Each quarter draws a noisy model of 80 cases, and uses the starter rules.
"""

import json
import random
import shlex
import sys
from collections import defaultdict
from statistics import fmean

from action_support import git
from command_support import CommandTest, rules
from simulate import MIXES, RELIABLE, draw_model

CASES = 80
QUARTERS = 8  # for each mix, with and without failing calls
FAILING_CALLS = 0.05
HARMLESS_CHANGES = 25  # each is merged and recorded; every fifth edits a question
WARM_UP = 10  # recordings, before alarms are counted
BREAKS = 6  # which are not merged
HOTFIXES = 2  # of each kind, pushed with no check
DRIFT = 0.016  # of the pass rate, in each of five commits
RULES = """
[critical]
ids = ["c0", "c1", "c2"]
[overall]
alpha = 0.03
min_pass_rate = 0.4
[steady]
alpha = 0.02
[cases]
retries = 2
may_change = true
"""
EVALUATE = """
import json, os, random
app = json.load(open("app/model.json"))
with open(os.environ["CALLS"], "a") as calls:
    rng = random.Random(f"{os.environ['SEED']} {calls.tell()}")
    calls.write(".")
wanted = os.environ["EVAL_SUSPECTS"] and open(os.environ["EVAL_SUSPECTS"]).read().split()
with open(os.environ["EVAL_OUT"], "w") as out:
    print("id,question,passed,error", file=out)
    for n, (question, chance) in enumerate(zip(app["questions"], app["chances"])):
        fails = rng.random() < app["failing_calls"]
        passed = rng.random() < chance and not fails
        if not wanted or f"c{n}" in wanted:
            print(f"c{n},{question},{passed},{'HTTP 503' * fails}", file=out)
"""
CRITICAL = 3  # the first cases, which always pass and never change


class Quarter(CommandTest):
    """`events` has, for each kind of event, whether each one was blocked or raised its alarm."""

    def live(self, seed, mix, failing_calls):
        self.rng = random.Random(seed)
        self.chances = [1] * CRITICAL + draw_model(self.rng, mix, CASES - CRITICAL)
        self.questions = [f"Question {n}?" for n in range(CASES)]
        self.failing_calls = failing_calls
        self.events = defaultdict(list)
        self.install()
        command = f"{shlex.quote(sys.executable)} -S evals/evaluate.py"
        self.push({"evals/evaluate.py": EVALUATE} | rules(RULES, command=command, baseline_runs=5))
        self.merge_and_record()
        self.harmless_changes()
        self.outright_breaks()
        for _ in range(HOTFIXES):
            self.hotfix("a coin toss is named", at_least=RELIABLE, chance=0.5)
            self.hotfix("a broken case is named", at_least=0.6, chance=0)
        self.drift()
        return self.events

    def app(self, chances):
        model = {"chances": chances, "questions": self.questions}
        own = {"failing_calls": self.failing_calls, "version": self.rng.random()}
        return {"app/model.json": model | own}

    def use(self, *arguments):
        """Whether the command exits with 1, and its errors and warnings."""
        process = self.start_cli(*arguments, env={"SEED": str(self.rng.random())})
        out, err = process.communicate()
        self.assertIn(process.returncode, (0, 1), out + err)
        return process.returncode == 1, err

    def is_blocked(self, chances):
        self.put(self.work, self.app(chances))
        return self.use("check")[0]

    def merge_and_record(self):
        """The alarms that the recording raises, if any."""
        self.push(self.app(self.chances))
        has_alarm, warnings = self.use("record", "--fail-on-alarm")
        return warnings if has_alarm else ""

    def harmless_changes(self):
        for number in range(1, HARMLESS_CHANGES + 1):
            if number % 5 == 0:
                self.questions[self.rng.randrange(CRITICAL, CASES)] += "?"
            self.events["a harmless change is blocked"].append(self.is_blocked(self.chances))
            alarms = self.merge_and_record()
            if number >= WARM_UP:
                self.events["an unchanged model raises an alarm"].append(bool(alarms))

    def outright_breaks(self):
        cases = json.loads(self.start_cli("history", "--json").communicate()[0])["cases"]
        last = {int(i[1:]): (own["passed"][-1], own["trials"][-1]) for i, own in cases.items()}
        steady = [n for n in range(CRITICAL, CASES) if last[n][0] == last[n][1] >= 3]
        for victim in self.rng.sample(steady, BREAKS):
            broken = [0 if n == victim else chance for n, chance in enumerate(self.chances)]
            self.events["a broken steady case is blocked"].append(self.is_blocked(broken))
        git(self.work, "checkout", "-q", ".")

    def hotfix(self, event, at_least, chance):
        """One case that has not been edited gets worse. Is it named within three recordings?"""
        fitting = [n for n in range(CRITICAL, CASES) if self.chances[n] >= at_least]
        victim = self.rng.choice([n for n in fitting if self.questions[n].count("?") == 1])
        self.chances[victim] = chance
        alarms = [self.merge_and_record() for _ in range(3)]
        self.events[event].append(f"`c{victim}`" in "".join(alarms))

    def drift(self):
        """Every case but the critical ones loses the same share of its chance."""
        start = self.chances[CRITICAL:]
        alarms = []
        for commit in range(1, 6):
            left = 1 - commit * DRIFT * CASES / sum(start)
            self.chances[CRITICAL:] = [chance * left for chance in start]
            alarms.append(self.merge_and_record())
        self.events["a drift raises an alarm"].append("the pass rate fell" in "".join(alarms))


def main():
    for failing_calls in (0, FAILING_CALLS):
        events = defaultdict(list)
        for mix in MIXES:
            for number in range(QUARTERS):
                quarter = Quarter()
                quarter.setUp()
                try:
                    lived = quarter.live(f"{failing_calls} {mix} {number}", mix, failing_calls)
                finally:
                    quarter.doCleanups()
                for event, outcomes in lived.items():
                    events[event] += outcomes
        print(f"With {failing_calls:.0%} of the calls failing")
        for event, outcomes in events.items():
            print(f"  {event}: {fmean(outcomes):.1%} of {len(outcomes)}", flush=True)


if __name__ == "__main__":
    main()
