"""A team's quarter, through the gate's verdict and eval-gate's history and alarm.

    PYTHONPATH=tests python tests/integration/simulate_quarter.py

It is seeded, and gives a table of docs/measurements.md. Each quarter draws a noisy model of 80
cases, and uses the starter rules. The runs stay in memory, since files and git would take hours.
"""

import gc
import random
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from simulate import MIXES, RELIABLE, draw_model

from eval_gate.baselines.alarm import raise_alarms
from eval_gate.baselines.history import History, Observation, count_case
from eval_report.base.errors import Where
from eval_report.base.inputs import Inputs
from eval_report.base.job import Job
from eval_report.base.results import Case, Grading, Result, Shard, Source, Suite
from eval_report.base.sentences import say
from eval_report.pipeline import decide
from eval_report.read.rules_file import load_rules
from eval_report.verdict.what_if import cases_to_rerun

CASES = 80
CRITICAL = 3  # the first cases, which always pass and never change
BASELINE_RUNS = 5
QUARTERS = 50  # for each mix, with and without failing calls
FAILING_CALLS = 0.05
EARLY = 3  # recordings, after which a batch of pull requests is tried and not merged
HARMLESS_IN_A_BATCH = 10
BREAKS_IN_A_BATCH = 3  # of each kind, if the model has that many such cases
BREAKS = {"over 95%": (0.95, 1), "80 to 95%": (0.8, 0.95), "60 to 80%": (0.6, 0.8)}
RECORDINGS = 25  # of harmless changes, of which every fifth edits a question
WARM_UP = 10  # recordings, before alarms are counted
HOTFIXES = 2  # of each kind, pushed with no check
DRIFT = 0.016  # of the pass rate, in each of five commits
RULES = """
[critical]
ids = ["c0", "c1", "c2"]
[overall]
alpha = 0.03
[steady]
alpha = 0.02
[cases]
retries = 2
may_change = true
"""


def starter_rules():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rules.toml")
        path.write_text(RULES)
        return load_rules(str(path))


def shard_of(role, trials):
    """Return a native run's file as the gate has it once it is read. `trials` are by case."""
    ids = [case_id for case_id, results in trials.items() for _ in results]
    results = [result for results in trials.values() for result in results]
    return Shard(Source(role, role, sha256=""), results, where=lambda _: Where(role), ids=ids)


class Team:
    """A model, and the branch on which it is recorded."""

    def __init__(self, rng, chances, rules, failing_calls=0):
        self.rng, self.rules, self.failing_calls = rng, rules, failing_calls
        self.chances = {f"c{number}": chance for number, chance in enumerate(chances)}
        self.questions = dict.fromkeys(self.chances, "?")
        cases = {case_id: Case(case_id) for case_id in self.chances}
        self.suite = Suite(version=None, cases=cases, source=Source("suite", "suite", sha256=""))
        self.history = History()
        self.baseline = None
        self.recordings = 0

    def evaluate(self, role, chances, ids, trials=1):
        def call(case_id, trial):
            result = Result(trial=trial, fingerprint=self.questions[case_id], output=None)
            if self.rng.random() < self.failing_calls:
                return result | Result(passed=False, error="HTTP 503")
            return result | Result(passed=self.rng.random() < chances[case_id])

        return shard_of(role, {i: [call(i, trial) for trial in range(trials)] for i in ids})

    def judge(self, job, chances, trials, ids_to_rerun):
        """Run every case, and rerun some while that is asked for. Return the last verdict."""
        candidate = self.evaluate("candidate", chances, chances, trials)
        inputs = Inputs(self.rules, self.suite, [], [self.baseline], [candidate], reruns=[])
        while ids := ids_to_rerun(verdict := decide(job, inputs, Grading(thresholds=[]))):
            inputs.reruns.append(self.evaluate("rerun", chances, ids))
        return verdict

    def check(self, changed=None):
        """Check a pull request that gives some cases other chances."""
        history = self.history.counts_at(self.history.commits[-1])
        job = Job(now=time.gmtime(), can_rerun=True, history=history)
        return self.judge(job, self.chances | (changed or {}), 1, cases_to_rerun)

    def record(self):
        """Record the model as it is now, and return the alarms."""
        job = Job(now=time.gmtime(), alone=True)
        verdict = self.judge(job, self.chances, BASELINE_RUNS, errors_to_rerun)
        self.baseline = shard_of("baseline", verdict.comparison.candidate.trials)
        self.recordings += 1
        cases = [count_case(pair.case, pair.candidate) for pair in verdict.comparison.pairs]
        self.history.append(Observation(commit=f"k{self.recordings}", grader="", cases=cases))
        alarms = raise_alarms(self.history, cases, min_share=1, has_alpha=True)
        return "".join(say(alarm, "en") for alarm in alarms)


def errors_to_rerun(verdict):
    return list(verdict.comparison.retries.waiting)


def calls_for_each_case(verdict):
    comparison = verdict.comparison
    return 1 + sum(len(shard.results) for shard in comparison.reruns) / len(comparison.pairs)


class Quarter:
    """Adds to `events`, for each kind of event, whether each was blocked or raised its alarm."""

    def __init__(self, team, events):
        self.team, self.rng, self.events = team, team.rng, events
        self.ordinary = list(team.chances)[CRITICAL:]

    def live(self):
        self.first_pull_requests()
        self.harmless_changes()
        before = self.team.chances.copy()
        for _ in range(HOTFIXES):
            self.hotfix("a coin toss is named", at_least=RELIABLE, chance=0.5)
            self.hotfix("a broken case is named", at_least=0.6, chance=0)
        self.drift()
        self.accepted_declines(before)

    def first_pull_requests(self):
        for _ in range(EARLY):
            self.team.record()
        for _ in range(HARMLESS_IN_A_BATCH):
            self.harmless_change("early")
        for kind, (low, high) in BREAKS.items():
            fitting = [i for i in self.ordinary if low < self.team.chances[i] <= high]
            for victim in self.rng.sample(fitting, min(BREAKS_IN_A_BATCH, len(fitting))):
                is_blocked = not self.team.check({victim: 0}).passed
                self.events[f"a case that passes {kind} breaks, and is blocked"].append(is_blocked)

    def harmless_change(self, when):
        verdict = self.team.check()
        self.events[f"a harmless change is blocked, {when}"].append(not verdict.passed)
        self.events[f"its calls for each case, {when}"].append(calls_for_each_case(verdict))

    def harmless_changes(self):
        for number in range(EARLY + 1, RECORDINGS + 1):
            if number % 5 == 0:
                self.team.questions[self.rng.choice(self.ordinary)] += "?"
            if number >= WARM_UP:
                self.harmless_change("later")
            alarms = self.team.record()
            if number >= WARM_UP:
                self.events["an unchanged model raises an alarm"].append(bool(alarms))

    def hotfix(self, event, at_least, chance):
        """Make one unedited case worse, and see whether it is named within three recordings."""
        team = self.team
        unedited = [i for i in self.ordinary if team.questions[i] == "?"]
        victim = self.rng.choice([i for i in unedited if team.chances[i] >= at_least])
        team.chances[victim] = chance
        self.events[event].append(f"`{victim}`" in "".join(team.record() for _ in range(3)))

    def drift(self):
        """Take the same share of its chance from every case but the critical ones."""
        start = {i: self.team.chances[i] for i in self.ordinary}
        alarms = ""
        for commit in range(1, 6):
            left = 1 - commit * DRIFT * CASES / sum(start.values())
            self.team.chances |= {i: chance * left for i, chance in start.items()}
            alarms += self.team.record()
        self.events["a drift raises an alarm"].append("the pass rate fell" in alarms)

    def accepted_declines(self, model):
        """Merge each kind of decline into a branch with three recordings, and record it once."""
        victims = self.rng.sample(self.ordinary, CASES // 5)
        declines = {
            "after every case lost a tenth": {i: 0.9 * model[i] for i in self.ordinary},
            "after a fifth fell by any share": {i: self.rng.random() * model[i] for i in victims},
        }
        for when, declined in declines.items():
            self.team = Team(self.rng, model.values(), self.team.rules, self.team.failing_calls)
            for _ in range(EARLY):
                self.team.record()
            self.team.chances |= declined
            self.team.record()
            for _ in range(HARMLESS_IN_A_BATCH // 2):
                self.harmless_change(when)


def main():
    rules = starter_rules()
    for failing_calls in (0, FAILING_CALLS):
        events = defaultdict(list)
        for mix in MIXES:
            for number in range(QUARTERS):
                rng = random.Random(f"{failing_calls} {mix} {number}")
                chances = [1] * CRITICAL + draw_model(rng, mix, CASES - CRITICAL)
                Quarter(Team(rng, chances, rules, failing_calls), events).live()
        print(f"With {failing_calls:.0%} of the calls failing")
        for event, outcomes in sorted(events.items()):
            print(f"  {event}: {fmean(outcomes):.3f} of {len(outcomes)}", flush=True)


if __name__ == "__main__":
    gc.set_threshold(100_000)  # the gate's own command turns the collector off
    main()
