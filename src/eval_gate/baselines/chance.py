"""Whether passes fell by more than chance would explain."""

import math
from collections import Counter
from functools import cache
from statistics import NormalDist
from typing import NamedTuple

EXACT_VARIANCE = 50  # beyond it, the sum is near enough to normal
NEGLIGIBLE = 1e-15


class Table(NamedTuple):
    """One case's passes and trials, earlier and now."""

    passed_before: int
    trials_before: int
    passed: int
    trials: int

    def upside_down(self) -> "Table":
        """With failures for passes, so that a rise is tested as a fall."""
        return self._replace(
            passed_before=self.trials_before - self.passed_before, passed=self.trials - self.passed
        )


def chance_of_fall(tables: Counter[Table]) -> float:
    """The one-sided p of the Cochran-Mantel-Haenszel test; for one table, of Fisher's exact test.

    If nothing changed, a case's passes fall to either side by chance, so the number now is
    hypergeometric. Trials are taken to be independent. The normal approximation serves where the
    sum varies widely, and where it shows that p is too large to matter.
    """
    observed = expected = variance = 0.0
    for (passed_before, trials_before, passed, trials), cases in tables.items():
        whole = trials_before + trials
        share = (passed_before + passed) / whole
        observed += cases * passed
        expected += cases * trials * share
        variance += cases * trials * share * (1 - share) * trials_before / (whole - 1)
    if not variance:
        return 1
    roughly = NormalDist(expected, math.sqrt(variance)).cdf(observed + 0.5)
    if variance > EXACT_VARIANCE or roughly > 0.2:
        return roughly

    chances = {0: 1.0}
    for table in tables.elements():
        chances = added(chances, law_of(table))
    return sum(chance for passes, chance in chances.items() if passes <= observed)


@cache
def chance_of_one_fall(table: Table) -> float:
    return chance_of_fall(Counter([table]))


@cache
def law_of(table: Table) -> dict[int, float]:
    """The chance of each number of passes now, given the table's totals."""
    passes, before, now = table.passed_before + table.passed, table.trials_before, table.trials
    every_way = math.comb(before + now, passes)
    return {
        held: math.comb(now, held) * math.comb(before, passes - held) / every_way
        for held in range(max(0, passes - before), min(passes, now) + 1)
    }


def added(first: dict[int, float], second: dict[int, float]) -> dict[int, float]:
    """The law of the sum of two counts, less its far ends."""
    sums: dict[int, float] = {}
    for one, chance in first.items():
        for other, weight in second.items():
            sums[one + other] = sums.get(one + other, 0) + chance * weight
    return {value: chance for value, chance in sums.items() if chance > NEGLIGIBLE}
