"""Hold the state and the helpers that all parts of the page share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import islice

from eval_report.base.sentences import More, Phrase, Quoted, Text, Verbatim, pieces, quoted, say
from eval_report.base.text import encode, one_line, shorten
from eval_report.report.brief import Brief, Fact
from eval_report.report.evidence import reruns_of, wrong_answers
from eval_report.report.figures import Report
from eval_report.report.headings import MORE_ARE_IN_JSON, SECTIONS, WAIVED
from eval_report.report.markup import Html, el, fragment
from eval_report.report.page.listing import (
    CASE_STATUSES,
    TABLE_ROWS,
    anchor_of,
    count_views,
    list_cases,
    score_blame,
    view_id,
)
from eval_report.verdict.records import Outcome, Pair

# This limit keeps the page quick to write and to open, however large the run.
PAGE_BYTES = 4_900_000

Child = str | Text | Phrase


class Page:
    """A page that is being built. Its methods write elements whose children may be sentences."""

    def __init__(self, report: Report, brief: Brief, lang: str, max_cases: int) -> None:
        self.report = report
        self.brief = brief
        self.lang = lang
        self.listing = list_cases(report, max_cases)
        self.statuses = CASE_STATUSES | (STATUSES_WITHOUT_BASELINE if report.alone else {})
        self.anchors = {case_id: anchor_of(case_id) for case_id in self.listing.statuses}
        self.slice_keys = {
            name: f"s{position}"
            for position, name in enumerate(islice(report.slices, TABLE_ROWS), 1)
        }
        self.views = count_views(self.listing, self.slice_keys)
        self.waived = {waiver.id for waiver in report.verdict.waivers}
        self.score_blame = score_blame(report, self.anchors)

        # These map a name, as a sentence quotes it, to the anchor that it links to.
        self.to_cases = anchors_by_name(self.anchors)
        self.to_slices = anchors_by_name(
            {
                name: view_id("all", key)
                for name, key in self.slice_keys.items()
                if self.views["all", key]
            }
        )

        self.to_names = self.to_slices | self.to_cases

        # Thousands of cases repeat the same headings and tags, so each is written only once.
        self.cached_el = cache(self.el)
        self.tags = cache(partial(case_tags, self))

    def el(self, tag: str, *children: Child, **attributes: str | bool) -> Html:
        """Write an element as `el` does, with its sentences in the page's language."""
        parts: list[str] = []
        for child in children:
            if isinstance(child, str):
                parts.append(child)
            else:
                parts += self.words(child, links={})
        return el(tag, *parts, **attributes)

    def words(self, says: Phrase | Text, links: Mapping[str, str], view: str = "") -> Iterator[str]:
        """Yield a sentence's pieces, with the user's text as code, linked if it is in `links`.

        The "N more" at the end of a shortened list links to `view`, which shows the whole list.
        """
        for piece in pieces(says, self.lang):
            if isinstance(piece, More) and self.views[view, "any"]:
                yield el("a", piece, href=f"#{view_id(view, 'any')}")
            elif not isinstance(piece, Quoted):
                yield piece
            elif piece in links:
                yield el("a", el("code", piece), href=f"#{links[piece]}")
            else:
                yield el("code", piece)

    def section(self, key: str, *children: Child) -> Html:
        return self.el("section", self.el("h2", SECTIONS[key]), *children, id=key)

    def fact(self, fact: Fact) -> list[str]:
        """Return the pieces of a fact's sentence, with links to its cases and slices."""
        links = self.to_names
        if fact.code == "worst_slice":  # a case of the same name must not take the slice's link
            links = self.to_cases | self.to_slices
        view = self.listing.same_views.get(fact.view, fact.view)
        return list(self.words(fact.says, links, view))

    def facts(self, found: list[Fact]) -> Html:
        """Write facts as a definition list."""
        items = [fragment(self.el("dt", fact.label), el("dd", *self.fact(fact))) for fact in found]
        return el("dl", *items)

    def hint(self, *children: Child) -> Html:
        """Write a paragraph of dimmed text."""
        return self.el("p", *children, class_="dim")

    def cell(self, head: Text | str, *children: Child) -> Html:
        """Write a table cell that repeats its column's name on a narrow screen."""
        return self.el(
            "td", *children, data_label=head if isinstance(head, str) else say(head, self.lang)
        )

    def table(self, kind: str, head: Sequence[Child], rows: list[Html]) -> Html:
        cells = [self.el("th", text, scope="col") for text in head]
        return el("table", el("thead", el("tr", *cells)), el("tbody", *rows), class_=kind)

    def fold(self, title: Child, *children: Child) -> Html:
        """Write a collapsed section."""
        return self.el("details", self.el("summary", title), *children, class_="fold")

    def left_out(self, total: int, shown: int = TABLE_ROWS) -> str:
        """Write a hint that says how many items were left out, or nothing if none was."""
        if total <= shown:
            return ""
        return self.hint(MORE_ARE_IN_JSON(n=total - shown))


STATUSES_WITHOUT_BASELINE = {
    "failing": Text(en="✗ Failing", zh="✗ 未通过"),
    "passing": Text(en="✓ Passing", zh="✓ 通过"),
}


def size_of(parts: Iterable[str]) -> int:
    """Count the bytes that these strings take in UTF-8."""
    return sum([len(part) if part.isascii() else len(encode(part)) for part in parts])


def anchors_by_name(anchors: dict[str, str]) -> dict[str, str]:
    """Return the anchors, also keyed by the quoted form of each name that quoting may alter."""
    altered = [name for name in anchors if len(name) > 100 or not name.isprintable()]
    return anchors | {quoted(name): anchors[name] for name in altered}


def code(name: str, limit: int = 300) -> Html:
    """Write a name as code, on one line and shortened to `limit`."""
    return el("code", one_line(shorten(name, limit)))


def main_status(page: Page, pair: Pair) -> str:
    """Return the one status that a case's tag shows.

    An error or a skip is that status only if the case gave no wrong answer.
    """
    statuses = page.listing.statuses[pair.case.id]
    for status in ("error", "skipped"):
        if status in statuses and not wrong_answers(pair.candidate + reruns_of(page.report, pair)):
            return status
    return next(status for status in TAGS_FIRST if status in statuses)


TAGS_FIRST = (
    *("broken", "suspect", "cleared", "always", "sometimes", "flaky", "regressed", "improved"),
    *("new", "edited", "uncompared", "failing", "passing"),
)


def case_tags(
    page: Page,
    state: str,
    statuses: tuple[str, ...],
    outcome: Outcome,
    slices: tuple[str, ...],
    critical: bool,
    waived: bool,
    width: int,
) -> tuple[Html, Html, Html]:
    """Return a case's CSS classes, its tags, and the text of its link.

    They depend only on these arguments, which many cases share, so `Page.tags` caches the result.
    """
    tags = [page.cached_el("span", page.statuses[state], class_=f"tag {state}")]
    if critical:
        tags.append(page.cached_el("span", CRITICAL, class_="tag marked"))
    if waived:
        tags.append(page.cached_el("span", WAIVED, class_="tag marked"))
    if max(outcome.baseline_trials, outcome.candidate_trials) > 1 or outcome.change == "new":
        passes = f"{outcome.after}/{outcome.candidate_trials}"
        if outcome.baseline_trials and not page.report.alone:
            passes = f"{outcome.before}/{outcome.baseline_trials} → {passes}"
        tags.append(page.el("small", TRIALS_THAT_PASSED(counts=Verbatim(passes))))
    if slices:
        tags.append(el("small", one_line(shorten(" · ".join(slices), width // 3))))
    keys = [page.slice_keys[name] for name in slices if name in page.slice_keys]
    classes = " ".join(["case", *statuses, *keys])
    return fragment(classes), fragment(*tags), fragment(say(LINK, page.lang))


CRITICAL = Text(en="Critical", zh="关键用例")
TRIALS_THAT_PASSED = Text(en="trials passed {counts}", zh="通过次数 {counts}")
LINK = Text(en="Link", zh="链接")


def text_box(*parts: str) -> Html:
    """Write a box that keeps the line breaks and spaces of the user's text."""
    return el("div", *parts, class_="text")


NO_CHANGE = Text(en="no change", zh="无变化")
