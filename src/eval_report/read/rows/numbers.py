"""Read the numbers in a column, however a script or a spreadsheet wrote them."""

import math
import re
from contextlib import suppress
from decimal import Decimal

from eval_report.base.numbers import parse_number
from eval_report.base.results import Roles
from eval_report.base.score_names import GRADE_WORDS, measures_the_call, words_of
from eval_report.base.table import Table, cell_text, is_blank
from eval_report.read.rows.cells import OUTCOME_BY_WORD, RAGAS_RESULT, normalized_cell
from eval_report.read.rows.field_names import has_usual_name

THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[,.]\d{3}")


def could_be_a_score(table: Table, name: str, roles: Roles) -> bool:
    """Return whether at least half of a field's values are numbers or booleans.

    A slice, a row number and an ID are never scores, whatever they hold.
    """
    if (
        name in roles.get("slice", [])
        or has_usual_name(name, "position")
        or words_of(name)[-1] == "id"
    ):
        return False
    sample = table.sample(name)
    if measures_the_call(name):
        # Count "4 ms" as a number here, so that the user is told that the score is unreadable.
        sample = [
            re.sub(r"^[$¥]| ?(m?s|毫?秒)$", "", cell) if type(cell) is str else cell
            for cell in sample
        ]
    if table.delimiter or GRADE_WORDS.search(name.lower()):
        numeric = [cell for cell in sample if looks_like_a_number(normalized_cell(cell_text(cell)))]
    else:
        numeric = [cell for cell in sample if type(cell) in (int, float, bool)]
    return bool(sample) and 2 * len(numeric) >= len(sample)


def looks_like_a_number(text: str) -> bool:
    return text in ("true", "false") or bool(re.fullmatch(r"[-+.,\de ]*\d ?%?", text))


def holds_percentages(table: Table, name: str) -> bool:
    """Return whether every measured value is a percentage, as when a spreadsheet saves 0.85 as 85%.

    A column that mixes percentages and plain numbers does not count, since its scale is unknown.
    """
    texts = (cell_text(cell) for cell in table.columns[name] if not is_blank(cell))
    measured = (
        text for text in texts if OUTCOME_BY_WORD.get(text.lower()) not in ("error", "skip")
    )
    return bool(table.sample(name)) and all(text.endswith(("%", "％")) for text in measured)


def ambiguous_numbers(table: Table, texts: set[str]) -> set[str]:
    """Return the texts whose comma or point may separate thousands, as in 1,234 or 4.200."""
    with_comma = {text for text in texts if "," in text and not RAGAS_RESULT.match(text)}
    with_point = {text for text in texts if "." in text and parse_number(text) is not None}
    if with_point and with_comma:
        return with_comma
    if table.decimal_mark == ",":
        return with_point if all(map(THOUSANDS.fullmatch, with_point)) else set()
    return set(filter(THOUSANDS.fullmatch, with_comma))


def column_numbers(table: Table, name: str) -> tuple[list[float | None], list[int]]:
    """Return a column's numbers, and the indexes of the cells that cannot be read as numbers.

    A cell that is blank or unreadable, or says "error" or "skip", gives None. A pass gives 1 and a
    failure 0.
    """
    # Most columns hold only plain numbers, which need none of the work below.
    with suppress(TypeError, ValueError, OverflowError):
        values = list(map(float, table.columns[name]))
        if all(map(math.isfinite, values)) and table.decimal_mark == ".":
            return list(values), []

    texts = table.texts(name)
    distinct = set(texts)
    distinct -= ambiguous_numbers(table, distinct)
    are_percentages = holds_percentages(table, name)
    numbers: dict[str, float | None] = {}
    for text in distinct:
        value = normalized_cell(text)
        if is_blank(value) or OUTCOME_BY_WORD.get(value) in ("error", "skip"):
            numbers[text] = None
        elif value in OUTCOME_BY_WORD:
            numbers[text] = float(OUTCOME_BY_WORD[value] == "pass")
        elif parse_number(value) is not None:
            numbers[text] = parse_number(value)
        elif are_percentages and parse_number(normalized_cell(value[:-1])) is not None:
            numbers[text] = float(Decimal(normalized_cell(value[:-1])) / 100)
    bad = [index for index, text in enumerate(texts) if text not in numbers]
    return list(map(numbers.get, texts)), bad
