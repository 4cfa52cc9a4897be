"""Write the page's filters, which work without a script."""

from collections import defaultdict
from itertools import product

from eval_report.base.sentences import Text, say
from eval_report.report.brief import Fact
from eval_report.report.headings import SLICE
from eval_report.report.markup import Html, el
from eval_report.report.page.builder import Page, code
from eval_report.report.page.listing import CASE_STATUSES, TABLE_ROWS, view_id


def chip(title: Html, count: int, **attributes: str) -> Html:
    """Write one filter as a link, with the number of cases that it shows."""
    return el("a", title, " ", el("b", f"{count:,}"), **attributes)


def filter_rows(page: Page) -> Html:
    """Write a row of status filters for each slice, and a row of slice filters for each status.

    The stylesheet shows only the two rows that belong to the current view.
    """
    statuses = {
        key: page.cached_el("span", text) for key, text in ({"all": ALL} | page.statuses).items()
    }
    slices = {"any": statuses["all"]} | {
        key: code(name, 40) for name, key in page.slice_keys.items()
    }
    status_chips, slice_chips = defaultdict(list), defaultdict(list)
    for status, key in product(statuses, slices):
        count, view = page.views[status, key], view_id(status, key)
        if count:
            classes = f"to-{status} picks-{status} picks-{key}"
            if count <= TABLE_ROWS:
                classes += " few"
            link = f"#{view}"
            status_chips[key].append(
                chip(statuses[status], count, href=link, id=view, class_=classes)
            )
            slice_chips[status].append(chip(slices[key], count, href=link, class_=f"to-{key}"))

    def chip_rows(title: Text, chips: dict[str, list[Html]]) -> list[Html]:
        caption = page.el("span", title, class_="dim")
        return [
            el("div", caption, el("div", *row), class_=f"bar for-{key}")
            for key, row in chips.items()
        ]

    parts = chip_rows(SHOWING, status_chips)
    if page.slice_keys:
        parts += chip_rows(SLICE, slice_chips)
    parts.append(page.el("p", SEARCH_SKIPS_HIDDEN_CASES, class_="dim narrowed"))
    used = [status for status in STATUS_MEANINGS if page.views[status, "any"]]
    if used:
        meanings = [Fact(page.statuses[status], STATUS_MEANINGS[status]()) for status in used]
        parts.append(page.fold(WHAT_STATUSES_MEAN, page.facts(meanings)))
    kind = "filters long" if len(page.listing.pairs) > 20 else "filters"
    return el("nav", *parts, class_=kind, aria_label=say(FILTER_THE_CASES, page.lang))


ALL = Text(en="All", zh="全部")
SHOWING = Text(en="Showing", zh="显示")
SEARCH_SKIPS_HIDDEN_CASES = Text(
    en="Your browser's search skips the cases that a filter hides. To search them all, choose All.",
    zh="浏览器的查找会跳过被筛掉的用例；要查找全部用例，请选择“全部”。",
)
STATUS_MEANINGS = {
    "blame": Text(en="A broken rule names it.", zh="被某条未满足的规则点名。"),
    "broken": Text(
        en="It always passed before, and has now failed too often for chance.",
        zh="以前每次都通过，现在连续失败，已无法用偶然解释。",
    ),
    "suspect": Text(
        en="It always passed before and has failed since. A rerun will tell.",
        zh="以前每次都通过，现在失败了，需要重跑确认。",
    ),
    "cleared": Text(
        en="It failed an attempt, and passed another.", zh="失败过一次，但另一次通过了。"
    ),
    "flaky": Text(en="It passes only some of its trials.", zh="只有部分试验通过。"),
    "unguarded": Text(
        en="It passed only some trials before, so a failure now confirms nothing.",
        zh="以前就只有部分试验通过，现在失败也说明不了问题。",
    ),
    "new": Text(
        en="It was added or edited, so it is not compared.", zh="新增或修改过，不参与比较。"
    ),
}
WHAT_STATUSES_MEAN = Text(en="What the labels mean", zh="标签说明")
FILTER_THE_CASES = Text(en="Filter the cases", zh="筛选用例")


def filter_styles(page: Page) -> str:
    """Return the CSS for each status and slice in use. It holds none of the user's text."""
    statuses = [status for status in CASE_STATUSES if page.views[status, "any"]]
    slices = [key for key in page.slice_keys.values() if page.views["all", key]]
    styles = {
        CHIP_STYLE: ["all", "any", *statuses, *slices],
        STATUS_STYLE: statuses,
        SLICE_STYLE: slices,
    }
    rules = [style.replace("KEY", key) for style, keys in styles.items() for key in keys]
    return "".join([BACK_STYLE.replace("WORDS", say(BACK_TO_FILTERS, page.lang)), *rules])


BACK_TO_FILTERS = Text(en="Filters", zh="筛选")

# These are repeated for each status and slice. A browser without :has() drops them, and so shows
# every case and no filter. They search only the chips, which is quick however many cases follow.
CHIP_STYLE = """
.filters:has(.picks-KEY:target) .for-KEY { display: flex; }
.filters:has(.picks-KEY:target) .to-KEY {
  display: block;
  background: var(--ink);
  color: var(--card);
}
.filters:has(.picks-KEY:target) .to-KEY:not([id]) { order: -1; }
"""
STATUS_STYLE = ".filters:has(.picks-KEY:target) ~ .list > .case:not(.KEY) { display: none; }\n"
SLICE_STYLE = ".filters:has(.picks-KEY:target) ~ .list > .KEY { display: block; }\n"

# The chosen filter's own link is held in a corner too, so that going back to it keeps the filter.
BACK_STYLE = """
@media screen {
  .long [id]:target::after, .long:not(:has(:target)) #show-all::after {
    content: "↑ WORDS";
    position: fixed;
    right: 1rem;
    bottom: 1rem;
    z-index: 1;
    padding: .4rem .9rem;
    border-radius: 1rem;
    background: var(--ink);
  }
}
"""
