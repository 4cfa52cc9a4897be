"""Write report.md."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from eval_report.base.results import Result
from eval_report.base.sentences import CAPTION, Phrase, Text, Verbatim
from eval_report.base.text import shorten
from eval_report.report.brief import Brief, Fact
from eval_report.report.evidence import (
    answer_of,
    excerpts,
    question_of,
    representative_trials,
    side_state,
    with_scores_as_judged,
    wrong_only_in_rerun,
)
from eval_report.report.figures import Report, pairs_with, unexplained_regressions
from eval_report.report.findings import rule_cells, rule_rows
from eval_report.report.headings import (
    CASES,
    DETAILS,
    ERROR_SAID,
    GRADER_SAID,
    INTERVAL_OF_CHANGE,
    MORE_ARE_IN_JSON,
    PASSED,
    RULE_HEADS,
    SLICE,
    VERDICT_WORDS,
)
from eval_report.report.markup import Markdown, Md
from eval_report.report.score_remarks import score_interval
from eval_report.report.totals import passes_in, statistics_lines
from eval_report.verdict.pairs import failing
from eval_report.verdict.records import Pair
from eval_report.verdict.series import rises_and_falls

MARKDOWN_BYTES = 60_000  # a pull request comment holds 65,536 characters


class MarkdownParts(NamedTuple):
    """The summary's blocks by purpose, the most important first."""

    heading: list[str]
    reasons: list[str]
    next_steps: list[str]
    facts: list[str]
    evidence: list[str]
    details: list[str]


def markdown_parts(report: Report, brief: Brief, lang: str) -> MarkdownParts:
    """Write the blocks of the summary. eval-gate arranges them with blocks of its own."""
    markdown, report = Markdown(lang), with_scores_as_judged(report)

    def captioned(found: list[Fact]) -> list[Phrase]:
        return [CAPTION(label=fact.label, says=fact.says) for fact in found]

    mark = Verbatim("✅ " if report.verdict.passed else "❌ ")
    rest = brief.notes[:20] + brief.asides + brief.routine_notes[:10]
    return MarkdownParts(
        heading=[markdown.heading(2, mark, VERDICT_WORDS[report.verdict.word])],
        reasons=[markdown.line(fact.says) for fact in brief.reasons],
        next_steps=[markdown.line(says) for says in captioned(brief.next_steps)],
        facts=[markdown.bullets(captioned(brief.facts))],
        evidence=[markdown_case(markdown, report, pair) for pair in report.blamed[:3]],
        details=[markdown.bullets(captioned(rest)), *markdown_details(markdown, report)],
    )


def markdown_summary(parts: MarkdownParts, lang: str) -> list[str]:
    """Return the blocks of report.md, with the details folded."""
    *shown, details = parts
    return [*chain.from_iterable(shown), Markdown(lang).fold(DETAILS, details)]


def markdown_details(markdown: Markdown, report: Report) -> Iterator[Md]:
    """Yield the tables of rules, slices and scores. For a PASS, add a few cases that did badly."""

    def table(head: Sequence[Any], rows: Iterable[Any], total: int, limit: int) -> Iterator[Md]:
        if total:
            yield markdown.table(head, islice(rows, limit))
        if total > limit:
            yield markdown.line(MORE_ARE_IN_JSON(n=total - limit))

    findings = rule_rows(report)
    rows = (rule_cells(report, finding) for finding in findings)
    yield from table(RULE_HEADS, rows, len(findings), limit=15)
    if not report.alone:
        yield markdown.bullets(statistics_lines(report))
    slices = ([name, passes_in(report, total)] for name, total in report.slices.items())
    yield from table([SLICE, PASSED], slices, len(report.slices), limit=10)
    scores = (score_cells(report, name) for name in report.scores)
    head = [SCORE, *report.sides, CASES, ROSE, FELL, INTERVAL_OF_CHANGE]
    yield from table(head, scores, len(report.scores), limit=15)
    if report.verdict.passed:
        new = report.verdict.cases.new
        for pair in unexplained_regressions(report)[:3] + pairs_with(failing(new)[:3], new):
            yield markdown_case(markdown, report, pair)


SCORE = Text(en="Score", zh="分数")
ROSE = Text(en="Cases that rose", zh="上升的用例")
FELL = Text(en="Cases that fell", zh="下降的用例")


def score_cells(report: Report, name: str) -> list[Any]:
    """Return a score's row in the table of scores."""
    moved = report.scores[name]
    figures = [moved.baseline, moved.candidate, len(moved.changes), *rises_and_falls(moved)]
    return [name, *figures, score_interval(report, name)]


def markdown_case(markdown: Markdown, report: Report, pair: Pair) -> Md:
    """Write one case as a block: its question, and each run's answer with any error or reason."""
    blocks = [markdown.heading(4, pair.case.id)]

    def add(caption: Phrase | Text, text: str | None) -> None:
        blocks.append(markdown.line(caption))
        if text:
            blocks.append(markdown.block(shorten(text, 700)))

    def add_side(side: Text | str, trials: list[Result], trial: Result | None, answer: str) -> None:
        add(CAPTION(label=side, says=side_state(trials)), answer)
        if trial and trial.get("error"):
            add(ERROR_SAID, trial["error"])
        elif trial and not trial["passed"] and trial.get("reason"):
            add(GRADER_SAID, trial["reason"])

    for title, text in question_of(report, pair.case):
        if text != pair.case.id:
            add(title, text)
    shown = representative_trials(pair)
    old, new = zip(
        report.sides, (pair.baseline, pair.candidate), shown, excerpts(shown, 600), strict=True
    )
    for side in report.shown_sides(old, new):
        add_side(*side)
    if rerun := wrong_only_in_rerun(report, pair):
        add_side(A_RERUN, [rerun], rerun, answer_of(rerun))
    return markdown.together(blocks)


A_RERUN = Text(en="Rerun", zh="重跑")
