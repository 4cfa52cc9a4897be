"""Write the brief that opens every output: why it is blocked, what to do, and key facts."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from eval_report.base.flags import field_flag
from eval_report.base.sentences import (
    A_FEW,
    A_LIST,
    AND_ALSO,
    CAPTION,
    CASE_WITH,
    FROM_AND_TO,
    NAMED,
    Phrase,
    Text,
    join_phrases,
)
from eval_report.base.text import as_text, shorten
from eval_report.report.figures import Report, unexplained_regressions
from eval_report.report.findings import rule_cells, ticks_and_crosses, why_broken
from eval_report.report.headings import MORE_ARE_IN_JSON, PASSED, SECTIONS, WAIVED
from eval_report.report.notices import Notice
from eval_report.report.read_as import how_files_were_read
from eval_report.report.score_remarks import score_remarks
from eval_report.report.totals import compared_changes, describe_totals, passes_in
from eval_report.verdict.pairs import failing, regressed
from eval_report.verdict.steady import FLAKY_FAILURES


class Fact(NamedTuple):
    """One line of the brief."""

    label: Text
    says: Phrase
    view: str = ""  # the page's filter that lists all of its cases
    code: str = ""  # says which line this is, for an output that treats it specially


class Brief(NamedTuple):
    """The lines that every output shows, in this order."""

    reasons: list[Fact]
    next_steps: list[Fact]
    facts: list[Fact]
    notes: list[Fact]  # the notices that the user should look into
    asides: list[Fact]  # background, such as how the files were read
    routine_notes: list[Fact]  # the notices that many ordinary runs have


ROUTINE_NOTICES = ("no_suite", "version_not_checked", "stale_baseline", "cached_replies", "waived")


def brief_of(report: Report) -> Brief:
    notes = notes_from(report.notices)
    return Brief(
        reasons=block_reasons(report),
        next_steps=next_steps(report),
        facts=key_facts(report),
        notes=[note for note in notes if note.code not in ROUTINE_NOTICES],
        asides=background_facts(report),
        routine_notes=[note for note in notes if note.code in ROUTINE_NOTICES],
    )


def notes_from(notices: list[Notice]) -> list[Fact]:
    """Return a line for each notice that has a sentence."""
    return [Fact(NOTE, notice.says, code=notice.code) for notice in notices if notice.says]


NOTE = Text(en="Note", zh="提示")


def block_reasons(report: Report, limit: int = 3) -> list[Fact]:
    """Return why the run is blocked: the first `limit` rules that are not met, each with its cases.

    If errors alone block it, return one line that says so instead.
    """
    critical = {
        case_id
        for finding in report.broken
        if finding.table == "critical"
        for case_id in finding.blame
    }
    # The steady rule adds nothing if all of its cases are already named as critical.
    broken = [
        finding
        for finding in report.broken
        if finding.table != "steady" or set(finding.blame) - critical
    ]
    found = [Fact(BLOCKED_BY, why_broken(report, finding), "blame") for finding in broken[:limit]]
    if report.rests_on_errors:
        ids = list(dict.fromkeys(report.candidate.errored))
        errors = (trial.get("error") for trial in report.candidate.trials[ids[0]])
        first = next(filter(None, errors))
        titles = [rule_cells(report, finding)[1] for finding in report.broken]
        says = ONLY_ERRORS_BLOCK(ids=ids, first=shorten(first, 60), rules=titles)
        return [Fact(BLOCKED_BY, says, "error")]
    if len(broken) > limit:
        found.append(Fact(BLOCKED_BY, OTHER_RULES_ARE_NOT_MET(n=len(broken) - limit)))
    return found


BLOCKED_BY = Text(en="Blocked by", zh="拦截原因")
ONLY_ERRORS_BLOCK = Text(
    en="Only errors block this, not wrong answers: {ids:few}. The first is {first}. Rules: "
    "{rules:few}.",
    zh="拦截是因为运行出错，而不是答错：{ids:few}。首条错误：{first}。涉及的规则：{rules:few}。",
)
OTHER_RULES_ARE_NOT_MET = Text(
    en="Other rules that are not met: {n}.", zh="另有 {n} 条规则未满足。"
)


def next_steps(report: Report) -> list[Fact]:
    """Return what the user should do about a BLOCKED. A PASS needs nothing."""
    if report.verdict.passed:
        return []
    if not report.suspects:
        return [Fact(NEXT, FIX_THE_ERRORS() if report.rests_on_errors else FIX_THE_CASES())]
    steps = [Fact(NEXT, RERUN_THE_SUSPECTS())]
    if numbering := report.candidate.shards[0].shown.numbering:
        flags = field_flag("id", numbering)
        steps.append(Fact(NEXT, SUSPECTS_ARE_INPUTS(flags=flags)))
    return steps


NEXT = Text(en="Next", zh="下一步")
FIX_THE_ERRORS = Text(
    en="Run it again. If the errors stay, fix their cause.",
    zh="请重新运行；如果仍然出错，请排查原因。",
)
FIX_THE_CASES = Text(
    en="Fix these cases, or waive one in the rules if it is expected to fail.",
    zh="请修复这些用例；如果某个失败是预期的，可在规则中豁免。",
)
RERUN_THE_SUSPECTS = Text(
    en="Run the cases in `suspects.txt` again with no cache, and add `--rerun FILE`.",
    zh="关闭缓存重跑 `suspects.txt` 中的用例，再加上 `--rerun FILE`。",
)
SUSPECTS_ARE_INPUTS = Text(
    en="They are named by their inputs. For the file's own IDs, add {flags}.",
    zh="这些用例以输入命名。要使用文件自带的 ID，请加上 {flags}。",
)


def key_facts(report: Report) -> list[Fact]:
    """Return the totals, and whatever else someone who reads only the verdict would miss."""
    found = [Fact(PASSED, describe_totals(report))]
    if report.decisive_waivers:
        excuses = [
            CASE_WITH(id=waiver.id, says=waiver.reason) for waiver in report.decisive_waivers
        ]
        found.append(Fact(WAIVED, PASS_RESTS_ON_WAIVERS(excuses=excuses)))
    if rerun := report.verdict.rerun_critical:
        cases = [CASE_WITH(id=i, says=ticks_and_crosses(case.trials)) for i, case in rerun.items()]
        found.append(Fact(CRITICAL_CASES_RERUN, A_FEW(items=cases)))
    found += [*regression_facts(report), *error_and_skip_facts(report), *changed_case_facts(report)]
    if remarks := list(islice(score_remarks(report), 12)):
        found.append(Fact(SECTIONS["scores"], A_LIST(items=remarks)))
    return found + notes_from(report.caveats)


CRITICAL_CASES_RERUN = Text(en="Critical, rerun", zh="重跑的关键用例")
PASS_RESTS_ON_WAIVERS = Text(
    en="it passes only because of {excuses:few}",
    zh="有了这些豁免才得以通过：{excuses:few}",
)


def regression_facts(report: Report) -> Iterator[Fact]:
    """Yield a line for the regressions that no rule blames, and one for the worst slice.

    Flaky and cleared cases are counted, and the others are named.
    """
    verdict = report.verdict
    blamed = {pair.case.id for pair in report.blamed}
    unexplained = unexplained_regressions(report)
    others = (
        set(regressed(verdict.cases.comparable)) - {pair.case.id for pair in unexplained} - blamed
    )
    cleared = len(others.intersection(verdict.steady_ids("cleared")))
    ids = [pair.case.id for pair in unexplained if pair.case.id not in blamed]
    parts = []
    if ids:
        parts.append(A_FEW(items=ids))
    if len(others) > cleared:
        parts.append(SO_MANY_ARE_FLAKY(n=len(others) - cleared))
    if cleared:
        parts.append(SO_MANY_WERE_CLEARED(n=cleared))
    if parts:
        some_are_blamed = compared_changes(report)["regressed"] > len(ids) + len(others)
        label = ALSO_REGRESSED if some_are_blamed else REGRESSED
        yield Fact(label, join_phrases(AND_ALSO, parts), "regressed")
    name = report.worst_slice
    if name and any(name in pair.case.slices() for pair in unexplained):
        says = NAMED(name=name, says=passes_in(report, report.slices[name]))
        yield Fact(WORST_SLICE, says, code="worst_slice")


SO_MANY_ARE_FLAKY = Text(en="{n} known to be flaky", zh="{n} 个原本就不稳定的用例")
SO_MANY_WERE_CLEARED = Text(en="{n} that passed in a later trial", zh="{n} 个用例随后又通过了")
ALSO_REGRESSED = Text(en="Also regressed", zh="其他退步")
REGRESSED = Text(en="Regressed", zh="退步")
WORST_SLICE = Text(en="Worst slice", zh="退步最多的分类")


def error_and_skip_facts(report: Report) -> Iterator[Fact]:
    """Yield lines for the candidate's errors and skips, and for cases that were not compared."""
    cases, run = report.verdict.cases, report.candidate

    def counted_as_failures(ids: list[str]) -> Phrase:
        return COUNTED_AS_FAILURES(n=len(ids), ids=list(dict.fromkeys(ids)))

    if run.errored and not report.rests_on_errors:  # or the reason for the block names them
        yield Fact(ERRORS, counted_as_failures(run.errored), "error")
    if run.skipped:
        yield Fact(SKIPS, counted_as_failures(run.skipped), "skipped")
    if retried := report.verdict.comparison.retries.replaced:
        yield Fact(RERUN_AFTER_ERROR, ERRORS_WERE_RERUN(n=retried))
    if len(cases.comparable) < len(cases.counted):
        compared = {pair.case.id for pair in cases.comparable}
        ids = [pair.case.id for pair in cases.counted if pair.case.id not in compared]
        yield Fact(NOT_COMPARED, BASELINE_DID_NOT_GRADE(n=len(ids), ids=ids), "uncompared")


ERRORS = Text(en="Errors", zh="出错")
SKIPS = Text(en="Skips", zh="跳过")
COUNTED_AS_FAILURES = Text(
    en="{n}, counted as failures: {ids:few}", zh="{n} 条，按未通过计：{ids:few}"
)
RERUN_AFTER_ERROR = Text(en="Rerun", zh="已重跑")
ERRORS_WERE_RERUN = Text(en="{n} that errored at first", zh="{n} 条起初出错的结果")
NOT_COMPARED = Text(en="Not compared", zh="未比较")
BASELINE_DID_NOT_GRADE = Text(
    en="{n} that the baseline did not grade: {ids:few}",
    zh="{n} 个在基线中没有有效结果：{ids:few}",
)


def changed_case_facts(report: Report, limit: int = 30) -> Iterator[Fact]:
    """Yield lines for the new, edited and retired cases, with details of up to `limit`."""
    apart, retired = report.verdict.cases.new, report.verdict.comparison.changes.retired
    added = [pair for pair in apart if pair.case.id not in report.edits]
    edited = [pair for pair in apart if pair.case.id in report.edits]
    for label, pairs, view in ((NEW, added, "new"), (EDITED, edited, "edited")):
        says = NEW_CASES_ARE_APART(n=len(pairs))
        if ids := failing(pairs):
            says = AND_ALSO(first=says, second=NEW_CASES_FAIL(n=len(ids), ids=ids))
        else:
            says = CAPTION(label=says, says=A_FEW(items=[pair.case.id for pair in pairs]))
        if pairs:
            yield Fact(label, says, view)
    counted_above = {pair.case.id for pair in edited}
    for case_id, edits in islice(report.edits.items(), limit):
        if texts := [FROM_AND_TO(old=edit.old, new=edit.new) for edit in edits]:
            yield Fact(EDITED, NAMED(name=case_id, says=A_LIST(items=texts)))
        elif case_id not in counted_above:
            yield Fact(EDITED, A_LIST(items=case_id))
    for case_id in retired[:limit]:
        row = report.baseline.rows.get(case_id)
        question = shorten(as_text(row.input), 90) if row and row.input else case_id
        says = CASE_WITH(id=case_id, says=question)
        yield Fact(RETIRED, A_LIST(items=case_id) if question == case_id else says)
    for label, count in ((EDITED, len(report.edits)), (RETIRED, len(retired))):
        if count > limit:
            yield Fact(label, MORE_ARE_IN_JSON(n=count - limit))


NEW = Text(en="New", zh="新用例")
NEW_CASES_ARE_APART = Text(en="{n}, not in the totals", zh="{n} 个，不计入总数")
NEW_CASES_FAIL = Text(en="{n} failing: {ids:few}", zh="其中 {n} 个未通过：{ids:few}")
EDITED = Text(en="Edited", zh="已修改")
RETIRED = Text(en="Retired", zh="已下线")


def background_facts(report: Report) -> list[Fact]:
    """Return how the files were read, and how many cases the steady rule guards."""
    found = [Fact(READ_AS, how_files_were_read(report))]
    if steady := report.verdict.steady:
        parts = [STEADY_CASES_ARE_GUARDED(n=steady.guarded, failures=steady.failures)]
        if guarded := len(steady.guarded_flaky):
            parts.append(FLAKY_CASES_ARE_GUARDED(n=guarded, failures=FLAKY_FAILURES))
        if unguarded := len(set(steady.flaky) - set(steady.guarded_flaky)):
            parts.append(FLAKY_CASES_ARE_NOT_GUARDED(n=unguarded))
        found.append(Fact(STEADY, join_phrases(AND_ALSO, parts)))
    return found


READ_AS = Text(en="Read as", zh="读取方式")
STEADY = Text(en="Steady", zh="稳定用例")
STEADY_CASES_ARE_GUARDED = Text(
    en="{n} steady, where {failures} failures in a row block",
    zh="{n} 个稳定用例，连续失败 {failures} 次即拦截",
)
FLAKY_CASES_ARE_GUARDED = Text(
    en="{n} flaky, where {failures} failures in a row block",
    zh="{n} 个不稳定用例，连续失败 {failures} 次即拦截",
)
FLAKY_CASES_ARE_NOT_GUARDED = Text(
    en="{n} too flaky to block alone", zh="{n} 个波动较大的用例不单独拦截"
)
