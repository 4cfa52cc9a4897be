"""Seeded simulations behind the figures in docs/statistics.md. Run it to print them."""

import random
from collections import Counter

from support import eval_report as gate


def draw(rng, chances, baseline_trials, candidate_trials):
    """Outcomes for cases that pass with these (baseline, candidate) chances."""

    def passes(chance, trials):
        return sum(rng.random() < chance for _ in range(trials))

    return Counter(
        gate.outcome_of(
            passes(old, baseline_trials),
            baseline_trials,
            passes(new, candidate_trials),
            candidate_trials,
            False,
        )
        for old, new in chances
    )


# Each population is a list of (weight, baseline chance, candidate chance).
POPULATIONS = {
    "steady: 3% fall, 3% rise": [(3, 1, 0), (3, 0, 1), (70, 1, 1), (24, 0, 0)],
    "a drop: 15% fall, 5% rise": [(15, 1, 0), (5, 0, 1), (60, 1, 1), (20, 0, 0)],
    "noisy: half the cases go from 0.6 to 0.5": [(50, 0.6, 0.5), (35, 1, 1), (15, 0, 0)],
}


def coverage(population, cases, trials, rounds):
    """How often the interval holds the population's true change."""
    rng, weights = random.Random(cases), [weight for weight, _, _ in population]
    truth = sum(weight * (new - old) for weight, old, new in population) / sum(weights)
    hits = 0
    for _ in range(rounds):
        chances = [kind[1:] for kind in rng.choices(population, weights, k=cases)]
        low, high = gate.paired_statistics(draw(rng, chances, trials, trials)).interval
        hits += low <= truth <= high
    return hits / rounds


def blocked(broken, cases, trials, rounds):
    """How often the no-drop rule blocks, and how often it does with alpha = 0.05, when a share of cases breaks."""
    rng, plain, tested = random.Random(cases), 0, 0
    for _ in range(rounds):
        chances = rng.choices([1, 0.5, 0], [35, 50, 15], k=cases)
        pairs = [
            (chance, 0 if index < broken * cases else chance)
            for index, chance in enumerate(chances)
        ]
        statistics = gate.paired_statistics(draw(rng, pairs, trials, trials))
        plain += statistics.change < 0
        tested += statistics.change < 0 and statistics.p_worse <= 0.05
    return plain / rounds, tested / rounds


if __name__ == "__main__":
    print("Coverage at 6, 50 and 500 cases")
    for name, population in POPULATIONS.items():
        for trials in (1, 3) if name.startswith("noisy") else (1,):
            print(
                f"  {name}, trials {trials}:",
                *(f"{coverage(population, n, trials, 2000):.1%}" for n in (6, 50, 500)),
            )
    print("Blocked without alpha, and with it, at 60 cases")
    for broken in (0, 0.2):
        for trials in (1, 3):
            print(
                f"  {broken:.0%} broken, trials {trials}:",
                *(f"{x:.0%}" for x in blocked(broken, 60, trials, 2000)),
            )
