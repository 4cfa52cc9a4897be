"""Write the page's verdict, rules, settings, noise, slices and footer."""

import os
from typing import Any

from eval_report.base.lookup import not_among
from eval_report.base.numbers import format_number
from eval_report.base.results import ROLE_NAMES
from eval_report.base.sentences import (
    A_FEW,
    A_LIST,
    AND_NEXT,
    CAPTION,
    CASE_WITH,
    FROM_AND_TO,
    Text,
    join_phrases,
)
from eval_report.base.text import as_text, visible
from eval_report.base.version import __version__
from eval_report.report.brief import Fact
from eval_report.report.evidence import excerpts
from eval_report.report.figures import Report, unexplained_regressions
from eval_report.report.findings import placeholder_values, rule_cells, rule_rows
from eval_report.report.headings import LIMIT, OBSERVED, PASSED, RULE_HEADS, SLICE, VERDICT_WORDS
from eval_report.report.markup import Html, el, fragment
from eval_report.report.page.builder import NO_CHANGE, Page, code, text_box
from eval_report.report.page.charts import axis_position, chart_text, interval_shapes
from eval_report.report.page.diff import mark_differences
from eval_report.report.page.listing import TABLE_ROWS, TO_BLAME
from eval_report.report.totals import passes_in, statistics_lines
from eval_report.verdict.pairs import regressed
from eval_report.verdict.records import Finding, Run


def banner(page: Page) -> Html:
    """Write the verdict, with its reasons, the next steps and the key facts."""
    report, brief = page.report, page.brief
    why = [el("p", *page.fact(fact), class_="reason") for fact in brief.reasons]
    facts = [with_counted_names(report, fact) for fact in brief.facts]
    found = brief.next_steps + facts + brief.notes[:TABLE_ROWS]
    heading = page.el("h1", VERDICT_WORDS[report.verdict.word])
    return el("header", heading, *why, page.facts(found), class_=report.verdict.word.lower())


def with_counted_names(report: Report, fact: Fact) -> Fact:
    """Add the flaky and cleared cases' IDs to the line on regressions, which only counts them.

    A comment leaves them out to stay short. The page has room, and links each to its case.
    """
    if fact.view != "regressed":
        return fact
    named = {pair.case.id for pair in report.blamed + unexplained_regressions(report)}
    ids = not_among(regressed(report.verdict.cases.comparable), named)
    if not ids:
        return fact
    cleared = set(report.verdict.steady_ids("cleared"))
    ids.sort(key=lambda case_id: case_id in cleared)  # the order in which the line counts them
    return fact._replace(says=CASE_WITH(id=fact.says, says=A_FEW(items=ids)))


def run_names(report: Report) -> list[str]:
    """Return the runs' names, or none if they are equal, are mere numbers, or a branch is named."""
    names = [report.baseline.name, report.candidate.name]
    are_informative = names[0] != names[1] and not any(name.isdecimal() for name in names)
    return names if are_informative and not report.branch else []


def rules_section(page: Page) -> Html:
    """Write the folded table of every rule that had something to check."""
    findings, broken = rule_rows(page.report), len(page.report.broken)
    if not findings:
        return fragment()
    rows = [rule_row(page, finding) for finding in findings[:TABLE_ROWS]]
    title = page.el("summary", RULES_TITLE(broken=broken, hold=len(findings) - broken))
    table = page.table("rules", RULE_HEADS, rows)
    return el("details", title, table, page.left_out(len(findings)), id="rules")


RULES_TITLE = Text(
    en="Rules: {broken} not met, {hold} met", zh="规则：{broken} 条未满足，{hold} 条已满足"
)


def rule_row(page: Page, finding: Finding) -> Html:
    result, title, limit, observed = rule_cells(page.report, finding)
    blame = A_FEW(items=placeholder_values(page.report, finding)["blame"])
    return el(
        "tr",
        page.el("td", result),
        el("td", *page.words(title, page.to_slices if finding.table == "slices" else {})),
        page.cell(LIMIT, limit),
        page.cell(OBSERVED, observed, el("div", *page.fact(Fact(TO_BLAME, blame, "blame")))),
        class_="holds" if finding.passed else "breaks",
    )


def setup_section(page: Page, limit: int = 12) -> str:
    """Write how the model, the prompt and the parameters differ, where the files record them."""
    old, new = setup_of(page.report.baseline), setup_of(page.report.candidate)
    # In files of rows, a column counts as a setting only if it is constant in both runs.
    keys = old.keys() & new.keys() if page.report.candidate.shards[0].is_rows else old | new
    changed = [key for key in old | new if key in keys and old.get(key) != new.get(key)]
    if not changed:
        return ""
    rows = []
    for key in changed[:limit]:
        texts = map(visible, excerpts([{"output": run.get(key)} for run in (old, new)], 3_000))
        cells = [
            page.cell(side, text_box(*parts) if any(parts) else page.hint(NOT_RECORDED))
            for side, parts in zip(page.report.sides, mark_differences(*texts), strict=True)
        ]
        rows.append(el("tr", page.el("td", SETUP_NAMES.get(key) or code(key)), *cells))
    parts = [
        page.table("setup", [SETTING, *page.report.sides], rows),
        page.left_out(len(changed), limit),
    ]
    same = [SETUP_NAMES.get(key, key) for key in old if old[key] == new.get(key)]
    if same:
        parts.append(page.hint(THE_SAME_IN_BOTH(names=same)))
    return page.section("setup", *parts)


NOT_RECORDED = Text(en="(not recorded)", zh="（未记录）")
SETUP_NAMES = {
    "model": Text(en="Model", zh="模型"),
    "prompt": Text(en="Prompt", zh="提示词"),
    "parameters": Text(en="Parameters", zh="参数"),
}
SETTING = Text(en="Setting", zh="配置项")
THE_SAME_IN_BOTH = Text(en="The same in both runs: {names}.", zh="两次运行相同的配置：{names}。")


def setup_of(run: Run) -> dict[str, Any]:
    """Return the settings that a run records, without the empty ones."""
    setup = run.shards[0].shown.setup
    return {key: value for key, value in setup.items() if value not in (None, "", [], {})}


def noise_section(page: Page) -> Html:
    """Write the test and the interval for the change in pass rate, in words and as a chart."""
    statistics = page.report.statistics
    lines = [page.el("p", says) for says in statistics_lines(page.report)]
    (low, high), change = statistics.interval, float(statistics.change)
    reach = 1.1 * max(-low, high)
    label = "{} [{}, {}]".format(*(format_number(value, "points") for value in (change, low, high)))
    chart = el(
        "svg",
        chart_text("0", "50%", y=11),
        el("line", x1="50%", x2="50%", y1=15, y2=35),
        *interval_shapes(low, change, high, reach, y=25),
        chart_text(label, axis_position(change, 2 * reach), y=50),
        height=54,
        aria_hidden="true",
    )
    return page.section("noise", el("div", el("div", *lines), chart, class_="noise"))


def slices_section(page: Page, unfolded: int = 12) -> str:
    """Write each slice's passes, the largest fall first. Each name links to the slice's cases."""
    slices = page.report.slices
    if not slices:
        return ""
    head = [SLICE, PASSED] if page.report.alone else [SLICE, PASSED, CHANGE, BARS]
    rows = [slice_row(page, name) for name in page.slice_keys]
    parts = [page.table("slices", head, rows[:unfolded])]
    if len(rows) > unfolded:
        title = OTHER_SLICES(n=len(rows) - unfolded)
        parts.append(page.fold(title, page.table("slices", head, rows[unfolded:])))
    return page.section("slices", *parts, page.left_out(len(slices)))


CHANGE = Text(en="Change", zh="变化")
BARS = Text(en="Pass rate before (outlined) and after", zh="通过率（空心为改动前，实心为改动后）")
OTHER_SLICES = Text(en="Other slices: {n}", zh="其余 {n} 个分类")


def slice_row(page: Page, name: str) -> Html:
    total = page.report.slices[name]
    change = page.el("td", NO_CHANGE, class_="dim")
    if total.drop > 0:
        change = page.el("td", "▼ ", POINTS(n=-total.drop), class_="bad")
    elif total.drop < 0:
        change = page.el("td", "▲ ", POINTS(n=-total.drop), class_="good")
    before, after = (f"{float(n / total.cases):.1%}" for n in (total.baseline, total.candidate))
    bars = el(
        "svg",
        el("rect", width=before, y=2, height=7, class_="before"),
        el("rect", width=after, y=12, height=7),
        height=21,
        aria_hidden="true",
    )
    title = el("td", *page.words(A_FEW(items=name), page.to_slices))
    comparing = [] if page.report.alone else [change, el("td", bars)]
    return el("tr", title, page.cell(PASSED, passes_in(page.report, total)), *comparing)


POINTS = Text(en="{n:points} points", zh="{n:points} 个百分点")


def footer(page: Page) -> Html:
    """Write how the files were read, their hashes, and each run's metadata."""
    report, items = page.report, []
    for source in report.sources[:TABLE_ROWS]:
        file = CAPTION(label=ROLE_NAMES[source.role], says=os.path.basename(source.path))
        items.append(page.el("li", file, f" ({source.format}) SHA-256 ", code(source.sha256)))
    for run in report.shown_sides(report.baseline, report.candidate):
        if run.shards[0].shown.metadata:
            said = CAPTION(label=ROLE_NAMES[run.role], says=as_text(run.shards[0].shown.metadata))
            items.append(page.el("li", said))
    names = [A_LIST(items=report.suite.version)] if report.suite.version else []
    if both := run_names(report):
        names.append(FROM_AND_TO(old=both[0], new=both[1]))
    about = [Fact(RUNS, join_phrases(AND_NEXT, names))] if names else []
    return el(
        "footer",
        page.el("h2", INPUTS_TITLE),
        page.facts(about + page.brief.asides + page.brief.routine_notes[:TABLE_ROWS]),
        el("ul", *items),
        page.left_out(len(report.sources)),
        page.el("p", FOOTNOTE, f" eval-report {__version__}"),
    )


RUNS = Text(en="Runs", zh="运行")
INPUTS_TITLE = Text(en="Files that were read", zh="读取的文件")
FOOTNOTE = Text(
    en="Where […] marks a cut, `report.json` has the whole text. The verdict takes the grades in "
    "these files as they are, and covers only these cases.",
    zh="[…] 表示有省略，完整文本见 `report.json`。"
    "结论直接采用这些文件中的评分，且只适用于这些用例。",
)
