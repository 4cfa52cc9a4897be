"""Put a finding into words."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from eval_report.base.numbers import format_number
from eval_report.base.results import Result
from eval_report.base.sentences import (
    A_LIST,
    AND_ALSO,
    CASE_WITH,
    FROM_AND_TO,
    Phrase,
    Text,
    Verbatim,
)
from eval_report.base.text import shorten
from eval_report.report.figures import Report
from eval_report.verdict.records import Finding, Pair, SteadyCase
from eval_report.verdict.steady import FLAKY_FAILURES


def rule_name(finding: Finding) -> str:
    """Return the name that report.json gives a finding's rule, such as overall.max_drop."""
    if finding.table in ("critical", "steady"):
        return finding.table
    return f"{finding.table}.{finding.key}"


def placeholder_values(report: Report, finding: Finding) -> dict[str, Any]:
    """Return the values for every placeholder that a finding's sentences may have."""
    steady = report.verdict.steady
    blame: list[Any] = finding.blame[:]  # only the first few are spelt out
    for index, case_id in enumerate(finding.blame[:10]):
        if finding.amounts:
            amount = Verbatim(amount_of(finding, finding.amounts[index]))
            blame[index] = CASE_WITH(id=case_id, says=amount)
        elif finding.table == "steady" and steady:
            blame[index] = CASE_WITH(id=case_id, says=steady_trials_of(steady.failed[case_id]))
    percentile = finding.details.get("percentile")
    values = dict(finding.details)
    if finding.key in ("max_drop", "min_pass_rate"):
        counts = [values[side] for side in ("baseline", "candidate") if side in values]
        values["passes"] = passes_among(values["count"], counts)
    return values | {
        "limit": finding.limit,
        "observed": finding.observed,
        "judged": finding.judged,
        "blame": blame,
        "figure": THE_PERCENTILE(n=percentile) if percentile else THE_MEAN(),
    }


THE_PERCENTILE = Text(en="p{n}", zh="P{n} 分位数")
THE_MEAN = Text(en="mean", zh="均值")


def passes_among(cases: int, counts: Sequence[Fraction]) -> Phrase:
    """Describe one run's passes or two, as in "4/6 → 5/6".

    A case that passed only some of its trials makes a count fractional. Rates are given then.
    """
    are_whole = all(count == int(count) for count in counts)
    texts = [
        Verbatim(
            f"{format_number(count)}/{format_number(cases)}"
            if are_whole
            else f"{format_number(count / cases, 'percent')}%"
        )
        for count in counts
    ]
    says = FROM_AND_TO(old=texts[0], new=texts[1]) if len(texts) == 2 else A_LIST(items=texts)
    if are_whole:
        return says
    return RATE_ON_ONE_CASE(says=says) if cases == 1 else RATE_ON_CASES(says=says, n=cases)


RATE_ON_ONE_CASE = Text(en="{says} on 1 case", zh="{says}，共 1 个用例")
RATE_ON_CASES = Text(en="{says} on {n} cases", zh="{says}，共 {n} 个用例")


def allows_only_noise(finding: Finding) -> bool:
    """Return whether a limit of 0 is eased by `alpha`, so that noise is the real limit."""
    return "alpha" in finding.details and finding.limit == 0


def amount_of(finding: Finding, amount: float) -> str:
    """Format a blamed case's amount: a change with its sign, or for `min` and `max`, a value."""
    return format_number(amount, "signed" if finding.needs_baseline else "")


def with_scope(finding: Finding, says: Phrase) -> Phrase:
    """Put the name of the finding's slice or score before a phrase, if it has one."""
    if finding.name is None:
        return says
    if finding.slice is not None:
        return SCORE_IN_SLICE(name=finding.name, slice=finding.slice, says=says)
    return SCOPES[finding.table](name=finding.name, says=says)


SCORE_IN_SLICE = Text(en="Score {name} in {slice}: {says}", zh="分类 {slice} 的分数 {name}：{says}")
SCOPES = {
    "slices": Text(en="Slice {name}: {says}", zh="分类 {name}：{says}"),
    "scores": Text(en="Score {name}: {says}", zh="分数 {name}：{says}"),
}


def why_broken(report: Report, finding: Finding) -> Phrase:
    """Say why a finding blocks, and name its first cases."""
    text = RULE_WORDING[finding.key].broken
    if allows_only_noise(finding):
        text = WORSE_THAN_NOISE[finding.key]
    if finding.table == "steady" and not finding.details["broken"]:
        text = SUSPECTS_ARE_UNCONFIRMED
    steady = report.verdict.steady
    if finding.table == "steady" and steady and set(finding.blame) & set(steady.guarded_flaky):
        text = USUAL_PASSES_BROKE if finding.details["broken"] else USUAL_PASSES_ARE_UNCONFIRMED
    return with_scope(finding, text(**placeholder_values(report, finding)))


WORSE_THAN_NOISE = {
    "max_drop": Text(
        en="The pass rate fell {observed:percent} points, more than noise would explain: "
        "{blame:few}.",
        zh="通过率下降 {observed:percent} 个百分点，超出了随机波动的范围：{blame:few}。",
    ),
    "max_worsening": Text(
        en="the {figure} went from {baseline} to {candidate}, more than noise would explain: "
        "{blame:few}.",
        zh="{figure}从 {baseline} 变为 {candidate}，超出了随机波动的范围：{blame:few}。",
    ),
}
SUSPECTS_ARE_UNCONFIRMED = Text(
    en="Steady cases failed, which a rerun has yet to confirm: {blame:few}.",
    zh="原本稳定通过的用例未通过，有待重跑确认：{blame:few}。",
)
USUAL_PASSES_BROKE = Text(
    en="Cases that usually pass broke: {blame:few}.",
    zh="平时大多通过的用例，重跑后仍失败：{blame:few}。",
)
USUAL_PASSES_ARE_UNCONFIRMED = Text(
    en="Cases that usually pass failed, which a rerun has yet to confirm: {blame:few}.",
    zh="平时大多通过的用例未通过，有待重跑确认：{blame:few}。",
)


def rule_rows(report: Report) -> list[Finding]:
    """Return the findings to show in the table of rules, those that are not met first.

    A rule that had no case to check is left out, as is `max_unscored` if every trial was scored.
    """
    held = [finding for finding in report.verdict.findings if finding.passed and finding.judged]
    return report.broken + [
        finding for finding in held if finding.key != "max_unscored" or finding.observed
    ]


def rule_cells(report: Report, finding: Finding) -> list[Phrase]:
    """Return a finding's cells in the table of rules, in the order of RULE_HEADS."""
    wording, values = RULE_WORDING[finding.key], placeholder_values(report, finding)
    limit, observed = wording.limit(**values), wording.observed(**values)
    if finding.key == "min_pass_rate" and values["candidate"] % 1:
        observed = values["passes"]  # which is a rate already
    if "relative_limit" in values:
        limit = SHARE_OF_BASELINE(says=limit, **values)
    if finding.table == "steady" and report.verdict.steady and report.verdict.steady.guarded_flaky:
        limit = OR_MORE_IF_FLAKY(says=limit, n=FLAKY_FAILURES)
    if "alpha" in values:
        meaning = LIKELY_REAL if values["p_worse"] <= values["alpha"] else COULD_BE_NOISE
        limit = (ONLY_NOISE if allows_only_noise(finding) else UNLESS_NOISE)(says=limit, **values)
        observed = WITH_P(says=observed, meaning=meaning, p=values["p_worse"])
    if others := differences_from_totals(report, finding):
        observed = AND_ALSO(first=observed, second=A_LIST(items=others))
    result = RULE_IS_MET() if finding.passed else RULE_IS_NOT_MET()
    return [result, with_scope(finding, wording.title(**values)), limit, observed]


SHARE_OF_BASELINE = Text(
    en="{says} ({relative_limit:percent}% of the baseline)",
    zh="{says}（基线的 {relative_limit:percent}%）",
)
OR_MORE_IF_FLAKY = Text(en="{says}, or of {n} if it is flaky", zh="{says}（不稳定用例为 {n} 次）")
LIKELY_REAL = Text(en="likely real", zh="很可能是真实变化")
COULD_BE_NOISE = Text(en="could be noise", zh="可能只是随机波动")
ONLY_NOISE = Text(
    en="no more than noise would explain (`alpha` {alpha})",
    zh="不超出随机波动的范围（`alpha` {alpha}）",
)
UNLESS_NOISE = Text(
    en="{says}, or what could be noise (`alpha` {alpha})",
    zh="{says}，或在随机波动的范围内（`alpha` {alpha}）",
)
WITH_P = Text(en="{says}; {meaning} (p {p:p})", zh="{says}；{meaning}（p {p:p}）")
RULE_IS_MET = Text(en="✓ met", zh="✓ 满足")
RULE_IS_NOT_MET = Text(en="✗ not met", zh="✗ 未满足")


def differences_from_totals(report: Report, finding: Finding) -> list[Phrase]:
    """Say which cases a rule on passes leaves out or adds, compared with the totals."""
    if finding.table not in ("overall", "slices"):
        return []
    cases = report.verdict.cases

    def count(pairs: list[Pair]) -> int:
        if finding.name is None:
            return len(pairs)
        return sum(finding.name in pair.case.slices() for pair in pairs)

    if cases.paired is cases.all:
        return []
    judged = count(cases.judged)
    counts = [
        (WITHOUT_WAIVED, count(cases.counted) - judged),
        (WITHOUT_UNGRADED, judged - finding.judged),
        (WITH_NEW, finding.judged - judged),
    ]
    return [text(n=n) for text, n in counts if n > 0]


WITHOUT_WAIVED = Text(en="without {n} waived", zh="不含 {n} 个已豁免的用例")
WITHOUT_UNGRADED = Text(
    en="without {n} that the baseline did not grade", zh="不含 {n} 个基线中无有效结果的用例"
)
WITH_NEW = Text(en="with {n} new", zh="含 {n} 个新用例")


def steady_trials_of(case: SteadyCase) -> Phrase:
    """Show a steady case's trials as ticks and crosses, and how many more a suspect needs."""
    marks = ticks_and_crosses(case.trials)
    if case.state == "suspect":
        return RERUNS_LEFT(marks=marks, n=case.failures - len(case.trials))
    return A_LIST(items=marks)


RERUNS_LEFT = Text(en="{marks}, reruns left: {n}", zh="{marks}，最多再重跑 {n} 次")


def ticks_and_crosses(trials: list[Result]) -> Verbatim:
    return Verbatim(shorten("".join("✓" if trial["passed"] else "✗" for trial in trials), 30))


class Wording(NamedTuple):
    """The sentences for one rule: its name, its limit, what was observed, and why it blocks."""

    title: Text
    limit: Text
    observed: Text
    broken: Text


AT_MOST = Text(en="at most {limit}", zh="最多 {limit}")
JUST_OBSERVED = Text(en="{observed}", zh="{observed}")
RULE_WORDING = {
    "min_share": Wording(
        title=Text(en="Critical cases", zh="关键用例"),
        limit=Text(
            en="each passes {min_share:percent}% of its trials",
            zh="每个用例的通过率须达到 {min_share:percent}%",
        ),
        observed=Text(en="{observed} of {count} failed", zh="{count} 个中有 {observed} 个未通过"),
        broken=Text(en="Critical cases failed: {blame:few}.", zh="关键用例未通过：{blame:few}。"),
    ),
    "max_drop": Wording(
        title=Text(en="Drop in pass rate", zh="通过率降幅"),
        limit=Text(en="at most {limit:percent} points", zh="最多 {limit:percent} 个百分点"),
        observed=Text(
            en="{observed:percent} points ({passes})",
            zh="{observed:percent} 个百分点（{passes}）",
        ),
        broken=Text(
            en="The pass rate fell {observed:percent} points (limit {limit:percent}): {blame:few}.",
            zh="通过率下降 {observed:percent} 个百分点（上限 {limit:percent}）：{blame:few}。",
        ),
    ),
    "min_pass_rate": Wording(
        title=Text(en="Pass rate", zh="通过率"),
        limit=Text(en="at least {limit:percent}%", zh="至少 {limit:percent}%"),
        observed=Text(en="{passes} ({observed:percent}%)", zh="{passes}（{observed:percent}%）"),
        broken=Text(
            en="The pass rate is {observed:percent}% (floor {limit:percent}%): {blame:few}.",
            zh="通过率为 {observed:percent}%（下限 {limit:percent}%）：{blame:few}。",
        ),
    ),
    "max_regressions": Wording(
        title=Text(en="Regressed cases", zh="退步用例数"),
        limit=AT_MOST,
        observed=JUST_OBSERVED,
        broken=Text(
            en="Cases regressed (limit {limit}): {blame:few}.",
            zh="有用例退步（上限 {limit} 个）：{blame:few}。",
        ),
    ),
    "max_worsening": Wording(
        title=Text(en="worsening of the {figure}", zh="{figure}变差幅度"),
        limit=AT_MOST,
        observed=Text(
            en="{observed} ({baseline} → {candidate}; cases: {judged})",
            zh="{observed}（{baseline} → {candidate}，{judged} 个用例）",
        ),
        broken=Text(
            en="the {figure} went from {baseline} to {candidate} (it may worsen by {limit}): "
            "{blame:few}.",
            zh="{figure}从 {baseline} 变为 {candidate}（最多允许变差 {limit}）：{blame:few}。",
        ),
    ),
    "max_case_worsening": Wording(
        title=Text(en="worsening of one case", zh="单个用例的变差幅度"),
        limit=AT_MOST,
        observed=JUST_OBSERVED,
        broken=Text(
            en="cases got worse by more than {limit}: {blame:few}.",
            zh="有用例的变差幅度超过 {limit}：{blame:few}。",
        ),
    ),
    "min": Wording(
        title=Text(en="the {figure}", zh="{figure}"),
        limit=Text(en="at least {limit}", zh="至少 {limit}"),
        observed=Text(en="{observed} (cases: {judged})", zh="{observed}（{judged} 个用例）"),
        broken=Text(
            en="the {figure} is {observed} (floor {limit}): {blame:few}.",
            zh="{figure}为 {observed}（下限 {limit}）：{blame:few}。",
        ),
    ),
    "max": Wording(
        title=Text(en="the {figure}", zh="{figure}"),
        limit=AT_MOST,
        observed=Text(en="{observed} (cases: {judged})", zh="{observed}（{judged} 个用例）"),
        broken=Text(
            en="the {figure} is {observed} (limit {limit}): {blame:few}.",
            zh="{figure}为 {observed}（上限 {limit}）：{blame:few}。",
        ),
    ),
    "max_unscored": Wording(
        title=Text(en="unscored trials", zh="缺少分数的结果数"),
        limit=AT_MOST,
        observed=JUST_OBSERVED,
        broken=Text(
            en="it is missing from {observed} of the trials (limit {limit}): {blame:few}.",
            zh="{observed} 条结果缺少该分数（上限 {limit}）：{blame:few}。",
        ),
    ),
    "steady": Wording(
        title=Text(en="Steady cases", zh="稳定用例"),
        limit=Text(
            en="each passes one of {failures} trials",
            zh="每个用例 {failures} 次内至少通过一次",
        ),
        observed=Text(
            en="{broken} broken and {suspects} suspect, of {judged}",
            zh="{judged} 个中，{broken} 个重跑后仍失败，{suspects} 个待重跑",
        ),
        broken=Text(
            en="Steady cases broke: {blame:few}.",
            zh="原本稳定通过的用例，重跑后仍失败：{blame:few}。",
        ),
    ),
}
