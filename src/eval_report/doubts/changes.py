"""Doubt whether the expected answer or the grader changed between the runs.

Either change can make a candidate pass with no better answers.
"""

import re
from collections.abc import Iterator

from eval_report.base.flags import field_flag
from eval_report.base.numbers import parse_number
from eval_report.base.results import Shard
from eval_report.base.rules import Settings
from eval_report.base.score_names import GRADE_WORDS, is_usage, name_as_words, words_of
from eval_report.base.sentences import Text
from eval_report.doubts.doubt import Doubt
from eval_report.doubts.fields import (
    changes_in_passing_cases,
    graded_texts,
    separates_passes,
    shards_with_field,
)
from eval_report.doubts.ungraded import STATUS_NAME
from eval_report.read.rows.cells import OUTCOME_BY_WORD, comparable_text, normalized_cell, varies
from eval_report.read.rows.field_names import (
    ANSWER_NAME,
    ERROR_LIKE_NAME,
    EXPECTED_NAME,
    JUDGE_COMMENT_NAME,
    MAYBE_EXPECTED_NAME,
    PER_RUN_NAME,
    names_a_variant,
    touches_any,
)
from eval_report.read.rows.shards import has_role
from eval_report.verdict.records import Comparison, Run

MEASURE_NAME = re.compile(r"rank|overlap|similar|found|cover|met\b|pass|相似")  # as in gold_rank
GRADER_NAME = re.compile(
    r"judg|grad(er|ing)|evaluator|scor(er|ing)|rater|critic\b|verifier|checker|reviewer|rubric"
    r"|\beval\w* (model|llm|prompt)|裁判|评委|评审|评分|打分|评[估测]模型"
)
THRESHOLD_NAME = re.compile(
    r"thresh|cut ?off|tolerance|\bpass(ing)? ?(score|mark|grade|line|bar|at)$"
    r"|\b(min(imum)?|required) (\w+ )?(score|similarity|grade|rating)$"
    r"|阈值|门槛|门限|容差|(及格|合格|通过|达标)(线|分)|分数线"
)
# A retriever's threshold is under test, and a summary's lowest score is a result.
NO_PASS_MARK_NAME = re.compile(
    r"retriev|rerank|\brag\b|search|chunk|cache|knowledge|summary|\bstat(istic)?s\b|metrics min"
    r"|检索|召回|汇总|统计"
)
DATA_SET_NAME = re.compile(
    r"\b(data ?(set)?|suite|(test|eval|gold\w*) ?(set|cases|data)?|cases|questions|answers|labels)"
    r" (file )?(hash|sha\d*|md5|checksum|digest|fingerprint|version|revision)$"
    r"|(数据集?|测试集|评测集|用例集?|题库) ?(哈希值?|指纹|校验和|版本号?|hash|md5|sha\d*)$"
)


def may_be_the_expected_answer(name: str, shards: list[Shard], fields: Settings) -> bool:
    """Return whether a field that was not taken for the expected answer may be it."""
    words = name_as_words(name)
    has_vague_name = MAYBE_EXPECTED_NAME.search(words) and not shards[0].roles.get("expected")
    if not (EXPECTED_NAME.search(words) or has_vague_name) or fields.get("expected") == []:
        return False
    if touches_any(name, shards[0].roles.get("expected", [])):  # it is compared with the rest
        return False
    if has_role(name, shards, "output", "reason", "slice"):
        return False
    if ANSWER_NAME.search(words) or names_a_variant(name) or is_usage(name):
        return False
    if EXPECTED_NAME.search(words):
        is_a_measure = MEASURE_NAME.search(words) or GRADE_WORDS.search(
            EXPECTED_NAME.sub("", words)
        )
        return not (is_a_measure and has_role(name, shards, "scores"))
    # A `target` may be the model that was run, and a `label` may be the judge's grade.
    is_constant = not any(varies(shard.table, name) for shard in shards_with_field(name, shards))
    is_a_grade = len(graded_texts(name, shards, passed=True)) == 1 and separates_passes(
        name, shards
    )
    return not (is_constant or is_a_grade or GRADE_WORDS.search(words))


def doubts_about_expected_answer(name: str, comparison: Comparison) -> Iterator[Doubt]:
    """Yield a doubt if this field changed in a case that the candidate passes."""
    changes = changes_in_passing_cases(name, comparison)
    if changes:
        case_id, old, new = changes[0]
        yes, no = field_flag("expected", name), field_flag("ignore", name)
        yield Doubt(FIELD_MAY_BE_EXPECTED(name=name, id=case_id, old=old, new=new, yes=yes, no=no))


FIELD_MAY_BE_EXPECTED = Text(
    en="{name} may be the expected answer, and in {id} it changed from {old} to {new}.\n"
    "If it is, add {yes}, and the case will count as edited. If not, add {no}.",
    zh="{name} 可能是期望答案，而它在 {id} 上从 {old} 变成了 {new}。\n"
    "如果是，请加上 {yes}，该用例将视为已修改；如果不是，请加上 {no}。",
)


def may_name_the_grader(name: str, shards: list[Shard]) -> bool:
    """Return whether a field may identify the grader, as a judge's model, prompt or version does.

    So may a threshold, and a data set's hash, which stands for its expected answers. The judge's
    score, comments, status and timing do not.
    """
    words = name_as_words(name)
    if DATA_SET_NAME.search(words) or may_be_a_threshold(name, shards):
        return True
    if not GRADER_NAME.search(words) or PER_RUN_NAME.search(words) or ERROR_LIKE_NAME.search(words):
        return False
    if names_a_variant(name) or "threshold" in words:
        return True
    values = set().union(*(shard.table.values(name) for shard in shards))
    is_a_result = any(
        parse_number(text) is not None or normalized_cell(text) in OUTCOME_BY_WORD
        for text in values
    )
    is_a_comment = has_role(name, shards, "reason", "output") or JUDGE_COMMENT_NAME.search(words)
    return not (is_a_result or is_a_comment or STATUS_NAME.search(words))


def may_be_a_threshold(name: str, shards: list[Shard]) -> bool:
    """Return whether a field or a key may be the mark that a score must reach."""
    words = name_as_words(name)
    if not THRESHOLD_NAME.search(words) or NO_PASS_MARK_NAME.search(words):
        return False
    # A `min_score` beside a `max_score` gives a range.
    highest = name.replace("min", "max")
    if highest != name and any(shard.table.values(highest) for shard in shards):
        return False
    values = {text for shard in shards for text in shard.table.values(name)}
    is_an_outcome = re.search(r"\b(above|below|over|under|me(t|ets)|exceed\w*|within)\b", words)
    return not is_an_outcome and all(
        parse_number(normalized_cell(text.rstrip("%"))) is not None for text in values
    )


def doubts_about_grader(name: str, comparison: Comparison) -> Iterator[Doubt]:
    """Yield a doubt if this field has a value in the candidate that it lacks in the baseline.

    A field with many values does not identify a grader. One is allowed, or five for a model's name.
    But each case may have a threshold of its own, and that is compared case by case.
    """

    def values_in(run: Run) -> set[str]:
        tables = [shard.table for shard in run.shards if shard.is_rows]
        return {comparable_text(text) for table in tables for text in table.values(name)}

    old, new = values_in(comparison.baseline), values_in(comparison.candidate)
    max_values = 5 if "model" in words_of(name) or "模型" in name else 1
    changes = []
    if old and new - old and max(len(old), len(new)) <= max_values:
        changes = [(min(old), min(new - old))]
    elif may_be_a_threshold(name, comparison.baseline.shards):
        changes = [change[1:] for change in changes_in_passing_cases(name, comparison)]
    for before, after in changes[:1]:
        flags = {"yes": field_flag("grader", name), "no": field_flag("ignore", name)}
        yield Doubt(FIELD_MAY_NAME_THE_GRADER(name=name, old=before, new=after, **flags))


FIELD_MAY_NAME_THE_GRADER = Text(
    en="{name} may name the grader, a threshold or the data set, and it changed from {old} to "
    "{new}.\n"
    "If so, grade both runs in the same way, and add {yes}. If not, add {no}.",
    zh="{name} 可能表示评分器、阈值或数据集，而它从 {old} 变成了 {new}。\n"
    "如果是，请用同一种方式为基线和候选评分，并加上 {yes}；如果不是，请加上 {no}。",
)
