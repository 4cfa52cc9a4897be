"""Put the pass counts into words, with the test and the interval for their change."""

from collections import Counter
from fractions import Fraction

from eval_report.base.sentences import CASE_WITH, Phrase, Text
from eval_report.report.figures import Report
from eval_report.report.findings import COULD_BE_NOISE, LIKELY_REAL, passes_among
from eval_report.verdict.records import Tally


def describe_totals(report: Report) -> Phrase:
    """Describe both runs' passes, how many cases changed, and whether that could be noise."""
    total, changes = report.overall, compared_changes(report)
    says = passes_in(report, total)
    if (changes["improved"] or changes["regressed"]) and not changes_are_mostly_noise(report):
        says = WITH_CHANGES(says=says, improved=changes["improved"], regressed=changes["regressed"])
    if report.statistics.changed and not report.verdict.steady_ids("broken"):
        says = CASE_WITH(id=says, says=meaning_of_change(report))
    return says


WITH_CHANGES = Text(
    en="{says}, {improved} improved, {regressed} regressed",
    zh="{says}，进步 {improved} 个，退步 {regressed} 个",
)


def changes_are_mostly_noise(report: Report) -> bool:
    """Return whether the total could be noise, and most cases that changed were flaky already.

    A flaky case improves or regresses in nearly every run, so a count of them would mislead.
    """
    outcomes = (pair.outcome for pair in report.verdict.cases.comparable)
    changed = [outcome for outcome in outcomes if outcome.change != "unchanged"]
    flaky = sum(0 < outcome.before < outcome.baseline_trials for outcome in changed)
    return 2 * flaky > len(changed) and meaning_of_change(report) is COULD_BE_NOISE


def compared_changes(report: Report) -> Counter[str]:
    """Count the cases by their change, leaving out the baseline's errors as the rules do."""
    return Counter(pair.outcome.change for pair in report.verdict.cases.comparable)


def passes_in(report: Report, total: Tally) -> Phrase:
    """Describe passes as in "4/6 → 5/6", or as in "5/6" if there is no baseline."""
    return passes_among(total.cases, report.shown_sides(total.baseline, total.candidate))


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
    "On those compared here ({n}), the pass rate moved by {change:points} points.",
    zh="在同类的其他用例上，预计变化 {low:points} 到 {high:points} 个百分点（95% 置信区间）。"
    "本次比较的 {n} 个用例，通过率变化为 {change:points} 个百分点。",
)
IF_RUN_AGAIN = Text(
    en="The change on these cases: {meaning} ({n} changed, p {p:p}).",
    zh="这些用例上的差异{meaning}（{n} 个用例有变化，p {p:p}）。",
)
