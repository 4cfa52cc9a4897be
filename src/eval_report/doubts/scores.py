"""Doubt what was assumed about the score that decides which cases pass."""

from collections.abc import Iterator
from itertools import chain

from eval_report.base.flags import PASS_AT_FLAG
from eval_report.base.numbers import exceeds
from eval_report.base.score_names import may_be_better_lower
from eval_report.base.sentences import Text
from eval_report.doubts.doubt import Doubt
from eval_report.verdict.records import Verdict
from eval_report.verdict.series import movement_of, series_of


def doubts_about_scores(verdict: Verdict) -> Iterator[Doubt]:
    """Yield a doubt for each assumption about the deciding score that may hide a regression.

    Unless the user says otherwise, the gate assumes that higher is better, and that only 1 passes.
    """
    grading = verdict.comparison.grading
    if not grading.thresholds:
        return
    name, _, better = grading.thresholds[-1]
    limits = verdict.rules.scores.get(name, {})
    direction_is_assumed = not limits and better == "higher" and may_be_better_lower(name)
    limits_a_fall = limits.keys() & {"max_worsening", "max_case_worsening", "min"}
    pass_at_is_assumed = grading.pass_at_is_default and not limits_a_fall
    if not (direction_is_assumed or pass_at_is_assumed):
        return
    series = series_of(verdict.cases.paired, verdict.comparison).get(name)
    moved = movement_of(series) if series else None
    if not (series and moved):
        return
    figures = {"name": name, "old": moved.baseline, "new": moved.candidate}
    if direction_is_assumed and exceeds(moved.candidate, moved.baseline):
        yield Doubt(LOWER_MAY_BE_BETTER(**figures))
    # An F1 that falls from 0.9 to 0.1 fails every case in both runs, so no rule would see it.
    values = chain(*series.baseline.values(), *series.candidate.values())
    has_partial_credit = any(value > 0 and exceeds(1, value) for value in values)
    if pass_at_is_assumed and has_partial_credit and exceeds(moved.baseline, moved.candidate):
        yield Doubt(PASS_WOULD_BE_A_GUESS(**figures, pass_at=PASS_AT_FLAG))


LOWER_MAY_BE_BETTER = Text(
    en="{name} rose from {old} to {new}, and its name suggests that lower is better.\n"
    'Give the score a direction under `[scores]` in the rules: `better = "lower"` or `"higher"`.',
    zh="{name} 从 {old} 升至 {new}，但从名称看它可能越低越好。\n"
    '请在规则的 `[scores]` 中为它写明 `better = "lower"` 或 `"higher"`。',
)
PASS_WOULD_BE_A_GUESS = Text(
    en="The mean of {name} fell from {old} to {new}, but the default pass mark of 1 hides that. A "
    "PASS would be a guess.\n"
    "Say which values pass with {pass_at}, or give the score a `max_worsening` in the rules.",
    zh="分数 {name} 的均值从 {old} 降至 {new}，而默认及格线 1 反映不出这一点，不能据此判为 PASS。\n"
    "请用 {pass_at} 指定及格线，或在规则中为该分数设置 `max_worsening`。",
)
