"""The doubt that a field marks trials which were not graded."""

from collections.abc import Iterator
from itertools import compress, filterfalse

from eval_report.base.flags import field_flag
from eval_report.base.numbers import number
from eval_report.base.results import Result, Shard, graded
from eval_report.base.rules import Settings
from eval_report.base.score_names import spelt_out
from eval_report.base.sentences import Text
from eval_report.base.table import is_blank
from eval_report.doubts.doubt import Doubt, OutageMarks
from eval_report.doubts.fields import cells_of, shards_with_field, texts_of
from eval_report.read.grading import measured_scores
from eval_report.read.rows.cells import LABELS, NO_ERROR, field_has, plain_value
from eval_report.read.rows.field_names import (
    FINE_STATUSES,
    OUTAGE_NAME,
    OUTAGE_VALUE,
    STATUS_NAME,
    has_role,
    is_usual,
    names_a_grade,
)
from eval_report.read.rows.questions import of_role


def doubts_of_an_outage(
    name: str, shards: list[Shard], fields: Settings, lower_passes: bool
) -> Iterator[Doubt]:
    """A mark is no doubt if it is on every failure, or on a pass of the baseline.

    Where a low score passes, so does the 0 of a call that failed, and then a pass shows nothing.
    """
    is_turned_off = fields.get("error") == [] and is_usual(name, "error")
    if is_turned_off or fields.get("error_when", {}).get(name) == []:
        return
    marks = possible_marks(name, shards, lower_passes)
    if not any(values for values, _ in marks):
        return
    cells = cells_of(name, shards)
    baseline = of_role(shards, shards[0].source.role)  # a run that is judged alone is its own
    failures = sum(not result["passed"] for shard in shards for result in graded(shard.results))
    on_passes = texts_of(name, baseline, passed=True)
    earlier: set[str] = set()
    for values, is_one_mark in marks:
        if not lower_passes:
            values = set() if is_one_mark and values & on_passes else values - on_passes
        marked = [result for _, result, text in cells if text in values]
        on_every_failure = [result["passed"] for result in marked] == [False] * failures
        if marked and not on_every_failure and not values <= earlier:
            earlier = values
            yield outage_doubt(name, sorted(values), marked, shards)


def possible_marks(
    name: str, shards: list[Shard], lower_passes: bool
) -> list[tuple[set[str], bool]]:
    """Sets of a field's values that may say "not graded", each with whether it is one mark."""
    words, is_score = spelt_out(name), has_role(name, shards, "scores")
    is_named = OUTAGE_NAME.search(words.replace("failure reason", "").replace("失败原因", ""))
    is_status = STATUS_NAME.search(words)
    if not (is_named or is_status):
        values = odd_scores(name, shards) if is_score else outage_words(name, shards, lower_passes)
        return [(values, False), (blank_grades(name, shards), False)]

    values = texts_of(name, shards)
    broad = {text for text in values if text.lower() not in NO_ERROR}
    if is_status:
        on_passes = texts_of(name, shards, passed=True)
        negative = {text for text in values if LABELS.get(plain_value(text)) == "fail"}
        unusual = {text for text in values - on_passes if text.lower() not in FINE_STATUSES}
        broad = negative | set(filterfalse(is_blank, unusual))
    return [(broad, not is_status), (set(filter(OUTAGE_VALUE.search, values)), False)]


def odd_scores(name: str, shards: list[Shard]) -> set[str]:
    """A score's one negative value, if that is a whole number such as -1."""
    values = {(result["scores"] or {}).get(name, 0) for shard in shards for result in shard.results}
    negative = [value for value in values if value < 0]
    if len(negative) != 1 or negative[0] % 1:
        return set()
    return {text for text in texts_of(name, shards) if number(plain_value(text)) == negative[0]}


def blank_grades(name: str, shards: list[Shard]) -> set[str]:
    """The blanks that a grade has beside a failure."""
    if not names_a_grade(name):
        return set()
    return set(filter(is_blank, texts_of(name, shards, passed=False)))


def outage_words(name: str, shards: list[Shard], lower_passes: bool) -> set[str]:
    """A field's values that read like an error. In prose, only failures are searched."""
    values: set[str] = set()
    for shard in shards_with_field(name, shards):
        if field_has(shard.table, name, list):
            continue
        cells = shard.table.columns[name]
        if not lower_passes and len(set(shard.table.sample(name))) > 10:
            cells = compress(cells, [not result["passed"] for result in shard.results])
        values |= {cell.strip() for cell in cells if type(cell) is str}
    is_an_answer = has_role(name, shards, "output")
    if is_an_answer:  # an answer may be a number, or about an error
        values = {text for text in values if number(text) is None}
    return {text for text in values if OUTAGE_VALUE.search(text, 0, 30 if is_an_answer else 80)}


def outage_doubt(name: str, values: list[str], marked: list[Result], shards: list[Shard]) -> Doubt:
    changes = {}
    for result in marked:
        errored = Result(passed=False, error=name, scores=dict(result["scores"] or {}))
        (errored["scores"] or {}).pop(name, None)
        changes[id(result)] = errored | Result(scores=measured_scores(errored))
    patterns = values if len(values) <= 5 and max(map(len, values)) < 60 else ["<VALUE>"]
    as_errors = [field_flag("error_when", f"{name}={value}") for value in patterns]
    is_named = OUTAGE_NAME.search(spelt_out(name))
    if is_named and all(text.lower() in NO_ERROR for text in texts_of(name, shards) - {*values}):
        as_errors = [field_flag("error_when", f"{name}=*")]
    is_a_score = has_role(name, shards, "scores") and not is_named
    as_read = field_flag("error_when" if is_a_score else "ignore", name)
    return doubt_of_marks(OutageMarks([name], values, as_errors, [as_read]), changes)


def combined_outage_doubt(doubts: list[Doubt]) -> Doubt | None:
    """Return the doubt that all the suspected marks are errors, if there are several.

    Two fields may each mark too few trials to turn the verdict, and together mark enough.
    """
    marks = [doubt.outage for doubt in doubts if doubt.outage]
    if len(marks) < 2:
        return None
    combined = OutageMarks(
        fields=list(dict.fromkeys(name for mark in marks for name in mark.fields)),
        values=list(dict.fromkeys(value for mark in marks for value in mark.values)),
        confirm=list(dict.fromkeys(flag for mark in marks for flag in mark.confirm)),
        deny=list(dict.fromkeys(flag for mark in marks for flag in mark.deny)),
    )
    changes: dict[int, Result] = {}
    for doubt in doubts:
        if doubt.outage:
            changes |= doubt.changes
    return doubt_of_marks(combined, changes)


def doubt_of_marks(marks: OutageMarks, changes: dict[int, Result]) -> Doubt:
    says = FIELD_MAY_MARK_OUTAGES(
        names=marks.fields, values=marks.values, yes=marks.confirm, no=marks.deny
    )
    return Doubt(says, changes, marks)


FIELD_MAY_MARK_OUTAGES = Text(
    en="{names} may mark trials that were not graded: {values:few}.\n"
    "If so, add {yes}. If not, add {no}.",
    zh="{names} 可能标记了未被评分的试验：{values:few}。\n"
    "如果是，请加上 {yes}；如果不是，请加上 {no}。",
)
