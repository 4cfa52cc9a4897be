"""The seeded simulations behind docs/measurements.md. Run this file to print their figures.

Made-up models write real run files, and the gate reads and judges them. While it asks for reruns,
the model answers its suspects again and the gate is run again, as in a CI job.
"""

import gc
import json
import random
import tempfile
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from support import lone_script as gate
from support import suite

# --- Models: each case's chance of passing ---

# Each mix is a list of (weight, lowest chance, highest chance).
MIXES = {
    "few flaky": [(75, 1, 1), (10, 0, 1), (15, 0, 0)],
    "many flaky": [(25, 1, 1), (30, 0.8, 1), (30, 0, 1), (15, 0, 0)],
}
SIZES = (60, 250, 1000)
RELIABLE = 0.95  # the one case that breaks had at least this chance


def draw_model(rng, mix, cases):
    kinds = rng.choices(MIXES[mix], [weight for weight, _, _ in MIXES[mix]], k=cases)
    return [rng.uniform(low, high) for _, low, high in kinds]


def unchanged(rng, model):
    return model


def one_case_breaks(rng, model, chance=0):
    victim = rng.choice([case for case, old in enumerate(model) if old >= RELIABLE])
    return [chance if case == victim else old for case, old in enumerate(model)]


def one_case_is_a_coin_toss(rng, model):
    return one_case_breaks(rng, model, chance=0.5)


def a_fifth_breaks(rng, model):
    victims = set(rng.sample(range(len(model)), len(model) // 5))
    return [0 if case in victims else old for case, old in enumerate(model)]


CHANGES = (unchanged, one_case_breaks, one_case_is_a_coin_toss, a_fifth_breaks)

# --- Pull requests, through the gate ---


class Policy(NamedTuple):
    """A rules file, and how many trials each side runs."""

    rules: str
    baseline_trials: int = 1
    candidate_trials: int = 1


ALPHA = "[overall]\nalpha = 0.05"
STEADY = Policy("[overall]\nalpha = 0.03\n[steady]\nalpha = 0.02", baseline_trials=5)
OTHER_POLICIES = {
    "default": Policy("# the defaults"),
    "max_regressions = 0": Policy("[overall]\nmax_regressions = 0"),
    "max_drop = 0.02": Policy("[overall]\nmax_drop = 0.02"),
    "alpha = 0.05": Policy(ALPHA),
    "alpha = 0.05, trials 5 and 1": Policy(ALPHA, baseline_trials=5),
    "alpha = 0.05, trials 3 and 3": Policy(ALPHA, baseline_trials=3, candidate_trials=3),
}


def write_run(path, name, rng, model, cases, trials=1):
    rows = ",".join(
        f'{{"id":"c{case}","trial":{trial},"passed":{str(rng.random() < model[case]).lower()}}}'
        for case in cases
        for trial in range(trials)
    )
    path.write_text(f'{{"suite":"v1","run":"{name}","results":[{rows}]}}')
    return str(path)


def pull_request(folder, rng, policy, old, new):
    """Gate one candidate, rerunning its suspects. Gives whether it is blocked, and the reruns."""
    cases = range(len(old))
    argv = [
        *("--suite", str(folder / "suite.json"), "--rules", str(folder / "rules.toml")),
        "--baseline",
        write_run(folder / "old.json", "old", rng, old, cases, policy.baseline_trials),
        "--candidate",
        write_run(folder / "new.json", "new", rng, new, cases, policy.candidate_trials),
    ]
    calls = 0
    while ids := gate.cases_to_rerun(verdict := gate.compare(gate.read_job(argv, now=None))):
        suspects = [int(case_id[1:]) for case_id in ids]
        calls += len(suspects)
        argv += ["--rerun", write_run(folder / f"rerun{calls}.json", "new", rng, new, suspects)]
    return not verdict.passed, calls


class Measured(NamedTuple):
    blocked: float  # the share of the pull requests
    extra_calls: float  # reruns, as a share of the calls of the candidates' own runs


def measure(policy, change, mix, cases, rounds):
    """Gate this many pull requests, each with a model and a baseline of its own.

    Every change gets the same models and the same luck, so that their figures compare.
    """
    blocked = calls = 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "suite.json").write_text(json.dumps(suite(cases)))
        (folder / "rules.toml").write_text(policy.rules)
        for number in range(rounds):
            rng = random.Random(f"{mix} {cases} {number}")
            old = draw_model(rng, mix, cases)
            new = change(random.Random(number), old)
            is_blocked, reruns = pull_request(folder, rng, policy, old, new)
            blocked += is_blocked
            calls += reruns
    return Measured(blocked / rounds, calls / (rounds * cases * policy.candidate_trials))


# --- The interval ---

# Each population is a list of (weight, baseline chance, candidate chance).
POPULATIONS = {
    "steady: 3% fall, 3% rise": [(3, 1, 0), (3, 0, 1), (70, 1, 1), (24, 0, 0)],
    "a drop: 15% fall, 5% rise": [(15, 1, 0), (5, 0, 1), (60, 1, 1), (20, 0, 0)],
    "noisy: half the cases go from 0.6 to 0.5": [(50, 0.6, 0.5), (35, 1, 1), (15, 0, 0)],
}


def draw_outcomes(rng, chances, trials):
    """Outcomes for cases that pass with these (baseline, candidate) chances."""

    def passes(chance):
        return sum(rng.random() < chance for _ in range(trials))

    return Counter(
        gate.outcome_of(passes(old), trials, passes(new), trials, False) for old, new in chances
    )


def coverage(population, cases, trials, rounds):
    """How often the interval holds the population's true change."""
    rng, weights = random.Random(cases), [weight for weight, _, _ in population]
    truth = sum(weight * (new - old) for weight, old, new in population) / sum(weights)
    hits = 0
    for _ in range(rounds):
        chances = [kind[1:] for kind in rng.choices(population, weights, k=cases)]
        low, high = gate.paired_statistics(draw_outcomes(rng, chances, trials)).interval
        hits += low <= truth <= high
    return hits / rounds


# --- The figures ---

STEADY_ROUNDS = (400, 100, 50, 50)  # for each of CHANGES, on each suite
OTHER_ROUNDS = {60: 200, 1000: 50}  # by the suite's size, for each change and each mix


def print_row(name, cases, shares):
    print(f"  {name}; {cases} cases:", *(f"{share:.1%}" for share in shares), flush=True)


def print_rules():
    """A row that names no mix is the mean of both."""
    print("Blocked when:", *(change.__name__ for change in CHANGES), "(and the extra calls)")
    for cases in SIZES:
        rows = []
        for mix in MIXES:
            cells = [
                measure(STEADY, change, mix, cases, rounds)
                for change, rounds in zip(CHANGES, STEADY_ROUNDS, strict=True)
            ]
            rows.append([*(cell.blocked for cell in cells), cells[0].extra_calls])
            print_row(f"steady, {mix}", cases, rows[-1])
        print_row("steady", cases, map(fmean, zip(*rows, strict=True)))
    for name, policy in OTHER_POLICIES.items():
        for cases, rounds in OTHER_ROUNDS.items():
            shares = [
                fmean(measure(policy, change, mix, cases, rounds).blocked for mix in MIXES)
                for change in CHANGES
            ]
            print_row(name, cases, shares)


def print_coverage():
    print("Coverage at 6, 50 and 500 cases")
    for name, population in POPULATIONS.items():
        for trials in (1, 3) if name.startswith("noisy") else (1,):
            shares = [coverage(population, cases, trials, 2000) for cases in (6, 50, 500)]
            print(f"  {name}, trials {trials}:", *(f"{share:.1%}" for share in shares))


if __name__ == "__main__":
    gc.set_threshold(100_000)  # the gate's own command turns the collector off
    print_rules()
    print_coverage()
