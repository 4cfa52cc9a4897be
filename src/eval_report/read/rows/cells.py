"""Judge what the cells of a column hold: pass values, numbers or text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain

from eval_report.base.numbers import parse_number, plain_number
from eval_report.base.results import Roles
from eval_report.base.table import BLANKS, Table, is_blank, is_list_path
from eval_report.read.rows.field_names import has_usual_name, usual_name_rank

# What a word in a pass field means. A "pass value" is a word that means pass or fail.
OUTCOME_BY_WORD = {
    **dict.fromkeys(("true", "pass", "passed", "yes", "correct", "1"), "pass"),
    **dict.fromkeys(("通过", "是", "正确", "对", "真", "合格"), "pass"),
    **dict.fromkeys(("false", "fail", "failed", "no", "incorrect", "0"), "fail"),
    **dict.fromkeys(
        ("不通过", "未通过", "失败", "否", "错误", "不正确", "错", "假", "不合格"), "fail"
    ),
    **dict.fromkeys(("", "nan", "null", "none", "error", "出错", "异常"), "error"),
    **dict.fromkeys(("skip", "skipped", "跳过", "已跳过"), "skip"),
}
RAGAS_RESULT = re.compile(r"MetricResult\(value=['\"]?([^,'\")]*)")
DECIMAL = re.compile(r"(-?\d+)([.,])(\d+)")
# What an error field may hold in a row that had no error.
NO_ERROR = {*BLANKS, "false", "0", "0.0", "no", "[]", "{}", "无", "否"}


def to_nfc(text: str) -> str:
    """Return text in Unicode NFC, so that an accented letter is the same however it was saved."""
    return unicodedata.normalize("NFC", text)


def normalized_cell(text: str) -> str:
    """Return a word or a number in one spelling, without letter case, width or a final ".0".

    Where Ragas stored a whole `MetricResult(value=...)`, only the value is kept.
    """
    ragas = RAGAS_RESULT.match(text)
    text = unicodedata.normalize("NFKC", ragas[1] if ragas else text).strip().casefold()
    value = parse_number(text.replace(",", "."))
    return text if value is None else str(plain_number(value))


def comparable_text(text: str) -> str:
    """Return a cell in a form that stays the same when a spreadsheet saves it again.

    For example, 2.50 becomes 2.5 and TRUE becomes 1. A long text is returned as it is.
    """
    if len(text) > 30:
        return text
    decimal = DECIMAL.fullmatch(text)
    if decimal:
        return f"{decimal[1]}.{decimal[3].rstrip('0')}".removesuffix(".")
    return {"true": "1", "false": "0"}.get(text.lower(), text)


def column_outcomes(table: Table, name: str, pass_when: Sequence[str] = ()) -> list[str | None]:
    """Return each cell's outcome: "pass", "fail", "error", "skip", or None for an unknown word.

    If `pass_when` lists the passing values, any other value is a failure, unless it is blank or
    says "error" or "skip". A path with `*` passes only if every item does, and there is one.
    """
    passing = set(map(normalized_cell, pass_when))
    meanings = set(map(OUTCOME_BY_WORD.get, passing)) & {"pass", "fail"}  # "false" also covers 0

    def read_outcome(text: str) -> str | None:
        value = normalized_cell(text)
        if value in passing or OUTCOME_BY_WORD.get(value) in meanings:
            return "pass"
        if passing and OUTCOME_BY_WORD.get(value) not in ("error", "skip"):
            return "error" if is_blank(value) else "fail"
        return OUTCOME_BY_WORD.get(value)

    outcome_of_text = cache(read_outcome)
    if is_list_path(name):
        found = ({*map(outcome_of_text, texts)} for texts in table.item_texts(name))
        return [min(outcomes, key=WORST_OUTCOME_FIRST.index, default="error") for outcomes in found]
    return list(map(outcome_of_text, table.texts(name)))


WORST_OUTCOME_FIRST = [None, "fail", "error", "skip", "pass"]


def holds_pass_values(table: Table, name: str) -> bool:
    """Return whether a field has pass values, at least as many as unknown words.

    A field with any number but 0 and 1 is a score instead.
    """
    counts = Counter(chain(*table.item_texts(name)) if is_list_path(name) else table.texts(name))
    outcomes_by_text = {text: OUTCOME_BY_WORD.get(normalized_cell(text)) for text in counts}
    unknown = [text for text in counts if outcomes_by_text[text] is None]
    pass_value_count = sum(
        counts[text] for text in counts if outcomes_by_text[text] in ("pass", "fail")
    )
    if pass_value_count == 0 or pass_value_count < sum(counts[text] for text in unknown):
        return False
    return all(parse_number(normalized_cell(text)) is None for text in unknown)


def looks_like_pass_field(table: Table, name: str) -> bool:
    """Return whether a field holds pass values, and is neither prose nor a row number."""
    sample = table.sample(name)
    is_short = all(type(cell) in (str, bool, int) and len(str(cell)) < 40 for cell in sample)
    return is_short and not has_usual_name(name, "position") and holds_pass_values(table, name)


def may_be_an_answer(table: Table, name: str, roles: Roles) -> bool:
    """Return whether a field such as `correct` or `result` may hold an answer, and not a grade.

    It may if the file has either an expected answer or an output, but not both, and that field
    shares a pass value with this one. This field could then be the missing half of the pair.
    """
    answers = roles.get("expected", []) + roles.get("output", [])
    if len(answers) != 1 or not has_usual_name(name, "maybe passed"):
        return False
    if not looks_like_pass_field(table, answers[0]):
        return False
    shared = distinct_cells(table, name) & distinct_cells(table, answers[0])
    return bool(shared - {""})


def distinct_cells(table: Table, name: str) -> set[str]:
    """Return the different values of a column, each in its normalized spelling."""
    return {normalized_cell(text) for text in set(table.texts(name))}


def holds_numbers(table: Table, name: str) -> bool:
    """Return whether a sample of a field's values has only numbers. A blank field counts too."""
    return all(parse_number(cell) is not None for cell in table.sample(name))


def field_has_type(table: Table, name: str, *types: type) -> bool:
    """Return whether a sample of a field's values has one of these types."""
    return any(type(cell) in types for cell in table.sample(name))


def varies(table: Table, name: str) -> bool:
    """Return whether a field has different values in different rows."""
    cells = table.columns[name]
    return any(cell != cells[0] for cell in cells)


def usual_fields(table: Table, role: str) -> list[str]:
    """Return the fields that have a usual name for a role and are not blank, likeliest first."""
    names = [name for name in table.columns if has_usual_name(name, role) and table.sample(name)]
    return sorted(
        names, key=lambda name: (field_has_type(table, name, dict), usual_name_rank(name, role))
    )


def joined_texts(table: Table, names: list[str]) -> list[str]:
    """Return each row's text in these fields, joined by " | "."""
    return list(map(" | ".join, zip(*map(table.texts, names), strict=True)))
