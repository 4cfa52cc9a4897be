"""Reading a suite from a CSV file, as a spreadsheet saves it."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from eval_report.base.errors import InputError, Locate, Where, convert_rows
from eval_report.base.hashing import readable_name
from eval_report.base.results import Case
from eval_report.base.sentences import Text
from eval_report.base.table import OverflowCell, Table
from eval_report.read.files.ids import checked_ids
from eval_report.read.files.load import FILE_IS_EMPTY, Document
from eval_report.read.rows.cells import normalized_cell, to_nfc
from eval_report.read.rows.field_names import USUAL_NAMES, plain_name
from eval_report.read.rows.from_csv import csv_table
from eval_report.read.rows.slices import split_tags

# The names of each field's column, the likeliest first. Users' suites rely on them and their order.
SUITE_COLUMN_NAMES = {
    "id": f"id {USUAL_NAMES['id']}".split(),
    "prompt": f"prompt {USUAL_NAMES['input']} {USUAL_NAMES['prompt']}".split(),
    "expected": f"{USUAL_NAMES['expected']} answer 答案 正确答案 应包含".split(),
    "forbidden": ["forbidden", "不应包含"],
    "critical": ["critical", "iscritical", "是否关键", "关键用例", "关键"],
    "check": ["check", "检查方式"],
    "slice": USUAL_NAMES["slice"].split(),
}


def read_csv_cases(document: Document) -> tuple[list[Case], Locate]:
    """Return a case for each row, and the rows' places."""
    table = csv_table(document)
    if not table.size:
        raise InputError(FILE_IS_EMPTY())
    columns = {field: columns_for(field, table) for field in SUITE_COLUMN_NAMES}
    used = {name for names in columns.values() for name in names}
    others = [name for name in table.columns if name not in used]
    refuse_misspelt_columns(others, columns)
    if not columns["id"] and not columns["prompt"]:
        raise InputError(SUITE_HAS_NO_QUESTIONS(names=list(table.columns)))

    read_row = partial(case_in_row, table, columns | {"metadata": others})
    cases = convert_rows(read_row, range(table.size), table.where)
    naming = columns["id"] or columns["prompt"]
    checked_ids([case.id for case in cases], table.where, path=naming[0])
    return cases, table.where


SUITE_HAS_NO_QUESTIONS = Text(
    en="The suite has no column of questions or IDs. Its columns are {names}.\n"
    "Name the columns in the first row, such as `question` and `answer`.",
    zh="用例集中没有问题列或 ID 列。现有的列：{names}。\n请在第一行写上列名，如 `问题` 和 `答案`。",
)


def plain_column_name(name: str) -> str:
    """Return a column's name in its plain spelling, and without a remark such as "(yes/no)"."""
    return re.sub(r"\(.*\)$", "", plain_name(name)).strip("*:")


def columns_for(field: str, table: Table) -> list[str]:
    """Return the column with a field's likeliest name, if any. Slices may have several columns."""
    usual = SUITE_COLUMN_NAMES[field]
    found = [name for name in table.columns if plain_column_name(name) in usual]
    found.sort(key=lambda name: usual.index(plain_column_name(name)))
    return found if field == "slice" else found[:1]


def refuse_misspelt_columns(others: list[str], columns: dict[str, list[str]]) -> None:
    """Refuse a column such as `critcal`, which as metadata would turn a rule off unseen."""
    import difflib

    fields = [field for field in ("prompt", "expected", "check", "slice") if not columns[field]]
    usual = [
        name for field in ("critical", "forbidden", *fields) for name in SUITE_COLUMN_NAMES[field]
    ]
    errors = InputError()
    for name in others:
        plain = plain_column_name(name)
        # Many words are a letter away from a short name, as 关键词 is from 关键.
        known = [each for each in usual if len(each) >= 4 or each == plain]
        cutoff = 0.8 if plain.isascii() else 0.75  # one wrong character in four
        alike = difflib.get_close_matches(plain, known, n=1, cutoff=cutoff)
        alike += [meant for meant, words in REWORDED_COLUMNS.items() if re.search(words, plain)]
        if alike:
            errors.add(COLUMN_IS_A_NEAR_MISS(name=name, nearest=alike[0]))
    errors.raise_if_any()


# The two columns whose loss would let a wrong answer pass, as people may reword them.
REWORDED_COLUMNS = {
    "critical": r"critical",
    "是否关键": r"是否.*关键|关键(问题|题|项)",
    "forbidden": r"forbid|not(contain|include)",
    "不应包含": r"[不禁].*(包含|出现)",
}


COLUMN_IS_A_NEAR_MISS = Text(
    en="The column {name} would have no effect. Did you mean {nearest}?\n"
    "If so, rename it, and keep only one column of that name. If not, give it a clearly different "
    "name.",
    zh="{name} 这一列不会起作用。是不是想写 {nearest}？\n"
    "如果是，请改成这个列名，且只保留一列；如果不是，请换一个不易混淆的列名。",
)


def case_in_row(table: Table, columns: dict[str, list[str]], index: int) -> Case:
    """Return the case in one row. With no column of IDs, its question is its ID."""

    def cell(name: str) -> str:
        if isinstance(table.columns[name][index], OverflowCell):
            raise InputError(CELL_WAS_SPLIT(), Where(path=name))
        return to_nfc(table.texts(name)[index]).replace("\u00a0", " ")  # a no-break space

    def value_of(field: str, read: Callable[[str], Any] = str) -> Any:
        """Return a field's value, or None if its cell is blank or it has no column."""
        errors = InputError()
        for name in filter(cell, columns[field]):
            with errors.gathering(Where(path=name)):
                return read(cell(name))
        errors.raise_if_any()
        return None

    case_id = value_of("id") if columns["id"] else value_of("prompt", readable_name)
    slices = [tag for name in columns["slice"] for tag in split_tags(name, cell(name))]
    return Case(
        id=case_id or "",
        slice=slices[0] if slices else None,
        tags=slices[1:],
        critical=bool(value_of("critical", read_yes_or_no)),
        prompt=value_of("prompt"),
        expected=value_of("expected"),  # still text, since only eval-run knows the check
        check=value_of("check", str.lower),
        forbidden=value_of("forbidden", read_forbidden),
        metadata={name: cell(name) for name in columns["metadata"]} or None,
    )


CELL_WAS_SPLIT = Text(
    en="The row has more cells than the header, so this one may have been cut at a comma.\n"
    "Put quotes around any cell that holds the separator.",
    zh="这一行的单元格比表头多，这个单元格可能在逗号处被拆开了。\n含有分隔符的单元格请加上引号。",
)


def read_yes_or_no(cell: str) -> bool:
    word = normalized_cell(cell)
    if word in ("yes", "y", "true", "1", "是", "√", "✓"):
        return True
    if word in ("no", "n", "false", "0", "否", "不是", "-"):
        return False
    raise InputError(CELL_IS_NOT_YES_OR_NO(found=cell))


CELL_IS_NOT_YES_OR_NO = Text(
    en="{found} does not say whether the case is critical.\n"
    "Write `yes` or `no`. A blank cell means no.",
    zh="无法从 {found} 判断是否为关键用例。\n请填 `是` 或 `否`，留空视为否。",
)

# The marks with which people list things. A comma within a number is not one.
LISTING_MARK = re.compile(r"[、，;；|｜]|,(?!\d{3})|(?<=[一-鿿]) ?/")


def read_forbidden(cell: str) -> str | list[str]:
    """Return a cell's forbidden texts. Refuse what may be a list: as one text, it forbids none."""
    if not LIST_OF_TEXTS.match(cell) and LISTING_MARK.search(cell):
        raise InputError(CELL_MAY_BE_A_LIST(found=cell))
    return texts_in_cell(cell)


CELL_MAY_BE_A_LIST = Text(
    en="{found} could be one text or several.\n"
    "Put each text on its own line in the cell (Alt+Enter in Excel). If the punctuation is part "
    'of one text, write a JSON list, such as `["Yes, you can"]`.',
    zh="无法判断 {found} 是一段文本还是多段。\n"
    "请在单元格内每行写一段（Excel 中按 Alt+Enter 换行）。如果文本本身带这类标点，请写成 JSON "
    '列表，如 `["是的，可以"]`。',
)

LIST_OF_TEXTS = re.compile(r"""[\[【［]\s*["'“‘]""")  # how it starts, even with the wrong marks


def texts_in_cell(cell: str) -> str | list[str]:
    """Return a cell's text, or its texts if it has several lines or is a JSON list of them."""
    if LIST_OF_TEXTS.match(cell):
        with suppress(ValueError):
            return list(json.loads(cell))
        raise InputError(CELL_IS_NOT_JSON(found=cell))
    lines = [line.strip() for line in cell.split("\n") if line.strip()]
    return lines if len(lines) > 1 else cell


CELL_IS_NOT_JSON = Text(
    en="{found} is not valid JSON.\nUse straight double quotes, and plain commas and brackets.",
    zh="{found} 不是合法的 JSON。\nJSON 只能用半角双引号、半角逗号和半角括号。",
)
