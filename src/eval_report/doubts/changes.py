"""The doubts that the expected answer or the grader has changed."""

from collections.abc import Iterator

from eval_report.base.flags import field_flag
from eval_report.base.numbers import number
from eval_report.base.results import Shard
from eval_report.base.rules import Settings
from eval_report.base.score_names import GRADE_WORDS, is_usage, spelt_out, words_of
from eval_report.base.sentences import Text
from eval_report.doubts.doubt import Doubt
from eval_report.doubts.fields import (
    changes_in_passing_cases,
    explains_verdict,
    shards_with_field,
    texts_of,
)
from eval_report.read.rows.cells import LABELS, as_a_value, plain_value, varies
from eval_report.read.rows.field_names import (
    ANSWER_NAME,
    GOLD_NAME,
    GRADER_NAME,
    JUDGES_WORDS,
    MAYBE_GOLD_NAME,
    MEASURE_WORDS,
    OUTAGE_NAME,
    RUN_WORDS,
    STATUS_NAME,
    has_role,
    names_a_variant,
)
from eval_report.verdict.records import Comparison, Run


def may_be_the_expected_answer(name: str, shards: list[Shard], fields: Settings) -> bool:
    words = spelt_out(name)
    may_be_gold = MAYBE_GOLD_NAME.search(words) and not shards[0].roles.get("expected")
    if not (GOLD_NAME.search(words) or may_be_gold) or fields.get("expected") == []:
        return False
    if has_role(name, shards, "output", "reason", "slice"):
        return False
    if ANSWER_NAME.search(words) or names_a_variant(name) or is_usage(name):
        return False
    if GOLD_NAME.search(words):
        is_a_measure = MEASURE_WORDS.search(words) or GRADE_WORDS.search(GOLD_NAME.sub("", words))
        return not (is_a_measure and has_role(name, shards, "scores"))
    # A `target` may be the model that was run, and a `label` the judge's.
    is_constant = not any(varies(shard.table, name) for shard in shards_with_field(name, shards))
    is_the_judges = len(texts_of(name, shards, passed=True)) == 1 and explains_verdict(name, shards)
    return not (is_constant or is_the_judges or GRADE_WORDS.search(words))


def doubt_of_the_expected_answer(name: str, comparison: Comparison) -> Iterator[Doubt]:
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
    """A judge's name, prompt or version may. Its score, its words and its timing do not."""
    words = spelt_out(name)
    if not GRADER_NAME.search(words) or RUN_WORDS.search(words) or OUTAGE_NAME.search(words):
        return False
    if names_a_variant(name) or "threshold" in words or "及格线" in words:
        return True
    values = set().union(*(shard.table.values(name) for shard in shards))
    is_a_result = any(number(text) is not None or plain_value(text) in LABELS for text in values)
    is_said = has_role(name, shards, "reason", "output") or JUDGES_WORDS.search(words)
    return not (is_a_result or is_said or STATUS_NAME.search(words))


def doubt_of_the_grader(name: str, comparison: Comparison) -> Iterator[Doubt]:
    """A doubt, if a field has other values in the candidate. Many values are no grader's name."""

    def values_in(run: Run) -> set[str]:
        tables = [shard.table for shard in run.shards if shard.table]
        return {as_a_value(text) for table in tables for text in table.values(name)}

    old, new = values_in(comparison.baseline), values_in(comparison.candidate)
    most = 5 if "model" in words_of(name) or "模型" in name else 1
    if old and new - old and max(len(old), len(new)) <= most:
        flags = {"yes": field_flag("grader", name), "no": field_flag("ignore", name)}
        yield Doubt(FIELD_MAY_NAME_THE_GRADER(name=name, old=min(old), new=min(new - old), **flags))


FIELD_MAY_NAME_THE_GRADER = Text(
    en="{name} may name the grader, and it changed from {old} to {new}.\n"
    "If so, grade both runs in one way, and add {yes}. If not, add {no}.",
    zh="{name} 可能表示评分器，而它从 {old} 变成了 {new}。\n"
    "如果是，请用同一方式为两侧评分，并加上 {yes}；如果不是，请加上 {no}。",
)
