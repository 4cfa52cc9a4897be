"""Deciding which trials pass, by the file's pass field or by its scores."""

import math
import re
from collections.abc import Collection, Iterable
from functools import partial
from itertools import chain

from eval_report.base.errors import NAME_MATCHES_NOTHING, InputError, Where, convert_rows, suggest
from eval_report.base.flags import PASS_AT_FLAG, SCORER_FLAG
from eval_report.base.job import Job
from eval_report.base.lookup import not_among
from eval_report.base.numbers import exceeds
from eval_report.base.results import (
    Grading,
    Result,
    Row,
    Shard,
    Threshold,
    graded,
    score_names_in,
    values_of,
)
from eval_report.base.rules import Rules
from eval_report.base.score_names import measures_the_call
from eval_report.base.sentences import Text
from eval_report.read.files.load import NonFinite
from eval_report.read.files.typed import WANTED, wrong_value
from eval_report.read.rows.ask_pass_field import FILE_LACKS_SCORE, ask_what_passes


def check_reader_output(shard: Shard) -> None:
    """Check a shard before the verdict relies on it, and drop scores that were not measured.

    The only flaw that a user's file can cause here is a pass with an error, which is refused. Any
    other flaw is a bug in a reader, and raises ValueError.
    """
    results = shard.results
    values = chain.from_iterable(scores.values() for _, scores in values_of([shard], "scores"))
    requirements = {
        "has results": bool(results),
        "gives each its ID": len(shard.ids) == len(results),
        "gives each its row": shard.source.format == "native"
        or [id(row.result) for row in shard.rows] == list(map(id, results)),
        "has real booleans for a pass field": not shard.scoring.pass_fields
        or {type(result.get("passed")) for result in results} == {bool},
        "has finite scores": all(map(math.isfinite, values)),
    }
    for requirement, is_met in requirements.items():
        if not is_met:
            name = shard.source.format
            raise ValueError(f"the {name} reader must give a shard that {requirement}")
    convert_rows(check_and_trim_result, results, shard.where)


def check_and_trim_result(result: Result) -> None:
    """Refuse a pass that errored or was skipped, and drop the scores that were not measured."""
    is_ungraded = result.get("error") or result.get("skipped")
    if is_ungraded and result.get("passed"):
        raise InputError(RESULT_PASSED_WITH_ERROR(error=result.get("error") or "skipped"))
    if (is_ungraded or result.get("cached")) and result.get("scores"):
        result["scores"] = measured_scores(result)


RESULT_PASSED_WITH_ERROR = Text(
    en="This result has an error, yet is marked as passed: {error}.\n"
    "Set `passed` to `false`, or remove `error`.",
    zh="该结果带有错误信息，却标记为通过：{error}。\n请把 `passed` 改为 `false`，或删除 `error`。",
)


def measured_scores(result: Result) -> dict[str, float]:
    """Return the scores that still count for a trial that was skipped, errored or was cached.

    A skipped trial has none. A call that errored or came from a cache has no time or cost. A cached
    reply is still graded, so it keeps a judge's score even if that is named like `cost_explained`.
    """
    if result.get("skipped"):
        return {}
    scores = result.get("scores") or {}
    kept = [name for name in scores if not measures_the_call(name)]
    if result.get("error"):
        kept = [name for name in kept if not re.search(r"(?i)^latency|^cost|tokens", name)]
    return {name: scores[name] for name in kept}


def choose_grading(job: Job, rules: Rules, shards: list[Shard]) -> Grading:
    """Choose how trials are graded, once for both runs. Refuse an option that has no effect.

    A file's pass field decides if it has one. Otherwise a trial must meet every `pass_at` in the
    rules. `--scorer` and `--pass-at` add or override one threshold. With none of these, the tool's
    main score must reach 1.
    """
    pass_at = {
        name: float(settings["pass_at"])
        for name, settings in rules.scores.items()
        if "pass_at" in settings
    }
    options_given = job.scorer is not None or job.pass_at is not None
    graded_by_score = [shard for shard in shards if not shard.scoring.pass_fields]
    if not graded_by_score:
        if pass_at:
            raise InputError(PASS_AT_HAS_NO_EFFECT(), rules.where("scores"))
        if options_given:
            raise InputError(SCORER_HAS_NO_EFFECT(scorer=SCORER_FLAG, pass_at=PASS_AT_FLAG))
        return Grading(thresholds=[])

    first = graded_by_score[0]
    score_is_default = pass_at_is_default = False
    if options_given or not pass_at:
        name = deciding_score(job, graded_by_score, pass_at, rules)
        score_is_default = job.scorer is None
        if job.pass_at is not None:
            pass_at[name] = job.pass_at
        elif name not in pass_at:
            pass_at[name] = default_pass_at(name, graded_by_score, job, rules)
            pass_at_is_default = True
    check_directions(pass_at, rules, shards)
    return Grading(
        thresholds=[
            Threshold(score=name, pass_at=value, better=direction_of(name, first, rules))
            for name, value in pass_at.items()
        ],
        score_is_default=score_is_default,
        pass_at_is_default=pass_at_is_default,
    )


PASS_AT_HAS_NO_EFFECT = Text(
    en="`pass_at` would have no effect, since these files say which cases passed.\n"
    "Remove it. To gate a score, give it `min`, `max` or `max_worsening`.",
    zh="这些文件已标明用例是否通过，`pass_at` 不起作用。\n"
    "请删除它；要限制某项分数，请使用 `min`、`max` 或 `max_worsening`。",
)
SCORER_HAS_NO_EFFECT = Text(
    en="{scorer} and {pass_at} have no effect, since these files say which cases passed.\n"
    "Leave them out. To gate a score, use `[scores]` in the rules.",
    zh="这些文件已标明用例是否通过，{scorer} 和 {pass_at} 不起作用。\n"
    "请去掉它们；要限制某项分数，请在规则中使用 `[scores]`。",
)


def deciding_score(
    job: Job, shards: list[Shard], with_pass_at: Collection[str], rules: Rules
) -> str:
    """Return the score that --scorer names, or else the tool's main score.

    Ask the user if there is no main score, as in plain rows, or if the rules already give other
    scores a pass mark, so that it is unclear which one --pass-at is for.
    """
    if job.scorer is not None:
        return full_score_name(job.scorer, shards[0])
    if with_pass_at or shards[0].scoring.default is None:
        raise ask_what_passes(shards, job, rules.fields)
    return shards[0].scoring.default


def default_pass_at(name: str, shards: list[Shard], job: Job, rules: Rules) -> float:
    """Return 1, the default pass mark. Refuse for plain rows, or if lower is better."""
    if direction_of(name, shards[0], rules) == "lower":
        raise InputError(LOWER_IS_BETTER_NEEDS_PASS_AT(name=name, pass_at=PASS_AT_FLAG))
    if shards[0].is_rows:
        raise ask_what_passes(shards, job, rules.fields)
    return 1


LOWER_IS_BETTER_NEEDS_PASS_AT = Text(
    en="Lower is better for {name}, so there is no default pass mark.\n"
    "Give its highest passing value with {pass_at}.",
    zh="分数 {name} 越低越好，因此没有默认的及格线。\n请用 {pass_at} 指定仍算通过的最大值。",
)


def direction_of(name: str, shard: Shard, rules: Rules) -> str:
    """Return "higher" or "lower", whichever is better for a score."""
    if name in rules.scores:
        return str(rules.scores[name]["better"])
    return "lower" if name in shard.scoring.perplexities else "higher"


def check_directions(deciding: Iterable[str], rules: Rules, shards: list[Shard]) -> None:
    """Refuse a `better` that could let a score pass for getting worse."""
    for name, settings in rules.scores.items():
        if settings["better"] == "higher" and any(
            name in shard.scoring.perplexities for shard in shards
        ):
            raise InputError(PERPLEXITY_IS_BETTER_LOWER(name=name), rules.where("scores"))

    # If a section that says better = "lower" has a misspelt name, the real score stays "higher".
    lower = [name for name, settings in rules.scores.items() if settings == {"better": "lower"}]
    if lower and not_among(deciding, rules.scores):
        known = score_names_in(shards)
        if unknown := not_among(lower, known):
            says = NAME_MATCHES_NOTHING(name=unknown[0], advice=suggest(unknown[0], sorted(known)))
            raise InputError(says, rules.where("scores"))


PERPLEXITY_IS_BETTER_LOWER = Text(
    en="A higher {name} is worse, since it is read on the scale of lm-eval's totals.\n"
    'Write `better = "lower"`, and give its limits on that scale.',
    zh="{name} 与 lm-eval 汇总结果中的口径一致，数值越高越差。\n"
    '请写 `better = "lower"`，并按这个口径设置上下限。',
)


def grade(shard: Shard, grading: Grading) -> None:
    """Set `passed` on each result of a file that has no pass field, from its scores."""
    if shard.scoring.pass_fields:
        return
    if graded(shard.results):  # if every trial errored or was skipped, there are no scores
        check_deciding_scores(shard, grading)
    convert_rows(partial(grade_row, grading), shard.rows, shard.where)
    # Add the deciding scorers' settings to the grader, so that changing them changes the grader.
    graders = {shard.scoring.graders.get(threshold.score) for threshold in grading.thresholds}
    shard.origin.grader = " ".join(sorted(filter(None, {shard.origin.grader, *graders}))) or None


def check_deciding_scores(shard: Shard, grading: Grading) -> None:
    """Refuse a file with no pass field unless it has every score that decides."""
    where = Where(file=shard.source.path)
    if not grading.thresholds:  # then the candidate has a pass field, and this is a rerun
        raise InputError(RERUN_HAS_NO_PASS_FIELD(), where)
    for threshold in grading.thresholds:
        if threshold.score not in shard.scoring.names:
            says = FILE_LACKS_SCORE(
                name=threshold.score, names=list(shard.scoring.names), scorer=SCORER_FLAG
            )
            raise InputError(says, where)


RERUN_HAS_NO_PASS_FIELD = Text(
    en="The candidate says which cases passed, but this rerun does not.\n"
    "Grade the rerun in the same way as the candidate.",
    zh="候选带有通过字段，而这份重跑结果没有。\n请用与候选相同的方式为重跑结果评分。",
)


def grade_row(grading: Grading, row: Row) -> None:
    """Pass a trial if every deciding score meets its threshold. A missing score is an error."""
    result = row.result
    result["passed"] = False
    if result.get("error") or result.get("skipped"):
        return
    scores = result["scores"] or {}
    passed = True
    for threshold in grading.thresholds:
        value = scores.get(threshold.score)
        if value is None:
            mark_unscored(row, threshold.score)
            return
        is_default = grading.pass_at_is_default and threshold is grading.thresholds[-1]
        if is_default and (value < 0 or exceeds(value, 1)):
            raise InputError(
                SCORE_IS_OUTSIDE_0_TO_1(name=threshold.score, value=value, pass_at=PASS_AT_FLAG)
            )
        if threshold.better == "higher" and exceeds(threshold.pass_at, value):
            passed = False
        if threshold.better == "lower" and exceeds(value, threshold.pass_at):
            passed = False
    result["passed"] = passed


SCORE_IS_OUTSIDE_0_TO_1 = Text(
    en="The score {name} is {value}, outside 0 to 1.\nSay which values pass with {pass_at}.",
    zh="分数 {name} 的值为 {value}，不在 0 到 1 之间。\n请用 {pass_at} 指定及格线。",
)


def mark_unscored(row: Row, score: str) -> None:
    """Turn a trial that lacks a deciding score into an error. Refuse a non-numeric score."""
    written = (row.written_scores or {}).get(score)
    if written is not None and not isinstance(written, NonFinite):
        raise wrong_value(score, WANTED["number"], written)
    row.result["error"] = f"{score}: {written or 'null'}"
    row.result["scores"] = measured_scores(row.result)


def full_score_name(name: str, shard: Shard) -> str:
    """Return the score that --scorer means. The user may omit lm-eval's ",filter" suffix."""
    name = name.removesuffix(",none")
    filtered = [known for known in shard.scoring.names if known.startswith(f"{name},")]
    if name not in shard.scoring.names and len(filtered) == 1:
        return filtered[0]
    return name
