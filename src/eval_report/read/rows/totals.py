"""Leaving out the rows that are totals, and no case."""

import math
import os
import re
from functools import cache, partial
from itertools import starmap

from eval_report.base.lookup import not_among
from eval_report.base.numbers import mean, number
from eval_report.base.results import ReaderNotice
from eval_report.base.rules import Settings
from eval_report.base.sentences import Text
from eval_report.base.table import Table, cell_text
from eval_report.read.files.reading import Reading
from eval_report.read.rows.cells import LABELS, numbers_of, plain_value, usual_fields, varies
from eval_report.read.rows.field_names import has_a_verdicts_name

TOTALS_NAME = re.compile(
    r"(?i)(?:[\W_]{0,4}(?:totals?|grand|sum|averages?|avg|mean|overall|all|summary|aggregate"
    r"|合计|总计|小计|汇总|平均[值分]?|均值)){1,3}[\W_]{0,4}"
)


def leave_out_totals(reading: Reading) -> None:
    """Leave out the rows of totals, with a notice. What is a case in one file is one in all."""
    found = [rows_like_totals(shard.table, reading.fields) for shard in reading.tables]
    cases = {name for rows in found for name, is_total in rows.values() if name and not is_total}
    for shard, rows in zip(reading.tables, found, strict=True):
        totals = [
            index for index, (name, is_total) in rows.items() if is_total and name not in cases
        ]
        if not totals:
            continue
        table, file = shard.table, os.path.basename(shard.source.path)
        places = [str(table.where(index)._replace(file=file)) for index in totals]
        shard.notices.append(ReaderNotice("totals_rows", "names", places, TOTALS_WERE_LEFT_OUT))
        shard.table = table.only(not_among(range(table.size), set(totals)))
        shard.where = shard.table.where
        for name in table.columns:  # a first line may hold the run's settings
            if table.values(name) and not shard.table.sample(name):
                shard.table.about[name] = min(table.values(name))


TOTALS_WERE_LEFT_OUT = Text(
    en="Rows of totals, or that name no case, were left out: {items}.",
    zh="已略过汇总行或不对应任何用例的行：{items}。",
)


def rows_like_totals(table: Table, told: Settings) -> dict[int, tuple[str, bool]]:
    """The rows that say "Total" or nothing where others name a case: that, and if it is a total."""
    naming = [name for role in ("input", "id") for name in told.get(role, [])]
    naming += [name for role in ("input", "id", "name") for name in usual_fields(table, role)]
    naming = [name for name in naming if name in table.columns and varies(table, name)]
    if not naming:
        return {}
    first = table.texts(naming[0])
    doubted = [index for index, text in enumerate(first) if not text or TOTALS_NAME.fullmatch(text)]
    if not doubted or len(doubted) == table.size:
        return {}
    cases = Cases(table.only(not_among(range(table.size), set(doubted))))
    naming += usual_fields(table, "output")[:1]
    return {index: (first[index], is_a_total(table, index, naming, cases)) for index in doubted}


class Cases:
    """What the rows that are plainly cases hold, by field. Each is worked out at most once."""

    def __init__(self, table: Table) -> None:
        self.have_any = cache(lambda name: bool(table.sample(name)))
        self.all_have = cache(lambda name: all(table.texts(name)))
        self.sum_and_mean = cache(partial(sum_and_mean, table))


def is_a_total(table: Table, index: int, naming: list[str], cases: Cases) -> bool:
    """Whether a row that is blank or says "Total" where the others name a case is no case."""
    cells = {name: cell_text(column[index]) for name, column in table.columns.items()}
    says_total = any(map(TOTALS_NAME.fullmatch, cells.values()))
    names = [cells[name] for name in naming if cells[name]]
    if says_total:  # a spreadsheet's sum may take in a column of numbered IDs
        names = [text for text in names if number(text) is None]
    if not all(map(TOTALS_NAME.fullmatch, names)):
        return False

    has_own_fields = any(text and not cases.have_any(name) for name, text in cells.items())
    if not names and (says_total or has_own_fields):
        return True
    if any(starmap(is_a_verdict, cells.items())):
        return False
    values = {name: number(plain_value(text)) for name, text in cells.items()}
    shared = {
        name: value for name, value in values.items() if value is not None and cases.have_any(name)
    }
    adds_up = any(
        math.isclose(value, figure, rel_tol=0.005, abs_tol=0.005)
        for name, value in shared.items()
        for figure in cases.sum_and_mean(name)
    )
    if not names:
        return adds_up and index in (0, table.size - 1)
    gaps = [name for name, text in cells.items() if not text and cases.all_have(name)]
    if has_own_fields and not shared:
        return True
    return adds_up or len(gaps) > 1 or any(name in naming for name in gaps)


def is_a_verdict(name: str, text: str) -> bool:
    """Whether a cell says pass or fail. A 1 or a 0 does so only under a verdict's name."""
    is_label = LABELS.get(plain_value(text)) in ("pass", "fail")
    return is_label and (number(text) is None or has_a_verdicts_name(name))


def sum_and_mean(table: Table, name: str) -> tuple[float, float]:
    values = [cell for cell in numbers_of(table, name)[0] if cell is not None]
    return sum(values), mean(values)
