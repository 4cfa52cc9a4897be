"""The lines with which every output opens: the verdict, why, and what to do."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from heapq import nlargest
from itertools import islice
from typing import Any, NamedTuple

from eval_report.base.flags import field_flag
from eval_report.base.lookup import not_among
from eval_report.base.numbers import figure, mean, plain_number
from eval_report.base.score_names import may_be_better_lower
from eval_report.base.sentences import (
    A_FEW,
    A_LIST,
    AND_ALSO,
    AND_NEXT,
    CAPTION,
    CASE_WITH,
    FROM_AND_TO,
    NAMED,
    Phrase,
    Text,
    Verbatim,
    together,
)
from eval_report.base.text import as_text, shorten
from eval_report.report.figures import Report, badness, better_way
from eval_report.report.findings import COULD_BE_NOISE, LIKELY_REAL, rule_cells, why_broken
from eval_report.report.notices import Notice
from eval_report.verdict.limits import RULES
from eval_report.verdict.pairs import by_slice, failing, regressed
from eval_report.verdict.records import Movement, Pair, Tally
from eval_report.verdict.statistics import chance_of_rise


class Fact(NamedTuple):
    """One line of the brief with which every output opens."""

    label: Text
    says: Phrase
    view: str = ""  # the page's filter that lists all of its cases
    code: str = ""  # says which line this is, for an output that treats it specially


def reasons(report: Report, most: int = 3) -> list[Fact]:
    """Why it is blocked: the first rules, each with its cases; or the errors, if they are all."""
    critical = {i for own in report.broken if own.table == "critical" for i in own.blame}
    broken = [own for own in report.broken if own.table != "steady" or set(own.blame) - critical]
    found = [Fact(BLOCKED_BY, why_broken(report, own), "blame") for own in broken[:most]]
    if report.rests_on_errors:
        ids = list(dict.fromkeys(report.candidate.errored))
        errors = (trial.get("error") for trial in report.candidate.trials[ids[0]])
        first = next(filter(None, errors))
        titles = [rule_cells(report, finding)[1] for finding in report.broken]
        says = ONLY_ERRORS_BLOCK(ids=ids, first=shorten(first, 60), rules=titles)
        return [Fact(BLOCKED_BY, says, "error")]
    if broken[most:]:
        found.append(Fact(BLOCKED_BY, OTHER_RULES_ARE_BROKEN(n=len(broken) - most)))
    return found


def next_steps(report: Report) -> list[Fact]:
    if report.verdict.passed:
        return []
    if not report.suspects:
        return [Fact(NEXT, FIX_THE_ERRORS() if report.rests_on_errors else FIX_THE_CASES())]
    steps = [Fact(NEXT, RERUN_THE_SUSPECTS())]
    if numbering := report.candidate.shards[0].numbering:
        flags = field_flag("id", numbering)
        steps.append(Fact(NEXT, SUSPECTS_ARE_INPUTS(flags=flags)))
    return steps


def facts(report: Report) -> list[Fact]:
    """What stands beside the verdict, because a reader of that word alone would miss it."""
    found = [Fact(PASSED, totals(report))]
    if report.decisive_waivers:
        excuses = [
            CASE_WITH(id=waiver.id, says=waiver.reason) for waiver in report.decisive_waivers
        ]
        found.append(Fact(WAIVED, PASS_RESTS_ON_WAIVERS(excuses=excuses)))
    found += [*regressions(report), *outages(report), *changed_cases(report)]
    if remarks := list(islice(score_remarks(report), 12)):
        found.append(Fact(SECTIONS["scores"], A_LIST(items=remarks)))
    return found + notes_from(report.caveats)


def asides(report: Report) -> list[Fact]:
    """What decides a case, which field took which role, and what the steady rule guards."""
    shard, thresholds = report.candidate.shards[0], report.verdict.comparison.grading.thresholds
    decides: list[Any] = [
        THRESHOLDS[threshold.better](name=threshold.score, pass_at=threshold.pass_at)
        for threshold in thresholds
    ]
    if "pass_when" in shard.roles:
        decides = [ONE_OF_VALUES(names=list(shard.pass_flag), values=shard.roles["pass_when"])]
    elif not thresholds:
        decides = [TEST_RESULT()] if shard.source.format == "junit" else list(shard.pass_flag)
    roles, parts = roles_of(report), [ROLE_IS(role=PASSED_WHEN, names=decides)]
    for role in not_among(roles, ("passed", "pass_when")):
        parts.append(ROLE_IS(role=Verbatim(role), names=roles[role]))
    found = [Fact(READ_AS, together(AND_NEXT, parts))]
    if steady := report.verdict.steady:
        says = STEADY_CASES_ARE_GUARDED(
            n=steady.guarded, flaky=len(steady.flaky), k=steady.failures
        )
        found.append(Fact(STEADY, says))
    return found


class Brief(NamedTuple):
    """What every output says, in this order."""

    reasons: list[Fact]
    next_steps: list[Fact]
    facts: list[Fact]
    notes: list[Fact]  # those that ask for a look
    asides: list[Fact]
    routine_notes: list[Fact]


ROUTINE_NOTICES = ("no_suite", "version_not_checked", "stale_baseline", "cached_replies", "waived")


def brief_of(report: Report) -> Brief:
    notes = notes_from(report.notices)
    return Brief(
        reasons=reasons(report),
        next_steps=next_steps(report),
        facts=facts(report),
        notes=[note for note in notes if note.code not in ROUTINE_NOTICES],
        asides=asides(report),
        routine_notes=[note for note in notes if note.code in ROUTINE_NOTICES],
    )


def notes_from(notices: list[Notice]) -> list[Fact]:
    """Return a line for each notice that has a sentence."""
    return [Fact(NOTE, notice.says, code=notice.code) for notice in notices if notice.says]


NOTE = Text(en="Note", zh="提示")
BLOCKED_BY = Text(en="Blocked by", zh="拦截原因")
ONLY_ERRORS_BLOCK = Text(
    en="Only errors block this, not wrong answers: {ids:few}. The first is {first}. Rules: "
    "{rules:few}.",
    zh="拦截完全由调用出错导致，并非答错：{ids:few}。首条错误：{first}。涉及的规则：{rules:few}。",
)
OTHER_RULES_ARE_BROKEN = Text(en="Other broken rules: {n}.", zh="另有 {n} 条规则未满足。")
NEXT = Text(en="Next", zh="下一步")
FIX_THE_ERRORS = Text(
    en="Run it again. If the errors stay, fix their cause.",
    zh="请重新运行；如果仍然出错，请排查原因。",
)
FIX_THE_CASES = Text(
    en="Fix these cases, or waive one in the rules if its failure is meant.",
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
PASSED = Text(en="Passed", zh="通过")
WAIVED = Text(en="Waived", zh="已豁免")
PASS_RESTS_ON_WAIVERS = Text(
    en="it passes only because of {excuses:few}",
    zh="有了这些豁免才得以通过：{excuses:few}",
)
SECTIONS = {
    "setup": Text(en="What changed between the runs", zh="两次运行的配置差异"),
    "scores": Text(en="Scores", zh="分数"),
    "slices": Text(en="Slices", zh="切片"),
    "noise": Text(en="Change or noise?", zh="是真实变化还是随机波动？"),
}


def totals(report: Report) -> Phrase:
    total, changes = report.overall, report.changes
    says = passes_in(report, total)
    if changes["improved"] or changes["regressed"]:
        says = WITH_CHANGES(says=says, improved=changes["improved"], regressed=changes["regressed"])
    if report.statistics.changed and not report.verdict.steady_ids("broken"):
        says = CASE_WITH(id=says, says=meaning_of_change(report))
    return says


WITH_CHANGES = Text(
    en="{says}, {improved} improved, {regressed} regressed",
    zh="{says}，进步 {improved} 个，退步 {regressed} 个",
)


def passes_in(report: Report, total: Tally) -> Phrase:
    before, after = counts_of(total)
    return A_LIST(items=[after]) if report.alone else FROM_AND_TO(old=before, new=after)


def meaning_of_change(report: Report) -> Text:
    is_tested = any(own.table == "overall" and "alpha" in own.details for own in report.broken)
    is_real = is_tested or report.statistics.p_value <= Fraction(1, 20)
    return LIKELY_REAL if is_real else COULD_BE_NOISE


def unexplained_regressions(report: Report) -> list[Pair]:
    """Those that are neither known to be flaky nor were cleared, the worst first."""
    cleared = set(report.verdict.steady_ids("cleared"))
    pairs = [
        pair
        for pair in report.verdict.cases.comparable
        if pair.outcome.change == "regressed"
        and pair.outcome.before == pair.outcome.baseline_trials
        and pair.case.id not in cleared
    ]
    return sorted(pairs, key=lambda pair: badness(pair.outcome))


def regressions(report: Report) -> Iterator[Fact]:
    """The regressed cases that no rule blames, known flakes by number, and the worst slice."""
    verdict = report.verdict
    blamed = {pair.case.id for pair in report.blamed}
    real = unexplained_regressions(report)
    others = set(regressed(verdict.cases.comparable)) - {pair.case.id for pair in real} - blamed
    cleared = len(others.intersection(verdict.steady_ids("cleared")))
    ids = [pair.case.id for pair in real if pair.case.id not in blamed]
    parts = [
        A_FEW(items=ids) if ids else None,
        SO_MANY_ARE_FLAKY(n=len(others) - cleared) if len(others) > cleared else None,
        SO_MANY_WERE_CLEARED(n=cleared) if cleared else None,
    ]
    if any(parts):
        some_are_blamed = report.changes["regressed"] > len(ids) + len(others)
        label = ALSO_REGRESSED if some_are_blamed else REGRESSED
        yield Fact(label, together(AND_ALSO, list(filter(None, parts))), "regressed")
    name = report.worst_slice
    if name and any(name in pair.case.slices() for pair in real):
        says = NAMED(name=name, says=passes_in(report, report.slices[name]))
        yield Fact(WORST_SLICE, says, code="worst_slice")


SO_MANY_ARE_FLAKY = Text(en="{n} known to be flaky", zh="{n} 个本就不稳定")
SO_MANY_WERE_CLEARED = Text(en="{n} cleared by a later pass", zh="{n} 个随后通过，已排除")
ALSO_REGRESSED = Text(en="Also regressed", zh="其他退步")
REGRESSED = Text(en="Regressed", zh="退步")
WORST_SLICE = Text(en="Worst slice", zh="最差切片")


def outages(report: Report) -> Iterator[Fact]:
    cases, run = report.verdict.cases, report.candidate
    for label, ids, view in ((ERRORS, run.errored, "error"), (SKIPS, run.skipped, "skipped")):
        if ids and not (view == "error" and report.rests_on_errors):
            yield Fact(label, COUNTED_AS_FAILURES(n=len(ids), ids=list(dict.fromkeys(ids))), view)
    if retried := report.verdict.comparison.retries.replaced:
        yield Fact(RETRIED, ERRORS_WERE_RETRIED(n=retried))
    if len(cases.comparable) < len(cases.counted):
        compared = {pair.case.id for pair in cases.comparable}
        ids = [pair.case.id for pair in cases.counted if pair.case.id not in compared]
        yield Fact(NOT_COMPARED, BASELINE_DID_NOT_GRADE(n=len(ids), ids=ids))


ERRORS = Text(en="Errors", zh="出错")
SKIPS = Text(en="Skips", zh="跳过")
COUNTED_AS_FAILURES = Text(
    en="{n}, counted as failures: {ids:few}", zh="{n} 条，按未通过计：{ids:few}"
)
RETRIED = Text(en="Retried", zh="重试")
ERRORS_WERE_RETRIED = Text(en="{n} that errored at first", zh="{n} 条起初出错的结果")
NOT_COMPARED = Text(en="Not compared", zh="未比较")
BASELINE_DID_NOT_GRADE = Text(
    en="{n} that the baseline did not grade: {ids:few}",
    zh="{n} 个在基线中没有有效结果：{ids:few}",
)


def changed_cases(report: Report, most: int = 30) -> Iterator[Fact]:
    """The new cases, and each that was edited or retired, which is for the reviewer to read."""
    new, retired = report.verdict.cases.new, report.verdict.comparison.changes.retired
    if new:
        says = NEW_CASES_ARE_APART(n=len(new))
        if ids := failing(new):
            says = AND_ALSO(first=says, second=NEW_CASES_FAIL(n=len(ids), ids=ids))
        elif added := report.verdict.comparison.changes.added:
            says = CAPTION(label=says, says=A_FEW(items=added))
        yield Fact(NEW, says, "new")
    for case_id, edits in islice(report.edits.items(), most):
        texts = [FROM_AND_TO(old=edit.old, new=edit.new) for edit in edits]
        says = NAMED(name=case_id, says=A_LIST(items=texts)) if texts else A_LIST(items=case_id)
        yield Fact(EDITED, says)
    for case_id in retired[:most]:
        row = report.baseline.rows.get(case_id)
        question = shorten(as_text(row.input), 90) if row and row.input else case_id
        says = CASE_WITH(id=case_id, says=question)
        yield Fact(RETIRED, A_LIST(items=case_id) if question == case_id else says)
    for label, count in ((EDITED, len(report.edits)), (RETIRED, len(retired))):
        if count > most:
            yield Fact(label, MORE_ARE_IN_JSON(n=count - most))


NEW = Text(en="New", zh="新用例")
NEW_CASES_ARE_APART = Text(en="{n}, not in the totals", zh="{n} 个，不计入总数")
NEW_CASES_FAIL = Text(en="{n} failing: {ids:few}", zh="其中 {n} 个未通过：{ids:few}")
EDITED = Text(en="Edited", zh="已修改")
RETIRED = Text(en="Retired", zh="已下线")
MORE_ARE_IN_JSON = Text(en="{n} more are in `report.json`.", zh="另有 {n} 项，见 `report.json`。")


def score_remarks(report: Report) -> Iterator[Phrase]:
    """What no limit has spoken of: scores that plainly moved, or that only one run has."""
    rules, shard = report.verdict.rules, report.candidate.shards[0]
    if not shard.pass_flag:
        for name in shard.verdicts:
            yield VERDICT_WAS_OVERRIDDEN(name=name)
    slices = by_slice(report.verdict.cases.counted) if report.scores else {}
    for name, moved in report.scores.items():
        low, high = report.intervals[name] or (0, 0)
        limits = rules.scores.get(name, {})
        if low * high > 0 and not limits.keys() & RULES.keys():
            yield NAMED(name=name, says=amount_of_change(moved.baseline, moved.candidate))
        elif "slices" not in limits and any(moved.changes.values()):
            yield from hidden_fall(report, name, slices)
    old, new = report.score_names
    for side, own, other in zip(report.sides, (old, new), (new, old), strict=True):
        if own - other:
            yield ONLY_ONE_RUN_HAS(names=sorted(own - other), side=side)


VERDICT_WAS_OVERRIDDEN = Text(en="the pass mark overrode {name}", zh="以及格线为准，未采用 {name}")
ONLY_ONE_RUN_HAS = Text(
    en="{names:few} only in one run ({side})", zh="{names:few} 只在一侧出现（{side}）"
)


def amount_of_change(old: Fraction | float, new: Fraction | float) -> Phrase:
    if old > 0 and new >= 2 * old:
        return TIMES(n=round(plain_number(new / old), 1))
    return FROM_AND_TO(old=old, new=new)


TIMES = Text(en="×{n}", zh="×{n}")


def hidden_fall(report: Report, name: str, slices: Mapping[str, list[Pair]]) -> Iterator[Phrase]:
    """The slice in which a score got worse by a fifth, beyond chance, while its mean held."""
    moved = report.scores[name]
    worse = -better_way(report, name) or (1 if may_be_better_lower(name) else -1)
    far = max(abs(moved.baseline) / 5, 2 * worse * (moved.candidate - moved.baseline))
    falls = {}
    for own, pairs in slices.items():
        changes = (moved.changes.get(pair.case.id) for pair in pairs)
        values = [worse * change for change in changes if change is not None]
        if len(values) < 2 or mean(values) <= far:
            continue
        is_in_every_case = len(values) > 2 and min(values) > far
        if is_in_every_case or (chance_of_rise(values) or 0) * len(slices) <= 0.05:
            falls[own] = mean(values)
    for own in nlargest(1, falls, key=falls.__getitem__):
        yield SCORE_FELL_IN_SLICE(name=name, slice=own, amount=worse * falls[own])


SCORE_FELL_IN_SLICE = Text(
    en="{name} {amount:signed} in {slice}", zh="{name} 在 {slice} 中 {amount:signed}"
)
THRESHOLDS = {
    "higher": Text(en="{name} ≥ {pass_at}", zh="{name} ≥ {pass_at}"),
    "lower": Text(en="{name} ≤ {pass_at}", zh="{name} ≤ {pass_at}"),
}
ONE_OF_VALUES = Text(en="{names} is one of {values}", zh="{names} 为 {values} 之一")
TEST_RESULT = Text(en="no failure, error or skip", zh="没有失败、出错或跳过")
ROLE_IS = Text(en="{role}: {names}", zh="{role}：{names}")
PASSED_WHEN = Text(en="verdict", zh="通过条件")
READ_AS = Text(en="Read as", zh="读取方式")
STEADY = Text(en="Steady", zh="稳定用例")
STEADY_CASES_ARE_GUARDED = Text(
    en="{n} guarded, each broken after {k} failures; {flaky} flaky, not guarded",
    zh="{n} 个受保护，连续失败 {k} 次即确认失效；{flaky} 个不稳定，不受保护",
)


def roles_of(report: Report) -> dict[str, list[str]]:
    """The roles in a table of rows, as the baseline has them, and the candidate's others."""
    roles = report.baseline.shards[0].roles
    more = report.candidate.shards[0].roles
    return roles | {role: more[role] for role in not_among(more, roles)}


def statistics_lines(report: Report) -> list[Phrase]:
    """The test, unless no case changed, and the interval, each with the cases that it counts."""
    statistics = report.statistics
    low, high = statistics.interval
    lines = [EXPECT_THIS_CHANGE(change=statistics.change, n=statistics.cases, low=low, high=high)]
    if statistics.changed:
        values = {"meaning": meaning_of_change(report), "p": statistics.p_value}
        lines.insert(0, IF_RUN_AGAIN(n=statistics.changed, **values))
    return lines


EXPECT_THIS_CHANGE = Text(
    en="On other cases like these, expect {low:points} to {high:points} points (95% interval). "
    "The {n} with a graded baseline moved by {change:points}.",
    zh="在同类的其他用例上，预计变化 {low:points} 到 {high:points} 个百分点（95% 置信区间）。"
    "基线中有有效结果的 {n} 个用例变化了 {change:points}。",
)
IF_RUN_AGAIN = Text(
    en="If these cases were run again: {meaning} ({n} changed, p {p:p}).",
    zh="就这些用例而言：{meaning}（{n} 个有变化，p {p:p}）。",
)


def counts_of(total: Tally) -> list[Verbatim]:
    cases = figure(total.cases)
    return [Verbatim(f"{figure(passed)}/{cases}") for passed in (total.baseline, total.candidate)]


def score_interval(report: Report, name: str) -> Phrase:
    interval = report.intervals[name]
    return FROM_TO(low=interval[0], high=interval[1]) if interval else NO_INTERVAL()


FROM_TO = Text(en="{low:signed} to {high:signed}", zh="{low:signed} 至 {high:signed}")
NO_INTERVAL = Text(en="–", zh="–")


def rises_and_falls(moved: Movement) -> tuple[int, int]:
    changes = moved.changes.values()
    return sum([change > 0 for change in changes]), sum([change < 0 for change in changes])
