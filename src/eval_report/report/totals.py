"""Put the pass counts into words, with the test and the interval for their change."""

from collections import Counter
from fractions import Fraction

from eval_report.base.numbers import figure
from eval_report.base.sentences import A_LIST, CASE_WITH, FROM_AND_TO, Phrase, Text, Verbatim
from eval_report.report.figures import Report
from eval_report.report.findings import COULD_BE_NOISE, LIKELY_REAL
from eval_report.verdict.records import Tally


def describe_totals(report: Report) -> Phrase:
    """Describe both runs' passes, how many cases changed, and whether that could be noise."""
    total, changes = report.overall, compared_changes(report)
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


def compared_changes(report: Report) -> Counter[str]:
    """Count the cases by their change, leaving out the baseline's errors as the rules do."""
    return Counter(pair.outcome.change for pair in report.verdict.cases.comparable)


def passes_in(report: Report, total: Tally) -> Phrase:
    """Describe passes as in "4/6 → 5/6", or as in "5/6" if there is no baseline."""
    before, after = pass_counts_as_text(total)
    return A_LIST(items=[after]) if report.alone else FROM_AND_TO(old=before, new=after)


def pass_counts_as_text(total: Tally) -> list[Verbatim]:
    """Return the baseline's and the candidate's passes, each as in "4/6"."""
    cases = figure(total.cases)
    return [Verbatim(f"{figure(passed)}/{cases}") for passed in (total.baseline, total.candidate)]


def meaning_of_change(report: Report) -> Text:
    """Say whether the change in the pass rate is likely real or could be noise.

    It is likely real if the two-sided p-value is at most 0.05, or if it broke `[overall] alpha`.
    """
    failed_its_test = any(
        finding.table == "overall" and "alpha" in finding.details for finding in report.broken
    )
    is_real = failed_its_test or report.statistics.p_value <= Fraction(1, 20)
    return LIKELY_REAL if is_real else COULD_BE_NOISE


def statistics_lines(report: Report) -> list[Phrase]:
    """Describe the paired test, unless no case changed, and the 95% interval."""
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
