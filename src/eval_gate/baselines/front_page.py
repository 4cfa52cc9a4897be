"""The README of the baseline branch, and its two pictures."""

import re
import unicodedata
from html import escape
from typing import Any, NamedTuple
from urllib.parse import quote

from eval_gate.baselines.history import CaseHistory, History
from eval_gate.baselines.listing import GROUP_OF, GROUPS, MORE_WITH_JSON, grouped
from eval_gate.baselines.totals import Totals
from eval_report.base.sentences import Text, say
from eval_report.base.text import log_line
from eval_report.report.markup import Markdown

CHART_RUNS = 200
TABLE_RUNS = 10
DRAWN_CASES = 100  # of each group
CELL = 16  # pixels, with the gap to the next
LABEL_COLUMNS = 40  # of a case's ID, where a wide character takes two
COLOURS = {"all": "#c6e9d0", "most": "#f5d565", "few": "#ec8a3b", "none": "#a40e26"}


class Series(NamedTuple):
    """The runs that one branch recorded under one name, oldest first."""

    name: str
    branch: str
    chart_path: str
    picture_path: str | None  # None while no case has anything to show
    runs: list[Totals]


def readme(all_series: list[Series], lang: str) -> str:
    """Write the front page of the baseline branch."""
    markdown = Markdown(lang)
    blocks: list[str] = [
        markdown.heading(1, README_TITLE()),
        markdown.line(README_ABOUT()),
    ]
    head = [COMMIT(), TIME(), CASES(), TRIALS_PASSED(), PASS_RATE()]
    for series in all_series:
        newest_first = reversed(series.runs[-TABLE_RUNS:])
        blocks += [
            markdown.heading(2, SERIES(name=series.name, branch=series.branch)),
            f"![{markdown.line(PASS_RATE())}]({quote(series.chart_path)})",
        ]
        if series.picture_path:
            blocks.append(f"![{markdown.line(CASES_OVER_TIME())}]({quote(series.picture_path)})")
        blocks.append(markdown.table(head, [table_row(run) for run in newest_first]))
    return "\n\n".join(blocks) + "\n"


README_TITLE = Text(en="Evaluation baselines", zh="评测基线")
README_ABOUT = Text(
    en="eval-gate writes this branch, and judges pull requests by the runs in it. The pictures "
    "show the pass rate, and each case that has ever failed, from the oldest recording to the "
    "newest.",
    zh="本分支由 eval-gate 自动写入，PR 依据其中的运行结果判定。下图按时间顺序展示通过率，"
    "以及曾经失败过的用例。",
)
SERIES = Text(en="{name} on {branch}", zh="{name}（分支 {branch}）")
COMMIT = Text(en="Commit", zh="提交")
TIME = Text(en="Recorded", zh="记录时间")
CASES = Text(en="Cases", zh="用例数")
TRIALS_PASSED = Text(en="Trials passed", zh="通过次数")
PASS_RATE = Text(en="Pass rate", zh="通过率")
CASES_OVER_TIME = Text(en="Each case in each recording", zh="各用例在历次记录中的结果")


def table_row(run: Totals) -> list[Any]:
    return [
        run.commit[:12],
        run.time,
        run.cases,
        SHARE(part=run.passed, whole=run.results),
        PERCENT(rate=round(run.percent, 1)),
    ]


SHARE = Text(en="{part}/{whole}", zh="{part}/{whole}")
PERCENT = Text(en="{rate}%", zh="{rate}%")


def chart(runs: list[Totals]) -> str:
    """Draw the pass rates as an SVG line, oldest on the left."""
    rates = [run.percent for run in runs[-CHART_RUNS:]]
    # The axis runs between multiples of 10, so that its middle is a whole number too.
    low = min(int(min(rates)) // 10 * 10, 90)
    high = min(int(max(rates)) // 10 * 10 + 10, 100)

    def y_of(rate: float) -> float:
        return round(180 - 160 * (rate - low) / (high - low), 1)

    shapes = []
    for rate in (low, (low + high) // 2, high):
        shapes.append(f'<path d="M50 {y_of(rate)}H620" stroke="#d0d7de"/>')
        shapes.append(f'<text x="42" y="{y_of(rate) + 4}" text-anchor="end">{rate}%</text>')
    spacing = 560 / max(len(rates) - 1, 1)
    points = [(round(55 + index * spacing, 1), y_of(rate)) for index, rate in enumerate(rates)]
    line = " ".join(f"{x},{y}" for x, y in points)
    shapes.append(f'<polyline points="{line}" fill="none" stroke="#0969da" stroke-width="2"/>')
    shapes += [f'<circle cx="{x}" cy="{y}" r="3" fill="#0969da"/>' for x, y in points]
    return svg(640, 200, shapes)


def picture(history: History, lang: str) -> str | None:
    """Draw a row for each case that has not always passed, and a column for each recording."""
    groups = {
        group: ids for group, ids in grouped(history, history.by_case).items() if group in GROUPS
    }
    if not groups:
        return None
    label_x = 16 + CELL * len(history.commits) + 6
    shapes = key_to_colours(lang)
    for index, commit in enumerate(history.commits):
        place = f"translate({16 + CELL * index + 11} 96) rotate(-90)"
        shapes.append(
            f'<text transform="{place}" font-family="monospace">{inert(commit[:7])}</text>'
        )
    y = 96
    for group, ids in groups.items():
        title = say(GROUP_OF(group=group, n=len(ids)), lang)
        shapes.append(f'<text x="16" y="{y + 22}" font-weight="bold">{inert(title)}</text>')
        y += 30
        for case_id in ids[:DRAWN_CASES]:
            shapes.append(f'<g transform="translate(16 {y})">{cells(history.by_case[case_id])}</g>')
            shapes.append(f'<text x="{label_x}" y="{y + 11}">{inert(cut(case_id))}</text>')
            y += CELL
        if ids[DRAWN_CASES:]:
            more = say(MORE_WITH_JSON(n=len(ids) - DRAWN_CASES), lang)
            shapes.append(f'<text x="16" y="{y + 11}">{inert(more)}</text>')
            y += CELL
    return svg(max(label_x + 8 * LABEL_COLUMNS, 640), y + 14, shapes)


def key_to_colours(lang: str) -> list[str]:
    words = [ALL_PASSED, HALF_OR_MORE, UNDER_HALF, NONE_PASSED]
    shapes = []
    for index, (colour, word) in enumerate(zip(COLOURS.values(), words, strict=True)):
        x = 16 + 116 * index
        shapes.append(f'<path d="M{x} 14h14v14h-14z" fill="{colour}"/>')
        shapes.append(f'<text x="{x + 19}" y="25">{inert(say(word, lang))}</text>')
    shapes.append('<path d="M486 13v16" stroke="#1f2328" stroke-width="2"/>')
    return [*shapes, f'<text x="493" y="25">{inert(say(DECLINED_HERE, lang))}</text>']


ALL_PASSED = Text(en="all passed", zh="全部通过")
HALF_OR_MORE = Text(en="half or more", zh="半数及以上")
UNDER_HALF = Text(en="under half", zh="不足半数")
NONE_PASSED = Text(en="none passed", zh="全部失败")
DECLINED_HERE = Text(en="declined here", zh="从此处退步")


def cells(past: CaseHistory) -> str:
    """Draw a square for each recording that graded the case, and a bar before a decline."""
    shapes = [
        f'<path d="M{CELL * index} 0h14v14h-14z" fill="{colour_of(passed, trials)}"/>'
        for index, passed, trials in past.graded()
    ]
    if past.declined_at and past.since:
        x = CELL * past.since - 1
        shapes.append(f'<path d="M{x} -1v16" stroke="#1f2328" stroke-width="2"/>')
    return "".join(shapes)


def colour_of(passed: int, trials: int) -> str:
    if passed == trials:
        return COLOURS["all"]
    if 2 * passed >= trials:
        return COLOURS["most"]
    return COLOURS["few" if passed else "none"]


def cut(case_id: str) -> str:
    """Shorten an ID to fit its row. Its end stays, since IDs that are paths differ there."""
    is_wide = any(unicodedata.east_asian_width(letter) == "W" for letter in case_id)
    half = LABEL_COLUMNS // (4 if is_wide else 2)
    if len(case_id) <= 2 * half:
        return case_id
    return f"{case_id[: half - 1]}…{case_id[-half:]}"


def inert(text: str) -> str:
    """Escape text for XML, which cannot hold a control character, U+FFFE or U+FFFF."""
    return escape(re.sub("[\ufffe\uffff]", "\ufffd", log_line(text)))


def svg(width: int, height: int, shapes: list[str]) -> str:
    """Wrap shapes in a picture. It is white, so that it can be read on a dark page too."""
    size = f'width="{width}" height="{height}"'
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}"'
        ' font-family="sans-serif" font-size="12">'
    )
    return "\n".join([opening, f'<rect {size} fill="#ffffff"/>', *shapes, "</svg>\n"])
