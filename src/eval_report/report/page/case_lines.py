"""Write the page's list of cases, with one line for each."""

from itertools import islice

from eval_report.base.numbers import format_number, mean
from eval_report.base.sentences import Text
from eval_report.base.text import as_text, one_line, shorten, visible
from eval_report.report.markup import Html, el, fragment, template
from eval_report.report.page.builder import Page, main_status, size_of
from eval_report.report.page.case_body import (
    NO_STORED_ANSWER,
    case_body,
    has_evidence,
    is_plainly_unchanged,
)
from eval_report.report.page.listing import TABLE_ROWS
from eval_report.verdict.records import Pair
from eval_report.verdict.series import scores_by_name

# The slots are the case's classes, anchor, ID, tags and question, the word for a link, and last its
# body, or else the reason why it has none.
CASE_LINE = (el("code", "{2}"), "{3}", el("bdi", "{4}"))
CASE_LINK = el("a", "{5}", href="#{1}")
LINE_ALONE = template(el("div", el("p", *CASE_LINE, "{6}"), CASE_LINK, id="{1}", class_="{0}"))
LINE_WITH_BODY = {
    is_open: template(
        el(
            "div",
            el("details", el("summary", *CASE_LINE), "{6}", open=is_open),
            CASE_LINK,
            class_="{0}",
        )
    )
    for is_open in (False, True)
}


def case_list(page: Page, room: int) -> list[Html]:
    """Write the list of cases within `room` bytes, after any notes on what was left out.

    Return an empty list if even the cases' lines do not fit.
    """
    pairs, statuses, total = page.listing.pairs, page.listing.statuses, len(page.report.pairs)

    # Write a line for each case, and shorten the texts until the lines leave room for answers.
    width = min(1_000, 1_500_000 // len(pairs))
    while True:
        lines = {pair.case.id: line_of(page, pair, width) for pair in pairs}
        items = {
            pair.case.id: LINE_ALONE(*lines[pair.case.id], why_closed(page, pair)) for pair in pairs
        }
        used = size_of(items.values())
        if used <= room // 2 or width < 60:
            break
        width //= 2
    if used > room:
        return []

    bodies = case_bodies(page, room - used, width)
    opened = [
        case_id for case_id in islice(lines, 3) if {"blame", "regressed"} & {*statuses[case_id]}
    ]
    for case_id, body in bodies.items():
        if body:
            items[case_id] = LINE_WITH_BODY[case_id in opened](*lines[case_id], body)

    hints = []
    if len(items) < total:
        hints.append(page.hint(SOME_CASES_ARE_LISTED(n=len(items), total=total)))
    if len(bodies) < len(items) and any(bodies.values()):
        hints.append(page.hint(SOME_CASES_ARE_IN_FULL(n=sum(map(bool, bodies.values())))))
    kind = "list few" if len(items) <= TABLE_ROWS else "list"
    return [*hints, el("div", *items.values(), class_=kind)]


SOME_CASES_ARE_LISTED = Text(
    en="This page lists {n} of the {total} cases, and the filters count only those. "
    "`report.json` has them all.",
    zh="共有 {total} 个用例，本页只列出其中 {n} 个，筛选项也只统计这些用例。"
    "全部用例见 `report.json`。",
)
SOME_CASES_ARE_IN_FULL = Text(
    en="The page has room for the answers of {n} of these cases. The rest are in `report.json`.",
    zh="受页面大小限制，只有 {n} 个用例可以展开查看回答，其余用例的回答见 `report.json`。",
)


def why_closed(page: Page, pair: Pair) -> Html:
    """Write why a case does not open, for use if it gets no body."""
    is_stored = any(map(has_evidence, pair.candidate + pair.baseline))
    return page.cached_el("i", ANSWERS_ARE_IN_JSON if is_stored else NO_STORED_ANSWER)


ANSWERS_ARE_IN_JSON = Text(en="Its answers are in `report.json`.", zh="回答见 `report.json`。")


def case_bodies(page: Page, room: int, width: int, shortest: int = 600) -> dict[str, str]:
    """Return the bodies that fit in `room` bytes, by case ID, for lines cut to `width`.

    A case that changed or is blamed shares the remaining room only with others like it. An
    unchanged case shares it with all the remaining cases, so its texts are cut shorter.
    """
    bodies = {}
    pairs = page.listing.in_full
    notable_left = sum(not is_plainly_unchanged(page, pair) for pair in pairs)
    for index, pair in enumerate(pairs):
        if is_plainly_unchanged(page, pair):
            sharers = len(pairs) - index
        else:
            sharers = notable_left
            notable_left -= 1
        for limit in (max(shortest, room // (2 * sharers)), shortest):
            body = case_body(page, pair, limit, width)
            size = size_of([body]) + 40  # the tags that make a line open
            if size <= room:
                break
        else:
            break
        bodies[pair.case.id] = body
        room -= size
    return bodies


def line_of(page: Page, pair: Pair, width: int) -> tuple[str, ...]:
    """Return the values for the slots of a case's line, with the user's texts cut to `width`."""
    case = pair.case
    classes, tags, link = page.tags(
        main_status(page, pair),
        page.listing.statuses[case.id],
        pair.outcome,
        tuple(case.slices()),
        case.critical,
        case.id in page.waived,
        width,
    )
    if (page.report.scores or page.score_blame) and (amounts := score_amounts(page, pair)):
        tags = fragment(tags, el("small", one_line(shorten(amounts, width))))
    question = ""
    if case.prompt is not None and case.prompt != case.id:
        question = visible(shorten(as_text(case.prompt), min(width, 160)).replace("\n", " "))
    return classes, page.anchors[case.id], one_line(shorten(case.id, width)), tags, question, link


def score_amounts(page: Page, pair: Pair) -> str:
    """Describe a case's notable scores in both runs, as in "recall 1 → 0.5".

    A score is notable if its limit blames the case, or if it decides passing and has moved.
    """
    report, case_id = page.report, pair.case.id
    names = [str(finding.name) for finding in page.score_blame.get(case_id, ())]
    for score, _, _ in report.verdict.comparison.grading.thresholds:
        if score in report.scores and report.scores[score].changes.get(case_id):
            names.append(score)
    amounts = []
    for name in dict.fromkeys(names):
        sides = report.shown_sides(pair.baseline, pair.candidate)
        values = [scores_by_name([(case_id, trials)])[name].get(case_id) for trials in sides]
        means = " → ".join(format_number(mean(scores)) for scores in values if scores)
        amounts.append(f"{shorten(name, 40)} {means}")
    return " · ".join(amounts)
