"""The totals of recorded runs: one line of a file for each."""

import json
from typing import NamedTuple


class Totals(NamedTuple):
    """One recorded run. `results`, `passed`, `errors` and `skips` count trials."""

    commit: str
    time: str
    cases: int
    trials: int
    results: int
    passed: int
    errors: int
    skips: int

    @property
    def percent(self) -> float:
        return 100 * self.passed / self.results


def with_totals(data: bytes, totals: Totals, later: set[str]) -> bytes:
    """Add a line to a totals file: before those of these later commits, or else last."""
    lines = data.splitlines()
    is_later = [any(run.commit in later for run in read_totals(line)) for line in lines]
    lines.insert([*is_later, True].index(True), json.dumps(totals._asdict()).encode())
    return b"".join(line + b"\n" for line in lines)


def read_totals(data: bytes) -> list[Totals]:
    """Read a totals file. A damaged line is passed over, as no verdict rests on it."""
    runs = []
    for line in data.splitlines():
        try:
            row = json.loads(line)
            totals = Totals(**{field: row[field] for field in Totals._fields})
            if isinstance(totals.commit, str) and 0 <= totals.percent <= 100:
                runs.append(totals)
        except (ValueError, KeyError, TypeError, ZeroDivisionError):
            continue
    return runs
