"""Doubt whether the expected answer or the grader changed between the runs.

Either change can make a candidate pass with no better answers.
"""

import re
from collections.abc import Iterator

from eval_report.base.flags import field_flag
from eval_report.base.numbers import number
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
)
from eval_report.read.rows.shards import has_role
from eval_report.verdict.records import Comparison, Run

MEASURE_NAME = re.compile(r"rank|overlap|similar|found|cover|met\b|pass|相似")  # as in gold_rank
GRADER_NAME = re.compile(
    r"judg|grad(er|ing)|evaluator|scor(er|ing)|rater|critic\b|verifier|checker|reviewer|rubric"
    r"|\beval\w* (model|llm|prompt)|^(pass )?threshold|裁判|评委|评审|评分|打分|评[估测]模型|及格线"
)


def may_be_the_expected_answer(name: str, shards: list[Shard], fields: Settings) -> bool:
    """Return whether a field that was not taken for the expected answer may be it."""
    words = name_as_words(name)
    has_vague_name = MAYBE_EXPECTED_NAME.search(words) and not shards[0].roles.get("expected")
    if not (EXPECTED_NAME.search(words) or has_vague_name) or fields.get("expected") == []:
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
    "If so, add {yes}, and that is an edit. If not, add {no}.",
    zh="{name} 可能是期望答案，而它在 {id} 上从 {old} 变成了 {new}。\n"
    "如果是，请加上 {yes}，该用例将视为已修改；如果不是，请加上 {no}。",
)


def may_name_the_grader(name: str, shards: list[Shard]) -> bool:
    """Return whether a field may identify the grader, as a judge's model, prompt or version does.

    The judge's score, comments, status and timing do not.
    """
    words = name_as_words(name)
    if not GRADER_NAME.search(words) or PER_RUN_NAME.search(words) or ERROR_LIKE_NAME.search(words):
        return False
    if names_a_variant(name) or "threshold" in words or "及格线" in words:
        return True
    values = set().union(*(shard.table.values(name) for shard in shards))
    is_a_result = any(
        number(text) is not None or normalized_cell(text) in OUTCOME_BY_WORD for text in values
    )
    is_a_comment = has_role(name, shards, "reason", "output") or JUDGE_COMMENT_NAME.search(words)
    return not (is_a_result or is_a_comment or STATUS_NAME.search(words))


def doubts_about_grader(name: str, comparison: Comparison) -> Iterator[Doubt]:
    """Yield a doubt if this field has a value in the candidate that it lacks in the baseline.

    A field with many values does not identify a grader. One is allowed, or five for a model's name.
    """

    def values_in(run: Run) -> set[str]:
        tables = [shard.table for shard in run.shards if shard.is_rows]
        return {comparable_text(text) for table in tables for text in table.values(name)}

    old, new = values_in(comparison.baseline), values_in(comparison.candidate)
    max_values = 5 if "model" in words_of(name) or "模型" in name else 1
    if old and new - old and max(len(old), len(new)) <= max_values:
        flags = {"yes": field_flag("grader", name), "no": field_flag("ignore", name)}
        yield Doubt(FIELD_MAY_NAME_THE_GRADER(name=name, old=min(old), new=min(new - old), **flags))


FIELD_MAY_NAME_THE_GRADER = Text(
    en="{name} may name the grader, and it changed from {old} to {new}.\n"
    "If so, grade both runs in one way, and add {yes}. If not, add {no}.",
    zh="{name} 可能表示评分器，而它从 {old} 变成了 {new}。\n"
    "如果是，请用同一方式为两侧评分，并加上 {yes}；如果不是，请加上 {no}。",
)
