"""The totals of recorded runs: their file, their chart, and the drift that they show."""

import json
from typing import Any, NamedTuple
from urllib.parse import quote

from eval_report import Markdown, Phrase

from . import sentences as says

RECENT_RUNS = 30  # in a summary
CHART_RUNS = 200
TABLE_RUNS = 10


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


class Series(NamedTuple):
    """The runs that one branch recorded under one name, oldest first."""

    name: str
    branch: str
    chart_path: str
    runs: list[Totals]


def history_line(totals: Totals) -> bytes:
    return json.dumps(totals._asdict()).encode() + b"\n"


def read_history(data: bytes) -> list[Totals]:
    """The runs of a history file. A damaged line is passed over, as no verdict rests on it."""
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
    lines = [says.RECENT_RATES(rates=rates)]
    if candidate is None:
        return lines
    best = max(recent, key=lambda run: run.percent)
    percent = 100 * candidate["passed"] / candidate["results"]
    sentence = says.NOT_BELOW_BEST
    if percent < best.percent:
        sentence = says.BELOW_BEST
    standing = sentence(
        rate=round(percent, 1),
        points=round(best.percent - percent, 2),
        best=round(best.percent, 1),
        commit=best.commit[:12],
    )
    return [*lines, standing]


def readme(all_series: list[Series], lang: str) -> str:
    """The front page of the baseline branch."""
    markdown = Markdown(lang)
    blocks: list[str] = [
        markdown.heading(1, says.README_TITLE()),
        markdown.line(says.README_ABOUT()),
    ]
    head = [says.COMMIT(), says.TIME(), says.CASES(), says.TRIALS_PASSED(), says.PASS_RATE()]
    for series in all_series:
        newest_first = reversed(series.runs[-TABLE_RUNS:])
        blocks += [
            markdown.heading(2, says.SERIES(name=series.name, branch=series.branch)),
            f"![{markdown.line(says.PASS_RATE())}]({quote(series.chart_path)})",
            markdown.table(head, [table_row(run) for run in newest_first]),
        ]
    return "\n\n".join(blocks) + "\n"


def table_row(run: Totals) -> list[Any]:
    return [
        run.commit[:12],
        run.time,
        run.cases,
        says.SHARE(part=run.passed, whole=run.results),
        says.PERCENT(rate=round(run.percent, 1)),
    ]


def chart(runs: list[Totals]) -> str:
    """The pass rates as an SVG line, oldest on the left. It holds only numbers."""
    rates = [run.percent for run in runs[-CHART_RUNS:]]
    # The axis runs between multiples of 10, so that its middle is a whole number too.
    low = min(int(min(rates)) // 10 * 10, 90)
    high = min(int(max(rates)) // 10 * 10 + 10, 100)

    def y_of(rate: float) -> float:
        return round(180 - 160 * (rate - low) / (high - low), 1)

    shapes = ['<rect width="640" height="200" fill="#ffffff"/>']
    for rate in (low, (low + high) // 2, high):
        shapes.append(f'<path d="M50 {y_of(rate)}H620" stroke="#d0d7de"/>')
        shapes.append(f'<text x="42" y="{y_of(rate) + 4}" text-anchor="end">{rate}%</text>')
    spacing = 560 / max(len(rates) - 1, 1)
    points = [(round(55 + index * spacing, 1), y_of(rate)) for index, rate in enumerate(rates)]
    line = " ".join(f"{x},{y}" for x, y in points)
    shapes.append(f'<polyline points="{line}" fill="none" stroke="#0969da" stroke-width="2"/>')
    shapes += [f'<circle cx="{x}" cy="{y}" r="3" fill="#0969da"/>' for x, y in points]
    opening = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="640" height="200"'
        ' font-family="sans-serif" font-size="12">'
    )
    return "\n".join([opening, *shapes, "</svg>\n"])
