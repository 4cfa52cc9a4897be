"""Reading the scores of each row."""

from eval_report.base.errors import InputError
from eval_report.base.results import ReaderNotice, Roles
from eval_report.base.sentences import Text
from eval_report.base.table import Table
from eval_report.read.files.reading import Reading
from eval_report.read.rows.cells import could_be_a_score, numbers_of
from eval_report.read.rows.field_names import fields_in
from eval_report.read.rows.verdicts import refuse_misplaced


def score_columns(
    table: Table, roles: Roles, reading: Reading, notices: list[ReaderNotice]
) -> dict[str, list[float | None]]:
    """The scores by name: the fields that the user lists, or else all the others with numbers.

    A cell that is no number is refused if anything depends on its score. Otherwise that score is
    left out, with a notice.
    """
    used = {*reading.used_scores, *reading.fields.get("scores", [])}
    taken = fields_in(roles, but=["slice"])
    taken |= {*reading.fields.get("ignore", []), *reading.fields.get("grader", [])}
    for name in used.intersection(reading.fields.get("ignore", [])):
        raise InputError(IGNORED_FIELD_IS_USED(name=name))
    names = [name for name in table.columns if name in used]
    if "scores" not in reading.fields:
        names = [
            name
            for name in table.columns
            if name in used or (name not in taken and could_be_a_score(table, name, roles))
        ]

    scores, unreadable, errors = {}, [], InputError()
    for name in names:
        values, bad = numbers_of(table, name)
        if not bad:
            scores[name] = values
        elif name not in used:
            unreadable.append(name)
        if name in used:
            refuse_misplaced(table, name)
            for index in bad:
                says = VALUE_IS_NO_NUMBER(found=table.texts(name)[index])
                errors.add(says, table.cell_place(index, name))
    errors.raise_if_any()
    if unreadable:
        notices.append(ReaderNotice("unreadable_scores", "names", unreadable, SCORES_WERE_LEFT_OUT))
    return scores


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


def scores_by_row(columns: dict[str, list[float | None]], size: int) -> list[dict[str, float]]:
    rows: list[dict[str, float]] = [{} for _ in range(size)]
    for name, values in columns.items():
        for scores, value in zip(rows, values, strict=True):
            if value is not None:
                scores[name] = value
    return rows
