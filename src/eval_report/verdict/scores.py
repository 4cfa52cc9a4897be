"""Apply each score's limits, to all cases and within slices."""

from dataclasses import replace
from fractions import Fraction
from itertools import chain
from typing import Any

from eval_report.base.errors import NAME_MATCHES_NOTHING, InputError, suggest
from eval_report.base.lookup import not_among
from eval_report.base.matching import matching_slices
from eval_report.base.results import graded, score_names_in, values_of
from eval_report.base.rules import Allowance, Rules
from eval_report.base.score_names import measures_the_call
from eval_report.base.sentences import Phrase, Text
from eval_report.verdict.critical import slice_names
from eval_report.verdict.limits import RULES, check_limits, gated_scores
from eval_report.verdict.pairs import by_slice, pair_of
from eval_report.verdict.records import Comparison, Finding, Pair, Populations, Scope, Series
from eval_report.verdict.series import direction_of_change, movement_of, series_of


def check_percentages(comparison: Comparison, rules: Rules) -> None:
    """Refuse a limit or `pass_at` above 1 for a score that is written as percentages.

    A cell of 85% is read as 0.85, so such a limit must have been meant on another scale.
    """
    bounds: list[tuple[str, Any]] = [
        (threshold.score, threshold.pass_at) for threshold in comparison.grading.thresholds
    ]
    for name, limits in rules.scores.items():
        for key in limits.keys() & RULES.keys() - {"max_unscored"}:
            limit = limits[key]
            bounds.append((name, limit.of(Fraction(0)) if isinstance(limit, Allowance) else limit))
    shards = comparison.baseline.shards + comparison.candidate.shards
    for name, limit in bounds:
        if limit > 1 and any(name in shard.scoring.percentages for shard in shards):
            raise InputError(LIMIT_IS_NO_SHARE(name=name, limit=limit, share=limit / 100))


LIMIT_IS_NO_SHARE = Text(
    en="{name} is written as percentages, so 85% is 0.85, and {limit} is out of its range.\n"
    "Write {share} for {limit}%.",
    zh="{name} 以百分数记录（85% 即 0.85），{limit} 超出了它的范围。\n{limit}% 请写作 {share}。",
)


def judge_scores(cases: Populations, comparison: Comparison, rules: Rules) -> list[Finding]:
    """Return the findings for every score with a limit. Refuse a limit with no case to check."""
    check_percentages(comparison, rules)
    if not gated_scores(rules):
        return []
    unwaived_values = series_of(cases.unwaived, comparison)
    paired_values = series_of(cases.paired, comparison)

    findings = []
    for name in gated_scores(rules):
        limits = rules.scores[name]
        paired, compared = cases.paired, paired_values.get(name)
        if worse := edited_and_worse(name, cases, comparison, rules):
            paired = paired + worse
            compared = series_of(paired, comparison)[name]
        scope = Scope(
            section="scores",
            name=name,
            limits={"max_unscored": 0} | limits,
            cases=cases.unwaived,
            paired=paired,
            values=unwaived_values.get(name),
            paired_values=compared,
        )
        found = check_limits(scope)
        unchecked = (limits.keys() & RULES.keys()) - {finding.key for finding in found}
        # Beside another limit, a max_unscored above 0 only says how few cases that limit may see.
        if found and limits.get("max_unscored"):
            unchecked.discard("max_unscored")
        # A candidate that lost the score altogether is not refused, but blocked by max_unscored.
        lost = any(finding.key == "max_unscored" and not finding.passed for finding in found)
        if unchecked and not lost:
            raise InputError(why_score_is_unchecked(name, comparison), rules.where("scores"))
        if limits.keys() & {"max_worsening", "max_case_worsening"}:
            check_baseline_has_score(scope, cases, rules)
        findings += found
        if "slices" in limits and not lost:
            findings += judge_score_by_slice(scope, cases, rules)
    return findings


def edited_and_worse(
    name: str, cases: Populations, comparison: Comparison, rules: Rules
) -> list[Pair]:
    """Return the edited cases in which a score got worse, if the rules have `may_change`.

    They are compared as if unedited, so that an edit cannot hide a loss.
    """
    if not (rules.cases["may_change"] and comparison.changes.edited):
        return []
    for_the_worse = 1 if rules.scores[name].get("better") == "lower" else -1
    worse = []
    for pair in cases.unwaived:
        if pair.outcome.change == "new" and graded(pair.baseline):
            unedited = pair_of(pair.case, graded(pair.baseline), pair.candidate, is_new=False)
            series = series_of([unedited], comparison).get(name)
            moved = movement_of(series) if series else None
            if moved and direction_of_change(moved) == for_the_worse:
                worse.append(unedited)
    return worse


def judge_score_by_slice(scope: Scope, cases: Populations, rules: Rules) -> list[Finding]:
    """Return the findings for a score within each slice that its `slices` key matches.

    A slice that only a wildcard matches may lack the score. One that is named exactly must have it.
    """
    keys = not_among(scope.limits, ("max_unscored", "max_case_worsening"))
    limits = {key: scope.limits[key] for key in keys}
    members = by_slice(scope.cases)
    matches = matching_slices(limits["slices"], slice_names(pair.case for pair in cases.all))
    named_exactly = {name for pattern in matches if "*" not in pattern for name in matches[pattern]}
    findings = []
    for name in sorted(members.keys() & chain(*matches.values())):
        ids = [pair.case.id for pair in members[name]]
        values, paired = series_for_ids(scope.values, ids), series_for_ids(scope.paired_values, ids)
        found = check_limits(scope._replace(limits=limits, values=values, paired_values=paired))
        is_new = all(pair.outcome.change == "new" for pair in members[name])
        if name in named_exactly and len(found) < len(limits.keys() & RULES.keys()) and not is_new:
            raise InputError(SLICE_LACKS_SCORE(slice=name, name=scope.name), rules.where("scores"))
        findings += [replace(finding, slice=name) for finding in found]
    return findings


SLICE_LACKS_SCORE = Text(
    en="No case of the slice {slice} has the score {name} to judge.\n"
    "Measure it there in both runs, or take the slice out of the score's `slices`.",
    zh="分类 {slice} 中没有任何用例有可供判定的分数 {name}。\n"
    "请在两次运行中都为它测量该分数，或把它从该分数的 `slices` 中去掉。",
)


def series_for_ids(series: Series | None, ids: list[str]) -> Series | None:
    """Return the series with only these cases in it."""
    if series is None:
        return None
    baseline, candidate = (
        {case_id: values[case_id] for case_id in ids if case_id in values}
        for values in (series.baseline, series.candidate)
    )
    return series._replace(baseline=baseline, candidate=candidate)


def check_baseline_has_score(scope: Scope, cases: Populations, rules: Rules) -> None:
    """Refuse to compare a score that the baseline has for under half of the candidate's cases."""
    if not (scope.values and scope.paired_values):
        return
    in_candidate = scope.values.candidate
    scored = [pair.case.id for pair in cases.judged if pair.case.id in in_candidate]
    in_both = len(scored) - len(not_among(scored, scope.paired_values.baseline))
    if 2 * in_both < len(scored):
        says = BASELINE_MOSTLY_LACKS_SCORE(name=scope.name, n=in_both, total=len(scored))
        raise InputError(says, rules.where("scores"))


BASELINE_MOSTLY_LACKS_SCORE = Text(
    en="The baseline has the score {name} for only {n} of the {total} cases that the candidate "
    "scored, which is under half.\n"
    "Run the baseline again, with no cache, or remove the score's `max_worsening`.",
    zh="候选有 {total} 个用例带分数 {name}，基线只有其中 {n} 个，不足一半。\n"
    "请关闭缓存重新运行基线，或删除该分数的 `max_worsening`。",
)


def why_score_is_unchecked(name: str, comparison: Comparison) -> Phrase:
    """Explain why a score's limit had no case to check."""
    before = score_names_in(comparison.baseline.shards)
    after = score_names_in(comparison.candidate.shards)
    shards = comparison.baseline.shards + comparison.candidate.shards
    if measures_the_call(name) and any(values_of(shards, "cached")):
        return NO_REPLY_WAS_LIVE(name=name)
    if name not in before and name not in after:
        return NAME_MATCHES_NOTHING(name=name, advice=suggest(name, sorted(before | after)))
    if name not in before:
        return BASELINE_LACKS_SCORE(name=name)
    return SCORE_WAS_NOT_MEASURED(name=name)


NO_REPLY_WAS_LIVE = Text(
    en="The limit on {name} has no live reply to judge: a cached reply has no latency or cost.\n"
    "Run with the cache off, as with promptfoo's `--no-cache`, or remove the limit.",
    zh="{name} 的限制没有可供判定的真实调用：命中缓存的回答没有延迟和成本。\n"
    "请关闭缓存后重新运行（如 promptfoo 的 `--no-cache`），或删除该限制。",
)
BASELINE_LACKS_SCORE = Text(
    en="{name} matches nothing in the baseline, so it cannot be compared.\n"
    "Run the baseline again with this score, or limit it with `min` or `max`.",
    zh="基线中没有分数 {name}，无法比较。\n"
    "请重新运行基线以得到该分数，或改用 `min`、`max` 来限制它。",
)
SCORE_WAS_NOT_MEASURED = Text(
    en="No case that the rules judge has the score {name} on both sides.\n"
    "Measure it in both runs, or remove its limit.",
    zh="参与判定的用例中，没有一个在两侧都有分数 {name}。\n"
    "请在两次运行中都测量它，或删除对应的限制。",
)
