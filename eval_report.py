#!/usr/bin/env python3
"""eval-report: a regression gate for LLM evaluations. One file, standard library only, Python 3.11+.

    python eval_report.py --suite suite.json --baseline old.json --candidate new.json

It pairs two graded runs case by case, applies rules agreed beforehand, and writes report.html, report.json and
report.md. Exit 0: every rule holds. Exit 1: a rule is broken. Exit 2: no verdict. It trusts the labels it is
given, opens no socket and starts no process.

Each section uses only itself and the sections after its arrow:

     1 Words         sentences in two languages
     2 Records       what the sections hand to each other            -> 1
     3 Decoding      bytes to JSON, XML or an archive; typed fields  -> 1 2
     4 Native files  the suite, and runs in our own format           -> 1 2 3
     5 Other tools   one @reader for each eval tool's files          -> 1 2 3 4
     6 Pairing       shards to runs, runs to pairs, pairs to counts  -> 1 2 3 4
     7 Statistics    the paired test and the interval                -> 2
     8 Rules         one @rule for each limit; the rules file        -> 1 2 3 6 7
     9 Report        every figure, every notice and the verdict      -> 1 2 3 6 7 8
    10 Markup        the only code that writes tags or Markdown      -> 1
    11 Text reports  report.json, report.md and the console          -> 1 2 3 10
    12 Page          report.html                                     -> 1 2 10 11
    13 Command line  files, streams, the environment and the clock   -> 1 2 3 4 5 6 8 9 10 11 12

To add a format, write a @reader in section 5. To add a rule, write a @rule in section 8. To add a sentence, write
a Text beside the code that says it. Modules that only some inputs need are imported where they are used.
"""

import argparse
import cmath
import gc
import hashlib
import io
import json
import math
import os
import re
import signal
import sys
import time
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cache, lru_cache, partial
from html import escape
from itertools import chain, filterfalse, groupby, islice, pairwise, starmap
from typing import Any, NamedTuple, TextIO, TypedDict, TypeVar

if sys.version_info < (3, 11):  # noqa: UP036 - failing later would exit 1, which means BLOCKED
    print(
        "error: eval_report.py needs Python 3.11 or newer (需要 Python 3.11 或更高版本)",
        file=sys.stderr,
    )
    sys.exit(2)

__version__ = "0.1.0"

# The surface: all that the runner and the action may use. Its version rises when one of these changes.
SURFACE_VERSION = 1
__all__ = [  # noqa: RUF022 - grouped by purpose
    *("SURFACE_VERSION", "main", "evaluate"),
    *("Text", "Phrase", "say", "Markdown"),
    *("InputError", "Where", "error_lines"),
    *("load_suite", "Case", "read_text", "read_json_values", "read_toml", "read_table", "Setting"),
    *("parse_options", "Option", "language_of"),
    *("emit", "log_line", "annotation", "set_outputs", "append_summary"),
    *("as_text", "peek", "digest"),
]

MAX_BYTES = 1 << 30
MAX_CASES = 1_000_000
MAX_TRIALS = 1_000
MAX_ID_LENGTH = 1_000
MAX_PROBLEMS = 20  # shown at once

T = TypeVar("T")


# === 1. Words ===
# suite 用例集, case 用例, run 运行结果, baseline 基线, candidate 候选, trial 试验, slice 切片, shard 分片,
# critical 关键, regressed 退步, improved 进步, flaky 不稳定, grader 评分器, waiver 豁免, retired 下线


class Text(NamedTuple):
    """A sentence with {placeholders} and `code`. In an error, a second line says what to do."""

    en: str
    zh: str

    def __call__(self, **values: Any) -> "Phrase":
        return Phrase(self, values)


class Phrase(NamedTuple):
    """A sentence and its values, still in no language. A value that is a string counts as the user's own text."""

    text: Text
    values: dict[str, Any]


class Quoted(str):
    """A piece of a sentence that every output must keep inert: the user's own text, or code."""


COMMA = Text(", ", "、")
AND_MORE = Text(" and {n} more", "，另有 {n} 个")
ROLES = {
    "suite": Text("suite", "用例集"),
    "baseline": Text("baseline", "基线"),
    "candidate": Text("candidate", "候选"),
    "rules": Text("rules", "规则"),
}
split_template = cache(re.compile(r"(\{[\w:]+\}|`[^`]+`)").split)
UNSEEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
LINE_DISTURBING = re.compile(r"[\t\n\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def pieces(value: Any, lang: str, style: str = "") -> Iterator[str]:
    """Spell out a phrase, or one of its values in the style that follows the placeholder's colon."""
    if isinstance(value, Text):
        value = value()
    if isinstance(value, Phrase):
        for part in split_template(getattr(value.text, lang)):
            if part.startswith("{"):
                name, _, style = part[1:-1].partition(":")
                yield from pieces(value.values[name], lang, style)
            elif part:
                yield Quoted(part[1:-1]) if part.startswith("`") else part
    elif isinstance(value, list):
        shown = value[: 3 if style == "few" else 10]
        for index, item in enumerate(shown):
            yield from pieces(COMMA, lang) if index else ()
            yield from pieces(item, lang)
        if len(value) > len(shown):
            yield from pieces(AND_MORE(n=len(value) - len(shown)), lang)
    elif isinstance(value, str):
        yield quoted(value)
    else:
        yield figure(value, style)


def say(phrase: Phrase | Text, lang: str) -> str:
    return "".join(
        f"`{piece}`" if isinstance(piece, Quoted) else piece for piece in pieces(phrase, lang)
    )


def figure(value: Fraction | float, style: str = "") -> str:
    """A number for people: three or four significant digits, or all of its whole part."""
    if style == "p":
        return "< 0.0001" if value < 0.0001 else f"= {float(value):.3g}"
    in_percent = style in ("percent", "points")
    shown, digits = plain_number(value * 100 if in_percent else value), 3 if in_percent else 4
    sign = "+" if style in ("signed", "points") and shown > 0 else ""
    if 10 ** (digits - 1) <= abs(shown) < 1e15:
        return f"{sign}{shown:,.1f}".removesuffix(".0")
    return f"{sign}{shown:.{digits}g}"


def plain_number(value: Fraction | float) -> float:
    """What JSON can hold: the nearest float, as an int if it is whole."""
    try:
        nearest = float(value)
    except OverflowError:
        return sys.float_info.max if value > 0 else -sys.float_info.max
    return int(nearest) if nearest.is_integer() and abs(nearest) < 1e15 else nearest


def stand_in(found: re.Match[str]) -> str:
    """A control character's picture (U+2400 onward), or U+FFFD where it has none."""
    code = ord(found[0])
    return chr(0x2400 + code) if code < 0x20 else "\ufffd"


def visible(text: str) -> str:
    return UNSEEN.sub(stand_in, text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return text if text.isprintable() else LINE_DISTURBING.sub(stand_in, visible(text))


def shorten(text: str, limit: int) -> str:
    """Cut the middle out of long text, since an answer's conclusion tends to come last."""
    return text if len(text) <= limit else f"{text[: limit * 2 // 3]} […] {text[-(limit // 3) :]}"


def quoted(text: str) -> Quoted:
    return Quoted(one_line(shorten(text, 300)))


def as_text(value: Any, indent: int | None = None) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=indent)


# === 2. Records ===


class Where(NamedTuple):
    file: str = ""
    line: int = 0
    path: str = ""

    def within(self, outer: "Where") -> "Where":
        """Complete a place that was given relative to a row or a file."""
        if self.file:
            return self
        return Where(
            outer.file, self.line or outer.line, ".".join(filter(None, (outer.path, self.path)))
        )

    def __str__(self) -> str:
        return ", ".join(
            filter(None, (f"{self.file}:{self.line}" if self.line else self.file, self.path))
        )


NOWHERE = Where()
Locate = Callable[[int], Where]  # a row's place, from its index


class InputError(Exception):
    """Why there is no verdict. An empty one gathers problems: it keeps the first few and counts them all."""

    def __init__(self, says: Phrase | None = None, where: Where = NOWHERE) -> None:
        self.problems = [(says, where)] if says else []
        self.total = len(self.problems)

    def add(self, says: Phrase, where: Where = NOWHERE) -> None:
        self.absorb(InputError(says), where)

    def absorb(self, other: "InputError", outer: Where = NOWHERE) -> None:
        room = MAX_PROBLEMS - len(self.problems)
        self.problems += [(says, where.within(outer)) for says, where in other.problems[:room]]
        self.total += other.total

    @contextmanager
    def gathering(self, outer: Where = NOWHERE) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.absorb(error, outer)

    def raise_if_any(self) -> None:
        if self.total:
            raise self


class Notice(NamedTuple):
    """Something that qualifies the verdict. The sentence's values go into report.json beside the code."""

    code: str
    says: Phrase


class Source(NamedTuple):
    role: str
    path: str
    sha256: str
    format: str = "native"


class Case:
    """Case and Pair are classes with slots, which are the quickest records to make and read a million of."""

    __slots__ = ("check", "critical", "expected", "id", "metadata", "prompt", "slice", "tags")

    def __init__(self, case_id: str, fields: dict[str, Any]) -> None:
        self.id = case_id
        self.slice: str | None = fields.get("slice")
        self.tags: Sequence[str] = fields.get("tags") or ()
        self.critical: bool = fields.get("critical", False)
        self.prompt = fields.get("prompt")
        self.expected = fields.get("expected")
        self.check: str | None = fields.get("check")
        self.metadata = fields.get("metadata")

    def slices(self) -> Collection[str]:
        named = (self.slice,) if self.slice else ()
        return dict.fromkeys((*named, *self.tags)) if self.tags else named


class Suite(NamedTuple):
    version: str | None
    cases: dict[str, Case]
    source: Source | None = None  # None when the cases were taken from the baseline
    data: bytes = b""

    @property
    def sha256(self) -> str:
        return self.source.sha256 if self.source else ""


class Result(TypedDict, total=False):
    """One trial of one case. It stays the dict that was read, and goes into report.json without a copy."""

    passed: bool
    output: Any
    reason: str | None
    error: str | None
    skipped: bool
    trial: int | None
    scores: dict[str, float] | None
    fingerprint: str | None


class Header(NamedTuple):
    """What a file says about its run."""

    suite: str | None = None
    run: str | None = None
    grader: str | None = None
    suite_sha256: str | None = None
    metadata: Any = None


class Shard(NamedTuple):
    """One file of a run. Row i has ids[i] and results[i], and stands at where(i)."""

    source: Source
    header: Header
    ids: list[str]
    results: list[Result]
    where: Locate
    fields: set[str]  # the names that any of the results has


class Reading(NamedTuple):
    """One side's files, read but not yet joined."""

    shards: list[Shard]
    notices: list[Notice]
    cases: dict[str, Case]  # as another tool describes them; empty for native files
    scorer: str | None = None  # the score that decided, where the files have no pass flag


class Run(NamedTuple):
    role: str
    name: str
    reading: Reading
    trials: dict[str, list[Result]]
    fingerprints: dict[str, str]
    errored: list[str]  # the ID of each errored trial
    skipped: list[str]  # the ID of each skipped trial

    @property
    def has_scores(self) -> bool:
        return any("scores" in shard.fields for shard in self.reading.shards)

    @property
    def metadata(self) -> Any:
        return self.reading.shards[0].header.metadata


class Waiver(NamedTuple):
    id: str
    reason: str
    expires: str  # ISO dates compare as text


Settings = dict[str, Any]


class Rules(NamedTuple):
    file: str
    critical: Settings
    overall: Settings
    cases: Settings
    slices: dict[str, Settings]
    scores: dict[str, Settings]
    waivers: list[Waiver]


class Outcome(NamedTuple):
    """A case passed `before` of the baseline's trials, and `after` of the candidate's."""

    before: int
    baseline_trials: int
    after: int
    candidate_trials: int
    change: str  # improved, regressed, unchanged or new


@cache
def outcome_of(
    before: int, baseline_trials: int, after: int, candidate_trials: int, is_new: bool
) -> Outcome:
    rise = after * baseline_trials - before * candidate_trials
    change = (
        "new" if is_new else "improved" if rise > 0 else "regressed" if rise < 0 else "unchanged"
    )
    return Outcome(before, baseline_trials, after, candidate_trials, change)


class Pair:
    """A case's trials on both sides. An added case has no baseline; an edited one keeps it, for display only."""

    __slots__ = ("baseline", "candidate", "case", "outcome")

    def __init__(
        self, case: Case, baseline: list[Result], candidate: list[Result], is_new: bool = False
    ) -> None:
        before = after = 0
        for trial in baseline:
            before += trial["passed"]
        for trial in candidate:
            after += trial["passed"]
        self.case, self.baseline, self.candidate = case, baseline, candidate
        self.outcome = outcome_of(before, len(baseline), after, len(candidate), is_new)


class Tally(NamedTuple):
    cases: int
    baseline: Fraction
    candidate: Fraction

    @property
    def drop(self) -> Fraction:
        return (self.baseline - self.candidate) / self.cases


class Scored(NamedTuple):
    """One score's values in one case for which the baseline has it."""

    id: str
    baseline: list[float]
    candidate: list[float]
    unscored: int


class Score(NamedTuple):
    """One score's means, over the cases scored on both sides."""

    cases: int
    baseline: Fraction
    candidate: Fraction
    better: str | None = None
    bound: Fraction | None = None  # the worst mean that the rules allow

    @property
    def worsening(self) -> Fraction:
        return (
            self.candidate - self.baseline
            if self.better == "lower"
            else self.baseline - self.candidate
        )


class Statistics(NamedTuple):
    cases: int
    changed: int
    change: Fraction
    interval: tuple[float, float]
    p_worse: Fraction | float
    p_value: Fraction | float
    exact: bool


class Wording(NamedTuple):
    """How a rule reads: its name, its limit, what was observed, and why it blocks."""

    title: Text
    limit: Text
    observed: Text
    broken: Text


class Finding(NamedTuple):
    rule: str
    scope: str | None  # the slice or score
    passed: bool
    blame: list[str]
    values: dict[str, Any]  # limit, observed, and whatever else the wording needs
    wording: Wording


class Report(NamedTuple):
    suite: Suite
    baseline: Run
    candidate: Run
    sources: list[Source]
    pairs: list[Pair]
    overall: Tally
    changes: Counter[str]
    slices: dict[str, Tally]  # the largest fall first
    worst_slice: str | None
    scores: dict[str, Score]
    statistics: Statistics
    findings: list[Finding]
    broken: list[Finding]
    blamed: list[Pair]  # in the order of the rules, so critical cases come first
    waivers: list[Waiver]  # those in force
    decisive_waivers: list[Waiver]  # those without which a PASS would be BLOCKED
    notices: list[Notice]


# === 3. Decoding ===

OVER_BYTES = Text(
    "The file is over the limit of 1 GiB (unpacked, for an archive).\nSplit the run into shards.",
    "文件超过 1 GiB 上限（压缩包按解压后的大小计）。\n请把运行结果拆成多个分片。",
)
TOO_DEEP = Text(
    "The data is nested deeper than Python can follow.\nKeep nesting within 100 levels.",
    "数据嵌套过深，超出 Python 的处理上限。\n请把嵌套控制在 100 层以内。",
)
NOT_UTF8 = Text(
    "The file is not UTF-8.\nSave it as UTF-8. In Windows PowerShell, replace `>` with `| Out-File -Encoding utf8`.",
    "文件不是 UTF-8 编码。\n请另存为 UTF-8。在 Windows PowerShell 中，请把 `>` 换成 `| Out-File -Encoding utf8`。",
)
EMPTY = Text(
    "The file holds no cases or results.\nCheck the step that wrote it.",
    "文件里没有任何用例或结果。\n请检查生成它的步骤。",
)
FENCED = Text(
    "The content is wrapped in a Markdown code fence.\nDelete the lines of backticks around it.",
    "文件内容被包在 Markdown 代码块里。\n请删除首尾的反引号行。",
)
CUT_SHORT = Text(
    "The file is cut short: it ends in the middle of a value.\nCheck that the step that wrote it finished.",
    "文件不完整：内容在中途被截断。\n请确认生成它的步骤已正常结束。",
)
BAD_JSON = Text(
    "Invalid JSON at column {column}, near {near}.\nUse straight double quotes; no comments or trailing commas.",
    "JSON 语法错误：第 {column} 列，{near} 附近。\nJSON 只能用半角双引号和半角标点，不能有注释或多余的逗号。",
)
UNPARSED = Text(
    "The file is not valid {syntax}: {detail}.\nCorrect it, or write it again if it was cut short.",
    "文件不是合法的 {syntax}：{detail}。\n请修正；如果文件被截断，请重新生成。",
)
KEY_TWICE = Text(
    "The key {key} appears twice in one object.\nKeep one of them.",
    "同一个对象里出现了两次 {key}。\n请只保留一个。",
)
NOT_FINITE = Text(
    "{found} is not a finite number.\nWrite `null` for a value that was not measured.",
    "{found} 不是有限的数。\n未测得的值请写 `null`。",
)
DOCTYPE = Text(
    "The XML has a DOCTYPE, which is not accepted.\nRemove the `<!DOCTYPE>` declaration.",
    "不接受带 DOCTYPE 的 XML。\n请删除 `<!DOCTYPE>` 声明。",
)
NEEDS_ZSTD = Text(
    "This log is packed with Zstandard, which needs Python 3.14 or newer.\n"
    "Use that Python, or write JSON with `inspect eval --log-format json` or `inspect log convert --to json`.",
    "该日志用 Zstandard 压缩，需要 Python 3.14 或更高版本。\n"
    "请升级 Python，或用 `inspect eval --log-format json`、`inspect log convert --to json` 生成 JSON 日志。",
)
WRONG_VALUE = Text(
    "Found {found}.\nIt must be {wanted}.", "取值不合法：{found}。\n此处应为{wanted}。"
)
MISSING_FIELD = Text(
    "A required field is missing.\nAdd it as {wanted}.",
    "缺少必填字段。\n请补上，取值应为{wanted}。",
)
UNKNOWN_NAME = Text("Unknown name {name}.\n{advice}", "未知的名称 {name}。\n{advice}")
DID_YOU_MEAN = Text("Did you mean {nearest}?", "是不是想写 {nearest}？")
CHOOSE_FROM = Text("Choose from: {names}.", "可选：{names}。")

ABSENT = object()
NULL = type(None)
NOT_SPACE = re.compile(r"[^ \t\n]")


class NonFinite(str):
    """NaN, Infinity or 1e999, kept as written so that it can never be taken for a number."""


class Repeated(NamedTuple):
    """Stands where a JSON object had a key twice."""

    key: str


class Content(NamedTuple):
    """A decoded file: its JSON values and the line each starts on, or one XML element, or one archive."""

    source: Source
    syntax: str
    values: list[Any]
    lines: Sequence[int] = (0,)
    finite: bool = True

    def line(self, index: int) -> Where:
        return Where(self.source.path, self.lines[index] if len(self.values) > 1 else 0)

    def item(self, path: str) -> Locate:
        file = self.source.path
        return lambda index: Where(file, 0, f"{path}[{index}]")


def decode(source: Source, data: bytes) -> Content:
    """Tell the syntax by content, so that a file's name does not matter."""
    if data.startswith(b"PK\x03\x04"):
        return Content(source, "zip", [Archive(data)])
    text = utf8(data)
    first = NOT_SPACE.search(text)
    if not first:
        raise InputError(EMPTY())
    if first[0] == "<":
        return Content(source, "xml", [parse_xml(text.lstrip())])
    if first[0] not in "{[/" and "```" not in text:
        return Content(source, "other", [None])
    return parse_json(source, text)


def utf8(data: bytes) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise InputError(NOT_UTF8(), Where(line=data.count(b"\n", 0, error.start) + 1)) from None


def parse_json(source: Source, text: str) -> Content:
    """Read JSON or JSON Lines: values that follow one another."""
    flaws: set[type] = set()

    def unique(items: list[tuple[str, Any]]) -> dict[str, Any] | Repeated:
        fields = dict(items)
        if len(fields) == len(items):
            return fields
        flaws.add(Repeated)
        return Repeated(Counter(key for key, _ in items).most_common(1)[0][0])

    def finite(written: str) -> float | NonFinite:
        if math.isfinite(value := float(written)):
            return value
        flaws.add(NonFinite)
        return NonFinite(written)

    decoder = json.JSONDecoder(object_pairs_hook=unique, parse_float=finite, parse_constant=finite)
    values, lines, line, start, end = [], [], 1, 0, 0
    try:
        while found := NOT_SPACE.search(text, end):
            line += text.count("\n", start, found.start())
            start = found.start()
            value, end = decoder.raw_decode(text, start)
            values.append(value)
            lines.append(line)
    except json.JSONDecodeError as error:
        raise InputError(syntax_slip(error), Where(line=error.lineno)) from None
    except ValueError as error:  # an integer of thousands of digits
        raise InputError(UNPARSED(syntax="JSON", detail=str(error))) from None
    content = Content(source, "json", values, lines, NonFinite not in flaws)
    if Repeated in flaws:
        refuse_flaws(content, Repeated)
    return content


def syntax_slip(error: json.JSONDecodeError) -> Phrase:
    rest = error.doc[error.pos :].strip()
    if is_fenced(error.doc):
        return FENCED()
    if error.msg.startswith("Unterminated string") or not re.search(r"[\]}\n]", rest):
        return CUT_SHORT()
    return BAD_JSON(
        column=error.colno,
        near=" ".join(error.doc[max(0, error.pos - 20) : error.pos + 20].split()),
    )


def is_fenced(text: str) -> bool:
    return bool(re.search(r"^[ \t]*```", text, re.MULTILINE))


def refuse_flaws(content: Content, flaw: type) -> None:
    """Find where the parser's hooks saw a flaw. This walk is slow, so it runs only once they have seen one."""
    errors = InputError()

    def walk(value: Any, where: Where) -> None:
        if type(value) is flaw:
            errors.add(
                KEY_TWICE(key=value.key)
                if isinstance(value, Repeated)
                else NOT_FINITE(found=value),
                where,
            )
        elif type(value) is dict:
            for key, item in value.items():
                walk(item, Where(path=key).within(where))
        elif type(value) is list:
            for index, item in enumerate(value):
                walk(item, where._replace(path=f"{where.path}[{index}]"))

    for index, value in enumerate(content.values):
        walk(value, content.line(index))
    errors.raise_if_any()


def parse_xml(text: str) -> Any:
    from xml.etree import ElementTree

    class NoDoctype(ElementTree.TreeBuilder):
        def doctype(self, *_: object) -> None:
            raise InputError(DOCTYPE())

    def picture(reference: re.Match[str]) -> str:
        return visible(chr(int(reference[1]) if reference[1] else int(reference[2], 16)))

    # XML forbids control characters, yet test runners copy terminal colours into failure text.
    text = re.sub(
        r"&#(?:0*(?!13;)([12]?\d|3[01])|x0*(?![dD];)(1?[\da-fA-F]));", picture, visible(text)
    )
    try:
        return ElementTree.fromstring(text, ElementTree.XMLParser(target=NoDoctype()))
    except ElementTree.ParseError as error:
        raise InputError(
            UNPARSED(syntax="XML", detail=str(error)), Where(line=error.position[0])
        ) from None


class Archive:
    """A zip file, read in memory. Of two members with one name, the later counts."""

    ZSTANDARD = 93

    def __init__(self, data: bytes) -> None:
        import zipfile

        self.data = data
        with self.reading():
            self.zip = zipfile.ZipFile(io.BytesIO(data))
        self.members = {member.filename: member for member in self.zip.infolist()}
        if sum(member.file_size for member in self.members.values()) > MAX_BYTES:
            raise InputError(OVER_BYTES())

    @staticmethod
    @contextmanager
    def reading() -> Iterator[None]:
        try:
            yield
        except ImportError:
            raise InputError(NEEDS_ZSTD()) from None
        except MemoryError:
            raise
        except Exception as error:  # each decompressor has error types of its own
            raise InputError(UNPARSED(syntax="zip", detail=str(error))) from None

    def read(self, name: str) -> bytes:
        """No more than the member's declared size, which is what the limit was checked against."""
        member = self.members[name]
        with self.reading():
            if member.compress_type != self.ZSTANDARD:
                return self.zip.open(member).read(member.file_size)
            import struct

            from compression import zstd  # type: ignore[import-not-found,unused-ignore]

            # zipfile stops after one Zstandard frame, and Inspect writes several for a large member.
            start = (
                member.header_offset
                + 30
                + sum(struct.unpack_from("<HH", self.data, member.header_offset + 26))
            )
            return bytes(
                zstd.open(io.BytesIO(self.data[start : start + member.compress_size])).read(
                    member.file_size
                )
            )


class Kind(NamedTuple):
    """The types that a field may have, and how to ask for them."""

    types: tuple[type, ...]
    wanted: Text

    def or_null(self) -> "Kind":
        return Kind((*self.types, NULL), self.wanted)


STRING = Kind((str,), Text("text in double quotes", "带双引号的字符串"))
NAME = Kind((str, int), Text("non-empty text or an integer", "非空字符串或整数"))
FLAG = Kind((bool,), Text("`true` or `false`, without quotes", "不带引号的 `true` 或 `false`"))
INTEGER = Kind((int,), Text("an integer, without quotes", "不带引号的整数"))
NUMBER = Kind(
    (int, float, bool, NULL),
    Text("a finite number without quotes, or `null`", "不带引号的有限数或 `null`"),
)
LIST = Kind((list,), Text("a list in square brackets", "用方括号括起的列表"))
OBJECT = Kind((dict,), Text("an object in curly braces", "用花括号括起的对象"))
ANYTHING = Kind((str, int, float, bool, list, dict, NULL), Text("any JSON value", "任意 JSON 值"))


def wrong(path: str, wanted: Text | Phrase, found: Any) -> InputError:
    if found is ABSENT:
        return InputError(MISSING_FIELD(wanted=wanted), Where(path=path))
    written = shorten(json.dumps(found, ensure_ascii=False, default=str), 60)
    return InputError(WRONG_VALUE(found=written, wanted=wanted), Where(path=path))


def peek(value: Any, path: str, default: Any = None) -> Any:
    """The value at a dotted path, whatever its type."""
    for key in path.split("."):
        if type(value) is not dict or key not in value:
            return default
        value = value[key]
    return value


def need(row: Any, path: str, kind: Kind) -> Any:
    value = peek(row, path, ABSENT)
    if type(value) not in kind.types:
        raise wrong(path, kind.wanted, value)
    return value


def may(row: Any, path: str, kind: Kind, default: Any = None) -> Any:
    return default if peek(row, path) is None else need(row, path, kind)


def lacks(names: Iterable[str], known: Collection[str]) -> list[str]:
    """The names that are not among the known ones, in order."""
    return list(filterfalse(known.__contains__, names))


def suggest(name: str, known: Iterable[str]) -> Phrase:
    import difflib

    names = list(known)
    nearest = difflib.get_close_matches(name.lower(), names[:2000], n=1)
    return DID_YOU_MEAN(nearest=nearest[0]) if nearest else CHOOSE_FROM(names=names)


def each(convert: Callable[[Any], T], rows: Iterable[Any], where: Locate) -> list[T]:
    """Convert every row. Problems are gathered, and a place is worked out only for a row that has one."""
    converted, errors = [], InputError()
    for index, row in enumerate(rows):
        try:
            converted.append(convert(row))
        except InputError as error:
            errors.absorb(error, where(index))
    errors.raise_if_any()
    return converted


# === 4. Native files ===

OVER_CASES = Text(
    "{n} cases are over the limit of {limit}.\nSplit the suite, and gate each part.",
    "用例数 {n} 超过上限 {limit}。\n请拆分用例集，分别比较。",
)
LONG_ID = Text(
    "An ID of {n} characters is over the limit of {limit}.\nGive the case a shorter name.",
    "ID 长度为 {n} 个字符，超过上限 {limit}。\n请给用例取个短一些的名字。",
)
ID_TWICE = Text(
    "{id} appears twice; the first is at {first}.\nGive each case its own ID, and each repeat its own `trial`.",
    "{id} 重复出现，首次出现在 {first}。\n每个用例的 ID 必须唯一；同一用例的多次试验请用不同的 `trial` 区分。",
)
NOT_A_SUITE = Text(
    'This is not a suite, which is a JSON object with `"cases"`, or one case a line.\n'
    "If the files are swapped, pass this one to `--baseline` or `--candidate`.",
    '这不是用例集。用例集应为带 `"cases"` 的 JSON 对象，或每行一个用例。\n'
    "如果是参数传反了，请把它传给 `--baseline` 或 `--candidate`。",
)
NOT_A_RUN = Text(
    "This looks like a suite, not a run.\nThe files may be swapped: pass this one to `--suite`.",
    "这看起来是用例集，而不是运行结果。\n参数可能传反了，请把它传给 `--suite`。",
)
USE_METADATA = Text(
    "{advice} Free-form data goes under `metadata`.", "{advice}自定义数据请放在 `metadata` 下。"
)
AFTER_THE_END = Text(
    "More JSON follows the end of the document.\nPass shards as separate files instead of joining them.",
    "JSON 文档结束后还有多余内容。\n多个分片请分别传入，不要拼成一个文件。",
)
PASSED_WITH_ERROR = Text(
    "This result has an error, yet is marked as passed.\nSet `passed` to `false`, or remove `error`.",
    "该结果带有错误信息，却标记为通过。\n请把 `passed` 改为 `false`，或删除 `error`。",
)
UNKNOWN_FIELDS = Text(
    "Unknown fields in the runs were ignored: {names}.", "已忽略运行结果中的未知字段：{names}。"
)

SUITE_FIELDS = {"suite": STRING, "cases": LIST, "metadata": ANYTHING}
CASE_FIELDS = {
    "id": NAME,
    "slice": STRING.or_null(),
    "tags": LIST.or_null(),
    "critical": FLAG,
    "prompt": ANYTHING,
    "expected": ANYTHING,
    "check": STRING.or_null(),
    "metadata": ANYTHING,
}
RUN_FIELDS = {
    "suite": STRING,
    "run": STRING,
    "results": LIST,
    "suite_sha256": STRING.or_null(),
    "grader": STRING.or_null(),
    "metadata": ANYTHING,
}
RESULT_FIELDS = {
    "id": NAME,
    "passed": FLAG,
    "output": ANYTHING,
    "reason": STRING.or_null(),
    "error": STRING.or_null(),
    "trial": INTEGER.or_null(),
    "scores": OBJECT.or_null(),
    "fingerprint": STRING.or_null(),
}


def read_suite(content: Content) -> Suite:
    top = content.values[0]
    names = {name.lower() for name in top} if type(top) is dict else set()
    if names & {"run", "results", "passed", "failures"} or not names & {
        "suite",
        "cases",
        "id",
        "prompt",
    }:
        raise InputError(NOT_A_SUITE())
    if "cases" in names or not names & {"id", "prompt"}:
        check_rows([top], SUITE_FIELDS, [], content.line, closed=True)
    header, rows, where = split_header(content, "cases", required=["suite"])
    if len(rows) > MAX_CASES:
        raise InputError(OVER_CASES(n=len(rows), limit=MAX_CASES))
    if "tags" in check_rows(rows, CASE_FIELDS, ["id"], where, closed=True):
        each(check_tags, rows, where)
    ids = take_ids(rows, where)
    cases = dict(zip(ids, map(Case, ids, rows), strict=True))
    if len(cases) < len(ids):
        refuse_repeats((case_id, None, where(index)) for index, case_id in enumerate(ids))
    return Suite(header.get("suite"), cases, content.source)


def check_tags(row: dict[str, Any]) -> None:
    for tag in row.get("tags") or ():
        if type(tag) is not str or not tag:
            raise wrong("tags", STRING.wanted, tag)


def read_native(content: Content) -> tuple[Shard, set[str]]:
    """One file of a run, and the names of the unknown fields that were dropped from it."""
    if any(map(belongs_in_suite, content.values[:2])):
        raise InputError(NOT_A_RUN())
    header, rows, where = split_header(content, "results", required=["suite", "run"])
    check_rows([header], RUN_FIELDS, [], content.line)
    names = check_rows(rows, RESULT_FIELDS, ["id", "passed"], where)
    if names & {"error", "scores"}:
        each(check_result, rows, where)
    unknown = names - RESULT_FIELDS.keys()
    for row in rows:
        row.setdefault("output", None)
    for row in rows if unknown else ():
        for name in unknown.intersection(row):
            del row[name]
    about_run = Header(*map(header.get, Header._fields))
    shard = Shard(content.source, about_run, take_ids(rows, where), rows, where, names - unknown)
    return shard, unknown | (header.keys() - RUN_FIELDS.keys())


def check_result(row: dict[str, Any]) -> None:
    if row.get("error") and row["passed"]:
        raise InputError(PASSED_WITH_ERROR())
    if row.get("scores"):
        row["scores"] = checked_scores(row["scores"], bool(row.get("error")))


def belongs_in_suite(row: Any) -> bool:
    names = set(row) if type(row) is dict else set()
    of_a_run = names & {"run", "results", "passed", "output"}
    return not of_a_run and bool(names & {"cases", "prompt", "expected", "critical"})


def split_header(content: Content, key: str, required: list[str]) -> tuple[Any, list[Any], Locate]:
    """A file's top-level fields, its rows, and their places: from one JSON object, or from JSON Lines."""
    if not content.finite:
        refuse_flaws(content, NonFinite)
    top, file, lines = content.values[0], content.source.path, content.lines
    has_header = key in top or not {name.lower() for name in top} & {
        "id",
        "passed",
        "prompt",
        "output",
    }
    if has_header and (key in top or len(content.values) == 1):
        if len(content.values) > 1:
            raise InputError(AFTER_THE_END(), content.line(1))
        for name in required:
            need(top, name, STRING)
        rows, where = need(top, key, LIST), content.item(key)
    else:
        rows, where = (
            content.values[has_header:],
            lambda index: Where(file, lines[index + has_header]),
        )
    if not rows:
        raise InputError(EMPTY())
    return top if has_header else {}, rows, where


def check_rows(
    rows: list[Any],
    kinds: dict[str, Kind],
    required: list[str],
    where: Locate,
    closed: bool = False,
) -> set[str]:
    """Check the type of every known field, and return the names in use. If `closed`, refuse the unknown ones."""
    errors = InputError()
    for index, row in enumerate(rows):
        if type(row) is not dict:
            errors.absorb(wrong("", OBJECT.wanted, row), where(index))
    errors.raise_if_any()
    names: set[str] = set().union(*rows)
    for index, row in enumerate(rows if closed and names - kinds.keys() else ()):
        for name in lacks(row, kinds):
            advice = (
                USE_METADATA(advice=suggest(name, kinds)) if errors.total < MAX_PROBLEMS else None
            )
            errors.add(
                UNKNOWN_NAME(name=name, advice=advice), Where(path=name).within(where(index))
            )
    for name, kind in kinds.items():  # a field at a time, which skips those that cannot be wrong
        if name in required or (name in names and kind is not ANYTHING):
            found = {type(row.get(name, ABSENT)) for row in rows}
            misfits = found.difference(kind.types, () if name in required else [type(ABSENT)])
            for index, row in enumerate(rows if misfits else ()):
                if type(row.get(name, ABSENT)) in misfits:
                    errors.absorb(wrong(name, kind.wanted, row.get(name, ABSENT)), where(index))
    errors.raise_if_any()
    return names


def take_ids(rows: list[Any], where: Locate) -> list[str]:
    ids, errors = [str(row.pop("id")) for row in rows], InputError()
    for index, case_id in enumerate(ids):
        if not case_id.strip():
            errors.absorb(wrong("id", NAME.wanted, case_id), where(index))
        elif len(case_id) > MAX_ID_LENGTH:
            errors.add(LONG_ID(n=len(case_id), limit=MAX_ID_LENGTH), where(index))
    errors.raise_if_any()
    return ids


def checked_scores(scores: dict[str, Any], errored: bool) -> dict[str, float]:
    """The scores that were measured. A failed call's latency and cost measure nothing."""
    measured = {}
    for name, value in scores.items():
        if type(value) not in NUMBER.types or abs(value or 0) > sys.float_info.max:
            raise wrong(f"scores.{name}", NUMBER.wanted, value)
        if value is not None and not (errored and name.startswith(("latency", "cost"))):
            measured[name] = int(value) if type(value) is bool else value
    return measured


def refuse_repeats(rows: Iterable[tuple[str, int | None, Where]]) -> None:
    """Name both places of each ID and trial that occurs twice."""
    errors = InputError()
    first: dict[tuple[str, int], Where] = {}
    for case_id, trial, where in rows:
        key = (case_id, trial or 0)
        if key in first:
            errors.add(ID_TWICE(id=case_id, first=str(first[key])), where)
        first.setdefault(key, where)
    errors.raise_if_any()


# === 5. Other tools ===

UNKNOWN_FORMAT = Text(
    "The file is in no known format.\nKnown: native JSON or JSON Lines (with `suite`, `run` and `results`), {names}.",
    "无法识别文件格式。\n支持：原生 JSON 或 JSON Lines（含 `suite`、`run`、`results`）、{names}。",
)
MIXED_FORMATS = Text(
    "The files of one side are in different formats: {names}.\nPass only the shards of one run.",
    "同一侧的文件格式不一致：{names}。\n请只传入同一次运行的分片。",
)
TOTALS_ONLY = Text(
    "The file has totals, but no result for each case.\nPass {instead} instead.",
    "文件里只有汇总数据，没有逐条用例的结果。\n请改传 {instead}。",
)
UNFINISHED = Text(
    "The run did not finish: {sign}.\nRun it again, to the end.",
    "这次运行没有跑完：{sign}。\n请重新完整运行一遍。",
)
TOO_FEW = Text("it has {n} of {planned} planned results", "计划 {planned} 条结果，实际只有 {n} 条")
NO_IDENTITY = Text(
    "This case has neither a name nor an input that tells it from the others.\nGive it a name or a description.",
    "该用例既没有名称，也没有可供区分的输入。\n请为它设置名称或描述。",
)
NO_SUCH_SCORER = Text(
    "The file has no score {name} to decide by.\nBoth sides need the score that `--scorer` names. Found: {names}.",
    "文件里没有可用于判定的分数 {name}。\n两侧都必须有 `--scorer` 指定的分数。现有：{names}。",
)
NO_SCORES = Text(
    "The run has neither pass flags nor scores.\nGrade it before comparing.",
    "运行结果里既没有通过标记，也没有分数。\n请先评分再比较。",
)
NEEDS_PASS_AT = Text(
    "The score {name} is {value}, outside 0 to 1.\nSay which values pass with `--pass-at`.",
    "分数 {name} 的值为 {value}，不在 0 到 1 之间。\n请用 `--pass-at` 指定及格线。",
)
PROMPTFOO_SHORT = Text(
    "The run did not finish, or was filtered: it has {n} of the {planned} tests in its config.\n"
    "Run it again, to the end. For a run filtered on purpose, pass its JSON Lines: `-o run.jsonl`.",
    "这次运行没有跑完，或经过了筛选：配置里有 {planned} 个测试，结果只有 {n} 个。\n"
    "请重新完整运行；如果是有意筛选，请改传 JSON Lines：`-o run.jsonl`。",
)
PROMPTFOO_XML = Text(
    "This is promptfoo's XML export, which names cases by position.\nPass its JSON: `promptfoo eval -o run.json`.",
    "这是 promptfoo 导出的 XML，其中的用例按位置命名，无法可靠配对。\n请改传 JSON：`promptfoo eval -o run.json`。",
)
SCORER_CHOSEN = Text(
    "A case passes when {scorer} is at least {pass_at}. Scores that `--scorer` can name: {choices}.",
    "{scorer} 不低于 {pass_at} 即为通过。`--scorer` 可选的分数：{choices}。",
)
EQUAL_INPUTS = Text(
    "Cases with the same input and no name of their own were numbered in order: {ids}.",
    "这些用例输入相同且没有各自的名称，已按顺序编号：{ids}。",
)
MERGED_ROWS = Text(
    "Rows that share a name are one case, which passes only if all of them do: {ids}.",
    "同名的多行已合并为一个用例，全部通过才算通过：{ids}。",
)
POSITIONAL_NAMES = Text(
    "These names look like positions, so reordering the tests would pair the wrong cases. Set `ids=`: {ids}.",
    "这些名称像是按位置生成的，调整顺序会导致配对错误，请设置 `ids=`：{ids}。",
)


class Sample(NamedTuple):
    """One trial as another tool wrote it, before it has an ID."""

    name: str | None  # None where the tool only numbers its cases
    input: Any  # the ID is made from this where the name is missing or shared
    expected: Any
    tags: list[str]
    result: Result  # without `passed` where a score decides
    scores: dict[str, Any]  # as written
    usage: dict[str, Any]  # latency, cost and the like: scores too, but never the one that decides
    position: tuple[
        Any, ...
    ] = ()  # what the trials of one case share; by default, each row is a case
    columns: tuple[
        str, ...
    ] = ()  # such as provider and prompt: part of the ID only where there are several
    prompt: Any = None  # shown instead of the input
    where: Where = NOWHERE


class Log(NamedTuple):
    """What a reader makes of one file."""

    samples: list[Sample]
    header: Header = Header()
    headline: Sequence[str] = ()  # scores to decide by, the best first
    graders: dict[str, str] | None = None  # each scorer's settings
    notices: Sequence[Notice] = ()


class Reader(NamedTuple):
    name: str
    syntax: str
    detect: Callable[[Any], object]
    read: Callable[[Content], Log]


READERS: list[Reader] = []


def reader(
    name: str, syntax: str, detect: Callable[[Any], object]
) -> Callable[[Callable[[Content], Log]], Any]:
    """Register a format. `detect` is given the file's first JSON object, its XML root or its archive."""

    def register(read: Callable[[Content], Log]) -> Callable[[Content], Log]:
        READERS.append(Reader(name, syntax, detect, read))
        return read

    return register


def find_reader(content: Content) -> Reader | None:
    """The reader for another tool's file, or None for a native one."""
    top = content.values[0]
    names = set(top) if type(top) is dict else set()
    if "suite" in names or names >= {"id", "passed"}:
        return None
    for known in READERS:
        if (
            known.syntax == content.syntax
            and (names or known.syntax != "json")
            and known.detect(top)
        ):
            return known
    if names & {
        "id",
        "passed",
        "run",
        "results",
        "cases",
    }:  # near enough for the native checks to say what is wrong
        return None
    raise InputError(UNKNOWN_FORMAT(names=list(dict.fromkeys(known.name for known in READERS))))


def read_log(known: Reader, content: Content) -> Log:
    log = known.read(content)
    if not log.samples:
        raise InputError(EMPTY())
    return log


def only(content: Content) -> Any:
    if len(content.values) > 1:
        raise InputError(AFTER_THE_END(), content.line(1))
    return content.values[0]


def samples_of(
    convert: Callable[[Any], Sample], rows: Iterable[Any], where: Locate
) -> list[Sample]:
    return [
        sample._replace(where=where(index), position=sample.position or (index,))
        for index, sample in enumerate(each(convert, rows, where))
    ]


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def tags_in(metadata: Any) -> list[str]:
    found = [peek(metadata, key) for key in ("category", "tags", "tag")]
    tags = chain.from_iterable(value if type(value) is list else [value] for value in found)
    return [str(tag) for tag in tags if type(tag) in NAME.types and tag != ""]


def latency(seconds: Any) -> dict[str, Any]:
    value = number(seconds)
    return {} if value is None else {"latency_ms": round(value * 1000, 6)}


def number(value: Any) -> float | None:
    """A finite number, written as one or as text; else None."""
    try:
        return float(value) if value is not None and math.isfinite(float(value)) else None
    except (TypeError, ValueError, OverflowError):
        return None


# --- From samples to shards: the same steps for every tool ---


def adopt(logs: list[tuple[Source, Log]], scorer: str | None, pass_at: float | None) -> Reading:
    """Give the samples of one side their verdicts and IDs."""
    samples = [sample for _, log in logs for sample in log.samples]
    notices = [notice for _, log in logs for notice in log.notices]
    deciding = None
    if any("passed" not in sample.result for sample in samples):
        deciding, choices = choose_scorer(logs, scorer)
        if scorer is None:
            says = SCORER_CHOSEN(
                scorer=deciding, pass_at=1 if pass_at is None else pass_at, choices=choices
            )
            notices.append(Notice("scorer_chosen", says))
    each(
        lambda sample: grade(sample, deciding, pass_at), samples, lambda index: samples[index].where
    )
    ids, numbered = identify(samples)
    if numbered:
        notices.append(Notice("equal_inputs", EQUAL_INPUTS(ids=numbered)))
    cases: dict[str, Case] = {}
    shards = []
    for source, log in logs:
        own_ids = [ids[source.path, sample.position] for sample in log.samples]
        for case_id, sample in zip(own_ids, log.samples, strict=True):
            if case_id not in cases:
                prompt = sample.input if sample.prompt is None else sample.prompt
                cases[case_id] = Case(
                    case_id, {"tags": sample.tags, "prompt": prompt, "expected": sample.expected}
                )
        header = log.header._replace(
            grader=(log.graders or {}).get((deciding or "").partition(".")[0])
        )
        results, places = (
            [sample.result for sample in log.samples],
            [sample.where for sample in log.samples],
        )
        shards.append(
            Shard(source, header, own_ids, results, places.__getitem__, set().union(*results))
        )
    return Reading(shards, notices, cases, deciding)


def choose_scorer(logs: list[tuple[Source, Log]], asked: str | None) -> tuple[str, list[str]]:
    """The score that decides, and all that could. Every file must have it."""
    for source, log in logs:
        names = list(dict.fromkeys(name for sample in log.samples for name in sample.scores))
        if not names:
            raise InputError(NO_SCORES(), Where(source.path))
        asked = asked or next(name for name in (*log.headline, *names) if name in names)
        asked = asked.removesuffix(",none")  # lm-eval's name for "no filter"
        filtered = [name for name in names if name.startswith(f"{asked},")]
        if asked not in names and len(filtered) == 1:
            asked = filtered[0]
        if asked not in names:
            raise InputError(NO_SUCH_SCORER(name=asked, names=names), Where(source.path))
    return str(asked), names


def grade(sample: Sample, scorer: str | None, pass_at: float | None) -> None:
    """Complete a sample's result with its scores and, if one of them decides, with its verdict."""
    result = sample.result
    numbers = {name: number(value) for name, value in (sample.scores | sample.usage).items()}
    if scorer and "passed" not in result and not result.get("error"):
        written, value = sample.scores.get(scorer), numbers.get(scorer)
        if written is None or isinstance(written, NonFinite):
            result["error"] = f"{scorer}: {written or 'null'}"
        elif value is None:
            raise wrong(scorer, NUMBER.wanted, written)
        elif pass_at is None and not 0 <= value <= 1:
            raise InputError(NEEDS_PASS_AT(name=scorer, value=value))
        else:
            result["passed"] = value >= (1 if pass_at is None else pass_at)
    if result.get("error"):
        result["passed"] = False
    result["scores"] = checked_scores(numbers, bool(result.get("error") or result.get("skipped")))


def identify(samples: list[Sample]) -> tuple[dict[tuple[str, Any], str], list[str]]:
    """An ID for each (file, position), and the IDs that needed a number. Row order plays no part in a name."""
    cases = {(sample.where.file, sample.position): sample for sample in samples}
    varied = [
        len(set(column)) > 1
        for column in zip(*(sample.columns for sample in cases.values()), strict=True)
    ]
    uses = Counter((file, sample.columns, sample.name) for (file, _), sample in cases.items())
    twins = defaultdict(list)
    for (file, _), sample in cases.items():
        parts = [sample.name] if sample.name else []
        if not sample.name or uses[file, sample.columns, sample.name] > 1:
            parts.append(label(sample.input))
        parts += [
            label(column) for column, varies in zip(sample.columns, varied, strict=True) if varies
        ]
        name = " | ".join(parts)
        twins[file, name if len(name) < MAX_ID_LENGTH - 10 else label(name, 200)].append(sample)
    ids, numbered = {}, []
    for (file, name), group in twins.items():
        if not (group[0].name or group[0].input) and len(
            {s.result["fingerprint"] for s in group}
        ) < len(group):
            raise InputError(NO_IDENTITY(), group[0].where)
        group.sort(key=lambda sample: (sample.result.get("fingerprint") or "", sample.position))
        for index, sample in enumerate(group):
            ids[file, sample.position] = f"{name} #{index + 1}" if index else name
        numbered += [ids[file, sample.position] for sample in group if len(group) > 1]
    return ids, numbered


def label(value: Any, limit: int = 80) -> str:
    """A readable name for an input: its words, cut short and followed by a hash if they are many."""
    if type(value) is dict and value:
        value = " | ".join(as_text(value[key]) for key in sorted(value))
    words = " ".join(as_text(value).split()) or '""'
    return words if len(words) <= limit else f"{words[: limit - 10]}… {digest(words)[:8]}"


# --- promptfoo ---


@reader(
    "promptfoo",
    "json",
    lambda top: "evalId" in top or "testCase" in top or peek(top, "results.results"),
)
def read_promptfoo(content: Content) -> Log:
    if "testCase" in content.values[0]:
        return Log(samples_of(promptfoo_sample, content.values, content.line))
    top = only(content)
    rows = need(top, "results.results", LIST)
    samples = samples_of(promptfoo_sample, rows, content.item("results.results"))
    tests = peek(top, "config.tests")
    ran = len({sample.position[0] for sample in samples})
    if type(tests) is list and ran < len(tests) and not peek(top, "runtimeOptions.filterRange"):
        raise InputError(PROMPTFOO_SHORT(n=ran, planned=len(tests)))
    return Log(
        samples, Header(metadata={"providers": sorted({sample.columns[0] for sample in samples})})
    )


def promptfoo_sample(row: Any) -> Sample:
    passed, test = need(row, "success", FLAG), may(row, "testCase", OBJECT, {})
    variables = may(test, "vars", OBJECT) or may(row, "vars", OBJECT, {})
    assertions, trial = may(test, "assert", LIST, []), may(row, "repeatIndex", INTEGER, 0)
    # `error` is filled for an ordinary failed assertion too. Older versions have no `failureReason`.
    errored = (
        row["failureReason"] == 2
        if "failureReason" in row
        else row.get("error") and not row.get("gradingResult")
    )
    result = Result(
        passed=passed,
        output=peek(row, "response.output"),
        reason=may(row, "gradingResult.reason", STRING),
        error=as_text(row.get("error") or "error") if errored else None,
        trial=trial,
        fingerprint=digest(variables, sorted(map(digest, assertions)), test.get("threshold")),
    )
    scores = {} if errored else {"score": row.get("score"), **may(row, "namedScores", OBJECT, {})}
    usage = {"latency_ms": row.get("latencyMs"), "cost": row.get("cost")}
    provider = as_text(peek(row, "provider.label") or peek(row, "provider.id") or "")
    columns = (provider, as_text(peek(row, "prompt.label") or ""))
    position = (need(row, "testIdx", INTEGER) - trial, may(row, "promptIdx", INTEGER, 0))
    name, tags = as_text(test.get("description") or "").strip(), tags_in(test.get("metadata"))
    expected = "\n".join(
        f"{peek(check, 'type')} {as_text(peek(check, 'value', ''))}" for check in assertions
    )
    prompt = (
        next(iter(variables.values()))
        if len(variables) == 1
        else variables or peek(row, "prompt.raw")
    )
    return Sample(
        name, variables, expected or None, tags, result, scores, usage, position, columns, prompt
    )


# --- Inspect AI ---

INSPECT_VALUES = {"C": 1, "P": 0.5, "I": 0, "N": 0, "YES": 1, "NO": 0, "TRUE": 1, "FALSE": 0}


@reader(
    "inspect",
    "zip",
    lambda archive: archive.members.keys() & {"header.json", "_journal/start.json"},
)
def read_inspect_archive(content: Content) -> Log:
    archive = content.values[0]

    def member(name: str) -> Any:
        text = utf8(archive.read(name))
        return only(parse_json(content.source, text.strip() or "null"))

    if "header.json" not in archive.members:
        raise InputError(UNFINISHED(sign='status = "started"'))
    names = sorted(
        name for name in archive.members if name.startswith("samples/") and name.endswith(".json")
    )
    return inspect_log(
        member("header.json"), map(member, names), lambda i: Where(content.source.path, 0, names[i])
    )


@reader("inspect", "json", lambda top: peek(top, "eval.task") is not None)
def read_inspect_json(content: Content) -> Log:
    return inspect_log(
        only(content), may(only(content), "samples", LIST, []), content.item("samples")
    )


def inspect_log(top: Any, rows: Iterable[Any], where: Locate) -> Log:
    if (status := need(top, "status", STRING)) != "success":
        raise InputError(UNFINISHED(sign=f'status = "{status}"'))
    if top.get("invalidated") is True:
        raise InputError(UNFINISHED(sign="invalidated = true"))
    task = may(top, "eval.task", STRING, "")
    samples = samples_of(lambda row: inspect_sample(row, task), rows, where)
    if not samples:
        raise InputError(TOTALS_ONLY(instead="inspect eval --log-samples"))
    planned = len(may(top, "eval.dataset.sample_ids", LIST, [])) * may(
        top, "eval.config.epochs", INTEGER, 1
    )
    planned = max(planned, may(top, "results.total_samples", INTEGER, 0))
    if len(samples) < planned:
        raise InputError(UNFINISHED(sign=TOO_FEW(n=len(samples), planned=planned)))
    # A dataset without IDs is numbered from 1, and nothing says so. With --limit, a log holds some of those numbers.
    names = {str(sample.name) for sample in samples}
    size = max(len(names), may(top, "eval.dataset.samples", INTEGER, 0))
    if all(re.fullmatch(r"[1-9][0-9]{0,8}", name) and int(name) <= size for name in names):
        samples = [sample._replace(name=None) for sample in samples]
    scorer, score = peek(top, "results.headline.scorer"), peek(top, "results.headline.score")
    graders = {
        as_text(peek(entry, "name")): json.dumps(
            [peek(entry, "name"), peek(entry, "options") or {}], sort_keys=True
        )
        for entry in may(top, "eval.scorers", LIST, [])
    }
    header = Header(run=may(top, "eval.model", STRING), metadata={"task": task})
    return Log(samples, header, [f"{scorer}.{score}", str(scorer)], graders)


def inspect_sample(row: Any, task: str) -> Sample:
    name, question = str(need(row, "id", NAME)), peek(row, "input")
    if type(question) is list:  # each chat message has a random `id`
        question = "\n".join(
            f"{peek(turn, 'role')}: {as_text(peek(turn, 'content'))}" for turn in question
        )
    scores: dict[str, Any] = {}
    reasons = []
    for scorer, score in may(row, "scores", OBJECT, {}).items():
        value = peek(score, "value")
        named = (
            {f"{scorer}.{key}": part for key, part in value.items()}
            if type(value) is dict
            else {scorer: value}
        )
        for key, part in named.items():
            scores[key] = INSPECT_VALUES.get(part.upper(), part) if type(part) is str else part
        if explanation := peek(score, "explanation"):
            reasons.append(f"{scorer}: {as_text(explanation)}")
    choices = may(row, "output.choices", LIST) or [None]
    result = Result(
        output=peek(row, "output.completion") or peek(choices[0], "message.content"),
        reason="\n".join(reasons) or None,
        error=as_text(peek(row, "error.message") or row["error"]) if row.get("error") else None,
        trial=may(row, "epoch", INTEGER),
        fingerprint=digest(question, row.get("choices"), row.get("target")),
    )
    tags, usage = tags_in(row.get("metadata")), latency(row.get("total_time"))
    return Sample(name, question, row.get("target"), tags, result, scores, usage, (name,), (task,))


# --- lm-evaluation-harness ---


@reader(
    "lm-eval",
    "json",
    lambda top: "doc_id" in top or (type(top.get("results")) is dict and "configs" in top),
)
def read_lm_eval(content: Content) -> Log:
    if "doc_id" not in content.values[0]:
        raise InputError(TOTALS_ONLY(instead="samples_<task>_<time>.jsonl (lm_eval --log_samples)"))
    named = re.fullmatch(
        r"samples_(.+)_\d{4}-[\dT.-]+\.jsonl", os.path.basename(content.source.path)
    )
    samples: list[Sample] = []
    documents: dict[tuple[Any, ...], Sample] = {}
    for sample in samples_of(
        lambda row: lm_eval_sample(row, named[1] if named else ""), content.values, content.line
    ):
        first = documents.setdefault(sample.position, sample)
        if (
            first is sample or first.scores.keys() & sample.scores.keys()
        ):  # the latter is refused as a repeated ID
            samples.append(sample)
        else:  # the same document under another filter
            first.scores.update(sample.scores)
            first.result["reason"] = f"{first.result['reason']}\n{sample.result['reason']}"
    if any(
        all(sample.name == str(sample.position[0] + start) for sample in samples)
        for start in (0, 1)
    ):
        samples = [sample._replace(name=None) for sample in samples]
    return Log(samples)


def lm_eval_sample(row: Any, task: str) -> Sample:
    position, doc, chosen = (
        need(row, "doc_id", INTEGER),
        need(row, "doc", OBJECT),
        may(row, "filter", STRING, "none"),
    )
    # Before the `metrics` list existed, the metrics were simply the row's other numbers.
    numbers = (key for key in row if type(row[key]) in (int, float, bool) and key != "doc_id")
    metrics = may(row, "metrics", LIST) or numbers
    scores = {
        f"{metric},{chosen}".removesuffix(",none"): row.get(str(metric)) for metric in metrics
    }
    name = next(
        (
            str(doc[key])
            for key in ("id", "task_id", "question_id")
            if type(doc.get(key)) in NAME.types
        ),
        None,
    )
    question = next(
        filter(None, map(doc.get, ("question", "query", "problem", "prompt", "input", "text"))), doc
    )
    output = row.get("resps")
    while type(output) is list and len(output) == 1:
        output = output[0]
    reason = f"{chosen}: {as_text(row.get('filtered_resps'))}"
    result = Result(output=output, reason=reason, fingerprint=digest(doc, row.get("target")))
    prompt = peek(row, "arguments.gen_args_0.arg_0")
    return Sample(
        name,
        question,
        row.get("target"),
        tags_in(doc),
        result,
        scores,
        {},
        (position,),
        (task,),
        prompt,
    )


# --- DeepEval ---


@reader(
    "deepeval",
    "json",
    lambda top: top.keys() & {"testCases", "conversationalTestCases", "testRunData"},
)
def read_deepeval(content: Content) -> Log:
    top = only(content)
    prefix = "testRunData." if "testRunData" in top else ""
    samples = []
    for path in (f"{prefix}testCases", f"{prefix}conversationalTestCases"):
        found = samples_of(deepeval_sample, may(top, path, LIST, []), content.item(path))
        samples += [sample._replace(position=(path, *sample.position)) for sample in found]
    return Log(samples)


def deepeval_sample(row: Any) -> Sample:
    passed, name, metrics = (
        need(row, "success", FLAG),
        may(row, "name", STRING, ""),
        may(row, "metricsData", LIST, []),
    )
    numbered = re.fullmatch(
        r"(?:conversational_)?test_case_\d+|(test\w*)\[(?:.*-)?[A-Za-z_]+\d+(?:-.*)?\]", name
    )
    turns = may(row, "turns", LIST, [])
    asked = [peek(turn, "content") for turn in turns if peek(turn, "role") == "user"]
    answered = [peek(turn, "content") for turn in turns if peek(turn, "role") != "user"]
    question = row.get("input") or row.get("scenario") or asked
    expected = row.get("expectedOutput", row.get("expectedOutcome"))
    checks = sorted(digest(peek(metric, "name"), peek(metric, "threshold")) for metric in metrics)

    def listed(field: str) -> str | None:
        return (
            "\n".join(f"{peek(m, 'name')}: {as_text(m[field])}" for m in metrics if peek(m, field))
            or None
        )

    result = Result(
        passed=passed,
        output=row.get("actualOutput", answered or None),
        reason=listed("reason"),
        error=listed("error"),
        fingerprint=digest(question, expected, checks),
    )
    scores = {as_text(peek(metric, "name")): peek(metric, "score") for metric in metrics}
    usage = latency(row.get("completionTime")) | {"cost": row.get("tokenCost")}
    function = numbered[1] if numbered and numbered[1] else ""
    return Sample(
        None if numbered else name,
        question,
        expected,
        tags_in(row),
        result,
        scores,
        usage,
        (),
        (function,),
    )


# --- pydantic-evals ---


@reader("pydantic-evals", "json", lambda top: "cases" in top and "name" in top)
def read_pydantic_evals(content: Content) -> Log:
    top = only(content)
    rows = need(top, "cases", LIST)
    asserted = any(
        peek(row, "assertions") for row in rows
    )  # if no case has assertions, a score decides
    samples = []
    for path in ("cases", "failures"):  # a task that raised is only in `failures`
        samples += samples_of(
            lambda row: pydantic_sample(row, asserted), may(top, path, LIST, []), content.item(path)
        )
    return Log(samples, Header(metadata={"name": top["name"]}))


def pydantic_sample(row: Any, asserted: bool) -> Sample:
    name, source = need(row, "name", STRING), may(row, "source_case_name", STRING)
    repeat = re.search(r" \[(\d{1,9})/\d+\]$", name) if source else None
    name = source or name
    question, expected = row.get("inputs"), row.get("expected_output")
    assertions = {} if "error_message" in row else need(row, "assertions", OBJECT)
    failed = [key for key, assertion in assertions.items() if not need(assertion, "value", FLAG)]
    crashes = [row] if "error_message" in row else may(row, "evaluator_failures", LIST, [])
    checks = {key: peek(assertion, "source.arguments") for key, assertion in assertions.items()}
    result = Result(
        output=row.get("output"),
        reason="\n".join(
            f"{key}: {as_text(assertions[key].get('reason') or False)}" for key in failed
        )
        or None,
        error="\n".join(as_text(peek(crash, "error_message") or "error") for crash in crashes)
        or None,
        trial=int(repeat[1]) if repeat else None,
        fingerprint=None
        if crashes
        else digest(question, expected, checks),  # a crash loses its assertions
    )
    if asserted and not (assertions or crashes):
        result["error"] = "assertions: {}"
    if asserted or crashes:
        result["passed"] = not failed
    scores = {key: peek(score, "value") for key, score in may(row, "scores", OBJECT, {}).items()}
    given = None if re.fullmatch(r"Case \d+", name) else name
    usage = latency(row.get("task_duration")) | may(row, "metrics", OBJECT, {})
    return Sample(
        given, question, expected, tags_in(row.get("metadata")), result, scores, usage, (name,)
    )


# --- JUnit XML ---

PYTEST_ESCAPE = re.compile(
    r"\\u([\da-f]{4})|\\U000([\da-f]{5})"
)  # how it writes a parameter's non-ASCII text


@reader("junit", "xml", lambda root: root.tag in ("testsuites", "testsuite", "promptfoo"))
def read_junit(content: Content) -> Log:
    root = content.values[0]
    rows = list(junit_rows(root, []))
    positional = rows and all(
        re.match(r"test \d+(:|$)", element.get("name", "")) for element, _ in rows
    )
    if root.tag == "promptfoo" or (positional and "promptfoo" in root.get("name", "").lower()):
        raise InputError(PROMPTFOO_XML())
    attempts = defaultdict(list)
    for sample in samples_of(junit_sample, rows, content.item("testcase")):
        attempts[str(sample.name)].append(sample)
    notices = []
    if merged := [name for name, group in attempts.items() if len(group) > 1]:
        notices.append(Notice("merged_rows", MERGED_ROWS(ids=merged)))
    if first := [name for name in attempts if re.search(r"\[[A-Za-z_]+0\]$", name)]:
        notices.append(Notice("positional_names", POSITIONAL_NAMES(ids=first)))
    return Log(
        [max(reversed(group), key=junit_severity) for group in attempts.values()], notices=notices
    )


def junit_rows(element: Any, suites: list[str]) -> Iterator[tuple[Any, list[str]]]:
    """Every <testcase>, with the names of the suites around it."""
    if element.tag == "testcase":
        yield element, suites
    elif element.tag in ("error", "failure"):  # a suite that broke outside its tests
        raise InputError(UNFINISHED(sign=element.get("message") or f"<{element.tag}>"))
    else:
        for child in element:
            yield from junit_rows(
                child, [*suites, element.get("name", "")] if element.tag == "testsuite" else suites
            )


def junit_severity(sample: Sample) -> tuple[bool, bool, bool]:
    """Of rows that share a name the worst speaks for all: a failure, then an error, then a skip."""
    return not sample.result["passed"], not sample.result.get("skipped"), not sample.result["error"]


def junit_sample(row: tuple[Any, list[str]]) -> Sample:
    element, suites = row
    name, group = element.get("name", "").strip(), element.get("classname", "")
    if (
        not name or element.find("error[@message='collection failure']") is not None
    ):  # pytest, stopped early
        raise InputError(UNFINISHED(sign=junit_text(element, "error") or "<testcase/>"))
    name = (
        PYTEST_ESCAPE.sub(lambda found: chr(int(found[1] or found[2], 16)), name)
        if name.endswith("]")
        else name
    )
    path = (
        suites if group in ("", "test") else [group] if group != name else []
    )  # node calls every class "test"
    properties = [
        (entry.get("name", ""), entry.get("value"))
        for entry in element.iterfind("properties/property")
    ]
    tags = [tag for key, value in properties for tag in tags_in({key: value})]
    scores = {key: value for key, value in properties if not tags_in({key: value})}
    case_id = "::".join(filter(None, (*path, name)))
    return Sample(
        case_id, None, None, tags, junit_result(element), scores, latency(element.get("time"))
    )


def junit_result(element: Any) -> Result:
    failure, error, skip = (junit_text(element, tag) for tag in ("failure", "error", "skipped"))
    status = element.get("status", "").lower()  # CTest and GoogleTest say it here, with no child
    if element.find("skipped[@type='todo']") is not None:  # node does not count a failing todo
        failure = None
    elif status in ("fail", "failed", "failure", "error") and not error:
        failure = failure or status
    elif status in ("notrun", "disabled", "skipped"):
        skip = skip or status
    printed = "\n".join(out.text or "" for out in element.findall("system-out"))
    output = re.sub(r"(?m)^-+ Captured \w+ -+$", "", printed).strip() or None
    result = Result(
        passed=not (failure or error or skip), output=output, reason=failure or skip, error=error
    )
    if skip and not (failure or error):
        result["skipped"] = True
    return result


def junit_text(element: Any, tag: str) -> str | None:
    texts = [
        (child.text or "").strip() or child.get("message") or tag for child in element.findall(tag)
    ]
    return "\n".join(texts) or None


# === 6. Pairing ===

DISAGREE = Text(
    "{field} is {found} here, but {other} in {file}.\n{advice}",
    "这里的 {field} 是 {found}，而 {file} 中是 {other}。\n{advice}",
)
ONE_RUN = Text(
    "Several files on one side must be shards of one run.",
    "同一侧的多个文件必须是同一次运行的分片。",
)
ONE_SUITE = Text(
    "Run both sides on the same version of the suite.", "请让两侧使用同一版本的用例集。"
)
ONE_GRADER = Text(
    "Grade both runs the same way, or the labels cannot be compared.",
    "两侧须用同一评分方式，结果才可比。",
)
NEEDS_SUITE = Text(
    "A native run needs its suite, which says what is critical.\nAdd `--suite FILE`.",
    "原生格式的运行结果需要配合用例集，关键用例由它定义。\n请加上 `--suite FILE`。",
)
NEEDS_HEADER = Text(
    "The suite has a version, and this run does not say which one it ran.\nMake this the first line: {line}",
    "用例集带有版本，但这份运行结果没有注明版本。\n请在首行加上：{line}",
)
OTHER_SUITE = Text(
    "The run was made from another suite file: its `suite_sha256` is {found}, and this suite's is {actual}.\n"
    "Run it again. Only a baseline may be older, when every result on both sides has a `fingerprint`.",
    "这份结果来自另一个用例集文件：`suite_sha256` 为 {found}，当前用例集为 {actual}。\n"
    "请重新运行。只有两侧每条结果都带 `fingerprint` 时，基线才可以使用旧版用例集。",
)
OVER_TRIALS = Text(
    "{id} has {n} trials, over the limit of {limit}.\nRun fewer trials.",
    "{id} 有 {n} 次试验，超过上限 {limit}。\n请减少试验次数。",
)
LOST_TRIALS = Text(
    "Some cases lack trials that the others have: {ids}. The first lacks trial {trials}.\nRun the missing trials.",
    "部分用例缺少其他用例都有的试验：{ids}。其中第一个缺少试验 {trials}。\n请补跑缺失的试验。",
)
TWO_FINGERPRINTS = Text(
    "The trials of {id} have different fingerprints.\nRun every trial on the same version of the case.",
    "{id} 各次试验的指纹不一致。\n请用同一版本的用例运行所有试验。",
)
MISSING = Text(
    "Cases missing from the {role} ({n}): {ids}.\nCheck for a lost shard or a run that stopped early, and run them.",
    "{role}缺少 {n} 个用例：{ids}。\n请检查是否漏了分片或运行中途停止，并补跑这些用例。",
)
EXTRA = Text(
    "Cases in the candidate but not in the suite ({n}): {ids}.\nAdd them to the suite, or check their spelling.",
    "候选中有 {n} 个用例不在用例集里：{ids}。\n请把它们加入用例集，或检查 ID 拼写。",
)
GONE = Text(
    "Cases that only the baseline has ({n}): {ids}.\n"
    "Check for a run that stopped early. If they were removed on purpose, list them in the rules: `[cases] retired`.",
    "有 {n} 个用例只存在于基线：{ids}。\n请检查运行是否中途停止；如果是有意删除，请列入规则的 `[cases] retired`。",
)
TOO_MANY_NEW = Text(
    "Cases that the baseline lacks, or that were edited since ({n}; limit {limit}): {ids}.\n"
    "Run the baseline again, or allow them in the rules: `[cases] max_new`.",
    "{n} 个用例在基线中缺失或已被修改（上限 {limit}）：{ids}。\n请重跑基线，或在规则中调高 `[cases] max_new`。",
)
OUTAGE = Text(
    "The {role} has errors in {n} of {total} results, over the limit of {limit:percent}%. The first: {first}.\n"
    "Fix the cause and run it again. The limit is `[cases] max_error_rate`.",
    "{role}的 {total} 条结果中有 {n} 条出错，超过上限 {limit:percent}%。首条错误：{first}。\n"
    "请排除故障后重新运行。上限由 `[cases] max_error_rate` 设定。",
)
ALL_SKIPPED = Text(
    "Every case in the {role} was skipped, so nothing was evaluated.\nCheck why, such as a missing key.",
    "{role}中的用例全部被跳过，没有任何评测结果。\n请检查原因，例如是否缺少密钥。",
)


def join_shards(role: str, reading: Reading) -> Run:
    """Make one run of a side's files, in whatever order they and their rows came."""
    shards = reading.shards
    name = (
        agreed(shards, "run", ONE_RUN)
        or os.path.splitext(os.path.basename(shards[0].source.path))[0]
    )
    trials: dict[str, list[Result]] = {}
    for shard in shards:
        for case_id, result in zip(shard.ids, shard.results, strict=True):
            trials.setdefault(case_id, []).append(result)
    errored, skipped = (
        [case_id for case_id, _ in values_of(shards, field)] for field in ("error", "skipped")
    )
    run = Run(role, name, reading, trials, dict(values_of(shards, "fingerprint")), errored, skipped)
    if len(trials) > MAX_CASES:
        raise InputError(OVER_CASES(n=len(trials), limit=MAX_CASES), files_of(run))
    if sum(len(shard.ids) for shard in shards) > len(trials) or any(values_of(shards, "trial")):
        order_trials(run)
    for case_id, mark in values_of(shards, "fingerprint"):
        if mark != run.fingerprints[case_id]:
            raise InputError(TWO_FINGERPRINTS(id=case_id), files_of(run))
    return run


def values_of(shards: list[Shard], field: str) -> Iterator[tuple[str, Any]]:
    """The ID of each result that fills an optional field, and the value."""
    for shard in shards:
        if field in shard.fields:
            for case_id, result in zip(shard.ids, shard.results, strict=True):
                if value := result.get(field):
                    yield case_id, value


def order_trials(run: Run) -> None:
    """Sort each case's trials, and check that it has each of the run's trial numbers once."""
    numbers = sorted(
        {result.get("trial") or 0 for trials in run.trials.values() for result in trials}
    )
    lacking = {}
    for case_id, trials in run.trials.items():
        if len(trials) > MAX_TRIALS:
            raise InputError(
                OVER_TRIALS(id=case_id, n=len(trials), limit=MAX_TRIALS), files_of(run)
            )
        trials.sort(key=lambda result: result.get("trial") or 0)
        if (own := [result.get("trial") or 0 for result in trials]) != numbers:
            lacking[case_id] = own
    if lacking:
        refuse_repeats(rows_of(run.reading.shards))
        lost = sorted(set(numbers).difference(next(iter(lacking.values()))))
        raise InputError(LOST_TRIALS(ids=list(lacking), trials=lost), files_of(run))


def rows_of(shards: list[Shard]) -> Iterator[tuple[str, int | None, Where]]:
    for shard in shards:
        for index, case_id in enumerate(shard.ids):
            yield case_id, shard.results[index].get("trial"), shard.where(index)


def files_of(run: Run) -> Where:
    return Where(", ".join(shard.source.path for shard in run.reading.shards))


def agreed(shards: list[Shard], field: str, advice: Text) -> str | None:
    """The one value of a header field, among the files that give it."""
    given = [
        (getattr(shard.header, field), shard.source.path)
        for shard in shards
        if getattr(shard.header, field)
    ]
    for value, path in given:
        if value != given[0][0]:
            says = DISAGREE(
                field=field, found=value, other=given[0][0], file=given[0][1], advice=advice
            )
            raise InputError(says, Where(path))
    return given[0][0] if given else None


def check_origins(suite: Suite | None, baseline: Run, candidate: Run) -> bool:
    """Check that both runs come from this suite and one grader. True if the baseline's suite file was older."""
    shards = baseline.reading.shards + candidate.reading.shards
    native = [shard for shard in shards if shard.source.format == "native"]
    agreed(shards, "grader", ONE_GRADER)
    if not (suite and suite.source):
        if native:
            raise InputError(NEEDS_SUITE(), Where(native[0].source.path))
        return False
    errors, stale = InputError(), False
    for shard in native:
        where, found = Where(shard.source.path), shard.header.suite
        if suite.version is not None and found is None:
            errors.add(
                NEEDS_HEADER(line=as_text({"suite": suite.version, "run": shard.source.role})),
                where,
            )
        elif suite.version not in (None, found):
            says = DISAGREE(
                field="suite",
                found=found,
                other=suite.version,
                file=suite.source.path,
                advice=ONE_SUITE,
            )
            errors.add(says, where)
        elif shard.header.suite_sha256 is not None and not made_from(shard, suite):
            stale = True
            if shard.source.role == "candidate" or not all(
                r.get("fingerprint") for s in shards for r in s.results
            ):
                errors.add(
                    OTHER_SUITE(found=shard.header.suite_sha256, actual=suite.source.sha256), where
                )
    errors.raise_if_any()
    agreed(native, "suite", ONE_SUITE)
    return stale


def made_from(shard: Shard, suite: Suite) -> bool:
    claimed = (shard.header.suite_sha256 or "").lower()
    if not (claimed and suite.source):
        return False
    return claimed == suite.source.sha256 or claimed in resaved_hashes(suite.data)


@lru_cache(maxsize=1)
def resaved_hashes(data: bytes) -> set[str]:
    """The hashes that a file has after git or an editor changed its line ends or its BOM."""
    text = utf8(data)
    forms = (
        text.replace("\n", end).encode(codec)
        for end in ("\n", "\r\n")
        for codec in ("utf-8", "utf-8-sig")
    )
    return {hashlib.sha256(form).hexdigest() for form in forms}


def check_health(run: Run, limit: Fraction) -> None:
    total = sum(len(shard.ids) for shard in run.reading.shards)
    if len(run.errored) > limit * total:
        first = next(error for trial in run.trials[run.errored[0]] if (error := trial.get("error")))
        says = OUTAGE(
            role=ROLES[run.role], n=len(run.errored), total=total, limit=limit, first=first
        )
        raise InputError(says, files_of(run))
    if len(run.skipped) == total:
        raise InputError(ALL_SKIPPED(role=ROLES[run.role]), files_of(run))


def complete_suite(suite: Suite | None, baseline: Run, candidate: Run) -> Suite:
    """Take from another tool's files what the suite leaves out; without a suite, the cases themselves."""
    old, new = baseline.reading.cases, candidate.reading.cases
    if suite:
        for case in new.values():
            if (own := suite.cases.get(case.id)) and own.prompt is None and own.expected is None:
                own.prompt, own.expected = case.prompt, case.expected
        return suite
    kept = {key: new[key] for key in old if key in new}
    for (
        key,
        case,
    ) in (
        kept.items()
    ):  # the baseline's tags stand, so that a change cannot move a case out of a slice
        case.tags = old[key].tags or case.tags
    return Suite(None, kept | new)


def pair_up(suite: Suite, baseline: Run, candidate: Run, settings: Settings) -> list[Pair]:
    """Pair every case of the suite. A case is never dropped quietly: what does not match is refused."""
    cases, old, new, errors = suite.cases, baseline.trials, candidate.trials, InputError()

    def refuse(text: Text, run: Run, ids: list[str], **values: Any) -> None:
        if ids:
            errors.add(text(n=len(ids), ids=ids, role=ROLES[run.role], **values), files_of(run))

    before, after = list(map(old.get, cases)), list(map(new.get, cases))
    added = [key for key, trials in zip(cases, before, strict=True) if not trials]
    missing = [key for key, trials in zip(cases, after, strict=True) if not trials]
    edited = [
        key
        for key, mark in candidate.fingerprints.items()
        if baseline.fingerprints.get(key, mark) != mark
    ]
    refuse(MISSING, candidate, missing)
    if len(new) > len(cases) - len(missing):
        refuse(EXTRA, candidate, lacks(new, cases))
    if len(old) > len(cases) - len(added):
        refuse(
            GONE,
            baseline if suite.source else candidate,
            lacks(old, {*cases, *settings["retired"]}),
        )
    if added and any(made_from(shard, suite) for shard in baseline.reading.shards):
        refuse(MISSING, baseline, added)
    elif len(added) + len(edited) > settings["max_new"]:
        refuse(TOO_MANY_NEW, baseline, added + edited, limit=settings["max_new"])
    errors.raise_if_any()
    unpaired = {*added, *edited}
    sides = zip(cases.values(), before, after, strict=True)
    return [
        Pair(case, first or [], second or [], case.id in unpaired) for case, first, second in sides
    ]


def graded(trials: list[Result]) -> list[Result]:
    return [trial for trial in trials if not (trial.get("error") or trial.get("skipped"))]


def without_outages(pairs: list[Pair], baseline: Run) -> list[Pair]:
    """Leave out the baseline's errored and skipped trials, which would make any candidate look better."""
    hit = {*baseline.errored, *baseline.skipped}
    if not hit:
        return pairs
    fair = (Pair(p.case, graded(p.baseline), p.candidate) if p.case.id in hit else p for p in pairs)
    return [pair for pair in fair if pair.baseline]


def outcomes(pairs: Iterable[Pair]) -> Counter[Outcome]:
    return Counter([pair.outcome for pair in pairs])


def tally(pairs: list[Pair]) -> Tally:
    counted = outcomes(pairs).items()
    baseline = sum((Fraction(n * o.before, o.baseline_trials) for o, n in counted), Fraction())
    return Tally(
        len(pairs),
        baseline,
        Fraction(sum(n * o.after for o, n in counted), len(pairs[0].candidate)),
    )


def by_slice(pairs: Iterable[Pair]) -> dict[str, list[Pair]]:
    members = defaultdict(list)
    for pair in pairs:
        for name in pair.case.slices():
            members[name].append(pair)
    return members


def by_score(pairs: Iterable[Pair]) -> dict[str, list[Scored]]:
    def values(trials: list[Result]) -> dict[str, list[float]]:
        found: dict[str, list[float]] = {}
        for trial in trials:
            for name, value in (trial.get("scores") or {}).items():
                found.setdefault(name, []).append(value)
        return found

    table = defaultdict(list)
    for pair in pairs:
        new = values(pair.candidate)
        for name, before in values(pair.baseline).items():
            after = new.get(name, [])
            table[name].append(
                Scored(pair.case.id, before, after, len(pair.candidate) - len(after))
            )
    return table


def mean_score(rows: Sequence[Scored], better: str | None) -> Score | None:
    both = [row for row in rows if row.candidate]
    if not both:
        return None
    before, after = (
        exact_mean([row.baseline for row in both]),
        exact_mean([row.candidate for row in both]),
    )
    return Score(len(both), before, after, better)


def exact_mean(cases: list[list[float]]) -> Fraction:
    """The mean of each case's mean, taking the decimals as written: 0.8 less 0.7 is exactly 0.1."""
    by_trials: dict[int, list[float]] = defaultdict(list)
    for values in cases:
        by_trials[len(values)] += values
    with localcontext(prec=1000):  # more digits than any sum of floats has
        sums = [
            Fraction(sum(map(Decimal, map(repr, values)))) / trials
            for trials, values in by_trials.items()
        ]
    return sum(sums, Fraction()) / len(cases)


# === 7. Statistics ===

EXACT_SPAN = 1_000  # the test is exact while its sum can vary by no more than this; at one trial a side, changed cases
Z_95 = 1.959963984540054


def paired_statistics(counted: Counter[Outcome]) -> Statistics:
    changes = [
        (Fraction(o.after, o.candidate_trials) - Fraction(o.before, o.baseline_trials), n)
        for o, n in counted.items()
    ]
    cases, total = counted.total(), sum((change * n for change, n in changes), Fraction())
    interval = paired_interval(
        cases, total, sum((change**2 * n for change, n in changes), Fraction())
    )
    lower, upper = paired_test(counted)
    changed = sum(n for change, n in changes if change)
    p_value = min(2 * lower, 2 * upper, 1)
    return Statistics(
        cases, changed, total / cases, interval, lower, p_value, isinstance(lower, Fraction)
    )


def paired_interval(cases: int, total: Fraction, squares: Fraction) -> tuple[float, float]:
    """A 95% interval for the mean change, from the sum of the cases' changes and of their squares.

    It is the Wald interval after adding one improved and one regressed case, so it has width when nothing changed.
    At one trial a side that is Bonett and Price's adjusted interval. It takes the cases for a random sample.
    """
    n = cases + 2
    centre = total / n
    half = Z_95 * math.sqrt(((squares + 2) / n - centre**2) / n)
    return max(-1.0, float(centre) - half), min(1.0, float(centre) + half)


def paired_test(counted: Counter[Outcome]) -> tuple[Fraction | float, Fraction | float]:
    """The lower and upper tail of the exact Cochran-Mantel-Haenszel test; at one trial a side, McNemar's.

    If nothing changed, a case's passing trials fall to either run by chance, so the candidate's share of them is
    hypergeometric. The statistic is the sum of those shares. Trials are taken to be independent.
    """
    observed = 0
    tables: Counter[tuple[int, int, int]] = Counter()
    for outcome, n in counted.items():
        passes = outcome.before + outcome.after
        observed += n * (outcome.after - max(0, passes - outcome.baseline_trials))
        tables[passes, outcome.baseline_trials, outcome.candidate_trials] += n
    shares = [(ways, n) for table, n in tables.items() if len(ways := ways_to_share(*table)) > 1]
    if sum((len(ways) - 1) * n for ways, n in shares) > EXACT_SPAN:
        return chance_up_to(observed, shares), 1 - chance_up_to(observed - 1, shares)
    sums = [1]
    for ways, n in shares:
        for _ in range(n):
            sums = convolve(sums, ways)
    return Fraction(sum(sums[: observed + 1]), sum(sums)), Fraction(sum(sums[observed:]), sum(sums))


def ways_to_share(passes: int, baseline_trials: int, candidate_trials: int) -> list[int]:
    """In how many ways the candidate can hold each possible number of the passes, from the fewest up."""
    possible = range(max(0, passes - baseline_trials), min(passes, candidate_trials) + 1)
    return [
        math.comb(candidate_trials, k) * math.comb(baseline_trials, passes - k) for k in possible
    ]


def convolve(first: list[int], second: list[int]) -> list[int]:
    sums = [0] * (len(first) + len(second) - 1)
    for shift, weight in enumerate(second):
        for index, ways in enumerate(first, shift):
            sums[index] += ways * weight
    return sums


def chance_up_to(bound: int, shares: list[tuple[list[int], int]]) -> float:
    """P(sum <= bound) to about 1e-9, by Gil-Pelaez's inversion of the characteristic function.

    A normal approximation would be simpler, but is too coarse when one run has many more trials than the other.
    """
    laws, mean, variance = [], 0.0, 0.0
    for ways, n in shares:
        total = sum(ways)
        law = [count / total for count in ways]
        centre = sum(k * p for k, p in enumerate(law))
        laws.append((law, n))
        mean += n * centre
        variance += n * sum(p * (k - centre) ** 2 for k, p in enumerate(law))
    spread = math.sqrt(variance)
    if abs(bound - mean) > 8 * spread + 15:
        return float(bound > mean)
    points = 64
    step = min(math.pi, 12 / spread) / points  # past 12 / spread, the function is below 1e-12
    integral = 0.0
    for t in (step * (index + 0.5) for index in range(points)):
        wave = math.prod(
            sum(cmath.rect(p, t * k) for k, p in enumerate(law)) ** n for law, n in laws
        )
        integral += (wave * cmath.rect(1, -t * (bound + 0.5))).imag / (2 * math.sin(t / 2)) * step
    return max(0.0, min(0.5 - integral / math.pi, 1.0))


# === 8. Rules ===

MATCHES_NOTHING = Text(
    "{name} matches nothing in these runs.\n{advice}", "{name} 没有匹配到任何内容。\n{advice}"
)
REMOVE_IT = Text("Remove it from the rules.", "请从规则中删除。")
NOT_MEASURED = Text(
    "No case that the rules judge has the score {name} on both sides.\nMeasure it in both runs, or remove its limit.",
    "参与判定的用例中，没有一个在两侧都有分数 {name}。\n请在两次运行中都测量它，或删除对应的限制。",
)
NOTHING_TO_JUDGE = Text(
    "No case is left to compare: each is new, waived, or without a graded result in the baseline.\n"
    "Run the baseline again, or remove waivers.",
    "没有可比较的用例：它们不是新用例、已被豁免，就是在基线中没有有效结果。\n请重新运行基线，或删除部分豁免。",
)
AT_MOST = Text("at most {limit}", "最多 {limit}")
COUNT = Text("{observed}", "{observed}")


class Setting(NamedTuple):
    """A key of the rules file: `read` gives its value, or None for one that is not `wanted`."""

    read: Callable[[Any], Any]
    wanted: Text


class Allowance(NamedTuple):
    amount: Fraction
    relative: bool

    def of(self, baseline: Fraction) -> Fraction:
        return self.amount * abs(baseline) if self.relative else self.amount


def decimal_if(accept: Callable[[float], bool]) -> Callable[[Any], Fraction | None]:
    return lambda value: (
        Fraction(repr(value)) if type(value) in (int, float) and accept(value) else None
    )


def read_allowance(value: Any) -> Allowance | None:
    if type(value) is str and (
        percent := re.fullmatch(r"\s*([0-9]{1,9}(?:\.[0-9]{1,30})?)\s*[%％]\s*", value)
    ):
        return Allowance(Fraction(percent[1]) / 100, relative=True)
    amount = decimal_if(lambda amount: 0 <= amount < math.inf)(value)
    return None if amount is None else Allowance(amount, relative=False)


def read_name(value: Any) -> str | None:
    return str(value) if type(value) in NAME.types and str(value).strip() else None


def read_date(value: Any) -> str | None:
    import datetime

    with suppress(ValueError):
        return datetime.date.fromisoformat(str(value)).isoformat()
    return None


RATE = Setting(
    decimal_if(lambda x: 0 <= x <= 1),
    Text("a number from 0 to 1 (5% is 0.05)", " 0 到 1 的数（5% 写作 0.05）"),
)
SHARE = Setting(
    decimal_if(lambda x: 0 < x <= 1), Text("a number above 0, at most 1", "大于 0 且不超过 1 的数")
)
ALPHA = Setting(
    decimal_if(lambda x: 0 < x < 1), Text("a number between 0 and 1", "大于 0 且小于 1 的数")
)
WHOLE = Setting(
    lambda x: x if type(x) is int and x >= 0 else None,
    Text("a whole number, 0 or more", "非负整数"),
)
NAMES = Setting(
    lambda names: (
        [str(name) for name in names]
        if type(names) is list and all(map(read_name, names))
        else None
    ),
    Text('a list of names, such as `["a", "b"]`', '名称列表，如 `["a", "b"]`'),
)
DIRECTION = Setting(
    lambda word: word if word in ("higher", "lower") else None,
    Text('`"higher"` or `"lower"`', ' `"higher"` 或 `"lower"`'),
)
ALLOWANCE = Setting(
    read_allowance,
    Text('a number of 0 or more, or a share like `"10%"`', '非负数，或 `"10%"` 这样的百分比'),
)
TABLE = Text(
    "a table, with its keys under a header in brackets", "一个表（把各项写在方括号标题之下）"
)
TABLES = Text("tables, each under its own `[[waivers]]`", "多个表，每个都写在 `[[waivers]]` 之下")

# The keys of each table that are not a rule's limit. @rule adds those.
SETTINGS: dict[str, dict[str, Setting]] = {
    "critical": {"ids": NAMES, "slices": NAMES},
    "overall": {"alpha": ALPHA},
    "slices": {"min_cases": WHOLE},
    "scores": {"better": DIRECTION},
    "cases": {"max_new": WHOLE, "retired": NAMES, "max_error_rate": RATE},
    "waivers": {
        "id": Setting(read_name, NAME.wanted),
        "reason": Setting(read_name, STRING.wanted),
        "expires": Setting(
            read_date, Text("a date, such as `2027-01-31`", "日期，如 `2027-01-31`")
        ),
    },
}
REQUIRED = {"scores": ["better"], "waivers": ["id", "reason", "expires"]}
DEFAULTS: dict[str, Settings] = {
    "critical": {"ids": [], "slices": [], "min_share": Fraction(1)},
    "overall": {"max_drop": Fraction(0)},
    "cases": {"max_new": 0, "retired": [], "max_error_rate": Fraction(1, 2)},
}


class Scope(NamedTuple):
    """What a table of the rules file applies to. Waived cases are in none of these lists."""

    table: str
    name: str | None
    settings: Settings
    cases: list[Pair]  # for rules about the candidate alone
    paired: list[Pair]  # for rules that compare: without the baseline's outages
    scored: Sequence[Scored] = ()


class Measure:
    """A rule's answer: whether it holds, the cases to blame if not, and the values that its wording names."""

    def __init__(
        self, passed: bool, suspects: Iterable[str], /, limit: Any, observed: Any, **more: Any
    ) -> None:
        self.passed, self.blame = passed, [] if passed else list(suspects)
        self.values = {"limit": limit, "observed": observed, **more}


Check = Callable[
    [Scope, Any], Measure | None
]  # None: this scope has no case that the rule can judge
RULES: dict[str, tuple[Check, Wording]] = {}


def rule(
    key: str, tables: list[str], setting: Setting, wording: Wording
) -> Callable[[Check], Check]:
    """Register a check, which runs for each of these tables that sets `key`."""

    def register(check: Check) -> Check:
        RULES[key] = check, wording
        for table in tables:
            SETTINGS[table][key] = setting
        return check

    return register


def regressed(pairs: list[Pair]) -> Iterator[str]:
    return (pair.case.id for pair in pairs if pair.outcome.change == "regressed")


CRITICAL_WORDS = Wording(
    Text("Critical cases", "关键用例"),
    Text(
        "each passes {min_share:percent}% of its trials",
        "每个用例的试验须 {min_share:percent}% 通过",
    ),
    Text("{observed} of {count} failed", "{count} 个中有 {observed} 个未通过"),
    Text(
        "Critical cases failed ({observed} of {count}): {blame:few}.",
        "{count} 个关键用例中有 {observed} 个未通过：{blame:few}。",
    ),
)


@rule("min_share", ["critical"], SHARE, CRITICAL_WORDS)
def min_share(scope: Scope, share: Fraction) -> Measure:
    failed = [
        pair.case.id
        for pair in scope.cases
        if pair.outcome.after < share * pair.outcome.candidate_trials
    ]
    return Measure(not failed, failed, 0, len(failed), count=len(scope.cases), min_share=share)


DROP_WORDS = Wording(
    Text("Drop in pass rate", "通过率降幅"),
    Text("at most {limit:percent} points", "最多 {limit:percent} 个百分点"),
    Text(
        "{observed:percent} points ({baseline}/{count} to {candidate}/{count})",
        "{observed:percent} 个百分点（{baseline}/{count} → {candidate}/{count}）",
    ),
    Text(
        "Passes fell from {baseline}/{count} to {candidate}/{count}, "
        "by {observed:percent} points (limit {limit:percent}).",
        "通过数从 {baseline}/{count} 降至 {candidate}/{count}，"
        "下降 {observed:percent} 个百分点（上限 {limit:percent}）。",
    ),
)


@rule("max_drop", ["overall", "slices"], RATE, DROP_WORDS)
def max_drop(scope: Scope, limit: Fraction) -> Measure | None:
    if not scope.paired:
        return None
    total = tally(scope.paired)
    passed = total.drop <= limit
    more: dict[str, Any] = {
        "count": total.cases,
        "baseline": total.baseline,
        "candidate": total.candidate,
    }
    if alpha := scope.settings.get("alpha"):
        p_worse, _ = paired_test(outcomes(scope.paired))
        passed = passed or p_worse > alpha
        more |= {"alpha": alpha, "p_worse": p_worse}
    return Measure(passed, regressed(scope.paired), limit, max(total.drop, 0), **more)


FLOOR_WORDS = Wording(
    Text("Pass rate", "通过率"),
    Text("at least {limit:percent}%", "至少 {limit:percent}%"),
    Text("{candidate}/{count} ({observed:percent}%)", "{candidate}/{count}（{observed:percent}%）"),
    Text(
        "Only {candidate}/{count} passed ({observed:percent}%), below the floor of {limit:percent}%.",
        "仅通过 {candidate}/{count}（{observed:percent}%），低于下限 {limit:percent}%。",
    ),
)


@rule("min_pass_rate", ["overall", "slices"], RATE, FLOOR_WORDS)
def min_pass_rate(scope: Scope, limit: Fraction) -> Measure | None:
    if not scope.cases:
        return None
    total = tally(scope.cases)
    rate = total.candidate / total.cases
    failing = (
        pair.case.id for pair in scope.cases if pair.outcome.after < pair.outcome.candidate_trials
    )
    return Measure(
        rate >= limit, failing, limit, rate, count=total.cases, candidate=total.candidate
    )


REGRESSION_WORDS = Wording(
    Text("Regressed cases", "退步用例数"),
    AT_MOST,
    COUNT,
    Text(
        "Cases regressed ({observed}; limit {limit}): {blame:few}.",
        "{observed} 个用例退步（上限 {limit}）：{blame:few}。",
    ),
)


@rule("max_regressions", ["overall", "slices"], WHOLE, REGRESSION_WORDS)
def max_regressions(scope: Scope, limit: int) -> Measure | None:
    ids = list(regressed(scope.paired))
    return Measure(len(ids) <= limit, ids, limit, len(ids)) if scope.paired else None


WORSENING_WORDS = Wording(
    Text("worsening", "变差幅度"),
    AT_MOST,
    Text("{observed} ({baseline} to {candidate})", "{observed}（{baseline} → {candidate}）"),
    Text(
        "the mean went from {baseline} to {candidate}: worse by {observed}, over the limit of {limit}.",
        "均值从 {baseline} 变为 {candidate}，变差 {observed}，超过上限 {limit}。",
    ),
)


@rule("max_worsening", ["scores"], ALLOWANCE, WORSENING_WORDS)
def max_worsening(scope: Scope, allowance: Allowance) -> Measure | None:
    better = scope.settings["better"]
    score = mean_score(scope.scored, better)
    if not score:
        return None

    def worst_first() -> Iterator[str]:
        losses = {
            row.id: own.worsening for row in scope.scored if (own := mean_score([row], better))
        }
        yield from sorted(
            (key for key, loss in losses.items() if loss > 0), key=losses.__getitem__, reverse=True
        )

    limit = allowance.of(score.baseline)
    more: dict[str, Any] = {
        "count": score.cases,
        "baseline": score.baseline,
        "candidate": score.candidate,
    }
    more |= {"relative_limit": allowance.amount} if allowance.relative else {}
    return Measure(score.worsening <= limit, worst_first(), limit, max(score.worsening, 0), **more)


UNSCORED_WORDS = Wording(
    Text("unscored trials", "缺少分数的试验"),
    AT_MOST,
    COUNT,
    Text(
        "trials lost this score ({observed}; limit {limit}): {blame:few}.",
        "{observed} 次试验缺少该分数（上限 {limit}）：{blame:few}。",
    ),
)


@rule("max_unscored", ["scores"], WHOLE, UNSCORED_WORDS)
def max_unscored(scope: Scope, limit: int) -> Measure | None:
    lost = sum(row.unscored for row in scope.scored)
    suspects = (row.id for row in scope.scored if row.unscored)
    return Measure(lost <= limit, suspects, limit, lost) if scope.scored else None


BAD_TOML = Text(
    "Invalid TOML: {detail}.\n"
    'Put text, percentages and names in straight quotes, as in `"10%"` and `[slices."*"]`. '
    "Use plain spaces (not no-break or full-width ones), and give each key once.",
    "TOML 语法错误：{detail}。\n"
    '文本、百分比和名称要加半角引号，例如 `"10%"`、`[slices."退款"]`；不能用全角符号或不换行空格；键不能重复。',
)


def read_rules(file: str, data: bytes) -> Rules:
    """Read a rules file. An empty one gives the two rules that are always on."""
    top = parse_toml(data) if data else {}
    errors = InputError()

    def table(kind: str, path: str, given: Any) -> Settings:
        with errors.gathering(Where(path=path)):
            return DEFAULTS.get(kind, {}) | read_table(
                given, SETTINGS[kind], REQUIRED.get(kind, [])
            )
        return {}

    def group(kind: str, empty: Any, wanted: Text) -> Any:
        if type(top.get(kind, empty)) is type(empty):
            return top.get(kind, empty)
        errors.absorb(wrong(kind, wanted, top[kind]))
        return empty

    for name in lacks(top, SETTINGS):
        homes = [f"[{kind}] {name}" for kind, known in SETTINGS.items() if name in known]
        errors.add(
            UNKNOWN_NAME(
                name=name,
                advice=DID_YOU_MEAN(nearest=homes[0]) if homes else suggest(name, SETTINGS),
            )
        )
    critical, overall, cases = (
        table(kind, kind, top.get(kind, {})) for kind in ("critical", "overall", "cases")
    )
    slices, scores = (
        {
            name: table(kind, f'{kind}."{name}"', given)
            for name, given in group(kind, {}, TABLE).items()
        }
        for kind in ("slices", "scores")
    )
    waivers = [
        table("waivers", f"waivers[{i}]", given)
        for i, given in enumerate(group("waivers", [], TABLES))
    ]
    errors.raise_if_any()
    return Rules(
        file, critical, overall, cases, slices, scores, [Waiver(**waiver) for waiver in waivers]
    )


def parse_toml(data: bytes) -> dict[str, Any]:
    import tomllib

    text = utf8(data)
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise InputError(FENCED() if is_fenced(text) else BAD_TOML(detail=str(error))) from None


def read_table(given: Any, known: dict[str, Setting], required: Iterable[str]) -> Settings:
    if type(given) is not dict:
        raise wrong("", TABLE, given)
    settings, errors = {}, InputError()
    for key, value in given.items():
        if key not in known:
            errors.add(UNKNOWN_NAME(name=key, advice=suggest(key, known)), Where(path=key))
            continue
        settings[key] = known[key].read(value)
        if settings[key] is None:
            errors.absorb(wrong(key, known[key].wanted, value))
    for key in lacks(required, given):
        errors.absorb(wrong(key, known[key].wanted, ABSENT))
    errors.raise_if_any()
    return settings


def matching(pattern: str, ordered: list[str]) -> list[str]:
    """The names in a sorted list that fit a pattern, in which * is the only wildcard."""
    from fnmatch import translate

    prefix, star, _ = pattern.partition("*")
    start = bisect_left(ordered, prefix)
    if not star:
        return [pattern] if ordered[start : start + 1] == [pattern] else []
    end = bisect_left(ordered, True, start, key=lambda name: not name.startswith(prefix))
    return list(
        filter(
            re.compile(translate(re.sub(r"[\[?]", r"[\g<0>]", pattern))).match, ordered[start:end]
        )
    )


def bind_rules(rules: Rules, suite: Suite) -> None:
    """Mark the cases that the rules call critical, and refuse every name in the rules that matches nothing."""
    cases, errors = suite.cases, InputError()
    if not (rules.critical["ids"] or rules.critical["slices"] or rules.slices or rules.waivers):
        return
    ids, slices = sorted(cases), sorted({name for case in cases.values() for name in case.slices()})

    def find(
        path: str, patterns: Iterable[str], known: list[str], literal: bool = False
    ) -> set[str]:
        found = set()
        for pattern in patterns:
            names = matching(pattern, known)
            found.update(names)
            if not names or (literal and pattern not in names):
                advice = (
                    suggest(pattern, known) if known and errors.total < MAX_PROBLEMS else REMOVE_IT
                )
                errors.add(MATCHES_NOTHING(name=pattern, advice=advice), Where(rules.file, 0, path))
        return found

    critical_ids = find("critical.ids", rules.critical["ids"], ids)
    critical_slices = find("critical.slices", rules.critical["slices"], slices)
    find("slices", lacks(rules.slices, {"*"} if slices else ()), slices, literal=True)
    find("waivers", (waiver.id for waiver in rules.waivers), ids, literal=True)
    errors.raise_if_any()
    for case in cases.values():
        if case.id in critical_ids or not critical_slices.isdisjoint(case.slices()):
            case.critical = True


def scopes(
    rules: Rules, pairs: list[Pair], baseline: Run, waived: Collection[str]
) -> Iterator[Scope]:
    judged = [pair for pair in pairs if pair.case.id not in waived] if waived else pairs
    cases = [pair for pair in judged if pair.outcome.change != "new"]
    paired = without_outages(cases, baseline)
    if not paired:
        raise InputError(NOTHING_TO_JUDGE())
    yield Scope(
        "critical", None, rules.critical, [pair for pair in judged if pair.case.critical], []
    )
    yield Scope("overall", None, rules.overall, cases, paired)
    if rules.slices:
        own_cases, own_paired = by_slice(cases), by_slice(paired)
        for name, members in sorted(by_slice(pairs).items()):
            settings = rules.slices.get("*", {}) | rules.slices.get(name, {})
            large = len(members) >= settings.get(
                "min_cases", 0
            )  # a waiver, an edit or an outage does not shrink it
            yield Scope(
                "slices",
                name,
                settings,
                own_cases[name] if large else [],
                own_paired[name] if large else [],
            )
    if gated := {
        name: settings for name, settings in rules.scores.items() if settings.keys() & RULES.keys()
    }:
        scored = by_score(paired)
        for name, settings in gated.items():
            if name not in scored and name not in by_score(pairs):
                advice = suggest(name, scored) if scored else REMOVE_IT
                raise InputError(
                    MATCHES_NOTHING(name=name, advice=advice), Where(rules.file, 0, "scores")
                )
            yield Scope(
                "scores", name, {"max_unscored": 0} | settings, cases, paired, scored.get(name, [])
            )


def judge(
    rules: Rules, pairs: list[Pair], baseline: Run, waived: Collection[str]
) -> tuple[list[Finding], list[str]]:
    """Check every rule. Also name the slices that have a limit which could not be checked."""
    findings, ungated = [], []
    for scope in scopes(rules, pairs, baseline, waived):
        measures = {
            key: check(scope, scope.settings[key])
            for key, (check, _) in RULES.items()
            if key in scope.settings
        }
        for key, measure in measures.items():
            if measure:
                name = "critical" if scope.table == "critical" else f"{scope.table}.{key}"
                findings.append(
                    Finding(
                        name,
                        scope.name,
                        measure.passed,
                        measure.blame,
                        measure.values,
                        RULES[key][1],
                    )
                )
        if None in measures.values():
            if scope.table == "slices":
                ungated.append(str(scope.name))
            elif all(
                measure.passed for measure in measures.values() if measure
            ):  # or the lost score blocks anyway
                raise InputError(NOT_MEASURED(name=scope.name), Where(rules.file, 0, "scores"))
    return findings, ungated


# === 9. Report ===

# Notices about a list of cases, by their code in report.json.
LISTS = {
    "new_cases": Text(
        "New cases, judged by the critical rule alone ({n}): {ids}.",
        "{n} 个新增用例，只受关键用例规则约束：{ids}。",
    ),
    "edited_cases": Text(
        "Cases edited since the baseline, which count as new ({n}): {ids}.",
        "{n} 个用例在基线之后被修改，按新用例处理：{ids}。",
    ),
    "retired_cases": Text(
        "Retired cases, left out ({n}): {ids}.", "{n} 个用例已下线，不参与比较：{ids}。"
    ),
    "baseline_errors": Text(
        "Cases with errors or skips in the baseline ({n}). Such trials are in the totals, but not compared: {ids}.",
        "基线中有 {n} 个用例出错或被跳过，这些试验计入总数，但不参与对比：{ids}。",
    ),
    "candidate_errors": Text(
        "Cases with errors or skips in the candidate, counted as failures ({n}): {ids}.",
        "候选中有 {n} 个用例出错或被跳过，按未通过计：{ids}。",
    ),
    "same_output_new_label": Text(
        "The same output got a different label, so the grader moved and the model did not ({n}): {ids}.",
        "{n} 个用例输出相同但判定不同，变的是评分器而不是模型：{ids}。",
    ),
    "unused_retired": Text(
        "These `retired` entries have no effect, as the case is still run or is gone from the baseline: {ids}.",
        "这些 `retired` 条目没有生效（用例仍在运行，或基线中已没有它）：{ids}。",
    ),
}
UNGATED_SLICES = Text(
    "Slices shown but not gated, for having too few cases to judge: {names}.",
    "这些切片可判定的用例太少，只展示、不拦截：{names}。",
)
SIMILAR_SLICES = Text(
    "These are separate slices, though their names differ only in spaces, letter case or width: {names}.",
    "这些切片的名称只有空格、大小写或全半角的差别，但被当作不同的切片：{names}。",
)
UNGATED_SCORES = Text(
    "Scores that moved and are not gated: {names}.", "这些分数有变化，但没有设置限制：{names}。"
)
WAIVED = Text(
    "{ids} is waived through {expires}, and counts in the totals but in no rule: {reason}.",
    "{ids} 已豁免至 {expires}，计入总数但不参与任何规则：{reason}。",
)
WAIVER_EXPIRED = Text(
    "The waiver for {ids} ended on {expires}, so the case is judged again.",
    "{ids} 的豁免已于 {expires} 到期，恢复参与判定。",
)
SAME_BYTES = Text(
    "The baseline and the candidate have the same bytes. Was the right file passed?",
    "基线与候选的内容完全相同，请确认没有传错文件。",
)
STALE_BASELINE = Text(
    "The baseline was run on an older suite file; cases were matched by fingerprint.",
    "基线使用的是旧版用例集文件，已按指纹核对各用例。",
)
NO_VERSION = Text(
    "No suite version was checked, as the suite or a run names none.",
    "用例集或运行结果没有注明版本，因此未核对用例集版本。",
)
NO_SUITE = Text(
    "No suite was given: the cases are the baseline's, and no version was checked. Critical cases: {critical}.",
    "未提供用例集：以基线中的用例为准，未核对版本。关键用例：{critical} 个。",
)


def compare(
    given: Suite | None,
    baseline: Run,
    candidate: Run,
    rules: Rules,
    sources: list[Source],
    today: str,
) -> Report:
    stale = check_origins(given, baseline, candidate)
    for run in (baseline, candidate):
        check_health(run, rules.cases["max_error_rate"])
    suite = complete_suite(given, baseline, candidate)
    errors = InputError()
    with errors.gathering():
        bind_rules(rules, suite)
    with errors.gathering():
        pairs = pair_up(suite, baseline, candidate, rules.cases)
    errors.raise_if_any()

    waivers = [waiver for waiver in rules.waivers if today <= waiver.expires]
    findings, ungated = judge(rules, pairs, baseline, {waiver.id for waiver in waivers})
    broken = [finding for finding in findings if not finding.passed]

    counted = [pair for pair in pairs if pair.outcome.change != "new"]
    tallies = {name: tally(members) for name, members in by_slice(counted).items()}
    slices = dict(
        sorted(tallies.items(), key=lambda item: (-float(item[1].drop), -item[1].cases, item[0]))
    )
    report = Report(
        suite=suite,
        baseline=baseline,
        candidate=candidate,
        sources=sources,
        pairs=pairs,
        overall=tally(counted),
        changes=Counter([pair.outcome.change for pair in pairs]),
        slices=slices,
        worst_slice=next(
            (name for name, total in islice(slices.items(), 1) if total.drop > 0), None
        ),
        scores=score_figures(counted, rules) if baseline.has_scores else {},
        statistics=paired_statistics(outcomes(without_outages(counted, baseline))),
        findings=findings,
        broken=broken,
        blamed=blamed(broken, pairs),
        waivers=waivers,
        decisive_waivers=decisive(waivers, judge(rules, pairs, baseline, ())[0])
        if waivers and not broken
        else [],
        notices=[],
    )
    notices = [
        *case_notices(report, rules),
        *rule_notices(report, rules, ungated),
        *file_notices(report, stale),
    ]
    return report._replace(notices=notices)


def blamed(broken: list[Finding], pairs: list[Pair]) -> list[Pair]:
    ids = dict.fromkeys(case_id for finding in broken for case_id in finding.blame)
    found = {pair.case.id: pair for pair in pairs if pair.case.id in ids} if ids else {}
    return [found[case_id] for case_id in ids]


def decisive(waivers: list[Waiver], unwaived: list[Finding]) -> list[Waiver]:
    if all(finding.passed for finding in unwaived):
        return []
    blame = {case_id for finding in unwaived for case_id in finding.blame}
    return [waiver for waiver in waivers if waiver.id in blame] or waivers


def score_figures(pairs: list[Pair], rules: Rules) -> dict[str, Score]:
    figures = {}
    for name, rows in sorted(by_score(pairs).items()):
        settings = rules.scores.get(name, {})
        if score := mean_score(rows, settings.get("better")):
            if allowance := settings.get("max_worsening"):
                room = allowance.of(score.baseline)
                score = score._replace(
                    bound=score.baseline + (room if score.better == "lower" else -room)
                )
            figures[name] = score
    return figures


def relabelled(pair: Pair) -> bool:
    """Whether one output passed on one side and failed on the other."""
    before = [(trial["output"], trial["passed"]) for trial in graded(pair.baseline)]
    answered = (
        trial for trial in graded(pair.candidate) if trial["output"] not in (None, "", [], {})
    )
    return any((trial["output"], not trial["passed"]) in before for trial in answered)


def look_alike(names: Iterable[str]) -> list[str]:
    """The names that may be one name typed in two ways. A rule for one of them would miss the other's cases."""
    spellings = defaultdict(list)
    for name in sorted(names):
        spellings["".join(unicodedata.normalize("NFKC", name).casefold().split())].append(name)
    return [name for group in spellings.values() if len(group) > 1 for name in group]


def case_notices(report: Report, rules: Rules) -> Iterator[Notice]:
    cases, baseline, candidate = report.suite.cases, report.baseline, report.candidate
    moved = [pair for pair in report.pairs if pair.outcome.change != "unchanged"]
    new = [pair for pair in moved if pair.outcome.change == "new"]
    retired = [key for key in rules.cases["retired"] if key in baseline.trials and key not in cases]

    def troubled(run: Run) -> list[str]:
        hit = {*run.errored, *run.skipped}
        return [key for key in cases if key in hit] if hit else []

    found = {
        "new_cases": [pair.case.id for pair in new if not pair.baseline],
        "edited_cases": [pair.case.id for pair in new if pair.baseline],
        "retired_cases": retired,
        "baseline_errors": troubled(baseline),
        "candidate_errors": troubled(candidate),
        "same_output_new_label": [
            pair.case.id for pair in moved if pair.outcome.change != "new" and relabelled(pair)
        ],
        "unused_retired": lacks(rules.cases["retired"], set(retired)),
    }
    yield from (
        Notice(code, LISTS[code](n=len(ids), ids=ids)) for code, ids in found.items() if ids
    )
    if names := look_alike({*report.slices, *by_slice(new)}):
        yield Notice("similar_slices", SIMILAR_SLICES(names=names))


def rule_notices(report: Report, rules: Rules, ungated: list[str]) -> Iterator[Notice]:
    in_force = set(report.waivers)
    for waiver in rules.waivers:
        code, text = (
            ("waived", WAIVED) if waiver in in_force else ("waiver_expired", WAIVER_EXPIRED)
        )
        yield Notice(code, text(ids=[waiver.id], expires=waiver.expires, reason=waiver.reason))
    if ungated:
        yield Notice("ungated_slices", UNGATED_SLICES(names=ungated))
    moved = [
        name for name, score in report.scores.items() if score.worsening and score.bound is None
    ]
    if moved := lacks(moved, [str(report.baseline.reading.scorer)]):
        yield Notice("ungated_scores", UNGATED_SCORES(names=moved))


def file_notices(report: Report, stale: bool) -> Iterator[Notice]:
    old, new = report.baseline.reading, report.candidate.reading
    if {shard.source.sha256 for shard in old.shards} == {
        shard.source.sha256 for shard in new.shards
    }:
        yield Notice("same_bytes", SAME_BYTES())
    if stale:
        yield Notice("stale_baseline", STALE_BASELINE())
    if not report.suite.source:
        yield Notice(
            "no_suite", NO_SUITE(critical=sum(pair.case.critical for pair in report.pairs))
        )
    elif report.suite.version is None or old.cases or new.cases:
        yield Notice("version_not_checked", NO_VERSION())
    merged: dict[str, Notice] = {}  # one notice of a kind, however many files gave it
    for code, says in (*old.notices, *new.notices):
        values = merged.setdefault(code, Notice(code, says.text(**says.values))).says.values
        values |= {
            key: sorted({*values[key], *more})
            for key, more in says.values.items()
            if key in ("ids", "names")
        }
    yield from merged.values()


# === 10. Markup ===


class Html(str):
    """Finished markup. Only this section makes it, so any other string is escaped wherever it is put."""


class Md(str):
    """Finished Markdown: the twin of Html."""


def el(tag: str, /, *children: str, **attributes: str | float | bool) -> Html:
    """An element. Tag and attribute names are literals; `class_` gives class, and `aria_label` aria-label."""
    opening = tag
    for name, value in attributes.items():
        if value is not False:
            opening += f' {name.rstrip("_").replace("_", "-")}="{"" if value is True else escape(str(value))}"'
    if tag == "meta":
        return Html(f"<{opening}>")
    body = "".join([child if type(child) is Html else escape(child) for child in children])
    return Html(f"<{opening}>{body}</{tag}>")


def html_document(lang: str, title: str, css: str, *body: str) -> Html:
    """A page that can run no script and load nothing. The CSS is the program's own."""
    head = el(
        "head",
        el("meta", charset="utf-8"),
        el(
            "meta",
            http_equiv="Content-Security-Policy",
            content="default-src 'none'; style-src 'unsafe-inline'",
        ),
        el("meta", name="viewport", content="width=device-width, initial-scale=1"),
        el("title", title),
        el("style", Html(css)),
    )
    return Html(
        f"<!doctype html>\n{el('html', head, el('body', *body), lang='zh-CN' if lang == 'zh' else lang)}\n"
    )


def fence_for(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def md(*parts: str) -> Md:
    """A line of Markdown. Quoted text goes in a code span: the one place where GitHub links and mentions nothing."""

    def inert(part: str) -> str:
        if isinstance(part, Md):
            return part
        if not isinstance(part, Quoted):
            return re.sub(r"[\\`*_\[\]<>&~$@#]", r"\\\g<0>", part)
        text = one_line(part) or " "
        fence, pad = fence_for(text, 1), " " if "`" in text else ""
        return f"{fence}{pad}{text}{pad}{fence}"

    return Md("".join(map(inert, parts)))


def md_line(marker: str, *parts: str) -> Md:
    """A heading or a list item; the marker is a literal such as "##" or "-"."""
    return Md(f"{marker} {md(*parts)}")


def md_table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> Md:
    cells = (
        [md(cell).replace("|", "\\|") for cell in row] for row in (head, ["---"] * len(head), *rows)
    )
    return Md("\n".join(f"| {' | '.join(row)} |" for row in cells))


def md_block(text: str) -> Md:
    fence = fence_for(text, 3)
    return Md(f"{fence}text\n{visible(text)}\n{fence}")


def md_join(parts: Iterable[Md], separator: str = "\n\n") -> Md:
    return Md(separator.join(parts))


class Markdown(NamedTuple):
    """Writes Markdown in one language. A part is a sentence, a number, finished Markdown, or the user's text."""

    lang: str

    def line(self, *parts: Any) -> Md:
        spelt = ([part] if isinstance(part, Md) else pieces(part, self.lang) for part in parts)
        return md(*chain.from_iterable(spelt))

    def heading(self, level: int, *parts: Any) -> Md:
        return md_line("#" * level, self.line(*parts))

    def bullets(self, items: Iterable[Any]) -> Md:
        return md_join((md_line("-", self.line(item)) for item in items), "\n")

    def table(self, head: Sequence[Any], rows: Iterable[Sequence[Any]]) -> Md:
        return md_table(
            [self.line(cell) for cell in head], ([self.line(cell) for cell in row] for row in rows)
        )

    def block(self, text: str) -> Md:
        return md_block(text)


def log_line(text: str) -> str:
    """A line for a CI log. The caller starts it with fixed words; ##[command] works anywhere, so it is broken up."""
    return re.sub(r"##(?=\w*\[)", "## ", one_line(text))


def annotation(level: str, text: str) -> str:
    return f"::{level} title=eval-report::{log_line(shorten(text, 2000)).replace('%', '%25')}"


def encode(text: str) -> bytes:
    """UTF-8, with U+FFFD for each lone surrogate."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        return re.sub(r"[\ud800-\udfff]", "\ufffd", text).encode()


# === 11. Text reports ===

MARKDOWN_BYTES = 60_000  # a pull request comment holds 65,536 characters

ALL_HOLD = Text("Every rule holds.", "所有规则均满足。")
ON_WAIVERS = Text(
    "It passes only because of a waiver: {excuses:few}.", "有了豁免才得以通过：{excuses:few}。"
)
EXCUSE = Text("{id} ({reason})", "{id}（{reason}）")
WITH_MORE = Text("{reason} Other broken rules: {n}.", "{reason}另有 {n} 条规则未满足。")
WITH_NEW = Text("{reason} New cases, not compared: {n}.", "{reason}{n} 个新用例未参与比较。")
SCOPED = {
    "slices": Text("Slice {name}: {says}", "切片 {name}：{says}"),
    "scores": Text("Score {name}: {says}", "分数 {name}：{says}"),
}
UNLESS_NOISE = Text("{says}, unless p_worse > {alpha}", "{says}；p_worse > {alpha} 时不拦截")
OF_BASELINE = Text(
    "{says} ({relative_limit:percent}% of the baseline)",
    "{says}（基线的 {relative_limit:percent}%）",
)
NO_CASES = Text("there are none", "没有此类用例")
WITH_P = Text("{says}; p_worse {p_worse:p}", "{says}；p_worse {p_worse:p}")
TOTALS = Text(
    "Passed: {before}/{n} in {baseline}, {after}/{n} in {candidate}. Improved {improved}, regressed {regressed}.",
    "通过数：{baseline} {before}/{n}，{candidate} {after}/{n}。进步 {improved} 个，退步 {regressed} 个。",
)
WORST_SLICE = Text(
    "Worst slice: {name}, from {before}/{n} to {after}/{n}.",
    "退步最多的切片：{name}，从 {before}/{n} 降至 {after}/{n}。",
)
BEYOND_NOISE = Text(
    "Rerunning these cases would hardly give such a change ({n} changed, p {p:p}).",
    "这一变化很难用重跑时的随机波动解释（{n} 个用例有变化，p {p:p}）。",
)
WITHIN_NOISE = Text(
    "Rerunning these cases could give such a change: too few changed cases to tell from noise ({n} changed, p {p:p}).",
    "有变化的用例太少，无法与重跑时的随机波动区分（{n} 个，p {p:p}）。",
)
INTERVAL = Text(
    "On other cases like these, expect the pass rate to change by {low:points} to {high:points} points (95% interval).",
    "在同类的其他用例上，预计通过率变化在 {low:points} 到 {high:points} 个百分点之间（95% 置信区间）。",
)
MORE_ELSEWHERE = Text("{n} more are in `report.json`.", "另有 {n} 项，见 `report.json`。")
SEE_PAGE = Text("`report.html` has the answers side by side.", "完整的回答对照见 `report.html`。")
NO_VERDICT = Text("No verdict: not evaluated", "没有结论：未完成评估")
ERROR, HELP, NOTE = Text("error", "错误"), Text("help", "建议"), Text("note", "提示")
PROBLEM_COUNT = Text("Showing {shown} of {n} problems.", "共 {n} 个问题，以上是前 {shown} 个。")
LIMIT, OBSERVED = Text("Limit", "限制"), Text("Observed", "实际")
BLAME, NOTICES = Text("To blame", "导致拦截"), Text("Notices", "提示")
RULE_HEADS = [Text("Result", "结果"), Text("Rule", "规则"), LIMIT, OBSERVED, BLAME]
HOLDS, BROKEN = Text("✓ holds", "✓ 满足"), Text("✗ broken", "✗ 未满足")
BASELINE, CANDIDATE = Text("Baseline", "基线"), Text("Candidate", "候选")
PROMPT, EXPECTED = Text("Prompt", "输入"), Text("Expected", "期望答案")
SLICE, SCORE, CASES = Text("Slice", "切片"), Text("Score", "分数"), Text("Cases", "用例")
CAPTION = Text("{label}: {says}", "{label}：{says}")
IDS = Text("{ids:few}", "{ids:few}")
REASON = Text("Grader", "评分理由")
STATES = {
    "passed": Text("✓ passed", "✓ 通过"),
    "failed": Text("✗ failed", "✗ 未通过"),
    "error": Text("! error", "! 出错"),
    "skipped": Text("– skipped", "– 已跳过"),
    "absent": Text("not run", "未运行"),
}
TRIALS_PASSED = Text("{k}/{n} passed", "通过 {k}/{n}")


def verdict(report: Report) -> str:
    return "BLOCKED" if report.broken else "PASS"


def headline(report: Report) -> Phrase:
    """The verdict's reason, with what must stand beside it."""
    excuses = [EXCUSE(id=waiver.id, reason=waiver.reason) for waiver in report.decisive_waivers]
    reason = ON_WAIVERS(excuses=excuses) if excuses else ALL_HOLD()
    if report.broken:
        reason = why_broken(report.broken[0])
    if len(report.broken) > 1:
        reason = WITH_MORE(reason=reason, n=len(report.broken) - 1)
    return WITH_NEW(reason=reason, n=report.changes["new"]) if report.changes["new"] else reason


def scoped(finding: Finding, says: Phrase) -> Phrase:
    return (
        says
        if finding.scope is None
        else SCOPED[finding.rule.partition(".")[0]](name=finding.scope, says=says)
    )


def why_broken(finding: Finding) -> Phrase:
    return scoped(finding, finding.wording.broken(blame=finding.blame, **finding.values))


def rule_cells(finding: Finding) -> list[Phrase]:
    """A finding's row under RULE_HEADS, but for the cases to blame."""
    wording, values = finding.wording, finding.values
    limit, observed = wording.limit(**values), wording.observed(**values)
    if "alpha" in values:
        limit, observed = UNLESS_NOISE(says=limit, **values), WITH_P(says=observed, **values)
    if "relative_limit" in values:
        limit = OF_BASELINE(says=limit, **values)
    if values.get("count") == 0:
        observed = NO_CASES()
    return [
        HOLDS() if finding.passed else BROKEN(),
        scoped(finding, wording.title()),
        limit,
        observed,
    ]


def broken_first(report: Report) -> list[Finding]:
    return sorted(report.findings, key=lambda finding: finding.passed)


def totals(report: Report) -> list[Phrase]:
    overall, names = (
        report.overall,
        {"baseline": report.baseline.name, "candidate": report.candidate.name},
    )
    changes = {change: report.changes[change] for change in ("improved", "regressed")}
    passes = TOTALS(
        n=overall.cases, before=overall.baseline, after=overall.candidate, **names, **changes
    )
    return [passes, *worst_slice(report)]


def worst_slice(report: Report) -> Iterator[Phrase]:
    if report.worst_slice is not None:
        worst = report.slices[report.worst_slice]
        yield WORST_SLICE(
            name=report.worst_slice, n=worst.cases, before=worst.baseline, after=worst.candidate
        )


def noise(statistics: Statistics) -> list[Phrase]:
    test = BEYOND_NOISE if statistics.p_value <= Fraction(1, 20) else WITHIN_NOISE
    return [
        test(p=statistics.p_value, n=statistics.changed),
        INTERVAL(low=statistics.interval[0], high=statistics.interval[1]),
    ]


def counts_of(total: Tally) -> list[str]:
    return [
        f"{figure(passed)}/{figure(total.cases)}" for passed in (total.baseline, total.candidate)
    ]


def state_of(trial: Result) -> str:
    if trial["passed"]:
        return "passed"
    return "error" if trial.get("error") else "skipped" if trial.get("skipped") else "failed"


def side_state(trials: list[Result]) -> Phrase:
    if len(trials) > 1:
        return TRIALS_PASSED(k=sum(trial["passed"] for trial in trials), n=len(trials))
    return STATES[state_of(trials[0]) if trials else "absent"]()


def telling_trials(pair: Pair) -> list[Result | None]:
    """The trial of each side that best shows the change: for a regression, a pass before and a failure after."""
    rose = pair.outcome.change == "improved"
    return [
        next((trial for trial in trials if trial["passed"] == wanted), trials[0])
        if trials
        else None
        for trials, wanted in ((pair.baseline, not rose), (pair.candidate, rose))
    ]


def question_of(case: Case, indent: int | None = None) -> list[tuple[Text, str]]:
    given = (PROMPT, case.prompt), (EXPECTED, case.expected)
    return [(title, as_text(value, indent)) for title, value in given if value is not None]


def answer_of(trial: Result | None) -> str:
    return "" if not trial or trial["output"] is None else as_text(trial["output"], 2)


def excerpts(trials: list[Result | None], limit: int) -> list[str]:
    """Both answers, shortened. Where long ones begin alike, that part is what goes."""
    texts = [answer_of(trial) for trial in trials]
    if max(map(len, texts)) > limit and texts[0] != texts[1]:
        shared = len(os.path.commonprefix(texts))  # noqa: RUF071 - by character is meant
        if shared > limit // 2:
            texts = [f"[…] {text[shared - limit // 4 :]}" for text in texts]
    return [shorten(text, limit) for text in texts]


# --- report.json ---


def render_json(report: Report, batch: int = 50) -> Iterator[str]:
    """The report in pieces, so that a large one is never held as one string."""
    dump = json.JSONEncoder(
        ensure_ascii=False, allow_nan=False, check_circular=False, default=plain_number
    ).encode
    yield "{\n" + "".join(
        f"{dump(key)}: {dump(value)},\n" for key, value in json_summary(report).items()
    )
    all_ascii = True
    for start in range(0, len(report.pairs), batch):
        yield ",\n" if start else '"cases": [\n'
        cases = [json_case(pair) for pair in report.pairs[start : start + batch]]
        # The ASCII encoder is a third faster, and gives the same text until something needs a \u escape.
        text = json.dumps(cases, allow_nan=False, check_circular=False) if all_ascii else ""
        all_ascii = all_ascii and not re.search(r"\\u", text)
        yield (text if all_ascii else dump(cases))[1:-1]
    yield "\n]}\n"


def json_summary(report: Report) -> dict[str, Any]:
    def counts(total: Tally) -> dict[str, Any]:
        return {
            "count": total.cases,
            "baseline_passed": total.baseline,
            "candidate_passed": total.candidate,
        }

    def side_hash(role: str) -> str | None:
        hashes = sorted(source.sha256 for source in report.sources if source.role == role)
        return (
            hashlib.sha256("\n".join(hashes).encode()).hexdigest()
            if len(hashes) > 1
            else next(iter(hashes), None)
        )

    statistics = report.statistics
    return {
        "schema_version": 1,
        "suite": report.suite.version,
        "baseline_run": report.baseline.name,
        "candidate_run": report.candidate.name,
        "gate": {
            "passed": not report.broken,
            "critical_failures": next(
                finding.blame for finding in report.findings if finding.rule == "critical"
            ),
            "overall_drop": report.overall.drop > 0,
            "new_cases": report.changes["new"],
            "rests_on_waivers": bool(report.decisive_waivers),
            "waivers": [waiver._asdict() for waiver in report.waivers],
            "rules": [
                {"rule": f.rule, "scope": f.scope, "passed": f.passed, **f.values, "cases": f.blame}
                for f in report.findings
            ],
        },
        "overall": counts(report.overall),
        "changes": {
            change: report.changes[change] for change in ("improved", "regressed", "unchanged")
        },
        "slices": {name: counts(total) for name, total in report.slices.items()},
        "worst_slice": report.worst_slice,
        "scores": {
            name: {
                "count": score.cases,
                "baseline": float(score.baseline),
                "candidate": float(score.candidate),
            }
            for name, score in report.scores.items()
        },
        "statistics": {
            "p_value": float(statistics.p_value),
            "p_worse": float(statistics.p_worse),
            "interval": statistics.interval,
            "count": statistics.cases,
            "change": float(statistics.change),
            "exact": statistics.exact,
        },
        "notices": [{"code": code, **says.values} for code, says in report.notices],
        "metadata": {run.role: run.metadata for run in (report.baseline, report.candidate)},
        "input_sha256": {
            role: found for role in ROLES if (found := side_hash(role)) or role == "suite"
        },
        "inputs": [
            {"role": role, "file": os.path.basename(path), "format": kind, "sha256": sha256}
            for role, path, sha256, kind in report.sources
        ],
    }


def json_case(pair: Pair) -> dict[str, Any]:
    case, baseline, candidate = pair.case, pair.baseline, pair.candidate
    return {
        "id": case.id,
        "slice": case.slice,
        "tags": case.tags,
        "critical": case.critical,
        "prompt": case.prompt,
        "expected": case.expected,
        "change": pair.outcome.change,
        "baseline": baseline[0] if len(baseline) == 1 else json_trials(baseline),
        "candidate": candidate[0] if len(candidate) == 1 else json_trials(candidate),
    }


def json_trials(trials: list[Result]) -> dict[str, Any] | None:
    """A side with repeats reads like its first failing trial, so `passed` means that every trial did."""
    if not trials:
        return None
    shown = next((trial for trial in trials if not trial["passed"]), trials[0])
    return {**shown, "passed_trials": sum(trial["passed"] for trial in trials), "trials": trials}


# --- report.md and the console ---


def markdown_blocks(report: Report, lang: str) -> Iterator[Md]:
    """The summary, most important first, so that it can stop after any block."""

    def line(says: Phrase | Text) -> Md:
        return md(*pieces(says, lang))

    def table(
        head: list[Text], rows: Iterable[Sequence[str]], total: int, most: int
    ) -> Iterator[Md]:
        if total:
            yield md_table([line(text) for text in head], islice(rows, most))
        if total > most:
            yield line(MORE_ELSEWHERE(n=total - most))

    yield md_line("##", "❌ BLOCKED" if report.broken else "✅ PASS")
    yield line(headline(report))
    yield md_join(
        (md_line("-", line(says)) for says in totals(report) + noise(report.statistics)), "\n"
    )
    rules = ([*map(line, rule_cells(f)), line(IDS(ids=f.blame))] for f in broken_first(report))
    yield from table(RULE_HEADS, rules, len(report.findings), 15)
    if report.notices:
        yield md_line("###", line(NOTICES))
        yield from (md_line("-", line(notice.says)) for notice in report.notices[:20])
    if report.blamed:
        yield md_line("###", line(BLAME))
        yield from (markdown_case(pair, lang) for pair in report.blamed[:5])
    slices = ([quoted(name), *counts_of(total)] for name, total in report.slices.items())
    yield from table([SLICE, BASELINE, CANDIDATE], slices, len(report.slices), 10)
    scores = (
        [quoted(name), figure(score.baseline), figure(score.candidate), figure(score.cases)]
        for name, score in report.scores.items()
    )
    yield from table([SCORE, BASELINE, CANDIDATE, CASES], scores, len(report.scores), 15)
    yield line(SEE_PAGE)


def markdown_case(pair: Pair, lang: str) -> Md:
    blocks = [md_line("####", quoted(pair.case.id))]

    def add(caption: Phrase | Text, value: Any) -> None:
        blocks.append(md(*pieces(caption, lang)))
        if value:
            blocks.append(md_block(shorten(value, 700)))

    for title, text in question_of(pair.case):
        add(title, text)
    trials = telling_trials(pair)
    sides = zip(
        (BASELINE, CANDIDATE),
        (pair.baseline, pair.candidate),
        trials,
        excerpts(trials, 600),
        strict=True,
    )
    for side, own, trial, answer in sides:
        add(CAPTION(label=side, says=side_state(own)), answer)
        if trial and not trial["passed"] and (why := trial.get("error") or trial.get("reason")):
            add(STATES["error"] if trial.get("error") else REASON, why)
    return md_join(blocks)


def fit(blocks: Iterable[str], room: int) -> bytes:
    """The blocks that fit in so many bytes, each whole."""
    kept = b""
    for block in blocks:
        data = encode(f"{block}\n\n")
        if len(kept) + len(data) <= room:
            kept += data
        elif not kept:
            break
    return kept


def console_lines(report: Report, lang: str) -> list[str]:
    reasons = [why_broken(finding) for finding in report.broken[:8]] or [headline(report)]
    if len(report.broken) > 8:
        reasons.append(MORE_ELSEWHERE(n=len(report.broken) - 8))
    lines = [say(says, lang) for says in (*totals(report), noise(report.statistics)[0])]
    lines += [say(CAPTION(label=NOTE, says=notice.says), lang) for notice in report.notices[:12]]
    return [log_line(line) for line in (*lines, *(f"- {say(reason, lang)}" for reason in reasons))]


INTERRUPTED = Text("Interrupted before there was a verdict.", "运行被中断，没有得出结论。")
NO_MEMORY = Text(
    "Out of memory.\nAllow about five times the size of the input files.",
    "内存不足。\n请预留约为输入文件总大小五倍的内存。",
)
CRASHED = Text(
    "eval-report itself failed: {cause}.\nThis is a bug: please report it, with the inputs if you can.",
    "eval-report 内部错误：{cause}。\n这是本工具的缺陷，欢迎反馈，方便的话请附上输入文件。",
)


def explain(error: BaseException) -> InputError:
    known: dict[type, Text] = {
        KeyboardInterrupt: INTERRUPTED,
        MemoryError: NO_MEMORY,
        RecursionError: TOO_DEEP,
    }
    return (
        error
        if isinstance(error, InputError)
        else InputError(known.get(type(error), CRASHED)(cause=repr(error)))
    )


def error_lines(error: BaseException, lang: str) -> list[str]:
    error, lines = explain(error), []
    for says, where in error.problems:
        problem, _, advice = say(says, lang).partition("\n")
        lines.append(f"{say(ERROR, lang)}: {problem}")
        lines += [f"  --> {shorten(str(where), 500)}"] if str(where) else []
        lines += [f"  {say(HELP, lang)}: {advice}"] if advice else []
    if error.total > len(error.problems):
        lines.append(say(PROBLEM_COUNT(shown=len(error.problems), n=error.total), lang))
    return [log_line(line) for line in lines]


# === 12. Page ===

PAGE_BYTES = 4_000_000  # for the cases; the other parts are cut to a few hundred rows
PAGE_CASES = (
    600  # a larger run shows only PAGE_ROWS of its cases still failing, and of those still passing
)
PAGE_ROWS = 100


# The labels that a case can have, in the order of concern. Each is a filter too.
GROUPS = {
    "blame": BLAME,
    "regressed": Text("▼ Regressed", "▼ 退步"),
    "flaky": Text("≈ Flaky", "≈ 不稳定"),
    "improved": Text("▲ Improved", "▲ 进步"),
    "new": Text("+ New", "+ 新用例"),
    "failing": Text("✗ Still failing", "✗ 仍未通过"),
    "passing": Text("✓ Still passing", "✓ 保持通过"),
}
ALL, CRITICAL, IS_WAIVED = Text("All", "全部"), Text("Critical", "关键"), Text("Waived", "已豁免")
RULES_TITLE, SLICES_TITLE, SCORES_TITLE = (
    Text("Rules", "规则"),
    Text("Slices", "切片"),
    Text("Scores", "分数"),
)
NOISE_TITLE, INPUTS_TITLE = (
    Text("Change or noise?", "是真实变化还是随机波动？"),
    Text("Inputs", "输入文件"),
)
CHANGE, PASSED = Text("Change", "变化"), Text("Cases passed", "通过的用例")
FILTER, NO_OUTPUT = Text("Filter the cases", "筛选用例"), Text("(no output)", "（无输出）")
BETTER, WORSE, SAME = (
    Text("▲ better", "▲ 变好"),
    Text("▼ worse", "▼ 变差"),
    Text("no change", "无变化"),
)
POINTS_CHANGE = Text("{n:points} points", "{n:points} 个百分点")
MEAN, NOT_GATED = Text("Mean", "均值"), Text("not gated", "未设限制")
BARS = Text("Outlined bar: baseline. Filled bar: candidate.", "空心条为基线，实心条为候选。")
SLICES_HINT = Text("The largest fall comes first. {bars}", "降幅最大的排在最前。{bars}")
SCORES_HINT = Text(
    "Means over the cases scored on both sides. {bars} Dashed line: the limit.",
    "取两侧都有分数的用例的均值。{bars}虚线为限值。",
)
OTHER_RULES = Text("Other rules, all of which hold: {n}", "其余 {n} 条规则均满足")
TRIAL, ALL_TRIALS = Text("Trial {n}", "试验 {n}"), Text("All trials", "全部试验")
LEFT_OUT = Text(
    "Cases not on this page, only in `report.json`: {n}.",
    "另有 {n} 个用例未在本页列出，见 `report.json`。",
)
FOOTNOTE = Text(
    "Text cut at […] is whole in `report.json`. The gate trusts its labels, and speaks of these cases only.",
    "[…] 处省略的文本可在 `report.json` 中查看。本工具直接采信输入的判定，结论只针对这些用例。",
)

CSS = """
:root{color-scheme:light dark;--page:#f6f7f9;--card:#fff;--ink:#1b2028;--dim:#555e6b;--line:#d5d9e0;--link:#0b57c2;
--bad:#b3202c;--bad-bg:#fdebec;--good:#14692f;--good-bg:#e3f5e8;--warn:#7a5200;--warn-bg:#fff4d6;--mark:#ffe9a3}
@media screen and (prefers-color-scheme:dark){:root{--page:#101318;--card:#191d24;--ink:#e6e9ee;--dim:#a3acb9;
--line:#363d49;--link:#82b4ff;--bad:#ff9a9f;--bad-bg:#401c21;--good:#7fdc9b;--good-bg:#14331f;--warn:#f0c563;
--warn-bg:#342a10;--mark:#4d3f12}}
*{box-sizing:border-box}
body{max-width:72rem;margin:0 auto;padding:1rem;background:var(--page);color:var(--ink);overflow-wrap:anywhere;
font:15px/1.5 system-ui,"Segoe UI","PingFang SC","Microsoft YaHei","Noto Sans CJK SC",sans-serif}
h1,h2,h3,p,ul{margin:0} h2{font-size:1.05rem;margin-bottom:.4rem} h3{font-size:.85rem;color:var(--dim)}
a{color:var(--link)} :focus-visible{outline:2px solid var(--link);outline-offset:2px}
code{font:.92em ui-monospace,Consolas,monospace;unicode-bidi:isolate} small,.dim{color:var(--dim)}
header,section,.case{background:var(--card);border:1px solid var(--line);border-radius:8px;margin-bottom:.75rem}
header,section{padding:.8rem 1rem}
header{display:flex;flex-wrap:wrap;gap:.5rem 2rem;justify-content:space-between;border-left:8px solid var(--good)}
header.blocked{border-left-color:var(--bad)} header>:first-child{flex:1 1 24rem}
h1,.big{font-size:1.8rem;font-weight:700;line-height:1.25} h1{color:var(--good)} .blocked h1{color:var(--bad)}
.reason{font-size:1.15rem} .notices{background:var(--warn-bg)} ul{padding-left:1.2rem}
.bad,.broken>:first-child{color:var(--bad)} .good,.holds>:first-child{color:var(--good)}
.broken{background:var(--bad-bg)}
table{width:100%;border-collapse:collapse;font-variant-numeric:tabular-nums}
th,td{padding:.3rem .5rem;text-align:left;border-top:1px solid var(--line)}
th{border:0;color:var(--dim);font-size:.85rem;white-space:nowrap}
.rules td:first-child,.figures td+td{white-space:nowrap} .rules td:first-child{font-weight:600}
.rules td:nth-child(2){min-width:9rem} .rules td:last-child{max-width:17rem}
.figures td:last-child{width:32%} svg{display:block;width:100%;overflow:visible}
rect{fill:var(--link)} rect.before{fill:none;stroke:var(--dim)} line{stroke:var(--ink)} circle{fill:var(--ink)}
line.limit{stroke-dasharray:3 2;stroke-width:2} line.axis{stroke:var(--line)} text{fill:var(--dim);font-size:12px}
.interval{max-width:40rem;margin:.6rem auto 0;padding:0 1.2rem}
nav{display:flex;flex-wrap:wrap;gap:.4rem;margin-bottom:.75rem}
nav a{padding:.25rem .75rem;border:1px solid var(--line);border-radius:1rem;background:var(--card);color:inherit;
text-decoration:none} nav a:hover{border-color:var(--link)} nav b{margin-left:.4rem}
[id]{scroll-margin-top:.75rem} main>p{margin-bottom:.5rem}
.case{margin-bottom:.4rem} .case:target{outline:2px solid var(--link)} summary{cursor:pointer}
.case>summary{padding:.45rem .8rem} .case>summary>code{font-weight:700}
.case>summary>*{margin-right:.5rem} summary>small{display:inline-block}
.case>div{padding:0 .8rem .8rem;display:grid;grid-template-columns:repeat(2,minmax(0,1fr));gap:.6rem}
.case>div>.wide,.case>div>p{grid-column:1/-1}
.tag{display:inline-block;padding:0 .45rem;border-radius:4px;font-size:.82rem;background:var(--page)}
.tag.blame,.tag.regressed{background:var(--bad-bg);color:var(--bad)}
.tag.improved{background:var(--good-bg);color:var(--good)}
.tag.flaky,.tag.marked{background:var(--warn-bg);color:var(--warn)}
.side{border:1px solid var(--line);border-radius:6px;padding:.5rem .7rem} .side details{margin-top:.4rem}
.side h3.good{color:var(--good)} .side h3.bad{color:var(--bad)} .side h3~h3{margin-top:.4rem}
.text{white-space:pre-wrap;unicode-bidi:plaintext;overflow:clip}
del,ins{background:var(--mark);border-radius:2px;text-decoration:underline var(--dim);text-underline-offset:.25em}
del{text-decoration-style:dotted}
footer{font-size:.85rem;color:var(--dim);padding:1rem 0} footer p{margin-top:.5rem}
@media(max-width:44rem){body{padding:.5rem} .case>div{grid-template-columns:minmax(0,1fr)}
thead{position:absolute;clip-path:inset(50%);width:1px;overflow:hidden}
tr{display:flex;flex-wrap:wrap;gap:0 .8rem;padding:.4rem;border-top:1px solid var(--line)} td{padding:0;border:0}
.rules td:nth-child(n+3),.figures td:first-child,.figures td:last-child{width:100%;max-width:none}
td[data-label]:not(:empty)::before{content:attr(data-label) " ";color:var(--dim)}}
@media print{body{max-width:none;background:none} nav{display:none} tr,.side{break-inside:avoid}
details::details-content{content-visibility:visible} *{print-color-adjust:exact}}
"""
FILTER_CSS = "".join(
    f'#show-{name}:target~.case:not(.{name}){{display:none}}#show-{name}:target~nav [href="#show-{name}"]'
    "{background:var(--ink);color:var(--card)}"
    for name in GROUPS
)


Child = str | Text | Phrase


class Page(NamedTuple):
    """Makes elements whose children may be sentences, in one language."""

    lang: str
    anchors: dict[
        str, str
    ]  # of the cases that are on the page, by their ID as a sentence quotes it

    def el(self, tag: str, *children: Child, **attributes: str | bool) -> Html:
        parts = [
            part
            for child in children
            for part in ([child] if isinstance(child, str) else self.words(child))
        ]
        return el(tag, *parts, **attributes)

    def words(self, says: Phrase | Text, link: bool = False) -> Iterator[str]:
        for piece in pieces(says, self.lang):
            if not isinstance(piece, Quoted):
                yield piece
            elif link and piece in self.anchors:
                yield el("a", el("code", piece), href=f"#{self.anchors[piece]}")
            else:
                yield el("code", piece)

    def table(self, kind: str, head: list[Text], rows: Iterable[Html], total: int) -> list[Html]:
        heading = el("thead", el("tr", *(self.el("th", text, scope="col") for text in head)))
        table = el("table", heading, el("tbody", *islice(rows, PAGE_ROWS)), class_=kind)
        return (
            [table, self.el("p", MORE_ELSEWHERE(n=total - PAGE_ROWS))]
            if total > PAGE_ROWS
            else [table]
        )

    def cell(self, head: Text, *children: Child) -> Html:
        """A cell that repeats its column's name on a narrow screen."""
        return self.el("td", *children, data_label=say(head, self.lang))

    def section(self, title: Text, *children: Child, kind: str | bool = False) -> Html:
        return self.el("section", self.el("h2", title), *children, class_=kind)


def render_page(report: Report, lang: str) -> Html:
    page, groups = Page(lang, {}), group_cases(report)
    cases = case_list(page, report, groups)
    page.anchors.update({quoted(case_id): anchor_of(case_id) for case_id in cases})
    counts = [
        ("all", ALL, len(report.pairs)),
        *((name, GROUPS[name], len(group)) for name, group in groups.items()),
    ]
    filters = [
        page.el("a", text, " ", el("b", figure(n)), href=f"#show-{name}")
        for name, text, n in counts
        if n
    ]
    notices = [
        el("li", *page.words(says, link="ids" in says.values))
        for _, says in report.notices[:PAGE_ROWS]
    ]
    chance = [page.el("p", says) for says in noise(report.statistics)]
    left_out = len(report.pairs) - len(cases)
    main = el(
        "main",
        el("nav", *filters, aria_label=say(CASES, lang)),
        page.section(RULES_TITLE, *rules_table(page, report)),
        page.section(NOTICES, el("ul", *notices), kind="notices") if notices else "",
        page.section(NOISE_TITLE, *chance, interval_chart(report.statistics)),
        page.section(SLICES_TITLE, *slices_table(page, report)) if report.slices else "",
        page.section(SCORES_TITLE, *scores_table(page, report)) if report.scores else "",
        *(
            el("span", id=f"show-{name}") for name in ("all", *GROUPS)
        ),  # FILTER_CSS hides cases after the target
        page.el("h2", CASES),
        el("nav", *filters, aria_label=say(FILTER, lang)),
        page.el("p", LEFT_OUT(n=left_out), class_="dim") if left_out else "",
        *cases.values(),
    )
    title = quoted(f"{verdict(report)}: {report.baseline.name} → {report.candidate.name}")
    return html_document(
        lang, title, CSS + FILTER_CSS, banner(page, report), main, footer(page, report)
    )


def banner(page: Page, report: Report) -> Html:
    total = report.overall
    reason = el("p", *page.words(headline(report), link=True), class_="reason")
    suite = [code(report.suite.version), " · "] if report.suite.version else []
    runs = el(
        "p", *suite, code(report.baseline.name), " → ", code(report.candidate.name), class_="dim"
    )
    counts = el("p", " → ".join(counts_of(total)), class_="big")
    rates = " → ".join(
        f"{figure(passed / total.cases, 'percent')}%"
        for passed in (total.baseline, total.candidate)
    )
    passes = el("div", page.el("p", PASSED, class_="dim"), counts, el("p", rates, class_="dim"))
    verdict_box = el(
        "div",
        el("h1", verdict(report)),
        reason,
        *(page.el("p", s) for s in worst_slice(report)),
        runs,
    )
    return el("header", verdict_box, passes, class_=verdict(report).lower())


def code(name: str) -> Html:
    return el("code", quoted(name))


def rules_table(page: Page, report: Report) -> list[Html]:
    def row(finding: Finding) -> Html:
        result, title, limit, observed = rule_cells(finding)
        blame = page.cell(BLAME, *page.words(IDS(ids=finding.blame), link=True))
        cells = (
            page.el("td", result),
            page.el("td", title),
            page.cell(LIMIT, limit),
            page.cell(OBSERVED, observed),
        )
        return el("tr", *cells, blame, class_="holds" if finding.passed else "broken")

    findings = broken_first(report)
    first = (
        len(findings) if len(findings) <= 8 else max(len(report.broken), 2)
    )  # the rest are folded away
    parts = page.table("rules", RULE_HEADS, map(row, findings[:first]), first)
    if rest := findings[first:]:
        table = page.table("rules", RULE_HEADS, map(row, rest), len(rest))
        parts.append(el("details", page.el("summary", OTHER_RULES(n=len(rest))), *table))
    return parts


def slices_table(page: Page, report: Report) -> list[Html]:
    def row(name: str, total: Tally) -> Html:
        arrow, kind = (
            ("▼ ", "bad") if total.drop > 0 else ("▲ ", "good") if total.drop < 0 else ("", "dim")
        )
        change = page.el(
            "td", arrow, POINTS_CHANGE(n=-total.drop) if total.drop else SAME, class_=kind
        )
        chart = bars(total.baseline, total.candidate, Fraction(0), Fraction(total.cases))
        return el(
            "tr",
            el("td", code(name)),
            *map(page.cell, (BASELINE, CANDIDATE), counts_of(total)),
            change,
            chart,
        )

    head, rows = [SLICE, BASELINE, CANDIDATE, CHANGE, PASSED], starmap(row, report.slices.items())
    return [
        page.el("p", SLICES_HINT(bars=BARS), class_="dim"),
        *page.table("figures", head, rows, len(report.slices)),
    ]


def scores_table(page: Page, report: Report) -> list[Html]:
    def row(name: str, score: Score) -> Html:
        change: Child = (
            figure(score.candidate - score.baseline, "signed") if score.worsening else SAME
        )
        kind = "dim"
        if score.better and score.worsening:
            change, kind = (WORSE, "bad") if score.worsening > 0 else (BETTER, "good")
        bound = (
            NOT_GATED
            if score.bound is None
            else f"{'≤' if score.better == 'lower' else '≥'} {figure(score.bound)}"
        )
        means = (
            page.cell(BASELINE, figure(score.baseline)),
            page.cell(CANDIDATE, figure(score.candidate)),
        )
        facts = (
            page.el("td", change, class_=kind),
            page.cell(LIMIT, bound),
            page.cell(CASES, figure(score.cases)),
        )
        marks = (Fraction(0), score.baseline, score.candidate, score.bound or Fraction(0))
        chart = bars(score.baseline, score.candidate, min(marks), max(marks), score.bound)
        return el("tr", el("td", code(name)), *means, *facts, chart)

    head, rows = (
        [SCORE, BASELINE, CANDIDATE, CHANGE, LIMIT, CASES, MEAN],
        starmap(row, report.scores.items()),
    )
    return [
        page.el("p", SCORES_HINT(bars=BARS), class_="dim"),
        *page.table("figures", head, rows, len(report.scores)),
    ]


def bars(
    before: Fraction, after: Fraction, low: Fraction, high: Fraction, limit: Fraction | None = None
) -> Html:
    """A table cell with two bars from zero. The figures stand beside it, so screen readers skip it."""

    def share(length: Fraction) -> str:
        return f"{float(length / (high - low or 1)):.1%}"

    shapes = [
        el(
            "rect",
            x=share(min(value, Fraction(0)) - low),
            width=share(abs(value)),
            y=y,
            height=7,
            class_=kind,
        )
        for value, y, kind in ((before, 2, "before"), (after, 12, "after"))
    ]
    if limit is not None:
        shapes.append(
            el("line", x1=share(limit - low), x2=share(limit - low), y1=-1, y2=23, class_="limit")
        )
    return el("td", el("svg", *shapes, height=22, aria_hidden="true"))


def interval_chart(statistics: Statistics) -> Html:
    (low, high), change = statistics.interval, float(statistics.change)
    width = 2.2 * max(-low, high)

    def x(value: float) -> str:
        return f"{0.5 + value / width:.1%}"

    marks = (change, 12, "middle"), (low, 44, "end"), (high, 44, "start"), (0, 60, "middle")
    shapes = [
        el("line", x1="0%", x2="100%", y1=26, y2=26, class_="axis"),
        el("rect", x=x(low), width=f"{(high - low) / width:.1%}", y=23, height=6, rx=3),
        el("line", x1="50%", x2="50%", y1=17, y2=48),
        el("circle", cx=x(change), cy=26, r=6),
        *(
            el("text", figure(value, "points"), x=x(value), y=y, text_anchor=side)
            for value, y, side in marks
        ),
    ]
    return el("div", el("svg", *shapes, height=62, aria_hidden="true"), class_="interval")


def footer(page: Page, report: Report) -> Html:
    items = [
        page.el(
            "li",
            CAPTION(label=ROLES[role], says=os.path.basename(path)),
            f" ({kind}) SHA-256 ",
            code(sha256),
        )
        for role, path, sha256, kind in report.sources[:PAGE_ROWS]
    ]
    for run in (report.baseline, report.candidate):
        if run.metadata:
            items.append(page.el("li", CAPTION(label=ROLES[run.role], says=as_text(run.metadata))))
    note = page.el("p", FOOTNOTE, f" eval-report {__version__}")
    return el("footer", page.el("h2", INPUTS_TITLE), el("ul", *items), note)


# --- Cases ---


@cache
def labels_of(outcome: Outcome) -> list[str]:
    labels = [] if outcome.change == "unchanged" else [outcome.change]
    if 0 < outcome.after < outcome.candidate_trials:
        labels.append("flaky")
    return labels or ["passing" if outcome.after else "failing"]


def group_cases(report: Report) -> dict[str, list[Pair]]:
    groups: dict[str, list[Pair]] = {name: [] for name in GROUPS}
    groups["blame"] = report.blamed
    for pair in report.pairs:
        for name in labels_of(pair.outcome):
            groups[name].append(pair)
    return groups


def anchor_of(case_id: str) -> str:
    """The same for one case in every report, and never the user's own text."""
    return f"case-{hashlib.sha256(case_id.encode(errors='surrogatepass')).hexdigest()[:12]}"


def case_list(page: Page, report: Report, groups: dict[str, list[Pair]]) -> dict[str, Html]:
    """The cases that fit on the page, by ID. The more cases changed, the shorter their text is cut."""
    to_blame, waived = (
        {pair.case.id for pair in groups["blame"]},
        {waiver.id for waiver in report.waivers},
    )
    changed = max(len(to_blame), len(report.pairs) - report.changes["unchanged"], 1)
    limit = max(600, min(PAGE_BYTES // 8 // changed, 8_000))
    if len(report.pairs) > PAGE_CASES:
        groups = groups | {name: groups[name][:PAGE_ROWS] for name in ("failing", "passing")}
    cases: dict[str, Html] = {}
    room = PAGE_BYTES
    for pair in chain.from_iterable(groups.values()):
        if (case_id := pair.case.id) in cases:
            continue
        labels = (
            ["blame", *labels_of(pair.outcome)] if case_id in to_blame else labels_of(pair.outcome)
        )
        summary = case_summary(page, pair, labels, case_id in waived)
        far_down = (
            labels in (["passing"], ["failing"]) and len(cases) >= PAGE_ROWS
        )  # so shorter, and with no diff
        body = case_body(
            page, pair, min(limit, 1_500) if far_down else limit, with_diff=not far_down
        )
        is_open = labels[0] in ("blame", "regressed")
        markup = el(
            "details",
            summary,
            body,
            id=anchor_of(case_id),
            class_=" ".join(["case", *labels]),
            open=is_open,
        )
        room -= len(encode(markup))
        if room < 0 or len(cases) == PAGE_CASES:
            break
        cases[case_id] = markup
    return cases


def case_summary(page: Page, pair: Pair, labels: list[str], waived: bool) -> Html:
    before, baseline_trials, after, candidate_trials, _ = pair.outcome
    tags = [page.el("span", GROUPS[name], class_=f"tag {name}") for name in labels]
    for mark, applies in ((CRITICAL, pair.case.critical), (IS_WAIVED, waived)):
        if applies:
            tags.append(page.el("span", mark, class_="tag marked"))
    if max(baseline_trials, candidate_trials) > 1:
        earlier = f"{before}/{baseline_trials} → " if pair.baseline else ""
        tags.append(el("span", earlier, f"{after}/{candidate_trials}"))
    return el(
        "summary",
        code(pair.case.id),
        *tags,
        el("small", quoted(" · ".join(pair.case.slices())), dir="auto"),
    )


def case_body(page: Page, pair: Pair, limit: int, with_diff: bool) -> Html:
    facts = [
        el("div", *text_box(page, title, text, limit), class_="wide")
        for title, text in question_of(pair.case, 2)
    ]
    trials = telling_trials(pair)
    old, new = map(visible, excerpts(trials, limit))
    answers = marked_up(old, new) if with_diff else ([old], [new])
    sides = zip(
        (BASELINE, CANDIDATE), (pair.baseline, pair.candidate), trials, answers, strict=True
    )
    return el("div", *facts, *(side_box(page, *side) for side in sides))


def text_box(page: Page, title: Text | Phrase, text: str, limit: int) -> list[Html]:
    return [page.el("h3", title), el("div", visible(shorten(text, limit)), class_="text")]


def side_box(
    page: Page, side: Text, trials: list[Result], shown: Result | None, answer: list[str]
) -> Html:
    kind = "dim" if not shown else "good" if all(trial["passed"] for trial in trials) else "bad"
    parts = [page.el("h3", CAPTION(label=side, says=side_state(trials)), class_=kind)]
    if shown:
        parts += [page.el("small", trial_caption(shown))] if len(trials) > 1 else []
        parts.append(
            el("div", *answer, class_="text")
            if any(answer)
            else page.el("p", NO_OUTPUT, class_="dim")
        )
        for caption, text in ((STATES["error"], shown.get("error")), (REASON, shown.get("reason"))):
            parts += text_box(page, caption, text, 1_200) if text else []
        if scores := shown.get("scores"):
            parts.append(
                el(
                    "small",
                    quoted(" · ".join(f"{name} {figure(value)}" for name, value in scores.items())),
                )
            )
    return el("div", *parts, all_trials(page, trials) if len(trials) > 1 else "", class_="side")


def all_trials(page: Page, trials: list[Result], most: int = 10) -> Html:
    parts = [page.el("summary", ALL_TRIALS)]
    for trial in trials[:most]:
        parts += text_box(page, trial_caption(trial), trial.get("error") or answer_of(trial), 400)
    return el(
        "details",
        *parts,
        page.el("p", MORE_ELSEWHERE(n=len(trials) - most)) if len(trials) > most else "",
    )


def trial_caption(trial: Result) -> Phrase:
    return CAPTION(label=TRIAL(n=trial.get("trial") or 0), says=STATES[state_of(trial)])


# --- The diff of two answers ---

# A word with the space after it, or any one character: Chinese and Japanese have no spaces between words.
TOKEN = re.compile(r"(?:[^\W\u3040-\u9fff]+|\S)\s*|\s+")


def marked_up(old: str, new: str) -> tuple[list[str], list[str]]:
    """Two answers with their differences in <del> and <ins>, or as they are if under half of them is shared."""
    before, after = TOKEN.findall(old), TOKEN.findall(new)
    old_words, new_words = list(map(str.strip, before)), list(map(str.strip, after))
    half = (len(before) + len(after)) / 4  # of their mean length
    if (
        sum(map(set(new_words).__contains__, old_words)) < half
    ):  # too few in any order, which is quick to see
        return [old], [new]
    found = {(-1, -1), (len(before), len(after)), *common_tokens(old_words, new_words)}
    # One token that matches amid others that do not is chance, and would only chop the marks up.
    kept = [
        (i, j)
        for i, j in found
        if 0 <= i < len(before) and ((i - 1, j - 1) in found or (i + 1, j + 1) in found)
    ]
    if len(kept) < half:
        return [old], [new]

    def mark(tokens: list[str], same: set[int], tag: str) -> list[str]:
        runs = groupby(range(len(tokens)), same.__contains__)
        texts = ((is_same, "".join([tokens[index] for index in run])) for is_same, run in runs)
        return [text if is_same else el(tag, text) for is_same, text in texts]

    return mark(before, {i for i, _ in kept}, "del"), mark(after, {j for _, j in kept}, "ins")


def common_tokens(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """The positions, in each list, of a longest common subsequence.

    This is the usual table with each row held in the bits of one integer (Hyyrö's form): a 0 marks where the row's
    value steps up. Its cost is the same for any text, whereas difflib can take minutes on repetitive answers.
    """
    places: dict[str, int] = defaultdict(int)
    for index, token in enumerate(new):
        places[token] |= 1 << index
    ones = (1 << len(new)) - 1
    rows = [ones]
    for token in old:
        matches = rows[-1] & places[token]
        rows.append(((rows[-1] + matches) | (rows[-1] - matches)) & ones)
    i, j = len(old), len(new)
    while i and j:
        if old[i - 1] == new[j - 1]:
            i, j = i - 1, j - 1
            yield i, j
        elif rows[i] >> (j - 1) & 1:
            j -= 1
        else:
            i -= 1


# === 13. Command line ===

SUMMARY_BYTES = (1 << 20) - 4_096  # GitHub drops a job summary of more than 1 MiB

ABOUT = Text(
    "Compare two graded runs of an evaluation. Exit 0: every rule holds. 1: a rule is broken. 2: no verdict.",
    "比较同一评测的两次运行结果。退出码 0：所有规则均满足；1：有规则未满足；2：没有结论。",
)
USAGE = Text("{problem}\nSee `--help`.", "{problem}\n用法见 `--help`。")
NEEDS_VALUE = Text("{flag} is required, with a value.", "必须提供 {flag} 及其取值。")
BAD_OPTION = Text("Cannot use {given}.", "无法使用参数 {given}。")
GIVEN_TWICE = Text("{flag} was given twice.", "{flag} 重复指定。")
HELP_HEADING = Text("options", "选项")
SHOW_HELP = Text("show this help", "显示帮助")
SHOW_VERSION = Text("show the version", "显示版本号")
UNUSED_SCORER = Text(
    "`--scorer` and `--pass-at` have no effect, since these files say which cases passed.\n"
    "Leave them out. To gate a score, use `[scores]` in the rules.",
    "这些文件已标明用例是否通过，`--scorer` 和 `--pass-at` 不起作用。\n"
    "请去掉它们；要限制某项分数，请在规则中使用 `[scores]`。",
)
SAME_FILE = Text(
    "One file is named twice, here and as {other}.\nPass each run's own files: no run can block itself.",
    "同一个文件传了两次，另一处是 {other}。\n请分别传入两次运行各自的文件；与自身比较永远不会拦截。",
)
NO_FILE = Text(
    "There is no such file.\nCheck the path, and that the step that writes it ran.",
    "文件不存在。\n请检查路径，并确认生成它的步骤已执行。",
)
UNREADABLE = Text(
    "The file cannot be read: {cause}.\nPass a readable file.",
    "无法读取文件：{cause}。\n请传入可读的文件。",
)
DIR_EXISTS = Text(
    "The output folder already exists.\nChoose a new `--out-dir`, or delete this one.",
    "输出目录已存在。\n请换一个 `--out-dir`，或先删除该目录。",
)
UNWRITABLE = Text(
    "The report could not be written: {cause}.\nCheck the free space and permissions, or choose another `--out-dir`.",
    "无法写入报告：{cause}。\n请检查磁盘空间和权限，或换一个 `--out-dir`。",
)


class Option(NamedTuple):
    value: str  # its name in --help; empty for a switch
    help: Text
    read: Callable[[str], Any] = str  # gives None for a word that it cannot use
    required: bool = False
    several: bool = False


OPTIONS = {
    "--suite": Option(
        "FILE",
        Text("the cases; optional for other tools' files", "用例集；读取其他工具的文件时可省略"),
    ),
    "--baseline": Option(
        "FILE", Text("the old run, or its shards", "基线结果或其分片"), required=True, several=True
    ),
    "--candidate": Option(
        "FILE", Text("the new run, or its shards", "候选结果或其分片"), required=True, several=True
    ),
    "--rules": Option("FILE", Text("rules in TOML", "TOML 格式的规则文件")),
    "--out-dir": Option(
        "DIR",
        Text(
            "a new folder for the reports (default: under eval-output)",
            "新的报告目录（默认建在 eval-output 下）",
        ),
        lambda path: (
            None if {"\r", "\n"} & set(path) else path
        ),  # it becomes one line of a step's output
    ),
    "--lang": Option(
        "en|zh", Text("the language (default: en)", "语言（默认 en）"), {"en": "en", "zh": "zh"}.get
    ),
    "--scorer": Option(
        "NAME",
        Text("the score that decides, if there is no pass flag", "没有通过标记时，用哪个分数判定"),
    ),
    "--pass-at": Option(
        "X",
        Text("that score's lowest passing value (default: 1)", "该分数的及格线（默认 1）"),
        number,
    ),
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> Any:
        flag = re.search(r"--[\w-]+", message)
        raise InputError(
            USAGE(problem=NEEDS_VALUE(flag=flag[0]) if flag else BAD_OPTION(given=message))
        )


def language_of(argv: Sequence[str]) -> str:
    """Found before the other options are parsed, so that their errors are in it too."""
    words = [
        part
        for word in argv
        for part in (word.split("=", 1) if word.startswith("--lang=") else [word])
    ]
    return "zh" if ("--lang", "zh") in pairwise(words) else "en"


def parse_options(
    program: str, about: Text, known: dict[str, Option], argv: Sequence[str], lang: str
) -> argparse.Namespace:
    emit(sys.stdout, [])  # prepares the console for --help
    layout = partial(
        argparse.HelpFormatter, width=100
    )  # asking the terminal for its width would slow every start
    parser = Parser(
        program,
        description=say(about, lang),
        formatter_class=layout,
        add_help=False,
        allow_abbrev=False,
    )
    flags = parser.add_argument_group(say(HELP_HEADING, lang))
    flags.add_argument("-h", "--help", action="help", help=say(SHOW_HELP, lang))
    version = f"eval-report {__version__}"
    flags.add_argument("--version", action="version", version=version, help=say(SHOW_VERSION, lang))
    for flag, option in known.items():
        kind: Any = {
            "action": "extend",
            "nargs": "+" if option.several else 1,
            "metavar": option.value,
        }
        kind = kind if option.value else {"action": "store_true"}
        flags.add_argument(flag, help=say(option.help, lang), required=option.required, **kind)
    options, unknown = parser.parse_known_args(argv)
    if unknown:
        raise InputError(USAGE(problem=BAD_OPTION(given=unknown)))
    for flag, option in known.items():
        name = flag[2:].replace("-", "_")
        words = getattr(options, name)
        if option.value and words and not option.several:
            if len(words) > 1:  # letting the last one win could drop a rules file unseen
                raise InputError(USAGE(problem=GIVEN_TWICE(flag=flag)))
            if not words[0] or (value := option.read(words[0])) is None:
                raise InputError(USAGE(problem=BAD_OPTION(given=f"{flag} {words[0]}")))
            setattr(options, name, value)
    return options


def read_file(role: str, path: str) -> tuple[Source, bytes]:
    """Read a file or a pipe, giving up as soon as it is known to be over the limit."""
    chunks, total = [], 0
    try:
        with open(path, "rb") as stream:
            size = os.fstat(stream.fileno()).st_size
            while max(size, total) <= MAX_BYTES and (
                chunk := stream.read(max(size - total, 1 << 20))
            ):
                chunks.append(chunk)
                total += len(chunk)
    except FileNotFoundError:
        raise InputError(NO_FILE()) from None
    except OSError as error:
        raise InputError(UNREADABLE(cause=str(error.strerror))) from None
    if max(size, total) > MAX_BYTES:
        raise InputError(OVER_BYTES())
    data = b"".join(chunks)
    return Source(role, path, hashlib.sha256(data).hexdigest()), data


@contextmanager
def about(path: str, errors: InputError) -> Iterator[None]:
    """Gather a file's problems under its name."""
    with errors.gathering(Where(path)):
        try:
            yield
        except RecursionError:
            raise InputError(TOO_DEEP()) from None


def load(role: str, path: str, read: Callable[[Source, bytes], T]) -> T:
    errors = InputError()
    with about(path, errors):
        return read(*read_file(role, path))
    raise errors


def load_suite(path: str) -> Suite:
    return load(
        "suite", path, lambda source, data: read_suite(decode(source, data))._replace(data=data)
    )


def read_text(path: str) -> str:
    return load("config", path, lambda _, data: utf8(data))


def read_toml(path: str) -> dict[str, Any]:
    return load("config", path, lambda _, data: parse_toml(data))


def read_json_values(path: str) -> list[tuple[Where, Any]]:
    """The values of a JSON or JSON Lines file, each with its place."""
    content = load("config", path, lambda source, data: parse_json(source, utf8(data)))
    return [(content.line(index), value) for index, value in enumerate(content.values)]


def load_run(role: str, paths: list[str], scorer: str | None, pass_at: float | None) -> Run:
    errors, shards, logs = InputError(), [], []
    ignored: set[str] = set()
    for path in sorted(paths, key=lambda path: (os.path.basename(path), path)):
        with about(path, errors):
            content = decode(*read_file(role, path))
            if known := find_reader(content):
                logs.append((content.source._replace(format=known.name), read_log(known, content)))
            else:
                shard, unknown = read_native(content)
                shards.append(shard)
                ignored |= unknown
    errors.raise_if_any()
    formats = {source.format for source, _ in logs} | {shard.source.format for shard in shards}
    if len(formats) > 1:
        raise InputError(MIXED_FORMATS(names=sorted(formats)), Where(", ".join(paths)))
    notices = [Notice("unknown_fields", UNKNOWN_FIELDS(names=sorted(ignored)))] if ignored else []
    return join_shards(role, adopt(logs, scorer, pass_at) if logs else Reading(shards, notices, {}))


def refuse_same_file(paths: list[str]) -> None:
    seen: dict[object, str] = {}
    for path in paths:
        with suppress(OSError):  # reading the file will say what is wrong with it
            status = os.stat(path)
            identity = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
            if identity in seen:
                raise InputError(SAME_FILE(other=seen[identity]), Where(path))
            seen[identity] = path


def build_report(options: argparse.Namespace, today: str) -> Report:
    refuse_same_file(options.baseline + options.candidate)
    errors, suite, rules, rule_files, runs = InputError(), None, read_rules("", b""), [], []
    if options.suite:
        with errors.gathering():
            suite = load_suite(options.suite)
    if options.rules:
        with about(options.rules, errors):
            source, data = read_file("rules", options.rules)
            rules, rule_files = read_rules(options.rules, data), [source._replace(format="toml")]
    scorer = options.scorer
    for role in ("baseline", "candidate"):
        with errors.gathering():
            runs.append(load_run(role, getattr(options, role), scorer, options.pass_at))
            scorer = runs[-1].reading.scorer or scorer
    errors.raise_if_any()
    if (options.scorer or options.pass_at is not None) and not any(
        run.reading.scorer for run in runs
    ):
        raise InputError(UNUSED_SCORER())
    suite_files = [suite.source] if suite and suite.source else []
    run_files = [shard.source for run in runs for shard in run.reading.shards]
    return compare(suite, runs[0], runs[1], rules, suite_files + run_files + rule_files, today)


def default_folder(run_name: str, now: time.struct_time) -> str:
    storable = os.fsdecode(run_name.encode(sys.getfilesystemencoding(), "replace"))
    name = re.sub(r"[^\w.-]+", "-", storable)[:50].strip(".-") or "run"
    folder = stem = os.path.join("eval-output", f"{time.strftime('%Y%m%dT%H%M%SZ', now)}-{name}")
    copy = 1
    while os.path.lexists(folder):
        copy += 1
        folder = f"{stem}-{copy}"
    return folder


def write_reports(report: Report, lang: str, folder: str) -> None:
    """Write into a hidden folder and rename it, so that the reports appear whole or not at all."""
    files = {
        "report.json": map(encode, render_json(report)),
        "report.html": [encode(render_page(report, lang))],
        "report.md": [fit(markdown_blocks(report, lang), MARKDOWN_BYTES)],
    }
    target = os.path.abspath(folder)
    draft = os.path.join(os.path.dirname(target), f".eval-report-{os.urandom(6).hex()}")
    try:
        os.makedirs(draft)
        for name, chunks in files.items():
            with open(os.path.join(draft, name), "wb", buffering=1 << 20) as stream:
                stream.writelines(chunks)
        if os.path.lexists(target):
            raise FileExistsError
        os.rename(draft, target)
    except OSError as error:
        says = DIR_EXISTS() if os.path.lexists(target) else UNWRITABLE(cause=str(error.strerror))
        raise InputError(says, Where(folder)) from None
    finally:
        if os.path.isdir(draft):
            import shutil

            shutil.rmtree(draft, ignore_errors=True)


def emit(stream: TextIO | None, lines: Iterable[str]) -> None:
    """Print to a console of any encoding. One that is closed or full does not change the verdict."""
    if stream is None or stream.closed:
        return
    try:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", encoding="utf-8" if on_github() else None)
        stream.write("".join(f"{line}\n" for line in lines))
        stream.flush()
    except OSError:
        with suppress(OSError):
            stream.close()  # or Python would try again on its way out, and exit 120


def on_github() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def set_outputs(values: dict[str, str]) -> None:
    if path := os.environ.get("GITHUB_OUTPUT"):
        with suppress(OSError), open(path, "ab") as stream:
            stream.write(encode("".join(f"{name}={value}\n" for name, value in values.items())))


def append_summary(blocks: Iterable[str]) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with suppress(OSError), open(path, "ab") as stream:
            used = stream.tell()
            if data := fit(blocks, min(MARKDOWN_BYTES, SUMMARY_BYTES - used)):
                stream.write(b"\n\n" + data if used else data)


class Evaluation(NamedTuple):
    passed: bool
    folder: str
    console: list[str]


def evaluate(argv: Sequence[str]) -> Evaluation:
    """Compare and write the reports as `main` does, but print nothing. No verdict is an InputError."""
    lang, clock = language_of(argv), time.gmtime()
    options = parse_options("eval-report", ABOUT, OPTIONS, argv, lang)
    report = build_report(options, time.strftime("%Y-%m-%d", clock))
    folder = options.out_dir or default_folder(report.candidate.name, clock)
    write_reports(report, lang, folder)
    return Evaluation(not report.broken, folder, closing_lines(report, lang, folder))


def announce(report: Report, lang: str, folder: str) -> None:
    set_outputs({"verdict": verdict(report).lower(), "report-dir": folder})
    append_summary(markdown_blocks(report, lang))
    emit(sys.stdout, closing_lines(report, lang, folder))


def closing_lines(report: Report, lang: str, folder: str) -> list[str]:
    lines = console_lines(report, lang)
    if on_github():  # a step shows ten errors, and the runner adds one of its own
        level = "error" if report.broken else "notice"
        lines.append(annotation(level, f"{verdict(report)}: {say(headline(report), lang)}"))
        lines += [
            annotation("error", say(why_broken(finding), lang)) for finding in report.broken[1:9]
        ]
    return [*lines, log_line(f"{verdict(report)}: {os.path.join(folder, 'report.html')}")]


def announce_error(error: InputError, lang: str) -> None:
    lines = error_lines(error, lang)
    set_outputs({"verdict": "error", "report-dir": ""})
    append_summary(
        [md_line("##", "⚠️ ", say(NO_VERDICT, lang)), md_block(shorten("\n".join(lines), 15_000))]
    )
    if on_github():
        lines.append(
            annotation(
                "error", f"{say(NO_VERDICT, lang)}. {' '.join(line.strip() for line in lines[:3])}"
            )
        )
    emit(sys.stderr, lines)


def main(
    argv: Sequence[str] | None = None, now: float | None = None, leave: Callable[[int], int] = int
) -> int:
    """Run the gate and return its exit code.

    `now` (seconds since 1970) stands in for the clock. `leave` is given a verdict's code before the report is freed.
    """
    argv = sys.argv[1:] if argv is None else argv
    lang, clock = language_of(argv), time.gmtime(now)
    try:
        options = parse_options("eval-report", ABOUT, OPTIONS, argv, lang)
        if options.out_dir and os.path.lexists(options.out_dir):
            raise InputError(DIR_EXISTS(), Where(options.out_dir))
        report = build_report(options, time.strftime("%Y-%m-%d", clock))
        folder = options.out_dir or default_folder(report.candidate.name, clock)
        write_reports(report, lang, folder)
    except (
        Exception,
        KeyboardInterrupt,
    ) as error:  # uncaught, these would exit 1, which means BLOCKED
        problem = explain(
            error.with_traceback(None)
        )  # the traceback holds the inputs, and memory may be short
    else:
        with suppress(Exception, KeyboardInterrupt):  # the report is whole, so its verdict stands
            announce(report, lang, folder)
        return leave(1 if report.broken else 0)
    with suppress(Exception, KeyboardInterrupt):
        announce_error(problem, lang)
    return 2


def command() -> None:
    """The entry point of a process of our own."""
    gc.disable()  # the records hold no cycles, and looking for some would double the time of a large run
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(
        main(leave=os._exit)
    )  # all is written and flushed by then; freeing each record would only take time


if __name__ == "__main__":
    command()
