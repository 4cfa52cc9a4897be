"""Read the scores of each row."""

from collections.abc import Collection

from eval_report.base.errors import InputError
from eval_report.base.lookup import not_among
from eval_report.base.results import ReaderNotice, Roles
from eval_report.base.sentences import Text
from eval_report.base.table import Table
from eval_report.read.files.reading import Reading
from eval_report.read.rows.field_names import fields_with_roles
from eval_report.read.rows.from_csv import refuse_misaligned_cells
from eval_report.read.rows.numbers import column_numbers, could_be_a_score


def score_columns(
    table: Table, roles: Roles, reading: Reading, excused: Collection[int] = ()
) -> tuple[dict[str, list[float | None]], list[ReaderNotice]]:
    """Return the values of each score by its name, and a notice if any score was left out.

    The scores are the fields that the user lists, or else all the numeric fields with no other
    role. A cell that is not a number is refused if the rules or the flags name its score. Otherwise
    that score is left out. In an `excused` row, such a cell is just not measured.
    """
    used = {*reading.used_scores, *reading.fields.get("scores", [])}
    ignored = reading.fields.get("ignore", [])
    if ignored_and_used := used.intersection(ignored):
        raise InputError(IGNORED_FIELD_IS_USED(name=min(ignored_and_used)))
    taken = {*fields_with_roles(roles, but=["slice"]), *ignored, *reading.fields.get("grader", [])}
    may_guess = "scores" not in reading.fields
    names = [
        name
        for name in table.columns
        if name in used
        or (may_guess and name not in taken and could_be_a_score(table, name, roles))
    ]

    scores, unreadable, errors = {}, [], InputError()
    for name in names:
        values, bad_rows = column_numbers(table, name)
        bad_rows = not_among(bad_rows, excused)
        if not bad_rows:
            scores[name] = values
        elif name not in used:
            unreadable.append(name)
        if name in used:
            refuse_misaligned_cells(table, name)
            for index in bad_rows:
                says = VALUE_IS_NO_NUMBER(found=table.texts(name)[index])
                errors.add(says, table.cell_place(index, name))
    errors.raise_if_any()
    if unreadable:
        return scores, [
            ReaderNotice("unreadable_scores", "names", unreadable, SCORES_WERE_LEFT_OUT)
        ]
    return scores, []


IGNORED_FIELD_IS_USED = Text(
    en="{name} is both ignored and used as a score.\nTake it out of `ignore`.",
    zh="{name} 既被忽略，又被用作分数。\n请把它从 `ignore` 中去掉。",
)
VALUE_IS_NO_NUMBER = Text(
    en="{found} is not a plain, finite number.\n"
    "Write it with no unit and no thousands separator, or leave it blank if it was not "
    "measured.",
    zh="{found} 不是有效的数值。\n请去掉单位和千位分隔符；未测得的值请留空。",
)
SCORES_WERE_LEFT_OUT = Text(
    en="These fields are not taken as scores, since some of their values are not plain numbers: "
    "{items}.",
    zh="这些字段含有非数值的内容，未作为分数读取：{items}。",
)


def scores_by_row(
    values_by_score: dict[str, list[float | None]], size: int
) -> list[dict[str, float]]:
    """Return each row's scores, leaving out those that were not measured."""
    rows: list[dict[str, float]] = [{} for _ in range(size)]
    for name, values in values_by_score.items():
        for scores, value in zip(rows, values, strict=True):
            if value is not None:
                scores[name] = value
    return rows
