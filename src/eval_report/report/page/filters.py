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

    parts = chip_rows(STATUS, status_chips)
    if page.slice_keys:
        parts += chip_rows(SLICE, slice_chips)
    clear = page.el("a", CLEAR_THE_FILTERS, href=f"#{view_id('all', 'any')}")
    parts.append(page.el("p", SEARCH_SKIPS_HIDDEN_CASES, " ", clear, class_="dim narrowed"))
    used = [status for status in STATUS_MEANINGS if page.views[status, "any"]]
    if used:
        texts = STATUS_MEANINGS | (MEANINGS_WITHOUT_BASELINE if page.report.alone else {})
        meanings = [Fact(page.statuses[status], texts[status]()) for status in used]
        parts.append(page.fold(WHAT_STATUSES_MEAN, page.facts(meanings)))
    kind = "filters long" if len(page.listing.pairs) > 20 else "filters"
    return el("nav", *parts, class_=kind, aria_label=say(FILTER_THE_CASES, page.lang))


ALL = Text(en="All", zh="全部")
STATUS = Text(en="Status", zh="状态")
SEARCH_SKIPS_HIDDEN_CASES = Text(
    en="Your browser's search skips the cases that a filter hides.",
    zh="被筛选隐藏的用例无法用浏览器查找。",
)
CLEAR_THE_FILTERS = Text(en="Clear all filters", zh="清除全部筛选")
STATUS_MEANINGS = {
    "blame": Text(
        en="It is one of the reasons why a rule is not met.", zh="有规则因为这个用例而未满足。"
    ),
    "broken": Text(
        en="It always passed in the baseline, and has now failed too many times to be bad luck.",
        zh="在基线中每次都通过，现在连续多次失败，不是偶然。",
    ),
    "suspect": Text(
        en="It always passed in the baseline, and has now failed. Rerun it to see if it is broken.",
        zh="在基线中每次都通过，这次失败了，需要重跑才能确认是否偶然。",
    ),
    "regressed": Text(
        en="Its pass rate is lower than in the baseline.", zh="该用例的通过率低于基线。"
    ),
    "cleared": Text(
        en="It always passed in the baseline. Now it failed, but passed another trial or a rerun.",
        zh="在基线中每次都通过，这次失败过，但另一次运行或重跑通过了。",
    ),
    "flaky": Text(
        en="It passed only some of its trials in the baseline, so a change may be chance.",
        zh="在基线中就时而通过、时而失败，结果有变化可能只是偶然。",
    ),
    "new": Text(
        en="The baseline does not have it, so it is not compared.",
        zh="基线中没有这个用例，因此不参与比较。",
    ),
    "edited": Text(
        en="The case itself has changed since the baseline ran it.",
        zh="基线运行之后，用例本身被修改过。",
    ),
    "uncompared": Text(
        en="All its trials in the baseline errored or were skipped.",
        zh="在基线中每次都出错或被跳过，没有可比较的结果。",
    ),
    "error": Text(
        en="At least one of its trials could not be run or graded, which counts as a failure.",
        zh="至少有一次未能完成运行或评分，按未通过计。",
    ),
}
MEANINGS_WITHOUT_BASELINE = {
    "flaky": Text(en="It passed only some of its trials.", zh="时而通过，时而失败。"),
}
WHAT_STATUSES_MEAN = Text(en="What the statuses mean", zh="状态说明")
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


BACK_TO_FILTERS = Text(en="Filters", zh="返回筛选")

# These are repeated for each status and slice. A browser without :has() drops them, and so shows
# every case and no filter. They search only the chips, which is quick however many cases follow.
CHIP_STYLE = """
.filters:has(.picks-KEY:target) .for-KEY { display: flex; }
.filters:has(.picks-KEY:target) .to-KEY {
  display: block;
  background: var(--ink);
  color: var(--card);
}
"""
STATUS_STYLE = ".filters:has(.picks-KEY:target) ~ .list > .case:not(.KEY) { display: none; }\n"
SLICE_STYLE = ".filters:has(.picks-KEY:target) ~ .list > .KEY { display: block; }\n"

# The chosen filter's own link is also held at the foot of the window, so that going back to it
# keeps the filter. It is in the middle, clear of the rows' arrows and links.
BACK_STYLE = """
@media screen {
  footer { padding-bottom: 2.5rem; }
  .long [id]:target::after, .long:not(:has(:target)) #show-all::after {
    content: "↑ WORDS";
    position: fixed;
    left: 50%;
    bottom: .5rem;
    transform: translateX(-50%);
    z-index: 1;
    padding: .4rem .9rem;
    border-radius: 1rem;
    background: var(--ink);
  }
}
"""
