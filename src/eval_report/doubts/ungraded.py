"""Doubt whether a field marks trials that were not graded.

An error that is read as a failure of the baseline can hide a regression, since it looks like a case
that the candidate fixed. And an error that is read as a pass hides itself.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import compress
from typing import NamedTuple

from eval_report.base.flags import field_flag
from eval_report.base.numbers import parse_number
from eval_report.base.results import Result, Shard, graded
from eval_report.base.rules import Settings
from eval_report.base.score_names import name_as_words
from eval_report.base.sentences import Text
from eval_report.base.table import is_blank
from eval_report.doubts.doubt import Doubt, ErrorValues
from eval_report.doubts.fields import graded_cells, graded_texts, shards_with_field
from eval_report.read.rows.cells import NO_ERROR, OUTCOME_BY_WORD, field_has_type, normalized_cell
from eval_report.read.rows.field_names import (
    ERROR_LIKE_NAME,
    ERROR_LIKE_VALUE,
    has_usual_name,
    names_a_grade,
)
from eval_report.read.rows.shards import has_role, shards_of_role

STATUS_NAME = re.compile(
    r"\b(status|state|http|outcome|completed?|finished|graded|judged|scored|evaluated)\b"
    r"|^((judge|grade\w*|eval|api|call|request|run|parse) )?(is )?(ok|success|succeeded|valid)$"
    r"|(^|return ?|exit ?|response )code$|\bparsed\b|状态|成功|完成|有效|已评"
)
FINE_STATUSES = {"ok", "success", "succeeded", "completed", "done", "200", "成功", "完成", "正常"}


class SuspectValues(NamedTuple):
    """Values of one field that may mean "not graded"."""

    values: set[str]
    # They all mean the same, as the messages in `judge_error` do. If one is harmless, all are.
    share_a_meaning: bool = False


def doubts_about_errors(
    name: str, shards: list[Shard], fields: Settings, lower_passes: bool
) -> Iterator[Doubt]:
    """Yield a doubt for each set of a field's values that may mark errors.

    Values are not doubted if they are on every failure and nothing else, since they then describe
    wrong answers. Nor is a value that is on a pass of the baseline. But if `lower_passes`, the 0 of
    a call that failed passes too, so a pass shows nothing.
    """
    is_turned_off = fields.get("error") == [] and has_usual_name(name, "error")
    if is_turned_off or fields.get("error_when", {}).get(name) == []:
        return
    suspected = possible_error_values(name, shards, lower_passes)
    if not any(suspect.values for suspect in suspected):
        return
    cells = graded_cells(name, shards)
    baseline = shards_of_role(shards, shards[0].source.role)  # or the only run, if there is one
    failures = sum(not result["passed"] for shard in shards for result in graded(shard.results))
    on_passes = graded_texts(name, baseline, passed=True)
    already_doubted: set[str] = set()
    for values, share_a_meaning in suspected:
        if not lower_passes:
            if share_a_meaning and values & on_passes:
                continue
            values = values - on_passes
        affected = [result for _, result, text in cells if text in values]
        on_every_failure = [result["passed"] for result in affected] == [False] * failures
        describes_wrong_answers = on_every_failure and not has_role(name, shards, "passed")
        if affected and not describes_wrong_answers and not values <= already_doubted:
            already_doubted = values
            yield error_doubt(name, sorted(values), affected, shards)


def possible_error_values(
    name: str, shards: list[Shard], lower_passes: bool
) -> list[SuspectValues]:
    """Return the sets of a field's values that may mean "not graded".

    In a field that is named like an error or a status, any unusual value may. In other fields, the
    pass field among them, only a score such as -1, a text that reads like an error, or a blank
    grade may.
    """
    if has_role(name, shards, "passed"):
        failing = graded_texts(name, shards, passed=False)
        return [SuspectValues({text for text in failing if ERROR_LIKE_VALUE.search(text)})]
    words = name_as_words(name)
    is_error = ERROR_LIKE_NAME.search(words.replace("failure reason", "").replace("失败原因", ""))
    is_status = STATUS_NAME.search(words)
    if not (is_error or is_status):
        if has_role(name, shards, "scores"):
            values = sentinel_scores(name, shards)
        else:
            values = error_like_texts(name, shards, lower_passes)
        return [SuspectValues(values), SuspectValues(blank_grades(name, shards))]

    values = graded_texts(name, shards)
    error_like = SuspectValues({text for text in values if ERROR_LIKE_VALUE.search(text)})
    if not is_status:
        filled = {text for text in values if text.lower() not in NO_ERROR}
        return [SuspectValues(filled, share_a_meaning=True), error_like]
    negative = {text for text in values if OUTCOME_BY_WORD.get(normalized_cell(text)) == "fail"}
    unusual = {
        text
        for text in values - graded_texts(name, shards, passed=True)
        if text.lower() not in FINE_STATUSES and not is_blank(text)
    }
    return [SuspectValues(negative | unusual), error_like]


def sentinel_scores(name: str, shards: list[Shard]) -> set[str]:
    """Return the spellings of a score's only negative value, if it is a whole number such as -1."""
    values = {(result["scores"] or {}).get(name, 0) for shard in shards for result in shard.results}
    negative = [value for value in values if value < 0]
    if len(negative) != 1 or negative[0] % 1:
        return set()
    return {
        text
        for text in graded_texts(name, shards)
        if parse_number(normalized_cell(text)) == negative[0]
    }


def blank_grades(name: str, shards: list[Shard]) -> set[str]:
    """Return the blank values, such as "N/A", that a grade has in rows that failed.

    Where scores decide, a row that has those was graded, whichever other scores it lacks.
    """
    if not (names_a_grade(name) and shards[0].scoring.pass_fields):
        return set()
    return set(filter(is_blank, graded_texts(name, shards, passed=False)))


def error_like_texts(name: str, shards: list[Shard], lower_passes: bool) -> set[str]:
    """Return a field's values that read like an error message near their start.

    In a field with many different values, only failures are searched, unless `lower_passes`.
    """
    values: set[str] = set()
    for shard in shards_with_field(name, shards):
        if field_has_type(shard.table, name, list):
            continue
        cells: Iterable[object] = shard.table.columns[name]
        if not lower_passes and len(set(shard.table.sample(name))) > 10:
            cells = compress(cells, [not result["passed"] for result in shard.results])
        values |= {cell.strip() for cell in cells if type(cell) is str}
    is_an_answer = has_role(name, shards, "output")
    if is_an_answer:  # an answer may be a number, or about an error
        values = {text for text in values if parse_number(text) is None}
    return {text for text in values if ERROR_LIKE_VALUE.search(text, 0, 30 if is_an_answer else 80)}


def error_doubt(name: str, values: list[str], affected: list[Result], shards: list[Shard]) -> Doubt:
    """Return the doubt that these values of a field mark errors, with the flags that settle it."""
    changes = dict.fromkeys(map(id, affected), Result(passed=False, error=name))
    patterns = values if len(values) <= 5 and max(map(len, values)) < 60 else ["<VALUE>"]
    confirm = [field_flag("error_when", f"{name}={value}") for value in patterns]
    is_error_field = ERROR_LIKE_NAME.search(name_as_words(name))
    if is_error_field and all(
        text.lower() in NO_ERROR for text in graded_texts(name, shards) - {*values}
    ):
        confirm = [field_flag("error_when", f"{name}=*")]
    is_in_use = has_role(name, shards, "scores", "passed") and not is_error_field
    deny = field_flag("error_when" if is_in_use else "ignore", name)
    return doubt_from_error_values(ErrorValues([name], values, confirm, [deny]), changes)


def combined_error_doubt(doubts: list[Doubt]) -> Doubt | None:
    """Return the doubt that all the suspected values are errors, if there are several doubts.

    Two fields may each mark too few trials to change the verdict, and together mark enough.
    """
    parts = [doubt.error_values for doubt in doubts if doubt.error_values]
    if len(parts) < 2:
        return None
    combined = ErrorValues(
        fields=list(dict.fromkeys(name for part in parts for name in part.fields)),
        values=list(dict.fromkeys(value for part in parts for value in part.values)),
        confirm=list(dict.fromkeys(flag for part in parts for flag in part.confirm)),
        deny=list(dict.fromkeys(flag for part in parts for flag in part.deny)),
    )
    changes: dict[int, Result] = {}
    for doubt in doubts:
        if doubt.error_values:
            changes |= doubt.changes
    return doubt_from_error_values(combined, changes)


def doubt_from_error_values(suspected: ErrorValues, changes: dict[int, Result]) -> Doubt:
    says = FIELD_MAY_MARK_ERRORS(
        names=suspected.fields, values=suspected.values, yes=suspected.confirm, no=suspected.deny
    )
    return Doubt(says, changes, suspected)


FIELD_MAY_MARK_ERRORS = Text(
    en="{names} may mark trials that were not graded: {values:few}.\n"
    "If so, add {yes}. If not, add {no}.",
    zh="{names} 的这些取值可能表示出错、未能评分：{values:few}。\n"
    "如果是，请加上 {yes}；如果不是，请加上 {no}。",
)
