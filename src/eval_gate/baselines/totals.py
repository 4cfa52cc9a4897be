"""The totals of recorded runs: their file, and the drift that they show."""

import json
from typing import Any, NamedTuple

from eval_report.base.sentences import Phrase, Text

RECENT_RUNS = 30  # in a summary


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
    """A totals file with one more line: before those of these later commits, or else last."""
    lines = data.splitlines()
    is_later = [any(run.commit in later for run in read_totals(line)) for line in lines]
    lines.insert([*is_later, True].index(True), json.dumps(totals._asdict()).encode())
    return b"".join(line + b"\n" for line in lines)


def read_totals(data: bytes) -> list[Totals]:
    """The runs of a totals file. A damaged line is passed over, as no verdict rests on it."""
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


def drift(runs: list[Totals], candidate: dict[str, Any] | None) -> list[Phrase]:
    """The recent pass rates, and where a run stands to the best of them, given its counts."""
    recent = runs[-RECENT_RUNS:]
    if not recent:
        return []
    rates = " → ".join(f"{run.percent:.1f}%" for run in recent)
    lines = [RECENT_RATES(rates=rates)]
    if candidate is None:
        return lines
    best = max(recent, key=lambda run: run.percent)
    percent = 100 * candidate["passed"] / candidate["results"]
    sentence = NOT_BELOW_BEST
    if percent < best.percent:
        sentence = BELOW_BEST
    standing = sentence(
        rate=round(percent, 1),
        points=round(best.percent - percent, 2),
        best=round(best.percent, 1),
        commit=best.commit[:12],
    )
    return [*lines, standing]


RECENT_RATES = Text(
    en="Recorded pass rates, oldest first: {rates}.",
    zh="已记录的通过率（从旧到新）：{rates}。",
)
BELOW_BEST = Text(
    en="This run, at {rate}%, is {points} points below the best of them ({best}%, at {commit}).",
    zh="本次通过率为 {rate}%，比其中的最高值（{best}%，提交 {commit}）低 {points} 个百分点。",
)
NOT_BELOW_BEST = Text(
    en="This run, at {rate}%, is at least as good as the best of them ({best}%).",
    zh="本次通过率为 {rate}%，不低于其中的最高值（{best}%）。",
)
