"""Reading a file from disk, detecting its syntax, and parsing it."""

import hashlib
import json
import math
import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from eval_report.base.encoding import text_stream
from eval_report.base.errors import DATA_IS_TOO_DEEP, InputError, Locate, Where
from eval_report.base.lookup import T
from eval_report.base.results import Source
from eval_report.base.sentences import Phrase, Text
from eval_report.base.size_limits import FILE_IS_TOO_LARGE, MAX_BYTES
from eval_report.base.text import visible
from eval_report.read.files.archive import SYNTAX_IS_INVALID, Archive


class NonFinite(str):
    """NaN, Infinity or 1e999, kept as written so that it can never be taken for a number."""


class RepeatedKey(NamedTuple):
    """Replaces a JSON object that has the same key twice, so that its place can be found."""

    key: str


class Document(NamedTuple):
    """A parsed file. `values` holds its JSON values, its XML root, its archive or its bytes."""

    source: Source
    syntax: str  # json, xml, zip or text
    values: list[Any]
    lines: Sequence[int] = (0,)  # the line on which each JSON value starts
    finite: bool = True  # false if any value in it is NonFinite

    @property
    def top(self) -> Any:
        """The first value, which is the only one unless the file is JSON Lines."""
        return self.values[0]

    def only(self) -> Any:
        """Return the file's single value, and refuse a file that has several."""
        if len(self.values) > 1:
            raise InputError(MORE_JSON_FOLLOWS(), self.line(1))
        return self.top

    def line(self, index: int) -> Where:
        """Return the place of the value at an index. It has a line only in JSON Lines."""
        return Where(file=self.source.path, line=self.lines[index] if len(self.values) > 1 else 0)

    def items_at(self, path: str) -> Locate:
        """Return a function that locates the items of the list at a path."""
        file = self.source.path
        return lambda index: Where(file=file, path=f"{path}[{index}]")


MORE_JSON_FOLLOWS = Text(
    en="More JSON follows the end of the document.\n"
    "Pass shards as separate files instead of joining them.",
    zh="JSON 文档结束后还有多余内容。\n多个分片请分别传入，不要拼成一个文件。",
)


def load(role: str, path: str, read: Callable[[Source, bytes], T]) -> T:
    """Pass a file's bytes to `read`, and add the file's name to any problem that it raises."""
    errors = InputError()
    with errors.gathering(Where(file=path)):
        data = read_bytes(path)
        source = Source(role=role, path=path, sha256=hashlib.sha256(data).hexdigest())
        try:
            return read(source, data)
        except RecursionError:
            raise InputError(DATA_IS_TOO_DEEP()) from None
        except UnicodeDecodeError:
            raise InputError(FILE_IS_NOT_UTF8(), Where(line=first_bad_line(data))) from None
    raise errors


FILE_IS_NOT_UTF8 = Text(
    en="The file is not UTF-8.\n"
    'Save it as UTF-8. In Excel, choose "CSV UTF-8". Windows PowerShell garbles text with `>`, '
    "so have the program write the file itself, as `--init` does with `--write FILE`.",
    zh="文件不是 UTF-8 编码。\n"
    "请另存为 UTF-8（Excel 中选“CSV UTF-8”）。Windows PowerShell 的 `>` 会造成乱码，"
    "请让程序直接写文件，例如给 `--init` 加上 `--write FILE`。",
)


def read_bytes(path: str) -> bytes:
    """Read a file or a pipe, giving up as soon as it is known to be over the limit."""
    chunks: list[bytes] = []
    total = 0
    try:
        with open(path, "rb") as stream:
            size = os.fstat(stream.fileno()).st_size  # 0 for a pipe
            while max(size, total) <= MAX_BYTES:
                chunk = stream.read(max(size - total, 1 << 20))
                if not chunk:
                    return b"".join(chunks)
                chunks.append(chunk)
                total += len(chunk)
    except FileNotFoundError:
        raise InputError(FILE_DOES_NOT_EXIST()) from None
    except OSError as error:
        raise InputError(FILE_IS_UNREADABLE(cause=str(error.strerror))) from None
    raise InputError(FILE_IS_TOO_LARGE())


FILE_DOES_NOT_EXIST = Text(
    en="There is no such file.\n"
    "Check the path, and check that the step which writes the file has run.",
    zh="文件不存在。\n请检查路径，并确认生成它的步骤已执行。",
)
FILE_IS_UNREADABLE = Text(
    en="The file cannot be read: {cause}.\nPass a readable file.",
    zh="无法读取文件：{cause}。\n请传入可读的文件。",
)


def first_bad_line(data: bytes) -> int:
    """Return the number of the first line that is not valid UTF-8."""
    before, _, _ = data.decode(errors="replace").partition("\ufffd")
    return before.count("\n") + 1


FIRST_BYTE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(.?)")
NOT_SPACE = re.compile(r"[^ \t\n]")
CODE_FENCE = re.compile(r"^[ \t]*```", re.MULTILINE)


def decode(source: Source, data: bytes) -> Document:
    """Parse a file. Its syntax is detected from its content, so its name does not matter."""
    if data.startswith(b"PK\x03\x04"):
        return Document(source=source, syntax="zip", values=[Archive(data)])
    start = FIRST_BYTE.match(data)
    first = start[1] if start else b""
    if not first:
        raise InputError(FILE_IS_EMPTY())
    if first == b"<":
        root = parse_xml(text_stream(data).read().lstrip())
        return Document(source=source, syntax="xml", values=[root])
    if first in b"{[/`":  # a comment or a code fence goes to the JSON parser, for its advice
        return parse_json(source, data)
    return Document(source=source, syntax="text", values=[data])


FILE_IS_EMPTY = Text(
    en="The file holds no cases or results.\nCheck the step that wrote it.",
    zh="文件里没有任何用例或结果。\n请检查生成它的步骤。",
)


def parse_json(source: Source, data: bytes) -> Document:
    """Parse JSON or JSON Lines, as a series of values. Refuse an object with a repeated key."""
    flaws: set[type] = set()

    def unique(items: list[tuple[str, Any]]) -> dict[str, Any] | RepeatedKey:
        fields = dict(items)
        if len(fields) == len(items):
            return fields
        flaws.add(RepeatedKey)
        return RepeatedKey(key=Counter(key for key, _ in items).most_common(1)[0][0])

    def finite(written: str) -> float | NonFinite:
        value = float(written)
        if math.isfinite(value):
            return value
        flaws.add(NonFinite)
        return NonFinite(written)

    decoder = json.JSONDecoder(object_pairs_hook=unique, parse_float=finite, parse_constant=finite)
    text = text_stream(data).read()
    values, lines = [], []
    line, start, end = 1, 0, 0
    try:
        while found := NOT_SPACE.search(text, end):
            line += text.count("\n", start, found.start())
            start = found.start()
            value, end = decoder.raw_decode(text, start)
            values.append(value)
            lines.append(line)
    except json.JSONDecodeError as error:
        raise InputError(explain_json_error(error), Where(line=error.lineno)) from None
    except ValueError as error:  # an integer of thousands of digits
        raise InputError(SYNTAX_IS_INVALID(syntax="JSON", detail=str(error))) from None

    document = Document(
        source=source, syntax="json", values=values, lines=lines, finite=NonFinite not in flaws
    )
    if RepeatedKey in flaws:
        refuse_flaws(document, RepeatedKey)
    return document


def explain_json_error(error: json.JSONDecodeError) -> Phrase:
    """Return a message that names the likely cause of a syntax error."""
    if CODE_FENCE.search(error.doc):
        return FILE_IS_FENCED()
    rest = error.doc[error.pos :].strip()
    if error.msg.startswith("Unterminated string") or not re.search(r"[\]}\n]", rest):
        return FILE_IS_CUT_SHORT()
    near = error.doc[max(0, error.pos - 20) : error.pos + 20]
    return JSON_IS_INVALID(column=error.colno, near=" ".join(near.split()))


FILE_IS_FENCED = Text(
    en="The content is wrapped in a Markdown code fence.\nDelete the lines of backticks around it.",
    zh="文件内容被包在 Markdown 代码块里。\n请删除首尾的反引号行。",
)
FILE_IS_CUT_SHORT = Text(
    en="The file is cut short: it ends in the middle of a value.\n"
    "Check that the step that wrote it finished.",
    zh="文件不完整：内容在中途被截断。\n请确认生成它的步骤已正常结束。",
)
JSON_IS_INVALID = Text(
    en="Invalid JSON at column {column}, near {near}.\n"
    "Use straight double quotes, and remove any comments and trailing commas.",
    zh="JSON 语法错误：第 {column} 列，{near} 附近。\n"
    "JSON 只能用半角双引号和半角标点，不能有注释或多余的逗号。",
)


def refuse_flaws(document: Document, flaw: type) -> None:
    """Refuse a document, naming the place of each value of type `flaw`: RepeatedKey or NonFinite.

    Walking the document is slow, so call this only if the parser has seen such a value.
    """
    errors = InputError()

    def walk(value: Any, where: Where) -> None:
        if type(value) is RepeatedKey and flaw is RepeatedKey:
            errors.add(KEY_APPEARS_TWICE(key=value.key), where)
        elif type(value) is flaw:
            errors.add(NUMBER_IS_NOT_FINITE(found=value), where)
        elif type(value) is dict:
            for key, item in value.items():
                walk(item, Where(path=key).within(where))
        elif type(value) is list:
            for index, item in enumerate(value):
                walk(item, where._replace(path=f"{where.path}[{index}]"))

    for index, value in enumerate(document.values):
        walk(value, document.line(index))
    errors.raise_if_any()


KEY_APPEARS_TWICE = Text(
    en="The key {key} appears twice in one object.\nKeep one of them.",
    zh="同一个对象里出现了两次 {key}。\n请只保留一个。",
)
NUMBER_IS_NOT_FINITE = Text(
    en="{found} is not a finite number.\nWrite `null` for a value that was not measured.",
    zh="{found} 不是有限的数。\n未测得的值请写 `null`。",
)

# An XML reference to a control character other than a carriage return, such as &#27; or &#x1B;.
CONTROL_REFERENCE = re.compile(r"&#(?:0*(?!13;)([12]?\d|3[01])|x0*(?![dD];)(1?[\da-fA-F]));")


def parse_xml(text: str) -> Any:
    """Return the root element. Refuse a DOCTYPE, since its entities can expand without limit."""
    from xml.etree import ElementTree

    class NoDoctype(ElementTree.TreeBuilder):
        def doctype(self, *_: object) -> None:
            raise InputError(XML_HAS_DOCTYPE())

    def picture(reference: re.Match[str]) -> str:
        decimal, hexadecimal = reference.groups()
        return visible(chr(int(decimal) if decimal else int(hexadecimal, 16)))

    # XML forbids control characters, yet test runners copy terminal colours into failure text.
    text = CONTROL_REFERENCE.sub(picture, visible(text))
    try:
        return ElementTree.fromstring(text, ElementTree.XMLParser(target=NoDoctype()))
    except ElementTree.ParseError as error:
        says = SYNTAX_IS_INVALID(syntax="XML", detail=str(error))
        raise InputError(says, Where(line=error.position[0])) from None


XML_HAS_DOCTYPE = Text(
    en="The XML has a DOCTYPE, which is not accepted.\nRemove the `<!DOCTYPE>` declaration.",
    zh="不接受带 DOCTYPE 的 XML。\n请删除 `<!DOCTYPE>` 声明。",
)


def parse_toml(data: bytes) -> dict[str, Any]:
    import tomllib

    text = text_stream(data).read()
    try:
        return tomllib.loads(text)
    except ValueError as error:
        if CODE_FENCE.search(text):
            raise InputError(FILE_IS_FENCED()) from None
        raise InputError(TOML_IS_INVALID(detail=str(error))) from None


TOML_IS_INVALID = Text(
    en="Invalid TOML: {detail}.\n"
    'Put text, percentages and names in straight quotes, as in `"10%"` and `[slices."*"]`. '
    "Use plain spaces (not no-break or full-width ones), and give each key once.",
    zh="TOML 语法错误：{detail}。\n"
    '文本、百分比和名称要加半角引号，例如 `"10%"`、`[slices."退款"]`；'
    "不能用全角符号或不换行空格；键不能重复。",
)


def read_text(path: str) -> str:
    return load("config", path, lambda _, data: text_stream(data).read())


def read_toml(path: str) -> dict[str, Any]:
    return load("config", path, lambda _, data: parse_toml(data))


def read_json_values(path: str) -> list[tuple[Where, Any]]:
    """Return the values of a JSON or JSON Lines file, each with its place."""
    document = load("config", path, parse_json)
    return [(document.line(index), value) for index, value in enumerate(document.values)]
