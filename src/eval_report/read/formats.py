"""Detecting the format of a run's file, and reading it with the reader for that format."""

from collections.abc import Callable

from eval_report.base.errors import InputError
from eval_report.base.flags import WHERE_FLAGS, Flag, field_flag
from eval_report.base.lookup import not_among
from eval_report.base.results import ReaderNotice, Shard, Source
from eval_report.base.sentences import Text
from eval_report.read.files.load import FILE_IS_EMPTY, Document, decode
from eval_report.read.files.reading import Reading
from eval_report.read.native import read_native
from eval_report.read.rows.interpret import read_rows
from eval_report.read.tools.readers import READERS, detect_tool


def read_shard(reading: Reading, source: Source, data: bytes) -> Shard:
    """Read one file of a run with the reader for its format."""
    document = decode(source, reading.job.make_readable(data))
    name, read = choose_reader(document, reading)
    shard = read(document._replace(source=source._replace(format=name)), reading)
    if not (shard.results or shard.is_rows):
        raise InputError(FILE_IS_EMPTY())
    if reading.selection(source.role) and not shard.origin.selection:
        raise InputError(FORMAT_CANNOT_BE_SELECTED_FROM(format=name, **WHERE_FLAGS))
    roles_used = {"rows": list(reading.fields), "promptfoo": ["input", "ignore"]}
    unused = not_among(reading.fields, roles_used.get(name, []))
    if unused:
        shard.shown.notices.append(
            ReaderNotice("unused_fields", "names", unused, FIELDS_HAVE_NO_EFFECT)
        )
    return shard


FORMAT_CANNOT_BE_SELECTED_FROM = Text(
    en="Rows cannot be selected from a file in the format {format}.\n"
    "Remove {old} and {new}. They work only on your own rows and on promptfoo's files.",
    zh="{format} 格式的文件不支持按条件筛选。\n"
    "请去掉 {old} 和 {new}，它们只适用于自定义格式的结果和 promptfoo 的文件。",
)
FIELDS_HAVE_NO_EFFECT = Text(
    en="These roles of `[fields]` or `--field` have no effect on this format: {items}.",
    zh="`[fields]` 或 `--field` 中的这些设置对该格式不起作用：{items}。",
)


def choose_reader(
    document: Document, reading: Reading
) -> tuple[str, Callable[[Document, Reading], Shard]]:
    """Return the name of a file's format and the function that reads it."""
    if document.syntax == "text":
        return "rows", read_rows
    if document.syntax == "json":
        return choose_json_reader(document, reading)
    tool = detect_tool(document)
    if tool is None:
        names = list(dict.fromkeys(reader.name for reader in READERS))
        raise InputError(FORMAT_IS_UNKNOWN(names=names))
    return tool.name, tool.read


FORMAT_IS_UNKNOWN = Text(
    en="The file is in no known format.\n"
    "Pass CSV, JSON or JSON Lines with a row for each case, or one of these formats: {names}. "
    "Save a spreadsheet as CSV first.",
    zh="无法识别文件格式。\n"
    "请传入每个用例一行的 CSV、JSON 或 JSON Lines，或以下格式之一：{names}。电子表格请先另存为 "
    "CSV。",
)


def choose_json_reader(
    document: Document, reading: Reading
) -> tuple[str, Callable[[Document, Reading], Shard]]:
    """Choose among a native run, a tool's file and plain rows, by the first object's keys.

    If the user has named the rows or the pass field, even a tool's file is read as plain rows.
    """
    keys = set(document.top) if type(document.top) is dict else set()
    if keys >= {"suite", "run"}:
        return "native", read_native
    if reading.fields.get("rows") or reading.fields.get("passed"):
        return "rows", read_rows

    looks_native = "suite" in keys or keys >= {"id", "passed"}
    if keys and not looks_native and (tool := detect_tool(document)):
        return tool.name, tool.read
    if reading.fields or not reading.job.suite:
        return "rows", read_rows
    if keys & {"suite", "run", "results", "cases", "id", "passed"}:
        return "native", read_native  # close enough for that reader to say what is wrong
    raise InputError(
        JSON_BESIDE_A_SUITE_IS_NOT_NATIVE(suite=Flag("--suite"), flag=field_flag("id", "id"))
    )


JSON_BESIDE_A_SUITE_IS_NOT_NATIVE = Text(
    en="The file is in no known format. With {suite}, a JSON file must be a native run or an eval "
    "tool's file.\n"
    "A native run has `suite`, `run` and `results`. To read the file as your own rows, name any "
    "one of its fields, as in {flag}.",
    zh="无法识别文件格式。指定了 {suite} 时，JSON 文件必须是原生格式或评测工具的输出。\n"
    "原生格式应包含 `suite`、`run` 和 `results`。如果这是自定义格式的结果，"
    "请指定其中任意一个字段，例如 {flag}。",
)
