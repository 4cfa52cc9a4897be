"""What the cells of a column hold: verdicts, numbers or text."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cache
from itertools import filterfalse

from eval_report.base.numbers import number, plain_number
from eval_report.base.results import Roles
from eval_report.base.score_names import GRADE_WORDS, measures_the_call, words_of
from eval_report.base.table import BLANKS, Table, cell_text, is_blank
from eval_report.read.rows.field_names import is_usual, usual_rank

LABELS = {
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
THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[,.]\d{3}")
DECIMAL = re.compile(r"(-?\d+)([.,])(\d+)")
NO_ERROR = {*BLANKS, "false", "0", "0.0", "no", "[]", "{}", "无", "否"}


def composed(text: str) -> str:
    """Text in which an accent is one character with its letter, however it was saved."""
    return unicodedata.normalize("NFC", text)


def plain_value(text: str) -> str:
    """A label or a number in one spelling: without letter case, width or a needless ".0"."""
    ragas = RAGAS_RESULT.match(text)
    text = unicodedata.normalize("NFKC", ragas[1] if ragas else text).strip().casefold()
    value = number(text.replace(",", "."))
    return text if value is None else str(plain_number(value))


def as_a_value(text: str) -> str:
    """A cell in a form that saving it from a spreadsheet does not change: 2.50 is 2.5, TRUE 1."""
    if len(text) > 30:
        return text
    decimal = DECIMAL.fullmatch(text)
    if decimal:
        return f"{decimal[1]}.{decimal[3].rstrip('0')}".removesuffix(".")
    return {"true": "1", "false": "0"}.get(text.lower(), text)


def labels_of(table: Table, name: str, pass_when: Sequence[str] = ()) -> list[str | None]:
    """Each cell as pass, fail, error or skip; None where it is none of these."""
    passing = set(map(plain_value, pass_when))
    meanings = set(map(LABELS.get, passing)) & {"pass", "fail"}  # so that 0 is false

    def label_of(text: str) -> str | None:
        value = plain_value(text)
        if value in passing or LABELS.get(value) in meanings:
            return "pass"
        if passing and LABELS.get(value) not in ("error", "skip"):
            return "error" if is_blank(value) else "fail"
        return LABELS.get(value)

    return list(map(cache(label_of), table.texts(name)))


def holds_labels(table: Table, name: str) -> bool:
    """Whether most of a field's values say pass or fail, and none is some other number."""
    counts = Counter(table.texts(name))
    words = {text: LABELS.get(plain_value(text)) for text in counts}
    others = [text for text in counts if words[text] is None]
    if any(number(plain_value(text)) is not None for text in others):
        return False
    said = sum(counts[text] for text in counts if words[text] in ("pass", "fail"))
    return said > 0 and said >= sum(counts[text] for text in others)


def is_labelled(table: Table, name: str) -> bool:
    sample = table.sample(name)
    is_short = all(type(cell) in (str, bool, int) and len(str(cell)) < 40 for cell in sample)
    return is_short and not is_usual(name, "position") and holds_labels(table, name)


def may_be_an_answer(table: Table, name: str, roles: Roles) -> bool:
    """Whether a field such as `correct` or `result` may be the gold answer, or the model's.

    It may where only one of those two was found, and that one has such values too.
    """
    answers = roles.get("expected", []) + roles.get("output", [])
    if len(answers) != 1 or not is_usual(name, "maybe passed"):
        return False
    if not is_labelled(table, answers[0]):
        return False
    own, theirs = (set(map(plain_value, set(table.texts(each)))) for each in (name, answers[0]))
    return bool(own & theirs - {""})


def holds_numbers(table: Table, name: str) -> bool:
    return all(number(cell) is not None for cell in table.sample(name))


def field_has(table: Table, name: str, *types: type) -> bool:
    return any(type(cell) in types for cell in table.sample(name))


def varies(table: Table, name: str) -> bool:
    cells = table.columns[name]
    return any(cell != cells[0] for cell in cells)


def usual_fields(table: Table, role: str) -> list[str]:
    """The fields with one of a role's usual names and any value, the likeliest first."""
    names = [name for name in table.columns if is_usual(name, role) and table.sample(name)]
    return sorted(names, key=lambda name: (field_has(table, name, dict), usual_rank(name, role)))


def joined(table: Table, names: list[str]) -> list[str]:
    return list(map(" | ".join, zip(*map(table.texts, names), strict=True)))


def could_be_a_score(table: Table, name: str, roles: Roles) -> bool:
    """Whether most of a field's values are numbers or booleans, and it is no name or position."""
    if name in roles.get("slice", []) or is_usual(name, "position") or words_of(name)[-1] == "id":
        return False
    sample = table.sample(name)
    if measures_the_call(name):  # with a unit in its cells, it is then named as unreadable
        sample = [
            re.sub(r"^[$¥]| ?(m?s|毫?秒)$", "", cell) if type(cell) is str else cell
            for cell in sample
        ]
    if table.delimiter or GRADE_WORDS.search(name.lower()):
        fitting = [cell for cell in sample if looks_like_a_number(plain_value(cell_text(cell)))]
    else:
        fitting = [cell for cell in sample if type(cell) in (int, float, bool)]
    return bool(sample) and 2 * len(fitting) >= len(sample)


def looks_like_a_number(text: str) -> bool:
    return text in ("true", "false") or bool(re.fullmatch(r"[-+.,\de ]*\d ?%?", text))


def holds_percentages(table: Table, name: str) -> bool:
    """A spreadsheet may save 0.85 as 85%. Beside plain numbers, the scale is unknown."""
    filled = filterfalse(is_blank, table.columns[name])
    marks = (
        cell for cell in filled if LABELS.get(cell_text(cell).lower()) not in ("error", "skip")
    )
    return bool(table.sample(name)) and all(cell_text(cell).endswith(("%", "％")) for cell in marks)


def numbers_with_two_readings(table: Table, texts: set[str]) -> set[str]:
    """The cells whose comma or point may as well separate thousands, as in 1,234 or 4.200."""
    with_comma = {text for text in texts if "," in text and not RAGAS_RESULT.match(text)}
    with_point = {text for text in texts if "." in text and number(text) is not None}
    if with_point and with_comma:
        return with_comma
    if table.decimal_mark == ",":
        return with_point if all(map(THOUSANDS.fullmatch, with_point)) else set()
    return set(filter(THOUSANDS.fullmatch, with_comma))


def numbers_of(table: Table, name: str) -> tuple[list[float | None], list[int]]:
    """A column's numbers, None where there is none, and the indexes of the cells that are wrong."""
    with suppress(TypeError, ValueError, OverflowError):
        values = list(map(float, table.columns[name]))
        if all(map(math.isfinite, values)) and table.decimal_mark == ".":
            return list(values), []

    texts = table.texts(name)
    distinct = set(texts)
    distinct -= numbers_with_two_readings(table, distinct)
    are_percentages = holds_percentages(table, name)
    numbers: dict[str, float | None] = {}
    for text in distinct:
        value = plain_value(text)
        if is_blank(value) or LABELS.get(value) in ("error", "skip"):
            numbers[text] = None
        elif value in LABELS:
            numbers[text] = float(LABELS[value] == "pass")
        elif number(value) is not None:
            numbers[text] = number(value)
        elif are_percentages and number(plain_value(value[:-1])) is not None:
            numbers[text] = float(Decimal(plain_value(value[:-1])) / 100)
    bad = [index for index, text in enumerate(texts) if text not in numbers]
    return list(map(numbers.get, texts)), bad
