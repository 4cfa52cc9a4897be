"""Reading a CSV file into a table."""

from collections import Counter
from contextlib import suppress
from functools import partial
from itertools import chain, filterfalse, islice, pairwise
from typing import Any

from eval_report.base.encoding import text_stream
from eval_report.base.errors import InputError, Locate, Where, at_lines
from eval_report.base.lookup import not_among
from eval_report.base.numbers import number
from eval_report.base.sentences import Text
from eval_report.base.size_limits import MAX_BYTES, MAX_FIELDS, TOO_MANY_FIELDS
from eval_report.base.table import CutOff, Split, Table
from eval_report.read.files.load import CODE_FENCE, FILE_IS_FENCED, Document
from eval_report.read.rows.cells import DECIMAL, LABELS, THOUSANDS
from eval_report.read.rows.field_names import USUAL_NAMES, is_usual


def csv_table(document: Document) -> Table:
    """A table split by tabs, semicolons or commas. Titles and empty rows are passed over."""
    import csv

    data, file = document.top, document.source.path
    csv.field_size_limit(MAX_BYTES)
    delimiter = max("\t;,", key=partial(regularity, data))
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
    columns = csv_columns([header[0].removeprefix("# "), *header[1:]], records, where)
    return Table(
        columns=columns,
        size=len(records),
        where=where,
        delimiter=delimiter,
        decimal_mark=decimal_mark(records[:200], delimiter),
        about=about,
    )


CSV_IS_INVALID = Text(
    en="The row that starts here is not valid CSV: {detail}.\n"
    "Close its quotes, and double any quote inside a cell. Or write the file again, if it was "
    "cut short.",
    zh="从这里开始的一行不是合法的 CSV：{detail}。\n"
    "请补全引号，单元格内的引号要写两次；如果文件被截断，请重新生成。",
)


def decimal_mark(records: list[list[str]], delimiter: str) -> str:
    """The mark of the numbers that can be read in one way only. Semicolons suggest the comma."""
    plain = filterfalse(THOUSANDS.fullmatch, chain.from_iterable(records))
    marks = {found[2] for found in map(DECIMAL.fullmatch, plain) if found}
    has_commas = "," in marks or (delimiter == ";" and not marks)
    return "," if has_commas and delimiter != "," else "."


def regularity(data: bytes, delimiter: str) -> int:
    """How many of the first rows a delimiter splits into one and the same number of cells."""
    import csv

    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        parser = csv.reader(text_stream(data), delimiter=delimiter, skipinitialspace=True)
        widths.update(len(record) for record in islice(parser, 20) if len(record) > 1)
    return max(widths.values(), default=0)


def header_index(records: list[list[str]]) -> int:
    """Where the header is among the first rows, below any title, comment or list of settings."""
    filled = [sum(bool(cell.strip()) for cell in record) for record in records]
    usual_width = Counter(map(len, records)).most_common(1)[0][0] if records else 0
    least = max(2, min(max(filled, default=0), usual_width) - 1)  # an index column has no name
    full = [index for index, count in enumerate(filled) if count >= least]
    full.sort(key=lambda index: records[index][0].startswith("# "))  # NumPy's header is a comment

    uses = Counter(chain.from_iterable(set(map(tuple, records))))  # a header may come again
    verdicts = {cell for cell in uses if uses[cell] > 1 and cell.lower() in LABELS}

    start = full[0] if full else len(records)
    for index in full[1:]:
        if is_a_likelier_header(records[index], records[start], verdicts):
            start = index
    if any(CODE_FENCE.match(record[0]) for record in records[:start]):
        raise InputError(FILE_IS_FENCED())
    if not full or "\0" in records[0][0]:
        raise InputError(TEXT_IS_NO_TABLE())
    return start


TEXT_IS_NO_TABLE = Text(
    en="The file is in no known format: it is not JSON or XML, and has no header of two columns "
    "or more.\n"
    "Save it as CSV in UTF-8, with a header, split by commas, semicolons or tabs.",
    zh="无法识别文件格式：既不是 JSON 或 XML，也没有至少两列的表头。\n"
    "请另存为带表头的 UTF-8 CSV，用逗号、分号或制表符分隔。",
)


def is_a_likelier_header(later: list[str], earlier: list[str], verdicts: set[str]) -> bool:
    """Whether a row is the header rather than one above it. A case may hold one usual name too.

    `verdicts` are the labels that recur, such as "pass", which are values and no names.
    """

    def usual_names(record: list[str]) -> int:
        names = [
            cell.removeprefix("# ") for cell in not_among(record, verdicts) if 0 < len(cell) < 40
        ]
        return sum(is_usual(name, *USUAL_NAMES) for name in names)

    def width(record: list[str]) -> int:
        return max(index for index, cell in enumerate(record) if cell.strip())

    if any(number(cell) is not None or cell.lower() in ("true", "false") for cell in later):
        return False
    if width(later) > width(earlier):
        return usual_names(later) >= max(usual_names(earlier), 1)
    return verdicts.isdisjoint(later) and usual_names(later) >= usual_names(earlier) + 2


def csv_columns(header: list[str], records: list[list[str]], where: Locate) -> dict[str, list[Any]]:
    """The cells by column. A row with too many, as from an unquoted comma, is refused."""
    width = len(header)
    if width > MAX_FIELDS:
        raise InputError(TOO_MANY_FIELDS(limit=MAX_FIELDS))
    errors, is_ragged = InputError(), len(set(map(len, records))) > 1
    for index, record in enumerate(records):
        if len(record) == width:
            continue
        if "".join(record[width:]).strip():
            errors.add(ROW_IS_TOO_LONG(n=len(record), width=width), where(index))
        for place, (cell, following) in enumerate(pairwise(record) if record[width:] else ()):
            if number(following) is not None and (is_ragged or cell.lstrip("-").isdecimal()):
                record[place] = Split(cell)
        records[index] = record[:width] + [CutOff()] * (width - len(record))
    errors.raise_if_any()

    columns: dict[str, list[Any]] = {}
    for index, title in enumerate(header):
        cells = [record[index] for record in records]
        name = title.strip() or f"Unnamed: {index}"
        if not title.strip() and name in header:  # pandas read its own file, and saved it again
            continue
        if name in columns:
            raise InputError(COLUMN_APPEARS_TWICE(name=name))
        if title.strip() or any(cells):
            columns[name] = cells
    return columns


ROW_IS_TOO_LONG = Text(
    en="The row has {n} cells, and the header {width}.\n"
    "Put quotes around any cell that holds the separator.",
    zh="这一行有 {n} 个单元格，而表头只有 {width} 列。\n含有分隔符的单元格请加上引号。",
)
COLUMN_APPEARS_TWICE = Text(
    en="The header has the column {name} twice.\nRename one of them.",
    zh="表头中出现了两列 {name}。\n请给其中一列改名。",
)
