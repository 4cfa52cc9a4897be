"""Read a CSV file into a table."""

from collections import Counter
from contextlib import suppress
from functools import partial
from itertools import chain, filterfalse, islice, pairwise
from typing import Any

from eval_report.base.encoding import text_stream
from eval_report.base.errors import InputError, Locate, Where, at_lines
from eval_report.base.lookup import not_among
from eval_report.base.numbers import parse_number
from eval_report.base.sentences import Text
from eval_report.base.size_limits import MAX_BYTES, MAX_FIELDS, TOO_MANY_FIELDS
from eval_report.base.table import MissingCell, OverflowCell, Table
from eval_report.read.files.load import CODE_FENCE, FILE_IS_FENCED, Document
from eval_report.read.rows.cells import DECIMAL, OUTCOME_BY_WORD
from eval_report.read.rows.field_names import USUAL_NAMES, has_usual_name
from eval_report.read.rows.numbers import THOUSANDS


def csv_table(document: Document) -> Table:
    """Read a file whose cells are separated by tabs, semicolons or commas.

    Empty rows are skipped. So are the lines above the header, though any that hold a key and a
    value are kept in `Table.about`.
    """
    import csv

    data, file = document.top, document.source.path
    csv.field_size_limit(MAX_BYTES)
    delimiter = max("\t;,", key=partial(count_regular_rows, data))
    parser = csv.reader(text_stream(data), delimiter=delimiter, skipinitialspace=True, strict=True)
    records, lines, line = [], [], 1
    try:
        for record in parser:
            if record and (record[0].strip() or "".join(record).strip()):
                records.append(record)
                lines.append(line)
            line = parser.line_num + 1
    except csv.Error as error:
        if CODE_FENCE.search("\n".join(record[0] for record in records[:20])):
            raise InputError(FILE_IS_FENCED()) from None
        raise InputError(CSV_IS_INVALID(detail=str(error)), Where(line=line)) from None

    start = header_index(records[:20])
    about = {record[0].strip(" :："): record[1].strip() for record in records[:start] if record[1:]}
    header, records, lines = records[start], records[start + 1 :], lines[start + 1 :]
    if header in records:  # runs were appended to one file
        kept = [index for index, record in enumerate(records) if record != header]
        records, lines = [records[index] for index in kept], [lines[index] for index in kept]
    where = at_lines(file, lines)
    titles = [header[0].removeprefix("# "), *header[1:]]
    return Table(
        columns=csv_columns(titles, records, where),
        size=len(records),
        where=where,
        delimiter=delimiter,
        decimal_mark=decimal_mark(records[:200], delimiter),
        about=about,
    )


CSV_IS_INVALID = Text(
    en="The row that starts here is not valid CSV: {detail}.\n"
    "Close its quotes, and double any quote inside a cell. If the file was cut short, generate it "
    "again.",
    zh="从这里开始的一行不是合法的 CSV：{detail}。\n"
    "请补全引号，单元格内的引号要写两次；如果文件被截断，请重新生成。",
)


def decimal_mark(records: list[list[str]], delimiter: str) -> str:
    """Return the file's decimal mark, judging by the numbers that can be read in only one way.

    If there are none, a file that is separated by semicolons is taken to have decimal commas.
    """
    unambiguous = filterfalse(THOUSANDS.fullmatch, chain.from_iterable(records))
    separators = {found[2] for found in map(DECIMAL.fullmatch, unambiguous) if found}
    has_commas = "," in separators or (delimiter == ";" and not separators)
    return "," if has_commas and delimiter != "," else "."


def count_regular_rows(data: bytes, delimiter: str) -> int:
    """Return how many of the first rows a delimiter splits into the same number of cells."""
    import csv

    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        parser = csv.reader(text_stream(data), delimiter=delimiter, skipinitialspace=True)
        widths.update(len(record) for record in islice(parser, 20) if len(record) > 1)
    return max(widths.values(), default=0)


def header_index(records: list[list[str]]) -> int:
    """Return the index of the header, which may be below a title, a comment or some settings."""
    filled = [sum(bool(cell.strip()) for cell in record) for record in records]
    usual_width = Counter(map(len, records)).most_common(1)[0][0] if records else 0
    # One title may be empty, since pandas gives its index column none.
    min_filled = max(2, min(max(filled, default=0), usual_width) - 1)
    wide_enough = [index for index, count in enumerate(filled) if count >= min_filled]
    # A comment is tried last. It may still be the header, as in the files that NumPy writes.
    wide_enough.sort(key=lambda index: records[index][0].startswith("# "))

    uses = Counter(chain.from_iterable(set(map(tuple, records))))  # count a repeated header once
    pass_values = {cell for cell in uses if uses[cell] > 1 and cell.lower() in OUTCOME_BY_WORD}

    start = wide_enough[0] if wide_enough else len(records)
    for index in wide_enough[1:]:
        if is_a_likelier_header(records[index], records[start], pass_values):
            start = index
    if any(CODE_FENCE.match(record[0]) for record in records[:start]):
        raise InputError(FILE_IS_FENCED())
    if not wide_enough or "\0" in records[0][0]:
        raise InputError(TEXT_IS_NO_TABLE())
    return start


TEXT_IS_NO_TABLE = Text(
    en="The file is in no known format: it is not JSON or XML, and has no header of two columns or "
    "more.\n"
    "Save it as CSV in UTF-8, with a header row. Separate the cells with commas, semicolons or "
    "tabs.",
    zh="无法识别文件格式：既不是 JSON 或 XML，也没有至少两列的表头。\n"
    "请另存为带表头的 UTF-8 CSV，用逗号、分号或制表符分隔。",
)


def is_a_likelier_header(later: list[str], earlier: list[str], pass_values: set[str]) -> bool:
    """Return whether a row is more likely to be the header than one above it.

    A row of data may hold a usual field name by chance, so the later row must be wider, or have two
    more such names. `pass_values` are the words such as "pass" that recur as values, and so do not
    count as names.
    """

    def usual_names(record: list[str]) -> int:
        names = [
            cell.removeprefix("# ") for cell in not_among(record, pass_values) if 0 < len(cell) < 40
        ]
        return sum(has_usual_name(name, *USUAL_NAMES) for name in names)

    def width(record: list[str]) -> int:
        return max(index for index, cell in enumerate(record) if cell.strip())

    if any(parse_number(cell) is not None or cell.lower() in ("true", "false") for cell in later):
        return False
    if width(later) > width(earlier):
        return usual_names(later) >= max(usual_names(earlier), 1)
    return pass_values.isdisjoint(later) and usual_names(later) >= usual_names(earlier) + 2


def csv_columns(header: list[str], records: list[list[str]], where: Locate) -> dict[str, list[Any]]:
    """Return the cells by column. A column with no title gets the name that pandas gives it."""
    if len(header) > MAX_FIELDS:
        raise InputError(TOO_MANY_FIELDS(limit=MAX_FIELDS))
    records = records_of_width(records, len(header), where)
    cells_by_field: dict[str, list[Any]] = {}
    for index, title in enumerate(header):
        cells = [record[index] for record in records]
        name = title.strip() or f"Unnamed: {index}"
        if not title.strip() and name in header:  # pandas read its own file, and saved it again
            continue
        if name in cells_by_field:
            raise InputError(COLUMN_APPEARS_TWICE(name=name))
        if title.strip() or any(cells):
            cells_by_field[name] = cells
    return cells_by_field


COLUMN_APPEARS_TWICE = Text(
    en="The header has the column {name} twice.\nRename one of them.",
    zh="表头中出现了两列 {name}。\n请给其中一列改名。",
)


def records_of_width(records: list[list[str]], width: int, where: Locate) -> list[list[str]]:
    """Return the rows, each cut or padded to the header's width.

    A row with a value beyond the header, as from an unquoted comma, is refused. Otherwise the cells
    that cannot be trusted are marked, which matters only if they are used. None can be trusted in a
    row that is wider than others. If all rows are equally wide, each may just end in a delimiter.
    """
    errors = InputError()
    is_ragged = len(set(map(len, records))) > 1
    resized = list(records)
    for index, record in enumerate(records):
        if len(record) < width:
            resized[index] = record + [MissingCell()] * (width - len(record))
        elif len(record) > width:
            if "".join(record[width:]).strip():
                errors.add(ROW_IS_TOO_LONG(n=len(record), width=width), where(index))
            resized[index] = record[:width]
            for place, (cell, following) in enumerate(pairwise(record[: width + 1])):
                may_be_split = cell.lstrip("-").isdecimal() and parse_number(following) is not None
                may_have_moved = len(records) == 1 and says_pass_or_fail_in_words(following)
                if is_ragged or may_be_split or (may_have_moved and place > 1):
                    resized[index][place] = OverflowCell(cell)
    errors.raise_if_any()
    return resized


ROW_IS_TOO_LONG = Text(
    en="The row has {n} cells, but the header has {width}.\n"
    "Put quotes around any cell that holds the separator.",
    zh="这一行有 {n} 个单元格，而表头只有 {width} 列。\n含有分隔符的单元格请加上引号。",
)


def says_pass_or_fail_in_words(cell: str) -> bool:
    return parse_number(cell) is None and OUTCOME_BY_WORD.get(cell.strip().lower()) in (
        "pass",
        "fail",
    )


def refuse_misaligned_cells(table: Table, name: str) -> None:
    """Refuse a CSV file if a row that is too short or too long may have damaged this field."""
    if not table.delimiter:
        return
    kinds = list(map(type, table.columns[name]))
    if MissingCell in kinds:
        raise InputError(ROW_IS_TOO_SHORT(), table.cell_place(kinds.index(MissingCell), name))
    if OverflowCell in kinds:
        raise InputError(CELL_MAY_BE_SPLIT(), table.cell_place(kinds.index(OverflowCell), name))


ROW_IS_TOO_SHORT = Text(
    en="The row ends before this field.\n"
    "Check that the file is not cut short, and that a cell with a line break is in quotes.",
    zh="这一行在该字段之前就结束了。\n请确认文件没有被截断，且含换行的单元格加了引号。",
)
CELL_MAY_BE_SPLIT = Text(
    en="The row has more cells than the header, so a separator may have split or moved this "
    "value.\n"
    "Put quotes around any cell that holds the separator, or remove the one that ends the row.",
    zh="这一行的单元格比表头多，该值可能被分隔符拆开或挤错了列。\n"
    "含有分隔符的单元格请加上引号，或删除行尾多余的分隔符。",
)
