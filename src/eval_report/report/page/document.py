"""Put the page together."""

from eval_report.base.sentences import CAPTION, Text, Verbatim, quoted, say
from eval_report.report.brief import Brief
from eval_report.report.evidence import with_scores_as_judged
from eval_report.report.figures import Report
from eval_report.report.headings import CASES, DETAILS, SECTIONS
from eval_report.report.markup import Html, el, html_document
from eval_report.report.page.builder import PAGE_BYTES, Page, size_of
from eval_report.report.page.case_lines import case_list
from eval_report.report.page.filters import filter_rows, filter_styles
from eval_report.report.page.listing import LISTED_CASES
from eval_report.report.page.scores import scores_section
from eval_report.report.page.sections import (
    banner,
    footer,
    noise_section,
    rules_section,
    run_names,
    setup_section,
    slices_section,
)
from eval_report.report.page.stylesheet import STYLESHEET


def render_page(report: Report, brief: Brief, lang: str) -> Html:
    """Write the whole page, halving the number of listed cases until it fits in PAGE_BYTES."""
    report, max_cases = with_scores_as_judged(report), LISTED_CASES
    while not (document := fill_page(Page(report, brief, lang, max_cases))):
        max_cases //= 2
    return document


def fill_page(page: Page) -> Html | None:
    """Write the verdict, the cases and the other figures. Return None if the cases do not fit."""
    report = page.report
    top, bottom, filters = banner(page), footer(page), filter_rows(page)
    after = {
        "scores": scores_section(page),
        "slices": slices_section(page),
        "noise": "" if report.alone else noise_section(page),
    }
    links = [page.el("a", SECTIONS[key], href=f"#{key}") for key in after if after[key]]
    onward = el("nav", *links, class_="onward", aria_label=say(DETAILS, page.lang)) if links else ""
    before = [rules_section(page), setup_section(page), onward]
    css = STYLESHEET + filter_styles(page)
    taken = size_of([css, top, *before, filters, *after.values(), bottom])
    cases = case_list(page, room=PAGE_BYTES - taken)
    if not cases:
        return None
    listing = el("div", page.el("h2", CASES), filters, *cases, id="cases")
    content = el("main", *before, listing, *after.values())
    return html_document(page.lang, tab_title(page), css, top, content, bottom)


def tab_title(page: Page) -> str:
    """Return the title of the browser's tab: the verdict, and the runs' names if they differ."""
    title = TAB_TITLES[page.report.verdict.word]()
    if names := run_names(page.report):
        title = CAPTION(label=title, says=Verbatim(quoted(" → ".join(names))))
    return say(title, page.lang)


TAB_TITLES = {
    "PASS": Text(en="PASS", zh="评测通过"),
    "BLOCKED": Text(en="BLOCKED", zh="评测已拦截"),
}
