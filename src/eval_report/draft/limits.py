"""Draft the tables that set limits, such as `[overall]`, `[cases]` and `[scores]`."""

import math

from eval_report.base.job import Job
from eval_report.base.lookup import not_among
from eval_report.base.numbers import mean, plain_number
from eval_report.base.results import Suite, Threshold, graded
from eval_report.base.rules import Rules
from eval_report.base.score_names import is_usage, may_be_better_lower
from eval_report.base.sentences import Text
from eval_report.base.toml import toml_key, toml_value
from eval_report.doubts.changes import may_be_a_threshold
from eval_report.draft.ask import GradedRun
from eval_report.draft.guesses import describes_the_case, plain_direction
from eval_report.draft.lines import Section
from eval_report.read.rows.ask_pass_field import score_ranges
from eval_report.read.rows.field_names import has_usual_name
from eval_report.verdict.critical import slice_names
from eval_report.verdict.records import Run
from eval_report.verdict.steady import STEADY_TRIALS

STARTER_RUNS = 5  # the runs of a baseline that the starter is meant for
MOST_SCORES_DRAFTED = 5


def draft_critical(run: Run, suite: Suite) -> Section:
    """Draft `[critical]`, with one of the run's IDs and slices as examples in comments."""
    slices = slice_names(suite.cases.values())
    lines: Section = [CRITICAL_COMMENT(), "[critical]", f"# ids = {toml_value([*run.trials][:1])}"]
    if slices:
        lines += [SLICES_FOUND(names=slices), f"# slices = {toml_value(slices[:1])}"]
    return lines


CRITICAL_COMMENT = Text(
    en="The cases that must never fail. `*` is a wildcard.",
    zh="绝不能失败的用例。`*` 是通配符。",
)
SLICES_FOUND = Text(en="Slices found: {names}.", zh="找到的分类：{names}。")


def pass_rates(run: Run) -> list[float]:
    """Return the share of its graded trials that each case passed."""
    cases = filter(None, map(graded, run.trials.values()))
    return [sum(trial["passed"] for trial in trials) / len(trials) for trials in cases]


def draft_pass_limits(run: Run, records_baselines: bool) -> Section:
    """Draft the starter's `[overall]` and `[steady]`, or what can replace them with few trials.

    With `records_baselines`, the baseline will have enough trials, however few this run has.
    """
    rates = pass_rates(run)
    trials = max(len(graded(trials)) for trials in run.trials.values())
    floor: Section = [MIN_PASS_RATE_COMMENT(), f"# min_pass_rate = {pass_rate_floor(rates)}"]
    overall: Section = [NOISE_COMMENT(), "[overall]", "alpha = 0.03", *floor, ""]
    if records_baselines or trials >= STEADY_TRIALS:
        return [*overall, STEADY_COMMENT(), "[steady]", "alpha = 0.02", IF_NOTHING_VARIES()]
    if any(0 < rate < 1 for rate in rates):
        return [*overall, STEADY_NEEDS_TRIALS(n=STEADY_TRIALS), "# [steady]", "# alpha = 0.02"]
    no_regressions: Section = [NO_REGRESSIONS_COMMENT(), "[overall]", "max_regressions = 0"]
    return [*no_regressions, IF_RESULTS_VARY(n=STARTER_RUNS), *floor]


NOISE_COMMENT = Text(
    en="A drop in the pass rate blocks only if noise is unlikely to explain it.",
    zh="通过率下降时，只有难以用随机波动解释才拦截。",
)
MIN_PASS_RATE_COMMENT = Text(
    en="Small drops add up. A minimum stops that, but in a small suite it can block by chance.",
    zh="小幅下降会不断累积。设置下限可以避免这一点，但用例较少时也可能误拦。",
)
STEADY_COMMENT = Text(
    en="A case that always passed blocks if it keeps failing when it is rerun.",
    zh="原本稳定通过的用例，重跑后仍失败才拦截。",
)
IF_NOTHING_VARIES = Text(
    en="If results never vary, remove both tables, and write `[overall] max_regressions = 0`.",
    zh="如果结果从不波动，请删除这两个表，改为 `[overall] max_regressions = 0`。",
)
STEADY_NEEDS_TRIALS = Text(
    en="If the baseline has {n} trials or more, this rule can also protect each case that always "
    "passed:",
    zh="基线运行 {n} 次以上时，还可以用这条规则保护每个稳定通过的用例：",
)
NO_REGRESSIONS_COMMENT = Text(
    en="No case may regress, so that fixing one case cannot hide breaking another.",
    zh="不允许任何用例退步，以免一个用例的进步掩盖另一个用例的退步。",
)
IF_RESULTS_VARY = Text(
    en="If results vary, this rule blocks on noise. In that case, draft again from {n} runs, with "
    "`--repeats`.",
    zh="如果结果有波动，这条规则会误拦。请改用 {n} 次运行的结果，加上 `--repeats` 重新生成。",
)


def pass_rate_floor(rates: list[float]) -> float:
    """Return a pass rate so far below that of these cases that chance is unlikely to reach it."""
    if not rates:
        return 0
    noise = math.sqrt(sum(rate * (1 - rate) for rate in rates)) / len(rates)
    return max(math.floor(100 * (mean(rates) - max(4 * noise, 0.05))), 0) / 100


def draft_cases(run: Run, rules: Rules) -> Section:
    """Draft `[cases]`. If many of the run's trials have no grade, leave room for that many.

    The limit never rises above a half, since such a run is more likely an outage than usual.
    """
    lines: Section = [CASES_COMMENT(), "[cases]", "retries = 2", "may_change = true"]
    with_room = math.ceil(20 * len(run.errored) / run.result_count + 2) / 20
    if "max_error_rate" in rules.cases:
        lines.append(f"max_error_rate = {float(rules.cases['max_error_rate'])}")
    elif with_room > 0.3:
        lines.append(ROOM_FOR_ERRORS(n=len(run.errored), total=run.result_count))
        lines.append(f"max_error_rate = {min(with_room, 0.5)}")
    if rules.cases["max_skip_rate"] != Rules().cases["max_skip_rate"]:
        lines.append(f"max_skip_rate = {float(rules.cases['max_skip_rate'])}")
    return lines


CASES_COMMENT = Text(
    en="A case with an error may be rerun twice. Cases may be added, and a few may be edited or "
    "retired.",
    zh="出错的用例最多重跑两次；允许新增用例，以及修改或下线少量用例。",
)
ROOM_FOR_ERRORS = Text(
    en="{n} of {total} trials had an error or no grade. If that is rare, remove this limit.",
    zh="{total} 条结果中有 {n} 条出错或没有评分。如果平时不是这样，请删除这项上限。",
)


def deciding_thresholds(run: GradedRun, job: Job) -> list[Threshold]:
    """Return the pass marks that the user chose, each with its direction in the draft."""
    if run.grading.pass_at_is_default and job.scorer is None:
        return []
    thresholds = []
    for threshold in run.grading.thresholds:
        is_given = threshold.score in run.rules.scores or run.grading.pass_at_is_default
        if not is_given and plain_direction(threshold.score) == "lower":
            threshold = threshold._replace(better="lower")
        thresholds.append(threshold)
    return thresholds


def draft_pass_mark(threshold: Threshold, given: Rules) -> Section:
    """Draft the table of a score that decides which trials pass."""
    lines: Section = [PASS_MARK_COMMENT(), f"[scores.{toml_key(threshold.score)}]"]
    is_plainly_higher = plain_direction(threshold.score) == "higher"
    if threshold.score not in given.scores and may_be_better_lower(threshold.score):
        lines += [] if is_plainly_higher else [CHECK_THE_DIRECTION()]
    return [
        *lines,
        f'better = "{threshold.better}"',
        f"pass_at = {plain_number(threshold.pass_at)}",
    ]


PASS_MARK_COMMENT = Text(
    en="A trial passes only if it meets this mark.", zh="达到这条及格线才算通过。"
)
CHECK_THE_DIRECTION = Text(
    en="A guess from the name: check the direction, since the wrong one passes the worst answers.",
    zh="方向是根据名称推测的，请务必核对：写反了会让最差的回答通过。",
)


def draft_score_limits(run: GradedRun, deciding: list[Threshold]) -> list[Section]:
    """Draft a commented table for each of the other scores that varies, with the grades first."""
    ranges = score_ranges(run.shards)
    names = [
        name
        for name in not_among(ranges, [threshold.score for threshold in deciding])
        if not (
            may_be_a_threshold(name, run.shards)
            or has_usual_name(name, "trial")
            or describes_the_case(name)
        )
        and (plain_direction(name) or len(set(ranges[name])) > 1)
    ]
    names.sort(key=lambda name: (plain_direction(name) is None, is_usage(name)))
    sections: list[Section] = [[SCORES_COMMENT()]] if names else []
    for name in names[:MOST_SCORES_DRAFTED]:
        low, high = ranges[name]
        better = plain_direction(name) or "<higher or lower>"
        if name in run.shards[0].scoring.perplexities:
            better = "lower"
        table = [f"[scores.{toml_key(name)}]", f'better = "{better}"', 'max_worsening = "10%"']
        sections.append([RANGE_IN_RUN(name=name, low=low, high=high), *(f"# {x}" for x in table)])
    if others := names[MOST_SCORES_DRAFTED:]:
        sections.append([OTHER_SCORES(names=others)])
    return sections


SCORES_COMMENT = Text(
    en="To gate a score, uncomment its table, and check its direction and its limit.",
    zh="要限制某项分数，请取消对应表的注释，并核对方向和限值。",
)
RANGE_IN_RUN = Text(
    en="{name} is from {low} to {high} in this run.",
    zh="本次运行中 {name} 的范围是 {low} 至 {high}。",
)
OTHER_SCORES = Text(en="Other scores: {names}.", zh="其他分数：{names}。")
