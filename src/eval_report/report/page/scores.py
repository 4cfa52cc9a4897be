"""Write the page's card for each score."""

import math
from bisect import bisect_left, bisect_right
from itertools import pairwise

from eval_report.base.numbers import format_number, plain_number
from eval_report.base.rules import LIMITS_ON_A_FIGURE
from eval_report.base.sentences import CAPTION, CASE_WITH, Phrase, Text
from eval_report.report.evidence import narrowed_scores
from eval_report.report.figures import Report, better_direction
from eval_report.report.findings import (
    RULE_WORDING,
    amount_of,
    placeholder_values,
    rule_cells,
    rule_rows,
)
from eval_report.report.headings import INTERVAL_OF_CHANGE
from eval_report.report.markup import Html, el, fragment
from eval_report.report.page.builder import NO_CHANGE, Page, code
from eval_report.report.page.charts import chart_text, interval_shapes
from eval_report.report.page.listing import SCORE_CARDS, TABLE_ROWS, score_sort_key
from eval_report.report.read_as import THRESHOLDS
from eval_report.report.score_remarks import score_interval
from eval_report.verdict.records import Finding, Movement
from eval_report.verdict.series import direction_of_change


def scores_section(page: Page) -> str:
    """Write a card for each score, starting with the scores that break a limit."""
    report, movers = page.report, page.listing.movers
    if not report.scores:
        return ""
    names = sorted(movers, key=lambda name: (*score_sort_key(report, name), not movers[name]))
    cards = el("div", *(score_card(page, name) for name in names), class_="scores")
    rest = page.left_out(len(report.scores), SCORE_CARDS)
    return page.section("scores", page.hint(HOW_TO_READ_SCORES), cards, rest)


HOW_TO_READ_SCORES = Text(
    en="Each card compares a score's mean over the cases that have it in both runs. The bars show "
    "how many cases fell (left) or rose (right), and by how much. The dot and line below them "
    "are the change in the mean and its 95% interval.",
    zh="每张卡片比较一项分数的均值，只统计两次运行都有该分数的用例。"
    "柱形表示各个变化幅度上的用例数，左侧为下降，右侧为上升。"
    "下方的圆点和横线是均值的变化量及其 95% 置信区间。",
)


def score_card(page: Page, name: str) -> Html:
    """Write a score's means, how its cases moved, its limits, and the cases to look at."""
    moved, better = page.report.scores[name], better_direction(page.report, name)
    direction = direction_of_change(moved)
    judgement = ""
    if direction * better > 0:
        judgement = page.el("span", BETTER, class_="good")
    elif direction * better < 0:
        judgement = page.el("span", WORSE, class_="bad")
    change = format_number(moved.candidate - moved.baseline, "signed") if direction else NO_CHANGE
    means = el("b", f"{format_number(moved.baseline)} → {format_number(moved.candidate)}")

    changes = sorted(filter(None, moved.changes.values()))
    fell = bisect_left(changes, 0)
    parts = [
        el("h3", code(name), " ", judgement),
        page.el("p", means, " ", page.el("span", change, class_="dim")),
        changes_chart(page.report, name, changes) if changes else "",
        page.el("p", HOW_CASES_MOVED(n=len(moved.changes), rose=len(changes) - fell, fell=fell)),
        page.el("p", CAPTION(label=INTERVAL_OF_CHANGE, says=score_interval(page.report, name))),
        page.hint(LIMITS_LEAVE_CASES_OUT) if name in narrowed_scores(page.report) else "",
        *score_limits(page, name),
        moved_most(page, name),
    ]
    return el("div", *parts, class_="score")


BETTER = Text(en="✓ better", zh="✓ 变好")
WORSE = Text(en="✗ worse", zh="✗ 变差")
HOW_CASES_MOVED = Text(
    en="Cases: {n}, of which {fell} fell and {rose} rose",
    zh="共 {n} 个用例：{fell} 个下降，{rose} 个上升",
)
LIMITS_LEAVE_CASES_OUT = Text(
    en="Like its limits, these figures leave out waived cases and the baseline's errors and skips.",
    zh="与规则一致，以上数字不含已豁免的用例，也不含基线中出错或被跳过的结果。",
)


def score_limits(page: Page, name: str) -> list[str]:
    """Write a score's `pass_at` and limits, each limit followed by the cases that it blames."""
    report = page.report
    lines: list[str] = [
        page.el(
            "p",
            SCORE_DECIDES(condition=THRESHOLDS[better](name=name, pass_at=threshold)),
            class_="limit",
        )
        for score, threshold, better in report.verdict.comparison.grading.thresholds
        if score == name
    ]
    for finding in rule_rows(report):
        is_of_this_score = (finding.table, finding.name) == ("scores", name)
        if not is_of_this_score or (finding.passed and finding.slice is not None):
            continue
        result, _, limit, observed = rule_cells(report, finding)
        title = RULE_WORDING[finding.key].title(**placeholder_values(report, finding))
        if finding.slice is not None:
            title = CASE_WITH(id=title, says=finding.slice)
        outcome = page.el("b", result, class_="good" if finding.passed else "bad")
        says = SCORE_LIMIT(title=title, limit=limit, observed=observed)
        lines.append(page.el("p", outcome, " ", says, class_="limit"))
        lines += map(page.hint, why_figures_differ(finding, report.scores[name]))
        if finding.amounts:
            lines.append(blamed_by_score(page, finding))
    return lines


SCORE_DECIDES = Text(
    en="A case passes only if {condition}.", zh="用例须满足 {condition} 才算通过。"
)
SCORE_LIMIT = Text(
    en="Limit on {title}: {limit}. Observed: {observed}.",
    zh="{title}：要求{limit}，实际为 {observed}。",
)


def why_figures_differ(finding: Finding, moved: Movement) -> list[Phrase]:
    """Explain why a rule's figures differ from the means on the card, if they do."""
    details = finding.details
    if finding.key not in LIMITS_ON_A_FIGURE or finding.slice is not None:
        return []
    if "percentile" in details:
        return [RULE_USES_A_PERCENTILE(n=details["percentile"])]
    if not finding.needs_baseline and finding.observed != moved.candidate:
        return [RULE_TAKES_THE_CANDIDATE_ALONE()]
    return []


RULE_USES_A_PERCENTILE = Text(
    en="This limit is on p{n} of all the trials, not on the mean above.",
    zh="这条规则检查的是所有单次结果的 P{n} 分位数，而不是上面的均值。",
)
RULE_TAKES_THE_CANDIDATE_ALONE = Text(
    en="This limit also counts the cases that have no score to compare with, such as new ones.",
    zh="这条规则还统计了在基线中没有可比分数的用例，例如新用例。",
)


def moved_most(page: Page, name: str) -> str:
    """Write the cases in which a score moved most, unless a broken limit already lists cases."""
    changes = page.report.scores[name].changes
    items = [
        case_with_amount(page, case_id, format_number(changes[case_id], "signed"))
        for case_id in page.listing.movers[name]
    ]
    is_blamed = any(finding.name == name and finding.amounts for finding in page.report.broken)
    return page.fold(MOVED_MOST, el("ol", *items)) if items and not is_blamed else ""


MOVED_MOST = Text(en="Cases that changed most", zh="变化最大的用例")


def blamed_by_score(page: Page, finding: Finding, unfolded: int = 10) -> Html:
    """Write the cases that a broken limit blames, the worst first, with their changes or values."""
    limit = TABLE_ROWS if len(page.report.broken) <= 5 else unfolded
    items = [
        case_with_amount(page, case_id, amount_of(finding, amount))
        for case_id, amount in zip(finding.blame[:limit], finding.amounts, strict=False)
    ]
    rest = page.left_out(len(finding.blame), limit)
    if len(items) > unfolded:
        title = NEXT_CASES(n=len(items) - unfolded)
        rest = page.fold(title, el("ol", *items[unfolded:], start=unfolded + 1), rest)
    heading = page.el("h4", WORST_CHANGES if finding.needs_baseline else WORST_VALUES)
    return fragment(heading, el("ol", *items[:unfolded]), rest)


NEXT_CASES = Text(en="Show {n} more", zh="再显示 {n} 个")
WORST_CHANGES = Text(en="Cases that worsened most", zh="变差最多的用例")
WORST_VALUES = Text(en="Cases with the worst scores", zh="分数最差的用例")


def case_with_amount(page: Page, case_id: str, amount: str) -> Html:
    """Write a list item with a case's ID and an amount. The ID is a link if the case is listed."""
    label = code(case_id, 60)
    if case_id in page.anchors:
        label = el("a", label, href=f"#{page.anchors[case_id]}")
    return el("li", label, " ", el("b", amount))


def changes_chart(report: Report, name: str, changes: list[float], bins: int = 12) -> Html:
    """Draw a histogram of a score's changes, above the mean change and its interval.

    `changes` must be sorted and have no zeros. The card also gives the figures as text, so the
    chart is hidden from screen readers.
    """
    moved, better = report.scores[name], better_direction(report, name)
    change = plain_number(moved.candidate - moved.baseline)
    low, high = map(plain_number, report.intervals[name] or (change, change))
    furthest = plain_number(max(-changes[0], changes[-1]))
    reach = max(furthest, -low, high)

    # Each side has its own bins, which start just off 0, so unchanged cases are in none.
    edges = [reach * (step / bins) for step in range(bins)] + [math.inf]
    rises = [bisect_right(changes, b) - bisect_right(changes, a) for a, b in pairwise(edges)]
    falls = [bisect_left(changes, -a) - bisect_left(changes, -b) for a, b in pairwise(edges)]
    counts = falls[::-1] + rises
    tallest = max(counts)

    shapes = [
        chart_text(format_number(tallest), f"{(counts.index(tallest) + 0.5) / len(counts):.1%}", -1)
    ]
    for index, count in enumerate(counts):
        if not count:
            continue
        height = max(round(44 * count / tallest), 2)
        direction = better if index >= bins else -better
        bar = el(
            "rect",
            el("title", format_number(count)),
            x=f"{(index + 0.08) / len(counts):.1%}",
            width=f"{0.84 / len(counts):.1%}",
            y=46 - height,
            height=height,
            class_={1: "good", -1: "bad", 0: "neutral"}[direction],
        )
        shapes.append(bar)
    return el(
        "svg",
        *shapes,
        el("line", x1="50%", x2="50%", y1=0, y2=64),
        *interval_shapes(low, change, high, reach, y=55),
        chart_text(format_number(-reach, "signed"), "0%", y=77, anchor="start"),
        chart_text("0", "50%", y=77),
        chart_text(format_number(reach, "signed"), "100%", y=77, anchor="end"),
        height=80,
        aria_hidden="true",
    )
