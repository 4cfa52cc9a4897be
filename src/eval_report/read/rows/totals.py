"""Recognize totals, such as a spreadsheet's last row, so that they are not taken for cases."""

import math
import os
import re
from functools import cache, partial
from itertools import starmap

from eval_report.base.lookup import not_among
from eval_report.base.numbers import mean, parse_number
from eval_report.base.results import ReaderNotice
from eval_report.base.rules import Settings
from eval_report.base.sentences import Text
from eval_report.base.table import Table, cell_text
from eval_report.read.files.reading import Reading
from eval_report.read.rows.cells import OUTCOME_BY_WORD, normalized_cell, usual_fields, varies
from eval_report.read.rows.field_names import has_usual_name, named_like_pass_field, plain_name
from eval_report.read.rows.numbers import column_numbers

TOTALS_NAME = re.compile(
    r"(?i)(?:[\W_]{0,4}(?:totals?|grand|sum|averages?|avg|mean|overall|all|summary|aggregate"
    r"|合计|总计|小计|汇总|平均[值分]?|均值)){1,3}[\W_]{0,4}"
)


def leave_out_totals(reading: Reading) -> None:
    """Remove the rows of totals from every table, and add a notice that lists them.

    A name that is a case in any file is a case in all of them, so that it can still be paired.
    """
    found = [rows_like_totals(shard.table, reading.fields) for shard in reading.tables]
    cases = {name for rows in found for name, is_total in rows.values() if name and not is_total}
    for shard, rows in zip(reading.tables, found, strict=True):
        left_out = [
            index for index, (name, is_total) in rows.items() if is_total and name not in cases
        ]
        if not left_out:
            continue
        table, file = shard.table, os.path.basename(shard.source.path)
        places = [str(table.where(index)._replace(file=file)) for index in left_out]
        shard.shown.notices.append(
            ReaderNotice("totals_rows", "names", places, TOTALS_WERE_LEFT_OUT)
        )
        shard.table = table.only(not_among(range(table.size), set(left_out)))
        shard.where = shard.table.where
        for name in table.columns:  # a first line may hold the run's settings
            if table.values(name) and not shard.table.sample(name):
                shard.table.about[name] = min(table.values(name))


TOTALS_WERE_LEFT_OUT = Text(
    en="Rows of totals, or that name no case, were left out: {items}.",
    zh="已略过汇总行或不对应任何用例的行：{items}。",
)


def rows_like_totals(table: Table, fields: Settings) -> dict[int, tuple[str, bool]]:
    """Find the rows that are blank or say "Total" in the field that names the other rows.

    Return, by the index of each, its text in that field and whether it really is a total.
    """
    naming = [name for role in ("input", "id") for name in fields.get(role, [])]
    naming += [name for role in ("input", "id", "name") for name in usual_fields(table, role)]
    naming = [name for name in naming if name in table.columns and varies(table, name)]
    if not naming:
        return {}
    first = table.texts(naming[0])
    suspected = [
        index for index, text in enumerate(first) if not text or TOTALS_NAME.fullmatch(text)
    ]
    if not suspected or len(suspected) == table.size:
        return {}
    cases = CaseColumns(table.only(not_among(range(table.size), set(suspected))))
    naming += usual_fields(table, "output")[:1]
    return {index: (first[index], is_a_total(table, index, naming, cases)) for index in suspected}


class CaseColumns:
    """Facts about each field of the rows that are certainly cases. Each is computed only once."""

    def __init__(self, table: Table) -> None:
        self.have_any = cache(lambda name: bool(table.sample(name)))
        self.all_have = cache(lambda name: all(table.texts(name)))
        self.sum_and_mean = cache(partial(sum_and_mean, table))


def is_a_total(table: Table, index: int, naming: list[str], cases: CaseColumns) -> bool:
    """Return whether a row that is blank or says "Total" where others name a case is a total.

    A case may well be called "sum" or have an empty input, so more evidence is needed: the row has
    fields that no case has, or lacks some that all have, or holds a column's sum or mean. A row
    that says pass or fail is otherwise a case.
    """
    cells = {name: cell_text(column[index]) for name, column in table.columns.items()}
    says_total = any(map(TOTALS_NAME.fullmatch, cells.values()))
    names = [cells[name] for name in naming if cells[name]]
    if says_total:  # a spreadsheet's sum may take in a column of numbered IDs
        names = [text for text in names if parse_number(text) is None]
    if not all(map(TOTALS_NAME.fullmatch, names)):
        return False

    has_extra_fields = any(text and not cases.have_any(name) for name, text in cells.items())
    if not names and (says_total or has_extra_fields):
        return True
    if any(starmap(says_pass_or_fail, cells.items())):
        return False
    values = {name: parse_number(normalized_cell(text)) for name, text in cells.items()}
    shared = {
        name: value for name, value in values.items() if value is not None and cases.have_any(name)
    }
    adds_up = any(
        math.isclose(value, aggregate, rel_tol=0.005, abs_tol=0.005)
        for name, value in shared.items()
        for aggregate in cases.sum_and_mean(name)
    )
    if not names:
        return adds_up and index in (0, table.size - 1)
    gaps = [name for name, text in cells.items() if not text and cases.all_have(name)]
    if has_extra_fields and not shared:
        return True
    return adds_up or len(gaps) > 1 or any(name in naming for name in gaps)


def says_pass_or_fail(name: str, text: str) -> bool:
    """Return whether a cell says pass or fail. 1 and 0 do so only under a pass field's name."""
    is_pass_value = OUTCOME_BY_WORD.get(normalized_cell(text)) in ("pass", "fail")
    return is_pass_value and (parse_number(text) is None or named_like_pass_field(name))


def sum_and_mean(table: Table, name: str) -> tuple[float, float]:
    values = [cell for cell in column_numbers(table, name)[0] if cell is not None]
    return sum(values), mean(values)


def holds_only_totals(table: Table) -> bool:
    """Return whether a table seems to have a row for each metric or slice, and none for a case.

    This is only a guess, so it is used only to explain a refusal.
    """
    names = set(map(plain_name, table.columns))
    if any(has_usual_name(name, "input", "output") for name in names):
        return False
    has_rates = names & {"n", "count", "total"} and names & {"accuracy", "passrate", "mean"}
    return bool(has_rates or names & {"metric", "指标"})


FILE_HAS_NO_ROWS = Text(
    en="The file has only totals or settings, and no result for each case. Its fields are "
    "{names}.\n"
    "Pass a file with a row for each case. If this file does have such rows, give their path with "
    "{flag}.",
    zh="文件里只有汇总数据或配置，没有逐条用例的结果。其中的字段：{names}。\n"
    "请传入每个用例一行的文件；如果本文件里有，请用 {flag} 指出位置。",
)
