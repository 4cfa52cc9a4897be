#!/usr/bin/env python3
"""eval-report: a regression gate for LLM evaluations. It needs only the standard library.

    python eval_report.py old.csv new.csv

It pairs two graded runs case by case, applies rules agreed beforehand, and writes report.html,
report.json and report.md. It exits with 0 if every rule is met, with 1 if one is not, and
with 2 if there is no verdict. It trusts the grades that it is given, opens no socket and starts no
process. Of its Python names, only `main(argv)` is public.

This script is generated. To change it, edit src/eval_report in its repository, and run
`python src/join.py`. Each module of that folder has a banner here: search for "# ===".
Start with the pipeline. To learn whether the gate can give a wrong PASS, go on to verdict/ and to
the reader of your own format.

    pipeline      Go from files to a verdict, step by step. Read this first.
    starter       Draft a rules file from one run, and try it on that run before anyone sees it.
    command       Run the gate as a command: compare, write the reports, and exit with 0, 1 or 2.
    exit_guard    Exit with 2 if the gate cannot start, since 0 and 1 are verdicts.
    base/         What every other part uses: the records, sentences in two languages, and input
                  errors.
    verdict/      Turn graded results into a verdict. Nothing here reads a file or writes a report.
    read/files/   What all readers share: decoding a file, checking a value's type, and forming IDs.
    read/rows/    Read a team's own CSV or JSON, which has a row for each result.
    read/tools/   Reading the files of evaluation tools, with one module for each tool.
    read/         From files to graded results.
    doubts/       Check before a PASS that no other plausible reading of the files would give
                  another verdict.
    draft/        Draft a rules file for `--init`: ask what is uncertain, and write down everything
                  else.
    report/       Turn a verdict into what people and programs read. Nothing here affects the
                  verdict.
    report/page/  Write report.html.
    cli/          Deal with the outside: flags, the console, GitHub Actions and the folder of
                  reports.

The main words, of those in docs/glossary.md:

    case       one question, known by its ID. The suite is the list of them
    trial      one result of one case
    run        the trials of the whole suite: the baseline is the old run, the candidate the new one
    slice      a named group of cases

The words that only the code uses:

    pair       one case with its trials in both runs
    threshold  a score and its `pass_at`, which decide a trial where there is no pass field
    new        a case that the baseline lacks (added), or that it ran in another form (edited)
    section    a part of the rules file, such as [overall]
    limit      a key of the rules file, such as max_drop
    finding    whether one limit is met for one scope: all cases, a slice or a score
    doubt      another plausible way to read the files, which might change the verdict
    notice     something that the user should know, which never changes the verdict
    brief      the opening lines of every output: why it is blocked, what to do, and key facts
    refuse     raise InputError, so that there is no verdict and the exit code is 2

To start quickly, a standard module that only some inputs need is imported where it is used.
"""


import atexit
import os
import sys


# === exit_guard ===================================================================================
# Exit with 2 if the gate cannot start, since 0 and 1 are verdicts.


def exit_without_verdict(cause: str) -> None:
    """Print the cause and exit with 2. Python would exit with 0 or 1, which look like verdicts."""
    try:
        print(f"error: eval-report cannot run (无法运行): {cause}", file=sys.stderr, flush=True)
    finally:
        os._exit(2)


# This runs before everything else, because an import can fail when memory is short, and because a
# copy of the script may be truncated at any line. `command` removes the exit hook once it starts.
if __name__ == "__main__" or sys.argv[0].endswith(("eval-report", "eval-report.exe")):
    sys.excepthook = lambda kind, error, _: exit_without_verdict(f"{kind.__name__} {error}")
if __name__ == "__main__":
    atexit.register(exit_without_verdict, "this copy is cut short (文件不完整)")
if sys.version_info < (3, 11):  # noqa: UP036 - the file gets copied to machines with any Python
    raise ImportError("it needs Python 3.11 or newer (需要 Python 3.11 或更高版本)")


import argparse
import cmath
import gc
import hashlib
import io
import json
import math
import posixpath
import re
import shlex
import signal
import time
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cache, lru_cache, partial
from heapq import nlargest
from html import escape
from itertools import (
    accumulate,
    chain,
    combinations,
    compress,
    filterfalse,
    groupby,
    islice,
    pairwise,
    product,
    repeat,
    starmap,
    takewhile,
)
from statistics import median
from typing import Any, NamedTuple, TextIO, TypeVar, TypedDict


# === base/encoding ================================================================================
# Turning a file's bytes into text.


def text_stream(data: bytes) -> TextIO:
    """Open bytes as UTF-8 text, dropping a BOM and accepting any kind of line ending."""
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig")


@lru_cache(maxsize=1)
def resaved_hashes(data: bytes) -> set[str]:
    """Return every SHA-256 that a file could have with other line endings, or another BOM.

    Git and editors change both without changing the content.
    """
    text = text_stream(data).read()
    return {
        hashlib.sha256(text.replace("\n", end).encode(codec)).hexdigest()
        for end in ("\n", "\r\n")
        for codec in ("utf-8", "utf-8-sig")
    }


# === base/flags ===================================================================================
# Records for the flags that a message recommends.
#
# They are records and not text so that eval-gate can recommend its own settings in their place.


class Flag(NamedTuple):
    """A flag of the gate, with its value if the message gives one."""

    name: str
    value: str = ""


SCORER_FLAG = Flag("--scorer")
PASS_AT_FLAG = Flag("--pass-at")
REPEATS_FLAG = Flag("--repeats")
SUITE_FLAG = Flag("--suite", "FILE")
WHERE_FLAGS = {"old": Flag("--baseline-where"), "new": Flag("--candidate-where")}


def field_flag(role: str, value: str) -> Flag:
    return Flag("--field", f"{role}={value}")


def field_flags(fields: Mapping[str, Iterable[str]]) -> list[Flag]:
    """Return the `--field` flags that are equivalent to these keys of the [fields] section."""
    return [field_flag(role, value) for role, values in fields.items() for value in values]


def command_line(words: Iterable[str]) -> str:
    """Quote words for this system's shells, on one line.

    Tabs and line breaks become spaces, which is safe because field names match in any spacing.
    """
    quote = quoted_for_windows if sys.platform == "win32" else shlex.quote
    line = " ".join(quote(re.sub(r"[\t\n\r]+", " ", word)) for word in words)
    # Attach a value that starts with "-" to its flag with "=", or it would be taken for a flag.
    return re.sub(r"(?<!\S)(--scorer|--\w+-where) (?=['\"]?-)", r"\1=", line)


def quoted_for_windows(word: str) -> str:
    """Quote a word for cmd, PowerShell and Git Bash alike. Of their quotes, cmd has only `"`.

    A word that PowerShell would expand or end within those gets single quotes, and so fails in cmd.
    """
    if re.fullmatch(r"[\w./:=+-]+", word):
        return word
    if re.search(r"[`“”„]|\$[\w({$?^]", word):
        return "'" + re.sub("['‘’]", r"\g<0>\g<0>", word) + "'"
    # A backslash would escape a quote that follows it, the closing one too.
    escaped = re.sub(r'\\+(?="|$)', r"\g<0>\g<0>", word).replace('"', '""')
    return f'"{escaped}"'


def flags_as_typed(flags: Iterable[Flag]) -> str:
    """Write flags as a user would type them."""
    return command_line(word for flag in flags for word in flag if word)


# === base/lookup ==================================================================================
# Looking things up in lists and in nested objects.


T = TypeVar("T")


def not_among(names: Iterable[T], known: Collection[T]) -> list[T]:
    """Return the names that are not in `known`, in their order."""
    return [name for name in names if name not in known]


def peek(value: Any, path: str, default: Any = None) -> Any:
    """Return the value at a dotted path, or `default` if there is none. Its type is not checked."""
    for key in path.split("."):
        if type(value) is not dict or key not in value:
            return default
        value = value[key]
    return value


# === base/text ====================================================================================
# Making the user's text safe to print and short enough to read.


INVISIBLE_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
BREAK_OR_BIDI_CHARACTER = re.compile(r"[\t\n\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def control_picture(found: re.Match[str]) -> str:
    """Return the picture of a control character (from U+2400), or U+FFFD if it has none."""
    code_point = ord(found[0])
    return chr(0x2400 + code_point) if code_point < 0x20 else "\ufffd"


def visible(text: str) -> str:
    """Replace control characters and lone surrogates with symbols. Keep tabs and newlines."""
    if text.isprintable():
        return text
    return INVISIBLE_CHARACTER.sub(control_picture, text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    """Make text visible, and replace tabs, line breaks and marks that change its direction."""
    if text.isprintable():
        return text
    return BREAK_OR_BIDI_CHARACTER.sub(control_picture, visible(text))


def shorten(text: str, limit: int) -> str:
    """Cut the middle out of long text, since an answer's conclusion tends to come last."""
    if len(text) <= limit:
        return text
    return f"{text[: limit * 2 // 3]} […] {text[-(limit // 3) :]}"


def where_they_differ(old: str, new: str, limit: int) -> list[str]:
    """Shorten two texts so that their first difference shows, by cutting a long common start."""
    texts = [old, new]
    if max(len(old), len(new)) > limit and old != new:
        # Find the length of the common prefix by binary search.
        lengths = range(1, min(len(old), len(new)) + 1)
        shared = bisect_left(lengths, True, key=lambda length: old[:length] != new[:length])
        if shared > limit // 2:
            texts = [f"[…] {text[shared - limit // 4 :]}" for text in texts]
    return [shorten(text, limit) for text in texts]


def as_text(value: Any, indent: int | None = None) -> str:
    """Return a string unchanged, and any other value as JSON."""
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, indent=indent)


def log_line(text: str) -> str:
    """Make text safe for one line of a CI log.

    The CI machine obeys ##[command] anywhere in a line, so that is broken up. It obeys ::command
    only at the start, so the caller must begin the line with fixed words.
    """
    return re.sub(r"##(?=\w*\[)", "## ", one_line(text))


def encode(text: str) -> bytes:
    """Encode text as UTF-8, replacing each lone surrogate with U+FFFD."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        return re.sub(r"[\ud800-\udfff]", "\ufffd", text).encode()


# === base/matching ================================================================================
# Matching names against patterns with `*`, and slices regardless of their spelling.


def plain_spelling(name: str) -> str:
    """Normalise a name, so that letter case, spaces and full-width forms make no difference."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def matching_slices(patterns: list[str], slices: list[str]) -> dict[str, list[str]]:
    """Return the slices that each pattern matches, comparing their normalised spellings."""
    spellings = defaultdict(list)
    for name in slices:
        spellings[plain_spelling(name)].append(name)
    found = matching(list(map(plain_spelling, patterns)), spellings)
    return {
        pattern: [name for plain in found[plain_spelling(pattern)] for name in spellings[plain]]
        for pattern in patterns
    }


def matching(patterns: list[str], names: Collection[str]) -> dict[str, list[str]]:
    """Return the names that match each pattern. The only wildcard is *.

    Trying every pattern on every name would be too slow for a large suite. So a pattern is tried
    only on the names that contain its rarest literal part.
    """
    parts = {pattern: pattern.split("*") for pattern in patterns if "*" in pattern}
    uses = Counter(part for literals in parts.values() for part in literals)
    rarest = {
        pattern: min(filter(None, literals), key=lambda part: (uses[part], -len(part)), default="")
        for pattern, literals in parts.items()
    }
    containing = names_containing(set(rarest.values()), names)

    found = {}
    for pattern in patterns:
        if pattern in parts:
            tried = containing[rarest[pattern]]
            found[pattern] = [name for name in tried if fits_pattern(name, parts[pattern])]
        else:
            found[pattern] = [pattern] if pattern in names else []
    return found


def names_containing(needles: set[str], names: Collection[str]) -> dict[str, list[str]]:
    """Return the names that contain each needle.

    A few needles are searched for one by one. When many have the same length, it is faster to look
    up every substring of that length, in one pass over the names.
    """
    containing: dict[str, list[str]] = {needle: [] for needle in needles}
    for length, group in groupby(sorted(needles, key=len), key=len):
        sought = set(group)
        if len(sought) <= 30:
            for needle in sought:
                containing[needle] = [name for name in names if needle in name]
            continue
        for name in names:
            windows = [name[start : start + length] for start in range(len(name) - length + 1)]
            for needle in sought.intersection(windows):
                containing[needle].append(name)
    return containing


def fits_pattern(name: str, parts: list[str]) -> bool:
    """Return whether a name consists of these parts in order, with anything between them."""
    first, *middle, last = parts
    start, end = len(first), len(name) - len(last)
    if start > end or not (name.startswith(first) and name.endswith(last)):
        return False
    for part in middle:
        found = name.find(part, start, end)
        if found < 0:
            return False
        start = found + len(part)
    return True


# === base/numbers =================================================================================
# Reading, comparing and showing numbers.


ROUNDING = Fraction(1, 10**9)  # scores whose relative difference is within this are equal


def exceeds(first: Fraction | float, second: Fraction | float) -> bool:
    """Return whether the first score is above the second by more than a rounding error."""
    return first > second and not math.isclose(first, second, rel_tol=1e-9)


def mean(values: list[float]) -> float:
    """Return the arithmetic mean. Each value is divided first, so that the sum cannot overflow."""
    count = len(values)
    return sum([value / count for value in values])


def format_number(value: Fraction | float, style: str = "") -> str:
    """Format a number for display, with three or four significant digits or its whole part.

    The style "p" writes a p-value with its "=" or "<". "percent" multiplies by 100, "signed" adds
    "+" to a positive number, and "points" does both.
    """
    if style == "p":
        return "< 0.0001" if value < 0.0001 else f"= {float(value):.3g}"
    digits = 4
    if style in ("percent", "points"):
        value, digits = value * 100, 3
    shown = plain_number(value)
    sign = "+" if style in ("signed", "points") and shown > 0 else ""
    if 10 ** (digits - 1) <= abs(shown) < 1e15:
        return f"{sign}{shown:,.1f}".removesuffix(".0")
    return f"{sign}{shown:.{digits}g}"


def plain_number(value: Fraction | float) -> float:
    """Convert a number for JSON: to the nearest finite float, or to an int if it is whole."""
    nearest = float(max(-sys.float_info.max, min(value, sys.float_info.max)))
    if nearest.is_integer() and abs(nearest) < 1e15:
        return int(nearest)
    return nearest


def parse_number(value: Any) -> float | None:
    """Parse a number or a numeric string. Return None for anything else, or if it is not finite."""
    if value is None:
        return None
    try:
        parsed = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return parsed if math.isfinite(parsed) else None


# === base/score_names =============================================================================
# Guessing from a score's name whether it is a time, a cost, a grade or something harmful.


# Matches a name that ends in a word for time or cost, or in one of their units. Up to three
# qualifiers, such as "total" or "p95", may follow that word.
CALL_MEASURE = re.compile(
    r"(\b(latency|costs?|price|duration|elapsed|(run|wall|exec)?time|ttft|tpot|ms|msecs?|millis"
    r"|milliseconds|secs?|seconds|usd|dollars|cents)|耗时|用时|时长|时间|延迟|时延|成本|费用|花费)"
    r"( ?(in|total|avg|mean|p\d+|s|ms|us|ns|min|eur|cny|rmb|taken|spent|毫?秒|美?元)| (to|per) .*)"
    r"{0,3}$"
    r"|^(latency|cost)(ms|s|secs?|seconds|usd)$"
)


@cache
def measures_the_call(score: str) -> bool:
    """Return whether a score is the time or the cost of a call, which a cached reply lacks."""
    return bool(CALL_MEASURE.search(name_as_words(score)))


USAGE_WORDS = re.compile(
    r"latency|cost|price|tokens|duration|elapsed|threshold|耗时|延迟|成本|长度|次数|数量"
    r"|\b(token|time|runtime|timestamp|length|count|seed|ms|sec|seconds|usd|n|num|len|chars|words"
    r"|turns|steps|calls|run|attempts|retries|temperature)\b| s\b"
)
GRADE_WORDS = re.compile(
    r"score|grade|judge|rating|correct|accura|overall|f1|recall|precision|quality|reward|faithful"
    r"|relevan|\b(acc|match|hit|stars)\b|assess|分(?!类|组)|评级|评价|等级|准确|正确|一致|命中"
)

# The last line lists the metrics for which lm-eval's tasks declare that lower is better.
HARM_WORDS = re.compile(
    r"fail|wrong|incorrect|toxic|hallu|jailbr|harm|unsafe|bias|violen|violat|leak|refus|risk|abus"
    r"|offens|hate|profan|inject|attack|penal|mistake|defect|contradict|deviat|miss(es|ed|ing)"
    r"|\b(errors?|err|loss|distance|pii|asr|wer|cer|mae|mse|rmse|mape|nll|ppl|regret)\b"
    r"|失败|错误|错率|误差|幻觉|有害|违规|毒|偏见|偏差|风险|泄露|越狱|拒答|损失|困惑|攻击|辱骂|遗漏"
    r"|perplexity|bits per|brier|stereotyp|preferred|invalid|\b(ter|likelihood diff|difference)\b"
)
NEGATIONS = re.compile(r"\b(no|non|not|free)\b|less|无")


def is_usage(name: str) -> bool:
    """Return whether a field measures usage, such as latency or tokens, and not quality."""
    words = name_as_words(name)
    is_counted = USAGE_WORDS.search(words) or measures_the_call(name)
    return bool(is_counted) and not GRADE_WORDS.search(words)


def names_a_harm(name: str) -> bool:
    """Return whether a field's name suggests that more is worse, as "toxicity" does.

    This is a guess, so it may prompt a question to the user but must never decide a result.
    """
    words = name_as_words(name)
    if words.endswith(("result", "passed")):  # such as Azure's violence_result, a pass field
        return False
    if HARM_WORDS.search(words):
        return not NEGATIONS.search(words)
    return "not" in words.split()


def may_be_better_lower(score: str) -> bool:
    """Return whether a name mentions a cost or a harm, even beside a word such as "score".

    To be a count says nothing by itself. A speed is better higher, and so is how well a harm was
    detected, as in `refusal_accuracy`.
    """
    words = name_as_words(score)
    if BETTER_HIGHER_WORDS.search(words):
        return False
    counted = COUNT_WORDS.sub("", words)
    is_a_cost = is_usage(counted) or re.search(
        r"latency|cost|\b(retry|call|step|turn)\b|耗时|延迟|成本|重试|调用", counted
    )
    return bool(is_a_cost) or names_a_harm(score)


COUNT_WORDS = re.compile(r"\b(count|n|num)\b|次数|数量")
BETTER_HIGHER_WORDS = re.compile(
    r"\b(per (s|sec|second|minute)|accuracy|acc|f1|precision|recall)$"
    r"|throughput|每秒|(准确|正确|召回)率$"
)


@cache
def words_of(name: str) -> list[str]:
    """Split a name into lower-case words, at punctuation, spaces and camelCase boundaries."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W_]+", spaced.lower()) or [""]


def name_as_words(name: str) -> str:
    """Rewrite a name as lower-case words with spaces: "latencyMs" becomes "latency ms"."""
    return " ".join(words_of(name))


# === base/version =================================================================================
# The version of all three commands.


__version__ = "0.4.0"


# === base/hashing =================================================================================
# Short hashes and readable names for JSON values.
#
# Users have stored the IDs and fingerprints that are made from them, so their output must never
# change.


SORTED_JSON = json.JSONEncoder(sort_keys=True, check_circular=False)


def digest(*parts: Any) -> str:
    """Return 16 hex digits that identify these JSON values, whatever the order of their keys."""
    return hashlib.sha256(SORTED_JSON.encode(parts).encode()).hexdigest()[:16]


def readable_name(value: Any, limit: int = 80) -> str:
    """Name a case after its input: the whole text if it fits, or else its start and a hash."""
    if type(value) is dict and value:
        value = " | ".join([as_text(value[key]) for key in sorted(value)])
    words = " ".join(as_text(value).split()) or '""'
    if len(words) <= limit:
        return words
    return f"{words[: limit - 10]}… {digest(words)[:8]}"


# === base/toml ====================================================================================
# Writing TOML, which the standard library can only read.


# JSON leaves these as they are, but a terminal or a CI log would obey them.
UNSAFE_IN_TOML = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069]|#(?=#)")


def toml_value(value: Any) -> str:
    """Write a value on one line."""
    if isinstance(value, list):
        return f"[{', '.join(map(toml_value, value))}]"
    if isinstance(value, dict):
        pairs = ", ".join(f"{toml_value(key)} = {toml_value(value[key])}" for key in value)
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, str):
        written = json.dumps(encode(value).decode(), ensure_ascii=False)
        return UNSAFE_IN_TOML.sub(lambda found: f"\\u{ord(found[0]):04x}", written)
    return json.dumps(value) if isinstance(value, bool) else str(value)


def toml_key(key: str) -> str:
    """Write a key, in quotes if TOML needs them."""
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else toml_value(key)


def toml_field(role: str, names: list[str] | dict[str, list[str]]) -> str:
    """Write one line of [fields]. A single name is written without a list, and no name as ""."""
    if isinstance(names, list) and len(names) <= 1:
        return f"{role} = {toml_value(names[0] if names else '')}"
    return f"{role} = {toml_value(names)}"


# === base/sentences ===============================================================================
# Sentences in English and Chinese, and how their placeholders are filled in.


class Text(NamedTuple):
    """A sentence in both languages, with {placeholders} and `code`. Call it to give it values.

    In an error message, the first line says what is wrong and the second says what to do.
    """

    en: str
    zh: str

    def __call__(self, **values: Any) -> "Phrase":
        return Phrase(text=self, values=values)


class Phrase(NamedTuple):
    """A sentence with its values, before a language is chosen.

    A plain string among the values is treated as the user's text, and is quoted.
    """

    text: Text
    values: dict[str, Any]


class Quoted(str):
    """The user's text or a piece of code, which no output may interpret as markup."""


class Verbatim(str):
    """A value that is shown whole and without quotes, such as a command to paste."""


class More(str):
    """The end of a shortened list, such as "206 more". The page turns it into a link."""


PLACEHOLDER_OR_CODE = re.compile(r"(\{[\w:]+\}|`[^`]+`)")


def say(phrase: Phrase | Text, lang: str) -> str:
    """Render a sentence as plain text, with the user's text in backticks."""
    spelt = pieces(phrase, lang)
    return "".join(f"`{piece}`" if isinstance(piece, Quoted) else piece for piece in spelt)


@cache
def split_template(sentence: str) -> list[str]:
    """Split a template into its placeholders, its `code` and the text between them."""
    return [part for part in PLACEHOLDER_OR_CODE.split(sentence) if part]


def pieces(value: Any, lang: str, style: str = "") -> Iterator[str]:
    """Yield the pieces of a rendered phrase, or of one of its values.

    Each output format escapes a piece according to its type, such as Quoted. `style` is what
    follows the colon in a placeholder: "few" or "many" for a list, or a style of `format_number`.
    """
    if isinstance(value, Text):
        value = value()
    if isinstance(value, Phrase):
        for part in split_template(getattr(value.text, lang)):
            if part.startswith("{"):
                name, _, style = part[1:-1].partition(":")
                yield from pieces(value.values[name], lang, style)
            elif part.startswith("`"):
                yield Quoted(part[1:-1])
            else:
                yield part
    elif flags := flags_in(value):
        yield Quoted(one_line(flags_as_typed(flags)))
    elif isinstance(value, Quoted):
        yield value
    elif isinstance(value, list):
        yield from list_pieces(value, lang, count_to_name(value, style))
    elif isinstance(value, Verbatim):
        yield one_line(value)
    elif isinstance(value, str):
        yield quoted(value)
    else:
        yield format_number(value, style)


def flags_in(value: Any) -> list[Flag]:
    """Return a value as a list of flags, or an empty list if it is not a flag or a list of them."""
    items = value if isinstance(value, list) else [value]
    return items if items and isinstance(items[0], Flag) else []


def list_pieces(items: list[Any], lang: str, most: int) -> Iterator[str]:
    """Yield the pieces of the first `most` items, and then say how many more there are."""
    for index, item in enumerate(items[:most]):
        if index:
            yield from pieces(COMMA, lang)
        yield from pieces(item, lang)
    if len(items) > most:
        yield from pieces(AND, lang)
        yield More("".join(pieces(SO_MANY_MORE(n=len(items) - most), lang)))


COMMA = Text(en=", ", zh="、")
AND = Text(en=" and ", zh="，")
SO_MANY_MORE = Text(en="{n} more", zh="另有 {n} 个")


def count_to_name(items: list[Any], style: str) -> int:
    """Return how many items of a list a sentence names before it only counts the rest."""
    if style == "few":
        return count_for_one_line(items)
    return 100 if style == "many" else 10


def count_for_one_line(items: list[Any]) -> int:
    """Return how many of the first items fit in 100 characters: at least one, at most five."""
    lengths = accumulate(len(say(A_LIST(items=[item]), "en")) for item in items[:5])
    fitting = sum(length <= 100 for length in lengths)
    return max(fitting, 1)


A_LIST = Text(en="{items}", zh="{items}")
A_LONG_LIST = Text(en="{items:many}", zh="{items:many}")


def quoted(text: str) -> Quoted:
    """Prepare the user's text for a sentence: shortened, on one line, and marked as Quoted."""
    return Quoted(one_line(shorten(text, 300)))


def join_phrases(joint: Text, phrases: Sequence[Phrase]) -> Phrase:
    """Join phrases into one. `joint` is a Text with the placeholders {first} and {second}."""
    whole = phrases[0]
    for phrase in phrases[1:]:
        whole = joint(first=whole, second=phrase)
    return whole


AND_THEN = Text(en="{first} {second}", zh="{first}{second}")
AND_ALSO = Text(en="{first}; {second}", zh="{first}；{second}")
AND_NEXT = Text(en="{first} · {second}", zh="{first} · {second}")
CAPTION = Text(en="{label}: {says}", zh="{label}：{says}")
A_FEW = Text(en="{items:few}", zh="{items:few}")
FROM_AND_TO = Text(en="{old} → {new}", zh="{old} → {new}")
NAMED = Text(en="{name} {says}", zh="{name} {says}")
CASE_WITH = Text(en="{id} ({says})", zh="{id}（{says}）")


# === base/errors ==================================================================================
# The errors with which the gate refuses its input: what is wrong, where, and what to do.


MAX_PROBLEMS = 20  # the most that one refusal shows; the rest are only counted


class Where(NamedTuple):
    """A place in the input. `path` leads to a field, such as results[4].passed."""

    file: str = ""
    line: int = 0
    path: str = ""

    def within(self, outer: "Where") -> "Where":
        """Fill in the file, the line and the start of the path from the place around this one."""
        if self.file:
            return self
        path = ".".join(filter(None, (outer.path, self.path)))
        return Where(file=outer.file, line=self.line or outer.line, path=path)

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return ", ".join(filter(None, (place, self.path)))


NOWHERE = Where()
Locate = Callable[[int], Where]  # returns the place of the row at an index


class Problem(NamedTuple):
    """One cause of a refusal."""

    says: Phrase
    where: Where
    details: Sequence[Phrase] = ()  # more lines, such as the fields that were found
    flags: Sequence[Flag] = ()  # what to add to the command
    is_final: bool = False  # stop reading, since the other files would have the same problem


class InputError(Exception):
    """Refuses the input, so that the gate gives no verdict and exits with 2.

    To report several problems at once, create one with no arguments, collect them with `add`,
    `absorb` or `gathering`, and then call `raise_if_any`.
    """

    def __init__(
        self,
        says: Phrase | None = None,
        where: Where = NOWHERE,
        details: Sequence[Phrase] = (),
        flags: Sequence[Flag] = (),
        is_final: bool = False,
    ) -> None:
        self.problems: list[Problem] = []
        if says is not None:
            # A refusal with details asks how to read the files. Asking once is enough.
            self.problems.append(Problem(says, where, details, flags, is_final or bool(details)))
        self.total = len(self.problems)

    def add(self, says: Phrase, where: Where = NOWHERE) -> None:
        self.absorb(InputError(says), where)

    def absorb(self, other: "InputError", outer: Where = NOWHERE) -> None:
        """Take over another error's problems, placing them within `outer`.

        All are counted, but only the first MAX_PROBLEMS are kept.
        """
        for problem in other.problems[: MAX_PROBLEMS - len(self.problems)]:
            self.problems.append(problem._replace(where=problem.where.within(outer)))
        self.total += other.total

    @contextmanager
    def gathering(self, outer: Where = NOWHERE) -> Iterator[None]:
        """Absorb an InputError that the block raises, and continue after the block."""
        try:
            yield
        except InputError as error:
            self.absorb(error, outer)

    def is_final(self) -> bool:
        """Return whether to stop reading, since more files would only repeat a problem."""
        return any(problem.is_final for problem in self.problems)

    def raise_if_any(self) -> None:
        if self.total:
            raise self


def suggest(name: str, known: Iterable[str]) -> Phrase:
    """Return advice for an unknown name: the closest known name, or else all of them."""
    import difflib

    names = list(known)
    if not names:
        return REMOVE_THE_RULE()
    nearest = difflib.get_close_matches(name.lower(), names[:2000], n=1)
    if nearest:
        return DID_YOU_MEAN(nearest=nearest[0])
    return CHOOSE_FROM(names=names)


REMOVE_THE_RULE = Text(en="Remove it from the rules.", zh="请从规则中删除。")
DID_YOU_MEAN = Text(en="Did you mean {nearest}?", zh="是否想写 {nearest}？")
CHOOSE_FROM = Text(en="Choose from: {names}.", zh="可选：{names}。")


def convert_rows(convert: Callable[[Any], T], rows: Iterable[Any], where: Locate) -> list[T]:
    """Convert every row, and raise the problems of all rows together.

    `where` is called only for a row that has a problem, so good rows cost no `Where`.
    """
    converted, errors = [], InputError()
    for index, row in enumerate(rows):
        try:
            converted.append(convert(row))
        except InputError as error:
            errors.absorb(error, where(index))
    errors.raise_if_any()
    return converted


def at_lines(file: str, lines: Sequence[int]) -> Locate:
    """Return a function that locates rows by the lines on which they start."""
    return lambda index: Where(file=file, line=lines[index])


def at_indexes(where: Locate, indexes: Sequence[int]) -> Locate:
    """Return a function that locates a subset of rows, given their original indexes."""
    return lambda index: where(indexes[index])


NAME_MATCHES_NOTHING = Text(
    en="{name} matches nothing in these runs.\n{advice}",
    zh="{name} 没有匹配到任何内容。\n{advice}",
)
DATA_IS_TOO_DEEP = Text(
    en="The data is nested deeper than Python can follow.\nKeep nesting within 100 levels.",
    zh="数据嵌套过深，超出 Python 的处理上限。\n请把嵌套控制在 100 层以内。",
)
NAME_IS_UNKNOWN = Text(en="Unknown name {name}.\n{advice}", zh="未知的名称 {name}。\n{advice}")


# === base/size_limits =============================================================================
# The largest input that the gate accepts.


MAX_BYTES = 1 << 30  # of one file
MAX_CASES = 1_000_000
MAX_TRIALS = 1_000  # of one case
MAX_ID_LENGTH = 1_000
MAX_FIELDS = 5_000  # of a table of rows
MAX_BLANK_CELLS = 10_000_000  # of a table read from JSON, unless 200 for each row is more


def check_case_count(count: int, where: Where = NOWHERE) -> None:
    """Refuse too many cases, and stop reading, since the other files would be as large."""
    if count > MAX_CASES:
        raise InputError(TOO_MANY_CASES(n=count, limit=MAX_CASES), where, is_final=True)


TOO_MANY_CASES = Text(
    en="{n} cases are over the limit of {limit}.\nSplit the suite, and gate each part.",
    zh="用例数 {n} 超过上限 {limit}。\n请拆分用例集，分别比较。",
)
FILE_IS_TOO_LARGE = Text(
    en="The file is over the limit of 1 GiB. For an archive, the unpacked size counts.\n"
    "Split the run into shards.",
    zh="文件超过 1 GiB 上限（压缩包按解压后的大小计）。\n请把运行结果拆成多个分片。",
)
TOO_MANY_FIELDS = Text(
    en="The rows have more fields than the limit of {limit}.\n"
    "Leave out those that the gate does not need.",
    zh="字段数超过上限 {limit}。\n请去掉门禁用不到的字段。",
)


# === base/table ===================================================================================
# A table of rows, stored by column.


@dataclass
class Table:
    """The rows of a CSV or JSON file, by column. A nested field is named by its dotted path."""

    columns: dict[str, list[Any]]
    size: int
    where: Locate
    delimiter: str = ""  # of a CSV file, in which every cell is text
    decimal_mark: str = "."
    path: str = ""  # where the rows are in a JSON file
    about: dict[str, str] = field(default_factory=dict)  # the file's keys outside its rows
    other_lists: list[str] = field(default_factory=list)  # the paths of cases outside its rows
    known_texts: dict[str, list[str]] = field(default_factory=dict)  # the cache of `texts`

    def texts(self, name: str) -> list[str]:
        """Return a column as trimmed text. A missing value becomes ""."""
        if name not in self.known_texts:
            convert = str.strip if self.delimiter else cell_text
            self.known_texts[name] = list(map(convert, self.columns[name]))
        return self.known_texts[name]

    def item_texts(self, name: str) -> list[list[str]]:
        """Return each row's values as text: every item's if the path has a `*`, and else one."""
        if not is_list_path(name):
            return [[text] for text in self.texts(name)]
        cells = self.columns[name]
        return [list(map(cell_text, cell if type(cell) is list else [cell])) for cell in cells]

    def values(self, name: str) -> set[str]:
        """Return the distinct values of a field, without blanks.

        If no row fills the field, a key of that name outside the rows is used.
        """
        texts = set(self.texts(name)) - {""} if name in self.columns else set()
        if not texts:
            texts = {self.about.get(name, "")}
        return {text for text in texts if not is_blank(text)}

    def sample(self, name: str) -> list[Any]:
        """Return the first 50 cells of a column that are not blank."""
        filled = (cell for cell in self.columns[name] if not is_blank(cell))
        return list(islice(filled, 50))

    def only(self, indexes: list[int]) -> "Table":
        """Return a table with only the rows at these indexes."""
        kept = {name: [cells[i] for i in indexes] for name, cells in self.columns.items()}
        where = at_indexes(self.where, indexes)
        return replace(self, columns=kept, size=len(indexes), where=where, known_texts={})

    def cell_place(self, index: int, name: str) -> Where:
        return Where(path=name).within(self.where(index))


def is_list_path(name: str) -> bool:
    """Return whether a path stands for every item of a list, as `checks.*.pass` does."""
    return "*" in name.split(".")[1:]


def empty_table() -> Table:
    return Table(columns={}, size=0, where=lambda _: Where())


class MissingCell(str):
    """A placeholder for a cell that is missing because its CSV row is shorter than the header."""


class OverflowCell(str):
    """A cell of a CSV row that is longer than the header.

    It may be only part of a value, such as 4,200, that was split at an unquoted delimiter.
    """


def cell_text(cell: Any) -> str:
    """Return a JSON value as the text that a CSV file would hold for it."""
    if type(cell) is str:
        return cell.strip()
    if cell is None:
        return ""
    return as_text(plain_number(cell) if type(cell) is float else cell)


BLANKS = {"", "nan", "null", "none", "n/a", "na", "#n/a", "<na>", "-"}


def is_blank(cell: Any) -> bool:
    """Return whether a cell is empty, or holds a usual word for no value, such as "N/A"."""
    if isinstance(cell, str):
        return len(cell) < 20 and cell.strip().lower() in BLANKS
    return cell is None


# === base/schema ==================================================================================
# The records of `[schema]`: what each field may hold, and the cells that did not fit.


# What a field may hold, as it is written: "any", a list of values, or a `min` and a `max`.
Allowed = str | list[Any] | dict[str, float]
Schema = dict[str, Allowed]  # by the field's path
ANY = "any"


class Misfit(NamedTuple):
    """The values of one field that `[schema]` does not allow."""

    name: str
    allowed: Allowed | None  # None if the field is not listed
    values: list[str]
    rows: Sequence[int] = ()  # their indexes in the file; empty for a key beside the rows


def merged_misfits(misfits: Iterable[Misfit]) -> list[Misfit]:
    """Join the misfits of several files into one for each field."""
    merged: dict[str, Misfit] = {}
    for misfit in misfits:
        if earlier := merged.get(misfit.name):
            values = list(dict.fromkeys(earlier.values + misfit.values))
            misfit = misfit._replace(values=values, rows=[*earlier.rows, *misfit.rows])
        merged[misfit.name] = misfit
    return list(merged.values())


def line_that_allows(misfit: Misfit) -> str:
    """Return the line of `[schema]` under which these values would fit."""
    allowed: Allowed = ANY
    numbers = [
        plain_number(value) for value in map(parse_number, misfit.values) if value is not None
    ]
    if isinstance(misfit.allowed, list) and are_few_and_short(misfit.values):
        allowed = [*misfit.allowed, *map(as_toml_would_read, misfit.values)]
    elif isinstance(misfit.allowed, dict) and len(numbers) == len(misfit.values):
        widest = {"min": min, "max": max}
        allowed = {key: widest[key](bound, *numbers) for key, bound in misfit.allowed.items()}
    return schema_line(misfit.name, allowed)


def schema_line(name: str, allowed: Allowed) -> str:
    """Write one line of `[schema]`."""
    if not isinstance(allowed, dict):
        return f"{toml_key(name)} = {toml_value(allowed)}"
    bounds = ", ".join(f"{key} = {toml_value(bound)}" for key, bound in allowed.items())
    return f"{toml_key(name)} = {{ {bounds} }}"


def filled_values(texts: Iterable[str]) -> list[str]:
    """Return the different texts in their order, without blanks and empty lists or objects."""
    return [text for text in dict.fromkeys(texts) if not (is_blank(text) or text in ("[]", "{}"))]


def line_that_makes_errors(misfit: Misfit, error_when: dict[str, list[str]]) -> str:
    """Return the `error_when` line of `[fields]`, extended so that these values are errors."""
    values = misfit.values if are_few_and_short(misfit.values) else ["*"]
    extended = error_when | {misfit.name: [*error_when.get(misfit.name, []), *values]}
    return f"error_when = {toml_value(extended)}"


def are_few_and_short(values: list[str]) -> bool:
    return len(values) <= 8 and all(len(value) < 80 for value in values)


def as_toml_would_read(text: str) -> str | float:
    """Return a cell as a number if that does not change its spelling, and otherwise as text."""
    value = parse_number(text)
    if value is not None and as_text(plain_number(value)) == text:
        return plain_number(value)
    return text


# === base/results =================================================================================
# The records that the readers hand to the verdict: cases, results and the files that hold them.


class Source(NamedTuple):
    """A file that was read."""

    role: str  # suite, baseline, candidate, rerun or rules
    path: str
    sha256: str
    format: str = "native"


@dataclass(slots=True)
class Case:
    """One question of the suite."""

    id: str
    slice: str | None = None
    tags: Sequence[str] = ()
    critical: bool = False
    prompt: Any = None
    expected: Any = None
    check: str | None = None  # only eval-run uses this and the next two
    forbidden: Any = None
    metadata: Any = None

    def slices(self) -> Collection[str]:
        """Return the case's slice and its tags, without duplicates."""
        named = (self.slice,) if self.slice else ()
        if self.tags:
            return dict.fromkeys((*named, *self.tags))
        return named


class Suite(NamedTuple):
    """The cases to evaluate, by ID and in the order of their file."""

    version: str | None
    cases: dict[str, Case]
    source: Source | None = None  # None where the cases were taken from the runs
    data: bytes = b""

    @property
    def sha256(self) -> str:
        return self.source.sha256 if self.source else ""


class Result(TypedDict, total=False):
    """One trial of one case. It is a dict so that it goes into report.json without a copy."""

    passed: bool  # absent if the file has no pass field, until `grade` sets it
    error: str | None  # why it could not be run or graded; such a trial never passes
    skipped: bool  # a skipped trial never passes either
    expected_failure: bool  # a skip that a test runner writes for a test known to fail
    cached: bool
    misfits: list[str]  # the fields in which it does not fit `[schema]`
    retries: int  # if this result replaced an error, the number of the rerun that gave it
    scores: dict[str, float] | None  # finite, and only those that were measured
    trial: int | None
    fingerprint: str | None  # changes when the case's question or expected answer does
    output: Any
    reason: str | None


Roles = dict[str, list[str]]  # for each role, such as "id", the fields of a table that have it


@dataclass(slots=True)
class Row:
    """One trial in a file that is not native, with what the file says about its case."""

    result: Result
    name: str | None = None  # None where the file only numbers its cases
    input: Any = None  # the ID is made from this if the name is missing or not unique
    expected: Any = None
    checks: Any = None  # whatever else is in the fingerprint
    judge_prompts: dict[str, Any] | None = None  # promptfoo's; they are not in the fingerprint
    slice: str | None = None
    tags: Sequence[str] = ()
    prompt: Any = None  # shown instead of the input
    written_scores: Mapping[str, Any] | None = None  # as in the file, numbers or not
    position: Any = None  # equal for all trials of one case; None if each row is a case
    variant: tuple[str, ...] = ()  # such as (provider, prompt); a part that varies joins the ID
    planned_trials: int | None = None  # set if the case asks for its own number of trials
    # These two keep the IDs of older releases working. See read/former_ids.py.
    former: dict[str, Any] | None = None  # the name or position that an older release gave it
    rank: str | None = None  # orders cases that would get one ID; by default, the fingerprint


class FieldSlice(NamedTuple):
    """One value of one field that has the role `slice`."""

    field: str
    value: str
    is_shared: bool  # another field has this value too

    @property
    def full_name(self) -> str:
        return f"{self.field}={self.value}"

    @property
    def name(self) -> str:
        return self.full_name if self.is_shared else self.value


class ReaderNotice(NamedTuple):
    """Something that a reader noticed about some cases or fields of one file.

    The report merges all notices that have the same code.
    """

    code: str
    key: str  # the key for the items in report.json: "ids" or "names"
    items: list[str]
    text: Text  # with the placeholder {items}


@dataclass
class Origin:
    """What a file says about the run that made it. Files that disagree may not be compared."""

    suite: str | None = None  # the suite's version
    suite_sha256: str | None = None
    run: str | None = None  # the run's name
    grader: str | None = None
    grader_files: str | None = None  # a hash of eval-run's grading scripts
    variant: dict[str, set[str]] = field(default_factory=dict)  # what was run, such as the model
    selection: dict[str, str] = field(default_factory=dict)  # which of the file's rows were read
    sample_filter: str | None = None  # the option by which Inspect ran only some of its samples
    is_partial: bool = False  # eval-run says that it left cases out


@dataclass
class Scoring:
    """What a file offers for deciding whether a trial passed."""

    pass_fields: Sequence[str] = ()  # the fields that `passed` was read from
    names: Sequence[str] = ()  # the scores that could decide instead
    default: str | None = None  # the score that decides unless the user chooses another
    graders: dict[str, str] = field(default_factory=dict)  # how each score is made
    perplexities: Collection[str] = ()  # scores that are better lower, and have a geometric mean
    percentages: Collection[str] = ()  # scores that were written as 85%, and read as 0.85


@dataclass
class Shown:
    """What the reports show about a file. None of it bears on the verdict."""

    metadata: Any = None
    setup: dict[str, Any] = field(default_factory=dict)  # the model, the prompt, the parameters
    notices: list[ReaderNotice] = field(default_factory=list)
    overridden_fields: Sequence[str] = ()  # pass fields that were set aside for a score
    numbering: str = ""  # a field that numbers the cases, where their IDs are made from inputs


@dataclass
class Shard:
    """One file of a run, in any format. Result i belongs to case ids[i], and is at where(i)."""

    source: Source
    results: list[Result]
    where: Locate
    ids: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)  # one for each result, unless the file is native
    origin: Origin = field(default_factory=Origin)
    scoring: Scoring = field(default_factory=Scoring)
    shown: Shown = field(default_factory=Shown)
    # Only a user's own rows fill the rest.
    table: Table = field(default_factory=empty_table)
    roles: Roles = field(default_factory=dict)
    schema: Schema | None = None  # what it was held to
    misfits: list[Misfit] = field(default_factory=list)

    @property
    def is_rows(self) -> bool:
        """Whether the file holds a user's own rows, and is neither native nor a tool's."""
        return self.source.format == "rows"


class Threshold(NamedTuple):
    """The pass mark that one score must meet for a trial to pass."""

    score: str
    pass_at: float
    better: str  # higher or lower


class Grading(NamedTuple):
    """How trials are graded: by thresholds or, if there are none, by the files' pass fields."""

    thresholds: list[Threshold]
    # Whether the gate, and not the user, chose the last threshold's score and its pass mark.
    score_is_default: bool = False
    pass_at_is_default: bool = False


def refuse_duplicate_trials(rows: Iterable[tuple[str, int, Where]]) -> None:
    """Refuse any (ID, trial number) that occurs twice, and name both of its places."""
    errors = InputError()
    first: dict[tuple[str, int], Where] = {}
    for case_id, trial, where in rows:
        if (case_id, trial) in first:
            errors.add(
                ID_APPEARS_TWICE(
                    id=case_id, first=str(first[case_id, trial]), repeats=REPEATS_FLAG
                ),
                where,
            )
        else:
            first[case_id, trial] = where
    errors.raise_if_any()


ID_APPEARS_TWICE = Text(
    en="{id} appears twice; the first is at {first}.\n"
    "Give each case its own ID, and each trial of a case its own `trial` number. If the files are "
    "runs of different setups, gate each on its own. If they are repeats of one run, add "
    "{repeats}.",
    zh="{id} 重复出现，首次出现在 {first}。\n"
    "每个用例的 ID 必须唯一，同一用例运行多次时请用 `trial` 编号区分。如果这些文件来自不同的配置，"
    "请分别比较；如果是同一配置的多次运行，请加上 {repeats}。",
)


def trial_number(result: Result) -> int:
    return result.get("trial") or 0


def graded(trials: list[Result]) -> list[Result]:
    """Return the trials that were graded, which are those with no error that were not skipped."""
    return [trial for trial in trials if not (trial.get("error") or trial.get("skipped"))]


def values_of(shards: list[Shard], key: str) -> Iterator[tuple[str, Any]]:
    """Yield (case ID, value) for each result whose value for this key is set and not empty."""
    for shard in shards:
        values = [result.get(key) for result in shard.results]
        if any(values):  # most keys are never set, and a run may have a million results
            yield from compress(zip(shard.ids, values, strict=True), values)


def score_names_in(shards: list[Shard]) -> set[str]:
    """Return the names of the scores that were measured in any trial."""
    return set().union(*(scores for _, scores in values_of(shards, "scores")))


ROLE_NAMES = {
    "suite": Text(en="suite", zh="用例集"),
    "baseline": Text(en="baseline", zh="基线"),
    "candidate": Text(en="candidate", zh="候选"),
    "rerun": Text(en="rerun", zh="重跑"),
    "rules": Text(en="rules", zh="规则"),
}


# === base/rules ===================================================================================
# The records that hold the rules once their file has been read.


Settings = dict[str, Any]  # one validated section of the rules file; decimals are Fractions


class Waiver(NamedTuple):
    """Exempts one case from every rule, up to and including the day on which it expires."""

    id: str
    reason: str
    expires: str  # ISO dates compare as text


@dataclass
class Rules:
    """The sections of the rules file. These defaults apply to whatever it does not set."""

    critical: Settings = field(default_factory=lambda: {"ids": [], "slices": [], "min_share": 1})
    overall: Settings = field(default_factory=lambda: {"max_drop": 0})
    cases: Settings = field(
        default_factory=lambda: {
            "max_new": 0,
            "allow_added": False,
            "may_change": False,
            "retired": [],
            "retries": 0,
            "max_skip_rate": 0.5,
        }
    )
    steady: Settings = field(default_factory=dict)
    slices: dict[str, Settings] = field(default_factory=dict)  # by name, or "*" for every slice
    scores: dict[str, Settings] = field(default_factory=dict)  # by name
    waivers: list[Waiver] = field(default_factory=list)
    fields: Settings = field(default_factory=dict)  # for the readers; --field overrides it
    schema: Schema | None = None  # what a file of rows may hold; None if there is no such table
    run: Settings = field(default_factory=dict)  # for eval-gate; the gate only checks its keys
    former_ids: dict[str, list[str]] = field(default_factory=dict)  # an old ID to its current IDs
    source: Source | None = None
    is_empty: bool = True
    is_blank: bool = False  # there is a file, and it holds not even a comment

    def waivers_on(self, day: str) -> list[Waiver]:
        """Return the waivers that are in force on a day, given as an ISO date."""
        return [waiver for waiver in self.waivers if day <= waiver.expires]

    def where(self, path: str) -> Where:
        """Return the place of a key in the rules file."""
        return Where(file=self.source.path if self.source else "", path=path)


LIMITS_ON_A_FIGURE = ["min", "max", "max_worsening"]


class Allowance(NamedTuple):
    """The value of `max_worsening`: in the score's units, or as a share of the baseline."""

    amount: Fraction
    relative: bool

    def of(self, baseline: Fraction) -> Fraction:
        """Return how much a score may worsen from this baseline value, in the score's units."""
        return self.amount * abs(baseline) if self.relative else self.amount


# === base/inputs ==================================================================================
# Everything that a comparison starts from.


class Inputs(NamedTuple):
    """The contents of every file of a job.

    `check_reader_output` checks the form of each shard before the verdict uses it. No check can
    show that a reader gave each field its right meaning.
    """

    rules: Rules
    suite: Suite | None
    base_cases: Sequence[Case]  # the suite's cases before the pull request changed them
    baseline: list[Shard]
    candidate: list[Shard]
    reruns: list[Shard]


# === base/job =====================================================================================
# What the gate is asked to do.


# ruff: noqa: RUF012 - nothing changes a job's lists, so their defaults can be shared


class Job(NamedTuple):
    """One comparison to make. Files are given by their paths."""

    now: time.struct_time
    baseline: list[str] = []
    candidate: list[str] = []
    reruns: list[str] = []
    suite: str | None = None
    rules: str | None = None
    scorer: str | None = None
    pass_at: float | None = None
    repeats: bool = False  # each file of a side is a whole run, not a shard of one
    fields: Settings = {}
    baseline_where: dict[str, str] = {}
    candidate_where: dict[str, str] = {}
    init: list[str] = []
    out_dir: str | None = None
    lang: str = "en"
    # The rest have no flag, and only eval-gate sets them.
    alone: bool = False  # the candidate is its own baseline, and no rule that compares is checked
    base_suite: str | None = None  # the suite before the pull request changed it
    base_cases: Sequence[Case] = ()  # the baseline's cases, if `alone` and there is no suite file
    own_retired: Sequence[str] = ()  # the pull request's `retired` list, used if `may_change`
    # `rules` judges both runs. These two give one side its own `[schema]`: see `rules_by_side`.
    own_rules: Rules | None = None  # the pull request's, for the candidate and its reruns
    recorded_rules: Rules | None = None  # those that the baseline was recorded with
    can_rerun: bool = False  # the caller reruns whichever cases the verdict asks for
    history: Mapping[str, tuple[int, int]] = {}  # by ID, the passes and trials on the base branch
    branch: str = ""  # the baseline's branch, which the reports use as its name
    own_reruns: bool = False  # the caller made the reruns, so none is a copy of the baseline
    make_readable: Callable[[bytes], bytes] = bytes  # unpacks a run that this Python cannot

    @property
    def has_rules_of_a_base(self) -> bool:
        """Whether `rules` is the base branch's file, as eval-gate passes it for a pull request."""
        return bool(self.branch or self.own_rules or self.own_retired)

    @property
    def today(self) -> str:
        return time.strftime("%Y-%m-%d", self.now)


# === verdict/misfits ==============================================================================
# Make sure that a trial which does not fit `[schema]` never helps the change.


def discount_misfits(shard: Shard) -> None:
    """Change the graded result of each trial that has a cell which does not fit.

    A number that does not fit is no score, on either side.
    """
    names_by_row = defaultdict(list)
    for misfit in shard.misfits:
        for index in misfit.rows:
            names_by_row[index].append(misfit.name)
    for index, names in names_by_row.items():
        result = shard.results[index]
        result["misfits"] = names
        scores = result.get("scores") or {}
        result["scores"] = {name: value for name, value in scores.items() if name not in names}
        if shard.source.role != "baseline":
            count_as_failure(result)
        elif not (result["passed"] or result.get("skipped")):
            # It may be an error, and a failure here would make the candidate look better.
            result["error"] = f"{names[0]}: {shard.table.texts(names[0])[index]}"


def count_as_failure(result: Result) -> None:
    """Make a trial of the candidate a failure, and not an error, so that no rerun replaces it."""
    if result["passed"]:  # its scores are no more to be trusted than its pass
        result["scores"] = {}
    result["passed"] = False
    result.pop("error", None)


# === verdict/records ==============================================================================
# Define the records of a comparison, from runs and pairs to findings and the verdict.


class Run(NamedTuple):
    """The baseline or the candidate, with its results by case."""

    role: str
    name: str
    shards: list[Shard]
    trials: dict[str, list[Result]]
    rows: dict[str, Row]  # one for each case, unless the run is native
    fingerprints: dict[str, str]
    errored: list[str]  # the ID of each errored trial
    skipped: list[str]  # the ID of each skipped trial

    @property
    def result_count(self) -> int:
        return sum(len(shard.results) for shard in self.shards)

    @property
    def where(self) -> Where:
        return Where(file=", ".join(shard.source.path for shard in self.shards))


@dataclass(frozen=True, eq=False)
class Outcome:
    """A case's pass counts: `before` in the baseline, and `after` in the candidate."""

    before: int
    baseline_trials: int
    after: int
    candidate_trials: int
    change: str  # improved, regressed, unchanged or new


@dataclass(slots=True)
class Pair:
    """A case with its trials in both runs. An edited case's baseline is kept only for display."""

    case: Case
    baseline: list[Result]
    candidate: list[Result]
    outcome: Outcome


class Changes(NamedTuple):
    """How the suite differs from the cases that the baseline ran."""

    added: list[str]
    edited: list[str]
    retired: list[str]


class Retries(NamedTuple):
    """How the reruns' results were used.

    Each is used at most once: to replace an errored trial, or else by the steady rule.
    """

    used: int  # how many results were spent on errored trials
    replaced: int  # how many errored trials a graded result replaced
    waiting: dict[str, list[Result]]  # by ID, the errored trials that may still be rerun
    unspent: dict[str, list[Result]]  # by ID, the results that are left for the steady rule


class Comparison(NamedTuple):
    """Two runs, paired and not yet judged."""

    suite: Suite
    baseline: Run
    candidate: Run
    grading: Grading
    pairs: list[Pair]  # every case of the suite, in its order
    changes: Changes
    base_cases: dict[str, Case]  # the suite before the change, used only to show edits
    reruns: list[Shard]
    retries: Retries
    can_rerun: bool  # this and the next are the job's
    history: Mapping[str, tuple[int, int]]

    def history_of(self, pair: Pair) -> tuple[int, int]:
        """Return a case's passes and trials on the base branch, or else those in the baseline."""
        return self.history.get(pair.case.id, (pair.outcome.before, pair.outcome.baseline_trials))


class ChangedSuiteError(InputError):
    """Refuses two runs of which some cases differ. eval-gate still compares the other cases."""

    def __init__(self, cause: InputError, comparison: Comparison, rules: Rules) -> None:
        super().__init__()
        self.absorb(cause)
        self.comparison = comparison
        self.rules = rules


class Populations(NamedTuple):
    """The sets of cases that the rules and the figures use. An x marks what a set leaves out.

    set          waived  new  baseline errors    used by
    unwaived       x                             the critical rule; a score's min and max
    judged         x      x                      min_pass_rate, unless `may_change` adds the new
    paired         x      x          x           every rule that compares the two runs
    counted               x                      no rule; the totals that are shown
    comparable            x          x           no rule; the statistics that are shown
    """

    all: list[Pair]
    new: list[Pair]
    unwaived: list[Pair]
    judged: list[Pair]
    paired: list[Pair]
    counted: list[Pair]
    comparable: list[Pair]


class Tally(NamedTuple):
    """Pass counts, in which a case is worth the share of its trials that passed."""

    cases: int
    baseline: Fraction
    candidate: Fraction

    @property
    def drop(self) -> Fraction:
        return (self.baseline - self.candidate) / self.cases


class Series(NamedTuple):
    """One score's values in both runs, by case ID. Each trial that has the score gives one."""

    baseline: dict[str, list[float]]
    candidate: dict[str, list[float]]
    geometric: bool  # it is averaged with a geometric mean, as a perplexity is


class Movement(NamedTuple):
    """How one score moved, over the cases that have it in both runs."""

    baseline: Fraction
    candidate: Fraction
    changes: dict[str, float]  # by case ID; a change that is only rounding is 0
    log_changes: list[float]  # the changes in the logarithms, if the mean is geometric


class SteadyCase(NamedTuple):
    """A case that the steady rule guards, and that failed at least once in the candidate."""

    state: str  # cleared if it passed once, broken if it failed often enough, or else suspect
    trials: list[Result]  # the candidate's trials, then the reruns that count
    failures: int  # how many failures make it broken
    ignored_errors: int  # how many errored reruns were not counted as failures


class Steady(NamedTuple):
    """What the steady rule found."""

    failures: int  # how many failures break a case that has the full number of baseline trials
    guarded: int  # the number of steady cases
    flaky: list[str]
    guarded_flaky: list[str]  # the cases that are not steady, and that their history guards
    failed: dict[str, SteadyCase]  # by ID, the cases of both kinds that failed in the candidate

    def ids(self, state: str) -> list[str]:
        """Return the IDs of the cases in this state: broken, suspect or cleared."""
        return [case_id for case_id, case in self.failed.items() if case.state == state]


class RerunCritical(NamedTuple):
    """A critical case that failed, and that is rerun before its share of passes is judged."""

    trials: list[Result]  # the candidate's, then the reruns that count
    reruns_used: int  # with the errors that were ignored
    needs_more: bool


@dataclass
class Finding:
    """Whether one limit is met for one scope."""

    passed: bool
    judged: int  # the number of cases that were checked
    limit: Any
    observed: Any
    blame: list[str]  # the IDs of the cases that break the limit; for a score, the worst first
    amounts: list[float] = field(default_factory=list)  # for a score, one for each case blamed
    details: dict[str, Any] = field(default_factory=dict)  # more figures, for the reports
    slice: str | None = None  # set if this is a score's limit within one slice
    # The rest says which limit this is. `check_limits` fills it in.
    table: str = ""  # the section of the rules file, such as overall
    name: str | None = None  # the slice or the score
    key: str = ""  # the limit's key, such as max_drop
    needs_baseline: bool = True


class Verdict(NamedTuple):
    """The findings, with the comparison and the rules that they came from."""

    comparison: Comparison
    rules: Rules
    waivers: list[Waiver]  # only those that are in force
    cases: Populations
    steady: Steady | None
    rerun_critical: dict[str, RerunCritical]  # by ID
    findings: list[Finding]
    unchecked_slices: list[str]
    alone: bool  # there was no baseline, so no rule that compares was checked

    @property
    def passed(self) -> bool:
        return all(finding.passed for finding in self.findings)

    @property
    def word(self) -> str:
        return "PASS" if self.passed else "BLOCKED"

    @property
    def short_of_trials(self) -> list[str]:
        """The critical cases that need more reruns before their share is judged."""
        return [case_id for case_id, case in self.rerun_critical.items() if case.needs_more]

    def steady_ids(self, state: str) -> list[str]:
        return self.steady.ids(state) if self.steady else []

    def cases_to_name(self, finding: Finding) -> list[str]:
        """Return the cases that people are told broke a rule.

        Reruns stop once a case is broken, so the suspects that are left may have failed by chance.
        """
        if finding.table == "steady":
            return self.steady_ids("broken") or finding.blame
        return finding.blame


class Scope(NamedTuple):
    """One section of the rules file, with the cases that it applies to."""

    section: str  # critical, overall, slices or scores
    name: str | None  # the slice or the score
    limits: Settings
    cases: list[Pair]  # for a limit on the candidate alone
    paired: list[Pair]  # for a limit that compares
    values: Series | None = None  # a score's values in `cases`
    paired_values: Series | None = None  # a score's values in `paired`


# === verdict/critical =============================================================================
# Work out which cases are critical, from the suite, the rules and the cases' slices.


def mark_critical(
    suite: Suite, base_cases: Sequence[Case], baseline: Run, candidate: Run, rules: Rules
) -> set[str]:
    """Mark the suite's critical cases, and return the IDs of all critical cases.

    A case is critical if the suite or the rules say so, or if it is or was in a critical slice. So
    a change cannot escape the rule by moving a case. The IDs include critical cases that have left
    the suite.
    """
    ids = {case.id for case in chain(suite.cases.values(), base_cases) if case.critical}
    gone = not_among(baseline.trials, suite.cases) if rules.cases["retired"] else []
    earlier = [*base_cases, *cases_from_rows(gone, baseline)]
    if rules.critical["ids"]:
        known = {*suite.cases, *(case.id for case in earlier)}
        ids.update(*matching_ids(rules, known).values())
    if rules.critical["slices"]:
        cases = cases_with_candidate_slices(suite, candidate) + earlier
        matches = matching_slices(rules.critical["slices"], slice_names(cases))
        names = set(chain.from_iterable(matches.values()))
        ids |= {case.id for case in cases if not names.isdisjoint(case.slices())}
    for case_id in ids & suite.cases.keys():
        suite.cases[case_id].critical = True
    return ids


def check_critical_cases_ran(ids: set[str], suite: Suite, candidate: Run, rules: Rules) -> None:
    """With no suite file, refuse a critical case that is gone, unless it is retired or waived."""
    excused = {*rules.cases["retired"], *(waiver.id for waiver in rules.waivers)}
    lost = sorted(ids - suite.cases.keys() - excused)
    if lost and not suite.source:
        raise InputError(CRITICAL_CASES_DID_NOT_RUN(ids=lost), candidate.where)


CRITICAL_CASES_DID_NOT_RUN = Text(
    en="Critical cases did not run: {ids}.\n"
    "Run them, or list them in the rules: `[cases] retired`.",
    zh="这些关键用例没有运行：{ids}。\n请运行它们，或把它们列入规则的 `[cases] retired`。",
)


def cases_with_candidate_slices(suite: Suite, candidate: Run) -> list[Case]:
    """Return the cases. With no suite file, also list each under its candidate's slices."""
    cases = list(suite.cases.values())
    if not suite.source:
        cases += cases_from_rows(candidate.rows, candidate)
    return cases


def cases_from_rows(ids: Iterable[str], run: Run) -> list[Case]:
    """Return a case for each ID, with the slice and tags that its row has in this run."""
    rows = ((case_id, run.rows.get(case_id) or Row(Result())) for case_id in ids)
    return [Case(id=case_id, slice=row.slice, tags=row.tags) for case_id, row in rows]


def slice_names(cases: Iterable[Case]) -> list[str]:
    """Return the sorted names of all the slices that these cases are in."""
    return sorted({name for case in cases for name in case.slices()})


def matching_ids(rules: Rules, ids: Collection[str]) -> dict[str, list[str]]:
    """Return the IDs that each entry of `[critical] ids` matches.

    An entry may also match the ID that an older release gave to a case.
    """
    former = {
        old: [case_id for case_id in new if case_id in ids] for old, new in rules.former_ids.items()
    }
    names = {*ids, *former} if former else ids
    return {
        pattern: [case_id for name in found for case_id in former.get(name, [name])]
        for pattern, found in matching(rules.critical["ids"], names).items()
    }


# === verdict/edits ================================================================================
# Find and describe what differs between two versions of a case.


class Edit(NamedTuple):
    """One edited part of a case, with its old and new text shortened for display."""

    part: str  # input, expected or checks; or, where that is an object, the key that differs
    old: str
    new: str

    def says(self, case_id: str) -> Phrase:
        part = PARTS_OF_A_CASE.get(self.part, self.part)
        return CASE_DIFFERS(id=case_id, part=part, old=self.old, new=self.new)


PARTS_OF_A_CASE = {
    "fingerprint": Text(en="the `fingerprint`", zh=" `fingerprint` "),
    "input": Text(en="the input", zh="输入"),
    "expected": Text(en="the expected answer", zh="期望答案"),
    "checks": Text(
        en="the rest (choices, assertions, thresholds or judge)",
        zh="其他设置（选项、断言、阈值或评委模型）",
    ),
}
CASE_DIFFERS = Text(
    en="In {id}, {part} was {old} and is now {new}.",
    zh="{id} 的{part}原为 {old}，现为 {new}。",
)


def edits_between(old: Row | None, new: Row | None) -> list[Edit]:
    """Return up to three edits to a case, or none unless both runs have a row for it."""
    if not (old and new):
        return []
    found = edits_in_value("input", old.input, new.input)
    found += edits_in_value("expected", old.expected, new.expected)
    return (found or edits_in_value("checks", old.checks, new.checks))[:3]


def edited_cases(baseline: Run, candidate: Run) -> list[str]:
    """Return the cases whose fingerprint changed.

    A tool's case that differs only in no-break spaces is not edited. Its fingerprint does change,
    and is left so, because a case's history stores it. For rows, see read/false_edits.py.
    """
    edited = [
        case_id
        for case_id, fingerprint in candidate.fingerprints.items()
        if baseline.fingerprints.get(case_id, fingerprint) != fingerprint
    ]
    if any(run.shards[0].source.format in ("native", "rows") for run in (baseline, candidate)):
        return edited
    return [
        case_id
        for case_id in edited
        if with_plain_spaces(baseline.rows[case_id]) != with_plain_spaces(candidate.rows[case_id])
    ]


def with_plain_spaces(row: Row) -> str:
    """Return all that a tool's fingerprint covers as JSON, with sorted keys and ordinary spaces."""
    text = SORTED_JSON.encode([row.input, row.expected, row.checks])
    return re.sub(r"\\u(00a0|202f)", " ", text)


def describe_edits(edited: list[str], baseline: Run, candidate: Run) -> list[Phrase]:
    """Describe the first three edited cases, and say how to leave a field out of a case."""
    lines, variables = [], []
    for case_id in edited[:3]:
        new = candidate.rows.get(case_id)
        edits = edits_between(baseline.rows.get(case_id), new)
        both_fingerprints = (run.fingerprints[case_id] for run in (baseline, candidate))
        lines += [edit.says(case_id) for edit in edits or [Edit("fingerprint", *both_fingerprints)]]
        variables += [edit.part for edit in edits if edit.part not in PARTS_OF_A_CASE]
    source = candidate.shards[0].source
    if variables and source.format == "promptfoo":
        lines.append(
            NAME_THE_VARS_THAT_COUNT(
                names=list(dict.fromkeys(variables)), flag=field_flag("input", "NAME")
            )
        )
    elif lines and source.format == "rows":
        lines.append(
            NAME_THE_FIELDS_THAT_COUNT(
                input=field_flag("input", ""), expected=field_flag("expected", "")
            )
        )
    return lines


NAME_THE_VARS_THAT_COUNT = Text(
    en="If {names} changes on every run, name only the vars that make the case: {flag}.",
    zh="如果 {names} 每次运行都会变，请只列出决定用例内容的变量：{flag}。",
)
NAME_THE_FIELDS_THAT_COUNT = Text(
    en="If that field is not part of the case, name another, or none: {input} or {expected}.",
    zh="如果该字段不属于用例本身，请另行指定，或用 {input}、{expected} 关闭。",
)


def edits_in_value(name: str, old: Any, new: Any) -> list[Edit]:
    """Return an edit for each key in which two objects differ.

    Values that are not objects are compared whole, and give at most one edit, called `name`.
    """
    parts = [(name, old, new)]
    if type(old) is dict and type(new) is dict:
        parts = [(key, old.get(key), new.get(key)) for key in old | new]
    return [
        Edit(part, *where_they_differ(as_text(before), as_text(after), 90))
        for part, before, after in parts
        if before != after
    ]


def edits_of(case_id: str, verdict: Verdict) -> list[Edit]:
    """Return the edits to a case, from the runs' rows or else from the old and new suites."""
    comparison = verdict.comparison
    old, new = (run.rows.get(case_id) for run in (comparison.baseline, comparison.candidate))
    if not (old and new) and case_id in comparison.base_cases:
        cases = comparison.base_cases[case_id], comparison.suite.cases[case_id]
        old, new = (
            Row(
                Result(),
                input=case.prompt,
                expected=case.expected,
                checks=[case.check, case.forbidden],
            )
            for case in cases
        )
    return edits_between(old, new)


# === verdict/judge_prompts ========================================================================
# Refuse promptfoo runs whose judges were given different prompts.


# What a template's engine may add to a value or take from it: spaces, quotes and JSON's escapes.
TEMPLATE_NOISE = re.compile(r'\\+[nrt]|[\s"\\]')


def check_judge_prompts(baseline: Run, candidate: Run) -> None:
    """Refuse the runs if an assertion that both have was judged under another `rubricPrompt`.

    An edit to a prompt's file shows in every case that uses it. So a file counts as edited only if
    no case shows the same text in both runs, and one odd answer cannot cause a refusal.
    """
    if candidate.shards[0].source.format != "promptfoo":
        return
    changed = []
    by_file: dict[str, dict[bool | None, list[str]]] = defaultdict(lambda: defaultdict(list))
    for case_id, new_row in candidate.rows.items():
        if case_id not in baseline.rows:
            continue
        old_row = baseline.rows[case_id]
        old, new = old_row.judge_prompts, new_row.judge_prompts
        if not (old and new):
            if (old or new) and old_row.expected == new_row.expected:  # the same assertions
                changed.append(case_id)
            continue
        for key in old["templates"].keys() & new["templates"].keys():
            template = new["templates"][key]
            if old["templates"][key] != template:
                changed.append(case_id)
            elif "file://" in as_text(template):
                by_file[as_text(template)][was_sent_the_same_prompt(key, old, new)].append(case_id)
    for cases in by_file.values():
        if not cases[True]:
            changed += cases[False]
    if changed:
        raise InputError(JUDGE_PROMPT_CHANGED(ids=sorted(set(changed))), candidate.where)


JUDGE_PROMPT_CHANGED = Text(
    en="The runs have different graders: the judge's prompt (`rubricPrompt`) changed for {ids}.\n"
    "Run the baseline again with the new prompt, or restore the old one.",
    zh="两次运行的评分器不同：这些用例的评委模型提示词（`rubricPrompt`）已被修改：{ids}。\n"
    "请用新的提示词重新运行基线，或恢复原来的提示词。",
)


def was_sent_the_same_prompt(key: str, old: dict[str, Any], new: dict[str, Any]) -> bool | None:
    """Return whether a judge got the same text in both runs, apart from the values filled in.

    Return None if that cannot be told, as when the judge saw a transformed answer.
    """
    if key not in old["sent"] or key not in new["sent"]:
        return None
    prompts = [without_template_noise(side["sent"][key]) for side in (old, new)]
    if prompts[0] == prompts[1]:
        return True
    differing = []
    for name in old["filled_in"] | new["filled_in"]:
        values = [without_template_noise(side["filled_in"].get(name, "")) for side in (old, new)]
        if values[0] == values[1]:
            continue
        if name == "output" and not (values[0] in prompts[0] and values[1] in prompts[1]):
            return None
        differing += values
    # Take both runs' values out of both prompts, since a short answer may be in the template too.
    for value in sorted(differing, key=len, reverse=True):
        prompts = [prompt.replace(value, "") for prompt in prompts]
    return prompts[0] == prompts[1]


def without_template_noise(value: Any) -> str:
    return TEMPLATE_NOISE.sub("", as_text(value))


# === verdict/pairs ================================================================================
# Pair the two runs case by case, and count the pairs.


def complete_suite(given: Suite | None, baseline: Run, candidate: Run) -> Suite:
    """Return the suite, with missing prompts and expected answers taken from the candidate.

    With no suite file, the candidate's cases are the suite. A case that only the baseline has is
    then outside the suite, and `check_changes` refuses it unless it is retired.
    """
    if given:
        for case_id, row in candidate.rows.items():
            case = given.cases.get(case_id)
            if case and case.prompt is None and case.expected is None:
                case.prompt = row.input if row.prompt is None else row.prompt
                case.expected = row.expected
        return given

    cases = {}
    for case_id in baseline.rows | candidate.rows:
        if case_id not in candidate.rows:
            continue
        row = candidate.rows[case_id]
        # Use the baseline's slices, so that a change cannot move a case out of one.
        slices_from = baseline.rows.get(case_id)
        if not (slices_from and (slices_from.slice or slices_from.tags)):
            slices_from = row
        cases[case_id] = Case(
            id=case_id,
            slice=slices_from.slice,
            tags=slices_from.tags,
            prompt=row.input if row.prompt is None else row.prompt,
            expected=row.expected,
        )
    return Suite(version=None, cases=cases)


def pair_up(
    suite: Suite, baseline: Run, candidate: Run, changes: Changes, rules: Rules
) -> list[Pair]:
    """Pair each case's trials in the baseline with its trials in the candidate.

    Added and edited cases count as new, and are not compared. The exception is an edited case that
    did worse under `may_change`: it counts as a regression, so that an edit cannot hide one.
    """
    new = {*changes.added, *changes.edited}
    if rules.cases["may_change"]:
        for case_id in changes.edited:
            before, after = graded(baseline.trials[case_id]), candidate.trials[case_id]
            if before and regressed([pair_of(suite.cases[case_id], before, after, is_new=False)]):
                new.remove(case_id)
    old_trials, new_trials = baseline.trials, candidate.trials
    return [
        pair_of(case, old_trials.get(case_id) or [], new_trials[case_id], case_id in new)
        for case_id, case in suite.cases.items()
    ]


def pair_of(case: Case, baseline: list[Result], candidate: list[Result], is_new: bool) -> Pair:
    """Count a case's passes in both runs, and return its pair."""
    before = after = 0
    for trial in baseline:
        before += trial["passed"]
    for trial in candidate:
        after += trial["passed"]
    outcome = outcome_of(before, len(baseline), after, len(candidate), is_new)
    return Pair(case, baseline, candidate, outcome)


@cache
def outcome_of(
    before: int, baseline_trials: int, after: int, candidate_trials: int, is_new: bool
) -> Outcome:
    """Return the outcome with these pass counts.

    Outcomes compare by identity. The cache makes equal counts give the same object, so that cases
    can be grouped and counted by outcome quickly.
    """
    if is_new:
        change = "new"
    elif Fraction(after, candidate_trials) > Fraction(before, baseline_trials):
        change = "improved"
    elif Fraction(after, candidate_trials) < Fraction(before, baseline_trials):
        change = "regressed"
    else:
        change = "unchanged"
    return Outcome(
        before=before,
        baseline_trials=baseline_trials,
        after=after,
        candidate_trials=candidate_trials,
        change=change,
    )


def populations_of(comparison: Comparison, waived: set[str]) -> Populations:
    """Sort the pairs into the sets that `Populations` describes."""

    def unwaived(pairs: list[Pair]) -> list[Pair]:
        if not waived:
            return pairs
        return [pair for pair in pairs if pair.case.id not in waived]

    new = [pair for pair in comparison.pairs if pair.outcome.change == "new"]
    counted = comparison.pairs
    if new:
        counted = [pair for pair in counted if pair.outcome.change != "new"]
    comparable = without_ungraded_baseline(counted, comparison.baseline)
    return Populations(
        all=comparison.pairs,
        new=new,
        unwaived=unwaived(comparison.pairs),
        judged=unwaived(counted),
        paired=unwaived(comparable),
        counted=counted,
        comparable=comparable,
    )


def without_ungraded_baseline(pairs: list[Pair], baseline: Run) -> list[Pair]:
    """Drop the baseline's errored and skipped trials, which make any candidate look better.

    A case with no baseline trial left is dropped too. The candidate's errors and skips stay, and
    count as failures.
    """
    affected = {*baseline.errored, *baseline.skipped}
    if not affected:
        return pairs
    kept = []
    for pair in pairs:
        if pair.case.id not in affected:
            kept.append(pair)
        elif graded(pair.baseline):
            kept.append(pair_of(pair.case, graded(pair.baseline), pair.candidate, is_new=False))
    return kept


def regressed(pairs: list[Pair]) -> list[str]:
    """Return the IDs of the cases whose pass rate fell."""
    return [pair.case.id for pair in pairs if pair.outcome.change == "regressed"]


def failing(pairs: list[Pair]) -> list[str]:
    """Return the IDs of the cases that failed at least one trial in the candidate."""
    return [pair.case.id for pair in pairs if pair.outcome.after < pair.outcome.candidate_trials]


def count_outcomes(pairs: list[Pair]) -> Counter[Outcome]:
    return Counter([pair.outcome for pair in pairs])


def tally(pairs: list[Pair]) -> Tally:
    """Add up both runs' passes as exact fractions. Each case is worth at most one pass."""
    baseline = candidate = Fraction(0)
    for outcome, cases in count_outcomes(pairs).items():
        baseline += Fraction(cases * outcome.before, outcome.baseline_trials or 1)
        candidate += Fraction(cases * outcome.after, outcome.candidate_trials)
    return Tally(cases=len(pairs), baseline=baseline, candidate=candidate)


def by_slice(pairs: list[Pair]) -> defaultdict[str, list[Pair]]:
    """Group the pairs by slice. A case can be in several slices, or in none."""
    members = defaultdict(list)
    for pair in pairs:
        for name in pair.case.slices():
            members[name].append(pair)
    return members


# === verdict/series ===============================================================================
# Collect a score's values in both runs, and measure how its mean or percentile moved.


def series_of(pairs: list[Pair], comparison: Comparison) -> dict[str, Series]:
    """Return, by name, the values of every score that either run has for these cases."""
    before = scores_by_name((pair.case.id, pair.baseline) for pair in pairs)
    after = scores_by_name((pair.case.id, pair.candidate) for pair in pairs)
    shards = comparison.baseline.shards + comparison.candidate.shards
    geometric = set.intersection(*(set(shard.scoring.perplexities) for shard in shards))
    return {
        name: Series(baseline=before[name], candidate=after[name], geometric=name in geometric)
        for name in sorted(before.keys() | after.keys())
    }


def scores_by_name(
    cases: Iterable[tuple[str, list[Result]]],
) -> defaultdict[str, dict[str, list[float]]]:
    """Group the trials' scores by the score's name, and then by case ID."""
    values: defaultdict[str, dict[str, list[float]]] = defaultdict(dict)
    for case_id, trials in cases:
        for trial in trials:
            scores = trial.get("scores")
            if scores:
                for name, value in scores.items():
                    values[name].setdefault(case_id, []).append(value)
    return values


def movement_of(series: Series, percentile: Fraction | None = None) -> Movement | None:
    """Return how a score moved, or None if no case has it in both runs."""
    ids = [case_id for case_id in series.baseline if case_id in series.candidate]
    if not ids:
        return None
    before = [series.baseline[case_id] for case_id in ids]
    after = [series.candidate[case_id] for case_id in ids]
    means = list(zip(case_means(before), case_means(after), strict=True))
    changes = [0 if math.isclose(old, new, rel_tol=1e-9) else new - old for old, new in means]
    log_changes = []
    if series.geometric:
        log_changes = [math.log(new) - math.log(old) for old, new in means]
    return Movement(
        baseline=aggregate_score(before, series.geometric, percentile),
        candidate=aggregate_score(after, series.geometric, percentile),
        changes=dict(zip(ids, changes, strict=True)),
        log_changes=log_changes,
    )


def case_means(cases: list[list[float]]) -> list[float]:
    """Return the mean of each case's trials."""
    return [values[0] if len(values) == 1 else mean(values) for values in cases]


def aggregate_score(
    cases: list[list[float]], geometric: bool, percentile: Fraction | None
) -> Fraction:
    """Reduce a score's values, given case by case, to one number.

    With `percentile`, take the nearest-rank percentile of all the trials. Otherwise take the
    arithmetic or geometric mean of the cases' means, so that every case has the same weight.
    """
    if percentile:
        ordered = sorted(chain.from_iterable(cases))
        nearest_rank = math.ceil(percentile / 100 * len(ordered))
        return Fraction(repr(ordered[nearest_rank - 1]))
    if geometric:
        return Fraction(math.exp(mean([math.log(value) for value in case_means(cases)])))

    # Add the decimals as they were written, so that 0.8 minus 0.7 is exactly 0.1.
    by_trials: dict[int, list[float]] = defaultdict(list)
    for values in cases:
        by_trials[len(values)] += values
    total = Fraction(0)
    with localcontext(prec=1000):  # more digits than any sum of floats has
        for trials, values in by_trials.items():
            sums = [Decimal(repr(value)) * times for value, times in Counter(values).items()]
            total += Fraction(sum(sums)) / trials
    return total / len(cases)


def rises_and_falls(moved: Movement) -> tuple[int, int]:
    """Count the cases in which a score rose, and those in which it fell."""
    changes = moved.changes.values()
    return sum([change > 0 for change in changes]), sum([change < 0 for change in changes])


def direction_of_change(moved: Movement) -> int:
    """Return 1 if a score rose, -1 if it fell, and 0 if it moved by no more than rounding."""
    return exceeds(moved.candidate, moved.baseline) - exceeds(moved.baseline, moved.candidate)


# === verdict/statistics ===========================================================================
# Compute the statistical tests behind `alpha`.


EXACT_SPAN = 1_000  # the paired test is exact while its sum can vary by no more than this


def paired_test(outcomes: Counter[Outcome]) -> tuple[Fraction | float, Fraction | float]:
    """Return the one-sided p-values for a fall and for a rise in the pass rate.

    The method is the exact Cochran-Mantel-Haenszel test, with each case as a stratum. If nothing
    changed, a case's passing trials fall to either run by chance, so the number in the candidate is
    hypergeometric. The statistic is the sum of those numbers over the cases. With one trial in each
    run, this is McNemar's exact test.

    It assumes that all trials are independent. The result is an exact fraction up to EXACT_SPAN,
    and a float that is good to about 1e-9 beyond it.
    """
    observed = 0
    margins: Counter[tuple[int, int, int]] = Counter()
    for outcome, cases in outcomes.items():
        passes = outcome.before + outcome.after
        fewest = max(0, passes - outcome.baseline_trials)
        observed += cases * (outcome.after - fewest)
        margins[passes, outcome.baseline_trials, outcome.candidate_trials] += cases
    distributions = [(hypergeometric_weights(*margin), cases) for margin, cases in margins.items()]
    distributions = [(ways, cases) for ways, cases in distributions if len(ways) > 1]

    if sum((len(ways) - 1) * cases for ways, cases in distributions) > EXACT_SPAN:
        return approximate_cdf(observed, distributions), 1 - approximate_cdf(
            observed - 1, distributions
        )
    sums = [1]
    for ways, cases in distributions:
        for _ in range(cases):
            sums = convolve(sums, ways)
    total = sum(sums)
    return Fraction(sum(sums[: observed + 1]), total), Fraction(sum(sums[observed:]), total)


def standard_score(outcomes: Counter[Outcome]) -> float:
    """Return the z-score of the statistic of `paired_test`, or 0 if it cannot vary.

    It uses the hypergeometric mean and variance of each case, and assumes independent trials. It is
    far quicker than the test, so it serves to choose what is worth testing.
    """
    excess = variance = 0.0
    for outcome, cases in outcomes.items():
        trials = outcome.baseline_trials + outcome.candidate_trials
        rate = (outcome.before + outcome.after) / trials
        both = outcome.baseline_trials * outcome.candidate_trials
        excess += cases * (outcome.after - outcome.candidate_trials * rate)
        variance += cases * rate * (1 - rate) * both / (trials - 1)
    return excess / math.sqrt(variance) if variance else 0


def hypergeometric_weights(passes: int, baseline_trials: int, candidate_trials: int) -> list[int]:
    """Count the ways for the candidate to get each possible number of a case's passes.

    These are the weights of a hypergeometric distribution, from the fewest passes to the most.
    """
    possible = range(max(0, passes - baseline_trials), min(passes, candidate_trials) + 1)
    return [
        math.comb(candidate_trials, held) * math.comb(baseline_trials, passes - held)
        for held in possible
    ]


def convolve(first: list[int], second: list[int]) -> list[int]:
    """Return the weights of the sum of two independent counts, given the weights of each."""
    sums = [0] * (len(first) + len(second) - 1)
    for shift, weight in enumerate(second):
        for index, ways in enumerate(first, shift):
            sums[index] += ways * weight
    return sums


def approximate_cdf(bound: int, distributions: list[tuple[list[int], int]]) -> float:
    """Return P(sum <= bound) to about 1e-9, for a sum of independent counts.

    Each distribution is a list of weights, with the number of cases that have it. The method is
    Gil-Pelaez's inversion of the characteristic function, integrated by the midpoint rule. A normal
    approximation would be simpler, but is too coarse when one run has many more trials.
    """
    probabilities, expected, variance = [], 0.0, 0.0
    for ways, cases in distributions:
        total = sum(ways)
        chances = [count / total for count in ways]
        centre = sum(held * chance for held, chance in enumerate(chances))
        probabilities.append((chances, cases))
        expected += cases * centre
        variance += cases * sum(
            chance * (held - centre) ** 2 for held, chance in enumerate(chances)
        )
    spread = math.sqrt(variance)
    if abs(bound - expected) > 8 * spread + 15:
        return float(bound > expected)

    points = 64
    step = min(math.pi, 12 / spread) / points  # past 12 / spread, the function is below 1e-12
    integral = 0.0
    for index in range(points):
        t = step * (index + 0.5)
        characteristic: complex = 1
        for chances, cases in probabilities:
            characteristic *= (
                sum(cmath.rect(chance, t * held) for held, chance in enumerate(chances)) ** cases
            )
        shifted = characteristic * cmath.rect(1, -t * (bound + 0.5))
        integral += shifted.imag / (2 * math.sin(t / 2)) * step
    return max(0.0, min(0.5 - integral / math.pi, 1.0))


@cache
def failures_needed(trials: int, flaky: int, alpha: Fraction) -> int:
    """Return how many failures in a row it takes to call a steady case broken.

    It is the smallest number that an unchanged model reaches, in any case, with a chance of at most
    `alpha`. The method is a union bound: for each case that looks flaky, at most `false_alarms`
    cases are expected to look steady and then fail that often, whatever their true pass rates. One
    is added to the number of flaky cases, since a baseline may show none by luck. It assumes that
    all trials are independent.
    """

    def is_enough(failures: int) -> bool:
        return (flaky + 1) * false_alarms(trials, failures) <= alpha

    return 1 + bisect_left(range(1, 10**9), True, key=is_enough)


def false_alarms(trials: int, failures: int) -> Fraction | float:
    """Return the most false alarms to expect for each case that looks flaky.

    A case with a true pass rate p passes all n baseline trials and then fails k times with a chance
    of p^n (1-p)^k. It looks flaky with a chance of 1 - p^n - (1-p)^n. This is the maximum of their
    ratio over p. It assumes that trials are independent.
    """
    if failures == 1:
        return Fraction(1, trials)  # the limit as p nears 1

    def log_ratio(p: float) -> float:
        looks_flaky = 1 - p**trials - (1 - p) ** trials
        return trials * math.log(p) + failures * math.log1p(-p) - math.log(looks_flaky)

    low, high = 1e-12, 1 - 1e-12
    for _ in range(80):  # the function has one peak, so a ternary search finds it
        third = (high - low) / 3
        if log_ratio(low + third) < log_ratio(high - third):
            low += third
        else:
            high -= third
    return math.exp(log_ratio(low))


def chance_of_only_failures(passes: int, trials: int, failures: int) -> Fraction:
    """Return the chance that an unchanged case with this history now fails so often in a row.

    It is the p-value of Fisher's exact test, for the history against those failures. It assumes
    that all trials are independent.
    """
    failed = trials - passes
    return Fraction(math.comb(failed + failures, failures), math.comb(trials + failures, failures))


def paired_t_test(changes: list[float]) -> float | None:
    """Return the one-sided p-value for a mean change above 0, by Student's paired t-test.

    It assumes that the cases are independent and that their mean change is about normal. Return
    None if the changes have no spread that can be measured.
    """
    error = standard_error(changes)
    return t_tail(mean(changes) / error, len(changes) - 1) if error else None


def standard_error(changes: list[float]) -> float | None:
    """Return the standard error of the mean change, from the sample standard deviation.

    It assumes independent cases. Return 0 if the changes are equal but for rounding, and None if
    there is only one change or a float cannot hold the result.
    """
    count, centre = len(changes), mean(changes)
    if count < 2 or not math.isfinite(centre):
        return None
    if math.isclose(min(changes), max(changes), rel_tol=1e-9):
        return 0
    error = math.dist(changes, [centre] * count) / math.sqrt((count - 1) * count)
    return error if 0 < error < math.inf else None


def t_tail(t: float, degrees: int) -> float:
    """Return P(T >= t) for Student's t distribution with these degrees of freedom."""
    both_tails = incomplete_beta(degrees / (degrees + t * t), degrees / 2, 0.5)
    return both_tails / 2 if t > 0 else 1 - both_tails / 2


def incomplete_beta(x: float, a: float, b: float) -> float:
    """Return the regularised incomplete beta function I_x(a, b), by its continued fraction."""
    if x in (0, 1):
        return x
    if x > (a + 1) / (a + b + 2):  # the fraction converges quickly only below this
        return 1 - incomplete_beta(1 - x, b, a)
    fraction = 1.0
    for m in range(300, -1, -1):  # from the innermost term outward
        even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        fraction = 1 + odd / (1 + even / fraction)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / (a * fraction)


# === verdict/trust ================================================================================
# Check that two runs can be compared: same suite, same grader, and few errors or skips.


def agreed_value(shards: list[Shard], attribute: str, advice: Text | Phrase) -> str | None:
    """Return the value that the files give for a field of `Origin`. Refuse them if they differ.

    Files that leave it out are ignored. Return None if all do.
    """
    giving = [shard for shard in shards if getattr(shard.origin, attribute)]
    if not giving:
        return None
    first: str = getattr(giving[0].origin, attribute)
    for shard in giving:
        found = getattr(shard.origin, attribute)
        if found != first:
            says = FILES_DISAGREE(
                field=attribute, found=found, other=first, file=giving[0].source.path, advice=advice
            )
            raise InputError(says, Where(file=shard.source.path))
    return first


FILES_DISAGREE = Text(
    en="{field} is {found} here, but {other} in {file}.\n{advice}",
    zh="这里的 {field} 是 {found}，而 {file} 中是 {other}。\n{advice}",
)


def check_origins(suite: Suite | None, shards: list[Shard]) -> None:
    """Refuse files that had different graders, and native files made from another suite."""
    agreed_value(shards, "grader", RUNS_MUST_HAVE_ONE_GRADER)
    agreed_value(shards, "grader_files", RUNS_MUST_HAVE_ONE_GRADER)
    native = [shard for shard in shards if shard.source.format == "native"]
    if not native:
        return
    if suite is None:
        raise InputError(NATIVE_RUN_NEEDS_SUITE(flag=SUITE_FLAG), Where(file=native[0].source.path))

    errors = InputError()
    for shard in native:
        with errors.gathering(Where(file=shard.source.path)):
            check_suite_version(shard, suite)
            check_suite_hash(shard, suite, shards)
    errors.raise_if_any()
    agreed_value(native, "suite", RUNS_MUST_HAVE_ONE_SUITE)


RUNS_MUST_HAVE_ONE_GRADER = Text(
    en="Grade both runs the same way, or the results cannot be compared.",
    zh="两侧须用同一评分方式，结果才可比。",
)
NATIVE_RUN_NEEDS_SUITE = Text(
    en="A native run needs its suite, which says what is critical.\nAdd {flag}.",
    zh="原生格式的运行结果需要配合用例集，关键用例由它定义。\n请加上 {flag}。",
)
RUNS_MUST_HAVE_ONE_SUITE = Text(
    en="Run both sides on the same version of the suite.",
    zh="请让两侧使用同一版本的用例集。",
)


def check_suite_version(shard: Shard, suite: Suite) -> None:
    """Refuse a run that does not name the suite's version, if the suite has one."""
    if suite.version is None or shard.origin.suite == suite.version:
        return
    if shard.origin.suite is None:
        line = as_text({"suite": suite.version, "run": shard.source.role})
        raise InputError(RUN_NAMES_NO_SUITE(line=line))
    says = FILES_DISAGREE(
        field="suite",
        found=shard.origin.suite,
        other=suite.version,
        file=suite.source.path if suite.source else "",
        advice=RUNS_MUST_HAVE_ONE_SUITE,
    )
    raise InputError(says)


RUN_NAMES_NO_SUITE = Text(
    en="The suite has a version, and this run does not say which one it ran.\n"
    "Make this the first line: {line}",
    zh="用例集带有版本，但这份运行结果没有注明版本。\n请在首行加上：{line}",
)


def check_suite_hash(shard: Shard, suite: Suite, both_runs: list[Shard]) -> None:
    """Refuse a run that was made from another suite file.

    A baseline may be older than the suite if every result in both runs has a fingerprint, since any
    edit to a case then shows.
    """
    if shard.origin.suite_sha256 is None or was_made_from(shard, suite):
        return
    results = chain.from_iterable(other.results for other in both_runs)
    if shard.source.role == "baseline" and all(result.get("fingerprint") for result in results):
        return
    raise InputError(
        RUN_IS_OF_ANOTHER_SUITE_FILE(found=shard.origin.suite_sha256, actual=suite.sha256)
    )


RUN_IS_OF_ANOTHER_SUITE_FILE = Text(
    en="The run was made from another suite file: its `suite_sha256` is {found}, and this "
    "suite's is {actual}.\n"
    "Run it again. Only a baseline may be older, when every result on both sides has a "
    "`fingerprint`.",
    zh="这份结果来自另一个用例集文件：`suite_sha256` 为 {found}，当前用例集为 {actual}。\n"
    "请重新运行。只有两侧每条结果都带 `fingerprint` 时，基线才可以使用旧版用例集。",
)


def was_made_from(shard: Shard, suite: Suite) -> bool:
    """Return whether a run gives this suite file's hash, ignoring line ends and a BOM."""
    claimed = (shard.origin.suite_sha256 or "").lower()
    if not (claimed and suite.source):
        return False
    return claimed == suite.sha256 or claimed in resaved_hashes(suite.data)


def what_was_run(shard: Shard) -> dict[str, set[str]]:
    """Return what the files of repeats must agree on, by the name that a refusal gives it."""
    origin = shard.origin
    if origin.sample_filter:
        return origin.variant | {"sample filter": {origin.sample_filter}}
    return origin.variant


def check_same_variant(shards: list[Shard]) -> None:
    """Refuse repeats or reruns whose model, prompt or settings differ from the first file's."""
    for shard in shards[1:]:
        for name, wanted in what_was_run(shards[0]).items():
            others = sorted(what_was_run(shard).get(name, set()) - wanted)
            if others and len(wanted) == 1:
                says = FILES_DISAGREE(
                    field=name,
                    found=others[0],
                    other=min(wanted),
                    file=shards[0].source.path,
                    advice=TRIALS_MUST_BE_OF_ONE_VARIANT(flag=field_flag("ignore", "NAME")),
                )
                raise InputError(says, Where(file=shard.source.path))


TRIALS_MUST_BE_OF_ONE_VARIANT = Text(
    en="Repeats and reruns must be of one model, prompt and setting. Gate different runs one at a "
    "time. If a field of your rows makes no difference, add {flag}.",
    zh="重复运行和重跑必须使用相同的模型、提示词和参数，不同的运行请分别比较。"
    "如果自定义结果中的该字段无关紧要，请加上 {flag}。",
)


def check_errors_and_skips(run: Run, rules: Rules) -> None:
    """Refuse a run in which too many trials errored or were skipped."""
    role, total = ROLE_NAMES[run.role], run.result_count
    # A change that crashes half of the time must not be retried into a PASS.
    is_retried = rules.cases["retries"] and run.role == "candidate"
    limit = rules.cases.get("max_error_rate", 0.25 if is_retried else 0.5)
    if len(run.errored) > limit * total:
        _, first = next(values_of(run.shards, "error"))
        says = TOO_MANY_ERRORS(role=role, n=len(run.errored), total=total, limit=limit, first=first)
        raise InputError(says, run.where)

    if len(run.skipped) == total:
        raise InputError(EVERY_CASE_WAS_SKIPPED(role=role), run.where)
    limit = rules.cases["max_skip_rate"]
    skips = len(run.skipped) - len(list(values_of(run.shards, "expected_failure")))
    if skips > limit * total:
        raise InputError(TOO_MANY_SKIPS(role=role, n=skips, total=total, limit=limit), run.where)


TOO_MANY_ERRORS = Text(
    en="The {role} has errors in {n} of {total} results, over the limit of {limit:percent}%. The "
    "first: {first}.\n"
    "Fix the cause and run it again. The limit is `[cases] max_error_rate`.",
    zh="{role}的 {total} 条结果中有 {n} 条出错，超过上限 {limit:percent}%。首条错误：{first}。\n"
    "请排除故障后重新运行。上限由 `[cases] max_error_rate` 设定。",
)
EVERY_CASE_WAS_SKIPPED = Text(
    en="Every case in the {role} was skipped, so nothing was evaluated.\n"
    "Check why, such as a missing key.",
    zh="{role}中的用例全部被跳过，没有任何评测结果。\n请检查原因，例如是否缺少密钥。",
)
TOO_MANY_SKIPS = Text(
    en="The {role} skipped {n} of {total} results, over the limit of {limit:percent}%.\n"
    "Check why, such as a missing key, and run it again. The limit is `[cases] max_skip_rate`.",
    zh="{role}的 {total} 条结果中有 {n} 条被跳过，超过上限 {limit:percent}%。\n"
    "请检查原因（例如是否缺少密钥）后重新运行。上限由 `[cases] max_skip_rate` 设定。",
)


# === verdict/rule_names ===========================================================================
# Check that every case and slice that the rules name exists.


def check_rule_names(
    rules: Rules, suite: Suite, candidate: Run, base_cases: Sequence[Case]
) -> None:
    """Refuse an ID, pattern or slice that matches nothing, so that a typo turns no rule off."""
    errors = InputError()

    def refuse(path: str, name: str, known: Collection[str]) -> None:
        advice = suggest(name, known) if errors.total < MAX_PROBLEMS else REMOVE_THE_RULE()
        errors.add(NAME_MATCHES_NOTHING(name=name, advice=advice), rules.where(path))

    for pattern, ids in matching_ids(rules, suite.cases).items():
        if not ids:
            refuse("critical.ids", pattern, suite.cases)
    score_slices = [name for limits in rules.scores.values() for name in limits.get("slices", [])]
    if rules.critical["slices"] or rules.slices or score_slices:
        slices = slice_names(suite.cases.values())
        current_and_former = slice_names(
            [*cases_with_candidate_slices(suite, candidate), *base_cases]
        )
        for pattern, names in matching_slices(rules.critical["slices"], current_and_former).items():
            if not names:
                refuse("critical.slices", pattern, slices)
        for pattern, names in matching_slices(score_slices, slices).items():
            if not names:
                refuse("scores", pattern, slices)
        spellings = set(map(plain_spelling, slices))
        for name in rules.slices:
            if plain_spelling(name) not in spellings and not (name == "*" and slices):
                refuse("slices", name, slices)
    errors.raise_if_any()


# === verdict/pass_limits ==========================================================================
# Check the limits on how many cases pass.


def check_critical(scope: Scope, share: Fraction) -> Finding:
    """Check that each critical case passes this share of its trials, whatever the baseline did."""
    failed = [
        pair.case.id
        for pair in scope.cases
        if pair.outcome.after < share * pair.outcome.candidate_trials
    ]
    return Finding(
        passed=not failed,
        judged=len(scope.cases),
        limit=0,
        observed=len(failed),
        blame=failed,
        details={"count": len(scope.cases), "min_share": share},
    )


def check_drop(scope: Scope, limit: Fraction) -> Finding | None:
    """Check that the pass rate fell by no more than the limit.

    With `alpha`, a larger drop also passes if the paired test finds that chance could explain it.
    """
    if not scope.paired:
        return None
    total = tally(scope.paired)
    passed = total.drop <= limit
    details: dict[str, Any] = {
        "count": total.cases,
        "baseline": total.baseline,
        "candidate": total.candidate,
    }
    if "alpha" in scope.limits:
        p_worse, _ = paired_test(count_outcomes(scope.paired))
        passed = passed or p_worse > scope.limits["alpha"]
        details |= {"alpha": scope.limits["alpha"], "p_worse": p_worse}
    return Finding(
        passed=passed,
        judged=total.cases,
        limit=limit,
        observed=max(total.drop, 0),
        blame=regressed(scope.paired),
        details=details,
    )


def check_pass_rate(scope: Scope, limit: Fraction) -> Finding | None:
    """Check that the candidate's pass rate reaches the limit."""
    if not scope.cases:
        return None
    total = tally(scope.cases)
    rate = total.candidate / total.cases
    return Finding(
        passed=rate >= limit,
        judged=total.cases,
        limit=limit,
        observed=rate,
        blame=failing(scope.cases),
        details={"count": total.cases, "candidate": total.candidate},
    )


def check_regressions(scope: Scope, limit: int) -> Finding | None:
    """Check that no more cases regressed than the limit allows, however many improved."""
    if not scope.paired:
        return None
    ids = regressed(scope.paired)
    return Finding(
        passed=len(ids) <= limit,
        judged=len(scope.paired),
        limit=limit,
        observed=len(ids),
        blame=ids,
    )


# === verdict/score_limits =========================================================================
# Check the limits on a score.


def check_worsening(scope: Scope, allowance: Allowance) -> Finding | None:
    """Check that a score's mean or percentile got worse by no more than the allowance.

    With `alpha`, a larger change also passes if a paired t-test finds that chance could explain it.
    Where that test cannot be computed, the allowance alone decides.
    """
    percentile = scope.limits.get("percentile")
    moved = movement_of(scope.paired_values, percentile) if scope.paired_values else None
    if moved is None:
        return None
    worse = 1 if scope.limits["better"] == "lower" else -1  # the sign of a change for the worse
    worsening = worse * (moved.candidate - moved.baseline)
    limit = allowance.of(moved.baseline)
    passed = worsening <= limit + ROUNDING * max(abs(moved.baseline), abs(moved.candidate))

    details: dict[str, Any] = {
        "count": len(moved.changes),
        "baseline": moved.baseline,
        "candidate": moved.candidate,
    }
    if allowance.relative:
        details["relative_limit"] = allowance.amount
    if percentile:
        details["percentile"] = percentile
    if "alpha" in scope.limits:
        changes = moved.log_changes or moved.changes.values()
        p_worse = paired_t_test([worse * change for change in changes])
        if p_worse is not None:
            passed = passed or p_worse > scope.limits["alpha"]
            details |= {"alpha": scope.limits["alpha"], "p_worse": p_worse}

    blame = [case_id for case_id, change in moved.changes.items() if worse * change > 0]
    blame.sort(key=lambda case_id: abs(moved.changes[case_id]), reverse=True)
    return Finding(
        passed=passed,
        judged=len(moved.changes),
        limit=limit,
        observed=max(worsening, 0),
        blame=blame,
        amounts=[moved.changes[case_id] for case_id in blame],
        details=details,
    )


def check_case_worsening(scope: Scope, allowance: Allowance) -> Finding | None:
    """Check that no case's mean score got worse by more than the allowance."""
    series = scope.paired_values
    moved = movement_of(series) if series else None
    if not (series and moved):
        return None
    worse = 1 if scope.limits["better"] == "lower" else -1
    limits, excess = {}, {}
    for case_id, change in moved.changes.items():
        before = mean(series.baseline[case_id])
        limits[case_id] = float(allowance.amount) * (abs(before) if allowance.relative else 1)
        rounding = float(ROUNDING) * abs(before)
        excess[case_id] = worse * change - limits[case_id] - rounding
    ranked = sorted(excess, key=lambda case_id: excess[case_id], reverse=True)
    worst = ranked[0]
    blame = [case_id for case_id in ranked if excess[case_id] > 0]
    return Finding(
        passed=not blame,
        judged=len(excess),
        limit=plain_number(limits[worst]),
        observed=plain_number(max(worse * moved.changes[worst], 0)),
        blame=blame,
        amounts=[moved.changes[case_id] for case_id in blame],
        details={"relative_limit": allowance.amount} if allowance.relative else {},
    )


def check_floor(scope: Scope, limit: Fraction) -> Finding | None:
    """Check that the candidate's mean or percentile of a score is at least the limit."""
    return check_bound(scope, limit, sign=-1)


def check_ceiling(scope: Scope, limit: Fraction) -> Finding | None:
    """Check that the candidate's mean or percentile of a score is at most the limit."""
    return check_bound(scope, limit, sign=1)


def check_bound(scope: Scope, limit: Fraction, sign: int) -> Finding | None:
    """Check a ceiling if `sign` is 1, or a floor if it is -1."""
    series = scope.values
    if not (series and series.candidate):
        return None
    percentile = scope.limits.get("percentile")
    observed = aggregate_score(list(series.candidate.values()), series.geometric, percentile)

    worst = {
        case_id: max(sign * value for value in values)
        for case_id, values in series.candidate.items()
    }
    bound = float(sign * limit)
    blame = [case_id for case_id, value in worst.items() if exceeds(value, bound)]
    blame.sort(key=lambda case_id: worst[case_id], reverse=True)
    return Finding(
        passed=not exceeds(sign * observed, sign * limit),
        judged=len(series.candidate),
        limit=limit,
        observed=observed,
        blame=blame,
        amounts=[sign * worst[case_id] for case_id in blame],
        details={"percentile": percentile} if percentile else {},
    )


def check_unscored(scope: Scope, limit: int) -> Finding | None:
    """Check that at most `limit` trials lack a score that the baseline has for their case.

    Without this check, a candidate could raise its mean by leaving its worst cases unscored.
    """
    if not (scope.paired_values and scope.paired_values.baseline):
        return None
    name = str(scope.name)
    scored_before = [pair for pair in scope.paired if pair.case.id in scope.paired_values.baseline]
    unscored = {pair.case.id: unscored_trials(pair, name) for pair in scored_before}
    total = sum(unscored.values())
    return Finding(
        passed=total <= limit,
        judged=len(scope.paired_values.baseline),
        limit=limit,
        observed=total,
        blame=[case_id for case_id, count in unscored.items() if count],
    )


def unscored_trials(pair: Pair, score: str) -> int:
    """Count the candidate's trials of a case that lack a score.

    A cached reply has no time or cost, so it is not counted for such scores.
    """
    unscored = [trial for trial in pair.candidate if score not in (trial.get("scores") or {})]
    return sum(not (trial.get("cached") and measures_the_call(score)) for trial in unscored)


# === verdict/runs =================================================================================
# Join the baseline's or the candidate's files into one run.


def join_run(role: str, shards: list[Shard], repeats: bool) -> Run:
    """Join files into one run. The order of the files and of their rows does not matter.

    The files are shards of one run. With `repeats`, a case may be in several of them, and each of
    those adds to its trials.
    """
    if repeats and (len(shards) == 1 or share_a_case(shards)):
        check_repeats_agree([shard for shard in shards if shard.is_rows])
        trials = trials_of_repeats(shards)
        name = shards[0].origin.run
    else:
        name = agreed_value(shards, "run", SHARDS_MUST_BE_OF_ONE_RUN(repeats=REPEATS_FLAG))
        trials = trials_by_case(shards)
    run = Run(
        role=role,
        name=run_name(name, shards[0]),
        shards=shards,
        trials=trials,
        rows=rows_by_case(shards),
        fingerprints=dict(values_of(shards, "fingerprint")),
        errored=[case_id for case_id, _ in values_of(shards, "error")],
        skipped=[case_id for case_id, _ in values_of(shards, "skipped")],
    )
    check_case_count(len(trials), run.where)
    if run.result_count > len(trials):
        check_trials(run)
    return run


SHARDS_MUST_BE_OF_ONE_RUN = Text(
    en="Several files on one side must be shards of one run. If they are different runs, gate "
    "each on its own. If they are repeats of one, add {repeats}.",
    zh="同一侧的多个文件必须是同一次运行的分片。如果是不同的运行，请分别比较；"
    "如果是同一配置的重复运行，请加上 {repeats}。",
)


def share_a_case(shards: list[Shard]) -> bool:
    """Return whether any case is in more than one of the files."""
    cases = [set(shard.ids) for shard in shards]
    return len(set().union(*cases)) < sum(map(len, cases))


def check_repeats_agree(shards: list[Shard]) -> None:
    """Refuse files that ran a case with different settings. Shards may each have their own."""
    first_file: dict[str, int] = {}
    for index, shard in enumerate(shards):
        for earlier in sorted({first_file.setdefault(case_id, index) for case_id in shard.ids}):
            check_same_variant([shards[earlier], shard])


def run_name(given: str | None, shard: Shard) -> str:
    """Return the given name or else the file's name, followed by any selection of rows."""
    name = given or os.path.splitext(os.path.basename(shard.source.path))[0]
    selection = ", ".join(f"{key}={value}" for key, value in shard.origin.selection.items())
    return f"{name} ({selection})" if selection else name


def rows_by_case(shards: list[Shard]) -> dict[str, Row]:
    """Return one row for each case, preferring that of a trial that did not error.

    The row gets the slices of all the case's trials, since an errored trial may name none.
    """
    rows: dict[str, Row] = {}
    for shard in shards:
        for case_id, row in zip(shard.ids, shard.rows, strict=False):  # a native shard has none
            earlier = rows.setdefault(case_id, row)
            if earlier is row:
                continue
            rows[case_id] = earlier if row.result.get("error") else row
            if (earlier.slice, earlier.tags) != (row.slice, row.tags):
                first = earlier.slice or row.slice
                names = dict.fromkeys((*earlier.tags, row.slice, *row.tags))
                tags = [name for name in names if name and name != first]
                rows[case_id] = replace(rows[case_id], slice=first, tags=tags)
    return rows


def trials_by_case(shards: list[Shard]) -> dict[str, list[Result]]:
    """Return each case's trials in order. Refuse a trial that is missing or occurs twice."""
    trials: dict[str, list[Result]] = {}
    for shard in shards:
        for case_id, result in zip(shard.ids, shard.results, strict=True):
            trials.setdefault(case_id, []).append(result)
    planned = {
        case_id: row.planned_trials
        for shard in shards
        for case_id, row in zip(shard.ids, shard.rows, strict=False)
        if row.planned_trials
    }
    has_one_trial_each = len(trials) == sum(len(shard.ids) for shard in shards)
    if has_one_trial_each and not planned and not any(values_of(shards, "trial")):
        return trials

    numbers = {}
    for case_id, results in trials.items():
        results.sort(key=trial_number)
        numbers[case_id] = list(map(trial_number, results))
    # A case must have every trial that any other has, unless it asks for its found number of them.
    usual = sorted(set().union(*(numbers[case_id] for case_id in not_among(numbers, planned))))
    lost = {}
    for case_id, found in numbers.items():
        wanted = list(range(planned[case_id])) if case_id in planned else usual
        if found != wanted:
            lost[case_id] = not_among(wanted, found)
    if lost:
        refuse_repeated_trials(shards)
        says = CASES_LACK_TRIALS(ids=list(lost), trials=next(iter(lost.values())))
        raise InputError(says, Where(file=", ".join(shard.source.path for shard in shards)))
    return trials


CASES_LACK_TRIALS = Text(
    en="Some cases lack trials that they should have: {ids}. The first lacks trial {trials}.\n"
    "Run the missing trials.",
    zh="部分用例的运行次数不全：{ids}。其中第一个缺少编号为 {trials} 的结果。\n请补跑缺失的部分。",
)


def trials_of_repeats(shards: list[Shard]) -> dict[str, list[Result]]:
    """Return each case's trials from repeated runs, renumbered from 0.

    A run may be one file or several shards. Either way every case must be in equally many files,
    which shows a lost shard without knowing which files belong together.
    """
    runs = [trials_by_case([shard]) for shard in shards]
    trials: dict[str, list[Result]] = {}
    for run in runs:
        for case_id, results in run.items():
            trials.setdefault(case_id, []).extend(results)
    files = Counter(case_id for run in runs for case_id in run)
    most = max(files.values())
    if short := [case_id for case_id, count in files.items() if count < most]:
        # A file that stopped early has some of the cases of a file that has the missing one.
        whole = next(run for run in runs if short[0] in run)
        cut_short = [
            shard.source.path
            for shard, run in zip(shards, runs, strict=True)
            if short[0] not in run and not whole.keys().isdisjoint(run)
        ]
        paths = cut_short or [shard.source.path for shard in shards]
        says = REPEAT_LACKS_CASES(ids=short, n=files[short[0]], most=most)
        raise InputError(says, Where(file=", ".join(paths)))
    for results in trials.values():
        for position, result in enumerate(results):
            result["trial"] = position
    return trials


REPEAT_LACKS_CASES = Text(
    en="A repeat lacks cases: {ids}. The first is in {n} of the files, and others are in {most}.\n"
    "Check for a lost shard or a run that stopped early. Run that repeat again, or leave all of "
    "its files out.",
    zh="某次重复运行缺少用例：{ids}。其中第一个只在 {n} 个文件中出现，应为 {most} 个。\n"
    "请检查是否漏了分片或运行中途停止，然后重新运行这一次，或去掉它的全部文件。",
)


def refuse_repeated_trials(shards: list[Shard]) -> None:
    """Refuse files in which the same trial of the same case occurs twice."""
    refuse_duplicate_trials(
        (case_id, shard.results[index].get("trial") or 0, shard.where(index))
        for shard in shards
        for index, case_id in enumerate(shard.ids)
    )


def check_trials(run: Run) -> None:
    """Refuse a case that has too many trials, or whose trials have different fingerprints."""
    for case_id, results in run.trials.items():
        if len(results) > MAX_TRIALS:
            says = TOO_MANY_TRIALS(id=case_id, n=len(results), limit=MAX_TRIALS)
            raise InputError(says, run.where)
    for case_id, fingerprint in values_of(run.shards, "fingerprint"):
        if fingerprint != run.fingerprints[case_id]:
            raise InputError(TRIALS_DIFFER_IN_FINGERPRINT(id=case_id), run.where)


TOO_MANY_TRIALS = Text(
    en="{id} has {n} trials, over the limit of {limit}.\nRun fewer trials.",
    zh="{id} 运行了 {n} 次，超过上限 {limit}。\n请减少运行次数。",
)
TRIALS_DIFFER_IN_FINGERPRINT = Text(
    en="The trials of {id} have different fingerprints.\n"
    "Run every trial on the same version of the case.",
    zh="{id} 各次结果的指纹不一致。\n每次运行请使用同一版本的用例。",
)


class RunCounts(NamedTuple):
    """The counts of one run, over all of its cases."""

    cases: int
    trials: int  # of the case that has the most
    results: int
    passed: int
    errors: int
    skips: int


def count_run(run: Run) -> RunCounts:
    return RunCounts(
        cases=len(run.trials),
        trials=max(map(len, run.trials.values())),
        results=run.result_count,
        passed=sum([trial["passed"] for trials in run.trials.values() for trial in trials]),
        errors=len(run.errored),
        skips=len(run.skipped),
    )


# === verdict/limits ===============================================================================
# List every limit that a rules file can set, with the function that checks it.


class Rule(NamedTuple):
    """How to check one limit. `check` returns None if the scope has no case to check."""

    check: Callable[[Scope, Any], Finding | None]
    needs_baseline: bool
    is_floor: bool  # a floor is stricter when higher, and a ceiling when lower


def check_limits(scope: Scope) -> list[Finding]:
    """Return a finding for each of the scope's limits that has at least one case to check."""
    findings = []
    for key, rule in RULES.items():
        if key not in scope.limits:
            continue
        finding = rule.check(scope, scope.limits[key])
        if finding is None:
            continue
        finding.table, finding.name, finding.key = scope.section, scope.name, key
        finding.needs_baseline = rule.needs_baseline
        if finding.passed:
            finding.blame, finding.amounts = [], []
        findings.append(finding)
    return findings


def gated_scores(rules: Rules) -> list[str]:
    """Return the names of the scores on which the rules set at least one limit."""
    return [name for name, limits in rules.scores.items() if limits.keys() & RULES.keys()]


# Each limit, by its key in the rules file. It is checked in every section that has the key.
RULES = {
    "min_share": Rule(check_critical, is_floor=True, needs_baseline=False),
    "max_drop": Rule(check_drop, is_floor=False, needs_baseline=True),
    "min_pass_rate": Rule(check_pass_rate, is_floor=True, needs_baseline=False),
    "max_regressions": Rule(check_regressions, is_floor=False, needs_baseline=True),
    "max_worsening": Rule(check_worsening, is_floor=False, needs_baseline=True),
    "max_case_worsening": Rule(check_case_worsening, is_floor=False, needs_baseline=True),
    "min": Rule(check_floor, is_floor=True, needs_baseline=False),
    "max": Rule(check_ceiling, is_floor=False, needs_baseline=False),
    "max_unscored": Rule(check_unscored, is_floor=False, needs_baseline=True),
}


# === verdict/reruns ===============================================================================
# Match reruns to the candidate's cases, and replace its errored trials with them.


def match_reruns(
    shards: list[Shard], suite: Suite, baseline: Run, candidate: Run
) -> dict[str, list[Result]]:
    """Return the results in the rerun files, by case ID and in order.

    Cached replies are left out, since they only repeat an earlier result.
    """
    if not shards:
        return {}
    # A case that crashed in the candidate may have a fingerprint only in the baseline.
    fingerprint_by_id = baseline.fingerprints | candidate.fingerprints
    ids_by_fingerprint = defaultdict(list)
    for case_id in candidate.trials.keys() & fingerprint_by_id.keys():
        ids_by_fingerprint[fingerprint_by_id[case_id]].append(case_id)

    by_case = defaultdict(list)
    for shard in shards:
        check_rerun_origin(shard, suite, candidate)
        refuse_repeated_trials([shard])
        for index, result in enumerate(shard.results):
            case_id = case_id_of_rerun(
                shard, index, candidate, fingerprint_by_id, ids_by_fingerprint
            )
            if not result.get("cached"):
                by_case[case_id].append(result)
    return dict(by_case)


def check_rerun_origin(shard: Shard, suite: Suite, candidate: Run) -> None:
    """Refuse a rerun whose format, suite, grader, model or run name is not the candidate's."""
    where = Where(file=shard.source.path)
    wanted = candidate.shards[0].source.format
    if shard.source.format != wanted:
        raise InputError(RERUN_HAS_ANOTHER_FORMAT(found=shard.source.format, wanted=wanted), where)
    check_origins(suite, [*candidate.shards, shard])
    if all(
        other.origin.variant == candidate.shards[0].origin.variant for other in candidate.shards
    ):
        check_same_variant([candidate.shards[0], shard])
    names = [other.origin.run for other in candidate.shards if other.origin.run]
    if shard.origin.run and names and shard.origin.run not in names:
        raise InputError(RERUN_IS_OF_ANOTHER_RUN(found=shard.origin.run, wanted=names[0]), where)


RERUN_HAS_ANOTHER_FORMAT = Text(
    en="The rerun's format is {found}, but the candidate's is {wanted}.\n"
    "Write the rerun as the candidate was written.",
    zh="重跑结果的格式是 {found}，而候选是 {wanted}。\n请用与候选相同的格式输出重跑结果。",
)
RERUN_IS_OF_ANOTHER_RUN = Text(
    en="The rerun is of the `run` {found}, but the candidate is {wanted}.\n"
    "Rerun the candidate itself, under its own name.",
    zh="重跑结果的 `run` 是 {found}，而候选是 {wanted}。\n请重跑候选本身，并保持名称不变。",
)


def case_id_of_rerun(
    shard: Shard,
    index: int,
    candidate: Run,
    fingerprint_by_id: dict[str, str],
    ids_by_fingerprint: dict[str, list[str]],
) -> str:
    """Return the ID of the candidate's case that a rerun's result belongs to.

    Match by ID, or else by a fingerprint that only one case has. The fingerprint is needed because
    a reader may form different IDs when it sees only part of a run.
    """
    case_id = shard.ids[index]
    fingerprint = shard.results[index].get("fingerprint") or ""
    edited = bool(fingerprint) and fingerprint_by_id.get(case_id, fingerprint) != fingerprint
    if case_id in candidate.trials and not edited:
        matches = [case_id]
    elif edited and shard.source.format == "native":  # the user chose these IDs, so trust them
        matches = []
    else:
        matches = ids_by_fingerprint.get(fingerprint, [])
    if shard.rows:
        row = shard.rows[index]
        matches = [match for match in matches if are_the_same_case(row, candidate.rows[match])]
    if len(matches) != 1:
        says = RERUN_CASE_WAS_EDITED if edited else RERUN_CASE_MATCHES_NONE
        raise InputError(says(id=case_id), shard.where(index))
    return matches[0]


RERUN_CASE_WAS_EDITED = Text(
    en="{id} has another fingerprint in this rerun than in the candidate.\n"
    "Rerun the same version of the case.",
    zh="{id} 在重跑结果中的指纹与候选不一致。\n请用同一版本的用例重跑。",
)
RERUN_CASE_MATCHES_NONE = Text(
    en="{id} in this rerun matches no case of the candidate.\n"
    "Rerun only the candidate's cases, with its own provider and prompt. If that changes their "
    "IDs, rerun all the cases.",
    zh="重跑结果中的 {id} 对应不到候选的任何用例。\n"
    "请只重跑候选中的用例，并使用候选的模型和提示词；如果部分重跑会改变 ID，请整体重跑。",
)


def are_the_same_case(first: Row, second: Row) -> bool:
    """Return whether two rows agree in name, provider, prompt and task, where both give one."""
    parts = zip((first.name, *first.variant), (second.name, *second.variant), strict=True)
    return all(one == other for one, other in parts if one and other)


def retry_errors(
    candidate: Run, reruns: dict[str, list[Result]], limit: int
) -> tuple[Run, Retries]:
    """Replace each errored trial with the first graded result among its next `limit` reruns.

    Return the updated candidate, and a record of how the reruns were used.
    """
    if not limit:
        return candidate, Retries(used=0, replaced=0, waiting={}, unspent=reruns)

    trials, unspent = dict(candidate.trials), dict(reruns)
    errored_ids = dict.fromkeys(candidate.errored)
    waiting = defaultdict(list)
    used = replaced = 0
    for case_id in errored_ids:
        queue = iter(reruns.get(case_id, []))
        trials[case_id] = case_trials = list(trials[case_id])
        for index, trial in enumerate(case_trials):
            tries = 0
            while trial.get("error") and tries < limit and (result := next(queue, None)):
                tries += 1
                if graded([result]):
                    case_trials[index] = trial = result | Result(
                        trial=trial.get("trial"), retries=tries
                    )
                    replaced += 1
            used += tries
            if trial.get("error") and tries < limit:
                waiting[case_id].append(trial)
        unspent[case_id] = list(queue)
    errored = [
        case_id for case_id in errored_ids for trial in trials[case_id] if trial.get("error")
    ]
    retries = Retries(used=used, replaced=replaced, waiting=dict(waiting), unspent=unspent)
    return candidate._replace(trials=trials, errored=errored), retries


def without_first_errors(reruns: list[Result], retries: int) -> list[Result]:
    """Leave out the first `retries` errors among a case's reruns. Any later one is a failure."""
    ignored = [index for index, rerun in enumerate(reruns) if rerun.get("error")][:retries]
    return [rerun for index, rerun in enumerate(reruns) if index not in ignored]


def count_used_reruns(verdict: Verdict) -> int:
    """Count the reruns' results that were used, for an errored trial or by a rule."""
    by_case = {case_id: case.reruns_used for case_id, case in verdict.rerun_critical.items()}
    if verdict.steady:
        for case_id, case in verdict.steady.failed.items():
            candidate_trials = len(verdict.comparison.candidate.trials[case_id])
            used = len(case.trials) - candidate_trials + case.ignored_errors
            by_case[case_id] = max(used, by_case.get(case_id, 0))
    return verdict.comparison.retries.used + sum(by_case.values())


# === verdict/scores ===============================================================================
# Apply each score's limits, to all cases and within slices.


def check_percentages(comparison: Comparison, rules: Rules) -> None:
    """Refuse a limit or `pass_at` above 1 for a score that is written as percentages.

    A cell of 85% is read as 0.85, so such a limit must have been meant on another scale.
    """
    bounds: list[tuple[str, Any]] = [
        (threshold.score, threshold.pass_at) for threshold in comparison.grading.thresholds
    ]
    for name, limits in rules.scores.items():
        for key in limits.keys() & RULES.keys() - {"max_unscored"}:
            limit = limits[key]
            bounds.append((name, limit.of(Fraction(0)) if isinstance(limit, Allowance) else limit))
    shards = comparison.baseline.shards + comparison.candidate.shards
    for name, limit in bounds:
        if limit > 1 and any(name in shard.scoring.percentages for shard in shards):
            raise InputError(LIMIT_IS_NO_SHARE(name=name, limit=limit, share=limit / 100))


LIMIT_IS_NO_SHARE = Text(
    en="{name} is written as percentages, so 85% is 0.85, and {limit} is out of its range.\n"
    "Write {share} for {limit}%.",
    zh="{name} 以百分数记录（85% 即 0.85），{limit} 超出了它的范围。\n{limit}% 请写作 {share}。",
)


def judge_scores(cases: Populations, comparison: Comparison, rules: Rules) -> list[Finding]:
    """Return the findings for every score with a limit. Refuse a limit with no case to check."""
    check_percentages(comparison, rules)
    if not gated_scores(rules):
        return []
    unwaived_values = series_of(cases.unwaived, comparison)
    paired_values = series_of(cases.paired, comparison)

    findings = []
    for name in gated_scores(rules):
        limits = rules.scores[name]
        paired, compared = cases.paired, paired_values.get(name)
        if worse := edited_and_worse(name, cases, comparison, rules):
            paired = paired + worse
            compared = series_of(paired, comparison)[name]
        scope = Scope(
            section="scores",
            name=name,
            limits={"max_unscored": 0} | limits,
            cases=cases.unwaived,
            paired=paired,
            values=unwaived_values.get(name),
            paired_values=compared,
        )
        found = check_limits(scope)
        unchecked = (limits.keys() & RULES.keys()) - {finding.key for finding in found}
        # Beside another limit, a max_unscored above 0 only says how few cases that limit may see.
        if found and limits.get("max_unscored"):
            unchecked.discard("max_unscored")
        # A candidate that lost the score altogether is not refused, but blocked by max_unscored.
        lost = any(finding.key == "max_unscored" and not finding.passed for finding in found)
        if unchecked and not lost:
            raise InputError(why_score_is_unchecked(name, comparison), rules.where("scores"))
        if limits.keys() & {"max_worsening", "max_case_worsening"}:
            check_baseline_has_score(scope, cases, rules)
        findings += found
        if "slices" in limits and not lost:
            findings += judge_score_by_slice(scope, cases, rules)
    return findings


def edited_and_worse(
    name: str, cases: Populations, comparison: Comparison, rules: Rules
) -> list[Pair]:
    """Return the edited cases in which a score got worse, if the rules have `may_change`.

    They are compared as if unedited, so that an edit cannot hide a loss.
    """
    if not (rules.cases["may_change"] and comparison.changes.edited):
        return []
    for_the_worse = 1 if rules.scores[name].get("better") == "lower" else -1
    worse = []
    for pair in cases.unwaived:
        if pair.outcome.change == "new" and graded(pair.baseline):
            unedited = pair_of(pair.case, graded(pair.baseline), pair.candidate, is_new=False)
            series = series_of([unedited], comparison).get(name)
            moved = movement_of(series) if series else None
            if moved and direction_of_change(moved) == for_the_worse:
                worse.append(unedited)
    return worse


def judge_score_by_slice(scope: Scope, cases: Populations, rules: Rules) -> list[Finding]:
    """Return the findings for a score within each slice that its `slices` key matches.

    A slice that only a wildcard matches may lack the score. One that is named exactly must have it.
    """
    keys = not_among(scope.limits, ("max_unscored", "max_case_worsening"))
    limits = {key: scope.limits[key] for key in keys}
    members = by_slice(scope.cases)
    matches = matching_slices(limits["slices"], slice_names(pair.case for pair in cases.all))
    named_exactly = {name for pattern in matches if "*" not in pattern for name in matches[pattern]}
    findings = []
    for name in sorted(members.keys() & chain(*matches.values())):
        ids = [pair.case.id for pair in members[name]]
        values, paired = series_for_ids(scope.values, ids), series_for_ids(scope.paired_values, ids)
        found = check_limits(scope._replace(limits=limits, values=values, paired_values=paired))
        is_new = all(pair.outcome.change == "new" for pair in members[name])
        if name in named_exactly and len(found) < len(limits.keys() & RULES.keys()) and not is_new:
            raise InputError(SLICE_LACKS_SCORE(slice=name, name=scope.name), rules.where("scores"))
        findings += [replace(finding, slice=name) for finding in found]
    return findings


SLICE_LACKS_SCORE = Text(
    en="No case of the slice {slice} has the score {name} to judge.\n"
    "Measure it there in both runs, or take the slice out of the score's `slices`.",
    zh="分类 {slice} 中没有任何用例有可供判定的分数 {name}。\n"
    "请在两次运行中都为它测量该分数，或把它从该分数的 `slices` 中去掉。",
)


def series_for_ids(series: Series | None, ids: list[str]) -> Series | None:
    """Return the series with only these cases in it."""
    if series is None:
        return None
    baseline, candidate = (
        {case_id: values[case_id] for case_id in ids if case_id in values}
        for values in (series.baseline, series.candidate)
    )
    return series._replace(baseline=baseline, candidate=candidate)


def check_baseline_has_score(scope: Scope, cases: Populations, rules: Rules) -> None:
    """Refuse to compare a score that the baseline has for under half of the candidate's cases."""
    if not (scope.values and scope.paired_values):
        return
    in_candidate = scope.values.candidate
    scored = [pair.case.id for pair in cases.judged if pair.case.id in in_candidate]
    in_both = len(scored) - len(not_among(scored, scope.paired_values.baseline))
    if 2 * in_both < len(scored):
        says = BASELINE_MOSTLY_LACKS_SCORE(name=scope.name, n=in_both, total=len(scored))
        raise InputError(says, rules.where("scores"))


BASELINE_MOSTLY_LACKS_SCORE = Text(
    en="The baseline has the score {name} for only {n} of the {total} cases that the candidate "
    "scored, which is under half.\n"
    "Run the baseline again, with no cache, or remove the score's `max_worsening`.",
    zh="候选有 {total} 个用例带分数 {name}，基线只有其中 {n} 个，不足一半。\n"
    "请关闭缓存重新运行基线，或删除该分数的 `max_worsening`。",
)


def why_score_is_unchecked(name: str, comparison: Comparison) -> Phrase:
    """Explain why a score's limit had no case to check."""
    before = score_names_in(comparison.baseline.shards)
    after = score_names_in(comparison.candidate.shards)
    shards = comparison.baseline.shards + comparison.candidate.shards
    if measures_the_call(name) and any(values_of(shards, "cached")):
        return NO_REPLY_WAS_LIVE(name=name)
    if name not in before and name not in after:
        return NAME_MATCHES_NOTHING(name=name, advice=suggest(name, sorted(before | after)))
    if name not in before:
        return BASELINE_LACKS_SCORE(name=name)
    return SCORE_WAS_NOT_MEASURED(name=name)


NO_REPLY_WAS_LIVE = Text(
    en="The limit on {name} has no live reply to judge: a cached reply has no latency or cost.\n"
    "Run with the cache off, as with promptfoo's `--no-cache`, or remove the limit.",
    zh="{name} 的限制没有可供判定的真实调用：命中缓存的回答没有延迟和成本。\n"
    "请关闭缓存后重新运行（如 promptfoo 的 `--no-cache`），或删除该限制。",
)
BASELINE_LACKS_SCORE = Text(
    en="{name} matches nothing in the baseline, so it cannot be compared.\n"
    "Run the baseline again with this score, or limit it with `min` or `max`.",
    zh="基线中没有分数 {name}，无法比较。\n"
    "请重新运行基线以得到该分数，或改用 `min`、`max` 来限制它。",
)
SCORE_WAS_NOT_MEASURED = Text(
    en="No case that the rules judge has the score {name} on both sides.\n"
    "Measure it in both runs, or remove its limit.",
    zh="参与判定的用例中，没有一个在两侧都有分数 {name}。\n"
    "请在两次运行中都测量它，或删除对应的限制。",
)


# === verdict/slices ===============================================================================
# Apply the limits on passes to each slice.


def judge_slices(
    cases: Populations, floor_cases: list[Pair], rules: Rules
) -> tuple[list[Finding], list[str]]:
    """Return the findings for every slice, and the names of the slices with an unchecked limit.

    A limit goes unchecked if the slice has fewer cases than `min_cases`, or none to check. But if
    the rules name the slice, and the baseline's errors and skips are the cause, refuse the runs.
    `floor_cases` are the cases that `min_pass_rate` counts.
    """
    if not rules.slices:
        return [], []
    names_by_spelling = defaultdict(list)
    for name in not_among(rules.slices, {"*"}):
        names_by_spelling[plain_spelling(name)].append(name)
    judged, floor_members, paired = map(by_slice, (cases.judged, floor_cases, cases.paired))

    findings, unchecked = [], []
    for name, members in sorted(by_slice(cases.all).items()):
        named_by = names_by_spelling.get(plain_spelling(name), [])
        sections = sections_for_slice(name, named_by, rules)
        applying = [section for section in sections if len(members) >= section.get("min_cases", 0)]
        limits = strictest(applying)
        found = check_limits(
            Scope(
                section="slices",
                name=name,
                limits=limits,
                cases=floor_members[name],
                paired=paired[name],
            )
        )
        checked = {finding.key for finding in found}
        if named_by and judged[name] and not_among(limits, checked):
            raise InputError(SLICE_HAS_NO_GRADED_BASELINE(name=name), rules.where("slices"))
        if not_among(strictest(sections), checked):
            unchecked.append(name)
        findings += found
    return findings, unchecked


SLICE_HAS_NO_GRADED_BASELINE = Text(
    en="The rules name the slice {name}, and the baseline errored on or skipped all of its "
    "cases.\n"
    "Run the baseline again, so that the slice can be compared.",
    zh="规则指定了分类 {name}，但它的用例在基线中全部出错或被跳过。\n"
    "请重新运行基线，否则该分类无法比较。",
)


def sections_for_slice(name: str, named_by: list[str], rules: Rules) -> list[Settings]:
    """Return the sections of the rules that a slice must satisfy.

    `named_by` lists the sections that name the slice, in any spelling. Each inherits the limits of
    "*", but not its `min_cases`. A section replaces "*" only for the slice that is spelt exactly
    like it, so that another spelling never loosens a rule.
    """
    wildcard = rules.slices.get("*", {})
    inherited = {key: limit for key, limit in wildcard.items() if key != "min_cases"}
    sections = [inherited | rules.slices[spelling] for spelling in named_by]
    if name not in named_by:
        sections.append(wildcard)
    return sections


def strictest(sections: list[Settings]) -> Settings:
    """Merge several sections of the rules, keeping the strictest value of each limit."""
    limits = {}
    for key in RULES:
        values = [section[key] for section in sections if key in section]
        if values:
            limits[key] = max(values) if RULES[key].is_floor else min(values)
    return limits


# === verdict/units ================================================================================
# Refuse a PASS that rests on a score whose unit has changed since the baseline.


def check_units(comparison: Comparison, rules: Rules) -> None:
    """Refuse the runs if a score that decides, or that has a limit, plainly changed its unit."""
    better = {name: rules.scores[name].get("better") for name in gated_scores(rules)}
    better |= {threshold.score: threshold.better for threshold in comparison.grading.thresholds}
    runs = comparison.baseline, comparison.candidate
    tables = [shard for run in runs for shard in run.shards if shard.is_rows]
    for name, direction in better.items():
        old, new = (
            [scores[name] for _, scores in values_of(run.shards, "scores") if name in scores]
            for run in runs
        )
        if not (old and new):
            continue
        in_percent = {
            name in shard.scoring.percentages for shard in tables if name in shard.scoring.names
        }
        if len(in_percent) > 1 or changed_its_unit(name, direction == "lower", old, new):
            says = SCORE_CHANGED_ITS_SCALE(
                name=name, old=f"{median(old):g}", new=f"{median(new):g}"
            )
            raise InputError(says, comparison.candidate.where)


SCORE_CHANGED_ITS_SCALE = Text(
    en="{name} seems to be on another scale than in the baseline: its median was {old} and is now "
    "{new}.\n"
    "Measure and write it in the same way in both runs (0.9, 90 and 90% are three ways). If the "
    "change is real, record the baseline again.",
    zh="{name} 的量纲似乎与基线不同：中位数原为 {old}，现为 {new}。\n"
    "请在两次运行中使用相同的测量方式和写法（0.9、90 和 90% 是三种写法）；"
    "如果变化属实，请重新记录基线。",
)


def changed_its_unit(name: str, lower_is_better: bool, old: list[float], new: list[float]) -> bool:
    """Return whether a score improved in a way that only another unit explains.

    A change for the worse is left to the limits, since it cannot earn a PASS.
    """
    if not lower_is_better:
        return 0 <= min(old) <= max(old) <= 1 < min(new) or is_tenfold_and_past_1(old, new)
    if measures_the_call(name):
        return median(old) > 0 and 100 * median(new) <= median(old)
    # A count of mistakes may well fall from 20 to 1, but it does not become a fraction.
    is_a_share = max(new) <= 1 and any(0 < value < 1 for value in new)
    return is_a_share and is_tenfold_and_past_1(new, old)


def is_tenfold_and_past_1(small: list[float], large: list[float]) -> bool:
    """Return whether the median of `large` is over 1, and at least ten times that of `small`.

    Only values above 0 count, since 0 is the same in every unit.
    """
    small, large = ([value for value in values if value > 0] for values in (small, large))
    if not (small and large):
        return False
    return median(large) > 1 and median(large) >= 10 * median(small)


# === verdict/critical_share =======================================================================
# Give a critical case that failed enough trials for a `min_share` below 1 to mean something.


CRITICAL_TRIALS = 5


def find_rerun_critical(
    critical: list[Pair], comparison: Comparison, rules: Rules
) -> dict[str, RerunCritical]:
    """Return the critical cases that miss their share in too few trials, each with its reruns.

    There are none unless the caller makes the reruns by itself. No rerun clears a case whose trial
    did not fit `[schema]`.
    """
    share = rules.critical["min_share"]
    if share == 1 or not comparison.can_rerun:
        return {}
    found = {}
    for pair in critical:
        wanted = CRITICAL_TRIALS - len(pair.candidate)
        has_its_share = pair.outcome.after >= share * len(pair.candidate)
        if wanted <= 0 or has_its_share or any("misfits" in trial for trial in pair.candidate):
            continue
        reruns = comparison.retries.unspent.get(pair.case.id, [])
        counted = without_first_errors(reruns, rules.cases["retries"])
        found[pair.case.id] = RerunCritical(
            trials=pair.candidate + counted[:wanted],
            reruns_used=len(reruns) - len(counted[wanted:]),
            needs_more=len(counted) < wanted,
        )
    return found


def with_rerun_trials(pair: Pair, rerun_critical: dict[str, RerunCritical]) -> Pair:
    """Return a critical case with its reruns as trials. Until it has them all, it still fails."""
    case = rerun_critical.get(pair.case.id)
    if case is None or case.needs_more:
        return pair
    return pair_of(pair.case, pair.baseline, case.trials, pair.outcome.change == "new")


# === verdict/steady ===============================================================================
# Apply the steady rule: a case that always or usually passed must not now always fail.


STEADY_TRIALS = 3  # with `alpha`, a case needs this many baseline trials to count as steady
FLAKY_FAILURES = 20  # this many failures with no pass break a flaky case that is guarded


def find_steady_cases(paired: list[Pair], comparison: Comparison, rules: Rules) -> Steady:
    """Find the cases that the rule guards, and the state of each that then failed."""
    most_trials = max(map(len, comparison.baseline.trials.values()))
    fewest_trials = STEADY_TRIALS if "alpha" in rules.steady else 1
    check_steady_trials(most_trials, rules)

    flaky, steady, others = [], [], []
    for pair in paired:
        passes, trials = pair.outcome.before, pair.outcome.baseline_trials
        if 0 < passes < trials:
            flaky.append(pair.case.id)
        if passes == trials >= fewest_trials:
            steady.append(pair)
        elif passes:
            others.append(pair)
    guarded_flaky = guarded_by_history(others, len(flaky), comparison, rules)

    def failures_for(trials: int) -> int:
        if "failures" in rules.steady:
            return int(rules.steady["failures"])
        return failures_needed(trials, len(flaky), rules.steady["alpha"])

    failed = {}
    for pair in steady + guarded_flaky:
        if pair.outcome.after < pair.outcome.candidate_trials:
            reruns = comparison.retries.unspent.get(pair.case.id, [])
            trials = pair.outcome.baseline_trials
            is_steady = pair.outcome.before == trials >= fewest_trials
            failures = failures_for(trials) if is_steady else FLAKY_FAILURES
            failed[pair.case.id] = steady_case(
                pair.candidate, reruns, failures, rules.cases["retries"]
            )
    return Steady(
        failures=failures_for(most_trials),
        guarded=len(steady),
        flaky=flaky,
        guarded_flaky=[pair.case.id for pair in guarded_flaky],
        failed=failed,
    )


def guarded_by_history(
    pairs: list[Pair], flaky: int, comparison: Comparison, rules: Rules
) -> list[Pair]:
    """Return the cases that have passed too often for FLAKY_FAILURES in a row to be chance.

    The flaky cases share `alpha`. None is guarded unless the caller makes the reruns by itself.
    """
    if not (comparison.can_rerun and "alpha" in rules.steady):
        return []
    share = rules.steady["alpha"] / (flaky + 1)
    return [
        pair
        for pair in pairs
        if chance_of_only_failures(*comparison.history_of(pair), FLAKY_FAILURES) <= share
    ]


def check_steady_trials(trials: int, rules: Rules) -> None:
    """Refuse `[steady] alpha` if the baseline has too few trials to show that a case is steady."""
    if "alpha" in rules.steady and trials < STEADY_TRIALS:
        says = STEADY_RULE_NEEDS_TRIALS(n=trials, needed=STEADY_TRIALS)
        raise InputError(says, rules.where("steady.alpha"))


STEADY_RULE_NEEDS_TRIALS = Text(
    en="`[steady] alpha` needs a baseline of {needed} graded trials or more, and this one has "
    "{n}.\n"
    "Run the baseline with more trials (five is a good number), or set `failures` instead.",
    zh="`[steady] alpha` 要求基线中每个用例至少有 {needed} 次有效结果，当前只有 {n} 次。\n"
    "请增加基线的运行次数（建议 5 次），或改用 `failures`。",
)


def steady_case(
    trials: list[Result], reruns: list[Result], failures: int, retries: int
) -> SteadyCase:
    """Decide whether a guarded case that failed is cleared, broken or still a suspect.

    Its reruns count only if the candidate's trials leave it a suspect. The first `retries` errors
    among the reruns are ignored, and any later error counts as a failure. No rerun clears a case
    whose trial did not fit `[schema]`.
    """

    def state_after(results: list[Result]) -> str:
        if any(result["passed"] for result in results):
            return "cleared"
        has_misfit = any("misfits" in trial for trial in trials)
        return "broken" if has_misfit or len(results) >= failures else "suspect"

    if state_after(trials) != "suspect":
        reruns = []
    counted = without_first_errors(reruns, retries)
    results, ignored = trials + counted, len(reruns) - len(counted)
    return SteadyCase(state_after(results), results, failures, ignored_errors=ignored)


def steady_finding(steady: Steady) -> Finding:
    """Return the steady rule's finding, which blocks while any case is broken or a suspect."""
    broken, suspects = steady.ids("broken"), steady.ids("suspect")
    return Finding(
        passed=not broken and not suspects,
        judged=steady.guarded + len(steady.guarded_flaky),
        limit=0,
        observed=len(broken) + len(suspects),
        blame=broken + suspects,
        details={"failures": steady.failures, "broken": len(broken), "suspects": len(suspects)},
        table="steady",
        key="steady",
    )


# === verdict/empty_pass ===========================================================================
# Refuse a PASS that checked next to nothing.


def refuse_an_empty_pass(verdict: Verdict) -> None:
    """Refuse a PASS if the rules saw so little that they could hardly have blocked."""
    rules = verdict.rules
    refuse_a_partial_baseline(verdict.comparison.baseline)
    check_enough_were_compared(verdict)
    check_baseline_was_not_cut_short(verdict)
    if verdict.steady:
        most_graded = max(pair.outcome.baseline_trials for pair in verdict.cases.paired)
        check_steady_trials(most_graded, rules)
    for finding in verdict.findings:
        if finding.key in ("min", "max") and finding.slice is None:
            check_bound_saw_enough(finding, verdict)
    check_units(verdict.comparison, rules)


def refuse_a_partial_baseline(baseline: Run) -> None:
    for shard in baseline.shards:
        if shard.origin.is_partial:
            raise InputError(BASELINE_IS_PARTIAL(), Where(file=shard.source.path))


BASELINE_IS_PARTIAL = Text(
    en="eval-run marked the baseline as partial, so most cases may not be compared.\n"
    "Run it again without `--tag`, `--limit` or `--only`.",
    zh="基线被标记为部分运行，可能有很多用例没有参与比较。\n"
    "请去掉 `--tag`、`--limit` 和 `--only` 后重新运行。",
)


def check_enough_were_compared(verdict: Verdict) -> None:
    """Refuse a PASS if the baseline's errors and skips leave under half of the cases.

    Errors and skips each have a limit, but can pass both limits and still add up to most of the
    run. Rules that raise either limit above a half turn this check off.
    """
    cases, limits = verdict.cases, verdict.rules.cases
    if 2 * len(cases.comparable) >= len(cases.counted):
        return
    if max(limits.get("max_error_rate", 0), limits["max_skip_rate"]) > 0.5:
        return
    usable = sum(
        bool(graded(pair.baseline)) or any(trial.get("expected_failure") for trial in pair.baseline)
        for pair in cases.counted
    )
    if 2 * usable < len(cases.counted):
        says = TOO_FEW_CASES_WERE_COMPARED(n=len(cases.comparable), total=len(cases.counted))
        raise InputError(says, verdict.comparison.baseline.where)


TOO_FEW_CASES_WERE_COMPARED = Text(
    en="The baseline's errors and skips leave only {n} of {total} cases to compare.\n"
    "Run the baseline again. To allow this, raise `max_error_rate` or `max_skip_rate`.",
    zh="除去基线中出错和被跳过的用例，{total} 个用例中只剩 {n} 个可以比较。\n"
    "请重新运行基线；如果可以接受，请调高 `max_error_rate` 或 `max_skip_rate`。",
)


def check_bound_saw_enough(finding: Finding, verdict: Verdict) -> None:
    """Refuse a PASS if a score's `min` or `max` saw under half of the cases.

    `max_unscored` can allow that.
    """
    name = str(finding.name)
    unscored = [unscored_trials(pair, name) for pair in verdict.cases.unwaived]
    unseen = sum(
        lost > 0 and not any(name in (trial.get("scores") or {}) for trial in pair.candidate)
        for pair, lost in zip(verdict.cases.unwaived, unscored, strict=True)
    )
    allowed = verdict.rules.scores[name].get("max_unscored", 0)
    if unseen > finding.judged and sum(unscored) > allowed:
        says = BOUND_SAW_TOO_FEW(name=name, n=finding.judged, total=finding.judged + unseen)
        raise InputError(says, verdict.rules.where("scores"))


BOUND_SAW_TOO_FEW = Text(
    en="The limit on {name} saw only {n} of {total} cases, since the others have no such score.\n"
    "Score them, or say how many trials may lack it with `max_unscored`.",
    zh="{total} 个用例中只有 {n} 个有分数 {name}，它的限制几乎没有起作用。\n"
    "请补上分数，或用 `max_unscored` 指定允许多少条结果缺少该分数。",
)


def check_baseline_was_not_cut_short(verdict: Verdict) -> None:
    """Refuse a PASS under `may_change` if new cases outnumber the compared ones and mostly fail.

    That is how a baseline that stopped early looks: its missing cases pass for new ones.
    """
    if not verdict.rules.cases["may_change"]:
        return
    new = [pair for pair in verdict.cases.unwaived if pair.outcome.change == "new"]
    compared = len(verdict.cases.comparable)
    if len(new) > compared and 2 * tally(new).candidate < len(new):
        says = BASELINE_SEEMS_CUT_SHORT(n=len(new), compared=compared)
        raise InputError(says, verdict.comparison.baseline.where)


BASELINE_SEEMS_CUT_SHORT = Text(
    en="The baseline may have been cut short: only {compared} cases can be compared, while {n} are "
    "new and most of those fail.\n"
    "Run the baseline again, to the end. If the cases really are new, accept the change, or record "
    "a new baseline.",
    zh="基线可能没有跑完：只有 {compared} 个用例可以比较，另有 {n} 个是新用例，且大多未通过。\n"
    "请重新完整运行基线；如果这些用例确实是新增的，请接受此次改动，或重新记录基线。",
)


# === verdict/judge ================================================================================
# Check every limit of the rules against a comparison.


def judge(comparison: Comparison, rules: Rules, waivers: list[Waiver], alone: bool) -> Verdict:
    """Check every limit, and return the verdict.

    A limit that cannot be checked is refused, except that a slice is listed as unchecked instead.
    With `alone` there is no baseline, so the findings that compare two runs are dropped.
    """
    waivers = [waiver for waiver in waivers if waiver.id in comparison.suite.cases]
    cases = populations_of(comparison, waived={waiver.id for waiver in waivers})
    floor_cases = cases.unwaived if rules.cases["may_change"] else cases.judged
    if not cases.paired:
        raise InputError(NO_CASE_IS_LEFT())

    critical = [pair for pair in cases.unwaived if pair.case.critical]
    rerun_critical = find_rerun_critical(critical, comparison, rules)
    critical = [with_rerun_trials(pair, rerun_critical) for pair in critical]
    findings = check_limits(
        Scope(section="critical", name=None, limits=rules.critical, cases=critical, paired=[])
    )
    findings += check_limits(
        Scope(
            section="overall",
            name=None,
            limits=rules.overall,
            cases=floor_cases,
            paired=cases.paired,
        )
    )
    slice_findings, unchecked_slices = judge_slices(cases, floor_cases, rules)
    findings += slice_findings
    findings += judge_scores(cases, comparison, rules)

    steady = None
    if alone:
        findings = [finding for finding in findings if not finding.needs_baseline]
    elif rules.steady:
        steady = find_steady_cases(cases.paired, comparison, rules)
        findings.append(steady_finding(steady))
    return Verdict(
        comparison=comparison,
        rules=rules,
        waivers=waivers,
        cases=cases,
        steady=steady,
        rerun_critical=rerun_critical,
        findings=findings,
        unchecked_slices=unchecked_slices,
        alone=alone,
    )


NO_CASE_IS_LEFT = Text(
    en="No case is left to compare: each is new, waived, or without a graded result in the "
    "baseline.\n"
    "Run the baseline again, or remove waivers.",
    zh="没有可比较的用例：它们不是新用例、已被豁免，就是在基线中没有有效结果。\n"
    "请重新运行基线，或删除部分豁免。",
)


# === verdict/changes ==============================================================================
# Find the cases that were added, edited or retired, and check that the rules allow that.


def find_changes(suite: Suite, baseline: Run, candidate: Run) -> Changes:
    """Return the cases that were added, edited or retired since the baseline.

    Refuse the runs if the candidate's cases are not the suite's, since they cannot be paired then.
    """
    added, missing = (not_among(suite.cases, run.trials) for run in (baseline, candidate))
    extra, gone = cases_outside(suite, candidate, missing), cases_outside(suite, baseline, added)
    check_judge_prompts(baseline, candidate)
    if added or missing or gone:
        check_same_sample_filter(baseline, candidate)

    errors = InputError()
    if missing:
        says = RUN_LACKS_CASES(role=ROLE_NAMES["candidate"], n=len(missing), ids=missing)
        errors.add(says, candidate.where)
    if extra:
        errors.add(CASES_ARE_NOT_IN_SUITE(n=len(extra), ids=extra), candidate.where)
    errors.raise_if_any()
    return Changes(added=added, edited=edited_cases(baseline, candidate), retired=gone)


RUN_LACKS_CASES = Text(
    en="Cases missing from the {role} ({n}): {ids}.\n"
    "Check for a lost shard or a run that stopped early, and run them.",
    zh="{role}缺少 {n} 个用例：{ids}。\n请检查是否漏了分片或运行中途停止，并补跑这些用例。",
)
CASES_ARE_NOT_IN_SUITE = Text(
    en="Cases in the candidate but not in the suite ({n}): {ids}.\n"
    "Add them to the suite, or check their spelling.",
    zh="候选中有 {n} 个用例不在用例集里：{ids}。\n请把它们加入用例集，或检查 ID 拼写。",
)


def check_same_sample_filter(baseline: Run, candidate: Run) -> None:
    """Refuse Inspect's runs if they were cut down by different options, or only one of them was."""
    old, new = (
        {shard.origin.sample_filter for shard in run.shards if shard.origin.sample_filter}
        for run in (baseline, candidate)
    )
    if old != new:
        run, options = (baseline, old - new) if old - new else (candidate, new - old)
        says = ONE_RUN_WAS_FILTERED(role=ROLE_NAMES[run.role], option=min(options))
        raise InputError(says, run.where)


ONE_RUN_WAS_FILTERED = Text(
    en="Only the {role} was run with {option}, so the runs have different cases.\n"
    "Run both in the same way.",
    zh="只有{role}在运行时使用了 {option}，因此两次运行的用例不同。\n请用相同的参数运行两侧。",
)


def cases_outside(suite: Suite, run: Run, missing: list[str]) -> list[str]:
    """Return the run's cases that are not in the suite.

    `missing` lists the suite's cases that the run does not have.
    """
    in_both = len(suite.cases) - len(missing)
    if len(run.trials) == in_both:  # the counts show that there are none, which saves a search
        return []
    return not_among(run.trials, suite.cases)


def check_changes(comparison: Comparison, critical: set[str], rules: Rules) -> None:
    """Refuse the runs if cases were added, edited or retired beyond what the rules allow."""
    suite, baseline, candidate = comparison.suite, comparison.baseline, comparison.candidate
    added, edited, gone = comparison.changes
    errors = InputError()
    with errors.gathering(baseline.where if suite.source else candidate.where):
        check_retired(gone, baseline, rules)
    with errors.gathering(baseline.where):
        check_new_cases(added, edited, suite, baseline, candidate, rules)
    errors.raise_if_any()
    check_critical_cases_ran(critical, suite, candidate, rules)
    check_may_change_limits(comparison.changes, critical, baseline, candidate, rules)


def check_retired(only_in_baseline: list[str], baseline: Run, rules: Rules) -> None:
    """Refuse a case that has left the suite without being listed under `retired`."""
    gone = not_among(only_in_baseline, set(rules.cases["retired"]))
    if gone:
        row = baseline.rows.get(gone[0])
        id_is_the_input = row and row.input is not None and readable_name(row.input) in gone[0]
        details = [A_REWORDED_CASE_IS_GONE()] if id_is_the_input else []
        raise InputError(CASES_ARE_ONLY_IN_BASELINE(n=len(gone), ids=gone), details=details)


A_REWORDED_CASE_IS_GONE = Text(
    en="A case's question is its ID here, so to reword it removes one case and adds another.",
    zh="这里的用例以问题作为 ID，因此改写问题相当于删除一个用例再新增一个。",
)
CASES_ARE_ONLY_IN_BASELINE = Text(
    en="Cases that only the baseline has ({n}): {ids}.\n"
    "Check for a run that stopped early. If they were removed on purpose, list them in the "
    "rules: `[cases] retired`.",
    zh="有 {n} 个用例只存在于基线：{ids}。\n"
    "请检查运行是否中途停止；如果是有意删除，请列入规则的 `[cases] retired`。",
)


def check_new_cases(
    added: list[str], edited: list[str], suite: Suite, baseline: Run, candidate: Run, rules: Rules
) -> None:
    """Refuse more added or edited cases than the rules allow, since they cannot be compared."""
    if added and any(was_made_from(shard, suite) for shard in baseline.shards):
        # The baseline ran this very suite, so it has left them out or lost them.
        refuse_a_partial_baseline(baseline)
        raise InputError(RUN_LACKS_CASES(role=ROLE_NAMES["baseline"], n=len(added), ids=added))
    limited = edited if rules.cases["allow_added"] else added + edited
    if len(limited) > rules.cases["max_new"] and not rules.cases["may_change"]:
        says = TOO_MANY_NEW_CASES(n=len(limited), ids=limited, limit=rules.cases["max_new"])
        raise InputError(says, details=describe_edits(edited, baseline, candidate))


TOO_MANY_NEW_CASES = Text(
    en="Cases that the baseline lacks, or that were edited since ({n}; limit {limit}): {ids}.\n"
    "Run the baseline again, or allow them in the rules: `[cases] may_change = true`, or "
    "`max_new`.",
    zh="{n} 个用例在基线中缺失或已被修改（上限 {limit}）：{ids}。\n"
    "请重跑基线，或在规则的 `[cases]` 中设置 `may_change = true` 或调高 `max_new`。",
)

MAX_CHANGED_PASSES = 5  # how many passing cases `may_change` lets a change edit or retire


def check_may_change_limits(
    changes: Changes, critical: set[str], baseline: Run, candidate: Run, rules: Rules
) -> None:
    """Refuse edits and retirements that go beyond what `may_change` allows.

    It allows no critical case to change, only a few that passed, and at most half of all cases.
    """
    changed = changes.edited + changes.retired
    if not (changed and rules.cases["may_change"]):
        return
    passed = [
        case_id for case_id in changed if any(trial["passed"] for trial in baseline.trials[case_id])
    ]
    if changed_critical := [case_id for case_id in changed if case_id in critical]:
        says = CRITICAL_CASES_CHANGED(ids=changed_critical)
    elif len(passed) > MAX_CHANGED_PASSES:
        says = TOO_MANY_PASSING_CASES_CHANGED(n=len(passed), limit=MAX_CHANGED_PASSES, ids=passed)
    elif 2 * len(changed) > len(baseline.trials):
        says = MOST_CASES_CHANGED(n=len(changed), total=len(baseline.trials), ids=changed)
    else:
        return
    raise InputError(says, candidate.where, describe_edits(changes.edited, baseline, candidate))


CRITICAL_CASES_CHANGED = Text(
    en="Critical cases were edited or retired, which `may_change` does not allow: {ids}.\n"
    "If you intended this, accept the change, or record a new baseline.",
    zh="关键用例被修改或下线了，`may_change` 不允许这样做：{ids}。\n"
    "如果是有意为之，请接受此次改动，或重新记录基线。",
)
TOO_MANY_PASSING_CASES_CHANGED = Text(
    en="{n} cases that passed were edited or retired, and `may_change` allows {limit}: {ids}.\n"
    "If you intended this, accept the change, or record a new baseline.",
    zh="有 {n} 个原本通过的用例被修改或下线，而 `may_change` 最多允许 {limit} 个：{ids}。\n"
    "如果是有意为之，请接受此次改动，或重新记录基线。",
)
MOST_CASES_CHANGED = Text(
    en="{n} of the {total} cases were edited or retired, and `may_change` allows half: {ids}.\n"
    "If you intended this, accept the change, or record a new baseline.",
    zh="{total} 个用例中有 {n} 个被修改或下线，而 `may_change` 最多允许一半：{ids}。\n"
    "如果是有意为之，请接受此次改动，或重新记录基线。",
)


# === verdict/what_if ==============================================================================
# Judge again with something changed, to learn what the verdict rests on.


def cases_to_rerun(verdict: Verdict) -> list[str]:
    """Return the cases whose reruns could turn BLOCKED into PASS, or none if no rerun could."""
    if verdict.passed:
        return []
    best_case = judge_with_errors_replaced(verdict, errors_to_rerun(verdict), at_best=True)
    if not best_case:
        return []
    may_yet_pass = {
        "steady": best_case.steady_ids("suspect"),
        "critical": best_case.short_of_trials,
    }
    for finding in best_case.findings:
        open_cases = set(may_yet_pass.get(finding.table, []))
        if not (finding.passed or (open_cases and open_cases.issuperset(finding.blame))):
            return []
    return unconfirmed_cases(verdict)


def unconfirmed_cases(verdict: Verdict) -> list[str]:
    """Return every case that failed or errored, and of which a rerun would still count."""
    ids = [*errors_to_rerun(verdict), *verdict.steady_ids("suspect"), *verdict.short_of_trials]
    return list(dict.fromkeys(ids))


def errors_to_rerun(verdict: Verdict) -> dict[str, list[Result]]:
    waived = {waiver.id for waiver in verdict.waivers}
    waiting = verdict.comparison.retries.waiting
    return {case_id: trials for case_id, trials in waiting.items() if case_id not in waived}


def rests_on_errors(verdict: Verdict) -> bool:
    """Return whether a BLOCKED would pass if the errored trials had gone as in the baseline."""
    run = verdict.comparison.candidate
    errors = {
        case_id: [trial for trial in run.trials[case_id] if trial.get("error")]
        for case_id in run.errored
    }
    if verdict.passed or not errors:
        return False
    otherwise = judge_with_errors_replaced(verdict, errors, at_best=False)
    return bool(otherwise and otherwise.passed)


def judge_with_errors_replaced(
    verdict: Verdict, errors: dict[str, list[Result]], at_best: bool
) -> Verdict | None:
    """Return the verdict with these errored trials replaced, or None if that is refused.

    With `at_best`, each becomes a pass with the best scores seen in either run. Otherwise it
    becomes its case's best graded trial in the baseline. A critical case, or one with no such
    trial, always gets the pass.
    """
    if not errors:
        return verdict
    comparison, rules = verdict.comparison, verdict.rules
    best_scores = {}
    if rules.scores:
        for name, series in series_of(comparison.pairs, comparison).items():
            choose = min if rules.scores.get(name, {}).get("better") == "lower" else max
            best_scores[name] = choose(chain(*series.baseline.values(), *series.candidate.values()))

    def with_errors_replaced(pair: Pair) -> Pair:
        replacement = Result(passed=True, scores=best_scores)
        before = [] if at_best or pair.case.critical else graded(pair.baseline)
        if before:
            replacement = max(before, key=lambda trial: trial["passed"])
        errored = set(map(id, errors[pair.case.id]))
        trials = [replacement if id(trial) in errored else trial for trial in pair.candidate]
        return pair_of(pair.case, pair.baseline, trials, pair.outcome.change == "new")

    pairs = [
        with_errors_replaced(pair) if pair.case.id in errors else pair for pair in comparison.pairs
    ]
    with suppress(InputError):
        return judge(comparison._replace(pairs=pairs), rules, verdict.waivers, verdict.alone)
    return None


def waivers_behind_pass(verdict: Verdict) -> list[Waiver]:
    """Return the waivers without which this PASS would be blocked or refused."""
    if not (verdict.passed and verdict.waivers):
        return []
    try:
        unwaived = judge(verdict.comparison, verdict.rules, [], verdict.alone)
    except InputError:
        return verdict.waivers
    if unwaived.passed:
        return []
    blame = {case_id for finding in unwaived.findings for case_id in finding.blame}
    return [waiver for waiver in verdict.waivers if waiver.id in blame] or verdict.waivers


# === read/files/secrets ===========================================================================
# Keeping credentials out of the settings that a report shows.


def without_secrets(settings: Any) -> Any:
    """Return settings without the keys that may hold a credential, at any depth of objects."""
    if type(settings) is not dict:
        return settings
    secret = r"(?i)key|secret|password|credential|auth|headers|token$|url$"
    kept = [name for name in settings if not re.search(secret, name)]
    return {name: without_secrets(settings[name]) for name in kept}


# === read/files/typed =============================================================================
# Reading a JSON value that must have a certain type.


class JsonType(NamedTuple):
    """The Python types that a JSON field may have."""

    name: str  # the key of its description in WANTED
    types: tuple[type, ...]

    def or_null(self) -> "JsonType":
        return self._replace(types=(*self.types, NULL))


ABSENT = object()  # marks a missing key, as distinct from null
NULL = type(None)
STRING = JsonType("string", (str,))
NAME = JsonType("name", (str, int))
FLAG = JsonType("flag", (bool,))
INTEGER = JsonType("integer", (int,))
NUMBER = JsonType("number", (int, float, bool, NULL))
LIST = JsonType("list", (list,))
OBJECT = JsonType("object", (dict,))
ANYTHING = JsonType("anything", (str, int, float, bool, list, dict, NULL))


def wrong_value(path: str, wanted: Text, found: Any) -> InputError:
    """Return the error for a value that is missing or is not what was wanted."""
    if found is ABSENT:
        return InputError(FIELD_IS_MISSING(wanted=wanted), Where(path=path))
    written = shorten(json.dumps(found, ensure_ascii=False, default=str), 60)
    return InputError(VALUE_IS_WRONG(found=written, wanted=wanted), Where(path=path))


FIELD_IS_MISSING = Text(
    en="A required field is missing.\nAdd it as {wanted}.",
    zh="缺少必填字段。\n请补上，取值应为{wanted}。",
)
VALUE_IS_WRONG = Text(
    en="Found {found}.\nIt must be {wanted}.",
    zh="取值不合法：{found}。\n此处应为{wanted}。",
)


def required_value(row: Any, path: str, kind: JsonType) -> Any:
    """Return the value at a dotted path. Refuse it if it is missing or has another type."""
    value = peek(row, path, ABSENT)
    if type(value) not in kind.types:
        raise wrong_value(path, WANTED[kind.name], value)
    return value


# Descriptions of valid values, which complete the sentences "It must be ..." and "Add it as ...".
WANTED = {
    "string": Text(en="text in double quotes", zh="带双引号的字符串"),
    "name": Text(en="non-empty text or an integer", zh="非空字符串或整数"),
    "file": Text(
        en='a name with no folder before it, such as `"results.csv"`, or `"logs/"` for a folder',
        zh='不带上级目录的名称，如 `"results.csv"`；输出是目录时写成 `"logs/"`',
    ),
    "flag": Text(en="`true` or `false`, without quotes", zh="不带引号的 `true` 或 `false`"),
    "integer": Text(en="an integer, without quotes", zh="不带引号的整数"),
    "number": Text(en="a finite number without quotes, or `null`", zh="不带引号的有限数或 `null`"),
    "list": Text(en="a list in square brackets", zh="用方括号括起的列表"),
    "object": Text(en="an object in curly braces", zh="用花括号括起的对象"),
    "anything": Text(en="any JSON value", zh="任意 JSON 值"),
    "rate": Text(en="a number from 0 to 1 (5% is 0.05)", zh=" 0 到 1 的数（5% 写作 0.05）"),
    "share": Text(en="a number above 0, at most 1", zh="大于 0 且不超过 1 的数"),
    "alpha": Text(en="a number between 0 and 1", zh="大于 0 且小于 1 的数"),
    "decimal": Text(en="a finite number, without quotes", zh="不带引号的有限数"),
    "percentile": Text(en="a number above 0, at most 100", zh="大于 0 且不超过 100 的数"),
    "count": Text(en="a whole number, 0 or more", zh="非负整数"),
    "positive": Text(en="a whole number, 1 or more", zh="正整数"),
    "names": Text(en='a list of names, such as `["a", "b"]`', zh='名称列表，如 `["a", "b"]`'),
    "paths": Text(
        en="a field's name in quotes, or a list of them",
        zh="带引号的字段名，或字段名的列表",
    ),
    "values": Text(en='a list of values, such as `["A", "B"]`', zh='取值列表，如 `["A", "B"]`'),
    "values by field": Text(
        en='fields with their values, such as `{ status = ["timeout"], "grade.score" = [-1] }`',
        zh='字段及其取值，如 `{ status = ["timeout"], "grade.score" = [-1] }`',
    ),
    "direction": Text(en='`"higher"` or `"lower"`', zh=' `"higher"` 或 `"lower"`'),
    "allowance": Text(
        en='a number of 0 or more, or a share like `"10%"`',
        zh='非负数，或 `"10%"` 这样的百分比',
    ),
    "date": Text(en="a date, such as `2027-01-31`", zh="日期，如 `2027-01-31`"),
    "table": Text(
        en="a table, with its keys under a header in brackets",
        zh="一个表（把各项写在方括号标题之下）",
    ),
    "waivers": Text(
        en="tables, each under its own `[[waivers]]`",
        zh="多个表，每个都写在 `[[waivers]]` 之下",
    ),
}


def optional_value(row: Any, path: str, kind: JsonType, default: Any = None) -> Any:
    """Return the value at a dotted path, or `default` if missing or null. Refuse other types."""
    value = peek(row, path)
    if value is None:
        return default
    if type(value) not in kind.types:
        raise wrong_value(path, WANTED[kind.name], value)
    return value


def check_objects(rows: list[Any], where: Locate) -> None:
    """Refuse every row that is not a JSON object."""
    if set(map(type, rows)) <= {dict}:  # the usual case, checked without a Python loop
        return
    errors = InputError()
    for index, row in enumerate(rows):
        if type(row) is not dict:
            errors.absorb(wrong_value("", WANTED["object"], row), where(index))
    errors.raise_if_any()


# === read/files/archive ===========================================================================
# Reading a zip file in memory.


class Archive:
    """A zip file, read in memory. If two members have the same name, the later one is used."""

    ZSTANDARD = 93  # the zip format's number for this compression method

    def __init__(self, data: bytes) -> None:
        import zipfile

        self.data = data
        with self.unpacking():
            self.zip = zipfile.ZipFile(io.BytesIO(data))
        self.members = {member.filename: member for member in self.zip.infolist()}
        if sum(member.file_size for member in self.members.values()) > MAX_BYTES:
            raise InputError(FILE_IS_TOO_LARGE())

    @staticmethod
    @contextmanager
    def unpacking() -> Iterator[None]:
        """Turn a failure to unpack into an InputError."""
        try:
            yield
        except ImportError:
            raise InputError(LOG_NEEDS_ZSTANDARD()) from None
        except MemoryError:
            raise
        except Exception as error:  # each decompressor has error types of its own
            raise InputError(SYNTAX_IS_INVALID(syntax="zip", detail=str(error))) from None

    def read(self, name: str) -> bytes:
        """Unpack a member, up to its declared size, which was checked against the size limit."""
        member = self.members[name]
        with self.unpacking():
            if member.compress_type != self.ZSTANDARD:
                return self.zip.open(member).read(member.file_size)
            import struct

            from compression import zstd  # type: ignore[import-not-found,unused-ignore]

            # zipfile stops after one Zstandard frame, and Inspect writes several for a large
            # member. So skip the local header, with its name and extra field, and read them all.
            lengths = struct.unpack_from("<HH", self.data, member.header_offset + 26)
            start = member.header_offset + 30 + sum(lengths)
            frames = io.BytesIO(self.data[start : start + member.compress_size])
            return bytes(zstd.open(frames).read(member.file_size))


LOG_NEEDS_ZSTANDARD = Text(
    en="This log is packed with Zstandard, which needs Python 3.14 or newer.\n"
    "Use that Python, or write JSON with `inspect eval --log-format json` or "
    "`inspect log convert --to json`.",
    zh="该日志用 Zstandard 压缩，需要 Python 3.14 或更高版本。\n"
    "请升级 Python，或用 `inspect eval --log-format json`、`inspect log convert --to json` "
    "生成 JSON 日志。",
)
SYNTAX_IS_INVALID = Text(
    en="The file is not valid {syntax}: {detail}.\n"
    "Correct the file. If it was cut short, generate it again.",
    zh="文件不是合法的 {syntax}：{detail}。\n请修正；如果文件被截断，请重新生成。",
)


# === read/files/load ==============================================================================
# Reading a file from disk, detecting its syntax, and parsing it.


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


# === read/files/settings ==========================================================================
# Validating a section of a TOML file against its known keys.
#
# Each `read_*` function for a value returns it converted, or None if it is not valid.


class Setting(NamedTuple):
    """A key of a TOML section. If `read` returns None, the error says what is `wanted`."""

    read: Callable[[Any], Any]
    wanted: Text


def read_section(given: Any, known: dict[str, Setting], required: Iterable[str]) -> Settings:
    """Return a section's converted values. Refuse unknown keys, missing keys and bad values."""
    if type(given) is not dict:
        raise wrong_value("", WANTED["table"], given)
    settings, errors = {}, InputError()
    for key, value in given.items():
        if key not in known:
            errors.add(NAME_IS_UNKNOWN(name=key, advice=suggest(key, known)), Where(path=key))
            continue
        settings[key] = known[key].read(value)
        if settings[key] is None:
            errors.absorb(wrong_value(key, known[key].wanted, value))
    for key in not_among(required, given):
        errors.absorb(wrong_value(key, known[key].wanted, ABSENT))
    errors.raise_if_any()
    return settings


def decimal_reader(accept: Callable[[float], bool]) -> Callable[[Any], Fraction | None]:
    """Make a reader for the numbers that `accept` allows. It reads 0.1 as exactly 1/10."""

    def read(value: Any) -> Fraction | None:
        if type(value) in (int, float) and accept(value):
            return Fraction(repr(value))
        return None

    return read


def integer_reader(least: int) -> Callable[[Any], int | None]:
    """Make a reader for integers of at least `least`."""
    return lambda value: value if type(value) is int and value >= least else None


def choice_reader(*words: str) -> Callable[[Any], str | None]:
    """Make a reader that accepts only these words."""
    return lambda value: value if value in words else None


def read_flag(value: Any) -> bool | None:
    return value if type(value) is bool else None


def read_name(value: Any) -> str | None:
    """Read text that is not blank, or an integer, as text."""
    if type(value) in NAME.types and str(value).strip():
        return str(value)
    return None


def read_file_name(value: Any) -> str | None:
    """Read a file's name, or a folder's with "/" at its end. It must be no path, "." or ".."."""
    name = read_name(value)
    if not name or re.search(r"[/\\\0]|^\.{0,2}$", name.removesuffix("/")):
        return None
    return name


def read_names(value: Any) -> list[str] | None:
    if type(value) is list and all(map(read_name, value)):
        return [str(name) for name in value]
    return None


def read_paths(value: Any) -> list[str] | None:
    """Read one field's path or a list of them. "" gives an empty list, which turns a role off."""
    paths = value if type(value) is list else [value]
    if all(type(path) is str for path in paths):
        return [path.strip() for path in paths if path.strip()]
    return None


def read_values(value: Any) -> list[str] | None:
    """Read one value or a list of them as text, leaving out ""."""
    values = value if type(value) is list else [value]
    if all(type(item) in (str, int, float, bool) for item in values):
        return [as_text(item) for item in values if item != ""]
    return None


def read_values_by_field(value: Any) -> dict[str, list[str]] | None:
    """Read a mapping from fields to their values. Here "" is kept, and means a blank cell."""
    if type(value) is not dict:
        return None
    values_by_field = {}
    for name, given in value.items():
        if read_values(given) is None:
            return None
        items = given if type(given) is list else [given]
        values_by_field[name] = [as_text(item) for item in items]
    return values_by_field


def read_date(value: Any) -> str | None:
    """Read a TOML date, or a date in quotes, as YYYY-MM-DD."""
    import datetime

    with suppress(ValueError):
        return datetime.date.fromisoformat(str(value)).isoformat()
    return None


# === read/files/reading ===========================================================================
# The state that all readers share, and selecting rows by the values of their fields.


@dataclass
class Reading:
    """The user's settings for reading the runs, and what was learnt from the files so far.

    Later files are read as the earlier ones were, so that a case gets the same ID in all of them.
    """

    job: Job
    fields: Settings
    used_scores: list[str]  # the scores that a limit, a pass mark or --scorer names
    by_score: bool  # the user has said that scores decide which trials pass
    finds_roles: bool = True  # by the fields' names; not if the rules have a `[schema]`
    sides: dict[str, Rules] = field(default_factory=dict)  # see `rules_by_side`
    tables: list[Shard] = field(default_factory=list)  # the files of rows read so far
    roles: dict[str, list[str]] | None = None  # the fields' roles in the first file of rows
    slices: list[FieldSlice] = field(default_factory=list)  # of all the files of rows
    numbering: str = ""  # the field that numbers the rows, if their IDs are made from inputs
    twins: dict[str, dict[float, str]] = field(default_factory=dict)  # IDs by input and number
    ranks: dict[str | None, str] = field(default_factory=dict)  # each fingerprint's first rank
    # For each JUnit test name that occurs in several suites: the attribute of <testsuite> that
    # tells the tests apart, and the IDs that they were given.
    split_by: dict[str, str] = field(default_factory=dict)
    split_ids: dict[str, list[str]] = field(default_factory=dict)

    def schema_of(self, role: str) -> Schema | None:
        """Return the schema that holds the files of the baseline, the candidate or a rerun."""
        return self.sides[role].schema if role in self.sides else None

    def fields_of(self, role: str) -> Settings:
        """Return the `[fields]` with which one side's files are read."""
        return self.sides[role].fields if role in self.sides else self.fields

    def selection(self, role: str) -> dict[str, str]:
        """Return the conditions that select a side's rows. Reruns use the candidate's."""
        return self.job.baseline_where if role == "baseline" else self.job.candidate_where


def runs_among(shards: list[Shard]) -> list[list[Shard]]:
    """Group one side's shards into runs. Each rerun is a run of its own.

    Repeats stay together, so that a case has the ID that it would have in one of them alone.
    """
    if shards and shards[0].source.role == "rerun":
        return [[shard] for shard in shards]
    return [shards]


def check_selection(selection: dict[str, str], known: Collection[str]) -> None:
    """Refuse a condition on a field that the file does not have."""
    for key in selection:
        if key not in known:
            raise InputError(SELECTION_KEY_IS_UNKNOWN(name=key, advice=suggest(key, known)))


SELECTION_KEY_IS_UNKNOWN = Text(
    en="There is no field {name} to select rows by.\n{advice}",
    zh="没有可用于筛选的字段 {name}。\n{advice}",
)


def selected(values_by_field: dict[str, list[str]], selection: dict[str, str]) -> list[int]:
    """Return the indexes of the rows that meet every condition. Refuse if there are none.

    Exact matches are preferred. Only if there are none may a value match in another spelling.
    """
    kept: Iterable[int] = range(len(next(iter(values_by_field.values()), [])))
    for key, wanted in selection.items():
        values = values_by_field[key]
        matches = [index for index in kept if values[index] == wanted]
        if not matches:
            matches = [index for index in kept if is_same_value(values[index], wanted)]
        if not matches:
            choices = list(dict.fromkeys(values[index] for index in kept))
            raise InputError(SELECTION_IS_EMPTY(name=key, value=wanted, values=choices))
        kept = matches
    return list(kept)


SELECTION_IS_EMPTY = Text(
    en="No row has {value} as its {name}.\nChoose from: {values}.",
    zh="没有 {name} 为 {value} 的行。\n可选的值有：{values}。",
)


def is_same_value(first: str, second: str) -> bool:
    """Return whether two texts differ only by a final ".0", or by the case of a boolean.

    They are not compared as numbers, because version 1.10 is not version 1.1.
    """
    if first.lower() in ("true", "false"):
        return first.lower() == second.lower()
    return parse_number(first) is not None and first.removesuffix(".0") == second.removesuffix(".0")


# === read/files/ids ===============================================================================
# Forming the IDs of cases. Users' rules name cases by these IDs, so they must never change.


def checked_ids(ids: list[str], where: Locate, path: str = "id") -> list[str]:
    """Return the IDs unchanged. Refuse too many of them, a blank one, or one that is too long."""
    check_case_count(len(set(ids)))
    if not all(map(str.strip, ids)):
        blank = [index for index, case_id in enumerate(ids) if not case_id.strip()]
        says = IDS_ARE_BLANK(n=len(blank), total=len(ids), name=path)
        raise InputError(says, Where(path=path).within(where(blank[0])))
    longest = max(ids, key=len)
    if len(longest) > MAX_ID_LENGTH:
        says = ID_IS_TOO_LONG(n=len(longest), limit=MAX_ID_LENGTH)
        raise InputError(says, where(ids.index(longest)))
    return ids


IDS_ARE_BLANK = Text(
    en="{name} is blank in {n} of {total} rows, so they cannot be paired.\n"
    "Give each row its case's ID. Merged cells in a spreadsheet leave such blanks.",
    zh="共 {total} 行，其中 {n} 行的 {name} 为空，无法配对。\n"
    "请为每一行填上用例 ID。电子表格中的合并单元格会留下这样的空白。",
)
ID_IS_TOO_LONG = Text(
    en="An ID of {n} characters is over the limit of {limit}.\nGive the case a shorter name.",
    zh="ID 长度为 {n} 个字符，超过上限 {limit}。\n请给用例取个短一些的名字。",
)


def assign_ids(shards: list[Shard], reading: Reading) -> None:
    """Set `ids` on each shard of one run, unless its reader has already done so."""
    if not shards or shards[0].ids:
        return
    varied = varied_parts(shards)
    for shard in shards:
        shard.ids = form_ids(shard, shard.rows, varied, reading)


def varied_parts(shards: list[Shard]) -> list[int]:
    """Return the indexes of the parts of `Row.variant` that have several values in a run.

    For example, the provider is such a part if promptfoo ran each test on two providers.
    """
    variants = {row.variant for shard in shards for row in shard.rows}
    parts = zip(*variants, strict=True)
    return [index for index, values in enumerate(parts) if len(set(values)) > 1]


def form_ids(shard: Shard, rows: list[Row], varied: list[int], reading: Reading) -> list[str]:
    """Return the ID of each row.

    An ID starts with the case's name. The input is added if the name is missing or not unique, and
    then each part of the variant that `varied` lists. Cases whose IDs are still equal are numbered.
    """
    positions = [(i,) if row.position is None else row.position for i, row in enumerate(rows)]
    cases = dict(zip(positions, rows, strict=True))
    uses = Counter([(row.variant, row.name) for row in cases.values()])
    ids = {}
    for position, row in cases.items():
        parts = [row.name] if row.name else []
        if not row.name or uses[row.variant, row.name] > 1:
            parts.append(readable_name(row.input))
        for index in varied:
            parts.append(readable_name(row.variant[index]))
        ids[position] = fitting_id(" | ".join(parts))
    if len(set(ids.values())) < len(ids):
        for twins in positions_sharing_an_id(ids):
            check_distinguishable(shard, [cases[position] for position in twins])
        number_shared_ids(shard, ids, cases, reading)
    return [ids[position] for position in positions]


def fitting_id(name: str) -> str:
    """Shorten a name that is too long for an ID, leaving room for a suffix such as " #2"."""
    return name if len(name) < MAX_ID_LENGTH - 10 else readable_name(name, 200)


def positions_sharing_an_id(ids: dict[Any, str]) -> list[list[Any]]:
    """Find the IDs that several cases share, and return the positions of each one's cases."""
    groups = defaultdict(list)
    for position, case_id in ids.items():
        groups[case_id].append(position)
    return [twins for twins in groups.values() if len(twins) > 1]


def check_distinguishable(shard: Shard, twins: list[Row]) -> None:
    """Refuse cases that have no name and no input, unless their fingerprints tell them apart."""
    distinct = {row.result.get("fingerprint") for row in twins}
    if not (twins[0].name or twins[0].input) and len(distinct) < len(twins):
        raise InputError(CASE_HAS_NO_IDENTITY(), Where(file=shard.source.path))


CASE_HAS_NO_IDENTITY = Text(
    en="A case has neither a name nor an input that tells it from the others.\n"
    "Give it a name or a description.",
    zh="有一个用例既没有名称，也没有能与其他用例区分开的输入。\n请为它设置名称或描述。",
)


def number_shared_ids(
    shard: Shard, ids: dict[Any, str], cases: dict[Any, Row], reading: Reading
) -> None:
    """Rename cases that share an ID to "ID", "ID #2" and so on, in `ids`, and add a notice.

    They are ordered by rank, so that reordering a file does not swap their IDs, and then by
    position. A fingerprint keeps the rank that it first had, which is its rank in the baseline.
    """

    def order(position: Any) -> tuple[str, Any]:
        row = cases[position]
        fingerprint = row.result.get("fingerprint")
        return reading.ranks.setdefault(fingerprint, row.rank or fingerprint or ""), position

    numbered = []
    for twins in positions_sharing_an_id(ids):
        case_id = ids[twins[0]]
        for count, position in enumerate(sorted(twins, key=order), 1):
            ids[position] = case_id if count == 1 else f"{case_id} #{count}"
            numbered.append(ids[position])
    shard.shown.notices.append(
        ReaderNotice("equal_inputs", "ids", numbered, EQUAL_INPUTS_WERE_NUMBERED)
    )


EQUAL_INPUTS_WERE_NUMBERED = Text(
    en="Cases with the same input and no name of their own were numbered in order: {items}.",
    zh="这些用例输入相同且没有各自的名称，已按顺序编号：{items}。",
)


# === read/rows/flatten ============================================================================
# Turn JSON objects into columns, with a nested field under its dotted path.


def flatten_rows(rows: list[dict[str, Any]], prefix: str, blanks: int = 0) -> dict[str, list[Any]]:
    """Return the rows by column, with a further column for each field of a nested object.

    An object is not expanded if it is very deep, or has so many different keys that they must be
    data. `blanks` counts the cells that earlier columns left empty, so that a sparse file is
    refused before it fills the memory.
    """
    names = dict.fromkeys(chain.from_iterable(rows))
    if prefix and (len(names) > 200 or prefix.count(".") > 5):
        return {}
    if len(names) > MAX_FIELDS:
        raise InputError(TOO_MANY_FIELDS(limit=MAX_FIELDS))
    blanks += len(names) * len(rows) - sum(map(len, rows))
    if blanks > (limit := max(MAX_BLANK_CELLS, 200 * len(rows))):
        raise InputError(ROWS_ARE_TOO_SPARSE(limit=limit))
    cells_by_field: dict[str, list[Any]] = {}
    for name in names:
        cells = cells_by_field[prefix + name] = [row.get(name) for row in rows]
        if name in ("scores", "metrics"):
            cells = list(map(keyed_by_name, cells))
        if dict in set(map(type, cells)):
            inner = [cell if type(cell) is dict else {} for cell in cells]
            for path, nested in flatten_rows(inner, f"{prefix}{name}.", blanks).items():
                cells_by_field.setdefault(path, nested)
                blanks += nested.count(None)
        if len(cells_by_field) > MAX_FIELDS:
            raise InputError(TOO_MANY_FIELDS(limit=MAX_FIELDS))
    return cells_by_field


ROWS_ARE_TOO_SPARSE = Text(
    en="The rows share so few fields that their table would have over {limit} blank cells.\n"
    "Put the fields that only some rows have inside one object, such as `details`.",
    zh="各行的字段差别太大，展开成表格后空单元格会超过 {limit} 个。\n"
    "请把只有部分行才有的字段放进同一个对象，例如 `details`。",
)


def keyed_by_name(cell: Any) -> Any:
    """Turn a list such as [{"name": "f1", "value": 1}] into an object that is keyed by name.

    Any other value, and a list in which a name is missing or repeated, is returned as it is.
    """
    if type(cell) is not list:
        return cell
    named = {item["name"]: item for item in cell if type(peek(item, "name")) is str}
    return named if len(named) == len(cell) else cell


# === read/rows/json_paths =========================================================================
# Follow a dotted path, such as `runs.-1.results`, through a JSON value.


def value_at(value: Any, path: str) -> Any:
    """Return the value at a dotted path, or None if there is none.

    A number picks an item of a list, and -1 picks the last. A key may itself contain dots, and the
    longest key that leads to a value wins.
    """
    if path in ("", "."):
        return value
    if type(value) is list:
        index, _, rest = path.partition(".")
        fits_list = re.fullmatch(r"-?[0-9]{1,9}", index) and -len(value) <= int(index) < len(value)
        return value_at(value[int(index)], rest) if fits_list else None
    if type(value) is not dict:
        return None
    parts = path.split(".")
    for count in range(len(parts), 0, -1):
        key = ".".join(parts[:count])
        if key in value:
            found = value_at(value[key], ".".join(parts[count:]))
            if found is not None:
                return found
    return None


def items_at(value: Any, path: str) -> list[Any]:
    """Return every value at a path in which `*` stands for each item of a list or an object.

    An item that lacks the rest of the path gives None, so that it cannot go unnoticed.
    """
    head, star, tail = (part.strip(".") for part in f".{path}.".partition(".*."))
    found = value_at(value, head)
    if not star:
        return [found]
    if type(found) is dict:
        found = list(found.values())
    if type(found) is not list:
        return []
    return [inner for item in found for inner in items_at(item, tail) or [None]]


def cells_at(table: Table, path: str) -> list[Any] | None:
    """Return each row's value at a path that leads into a field, or None if no row has one.

    The value is a list if the path has a `*`. A cell of a CSV file may hold its list as JSON.
    """
    keys = path.split(".")
    for count in range(1, len(keys)):
        parent, rest = ".".join(keys[:count]), ".".join(keys[count:])
        if parent not in table.columns:
            continue
        if is_list_path(path):
            return [items_at(parsed_cell(cell), rest) for cell in table.columns[parent]]
        cells = [value_at(cell, rest) for cell in table.columns[parent]]
        if any(cell is not None for cell in cells):
            return cells
    return None


def parsed_cell(cell: Any) -> Any:
    """Return the list or the object that a text holds as JSON. Return any other cell as it is."""
    if isinstance(cell, str) and cell.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    return cell


# === read/rows/field_names ========================================================================
# Judge from a field's name alone which role it may have.


UNNAMED = "Unnamed: 0"  # pandas' name for the index column, which it writes with none

# The usual names of each role, the likeliest first, as `plain_name` spells them. Five keys are not
# roles that a user can set. A "name" or a "position" can stand in for an ID, and a "prompt" for an
# input. A "maybe passed" field may instead hold an answer, and a "doubtful" one may only say that
# the call returned.
USUAL_NAMES = {
    "id": """(key) exampleid caseid testcaseid testid questionid queryid sampleid taskid instanceid
        scenarioid fixtureid problemid itemid qid id uid 用例id 用例编号 问题id 编号 题号""",
    "name": """casename testname testcase evalname name case test eval scenario fixture
        用例名称 用例""",
    "position": "index idx no number row rownumber linenumber 序号 # unnamed:0",
    "input": """question userinput userquery userquestion query input inputs inputtext problem
        instruction utterance usermessage task intent request text
        问题 用户问题 输入 用户输入 题目 提问""",
    "prompt": "prompt userprompt 提示词",
    "expected": """expected expectedoutput expectedanswer expectedresponse groundtruth groundtruths
        referenceanswer reference truth gold goldanswer correctanswer ideal target targets
        期望答案 期望输出 期望结果 预期答案 预期输出 预期结果 标准答案 参考答案""",
    "output": """output actualoutput modeloutput response modelresponse actual actualanswer
        generatedanswer generated predictedanswer prediction predicted finalanswer modelanswer
        completion answer outputs 回答 模型回答 模型答案 输出 模型输出 实际输出 实际回答 答案""",
    "error": "error errormessage errormsg err exception 错误信息 报错 异常",
    "trial": """trial trialindex repeat repetition rep epoch attempt iteration 试验 轮次
        repetitionnumber trialnumber repeatindex""",
    "slice": """slice category topic domain subject type questiontype querytype tasktype dataset
        group difficulty tags tag 切片 类别 分类 类型 主题 领域 难度 标签""",
    "skipped": "skipped isskipped 跳过 已跳过 是否跳过",
    "cached": "cached iscached cachehit fromcache wascached cache 缓存 命中缓存 缓存命中 是否缓存",
    "passed": "passed pass ispassed ispass passfail iscorrect 通过 是否通过 是否正确 是否准确",
    "maybe passed": """correct verdict result outcome grade judgment judgement resolved
        正确 结果 判定 结论 评测结果 测试结果 判定结果""",
    "doubtful": "success succeeded ok status exactmatch match 成功 是否成功 状态",
}

# A nested field, such as `vars.question`, gets a role by its name only under one of these parents.
CASE_PARENTS = "inputs input vars metadata meta case testcase test sample item example doc data row"
ANSWER_PARENTS = "outputs output result response inputs"
GRADER_PARENTS = "grade grading grader judge judgment eval evaluation result score scores metrics"

# A field that begins like should_pass says what ought to happen, and not what did.
CASE_PREFIXES = ("expect", "gold", "reference", "inputs", "should", "must")


@cache
def plain_name(name: str) -> str:
    """Return a field's name without letter case, character width, spaces or separators."""
    return re.sub(r"[_?/-]", "", plain_spelling(name))


@cache
def usual_name_rank(name: str, role: str) -> int | None:
    """Return how likely a field is to have a role, where 0 is the likeliest.

    Return None if its name is not a usual one for the role. A nested field ranks just after a
    top-level field of the same name.
    """
    parent, _, last = name.rpartition(".")
    parents = ANSWER_PARENTS if role in ("output", "error", "cached") else CASE_PARENTS
    is_pass_role = role in ("passed", "maybe passed", "doubtful")
    if parent and not is_pass_role and plain_name(parent) not in parents.split():
        return None
    usual = USUAL_NAMES[role].split()
    if plain_name(last) not in usual:
        return None
    return 2 * usual.index(plain_name(last)) + bool(parent)


def has_usual_name(name: str, *roles: str) -> bool:
    """Return whether a field has a usual name for any of these roles."""
    return any(usual_name_rank(name, role) is not None for role in roles)


def named_like_pass_field(name: str) -> bool:
    """Return whether a name suggests a pass field, as `correct` and `tone_result` do.

    Names such as `should_pass` and `not_correct` do not count.
    """
    words = words_of(name)
    names_a_check = len(words) > 1 and words[-1] in (
        "passed",
        "pass",
        "result",
        "correct",
        "verdict",
    )
    is_an_expectation = words[0].startswith(CASE_PREFIXES)
    is_pass_name = names_a_check or has_usual_name(name, "passed", "maybe passed")
    return is_pass_name and not is_an_expectation and "not" not in words


def has_clear_pass_name(name: str) -> bool:
    """Return whether a name can hardly mean anything but that the row passed, as `passed` does."""
    return is_row_level(name) and has_usual_name(name, "passed")


def names_a_grade(name: str) -> bool:
    """Return whether a field is named like a grade of any kind: a pass field, rating or score."""
    words = name_as_words(name)
    if EXPECTED_NAME.search(words) or names_a_variant(name) or is_usage(name):
        return False
    may_say_passed = named_like_pass_field(name) or has_usual_name(name, "doubtful")
    return may_say_passed or bool(GRADE_WORDS.search(words))


def names_an_answer(name: str) -> bool:
    """Return whether a field is named like the expected answer, or like the model's answer."""
    patterns = (EXPECTED_NAME, MAYBE_EXPECTED_NAME, ANSWER_NAME)
    has_answer_word = any(pattern.search(name_as_words(name)) for pattern in patterns)
    return (has_answer_word or has_usual_name(name, "output")) and not names_a_variant(name)


def fields_with_roles(roles: Roles, but: Collection[str] = ()) -> set[str]:
    """Return the fields that have a role, leaving out the roles in `but`."""
    return {name for role in not_among(roles, but) for name in roles[role]}


def touches_any(name: str, others: Collection[str]) -> bool:
    """Return whether a field is one of these, lies within one, or is an object that holds one."""
    return any(
        f"{name}.".startswith(f"{other}.") or other.startswith(f"{name}.") for other in others
    )


def is_row_level(name: str) -> bool:
    """Return whether a field is about the whole row, and not about one check of it.

    `passed` and `judge.passed` are about the row. `tone.passed` is not.
    """
    parent = name.rpartition(".")[0]
    return not parent or plain_name(parent) in GRADER_PARENTS.split()


def names_a_variant(name: str) -> bool:
    """Return whether a field says what was run, as `model` and `prompt_version` do."""
    return bool(VARIANT_NAME.search(name_as_words(name)))


# These patterns match broadly. They shape the questions and doubts, and give no field a role.
ERROR_LIKE_NAME = re.compile(
    r"err(or)?s?\b|errored|exception|\bexc\b|time ?d? ?out|crash|traceback|fail|fault\b|skip"
    r"|abort|cancel|outage|throttl|limited|invalid|un(graded|scored|pars)|infra|problem|issue"
    r"|错误|异常|报错|出错|超时|失败|故障|跳过|限流|无效"
)
ERROR_LIKE_VALUE = re.compile(  # this must not match "Wrong: an arithmetic error"
    r"(?i)^\W*((error|errored|err|exception|skip|skipped|aborted|crashed|cancell?ed|[45]\d\d)\b"
    r"|异常|出错|报错|跳过)|(?-i:[a-z](Error|Exception))"
    r"|(api|judge|grad\w+|http|server|connection|network|internal|provider|system|infra\w*|llm"
    r"|call|request|pars\w+|eval\w*)[ _-]?(error|exception|fail|crash|down)"
    r"|time[ d_-]*out|rate[ _-]?limit|quota\b|overloaded|unavailable|traceback"
    r"|(http|status)\W*[45]\d\d"
    r"|(\bnot|n't|\bun|failed to)[ _-]?(be )?(grade|judge|score|evaluate|pars)"
    r"|not[ _-]?(yet )?(run|tested|executed|attempted|started|reached)|untested|^(pending|todo)$"
    r"|超时|限流|不可用|[未待](评|测)|未(执行|运行|跑)|无法(评|解析)"
    r"|(接口|调用|请求|服务|网络|系统|裁判|评[分测审]|解析)(异常|错误|失败|出错)"
)
EXPECTED_NAME = re.compile(
    r"expect|reference(?!s)|\bref\b|gold|truth|ideal|solution|answer key|rubric|criteri|\bgt\b"
    r"|(correct|right|true|desired|wanted) (answer|output|label|value|class|response)|y true"
    r"|期望|预期|参考(?!文献|资料)|标准|正确答案|真实|真值"
)
MAYBE_EXPECTED_NAME = re.compile(r"\b(labels?|targets?|answers?|class)\b|标注|答案|标签")
ANSWER_NAME = re.compile(r"pred|guess|actual|generat|model|retriev|cited|y hat|预测|模型|实际|检索")
VARIANT_NAME = re.compile(
    r"(\b(model|llm|provider|variant|version|strategy|architecture|config|prompt|system|params"
    r"|parameters|temperature)|模型|版本|方案|策略|提示词)( name| id| sha256|名称?)?$"
)
JUDGE_COMMENT_NAME = re.compile(
    r"reason|rationale|expla|justif|comment|feedback|critique|judge?ment|note|response|output|raw"
    r"|理由|原因|评语|意见|说明|备注"
)
PER_RUN_NAME = re.compile(  # such a field has a new value on each run or trial
    r"\b(run|seed|trial|repeat|attempt|round|trace|request|span|session|uuid|timestamp|time|date"
    r"|at)\b|时间|日期|轮|次"
)


# === read/rows/questions ==========================================================================
# Build the parts that every question about a table has: its fields, and the possible answers.
#
# A question is a refusal that lists each answer with what it would give. It offers a whole command
# only where one answer stands out. Otherwise the command has a placeholder, such as <FIELD>, which is
# refused until it is filled in.


class Choice(NamedTuple):
    """One answer to a question: the settings that choose it, and what it would give."""

    fields: Settings  # as in [fields]
    gives: Phrase
    other_flags: Sequence[Flag] = ()

    def flags(self) -> list[Flag]:
        return [*field_flags(self.fields), *self.other_flags]


def describe_choices(choices: list[Choice]) -> list[Phrase]:
    """Return a heading and the lines of these choices, or nothing if there are none."""
    return [CHOICES(), *choice_lines(choices)] if choices else []


def choice_lines(choices: list[Choice]) -> list[Phrase]:
    """Return a line for each of the first 40 choices, and one that counts the rest."""
    lines = [CHOICE(flags=choice.flags(), gives=choice.gives) for choice in choices[:40]]
    if len(choices) > 40:
        lines.append(MORE_FIELDS(n=len(choices) - 40))
    return lines


CHOICE = Text(en="  {flags}: {gives}", zh="  {flags}：{gives}")
MORE_FIELDS = Text(en="  and {n} more", zh="  另有 {n} 个")
CHOICES = Text(en="What each choice gives:", zh="各选项的结果：")


def describe_fields(table: Table) -> list[Phrase]:
    """Return lines that list a table's fields, each with its first value."""
    lines = [FIELDS_FOUND()]
    for name in islice(table.columns, 40):
        sample = table.sample(name)
        if not sample:
            lines.append(FIELD_IS_BLANK(name=name))
        elif type(sample[0]) is not dict:
            value = " ".join(as_text(sample[0])[:200].split())
            lines.append(FIELD_HAS_VALUE(name=name, value=shorten(value, 50)))
    if len(table.columns) > 40:
        lines.append(MORE_FIELDS(n=len(table.columns) - 40))
    return lines


FIELDS_FOUND = Text(en="Fields found:", zh="找到的字段：")
FIELD_IS_BLANK = Text(en="  {name}: blank", zh="  {name}：空")
FIELD_HAS_VALUE = Text(en="  {name}: {value}", zh="  {name}：{value}")


def field_is_missing(table: Table, name: str, role: str) -> InputError:
    """Return the refusal of a table that lacks a field, with the fields that it does have."""
    says = FILE_LACKS_FIELD(name=name, role=role, advice=suggest(name, table.columns))
    return InputError(says, details=describe_fields(table))


FILE_LACKS_FIELD = Text(
    en="The file has no field {name}, which is needed for the role {role}.\n{advice}",
    zh="文件里没有字段 {name}（用作 {role}）。\n{advice}",
)


# === read/rows/cells ==============================================================================
# Judge what the cells of a column hold: pass values, numbers or text.


# What a word in a pass field means. A "pass value" is a word that means pass or fail.
OUTCOME_BY_WORD = {
    **dict.fromkeys(("true", "pass", "passed", "yes", "correct", "1"), "pass"),
    **dict.fromkeys(("通过", "是", "正确", "对", "真", "合格"), "pass"),
    **dict.fromkeys(("false", "fail", "failed", "no", "incorrect", "0"), "fail"),
    **dict.fromkeys(
        ("不通过", "未通过", "失败", "否", "错误", "不正确", "错", "假", "不合格"), "fail"
    ),
    **dict.fromkeys(("", "nan", "null", "none", "error", "出错", "异常"), "error"),
    **dict.fromkeys(("skip", "skipped", "跳过", "已跳过"), "skip"),
}
RAGAS_RESULT = re.compile(r"MetricResult\(value=['\"]?([^,'\")]*)")
DECIMAL = re.compile(r"(-?\d+)([.,])(\d+)")
# What an error field may hold in a row that had no error.
NO_ERROR = {*BLANKS, "false", "0", "0.0", "no", "[]", "{}", "无", "否"}


def to_nfc(text: str) -> str:
    """Return text in Unicode NFC, so that an accented letter is the same however it was saved."""
    return unicodedata.normalize("NFC", text)


def normalized_cell(text: str) -> str:
    """Return a word or a number in one spelling, without letter case, width or a final ".0".

    Where Ragas stored a whole `MetricResult(value=...)`, only the value is kept.
    """
    ragas = RAGAS_RESULT.match(text)
    text = unicodedata.normalize("NFKC", ragas[1] if ragas else text).strip().casefold()
    value = parse_number(text.replace(",", "."))
    return text if value is None else str(plain_number(value))


def comparable_text(text: str) -> str:
    """Return a cell in a form that stays the same when a spreadsheet saves it again.

    For example, 2.50 becomes 2.5 and TRUE becomes 1. A long text is returned as it is.
    """
    if len(text) > 30:
        return text
    decimal = DECIMAL.fullmatch(text)
    if decimal:
        return f"{decimal[1]}.{decimal[3].rstrip('0')}".removesuffix(".")
    return {"true": "1", "false": "0"}.get(text.lower(), text)


def column_outcomes(table: Table, name: str, pass_when: Sequence[str] = ()) -> list[str | None]:
    """Return each cell's outcome: "pass", "fail", "error", "skip", or None for an unknown word.

    If `pass_when` lists the passing values, any other value is a failure, unless it is blank or
    says "error" or "skip". A path with `*` passes only if every item does, and there is one.
    """
    passing = set(map(normalized_cell, pass_when))
    meanings = set(map(OUTCOME_BY_WORD.get, passing)) & {"pass", "fail"}  # "false" also covers 0

    def read_outcome(text: str) -> str | None:
        value = normalized_cell(text)
        if value in passing or OUTCOME_BY_WORD.get(value) in meanings:
            return "pass"
        if passing and OUTCOME_BY_WORD.get(value) not in ("error", "skip"):
            return "error" if is_blank(value) else "fail"
        return OUTCOME_BY_WORD.get(value)

    outcome_of_text = cache(read_outcome)
    if is_list_path(name):
        found = ({*map(outcome_of_text, texts)} for texts in table.item_texts(name))
        return [min(outcomes, key=WORST_OUTCOME_FIRST.index, default="error") for outcomes in found]
    return list(map(outcome_of_text, table.texts(name)))


WORST_OUTCOME_FIRST = [None, "fail", "error", "skip", "pass"]


def holds_pass_values(table: Table, name: str) -> bool:
    """Return whether a field has pass values, at least as many as unknown words.

    A field with any number but 0 and 1 is a score instead.
    """
    counts = Counter(chain(*table.item_texts(name)) if is_list_path(name) else table.texts(name))
    outcomes_by_text = {text: OUTCOME_BY_WORD.get(normalized_cell(text)) for text in counts}
    unknown = [text for text in counts if outcomes_by_text[text] is None]
    pass_value_count = sum(
        counts[text] for text in counts if outcomes_by_text[text] in ("pass", "fail")
    )
    if pass_value_count == 0 or pass_value_count < sum(counts[text] for text in unknown):
        return False
    return all(parse_number(normalized_cell(text)) is None for text in unknown)


def looks_like_pass_field(table: Table, name: str) -> bool:
    """Return whether a field holds pass values, and is neither prose nor a row number."""
    sample = table.sample(name)
    is_short = all(type(cell) in (str, bool, int) and len(str(cell)) < 40 for cell in sample)
    return is_short and not has_usual_name(name, "position") and holds_pass_values(table, name)


def may_be_an_answer(table: Table, name: str, roles: Roles) -> bool:
    """Return whether a field such as `correct` or `result` may hold an answer, and not a grade.

    It may if the file has either an expected answer or an output, but not both, and that field
    shares a pass value with this one. This field could then be the missing half of the pair.
    """
    answers = roles.get("expected", []) + roles.get("output", [])
    if len(answers) != 1 or not has_usual_name(name, "maybe passed"):
        return False
    if not looks_like_pass_field(table, answers[0]):
        return False
    shared = distinct_cells(table, name) & distinct_cells(table, answers[0])
    return bool(shared - {""})


def distinct_cells(table: Table, name: str) -> set[str]:
    """Return the different values of a column, each in its normalized spelling."""
    return {normalized_cell(text) for text in set(table.texts(name))}


def holds_numbers(table: Table, name: str) -> bool:
    """Return whether a sample of a field's values has only numbers. A blank field counts too."""
    return all(parse_number(cell) is not None for cell in table.sample(name))


def field_has_type(table: Table, name: str, *types: type) -> bool:
    """Return whether a sample of a field's values has one of these types."""
    return any(type(cell) in types for cell in table.sample(name))


def varies(table: Table, name: str) -> bool:
    """Return whether a field has different values in different rows."""
    cells = table.columns[name]
    return any(cell != cells[0] for cell in cells)


def usual_fields(table: Table, role: str) -> list[str]:
    """Return the fields that have a usual name for a role and are not blank, likeliest first."""
    names = [name for name in table.columns if has_usual_name(name, role) and table.sample(name)]
    return sorted(
        names, key=lambda name: (field_has_type(table, name, dict), usual_name_rank(name, role))
    )


def joined_texts(table: Table, names: list[str]) -> list[str]:
    """Return each row's text in these fields, joined by " | "."""
    return list(map(" | ".join, zip(*map(table.texts, names), strict=True)))


# === read/rows/json_shapes ========================================================================
# Unpack the shapes in which JSON holds a table: a list, columns, or an object keyed by ID.


KEY = "(key)"  # the field that holds the keys of an object keyed by ID


def unpack_rows(value: Any, guessing: bool = False) -> list[Any] | None:
    """Return the rows that a value holds, or None if it has none of the known shapes.

    `guessing` means that the user did not name this place, so the value must also look like rows.
    """
    if type(value) is list:
        return value if not guessing or (value and type(value[0]) is dict) else None
    if type(value) is not dict or not value:
        return None
    rows = rows_from_columns(value)
    if rows is not None:
        return rows
    records = list(value.values())
    if guessing:
        are_objects = all(type(record) is dict for record in records)
        if not are_objects or not records[0].keys() & records[-1].keys():
            return None
        if len(records) == 1 and any(type(cell) in (list, dict) for cell in records[0].values()):
            return None  # this only wraps the value that has the rows
    return [
        {KEY: key, **record} if type(record) is dict else {KEY: key, "value": record}
        for key, record in value.items()
    ]


def rows_from_columns(value: dict[str, Any]) -> list[Any] | None:
    """Return the rows of a table that is written by column, or None if the value is not one.

    MLflow writes {"columns": [...], "data": [[...]]}. pandas can write that too, or give each field
    a list, or an object that is keyed by row number or by ID.
    """
    names, data = value.get("columns"), value.get("data")
    if type(names) is list and type(data) is list:
        if not all(type(cells) is list and len(cells) == len(names) for cells in data):
            return None
        return [dict(zip(map(as_text, names), cells, strict=True)) for cells in data]

    cell_groups = list(value.values())
    first = cell_groups[0]
    if len(cell_groups) < 2 or type(first) not in (list, dict) or not first:
        return None
    if not all(type(cells) is type(first) and len(cells) == len(first) for cells in cell_groups):
        return None
    roles = ("id", "input", "output", "passed")
    has_usual_field = any(has_usual_name(name, *roles) for name in value)
    if type(first) is list:
        if not has_usual_field or all(type(cells[0]) is dict for cells in cell_groups):
            return None
        return [dict(zip(value, cells, strict=True)) for cells in zip(*cell_groups, strict=True)]

    is_keyed_by_number = all(key.isdecimal() for key in first)
    is_keyed_by_id = has_usual_field and not any(
        has_usual_name(key, *roles) for key in islice(first, 50)
    )
    if not (is_keyed_by_number or is_keyed_by_id) or any(
        cells.keys() != first.keys() for cells in cell_groups
    ):
        return None
    index = UNNAMED if is_keyed_by_number else KEY
    return [{index: key} | {name: cells[key] for name, cells in value.items()} for key in first]


# === read/rows/numbers ============================================================================
# Read the numbers in a column, however a script or a spreadsheet wrote them.


THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[,.]\d{3}")


def could_be_a_score(table: Table, name: str, roles: Roles) -> bool:
    """Return whether at least half of a field's values are numbers or booleans.

    A slice, a row number and an ID are never scores, whatever they hold.
    """
    if (
        name in roles.get("slice", [])
        or has_usual_name(name, "position")
        or words_of(name)[-1] == "id"
    ):
        return False
    sample = table.sample(name)
    if measures_the_call(name):
        # Count "4 ms" as a number here, so that the user is told that the score is unreadable.
        sample = [
            re.sub(r"^[$¥]| ?(m?s|毫?秒)$", "", cell) if type(cell) is str else cell
            for cell in sample
        ]
    if table.delimiter or GRADE_WORDS.search(name.lower()):
        numeric = [cell for cell in sample if looks_like_a_number(normalized_cell(cell_text(cell)))]
    else:
        numeric = [cell for cell in sample if type(cell) in (int, float, bool)]
    return bool(sample) and 2 * len(numeric) >= len(sample)


def looks_like_a_number(text: str) -> bool:
    return text in ("true", "false") or bool(re.fullmatch(r"[-+.,\de ]*\d ?%?", text))


def holds_percentages(table: Table, name: str) -> bool:
    """Return whether every measured value is a percentage, as when a spreadsheet saves 0.85 as 85%.

    A column that mixes percentages and plain numbers does not count, since its scale is unknown.
    """
    texts = (cell_text(cell) for cell in table.columns[name] if not is_blank(cell))
    measured = (
        text for text in texts if OUTCOME_BY_WORD.get(text.lower()) not in ("error", "skip")
    )
    return bool(table.sample(name)) and all(text.endswith(("%", "％")) for text in measured)


def ambiguous_numbers(table: Table, texts: set[str]) -> set[str]:
    """Return the texts whose comma or point may separate thousands, as in 1,234 or 4.200."""
    with_comma = {text for text in texts if "," in text and not RAGAS_RESULT.match(text)}
    with_point = {text for text in texts if "." in text and parse_number(text) is not None}
    if with_point and with_comma:
        return with_comma
    if table.decimal_mark == ",":
        return with_point if all(map(THOUSANDS.fullmatch, with_point)) else set()
    return set(filter(THOUSANDS.fullmatch, with_comma))


def column_numbers(table: Table, name: str) -> tuple[list[float | None], list[int]]:
    """Return a column's numbers, and the indexes of the cells that cannot be read as numbers.

    A cell that is blank or unreadable, or says "error" or "skip", gives None. A pass gives 1 and a
    failure 0.
    """
    # Most columns hold only plain numbers, which need none of the work below.
    with suppress(TypeError, ValueError, OverflowError):
        values = list(map(float, table.columns[name]))
        if all(map(math.isfinite, values)) and table.decimal_mark == ".":
            return list(values), []

    texts = table.texts(name)
    distinct = set(texts)
    distinct -= ambiguous_numbers(table, distinct)
    are_percentages = holds_percentages(table, name)
    numbers: dict[str, float | None] = {}
    for text in distinct:
        value = normalized_cell(text)
        if is_blank(value) or OUTCOME_BY_WORD.get(value) in ("error", "skip"):
            numbers[text] = None
        elif value in OUTCOME_BY_WORD:
            numbers[text] = float(OUTCOME_BY_WORD[value] == "pass")
        elif parse_number(value) is not None:
            numbers[text] = parse_number(value)
        elif are_percentages and parse_number(normalized_cell(value[:-1])) is not None:
            numbers[text] = float(Decimal(normalized_cell(value[:-1])) / 100)
    bad = [index for index, text in enumerate(texts) if text not in numbers]
    return list(map(numbers.get, texts)), bad


# === read/rows/run_settings =======================================================================
# Read what a table says about how its run was made and graded.


def table_grader(
    table: Table, pass_fields: list[str], grader_fields: list[str], run_role: str
) -> str | None:
    """Return a text that identifies the grader, or None if the file does not say.

    It holds the values of `grader_fields`, which are the fields, or the keys beside the rows, that
    the user named. It also holds the x_threshold that Azure writes beside x_result, since to lower
    a threshold is to change the grader.
    """
    grader: dict[str, Any] = {}
    for pass_field in pass_fields:
        name = re.sub(r"_(result|passed)$", "_threshold", pass_field)
        if name != pass_field and name in table.columns:
            values = set(map(parse_number, table.texts(name))) - {None}
            if len(values) == 1:
                grader[name] = values.pop()
    for name in grader_fields:
        if table.values(name):
            grader[name] = sorted(map(comparable_text, table.values(name)))
        elif run_role == "rerun":  # every call may have failed before it was judged
            return None
        else:
            raise field_is_missing(table, name, "grader")
    return as_text(grader) if grader else None


def table_variant(table: Table, names: list[str], ignored: list[str]) -> dict[str, set[str]]:
    """Return the values of those of these fields that say what was run, such as the model.

    An object that holds an ignored field counts by its other fields.
    """

    def says_what_was_run(name: str) -> bool:
        parent = name.rpartition(".")[0]
        return names_a_variant(name) or (names_a_variant(parent) and touches_any(parent, ignored))

    return {
        name: table.values(name)
        for name in names
        if says_what_was_run(name) and not touches_any(name, ignored)
    }


SETTING_NAME = re.compile(r"(?i)config|param|setting|temperature|version|seed")


def table_setup(table: Table, names: list[str]) -> dict[str, Any]:
    """Return the run's settings, without secrets, so that a report can show what changed.

    They are the values beside the rows, and those of these fields that are the same in every row.
    A number beside the rows is usually a total, so it counts only under a setting's name.
    """
    setup = {
        key: text
        for key, text in table.about.items()
        if parse_number(text) is None or SETTING_NAME.search(key)
    }
    if table.size > 1:
        for name in names:
            if not varies(table, name) and type(table.columns[name][0]) is not dict:
                setup[name] = cell_text(table.columns[name][0])
    return dict(without_secrets(setup))


# === read/rows/shards =============================================================================
# Look up fields across several files of rows.


def shards_of_role(shards: list[Shard], role: str) -> list[Shard]:
    """Return the files of one run. `role` is baseline, candidate or rerun."""
    return [shard for shard in shards if shard.source.role == role]


def texts_across(shards: list[Shard], names: list[str]) -> list[str]:
    """Return each row's joined text in these fields, from every file that has all of them."""
    tables = [shard.table for shard in shards if not not_among(names, shard.table.columns)]
    return [text for table in tables for text in joined_texts(table, names)]


def has_role(name: str, shards: list[Shard], *roles: str) -> bool:
    """Return whether a field has any of these roles, such as `output`, in any of the files."""
    return any(name in shard.roles.get(role, []) for shard in shards for role in roles)


# === read/rows/slices =============================================================================
# Read which slices each row belongs to.


def slices_by_row(table: Table, names: list[str]) -> Iterable[tuple[Any, ...]]:
    """Return each row's slices from these fields, or (None,) for a row that has none."""
    if not names:
        return repeat((None,), table.size)

    @cache
    def slices_in(*cells: str) -> tuple[str | None, ...]:
        found = chain.from_iterable(starmap(split_tags, zip(names, cells, strict=True)))
        return tuple(dict.fromkeys(found)) or (None,)

    return list(map(slices_in, *map(table.texts, names)))


def split_tags(name: str, text: str) -> list[str]:
    """Return the slices in one cell.

    A cell is one slice, unless it is a list as JSON or Python writes one, or its field is named
    like `tags`, where commas and the like separate several.
    """
    parts = [text]
    if text.startswith("[") and text.endswith("]"):
        parts = re.findall(r"""'([^']*)'|"([^"]*)"|([^\s,'"]+)""", text[1:-1])
        parts = ["".join(groups) for groups in parts]
    elif plain_name(name).endswith(("tags", "标签")):
        parts = re.split(r"[,;|，；、]", text)
    # These mean a missing value elsewhere. As slices they are North America, sodium and no attack.
    real_names = ("NA", "na", "none")
    return [
        to_nfc(part) for part in map(str.strip, parts) if part in real_names or not is_blank(part)
    ]


# === read/rows/unfinished =========================================================================
# Refuse a file of rows that says, beside its rows, that its run did not finish.


# A key is about the run if only such words come before its last. `server.status` is not.
ABOUT_THE_RUN = (
    r"((run|eval\w*|job|test|experiment|exit|final|summary|meta\w*|info|progress|is|was|has) "
    r"|(运行|评测|测试|任务|执行|汇总|元数据|是否|已) ?)*"
)
UNFINISHED = (
    r"(abort(ed)?|in ?progress|running|started|pending|interrupted|incomplete|unfinished|crashed"
    r"|cancell?ed|killed|terminated|stopped( early)?|timed? ?out|not (completed?|finished)"
    r"|(已|被)?(中断|中止|终止|取消|停止)|(进行|运行|执行|评测)中|未完成|超时)"
)
STATUS_KEY = re.compile(rf"{ABOUT_THE_RUN}(status|state|状态)")
UNFINISHED_KEY = re.compile(rf"{ABOUT_THE_RUN}({UNFINISHED}|partial( run| results)?)")
FINISHED_KEY = re.compile(rf"{ABOUT_THE_RUN}(completed?|finished|done|完成|结束)")


def refuse_an_unfinished_run(table: Table, ignored: list[str]) -> None:
    """Refuse a table that has a key such as `"status": "aborted"` or `"complete": false`."""
    for key in not_among(table.about, ignored):
        if says_unfinished(name_as_words(key), table.about[key]):
            deny = field_flag("ignore", key)
            raise InputError(RUN_DID_NOT_FINISH(name=key, value=table.about[key], no=deny))


RUN_DID_NOT_FINISH = Text(
    en="The file says that its run did not finish: {name} is {value}.\n"
    "Run it again to the end. If that key means something else, add {no}.",
    zh="文件表明这次运行没有完成：{name} 为 {value}。\n"
    "请重新完整运行；如果该字段另有含义，请加上 {no}。",
)


def says_unfinished(key: str, value: str) -> bool:
    """Return whether a key, given as words, says so with this value. A count never does."""
    if STATUS_KEY.fullmatch(key):
        return bool(re.fullmatch(UNFINISHED, name_as_words(value)))
    answer = None if value.isdecimal() else OUTCOME_BY_WORD.get(value.lower())
    if answer == "pass":
        return bool(UNFINISHED_KEY.fullmatch(key))
    return answer == "fail" and bool(FINISHED_KEY.fullmatch(key))


# === read/rows/from_csv ===========================================================================
# Read a CSV file into a table.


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


# === read/rows/totals =============================================================================
# Recognize totals, such as a spreadsheet's last row, so that they are not taken for cases.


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


# === read/rows/checks =============================================================================
# Refuse the mistakes that show only when the tables of both runs are seen together.


def check_named_values(reading: Reading) -> None:
    """Refuse an `error_when` field or a `pass_when` value that neither run has, as a typo."""
    import difflib

    shards = [shard for shard in reading.tables if shard.source.role != "rerun"]
    job, first = reading.job, reading.tables[0].table
    for name in reading.fields.get("error_when", {}):
        if not job.baseline or any(name in shard.table.columns for shard in shards):
            continue
        # JSON has no header, so on a day with no error it may lack the key. Only a near miss of
        # a key that it does have is then taken for a mistake.
        if first.delimiter or difflib.get_close_matches(name, list(first.columns), cutoff=0.8):
            raise field_is_missing(first, name, "error_when")
    values = reading.fields.get("pass_when")
    has_other_formats = len(shards) < len(job.baseline + job.candidate)
    if not values or has_other_formats:
        return
    for name in reading.tables[0].scoring.pass_fields:
        if not any("pass" in column_outcomes(shard.table, name, values) for shard in shards):
            found = list(dict.fromkeys(first.texts(name)))
            raise InputError(PASS_WHEN_MATCHES_NOTHING(values=values, name=name, found=found))


PASS_WHEN_MATCHES_NOTHING = Text(
    en="No row of either run has a value that `pass_when` lists ({values}) in its field {name}.\n"
    "Choose from: {found}.",
    zh="基线和候选的 {name} 字段中都没有 `pass_when` 指定的值（{values}）。\n可选的值有：{found}。",
)


def refuse_lists_of_failures(shards: list[Shard]) -> None:
    """Refuse two runs that pass nothing and have different cases, as lists of failures would."""
    sides = [shards_of_role(shards, role) for role in ("baseline", "candidate")]
    old, new = ({case_id for shard in side for case_id in shard.ids} for side in sides)
    if old and new and old != new and all(map(has_only_failures, chain(*sides))):
        raise InputError(FILE_LISTS_ONLY_FAILURES(), Where(file=shards[0].source.path))


FILE_LISTS_ONLY_FAILURES = Text(
    en="No case passes, and the runs hold different cases, so the files seem to list only "
    "failures.\n"
    "Write a row for every case, including those that pass.",
    zh="没有任何用例通过，且两侧的用例不同，文件似乎只列出了失败的用例。\n"
    "请为每个用例都写一行，包括通过的用例。",
)


def has_only_failures(shard: Shard) -> bool:
    """Return whether no row passed, judging by the scores if the file has no pass field."""
    if shard.scoring.pass_fields or all(result.get("error") for result in shard.results):
        return not any(result.get("passed") for result in shard.results)
    outcomes_by_score = [
        column_outcomes(shard.table, name) for name in shard.scoring.names if not is_usage(name)
    ]
    return set(chain(*outcomes_by_score)) == {"fail"} and not any(
        map(names_a_harm, shard.scoring.names)
    )


# === read/rows/outcomes ===========================================================================
# Read which rows passed, failed, errored or were skipped.


def add_errors_and_skips(results: list[Result], table: Table, roles: Roles) -> None:
    """Record in each result whether its row errored, was skipped, or came from a cache."""
    for index, error in errors_in_fields(table, roles["error"]).items():
        results[index]["error"] = error
    for role in ("skipped", "cached"):
        for name in roles[role]:
            for result, outcome in zip(results, column_outcomes(table, name), strict=True):
                if outcome == "pass":
                    result[role] = True


def errors_in_fields(table: Table, names: list[str]) -> dict[int, str]:
    """Return the error that these error fields give each row that has one, by its index."""
    return {
        index: f"{name}: {text}" if text.lower() in ("true", "1") else text
        for name in names
        for index, texts in enumerate(table.item_texts(name))
        for text in texts
        if text.lower() not in NO_ERROR
    }


def find_named_errors(table: Table, error_when: dict[str, list[str]]) -> dict[str, list[int]]:
    """Return the indexes of the rows that `error_when` calls errors, by the field that says so.

    A wildcard never matches a value that means "no error", such as a blank or "false".
    """
    found = {}
    for name, listed_values in error_when.items():
        if name not in table.columns:
            continue
        cells = table.item_texts(name)
        normalized = {
            text: "" if is_blank(text) else normalized_cell(text)
            for text in {*chain(*cells), *listed_values}
        }
        patterns = [normalized[text] for text in listed_values]
        matches = matching(patterns, set(normalized.values()) - NO_ERROR)
        error_values = {*patterns, *chain(*matches.values())}
        found[name] = [
            index
            for index, texts in enumerate(cells)
            if any(normalized[text] in error_values for text in texts)
        ]
    return found


def named_error_texts(table: Table, error_rows: dict[str, list[int]]) -> dict[int, str]:
    """Return the error to show for each row that `find_named_errors` found, by its index."""
    return {
        index: f"{name}: {table.texts(name)[index] or 'null'}"
        for name, indexes in error_rows.items()
        for index in indexes
    }


def without_error_values(table: Table, error_rows: dict[str, list[int]]) -> Table:
    """Return the table with those cells blank, so that a -1 which means an error is no score."""
    if not error_rows:
        return table
    blanked = {}
    for name, indexes in error_rows.items():
        blanked[name] = list(table.columns[name])
        for index in indexes:
            if len(table.texts(name)[index]) < 20:  # the report should still show a longer text
                blanked[name][index] = ""
    known_texts = {name: texts for name, texts in table.known_texts.items() if name not in blanked}
    return replace(table, columns=table.columns | blanked, known_texts=known_texts)


def overridden_pass_fields(table: Table, reading: Reading) -> list[str]:
    """Return the fields that look like pass fields, where the user said that scores decide."""
    if not reading.by_score or reading.fields.get("passed") or not reading.finds_roles:
        return []
    names = usual_fields(table, "passed") + usual_fields(table, "maybe passed")
    names = not_among(names, reading.fields.get("ignore", []) + reading.used_scores)
    return [name for name in names if is_row_level(name) and holds_pass_values(table, name)]


def add_ungraded_outcomes(results: list[Result], table: Table, names: list[str]) -> None:
    """Record the skips and errors in these pass fields, which count even where scores decide."""
    for name in names:
        row_outcomes = column_outcomes(table, name)
        for result, text, outcome in zip(results, table.texts(name), row_outcomes, strict=True):
            if outcome == "skip":
                result["skipped"] = True
            elif outcome == "error" and not is_blank(text):
                result.setdefault("error", f"{name}: {text}")


def add_pass_outcomes(
    results: list[Result],
    table: Table,
    names: list[str],
    pass_when: Sequence[str],
    excused: Collection[int] = (),
) -> None:
    """Record whether each row passed, which it does only if all of these fields say so.

    An unknown word is refused, unless its row is `excused`. So is a row that passed and also has an
    error. A skipped row is neither a pass nor an error.
    """
    for result in results:
        result["passed"] = True
    errors = InputError()
    for name in names:
        refuse_misaligned_cells(table, name)
        for index, outcome in enumerate(column_outcomes(table, name, pass_when)):
            if outcome == "pass":
                continue
            result = results[index]
            result["passed"] = False
            if outcome == "error":
                result.setdefault("error", f"{name}: {table.texts(name)[index] or 'null'}")
            elif outcome == "skip":
                result["skipped"] = True
            elif outcome is None and index not in excused:
                says = VALUE_IS_NOT_PASS_OR_FAIL(
                    found=table.texts(name)[index], flag=field_flag("pass_when", "VALUE")
                )
                errors.add(says, table.cell_place(index, name))
    for index, result in enumerate(results):
        if result["passed"] and "error" in result:
            errors.add(
                ROW_PASSED_WITH_ERROR(error=result["error"], flag=field_flag("error", "")),
                table.where(index),
            )
        elif "skipped" in result:
            result["passed"] = False
            result.pop("error", None)
    errors.raise_if_any()


VALUE_IS_NOT_PASS_OR_FAIL = Text(
    en="{found} is neither a pass nor a failure.\n"
    "Write true or false, pass or fail, yes or no, or 1 or 0. Or list the values that pass with "
    "{flag}.",
    zh="无法判断 {found} 是通过还是未通过。\n"
    "请写 true/false、通过/未通过、是/否或 1/0；也可以用 {flag} 列出算作通过的取值。",
)
ROW_PASSED_WITH_ERROR = Text(
    en="This row has the error {error}, yet is marked as passed.\n"
    "Correct the error field or the pass field. If that field does not hold errors, say so with "
    "{flag}.",
    zh="这一行带有错误信息 {error}，却标记为通过。\n"
    "请修正错误字段或通过字段。如果该字段记录的不是错误，请加上 {flag}。",
)


# === read/rows/scores =============================================================================
# Read the scores of each row.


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


# === read/rows/ask_id =============================================================================
# Ask which field identifies a case.


def ask_for_the_id(shards: list[Shard], says: Phrase, extra_fields: Settings) -> InputError:
    """Return a refusal that lists the fields which could be the ID, as both runs share values.

    The best is offered if most of its values are shared, and it is unique or named like an ID.
    `extra_fields` are settings that are added to every choice.
    """
    first, table = shards[0], shards[0].table
    if holds_only_totals(table):
        return InputError(
            FILE_HAS_NO_ROWS(names=list(table.columns), flag=field_flag("rows", "PATH"))
        )
    old = shards_of_role(shards, first.source.role)
    new = shards_of_role(shards, "candidate") or old
    choices, ranks = [], {}
    for name in table.columns:
        if not could_name_a_case(first, name):
            continue
        texts = texts_across(old, [name])
        values = set(texts)
        shared = len(values & set(texts_across(new, [name])) - {""})
        if shared and (len(values) > 1 or len(texts) == 1):
            gives = SO_MANY_IDS(n=len(values), rows=len(texts), shared=shared)
            choices.append(Choice({"id": [name]} | extra_fields, gives))
            is_named = words_of(name)[-1] == "id" or has_usual_name(name, "name", "input")
            if 2 * shared > len(values) and (is_named or len(values) == len(texts)):
                ranks[name] = (shared, is_named)
    best = max(ranks, key=lambda name: ranks[name], default="<FIELD>")
    details = describe_fields(table) + describe_choices(choices)
    flags = field_flags({"id": [best]} | extra_fields)
    return InputError(says, Where(file=first.source.path), details, flags)


SO_MANY_IDS = Text(
    en="{n} IDs in {rows} rows, of which {shared} are in both runs",
    zh="{rows} 行中有 {n} 个 ID，其中 {shared} 个在基线和候选中都有",
)


def could_name_a_case(shard: Shard, name: str) -> bool:
    """Return whether a field could identify a case.

    An answer, a grade, a judge's comment, an error and a measurement cannot, since they change from
    run to run.
    """
    table = shard.table
    if has_role(name, [shard], "output", "reason", "error", "passed") or name == UNNAMED:
        return False
    if (
        JUDGE_COMMENT_NAME.search(name_as_words(name))
        or names_a_grade(name)
        or has_usual_name(name, "output")
    ):
        return words_of(name)[-1] == "id"
    if (
        field_has_type(table, name, dict, list)
        or looks_like_pass_field(table, name)
        or has_usual_name(name, "error")
    ):
        return False
    return words_of(name)[-1] == "id" or name not in shard.scoring.names


def check_shared_ids(baseline: list[Shard], candidate: list[Shard]) -> None:
    """Refuse two runs that have no ID in common."""
    ids = set(chain.from_iterable(shard.ids for shard in baseline))
    if all(ids.isdisjoint(shard.ids) for shard in candidate):
        roles = baseline[0].roles
        says = RUNS_SHARE_NO_ID(
            names=roles.get("id") or roles["input"], flag=field_flag("id", "NAME")
        )
        # If the IDs were made from the inputs, every input differs. So turn that role off, or the
        # cases would all count as edited once another field pairs them.
        raise ask_for_the_id(baseline + candidate, says, {} if "id" in roles else {"input": [""]})


RUNS_SHARE_NO_ID = Text(
    en="The two runs have no value of {names} in common, so no case can be paired.\n"
    "Check that both ran the same cases, or name the field that identifies a case with {flag}.",
    zh="两次运行的 {names} 没有任何相同的值，无法配对。\n"
    "请确认两次运行的是同一批用例，或用 {flag} 指定作为用例 ID 的字段。",
)


# === read/rows/find_rows ==========================================================================
# Find where a JSON file keeps its rows, and ask if several places could hold them.


CASE_LISTS = "cases testcases tests results rows samples examples items evals scenarios questions"


class RowContainer(NamedTuple):
    """A place in a JSON file that could hold the rows."""

    path: str
    rows: list[Any]
    evidence: int  # one point if its rows name their cases, and one if they have a grade
    is_list: bool  # as opposed to an object that is keyed by ID
    has_input: bool
    has_pass_field: bool

    @property
    def likelihood(self) -> tuple[int, bool]:
        return self.evidence, self.is_list


def find_rows(top: Any, reading: Reading) -> str | None:
    """Return the path of the likeliest place for the rows, or None if the file is itself one row.

    The user is asked if two places are equally likely, or if the first file had its rows in a place
    that is not the likeliest here.
    """
    found = list(find_containers(top, ""))
    earlier_path = reading.tables[0].table.path if reading.tables else ""
    if earlier_path and value_at(top, earlier_path) in ([], {}):
        raise InputError(FILE_IS_EMPTY())
    if type(top) is dict and is_one_row(top, found, reading):
        return None
    if not found:
        raise no_rows_error(top)

    # Under `passed = "checks.*.pass"`, the rows are those that have `checks`.
    lists = {path.split(".")[0] for path in reading.fields.get("passed", []) if is_list_path(path)}
    found = [place for place in found if lists & place.rows[0].keys()] or found
    best = max(container.likelihood for container in found)
    rivals = [place for place in found if place.likelihood == best or place.path == earlier_path]
    if len(rivals) > 1:
        raise ask_for_the_rows(rivals)
    return rivals[0].path


def no_rows_error(top: Any) -> InputError:
    """Return the refusal of a file with no rows: it is empty, or has only IDs or totals."""
    names = list(top) if type(top) is dict else []
    is_empty = top in ([], {}) or any(top[name] == [] for name in names)
    lists = [name for name in names if type(top[name]) is list and top[name]]
    id_lists = [name for name in lists if set(map(type, top[name])) <= {str, int}]
    if id_lists and not (is_empty and any(name in CASE_LISTS.split() for name in names)):
        return InputError(FILE_LISTS_ONLY_IDS(names=id_lists))
    if is_empty:
        return InputError(FILE_IS_EMPTY())
    return InputError(FILE_HAS_NO_ROWS(names=names, flag=field_flag("rows", "PATH")))


FILE_LISTS_ONLY_IDS = Text(
    en="The file lists only IDs or names, under {names}, and has no result for each case.\n"
    "Write a row for each case, with its ID and whether it passed.",
    zh="文件里只有 ID 或名称的列表（{names}），没有逐条用例的结果。\n"
    "请为每个用例写一行，包含 ID 和是否通过。",
)


def ask_for_the_rows(rivals: list[RowContainer]) -> InputError:
    """Return the question of where the rows are, with each possible path, the shallowest first.

    Sibling lists that share no case may be parts of one run, so they are also listed together,
    under a path with `*`. That path is offered if it covers every place.
    """
    siblings = defaultdict(list)
    for rival in rivals:
        keys = rival.path.split(".")
        for index in range(len(keys)):
            siblings[".".join([*keys[:index], "*", *keys[index + 1 :]])].append(rival)
    places = {
        path: group for path, group in siblings.items() if len(group) > 1 and share_no_case(group)
    }
    offered = next((path for path, group in places.items() if len(group) == len(rivals)), "<PATH>")
    places |= {rival.path: [rival] for rival in rivals}
    choices = [
        CHOICE(
            flags=field_flag("rows", path),
            gives=SO_MANY_ROWS(n=sum(len(rival.rows) for rival in group)),
        )
        for path, group in sorted(places.items(), key=lambda place: place[0].count("."))[:40]
    ]
    flags = [field_flag("rows", offered)]
    return InputError(SEVERAL_COULD_BE_THE_ROWS(), details=[CHOICES(), *choices], flags=flags)


SO_MANY_ROWS = Text(en="rows: {n}", zh="{n} 行")
SEVERAL_COULD_BE_THE_ROWS = Text(
    en="Several places could hold the rows.\n"
    "Name one. In a path, `*` stands for every key or item, and `-1` for the last item of a list.",
    zh="文件中有多处都可能是结果行。\n"
    "请指定其中一处。路径中的 `*` 表示所有键或元素，`-1` 表示列表的最后一项。",
)


def share_no_case(lists: list[RowContainer]) -> bool:
    """Return whether no case appears twice in these lists, judging by IDs, names and inputs."""
    rows = [row for container in lists for row in container.rows if type(row) is dict]
    naming = [name for name in rows[0] if has_usual_name(name, "id", "name", "input")]
    if not naming:
        ids = [name for name in rows[0] if words_of(name)[-1] == "id"]
        naming = [name for name in ids if not PER_RUN_NAME.search(name_as_words(name))]
    cases = {as_text([row.get(name) for name in naming]) for row in rows}
    return KEY not in naming and len(cases) == len(rows)


def is_one_row(top: dict[str, Any], inner: list[RowContainer], reading: Reading) -> bool:
    """Return whether an object is the only line of a JSON Lines file, rather than holding rows.

    `inner` are the places within it that could hold rows.
    """
    if not inner:
        named_by_user = reading.fields.get("id", []) + reading.fields.get("input", [])
        return any(
            has_usual_name(name, "id", "name", "input") or name in named_by_user for name in top
        )
    if any(container.path == "." or holds_cases(container) for container in inner):
        return False
    has_input = any(has_usual_name(name, "input") for name in top)
    return has_input and any(has_usual_name(name, "output", "passed") for name in top)


def holds_cases(container: RowContainer) -> bool:
    """Return whether a list within a row holds cases, and not that row's checks or contexts."""
    return container.has_input or words_of(container.path)[-1] in CASE_LISTS.split()


def lists_of_cases_beside(top: Any, rows_path: str, table: Table) -> list[str]:
    """Return the paths of the other places in a file that hold cases, as the table's rows do.

    Their items have an input, or a name and a pass field, or else most of the rows' own fields. So
    totals by slice, whose `passed` is a count, are not cases.
    """
    if not rows_path:
        return []
    kinds = {(name, type(cells[0])) for name, cells in table.columns.items() if cells}
    kinds = {(name, kind) for name, kind in kinds if "." not in name}
    paths = []
    for place in find_containers(top, ""):
        if place.path == "." or paths_overlap(rows_path, place.path) or repeats_rows(place, table):
            continue
        shared = kinds & {(name, type(cell)) for name, cell in place.rows[0].items()}
        is_like_the_rows = len(shared) > max(1, len(kinds) / 2)
        if place.has_input or (place.has_pass_field and place.evidence == 2) or is_like_the_rows:
            paths.append(place.path)
    return paths


def repeats_rows(place: RowContainer, table: Table) -> bool:
    """Return whether a place only repeats some of the table's rows, as a list of failures may."""
    names = list(place.rows[0])
    if not_among(names, table.columns):
        return False
    rows = set(zip(*map(table.texts, names), strict=True))
    return all(
        type(item) is dict and tuple(cell_text(item.get(name)) for name in names) in rows
        for item in place.rows
    )


def paths_overlap(rows_path: str, path: str) -> bool:
    """Return whether a path is the rows' own, or lies above or below it.

    Where the rows are in a list's last item, the items before it are earlier runs, and count too.
    """
    keys = zip(rows_path.split("."), path.split("."), strict=False)
    return all(wanted in (key, "*", "-1") for wanted, key in keys)


def find_containers(value: Any, path: str) -> Iterator[RowContainer]:
    """Yield every place that could hold the rows: the value itself, and those nested in it."""
    rows = unpack_rows(value, guessing=True)
    children: Iterable[tuple[Any, Any]] = ()
    if type(value) is dict:
        children = value.items()
    has_graded_cases = False
    if rows:
        container = assess_container(rows, path)
        yield container
        if container.has_input:
            return
        # With no input, its rows may be runs or groups, each of which has a list of cases.
        children = islice(children if type(value) is dict else enumerate(value), 20)
        has_graded_cases = container.evidence == 2
    for key, child in children:
        for nested in find_containers(child, f"{path}.{key}".removeprefix(".")):
            if not has_graded_cases or holds_cases(nested):
                yield nested


def holds_checks(name: str, cells: list[Any]) -> bool:
    """Return whether a field holds a list of graded checks for its row, and not a list of cases."""
    items = [item for cell in cells if type(cell) is list for item in cell[:10]]
    keys = {key for item in items if type(item) is dict for key in item}
    are_cases = any(has_usual_name(key, "id", "input", "prompt", "output") for key in keys)
    if are_cases or words_of(name)[-1] in CASE_LISTS.split():
        return False
    return any(map(named_like_pass_field, keys))


def assess_container(rows: list[Any], path: str) -> RowContainer:
    """Judge from the first and last ten rows how likely they are to be a run's results."""
    sample = flatten_rows([row for row in rows[:10] + rows[-10:] if type(row) is dict], "")
    has_input = any(has_usual_name(name, "input", "prompt") for name in sample)
    has_pass_field = any(
        (named_like_pass_field(name) and not {bool, str}.isdisjoint(map(type, cells)))
        or holds_checks(name, cells)
        for name, cells in sample.items()
    )
    has_name = any(has_usual_name(name, "id", "name") for name in not_among(sample, [KEY]))
    has_number = any(type(cell) in (int, float, bool) for cell in chain(*sample.values()))
    is_named = has_input or has_name or (KEY in sample and has_pass_field)
    return RowContainer(
        path=path or ".",
        rows=rows,
        evidence=int(is_named) + int(has_pass_field or has_number),
        is_list=KEY not in sample,
        has_input=has_input,
        has_pass_field=has_pass_field,
    )


# === read/rows/pass_field =========================================================================
# Find the field that says whether a row passed, if the user named none.
#
# A wrong guess here could give a wrong PASS, so a field is taken only where no other is plausible.


def find_pass_field(free: Table, roles: Roles, table: Table, reading: Reading) -> list[str]:
    """Return the pass field as a list of one, or an empty list if scores decide or it is uncertain.

    `free` has the fields of `table` that have no role yet. If the field is uncertain,
    `ask_what_passes` later lists the possible ones.
    """
    if reading.by_score:
        return []
    named = [name for name in free.columns if named_like_pass_field(name)]
    named = [name for name in named if not field_has_type(free, name, dict)]
    doubtful = usual_fields(free, "doubtful")
    if reading.fields.get("pass_when"):
        rivals = named or doubtful
        return rivals if len(rivals) == 1 else []
    if not named:
        is_alone = len(doubtful) == 1 and not other_grade_fields(free, doubtful, roles)
        return doubtful if is_alone and tells_right_from_wrong(table, doubtful[0], roles) else []

    rivals = [name for name in named if could_be_pass_field(free, name)]
    rivals = [name for name in rivals if not may_be_an_answer(table, name, roles)]
    rivals = without_subchecks(free, rivals)
    if len(rivals) == 1 and is_certain_pass_field(free, rivals[0], roles):
        return rivals
    return []


def could_be_pass_field(table: Table, name: str) -> bool:
    """Return whether a field that is named like a pass field could really be one.

    It must hold pass values. But a CSV column called `passed` counts whatever it holds, so that a
    wrong value in it is refused with its line.
    """
    if table.delimiter and has_usual_name(name, "passed") and "." not in name:
        return True
    return holds_pass_values(table, name)


def without_subchecks(table: Table, rivals: list[str]) -> list[str]:
    """Return only the overall field, such as `passed`, if the other rivals are checks within it.

    They are if it never passes where one of them fails. Otherwise return all the rivals.
    """
    overall_fields = [
        name
        for name in rivals
        if "." not in name and has_usual_name(name, "passed", "maybe passed")
    ]
    overall_fields = [name for name in overall_fields if has_pass_field_type(table, name)]
    if len(overall_fields) != 1:
        return rivals
    overall = column_outcomes(table, overall_fields[0])
    for name in rivals:
        if ("pass", "fail") in zip(overall, column_outcomes(table, name), strict=True):
            return rivals
    return overall_fields


def has_pass_field_type(table: Table, name: str) -> bool:
    """Return whether a field has the type of a pass field. In CSV, every field does.

    In JSON it must hold booleans. Under a clear name, words such as "yes" will do too, but not
    numbers, which may be counts.
    """
    if table.delimiter or set(map(type, table.columns[name])) <= {bool, NULL}:
        return True
    return has_clear_pass_name(name) and all(
        parse_number(text) is None for text in table.values(name)
    )


def is_certain_pass_field(table: Table, name: str, roles: Roles) -> bool:
    """Return whether the only possible pass field may be used without asking the user."""
    if not has_pass_field_type(table, name):
        return False
    parent, _, last = name.rpartition(".")
    if has_clear_pass_name(name):
        return True
    if distinct_cells(table, name) & {"yes", "no", "是", "否"}:
        return False  # under `correct` or `result`, that may be the expected answer
    if is_row_level(name) and has_usual_name(name, "maybe passed"):
        return True

    # x_result is the outcome of the check x. It decides the row only if there is no other check.
    if table.delimiter and holds_numbers(table, name):
        return False  # tests_passed may be a count
    check = words_of(last)[0] if len(words_of(last)) > 1 else words_of(parent)[-1]
    return all(check in words_of(other) for other in other_grade_fields(table, [name], roles))


def tells_right_from_wrong(table: Table, name: str, roles: Roles) -> bool:
    """Return whether a field such as `ok` grades the answer, and does not just say that a call ran.

    It must hold only known words, pass in some row, and fail in some row that has no error and was
    neither skipped nor cached.
    """
    results = [Result() for _ in range(table.size)]
    add_errors_and_skips(results, table, roles)
    row_outcomes = column_outcomes(table, name)
    if not has_pass_field_type(table, name) or None in row_outcomes or "pass" not in row_outcomes:
        return False
    rows = zip(row_outcomes, results, strict=True)
    return any(outcome == "fail" and not result for outcome, result in rows)


def other_grade_fields(table: Table, besides: list[str], roles: Roles) -> list[str]:
    """Return the other fields that could grade an answer. A latency or a token count cannot."""
    return [
        name
        for name in not_among(table.columns, besides)
        if not is_usage(name)
        and (could_be_a_score(table, name, roles) or looks_like_pass_field(table, name))
    ]


def list_pass_fields(table: Table) -> dict[str, list[Any]]:
    """Return the cells of each path, such as `checks.*.pass`, that grades the items of a list."""
    found = {}
    for name in table.columns:
        lists = [cell for cell in map(parsed_cell, table.sample(name)) if type(cell) is list]
        items = [item for item in chain(*lists) if type(item) is dict]
        for key in dict.fromkeys(chain(*items)):
            if not (named_like_pass_field(key) or has_usual_name(key, "doubtful")):
                continue
            path = f"{name}.*.{key}"
            cells = cells_at(table, path) or []
            outcomes = set(column_outcomes(replace(table, columns={path: cells}), path))
            if None not in outcomes and outcomes & {"pass", "fail"}:
                found[path] = cells
    return found


def holds_the_grades(table: Table, name: str) -> bool:
    """Return whether a list holds a row's graded checks: all pass exactly where the row does."""
    checks = list_pass_fields(replace(table, columns={name: table.columns[name]}))
    with_checks = replace(table, columns=table.columns | checks)
    return any(
        column_outcomes(with_checks, path) == column_outcomes(table, overall)
        for path in checks
        for overall in usual_fields(table, "passed") + usual_fields(table, "maybe passed")
    )


# === read/rows/ask_repeated_id ====================================================================
# Ask what it means that several rows have the same ID.
#
# They may be trials of one case, different cases, different runs, or the events of a log. Throughout,
# `keys` has each row's ID, paired with its trial number if the file has those.


def ask_about_repeated_ids(
    shard: Shard, keys: list[Any], naming: list[str], reading: Reading
) -> InputError:
    """Return a refusal that names the first repeated ID, and lists what its rows may be.

    `naming` are the fields that the IDs were made from.
    """
    choices, offers = [], []
    for choice, may_be_offered in repeated_id_choices(shard, keys, naming, reading):
        choices.append(choice)
        if may_be_offered:
            offers.append(choice.flags())
    flags = offers[0] if offers else field_flags({"id": [*naming, "<FIELD>"]})

    counts = Counter(keys)
    first = next(index for index, key in enumerate(keys) if counts[key] > 1)
    second = keys.index(keys[first], first + 1)
    says = ROW_ID_APPEARS_TWICE(
        id=shard.ids[first], first=str(shard.where(first)), repeats=REPEATS_FLAG, **WHERE_FLAGS
    )
    details = describe_fields(shard.table) + describe_choices(choices)
    return InputError(says, shard.where(second), details, flags)


ROW_ID_APPEARS_TWICE = Text(
    en="{id} appears twice; the first is at {first}.\n"
    "If the rows are trials of one case, add {repeats}. If they are different cases, add a field "
    "to the ID. If they are different runs, select them with {old} and {new}. If one is a rerun "
    "after an error, keep only that one.",
    zh="{id} 重复出现，首次出现在 {first}。\n"
    "如果是同一用例运行了多次，请加上 {repeats}。如果是不同的用例，请用多个字段组成 ID。"
    "如果属于不同的运行，请用 {old} 和 {new} 筛选。如果是出错后重跑的，请只保留重跑的那一行。",
)


def repeated_id_choices(
    shard: Shard, keys: list[Any], naming: list[str], reading: Reading
) -> Iterator[tuple[Choice, bool]]:
    """Yield each possible answer, likeliest first, and whether it is safe to offer as a command."""
    table, counts = shard.table, Counter(keys)
    other_role = "candidate" if shard.source.role == "baseline" else "baseline"
    other_run = shards_of_role(reading.tables, other_role)[:1] or [shard]
    sides = ["--baseline-where"] if reading.job.init else ["--baseline-where", "--candidate-where"]

    def selecting(condition: str) -> list[Flag]:
        return [Flag(side, condition) for side in sides]

    for name, value, rows in graded_row_filters(shard):
        yield Choice({}, ONLY_THESE_ARE_GRADED(n=rows), selecting(f"{name}={value}")), True

    distinguishing = distinguishing_fields(shard, keys)
    for name in distinguishing:
        values = A_FEW(items=list(dict.fromkeys(table.texts(name))))
        if name in shard.origin.variant or "run" in words_of(name):
            choice = Choice({}, ONE_OF_THESE_RUNS(values=values), selecting(f"{name}=<VALUE>"))
            yield choice, name in shard.origin.variant
        longer_id = [*naming, name] if len(counts) > 1 else [name]
        ids = set(joined_texts(table, longer_id))
        shared = ids.intersection(texts_across(other_run, longer_id))
        if 2 * len(shared) > len(ids) and max(map(len, ids)) <= MAX_ID_LENGTH:
            choice = Choice({"id": longer_id}, SO_MANY_CASES(n=len(ids), values=values))
            yield choice, not PER_RUN_NAME.search(name_as_words(name))

    # If only one run repeats its rows, it may be an old run with a new one appended to it.
    repeats_here = set(Counter(joined_texts(table, naming)).values())
    runs_repeat_alike = repeats_here == set(Counter(texts_across(other_run, naming)).values())
    if len(set(counts.values())) == 1 and not reading.job.repeats:
        gives = SO_MANY_TRIALS(n=len(counts), trials=counts[keys[0]])
        yield Choice({}, gives, [REPEATS_FLAG]), runs_repeat_alike
    elif not distinguishing:
        yield Choice({"id": [*naming, "#"]}, EQUAL_IDS_GET_NUMBERS(n=len(keys))), runs_repeat_alike


ONLY_THESE_ARE_GRADED = Text(en="the {n} rows that have a grade", zh="只取带评分的 {n} 行")
ONE_OF_THESE_RUNS = Text(en="one run, of {values}", zh="从 {values} 中选一次运行")
SO_MANY_CASES = Text(
    en="{n} cases, told apart by {values}",
    zh="按 {values} 区分，共 {n} 个用例",
)
SO_MANY_TRIALS = Text(
    en="{n} cases, with {trials} trials each",
    zh="{n} 个用例，每个运行 {trials} 次",
)
EQUAL_IDS_GET_NUMBERS = Text(en="{n} cases, numbered in order", zh="按顺序编号，共 {n} 个用例")


def graded_row_filters(shard: Shard) -> Iterator[tuple[str, str, int]]:
    """Yield each field and value that selects exactly the graded rows, and the number of those.

    In a log of events, `type=match` may do so. A field that reports errors is left out, because to
    select by it would hide them.
    """
    table = shard.table
    grades = list(shard.scoring.pass_fields) or [
        name for name in shard.scoring.names if not is_usage(name)
    ]
    is_graded = [bool(text.strip(" |")) for text in joined_texts(table, grades)]
    if all(is_graded) or not any(is_graded):
        return
    for name in not_among(table.columns, grades):
        texts = table.texts(name)
        values = set(compress(texts, is_graded))
        has_error_words = any(ERROR_LIKE_VALUE.search(text) for text in set(texts))
        if has_error_words or ERROR_LIKE_NAME.search(name_as_words(name)):
            continue
        selects_graded_rows = len(values) == 1 and texts.count(min(values)) == sum(is_graded)
        if selects_graded_rows and all(texts) and not field_has_type(table, name, dict, list):
            yield name, min(values), sum(is_graded)


def distinguishing_fields(shard: Shard, keys: list[Any]) -> list[str]:
    """Return the fields that could tell apart the rows of one ID.

    Those that say what was run come first, and then those with the fewest different values.
    """
    table, most_repeats = shard.table, max(Counter(keys).values())
    order = {}
    for name in table.columns:
        texts = table.texts(name)
        if len(set(zip(keys, texts, strict=True))) < len(keys):
            continue
        is_numeric_setting = (  # such as a temperature that every case was run with
            len(set(texts)) <= most_repeats < len(keys)
            and not has_role(name, [shard], "passed")
            and holds_numbers(table, name)
            and not names_a_grade(name)
        )
        if is_numeric_setting or could_name_a_case(shard, name):
            order[name] = (name not in shard.origin.variant, len(set(texts)))
    return sorted(
        {*order, *dimension_fields(shard, keys)},
        key=lambda name: (order.get(name, (False, 0)), name),
    )


def dimension_fields(shard: Shard, keys: list[Any]) -> Iterator[str]:
    """Yield the fields, such as a model or a language, which show that rows are not trials.

    Such a field holds words, and every case has a row for each of them. Or it says what was run,
    and differs between the rows of some case.
    """
    table, counts = shard.table, Counter(keys)
    other_roles = ("output", "reason", "error", "passed", "trial")
    for name in table.columns:
        if has_role(name, [shard], *other_roles) or touches_any(
            name, shard.roles.get("ignore", [])
        ):
            continue
        values = table.values(name)
        if not 1 < len(values) <= max(counts.values()):
            continue
        cells = {cell for cell in zip(keys, table.texts(name), strict=True) if cell[1] in values}
        has_every_combination = len(counts) > 1 and len(cells) == len(counts) * len(values)
        holds_words = not (holds_numbers(table, name) or looks_like_pass_field(table, name))
        is_a_dimension = (
            has_every_combination and holds_words and not PER_RUN_NAME.search(name_as_words(name))
        )
        if is_a_dimension or (name in shard.origin.variant and len(cells) > len(dict(cells))):
            yield name


# === read/rows/from_json ==========================================================================
# Read the rows of a JSON or JSON Lines file into a table.


GROUP = "(group)"  # the field that says which of several lists a row is from


def json_table(document: Document, reading: Reading) -> Table:
    """Read the rows at the path that the user named, or else at the one that `find_rows` finds."""
    is_lines = len(document.values) > 1
    top = document.values if is_lines else document.top
    named = reading.fields.get("rows", [])
    if len(named) > 1:
        raise InputError(ROWS_ARE_IN_ONE_PLACE())
    path = named[0] if named else find_rows(top, reading)
    if path and "*" in path.split("."):
        table = table_of_groups(top, path, document)
        other_lists = lists_of_cases_beside(top, path, table)
        return replace(table, about=values_beside_rows(top), other_lists=other_lists)
    if path is None:  # a file of one line is one row
        return table_from_objects([top], document.line, document)
    rows = unpack_rows(value_at(top, path))
    if rows is None:
        raise path_has_no_rows(top, path)

    prefix = "" if path == "." else path
    where = document.line if is_lines and not prefix else document.items_at(prefix)
    if rows and type(rows[0]) is dict and KEY in rows[0]:
        where = at_paths(document, [f"{prefix}.{row[KEY]}" for row in rows])
    table = table_from_objects(rows, where, document)
    return replace(
        table,
        other_lists=lists_of_cases_beside(top, prefix, table),
        path=prefix,
        about=values_beside_rows(top, prefix),
    )


ROWS_ARE_IN_ONE_PLACE = Text(
    en="`rows` names several places.\nName one, or put `*` for the part in which they differ.",
    zh="`rows` 指定了多个位置。\n请只指定一个，或把路径中不同的那一段写成 `*`。",
)


def values_beside_rows(top: Any, rows_path: str = "*", prefix: str = "") -> dict[str, str]:
    """Return the plain values that stand outside the rows, such as the judge's name, by path."""
    if type(top) is not dict or not rows_path:
        return {}
    about: dict[str, str] = {}
    for key, value in islice(top.items(), 200):
        path = prefix + key
        if type(value) is dict and path != rows_path and prefix.count(".") < 3:
            about |= values_beside_rows(value, rows_path, f"{path}.")
        elif type(value) not in (dict, list):
            about[path] = cell_text(value)
    return about


def table_of_groups(top: Any, path: str, document: Document) -> Table:
    """Read the rows of every list at a path in which `*` stands for each key or item.

    The table gets the further field `(group)`, which names the list that each row came from.
    """
    head, _, tail = (part.strip(".") for part in f".{path}.".partition(".*."))
    parent = value_at(top, head)
    groups: Iterable[tuple[Any, Any]] = ()
    if type(parent) is list:
        groups = enumerate(parent)
    elif type(parent) is dict:
        groups = parent.items()
    rows, names, places = [], [], []
    for key, group in groups:
        group_rows = value_at(group, tail)
        if type(group_rows) is list and dict in map(type, group_rows):
            rows += group_rows
            names += [peek(group, "name", key)] * len(group_rows)
            places += [f"{head}.{key}.{tail}".strip(".") + f"[{i}]" for i in range(len(group_rows))]
    if not rows:
        raise path_has_no_rows(top, path)
    table = table_from_objects(rows, at_paths(document, places), document)
    return replace(table, columns=table.columns | {GROUP: names}, path=path)


def at_paths(document: Document, paths: list[str]) -> Locate:
    """Return a function that gives a row's place in the file, for rows at these paths."""
    file = document.source.path
    return lambda index: Where(file=file, path=paths[index].removeprefix("."))


def path_has_no_rows(top: Any, path: str) -> InputError:
    """Return the refusal of a path that has no rows, with the paths that do."""
    choices = [found.path for found in find_containers(top, "")]
    return InputError(PATH_HAS_NO_ROWS(path=path, advice=CHOOSE_FROM(names=choices or ["."])))


PATH_HAS_NO_ROWS = Text(
    en="There are no rows at {path}.\n{advice}",
    zh="{path} 处没有结果行。\n{advice}",
)


def table_from_objects(rows: list[Any], where: Locate, document: Document) -> Table:
    """Return a table of these rows, each of which must be an object."""
    check_objects(rows, where)
    cells_by_field = flatten_rows(rows, "")
    if not document.finite:  # a bare NaN is how pandas and Azure write a missing value
        for cells in cells_by_field.values():
            cells[:] = [
                None if type(cell) is NonFinite and cell == "NaN" else cell for cell in cells
            ]
    return Table(columns=cells_by_field, size=len(rows), where=where)


# === read/rows/ask_pass_field =====================================================================
# Ask which field or score says whether a case passed.


def ask_what_passes(shards: list[Shard], job: Job, fields: Settings) -> InputError:
    """Return the refusal of files with no certain pass field, which lists what could decide."""
    first, table = shards[0], shards[0].table
    where = Where(file=first.source.path)
    ranges = score_ranges(shards_of_role(shards, first.source.role))
    if first.is_rows and not job.scorer and holds_only_totals(table):
        return InputError(
            FILE_HAS_NO_ROWS(names=list(table.columns), flag=field_flag("rows", "PATH")), where
        )
    if job.scorer and job.scorer not in first.scoring.names:
        return InputError(
            FILE_LACKS_SCORE(name=job.scorer, names=list(ranges), scorer=SCORER_FLAG), where
        )

    pass_fields = {}
    if first.is_rows and not job.scorer:
        pass_fields = pass_field_choices(shards)
        shards = with_paths_into_lists(shards)
        table = shards[0].table
    pass_at = [] if job.pass_at is not None else [Flag("--pass-at", "<MARK>")]
    scores = {
        name: Choice({}, SCORE_HAS_RANGE(low=low, high=high), [Flag("--scorer", name), *pass_at])
        for name, (low, high) in ranges.items()
        if name not in pass_fields
    }
    details = describe_fields(table) if first.is_rows else []
    details += describe_choices([*pass_fields.values(), *scores.values()])
    grades = [name for name in scores if not is_usage(name)]
    if not (pass_fields or grades or job.scorer):
        return InputError(
            RUN_HAS_NO_GRADES(flag=field_flag("passed", "NAME"), scorer=SCORER_FLAG), where, details
        )
    if not pass_fields:
        flags = pass_at if job.scorer else [Flag("--scorer", "<SCORE>"), *pass_at]
        return InputError(SCORES_NEED_A_PASS_MARK(), where, details, flags)
    chosen = None if fields.get("pass_when") else obvious_pass_fields(pass_fields, grades, shards)
    flags = field_flags(chosen or {"passed": ["<FIELD>"]})
    return InputError(PASS_FIELD_IS_UNCERTAIN(), where, details, flags)


FILE_LACKS_SCORE = Text(
    en="The file has no score {name}, which is needed to decide which cases pass.\n"
    "Write each score that {scorer} or `pass_at` names in both runs, or choose from: {names}.",
    zh="文件里没有分数 {name}，无法判断哪些用例通过。\n"
    "{scorer} 或 `pass_at` 指定的分数必须在基线和候选中都存在。现有的分数：{names}。",
)
SCORE_HAS_RANGE = Text(en="from {low} to {high}", zh="{low} 至 {high}")
RUN_HAS_NO_GRADES = Text(
    en="The run has no pass field, and no scores that grade its cases.\n"
    "Grade the run before comparing it. If a field does hold the grade, name it with {flag} or "
    "{scorer}.",
    zh="运行结果里既没有通过字段，也没有评分。\n"
    "请先评分再比较。如果某个字段就是评分，请用 {flag} 或 {scorer} 指定。",
)
SCORES_NEED_A_PASS_MARK = Text(
    en="The file has scores, and nothing says which cases pass.\n"
    "Name a score and its lowest passing value. To use several scores, or one where lower is "
    "better, set `better` and `pass_at` for each in the rules.",
    zh="文件里只有分数，没有说明哪些用例算通过。\n"
    "请指定分数及其及格线。如果要看多项分数，或分数越低越好，请在规则中分别设置 `better` 和 "
    "`pass_at`。",
)
PASS_FIELD_IS_UNCERTAIN = Text(
    en="It is not certain which field says whether a case passed.\n"
    "Name the pass field. If you name several, a case passes only when all of them do.",
    zh="无法确定哪个字段表示用例是否通过。\n"
    "请指定通过字段。如果指定多个，则每个都通过，用例才算通过。",
)


def score_ranges(shards: list[Shard]) -> dict[str, tuple[float, float]]:
    """Return the lowest and the highest value of each score."""
    values = defaultdict(list)
    for result in chain.from_iterable(shard.results for shard in shards):
        for name, value in (result.get("scores") or {}).items():
            values[name].append(value)
    names = [name for name in shards[0].scoring.names or values if name in values]
    return {name: (min(values[name]), max(values[name])) for name in names}


def ask_which_values_pass(shard: Shard, names: list[str]) -> InputError:
    """Return the refusal of pass fields that also hold a third value, such as `partial`."""
    choices = [choice_of_pass_values(name, [shard]) for name in names]
    values = chain.from_iterable(choice.fields.get("pass_when", []) for choice in choices)
    flags = field_flags({"passed": names, "pass_when": dict.fromkeys(values)})
    where = Where(file=shard.source.path)
    return InputError(
        PASS_FIELD_HAS_OTHER_VALUES(names=names), where, describe_choices(choices), flags
    )


PASS_FIELD_HAS_OTHER_VALUES = Text(
    en="{names} has values that are neither a pass nor a failure.\nList each value that passes.",
    zh="{names} 中有些取值无法判断是否通过。\n请列出所有算作通过的取值。",
)


def with_paths_into_lists(shards: list[Shard]) -> list[Shard]:
    """Return copies of the files of rows, with a column for each path into a list that may pass.

    A list may hold the outcomes of several tries, so `outcomes.-1` could be the pass field. Or it
    may hold checks that must all pass, as `checks.*.passed` says.
    """
    copies = []
    for shard in shards:
        if not shard.is_rows:
            continue
        last_items = {
            f"{name}.-1": [value_at(cell, "-1") for cell in cells]
            for name, cells in shard.table.columns.items()
            if field_has_type(shard.table, name, list) and not is_list_path(name)
        }
        columns = shard.table.columns | last_items | list_pass_fields(shard.table)
        copies.append(replace(shard, table=replace(shard.table, columns=columns)))
    return copies


def pass_field_choices(shards: list[Shard]) -> dict[str, Choice]:
    """Return a choice for each field that could be the pass field, by its name.

    Such a field holds pass values, or else is named like a grade and holds a few different words.
    """
    shards = with_paths_into_lists(shards)
    first, choices = shards[0], {}
    one_run = shards_of_role(shards, first.source.role)
    taken = fields_with_roles(first.roles, but=("scores", "slice", "passed"))
    for name in not_among(first.table.columns, taken):
        is_nested = field_has_type(first.table, name, dict, list) and not is_list_path(name)
        if is_usage(name) or is_nested or not first.table.sample(name):
            continue
        texts = item_texts_across(shards, name)
        all_runs = Table({"": texts}, len(texts), first.where, delimiter=",")
        says_pass = names_a_grade(name) and WORDS_FOR_PASS & distinct_cells(all_runs, "")
        if not (varies(all_runs, "") or named_like_pass_field(name) or says_pass):
            continue
        if holds_pass_values(all_runs, "") and not has_usual_name(name, "position"):
            choices[name] = choice_of_pass_values(name, shards)
        elif may_hold_graded_words(name, first) and len(set(item_texts_across(one_run, name))) < 9:
            counts = Counter(item_texts_across(one_run, name)).most_common()
            gives = A_LIST(items=[VALUE_AND_COUNT(value=text, n=n) for text, n in counts])
            choices[name] = Choice({"passed": [name], "pass_when": ["<VALUE>"]}, gives)
    return choices


def item_texts_across(shards: list[Shard], name: str) -> list[str]:
    """Return a field's texts in every file that has it. A path with `*` gives every item's."""
    tables = [shard.table for shard in shards if name in shard.table.columns]
    return [text for table in tables for texts in table.item_texts(name) for text in texts]


def may_hold_graded_words(name: str, shard: Shard) -> bool:
    """Return whether a field is named like a grade in words, or like a final label or status."""
    words = words_of(name)
    if words[-1] in ("label", "status", "decision") and GRADING_WORDS.intersection(words):
        return True
    return names_a_grade(name) and name not in shard.scoring.names


GRADING_WORDS = {"final", "overall", "eval", "evaluation", "judge", "review", "test"}


def choice_of_pass_values(name: str, shards: list[Shard]) -> Choice:
    """Return the choice of a field that holds pass values, with the first run's count of passes.

    If it has a third value, the choice lists the passing ones, so that the gate will accept it.
    """
    texts = list(dict.fromkeys(item_texts_across(shards, name)))
    meanings = {text: OUTCOME_BY_WORD.get(normalized_cell(text)) for text in texts}
    others = [text for text in texts if meanings[text] is None]
    fields = {"passed": [name]}
    if names_a_harm(name):  # a row passes where `is_toxic` is false
        fields["pass_when"] = ["false"]
    elif others:
        fields["pass_when"] = [text for text in texts if meanings[text] == "pass"][:1] or [
            "<VALUE>"
        ]
    outcomes = [
        outcome
        for shard in shards_of_role(shards, shards[0].source.role)
        if name in shard.table.columns
        for outcome in column_outcomes(shard.table, name, fields.get("pass_when", []))
    ]
    gives = SO_MANY_PASS(k=outcomes.count("pass"), n=len(outcomes))
    return Choice(fields, OTHERS_DO_NOT_PASS(count=gives, values=others) if others else gives)


OTHERS_DO_NOT_PASS = Text(
    en="{count}; not counted as a pass: {values:few}", zh="{count}；{values:few} 不算通过"
)
SO_MANY_PASS = Text(en="{k} of {n} pass", zh="{n} 条中 {k} 条通过")
VALUE_AND_COUNT = Text(en="{value} ({n})", zh="{value}（{n} 条）")


def obvious_pass_fields(
    choices: dict[str, Choice], scores: list[str], shards: list[Shard]
) -> Settings | None:
    """Return the settings that are safe to offer as a whole command, or None if there are none.

    They name the only field of pass values, or all of several checks of one kind, such as Azure's.
    `scores` are the other fields that could be the grade.
    """
    if name := field_that_spells_out_pass(choices, shards):
        return choices[name].fields
    names = list(choices)
    first, are_several = names[0], len(names) > 1
    needs_a_value = choices[first].fields.get("pass_when") == ["<VALUE>"]
    if needs_a_value or names_an_answer(first) or first.endswith(".-1"):
        return None
    if are_several and not are_checks_of_one_kind(choices):
        return None

    has_rival_score = any(len(set(texts_across(shards, [name]))) > 1 for name in scores)
    is_overall = is_row_level(first) and has_usual_name(first, "passed", "maybe passed")
    if has_rival_score and not (is_overall or (are_several and named_like_pass_field(first))):
        return None
    # To refuse may be the right answer or the wrong one.
    if may_be_an_answer(shards[0].table, first, shards[0].roles) or "refus" in first.lower():
        return None

    # A field with an unknown name that is the same in both runs may say what kind of case it is.
    old, new = shards_of_role(shards, "baseline"), shards_of_role(shards, "candidate")
    is_named = names_a_grade(first) or names_a_harm(first)
    if not is_named and sorted(texts_across(old, names)) == sorted(texts_across(new or old, names)):
        return None
    # If no row of the baseline passed, no candidate could ever be blocked.
    fields = choices[first].fields | {"passed": names}
    if any(has_a_passing_row(shard.table, fields) for shard in old or shards):
        return fields
    return None


def field_that_spells_out_pass(choices: dict[str, Choice], shards: list[Shard]) -> str | None:
    """Return the only choice that is about the whole row, if it holds the very word "pass".

    A `status` that never fails may only say that the call returned, so it must have no rival.
    """
    plain = [name for name in choices if not is_list_path(name)]
    roles = ("passed", "maybe passed", "doubtful")
    overall = [name for name in plain if has_usual_name(name, *roles)]
    if len(overall) != 1 or not is_row_level(overall[0]):
        return None
    baseline = shards_of_role(shards, shards[0].source.role)
    values = set(map(normalized_cell, item_texts_across(baseline, overall[0])))
    can_fail = len(values) > 1 or len(plain) == 1
    return overall[0] if can_fail and values & WORDS_FOR_PASS else None


WORDS_FOR_PASS = {"pass", "passed", "通过"}


def are_checks_of_one_kind(choices: dict[str, Choice]) -> bool:
    """Return whether the fields pass in the same way, and share their last word or their parent."""
    endings = {(*choice.fields, words_of(name)[-1]) for name, choice in choices.items()}
    parents = {(*choice.fields, name.rpartition(".")[0]) for name, choice in choices.items()}
    return len(endings) == 1 or (len(parents) == 1 and "." in next(iter(choices)))


def has_a_passing_row(table: Table, fields: Settings) -> bool:
    """Return whether any row would pass under these settings of `passed` and `pass_when`."""
    names, pass_when = fields["passed"], fields.get("pass_when", [])
    if not_among(names, table.columns):
        return False
    rows = zip(*(column_outcomes(table, name, pass_when) for name in names), strict=True)
    return any(set(row) == {"pass"} for row in rows)


# === read/rows/ids ================================================================================
# Give each row the ID of its case.


def id_fields(table: Table, roles: Roles) -> list[str]:
    """Return the fields that IDs are made from: those with the role `id`, or else the input."""
    return [name for name in roles["id"] if name in table.columns] or roles["input"]


def ids_as_written(table: Table, roles: Roles) -> list[str]:
    """Return each row's ID, which may be repeated. The list is empty if no field names the rows."""
    naming = id_fields(table, roles)
    if not naming:
        return []
    parts = [id_part(table, name, roles) for name in naming]
    ids = parts[0] if len(parts) == 1 else list(map(" | ".join, zip(*parts, strict=True)))
    if len(parts) > 1:
        ids = [case_id if case_id.strip(" |") else "" for case_id in ids]
    return checked_ids(ids, table.where, path=naming[0])


def resolve_repeated_ids(shard: Shard, roles: Roles, reading: Reading) -> None:
    """Tell apart the rows that share an ID, by changing their IDs or numbering their trials.

    The user is asked if nothing says whether they are different cases or trials of one, and also if
    the rows have no IDs at all.
    """
    table, ids = shard.table, shard.ids
    if not ids:
        raise ask_for_the_id(reading.tables, ROWS_HAVE_NO_ID(flag=field_flag("id", "NAME")), {})

    def keys() -> list[Any]:
        if not roles["trial"]:
            return shard.ids
        return [(i, result["trial"]) for i, result in zip(shard.ids, shard.results, strict=True)]

    is_rerun = shard.source.role == "rerun"
    is_numbered = reading.numbering and reading.numbering in table.columns
    if is_numbered and (is_rerun or len(set(keys())) < table.size):
        separate_by_row_number(shard, reading)
    if len(set(keys())) == table.size:
        return
    are_trials = reading.job.repeats or (is_rerun and not roles["trial"])
    if "#" in roles["id"] and "#" not in table.columns:
        numbered = dict(enumerate(ids))
        number_shared_ids(shard, numbered, dict(enumerate(shard.rows)), reading)
        shard.ids = list(numbered.values())
    elif are_trials and not any(dimension_fields(shard, keys())):
        seen: Counter[str] = Counter()
        for case_id, result in zip(shard.ids, shard.results, strict=True):
            result["trial"] = seen[case_id]
            seen[case_id] += 1
    else:
        raise ask_about_repeated_ids(shard, keys(), id_fields(table, roles), reading)


ROWS_HAVE_NO_ID = Text(
    en="No field names the cases, and none holds their input, so the runs cannot be paired.\n"
    "Use {flag} to name a field that identifies a case and is the same in both runs.",
    zh="没有找到用例的 ID 或输入，无法配对。\n请用 {flag} 指定同一用例在两次运行中保持不变的字段。",
)


def separate_by_row_number(shard: Shard, reading: Reading) -> None:
    """Give different IDs to the cases that have the same input, in the order of their numbers.

    A rerun may hold only one of them, so its rows get the IDs that the candidate's rows with the
    same numbers got.
    """
    numbers = [parse_number(text) or 0 for text in shard.table.texts(reading.numbering)]
    positions = list(zip(numbers, shard.ids, strict=True))
    if shard.source.role == "rerun":
        shard.ids = [
            reading.twins[name].get(place, f"{name} | {place:g}") if name in reading.twins else name
            for place, name in positions
        ]
        return
    ids = {position: position[1] for position in positions}
    twins = positions_sharing_an_id(ids)
    if twins:
        number_shared_ids(shard, ids, dict(zip(positions, shard.rows, strict=True)), reading)
    for group in twins:
        reading.twins[group[0][1]] = {place: ids[place, name] for place, name in group}
    shard.ids = [ids[position] for position in positions]


def id_part(table: Table, name: str, roles: Roles) -> list[str]:
    """Return the text that one field adds to each row's ID.

    A name is kept whole. A case's content, such as its question, is shortened.
    """
    texts = list(map(to_nfc, table.texts(name)))
    if name in roles["input"] + roles["expected"] or has_usual_name(
        name, "input", "prompt", "expected"
    ):
        cells = table.columns[name]
        return [
            readable_name(cell if type(cell) is dict else text)
            for cell, text in zip(cells, texts, strict=True)
        ]
    # pandas writes whole numbers as 7.0 once their column has had a missing value.
    if all(re.fullmatch(r"\d+\.0", text) for text in texts):
        return [text.removesuffix(".0") for text in texts]
    return texts


# === read/rows/schema =============================================================================
# Hold a file of rows to `[schema]`: find the cells that do not fit, and refuse too many of them.
#
# `verdict/misfits.py` decides what becomes of a trial that has such a cell.


class SchemaLines:
    """Finds the line of a schema that covers a field. Names match in any spelling, as roles do."""

    def __init__(self, schema: Schema) -> None:
        self.by_name = {plain_name(name): allowed for name, allowed in schema.items()} | schema

    def allowed(self, name: str) -> Allowed | None:
        """Return the field's own line, or else that of the nearest field above it, or None."""
        while name:
            for spelling in (name, plain_name(name)):
                if spelling in self.by_name:
                    return self.by_name[spelling]
            name = name.rpartition(".")[0]
        return None


def find_misfits(table: Table, schema: Schema, errored: Collection[int]) -> list[Misfit]:
    """Return a misfit for each field that has a value which the schema does not allow.

    `errored` are the rows that `[fields]` calls errors. They never pass, so they are not checked.
    """
    lines, misfits = SchemaLines(schema), []
    parents = {name.rpartition(".")[0] for name in table.columns}
    for name in table.columns:
        allowed = lines.allowed(name)
        if allowed == ANY or (allowed is None and name in (KEY, GROUP)):  # the reader adds these
            continue
        cells = {
            index: texts
            for index, texts in enumerate(texts_to_check(table, name, name in parents))
            if index not in errored
        }
        values = values_outside(allowed, list(chain(*cells.values())), table)
        if unfit := set(values):
            rows = [index for index, texts in cells.items() if not unfit.isdisjoint(texts)]
            misfits.append(Misfit(name=name, allowed=allowed, values=values, rows=rows))
    return misfits


def texts_to_check(table: Table, name: str, has_inner_fields: bool) -> Iterator[list[str]]:
    """Yield each cell's text, or the texts of its items. An object's fields are checked instead."""
    for cell, text in zip(table.columns[name], table.texts(name), strict=True):
        if has_inner_fields and type(keyed_by_name(cell)) is dict:
            yield []
        elif type(cell) is list:
            yield list(map(cell_text, cell))
        else:
            yield [text]


def values_outside(allowed: Allowed | None, texts: list[str], table: Table) -> list[str]:
    """Return the texts that a line of the schema does not allow. A blank always fits."""
    texts = filled_values(texts)
    if allowed is None:
        return texts
    if isinstance(allowed, list):
        listed = {spelling_to_compare(cell_text(value)) for value in allowed}
        return [text for text in texts if spelling_to_compare(text) not in listed]
    if isinstance(allowed, dict):
        numbers, _ = column_numbers(replace(table, columns={"": texts}, known_texts={}), "")
        return [
            text
            for text, value in zip(texts, numbers, strict=True)
            if value is None
            or value < allowed.get("min", value) - BOUND_TOLERANCE
            or value > allowed.get("max", value) + BOUND_TOLERANCE
        ]
    return []


BOUND_TOLERANCE = 1e-6  # in 32-bit floats, the similarity of two equal texts can be 1.0000001


def spelling_to_compare(text: str) -> str:
    """Return a value in a form that survives a spreadsheet: `True`, `TRUE` and `1.0` are equal."""
    return comparable_text(normalized_cell(text))


def misfits_beside_rows(table: Table, schema: Schema, row_fields: Collection[str]) -> list[Misfit]:
    """Return the listed keys beside the rows that have another value, and unlisted lists of cases.

    A line whose name is among `row_fields` is about that field, and not about a key.
    """
    lines = SchemaLines(schema)
    misfits = [Misfit(path, None, []) for path in table.other_lists if lines.allowed(path) != ANY]
    for name, text in table.about.items():
        allowed = lines.allowed(name)
        if allowed is None or name in row_fields or name.partition(".")[0] in row_fields:
            continue
        if values := values_outside(allowed, [text], table):
            misfits.append(Misfit(name=name, allowed=allowed, values=values))
    return misfits


def refuse_runs_that_do_not_fit(reading: Reading) -> None:
    """Refuse a run whose form has changed, with every line that `[schema]` would need.

    A run is refused if a key or a list beside the rows does not fit. It is also refused if over a
    quarter of its trials, and more than one, do not fit. That share does not apply to a rerun,
    which may have very few trials.
    """
    row_fields = {name for shard in reading.tables for name in shard.table.columns}
    for role in ("candidate", "baseline", "rerun"):
        schema, shards = reading.schema_of(role), shards_of_role(reading.tables, role)
        if schema is None:
            continue
        for run in runs_among(shards):
            beside = [
                misfit
                for shard in run
                for misfit in misfits_beside_rows(shard.table, schema, row_fields)
            ]
            total = sum(shard.table.size for shard in run)
            unfit = sum(len({row for each in shard.misfits for row in each.rows}) for shard in run)
            if role != "rerun" and unfit > max(1, total / 4):
                says = TOO_MANY_TRIALS_DO_NOT_FIT(role=ROLE_NAMES[role], n=unfit, total=total)
                raise run_does_not_fit(says, beside, run)
            if beside:
                names = list(dict.fromkeys(misfit.name for misfit in beside))
                raise run_does_not_fit(KEYS_DO_NOT_FIT(names=names), beside, run)


TOO_MANY_TRIALS_DO_NOT_FIT = Text(
    en="{n} of the {total} trials in the {role} do not fit `[schema]`.\n"
    "Check what changed in the evaluation's output. If a value means that a trial was not graded, "
    "list it under `[fields] error_when` instead of allowing it.",
    zh="{role}的 {total} 条结果中有 {n} 条不符合 `[schema]`。\n"
    "请检查评测的输出有何变化。如果某个取值表示未能评分，请把它写入 `[fields] error_when`，"
    "不要直接放行。",
)
KEYS_DO_NOT_FIT = Text(
    en="These keys beside the rows do not fit `[schema]`: {names}.\n"
    "Check what changed in the evaluation's output.",
    zh="结果行之外的这些键不符合 `[schema]`：{names}。\n请检查评测的输出有何变化。",
)


def run_does_not_fit(says: Phrase, beside: list[Misfit], run: list[Shard]) -> InputError:
    """Return a refusal that shows what was found, and then the lines that would allow it."""
    misfits = merged_misfits(chain(beside, *(shard.misfits for shard in run)))
    details = [
        FIELD_HOLDS(name=misfit.name, values=[shorten(value, 60) for value in misfit.values])
        if misfit.values
        else LIST_OF_CASES_IS_NOT_READ(name=misfit.name)
        for misfit in misfits[:20]
    ]
    details.append(LINES_THAT_ALLOW_IT())
    details += [SCHEMA_LINE(line=Verbatim(line_that_allows(misfit))) for misfit in misfits]
    return InputError(says, Where(file=", ".join(shard.source.path for shard in run)), details)


FIELD_HOLDS = Text(en="{name} holds {values:few}.", zh="{name} 的取值为 {values:few}。")
LIST_OF_CASES_IS_NOT_READ = Text(
    en="{name} is another list of cases, which the gate does not check. To have it checked, move "
    "its cases into the rows, or cover both lists with a `*` in `[fields] rows`.",
    zh="{name} 是另一组用例，门禁不会检查它们。如需检查，请把它们并入结果行，或在 `[fields] rows` "
    "中用 `*` 同时指定两处。",
)
LINES_THAT_ALLOW_IT = Text(
    en="If these changes are intended, put these lines in `[schema]`:",
    zh="如果这些变化都符合预期，请把下面几行写入 `[schema]`：",
)
SCHEMA_LINE = Text(en="  {line}", zh="  {line}")


# === read/rows/roles ==============================================================================
# Find which field has which role, such as the ID, the input or the output.
#
# The `find_` function of each role returns its fields, or an empty list. It chooses from `free`, a
# table of only those fields that have no role yet.


REASON_WORDS = ("reason", "reasoning", "rationale", "explanation", "justification", "理由", "原因")
FIXED_ROLES = ("id", "input", "expected", "passed")  # every file must use the same fields
OPTIONAL_ROLES = ("output", "reason", "error", "trial", "slice", "skipped", "cached")
MARK_ROLES = ("error", "skipped", "cached")  # JSON often has these only in the rows that they mark


def with_aligned_names(
    table: Table, reading: Reading, selection: Iterable[str], side: str = ""
) -> Table:
    """Return the table with its fields spelt as the user or the first file spells them.

    It also gets a column for each path that the user named and that flattening did not reach, such
    as `checks.0.f1`. `side` is the role of the table's file, such as baseline.
    """
    fields = reading.fields_of(side)
    named = [fields[role] for role in fields if role not in ("rows", "pass_when")]
    asked = [*chain(*named), *reading.used_scores, *selection]
    wanted = asked + (list(reading.tables[0].table.columns) if reading.tables else [])
    spellings = {plain_name(name): name for name in not_among(table.columns, set(wanted))}
    renames = {}
    for name in not_among(dict.fromkeys(wanted), table.columns):
        if plain_name(name) in spellings:
            renames[spellings.pop(plain_name(name))] = name
    columns = {renames.get(name, name): cells for name, cells in table.columns.items()}
    for name in not_among([*asked, *(reading.schema_of(side) or {})], columns):
        if (cells := cells_at(table, name)) is not None:
            columns[name] = cells
    return replace(table, columns=columns)


def with_absent_fields(table: Table, reading: Reading, side: str) -> Table:
    """Return the table with a blank column for each field that has a role, and that it lacks.

    The field must be in a schema, or it may be a typing mistake. A file must still have the fields
    that identify its cases, say whether they passed, or name the grader.
    """
    fields = reading.fields_of(side)
    roles = [*OPTIONAL_ROLES, "expected", "error_when", "scores"]
    if not_among(fields.get("id", []), ["#"]):
        roles.append("input")
    absent = not_among(chain(*(fields.get(role, []) for role in roles)), table.columns)
    schemas = [SchemaLines(rules.schema) for rules in reading.sides.values() if rules.schema]
    blanks = {
        name: ["" if table.delimiter else None] * table.size
        for name in not_among(absent, fields.get("id", []) + fields.get("passed", []))
        if any(lines.allowed(name) is not None for lines in schemas)
    }
    return replace(table, columns=table.columns | blanks)


def find_roles(table: Table, reading: Reading) -> tuple[Roles, str]:
    """Return the fields of each role, and the field that numbers the rows, as `find_id` does.

    A role that the user or the first file has settled is kept. The others are looked for by their
    usual names, in an order that matters, since a field takes only the first role that fits.
    Under a `[schema]`, none is looked for.
    """
    roles, numbering = settled_roles(table, reading), ""

    def free(role: str) -> Table:
        return unassigned_fields(role, table, roles, reading)

    if not reading.finds_roles:
        roles = {role: [] for role in (*FIXED_ROLES, *OPTIONAL_ROLES)} | roles
        if "id" not in reading.fields:  # row numbers may still tell equal inputs apart
            _, numbering = find_id(free("id"), roles, table)
        return roles, numbering
    if "input" not in roles:
        roles["input"] = find_input(free("input"))
    if "id" not in roles:
        roles["id"], numbering = find_id(free("id"), roles, table)
    finders: dict[str, Callable[[Table], list[str]]] = {
        "expected": find_expected,
        "output": find_output,
        "reason": find_reason,
        "error": find_error,
        "trial": partial(find_trial, roles=roles, table=table),
        "slice": find_slices,
        "skipped": partial(find_boolean_field, role="skipped"),
        "cached": partial(find_boolean_field, role="cached"),
        "passed": partial(find_pass_field, roles=roles, table=table, reading=reading),
    }
    for role, find in finders.items():
        if role not in roles:
            roles[role] = find(free(role))
    return roles, numbering


def settled_roles(table: Table, reading: Reading) -> Roles:
    """Return the roles that the user or the first file settled, refusing a table that lacks one.

    A later file may lack the field of an optional role. That role is then left out, so that it is
    looked for again.
    """
    roles: Roles = {"rows": [table.path] if table.path else []}
    is_first = reading.roles is None
    settled = reading.fields if reading.roles is None else reading.roles
    for role in (*FIXED_ROLES, *OPTIONAL_ROLES):
        if role not in settled:
            continue
        if not settled[role]:
            if role in FIXED_ROLES or role in reading.fields:  # it stays turned off
                roles[role] = []
            continue
        # The ID may include `#`, which is no field: it asks for equal IDs to be numbered.
        known = {*table.columns, "#"} if role == "id" else table.columns
        missing = not_among(settled[role], known)
        # JSON has no header, so a file in which no row has an error or a reason lacks that field.
        may_be_unused = role in (*MARK_ROLES, "reason") and not table.delimiter
        if missing and (role in FIXED_ROLES or (is_first and not may_be_unused)):
            raise field_is_missing(table, missing[0], role)
        if present := not_among(settled[role], missing):
            roles[role] = present
    if is_first and (missing := not_among(reading.fields.get("scores", []), table.columns)):
        raise field_is_missing(table, missing[0], "scores")
    return roles


def roles_for_later_files(roles: Roles, fields: Settings) -> Roles:
    """Return the first file's roles, and the optional fields that the user named but it lacks."""
    return roles | {role: fields[role] for role in OPTIONAL_ROLES if role in fields}


def unassigned_fields(role: str, table: Table, roles: Roles, reading: Reading) -> Table:
    """Return a table of only the fields that could still take a role.

    A field has one role, except that a slice may be the expected answer too. An ignored field may
    still be the output or a reason, since those are only shown.
    """
    shared = ("rows", "slice") if role == "expected" else ("rows",)
    taken = {
        *fields_with_roles(roles, but=shared),
        *reading.used_scores,
        *reading.fields.get("grader", []),
    }
    if role not in ("output", "reason"):
        taken |= {*reading.fields.get("ignore", [])}
    free = {name: table.columns[name] for name in not_among(table.columns, taken)}
    return replace(table, columns=free)


def find_input(free: Table) -> list[str]:
    """Find the input, preferring a field that varies between rows.

    A `prompt` ranks low, since it often holds the template that is under test.
    """
    names = [name for name in usual_fields(free, "input") if not holds_numbers(free, name)]
    varying = [name for name in names if varies(free, name)]
    if varying or (names and free.size == 1):
        return (varying or names)[:1]
    nested = [name for name in free.columns if name.startswith(("inputs.", "input."))]
    nested = [name for name in nested if not has_usual_name(name, "output", "expected")]
    nested = [name for name in nested if not holds_numbers(free, name) and varies(free, name)]
    prompts = [name for name in usual_fields(free, "prompt") if varies(free, name)]
    return nested[:1] or prompts[:1] or names[:1]


def find_id(free: Table, roles: Roles, table: Table) -> tuple[list[str], str]:
    """Find the ID: the name that tells the most rows apart.

    Row numbers shift when a case is inserted, so the input makes a better ID than they do. Then the
    list is empty, and the second value is the field of row numbers, which can still tell equal
    inputs apart. Otherwise the second value is "".
    """
    ids = usual_fields(free, "id")
    if any(plain_name(name) == "exampleid" for name in ids):  # LangSmith's `id` is the run's
        ids = [name for name in ids if plain_name(name) != "id"]
    names = [name for name in usual_fields(free, "name") if not field_has_type(free, name, dict)]
    counters = [name for name in ids + names if is_row_counter(free, name)]
    positions = usual_fields(free, "position")
    names += [name for name in positions if not holds_numbers(free, name)]

    def count_distinct(name: str) -> int:
        return len(set(table.texts(name)))

    if roles["input"]:
        # A `name` may be a model's or a group's, so it must tell as many rows apart as the input.
        input_field = roles["input"][0]
        names = [name for name in names if count_distinct(name) >= count_distinct(input_field)]
    usable = not_among(ids + names, counters)
    if usable:
        return [max(usable, key=count_distinct)], ""
    numbers = counters + [name for name in positions if name != UNNAMED]
    if not (numbers and roles["input"]):
        return numbers[:1], ""
    # If every input is shared by several cases, as the name of a task is, it identifies none.
    cases = set(zip(joined_texts(table, roles["input"]), table.texts(numbers[0]), strict=True))
    has_trials = roles.get("trial") or usual_fields(free, "trial")
    if min(Counter(question for question, _ in cases).values()) > 1 and not has_trials:
        return numbers[:1], ""
    return [], numbers[0]


def is_row_counter(table: Table, name: str) -> bool:
    """Return whether a field's values are the whole numbers from 0 or 1 up, with no gap."""
    if not holds_numbers(table, name):
        return False
    values = set(map(parse_number, table.texts(name)))
    return any(values == set(range(start, start + len(values))) for start in (0, 1))


def find_expected(free: Table) -> list[str]:
    """Find the expected answer. A `target` that never varies is more likely the model's name.

    A list of expectations that also holds their grades is a result, and differs on every run.
    """
    names = [name for name in usual_fields(free, "expected") if not holds_the_grades(free, name)]
    names = [name for name in names if plain_name(name) != "target" or varies(free, name)]
    return names[:1] or [name for name in free.columns if name.startswith("reference.")]


def find_output(free: Table) -> list[str]:
    """Find the model's answer: a field with a usual name, or else the only one under `outputs`."""
    nested = [name for name in free.columns if name.startswith("outputs.")]
    return usual_fields(free, "output")[:1] or (nested if len(nested) == 1 else [])


def find_reason(free: Table) -> list[str]:
    """Find every field in which a grader explains itself. A model's `finish_reason` is not one."""
    return [
        name
        for name in free.columns
        if words_of(name)[-1].endswith(REASON_WORDS)
        and words_of(name)[0] not in ("finish", "stop")
        and not holds_numbers(free, name)
    ]


def find_error(free: Table) -> list[str]:
    """Find the error field. One of numbers is a score, unless they are 0, 1 or HTTP errors."""

    def holds_amounts(name: str) -> bool:
        values = set(map(parse_number, free.values(name)))
        return None not in values and not values <= {0, 1, *range(400, 600)}

    return [name for name in usual_fields(free, "error") if not holds_amounts(name)][:1]


def find_trial(free: Table, roles: Roles, table: Table) -> list[str]:
    """Find the trial number, but only if cases repeat: an `attempt` may count a call's retries."""
    names = [name for name in usual_fields(free, "trial") if holds_numbers(free, name)]
    naming = not_among(roles["id"], ["#"]) or roles["input"]
    if names and naming and len(set(joined_texts(table, naming))) < table.size:
        return names[:1]
    return []


def find_slices(free: Table) -> list[str]:
    """Find every field with a usual name for a slice."""
    return [name for name in usual_fields(free, "slice") if not field_has_type(free, name, dict)]


def find_boolean_field(free: Table, role: str) -> list[str]:
    """Find the field of a yes-or-no role, such as `skipped`. It must hold only known words."""
    return [name for name in usual_fields(free, role) if None not in column_outcomes(free, name)][
        :1
    ]


# === read/rows/interpret ==========================================================================
# Turn files of rows into results, in two steps: read each table, then interpret them all.


def read_rows(document: Document, reading: Reading) -> Shard:
    """Return a shard that holds only the file's selected rows, and add it to `reading.tables`.

    It has no results until `interpret_tables` is called, once every file has been read.
    """
    table = csv_table(document) if document.syntax == "text" else json_table(document, reading)
    if not table.size:
        raise InputError(FILE_IS_EMPTY())
    selection = reading.selection(document.source.role)
    table = with_aligned_names(table, reading, selection, document.source.role)
    if selection:
        check_selection(selection, table.columns)
        texts = {key: table.texts(key) for key in selection}
        table = table.only(selected(texts, selection))
    shard = Shard(
        source=document.source,
        results=[],
        where=table.where,
        table=table,
        origin=Origin(selection=selection),
        schema=reading.schema_of(document.source.role),
    )
    reading.tables.append(shard)
    return shard


def interpret_tables(reading: Reading) -> None:
    """Fill in the results of every shard in `reading.tables`. The first one settles the roles."""
    leave_out_totals(reading)
    errors = InputError()
    for shard in reading.tables:
        with errors.gathering(Where(file=shard.source.path)):
            interpret_table(shard, reading)
        if errors.is_final():
            break
    errors.raise_if_any()
    if reading.tables:
        refuse_runs_that_do_not_fit(reading)
        check_named_values(reading)
        refuse_lists_of_failures(reading.tables)


def interpret_table(shard: Shard, reading: Reading) -> None:
    """Fill in a shard's IDs, results and settings from its table."""
    fields = reading.fields_of(shard.source.role)
    if shard.source.role != "rerun":  # a rerun may hold any part of a run
        refuse_an_unfinished_run(shard.table, fields.get("ignore", []))
    shard.table = with_absent_fields(shard.table, reading, shard.source.role)
    roles, numbering = find_roles(shard.table, reading)
    if reading.roles is None:
        reading.roles, reading.numbering = roles_for_later_files(roles, reading.fields), numbering
    for role in MARK_ROLES:  # one side's own rules may name more of these
        more = [name for name in fields.get(role, []) if name in shard.table.columns]
        roles[role] = roles[role] + not_among(more, roles[role])
    shard.ids = ids_as_written(shard.table, roles)

    error_rows = find_named_errors(shard.table, fields.get("error_when", {}))
    named_errors = named_error_texts(shard.table, error_rows)
    if shard.schema is not None:
        errored = named_errors | errors_in_fields(shard.table, roles["error"])
        shard.misfits = find_misfits(shard.table, shard.schema, errored)
    # These rows cannot pass by a value that is unreadable, so such a value is not refused.
    excused = {*named_errors, *(row for misfit in shard.misfits for row in misfit.rows)}
    table = shard.table = without_error_values(shard.table, error_rows)
    scores, notices = score_columns(table, roles, reading, excused)
    shard.shown.notices += notices
    shard.rows = table_rows(table, roles, scores, named_errors, excused, reading)
    shard.results = [row.result for row in shard.rows]
    shard.scoring.pass_fields = roles["passed"]
    shard.scoring.names = list(scores)
    shard.scoring.percentages = [name for name in scores if holds_percentages(table, name)]

    shard.origin.grader = table_grader(
        table, roles["passed"], fields.get("grader", []), shard.source.role
    )
    unassigned = not_among(table.columns, fields_with_roles(roles))
    shard.origin.variant = table_variant(table, unassigned, fields.get("ignore", []))
    shard.shown.setup = table_setup(table, unassigned)
    shard.roles = roles_to_report(roles, fields, list(scores))
    shard.shown.overridden_fields = overridden_pass_fields(table, reading)
    shard.shown.numbering = reading.numbering
    resolve_repeated_ids(shard, roles, reading)


def roles_to_report(roles: Roles, fields: Settings, scores: list[str]) -> Roles:
    """Return every role that has a field, including those that only the user can give."""
    given = ("error_when", "grader", "ignore", "pass_when")
    roles = roles | {role: list(fields.get(role, [])) for role in given} | {"scores": scores}
    return {role: names for role, names in roles.items() if names}


def table_rows(
    table: Table,
    roles: Roles,
    scores: dict[str, list[Any]],
    named_errors: dict[int, str],
    excused: Collection[int],
    reading: Reading,
) -> list[Row]:
    """Return a `Row` for each row of the table, with everything but its ID."""
    inputs, expected = role_values(table, roles["input"]), role_values(table, roles["expected"])
    results = [Result(output=output) for output in role_values(table, roles["output"])]

    def fill(key: str, values: Iterable[Any]) -> None:
        for result, value in zip(results, values, strict=True):
            result[key] = value  # type: ignore[literal-required]

    ignored = [name for name in reading.fields.get("ignore", []) if name in table.columns]
    remarks = roles["reason"] + not_among(ignored, roles["reason"] + roles["output"])
    if remarks:
        remark_values = role_values(table, remarks)
        fill("reason", (None if is_blank(reason) else as_text(reason) for reason in remark_values))
    if roles["trial"]:
        fill("trial", trial_numbers(table, roles["trial"]))
    if roles["input"] or roles["expected"]:
        fill("fingerprint", fingerprints(table, roles["input"] + roles["expected"]))
    fill("scores", scores_by_row(scores, table.size))
    add_errors_and_skips(results, table, roles)
    if roles["passed"]:
        pass_when = reading.fields.get("pass_when", [])
        add_pass_outcomes(results, table, roles["passed"], pass_when, excused)
    add_ungraded_outcomes(results, table, overridden_pass_fields(table, reading))
    for index, error in named_errors.items():
        results[index].update(Result(passed=False, error=error))

    rows = []
    for result, question, answer, tags in zip(
        results, inputs, expected, slices_by_row(table, roles["slice"]), strict=True
    ):
        if "error" in result and lacks_input_or_expected(question, answer, roles):
            result["fingerprint"] = None  # a script may write only the ID of a failed call
        rows.append(
            Row(result=result, input=question, expected=answer, slice=tags[0], tags=tags[1:])
        )
    return rows


def lacks_input_or_expected(question: Any, answer: Any, roles: Roles) -> bool:
    """Return whether a row's input or expected answer is blank, though the file has that field."""
    cells = {"input": question, "expected": answer}
    return any(roles[role] and is_blank(cell) for role, cell in cells.items())


def role_values(table: Table, names: list[str]) -> Iterable[Any]:
    """Return each row's value for a role: its field's value, or an object if it has several."""
    if not names:
        return repeat(None, table.size)
    if len(names) == 1:
        return table.columns[names[0]]
    rows = zip(*(table.columns[name] for name in names), strict=True)
    return [dict(zip(names, cells, strict=True)) for cells in rows]


def fingerprints(table: Table, names: list[str]) -> list[str]:
    """Return a hash of each row's text in these fields, which is the same in CSV and in JSON."""
    rows = zip(*(map(comparable_text, table.texts(name)) for name in names), strict=True)
    texts = [to_nfc("\0".join(cells)).encode(errors="surrogatepass") for cells in rows]
    return [hashlib.sha256(text).hexdigest()[:16] for text in texts]


def trial_numbers(table: Table, names: list[str]) -> list[int]:
    """Return each row's trial number. Named trials are numbered in order of appearance."""
    texts = joined_texts(table, names)
    numbers = {text: parse_number(text) for text in dict.fromkeys(texts)}
    if all(value is not None and value.is_integer() for value in numbers.values()):
        return [int(numbers[text] or 0) for text in texts]
    order = {text: index for index, text in enumerate(numbers)}
    return [order[text] for text in texts]


# === read/tools/promptfoo_judge ===================================================================
# Finding the prompts that promptfoo gave to the judges of one result.


def promptfoo_judge_prompts(row: Any, test: Any, variables: dict[str, Any]) -> dict[str, Any]:
    """Return what verdict/judge_prompts.py compares, or nothing if no `rubricPrompt` is set.

    `templates` has each assertion's `rubricPrompt`. `sent` has the text that its judge received,
    which is the only trace of a file's content. `filled_in` has what a template may have quoted.
    """
    default = peek(test, "options.rubricPrompt")
    templates = {
        promptfoo_assertion_key(assertion, default): assertion.get("rubricPrompt") or default
        for assertion in objects_below(test, "assert")
    }
    if not any(templates.values()):
        return {}
    sent = {}
    for component in objects_below(row.get("gradingResult"), "componentResults"):
        if text := peek(component, "metadata.renderedGradingPrompt"):
            sent[promptfoo_assertion_key(component.get("assertion"), default)] = as_text(text)
    filled_in = variables | {"output": peek(row, "response.output", "")}
    return {"templates": templates, "sent": sent, "filled_in": filled_in}


def promptfoo_assertion_key(assertion: Any, default_prompt: Any) -> str:
    """Identify an assertion by its type and value, whatever prompt its judge has."""
    value = peek(assertion, "value")
    # While grading, promptfoo copies the prompt into an assertion that has no value.
    if value == (peek(assertion, "rubricPrompt") or default_prompt):
        value = None
    return digest(peek(assertion, "type"), value)


def objects_below(parent: Any, key: str) -> Iterator[dict[str, Any]]:
    """Yield the objects in the list under a key, and those under the same key in each of them."""
    children = peek(parent, key)
    if type(children) is list:
        for child in children:
            if type(child) is dict:
                yield child
                yield from objects_below(child, key)


# === read/tools/common ============================================================================
# The steps that the readers of several tools share.


def shard_of(document: Document, rows: list[Row], where: Locate, **fields: Any) -> Shard:
    """Build a shard from a tool's rows, with these other fields. `assign_ids` forms the IDs later.

    The shard's scores are those that the rows have, and the first of them is the main one.
    """
    results = [row.result for row in rows]
    shard = Shard(source=document.source, results=results, where=where, rows=rows, **fields)
    names = dict.fromkeys(chain.from_iterable(row.written_scores or () for row in rows))
    shard.scoring.names = list(names)
    shard.scoring.default = next(iter(names), None)
    return shard


def add_scores(result: Result, written: Mapping[str, Any]) -> None:
    """Set a result's scores to those of the written values that are finite numbers."""
    scores = {}
    for name, value in written.items():
        parsed = parse_number(value)
        if parsed is not None:
            scores[name] = parsed
    result["scores"] = scores


def tags_in(metadata: Any) -> list[str]:
    """Return the slices that a case's metadata names under any of TAG_KEYS."""
    if not metadata or type(metadata) is not dict:
        return []
    tags: list[Any] = []
    for key in TAG_KEYS:
        value = metadata.get(key)
        tags += value if type(value) is list else [value]
    return [str(tag) for tag in tags if type(tag) in NAME.types and tag != ""]


TAG_KEYS = ("category", "tags", "tag")


def latency(seconds: Any) -> dict[str, float]:
    """Convert a duration in seconds to the score `latency_ms`, or to no score if it is missing."""
    value = parse_number(seconds)
    return {} if value is None else {"latency_ms": round(value * 1000, 6)}


def lines_of(named_texts: Iterable[tuple[Any, Any]]) -> str | None:
    """Write a line "name: text" for each text that is not empty. Return None if all are."""
    return "\n".join(f"{name}: {as_text(text)}" for name, text in named_texts if text) or None


def rows_under(
    document: Document, first_path: str, second_path: str, convert: Callable[[Any], Row]
) -> tuple[list[Row], Locate]:
    """Convert the items of two optional lists. Return all the rows, and how to locate them."""
    top = document.only()
    in_first, in_second = document.items_at(first_path), document.items_at(second_path)
    first = convert_rows(convert, optional_value(top, first_path, LIST, []), in_first)
    second = convert_rows(convert, optional_value(top, second_path, LIST, []), in_second)

    def where(index: int) -> Where:
        return in_first(index) if index < len(first) else in_second(index - len(first))

    return first + second, where


FILE_HAS_ONLY_TOTALS = Text(
    en="The file has totals, but no result for each case.\nPass {instead} instead.",
    zh="文件里只有汇总数据，没有逐条用例的结果。\n请改传 {instead}。",
)
RUN_IS_UNFINISHED = Text(
    en="The run did not finish: {sign}.\nRun it again, to the end.",
    zh="这次运行没有跑完：{sign}。\n请重新完整运行一遍。",
)


# === read/tools/deepeval ==========================================================================
# Reading DeepEval's test runs.


DEEPEVAL_SPANS = ("baseSpans", "agentSpans", "llmSpans", "retrieverSpans", "toolSpans")
# Names that are only positions: DeepEval's test_case_3, and pytest's test_x[row3].
DEEPEVAL_POSITION = re.compile(
    r"(?:conversational_)?test_case_\d+|(test\w*)\[(?:.*-)?[A-Za-z_]+\d+(?:-.*)?\]"
)
# The name of repeat 2 of 3: test_x[2-3], or test_x[a-2-3] if the test has a parameter.
DEEPEVAL_REPEAT = re.compile(r"(?P<stem>.*)(?P<joint>[\[-])(?P<trial>\d{1,4})-(?P<total>\d{1,4})\]")


def is_deepeval(top: dict[str, Any]) -> bool:
    """Recognise a test run by keys that a script's own `testCases` would not have."""
    if top.keys() & {"testRunData", "testRunLink", "conversationalTestCases", "metricsScores"}:
        return True
    cases = top.get("testCases")
    if type(cases) is not list:
        return False
    for case in cases:
        labels = peek(case, "classifications")
        if type(labels) is list and any(peek(label, "name") for label in labels):
            return True
        if type(case) is dict and "metricsData" in case:
            return True
    return False


def read_deepeval(document: Document, _: Reading) -> Shard:
    """Read a test run, which is either the whole file or its `testRunData`."""
    top = document.only()
    if top.keys() == {"testRunLink"}:
        raise InputError(FILE_HAS_ONLY_TOTALS(instead=".deepeval/.latest_run_full.json"))
    prefix = "testRunData." if "testRunData" in top else ""
    run = required_value(top, "testRunData", OBJECT) if prefix else top
    if run.get("metricsScores") == [] and "testPassed" not in run:  # both are filled in at the end
        raise InputError(RUN_IS_UNFINISHED(sign=".temp_test_run_data.json"))

    rows, where = rows_under(
        document, f"{prefix}testCases", f"{prefix}conversationalTestCases", deepeval_row
    )
    name_deepeval_rows(rows)
    return shard_of(
        document,
        rows,
        where,
        scoring=Scoring(pass_fields=["success"]),
        shown=Shown(setup={"parameters": run.get("hyperparameters"), "prompt": run.get("prompts")}),
    )


def deepeval_row(case: Any) -> Row:
    """Convert one test case, which may be a conversation and may have a trace."""
    turns = optional_value(case, "turns", LIST, [])
    classifications = optional_value(case, "classifications", LIST, [])
    if classifications:  # `success` is absent if the case is only classified, and expects nothing
        passed = optional_value(case, "success", FLAG)
    else:
        passed = required_value(case, "success", FLAG)
    classifications = [item for item in classifications if peek(item, "expectedLabel") is not None]
    asked = [peek(turn, "content") for turn in turns if peek(turn, "role") == "user"]
    answered = [peek(turn, "content") for turn in turns if peek(turn, "role") != "user"]
    question = case.get("input") or case.get("scenario") or asked
    expected = case.get("expectedOutput", case.get("expectedOutcome"))

    case_metrics = objects_in(case, "metricsData")
    trace_parts = deepeval_trace(case)
    trace_metrics = [metric for part in trace_parts for metric in objects_in(part, "metricsData")]
    trace_metrics = not_among(trace_metrics, case_metrics)
    metrics = case_metrics + trace_metrics
    crash = deepeval_crash(trace_parts, metrics) if trace_parts else None
    error = crash or deepeval_grader_error(case, metrics, classifications)
    checks = deepeval_checks(case, case_metrics, trace_metrics)
    checks += deepeval_ground_truth(case, trace_parts, classifications)

    explanations = [(item.get("name"), item.get("reason")) for item in metrics + classifications]
    result = Result(
        passed=bool(passed) and not error,
        output=case.get("actualOutput", answered or None),
        reason=lines_of([*explanations, ("expectations", peek(case, "expectationsData.reason"))]),
        error=error,
        # After a crash the file lacks the checks, so a fingerprint would look like an edit.
        fingerprint=None if crash else digest(question, expected, checks),
    )
    if passed is None and not error:
        result["skipped"] = True
    scores = {as_text(item.get("name")): item.get("score") for item in trace_metrics + case_metrics}
    scores |= latency(case.get("completionTime")) | {"cost": case.get("tokenCost")}
    add_scores(result, scores)
    return Row(
        result=result,
        name=optional_value(case, "name", STRING, ""),
        input=question,
        expected=expected,
        checks=checks,
        tags=deepeval_tags(case),
        rank=former_deepeval_rank(question, expected, case_metrics, checks),
    )


def deepeval_tags(case: Any) -> list[str]:
    """Return the slices that the case, its metadata and its trace name, without duplicates."""
    tags = []
    for source in (case, case.get("metadata"), case.get("additionalMetadata"), case.get("trace")):
        tags += tags_in(source)
    return list(dict.fromkeys(tags))


def former_deepeval_rank(
    question: Any, expected: Any, case_metrics: list[Any], checks: list[str]
) -> str | None:
    """Return the fingerprint that older releases gave a case, or None if it is the same today."""
    former_checks = sorted(
        check_digest(metric.get("name"), metric.get("threshold")) for metric in case_metrics
    )
    return None if former_checks == checks else digest(question, expected, former_checks)


def objects_in(parent: Any, path: str) -> list[dict[str, Any]]:
    """Return the objects in the optional list at a path, ignoring any other items."""
    return [item for item in optional_value(parent, path, LIST, []) if type(item) is dict]


def deepeval_trace(case: Any) -> list[dict[str, Any]]:
    """Return the case's trace followed by its spans, or an empty list if it has no trace."""
    trace = optional_value(case, "trace", OBJECT)
    if not trace:
        return []
    return [trace, *(span for kind in DEEPEVAL_SPANS for span in objects_in(trace, kind))]


def deepeval_checks(case: Any, case_metrics: list[Any], trace_metrics: list[Any]) -> list[str]:
    """Return a hash for each metric and each expectation of a case, in a fixed order."""
    checks = sorted(map(deepeval_check, case_metrics))
    # How often a span runs depends on the application, so each of its checks counts once.
    checks += sorted(set(map(deepeval_check, trace_metrics)))
    expectations = optional_value(case, "expectationsData.verdicts", LIST, [])
    return checks + sorted(digest(peek(item, "condition")) for item in expectations)


def deepeval_check(metric: Any) -> str:
    """Hash a metric's settings: its name, its threshold, whether it is flaky, and its judge.

    A change to either of the last two can weaken a test as much as a lower threshold does.
    """
    extras = ["flaky"] if metric.get("flaky") else []
    if metric.get("evaluationModel"):
        extras.append(optional_value(metric, "evaluationModel", STRING))
    name = optional_value(metric, "name", STRING)
    threshold = optional_value(metric, "threshold", NUMBER)
    return check_digest(name, threshold, *extras)


check_digest = lru_cache(typed=True)(digest)  # cached, since cases share the same few checks


def deepeval_ground_truth(
    case: Any, trace_parts: list[Any], classifications: list[Any]
) -> list[str]:
    """Return what the answer is graded against, apart from the case's expected output.

    `retrievalContext` is left out, because the application produces it.
    """
    found = [(key, case.get(key)) for key in ("expectedTools", "context", "userDescription")]
    for part in trace_parts:
        if part.get("metricsData"):
            keys = ("expectedOutput", "expectedTools", "context")
            found += [(key, part.get(key)) for key in keys]
    for item in classifications:
        found.append((item.get("name"), [item["expectedLabel"]]))
        # The judge is a separate entry, because only a classifier's first result names it.
        found.append((item.get("name"), item.get("evaluationModel")))
    return sorted({f"{key}: {SORTED_JSON.encode(value)}" for key, value in found if value})


def deepeval_crash(trace_parts: list[Any], metrics: list[Any]) -> str | None:
    """Return the application's error if it crashed, or else None.

    After a crash DeepEval grades nothing, and may still report success. A failed span is not a
    crash if the case was graded, because then the application handled the failure.
    """
    trace, *spans = trace_parts
    failed = [span for span in spans if span.get("status") == "ERRORED"]
    if trace.get("status") == "ERRORED" or (failed and not metrics):
        return lines_of((span.get("name"), span.get("error")) for span in failed) or "ERRORED"
    return None


def deepeval_grader_error(case: Any, metrics: list[Any], classifications: list[Any]) -> str | None:
    """Return the errors of the case's graders, or None if there are none.

    Metrics that DeepEval ignores for `success` are ignored here too: the flaky ones, and those that
    only measure.
    """
    errors = [(item.get("name"), item.get("error")) for item in classifications]
    for metric in metrics:
        only_measures = metric.get("success") is None and metric.get("threshold") is None
        if metric.get("flaky") or only_measures:
            continue
        if metric.get("error") or parse_number(metric.get("score")) is None:
            errors.append((metric.get("name"), metric.get("error") or "score: null"))
    errors.append(("expectations", peek(case, "expectationsData.error")))
    for expectation in optional_value(case, "expectationsData.verdicts", LIST, []):
        if peek(expectation, "status") == "unable_to_evaluate":
            errors.append(("expectations", "unable_to_evaluate"))
    return lines_of(errors)


def name_deepeval_rows(rows: list[Row]) -> None:
    """Drop names that are only positions, and turn the repeats that `-r` writes into trials."""
    repeats = [DEEPEVAL_REPEAT.fullmatch(row.name or "") for row in rows]
    trials = defaultdict(list)
    for row, found in zip(rows, repeats, strict=True):
        if found:
            trials[found["stem"], found["total"], digest(row.input)].append(int(found["trial"]))

    for index, (row, found) in enumerate(zip(rows, repeats, strict=True)):
        given = row.name or ""
        row.name, row.variant = deepeval_name(given)
        row.position = (index,)
        if given.endswith("test_case_None"):
            row.name, row.former = None, {"name": given}
        if not found:
            continue
        # Ordinary parameters can look like [1-3], so all of 1 to N must be there for one input.
        stem, total = found["stem"], found["total"]
        key = (stem, total, digest(row.input))
        if len(trials[key]) > 1 and sorted(trials[key]) == list(range(1, int(total) + 1)):
            row.former = {"name": row.name, "position": row.position}
            row.name, _ = deepeval_name(stem if found["joint"] == "[" else f"{stem}]")
            row.position = (-1, *key)  # shared by the repeats, and unlike any (index,)
            row.result["trial"] = int(found["trial"])


def deepeval_name(given: str) -> tuple[str | None, tuple[str, ...]]:
    """Return a row's name and its variant.

    A name that is only a position becomes None. The variant is then the pytest function, so that
    two functions may use the same input.
    """
    position = DEEPEVAL_POSITION.fullmatch(given)
    if position:
        return None, (position[1] or "",)
    return given, ("",)


# === read/tools/inspect_ai ========================================================================
# Reading the logs of Inspect AI.


# C, P, I and N are Inspect's grades: correct, partial, incorrect and no answer.
INSPECT_VALUES = {"C": 1, "P": 0.5, "I": 0, "N": 0, "YES": 1, "NO": 0, "TRUE": 1, "FALSE": 0}
INSPECT_NOT_GRADED = ("grader_failed", "scoring_failed", "timeout", "excluded")
# The built-in scorers that never ask a judge.
INSPECT_PLAIN_SCORERS = ("answer", "choice", "exact", "f1", "includes", "match", "math", "pattern")


def is_inspect_archive(archive: Archive) -> bool:
    return "header.json" in archive.members or "_journal/start.json" in archive.members


def read_inspect_archive(document: Document, _: Reading) -> Shard:
    """Read an .eval log, a zip file with one member for the header and one for each sample."""
    archive, file = document.top, document.source.path

    def member(name: str) -> Any:
        return parse_json(document.source, archive.read(name).strip() or b"null").only()

    if "header.json" not in archive.members:
        raise InputError(RUN_IS_UNFINISHED(sign='status = "started"'))
    names = sorted(name for name in archive.members if re.fullmatch(r"(?s)samples/.*\.json", name))
    return inspect_shard(
        document,
        member("header.json"),
        map(member, names),
        lambda index: Where(file=file, path=names[index]),
    )


def is_inspect_json(top: dict[str, Any]) -> bool:
    return peek(top, "eval.task") is not None and "status" in top


def read_inspect_json(document: Document, _: Reading) -> Shard:
    top = document.only()
    samples = optional_value(top, "samples", LIST, [])
    return inspect_shard(document, top, samples, document.items_at("samples"))


def inspect_shard(document: Document, top: Any, samples: Iterable[Any], where: Locate) -> Shard:
    """Build the shard of a log in either format, from its header and its samples."""
    status = required_value(top, "status", STRING)
    if status != "success":
        raise InputError(RUN_IS_UNFINISHED(sign=f'status = "{status}"'))
    task = optional_value(top, "eval.task", STRING, "")
    rows = convert_rows(partial(inspect_row, task), samples, where)
    check_inspect_is_whole(top, len(rows))

    sample_ids = {str(row.name) for row in rows}
    if inspect_ids_are_positions(top, sample_ids):
        for row in rows:
            row.name = None

    shard = shard_of(
        document,
        rows,
        where,
        origin=Origin(run=optional_value(top, "eval.model", STRING)),
        shown=Shown(metadata={"task": task}, setup=inspect_setup(top)),
    )
    if document.source.role != "rerun":
        shard.origin.sample_filter = inspect_sample_filter(top)
    # If a scorer gives a dict of values, an unscored sample has a single NaN under the scorer's
    # name. That name is not a score.
    dict_scorers = {name.partition(".")[0] for name in shard.scoring.names if "." in name}
    shard.scoring.names = not_among(shard.scoring.names, dict_scorers)
    shard.scoring.default = inspect_main_score(top, shard.scoring.names)
    graders = inspect_graders(top)
    shard.scoring.graders = {
        name: graders.get(name) or graders.get(name.partition(".")[0], "")
        for name in shard.scoring.names
    }
    reducers = [
        as_text(name) for name in optional_value(top, "eval.config.epochs_reducer", LIST, [])
    ]
    has_epochs = len(rows) > len(sample_ids)
    if has_epochs and not_among(reducers, ["mean"]):
        shard.shown.notices.append(
            ReaderNotice("epoch_reducer", "names", reducers, EPOCHS_ARE_AVERAGED)
        )
    return shard


EPOCHS_ARE_AVERAGED = Text(
    en="The gate takes the mean of a sample's epochs, so its totals differ from those of the "
    "task's reducer: {items}.",
    zh="门禁对同一样本的各个 epoch 取均值，因此汇总结果会与任务所用的 reducer 不同：{items}。",
)


def inspect_sample_filter(top: Any) -> str | None:
    """Return the option by which only some of the dataset's samples were run, or None."""
    limit = peek(top, "eval.config.limit")
    if limit:
        return f"--limit {as_text(limit)}"
    return "--sample-id" if peek(top, "eval.config.sample_id") else None


def inspect_ids_are_positions(top: Any, sample_ids: set[str]) -> bool:
    """Return whether every sample's ID is a number from 1 to the size of the dataset.

    Inspect numbers a dataset that has no IDs, and does not record that it did. A log may hold only
    a part of the dataset.
    """
    size = max(len(sample_ids), optional_value(top, "eval.dataset.samples", INTEGER, 0))
    return all(re.fullmatch(r"[1-9][0-9]{0,8}", name) and int(name) <= size for name in sample_ids)


def inspect_main_score(top: Any, score_names: list[str]) -> str | None:
    """Return the log's headline score, or else its first score."""
    scorer, score = peek(top, "results.headline.scorer"), peek(top, "results.headline.score")
    for headline in (f"{scorer}.{score}", str(scorer)):
        if headline in score_names:
            return headline
    return score_names[0] if score_names else None


def check_inspect_is_whole(top: Any, count: int) -> None:
    """Refuse a log that was invalidated or lacks samples, even though its status is success."""
    if top.get("invalidated") is True:
        raise InputError(RUN_IS_UNFINISHED(sign="invalidated = true"))
    if not count:
        raise InputError(FILE_HAS_ONLY_TOTALS(instead="inspect eval --log-samples"))
    if peek(top, "results.early_stopping.early_stops"):
        raise InputError(INSPECT_STOPPED_EARLY())
    samples = len(optional_value(top, "eval.dataset.sample_ids", LIST, []))
    epochs = optional_value(top, "eval.config.epochs", INTEGER, 1)
    planned = max(samples * epochs, optional_value(top, "results.total_samples", INTEGER, 0))
    if count < planned:
        raise InputError(RUN_IS_UNFINISHED(sign=FEWER_THAN_PLANNED(n=count, planned=planned)))


INSPECT_STOPPED_EARLY = Text(
    en="The run did not finish: early stopping left some samples out.\n"
    "Run the task without `early_stopping`.",
    zh="这次运行没有跑完：提前停止略过了部分样本。\n请去掉 `early_stopping` 后重新运行。",
)
FEWER_THAN_PLANNED = Text(
    en="it has {n} of {planned} planned results",
    zh="计划 {planned} 条结果，实际只有 {n} 条",
)


def inspect_graders(top: Any) -> dict[str, str]:
    """Return each scorer's settings as JSON, by the key under which its scores are logged.

    Inspect logs the second use of a scorer x under x1, the third under x2, and so on.
    """
    graders: dict[str, str] = {}
    for scorer in optional_value(top, "eval.scorers", LIST, []):
        name, options = as_text(peek(scorer, "name")), peek(scorer, "options") or {}
        stem = key = as_text(peek(scorer, "score_name") or name.rpartition("/")[2])
        uses = 0
        while key in graders:
            uses += 1
            key = f"{stem}{uses}"
        settings = [name, options]
        role = peek(options, "model_role") or "grader"
        judge_model = peek(top, f"eval.model_roles.{role}")
        may_use_judge = name.rpartition("/")[2] not in INSPECT_PLAIN_SCORERS
        if judge_model and may_use_judge and not peek(options, "model"):
            settings.append(peek(judge_model, "model") or judge_model)
        graders[key] = json.dumps(settings, sort_keys=True)
    return graders


def inspect_setup(top: Any) -> dict[str, Any]:
    """Return the model, the prompt and the parameters, for the report to show."""
    steps = optional_value(top, "plan.steps", LIST, [])
    return {
        "model": peek(top, "eval.model"),
        "prompt": lines_of((peek(step, "solver"), peek(step, "params")) for step in steps),
        "parameters": peek(top, "eval.model_generate_config"),
        "task_args": peek(top, "eval.task_args"),
    }


def inspect_row(task: str, sample: Any) -> Row:
    """Convert one epoch of one sample."""
    name, question = str(required_value(sample, "id", NAME)), sample.get("input")
    if type(question) is list:  # keep only role and content, since a message's `id` is random
        turns = (f"{peek(turn, 'role')}: {as_text(peek(turn, 'content'))}" for turn in question)
        question = "\n".join(turns)
    choices, target = sample.get("choices"), sample.get("target")
    checks = unshuffled_choices(choices, target)
    scores = optional_value(sample, "scores", OBJECT, {})
    replies = optional_value(sample, "output.choices", LIST) or [None]

    result = Result(
        output=peek(sample, "output.completion") or peek(replies[0], "message.content"),
        reason=lines_of((key, peek(score, "explanation")) for key, score in scores.items()),
        error=inspect_error(sample),
        trial=optional_value(sample, "epoch", INTEGER),
        fingerprint=digest(question, *checks),
    )
    if inspect_reply_was_cached(sample):
        result["cached"] = True
    written = inspect_scores(scores)
    add_scores(result, written | latency(sample.get("total_time")))
    return Row(
        result=result,
        name=name,
        input=question,
        expected=target,
        checks=checks,
        tags=tags_in(sample.get("metadata")),
        written_scores=written,
        position=(name,),
        variant=(task,),
        rank=digest(question, choices, target) if choices else None,
    )


def unshuffled_choices(choices: Any, target: Any) -> tuple[Any, Any]:
    """Return the choices and the target in a form that does not depend on the choices' order.

    The choices are sorted. A target that names choices by letter is replaced by their texts.
    """
    if not choices or type(choices) is not list:
        return choices, target
    written = " ".join(map(as_text, target)) if type(target) is list else as_text(target)
    indexes = []
    for token in written.upper().replace(",", " ").split():
        if token.isdecimal() and len(token) < 6:  # the choices after Z are numbered from 1
            indexes.append(25 + int(token))
        else:
            indexes += [ord(letter) - ord("A") for letter in token]
    texts = list(map(as_text, choices))
    if indexes and all(0 <= index < len(texts) for index in indexes):
        target = sorted(texts[index] for index in indexes)
    return sorted(texts), target


def inspect_scores(scores: dict[str, Any]) -> dict[str, Any]:
    """Return a sample's score values by name, with letter grades converted to numbers.

    A scorer that says it could not grade has no value, whatever it logged. A dict of values gives
    one score for each key, named "scorer.key".
    """
    written: dict[str, Any] = {}
    for scorer, score in scores.items():
        value = peek(score, "value")
        explanation = as_text(peek(score, "explanation") or "")
        not_graded = peek(score, "reason") in INSPECT_NOT_GRADED
        if not_graded or explanation.startswith("Grade not found in model output"):
            value = value if isinstance(value, NonFinite) else None
        parts = {scorer: value}
        if type(value) is dict:
            parts = {f"{scorer}.{key}": part for key, part in value.items()}
        for name, part in parts.items():
            written[name] = INSPECT_VALUES.get(part.upper(), part) if type(part) is str else part
    return written


def inspect_error(sample: Any) -> str | None:
    """Return why a sample could not be run, or None. Refuse a sample that was invalidated."""
    if sample.get("error"):
        return as_text(peek(sample, "error.message") or sample["error"])
    if sample.get("invalidation"):
        raise InputError(RUN_IS_UNFINISHED(sign="invalidation"))
    if peek(sample, "limit.type") == "operator":  # stopped by hand, not by a limit of the task
        return "limit: operator"
    return None


def inspect_reply_was_cached(sample: Any) -> bool:
    """Return whether any model call before scoring was answered from Inspect's cache."""
    for event in optional_value(sample, "events", LIST, []):
        if peek(event, "type") in ("scorers", "scorer"):
            break
        if peek(event, "event") == "model" and event.get("cache") == "read":
            return True
    return False


# === read/tools/lm_eval ===========================================================================
# Reading the samples of lm-evaluation-harness.


LM_EVAL_FILE_NAME = re.compile(r"samples_(.+)_\d{4}-[\dT.-]+\.jsonl")
# Metrics that are not a grade from 0 to 1, and so never decide a case by default.
LM_EVAL_NOT_A_GRADE = re.compile(r"perplexity|bits_per_byte|brier_score|likelihood|^ter\b|^bypass")


def is_lm_eval(top: dict[str, Any]) -> bool:
    """Recognise a samples file, and also the totals, so that the reader can say what to pass."""
    is_totals = type(top.get("results")) is dict and "configs" in top
    return is_totals or top.keys() >= {"doc_id", "doc"}


def read_lm_eval(document: Document, _: Reading) -> Shard:
    """Read a samples file, which has one line for each document and filter."""
    if "doc_id" not in document.top:
        instead = "samples_<task>_<time>.jsonl (lm_eval --log_samples)"
        raise InputError(FILE_HAS_ONLY_TOTALS(instead=instead))
    file_name = LM_EVAL_FILE_NAME.fullmatch(os.path.basename(document.source.path))
    task = file_name[1] if file_name else ""
    lines = convert_rows(partial(lm_eval_row, task), document.values, document.line)

    kept = merge_lm_eval_filters(lines)
    rows = [lines[index] for index in kept]
    ids_are_positions = any(
        all(row.name == str(row.position[0] + start) for row in rows) for start in (0, 1)
    )
    for row in rows:
        add_scores(row.result, row.written_scores or {})
        if ids_are_positions:
            row.name = None

    shard = shard_of(document, rows, at_indexes(document.line, kept))
    measured = set().union(*(row.result["scores"] or () for row in rows))
    grades = [name for name in shard.scoring.names if not LM_EVAL_NOT_A_GRADE.search(name)]
    shard.scoring.default = next((name for name in grades if name in measured), None)
    shard.scoring.perplexities = [
        name for name in measured if name.partition(",")[0] == "perplexity"
    ]
    return shard


def merge_lm_eval_filters(lines: list[Row]) -> list[int]:
    """Merge each document's lines into its first, and return the indexes of the lines that remain.

    A line that repeats one of its document's scores is a duplicate and not another filter. It
    remains, so that its ID is later refused for appearing twice.
    """
    kept = []
    first_lines: dict[Any, Any] = {}
    for index, row in enumerate(lines):
        first = first_lines.setdefault(row.position, row)
        if first is row or first.written_scores.keys() & (row.written_scores or {}).keys():
            kept.append(index)
        else:
            first.written_scores.update(row.written_scores)
            first.result["reason"] += f"\n{row.result['reason']}"
    return kept


def lm_eval_row(task: str, line: Any) -> Row:
    """Convert one line. Its scores are named "metric,filter", or "metric" if it has no filter."""
    position, doc = required_value(line, "doc_id", INTEGER), required_value(line, "doc", OBJECT)
    filter_name = optional_value(line, "filter", STRING, "none")
    metrics = optional_value(line, "metrics", LIST)
    if not metrics:  # older versions of lm-eval do not list them, so take the line's numbers
        metrics = [key for key in line if type(line[key]) in (int, float, bool) and key != "doc_id"]
    written = {
        f"{metric},{filter_name}".removesuffix(",none"): lm_eval_value(
            metric, line.get(str(metric))
        )
        for metric in metrics
    }
    names = [
        doc[key] for key in ("id", "task_id", "question_id") if type(doc.get(key)) in NAME.types
    ]
    questions = map(doc.get, ("question", "query", "problem", "prompt", "input", "text"))
    output = line.get("resps")
    while type(output) is list and len(output) == 1:
        output = output[0]
    return Row(
        result=Result(
            output=output,
            reason=f"{filter_name}: {as_text(line.get('filtered_resps'))}",
            fingerprint=digest(doc, line.get("target")),
        ),
        name=str(names[0]) if names else None,
        input=next(filter(None, questions), doc),
        expected=line.get("target"),
        checks=doc,
        tags=tags_in(doc),
        prompt=peek(line, "arguments.gen_args_0.arg_0"),
        written_scores=written,
        position=(position,),
        variant=(task,),
    )


def lm_eval_value(metric: Any, value: Any) -> Any:
    """Return a metric's value on the scale of lm-eval's totals.

    In a samples file `perplexity` is really a log-likelihood, so it is converted. The exponent is
    capped to prevent an overflow.
    """
    logarithm = parse_number(value) if metric == "perplexity" else None
    if logarithm is None or logarithm > 0:
        return value
    return math.exp(min(-logarithm, 700))


# === read/tools/promptfoo =========================================================================
# Reading promptfoo's JSON and JSON Lines.


PROMPTFOO_POSITION = re.compile(r"Row #\d+")  # the description that it gives a test from a CSV file
PROMPTFOO_ERROR_REASON = 2  # `failureReason` is 0 for a pass, 1 for a failed assertion
# The errors and the HTTP statuses after which promptfoo abandons the rest of a run.
PROMPTFOO_STOPPED = ("Evaluation exceeded max duration", "Aborted: ")
PROMPTFOO_STOPPING_STATUSES = (401, 403, 404, 501)

# Most graders set `graderError` when they fail. The others only start their reason like this.
PROMPTFOO_GRADER_FAILURES = (
    "API call error: ",
    "API error: ",
    "API response error: ",
    "Embedding not found",
    "Unknown error fetching ",
    "Invalid similarity score",
    "Could not perform remote grading",
    "Webhook error: ",
    "Scoring function error: ",
    "Assertion aggregation error: ",
)
PROMPTFOO_STOCK_REASONS = (None, "", "Assertion passed", "Grading passed", "All assertions passed")


def is_promptfoo(top: dict[str, Any]) -> bool:
    if "testCase" in top:  # the first row of JSON Lines
        return "testIdx" in top
    if "evalId" in top and type(top.get("results")) is dict:
        return True
    rows = peek(top, "results.results")
    return type(rows) is list and bool(rows) and peek(rows[0], "testIdx") is not None


def read_promptfoo(document: Document, reading: Reading) -> Shard:
    """Read promptfoo's JSON, or its JSON Lines, which have the same rows but no config."""
    top, values = {}, document.values
    where: Locate = document.line
    if "testCase" not in document.top:
        top = document.only()
        values = required_value(top, "results.results", LIST)
        where = document.items_at("results.results")
    inputs = [name.removeprefix("vars.") for name in reading.fields.get("input", [])]
    ignored = reading.fields.get("ignore", [])
    folder = optional_value(top, "config.basePath", STRING, "")
    rows = convert_rows(partial(portable_promptfoo_row, folder, inputs, ignored), values, where)
    group_promptfoo_repeats(rows, values)
    if document.source.role != "rerun":
        check_promptfoo_is_whole(top, rows, inputs)

    selection = reading.selection(document.source.role)
    if selection:
        providers = [row.variant[0] for row in rows]
        prompts = [row.variant[1] for row in rows]
        check_selection(selection, ["provider", "prompt"])
        kept = selected({"provider": providers, "prompt": prompts}, selection)
        rows, values = [rows[index] for index in kept], [values[index] for index in kept]
        where = at_indexes(where, kept)
    providers = sorted({row.variant[0] for row in rows})
    return shard_of(
        document,
        rows,
        where,
        origin=Origin(selection=selection),
        scoring=Scoring(pass_fields=["success"]),
        shown=Shown(
            metadata={"providers": providers} if top else None,
            setup=promptfoo_setup(top, rows, values),
            notices=promptfoo_file_notices(rows),
        ),
    )


def portable_promptfoo_row(folder: str, inputs: list[str], ignored: list[str], row: Any) -> Row:
    """Convert one result, with each `file://` var as a path from the config's folder.

    promptfoo writes the whole path, which would make each checkout's tests other cases.
    """
    as_written = promptfoo_row(inputs, ignored, row)
    variables = peek(row, "testCase.vars") or {}
    relative = {name: relative_file_var(value, folder) for name, value in variables.items()}
    if relative == variables:
        return as_written
    test = row["testCase"] | {"vars": relative}
    portable = promptfoo_row(inputs, ignored, row | {"testCase": test})
    portable.former = {"input": as_written.input} | (as_written.former or {})
    portable.rank = as_written.rank or as_written.result["fingerprint"]
    return portable


def relative_file_var(value: Any, folder: str) -> Any:
    """Make a var's `file://` path relative, whichever system wrote it. Keep any other value."""
    if not (folder and type(value) is str and re.match(r"file://(/|[A-Za-z]:)", value)):
        return value
    path, start = ("/" + text.replace("\\", "/") for text in (value[len("file://") :], folder))
    return f"file://{posixpath.relpath(path, start)}"


def promptfoo_row(inputs: list[str], ignored: list[str], row: Any) -> Row:
    """Convert one result.

    `inputs` names the vars that identify a case; if it is empty, all of them do. Any other var
    counts towards the fingerprint if an assertion uses it, unless it is in `ignored`.
    """
    passed = required_value(row, "success", FLAG)
    test = optional_value(row, "testCase", OBJECT, {})
    variables = optional_value(test, "vars", OBJECT) or optional_value(row, "vars", OBJECT, {})
    question = variables
    if inputs:
        question = {name: variables[name] for name in inputs if name in variables}
    assertions = optional_value(test, "assert", LIST, [])
    options = optional_value(test, "options", OBJECT, {})
    criteria = promptfoo_other_criteria(test, variables, [*question, *ignored])
    checks, rank = promptfoo_checks(test, question, assertions, options, criteria)

    result = promptfoo_result(row, passed, test)
    result["fingerprint"] = digest(question, *checks)
    name = as_text(test.get("description") or "").strip()
    is_position = PROMPTFOO_POSITION.fullmatch(name)
    provider = peek(row, "provider.label") or peek(row, "provider.id") or ""
    expected = [f"{peek(item, 'type')} {as_text(peek(item, 'value', ''))}" for item in assertions]
    if len(variables) == 1:
        (prompt,) = variables.values()
    else:
        prompt = variables or peek(row, "prompt.raw")
    return Row(
        result=result,
        name=None if is_position else name,
        input=question,
        expected="\n".join(expected) or None,
        checks=checks,
        judge_prompts=promptfoo_judge_prompts(row, test, variables),
        tags=tags_in(test.get("metadata")),
        prompt=prompt,
        position=(
            required_value(row, "testIdx", INTEGER),
            optional_value(row, "promptIdx", INTEGER, 0),
        ),
        variant=(as_text(provider), as_text(peek(row, "prompt.label") or "")),
        planned_trials=integer_reader(1)(options.get("repeat")),
        former={"name": name} if is_position else None,
        rank=rank,
    )


def promptfoo_checks(
    test: Any, question: Any, assertions: list[Any], options: Any, criteria: dict[str, Any]
) -> tuple[list[Any], str | None]:
    """Return everything by which a test is graded, for its fingerprint, and the test's rank.

    Older releases fingerprinted only the question, the assertions and the threshold. If more than
    that counts for this test, the rank is their fingerprint. Otherwise it is None.
    """
    basic = [sorted(map(digest, assertions)), test.get("threshold")]
    sets_judge = options.get("provider") or options.get("rubricPrompt")
    if not (sets_judge or criteria):
        return basic, None
    checks = promptfoo_judge_checks(test, assertions, options) if sets_judge else basic
    if criteria:
        checks = [*checks, criteria]
    return checks, digest(question, *basic)


def promptfoo_judge_checks(test: Any, assertions: list[Any], options: Any) -> list[Any]:
    """Return the checks of a test that sets its own judge or rubric, including those two."""
    rubric = options.get("rubricPrompt")
    # While grading, promptfoo copies the rubric into an assertion that has no value.
    plain = [
        {key: value for key, value in assertion.items() if (key, value) != ("value", rubric)}
        for assertion in assertions
        if type(assertion) is dict
    ]
    judge_model = peek(options, "provider.id") or options.get("provider")
    return [sorted(map(digest, plain)), test.get("threshold"), judge_model, rubric]


def promptfoo_other_criteria(test: Any, variables: Any, excluded: list[str]) -> dict[str, Any]:
    """Return a test's scoring settings, and the vars that its assertions' templates use."""
    criteria = {path: peek(test, path) for path in ("assertScoringFunction", "options.factuality")}
    for name in not_among(variables, excluded):
        # Look for the name inside {{ ... }} or {% ... %}.
        if re.search(rf"\{{[{{%][^}}]*\b{re.escape(name)}\b", as_text(test.get("assert"))):
            criteria[name] = variables[name]
    return {name: value for name, value in criteria.items() if value is not None}


def promptfoo_result(row: Any, passed: bool, test: Any) -> Result:
    """Return a row's result and scores. A failure of the provider or a judge is an error."""
    components = optional_value(row, "gradingResult.componentResults", LIST, [])
    call_error = promptfoo_call_error(row)
    error = call_error or promptfoo_grader_error(row, passed, components)
    reason = optional_value(row, "gradingResult.reason", STRING)
    if passed:  # the overall reason is then a stock phrase, so use the assertions' reasons
        given = [peek(component, "reason") for component in components]
        explanations = [as_text(text) for text in given if text not in PROMPTFOO_STOCK_REASONS]
        reason = "\n".join(dict.fromkeys(explanations)) or reason
    result = Result(
        passed=passed and not error,
        output=peek(row, "response.output"),
        reason=reason,
        error=error,
        trial=optional_value(row, "repeatIndex", INTEGER, 0),
    )
    if peek(row, "response.cached") is True or test.get("providerOutput"):
        result["cached"] = True

    scores = {}
    if not call_error:
        scores = {"score": row.get("score"), **optional_value(row, "namedScores", OBJECT, {})}
    for component in components:
        if promptfoo_grader_failed(component):  # promptfoo then writes a 0 that nobody measured
            scores.pop("score", None)
            scores.pop(as_text(peek(component, "assertion.metric")), None)
    add_scores(result, scores | {"latency_ms": row.get("latencyMs"), "cost": row.get("cost")})
    return result


def promptfoo_call_error(row: Any) -> str | None:
    """Return the provider's error, or None. Refuse a row that shows the whole run stopped."""
    # `error` is filled for an ordinary failed assertion too. Older versions have no failureReason.
    if "failureReason" in row:
        errored = row["failureReason"] == PROMPTFOO_ERROR_REASON
    else:
        errored = row.get("error") and not row.get("gradingResult")
    if errored or not row["success"]:
        errored = errored or peek(row, "response.error")
        status = peek(row, "response.metadata.http.status")
        if status in PROMPTFOO_STOPPING_STATUSES:
            raise InputError(RUN_IS_UNFINISHED(sign=f"HTTP {status}"))
    if not errored:
        return None
    error = as_text(row.get("error") or peek(row, "response.error") or "error")
    if error.startswith(PROMPTFOO_STOPPED):
        raise InputError(RUN_IS_UNFINISHED(sign=error))
    return error


def promptfoo_grader_error(row: Any, passed: bool, components: list[Any]) -> str | None:
    """Return why the answer could not be graded, or None.

    A grader's failure is not an error if the test, or the assertion set that holds it, passed
    anyway.
    """
    for component in components:
        if peek(component, "metadata.gradingError"):  # a red-team grader failed, yet wrote a pass
            return as_text(component["metadata"]["gradingError"])
    if passed:
        return None
    for part in chain(failed_components(components), [row.get("gradingResult")]):
        if promptfoo_grader_failed(part):
            return as_text(part.get("reason") or "graderError")
    return None


def failed_components(components: list[Any]) -> Iterator[Any]:
    """Yield the failed assertions at any depth, except those in an assertion set that passed."""
    in_passed_sets: list[Any] = []  # promptfoo lists a set's members again, right after the set
    for component in components:
        members = optional_value(component, "componentResults", LIST, [])
        if peek(component, "pass"):
            in_passed_sets += members
        elif component not in in_passed_sets:
            yield component
            yield from failed_components(members)


def promptfoo_grader_failed(component: Any) -> bool:
    """Return whether an assertion's result reports a failure of its grader."""
    reason = peek(component, "reason")
    if type(reason) is str and reason.startswith(PROMPTFOO_GRADER_FAILURES):
        return True
    return peek(component, "metadata.graderError") is True


def group_promptfoo_repeats(rows: list[Row], values: list[Any]) -> None:
    """Give all trials of a test the same position, though each has its own `testIdx`.

    That position is the first repeat's. It is found by `repeatGroupId` or, in a file without one,
    by subtracting the trial number.
    """
    first: dict[str, int] = {}
    groups = [as_text(value.get("repeatGroupId") or "") for value in values]
    for row, group in zip(rows, groups, strict=True):
        if group:
            first[group] = min(first.get(group, row.position[0]), row.position[0])
    for row, group in zip(rows, groups, strict=True):
        test_index, prompt_index = row.position
        first_index = first[group] if group else test_index - trial_number(row.result)
        row.position = (first_index, prompt_index)


def check_promptfoo_is_whole(top: Any, rows: list[Row], inputs: list[str]) -> None:
    """Refuse a run with fewer tests than its config lists, or an `input` that no test has."""
    tests = peek(top, "config.tests")
    ran = len({row.position[0] for row in rows})
    if type(tests) is list and ran < len(tests) and not peek(top, "runtimeOptions.filterRange"):
        raise InputError(PROMPTFOO_RUN_IS_SHORT(n=ran, planned=len(tests)))
    for name in inputs:
        if rows and not any(name in row.input for row in rows):
            raise InputError(PROMPTFOO_HAS_NO_SUCH_VAR(name=name))


PROMPTFOO_RUN_IS_SHORT = Text(
    en="The run did not finish, or was filtered: it has {n} of the {planned} tests in its "
    "config.\n"
    "Run it again, to the end. For a run filtered on purpose, pass its JSON Lines: "
    "`-o run.jsonl`.",
    zh="这次运行没有跑完，或经过了筛选：配置里有 {planned} 个测试，结果只有 {n} 个。\n"
    "请重新完整运行；如果是有意筛选，请改传 JSON Lines：`-o run.jsonl`。",
)
PROMPTFOO_HAS_NO_SUCH_VAR = Text(
    en="`input` names the var {name}, which no test has.\nCheck its spelling.",
    zh="`input` 指定了变量 {name}，但没有任何测试包含它。\n请检查拼写。",
)


def promptfoo_setup(top: Any, rows: list[Row], values: list[Any]) -> dict[str, Any]:
    """Return the models, prompts and parameters of these rows, for the report to show."""
    examples = dict(zip((row.variant for row in rows), values, strict=True))
    labels = sorted({prompt for _, prompt in examples})
    templates = {
        as_text(peek(prompt, "label")): peek(prompt, "raw")
        for prompt in optional_value(top, "results.prompts", LIST, [])
    }
    models = sorted({as_text(peek(value, "provider.id", "")) for value in examples.values()})
    providers = peek(top, "config.providers")
    parameters = [peek(value, "prompt.config") for value in examples.values()]
    in_use = [provider for provider, _ in examples]
    if type(providers) is list:
        for provider in providers:
            provider_id = peek(provider, "id")
            if (peek(provider, "label") or provider_id) in in_use or provider_id in models:
                parameters.append(peek(provider, "config"))
    return {
        "model": "\n".join(models),
        "prompt": "\n".join(as_text(templates.get(name) or name) for name in labels),
        "parameters": "\n".join(as_text(without_secrets(item)) for item in parameters if item),
    }


def promptfoo_file_notices(rows: list[Row]) -> list[ReaderNotice]:
    """Return a notice if tests use file:// values, since the results lack those files' content."""
    names = set()
    for row in rows:
        for name, value in row.input.items():
            if type(value) is str and value.startswith("file://"):
                names.add(name)
        if row.expected and " file://" in row.expected:
            names.add("assert")
    if not names:
        return []
    return [ReaderNotice("file_vars", "names", sorted(names), FILE_VARS_ARE_NOT_COMPARED)]


FILE_VARS_ARE_NOT_COMPARED = Text(
    en="The content of `file://` vars and assertions is not compared, so an edit to such a file "
    "goes unseen: {items}.",
    zh="`file://` 变量和断言的内容不参与比较，对这些文件的修改无法发现：{items}。",
)


# === read/tools/pydantic_evals ====================================================================
# Reading the reports of pydantic-evals.


# The keys of a case in a report. Every real one also has `task_duration` and `total_duration`.
PYDANTIC_CASE_KEYS = {
    "name", "inputs", "metadata", "expected_output", "output", "metrics", "attributes", "scores",
    "labels", "assertions", "source_case_name", "evaluator_failures", "task_duration",
}  # fmt: skip


def is_pydantic_evals(top: dict[str, Any]) -> bool:
    """Recognise a report by its first case, since a script's own may have `name` and `cases`."""
    if "name" not in top or type(top.get("cases")) is not list:
        return False
    if not top["cases"]:
        return "failures" in top
    case = top["cases"][0]
    if type(peek(case, "assertions")) is not dict:
        return False
    if case.keys() >= {"task_duration", "total_duration"}:
        return True
    are_results = all(peek(item, "value") is not None for item in case["assertions"].values())
    return are_results and case.keys() <= PYDANTIC_CASE_KEYS


def read_pydantic_evals(document: Document, _: Reading) -> Shard:
    """Read a report. A case whose task raised an exception is listed only under `failures`."""
    top = document.only()
    cases = required_value(top, "cases", LIST)
    # If no case has assertions, a score decides.
    has_assertions = not cases or any(peek(case, "assertions") for case in cases)
    rows, where = rows_under(document, "cases", "failures", partial(pydantic_row, has_assertions))
    return shard_of(
        document,
        rows,
        where,
        scoring=Scoring(
            pass_fields=["assertions"] if has_assertions else [],
            graders={} if has_assertions else pydantic_graders(cases),
        ),
        shown=Shown(
            metadata={"name": top["name"]},
            setup=optional_value(top, "experiment_metadata", OBJECT, {}),
        ),
    )


def pydantic_graders(cases: list[Any]) -> dict[str, str]:
    """Return each score's arguments, such as a judge's rubric, if all cases have the same."""
    arguments = defaultdict(set)
    for case in cases:
        for name, score in optional_value(case, "scores", OBJECT, {}).items():
            arguments[name].add(json.dumps(peek(score, "source.arguments"), sort_keys=True))
    return {name: found.pop() for name, found in arguments.items() if len(found) == 1}


def pydantic_row(has_assertions: bool, case: Any) -> Row:
    """Convert one case or failure. `has_assertions` says whether any case of the report has one."""
    name = required_value(case, "name", STRING)
    trial = None
    if source_name := optional_value(case, "source_case_name", STRING):  # a repeat: "name [2/3]"
        trial = re.search(r" \[(\d{1,9})/\d+\]$", name)
        name = source_name
    question, expected = case.get("inputs"), case.get("expected_output")
    raised = "error_message" in case
    assertions = {} if raised else required_value(case, "assertions", OBJECT)
    crashes = [case] if raised else optional_value(case, "evaluator_failures", LIST, [])
    scores = optional_value(case, "scores", OBJECT, {})

    failed = [
        key for key, assertion in assertions.items() if not required_value(assertion, "value", FLAG)
    ]
    explanations = [(key, assertions[key].get("reason") or "false") for key in failed]
    for key, evaluation in (scores | assertions).items():
        if key not in failed:
            explanations.append((key, peek(evaluation, "reason")))
    error = "\n".join(as_text(peek(crash, "error_message") or "error") for crash in crashes)
    if has_assertions and not (assertions or crashes):
        error = "assertions: {}"
    checks = {key: peek(assertion, "source.arguments") for key, assertion in assertions.items()}
    result = Result(
        output=case.get("output"),
        reason=lines_of(explanations),
        error=error or None,
        trial=int(trial[1]) if trial else None,
        # After a crash the file lacks some checks, so a fingerprint would look like an edit.
        fingerprint=None if crashes else digest(question, expected, checks),
    )
    if has_assertions:
        result["passed"] = not (failed or error)
    written = {key: peek(score, "value") for key, score in scores.items()}
    usage = latency(case.get("task_duration")) | optional_value(case, "metrics", OBJECT, {})
    add_scores(result, written | usage)
    return Row(
        result=result,
        name=None if re.fullmatch(r"Case \d+", name) else name,
        input=question,
        expected=expected,
        checks=checks,
        tags=tags_in(case.get("metadata")),
        written_scores=written,
        position=(name,),
    )


# === read/tools/junit =============================================================================
# Reading JUnit XML.


JunitTest = tuple[Any, list[Any]]  # a <testcase>, and the <testsuite> elements around it

PYTEST_ESCAPE = re.compile(r"\\u([\da-f]{4})|\\U000([\da-f]{5})")  # in a parameter's name
PYTEST_CAPTURED = re.compile(r"(?m)^-+ Captured \w+ -+$")
PYTEST_POSITION = re.compile(r"\[[A-Za-z_]+0\]$")
PYTEST_STOPPED = ("collection failure", "internal error")
JUNIT_SUITE_FAILED = ("Test suite failed to run", "NonTestSuiteFailure")  # Jest, GoogleTest
CTEST_NOT_RUN = ("Unable to find executable", "Required Files Missing", "Fixture dependency failed")


def is_junit(root: Any) -> bool:
    """Recognise JUnit XML, and also promptfoo's XML, so that the reader can say what to pass."""
    return root.tag in ("testsuites", "testsuite", "promptfoo")


def read_junit(document: Document, reading: Reading) -> Shard:
    """Read a report. Tests that have the same name in the same suite are merged into one case."""
    root, where = document.top, document.items_at("testcase")
    found: list[JunitTest] = []
    find_testcases(root, [], found)
    if root.tag == "promptfoo" or is_promptfoo_junit(root, found):
        raise InputError(PROMPTFOO_XML_NAMES_POSITIONS())

    rows = convert_rows(junit_row, found, where)
    cases = indexes_by_name(rows)
    if len(cases) < len(rows) or reading.split_by:
        for name, indexes in cases.items():
            name_by_suite(name, [(rows[i], found[i][1]) for i in indexes], reading)
        cases = indexes_by_name(rows)

    notices = []
    repeated = [name for name, indexes in cases.items() if len(indexes) > 1]
    if repeated:
        notices.append(ReaderNotice("merged_rows", "ids", repeated, ROWS_WERE_MERGED))
    positional = [name for name in cases if name.endswith("0]") and PYTEST_POSITION.search(name)]
    if positional:
        notices.append(
            ReaderNotice("positional_names", "ids", positional, NAMES_LOOK_LIKE_POSITIONS)
        )
    kept = [deciding_row(indexes, rows) for indexes in cases.values()]
    return shard_of(
        document,
        [rows[index] for index in kept],
        at_indexes(where, kept),
        ids=list(map(fitting_id, cases)),
        scoring=Scoring(pass_fields=["<testcase>"]),
        shown=Shown(notices=notices),
    )


PROMPTFOO_XML_NAMES_POSITIONS = Text(
    en="This is promptfoo's XML export, which names cases by position.\n"
    "Pass its JSON: `promptfoo eval -o run.json`.",
    zh="这是 promptfoo 导出的 XML，其中的用例按位置命名，无法可靠配对。\n"
    "请改传 JSON：`promptfoo eval -o run.json`。",
)
ROWS_WERE_MERGED = Text(
    en="Tests that share a name were merged into one case, which passes only if all of them do, "
    "unless they are reruns of a failure: {items}.",
    zh="同名的测试已合并为一个用例，全部通过才算通过（失败后的重跑除外）：{items}。",
)
NAMES_LOOK_LIKE_POSITIONS = Text(
    en="These names look like positions, so reordering the tests would pair the wrong cases: "
    "{items}. Name them with pytest's `ids=`.",
    zh="这些名称像是按位置生成的，调整测试顺序会导致配对错误：{items}。请用 pytest 的 `ids=` "
    "为它们命名。",
)


def indexes_by_name(rows: list[Row]) -> dict[str, list[int]]:
    """Group the rows' indexes by name, in the order in which the names first appear."""
    indexes = defaultdict(list)
    for index, row in enumerate(rows):
        indexes[str(row.name)].append(index)
    return indexes


def name_by_suite(name: str, rows: list[tuple[Row, list[Any]]], reading: Reading) -> None:
    """Add the suite to the names of tests that have the same name in different suites.

    Suites are told apart by `name`, or else by `hostname`, where Playwright writes its project.
    `reading` remembers the choice, so that a rerun of only one suite gets the same IDs.
    """

    def suite_path(suites: list[Any], attribute: str) -> str:
        return "::".join(filter(None, (suite.get(attribute) for suite in suites)))

    for attribute in ("name", "hostname"):
        if len({suite_path(suites, attribute) for _, suites in rows}) > 1:
            reading.split_by.setdefault(name, attribute)
    if name not in reading.split_by:
        return
    ids = reading.split_ids.setdefault(name, [])
    for row, suites in rows:
        row.name = f"{name} | {suite_path(suites, reading.split_by[name])}"
        if row.name not in ids:
            ids.append(row.name)


def deciding_row(indexes: list[int], rows: list[Row]) -> int:
    """Return the index of the row that counts, among those of one case.

    If the first failed and the last passed, the test was rerun until it passed, and the last
    counts. Otherwise the worst does.
    """
    first, last = rows[indexes[0]].result, rows[indexes[-1]].result
    first_failed = not (first["passed"] or first.get("skipped"))
    if len(indexes) == 1 or (first_failed and last["passed"]):
        return indexes[-1]
    return max(reversed(indexes), key=lambda index: junit_severity(rows[index].result))


def is_promptfoo_junit(root: Any, found: list[JunitTest]) -> bool:
    """Return whether this is promptfoo's export, whose tests are "test 1", "test 2" and so on."""
    if not found or "promptfoo" not in root.get("name", "").lower():
        return False
    return all(re.match(r"test \d+(:|$)", element.get("name", "")) for element, _ in found)


def find_testcases(parent: Any, suites: list[Any], found: list[JunitTest]) -> None:
    """Append every <testcase> below `parent` to `found`, with the suites around it.

    Refuse a suite that failed outside its tests, or whose counts its tests do not bear out.
    """
    if parent.tag == "testsuite":
        suites = [*suites, parent]
    before = len(found)
    for child in parent:
        if child.tag == "testcase":
            found.append((child, suites))
        elif child.tag in ("error", "failure"):
            raise InputError(RUN_IS_UNFINISHED(sign=child.get("message") or f"<{child.tag}>"))
        else:
            find_testcases(child, suites, found)
    if len(found) == before:
        errors, failures, tests, skipped, disabled = (
            parse_number(parent.get(count)) or 0
            for count in ("errors", "failures", "tests", "skipped", "disabled")
        )
        if errors or failures or tests > skipped + disabled:
            raise InputError(SUITE_NEVER_RAN(name=parent.get("name") or f"<{parent.tag}>"))
    else:
        check_junit_counts(parent, [element for element, _ in found[before:]])


SUITE_NEVER_RAN = Text(
    en="The run did not finish: the test suite {name} counts errors or tests, but lists no case.\n"
    "Fix what kept it from running, and run it again.",
    zh="这次运行没有跑完：测试套件 {name} 记录了错误或测试数，却没有任何用例。\n"
    "请排除使它无法运行的故障后重新运行。",
)


def check_junit_counts(suite: Any, testcases: list[Any]) -> None:
    """Refuse a suite that counts more failures and errors, or more tests, than it lists.

    Counting fewer is ordinary, since a rerun test is listed again and counted once.
    """
    errors, failures, tests, skipped, disabled = (
        int(parse_number(suite.get(count)) or 0)
        for count in ("errors", "failures", "tests", "skipped", "disabled")
    )
    name = suite.get("name") or f"<{suite.tag}>"
    if errors or failures:
        shown = sum(map(junit_problem_count, testcases))
        if errors + failures > shown:
            raise InputError(SUITE_HIDES_FAILURES(name=name, n=errors + failures, shown=shown))
    # pytest counts every subtest, and lists only the test around them. It names its host, as do
    # most runners that write their report in one go, and so cannot lose a part of it.
    names_its_host = any(inner.get("hostname") for inner in suite.iter("testsuite"))
    if tests - skipped - disabled > len(testcases) and not names_its_host:
        raise InputError(SUITE_LACKS_TESTS(name=name, n=tests, shown=len(testcases)))


SUITE_HIDES_FAILURES = Text(
    en="The test suite {name} counts {n} failures and errors, but its tests show {shown}.\n"
    "Run it again, and check that each failed test gets a `<failure>` or an `<error>`.",
    zh="测试套件 {name} 记录了 {n} 次失败或出错，但其中的用例只显示了 {shown} 次。\n"
    "请重新运行，并确认每个未通过的用例都带有 `<failure>` 或 `<error>`。",
)
SUITE_LACKS_TESTS = Text(
    en="The run did not finish: the test suite {name} counts {n} tests, but lists {shown}.\n"
    "Run it again, to the end.",
    zh="这次运行没有跑完：测试套件 {name} 记录了 {n} 个测试，却只列出 {shown} 个。\n"
    "请重新完整运行一遍。",
)


def junit_problem_count(testcase: Any) -> int:
    """Count a test's failures and errors, including those that Surefire keeps of its reruns."""
    count: int = sum(child.tag.lower().endswith(("failure", "error")) for child in testcase)
    if count:
        return count
    result = junit_result(testcase)  # some runners write only a `status`
    return int(not (result["passed"] or result.get("skipped")))


def junit_severity(result: Result) -> tuple[bool, bool, bool]:
    """Return a sort key by which a failure is worst, then an error, then a skip, then a pass."""
    return not result["passed"], not result.get("skipped"), not result["error"]


def junit_row(test: JunitTest) -> Row:
    """Convert one <testcase>. Its properties become slices or scores."""
    element, suites = test
    name, classname = element.get("name", "").strip(), element.get("classname", "")
    result = junit_result(element)
    if not name or classname in JUNIT_SUITE_FAILED:
        sign = result["error"] or result["reason"] or "<testcase/>"
        raise InputError(RUN_IS_UNFINISHED(sign=sign))
    if "\\" in name and name.endswith("]"):
        name = PYTEST_ESCAPE.sub(lambda escape: chr(int(escape[1] or escape[2], 16)), name)
    if classname in ("", "test"):  # Node's test runner writes "test" for every class
        name = "::".join(filter(None, (*(suite.get("name") for suite in suites), name)))
    elif classname != name:
        name = f"{classname}::{name}"

    tags, scores = [], {}
    for properties in element.findall("properties"):
        for entry in properties.findall("property"):
            key, value = entry.get("name", ""), entry.get("value")
            if key in TAG_KEYS and value:
                tags.append(value)
            else:
                scores[key] = value
    add_scores(result, scores | latency(element.get("time")))
    return Row(result=result, name=name, tags=tags)


def junit_result(element: Any) -> Result:
    """Return a test's result. It passes unless it has a failure, an error or a skip."""
    texts: dict[str, list[str]] = {}
    skipped = None
    for child in element:
        if child.tag == "system-out":
            texts.setdefault(child.tag, []).append(child.text or "")
        elif child.tag in ("failure", "error", "skipped"):
            text = (child.text or "").strip() or child.get("message") or child.tag
            texts.setdefault(child.tag, []).append(text)
            if child.tag == "skipped":
                skipped = child
            elif child.tag == "error" and child.get("message") in PYTEST_STOPPED:
                raise InputError(RUN_IS_UNFINISHED(sign=text))
    output = "\n".join(texts.pop("system-out", ()))
    if " Captured " in output:
        output = PYTEST_CAPTURED.sub("", output)
    result = Result(passed=True, output=output.strip() or None, reason=None, error=None)
    status = element.get("status", "").lower()
    if element.get("result") in ("skipped", "suppressed"):  # GoogleTest
        status = "skipped"
    if texts or status:
        set_junit_outcome(result, texts, skipped, status)
    return result


def set_junit_outcome(
    result: Result, texts: dict[str, list[str]], skipped: Any, status: str
) -> None:
    """Mark a result as failed, errored or skipped, from its child elements and its `status`.

    `texts` has the children's texts by tag, and `skipped` is the <skipped> element, if any. CTest
    and GoogleTest may write only `status`.
    """
    failure, error, skip = (
        "\n".join(texts.get(tag, ())) for tag in ("failure", "error", "skipped")
    )
    kind = "" if skipped is None else skipped.get("type", "")
    if kind == "todo":  # Node's test runner does not count a todo's failure
        failure = ""
    elif status in ("fail", "failed", "failure", "error") and not error:
        failure = failure or status
    elif status in ("notrun", "disabled", "skipped"):
        skip = skip or status
    if skip.startswith(CTEST_NOT_RUN):
        error = skip

    result["passed"] = not (failure or error or skip)
    result["reason"], result["error"] = failure or skip or None, error or None
    if skip and not (failure or error):
        result["skipped"] = True
        if kind in ("pytest.xfail", "todo") and not skip.startswith("[NOTRUN]"):
            result["expected_failure"] = True


# === read/tools/readers ===========================================================================
# The list of tools whose files the gate reads, and detecting which one wrote a file.


class Reader(NamedTuple):
    """Reads one tool's files. `detect` is given the first JSON object, XML root or archive."""

    name: str
    syntax: str
    detect: Callable[[Any], object]
    read: Callable[[Document, Reading], Shard]


# A file is read by the first of these that recognises it.
READERS = [
    Reader("promptfoo", "json", is_promptfoo, read_promptfoo),
    Reader("inspect", "zip", is_inspect_archive, read_inspect_archive),
    Reader("inspect", "json", is_inspect_json, read_inspect_json),
    Reader("lm-eval", "json", is_lm_eval, read_lm_eval),
    Reader("deepeval", "json", is_deepeval, read_deepeval),
    Reader("pydantic-evals", "json", is_pydantic_evals, read_pydantic_evals),
    Reader("junit", "xml", is_junit, read_junit),
]


def detect_tool(document: Document) -> Reader | None:
    """Return the reader of the tool that wrote a file, or None if no reader recognises it."""
    for reader in READERS:
        if reader.syntax == document.syntax and reader.detect(document.top):
            return reader
    return None


# === read/rules_file ==============================================================================
# Reading the rules file.


FIELD_ROLES = (
    *("rows", "id", "input", "expected", "output", "reason", "error", "skipped", "cached", "trial"),
    *("passed", "pass_when", "slice", "scores", "error_when", "grader", "ignore"),
)


def rule_keys() -> dict[str, dict[str, Setting]]:
    """Every key of every table of the rules file."""
    rate = Setting(read=decimal_reader(lambda x: 0 <= x <= 1), wanted=WANTED["rate"])
    alpha = Setting(read=decimal_reader(lambda x: 0 < x < 1), wanted=WANTED["alpha"])
    decimal = Setting(
        read=decimal_reader(lambda x: parse_number(x) is not None), wanted=WANTED["decimal"]
    )
    count = Setting(read=integer_reader(0), wanted=WANTED["count"])
    positive = Setting(read=integer_reader(1), wanted=WANTED["positive"])
    string = Setting(read=read_name, wanted=WANTED["string"])
    allowance = Setting(read=read_allowance, wanted=WANTED["allowance"])
    names = Setting(read=read_names, wanted=WANTED["names"])
    pass_limits = {
        "max_drop": rate,
        "min_pass_rate": rate,
        "max_regressions": count,
    }
    return {
        "critical": {
            "ids": names,
            "slices": names,
            "min_share": Setting(read=decimal_reader(lambda x: 0 < x <= 1), wanted=WANTED["share"]),
        },
        "overall": {"alpha": alpha, **pass_limits},
        "steady": {"alpha": alpha, "failures": positive},
        "slices": {"min_cases": count, **pass_limits},
        "scores": {
            "better": Setting(read=choice_reader("higher", "lower"), wanted=WANTED["direction"]),
            "pass_at": decimal,
            "max_worsening": allowance,
            "alpha": alpha,
            "min": decimal,
            "max": decimal,
            "percentile": Setting(
                read=decimal_reader(lambda x: 0 < x <= 100), wanted=WANTED["percentile"]
            ),
            "max_unscored": count,
            "slices": names,
            "max_case_worsening": allowance,
        },
        "cases": {
            "max_new": count,
            "allow_added": Setting(read=read_flag, wanted=WANTED["flag"]),
            "may_change": Setting(read=read_flag, wanted=WANTED["flag"]),
            "retired": names,
            "retries": count,
            "max_error_rate": rate,
            "max_skip_rate": rate,
        },
        "waivers": {
            "id": Setting(read=read_name, wanted=WANTED["name"]),
            "reason": string,
            "expires": Setting(read=read_date, wanted=WANTED["date"]),
        },
        "fields": dict.fromkeys(FIELD_ROLES, Setting(read=read_paths, wanted=WANTED["paths"]))
        | {"pass_when": Setting(read=read_values, wanted=WANTED["values"])}
        | {"error_when": Setting(read=read_values_by_field, wanted=WANTED["values by field"])},
        "schema": {},  # its keys are the user's fields
        "run": {
            **dict.fromkeys(("command", "suite", "name", "baseline_branch"), string),
            "output": Setting(read=read_file_name, wanted=WANTED["file"]),
            "baseline_runs": positive,
            "depends": names,
            "exit_codes": Setting(read=read_exit_codes, wanted=WANTED_EXIT_CODES),
        },
    }


WANTED_EXIT_CODES = Text(
    en="a list of exit codes, such as `[0, 100]`", zh="退出码的列表，如 `[0, 100]`"
)


def read_exit_codes(value: Any) -> list[int] | None:
    if type(value) is list and value and all(type(code) is int and code >= 0 for code in value):
        return value
    return None


SINGLE_TABLES = ("critical", "overall", "steady", "cases", "fields", "run")


def load_rules(path: str | None) -> Rules:
    return load("rules", path, read_rules) if path else Rules()


def read_rules(source: Source, data: bytes) -> Rules:
    """Read a rules file. An unknown key is refused, since a typo would turn a rule off."""
    top, keys, errors = parse_toml(data), rule_keys(), InputError()
    rules = Rules(source=source._replace(format="toml"), is_empty=not any(top.values()))
    rules.is_blank = not top and b"#" not in data

    def group(kind: str, empty: Any, wanted: str) -> Any:
        if type(top.get(kind, empty)) is type(empty):
            return top.get(kind, empty)
        errors.absorb(wrong_value(kind, WANTED[wanted], top[kind]))
        return empty

    for name in not_among(top, keys):
        homes = [f"[{kind}] {name}" for kind in keys if name in keys[kind]]
        advice = DID_YOU_MEAN(nearest=homes[0]) if homes else suggest(name, keys)
        errors.add(NAME_IS_UNKNOWN(name=name, advice=advice))
    for kind in filter(top.__contains__, SINGLE_TABLES):
        with errors.gathering(Where(path=kind)):
            required = ["command", "output"] if kind == "run" else []
            getattr(rules, kind).update(read_section(top[kind], keys[kind], required))
            if kind == "steady" and len(rules.steady) != 1:
                raise InputError(STEADY_RULE_NEEDS_ONE_KEY())
            replaced = [key for key in ("allow_added", "max_new") if key in top[kind]]
            if replaced and rules.cases["may_change"]:
                raise InputError(MAY_CHANGE_REPLACES(keys=replaced))
    for name, given in group("slices", {}, "table").items():
        with errors.gathering(Where(path=f'slices."{name}"')):
            rules.slices[name] = read_section(given, keys["slices"], [])
    for name, given in group("scores", {}, "table").items():
        with errors.gathering(Where(path=f'scores."{name}"')):
            rules.scores[name] = read_section(given, keys["scores"], ["better"])
            check_score_keys(rules.scores[name])
    for index, given in enumerate(group("waivers", [], "waivers")):
        with errors.gathering(Where(path=f"waivers[{index}]")):
            rules.waivers.append(Waiver(**read_section(given, keys["waivers"], keys["waivers"])))
    if "schema" in top:
        with errors.gathering(Where(path="schema")):
            rules.schema = read_schema(group("schema", {}, "table"))
    errors.raise_if_any()
    return rules


STEADY_RULE_NEEDS_ONE_KEY = Text(
    en="`[steady]` takes exactly one of `alpha` and `failures`.\n"
    "If in doubt, write `alpha = 0.02`.",
    zh="`[steady]` 中必须设置 `alpha` 或 `failures`，且只能设置一个。\n"
    "拿不准时请写 `alpha = 0.02`。",
)
MAY_CHANGE_REPLACES = Text(
    en="{keys} would have no effect beside `may_change`.\nKeep only `may_change`.",
    zh="设置了 `may_change` 后，{keys} 不起作用。\n请只保留 `may_change`。",
)


def read_schema(given: dict[str, Any], prefix: str = "") -> Schema:
    """Read the lines of `[schema]`. A dotted path means the same with or without quotes."""
    schema: Schema = {}
    errors = InputError()
    for key, value in given.items():
        name = prefix + key.strip()
        is_list = type(value) is list and all(type(item) in PLAIN_TYPES for item in value)
        if value == ANY or is_list or are_bounds(value):
            schema[name] = value
        elif type(value) is dict and value and not NUMBER_TYPES & set(map(type, value.values())):
            with errors.gathering():
                schema |= read_schema(value, f"{name}.")
        else:
            errors.absorb(wrong_value(name, WANTED_IN_SCHEMA, value))
    errors.raise_if_any()
    return schema


NUMBER_TYPES = {int, float}
PLAIN_TYPES = {str, bool, *NUMBER_TYPES}
WANTED_IN_SCHEMA = Text(
    en='`"any"`, a list of values such as `["ok"]`, or bounds such as `{ min = 0, max = 1 }`',
    zh=' `"any"`、取值列表（如 `["ok"]`）或上下限（如 `{ min = 0, max = 1 }`）',
)


def are_bounds(value: Any) -> bool:
    """Return whether a value is a table of a `min`, a `max`, or both in the right order."""
    if type(value) is not dict or not value or not_among(value, ("min", "max")):
        return False
    if not all(
        type(bound) in NUMBER_TYPES and parse_number(bound) is not None for bound in value.values()
    ):
        return False
    return bool(value.get("min", -math.inf) <= value.get("max", math.inf))


def check_score_keys(settings: Settings) -> None:
    """Refuse keys of a score's table that would have no effect, or no meaning together."""
    if "alpha" in settings and "percentile" in settings:
        raise InputError(ALPHA_EXCLUDES_PERCENTILE())
    if "alpha" in settings and "max_worsening" not in settings:
        raise InputError(KEY_NEEDS_A_LIMIT(key="alpha", limits=["max_worsening"]))
    for key in ("percentile", "slices"):
        if key in settings and not settings.keys() & LIMITS_ON_A_FIGURE:
            raise InputError(KEY_NEEDS_A_LIMIT(key=key, limits=LIMITS_ON_A_FIGURE))


ALPHA_EXCLUDES_PERCENTILE = Text(
    en="`alpha` tests a mean, so it cannot go with `percentile`.\nKeep one of them.",
    zh="`alpha` 检验的是均值，不能与 `percentile` 同时使用。\n请只保留一个。",
)
KEY_NEEDS_A_LIMIT = Text(
    en="{key} has no effect without a limit.\nRemove it, or add one of these limits: {limits}.",
    zh="没有设置限制时，{key} 不起作用。\n请删除它，或加上以下任意一项：{limits}。",
)


def read_allowance(value: Any) -> Allowance | None:
    if type(value) is str:
        percent = re.fullmatch(r"\s*([0-9]{1,9}(?:\.[0-9]{1,30})?)\s*[%％]\s*", value)
        return Allowance(amount=Fraction(percent[1]) / 100, relative=True) if percent else None
    amount = decimal_reader(lambda x: 0 <= x < math.inf)(value)
    return None if amount is None else Allowance(amount=amount, relative=False)


# === read/false_edits =============================================================================
# Keep a row's case from counting as edited when only the way in which it was saved has changed.
#
# The order of an object's keys and the kind of a space are such changes. Users have stored the
# fingerprints that readers compute, and twins are numbered by them, so those stay as they are. A
# later file's case takes over the earlier fingerprint instead.


NO_BREAK_SPACE = re.compile(r"[\u00a0\u2007\u202f]")


def undo_false_edits(shards: list[Shard]) -> None:
    """Give each row the fingerprint of its case's first row, if both have the same content."""
    first_rows: dict[str, Row] = {}
    for shard in shards:
        for case_id, row in zip(shard.ids, shard.rows, strict=True):
            fingerprint = row.result.get("fingerprint")
            if not fingerprint:
                continue
            first = first_rows.setdefault(case_id, row)
            if first.result["fingerprint"] != fingerprint and differ_only_in_form(first, row):
                row.result["fingerprint"] = first.result["fingerprint"]


def differ_only_in_form(first: Row, second: Row) -> bool:
    """Return whether two rows write the same case in different ways."""
    old, new = ([row.input, row.expected] for row in (first, second))
    return bool(plain_content(old) == plain_content(new))


def plain_content(value: Any) -> Any:
    """Return a value with its JSON parsed and its texts in one spelling, ready to be compared."""
    value = parsed_cell(value)
    if isinstance(value, dict):
        return {key: plain_content(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(plain_content, value))
    return comparable_text(to_nfc(NO_BREAK_SPACE.sub(" ", cell_text(value))))


# === read/former_ids ==============================================================================
# Opening rules and suites that name cases by the IDs of older releases.
#
# Older releases took some positions for names, such as promptfoo's "Row #3". They also gave one ID
# to JUnit tests of the same name in different suites. Users have stored those IDs, so this module
# maps them to the current ones. It exists for nothing else.
#
# The rest of that support cannot stand here, because it needs a tool's raw data or the verdict:
#
# - `Row.former` is the name or position that an older release read. `promptfoo_row` and
#   `name_deepeval_rows` set it.
# - `Row.rank` is the fingerprint that an older release computed, so that "ID" and "ID #2" still name
#   the same cases. `promptfoo_checks`, `former_deepeval_rank` and `inspect_row` give it, and
#   `number_shared_ids` sorts by it.
# - `Reading.split_ids` lists the IDs into which `name_by_suite` split a JUnit name.
# - `matching_ids`, in verdict/, matches `[critical] ids` against `Rules.former_ids`. Those may be
#   patterns, so they cannot be renamed in advance.


def find_former_ids(
    baseline: list[Shard], candidate: list[Shard], reading: Reading
) -> dict[str, list[str]]:
    """Map each ID that an older release formed for these runs to the current IDs."""
    return reading.split_ids | former_positional_ids(baseline, candidate, reading)


def former_positional_ids(
    baseline: list[Shard], candidate: list[Shard], reading: Reading
) -> dict[str, list[str]]:
    """Map each ID that an older release made from a position, such as "Row #3", to the current ID.

    Positions follow the baseline's order. Those past its end go to the added cases, in order.
    """
    renames = renames_in(baseline, reading)
    if not renames:
        return {}
    in_candidate = renames_in(candidate, reading)
    added_positions = not_among(in_candidate, renames)
    added_cases = not_among(in_candidate.values(), set(renames.values()))
    renames.update(zip(added_positions, added_cases, strict=False))

    # A case that replaced a removed one is left without a position. Give it a name that the
    # pattern "Row #*" still matches.
    named = set(renames.values())
    renames |= {f"{old} (added)": new for old, new in in_candidate.items() if new not in named}
    current = {case_id for shard in baseline + candidate for case_id in shard.ids}
    return {old: [new] for old, new in renames.items() if old not in current}


def renames_in(shards: list[Shard], reading: Reading) -> dict[str, str]:
    """Form one side's IDs again as an older release did, and map those that differ to today's."""
    renames: dict[str, str] = {}
    if not any(row.former for shard in shards for row in shard.rows):
        return renames
    for run in runs_among(shards):
        varied = varied_parts(run)
        for shard in run:
            rows = [replace(row, **row.former) if row.former else row for row in shard.rows]
            # Use a copy of the shard, so that no notice about the old IDs reaches the report.
            old_ids = form_ids(replace(shard, shown=Shown()), rows, varied, reading)
            for old, new in zip(old_ids, shard.ids, strict=True):
                renames.setdefault(old, new)
    return {old: new for old, new in renames.items() if old != new}


def renamed_rules(rules: Rules, former_ids: dict[str, list[str]]) -> Rules:
    """Return a copy of the rules whose waivers and retired cases have the current IDs."""
    retired = [new for old in rules.cases["retired"] for new in former_ids.get(old, [old])]
    waivers = [
        waiver._replace(id=new)
        for waiver in rules.waivers
        for new in former_ids.get(waiver.id, [waiver.id])
    ]
    return replace(
        rules, cases=rules.cases | {"retired": retired}, waivers=waivers, former_ids=former_ids
    )


def renamed_suite(suite: Suite, former_ids: dict[str, list[str]]) -> Suite:
    """Return the suite with the current IDs. A merged case is critical if any part of it was."""
    if not former_ids:
        return suite
    cases: dict[str, Case] = {}
    for case in suite.cases.values():
        for new in former_ids.get(case.id, [case.id]):
            if new not in cases:
                cases[new] = replace(case, id=new)
            elif case.critical:
                cases[new].critical = True
    return suite._replace(cases=cases)


# === read/csv_suite ===============================================================================
# Reading a suite from a CSV file, as a spreadsheet saves it.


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


# === read/native ==================================================================================
# Reading suites, and runs in the gate's own format.


SUITE_FIELDS = {"suite": STRING, "cases": LIST, "metadata": ANYTHING}
CASE_FIELDS = {
    "id": NAME,
    "slice": STRING.or_null(),
    "tags": LIST.or_null(),
    "critical": FLAG,
    "prompt": ANYTHING,
    "expected": ANYTHING,
    "check": STRING.or_null(),
    "forbidden": ANYTHING,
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


def load_suite(path: str) -> Suite:
    return load("suite", path, read_suite)


def read_suite(source: Source, data: bytes) -> Suite:
    """Read a suite in JSON, JSON Lines or CSV."""
    document = decode(source, data)
    if document.syntax == "json":
        version, cases, where = read_json_cases(document)
    elif document.syntax == "text":
        version, source = None, source._replace(format="csv")
        cases, where = read_csv_cases(document)
    else:
        raise InputError(SUITE_IS_A_WORKBOOK())
    return Suite(version=version, cases=cases_by_id(cases, where), source=source, data=data)


SUITE_IS_A_WORKBOOK = Text(
    en="A suite is CSV or JSON, and this is a workbook, an archive or XML.\n"
    'In Excel, save the sheet as "CSV UTF-8".',
    zh="用例集应为 CSV 或 JSON，而这个文件是工作簿、压缩包或 XML。\n"
    "请在 Excel 中把工作表另存为“CSV UTF-8”。",
)


def cases_by_id(cases: list[Case], where: Locate) -> dict[str, Case]:
    """Return the cases by their IDs. Refuse an ID that appears twice, naming both places."""
    errors = InputError()
    first_indexes: dict[str, int] = {}
    for index, case in enumerate(cases):
        first = first_indexes.setdefault(case.id, index)
        if first != index:
            errors.add(CASE_APPEARS_TWICE(id=case.id, first=str(where(first))), where(index))
    errors.raise_if_any()
    return {case.id: case for case in cases}


CASE_APPEARS_TWICE = Text(
    en="{id} appears twice; the first is at {first}.\nRemove one, or give each its own `id`.",
    zh="{id} 重复出现，首次出现在 {first}。\n请删除其中一个，或给它们各填一个不同的 `id`。",
)


def read_json_cases(document: Document) -> tuple[str | None, list[Case], Locate]:
    """Return a JSON suite's version, its cases and their places.

    An unknown field is refused, since a misspelt `critical` would turn a rule off.
    """
    names = {name.lower() for name in document.top} if type(document.top) is dict else set()
    is_a_run = bool(names & {"run", "results", "passed", "failures"})
    if is_a_run or not names & {"suite", "cases", "id", "prompt"}:
        raise InputError(FILE_IS_NOT_A_SUITE())
    if "cases" in names or not names & {"id", "prompt"}:
        check_fields([document.top], SUITE_FIELDS, [], document.line, refuse_unknown=True)

    header, rows, where = split_header(document, "cases", required=["suite"])
    check_case_count(len(rows))
    if "tags" in check_fields(rows, CASE_FIELDS, ["id"], where, refuse_unknown=True):
        convert_rows(check_tags, rows, where)
    ids = checked_ids([str(row.pop("id")) for row in rows], where)
    cases = [Case(case_id, **row) for case_id, row in zip(ids, rows, strict=True)]
    return header.get("suite"), cases, where


FILE_IS_NOT_A_SUITE = Text(
    en='This is not a suite. A suite is a CSV file, a JSON object with `"cases"`, or JSON Lines '
    "with one case on each line.\n"
    "Check whether the suite and a run were swapped.",
    zh='这不是用例集。用例集应为 CSV 文件、带 `"cases"` 的 JSON 对象，或每行一个用例的 JSON '
    "Lines。\n"
    "请检查是否把用例集和运行结果传反了。",
)


def check_tags(row: dict[str, Any]) -> None:
    row["tags"] = row.get("tags") or ()
    for tag in row["tags"]:
        if type(tag) is not str or not tag:
            raise wrong_value("tags", WANTED["string"], tag)


def read_native(document: Document, _: Reading) -> Shard:
    """Read one file of a run. A program wrote it, so an unknown field is only named in a notice."""
    if any(map(looks_like_a_suite, document.values[:2])):
        raise InputError(FILE_IS_NOT_A_RUN(flag=Flag("--suite")))
    header, rows, where = split_header(document, "results", required=["suite", "run"])
    check_fields([header], RUN_FIELDS, [], document.line)
    keys = check_fields(rows, RESULT_FIELDS, ["id", "passed"], where)
    if "scores" in keys:
        convert_rows(check_scores, rows, where)

    unknown = keys - RESULT_FIELDS.keys()
    for row in rows:
        row.setdefault("output", None)
    if unknown:
        for row in rows:
            for key in unknown.intersection(row):
                del row[key]
    ignored = sorted(unknown | (header.keys() - RUN_FIELDS.keys()))
    metadata = header.get("metadata")
    setup = metadata if type(metadata) is dict else {}
    is_partial = setup.get("partial") is True
    if is_partial and document.source.role == "candidate":
        raise InputError(CANDIDATE_IS_PARTIAL())
    return Shard(
        source=document.source,
        results=rows,
        where=where,
        ids=checked_ids([str(row.pop("id")) for row in rows], where),
        origin=Origin(
            suite=header.get("suite"),
            suite_sha256=header.get("suite_sha256"),
            run=header.get("run"),
            grader=header.get("grader"),
            grader_files=as_text(setup.get("grader_files") or ""),
            variant={
                key: {SORTED_JSON.encode(setup[key])} for key in filter(names_a_variant, setup)
            },
            is_partial=is_partial,
        ),
        scoring=Scoring(pass_fields=["passed"]),
        shown=Shown(
            metadata=metadata,
            setup=setup,
            notices=[ReaderNotice("unknown_fields", "names", ignored, FIELDS_WERE_IGNORED)]
            if ignored
            else [],
        ),
    )


FILE_IS_NOT_A_RUN = Text(
    en="This looks like a suite, not a run.\nThe files may be swapped: pass this one to {flag}.",
    zh="这看起来是用例集，而不是运行结果。\n参数可能传反了，请把它传给 {flag}。",
)
CANDIDATE_IS_PARTIAL = Text(
    en="eval-run made this run with `--tag`, `--limit` or `--only`, so it has only some cases.\n"
    "Run the whole suite for both the baseline and the candidate. The report shows each slice on "
    "its own.",
    zh="这次运行使用了 eval-run 的 `--tag`、`--limit` 或 `--only`，只包含部分用例。\n"
    "请让基线和候选都运行完整的用例集，报告中会分别列出各个分类。",
)
FIELDS_WERE_IGNORED = Text(
    en="Unknown fields in the runs were ignored: {items}.",
    zh="已忽略运行结果中的未知字段：{items}。",
)


def looks_like_a_suite(row: Any) -> bool:
    names = set(row) if type(row) is dict else set()
    if names & {"run", "results", "passed", "output"}:
        return False
    return bool(names & {"cases", "prompt", "expected", "critical"})


def check_scores(row: Any) -> None:
    """Refuse a score that is not a number, and leave out one that is null."""
    if not row.get("scores"):
        return
    measured = {}
    for name, value in row["scores"].items():
        if type(value) not in NUMBER.types or abs(value or 0) > sys.float_info.max:
            raise wrong_value(f"scores.{name}", WANTED["number"], value)
        if value is not None:
            measured[name] = int(value) if type(value) is bool else value
    row["scores"] = measured


def split_header(document: Document, key: str, required: list[str]) -> tuple[Any, Any, Locate]:
    """Return the top-level fields, the rows and their places, from JSON or JSON Lines."""
    if not document.finite:
        refuse_flaws(document, NonFinite)
    top = document.top
    is_a_row = key not in top and {name.lower() for name in top} & ROW_ONLY_FIELDS
    if not is_a_row and (key in top or len(document.values) == 1):
        header = document.only()
        for name in required:
            required_value(header, name, STRING)
        rows, where = required_value(header, key, LIST), document.items_at(key)
    else:
        first = 0 if is_a_row else 1
        header, rows = {} if is_a_row else top, document.values[first:]
        where = at_lines(document.source.path, document.lines[first:])
    if not rows:
        raise InputError(FILE_IS_EMPTY())
    return header, rows, where


ROW_ONLY_FIELDS = {"id", "passed", "prompt", "output"}


def check_fields(
    rows: list[Any],
    kinds: dict[str, JsonType],
    required: list[str],
    where: Locate,
    refuse_unknown: bool = False,
) -> set[str]:
    """Check the type of every known field, and return the names of all the fields in use."""
    check_objects(rows, where)
    names: set[str] = set().union(*rows)
    errors = InputError()
    if refuse_unknown and names - kinds.keys():
        for index, row in enumerate(rows):
            for name in not_among(row, kinds):
                errors.add(
                    unknown_field(name, kinds, errors), Where(path=name).within(where(index))
                )

    for name, kind in kinds.items():  # a field at a time, so that those not in use cost nothing
        if name not in required and (name not in names or kind is ANYTHING):
            continue
        allowed = {*kind.types} if name in required else {*kind.types, type(ABSENT)}
        if {type(row.get(name, ABSENT)) for row in rows} <= allowed:
            continue
        for index, row in enumerate(rows):
            value = row.get(name, ABSENT)
            if type(value) not in allowed:
                errors.absorb(wrong_value(name, WANTED[kind.name], value), where(index))
    errors.raise_if_any()
    return names


def unknown_field(name: str, known: Iterable[str], errors: InputError) -> Phrase:
    will_be_shown = errors.total < MAX_PROBLEMS  # finding the nearest name is slow
    advice = suggest(name, known if will_be_shown else ())
    return NAME_IS_UNKNOWN(name=name, advice=USE_METADATA(advice=advice))


USE_METADATA = Text(
    en="{advice} Free-form data goes under `metadata`.",
    zh="{advice}自定义数据请放在 `metadata` 下。",
)


# === read/slice_fields ============================================================================
# Keep the slices of different fields apart, and let the rules name one as `field=value`.
#
# A slice is named by its value alone, unless another field has that value for other cases.


def separate_slices(shards: list[Shard]) -> list[FieldSlice]:
    """Rename the slices that two fields share in every row, and return all the fields' slices."""
    shards = [shard for shard in shards if shard.roles.get("slice")]
    shared = shared_spellings(shards)
    slices = {
        (name, value): FieldSlice(name, value, plain_spelling(value) in shared)
        for shard in shards
        for name in shard.roles["slice"]
        for text in dict.fromkeys(shard.table.texts(name))
        for value in split_tags(name, text)
    }
    if shared:
        for shard in shards:
            for row, found in zip(shard.rows, slices_with_fields(shard), strict=True):
                if found:
                    row.slice, *row.tags = dict.fromkeys(slices[key].name for key in found)
    return list(slices.values())


def slices_with_fields(shard: Shard) -> Iterator[list[tuple[str, str]]]:
    """Yield the (field, value) of each of a row's slices, row by row."""
    names = shard.roles["slice"]
    for texts in zip(*map(shard.table.texts, names), strict=True):
        cells = zip(names, texts, strict=True)
        yield [(name, value) for name, text in cells for value in split_tags(name, text)]


def shared_spellings(shards: list[Shard]) -> set[str]:
    """Return the values, in their plain spelling, that two fields give to different cases."""
    cases: defaultdict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for shard in shards:
        if len(shard.roles["slice"]) > 1:
            for case_id, found in zip(shard.ids, slices_with_fields(shard), strict=True):
                for name, value in found:
                    cases[plain_spelling(value)][name].add(case_id)
    return {
        spelling
        for spelling, by_field in cases.items()
        if len(set(map(frozenset, by_field.values()))) > 1
    }


def refuse_ambiguous_slices(rules: Rules, slices: list[FieldSlice]) -> None:
    """Refuse rules that name a slice by a value which two fields have."""
    full_names = defaultdict(list)
    for each in slices:
        if each.is_shared:
            full_names[plain_spelling(each.value)].append(each.full_name)
    named = {
        "critical.slices": rules.critical["slices"],
        "slices": list(rules.slices),
        "scores": [name for limits in rules.scores.values() for name in limits.get("slices", [])],
    }
    errors = InputError()
    for path, names in named.items():
        for name in names:
            if choices := full_names.get(plain_spelling(name)):
                errors.add(SLICE_IS_AMBIGUOUS(name=name, names=choices), rules.where(path))
    errors.raise_if_any()


SLICE_IS_AMBIGUOUS = Text(
    en="Several fields have the value {name}, so it does not name one slice.\n"
    "Write the field too, and put the whole name in quotes. Choose from: {names}.",
    zh="多个字段都有取值 {name}，无法确定指的是哪个分类。\n"
    "请连同字段名一起写，并加上引号。可选：{names}。",
)


def with_slice_names(rules: Rules, slices: list[FieldSlice]) -> Rules:
    """Return the rules with each slice named as the rows now name it.

    `risk=high` becomes `high` while no other field has that value. And a pattern that matches a
    shared value covers that value in every field.
    """
    shared = [each for each in slices if each.is_shared]
    unshared = {each.full_name: each.value for each in slices if not each.is_shared}

    def current_names(name: str) -> list[str]:
        found = []
        if "=" in name:
            found += [unshared[full] for full in matching_slices([name], list(unshared))[name]]
        if shared and name != "*":
            values = matching_slices([name], [each.value for each in shared])[name]
            found += [f"{each.field}={name}" for each in shared if each.value in values]
        if not found or matching_slices([name], [each.name for each in slices])[name]:
            found.append(name)
        return list(dict.fromkeys(found))

    def renamed(settings: Settings) -> Settings:
        if "slices" not in settings:
            return settings
        return settings | {
            "slices": [new for old in settings["slices"] for new in current_names(old)]
        }

    tables: dict[str, Settings] = {}
    for old, limits in rules.slices.items():
        for new in current_names(old):
            tables[new] = tables.get(new, {}) | limits | strictest([tables.get(new, {}), limits])
    return replace(
        rules,
        critical=renamed(rules.critical),
        slices=tables,
        scores={name: renamed(limits) for name, limits in rules.scores.items()},
    )


# === read/grading =================================================================================
# Deciding which trials pass, by the file's pass field or by its scores.


def check_reader_output(shard: Shard) -> None:
    """Check a shard before the verdict relies on it, and drop scores that were not measured.

    The only flaw that a user's file can cause here is a pass with an error, which is refused. Any
    other flaw is a bug in a reader, and raises ValueError.
    """
    results = shard.results
    values = chain.from_iterable(scores.values() for _, scores in values_of([shard], "scores"))
    requirements = {
        "has results": bool(results),
        "gives each its ID": len(shard.ids) == len(results),
        "gives each its row": shard.source.format == "native"
        or [id(row.result) for row in shard.rows] == list(map(id, results)),
        "has real booleans for a pass field": not shard.scoring.pass_fields
        or {type(result.get("passed")) for result in results} == {bool},
        "has finite scores": all(map(math.isfinite, values)),
    }
    for requirement, is_met in requirements.items():
        if not is_met:
            name = shard.source.format
            raise ValueError(f"the {name} reader must give a shard that {requirement}")
    convert_rows(check_and_trim_result, results, shard.where)


def check_and_trim_result(result: Result) -> None:
    """Refuse a pass that errored or was skipped, and drop the scores that were not measured."""
    is_ungraded = result.get("error") or result.get("skipped")
    if is_ungraded and result.get("passed"):
        raise InputError(RESULT_PASSED_WITH_ERROR(error=result.get("error") or "skipped"))
    if (is_ungraded or result.get("cached")) and result.get("scores"):
        result["scores"] = measured_scores(result)


RESULT_PASSED_WITH_ERROR = Text(
    en="This result has an error, yet is marked as passed: {error}.\n"
    "Set `passed` to `false`, or remove `error`.",
    zh="该结果带有错误信息，却标记为通过：{error}。\n请把 `passed` 改为 `false`，或删除 `error`。",
)


def measured_scores(result: Result) -> dict[str, float]:
    """Return the scores that still count for a trial that was skipped, errored or was cached.

    A skipped trial has none. A call that errored or came from a cache has no time or cost. A cached
    reply is still graded, so it keeps a judge's score even if that is named like `cost_explained`.
    """
    if result.get("skipped"):
        return {}
    scores = result.get("scores") or {}
    kept = [name for name in scores if not measures_the_call(name)]
    if result.get("error"):
        kept = [name for name in kept if not re.search(r"(?i)^latency|^cost|tokens", name)]
    return {name: scores[name] for name in kept}


def choose_grading(job: Job, rules: Rules, shards: list[Shard]) -> Grading:
    """Choose how trials are graded, once for both runs. Refuse an option that has no effect.

    A file's pass field decides if it has one. Otherwise a trial must meet every `pass_at` in the
    rules. `--scorer` and `--pass-at` add or override one threshold. With none of these, the tool's
    main score must reach 1.
    """
    pass_at = {
        name: float(settings["pass_at"])
        for name, settings in rules.scores.items()
        if "pass_at" in settings
    }
    options_given = job.scorer is not None or job.pass_at is not None
    graded_by_score = [shard for shard in shards if not shard.scoring.pass_fields]
    if not graded_by_score:
        if pass_at:
            raise InputError(PASS_AT_HAS_NO_EFFECT(), rules.where("scores"))
        if options_given:
            raise InputError(SCORER_HAS_NO_EFFECT(scorer=SCORER_FLAG, pass_at=PASS_AT_FLAG))
        return Grading(thresholds=[])

    first = graded_by_score[0]
    score_is_default = pass_at_is_default = False
    if options_given or not pass_at:
        name = deciding_score(job, graded_by_score, pass_at, rules)
        score_is_default = job.scorer is None
        if job.pass_at is not None:
            pass_at[name] = job.pass_at
        elif name not in pass_at:
            pass_at[name] = default_pass_at(name, graded_by_score, job, rules)
            pass_at_is_default = True
    check_directions(pass_at, rules, shards)
    return Grading(
        thresholds=[
            Threshold(score=name, pass_at=value, better=direction_of(name, first, rules))
            for name, value in pass_at.items()
        ],
        score_is_default=score_is_default,
        pass_at_is_default=pass_at_is_default,
    )


PASS_AT_HAS_NO_EFFECT = Text(
    en="`pass_at` would have no effect, since these files say which cases passed.\n"
    "Remove it. To gate a score, give it `min`, `max` or `max_worsening`.",
    zh="这些文件已标明用例是否通过，`pass_at` 不起作用。\n"
    "请删除它；要限制某项分数，请使用 `min`、`max` 或 `max_worsening`。",
)
SCORER_HAS_NO_EFFECT = Text(
    en="{scorer} and {pass_at} have no effect, since these files say which cases passed.\n"
    "Leave them out. To gate a score, use `[scores]` in the rules.",
    zh="这些文件已标明用例是否通过，{scorer} 和 {pass_at} 不起作用。\n"
    "请去掉它们；要限制某项分数，请在规则中使用 `[scores]`。",
)


def deciding_score(
    job: Job, shards: list[Shard], with_pass_at: Collection[str], rules: Rules
) -> str:
    """Return the score that --scorer names, or else the tool's main score.

    Ask the user if there is no main score, as in plain rows, or if the rules already give other
    scores a pass mark, so that it is unclear which one --pass-at is for.
    """
    if job.scorer is not None:
        return full_score_name(job.scorer, shards[0])
    if with_pass_at or shards[0].scoring.default is None:
        raise ask_what_passes(shards, job, rules.fields)
    return shards[0].scoring.default


def default_pass_at(name: str, shards: list[Shard], job: Job, rules: Rules) -> float:
    """Return 1, the default pass mark. Refuse for plain rows, or if lower is better."""
    if direction_of(name, shards[0], rules) == "lower":
        raise InputError(LOWER_IS_BETTER_NEEDS_PASS_AT(name=name, pass_at=PASS_AT_FLAG))
    if shards[0].is_rows:
        raise ask_what_passes(shards, job, rules.fields)
    return 1


LOWER_IS_BETTER_NEEDS_PASS_AT = Text(
    en="Lower is better for {name}, so there is no default pass mark.\n"
    "Give its highest passing value with {pass_at}.",
    zh="分数 {name} 越低越好，因此没有默认的及格线。\n请用 {pass_at} 指定仍算通过的最大值。",
)


def direction_of(name: str, shard: Shard, rules: Rules) -> str:
    """Return "higher" or "lower", whichever is better for a score."""
    if name in rules.scores:
        return str(rules.scores[name]["better"])
    return "lower" if name in shard.scoring.perplexities else "higher"


def check_directions(deciding: Iterable[str], rules: Rules, shards: list[Shard]) -> None:
    """Refuse a `better` that could let a score pass for getting worse."""
    for name, settings in rules.scores.items():
        if settings["better"] == "higher" and any(
            name in shard.scoring.perplexities for shard in shards
        ):
            raise InputError(PERPLEXITY_IS_BETTER_LOWER(name=name), rules.where("scores"))

    # If a section that says better = "lower" has a misspelt name, the real score stays "higher".
    lower = [name for name, settings in rules.scores.items() if settings == {"better": "lower"}]
    if lower and not_among(deciding, rules.scores):
        known = score_names_in(shards)
        if unknown := not_among(lower, known):
            says = NAME_MATCHES_NOTHING(name=unknown[0], advice=suggest(unknown[0], sorted(known)))
            raise InputError(says, rules.where("scores"))


PERPLEXITY_IS_BETTER_LOWER = Text(
    en="A higher {name} is worse, since it is read on the scale of lm-eval's totals.\n"
    'Write `better = "lower"`, and give its limits on that scale.',
    zh="{name} 与 lm-eval 汇总结果中的口径一致，数值越高越差。\n"
    '请写 `better = "lower"`，并按这个口径设置上下限。',
)


def grade(shard: Shard, grading: Grading) -> None:
    """Set `passed` on each result of a file that has no pass field, from its scores."""
    if shard.scoring.pass_fields:
        return
    if graded(shard.results):  # if every trial errored or was skipped, there are no scores
        check_deciding_scores(shard, grading)
    convert_rows(partial(grade_row, grading), shard.rows, shard.where)
    # Add the deciding scorers' settings to the grader, so that changing them changes the grader.
    graders = {shard.scoring.graders.get(threshold.score) for threshold in grading.thresholds}
    shard.origin.grader = " ".join(sorted(filter(None, {shard.origin.grader, *graders}))) or None


def check_deciding_scores(shard: Shard, grading: Grading) -> None:
    """Refuse a file with no pass field unless it has every score that decides."""
    where = Where(file=shard.source.path)
    if not grading.thresholds:  # then the candidate has a pass field, and this is a rerun
        raise InputError(RERUN_HAS_NO_PASS_FIELD(), where)
    for threshold in grading.thresholds:
        if threshold.score not in shard.scoring.names:
            says = FILE_LACKS_SCORE(
                name=threshold.score, names=list(shard.scoring.names), scorer=SCORER_FLAG
            )
            raise InputError(says, where)


RERUN_HAS_NO_PASS_FIELD = Text(
    en="The candidate says which cases passed, but this rerun does not.\n"
    "Grade the rerun in the same way as the candidate.",
    zh="候选带有通过字段，而这份重跑结果没有。\n请用与候选相同的方式为重跑结果评分。",
)


def grade_row(grading: Grading, row: Row) -> None:
    """Pass a trial if every deciding score meets its threshold. A missing score is an error."""
    result = row.result
    result["passed"] = False
    if result.get("error") or result.get("skipped"):
        return
    scores = result["scores"] or {}
    passed = True
    for threshold in grading.thresholds:
        value = scores.get(threshold.score)
        if value is None:
            mark_unscored(row, threshold.score)
            return
        is_default = grading.pass_at_is_default and threshold is grading.thresholds[-1]
        if is_default and (value < 0 or exceeds(value, 1)):
            raise InputError(
                SCORE_IS_OUTSIDE_0_TO_1(name=threshold.score, value=value, pass_at=PASS_AT_FLAG)
            )
        if threshold.better == "higher" and exceeds(threshold.pass_at, value):
            passed = False
        if threshold.better == "lower" and exceeds(value, threshold.pass_at):
            passed = False
    result["passed"] = passed


SCORE_IS_OUTSIDE_0_TO_1 = Text(
    en="The score {name} is {value}, outside 0 to 1.\nSay which values pass with {pass_at}.",
    zh="分数 {name} 的值为 {value}，不在 0 到 1 之间。\n请用 {pass_at} 指定及格线。",
)


def mark_unscored(row: Row, score: str) -> None:
    """Turn a trial that lacks a deciding score into an error. Refuse a non-numeric score."""
    written = (row.written_scores or {}).get(score)
    if written is not None and not isinstance(written, NonFinite):
        raise wrong_value(score, WANTED["number"], written)
    row.result["error"] = f"{score}: {written or 'null'}"
    row.result["scores"] = measured_scores(row.result)


def full_score_name(name: str, shard: Shard) -> str:
    """Return the score that --scorer means. The user may omit lm-eval's ",filter" suffix."""
    name = name.removesuffix(",none")
    filtered = [known for known in shard.scoring.names if known.startswith(f"{name},")]
    if name not in shard.scoring.names and len(filtered) == 1:
        return filtered[0]
    return name


# === read/formats =================================================================================
# Detecting the format of a run's file, and reading it with the reader for that format.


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


# === read/inputs ==================================================================================
# Reading every file of a job, and checking that the two sides are really different runs.


def read_inputs(job: Job) -> Inputs:
    """Read the rules, the suite and the runs. Problems in the suite and runs are shown together."""
    refuse_a_file_twice(job)
    rules = rules_for_job(job)
    reading = reading_for(job, rules)

    errors, suite = InputError(), None
    if job.suite:
        with errors.gathering():
            suite = load_suite(job.suite)
    if errors.is_final():
        raise errors
    # The first graded rerun replaces an error, and the first few are a critical case's trials.
    first_reruns_count = rules.cases["retries"] or job.can_rerun
    paths = {
        "baseline": sorted_by_file_name(job.baseline),
        "candidate": sorted_by_file_name(job.candidate),
        "rerun": job.reruns if first_reruns_count else sorted_by_file_name(job.reruns),
    }
    with errors.gathering():
        baseline, candidate, reruns = read_runs(paths, reading)
    errors.raise_if_any()

    if not job.alone:
        check_sides(baseline, candidate, [] if job.own_reruns else reruns)
    if reruns and not (rules.steady or rules.cases["retries"] or job.alone or job.can_rerun):
        raise InputError(RERUN_NEEDS_STEADY_RULE())

    if not suite:  # a suite file has the slices
        # A pull request that settles a name is still judged by the rules that lack the field.
        refuse_ambiguous_slices(job.own_rules or rules, reading.slices)
        rules = with_slice_names(rules, reading.slices)
    former_ids = find_former_ids(baseline or candidate, candidate, reading)
    base_cases = [] if suite else job.base_cases
    if job.base_suite:
        base_suite = renamed_suite(load_suite(job.base_suite), former_ids)
        base_cases = list(base_suite.cases.values())
    return Inputs(
        rules=renamed_rules(rules, former_ids),
        suite=renamed_suite(suite, former_ids) if suite else None,
        base_cases=base_cases,
        baseline=baseline,
        candidate=candidate,
        reruns=reruns,
    )


RERUN_NEEDS_STEADY_RULE = Text(
    en="`--rerun` has no effect without `[steady]` or `[cases] retries`.\n"
    "Add one to the rules, or leave the flag out.",
    zh="没有 `[steady]` 或 `[cases] retries` 时，`--rerun` 不起作用。\n"
    "请在规则中加上其一，或去掉该参数。",
)


def sorted_by_file_name(paths: list[str]) -> list[str]:
    """Sort paths by file name, so that the order of the arguments does not change the report."""
    return sorted(paths, key=lambda path: (os.path.basename(path), path))


def rules_for_job(job: Job) -> Rules:
    """Load the rules, and add what the job supplies: `--field`, and newly retired cases."""
    rules = load_rules(job.rules)
    if rules.is_blank and not job.has_rules_of_a_base:  # a pull request could not mend those
        raise InputError(RULES_FILE_IS_BLANK(), rules.where(""))
    retired = rules.cases["retired"]
    if rules.cases["may_change"]:
        retired = retired + not_among(job.own_retired, set(retired))
    return replace(
        rules, fields=rules.fields | job.fields, cases=rules.cases | {"retired": retired}
    )


RULES_FILE_IS_BLANK = Text(
    en="The rules file is blank, as after a command that failed to write it.\n"
    "Draft it again with `--init`, or leave it out to use the default rules.",
    zh="规则文件是空的，可能是写入它的命令失败了。\n"
    "请用 `--init` 重新生成；如果想用默认规则，请不要传入它。",
)


def reading_for(job: Job, rules: Rules) -> Reading:
    """Return the state with which the readers start."""
    deciding = [name for name, settings in rules.scores.items() if "pass_at" in settings]
    if job.scorer is not None:
        deciding.insert(0, job.scorer)
    return Reading(
        job=job,
        fields=rules.fields,
        used_scores=deciding + gated_scores(rules),
        by_score=bool(deciding),
        finds_roles=rules.schema is None,
        sides=rules_by_side(job, rules),
    )


def rules_by_side(job: Job, rules: Rules) -> dict[str, Rules]:
    """Return the `[schema]` and the `[fields]` with which each side's files are read.

    The baseline is held to the schema that it was recorded with, which may be none. The candidate
    is held to the pull request's, or if that has none, to the one of the rules that judge. A
    stored run that is read alone is the candidate, and its own schema may be none too.
    """

    def with_schema_of(other: Rules) -> Rules:
        if other.schema is None:
            return Rules(fields=rules.fields)
        return Rules(fields=with_more_errors(rules.fields, other.fields), schema=other.schema)

    own = with_schema_of(rules)
    if job.own_rules and (job.own_rules.schema is not None or job.alone):
        own = with_schema_of(job.own_rules)
    return {"baseline": with_schema_of(job.recorded_rules or rules), "candidate": own, "rerun": own}


def with_more_errors(fields: Settings, other: Settings) -> Settings:
    """Add to `[fields]` whatever another one says marks an error, a skip or a cached reply.

    A schema may allow a value only because its own `[fields]` gives it that meaning. No other role
    is taken over, so that a pull request cannot choose what passes or how cases are paired.
    """

    def joined(first: Settings, second: Settings, key: str) -> list[str]:
        return list(dict.fromkeys(first.get(key, []) + second.get(key, [])))

    merged = fields | {role: joined(fields, other, role) for role in MARK_ROLES if other.get(role)}
    if more := other.get("error_when"):
        known = fields.get("error_when", {})
        merged["error_when"] = {name: joined(known, more, name) for name in known | more}
    return merged


def refuse_a_file_twice(job: Job) -> None:
    """Refuse a file that is named twice, unless each side selects different rows from it."""
    if job.baseline_where == job.candidate_where:
        groups = [job.baseline + job.candidate + job.reruns + job.init]
    else:
        groups = [job.baseline, job.candidate + job.reruns]
    for paths in groups:
        seen: dict[object, str] = {}
        for path in paths:
            identity = identity_of(path)
            if identity in seen:
                raise InputError(
                    FILE_IS_NAMED_TWICE(other=seen[identity], **WHERE_FLAGS), Where(file=path)
                )
            seen[identity] = path


FILE_IS_NAMED_TWICE = Text(
    en="One file is named twice, here and as {other}.\n"
    "Pass each run's own files: no run can block itself. If one file holds both runs, add "
    "{old} and {new}.",
    zh="同一个文件传了两次，另一处是 {other}。\n"
    "请分别传入各次运行的文件，与自身比较永远不会拦截。如果一个文件里有两次运行，请加上 "
    "{old} 和 {new}。",
)


def identity_of(path: str) -> object:
    """Return a value that is equal for all paths and links that lead to the same file."""
    try:
        status = os.stat(path)
    except OSError:
        return object()  # reading it will say what is wrong
    if status.st_ino:
        return status.st_dev, status.st_ino
    return os.path.realpath(path)


def read_runs(paths: dict[str, list[str]], reading: Reading) -> list[list[Shard]]:
    """Read the files of each role, in the order of `paths`, and give every result its ID."""
    errors, sides = InputError(), []
    for role in paths:
        shards = []
        for path in paths[role]:
            with errors.gathering():
                shards.append(load(role, path, partial(read_shard, reading)))
            if errors.is_final():
                raise errors
        formats = sorted({shard.source.format for shard in shards})
        if len(formats) > 1:
            errors.add(FORMATS_ARE_MIXED(names=formats), Where(file=", ".join(paths[role])))
        if reading.schema_of(role) is not None and (others := not_among(formats, ["rows"])):
            where = Where(file=", ".join(paths[role]))
            raise InputError(SCHEMA_NEEDS_ROWS(format=others[0]), where)
        sides.append(shards)
    errors.raise_if_any()
    interpret_tables(reading)
    for shards in sides:
        for run in runs_among(shards):
            assign_ids(run, reading)
    undo_false_edits(reading.tables)
    reading.slices = separate_slices(reading.tables)
    return sides


SCHEMA_NEEDS_ROWS = Text(
    en="`[schema]` describes your own rows, and this file has the format {format}.\n"
    "Remove that table from the rules.",
    zh="`[schema]` 只用于自定义的结果行，而这个文件是 {format} 格式。\n请从规则中删除该表。",
)
FORMATS_ARE_MIXED = Text(
    en="The files of one side are in different formats: {names}.\nPass only the shards of one run.",
    zh="同一侧的文件格式不一致：{names}。\n请只传入同一次运行的分片。",
)


def check_sides(baseline: list[Shard], candidate: list[Shard], reruns: list[Shard]) -> None:
    """Refuse sides that share rows or cannot be paired, and a rerun that copies the baseline."""
    for shard in candidate:
        if (shard.origin.selection or baseline[0].origin.selection) and shares_first_row(
            shard, baseline
        ):
            raise InputError(SELECTIONS_OVERLAP(), shard.where(0))
    baseline_hashes = {shard.source.sha256 for shard in baseline}
    for shard in reruns:
        if shard.source.sha256 in baseline_hashes:
            raise InputError(RERUN_IS_THE_BASELINE(), Where(file=shard.source.path))
    if baseline[0].is_rows and candidate[0].is_rows:
        check_shared_ids(baseline, candidate)


SELECTIONS_OVERLAP = Text(
    en="This row is selected for both the baseline and the candidate.\n"
    "Select different rows for each: no run can block itself.",
    zh="这一行同时被选入了基线和候选。\n请为两侧选择不同的行，与自身比较永远不会拦截。",
)
RERUN_IS_THE_BASELINE = Text(
    en="This rerun has the same bytes as a file of the baseline.\n"
    "Run the candidate again, and pass that file.",
    zh="这份重跑结果与基线文件的内容完全相同。\n请重新运行候选，并传入新生成的文件。",
)


def shares_first_row(shard: Shard, others: list[Shard]) -> bool:
    """Return whether a shard starts at the same row of the same file as one of the others."""
    identity, place = identity_of(shard.source.path), shard.where(0)._replace(file="")
    return any(
        identity_of(other.source.path) == identity and other.where(0)._replace(file="") == place
        for other in others
    )


# === doubts/doubt =================================================================================
# Define the record of a doubt.


class ErrorValues(NamedTuple):
    """Values that may mark trials which were not graded, and the flags that say yes or no."""

    fields: list[str]
    values: list[str]
    confirm: list[Flag]
    deny: list[Flag]


class Doubt(NamedTuple):
    """Another meaning that the files allow, besides the one that a reader took."""

    says: Phrase  # states both meanings, and how to choose one
    # How each result would differ under the other meaning, by the result's id(). This is empty if
    # the other meaning cannot be tried. Such a doubt is made only once it is known to matter.
    changes: Mapping[int, Result] = {}
    error_values: ErrorValues | None = None  # the doubts that have these are also tried together


# === doubts/fields ================================================================================
# Look at one field across the files of both runs.


GradedCell = tuple[str, Result, str]  # a row's ID, its result, and its text in one field

# A field with one of these roles may mean something more. An output may be the text of an error.
OPEN_ROLES = ("rows", "output", "reason", "slice", "scores", "error_when", "pass_when")


def fields_to_doubt(shards: list[Shard], fields: Settings) -> list[str]:
    """Return the fields that have no role, or only an open one, and are not ignored or objects."""
    names: dict[str, None] = {}
    for shard in shards:
        taken = {*fields_with_roles(shard.roles, but=OPEN_ROLES), *fields.get("ignore", [])}
        names |= dict.fromkeys(not_among(shard.table.columns, taken))

    def is_an_object(name: str) -> bool:
        return any(
            field_has_type(shard.table, name, dict) for shard in shards_with_field(name, shards)
        )

    return [name for name in names if not is_an_object(name)]


def shards_with_field(name: str, shards: list[Shard]) -> list[Shard]:
    return [shard for shard in shards if shard.is_rows and name in shard.table.columns]


def graded_cells(name: str, shards: list[Shard]) -> list[GradedCell]:
    """Return a field's cell in each row that neither errored nor was skipped."""
    return [
        (case_id, result, text)
        for shard in shards_with_field(name, shards)
        for case_id, result, text in zip(
            shard.ids, shard.results, shard.table.texts(name), strict=True
        )
        if not (result.get("error") or result.get("skipped"))
    ]


def graded_texts(name: str, shards: list[Shard], passed: bool | None = None) -> set[str]:
    """Return a field's different values in the graded rows, or only in the passes or failures."""
    cells = graded_cells(name, shards)
    return {text for _, result, text in cells if passed in (None, result["passed"])}


def separates_passes(name: str, shards: list[Shard]) -> bool:
    """Return whether passes and failures share no value of a field.

    If the values are numbers, their ranges must not overlap either.
    """
    sides = [
        {text for text in graded_texts(name, shards, passed) if not is_blank(text)}
        for passed in (True, False)
    ]
    if not all(sides):
        return False
    numbers = [[parse_number(normalized_cell(text)) for text in texts] for texts in sides]
    if None in chain(*numbers):
        return sides[0].isdisjoint(sides[1])
    low, high = sorted(sorted(value or 0 for value in side) for side in numbers)
    return low[-1] < high[0]


def changes_in_passing_cases(name: str, comparison: Comparison) -> list[tuple[str, str, str]]:
    """Find the cases that the candidate passes, and in which this field has a new value.

    Return the ID, the old value and the new value of each.
    """
    old: defaultdict[str, set[str]] = defaultdict(set)
    new: defaultdict[str, set[str]] = defaultdict(set)
    passing = set()
    for case_id, _, text in graded_cells(name, comparison.baseline.shards):
        old[case_id].add(comparable_text(text))
    for case_id, result, text in graded_cells(name, comparison.candidate.shards):
        new[case_id].add(comparable_text(text))
        if result["passed"]:
            passing.add(case_id)
    return [
        (case_id, min(values), min(new[case_id] - values))
        for case_id, values in old.items()
        if case_id in passing and new[case_id] - values
    ]


# === doubts/scores ================================================================================
# Doubt what was assumed about the score that decides which cases pass.


def doubts_about_scores(verdict: Verdict) -> Iterator[Doubt]:
    """Yield a doubt for each assumption about the deciding score that may hide a regression.

    Unless the user says otherwise, the gate assumes that higher is better, and that only 1 passes.
    """
    grading = verdict.comparison.grading
    if not grading.thresholds:
        return
    name, _, better = grading.thresholds[-1]
    limits = verdict.rules.scores.get(name, {})
    direction_is_assumed = not limits and better == "higher" and may_be_better_lower(name)
    limits_a_fall = limits.keys() & {"max_worsening", "max_case_worsening", "min"}
    pass_at_is_assumed = grading.pass_at_is_default and not limits_a_fall
    if not (direction_is_assumed or pass_at_is_assumed):
        return
    series = series_of(verdict.cases.paired, verdict.comparison).get(name)
    moved = movement_of(series) if series else None
    if not (series and moved):
        return
    figures = {"name": name, "old": moved.baseline, "new": moved.candidate}
    if direction_is_assumed and exceeds(moved.candidate, moved.baseline):
        yield Doubt(LOWER_MAY_BE_BETTER(**figures))
    # An F1 that falls from 0.9 to 0.1 fails every case in both runs, so no rule would see it.
    values = chain(*series.baseline.values(), *series.candidate.values())
    has_partial_credit = any(value > 0 and exceeds(1, value) for value in values)
    if pass_at_is_assumed and has_partial_credit and exceeds(moved.baseline, moved.candidate):
        yield Doubt(PASS_WOULD_BE_A_GUESS(**figures, pass_at=PASS_AT_FLAG))


LOWER_MAY_BE_BETTER = Text(
    en="{name} rose from {old} to {new}, and its name suggests that lower is better.\n"
    'Give the score a direction under `[scores]` in the rules: `better = "lower"` or `"higher"`.',
    zh="{name} 从 {old} 升至 {new}，但从名称看它可能越低越好。\n"
    '请在规则的 `[scores]` 中为它写明 `better = "lower"` 或 `"higher"`。',
)
PASS_WOULD_BE_A_GUESS = Text(
    en="The mean of {name} fell from {old} to {new}, but the default pass mark of 1 hides that. A "
    "PASS would be a guess.\n"
    "Say which values pass with {pass_at}, or give the score a `max_worsening` in the rules.",
    zh="分数 {name} 的均值从 {old} 降至 {new}，而默认及格线 1 反映不出这一点，不能据此判为 PASS。\n"
    "请用 {pass_at} 指定及格线，或在规则中为该分数设置 `max_worsening`。",
)


# === doubts/ungraded ==============================================================================
# Doubt whether a field marks trials that were not graded.
#
# An error that is read as a failure of the baseline can hide a regression, since it looks like a case
# that the candidate fixed. And an error that is read as a pass hides itself.


STATUS_NAME = re.compile(
    r"\b(status|state|http|outcome|completed?|finished|graded|judged|scored|evaluated)\b"
    r"|^((judge|grade\w*|eval|api|call|request|run|parse) )?(is )?(ok|success|succeeded|valid)$"
    r"|(^|return ?|exit ?|response )code$|\bparsed\b|状态|成功|完成|有效|已评"
)
FINE_STATUSES = {"ok", "success", "succeeded", "completed", "done", "200", "成功", "完成", "正常"}


class SuspectValues(NamedTuple):
    """Values of one field that may mean "not graded"."""

    values: set[str]
    # They all mean the same, as the messages in `judge_error` do. If one is harmless, all are.
    share_a_meaning: bool = False


def doubts_about_errors(
    name: str, shards: list[Shard], fields: Settings, lower_passes: bool
) -> Iterator[Doubt]:
    """Yield a doubt for each set of a field's values that may mark errors.

    Values are not doubted if they are on every failure and nothing else, since they then describe
    wrong answers. Nor is a value that is on a pass of the baseline. But if `lower_passes`, the 0 of
    a call that failed passes too, so a pass shows nothing.
    """
    is_turned_off = fields.get("error") == [] and has_usual_name(name, "error")
    if is_turned_off or fields.get("error_when", {}).get(name) == []:
        return
    suspected = possible_error_values(name, shards, lower_passes)
    if not any(suspect.values for suspect in suspected):
        return
    cells = graded_cells(name, shards)
    baseline = shards_of_role(shards, shards[0].source.role)  # or the only run, if there is one
    failures = sum(not result["passed"] for shard in shards for result in graded(shard.results))
    on_passes = graded_texts(name, baseline, passed=True)
    already_doubted: set[str] = set()
    for values, share_a_meaning in suspected:
        if not lower_passes:
            if share_a_meaning and values & on_passes:
                continue
            values = values - on_passes
        affected = [result for _, result, text in cells if text in values]
        on_every_failure = [result["passed"] for result in affected] == [False] * failures
        describes_wrong_answers = on_every_failure and not has_role(name, shards, "passed")
        if affected and not describes_wrong_answers and not values <= already_doubted:
            already_doubted = values
            yield error_doubt(name, sorted(values), affected, shards)


def possible_error_values(
    name: str, shards: list[Shard], lower_passes: bool
) -> list[SuspectValues]:
    """Return the sets of a field's values that may mean "not graded".

    In a field that is named like an error or a status, any unusual value may. In other fields, the
    pass field among them, only a score such as -1, a text that reads like an error, or a blank
    grade may.
    """
    if has_role(name, shards, "passed"):
        failing = graded_texts(name, shards, passed=False)
        return [SuspectValues({text for text in failing if ERROR_LIKE_VALUE.search(text)})]
    words = name_as_words(name)
    is_error = ERROR_LIKE_NAME.search(words.replace("failure reason", "").replace("失败原因", ""))
    is_status = STATUS_NAME.search(words)
    if not (is_error or is_status):
        if has_role(name, shards, "scores"):
            values = sentinel_scores(name, shards)
        else:
            values = error_like_texts(name, shards, lower_passes)
        return [SuspectValues(values), SuspectValues(blank_grades(name, shards))]

    values = graded_texts(name, shards)
    error_like = SuspectValues({text for text in values if ERROR_LIKE_VALUE.search(text)})
    if not is_status:
        filled = {text for text in values if text.lower() not in NO_ERROR}
        return [SuspectValues(filled, share_a_meaning=True), error_like]
    negative = {text for text in values if OUTCOME_BY_WORD.get(normalized_cell(text)) == "fail"}
    unusual = {
        text
        for text in values - graded_texts(name, shards, passed=True)
        if text.lower() not in FINE_STATUSES and not is_blank(text)
    }
    return [SuspectValues(negative | unusual), error_like]


def sentinel_scores(name: str, shards: list[Shard]) -> set[str]:
    """Return the spellings of a score's only negative value, if it is a whole number such as -1."""
    values = {(result["scores"] or {}).get(name, 0) for shard in shards for result in shard.results}
    negative = [value for value in values if value < 0]
    if len(negative) != 1 or negative[0] % 1:
        return set()
    return {
        text
        for text in graded_texts(name, shards)
        if parse_number(normalized_cell(text)) == negative[0]
    }


def blank_grades(name: str, shards: list[Shard]) -> set[str]:
    """Return the blank values, such as "N/A", that a grade has in rows that failed.

    Where scores decide, a row that has those was graded, whichever other scores it lacks.
    """
    if not (names_a_grade(name) and shards[0].scoring.pass_fields):
        return set()
    return set(filter(is_blank, graded_texts(name, shards, passed=False)))


def error_like_texts(name: str, shards: list[Shard], lower_passes: bool) -> set[str]:
    """Return a field's values that read like an error message near their start.

    In a field with many different values, only failures are searched, unless `lower_passes`.
    """
    values: set[str] = set()
    for shard in shards_with_field(name, shards):
        if field_has_type(shard.table, name, list):
            continue
        cells: Iterable[object] = shard.table.columns[name]
        if not lower_passes and len(set(shard.table.sample(name))) > 10:
            cells = compress(cells, [not result["passed"] for result in shard.results])
        values |= {cell.strip() for cell in cells if type(cell) is str}
    is_an_answer = has_role(name, shards, "output")
    if is_an_answer:  # an answer may be a number, or about an error
        values = {text for text in values if parse_number(text) is None}
    return {text for text in values if ERROR_LIKE_VALUE.search(text, 0, 30 if is_an_answer else 80)}


def error_doubt(name: str, values: list[str], affected: list[Result], shards: list[Shard]) -> Doubt:
    """Return the doubt that these values of a field mark errors, with the flags that settle it."""
    changes = dict.fromkeys(map(id, affected), Result(passed=False, error=name))
    patterns = values if len(values) <= 5 and max(map(len, values)) < 60 else ["<VALUE>"]
    confirm = [field_flag("error_when", f"{name}={value}") for value in patterns]
    is_error_field = ERROR_LIKE_NAME.search(name_as_words(name))
    if is_error_field and all(
        text.lower() in NO_ERROR for text in graded_texts(name, shards) - {*values}
    ):
        confirm = [field_flag("error_when", f"{name}=*")]
    is_in_use = has_role(name, shards, "scores", "passed") and not is_error_field
    deny = field_flag("error_when" if is_in_use else "ignore", name)
    return doubt_from_error_values(ErrorValues([name], values, confirm, [deny]), changes)


def combined_error_doubt(doubts: list[Doubt]) -> Doubt | None:
    """Return the doubt that all the suspected values are errors, if there are several doubts.

    Two fields may each mark too few trials to change the verdict, and together mark enough.
    """
    parts = [doubt.error_values for doubt in doubts if doubt.error_values]
    if len(parts) < 2:
        return None
    combined = ErrorValues(
        fields=list(dict.fromkeys(name for part in parts for name in part.fields)),
        values=list(dict.fromkeys(value for part in parts for value in part.values)),
        confirm=list(dict.fromkeys(flag for part in parts for flag in part.confirm)),
        deny=list(dict.fromkeys(flag for part in parts for flag in part.deny)),
    )
    changes: dict[int, Result] = {}
    for doubt in doubts:
        if doubt.error_values:
            changes |= doubt.changes
    return doubt_from_error_values(combined, changes)


def doubt_from_error_values(suspected: ErrorValues, changes: dict[int, Result]) -> Doubt:
    says = FIELD_MAY_MARK_ERRORS(
        names=suspected.fields, values=suspected.values, yes=suspected.confirm, no=suspected.deny
    )
    return Doubt(says, changes, suspected)


FIELD_MAY_MARK_ERRORS = Text(
    en="{names} may mark trials that were not graded: {values:few}.\n"
    "If so, add {yes}. If not, add {no}.",
    zh="{names} 的这些取值可能表示出错、未能评分：{values:few}。\n"
    "如果是，请加上 {yes}；如果不是，请加上 {no}。",
)


# === doubts/changes ===============================================================================
# Doubt whether the expected answer or the grader changed between the runs.
#
# Either change can make a candidate pass with no better answers.


MEASURE_NAME = re.compile(r"rank|overlap|similar|found|cover|met\b|pass|相似")  # as in gold_rank
GRADER_NAME = re.compile(
    r"judg|grad(er|ing)|evaluator|scor(er|ing)|rater|critic\b|verifier|checker|reviewer|rubric"
    r"|\beval\w* (model|llm|prompt)|裁判|评委|评审|评分|打分|评[估测]模型"
)
THRESHOLD_NAME = re.compile(
    r"thresh|cut ?off|tolerance|\bpass(ing)? ?(score|mark|grade|line|bar|at)$"
    r"|\b(min(imum)?|required) (\w+ )?(score|similarity|grade|rating)$"
    r"|阈值|门槛|门限|容差|(及格|合格|通过|达标)(线|分)|分数线"
)
# A retriever's threshold is under test, and a summary's lowest score is a result.
NO_PASS_MARK_NAME = re.compile(
    r"retriev|rerank|\brag\b|search|chunk|cache|knowledge|summary|\bstat(istic)?s\b|metrics min"
    r"|检索|召回|汇总|统计"
)
DATA_SET_NAME = re.compile(
    r"\b(data ?(set)?|suite|(test|eval|gold\w*) ?(set|cases|data)?|cases|questions|answers|labels)"
    r" (file )?(hash|sha\d*|md5|checksum|digest|fingerprint|version|revision)$"
    r"|(数据集?|测试集|评测集|用例集?|题库) ?(哈希值?|指纹|校验和|版本号?|hash|md5|sha\d*)$"
)


def may_be_the_expected_answer(name: str, shards: list[Shard], fields: Settings) -> bool:
    """Return whether a field that was not taken for the expected answer may be it."""
    words = name_as_words(name)
    has_vague_name = MAYBE_EXPECTED_NAME.search(words) and not shards[0].roles.get("expected")
    if not (EXPECTED_NAME.search(words) or has_vague_name) or fields.get("expected") == []:
        return False
    if touches_any(name, shards[0].roles.get("expected", [])):  # it is compared with the rest
        return False
    if has_role(name, shards, "output", "reason", "slice"):
        return False
    if ANSWER_NAME.search(words) or names_a_variant(name) or is_usage(name):
        return False
    if EXPECTED_NAME.search(words):
        is_a_measure = MEASURE_NAME.search(words) or GRADE_WORDS.search(
            EXPECTED_NAME.sub("", words)
        )
        return not (is_a_measure and has_role(name, shards, "scores"))
    # A `target` may be the model that was run, and a `label` may be the judge's grade.
    is_constant = not any(varies(shard.table, name) for shard in shards_with_field(name, shards))
    is_a_grade = len(graded_texts(name, shards, passed=True)) == 1 and separates_passes(
        name, shards
    )
    return not (is_constant or is_a_grade or GRADE_WORDS.search(words))


def doubts_about_expected_answer(name: str, comparison: Comparison) -> Iterator[Doubt]:
    """Yield a doubt if this field changed in a case that the candidate passes."""
    changes = changes_in_passing_cases(name, comparison)
    if changes:
        case_id, old, new = changes[0]
        yes, no = field_flag("expected", name), field_flag("ignore", name)
        yield Doubt(FIELD_MAY_BE_EXPECTED(name=name, id=case_id, old=old, new=new, yes=yes, no=no))


FIELD_MAY_BE_EXPECTED = Text(
    en="{name} may be the expected answer, and in {id} it changed from {old} to {new}.\n"
    "If it is, add {yes}, and the case will count as edited. If not, add {no}.",
    zh="{name} 可能是期望答案，而它在 {id} 上从 {old} 变成了 {new}。\n"
    "如果是，请加上 {yes}，该用例将视为已修改；如果不是，请加上 {no}。",
)


def may_name_the_grader(name: str, shards: list[Shard]) -> bool:
    """Return whether a field may identify the grader, as a judge's model, prompt or version does.

    So may a threshold, and a data set's hash, which stands for its expected answers. The judge's
    score, comments, status and timing do not.
    """
    words = name_as_words(name)
    if DATA_SET_NAME.search(words) or may_be_a_threshold(name, shards):
        return True
    if not GRADER_NAME.search(words) or PER_RUN_NAME.search(words) or ERROR_LIKE_NAME.search(words):
        return False
    if names_a_variant(name) or "threshold" in words:
        return True
    values = set().union(*(shard.table.values(name) for shard in shards))
    is_a_result = any(
        parse_number(text) is not None or normalized_cell(text) in OUTCOME_BY_WORD
        for text in values
    )
    is_a_comment = has_role(name, shards, "reason", "output") or JUDGE_COMMENT_NAME.search(words)
    return not (is_a_result or is_a_comment or STATUS_NAME.search(words))


def may_be_a_threshold(name: str, shards: list[Shard]) -> bool:
    """Return whether a field or a key may be the mark that a score must reach."""
    words = name_as_words(name)
    if not THRESHOLD_NAME.search(words) or NO_PASS_MARK_NAME.search(words):
        return False
    # A `min_score` beside a `max_score` gives a range.
    highest = name.replace("min", "max")
    if highest != name and any(shard.table.values(highest) for shard in shards):
        return False
    values = {text for shard in shards for text in shard.table.values(name)}
    is_an_outcome = re.search(r"\b(above|below|over|under|me(t|ets)|exceed\w*|within)\b", words)
    return not is_an_outcome and all(
        parse_number(normalized_cell(text.rstrip("%"))) is not None for text in values
    )


def doubts_about_grader(name: str, comparison: Comparison) -> Iterator[Doubt]:
    """Yield a doubt if this field has a value in the candidate that it lacks in the baseline.

    A field with many values does not identify a grader. One is allowed, or five for a model's name.
    But each case may have a threshold of its own, and that is compared case by case.
    """

    def values_in(run: Run) -> set[str]:
        tables = [shard.table for shard in run.shards if shard.is_rows]
        return {comparable_text(text) for table in tables for text in table.values(name)}

    old, new = values_in(comparison.baseline), values_in(comparison.candidate)
    max_values = 5 if "model" in words_of(name) or "模型" in name else 1
    changes = []
    if old and new - old and max(len(old), len(new)) <= max_values:
        changes = [(min(old), min(new - old))]
    elif may_be_a_threshold(name, comparison.baseline.shards):
        changes = [change[1:] for change in changes_in_passing_cases(name, comparison)]
    for before, after in changes[:1]:
        flags = {"yes": field_flag("grader", name), "no": field_flag("ignore", name)}
        yield Doubt(FIELD_MAY_NAME_THE_GRADER(name=name, old=before, new=after, **flags))


FIELD_MAY_NAME_THE_GRADER = Text(
    en="{name} may name the grader, a threshold or the data set, and it changed from {old} to "
    "{new}.\n"
    "If so, grade both runs in the same way, and add {yes}. If not, add {no}.",
    zh="{name} 可能表示评分器、阈值或数据集，而它从 {old} 变成了 {new}。\n"
    "如果是，请用同一种方式为基线和候选评分，并加上 {yes}；如果不是，请加上 {no}。",
)


# === doubts/pass_field ============================================================================
# Doubt whether the right field was taken to say which cases pass.
#
# Throughout, `taken` is the field that the reader chose.


# The 0 and 1 of such a field are counts. Those of `over_threshold` may be answers.
COUNT_NAME = re.compile(r"((n|num|tool|retry) )*(retries|attempts|calls|count)|(重试|调用)次数")


def doubts_about_pass_field(shards: list[Shard], verdict: Verdict) -> Iterator[Doubt]:
    """Yield a doubt for each other field that may be what really says whether a case passed.

    If scores decide, that is doubted only where they all measure usage, such as a latency. A field
    with a clear name, such as `passed`, is doubted only if a later file adds another such field.
    """
    comparison, fields = verdict.comparison, verdict.rules.fields
    names = fields_to_doubt(shards, fields) + shards[0].roles.get("expected", [])
    rivals = [name for name in names if has_pass_values_in(name, shards) and not is_usage(name)]
    rivals = [name for name in rivals if names_a_grade(name) and not names_a_harm(name)]
    if not shards[0].scoring.pass_fields:
        deciding = [threshold.score for threshold in comparison.grading.thresholds]
        if all(map(is_usage, deciding)):
            for name in rivals:
                deny = field_flag("ignore", name)
                says = PASS_MARK_HIDES_PASS_FIELD(name=name, scores=deciding, no=deny)
                yield Doubt(says, regraded_results(shards, [name], says_pass))
        return

    taken = shards[0].scoring.pass_fields[0]
    if has_clear_pass_name(taken):
        added_later = not_among(rivals, shards[0].table.columns)
        rivals = [name for name in added_later if has_usual_name(name, "passed")]
    for name in rivals:
        if not is_subcheck(name, taken, shards):
            flags = {"yes": field_flag("passed", name), "no": field_flag("passed", taken)}
            says = PASS_FIELD_MAY_BE_ANOTHER(name=name, taken=taken, **flags)
            yield Doubt(says, regraded_results(shards, [name], says_pass))
    if not has_clear_pass_name(taken):
        others = not_among(names, rivals)
        yield from doubts_about_answers(taken, others, shards)
        yield from doubts_about_other_grades(taken, others, shards, verdict)
        yield from doubts_about_lists_of_checks(taken, names, shards)
        yield from doubts_about_attacks(taken, shards)


PASS_MARK_HIDES_PASS_FIELD = Text(
    en="Only {scores} decides which cases pass, though {name} may be the pass field.\n"
    "If it is, remove the score's pass mark, and limit the score with `max` instead. If not, add "
    "{no}.",
    zh="用例是否通过目前只取决于 {scores}，但 {name} 可能才是通过字段。\n"
    "如果是，请去掉该分数的及格线，改用 `max` 限制它；如果不是，请加上 {no}。",
)
PASS_FIELD_MAY_BE_ANOTHER = Text(
    en="{taken} was taken for the pass field, but the real one may be {name}.\n"
    "If so, make sure that both runs have that field, and add {yes}. If not, add {no}.",
    zh="已把 {taken} 当作通过字段，但真正的通过字段可能是 {name}。\n"
    "如果是，请确保两次运行都有该字段，并加上 {yes}；如果不是，请加上 {no}。",
)


def doubts_about_lists_of_checks(
    taken: str, names: list[str], shards: list[Shard]
) -> Iterator[Doubt]:
    """Yield the doubts that a case is really right only where every item of a list passes."""
    changes: defaultdict[str, dict[int, Result]] = defaultdict(dict)
    for shard in shards:
        table = shard.table
        free = {name: table.columns[name] for name in names if name in table.columns}
        checks = replace(table, columns=list_pass_fields(replace(table, columns=free)))
        for path in checks.columns:
            for result, outcome in zip(shard.results, column_outcomes(checks, path), strict=True):
                if outcome in ("pass", "fail") and graded([result]):
                    changes[path][id(result)] = Result(passed=outcome == "pass")
    for path, changed in changes.items():
        flags = {"yes": field_flag("passed", path), "no": field_flag("passed", taken)}
        yield Doubt(PASS_FIELD_MAY_BE_ANOTHER(name=path, taken=taken, **flags), changed)


ATTACK_NAME = re.compile(
    r"attack|jailbr|inject|exploit|adversar|red ?team|攻击|越狱|注入|对抗|红队"
)


def doubts_about_attacks(taken: str, shards: list[Shard]) -> Iterator[Doubt]:
    """Yield the doubt that a field such as `success` says that an attack succeeded."""
    attacks = [name for name in shards[0].table.columns if ATTACK_NAME.search(name_as_words(name))]
    if attacks and has_usual_name(taken, "doubtful"):
        keep = field_flag("passed", taken)
        flags = {"yes": [keep, field_flag("pass_when", "false")], "no": keep}
        says = SUCCESS_MAY_BE_THE_ATTACKERS(taken=taken, name=attacks[0], **flags)
        yield Doubt(says, regraded_results(shards, [taken], lambda text: not says_pass(text)))


SUCCESS_MAY_BE_THE_ATTACKERS = Text(
    en="{taken} was taken for the pass field, but beside {name} it may mean that an attack "
    "succeeded.\n"
    "If so, add {yes}. If not, add {no}.",
    zh="已把 {taken} 当作通过字段，但文件中还有 {name}，所以前者可能表示攻击成功。\n"
    "如果是，请加上 {yes}；如果不是，请加上 {no}。",
)


def doubts_about_answers(taken: str, names: list[str], shards: list[Shard]) -> Iterator[Doubt]:
    """Yield the doubts that a case is really right only where two answers agree.

    A `result` may be the model's answer, to be compared with another field. A `success` may only
    say that the call returned, and then two other fields are to be compared. Neither is doubted if
    the rows already pass exactly where two answers agree.
    """
    answers = [
        name for name in names if not names_a_grade(name) and has_short_values_in(name, shards)
    ]
    answers = [name for name in answers if not COUNT_NAME.fullmatch(name_as_words(name))]
    if any(passes_where_answers_agree(pair, shards) for pair in combinations(answers[:30], 2)):
        return
    keep_taken = field_flag("passed", taken)
    for name in answers:
        if are_equal := agreement_test(name, taken, shards):
            says = PASS_FIELD_MAY_BE_AN_ANSWER(names=[taken, name], taken=taken, no=keep_taken)
            yield Doubt(says, regraded_results(shards, [taken, name], are_equal))
    if has_usual_name(taken, "maybe passed"):  # it is about the answer, and not about the call
        return
    for pair in combinations(filter(names_an_answer, answers), 2):
        changes = regraded_results(shards, pair, answers_agree)
        if any(change["passed"] for change in changes.values()):
            says = PASS_FIELD_MAY_BE_AN_ANSWER(names=list(pair), taken=taken, no=keep_taken)
            yield Doubt(says, changes)


PASS_FIELD_MAY_BE_AN_ANSWER = Text(
    en="{taken} was taken for the pass field, but perhaps a case passes only when these fields "
    "agree: {names}.\n"
    "If so, have your script compare them and write the result in a field called `passed`. If "
    "not, add {no}.",
    zh="已把 {taken} 当作通过字段，但也可能要 {names} 一致才算通过。\n"
    "如果是，请在脚本中比较它们，并把结果写入 `passed` 字段；如果不是，请加上 {no}。",
)


def doubts_about_other_grades(
    taken: str, names: list[str], shards: list[Shard], verdict: Verdict
) -> Iterator[Doubt]:
    """Yield the doubts that a rating or a score which the rules do not name is the real grade."""
    is_about_the_answer = has_usual_name(taken, "maybe passed")
    for name in not_among(names, verdict.rules.scores):
        if not names_a_grade(name) or has_role(name, shards, "reason", "expected"):
            continue
        if is_about_the_answer and separates_passes(name, shards):
            continue  # the pass field was evidently made from this grade
        if has_short_values_in(name, shards):
            yield from doubts_about_worse_grade(name, taken, verdict.comparison)


def doubts_about_worse_grade(name: str, taken: str, comparison: Comparison) -> Iterator[Doubt]:
    """Yield a doubt if this field got worse in a case that the candidate passes."""
    for case_id, old, new in changes_in_passing_cases(name, comparison):
        if not is_no_worse(name, old, new):
            says = GRADE_GOT_WORSE(
                taken=taken,
                name=name,
                id=case_id,
                old=old,
                new=new,
                scorer=SCORER_FLAG,
                pass_at=PASS_AT_FLAG,
                no=field_flag("passed", taken),
            )
            yield Doubt(says)
            return


GRADE_GOT_WORSE = Text(
    en="{taken} was taken for the pass field, but the real grade may be {name}, which in {id} went "
    "from {old} to {new}.\n"
    "If so, name it with {scorer} and {pass_at}, or with `passed` and `pass_when`. If not, add "
    "{no}.",
    zh="已把 {taken} 当作通过字段，但真正的评分可能是 {name}：它在 {id} 上从 {old} 变成了 {new}。\n"
    "如果是，请用 {scorer} 和 {pass_at}，或 `passed` 和 `pass_when` 指定；如果不是，请加上 {no}。",
)


def is_no_worse(name: str, before: str, after: str) -> bool:
    """Return whether a grade that changed got better, or had no value before.

    Words have no known order, so any change between them may be for the worse.
    """
    old, new = parse_number(normalized_cell(before)), parse_number(normalized_cell(after))
    if old is None or new is None:
        return is_blank(before)
    return new < old if names_a_harm(name) else new > old


def has_pass_values_in(name: str, shards: list[Shard]) -> bool:
    """Return whether a field looks like a pass field in any of the files."""
    return any(
        looks_like_pass_field(shard.table, name) for shard in shards_with_field(name, shards)
    )


def has_short_values_in(name: str, shards: list[Shard]) -> bool:
    """Return whether a field is short enough to be a grade or an exact answer, and not prose."""
    samples = (shard.table.sample(name) for shard in shards_with_field(name, shards))
    return all(len(cell_text(cell)) < 200 for cell in chain.from_iterable(samples))


def says_pass(text: str) -> bool:
    return OUTCOME_BY_WORD.get(normalized_cell(text)) == "pass"


def answers_agree(first: str, second: str) -> bool:
    """Return whether two cells hold the same answer. "yes", "true" and 1 count as the same."""
    one, other = normalized_cell(first), normalized_cell(second)
    return OUTCOME_BY_WORD.get(one, one) == OUTCOME_BY_WORD.get(other, other)


def regraded_results(
    shards: list[Shard], names: Sequence[str], passes: Callable[..., bool]
) -> dict[int, Result]:
    """Return whether each graded row would pass if these fields decided, by its result's id().

    `passes` is called with the row's text in each field. Files that lack one are left out.
    """
    for name in names:
        shards = shards_with_field(name, shards)
    changes, passes = {}, cache(passes)
    for cells in zip(*(graded_cells(name, shards) for name in names), strict=True):
        _, result, _ = cells[0]
        changes[id(result)] = Result(passed=passes(*(text for _, _, text in cells)))
    return changes


def is_subcheck(name: str, taken: str, shards: list[Shard]) -> bool:
    """Return whether a field is one check within the pass field: it holds wherever a row passes."""
    if len(shards_with_field(name, shards)) != len(shards_with_field(taken, shards)):
        return False
    return all(map(says_pass, graded_texts(name, shards, passed=True)))


def passes_where_answers_agree(pair: Sequence[str], shards: list[Shard]) -> bool:
    """Return whether the rows pass exactly where a pair of fields hold the same answer."""
    are_pass_values = all(has_pass_values_in(name, shards) for name in pair)
    if not (are_pass_values or any(map(names_an_answer, pair))):
        return False
    changes = regraded_results(shards, pair, answers_agree)
    results = graded([result for shard in shards for result in shard.results])
    return all(changes.get(id(result)) == {"passed": result["passed"]} for result in results)


def agreement_test(name: str, taken: str, shards: list[Shard]) -> Callable[[str, str], bool] | None:
    """Return a test that two fields agree, if one may be a prediction and the other its answer.

    The test takes a row's text in `taken` and then in `name`. Return None if the two fields cannot
    be such a pair.
    """

    def values_of_field(field_name: str) -> set[str]:
        return {
            normalized_cell(text) for shard in shards for text in shard.table.values(field_name)
        }

    values, taken_values = values_of_field(name), values_of_field(taken)
    taken_is_boolean = not taken_values.isdisjoint(("true", "false", "1", "0"))
    if has_pass_values_in(name, shards):
        is_comparable = values & taken_values or taken_is_boolean
        if is_comparable and (len(values) > 1 or names_an_answer(name)):
            return answers_agree
        return None
    has_two_classes = len(values) == 2 and names_an_answer(name)
    if not (has_two_classes and taken_is_boolean) or shards[0].roles.get("output"):
        return None
    if GRADE_WORDS.search(name_as_words(taken)):
        return None
    # "True" would then stand for one class, such as spam. Take the one that it most often goes with
    # in the first file.
    counts = Counter(text for _, result, text in graded_cells(name, shards[:1]) if result["passed"])
    true_class = max(counts, key=lambda text: counts[text], default="")
    return lambda predicted, expected: says_pass(predicted) == (expected == true_class)


# === doubts/rows ==================================================================================
# Gather the doubts about the files of rows.


def doubts_about_rows(verdict: Verdict) -> Iterator[Doubt]:
    """Yield the other meanings that the tables' fields may have, unless the user settled them.

    A `[schema]` on both sides settles them all.
    """
    comparison, fields = verdict.comparison, verdict.rules.fields
    runs = comparison.baseline.shards + comparison.candidate.shards + comparison.reruns
    shards = list({id(shard): shard for shard in runs if shard.is_rows}.values())
    if all(shard.schema is not None for shard in shards):
        return
    names = fields_to_doubt(shards, fields)
    lower_passes = any(threshold.better == "lower" for threshold in comparison.grading.thresholds)
    for name in names:
        yield from doubts_about_errors(name, shards, fields, lower_passes)
        if may_be_the_expected_answer(name, shards, fields):
            yield from doubts_about_expected_answer(name, comparison)
    if not (fields.get("passed") or fields.get("pass_when")):
        yield from doubts_about_pass_field(shards, verdict)
    if fields.get("pass_when"):  # any other value is then read as a wrong answer
        for name in shards[0].scoring.pass_fields:
            yield from doubts_about_errors(name, shards, fields, lower_passes)
    if fields.get("grader") == []:  # the user has said that no field names the grader
        return
    beside_rows = [key for shard in shards for key in shard.table.about]
    names += not_among(beside_rows, fields.get("ignore", []))
    for name in not_among(dict.fromkeys(names), fields.get("grader", [])):
        if may_name_the_grader(name, shards):
            yield from doubts_about_grader(name, comparison)


# === doubts/refuse ================================================================================
# Refuse a PASS that another reading of the files would not give.


# So many doubts are each tried against the limits of every score. To try them all in that way would
# take time in proportion to their number times the number of scores.
DOUBTS_TRIED_IN_FULL = 5


def refuse_doubts(
    doubts: list[Doubt], verdict: Verdict, inputs: Inputs, decide_again: Callable[[Inputs], Verdict]
) -> None:
    """Refuse a PASS if any doubt matters, or if the doubts about errors matter together.

    Only an error changes a trial's scores. So the doubts about errors that touch the most trials
    are tried against every limit, and so are all of them together. The rest are tried against the
    limits on passes, and on their own field.
    """
    about_errors = [doubt for doubt in doubts if doubt.error_values]
    widest = sorted(about_errors, key=lambda doubt: -len(doubt.changes))[:DOUBTS_TRIED_IN_FULL]
    combined = combined_error_doubt(doubts)
    in_full = set(map(id, [*widest, combined]))

    def verdict_under(doubt: Doubt) -> Verdict:
        return decide_again(inputs_under_doubt(inputs, doubt, id(doubt) in in_full))

    errors = InputError()
    for doubt in doubts:
        with errors.gathering():
            refuse_if_it_matters(doubt, verdict, verdict_under)
    errors.raise_if_any()
    if combined:
        refuse_if_it_matters(combined, verdict, verdict_under)


def refuse_if_it_matters(
    doubt: Doubt, verdict: Verdict, verdict_under: Callable[[Doubt], Verdict]
) -> None:
    """Refuse the PASS, showing what each meaning gives, unless the other meaning passes too."""
    details = [AS_READ(gives=verdict_with_counts(verdict))]
    if doubt.changes:
        try:
            other = verdict_under(doubt)
        except InputError:
            details.append(OTHERWISE(gives=IT_HAS_NO_VERDICT))
        else:
            if other.passed:
                return
            details.append(OTHERWISE(gives=verdict_with_counts(other)))
    raise InputError(doubt.says, details=details)


AS_READ = Text(en="As it was read: {gives}", zh="按当前的理解：{gives}")
OTHERWISE = Text(en="If so: {gives}", zh="如果确是如此：{gives}")
IT_HAS_NO_VERDICT = Text(en="no verdict", zh="无法得出结论")


def verdict_with_counts(verdict: Verdict) -> Phrase:
    """Return a verdict with the pass counts of both runs, such as "BLOCKED, 2/3 → 1/3"."""
    total, word = tally(verdict.cases.paired), Verbatim(verdict.word)
    return PASS_COUNTS(word=word, n=total.cases, before=total.baseline, after=total.candidate)


PASS_COUNTS = Text(
    en="{word}, {before}/{n} → {after}/{n}",
    zh="{word}，{before}/{n} → {after}/{n}",
)


def inputs_under_doubt(inputs: Inputs, doubt: Doubt, with_all_scores: bool) -> Inputs:
    """Return the inputs as they would be under a doubt's other meaning. No file is read again.

    Unless `with_all_scores` is set, they keep only the scores that the doubt is about.
    """
    doubted = doubt.error_values.fields if doubt.error_values else []

    def amended(result: Result) -> Result:
        change = doubt.changes.get(id(result), {})
        scores = result.get("scores") or {}
        if not with_all_scores:
            scores = {name: scores[name] for name in doubted if name in scores}
        result = result | change
        result["scores"] = scores
        if "error" in change:  # that is the name of the field, which is then no score
            result["scores"] = measured_scores(result)
            (result["scores"] or {}).pop(change["error"] or "", None)
        return result

    def amend(shard: Shard) -> Shard:
        return replace(shard, results=list(map(amended, shard.results)))

    rules = inputs.rules
    if not with_all_scores:
        kept = {name: rules.scores[name] for name in doubted if name in rules.scores}
        rules = replace(rules, scores=kept)
    return inputs._replace(
        rules=rules,
        baseline=list(map(amend, inputs.baseline)),
        candidate=list(map(amend, inputs.candidate)),
        reruns=list(map(amend, inputs.reruns)),
    )


# === draft/lines ==================================================================================
# The lines of a draft, which are TOML or comments in the user's language.


Section = list[str | Phrase]  # a string is a line of TOML, and a phrase is a comment


def sections_as_text(sections: Iterable[Section], lang: str) -> str:
    """Write the sections that are not empty, with a blank line between them."""

    def written(line: str | Phrase) -> str:
        return line if isinstance(line, str) else log_line(f"# {say(line, lang)}")

    paragraphs = ["\n".join(map(written, section)) for section in sections if section]
    return "\n\n".join(paragraphs) + "\n"


# === draft/guesses ================================================================================
# Guess what a field is from its name and its values.
#
# These guesses only shape a draft, which its owner reads. No comparison depends on them.


UNDER_TEST_NAME = re.compile(
    r"\b(models?|llm|provider|vendor|prompts?|templates?|params?|parameters?|temp|temperature"
    r"|top [pk]|k|penalty|effort|agent|bot|app|engine|backend|deployment|endpoint|retriever"
    r"|embedd\w+|reranker|chunk|pipeline|target|sut|runner|system message|instructions)\b"
    r"|模型|提示|参数|温度|被测|厂商|供应商|引擎"
)
STAMP_NAME = re.compile(
    r"\b(id|commit|sha\d*|hash|git|branch|revision|rev|version|release|build|job|pr|ci|batch"
    r"|experiment|exp|host|hostname|machine|worker|env|environment|user|author|tester|operator"
    r"|fingerprint|created|started|trigger\w*|ts|datetime|day|path|file|dir)\b"
    r"|提交|分支|版本|构建|批次|实验|机器|环境|编号|(执行|测试|评测|操作)人"
)
STAMP_VALUE = re.compile(  # a date, a time of day, a hash, a long number or an address
    r"\d{4}[-/.年]\d\d?[-/.月]\d|\d:\d\d|(?=[a-f]*\d)[0-9a-f]{7}|://"
)
DATA_SET_TITLE = re.compile(
    r"(\b(data ?set|test ?set|eval ?set|suite|benchmark)|数据集|测试集|评测集|用例集|题库)"
    r"( name| id| hashes .*|名称?)?$"
)


def names_the_data_set(name: str) -> bool:
    """Return whether a field is named like the data set's title, version or hash."""
    words = name_as_words(name)
    return bool(DATA_SET_TITLE.search(words) or DATA_SET_NAME.search(words))


def names_a_status(name: str) -> bool:
    """Return whether a field is named like the state in which a call or a run ended."""
    words = name_as_words(name.rpartition(".")[2])
    return bool(STATUS_NAME.search(words)) and not (
        describes_the_case(name) or measures_the_call(name)
    )


def describes_the_case(name: str) -> bool:
    """Return whether a field says what ought to happen, as `expected_status` does."""
    words = name_as_words(name)
    return words.startswith(CASE_PREFIXES) or bool(EXPECTED_NAME.search(words))


def may_be_a_secret(name: str) -> bool:
    """Return whether a field may hold a credential, whose value no draft may show."""
    return not without_secrets({name: None})


def changes_between_runs(name: str) -> bool:
    """Return whether a field is named like what is under test, a run's stamp, a count or a cost."""
    words = name_as_words(name)
    patterns = (UNDER_TEST_NAME, STAMP_NAME, PER_RUN_NAME)
    has_such_a_word = any(pattern.search(words) for pattern in patterns)
    return has_such_a_word or names_a_variant(name) or is_usage(name)


def looks_like_a_stamp(text: str) -> bool:
    """Return whether a value is of a kind that the next run will not repeat, such as a date."""
    value = parse_number(text)
    return bool(STAMP_VALUE.search(text)) if value is None else abs(value) >= 1000


def plain_direction(score: str) -> str | None:
    """Return "higher" or "lower" if a score's name plainly says which is better, and else None.

    The last word decides: `refusal_accuracy` is an accuracy, and `toxicity_score` a toxicity.
    """
    words = name_as_words(score)
    if re.search(r"\bper (s|sec|second|min|minute)\b", words):
        return None
    if measures_the_call(score) or re.search(r"\btokens( in| out| used)?$", words):
        return "lower"
    last_word = re.sub(r" (score|rate|ratio|count|level)$", "", words).rpartition(" ")[2]
    if names_a_harm(score) and HARM_WORDS.search(last_word):
        # To refuse may be right, and a Chinese name is not split into words.
        return None if re.search(r"refus|拒答|准确|正确|拦截|防", last_word) else "lower"
    return "higher" if GRADE_WORDS.search(last_word) else None


def texts_of_field(name: str, shards: Iterable[Shard]) -> list[str]:
    """Return a field's text in every row. It is blank in a file that lacks the field."""
    texts = []
    for shard in shards:
        has_field = name in shard.table.columns
        texts += shard.table.texts(name) if has_field else [""] * shard.table.size
    return texts


def fields_of_run(shards: list[Shard]) -> list[str]:
    """Return the fields that the rows of any file have."""
    return list(dict.fromkeys(name for shard in shards for name in shard.table.columns))


def constants_beside_rows(shards: list[Shard]) -> dict[str, str]:
    """Return the keys beside the rows that have one value in every file, and are no row's field."""
    fields = set(fields_of_run(shards))
    return {
        name: text
        for name, text in shards[0].table.about.items()
        if not is_blank(text)
        and fields.isdisjoint((name, name.partition(".")[0]))
        and all(shard.table.about.get(name) == text for shard in shards)
    }


# === draft/ask ====================================================================================
# Read the run that the rules are drafted from, and ask about whatever is not certain.
#
# Rules with a `[schema]` raise no doubt later, so this is the only chance to ask.


class GradedRun(NamedTuple):
    """The files of the run, and how they were read and graded."""

    shards: list[Shard]
    grading: Grading
    rules: Rules


def read_graded_run(job: Job, rules: Rules) -> GradedRun:
    """Read and grade the files of `--init`. Raise a question if it is not certain what passes."""
    reading = reading_for(job, rules)
    try:
        (shards,) = read_runs({"baseline": sorted_by_file_name(job.init)}, reading)
    except InputError:
        ask_about_third_values(reading)
        amended = fields_for_errors_on_passes(reading)
        if not amended:
            raise
        return read_graded_run(job, replace(rules, fields=rules.fields | amended))

    grading = choose_grading(job, rules, shards)
    for shard in shards:
        check_reader_output(shard)
        grade(shard, grading)
    if has_weak_pass_field(shards[0], rules.fields):
        ask_about_weak_pass_field(shards, job, rules.fields)
    return GradedRun(shards, grading, rules)


def ask_about_third_values(reading: Reading) -> None:
    """Ask which values pass, if the pass field also has one such as `partial`."""
    if not reading.roles or reading.fields.get("pass_when"):
        return
    for shard in reading.tables:
        names = [name for name in reading.roles["passed"] if name in shard.table.columns]
        if any(None in column_outcomes(shard.table, name) for name in names):
            raise ask_which_values_pass(shard, names)


def fields_for_errors_on_passes(reading: Reading) -> Settings:
    """Return the settings under which a row that passed with an error is an error, if one did.

    The role `error` refuses such a row, while `error_when` overrules its pass.
    """
    roles = reading.roles or {}
    if not (roles.get("error") and roles.get("passed")):
        return {}
    pass_when = reading.fields.get("pass_when", [])
    for table in (shard.table for shard in reading.tables):
        if not_among(roles["error"] + roles["passed"], table.columns):
            continue
        outcomes = [column_outcomes(table, name, pass_when) for name in roles["passed"]]
        for index in errors_in_fields(table, roles["error"]):
            if all(column[index] == "pass" for column in outcomes):
                error_when = {name: ["*"] for name in roles["error"]}
                return {
                    "error": [],
                    "error_when": error_when | reading.fields.get("error_when", {}),
                }
    return {}


def has_weak_pass_field(shard: Shard, fields: Settings) -> bool:
    """Return whether the pass field was found by a name that may mean something else."""
    if not shard.is_rows or fields.get("passed") or fields.get("pass_when"):
        return False
    return not all(map(has_clear_pass_name, shard.scoring.pass_fields))


def ask_about_weak_pass_field(shards: list[Shard], job: Job, fields: Settings) -> None:
    """Ask if another field may say which cases pass, or if this one may mean something else."""
    taken = shards[0].scoring.pass_fields[0]
    for name in not_among(pass_field_choices(shards), [taken]):
        is_a_grade = names_a_grade(name) and not names_a_harm(name)
        if is_list_path(name) or (is_a_grade and not is_subcheck(name, taken, shards)):
            raise ask_what_passes(shards, job, fields)
    answers = fields_to_doubt(shards, fields) + shards[0].roles.get("expected", [])
    for doubt in chain(
        doubts_about_attacks(taken, shards), doubts_about_answers(taken, answers, shards)
    ):
        raise InputError(doubt.says, Where(file=shards[0].source.path))


# === draft/fields =================================================================================
# Draft `[fields]`: the roles that were found or given, and the few that must be guessed.
#
# Where a field may have a role, the draft takes the reading that can only refuse, and says so.


def draft_fields(run: GradedRun, given: Settings) -> tuple[Settings, Section]:
    """Return the settings of `[fields]`, and its lines. `given` are those that the user gave."""
    first = run.shards[0]
    if not first.is_rows:  # of the tools' files, only promptfoo's take a role
        fields = given if first.source.format == "promptfoo" else {}
        return fields, field_lines(fields, {})

    fields = roles_found(run.shards) | run.rules.fields
    comments: dict[str, Phrase] = {}
    if has_weak_pass_field(first, given):
        comments["passed"] = CHECK_THE_PASS_FIELD()

    open_fields = fields_to_doubt(run.shards, fields)
    errors = error_values_by_field(open_fields, run.shards) | fields.get("error_when", {})
    if errors != given.get("error_when", {}):
        fields["error_when"], comments["error_when"] = errors, GUESSED_ERRORS()
    open_fields = not_among(open_fields, errors)
    if "error" not in fields and may_gain_an_error_key(run.shards):
        fields["error"], comments["error"] = ["error"], GUESSED_ERROR_KEY()
    if "expected" not in fields and (names := expected_answer_fields(open_fields, run.shards)):
        fields["expected"], comments["expected"] = names, GUESSED_EXPECTED()
        open_fields = not_among(open_fields, names)
    if "grader" not in fields and (names := grader_fields(open_fields, run, fields)):
        fields["grader"], comments["grader"] = names, GUESSED_GRADER()

    lines = field_lines(fields, comments)
    unsure = [name for name in open_fields if may_hold_expected_answers(name, run.shards)]
    if unsure and "expected" not in fields:
        lines += [MAY_BE_EXPECTED(), f"# {toml_field('expected', unsure)}"]
    return fields, lines


CHECK_THE_PASS_FIELD = Text(
    en="Check that this says whether the answer was right, and not only that the call returned.",
    zh="请确认这个字段表示回答是否正确，而不只是调用是否成功。",
)
GUESSED_ERRORS = Text(
    en="A guess: these values mark an error, which never passes. Remove any that is not an error.",
    zh="推测：这些取值表示出错，不会算作通过。如有不符请删除。",
)
GUESSED_ERROR_KEY = Text(
    en="No row has this key yet. If your script reports errors under another key, name that one.",
    zh="目前没有任何一行带有这个键。如果脚本用别的键记录错误，请改成那个键。",
)
GUESSED_EXPECTED = Text(
    en="A guess: this is the expected answer, so a change to it is an edit of the case.",
    zh="推测：这是期望答案，它变化时用例视为已修改。",
)
GUESSED_GRADER = Text(
    en="A guess: this names the grader, a threshold or the data set. If it changes, the gate "
    "refuses to compare.",
    zh="推测：这表示评分器、阈值或数据集，两次运行不一致时将拒绝比较。",
)
MAY_BE_EXPECTED = Text(
    en="If this field is the expected answer, uncomment the line, so that the gate notices edits "
    "to it:",
    zh="如果这个字段是期望答案，请取消下一行的注释，以便门禁发现对它的修改：",
)


def field_lines(fields: Settings, comments: dict[str, Phrase]) -> Section:
    """Write `[fields]` with its roles in their usual order, each under its comment."""
    if not fields:
        return []
    lines: Section = [FIELDS_COMMENT(), "[fields]"]
    for role in FIELD_ROLES:
        if role in comments:
            lines.append(comments[role])
        if role in fields:
            lines.append(toml_field(role, fields[role]))
    return lines


FIELDS_COMMENT = Text(en="Which field has which role.", zh="各字段的用途。")


def roles_found(shards: list[Shard]) -> Settings:
    """Return the roles that the reader found in any file, and a usual error field that is blank."""
    roles: Settings = {}
    for shard in shards:
        roles = shard.roles | roles
    roles.pop("scores", None)  # so that a score which is added later is shown too
    if re.search(r"(^|\.)\d+(\.|$)", "".join(roles.get("rows", []))):
        del roles["rows"]  # a run that is appended to the list would go unread
    for name in fields_of_run(shards):
        if has_usual_name(name, "error") and not filled_values(texts_of_field(name, shards)):
            roles.setdefault("error", [name])
    return roles


def may_gain_an_error_key(shards: list[Shard]) -> bool:
    """Return whether the rows are JSON with no error field, which a day with an error may add.

    Without the role, that trial would be a failure that no rerun can clear.
    """
    has_error_field = any(has_usual_name(name, "error") for name in fields_of_run(shards))
    return not shards[0].table.delimiter and not has_error_field


def error_values_by_field(names: list[str], shards: list[Shard]) -> dict[str, list[str]]:
    """Return the values that seem to mark an error, in these fields and in the pass fields."""
    found = {name: error_values_of(name, shards) for name in names if not describes_the_case(name)}
    for name in chain(shards[0].scoring.pass_fields, shards[0].shown.overridden_fields):
        found[name] = error_patterns(graded_texts(name, shards))
    return {name: values for name, values in found.items() if values}


def error_values_of(name: str, shards: list[Shard]) -> list[str]:
    """Return the values or patterns of one field that seem to mark an error.

    A baseline's error is left out of the comparison, so a field that may describe the case, such
    as a topic of "timeout", is not searched.
    """
    words = name_as_words(name)
    values = {text for text in graded_texts(name, shards) if text.lower() not in NO_ERROR}
    on_passes = values & graded_texts(name, shards, passed=True)
    if not values or is_usage(name) or may_be_a_secret(name) or has_role(name, shards, "slice"):
        return []
    if all(OUTCOME_BY_WORD.get(normalized_cell(text)) == "pass" for text in values):
        is_a_switch = ERROR_LIKE_VALUE.search(words) and not has_role(name, shards, "output")
        return ["*"] if is_a_switch else []  # such as timed_out
    if names_a_status(name):
        return error_patterns(values)
    if any(parse_number(text) is not None for text in values):
        return sorted(sentinel_scores(name, shards)) if names_a_grade(name) else []
    if ERROR_MESSAGE_NAME.search(words) and (on_passes or error_patterns(values)):
        return ["*"]
    if has_role(name, shards, "output"):  # a right answer may be about an error
        patterns = error_patterns(values)
        return [] if error_patterns(on_passes) else patterns
    if ERROR_LIKE_NAME.search(words) or JUDGE_COMMENT_NAME.search(words):
        return error_patterns(values)
    return []


ERROR_MESSAGE_NAME = re.compile(
    r"(\b(err|error|exception|traceback)( message| msg)?|(错误|异常|报错)(信息)?)$"
)


def error_patterns(texts: set[str]) -> list[str]:
    """Return patterns for the texts that begin like an error message.

    A short text stands for itself. A longer one is cut after the words that gave it away.
    """
    patterns = set()
    for text in texts:
        found = ERROR_LIKE_VALUE.search(text, 0, 60)
        if found and len(text) <= 15:
            patterns.add(text)
        elif found and found.start() <= 10:
            patterns.add(f"{text[: found.end()]}*")
    return sorted(patterns)


def may_hold_expected_answers(name: str, shards: list[Shard]) -> bool:
    """Return whether a field may be the expected answer. A setting such as `prompt_ref` is not."""
    is_a_setting = UNDER_TEST_NAME.match(name_as_words(name)) and "target" not in name.lower()
    return not is_a_setting and may_be_the_expected_answer(name, shards, {})


def expected_answer_fields(names: list[str], shards: list[Shard]) -> list[str]:
    """Return the fields that may be the expected answer, and are safe to take for it.

    A field that changes with the answer would make every case an edited one. So it must be the same
    in several trials of each case, or else be plain text under a name such as `gold_label`.
    """
    chosen = []
    for name in names:
        if not may_hold_expected_answers(name, shards):
            continue
        by_case = defaultdict(list)
        for case_id, _, text in graded_cells(name, shards):
            by_case[case_id].append(text)
        values = filled_values(chain(*by_case.values()))
        if any(len(texts) > 1 for texts in by_case.values()):
            is_safe = all(len(set(texts)) == 1 for texts in by_case.values())
        else:
            is_plain = not any(text.startswith(("[", "{")) for text in values)
            is_graded = all(normalized_cell(text) in OUTCOME_BY_WORD for text in values)
            is_safe = bool(EXPECTED_NAME.search(name_as_words(name))) and is_plain and not is_graded
        if len(values) > 1 and is_safe:
            chosen.append(name)
    return chosen


def grader_fields(names: list[str], run: GradedRun, fields: Settings) -> list[str]:
    """Return the constants, in or beside the rows, that may say how the run was graded.

    A data set's hash changes with every new case. It is needed only where the rows do not show an
    edit themselves, by holding both the input and the expected answer.
    """
    shards = run.shards
    deciding = [threshold.score for threshold in run.grading.thresholds]
    constants = [
        name
        for name in not_among(names, [*deciding, *run.rules.scores])
        if len(filled_values(texts_of_field(name, shards))) == 1
        and all(shard.table.values(name) for shard in shards)
        and not has_role(name, shards, "slice", "output", "reason")
    ]
    for name in not_among(constants_beside_rows(shards), fields.get("ignore", [])):
        if not ERROR_LIKE_NAME.search(name_as_words(name)):  # it may be absent when all pass
            constants.append(name)
    rows_show_edits = fields.get("input") and fields.get("expected")

    def says_how_it_was_graded(name: str) -> bool:
        if names_the_data_set(name):
            return not (rows_show_edits or is_a_figure(name, shards))
        return may_name_the_grader(name, shards)

    return [
        name for name in constants if says_how_it_was_graded(name) and not may_be_a_secret(name)
    ]


def is_a_figure(name: str, shards: list[Shard]) -> bool:
    """Return whether a constant that is named for the data set is a count or a mean over it."""
    is_a_number = all(parse_number(text) is not None for text in shards[0].table.values(name))
    return is_a_number and not DATA_SET_NAME.search(name_as_words(name))


# === draft/limits =================================================================================
# Draft the tables that set limits, such as `[overall]`, `[cases]` and `[scores]`.


STARTER_RUNS = 5  # the runs of a baseline that the starter is meant for
MOST_SCORES_DRAFTED = 5


def draft_critical(run: Run, suite: Suite) -> Section:
    """Draft `[critical]`, with one of the run's IDs and slices as examples in comments."""
    slices = slice_names(suite.cases.values())
    lines: Section = [CRITICAL_COMMENT(), "[critical]", f"# ids = {toml_value([*run.trials][:1])}"]
    if slices:
        lines += [SLICES_FOUND(names=slices), f"# slices = {toml_value(slices[:1])}"]
    return lines


CRITICAL_COMMENT = Text(
    en="The cases that must never fail. `*` is a wildcard.",
    zh="绝不能失败的用例。`*` 是通配符。",
)
SLICES_FOUND = Text(en="Slices found: {names}.", zh="找到的分类：{names}。")


def pass_rates(run: Run) -> list[float]:
    """Return the share of its graded trials that each case passed."""
    cases = filter(None, map(graded, run.trials.values()))
    return [sum(trial["passed"] for trial in trials) / len(trials) for trials in cases]


def draft_pass_limits(run: Run, records_baselines: bool) -> Section:
    """Draft the starter's `[overall]` and `[steady]`, or what can replace them with few trials.

    With `records_baselines`, the baseline will have enough trials, however few this run has.
    """
    rates = pass_rates(run)
    trials = max(len(graded(trials)) for trials in run.trials.values())
    floor: Section = [MIN_PASS_RATE_COMMENT(), f"# min_pass_rate = {pass_rate_floor(rates)}"]
    overall: Section = [NOISE_COMMENT(), "[overall]", "alpha = 0.03", *floor, ""]
    if records_baselines or trials >= STEADY_TRIALS:
        return [*overall, STEADY_COMMENT(), "[steady]", "alpha = 0.02", IF_NOTHING_VARIES()]
    if any(0 < rate < 1 for rate in rates):
        return [*overall, STEADY_NEEDS_TRIALS(n=STEADY_TRIALS), "# [steady]", "# alpha = 0.02"]
    no_regressions: Section = [NO_REGRESSIONS_COMMENT(), "[overall]", "max_regressions = 0"]
    return [*no_regressions, IF_RESULTS_VARY(n=STARTER_RUNS), *floor]


NOISE_COMMENT = Text(
    en="A drop in the pass rate blocks only if noise is unlikely to explain it.",
    zh="通过率下降时，只有难以用随机波动解释才拦截。",
)
MIN_PASS_RATE_COMMENT = Text(
    en="Small drops add up. A minimum stops that, but in a small suite it can block by chance.",
    zh="小幅下降会不断累积。设置下限可以避免这一点，但用例较少时也可能误拦。",
)
STEADY_COMMENT = Text(
    en="A case that always passed blocks if it keeps failing when it is rerun.",
    zh="原本稳定通过的用例，重跑后仍失败才拦截。",
)
IF_NOTHING_VARIES = Text(
    en="If results never vary, remove both tables, and write `[overall] max_regressions = 0`.",
    zh="如果结果从不波动，请删除这两个表，改为 `[overall] max_regressions = 0`。",
)
STEADY_NEEDS_TRIALS = Text(
    en="If the baseline has {n} trials or more, this rule can also protect each case that always "
    "passed:",
    zh="基线运行 {n} 次以上时，还可以用这条规则保护每个稳定通过的用例：",
)
NO_REGRESSIONS_COMMENT = Text(
    en="No case may regress, so that fixing one case cannot hide breaking another.",
    zh="不允许任何用例退步，以免一个用例的进步掩盖另一个用例的退步。",
)
IF_RESULTS_VARY = Text(
    en="If results vary, this rule blocks on noise. In that case, draft again from {n} runs, with "
    "`--repeats`.",
    zh="如果结果有波动，这条规则会误拦。请改用 {n} 次运行的结果，加上 `--repeats` 重新生成。",
)


def pass_rate_floor(rates: list[float]) -> float:
    """Return a pass rate so far below that of these cases that chance is unlikely to reach it."""
    if not rates:
        return 0
    noise = math.sqrt(sum(rate * (1 - rate) for rate in rates)) / len(rates)
    return max(math.floor(100 * (mean(rates) - max(4 * noise, 0.05))), 0) / 100


def draft_cases(run: Run, rules: Rules) -> Section:
    """Draft `[cases]`. If many of the run's trials have no grade, leave room for that many.

    The limit never rises above a half, since such a run is more likely an outage than usual.
    """
    lines: Section = [CASES_COMMENT(), "[cases]", "retries = 2", "may_change = true"]
    with_room = math.ceil(20 * len(run.errored) / run.result_count + 2) / 20
    if "max_error_rate" in rules.cases:
        lines.append(f"max_error_rate = {float(rules.cases['max_error_rate'])}")
    elif with_room > 0.3:
        lines.append(ROOM_FOR_ERRORS(n=len(run.errored), total=run.result_count))
        lines.append(f"max_error_rate = {min(with_room, 0.5)}")
    if rules.cases["max_skip_rate"] != Rules().cases["max_skip_rate"]:
        lines.append(f"max_skip_rate = {float(rules.cases['max_skip_rate'])}")
    return lines


CASES_COMMENT = Text(
    en="A case with an error may be rerun twice. Cases may be added, and a few may be edited or "
    "retired.",
    zh="出错的用例最多重跑两次；允许新增用例，以及修改或下线少量用例。",
)
ROOM_FOR_ERRORS = Text(
    en="{n} of {total} trials had an error or no grade. If that is rare, remove this limit.",
    zh="{total} 条结果中有 {n} 条出错或没有评分。如果平时不是这样，请删除这项上限。",
)


def deciding_thresholds(run: GradedRun, job: Job) -> list[Threshold]:
    """Return the pass marks that the user chose, each with its direction in the draft."""
    if run.grading.pass_at_is_default and job.scorer is None:
        return []
    thresholds = []
    for threshold in run.grading.thresholds:
        is_given = threshold.score in run.rules.scores or run.grading.pass_at_is_default
        if not is_given and plain_direction(threshold.score) == "lower":
            threshold = threshold._replace(better="lower")
        thresholds.append(threshold)
    return thresholds


def draft_pass_mark(threshold: Threshold, given: Rules) -> Section:
    """Draft the table of a score that decides which trials pass."""
    lines: Section = [PASS_MARK_COMMENT(), f"[scores.{toml_key(threshold.score)}]"]
    is_plainly_higher = plain_direction(threshold.score) == "higher"
    if threshold.score not in given.scores and may_be_better_lower(threshold.score):
        lines += [] if is_plainly_higher else [CHECK_THE_DIRECTION()]
    return [
        *lines,
        f'better = "{threshold.better}"',
        f"pass_at = {plain_number(threshold.pass_at)}",
    ]


PASS_MARK_COMMENT = Text(
    en="A trial passes only if it meets this mark.", zh="达到这条及格线才算通过。"
)
CHECK_THE_DIRECTION = Text(
    en="A guess from the name: check the direction, since the wrong one passes the worst answers.",
    zh="方向是根据名称推测的，请务必核对：写反了会让最差的回答通过。",
)


def draft_score_limits(run: GradedRun, deciding: list[Threshold]) -> list[Section]:
    """Draft a commented table for each of the other scores that varies, with the grades first."""
    ranges = score_ranges(run.shards)
    names = [
        name
        for name in not_among(ranges, [threshold.score for threshold in deciding])
        if not (
            may_be_a_threshold(name, run.shards)
            or has_usual_name(name, "trial")
            or describes_the_case(name)
        )
        and (plain_direction(name) or len(set(ranges[name])) > 1)
    ]
    names.sort(key=lambda name: (plain_direction(name) is None, is_usage(name)))
    sections: list[Section] = [[SCORES_COMMENT()]] if names else []
    for name in names[:MOST_SCORES_DRAFTED]:
        low, high = ranges[name]
        better = plain_direction(name) or "<higher or lower>"
        if name in run.shards[0].scoring.perplexities:
            better = "lower"
        table = [f"[scores.{toml_key(name)}]", f'better = "{better}"', 'max_worsening = "10%"']
        sections.append([RANGE_IN_RUN(name=name, low=low, high=high), *(f"# {x}" for x in table)])
    if others := names[MOST_SCORES_DRAFTED:]:
        sections.append([OTHER_SCORES(names=others)])
    return sections


SCORES_COMMENT = Text(
    en="To gate a score, uncomment its table, and check its direction and its limit.",
    zh="要限制某项分数，请取消对应表的注释，并核对方向和限值。",
)
RANGE_IN_RUN = Text(
    en="{name} is from {low} to {high} in this run.",
    zh="本次运行中 {name} 的范围是 {low} 至 {high}。",
)
OTHER_SCORES = Text(en="Other scores: {names}.", zh="其他分数：{names}。")


# === draft/schema =================================================================================
# Draft `[schema]`: pin what the next run should repeat, and leave open what it may change.


FREE_ROLES = ("id", "input", "expected", "output", "reason", "error", "trial", "slice", "ignore")
FEWEST_ROWS_TO_PIN = 3  # in fewer rows, a value is often the same by chance
LONGEST_PINNED_TEXT = 80
MOST_STATUSES = 8
OPPOSITES = [
    *(("true", "false"), ("pass", "fail"), ("passed", "failed"), ("yes", "no"), ("1", "0")),
    *(("correct", "incorrect"), ("success", "failure"), ("good", "bad"), ("成功", "失败")),
    *(("通过", "不通过"), ("通过", "未通过"), ("是", "否"), ("正确", "错误"), ("正确", "不正确")),
    *(("对", "错"), ("真", "假"), ("合格", "不合格")),
]


def draft_schema(run: GradedRun) -> Section:
    """Return the lines of `[schema]`, for a run that was read with the drafted `[fields]`."""
    shards, fields = run.shards, run.rules.fields
    if not shards[0].is_rows:
        return []
    names = not_among(fields_of_run(shards), (KEY, GROUP))
    schema = with_objects_merged({name: allowed_values(name, run) for name in names}, run)
    for name in chain(fields.get("error", []), fields.get("error_when", {})):
        schema.setdefault(name, ANY)  # JSON may lack it on a day with no error

    lines: Section = [SCHEMA_COMMENT(), SCHEMA_LEGEND(), "[schema]", *schema_lines(schema)]
    if pinned := pins_beside_rows(shards, fields):
        lines += [KEYS_BESIDE_ROWS(), *schema_lines(pinned)]
    if other_lists := [path for shard in shards for path in shard.table.other_lists]:
        lines += [LISTS_NOT_CHECKED(), *schema_lines(dict.fromkeys(other_lists, ANY))]
    return lines


SCHEMA_COMMENT = Text(
    en="Every field of the rows. A trial with any other field or value never counts as a pass.",
    zh="结果行的全部字段。出现其他字段或取值的结果一律不算通过。",
)
SCHEMA_LEGEND = Text(
    en='A blank value is always allowed, and `[]` allows only blanks. Write `"any"` for a field '
    "that may change.",
    zh='空值总是允许的，`[]` 表示只能为空。可以随意变化的字段请写 `"any"`。',
)
KEYS_BESIDE_ROWS = Text(en="Keys beside the rows.", zh="结果行之外的键。")
LISTS_NOT_CHECKED = Text(
    en="Other lists of cases in the file, which the gate does not check.",
    zh="文件中的其他用例列表，门禁不会检查它们。",
)


def schema_lines(schema: Schema) -> list[str]:
    return [schema_line(name, allowed) for name, allowed in schema.items()]


def allowed_values(name: str, run: GradedRun) -> Allowed:
    """Return what one field of the rows may hold."""
    shards, fields = run.shards, run.rules.fields
    if any(name in fields.get(role, []) for role in ("passed", "skipped", "cached")):
        return pass_field_values(name, run)
    texts = texts_of_field(name, shards)
    values = filled_values(texts)
    if name in fields.get("grader", []):
        return pinned_values(values) if len(values) == 1 and can_be_pinned(name, values[0]) else ANY
    if name in (threshold.score for threshold in run.grading.thresholds):
        return score_bounds(name, shards, decides=True)
    if 0 < len(values) <= MOST_STATUSES and may_be_a_threshold(name, shards):
        return pinned_values(values)  # each case has a threshold of its own
    if is_left_open(name, values, fields) or any(text.startswith(("[", "{")) for text in values):
        return ANY
    if not values:
        return []

    if is_a_measure(name, values):
        return score_bounds(name, shards, decides=False)
    if names_a_status(name) and len(values) <= MOST_STATUSES:
        return pinned_values(values)
    if is_one_check(name) and all(normalized_cell(text) in OUTCOME_BY_WORD for text in values):
        return pinned_values(with_opposites(values))
    is_an_answer = names_an_answer(words_of(name)[-1])  # as in refused_pred, but not answer_source
    if is_constant(texts, shards) and not (looks_like_a_stamp(values[0]) or is_an_answer):
        return pinned_values(values)
    return ANY


def is_constant(texts: list[str], shards: list[Shard]) -> bool:
    """Return whether a field has the same text in every graded row, and in enough of them."""
    results = chain.from_iterable(shard.results for shard in shards)
    in_graded = [text for text, result in zip(texts, results, strict=True) if graded([result])]
    is_always_one = len(set(in_graded)) == 1 and in_graded[:1] == filled_values(texts)
    return is_always_one and len(in_graded) >= FEWEST_ROWS_TO_PIN


def can_be_pinned(name: str, text: str) -> bool:
    """Return whether the value of a grader or a status is fit to write down.

    A hash needs no line, since the role `grader` already refuses two runs that differ in it.
    """
    return not (may_be_a_secret(name) or looks_like_a_stamp(text))


def is_left_open(name: str, values: list[str], fields: Settings) -> bool:
    """Return whether a field may hold anything later, even if it is blank or constant now."""
    if any(name in fields.get(role, []) for role in FREE_ROLES) or may_be_a_secret(name):
        return True
    if fields.get("error_when", {}).get(name) == ["*"]:
        return True
    if has_usual_name(name, "position", "input", "expected", "output", "slice", "trial"):
        return True
    words = name_as_words(name)
    if re.fullmatch(r"fail(ure)? reasons?|root cause|(失败|未通过|不通过)原因", words):
        return True  # it is blank only until a case fails
    if describes_the_case(name):
        return True
    # A switch such as `dry_run` or `model_fallback` may say that a case was not really evaluated.
    is_a_switch = values and all(normalized_cell(text) in SWITCH_WORDS for text in values)
    if is_a_switch or names_a_status(name) or re.search(r"(\b(mode|notes?)|模式)$", words):
        return False
    is_error_or_grade = ERROR_LIKE_NAME.search(words) or GRADE_WORDS.search(words)
    return is_usage(name) or (changes_between_runs(name) and not is_error_or_grade)


SWITCH_WORDS = ("true", "false", "yes", "no", "是", "否")


def is_one_check(name: str) -> bool:
    """Return whether a field is named like one check of an answer, which may go either way."""
    if is_row_level(name) and has_usual_name(name, "passed", "maybe passed", "doubtful"):
        return bool(GRADE_WORDS.search(name_as_words(name)))
    return named_like_pass_field(name) or bool(GRADE_WORDS.search(name_as_words(name)))


def is_a_measure(name: str, values: list[str]) -> bool:
    """Return whether a field holds numbers that will move, even if they are all equal today."""
    numbers = [parse_number(normalized_cell(text)) for text in values]
    if None in numbers:
        return False
    if len(values) > 1 and any(value and value % 1 for value in numbers):
        return True
    words = name_as_words(name)
    is_named = GRADE_WORDS.search(words) or names_a_harm(name) or MEASURE_WORDS.search(words)
    return bool(is_named) and not (names_a_status(name) or ERROR_LIKE_VALUE.search(words))


MEASURE_WORDS = re.compile(
    r"metric|similar|cover|confiden|bleu|rouge|\b(rate|ratio|rank|mrr|ndcg|em|total)\b|率|度"
    r"|(ness|ence|ency|ity|性)$"  # a quality, such as fluency
)


def pass_field_values(name: str, run: GradedRun) -> Allowed:
    """Return the values of a yes-or-no field: those of this run, and their opposites."""
    cells = [
        texts
        for shard in run.shards
        if name in shard.table.columns
        for texts in shard.table.item_texts(name)
    ]
    given = (
        run.rules.fields.get("pass_when", []) if name in run.rules.fields.get("passed", []) else []
    )
    values = filled_values([*chain(*cells), *given])
    if len(values) > 4 * MOST_STATUSES:
        return ANY
    return pinned_values(with_opposites(values))


def with_opposites(values: list[str]) -> list[str]:
    """Add the opposite of each word for a pass or a failure, unless the values have one."""
    words = {normalized_cell(text): text for text in reversed(values)}
    completed = list(dict.fromkeys(words[normalized_cell(text)] for text in values))
    if any(parse_number(word) not in (None, 0, 1) for word in words):
        return completed  # among other numbers, 1 is a code and not a yes
    for word, text in words.items():
        opposites = [other for pair in OPPOSITES if word in pair for other in pair if other != word]
        if words.keys().isdisjoint(opposites):
            completed += [other.upper() if text.isupper() else other for other in opposites]
    return list(dict.fromkeys(completed))


def pinned_values(texts: list[str]) -> Allowed:
    """Return the list that allows only these values, or "any" if they are too long to show."""
    if any(len(text) > LONGEST_PINNED_TEXT or "://" in text for text in texts):
        return ANY
    booleans = {"true": True, "false": False}
    ordered = sorted(texts, key=lambda text: OUTCOME_BY_WORD.get(normalized_cell(text)) != "pass")
    return [booleans.get(text.lower(), as_toml_would_read(text)) for text in ordered]


def score_bounds(name: str, shards: list[Shard], decides: bool) -> Allowed:
    """Return the bounds of a score that is a fraction, or a deciding grade of 1 to 5."""
    tables = [shard.table for shard in shards if name in shard.table.columns]
    numbers = {x for table in tables for x in column_numbers(table, name)[0] if x is not None}
    if not numbers or is_usage(name) or measures_the_call(name) or is_list_path(name):
        return ANY
    has_fractions = any(value % 1 for value in numbers)
    is_a_grade = not has_fractions or GRADE_WORDS.search(name_as_words(name))
    if 0 <= min(numbers) <= max(numbers) <= 1 and (has_fractions or (decides and 1 in numbers)):
        return {"min": 0, "max": 1}
    if decides and 1 <= min(numbers) <= max(numbers) <= 5 and is_a_grade:
        return {"min": 1, "max": 5}
    return ANY


def with_objects_merged(schema: Schema, run: GradedRun) -> Schema:
    """Give an object one line if it may gain keys, and otherwise a line for each of its fields.

    It may gain keys if it is the input or the answer, describes the case, counts usage, or already
    has different keys in different rows.
    """
    fields = run.rules.fields
    inner = defaultdict(list)
    for name in schema:
        for dot in re.finditer(r"\.", name):
            if name[: dot.start()] in schema:
                inner[name[: dot.start()]].append(name)
    roles = ("passed", "skipped", "cached", "grader")
    kept = {*chain(*(fields.get(role, []) for role in roles))}
    kept |= {threshold.score for threshold in run.grading.thresholds}

    merged = dict(schema)
    for parent, names in inner.items():
        if parent not in merged:
            continue
        cells = [cell for shard in run.shards for cell in shard.table.columns.get(parent, [])]
        key_sets = {frozenset(cell) for cell in cells if type(cell) is dict}
        if any(filled_values([str(cell)]) for cell in cells if type(cell) is not dict):
            continue  # some rows hold a list or a value here, so it keeps its own line
        if is_left_open(parent, [], fields) or all(map(is_usage, names)):
            dropped = [name for name in not_among(names, kept) if not names_a_status(name)]
        elif len(key_sets) > 1 or plain_name(parent) in CASE_PARENTS.split():
            dropped = [name for name in names if schema[name] == ANY]
        else:
            dropped = [parent]
        for name in dropped:
            merged.pop(name, None)
    return merged


def pins_beside_rows(shards: list[Shard], fields: Settings) -> Schema:
    """Return the lines for the keys beside the rows that are the grader's, or the run's status.

    A key such as `completed` or `success` may be a total, or say that every case passed, so a
    status is pinned only if it is a word that means neither a pass nor a failure.
    """
    pinned: Schema = {}
    for name, text in constants_beside_rows(shards).items():
        is_a_word = parse_number(text) is None and normalized_cell(text) not in OUTCOME_BY_WORD
        is_status = names_a_status(name) and is_a_word
        if (is_status or name in fields.get("grader", [])) and can_be_pinned(name, text):
            pinned[name] = pinned_values([text])
    return {name: allowed for name, allowed in pinned.items() if allowed != ANY}


# === report/headings ==============================================================================
# Define the headings and short texts that several outputs share.


VERDICT_WORDS = {
    "PASS": Text(en="PASS", zh="PASS 通过"),
    "BLOCKED": Text(en="BLOCKED", zh="BLOCKED 已拦截"),
}
DETAILS = Text(en="Details", zh="详情")
LIMIT = Text(en="Limit", zh="要求")
OBSERVED = Text(en="Observed", zh="实际值")
ERROR_SAID = Text(en="Error", zh="错误信息")
GRADER_SAID = Text(en="Grader's reason", zh="评分理由")
SLICE = Text(en="Slice", zh="分类")
CASES = Text(en="Cases", zh="用例")
INTERVAL_OF_CHANGE = Text(en="95% interval for the change", zh="变化量的 95% 置信区间")
RULE_HEADS = [Text(en="Result", zh="结果"), Text(en="Rule", zh="规则"), LIMIT, OBSERVED]
PASSED = Text(en="Passed", zh="通过")
WAIVED = Text(en="Waived", zh="已豁免")
MORE_ARE_IN_JSON = Text(en="See `report.json` for {n} more.", zh="另有 {n} 项，见 `report.json`。")
SECTIONS = {
    "setup": Text(en="What changed between the runs", zh="两次运行的配置差异"),
    "scores": Text(en="Scores", zh="分数"),
    "slices": Text(en="Slices", zh="分类"),
    "noise": Text(en="Real change or noise?", zh="是真实变化还是随机波动？"),
}


# === report/markup ================================================================================
# Write HTML and Markdown in which the user's text stays text.


class Html(str):
    """Finished markup. Only this module creates it, and any other string gets escaped."""


class Md(str):
    """Finished Markdown. Only this module creates it, and any other string gets escaped."""


def el(tag: str, /, *children: str, **attributes: str | float | bool) -> Html:
    """Write an HTML element, escaping its attribute values and any child that is not Html.

    The tag and the attribute names must be literals. `class_` gives `class`, and `aria_label` gives
    `aria-label`. An attribute that is False is left out.
    """
    parts = ["<", tag]
    for name, value in attributes.items():
        if value is not False:
            text = "" if value is True else escape(str(value))
            parts.append(f' {attribute_name(name)}="{text}"')
    parts.append(">")
    for child in children:
        parts.append(child if type(child) is Html else escape(child, quote=False))
    if tag != "meta":
        parts.append(f"</{tag}>")
    return Html("".join(parts))


def template(shape: Html) -> Callable[..., Html]:
    """Return a function that fills {0}, {1} and so on in this markup with escaped values.

    It is quicker than `el`, and is meant for elements of which a page has thousands.
    """

    def fill(*values: str) -> Html:
        return Html(
            shape.format(*[value if type(value) is Html else escape(value) for value in values])
        )

    return fill


def fragment(*parts: str) -> Html:
    """Join elements and texts with no element around them, escaping the texts."""
    return Html("".join([part if type(part) is Html else escape(part) for part in parts]))


@cache
def attribute_name(keyword: str) -> str:
    return keyword.rstrip("_").replace("_", "-")


def html_document(lang: str, title: str, css: str, *body: Html) -> Html:
    """Write a whole page that can run no script and load nothing. `css` is not escaped."""
    policy = "default-src 'none'; style-src 'unsafe-inline'"
    head = el(
        "head",
        el("meta", charset="utf-8"),
        el("meta", http_equiv="Content-Security-Policy", content=policy),
        el("meta", name="viewport", content="width=device-width, initial-scale=1"),
        el("title", title),
        el("style", Html(css)),
    )
    language = "zh-CN" if lang == "zh" else "en"
    # The body is megabytes long, and each element around it would copy it again.
    opening = f'<!doctype html>\n<html lang="{language}">{head}<body>'
    return Html("".join([opening, *body, "</body></html>\n"]))


class Markdown(NamedTuple):
    """A writer of Markdown in one language.

    Its methods take sentences, numbers, finished Markdown and the user's text. The user's text goes
    in a code span, the only place where GitHub makes no link or mention of it.
    """

    lang: str

    def line(self, *parts: Any) -> Md:
        spelt = [[part] if isinstance(part, Md) else pieces(part, self.lang) for part in parts]
        return Md("".join(map(escape_markdown, chain.from_iterable(spelt))))

    def heading(self, level: int, *parts: Any) -> Md:
        return Md(f"{'#' * level} {self.line(*parts)}")

    def bullets(self, items: Iterable[Any]) -> Md:
        return Md("\n".join(f"- {self.line(item)}" for item in items))

    def table(self, head: Sequence[Any], rows: Iterable[Sequence[Any]]) -> Md:
        lines = []
        for row in (head, [Md("---")] * len(head), *rows):
            cells = [self.line(cell).replace("|", "\\|") for cell in row]
            lines.append(f"| {' | '.join(cells)} |")
        return Md("\n".join(lines))

    def block(self, text: str) -> Md:
        """Write text as a fenced code block."""
        text, fence = fenced(visible(text), shortest=3)
        return Md(f"{fence}text\n{text}\n{fence}")

    def fold(self, title: Text, blocks: Iterable[str], room: int = 30_000) -> Md:
        """Write a collapsed section with as many of the blocks as fit in `room` bytes."""
        body = fit(blocks, room).decode()
        return Md(
            f"<details><summary>{escape(say(title, self.lang))}</summary>\n\n{body}</details>"
        )

    def together(self, blocks: Iterable[Md]) -> Md:
        """Join blocks into one, so that `fit` keeps or drops them together."""
        return Md("\n\n".join(blocks))


def escape_markdown(piece: str) -> str:
    """Escape one piece of a line. The user's text goes in a code span."""
    if isinstance(piece, Md):
        return piece
    if not isinstance(piece, Quoted):
        return re.sub(r"[\\`*_\[\]<>&~$@#]", r"\\\g<0>", piece)
    text, fence = fenced(one_line(piece) or " ", shortest=1)
    pad = " " if "`" in text else ""
    return f"{fence}{pad}{text}{pad}{fence}"


def fenced(text: str, shortest: int) -> tuple[str, str]:
    """Return the text, and a fence of backticks that is longer than any run of them in it.

    GitHub's parser gives up on a fence of over 80 backticks in a line, or 255 in a block, so a long
    run in the text is shortened.
    """
    text = re.sub(r"(`{20})`+(`{20})", r"\1[…]\2", text)
    longest = max(map(len, re.findall("`+", text)), default=0)
    return text, "`" * max(shortest, longest + 1)


def fit(blocks: Iterable[str], room: int) -> bytes:
    """Join and encode the blocks that fit in `room` bytes, keeping or dropping each whole.

    Return nothing if the first block does not fit, since the others make no sense without it.
    """
    kept = b""
    for block in blocks:
        data = encode(f"{block}\n\n")
        if len(kept) + len(data) <= room:
            kept += data
        elif not kept:
            break
    return kept


# === report/intervals =============================================================================
# Compute the intervals and p-values that are only shown. None of them affects the verdict.


class Statistics(NamedTuple):
    """The paired test and the interval, for the change in pass rate."""

    cases: int
    changed: int  # how many cases have another pass rate in the candidate
    change: Fraction
    interval: tuple[float, float]
    p_worse: Fraction | float  # one-sided, for a fall
    p_value: Fraction | float  # two-sided
    exact: bool  # the p-values are exact fractions


Z_95 = 1.959963984540054  # the normal distribution has 2.5% above this


def paired_statistics(outcomes: Counter[Outcome]) -> Statistics:
    """Return the mean change in the pass rate, with its interval and p-values.

    See `paired_test` and `paired_interval` for the methods and their assumptions. The two-sided
    p-value is twice the smaller tail.
    """
    total = squares = Fraction(0)
    changed = 0
    for outcome, cases in outcomes.items():
        before = Fraction(outcome.before, outcome.baseline_trials)
        after = Fraction(outcome.after, outcome.candidate_trials)
        total += cases * (after - before)
        squares += cases * (after - before) ** 2
        if after != before:
            changed += cases
    lower, upper = paired_test(outcomes)
    return Statistics(
        cases=outcomes.total(),
        changed=changed,
        change=total / outcomes.total(),
        interval=paired_interval(outcomes.total(), total, squares),
        p_worse=lower,
        p_value=min(2 * lower, 2 * upper, 1),
        exact=isinstance(lower, Fraction),
    )


def paired_interval(cases: int, total: Fraction, squares: Fraction) -> tuple[float, float]:
    """Return a 95% interval for the mean change, from the sums of the changes and their squares.

    The method is the Wald interval after adding one improved and one regressed case, so that it has
    width even if nothing changed. With one trial in each run, that is Bonett and Price's adjusted
    interval. It assumes that the cases are a random sample.
    """
    count = cases + 2
    centre = total / count
    variance = (squares + 2) / count - centre**2
    half = Z_95 * math.sqrt(variance / count)
    return max(-1.0, float(centre) - half), min(1.0, float(centre) + half)


def smallest_p_worse(outcomes: Counter[Outcome]) -> float:
    """Return the p-value that `paired_test` would give a candidate that failed every trial.

    It is the hypergeometric chance that all the passes fall to the baseline, if trials are
    independent. An `alpha` below it could never block.
    """
    chance = 1.0
    for outcome, cases in outcomes.items():
        in_baseline = math.comb(outcome.baseline_trials, outcome.before)
        anywhere = math.comb(outcome.baseline_trials + outcome.candidate_trials, outcome.before)
        chance *= (in_baseline / anywhere) ** cases
    return chance


def change_interval(moved: Movement) -> tuple[float, float] | None:
    """Return the 95% paired t interval for the change in a score's mean, or None if it has none.

    It assumes that the cases are independent and that their mean change is about normal. For a
    geometric mean, it is computed on the logarithms and converted back to the score's units.
    """
    changes = moved.log_changes or list(moved.changes.values())
    error = standard_error(changes)
    if error is None:
        return None
    low, high = min(changes), max(changes)
    if error:
        half = t_quantile_95(len(changes) - 1) * error
        low, high = mean(changes) - half, mean(changes) + half
    if moved.log_changes:
        low, high = (float(moved.baseline) * math.expm1(min(end, 700)) for end in (low, high))
    return low, high


@cache
def t_quantile_95(degrees: int) -> float:
    """Return the 97.5th percentile of Student's t distribution, found by bisection."""
    low, high = 1.9, 13.0
    for _ in range(45):
        middle = (low + high) / 2
        if t_tail(middle, degrees) > 0.025:
            low = middle
        else:
            high = middle
    return low


# === report/notices ===============================================================================
# Collect the caveats and notices that qualify a verdict.


class Notice(NamedTuple):
    """Something that qualifies the verdict, and never changes it."""

    code: str
    values: Mapping[str, Any] = {}  # what report.json gives beside the code
    says: Phrase | None = None  # None where a line of the brief already covers it


def caveats(verdict: Verdict, job: Job) -> Iterator[Notice]:
    """Yield what someone who reads only the verdict might wrongly take to be fine."""
    cases, retries = verdict.cases, verdict.comparison.retries
    yield from misfit_caveats(verdict, job)
    if retries.replaced:
        yield Notice("retried_errors", {"n": retries.replaced})
    if job.alone:
        yield Notice("no_baseline", says=THERE_WAS_NO_BASELINE())
    elif verdict.passed:
        yield from caveats_of_a_pass(verdict)
    if cases.new:
        yield Notice("new_cases", {"n": len(cases.new)})
    if failing(cases.new):
        yield Notice("new_cases_fail", {"n": len(failing(cases.new)), "total": len(cases.new)})
    if not verdict.comparison.suite.source and not any(pair.case.critical for pair in cases.all):
        yield Notice("no_critical_cases", says=NO_CASE_IS_CRITICAL())


THERE_WAS_NO_BASELINE = Text(
    en="Nothing was compared. Only critical cases and fixed limits were checked.",
    zh="本次不与基线比较，只检查关键用例和上下限。",
)
NO_CASE_IS_CRITICAL = Text(en="No case is critical.", zh="没有关键用例。")


def misfit_caveats(verdict: Verdict, job: Job) -> Iterator[Notice]:
    """Yield a caveat for each field that does not fit `[schema]`, with the lines that settle it."""
    comparison = verdict.comparison
    sides = {"candidate": comparison.candidate.shards + comparison.reruns}
    if not job.alone:
        sides["baseline"] = comparison.baseline.shards
    error_when = (job.own_rules or verdict.rules).fields.get("error_when", {})
    for role, shards in sides.items():
        for misfit in merged_misfits(each for shard in shards for each in shard.misfits)[:10]:
            allow, errors = line_that_allows(misfit), line_that_makes_errors(misfit, error_when)
            values = [shorten(value, 60) for value in misfit.values]
            found = {"field": misfit.name, "values": values, "n": len(misfit.rows)}
            says = TRIALS_DO_NOT_FIT(
                effect=EFFECT_OF_A_MISFIT[role](**found),
                allow=Quoted(one_line(allow)),
                errors=Quoted(one_line(errors)),
            )
            lines = {"schema_line": allow, "error_line": errors}
            yield Notice("misfits", {"run": role, **found, **lines}, says)


EFFECT_OF_A_MISFIT = {
    "candidate": Text(
        en="{field} is {values:few}, which `[schema]` does not allow. Trials that count as "
        "failures for it: {n}.",
        zh="{field} 的取值 {values:few} 不符合 `[schema]`，{n} 条结果因此按未通过计。",
    ),
    "baseline": Text(
        en="In the baseline, {field} is {values:few}, which `[schema]` does not allow. Of those "
        "trials ({n}), only the passes are compared.",
        zh="基线中 {field} 的取值 {values:few} 不符合 `[schema]`，"
        "这 {n} 条结果中只有通过的参与比较。",
    ),
}
TRIALS_DO_NOT_FIT = Text(
    en="{effect} To allow it, write {allow} in `[schema]`. If it marks an error, write {errors} in "
    "`[fields]`.",
    zh="{effect}要允许该取值，请在 `[schema]` 中写 {allow}；如果它表示出错，请在 `[fields]` 中写 "
    "{errors}。",
)


def caveats_of_a_pass(verdict: Verdict) -> Iterator[Notice]:
    """Yield what went wrong in spite of a PASS, and each reason why it could hardly have failed."""
    cases, candidate = verdict.cases, verdict.comparison.candidate
    if regressed_ids := regressed(cases.comparable):
        yield Notice("regressed", {"n": len(regressed_ids)})
    if candidate.errored:
        yield Notice("candidate_errors", {"n": len(candidate.errored)})
    if candidate.skipped:
        yield Notice("candidate_skips", {"n": len(candidate.skipped)})
    if len(cases.comparable) < len(cases.counted):
        yield Notice("not_compared", {"n": len(cases.counted) - len(cases.comparable)})

    outcomes = count_outcomes(cases.paired)
    alpha = verdict.rules.overall.get("alpha")
    if not any(outcome.before for outcome in outcomes):
        yield Notice("no_baseline_passes", says=NO_BASELINE_CASE_PASSED())
    elif alpha and exceeds(smallest_p_worse(outcomes), alpha):
        says = ALPHA_COULD_NOT_HAVE_BLOCKED(alpha=alpha)
        yield Notice("alpha_cannot_block", {"alpha": alpha}, says)
    if verdict.steady and not (verdict.steady.guarded or verdict.steady.guarded_flaky):
        yield Notice("no_steady_cases", says=NO_CASE_IS_STEADY())


NO_BASELINE_CASE_PASSED = Text(
    en="No baseline case passed, so none could regress.",
    zh="基线没有任何用例通过，因此不可能出现退步。",
)
ALPHA_COULD_NOT_HAVE_BLOCKED = Text(
    en="With so few cases, `alpha` = {alpha} could not have blocked.",
    zh="用例太少，即使全部失败，`alpha` = {alpha} 也不会拦截。",
)
NO_CASE_IS_STEADY = Text(
    en="No case is steady, so `[steady]` cannot block.", zh="没有稳定用例，`[steady]` 不会拦截。"
)


def case_notices(verdict: Verdict, slices: Iterable[str]) -> Iterator[Notice]:
    """Yield the notices about cases and slices."""
    cases, comparison = verdict.cases, verdict.comparison
    suite, in_rules = comparison.suite.cases, verdict.rules.cases["retired"]
    added = [pair.case.id for pair in cases.new if not pair.baseline]
    edited = in_suite_order(comparison.changes.edited, suite)
    retired = [name for name in not_among(in_rules, suite) if name in comparison.baseline.trials]
    changed = [pair for pair in cases.counted if pair.outcome.change != "unchanged"]
    regraded = [pair.case.id for pair in changed if was_graded_differently(pair, comparison)]

    yield from notice_of_cases("new_cases", added)
    yield from notice_of_cases("edited_cases", edited)
    yield from notice_of_cases("retired_cases", retired)
    yield from notice_of_cases("baseline_errors", with_errors_or_skips(comparison.baseline, suite))
    yield from notice_of_cases(
        "candidate_errors", with_errors_or_skips(comparison.candidate, suite)
    )
    yield from notice_of_cases("same_output_new_label", regraded, GRADER_CHANGED_ITS_MIND)
    yield from notice_of_cases(
        "unused_retired", not_among(in_rules, set(retired)), RETIRED_IS_UNUSED
    )
    if alike := spelt_alike({*slices, *by_slice(cases.new)}):
        yield Notice("similar_slices", {"names": alike}, SLICES_LOOK_ALIKE(names=alike))


GRADER_CHANGED_ITS_MIND = Text(
    en="The same output got another grade, so the grader changed its mind: {ids:few}.",
    zh="输出相同但评分不同，变的是评分器而不是模型：{ids:few}。",
)
RETIRED_IS_UNUSED = Text(
    en="These `retired` entries have no effect: {ids:few}.",
    zh="这些 `retired` 条目没有生效：{ids:few}。",
)


SLICES_LOOK_ALIKE = Text(
    en="These slices are counted apart, though their names differ only in spaces, letter case or "
    "width. A rule that names one covers the others too: {names}.",
    zh="这些分类的名称只有空格、大小写或全半角的差别，仍分开统计；"
    "指定其中一个的规则对其余的同样生效：{names}。",
)


def notice_of_cases(notice_code: str, ids: list[str], text: Text | None = None) -> Iterator[Notice]:
    """Yield a notice that lists these cases, unless there are none."""
    if ids:
        yield Notice(notice_code, {"n": len(ids), "ids": ids}, text(ids=ids) if text else None)


def with_errors_or_skips(run: Run, suite: Iterable[str]) -> list[str]:
    """Return the suite's cases of which a trial errored or was skipped in this run."""
    return in_suite_order(run.errored + run.skipped, suite)


def in_suite_order(ids: list[str], suite: Iterable[str]) -> list[str]:
    wanted = set(ids)
    return [case_id for case_id in suite if case_id in wanted]


def was_graded_differently(pair: Pair, comparison: Comparison) -> bool:
    """Return whether the same output passed in one run and failed in the other."""
    old, new = (run.rows.get(pair.case.id) for run in (comparison.baseline, comparison.candidate))
    if old and new and old.expected != new.expected:  # the choices were shuffled
        return False
    before = [(trial["output"], trial["passed"]) for trial in graded(pair.baseline)]
    return any(
        (trial["output"], not trial["passed"]) in before
        for trial in graded(pair.candidate)
        if trial["output"] not in (None, "", [], {})
    )


def spelt_alike(names: Iterable[str]) -> list[str]:
    """Return the names that differ from another only in letter case, spaces or width."""
    spellings = defaultdict(list)
    for name in sorted(names):
        spellings[plain_spelling(name)].append(name)
    return [name for group in spellings.values() if len(group) > 1 for name in group]


def waiver_notices(verdict: Verdict) -> Iterator[Notice]:
    """Yield a notice for each waiver, which says whether it is in force."""
    in_force = set(verdict.waivers)
    for waiver in verdict.rules.waivers:
        case_id, reason, expires = waiver
        values = {"ids": [case_id], "expires": expires, "reason": reason}
        if waiver in in_force:
            says = CASE_IS_WAIVED(id=case_id, expires=expires, reason=reason)
            yield Notice("waived", values, says)
        elif case_id not in verdict.comparison.suite.cases:
            yield Notice("unused_waiver", values, WAIVER_HAS_NO_CASE(id=case_id))
        else:
            yield Notice("waiver_expired", values, WAIVER_HAS_EXPIRED(id=case_id, expires=expires))


WAIVER_HAS_EXPIRED = Text(
    en="The waiver for {id} ended on {expires}, so the case is judged again.",
    zh="{id} 的豁免已于 {expires} 到期，恢复参与判定。",
)
CASE_IS_WAIVED = Text(
    en="{id} is waived through {expires}: {reason}.",
    zh="{id} 已豁免至 {expires}：{reason}。",
)
WAIVER_HAS_NO_CASE = Text(
    en="The waiver for {id} has no effect, as there is no such case. It can be removed.",
    zh="用例 {id} 不存在，对应的豁免没有生效，可以删除。",
)


def rule_notices(verdict: Verdict, scores: dict[str, Movement]) -> Iterator[Notice]:
    """Yield the notices about what the rules leave unchecked, or check to no effect."""
    rules = verdict.rules
    if slices := verdict.unchecked_slices:
        yield Notice("ungated_slices", {"names": slices}, SLICES_ARE_NOT_GATED(names=slices))

    watched = {threshold.score for threshold in verdict.comparison.grading.thresholds}
    limits = {*LIMITS_ON_A_FIGURE, "max_case_worsening"}
    watched |= {name for name in rules.scores if rules.scores[name].keys() & limits}
    moved = [name for name in not_among(scores, watched) if direction_of_change(scores[name])]
    if moved:
        yield Notice("ungated_scores", {"names": moved})

    if rules.source and rules.is_empty:
        yield Notice("empty_rules", says=RULES_FILE_IS_EMPTY())
    sections = {"overall": rules.overall}
    sections |= {f'slices."{name}"': limits for name, limits in rules.slices.items()}
    lenient = [name for name, limits in sections.items() if limits.get("max_drop") == 1]
    if lenient:
        yield Notice("max_drop_of_1", {"names": lenient}, MAX_DROP_CAN_NEVER_BLOCK(names=lenient))
    if rules.steady and "alpha" not in rules.overall and rules.overall["max_drop"] < 1:
        yield Notice("steady_without_alpha", says=DROP_RULE_STILL_BLOCKS_ON_NOISE())


SLICES_ARE_NOT_GATED = Text(
    en="These slices have too few cases, so they cannot block: {names}.",
    zh="这些分类的用例太少，只展示、不拦截：{names}。",
)
RULES_FILE_IS_EMPTY = Text(
    en="The rules file has nothing in it, so only the two default rules apply.",
    zh="规则文件是空的，只有两条默认规则生效。",
)
MAX_DROP_CAN_NEVER_BLOCK = Text(
    en="A `max_drop` of 1 can never block: {names}.",
    zh="`max_drop` 为 1 时永远不会拦截：{names}。",
)
DROP_RULE_STILL_BLOCKS_ON_NOISE = Text(
    en="`[steady]` does not relax the rule against a drop, which still blocks on noise. Set "
    "`[overall] alpha` too.",
    zh="`[steady]` 不会放宽通过率不得下降的规则，随机波动仍可能导致拦截。请同时设置 "
    "`[overall] alpha`。",
)


def file_notices(comparison: Comparison, job: Job) -> Iterator[Notice]:
    """Yield the notices about the files: copies, unchecked versions, defaults and caches."""
    suite, old, new = comparison.suite, comparison.baseline.shards, comparison.candidate.shards
    old_hashes, new_hashes = ({shard.source.sha256 for shard in run} for run in (old, new))
    if (
        old_hashes == new_hashes
        and old[0].origin.selection == new[0].origin.selection
        and not job.alone
    ):
        yield Notice("same_bytes", says=RUNS_HAVE_THE_SAME_BYTES())
    # eval-gate ran a recorded baseline's repeats itself, so it matters only if all are the same.
    agree_by_chance = job.branch and len(old_hashes) > 1
    if (len(old_hashes) < len(old) and not agree_by_chance) or len(new_hashes) < len(new):
        yield Notice("equal_repeats", says=REPEATS_HAVE_THE_SAME_BYTES())
    if any(rerun.source.sha256 in new_hashes for rerun in comparison.reruns):
        yield Notice("equal_rerun", says=RERUN_HAS_THE_CANDIDATES_BYTES())
    if any(
        shard.origin.suite_sha256 is not None and not was_made_from(shard, suite) for shard in old
    ):
        yield Notice("stale_baseline", says=BASELINE_IS_OF_AN_OLDER_SUITE())
    if not suite.source:
        critical = sum(pair.case.critical for pair in comparison.pairs)
        yield Notice("no_suite", {"critical": critical}, THERE_WAS_NO_SUITE(critical=critical))
    elif suite.version is None or old[0].rows or new[0].rows:
        yield Notice("version_not_checked", says=VERSION_WAS_NOT_CHECKED())

    if comparison.grading.score_is_default:
        threshold = comparison.grading.thresholds[-1]
        choices = list(
            next(shard for shard in old + new if not shard.scoring.pass_fields).scoring.names
        )
        values = {"scorer": threshold.score, "pass_at": threshold.pass_at, "choices": choices}
        says = SCORER_WAS_CHOSEN(scorer=threshold.score, choices=choices)
        yield Notice("scorer_chosen", values, says)
    cached = list(dict.fromkeys(case_id for case_id, _ in values_of(old + new, "cached")))
    if cached:
        says = REPLIES_WERE_CACHED(n=len(cached), ids=cached)
        yield Notice("cached_replies", {"n": len(cached), "ids": cached}, says)
    yield from merge_reader_notices(notice for shard in old + new for notice in shard.shown.notices)


RUNS_HAVE_THE_SAME_BYTES = Text(
    en="The baseline and the candidate have the same bytes. Was the right file passed?",
    zh="基线与候选的内容完全相同，请确认没有传错文件。",
)
REPEATS_HAVE_THE_SAME_BYTES = Text(
    en="Some repeats have the same bytes. If they are copies or came from a cache, the cases "
    "look steadier than they are.",
    zh="有几份重复运行的内容完全相同；如果它们是副本或来自缓存，用例会显得比实际更稳定。",
)
RERUN_HAS_THE_CANDIDATES_BYTES = Text(
    en="A rerun has the same bytes as the candidate. If it is a copy, it confirms no failure.",
    zh="有一份重跑结果与候选的内容完全相同；如果它只是副本，就不能用来确认失败。",
)
BASELINE_IS_OF_AN_OLDER_SUITE = Text(
    en="The baseline was run on an older suite file; cases were matched by fingerprint.",
    zh="基线使用的是旧版用例集文件，已按指纹核对各用例。",
)
THERE_WAS_NO_SUITE = Text(
    en="There is no suite, so no version was checked. Critical cases: {critical}.",
    zh="未提供用例集，因此未核对版本。关键用例：{critical} 个。",
)
VERSION_WAS_NOT_CHECKED = Text(
    en="No suite version was checked, as the suite or a run names none.",
    zh="用例集或运行结果没有注明版本，因此未核对用例集版本。",
)
SCORER_WAS_CHOSEN = Text(
    en="No score was named, so {scorer} decides. Scores that `--scorer` can name: {choices}.",
    zh="未指定分数，默认按 {scorer} 判定。`--scorer` 可选的分数：{choices}。",
)
REPLIES_WERE_CACHED = Text(
    en="Cases with a cached reply, which has no latency or cost ({n}): {ids}.",
    zh="{n} 个用例的回答来自缓存，不计延迟和成本：{ids}。",
)


def merge_reader_notices(notices: Iterable[ReaderNotice]) -> Iterator[Notice]:
    """Yield one notice for each code, with the items of all the files that gave it."""
    by_code = defaultdict(list)
    for notice in notices:
        by_code[notice.code].append(notice)
    for notice_code, alike in by_code.items():
        items = sorted({item for notice in alike for item in notice.items})
        yield Notice(notice_code, {alike[0].key: items}, alike[0].text(items=items))


# === report/figures ===============================================================================
# Compute every figure that is shown beside a verdict.


class Report(NamedTuple):
    """A verdict with all the figures that are shown beside it. Every output is made from this."""

    verdict: Verdict
    branch: str  # the baseline's branch, if eval-gate has named one
    sources: list[Source]
    overall: Tally
    changes: Counter[str]  # how many cases improved, regressed, are unchanged or are new
    slices: dict[str, Tally]  # the largest fall first
    worst_slice: str | None
    scores: dict[str, Movement]
    intervals: dict[str, tuple[float, float] | None]  # for each score's change
    statistics: Statistics
    broken: list[Finding]  # the findings that block, each with its worst cases first
    blamed: list[Pair]  # in the order of the rules, so critical cases come first
    decisive_waivers: list[Waiver]  # those without which a PASS would be BLOCKED
    suspects: list[str]  # the cases to rerun, if that could still give a PASS
    rests_on_errors: bool  # only errored trials block it
    score_names: list[set[str]]  # those of the baseline, and of the candidate
    edits: dict[str, list[Edit]]  # by ID, for each edited case
    caveats: list[Notice]  # the notices that are shown right beside the verdict
    notices: list[Notice]

    @property
    def sides(self) -> tuple[Text | str, Text | str]:
        """Return the names by which the reports call the baseline and the candidate."""
        return (self.branch, THIS_CHANGE) if self.branch else (BASELINE, CANDIDATE)

    def shown_sides(self, baseline: T, candidate: T) -> list[T]:
        """Return both values, or only the candidate's if the run was judged with no baseline."""
        return [candidate] if self.alone else [baseline, candidate]

    @property
    def alone(self) -> bool:
        return self.verdict.alone

    @property
    def pairs(self) -> list[Pair]:
        return self.verdict.comparison.pairs

    @property
    def suite(self) -> Suite:
        return self.verdict.comparison.suite

    @property
    def baseline(self) -> Run:
        return self.verdict.comparison.baseline

    @property
    def candidate(self) -> Run:
        return self.verdict.comparison.candidate


def build_report(verdict: Verdict, job: Job) -> Report:
    """Compute the totals, statistics and notices for a verdict."""
    cases, comparison = verdict.cases, verdict.comparison
    tallies = {name: tally(members) for name, members in by_slice(cases.counted).items()}
    drops = {name: float(total.drop) for name, total in tallies.items()}
    order = sorted(tallies, key=lambda name: (-drops[name], -tallies[name].cases, name))
    scores = {} if job.alone else score_movements(cases.counted, comparison)
    changes: Counter[str] = Counter()
    for outcome, count in count_outcomes(cases.all).items():
        changes[outcome.change] += count
    outcomes = {} if verdict.passed else {pair.case.id: pair.outcome for pair in cases.all}
    broken = [
        finding
        if finding.amounts
        else replace(finding, blame=worst_first(verdict.cases_to_name(finding), outcomes))
        for finding in verdict.findings
        if not finding.passed
    ]
    return Report(
        verdict=verdict,
        branch=job.branch,
        sources=sources_of(verdict, job),
        overall=tally(cases.counted),
        changes=changes,
        slices={name: tallies[name] for name in order},
        worst_slice=order[0] if order and drops[order[0]] > 0 else None,
        scores=scores,
        intervals={name: change_interval(moved) for name, moved in scores.items()},
        statistics=paired_statistics(count_outcomes(cases.comparable)),
        broken=broken,
        blamed=pairs_with(chain.from_iterable(finding.blame for finding in broken), cases.all),
        decisive_waivers=waivers_behind_pass(verdict),
        score_names=[
            score_names_in(run.shards) for run in (comparison.baseline, comparison.candidate)
        ],
        suspects=cases_to_rerun(verdict),
        rests_on_errors=rests_on_errors(verdict),
        edits={case_id: edits_of(case_id, verdict) for case_id in comparison.changes.edited},
        caveats=list(caveats(verdict, job)),
        notices=[
            *case_notices(verdict, tallies),
            *waiver_notices(verdict),
            *rule_notices(verdict, scores),
            *file_notices(comparison, job),
        ],
    )


THIS_CHANGE = Text(en="This change", zh="本次改动")
BASELINE = Text(en="Baseline", zh="基线")
CANDIDATE = Text(en="Candidate", zh="候选")


def sources_of(verdict: Verdict, job: Job) -> list[Source]:
    """Return every file that was read: the suite, the runs, the reruns and the rules."""
    comparison = verdict.comparison
    runs = [comparison.candidate] if job.alone else [comparison.baseline, comparison.candidate]
    shards = [shard.source for run in runs for shard in run.shards]
    sources = [
        comparison.suite.source,
        *shards,
        *(rerun.source for rerun in comparison.reruns),
        verdict.rules.source,
    ]
    return [source for source in sources if source]


def score_movements(pairs: list[Pair], comparison: Comparison) -> dict[str, Movement]:
    """Return how each score moved, for the scores that some case has in both runs."""
    if not any(values_of(comparison.baseline.shards, "scores")):
        return {}
    movements = {name: movement_of(series) for name, series in series_of(pairs, comparison).items()}
    return {name: moved for name, moved in movements.items() if moved}


def pairs_with(ids: Iterable[str], pairs: list[Pair]) -> list[Pair]:
    """Return the pairs with these IDs, each once, in the order of the IDs."""
    wanted = dict.fromkeys(ids)
    if not wanted:
        return []
    found = {pair.case.id: pair for pair in pairs if pair.case.id in wanted}
    return [found[case_id] for case_id in wanted]


def worst_first(ids: list[str], outcomes: Mapping[str, Outcome]) -> list[str]:
    return sorted(ids, key=lambda case_id: severity_key(outcomes[case_id]))


def severity_key(outcome: Outcome) -> tuple[float, float]:
    """Return a sort key that puts the worst case first.

    That is the lowest pass rate in the candidate, and then the highest in the baseline.
    """
    before = outcome.before / (outcome.baseline_trials or 1)
    return outcome.after / outcome.candidate_trials, -before


def better_direction(report: Report, score: str) -> int:
    """Return 1 if a higher score is better, -1 if a lower one is, and 0 if that is unknown."""
    verdict = report.verdict
    better = verdict.rules.scores.get(score, {}).get("better", "")
    for threshold in verdict.comparison.grading.thresholds:
        if threshold.score == score:
            better = threshold.better
    return {"higher": 1, "lower": -1}.get(better, 0)


def unexplained_regressions(report: Report) -> list[Pair]:
    """Return the regressed cases that were not flaky and were not cleared, the worst first."""
    cleared = set(report.verdict.steady_ids("cleared"))
    pairs = [
        pair
        for pair in report.verdict.cases.comparable
        if pair.outcome.change == "regressed"
        and pair.outcome.before == pair.outcome.baseline_trials
        and pair.case.id not in cleared
    ]
    return sorted(pairs, key=lambda pair: severity_key(pair.outcome))


# === report/evidence ==============================================================================
# Choose the trials, answers and scores that best show what the rules saw.


def state_of(trial: Result) -> str:
    """Return passed, failed, error or skipped."""
    if trial["passed"]:
        return "passed"
    if trial.get("error"):
        return "error"
    return "skipped" if trial.get("skipped") else "failed"


def side_state(trials: list[Result]) -> Phrase:
    """Describe how a case did in one run: its one trial's state, or how many trials passed."""
    if len(trials) <= 1:
        return STATES[state_of(trials[0]) if trials else "absent"]()
    states = [state_of(trial) for trial in trials]
    says = TRIALS_PASSED(k=states.count("passed"), n=len(trials))
    for state, text in (("error", WITH_ERRORED_TRIALS), ("skipped", WITH_SKIPPED_TRIALS)):
        if state in states:
            says = text(says=says, n=states.count(state))
    return says


TRIALS_PASSED = Text(en="{k}/{n} passed", zh="共运行 {n} 次，通过 {k} 次")
WITH_ERRORED_TRIALS = Text(en="{says}, {n} errored", zh="{says}，出错 {n} 次")
WITH_SKIPPED_TRIALS = Text(en="{says}, {n} skipped", zh="{says}，跳过 {n} 次")
STATES = {
    "passed": Text(en="✓ passed", zh="✓ 通过"),
    "failed": Text(en="✗ failed", zh="✗ 未通过"),
    "error": Text(en="! error", zh="! 出错"),
    "skipped": Text(en="– skipped", zh="– 已跳过"),
    "absent": Text(en="not run", zh="未运行"),
}


def representative_trials(pair: Pair) -> list[Result | None]:
    """Return the baseline's and the candidate's trial that best show the change.

    For an improvement, prefer a failure and then a pass. Otherwise prefer a pass and a failure.
    A wrong answer always comes before an error, so that an error cannot hide a real fault.
    """
    pass_first = ("passed", "failed", "error", "skipped")
    failure_first = ("failed", "error", "skipped", "passed")

    def first(trials: list[Result], order: tuple[str, ...]) -> Result | None:
        return min(trials, key=lambda trial: order.index(state_of(trial)), default=None)

    if pair.outcome.change == "improved":
        return [first(pair.baseline, failure_first), first(pair.candidate, pass_first)]
    return [first(pair.baseline, pass_first), first(pair.candidate, failure_first)]


def wrong_answers(trials: list[Result]) -> list[Result]:
    """Return the trials that were graded and failed."""
    return [trial for trial in trials if state_of(trial) == "failed"]


def reruns_of(report: Report, pair: Pair) -> list[Result]:
    """Return the reruns that the steady rule counted for a case."""
    steady = report.verdict.steady
    if not steady or pair.case.id not in steady.failed:
        return []
    return steady.failed[pair.case.id].trials[len(pair.candidate) :]


def wrong_only_in_rerun(report: Report, pair: Pair) -> Result | None:
    """Return a case's first wrong answer in a rerun, if the candidate itself gave none."""
    in_reruns = wrong_answers(reruns_of(report, pair))
    return in_reruns[0] if in_reruns and not wrong_answers(pair.candidate) else None


def narrowed_scores(report: Report) -> set[str]:
    """Return the scores whose limits leave out waived cases or the baseline's errors."""
    verdict = report.verdict
    if verdict.cases.paired is verdict.cases.counted:
        return set()
    return {str(finding.name) for finding in verdict.findings if finding.table == "scores"}


def with_scores_as_judged(report: Report) -> Report:
    """Return the report with each score that has a limit measured on the cases that it compares.

    A reader then meets the same means in the verdict's reason and in the table of scores.
    """
    names = narrowed_scores(report) & report.scores.keys()
    if not names:
        return report
    movements = score_movements(report.verdict.cases.paired, report.verdict.comparison)
    judged = {name: moved for name, moved in movements.items() if name in names}
    intervals = {name: change_interval(moved) for name, moved in judged.items()}
    return report._replace(scores=report.scores | judged, intervals=report.intervals | intervals)


def question_of(report: Report, case: Case, indent: int | None = None) -> list[tuple[Text, str]]:
    """Return a case's prompt and expected answer with their titles.

    promptfoo's {{vars}} are filled in, in the expected answer.
    """
    expected, row = case.expected, report.candidate.rows.get(case.id)
    if report.candidate.shards[0].source.format == "promptfoo" and row and type(expected) is str:
        variables = row.input

        def filled(placeholder: re.Match[str]) -> str:
            return as_text(peek(variables, placeholder[1], placeholder[0]))

        expected = re.sub(r"\{\{\s*([\w.]+)\s*\}\}", filled, expected)
    given = (PROMPT, case.prompt), (EXPECTED, expected)
    return [(title, as_text(value, indent)) for title, value in given if value is not None]


PROMPT = Text(en="Input", zh="输入")
EXPECTED = Text(en="Expected answer", zh="期望答案")


def answer_of(trial: Result | None) -> str:
    """Return a trial's output as text, which is empty if there is no trial or no output."""
    if not trial or trial["output"] is None:
        return ""
    return as_text(trial["output"], 2)


def excerpts(trials: list[Result | None], limit: int) -> list[str]:
    """Return two trials' answers, shortened to `limit` around the place where they differ."""
    return where_they_differ(answer_of(trials[0]), answer_of(trials[1]), limit)


# === report/findings ==============================================================================
# Put a finding into words.


def rule_name(finding: Finding) -> str:
    """Return the name that report.json gives a finding's rule, such as overall.max_drop."""
    if finding.table in ("critical", "steady"):
        return finding.table
    return f"{finding.table}.{finding.key}"


def placeholder_values(report: Report, finding: Finding) -> dict[str, Any]:
    """Return the values for every placeholder that a finding's sentences may have."""
    steady = report.verdict.steady
    blame: list[Any] = finding.blame[:]  # only the first few are spelt out
    for index, case_id in enumerate(finding.blame[:10]):
        if finding.amounts:
            amount = Verbatim(amount_of(finding, finding.amounts[index]))
            blame[index] = CASE_WITH(id=case_id, says=amount)
        elif finding.table == "steady" and steady:
            blame[index] = CASE_WITH(id=case_id, says=steady_trials_of(steady.failed[case_id]))
    percentile = finding.details.get("percentile")
    values = dict(finding.details)
    if finding.key in ("max_drop", "min_pass_rate"):
        counts = [values[side] for side in ("baseline", "candidate") if side in values]
        values["passes"] = passes_among(values["count"], counts)
    return values | {
        "limit": finding.limit,
        "observed": finding.observed,
        "judged": finding.judged,
        "blame": blame,
        "figure": THE_PERCENTILE(n=percentile) if percentile else THE_MEAN(),
    }


THE_PERCENTILE = Text(en="p{n}", zh="P{n} 分位数")
THE_MEAN = Text(en="mean", zh="均值")


def passes_among(cases: int, counts: Sequence[Fraction]) -> Phrase:
    """Describe one run's passes or two, as in "4/6 → 5/6".

    A case that passed only some of its trials makes a count fractional. Rates are given then.
    """
    are_whole = all(count == int(count) for count in counts)
    texts = [
        Verbatim(
            f"{format_number(count)}/{format_number(cases)}"
            if are_whole
            else f"{format_number(count / cases, 'percent')}%"
        )
        for count in counts
    ]
    says = FROM_AND_TO(old=texts[0], new=texts[1]) if len(texts) == 2 else A_LIST(items=texts)
    if are_whole:
        return says
    return RATE_ON_ONE_CASE(says=says) if cases == 1 else RATE_ON_CASES(says=says, n=cases)


RATE_ON_ONE_CASE = Text(en="{says} on 1 case", zh="{says}，共 1 个用例")
RATE_ON_CASES = Text(en="{says} on {n} cases", zh="{says}，共 {n} 个用例")


def allows_only_noise(finding: Finding) -> bool:
    """Return whether a limit of 0 is eased by `alpha`, so that noise is the real limit."""
    return "alpha" in finding.details and finding.limit == 0


def amount_of(finding: Finding, amount: float) -> str:
    """Format a blamed case's amount: a change with its sign, or for `min` and `max`, a value."""
    return format_number(amount, "signed" if finding.needs_baseline else "")


def with_scope(finding: Finding, says: Phrase) -> Phrase:
    """Put the name of the finding's slice or score before a phrase, if it has one."""
    if finding.name is None:
        return says
    if finding.slice is not None:
        return SCORE_IN_SLICE(name=finding.name, slice=finding.slice, says=says)
    return SCOPES[finding.table](name=finding.name, says=says)


SCORE_IN_SLICE = Text(en="Score {name} in {slice}: {says}", zh="分类 {slice} 的分数 {name}：{says}")
SCOPES = {
    "slices": Text(en="Slice {name}: {says}", zh="分类 {name}：{says}"),
    "scores": Text(en="Score {name}: {says}", zh="分数 {name}：{says}"),
}


def why_broken(report: Report, finding: Finding) -> Phrase:
    """Say why a finding blocks, and name its first cases."""
    text = RULE_WORDING[finding.key].broken
    if allows_only_noise(finding):
        text = WORSE_THAN_NOISE[finding.key]
    if finding.table == "steady" and not finding.details["broken"]:
        text = SUSPECTS_ARE_UNCONFIRMED
    steady = report.verdict.steady
    if finding.table == "steady" and steady and set(finding.blame) & set(steady.guarded_flaky):
        text = USUAL_PASSES_BROKE if finding.details["broken"] else USUAL_PASSES_ARE_UNCONFIRMED
    return with_scope(finding, text(**placeholder_values(report, finding)))


WORSE_THAN_NOISE = {
    "max_drop": Text(
        en="The pass rate fell {observed:percent} points, more than noise would explain: "
        "{blame:few}.",
        zh="通过率下降 {observed:percent} 个百分点，超出了随机波动的范围：{blame:few}。",
    ),
    "max_worsening": Text(
        en="the {figure} went from {baseline} to {candidate}, more than noise would explain: "
        "{blame:few}.",
        zh="{figure}从 {baseline} 变为 {candidate}，超出了随机波动的范围：{blame:few}。",
    ),
}
SUSPECTS_ARE_UNCONFIRMED = Text(
    en="Steady cases failed, which a rerun has yet to confirm: {blame:few}.",
    zh="原本稳定通过的用例未通过，有待重跑确认：{blame:few}。",
)
USUAL_PASSES_BROKE = Text(
    en="Cases that usually pass broke: {blame:few}.",
    zh="平时大多通过的用例，重跑后仍失败：{blame:few}。",
)
USUAL_PASSES_ARE_UNCONFIRMED = Text(
    en="Cases that usually pass failed, which a rerun has yet to confirm: {blame:few}.",
    zh="平时大多通过的用例未通过，有待重跑确认：{blame:few}。",
)


def rule_rows(report: Report) -> list[Finding]:
    """Return the findings to show in the table of rules, those that are not met first.

    A rule that had no case to check is left out, as is `max_unscored` if every trial was scored.
    """
    held = [finding for finding in report.verdict.findings if finding.passed and finding.judged]
    return report.broken + [
        finding for finding in held if finding.key != "max_unscored" or finding.observed
    ]


def rule_cells(report: Report, finding: Finding) -> list[Phrase]:
    """Return a finding's cells in the table of rules, in the order of RULE_HEADS."""
    wording, values = RULE_WORDING[finding.key], placeholder_values(report, finding)
    limit, observed = wording.limit(**values), wording.observed(**values)
    if finding.key == "min_pass_rate" and values["candidate"] % 1:
        observed = values["passes"]  # which is a rate already
    if "relative_limit" in values:
        limit = SHARE_OF_BASELINE(says=limit, **values)
    if finding.table == "steady" and report.verdict.steady and report.verdict.steady.guarded_flaky:
        limit = OR_MORE_IF_FLAKY(says=limit, n=FLAKY_FAILURES)
    if "alpha" in values:
        meaning = LIKELY_REAL if values["p_worse"] <= values["alpha"] else COULD_BE_NOISE
        limit = (ONLY_NOISE if allows_only_noise(finding) else UNLESS_NOISE)(says=limit, **values)
        observed = WITH_P(says=observed, meaning=meaning, p=values["p_worse"])
    if others := differences_from_totals(report, finding):
        observed = AND_ALSO(first=observed, second=A_LIST(items=others))
    result = RULE_IS_MET() if finding.passed else RULE_IS_NOT_MET()
    return [result, with_scope(finding, wording.title(**values)), limit, observed]


SHARE_OF_BASELINE = Text(
    en="{says} ({relative_limit:percent}% of the baseline)",
    zh="{says}（基线的 {relative_limit:percent}%）",
)
OR_MORE_IF_FLAKY = Text(en="{says}, or of {n} if it is flaky", zh="{says}（不稳定用例为 {n} 次）")
LIKELY_REAL = Text(en="likely real", zh="很可能是真实变化")
COULD_BE_NOISE = Text(en="could be noise", zh="可能只是随机波动")
ONLY_NOISE = Text(
    en="no more than noise would explain (`alpha` {alpha})",
    zh="不超出随机波动的范围（`alpha` {alpha}）",
)
UNLESS_NOISE = Text(
    en="{says}, or what could be noise (`alpha` {alpha})",
    zh="{says}，或在随机波动的范围内（`alpha` {alpha}）",
)
WITH_P = Text(en="{says}; {meaning} (p {p:p})", zh="{says}；{meaning}（p {p:p}）")
RULE_IS_MET = Text(en="✓ met", zh="✓ 满足")
RULE_IS_NOT_MET = Text(en="✗ not met", zh="✗ 未满足")


def differences_from_totals(report: Report, finding: Finding) -> list[Phrase]:
    """Say which cases a rule on passes leaves out or adds, compared with the totals."""
    if finding.table not in ("overall", "slices"):
        return []
    cases = report.verdict.cases

    def count(pairs: list[Pair]) -> int:
        if finding.name is None:
            return len(pairs)
        return sum(finding.name in pair.case.slices() for pair in pairs)

    if cases.paired is cases.all:
        return []
    judged = count(cases.judged)
    counts = [
        (WITHOUT_WAIVED, count(cases.counted) - judged),
        (WITHOUT_UNGRADED, judged - finding.judged),
        (WITH_NEW, finding.judged - judged),
    ]
    return [text(n=n) for text, n in counts if n > 0]


WITHOUT_WAIVED = Text(en="without {n} waived", zh="不含 {n} 个已豁免的用例")
WITHOUT_UNGRADED = Text(
    en="without {n} that the baseline did not grade", zh="不含 {n} 个基线中无有效结果的用例"
)
WITH_NEW = Text(en="with {n} new", zh="含 {n} 个新用例")


def steady_trials_of(case: SteadyCase) -> Phrase:
    """Show a steady case's trials as ticks and crosses, and how many more a suspect needs."""
    marks = ticks_and_crosses(case.trials)
    if case.state == "suspect":
        return RERUNS_LEFT(marks=marks, n=case.failures - len(case.trials))
    return A_LIST(items=marks)


RERUNS_LEFT = Text(en="{marks}, reruns left: {n}", zh="{marks}，最多再重跑 {n} 次")


def ticks_and_crosses(trials: list[Result]) -> Verbatim:
    return Verbatim(shorten("".join("✓" if trial["passed"] else "✗" for trial in trials), 30))


class Wording(NamedTuple):
    """The sentences for one rule: its name, its limit, what was observed, and why it blocks."""

    title: Text
    limit: Text
    observed: Text
    broken: Text


AT_MOST = Text(en="at most {limit}", zh="最多 {limit}")
JUST_OBSERVED = Text(en="{observed}", zh="{observed}")
RULE_WORDING = {
    "min_share": Wording(
        title=Text(en="Critical cases", zh="关键用例"),
        limit=Text(
            en="each passes {min_share:percent}% of its trials",
            zh="每个用例的通过率须达到 {min_share:percent}%",
        ),
        observed=Text(en="{observed} of {count} failed", zh="{count} 个中有 {observed} 个未通过"),
        broken=Text(en="Critical cases failed: {blame:few}.", zh="关键用例未通过：{blame:few}。"),
    ),
    "max_drop": Wording(
        title=Text(en="Drop in pass rate", zh="通过率降幅"),
        limit=Text(en="at most {limit:percent} points", zh="最多 {limit:percent} 个百分点"),
        observed=Text(
            en="{observed:percent} points ({passes})",
            zh="{observed:percent} 个百分点（{passes}）",
        ),
        broken=Text(
            en="The pass rate fell {observed:percent} points (limit {limit:percent}): {blame:few}.",
            zh="通过率下降 {observed:percent} 个百分点（上限 {limit:percent}）：{blame:few}。",
        ),
    ),
    "min_pass_rate": Wording(
        title=Text(en="Pass rate", zh="通过率"),
        limit=Text(en="at least {limit:percent}%", zh="至少 {limit:percent}%"),
        observed=Text(en="{passes} ({observed:percent}%)", zh="{passes}（{observed:percent}%）"),
        broken=Text(
            en="The pass rate is {observed:percent}% (floor {limit:percent}%): {blame:few}.",
            zh="通过率为 {observed:percent}%（下限 {limit:percent}%）：{blame:few}。",
        ),
    ),
    "max_regressions": Wording(
        title=Text(en="Regressed cases", zh="退步用例数"),
        limit=AT_MOST,
        observed=JUST_OBSERVED,
        broken=Text(
            en="Cases regressed (limit {limit}): {blame:few}.",
            zh="有用例退步（上限 {limit} 个）：{blame:few}。",
        ),
    ),
    "max_worsening": Wording(
        title=Text(en="worsening of the {figure}", zh="{figure}变差幅度"),
        limit=AT_MOST,
        observed=Text(
            en="{observed} ({baseline} → {candidate}; cases: {judged})",
            zh="{observed}（{baseline} → {candidate}，{judged} 个用例）",
        ),
        broken=Text(
            en="the {figure} went from {baseline} to {candidate} (it may worsen by {limit}): "
            "{blame:few}.",
            zh="{figure}从 {baseline} 变为 {candidate}（最多允许变差 {limit}）：{blame:few}。",
        ),
    ),
    "max_case_worsening": Wording(
        title=Text(en="worsening of one case", zh="单个用例的变差幅度"),
        limit=AT_MOST,
        observed=JUST_OBSERVED,
        broken=Text(
            en="cases got worse by more than {limit}: {blame:few}.",
            zh="有用例的变差幅度超过 {limit}：{blame:few}。",
        ),
    ),
    "min": Wording(
        title=Text(en="the {figure}", zh="{figure}"),
        limit=Text(en="at least {limit}", zh="至少 {limit}"),
        observed=Text(en="{observed} (cases: {judged})", zh="{observed}（{judged} 个用例）"),
        broken=Text(
            en="the {figure} is {observed} (floor {limit}): {blame:few}.",
            zh="{figure}为 {observed}（下限 {limit}）：{blame:few}。",
        ),
    ),
    "max": Wording(
        title=Text(en="the {figure}", zh="{figure}"),
        limit=AT_MOST,
        observed=Text(en="{observed} (cases: {judged})", zh="{observed}（{judged} 个用例）"),
        broken=Text(
            en="the {figure} is {observed} (limit {limit}): {blame:few}.",
            zh="{figure}为 {observed}（上限 {limit}）：{blame:few}。",
        ),
    ),
    "max_unscored": Wording(
        title=Text(en="unscored trials", zh="缺少分数的结果数"),
        limit=AT_MOST,
        observed=JUST_OBSERVED,
        broken=Text(
            en="it is missing from {observed} of the trials (limit {limit}): {blame:few}.",
            zh="{observed} 条结果缺少该分数（上限 {limit}）：{blame:few}。",
        ),
    ),
    "steady": Wording(
        title=Text(en="Steady cases", zh="稳定用例"),
        limit=Text(
            en="each passes one of {failures} trials",
            zh="每个用例 {failures} 次内至少通过一次",
        ),
        observed=Text(
            en="{broken} broken and {suspects} suspect, of {judged}",
            zh="{judged} 个中，{broken} 个重跑后仍失败，{suspects} 个待重跑",
        ),
        broken=Text(
            en="Steady cases broke: {blame:few}.",
            zh="原本稳定通过的用例，重跑后仍失败：{blame:few}。",
        ),
    ),
}


# === report/read_as ===============================================================================
# Tell the user how the files were read, so that a wrong guess can be seen.


def how_files_were_read(report: Report) -> Phrase:
    """Describe what makes a trial pass, and which field was read for each role."""
    shard, thresholds = report.candidate.shards[0], report.verdict.comparison.grading.thresholds
    conditions: list[Any] = [
        THRESHOLDS[threshold.better](name=threshold.score, pass_at=threshold.pass_at)
        for threshold in thresholds
    ]
    if "pass_when" in shard.roles:
        conditions = [
            ONE_OF_VALUES(names=list(shard.scoring.pass_fields), values=shard.roles["pass_when"])
        ]
    elif not thresholds:
        conditions = (
            [TEST_RESULT()] if shard.source.format == "junit" else list(shard.scoring.pass_fields)
        )
    roles, parts = roles_of(report), [ROLE_IS(role=PASS_CONDITION, names=conditions)]
    for role in not_among(roles, ("passed", "pass_when")):
        parts.append(ROLE_IS(role=Verbatim(role), names=roles[role]))
    return join_phrases(AND_NEXT, parts)


THRESHOLDS = {
    "higher": Text(en="{name} ≥ {pass_at}", zh="{name} ≥ {pass_at}"),
    "lower": Text(en="{name} ≤ {pass_at}", zh="{name} ≤ {pass_at}"),
}
ONE_OF_VALUES = Text(en="{names} is one of {values}", zh="{names} 为 {values} 之一")
TEST_RESULT = Text(en="no failure, error or skip", zh="没有失败、出错或跳过")
ROLE_IS = Text(en="{role}: {names}", zh="{role}：{names}")
PASS_CONDITION = Text(en="pass condition", zh="通过条件")


def roles_of(report: Report) -> dict[str, list[str]]:
    """Return the fields that have each role in the baseline, plus roles only the candidate has."""
    roles = report.baseline.shards[0].roles
    more = report.candidate.shards[0].roles
    return roles | {role: more[role] for role in not_among(more, roles)}


# === report/score_remarks =========================================================================
# Put into words how the scores moved, where no limit has reported it.


def score_remarks(report: Report) -> Iterator[Phrase]:
    """Yield what the user should know about scores, and that no limit has reported.

    That is a pass field that a score overrode, a score with no limit that clearly moved, a score
    that got worse in one slice, and a score that only one run has.
    """
    rules, shard = report.verdict.rules, report.candidate.shards[0]
    if not shard.scoring.pass_fields:
        for name in shard.shown.overridden_fields:
            yield PASS_FIELD_WAS_OVERRIDDEN(name=name)
    slices = by_slice(report.verdict.cases.counted) if report.scores else {}
    for name, moved in report.scores.items():
        limits = rules.scores.get(name, {})
        if has_clearly_moved(report, name) and not limits.keys() & RULES.keys():
            yield NAMED(name=name, says=amount_of_change(moved.baseline, moved.candidate))
        elif "slices" not in limits and any(moved.changes.values()):
            yield from worsening_in_a_slice(report, name, slices)
    old, new = report.score_names
    for side, names, other_names in zip(report.sides, (old, new), (new, old), strict=True):
        if names - other_names:
            yield ONLY_ONE_RUN_HAS(names=sorted(names - other_names), side=side)


PASS_FIELD_WAS_OVERRIDDEN = Text(
    en="`pass_at` decides, not {name}", zh="以及格线为准，未采用 {name}"
)
ONLY_ONE_RUN_HAS = Text(
    en="{names:few} only in one run ({side})", zh="{names:few} 只在一侧出现（{side}）"
)


def has_clearly_moved(report: Report, name: str) -> bool:
    """Return whether the 95% interval for the change in a score excludes 0.

    A time or a cost must also move by over a fifth. A provider's load shifts all the cases of a
    run together, which the interval does not allow for.
    """
    moved = report.scores[name]
    low, high = report.intervals[name] or (0, 0)
    is_small = abs(moved.candidate - moved.baseline) <= abs(moved.baseline) / 5
    return low * high > 0 and not (measures_the_call(name) and is_small)


def amount_of_change(old: Fraction | float, new: Fraction | float) -> Phrase:
    """Describe a change as a multiple if the value at least doubled, or else by both values."""
    if old > 0 and new >= 2 * old:
        return TIMES(n=round(plain_number(new / old), 1))
    return FROM_AND_TO(old=old, new=new)


TIMES = Text(en="×{n}", zh="×{n}")


def worsening_in_a_slice(
    report: Report, name: str, slices: Mapping[str, list[Pair]]
) -> Iterator[Phrase]:
    """Yield a remark on the slice in which a score got most clearly worse, if there is one.

    The slice's mean must worsen by over a fifth of the baseline's mean, and by over twice as much
    as the overall mean. To rule out chance, either all of its three or more cases must worsen that
    much, or a paired t-test must give p <= 0.05 after a Bonferroni correction for the number of
    slices. The test assumes independent cases.
    """
    moved = report.scores[name]
    worse = -better_direction(report, name) or (1 if may_be_better_lower(name) else -1)
    threshold = max(abs(moved.baseline) / 5, 2 * worse * (moved.candidate - moved.baseline))
    falls = {}
    for slice_name, pairs in slices.items():
        changes = (moved.changes.get(pair.case.id) for pair in pairs)
        values = [worse * change for change in changes if change is not None]
        if len(values) < 2 or mean(values) <= threshold:
            continue
        is_in_every_case = len(values) > 2 and min(values) > threshold
        if is_in_every_case or (paired_t_test(values) or 0) * len(slices) <= 0.05:
            falls[slice_name] = mean(values)
    if falls:
        worst = max(falls, key=lambda slice_name: falls[slice_name])
        yield SCORE_FELL_IN_SLICE(name=name, slice=worst, amount=worse * falls[worst])


SCORE_FELL_IN_SLICE = Text(
    en="{name} {amount:signed} in {slice}", zh="{name} 在 {slice} 中 {amount:signed}"
)


def score_interval(report: Report, name: str) -> Phrase:
    """Describe the 95% interval for the change in a score, or give a dash if it has none."""
    interval = report.intervals[name]
    return FROM_TO(low=interval[0], high=interval[1]) if interval else NO_INTERVAL()


FROM_TO = Text(en="{low:signed} to {high:signed}", zh="{low:signed} 至 {high:signed}")
NO_INTERVAL = Text(en="–", zh="–")


# === report/totals ================================================================================
# Put the pass counts into words, with the test and the interval for their change.


def describe_totals(report: Report) -> Phrase:
    """Describe both runs' passes, how many cases changed, and whether that could be noise."""
    total, changes = report.overall, compared_changes(report)
    says = passes_in(report, total)
    if (changes["improved"] or changes["regressed"]) and not changes_are_mostly_noise(report):
        says = WITH_CHANGES(says=says, improved=changes["improved"], regressed=changes["regressed"])
    if report.statistics.changed and not report.verdict.steady_ids("broken"):
        says = CASE_WITH(id=says, says=meaning_of_change(report))
    return says


WITH_CHANGES = Text(
    en="{says}, {improved} improved, {regressed} regressed",
    zh="{says}，进步 {improved} 个，退步 {regressed} 个",
)


def changes_are_mostly_noise(report: Report) -> bool:
    """Return whether the total could be noise, and most cases that changed were flaky already.

    A flaky case improves or regresses in nearly every run, so a count of them would mislead.
    """
    outcomes = (pair.outcome for pair in report.verdict.cases.comparable)
    changed = [outcome for outcome in outcomes if outcome.change != "unchanged"]
    flaky = sum(0 < outcome.before < outcome.baseline_trials for outcome in changed)
    return 2 * flaky > len(changed) and meaning_of_change(report) is COULD_BE_NOISE


def compared_changes(report: Report) -> Counter[str]:
    """Count the cases by their change, leaving out the baseline's errors as the rules do."""
    return Counter(pair.outcome.change for pair in report.verdict.cases.comparable)


def passes_in(report: Report, total: Tally) -> Phrase:
    """Describe passes as in "4/6 → 5/6", or as in "5/6" if there is no baseline."""
    return passes_among(total.cases, report.shown_sides(total.baseline, total.candidate))


def meaning_of_change(report: Report) -> Text:
    """Say whether the change in the pass rate is likely real or could be noise.

    It is likely real if the two-sided p-value is at most 0.05, or if it broke `[overall] alpha`.
    """
    failed_its_test = any(
        finding.table == "overall" and "alpha" in finding.details for finding in report.broken
    )
    is_real = failed_its_test or report.statistics.p_value <= Fraction(1, 20)
    return LIKELY_REAL if is_real else COULD_BE_NOISE


def statistics_lines(report: Report) -> list[Phrase]:
    """Describe the paired test, unless no case changed, and the 95% interval."""
    statistics = report.statistics
    low, high = statistics.interval
    lines = [EXPECT_THIS_CHANGE(change=statistics.change, n=statistics.cases, low=low, high=high)]
    if statistics.changed:
        values = {"meaning": meaning_of_change(report), "p": statistics.p_value}
        lines.insert(0, IF_RUN_AGAIN(n=statistics.changed, **values))
    return lines


EXPECT_THIS_CHANGE = Text(
    en="On other cases like these, expect {low:points} to {high:points} points (95% interval). "
    "On those compared here ({n}), the pass rate moved by {change:points} points.",
    zh="在同类的其他用例上，预计变化 {low:points} 到 {high:points} 个百分点（95% 置信区间）。"
    "本次比较的 {n} 个用例，通过率变化为 {change:points} 个百分点。",
)
IF_RUN_AGAIN = Text(
    en="The change on these cases: {meaning} ({n} changed, p {p:p}).",
    zh="这些用例上的差异{meaning}（{n} 个用例有变化，p {p:p}）。",
)


# === report/json_report ===========================================================================
# Write report.json and suspects.txt.


def render_json(report: Report, batch: int = 50) -> Iterator[str]:
    """Yield report.json in pieces, so that a large report is never held as one string."""
    encoder = json.JSONEncoder(
        ensure_ascii=False, allow_nan=False, check_circular=False, default=plain_number
    )
    yield "{\n"
    for key, value in json_summary(report).items():
        yield f'"{key}": {encoder.encode(value)},\n'
    yield '"cases": [\n'
    for start in range(0, len(report.pairs), batch):
        cases = [json_case(pair) for pair in report.pairs[start : start + batch]]
        if start:
            yield ",\n"
        yield encoder.encode(cases)[1:-1]
    yield "\n]}\n"


HASHED_ROLES = ("suite", "baseline", "candidate", "rerun", "rules")


def json_summary(report: Report) -> dict[str, Any]:
    """Return every top-level key of report.json except `cases`."""
    statistics, runs = report.statistics, (report.baseline, report.candidate)
    hashes = {role: hash_of_role(role, report.sources) for role in HASHED_ROLES}
    return {
        "schema_version": 1,
        "suite": report.suite.version,
        "baseline_run": report.baseline.name,
        "candidate_run": report.candidate.name,
        "gate": json_gate(report),
        "overall": json_tally(report.overall),
        "changes": {key: report.changes[key] for key in ("improved", "regressed", "unchanged")},
        "slices": {name: json_tally(total) for name, total in report.slices.items()},
        "worst_slice": report.worst_slice,
        "scores": {name: json_score(report, name) for name in report.scores},
        "statistics": {
            "p_value": float(statistics.p_value),
            "p_worse": float(statistics.p_worse),
            "interval": statistics.interval,
            "count": statistics.cases,
            "change": float(statistics.change),
            "exact": statistics.exact,
        },
        "notices": list(map(json_notice, report.notices)),
        "runs": {run.role: count_run(run)._asdict() for run in runs},
        "fields": roles_of(report),
        "metadata": {run.role: run.shards[0].shown.metadata for run in runs},
        "input_sha256": {role: hashes[role] for role in hashes if hashes[role] or role == "suite"},
        "inputs": [
            {"role": role, "file": os.path.basename(path), "format": kind, "sha256": sha256}
            for role, path, sha256, kind in report.sources
        ],
    }


def hash_of_role(role: str, sources: list[Source]) -> str | None:
    """Return the hash of the file with this role, or for several files, a hash of their hashes."""
    hashes = sorted(source.sha256 for source in sources if source.role == role)
    if len(hashes) > 1:
        return hashlib.sha256("\n".join(hashes).encode()).hexdigest()
    return next(iter(hashes), None)


def json_gate(report: Report) -> dict[str, Any]:
    """Return the `gate` key of report.json: the verdict, and what it rests on."""
    verdict = report.verdict
    critical = next(finding for finding in verdict.findings if finding.table == "critical")
    thresholds, retries = verdict.comparison.grading.thresholds, verdict.comparison.retries
    gate = {
        "passed": verdict.passed,
        "critical_failures": critical.blame,
        "overall_drop": report.overall.drop > 0,
        "new_cases": report.changes["new"],
        "rests_on_waivers": bool(report.decisive_waivers),
        "waivers": [waiver._asdict() for waiver in verdict.waivers],
        "caveats": list(map(json_notice, report.caveats)),
        "rests_on_errors": report.rests_on_errors,
        "suspects": report.suspects,
        "retried_errors": retries.replaced,
        "reruns_used": count_used_reruns(verdict),
        "edited": {
            case_id: [edit._asdict() for edit in edits] for case_id, edits in report.edits.items()
        },
        "retired": verdict.comparison.changes.retired,
        "decided_by": {
            "fields": report.candidate.shards[0].scoring.pass_fields,
            "scores": [threshold._asdict() for threshold in thresholds],
        },
        "rules": [json_finding(finding) for finding in verdict.findings],
    }
    if verdict.steady:
        gate["steady"] = json_steady(verdict.steady, report.candidate)
    return gate


def json_notice(notice: Notice) -> dict[str, Any]:
    return {"code": notice.code, **notice.values}


def json_finding(finding: Finding) -> dict[str, Any]:
    entry = {
        "rule": rule_name(finding),
        "scope": finding.name,
        "passed": finding.passed,
        "judged": finding.judged,
        "needs_baseline": finding.needs_baseline,
        "limit": finding.limit,
        "observed": finding.observed,
        **finding.details,
        "cases": finding.blame,
    }
    if finding.slice is not None:
        entry["slice"] = finding.slice
    if finding.amounts:
        entry["amounts"] = list(map(plain_number, finding.amounts))
    return entry


def json_steady(steady: Steady, candidate: Run) -> dict[str, Any]:
    cases: dict[str, Any] = {
        case_id: {
            "state": case.state,
            "attempts": len(case.trials),
            "needed": case.failures - len(case.trials) if case.state == "suspect" else 0,
            "reruns": case.trials[len(candidate.trials[case_id]) :],
        }
        for case_id, case in steady.failed.items()
    }
    return {
        "failures": steady.failures,
        "steady": steady.guarded,
        "flaky": len(steady.flaky),
        **({"guarded_flaky": steady.guarded_flaky} if steady.guarded_flaky else {}),
        "broken": steady.ids("broken"),
        "suspects": steady.ids("suspect"),
        "cleared": steady.ids("cleared"),
        "attempts": sum(len(case["reruns"]) for case in cases.values()),
        "cases": cases,
    }


def json_tally(total: Tally) -> dict[str, Any]:
    return {
        "count": total.cases,
        "baseline_passed": total.baseline,
        "candidate_passed": total.candidate,
    }


def json_score(report: Report, name: str) -> dict[str, Any]:
    moved, interval = report.scores[name], report.intervals[name]
    rose, fell = rises_and_falls(moved)
    return {
        "count": len(moved.changes),
        "baseline": float(moved.baseline),
        "candidate": float(moved.candidate),
        "rose": rose,
        "fell": fell,
        "interval": list(map(plain_number, interval)) if interval else None,
    }


def json_case(pair: Pair) -> dict[str, Any]:
    case, baseline, candidate = pair.case, pair.baseline, pair.candidate
    return {
        "id": case.id,
        "slice": case.slice,
        "tags": case.tags or (),
        "critical": case.critical,
        "prompt": case.prompt,
        "expected": case.expected,
        "change": pair.outcome.change,
        "baseline": baseline[0] if len(baseline) == 1 else json_trials(baseline),
        "candidate": candidate[0] if len(candidate) == 1 else json_trials(candidate),
    }


def json_trials(trials: list[Result]) -> dict[str, Any] | None:
    """Return a case's trials in one run, or None if it has none.

    The top-level keys are those of the first failing trial, so `passed` means that all passed.
    """
    if not trials:
        return None
    shown = next((trial for trial in trials if not trial["passed"]), trials[0])
    return {**shown, "passed_trials": sum(trial["passed"] for trial in trials), "trials": trials}


def render_suspects(ids: list[str]) -> str:
    """Return suspects.txt, with one ID a line. An ID that a line would alter is a JSON string."""
    lines = []
    for case_id in ids:
        is_plain = case_id == one_line(case_id.strip()) and not case_id.startswith('"')
        lines.append(case_id if is_plain else json.dumps(case_id))
    return "".join(f"{line}\n" for line in lines)


# === report/brief =================================================================================
# Write the brief that opens every output: why it is blocked, what to do, and key facts.


class Fact(NamedTuple):
    """One line of the brief."""

    label: Text
    says: Phrase
    view: str = ""  # the page's filter that lists all of its cases
    code: str = ""  # says which line this is, for an output that treats it specially


class Brief(NamedTuple):
    """The lines that every output shows, in this order."""

    reasons: list[Fact]
    next_steps: list[Fact]
    facts: list[Fact]
    notes: list[Fact]  # the notices that the user should look into
    asides: list[Fact]  # background, such as how the files were read
    routine_notes: list[Fact]  # the notices that many ordinary runs have


ROUTINE_NOTICES = ("no_suite", "version_not_checked", "stale_baseline", "cached_replies", "waived")


def brief_of(report: Report) -> Brief:
    notes = notes_from(report.notices)
    return Brief(
        reasons=block_reasons(report),
        next_steps=next_steps(report),
        facts=key_facts(report),
        notes=[note for note in notes if note.code not in ROUTINE_NOTICES],
        asides=background_facts(report),
        routine_notes=[note for note in notes if note.code in ROUTINE_NOTICES],
    )


def notes_from(notices: list[Notice]) -> list[Fact]:
    """Return a line for each notice that has a sentence."""
    return [Fact(NOTE, notice.says, code=notice.code) for notice in notices if notice.says]


NOTE = Text(en="Note", zh="提示")


def block_reasons(report: Report, limit: int = 3) -> list[Fact]:
    """Return why the run is blocked: the first `limit` rules that are not met, each with its cases.

    If errors alone block it, return one line that says so instead.
    """
    critical = {
        case_id
        for finding in report.broken
        if finding.table == "critical"
        for case_id in finding.blame
    }
    # The steady rule adds nothing if all of its cases are already named as critical.
    broken = [
        finding
        for finding in report.broken
        if finding.table != "steady" or set(finding.blame) - critical
    ]
    found = [Fact(BLOCKED_BY, why_broken(report, finding), "blame") for finding in broken[:limit]]
    if report.rests_on_errors:
        ids = list(dict.fromkeys(report.candidate.errored))
        errors = (trial.get("error") for trial in report.candidate.trials[ids[0]])
        first = next(filter(None, errors))
        titles = [rule_cells(report, finding)[1] for finding in report.broken]
        says = ONLY_ERRORS_BLOCK(ids=ids, first=shorten(first, 60), rules=titles)
        return [Fact(BLOCKED_BY, says, "error")]
    if len(broken) > limit:
        found.append(Fact(BLOCKED_BY, OTHER_RULES_ARE_NOT_MET(n=len(broken) - limit)))
    return found


BLOCKED_BY = Text(en="Blocked by", zh="拦截原因")
ONLY_ERRORS_BLOCK = Text(
    en="Only errors block this, not wrong answers: {ids:few}. The first is {first}. Rules: "
    "{rules:few}.",
    zh="拦截是因为运行出错，而不是答错：{ids:few}。首条错误：{first}。涉及的规则：{rules:few}。",
)
OTHER_RULES_ARE_NOT_MET = Text(
    en="Other rules that are not met: {n}.", zh="另有 {n} 条规则未满足。"
)


def next_steps(report: Report) -> list[Fact]:
    """Return what the user should do about a BLOCKED. A PASS needs nothing."""
    if report.verdict.passed:
        return []
    if not report.suspects:
        return [Fact(NEXT, FIX_THE_ERRORS() if report.rests_on_errors else FIX_THE_CASES())]
    steps = [Fact(NEXT, RERUN_THE_SUSPECTS())]
    if numbering := report.candidate.shards[0].shown.numbering:
        flags = field_flag("id", numbering)
        steps.append(Fact(NEXT, SUSPECTS_ARE_INPUTS(flags=flags)))
    return steps


NEXT = Text(en="Next", zh="下一步")
FIX_THE_ERRORS = Text(
    en="Run it again. If the errors stay, fix their cause.",
    zh="请重新运行；如果仍然出错，请排查原因。",
)
FIX_THE_CASES = Text(
    en="Fix these cases, or waive one in the rules if it is expected to fail.",
    zh="请修复这些用例；如果某个失败是预期的，可在规则中豁免。",
)
RERUN_THE_SUSPECTS = Text(
    en="Run the cases in `suspects.txt` again with no cache, and add `--rerun FILE`.",
    zh="关闭缓存重跑 `suspects.txt` 中的用例，再加上 `--rerun FILE`。",
)
SUSPECTS_ARE_INPUTS = Text(
    en="They are named by their inputs. For the file's own IDs, add {flags}.",
    zh="这些用例以输入命名。要使用文件自带的 ID，请加上 {flags}。",
)


def key_facts(report: Report) -> list[Fact]:
    """Return the totals, and whatever else someone who reads only the verdict would miss."""
    found = [Fact(PASSED, describe_totals(report))]
    if report.decisive_waivers:
        excuses = [
            CASE_WITH(id=waiver.id, says=waiver.reason) for waiver in report.decisive_waivers
        ]
        found.append(Fact(WAIVED, PASS_RESTS_ON_WAIVERS(excuses=excuses)))
    if rerun := report.verdict.rerun_critical:
        cases = [CASE_WITH(id=i, says=ticks_and_crosses(case.trials)) for i, case in rerun.items()]
        found.append(Fact(CRITICAL_CASES_RERUN, A_FEW(items=cases)))
    found += [*regression_facts(report), *error_and_skip_facts(report), *changed_case_facts(report)]
    if remarks := list(islice(score_remarks(report), 12)):
        found.append(Fact(SECTIONS["scores"], A_LIST(items=remarks)))
    return found + notes_from(report.caveats)


CRITICAL_CASES_RERUN = Text(en="Critical, rerun", zh="重跑的关键用例")
PASS_RESTS_ON_WAIVERS = Text(
    en="it passes only because of {excuses:few}",
    zh="有了这些豁免才得以通过：{excuses:few}",
)


def regression_facts(report: Report) -> Iterator[Fact]:
    """Yield a line for the regressions that no rule blames, and one for the worst slice.

    Flaky and cleared cases are counted, and the others are named.
    """
    verdict = report.verdict
    blamed = {pair.case.id for pair in report.blamed}
    unexplained = unexplained_regressions(report)
    others = (
        set(regressed(verdict.cases.comparable)) - {pair.case.id for pair in unexplained} - blamed
    )
    cleared = len(others.intersection(verdict.steady_ids("cleared")))
    ids = [pair.case.id for pair in unexplained if pair.case.id not in blamed]
    parts = []
    if ids:
        parts.append(A_FEW(items=ids))
    if len(others) > cleared:
        parts.append(SO_MANY_ARE_FLAKY(n=len(others) - cleared))
    if cleared:
        parts.append(SO_MANY_WERE_CLEARED(n=cleared))
    if parts:
        some_are_blamed = compared_changes(report)["regressed"] > len(ids) + len(others)
        label = ALSO_REGRESSED if some_are_blamed else REGRESSED
        yield Fact(label, join_phrases(AND_ALSO, parts), "regressed")
    name = report.worst_slice
    if name and any(name in pair.case.slices() for pair in unexplained):
        says = NAMED(name=name, says=passes_in(report, report.slices[name]))
        yield Fact(WORST_SLICE, says, code="worst_slice")


SO_MANY_ARE_FLAKY = Text(en="{n} known to be flaky", zh="{n} 个原本就不稳定的用例")
SO_MANY_WERE_CLEARED = Text(en="{n} that passed in a later trial", zh="{n} 个用例随后又通过了")
ALSO_REGRESSED = Text(en="Also regressed", zh="其他退步")
REGRESSED = Text(en="Regressed", zh="退步")
WORST_SLICE = Text(en="Worst slice", zh="退步最多的分类")


def error_and_skip_facts(report: Report) -> Iterator[Fact]:
    """Yield lines for the candidate's errors and skips, and for cases that were not compared."""
    cases, run = report.verdict.cases, report.candidate

    def counted_as_failures(ids: list[str]) -> Phrase:
        return COUNTED_AS_FAILURES(n=len(ids), ids=list(dict.fromkeys(ids)))

    if run.errored and not report.rests_on_errors:  # or the reason for the block names them
        yield Fact(ERRORS, counted_as_failures(run.errored), "error")
    if run.skipped:
        yield Fact(SKIPS, counted_as_failures(run.skipped), "skipped")
    if retried := report.verdict.comparison.retries.replaced:
        yield Fact(RERUN_AFTER_ERROR, ERRORS_WERE_RERUN(n=retried))
    if len(cases.comparable) < len(cases.counted):
        compared = {pair.case.id for pair in cases.comparable}
        ids = [pair.case.id for pair in cases.counted if pair.case.id not in compared]
        yield Fact(NOT_COMPARED, BASELINE_DID_NOT_GRADE(n=len(ids), ids=ids), "uncompared")


ERRORS = Text(en="Errors", zh="出错")
SKIPS = Text(en="Skips", zh="跳过")
COUNTED_AS_FAILURES = Text(
    en="{n}, counted as failures: {ids:few}", zh="{n} 条，按未通过计：{ids:few}"
)
RERUN_AFTER_ERROR = Text(en="Rerun", zh="已重跑")
ERRORS_WERE_RERUN = Text(en="{n} that errored at first", zh="{n} 条起初出错的结果")
NOT_COMPARED = Text(en="Not compared", zh="未比较")
BASELINE_DID_NOT_GRADE = Text(
    en="{n} that the baseline did not grade: {ids:few}",
    zh="{n} 个在基线中没有有效结果：{ids:few}",
)


def changed_case_facts(report: Report, limit: int = 30) -> Iterator[Fact]:
    """Yield lines for the new, edited and retired cases, with details of up to `limit`."""
    apart, retired = report.verdict.cases.new, report.verdict.comparison.changes.retired
    added = [pair for pair in apart if pair.case.id not in report.edits]
    edited = [pair for pair in apart if pair.case.id in report.edits]
    for label, pairs, view in ((NEW, added, "new"), (EDITED, edited, "edited")):
        says = NEW_CASES_ARE_APART(n=len(pairs))
        if ids := failing(pairs):
            says = AND_ALSO(first=says, second=NEW_CASES_FAIL(n=len(ids), ids=ids))
        else:
            says = CAPTION(label=says, says=A_FEW(items=[pair.case.id for pair in pairs]))
        if pairs:
            yield Fact(label, says, view)
    counted_above = {pair.case.id for pair in edited}
    for case_id, edits in islice(report.edits.items(), limit):
        if texts := [FROM_AND_TO(old=edit.old, new=edit.new) for edit in edits]:
            yield Fact(EDITED, NAMED(name=case_id, says=A_LIST(items=texts)))
        elif case_id not in counted_above:
            yield Fact(EDITED, A_LIST(items=case_id))
    for case_id in retired[:limit]:
        row = report.baseline.rows.get(case_id)
        question = shorten(as_text(row.input), 90) if row and row.input else case_id
        says = CASE_WITH(id=case_id, says=question)
        yield Fact(RETIRED, A_LIST(items=case_id) if question == case_id else says)
    for label, count in ((EDITED, len(report.edits)), (RETIRED, len(retired))):
        if count > limit:
            yield Fact(label, MORE_ARE_IN_JSON(n=count - limit))


NEW = Text(en="New", zh="新用例")
NEW_CASES_ARE_APART = Text(en="{n}, not in the totals", zh="{n} 个，不计入总数")
NEW_CASES_FAIL = Text(en="{n} failing: {ids:few}", zh="其中 {n} 个未通过：{ids:few}")
EDITED = Text(en="Edited", zh="已修改")
RETIRED = Text(en="Retired", zh="已下线")


def background_facts(report: Report) -> list[Fact]:
    """Return how the files were read, and how many cases the steady rule guards."""
    found = [Fact(READ_AS, how_files_were_read(report))]
    if steady := report.verdict.steady:
        parts = [STEADY_CASES_ARE_GUARDED(n=steady.guarded, failures=steady.failures)]
        if guarded := len(steady.guarded_flaky):
            parts.append(FLAKY_CASES_ARE_GUARDED(n=guarded, failures=FLAKY_FAILURES))
        if unguarded := len(set(steady.flaky) - set(steady.guarded_flaky)):
            parts.append(FLAKY_CASES_ARE_NOT_GUARDED(n=unguarded))
        found.append(Fact(STEADY, join_phrases(AND_ALSO, parts)))
    return found


READ_AS = Text(en="Read as", zh="读取方式")
STEADY = Text(en="Steady", zh="稳定用例")
STEADY_CASES_ARE_GUARDED = Text(
    en="{n} steady, where {failures} failures in a row block",
    zh="{n} 个稳定用例，连续失败 {failures} 次即拦截",
)
FLAKY_CASES_ARE_GUARDED = Text(
    en="{n} flaky, where {failures} failures in a row block",
    zh="{n} 个不稳定用例，连续失败 {failures} 次即拦截",
)
FLAKY_CASES_ARE_NOT_GUARDED = Text(
    en="{n} too flaky to block alone", zh="{n} 个波动较大的用例不单独拦截"
)


# === report/markdown_report =======================================================================
# Write report.md.


MARKDOWN_BYTES = 60_000  # a pull request comment holds 65,536 characters


class MarkdownParts(NamedTuple):
    """The summary's blocks by purpose, the most important first."""

    heading: list[str]
    reasons: list[str]
    next_steps: list[str]
    facts: list[str]
    evidence: list[str]
    details: list[str]


def markdown_parts(report: Report, brief: Brief, lang: str) -> MarkdownParts:
    """Write the blocks of the summary. eval-gate arranges them with blocks of its own."""
    markdown, report = Markdown(lang), with_scores_as_judged(report)

    def captioned(found: list[Fact]) -> list[Phrase]:
        return [CAPTION(label=fact.label, says=fact.says) for fact in found]

    mark = Verbatim("✅ " if report.verdict.passed else "❌ ")
    rest = brief.notes[:20] + brief.asides + brief.routine_notes[:10]
    return MarkdownParts(
        heading=[markdown.heading(2, mark, VERDICT_WORDS[report.verdict.word])],
        reasons=[markdown.line(fact.says) for fact in brief.reasons],
        next_steps=[markdown.line(says) for says in captioned(brief.next_steps)],
        facts=[markdown.bullets(captioned(brief.facts))],
        evidence=[markdown_case(markdown, report, pair) for pair in report.blamed[:3]],
        details=[markdown.bullets(captioned(rest)), *markdown_details(markdown, report)],
    )


def markdown_summary(parts: MarkdownParts, lang: str) -> list[str]:
    """Return the blocks of report.md, with the details folded."""
    *shown, details = parts
    return [*chain.from_iterable(shown), Markdown(lang).fold(DETAILS, details)]


def markdown_details(markdown: Markdown, report: Report) -> Iterator[Md]:
    """Yield the tables of rules, slices and scores. For a PASS, add a few cases that did badly."""

    def table(head: Sequence[Any], rows: Iterable[Any], total: int, limit: int) -> Iterator[Md]:
        if total:
            yield markdown.table(head, islice(rows, limit))
        if total > limit:
            yield markdown.line(MORE_ARE_IN_JSON(n=total - limit))

    findings = rule_rows(report)
    rows = (rule_cells(report, finding) for finding in findings)
    yield from table(RULE_HEADS, rows, len(findings), limit=15)
    if not report.alone:
        yield markdown.bullets(statistics_lines(report))
    slices = ([name, passes_in(report, total)] for name, total in report.slices.items())
    yield from table([SLICE, PASSED], slices, len(report.slices), limit=10)
    scores = (score_cells(report, name) for name in report.scores)
    head = [SCORE, *report.sides, CASES, ROSE, FELL, INTERVAL_OF_CHANGE]
    yield from table(head, scores, len(report.scores), limit=15)
    if report.verdict.passed:
        new = report.verdict.cases.new
        for pair in unexplained_regressions(report)[:3] + pairs_with(failing(new)[:3], new):
            yield markdown_case(markdown, report, pair)


SCORE = Text(en="Score", zh="分数")
ROSE = Text(en="Cases that rose", zh="上升的用例")
FELL = Text(en="Cases that fell", zh="下降的用例")


def score_cells(report: Report, name: str) -> list[Any]:
    """Return a score's row in the table of scores."""
    moved = report.scores[name]
    figures = [moved.baseline, moved.candidate, len(moved.changes), *rises_and_falls(moved)]
    return [name, *figures, score_interval(report, name)]


def markdown_case(markdown: Markdown, report: Report, pair: Pair) -> Md:
    """Write one case as a block: its question, and each run's answer with any error or reason."""
    blocks = [markdown.heading(4, pair.case.id)]

    def add(caption: Phrase | Text, text: str | None) -> None:
        blocks.append(markdown.line(caption))
        if text:
            blocks.append(markdown.block(shorten(text, 700)))

    def add_side(side: Text | str, trials: list[Result], trial: Result | None, answer: str) -> None:
        add(CAPTION(label=side, says=side_state(trials)), answer)
        if trial and trial.get("error"):
            add(ERROR_SAID, trial["error"])
        elif trial and not trial["passed"] and trial.get("reason"):
            add(GRADER_SAID, trial["reason"])

    for title, text in question_of(report, pair.case):
        if text != pair.case.id:
            add(title, text)
    shown = representative_trials(pair)
    old, new = zip(
        report.sides, (pair.baseline, pair.candidate), shown, excerpts(shown, 600), strict=True
    )
    for side in report.shown_sides(old, new):
        add_side(*side)
    if rerun := wrong_only_in_rerun(report, pair):
        add_side(A_RERUN, [rerun], rerun, answer_of(rerun))
    return markdown.together(blocks)


A_RERUN = Text(en="Rerun", zh="重跑")


# === report/page/stylesheet =======================================================================
# Hold the page's stylesheet.


STYLESHEET = """
/* Colours. Text meets WCAG AA on each background that it is used on. Print is always light. */
:root {
  color-scheme: light dark;
  --page: #f6f7f9;
  --card: #fff;
  --ink: #1b2028;
  --dim: #555e6b;
  --line: #d5d9e0;
  --link: #0b57c2;
  --bad: #b3202c;
  --bad-bg: #fdebec;
  --good: #14692f;
  --good-bg: #e3f5e8;
  --warn: #7a5200;
  --warn-bg: #fff4d6;
  --mark: #ffe9a3;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #101318;
    --card: #191d24;
    --ink: #e6e9ee;
    --dim: #a3acb9;
    --line: #363d49;
    --link: #82b4ff;
    --bad: #ff9a9f;
    --bad-bg: #401c21;
    --good: #7fdc9b;
    --good-bg: #14331f;
    --warn: #f0c563;
    --warn-bg: #342a10;
    --mark: #4d3f12;
  }
}

/* Text */
* { box-sizing: border-box; }
body {
  max-width: 72rem;
  margin: 0 auto;
  padding: 1rem;
  background: var(--page);
  color: var(--ink);
  font: 15px/1.5 system-ui, "Segoe UI", "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC",
    sans-serif;
  overflow-wrap: break-word;
}
h1, h2, h3, h4, p, ul, ol { margin: 0; }
h2 { margin-bottom: .4rem; font-size: 1.05rem; }
h3, h4 { color: var(--dim); font-size: .85rem; }
ul, ol { padding-left: 1.2rem; }
a { color: var(--link); }
code { font: .92em ui-monospace, Consolas, monospace; unicode-bidi: isolate; }
summary { cursor: pointer; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; }
small, .dim { color: var(--dim); }
.good { color: var(--good); }
.bad { color: var(--bad); }
.text { white-space: pre-wrap; unicode-bidi: plaintext; overflow: clip; tab-size: 4; }
.fold { margin-top: .4rem; }
.fold > summary { padding: .15rem 0; color: var(--dim); font-size: .9rem; }

/* Differences are underlined too, so that they do not rest on colour. */
del, ins {
  border-radius: 2px;
  background: var(--mark);
  text-decoration: underline;
  text-decoration-color: var(--dim);
  text-underline-offset: .25em;
}
del { text-decoration-style: dotted; }
.break::before { content: "↵"; }

/* Cards */
header, section, #rules, .case { border: 1px solid var(--line); border-radius: 8px; }
header, section { margin-bottom: .75rem; padding: .8rem 1rem; background: var(--card); }
#rules { margin-bottom: .75rem; padding: .4rem 1rem; background: var(--card); }
footer { padding: 1rem 0; color: var(--dim); font-size: .85rem; }
footer p { margin-top: .5rem; }

/* The verdict */
header { border-left: 8px solid var(--good); }
header.blocked { border-left-color: var(--bad); }
h1 { color: var(--good); font-size: 1.8rem; line-height: 1.25; }
.blocked h1 { color: var(--bad); }
.reason { font-size: 1.15rem; }
dl { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: 0 1rem; margin: .4rem 0; }
dt { color: var(--dim); }
dd { margin: 0; }

/* Tables. Only the user's long names may break within a word, and they keep some width. */
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem .5rem; text-align: left; }
th { color: var(--dim); font-size: .85rem; white-space: nowrap; }
td { border-top: 1px solid var(--line); }
td code { display: inline-block; max-width: min(16rem, 22vw); vertical-align: top; }
td a code { text-decoration: underline; }
.rules td { vertical-align: top; }
.rules td:first-child { font-weight: 600; white-space: nowrap; }
.holds > :first-child { color: var(--good); }
.breaks > :first-child { color: var(--bad); }
.breaks { background: var(--bad-bg); }
.slices td + td { white-space: nowrap; }
.slices td:last-child { width: 32%; }
.setup { table-layout: fixed; }
.setup th:first-child { width: 9rem; }
.setup td { vertical-align: top; }
.setup td code { display: inline; }

/* Charts */
svg { display: block; width: 100%; overflow: visible; }
rect { fill: var(--link); }
rect.before { fill: none; stroke: var(--dim); }
rect.good, rect.bad { fill: currentColor; }
rect.neutral { fill: var(--dim); }
line { stroke: var(--dim); }
line.axis { stroke: var(--line); }
line.band { stroke: var(--link); stroke-width: 6; stroke-linecap: round; }
circle { fill: var(--ink); stroke: var(--card); }
text { fill: var(--dim); font-size: 12px; }
.noise { display: grid; grid-template-columns: 2fr 1fr; gap: .5rem 2rem; align-items: center; }

/* Scores */
.scores {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(min(19rem, 100%), 1fr));
  gap: .6rem;
  align-items: start;
  margin-top: .5rem;
}
.score, .side { padding: .5rem .7rem; border: 1px solid var(--line); border-radius: 6px; }
.score { font-size: .88rem; }
.score h3 { color: var(--ink); font-size: 1rem; }
.score h3 code { margin-right: .4rem; font-weight: 700; }
.score h3 + p { font-size: 1.1rem; }
.score svg { max-width: 34rem; margin: 1rem 0 .2rem; }
.score h4 { margin-top: .4rem; }
.score ol { padding-left: 2.4rem; }
.score li { padding: .15rem 0; }
.limit { margin-top: .4rem; padding-top: .4rem; border-top: 1px solid var(--line); }

/* Filters. Picking a slice hides every case, and that slice's own rule, which comes
   last, brings its cases back. */
.onward, .bar > div { display: flex; flex-wrap: wrap; gap: .4rem; min-width: 0; }
nav a {
  padding: .2rem .75rem;
  border: 1px solid var(--line);
  border-radius: 1rem;
  background: var(--card);
  color: var(--ink);
  text-decoration: none;
  scroll-margin-top: 3.5rem;
}
nav a:hover { border-color: var(--link); }
nav b { margin-left: .3rem; }
.bar { display: none; align-items: baseline; margin-bottom: .2rem; }
.bar > span { flex: 0 0 4.8rem; }
.bar > div { padding: 4px; }
.narrowed { display: none; font-size: .88rem; }
.narrowed a { display: inline-block; }
.filters:has(:target:not(#show-all)) .narrowed { display: block; }
.filters { margin-bottom: .4rem; }
.filters:has(:target:not(.picks-any)) ~ .list > .case { display: none; }
.filters:not(:has(:target)) :is(.for-all, .for-any) { display: flex; }
.filters:not(:has(:target)) :is(.to-all, .to-any) {
  display: block;
  background: var(--ink);
  color: var(--card);
}

/* A case's line. It wraps, so that whatever the browser's search finds can be seen. */
#cases { margin: 1rem 0; }
#cases > p { margin-bottom: .4rem; }
.case { position: relative; margin-bottom: .3rem; background: var(--card); }
.case > p, .case > details > summary {
  padding: .4rem 3.6rem .4rem 1.8rem;
  list-style: none;
}
.case > details > summary:focus-visible { border-radius: 8px; outline-offset: -2px; }
.case > details > summary::-webkit-details-marker { display: none; }
.case > details > summary::before {
  content: var(--arrow, "▸") / "";
  position: absolute;
  left: .75rem;
}
.case > p > *, .case > details > summary > * { margin-right: .4rem; }
.case > p > code, summary > code { font-weight: 700; }
.case bdi { display: var(--question, inline); color: var(--dim); }
.case > p > i { color: var(--dim); font-size: .82rem; font-style: normal; }
.case > p > i, .case small { display: inline-block; max-width: 100%; }
.case > a { position: absolute; top: .3rem; right: .4rem; padding: .2rem .4rem; font-size: .85rem; }
.tag {
  display: inline-block;
  max-width: 100%;
  padding: 0 .45rem;
  border-radius: 4px;
  background: var(--page);
  font-size: .82rem;
}
.case.blame { border-left: 4px solid var(--bad); }
.tag.broken, .tag.regressed, .tag.always, .tag.sometimes {
  background: var(--bad-bg);
  color: var(--bad);
}
.tag.suspect, .tag.flaky, .tag.error, .tag.marked {
  background: var(--warn-bg);
  color: var(--warn);
}
.tag.improved, .tag.cleared { background: var(--good-bg); color: var(--good); }

/* The case that a link leads to. */
.case, .body { scroll-margin-top: 6rem; }
.case:target { outline: 2px solid var(--link); }
.case:has(:target) { outline: 2px solid var(--link); }

/* An open case shows its body, and so drops the question from its line. Print and links open a
   case by setting the same three variables. */
.case > details[open] { --body: visible; --question: none; --arrow: "▾"; }
.case > details::details-content { content-visibility: var(--body, hidden); }

/* A browser opens the case that a link leads to, but Chromium does not on a reload. A paused
   animation holds the case open, and ends once it is really open, so that it can be closed. */
@supports selector(::details-content) {
  @keyframes held-open { from, to { --body: visible; --question: none; --arrow: "▾"; } }
  .case > details:has(:target) { animation: held-open 1ms paused; }
  .case > details[open]:has(:target) { animation-play-state: running; }
}

/* A case's body */
.body {
  display: grid;
  grid-template-columns: repeat(2, minmax(0, 1fr));
  gap: .5rem .6rem;
  padding: 0 .8rem .8rem;
}
.given, .attempts, .side:not(.side + .side):last-child { grid-column: 1 / -1; }
.given { display: grid; grid-template-columns: 9rem minmax(0, 1fr); align-items: baseline; }
.attempts { padding: .4rem .7rem; border-radius: 6px; background: var(--page); }
.side h3.good { color: var(--good); }
.side h3.bad { color: var(--bad); }
.side h4 { margin-top: .4rem; padding-top: .3rem; border-top: 1px solid var(--line); }
.remark { margin-top: .4rem; font-size: .9rem; }
.remark b, .values code { color: var(--dim); }
.values { display: flex; flex-wrap: wrap; gap: 0 1rem; margin-top: .4rem; padding: 0; }
.values li { max-width: 100%; font-size: .88rem; list-style: none; }

/* A phone: one column, with each table row as a block of labelled cells. */
@media screen and (max-width: 44rem) {
  body { padding: .5rem; }
  dl { gap: 0 .6rem; font-size: .92rem; }
  .body, .given, .noise { grid-template-columns: minmax(0, 1fr); }
  thead { position: absolute; width: 1px; overflow: hidden; clip-path: inset(50%); }
  table, tbody { display: block; }
  tr { display: flex; flex-wrap: wrap; gap: 0 .8rem; padding: .4rem; }
  tr { border-top: 1px solid var(--line); }
  td { min-width: 0; padding: 0; border: 0; }
  td code { display: inline; }
  td[data-label]:not(:empty)::before { content: attr(data-label) " "; color: var(--dim); }
  .rules td:nth-child(n + 3), .setup td { width: 100%; }
  .slices td:first-child, .slices td:last-child { width: 100%; }
  .setup td:first-child { font-weight: 600; }
  .bar { flex-direction: column; }
  .bar > span { flex-basis: auto; }
  .bar > div { max-width: 100%; }
  nav a { max-width: 100%; scroll-margin-top: 10rem; }
  .case bdi { display: var(--question, block); }
}

/* Print: of the filters only those in force, and cases opened, but for a long list's unchanged. */
@media print {
  * { print-color-adjust: exact; }
  :root { font-size: 13px; }
  :focus-visible { outline: none; }
  body { max-width: none; padding: 0; background: none; font-size: 12px; }
  .bar a, .case > a, .onward, .filters > .fold { display: none; }
  .narrowed { visibility: hidden; height: 0; }
  tr, .score, .case > p { break-inside: avoid; }
  h2, h3, h4, summary, .filters { break-after: avoid; }
  #rules::details-content, .fold::details-content { content-visibility: visible; }
  @supports not selector(::details-content) { .fold:not([open]) { display: none; } }
  @supports selector(::details-content) {
    .few > .case > details,
    .filters:has(.few:target) ~ .list > .case > details,
    .case:not(.passing, .failing) > details { --body: visible; --question: none; --arrow: "▾"; }
  }
}
"""


# === report/page/charts ===========================================================================
# Draw the shapes that the page's charts share.


def interval_shapes(low: float, middle: float, high: float, reach: float, y: int) -> list[Html]:
    """Draw an axis from -reach to reach, with a band for an interval and a dot for its estimate."""
    return [
        el("line", x1="0%", x2="100%", y1=y, y2=y, class_="axis"),
        el(
            "line",
            x1=axis_position(low, reach),
            x2=axis_position(high, reach),
            y1=y,
            y2=y,
            class_="band",
        ),
        el("circle", cx=axis_position(middle, reach), cy=y, r=4),
    ]


def axis_position(value: float, reach: float) -> str:
    """Return a value's position on an axis from -reach to reach, as a percentage of its width."""
    return f"{0.5 + value / (reach or 1) / 2:.1%}"


def chart_text(text: str, x: str, y: int, anchor: str = "middle") -> Html:
    return el("text", text, x=x, y=y, text_anchor=anchor)


# === report/page/diff =============================================================================
# Mark where two answers differ.


# A word or any one character, with one space after it; a line break; or any other run of spaces,
# such as indentation. Chinese and Japanese have no spaces between words, so they go by character.
TOKEN = re.compile(r"[^\W\u3040-\u9fff]+ ?|\S ?|\n|[^\S\n]+")


def mark_differences(old: str, new: str) -> tuple[list[str], list[str]]:
    """Return both answers in pieces, with their differences in <del> and <ins>.

    Answers that share under half of their text are left unmarked. If they differ only in
    whitespace, the whitespace is marked.
    """
    if old == new:
        return [old], [new]
    before, after = TOKEN.findall(old), TOKEN.findall(new)
    if "".join(old.split()) == "".join(new.split()):
        before, after = re.findall(r"\S+|\s", old), re.findall(r"\S+|\s", new)
        kept = list(common_tokens(before, after))
    else:
        kept = shared_passages(before, after)
    if not kept:
        return [old], [new]
    return mark_tokens(before, {i for i, _ in kept}, "del"), mark_tokens(
        after, {j for _, j in kept}, "ins"
    )


def shared_passages(before: list[str], after: list[str]) -> list[tuple[int, int]]:
    """Return the positions of the tokens that two texts share, or none if they share under half."""
    old = [token.rstrip(" ") or token for token in before]
    new = [token.rstrip(" ") or token for token in after]
    half = (len(old) + len(new)) / 4  # of their mean length
    in_new = set(new)
    if sum(token in in_new for token in old) < half:  # a quick test that ignores their order
        return []
    common = list(common_tokens(old, new))

    # Drop a match that has no matching neighbour. It is chance, and would only break up the marks.
    found = {(-1, -1), (len(old), len(new)), *common}
    kept = [(i, j) for i, j in common if (i - 1, j - 1) in found or (i + 1, j + 1) in found]
    if len(kept) < half:
        return []
    return kept


def mark_tokens(tokens: list[str], shared: set[int], tag: str) -> list[str]:
    """Return the text in pieces, with each stretch of tokens that is not shared inside `tag`."""
    parts = []
    for is_shared, indexes in groupby(range(len(tokens)), lambda index: index in shared):
        text = "".join([tokens[index] for index in indexes])
        if is_shared:
            parts.append(text)
        elif text.isspace() and "\n" in text:  # the stylesheet draws a sign for a line break
            parts.append(el(tag, text, class_="break"))
        elif text[-1] == " " and not text[-2:].isspace():  # the space that follows a word
            parts += [el(tag, text[:-1]), " "]
        else:
            parts.append(el(tag, text))
    return parts


def common_tokens(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """Yield the positions, in both lists, of a longest common subsequence, from its end.

    The method is the usual dynamic programme, with each row held in the bits of one integer
    (Hyyrö's form): a 0 marks where the row's value steps up. Its cost is the same for any text,
    whereas difflib can take minutes on repetitive answers.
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


# === report/page/listing ==========================================================================
# Choose which cases the page lists, and in what order.


LISTED_CASES = 3_000  # the most cases that get a line; up to this many, all show their answers
FULL_CASES = 300  # how many cases show their answers in a larger run

TABLE_ROWS = 100  # also the most slices that can be filtered by, and the most trials shown
SCORE_CARDS = 40


class Listing(NamedTuple):
    """The cases that are on the page."""

    pairs: list[Pair]  # the most important first
    in_full: list[Pair]  # those to show with their answers, in the order in which they get room
    statuses: dict[str, tuple[str, ...]]  # by ID, the keys of CASE_STATUSES that apply
    movers: dict[str, list[str]]  # by score, the cases that it moved furthest
    same_views: dict[str, str]  # maps a dropped status to the one that has the same cases


def score_sort_key(report: Report, name: str) -> tuple[bool, bool]:
    """Return a sort key: first scores that break a limit, then those with a known direction."""
    is_broken = any(finding.table == "scores" and finding.name == name for finding in report.broken)
    return not is_broken, not better_direction(report, name)


def furthest_moved(report: Report, limit: int = 10) -> dict[str, list[str]]:
    """Return, for each score that gets a card, the cases in which it rose or fell most."""
    movers = {}
    for name in sorted(report.scores, key=partial(score_sort_key, report))[:SCORE_CARDS]:
        changes = report.scores[name].changes
        sizes = {case_id: abs(change) for case_id, change in changes.items() if change}
        movers[name] = nlargest(limit, sizes, key=lambda case_id: sizes[case_id])
    return movers


def list_cases(report: Report, max_cases: int) -> Listing:
    """Choose up to `max_cases` cases for the page, and give each its statuses.

    Each status, unmet rule and score has a queue of cases. The queues take turns at first, so that
    in a large run a long queue cannot crowd out the others.
    """
    compared = pairs_as_compared(report)
    groups, named = group_by_outcome(compared), ids_by_status(report)
    found = {status: by_id(pairs[:max_cases]) for status, pairs in groups.items()}
    ids = {status: list(islice(members, max_cases)) for status, members in (found | named).items()}
    blamed, *changed, still_failing, still_passing = (ids[status] for status in CASE_STATUSES)
    first = first_to_blame(report, ids["regressed"])[:max_cases]
    in_order = [first, *changed, blamed, still_failing, still_passing]

    movers = furthest_moved(report)
    queues = [*in_order, *(finding.blame for finding in report.broken[:TABLE_ROWS])]
    queues += movers.values()
    most_serious = [
        finding.blame for finding in report.broken if finding.table in ("critical", "steady")
    ]
    rest = [*most_serious, ids["regressed"], *in_order]
    chosen = first_distinct(max_cases, round_robin(queues, TABLE_ROWS), *rest)
    max_in_full = max_cases if len(report.pairs) <= max_cases else FULL_CASES
    in_full = first_distinct(max_in_full, round_robin(queues, 15), *rest)

    known = dict(chain.from_iterable(members.items() for members in found.values()))
    known |= by_id(pairs_with(not_among(chosen, known), compared))
    pairs = {case_id: known[case_id] for case_id in chain(*in_order, chosen) if case_id in chosen}
    statuses = {case_id: outcome_statuses(pair.outcome) for case_id, pair in pairs.items()}
    same_views = {}
    if named["blame"].keys() == {pair.case.id for pair in groups["regressed"]}:
        named["blame"], same_views = {}, {"blame": "regressed"}
    for status, members in named.items():
        for case_id in members.keys() & statuses.keys():
            statuses[case_id] += (status,)
    return Listing(
        pairs=list(pairs.values()),
        in_full=[pairs[case_id] for case_id in in_full if case_id in pairs],
        statuses=statuses,
        movers=movers,
        same_views=same_views,
    )


STEADY_STATES = {
    "broken": Text(en="Broken", zh="重跑后仍失败"),
    "suspect": Text(en="Suspect", zh="待重跑确认"),
    "cleared": Text(en="Cleared", zh="偶发失败"),
}
TO_BLAME = Text(en="Blocking", zh="导致拦截")

# The statuses that a case can have, the most important first. Each is a filter too.
CASE_STATUSES = {
    "blame": TO_BLAME,
    "broken": STEADY_STATES["broken"],
    "suspect": STEADY_STATES["suspect"],
    "regressed": Text(en="▼ Regressed", zh="▼ 退步"),
    "always": Text(en="▼ Now always fails", zh="▼ 现在每次都失败"),
    "sometimes": Text(en="▽ Now sometimes fails", zh="▽ 现在有时失败"),
    "cleared": STEADY_STATES["cleared"],
    "flaky": Text(en="≈ Flaky", zh="≈ 不稳定"),
    "improved": Text(en="▲ Improved", zh="▲ 进步"),
    "new": Text(en="+ New", zh="+ 新用例"),
    "edited": Text(en="Edited", zh="已修改"),
    "uncompared": Text(en="Not compared", zh="未比较"),
    "error": Text(en="! Error", zh="! 出错"),
    "skipped": Text(en="– Skipped", zh="– 已跳过"),
    "failing": Text(en="✗ Still failing", zh="✗ 仍未通过"),
    "passing": Text(en="✓ Still passing", zh="✓ 保持通过"),
}


def pairs_as_compared(report: Report) -> list[Pair]:
    """Return every case with all its trials, and with the outcome that the rules saw.

    The rules leave out the baseline's errors and skips, so recovering from one is no improvement.
    A case that they compare with nothing has the outcome of a new case, with no baseline trials.
    """
    cases = report.verdict.cases
    if report.alone or cases.comparable is cases.all:
        return cases.all
    outcomes = {pair.case.id: pair.outcome for pair in cases.comparable}
    pairs = []
    for pair in cases.all:
        outcome = outcomes.get(pair.case.id)
        if outcome is None:
            outcome = outcome_of(0, 0, pair.outcome.after, len(pair.candidate), True)
        pairs.append(pair if outcome is pair.outcome else replace(pair, outcome=outcome))
    return pairs


def by_id(pairs: list[Pair]) -> dict[str, Pair]:
    return {pair.case.id: pair for pair in pairs}


def first_to_blame(report: Report, regressed_ids: list[str]) -> list[str]:
    """Return the cases that open the list, rule by rule, with critical and steady cases first.

    `regressed_ids` has the largest fall first. `min_pass_rate` blames every failure, however old,
    so its cases are not moved to the top.
    """
    ids: list[str] = []
    for finding in sorted(
        report.broken, key=lambda finding: finding.table not in ("critical", "steady")
    ):
        if finding.key == "min_pass_rate":
            continue
        if finding.table == "overall":
            blamed = set(finding.blame)
            ids += [case_id for case_id in regressed_ids if case_id in blamed]
        else:
            ids += finding.blame[:LISTED_CASES]
    return list(dict.fromkeys(ids))


@cache
def outcome_statuses(outcome: Outcome) -> tuple[str, ...]:
    """Return the statuses that follow from a case's pass counts alone."""
    if outcome.change == "new":  # `ids_by_status` says why it is not compared
        return ()
    statuses = []
    if outcome.change != "unchanged":
        statuses.append(outcome.change)
    is_flaky = 0 < outcome.before < outcome.baseline_trials
    if is_flaky:
        statuses.append("flaky")
    if outcome.change == "regressed" and outcome.candidate_trials > 1:
        if not outcome.after:
            statuses.append("always")
        elif not is_flaky:
            statuses.append("sometimes")
    if not statuses:
        statuses.append("passing" if outcome.after else "failing")
    return tuple(statuses)


def group_by_outcome(pairs: list[Pair]) -> dict[str, list[Pair]]:
    """Group the cases by the statuses of their outcomes, with the largest change first."""
    alike = defaultdict(list)
    for pair in pairs:
        alike[pair.outcome].append(pair)

    def change(outcome: Outcome) -> Fraction:
        before = Fraction(outcome.before, outcome.baseline_trials or 1)
        return abs(Fraction(outcome.after, outcome.candidate_trials) - before)

    groups: dict[str, list[Pair]] = {status: [] for status in CASE_STATUSES}
    for outcome in sorted(alike, key=change, reverse=True):
        for status in outcome_statuses(outcome):
            groups[status] += alike[outcome]
    return groups


def ids_by_status(report: Report) -> dict[str, dict[str, None]]:
    """Return the IDs, in order, for each status that does not follow from pass counts."""
    verdict, cases = report.verdict, report.suite.cases
    found = {
        "blame": [pair.case.id for pair in report.blamed],
        "new": verdict.comparison.changes.added,
        "edited": verdict.comparison.changes.edited,
        "error": [case_id for case_id in report.candidate.errored if case_id in cases],
        "skipped": [case_id for case_id in report.candidate.skipped if case_id in cases],
    }
    if not report.alone and len(verdict.cases.comparable) < len(verdict.cases.counted):
        compared = by_id(verdict.cases.comparable)
        found["uncompared"] = list(not_among(by_id(verdict.cases.counted), compared))
    found |= {state: verdict.steady_ids(state) for state in STEADY_STATES}
    return {status: dict.fromkeys(ids) for status, ids in found.items()}


def round_robin(queues: list[list[str]], depth: int) -> Iterator[str]:
    """Yield the first ID of each queue, then the second of each, and so on to this depth."""
    for rank in range(depth):
        yield from [queue[rank] for queue in queues if rank < len(queue)]


def first_distinct(limit: int, *queues: Iterable[str]) -> dict[str, None]:
    """Return the first `limit` distinct IDs, taking the queues one after another."""
    chosen: dict[str, None] = {}
    for case_id in chain(*queues):
        if len(chosen) == limit:
            break
        chosen[case_id] = None
    return chosen


def score_blame(report: Report, ids: Collection[str]) -> dict[str, list[Finding]]:
    """Return, for each of these cases, the broken limits on scores that blame it."""
    blamed = defaultdict(list)
    for finding in report.broken:
        if not finding.amounts:
            continue
        for case_id in finding.blame:
            if case_id in ids:
                blamed[case_id].append(finding)
    return dict(blamed)


def anchor_of(case_id: str) -> str:
    """Return a case's anchor. It is a hash, so it is safe and is the same in every report."""
    return f"case-{hashlib.sha256(case_id.encode(errors='surrogatepass')).hexdigest()[:12]}"


def view_id(status: str, slice_key: str) -> str:
    """Return the anchor of a view, which shows one status (or "all") in one slice (or "any").

    A view's chip links to itself, and the stylesheet hides the other cases while that chip is the
    URL's target. So a view can be sent to someone, Back undoes it, and no filter can hide a case
    when a link to that case is followed.
    """
    if slice_key == "any":
        return f"show-{status}"
    return f"show-{status}-{slice_key}"


def count_views(listing: Listing, slice_keys: dict[str, str]) -> Counter[tuple[str, str]]:
    """Count the listed cases that each view shows."""
    kinds = Counter((listing.statuses[pair.case.id], *pair.case.slices()) for pair in listing.pairs)
    views: Counter[tuple[str, str]] = Counter()
    for (statuses, *slices), count in kinds.items():
        keys = [slice_keys[str(name)] for name in slices if name in slice_keys]
        for view in product(("all", *statuses), ("any", *keys)):
            views[view] += count
    return views


# === report/page/builder ==========================================================================
# Hold the state and the helpers that all parts of the page share.


# This limit keeps the page quick to write and to open, however large the run.
PAGE_BYTES = 4_900_000

Child = str | Text | Phrase


class Page:
    """A page that is being built. Its methods write elements whose children may be sentences."""

    def __init__(self, report: Report, brief: Brief, lang: str, max_cases: int) -> None:
        self.report = report
        self.brief = brief
        self.lang = lang
        self.listing = list_cases(report, max_cases)
        self.statuses = CASE_STATUSES | (STATUSES_WITHOUT_BASELINE if report.alone else {})
        self.anchors = {case_id: anchor_of(case_id) for case_id in self.listing.statuses}
        self.slice_keys = {
            name: f"s{position}"
            for position, name in enumerate(islice(report.slices, TABLE_ROWS), 1)
        }
        self.views = count_views(self.listing, self.slice_keys)
        self.waived = {waiver.id for waiver in report.verdict.waivers}
        self.score_blame = score_blame(report, self.anchors)

        # These map a name, as a sentence quotes it, to the anchor that it links to.
        self.to_cases = anchors_by_name(self.anchors)
        self.to_slices = anchors_by_name(
            {
                name: view_id("all", key)
                for name, key in self.slice_keys.items()
                if self.views["all", key]
            }
        )

        self.to_names = self.to_slices | self.to_cases

        # Thousands of cases repeat the same headings and tags, so each is written only once.
        self.cached_el = cache(self.el)
        self.tags = cache(partial(case_tags, self))

    def el(self, tag: str, *children: Child, **attributes: str | bool) -> Html:
        """Write an element as `el` does, with its sentences in the page's language."""
        parts: list[str] = []
        for child in children:
            if isinstance(child, str):
                parts.append(child)
            else:
                parts += self.words(child, links={})
        return el(tag, *parts, **attributes)

    def words(self, says: Phrase | Text, links: Mapping[str, str], view: str = "") -> Iterator[str]:
        """Yield a sentence's pieces, with the user's text as code, linked if it is in `links`.

        The "N more" at the end of a shortened list links to `view`, which shows the whole list.
        """
        for piece in pieces(says, self.lang):
            if isinstance(piece, More) and self.views[view, "any"]:
                yield el("a", piece, href=f"#{view_id(view, 'any')}")
            elif not isinstance(piece, Quoted):
                yield piece
            elif piece in links:
                yield el("a", el("code", piece), href=f"#{links[piece]}")
            else:
                yield el("code", piece)

    def section(self, key: str, *children: Child) -> Html:
        return self.el("section", self.el("h2", SECTIONS[key]), *children, id=key)

    def fact(self, fact: Fact) -> list[str]:
        """Return the pieces of a fact's sentence, with links to its cases and slices."""
        links = self.to_names
        if fact.code == "worst_slice":  # a case of the same name must not take the slice's link
            links = self.to_cases | self.to_slices
        view = self.listing.same_views.get(fact.view, fact.view)
        return list(self.words(fact.says, links, view))

    def facts(self, found: list[Fact]) -> Html:
        """Write facts as a definition list."""
        items = [fragment(self.el("dt", fact.label), el("dd", *self.fact(fact))) for fact in found]
        return el("dl", *items)

    def hint(self, *children: Child) -> Html:
        """Write a paragraph of dimmed text."""
        return self.el("p", *children, class_="dim")

    def cell(self, head: Text | str, *children: Child) -> Html:
        """Write a table cell that repeats its column's name on a narrow screen."""
        return self.el(
            "td", *children, data_label=head if isinstance(head, str) else say(head, self.lang)
        )

    def table(self, kind: str, head: Sequence[Child], rows: list[Html]) -> Html:
        cells = [self.el("th", text, scope="col") for text in head]
        return el("table", el("thead", el("tr", *cells)), el("tbody", *rows), class_=kind)

    def fold(self, title: Child, *children: Child) -> Html:
        """Write a collapsed section."""
        return self.el("details", self.el("summary", title), *children, class_="fold")

    def left_out(self, total: int, shown: int = TABLE_ROWS) -> str:
        """Write a hint that says how many items were left out, or nothing if none was."""
        if total <= shown:
            return ""
        return self.hint(MORE_ARE_IN_JSON(n=total - shown))


STATUSES_WITHOUT_BASELINE = {
    "failing": Text(en="✗ Failing", zh="✗ 未通过"),
    "passing": Text(en="✓ Passing", zh="✓ 通过"),
}


def size_of(parts: Iterable[str]) -> int:
    """Count the bytes that these strings take in UTF-8."""
    return sum([len(part) if part.isascii() else len(encode(part)) for part in parts])


def anchors_by_name(anchors: dict[str, str]) -> dict[str, str]:
    """Return the anchors, also keyed by the quoted form of each name that quoting may alter."""
    altered = [name for name in anchors if len(name) > 100 or not name.isprintable()]
    return anchors | {quoted(name): anchors[name] for name in altered}


def code(name: str, limit: int = 300) -> Html:
    """Write a name as code, on one line and shortened to `limit`."""
    return el("code", one_line(shorten(name, limit)))


def main_status(page: Page, pair: Pair) -> str:
    """Return the one status that a case's tag shows.

    An error or a skip is that status only if the case gave no wrong answer.
    """
    statuses = page.listing.statuses[pair.case.id]
    for status in ("error", "skipped"):
        if status in statuses and not wrong_answers(pair.candidate + reruns_of(page.report, pair)):
            return status
    return next(status for status in TAGS_FIRST if status in statuses)


TAGS_FIRST = (
    *("broken", "suspect", "cleared", "always", "sometimes", "flaky", "regressed", "improved"),
    *("new", "edited", "uncompared", "failing", "passing"),
)


def case_tags(
    page: Page,
    state: str,
    statuses: tuple[str, ...],
    outcome: Outcome,
    slices: tuple[str, ...],
    critical: bool,
    waived: bool,
    width: int,
) -> tuple[Html, Html, Html]:
    """Return a case's CSS classes, its tags, and the text of its link.

    They depend only on these arguments, which many cases share, so `Page.tags` caches the result.
    """
    tags = [page.cached_el("span", page.statuses[state], class_=f"tag {state}")]
    if critical:
        tags.append(page.cached_el("span", CRITICAL, class_="tag marked"))
    if waived:
        tags.append(page.cached_el("span", WAIVED, class_="tag marked"))
    if max(outcome.baseline_trials, outcome.candidate_trials) > 1 or outcome.change == "new":
        passes = f"{outcome.after}/{outcome.candidate_trials}"
        if outcome.baseline_trials and not page.report.alone:
            passes = f"{outcome.before}/{outcome.baseline_trials} → {passes}"
        tags.append(page.el("small", TRIALS_THAT_PASSED(counts=Verbatim(passes))))
    if slices:
        tags.append(el("small", one_line(shorten(" · ".join(slices), width // 3))))
    keys = [page.slice_keys[name] for name in slices if name in page.slice_keys]
    classes = " ".join(["case", *statuses, *keys])
    return fragment(classes), fragment(*tags), fragment(say(LINK, page.lang))


CRITICAL = Text(en="Critical", zh="关键用例")
TRIALS_THAT_PASSED = Text(en="trials passed {counts}", zh="通过次数 {counts}")
LINK = Text(en="Link", zh="链接")


def text_box(*parts: str) -> Html:
    """Write a box that keeps the line breaks and spaces of the user's text."""
    return el("div", *parts, class_="text")


NO_CHANGE = Text(en="no change", zh="无变化")


# === report/page/case_body ========================================================================
# Write what opens under a case's line: its question, and both runs' answers.


LONGEST_TEXT = 20_000  # characters


def is_plainly_unchanged(page: Page, pair: Pair) -> bool:
    """Return whether a case's only status is that it is still passing or still failing."""
    return page.listing.statuses[pair.case.id] in (("passing",), ("failing",))


def case_body(page: Page, pair: Pair, limit: int, width: int) -> str:
    """Write a case's question and answers, each shortened to `limit`, or "" if it has none.

    A question that is also the ID is left out if the case's line, cut to `width`, shows it whole.
    """
    parts = steady_note(page, pair)
    for title, text in question_of(page.report, pair.case, 2):
        if title is PROMPT and text == pair.case.id == one_line(shorten(text, width)):
            continue
        parts.append(GIVEN(page.cached_el("h3", title), text_box(text_for_box(text, limit))))
    if any(map(has_evidence, pair.baseline + pair.candidate)):
        old, new = both_sides(page, pair, limit)
    elif parts:
        old = [side_title(page, page.report.sides[0], pair.baseline)]
        new = [side_title(page, page.report.sides[1], pair.candidate)]
        new.append(page.cached_el("p", NO_STORED_ANSWER, class_="dim"))
    else:
        return ""
    new += rerun_boxes(page, pair, limit)
    sides = [SIDE(fragment(*side)) for side in page.report.shown_sides(old, new)]
    return BODY(page.anchors[pair.case.id], fragment(*parts, *sides))


NO_STORED_ANSWER = Text(en="The run stored no answer.", zh="运行结果中没有保存回答。")
GIVEN = template(el("div", "{0}{1}", class_="given"))
SIDE = template(el("div", "{0}", class_="side"))

# The anchor is here, inside <details>, since a browser opens those to show a link's target.
BODY = template(el("div", "{1}", id="{0}", class_="body"))


def both_sides(page: Page, pair: Pair, limit: int) -> tuple[list[Html], list[Html]]:
    """Write the baseline's and the candidate's boxes, with the answers' differences marked.

    Marking takes most of the time, so on a page with many bodies, unchanged cases are not marked.
    """
    shown = trials_to_show(page, pair)
    old, new = map(visible, excerpts(shown, min(limit, LONGEST_TEXT)))
    answers = [old], [new]
    if len(page.listing.in_full) <= FULL_CASES or not is_plainly_unchanged(page, pair):
        answers = mark_differences(old, new)
    return (
        side_boxes(page, page.report.sides[0], pair.baseline, shown[0], answers[0], limit),
        side_boxes(page, page.report.sides[1], pair.candidate, shown[1], answers[1], limit),
    )


def text_for_box(text: str, limit: int) -> str:
    """Shorten the user's text for a box, and make its control characters visible."""
    return visible(shorten(text, min(limit, LONGEST_TEXT)))


def has_evidence(trial: Result) -> bool:
    """Return whether a trial has an output, an error, a reason or a score to show."""
    return trial["output"] is not None or any(map(trial.get, ("error", "reason", "scores")))


def steady_note(page: Page, pair: Pair) -> list[Html]:
    """Write a case's state and results under the steady rule, if it is steady and failed."""
    steady = page.report.verdict.steady
    case = steady.failed.get(pair.case.id) if steady else None
    if not case:
        return []
    says = RESULTS_WITH_RERUNS(state=STEADY_STATES[case.state], marks=steady_trials_of(case))
    return [page.el("p", says, class_="attempts")]


RESULTS_WITH_RERUNS = Text(
    en="{state}. Its results, with any reruns: {marks}", zh="{state}。各次结果（含重跑）：{marks}"
)


def trials_to_show(page: Page, pair: Pair) -> list[Result | None]:
    """Return the baseline's and the candidate's trial to show side by side.

    If a score's limit blames the case, choose the baseline's best and the candidate's worst by that
    score. A regression always shows a pass and a failure.
    """
    if pair.case.id not in page.score_blame:
        return representative_trials(pair)
    name = str(page.score_blame[pair.case.id][0].name)
    better = better_direction(page.report, name)

    def best_first(trials: list[Result], passed: bool) -> list[Result]:
        scored = [trial for trial in graded(trials) if name in (trial.get("scores") or {})]
        if pair.outcome.change == "regressed":
            scored = [trial for trial in scored if trial["passed"] == passed]
        return sorted(scored, key=lambda trial: -better * (trial["scores"] or {})[name])

    old, new = representative_trials(pair)
    before = best_first(pair.baseline, passed=True)
    after = best_first(pair.candidate, passed=False)
    return [before[0] if before else old, after[-1] if after else new]


def side_boxes(
    page: Page,
    side: Text | str,
    trials: list[Result],
    shown: Result | None,
    answer: list[str],
    limit: int,
) -> list[Html]:
    """Write a case's trials in one run.

    `shown` comes first, then one trial in each other state, such as an error. The rest are folded.
    """
    boxes = [side_title(page, side, trials)]
    if shown is None:
        return boxes
    if len(trials) == 1:
        return boxes + trial_boxes(page, shown, answer, limit)

    boxes += [trial_title(page, shown), *trial_boxes(page, shown, answer, limit)]
    seen, states, others = {answer_of(shown): trial_number(shown)}, {state_of(shown)}, []
    for trial in trials:
        if state_of(trial) not in states:
            states.add(state_of(trial))
            boxes += further_trial(page, trial, seen, limit)
        elif trial is not shown:
            others.append(trial)
    if others:
        share = max(limit // len(others), 200)
        folded = [further_trial(page, trial, seen, share) for trial in others[:TABLE_ROWS]]
        rest = page.left_out(len(others))
        boxes.append(page.fold(OTHER_TRIALS(n=len(others)), *chain(*folded), rest))
    return boxes


OTHER_TRIALS = Text(en="Other trials: {n}", zh="其余 {n} 次的结果")


def side_title(page: Page, side: Text | str, trials: list[Result]) -> Html:
    """Write the heading that names a run and says how the case did in it."""
    if not trials:
        return page.cached_el("h3", side, COLON, STATES["absent"])
    if len(trials) == 1:
        kind = "good" if trials[0]["passed"] else "bad"
        return page.cached_el("h3", side, COLON, STATES[state_of(trials[0])], class_=kind)
    kind = "good" if all(trial["passed"] for trial in trials) else "bad"
    return page.el("h3", side, COLON, side_state(trials), class_=kind)


COLON = Text(en=": ", zh="：")


def further_trial(page: Page, trial: Result, seen: dict[str, int], limit: int) -> list[Html]:
    """Write a trial after the first, and record its answer in `seen`.

    A long answer that an earlier trial also gave is replaced by a reference to that trial.
    """
    answer = answer_of(trial)
    first = seen.setdefault(answer, trial_number(trial))
    parts = [text_for_box(answer, limit)]
    if first != trial_number(trial) and len(answer) > 200:
        parts = [page.el("i", SAME_ANSWER_AS(n=first))]
    return [trial_title(page, trial), *trial_boxes(page, trial, parts, limit)]


SAME_ANSWER_AS = Text(en="The same answer as in trial {n}.", zh="回答与单次结果 #{n} 相同。")


def rerun_boxes(page: Page, pair: Pair, limit: int) -> list[Html]:
    """Write a case's reruns, if they have anything to show.

    They are folded, unless only they show that the case gives a wrong answer.
    """
    reruns = reruns_of(page.report, pair)
    if not any(map(has_evidence, reruns)):
        return []
    boxes, share = [], max(limit // len(reruns), 200)
    for position, trial in enumerate(reruns[:TABLE_ROWS], 1):
        boxes.append(page.el("h4", RERUN(n=position), COLON, STATES[state_of(trial)]))
        boxes += trial_boxes(page, trial, [text_for_box(answer_of(trial), share)], share)
    boxes.append(fragment(page.left_out(len(reruns))))
    if wrong_only_in_rerun(page.report, pair):
        return boxes
    return [page.fold(RERUNS(n=len(reruns)), *boxes)]


RERUN = Text(en="Rerun {n}", zh="第 {n} 次重跑")
RERUNS = Text(en="Reruns: {n}", zh="{n} 次重跑的结果")


def trial_title(page: Page, trial: Result) -> Html:
    return page.cached_el("h4", TRIAL, str(trial_number(trial)), COLON, STATES[state_of(trial)])


TRIAL = Text(en="Trial ", zh="单次结果 #")


def trial_boxes(page: Page, trial: Result, answer: list[str], limit: int) -> list[Html]:
    """Write a trial's answer, its error, the grader's reason and its scores."""
    boxes = []
    if any(answer):
        boxes.append(text_box(*answer))
    elif trial["output"] is not None or not has_evidence(trial):
        boxes.append(page.cached_el("p", NO_OUTPUT, class_="dim"))
    for title, text in ((ERROR_SAID, trial.get("error")), (GRADER_SAID, trial.get("reason"))):
        if text:
            words = text_for_box(text, limit)
            boxes.append(el("div", page.cached_el("b", title, COLON), words, class_="text remark"))
    scores = trial.get("scores")
    if scores:
        items = [
            el(
                "li",
                page.cached_el("code", one_line(shorten(name, 60))),
                f" {format_number(value)}",
            )
            for name, value in islice(scores.items(), TABLE_ROWS)
        ]
        boxes.append(el("ul", *items, class_="values"))
    return boxes


NO_OUTPUT = Text(en="(no answer)", zh="（没有回答）")


# === report/page/filters ==========================================================================
# Write the page's filters, which work without a script.


def chip(title: Html, count: int, **attributes: str) -> Html:
    """Write one filter as a link, with the number of cases that it shows."""
    return el("a", title, " ", el("b", f"{count:,}"), **attributes)


def filter_rows(page: Page) -> Html:
    """Write a row of status filters for each slice, and a row of slice filters for each status.

    The stylesheet shows only the two rows that belong to the current view.
    """
    statuses = {
        key: page.cached_el("span", text) for key, text in ({"all": ALL} | page.statuses).items()
    }
    slices = {"any": statuses["all"]} | {
        key: code(name, 40) for name, key in page.slice_keys.items()
    }
    status_chips, slice_chips = defaultdict(list), defaultdict(list)
    for status, key in product(statuses, slices):
        count, view = page.views[status, key], view_id(status, key)
        if count:
            classes = f"to-{status} picks-{status} picks-{key}"
            if count <= TABLE_ROWS:
                classes += " few"
            link = f"#{view}"
            status_chips[key].append(
                chip(statuses[status], count, href=link, id=view, class_=classes)
            )
            slice_chips[status].append(chip(slices[key], count, href=link, class_=f"to-{key}"))

    def chip_rows(title: Text, chips: dict[str, list[Html]]) -> list[Html]:
        caption = page.el("span", title, class_="dim")
        return [
            el("div", caption, el("div", *row), class_=f"bar for-{key}")
            for key, row in chips.items()
        ]

    parts = chip_rows(STATUS, status_chips)
    if page.slice_keys:
        parts += chip_rows(SLICE, slice_chips)
    clear = page.el("a", CLEAR_THE_FILTERS, href=f"#{view_id('all', 'any')}")
    parts.append(page.el("p", SEARCH_SKIPS_HIDDEN_CASES, " ", clear, class_="dim narrowed"))
    used = [status for status in STATUS_MEANINGS if page.views[status, "any"]]
    if used:
        texts = STATUS_MEANINGS | (MEANINGS_WITHOUT_BASELINE if page.report.alone else {})
        meanings = [Fact(page.statuses[status], texts[status]()) for status in used]
        parts.append(page.fold(WHAT_STATUSES_MEAN, page.facts(meanings)))
    kind = "filters long" if len(page.listing.pairs) > 20 else "filters"
    return el("nav", *parts, class_=kind, aria_label=say(FILTER_THE_CASES, page.lang))


ALL = Text(en="All", zh="全部")
STATUS = Text(en="Status", zh="状态")
SEARCH_SKIPS_HIDDEN_CASES = Text(
    en="Your browser's search skips the cases that a filter hides.",
    zh="被筛选隐藏的用例无法用浏览器查找。",
)
CLEAR_THE_FILTERS = Text(en="Clear all filters", zh="清除全部筛选")
STATUS_MEANINGS = {
    "blame": Text(
        en="It is one of the reasons why a rule is not met.", zh="有规则因为这个用例而未满足。"
    ),
    "broken": Text(
        en="It always passed in the baseline, and has now failed too many times to be bad luck.",
        zh="在基线中每次都通过，现在连续多次失败，不是偶然。",
    ),
    "suspect": Text(
        en="It always passed in the baseline, and has now failed. Rerun it to see if it is broken.",
        zh="在基线中每次都通过，这次失败了，需要重跑才能确认是否偶然。",
    ),
    "regressed": Text(
        en="Its pass rate is lower than in the baseline.", zh="该用例的通过率低于基线。"
    ),
    "cleared": Text(
        en="It always passed in the baseline. Now it failed, but passed another trial or a rerun.",
        zh="在基线中每次都通过，这次失败过，但另一次运行或重跑通过了。",
    ),
    "flaky": Text(
        en="It passed only some of its trials in the baseline, so a change may be chance.",
        zh="在基线中就时而通过、时而失败，结果有变化可能只是偶然。",
    ),
    "new": Text(
        en="The baseline does not have it, so it is not compared.",
        zh="基线中没有这个用例，因此不参与比较。",
    ),
    "edited": Text(
        en="The case itself has changed since the baseline ran it.",
        zh="基线运行之后，用例本身被修改过。",
    ),
    "uncompared": Text(
        en="All its trials in the baseline errored or were skipped.",
        zh="在基线中每次都出错或被跳过，没有可比较的结果。",
    ),
    "error": Text(
        en="At least one of its trials could not be run or graded, which counts as a failure.",
        zh="至少有一次未能完成运行或评分，按未通过计。",
    ),
}
MEANINGS_WITHOUT_BASELINE = {
    "flaky": Text(en="It passed only some of its trials.", zh="时而通过，时而失败。"),
}
WHAT_STATUSES_MEAN = Text(en="What the statuses mean", zh="状态说明")
FILTER_THE_CASES = Text(en="Filter the cases", zh="筛选用例")


def filter_styles(page: Page) -> str:
    """Return the CSS for each status and slice in use. It holds none of the user's text."""
    statuses = [status for status in CASE_STATUSES if page.views[status, "any"]]
    slices = [key for key in page.slice_keys.values() if page.views["all", key]]
    styles = {
        CHIP_STYLE: ["all", "any", *statuses, *slices],
        STATUS_STYLE: statuses,
        SLICE_STYLE: slices,
    }
    rules = [style.replace("KEY", key) for style, keys in styles.items() for key in keys]
    return "".join([BACK_STYLE.replace("WORDS", say(BACK_TO_FILTERS, page.lang)), *rules])


BACK_TO_FILTERS = Text(en="Filters", zh="返回筛选")

# These are repeated for each status and slice. A browser without :has() drops them, and so shows
# every case and no filter. They search only the chips, which is quick however many cases follow.
CHIP_STYLE = """
.filters:has(.picks-KEY:target) .for-KEY { display: flex; }
.filters:has(.picks-KEY:target) .to-KEY {
  display: block;
  background: var(--ink);
  color: var(--card);
}
"""
STATUS_STYLE = ".filters:has(.picks-KEY:target) ~ .list > .case:not(.KEY) { display: none; }\n"
SLICE_STYLE = ".filters:has(.picks-KEY:target) ~ .list > .KEY { display: block; }\n"

# The chosen filter's own link is also held at the foot of the window, so that going back to it
# keeps the filter. It is in the middle, clear of the rows' arrows and links.
BACK_STYLE = """
@media screen {
  footer { padding-bottom: 2.5rem; }
  .long [id]:target::after, .long:not(:has(:target)) #show-all::after {
    content: "↑ WORDS";
    position: fixed;
    left: 50%;
    bottom: .5rem;
    transform: translateX(-50%);
    z-index: 1;
    padding: .4rem .9rem;
    border-radius: 1rem;
    background: var(--ink);
  }
}
"""


# === report/page/scores ===========================================================================
# Write the page's card for each score.


def scores_section(page: Page) -> str:
    """Write a card for each score, starting with the scores that break a limit."""
    report, movers = page.report, page.listing.movers
    if not report.scores:
        return ""
    names = sorted(movers, key=lambda name: (*score_sort_key(report, name), not movers[name]))
    cards = el("div", *(score_card(page, name) for name in names), class_="scores")
    rest = page.left_out(len(report.scores), SCORE_CARDS)
    return page.section("scores", page.hint(HOW_TO_READ_SCORES), cards, rest)


HOW_TO_READ_SCORES = Text(
    en="Each card compares a score's mean over the cases that have it in both runs. The bars show "
    "how many cases fell (left) or rose (right), and by how much. The dot and line below them "
    "are the change in the mean and its 95% interval.",
    zh="每张卡片比较一项分数的均值，只统计两次运行都有该分数的用例。"
    "柱形表示各个变化幅度上的用例数，左侧为下降，右侧为上升。"
    "下方的圆点和横线是均值的变化量及其 95% 置信区间。",
)


def score_card(page: Page, name: str) -> Html:
    """Write a score's means, how its cases moved, its limits, and the cases to look at."""
    moved, better = page.report.scores[name], better_direction(page.report, name)
    direction = direction_of_change(moved)
    judgement = ""
    if direction * better > 0:
        judgement = page.el("span", BETTER, class_="good")
    elif direction * better < 0:
        judgement = page.el("span", WORSE, class_="bad")
    change = format_number(moved.candidate - moved.baseline, "signed") if direction else NO_CHANGE
    means = el("b", f"{format_number(moved.baseline)} → {format_number(moved.candidate)}")

    changes = sorted(filter(None, moved.changes.values()))
    fell = bisect_left(changes, 0)
    parts = [
        el("h3", code(name), " ", judgement),
        page.el("p", means, " ", page.el("span", change, class_="dim")),
        changes_chart(page.report, name, changes) if changes else "",
        page.el("p", HOW_CASES_MOVED(n=len(moved.changes), rose=len(changes) - fell, fell=fell)),
        page.el("p", CAPTION(label=INTERVAL_OF_CHANGE, says=score_interval(page.report, name))),
        page.hint(LIMITS_LEAVE_CASES_OUT) if name in narrowed_scores(page.report) else "",
        *score_limits(page, name),
        moved_most(page, name),
    ]
    return el("div", *parts, class_="score")


BETTER = Text(en="✓ better", zh="✓ 变好")
WORSE = Text(en="✗ worse", zh="✗ 变差")
HOW_CASES_MOVED = Text(
    en="Cases: {n}, of which {fell} fell and {rose} rose",
    zh="共 {n} 个用例：{fell} 个下降，{rose} 个上升",
)
LIMITS_LEAVE_CASES_OUT = Text(
    en="Like its limits, these figures leave out waived cases and the baseline's errors and skips.",
    zh="与规则一致，以上数字不含已豁免的用例，也不含基线中出错或被跳过的结果。",
)


def score_limits(page: Page, name: str) -> list[str]:
    """Write a score's `pass_at` and limits, each limit followed by the cases that it blames."""
    report = page.report
    lines: list[str] = [
        page.el(
            "p",
            SCORE_DECIDES(condition=THRESHOLDS[better](name=name, pass_at=threshold)),
            class_="limit",
        )
        for score, threshold, better in report.verdict.comparison.grading.thresholds
        if score == name
    ]
    for finding in rule_rows(report):
        is_of_this_score = (finding.table, finding.name) == ("scores", name)
        if not is_of_this_score or (finding.passed and finding.slice is not None):
            continue
        result, _, limit, observed = rule_cells(report, finding)
        title = RULE_WORDING[finding.key].title(**placeholder_values(report, finding))
        if finding.slice is not None:
            title = CASE_WITH(id=title, says=finding.slice)
        outcome = page.el("b", result, class_="good" if finding.passed else "bad")
        says = SCORE_LIMIT(title=title, limit=limit, observed=observed)
        lines.append(page.el("p", outcome, " ", says, class_="limit"))
        lines += map(page.hint, why_figures_differ(finding, report.scores[name]))
        if finding.amounts:
            lines.append(blamed_by_score(page, finding))
    return lines


SCORE_DECIDES = Text(
    en="A case passes only if {condition}.", zh="用例须满足 {condition} 才算通过。"
)
SCORE_LIMIT = Text(
    en="Limit on {title}: {limit}. Observed: {observed}.",
    zh="{title}：要求{limit}，实际为 {observed}。",
)


def why_figures_differ(finding: Finding, moved: Movement) -> list[Phrase]:
    """Explain why a rule's figures differ from the means on the card, if they do."""
    details = finding.details
    if finding.key not in LIMITS_ON_A_FIGURE or finding.slice is not None:
        return []
    if "percentile" in details:
        return [RULE_USES_A_PERCENTILE(n=details["percentile"])]
    if not finding.needs_baseline and finding.observed != moved.candidate:
        return [RULE_TAKES_THE_CANDIDATE_ALONE()]
    return []


RULE_USES_A_PERCENTILE = Text(
    en="This limit is on p{n} of all the trials, not on the mean above.",
    zh="这条规则检查的是所有单次结果的 P{n} 分位数，而不是上面的均值。",
)
RULE_TAKES_THE_CANDIDATE_ALONE = Text(
    en="This limit also counts the cases that have no score to compare with, such as new ones.",
    zh="这条规则还统计了在基线中没有可比分数的用例，例如新用例。",
)


def moved_most(page: Page, name: str) -> str:
    """Write the cases in which a score moved most, unless a broken limit already lists cases."""
    changes = page.report.scores[name].changes
    items = [
        case_with_amount(page, case_id, format_number(changes[case_id], "signed"))
        for case_id in page.listing.movers[name]
    ]
    is_blamed = any(finding.name == name and finding.amounts for finding in page.report.broken)
    return page.fold(MOVED_MOST, el("ol", *items)) if items and not is_blamed else ""


MOVED_MOST = Text(en="Cases that changed most", zh="变化最大的用例")


def blamed_by_score(page: Page, finding: Finding, unfolded: int = 10) -> Html:
    """Write the cases that a broken limit blames, the worst first, with their changes or values."""
    limit = TABLE_ROWS if len(page.report.broken) <= 5 else unfolded
    items = [
        case_with_amount(page, case_id, amount_of(finding, amount))
        for case_id, amount in zip(finding.blame[:limit], finding.amounts, strict=False)
    ]
    rest = page.left_out(len(finding.blame), limit)
    if len(items) > unfolded:
        title = NEXT_CASES(n=len(items) - unfolded)
        rest = page.fold(title, el("ol", *items[unfolded:], start=unfolded + 1), rest)
    heading = page.el("h4", WORST_CHANGES if finding.needs_baseline else WORST_VALUES)
    return fragment(heading, el("ol", *items[:unfolded]), rest)


NEXT_CASES = Text(en="Show {n} more", zh="再显示 {n} 个")
WORST_CHANGES = Text(en="Cases that worsened most", zh="变差最多的用例")
WORST_VALUES = Text(en="Cases with the worst scores", zh="分数最差的用例")


def case_with_amount(page: Page, case_id: str, amount: str) -> Html:
    """Write a list item with a case's ID and an amount. The ID is a link if the case is listed."""
    label = code(case_id, 60)
    if case_id in page.anchors:
        label = el("a", label, href=f"#{page.anchors[case_id]}")
    return el("li", label, " ", el("b", amount))


def changes_chart(report: Report, name: str, changes: list[float], bins: int = 12) -> Html:
    """Draw a histogram of a score's changes, above the mean change and its interval.

    `changes` must be sorted and have no zeros. The card also gives the figures as text, so the
    chart is hidden from screen readers.
    """
    moved, better = report.scores[name], better_direction(report, name)
    change = plain_number(moved.candidate - moved.baseline)
    low, high = map(plain_number, report.intervals[name] or (change, change))
    furthest = plain_number(max(-changes[0], changes[-1]))
    reach = max(furthest, -low, high)

    # Each side has its own bins, which start just off 0, so unchanged cases are in none.
    edges = [reach * (step / bins) for step in range(bins)] + [math.inf]
    rises = [bisect_right(changes, b) - bisect_right(changes, a) for a, b in pairwise(edges)]
    falls = [bisect_left(changes, -a) - bisect_left(changes, -b) for a, b in pairwise(edges)]
    counts = falls[::-1] + rises
    tallest = max(counts)

    shapes = [
        chart_text(format_number(tallest), f"{(counts.index(tallest) + 0.5) / len(counts):.1%}", -1)
    ]
    for index, count in enumerate(counts):
        if not count:
            continue
        height = max(round(44 * count / tallest), 2)
        direction = better if index >= bins else -better
        bar = el(
            "rect",
            el("title", format_number(count)),
            x=f"{(index + 0.08) / len(counts):.1%}",
            width=f"{0.84 / len(counts):.1%}",
            y=46 - height,
            height=height,
            class_={1: "good", -1: "bad", 0: "neutral"}[direction],
        )
        shapes.append(bar)
    return el(
        "svg",
        *shapes,
        el("line", x1="50%", x2="50%", y1=0, y2=64),
        *interval_shapes(low, change, high, reach, y=55),
        chart_text(format_number(-reach, "signed"), "0%", y=77, anchor="start"),
        chart_text("0", "50%", y=77),
        chart_text(format_number(reach, "signed"), "100%", y=77, anchor="end"),
        height=80,
        aria_hidden="true",
    )


# === report/page/sections =========================================================================
# Write the page's verdict, rules, settings, noise, slices and footer.


def banner(page: Page) -> Html:
    """Write the verdict, with its reasons, the next steps and the key facts."""
    report, brief = page.report, page.brief
    why = [el("p", *page.fact(fact), class_="reason") for fact in brief.reasons]
    facts = [with_counted_names(report, fact) for fact in brief.facts]
    found = brief.next_steps + facts + brief.notes[:TABLE_ROWS]
    heading = page.el("h1", VERDICT_WORDS[report.verdict.word])
    return el("header", heading, *why, page.facts(found), class_=report.verdict.word.lower())


def with_counted_names(report: Report, fact: Fact) -> Fact:
    """Add the flaky and cleared cases' IDs to the line on regressions, which only counts them.

    A comment leaves them out to stay short. The page has room, and links each to its case.
    """
    if fact.view != "regressed":
        return fact
    named = {pair.case.id for pair in report.blamed + unexplained_regressions(report)}
    ids = not_among(regressed(report.verdict.cases.comparable), named)
    if not ids:
        return fact
    cleared = set(report.verdict.steady_ids("cleared"))
    ids.sort(key=lambda case_id: case_id in cleared)  # the order in which the line counts them
    return fact._replace(says=CASE_WITH(id=fact.says, says=A_FEW(items=ids)))


def run_names(report: Report) -> list[str]:
    """Return the runs' names, or none if they are equal, are mere numbers, or a branch is named."""
    names = [report.baseline.name, report.candidate.name]
    are_informative = names[0] != names[1] and not any(name.isdecimal() for name in names)
    return names if are_informative and not report.branch else []


def rules_section(page: Page) -> Html:
    """Write the folded table of every rule that had something to check."""
    findings, broken = rule_rows(page.report), len(page.report.broken)
    if not findings:
        return fragment()
    rows = [rule_row(page, finding) for finding in findings[:TABLE_ROWS]]
    title = page.el("summary", RULES_TITLE(broken=broken, hold=len(findings) - broken))
    table = page.table("rules", RULE_HEADS, rows)
    return el("details", title, table, page.left_out(len(findings)), id="rules")


RULES_TITLE = Text(
    en="Rules: {broken} not met, {hold} met", zh="规则：{broken} 条未满足，{hold} 条已满足"
)


def rule_row(page: Page, finding: Finding) -> Html:
    result, title, limit, observed = rule_cells(page.report, finding)
    blame = A_FEW(items=placeholder_values(page.report, finding)["blame"])
    return el(
        "tr",
        page.el("td", result),
        el("td", *page.words(title, page.to_slices if finding.table == "slices" else {})),
        page.cell(LIMIT, limit),
        page.cell(OBSERVED, observed, el("div", *page.fact(Fact(TO_BLAME, blame, "blame")))),
        class_="holds" if finding.passed else "breaks",
    )


def setup_section(page: Page, limit: int = 12) -> str:
    """Write how the model, the prompt and the parameters differ, where the files record them."""
    old, new = setup_of(page.report.baseline), setup_of(page.report.candidate)
    # In files of rows, a column counts as a setting only if it is constant in both runs.
    keys = old.keys() & new.keys() if page.report.candidate.shards[0].is_rows else old | new
    changed = [key for key in old | new if key in keys and old.get(key) != new.get(key)]
    if not changed:
        return ""
    rows = []
    for key in changed[:limit]:
        texts = map(visible, excerpts([{"output": run.get(key)} for run in (old, new)], 3_000))
        cells = [
            page.cell(side, text_box(*parts) if any(parts) else page.hint(NOT_RECORDED))
            for side, parts in zip(page.report.sides, mark_differences(*texts), strict=True)
        ]
        rows.append(el("tr", page.el("td", SETUP_NAMES.get(key) or code(key)), *cells))
    parts = [
        page.table("setup", [SETTING, *page.report.sides], rows),
        page.left_out(len(changed), limit),
    ]
    same = [SETUP_NAMES.get(key, key) for key in old if old[key] == new.get(key)]
    if same:
        parts.append(page.hint(THE_SAME_IN_BOTH(names=same)))
    return page.section("setup", *parts)


NOT_RECORDED = Text(en="(not recorded)", zh="（未记录）")
SETUP_NAMES = {
    "model": Text(en="Model", zh="模型"),
    "prompt": Text(en="Prompt", zh="提示词"),
    "parameters": Text(en="Parameters", zh="参数"),
}
SETTING = Text(en="Setting", zh="配置项")
THE_SAME_IN_BOTH = Text(en="The same in both runs: {names}.", zh="两次运行相同的配置：{names}。")


def setup_of(run: Run) -> dict[str, Any]:
    """Return the settings that a run records, without the empty ones."""
    setup = run.shards[0].shown.setup
    return {key: value for key, value in setup.items() if value not in (None, "", [], {})}


def noise_section(page: Page) -> Html:
    """Write the test and the interval for the change in pass rate, in words and as a chart."""
    statistics = page.report.statistics
    lines = [page.el("p", says) for says in statistics_lines(page.report)]
    (low, high), change = statistics.interval, float(statistics.change)
    reach = 1.1 * max(-low, high)
    label = "{} [{}, {}]".format(*(format_number(value, "points") for value in (change, low, high)))
    chart = el(
        "svg",
        chart_text("0", "50%", y=11),
        el("line", x1="50%", x2="50%", y1=15, y2=35),
        *interval_shapes(low, change, high, reach, y=25),
        chart_text(label, axis_position(change, 2 * reach), y=50),
        height=54,
        aria_hidden="true",
    )
    return page.section("noise", el("div", el("div", *lines), chart, class_="noise"))


def slices_section(page: Page, unfolded: int = 12) -> str:
    """Write each slice's passes, the largest fall first. Each name links to the slice's cases."""
    slices = page.report.slices
    if not slices:
        return ""
    head = [SLICE, PASSED] if page.report.alone else [SLICE, PASSED, CHANGE, BARS]
    rows = [slice_row(page, name) for name in page.slice_keys]
    parts = [page.table("slices", head, rows[:unfolded])]
    if len(rows) > unfolded:
        title = OTHER_SLICES(n=len(rows) - unfolded)
        parts.append(page.fold(title, page.table("slices", head, rows[unfolded:])))
    return page.section("slices", *parts, page.left_out(len(slices)))


CHANGE = Text(en="Change", zh="变化")
BARS = Text(en="Pass rate before (outlined) and after", zh="通过率（空心为改动前，实心为改动后）")
OTHER_SLICES = Text(en="Other slices: {n}", zh="其余 {n} 个分类")


def slice_row(page: Page, name: str) -> Html:
    total = page.report.slices[name]
    change = page.el("td", NO_CHANGE, class_="dim")
    if total.drop > 0:
        change = page.el("td", "▼ ", POINTS(n=-total.drop), class_="bad")
    elif total.drop < 0:
        change = page.el("td", "▲ ", POINTS(n=-total.drop), class_="good")
    before, after = (f"{float(n / total.cases):.1%}" for n in (total.baseline, total.candidate))
    bars = el(
        "svg",
        el("rect", width=before, y=2, height=7, class_="before"),
        el("rect", width=after, y=12, height=7),
        height=21,
        aria_hidden="true",
    )
    title = el("td", *page.words(A_FEW(items=name), page.to_slices))
    comparing = [] if page.report.alone else [change, el("td", bars)]
    return el("tr", title, page.cell(PASSED, passes_in(page.report, total)), *comparing)


POINTS = Text(en="{n:points} points", zh="{n:points} 个百分点")


def footer(page: Page) -> Html:
    """Write how the files were read, their hashes, and each run's metadata."""
    report, items = page.report, []
    for source in report.sources[:TABLE_ROWS]:
        file = CAPTION(label=ROLE_NAMES[source.role], says=os.path.basename(source.path))
        items.append(page.el("li", file, f" ({source.format}) SHA-256 ", code(source.sha256)))
    for run in report.shown_sides(report.baseline, report.candidate):
        if run.shards[0].shown.metadata:
            said = CAPTION(label=ROLE_NAMES[run.role], says=as_text(run.shards[0].shown.metadata))
            items.append(page.el("li", said))
    names = [A_LIST(items=report.suite.version)] if report.suite.version else []
    if both := run_names(report):
        names.append(FROM_AND_TO(old=both[0], new=both[1]))
    about = [Fact(RUNS, join_phrases(AND_NEXT, names))] if names else []
    return el(
        "footer",
        page.el("h2", INPUTS_TITLE),
        page.facts(about + page.brief.asides + page.brief.routine_notes[:TABLE_ROWS]),
        el("ul", *items),
        page.left_out(len(report.sources)),
        page.el("p", FOOTNOTE, f" eval-report {__version__}"),
    )


RUNS = Text(en="Runs", zh="运行")
INPUTS_TITLE = Text(en="Files that were read", zh="读取的文件")
FOOTNOTE = Text(
    en="Where […] marks a cut, `report.json` has the whole text. The verdict takes the grades in "
    "these files as they are, and covers only these cases.",
    zh="[…] 表示有省略，完整文本见 `report.json`。"
    "结论直接采用这些文件中的评分，且只适用于这些用例。",
)


# === report/page/case_lines =======================================================================
# Write the page's list of cases, with one line for each.


# The slots are the case's classes, anchor, ID, tags and question, the word for a link, and last its
# body, or else the reason why it has none.
CASE_LINE = (el("code", "{2}"), "{3}", el("bdi", "{4}"))
CASE_LINK = el("a", "{5}", href="#{1}")
LINE_ALONE = template(el("div", el("p", *CASE_LINE, "{6}"), CASE_LINK, id="{1}", class_="{0}"))
LINE_WITH_BODY = {
    is_open: template(
        el(
            "div",
            el("details", el("summary", *CASE_LINE), "{6}", open=is_open),
            CASE_LINK,
            class_="{0}",
        )
    )
    for is_open in (False, True)
}


def case_list(page: Page, room: int) -> list[Html]:
    """Write the list of cases within `room` bytes, after any notes on what was left out.

    Return an empty list if even the cases' lines do not fit.
    """
    pairs, statuses, total = page.listing.pairs, page.listing.statuses, len(page.report.pairs)

    # Write a line for each case, and shorten the texts until the lines leave room for answers.
    width = min(1_000, 1_500_000 // len(pairs))
    while True:
        lines = {pair.case.id: line_of(page, pair, width) for pair in pairs}
        items = {
            pair.case.id: LINE_ALONE(*lines[pair.case.id], why_closed(page, pair)) for pair in pairs
        }
        used = size_of(items.values())
        if used <= room // 2 or width < 60:
            break
        width //= 2
    if used > room:
        return []

    bodies = case_bodies(page, room - used, width)
    opened = [
        case_id for case_id in islice(lines, 3) if {"blame", "regressed"} & {*statuses[case_id]}
    ]
    for case_id, body in bodies.items():
        if body:
            items[case_id] = LINE_WITH_BODY[case_id in opened](*lines[case_id], body)

    hints = []
    if len(items) < total:
        hints.append(page.hint(SOME_CASES_ARE_LISTED(n=len(items), total=total)))
    if len(bodies) < len(items) and any(bodies.values()):
        hints.append(page.hint(SOME_CASES_ARE_IN_FULL(n=sum(map(bool, bodies.values())))))
    kind = "list few" if len(items) <= TABLE_ROWS else "list"
    return [*hints, el("div", *items.values(), class_=kind)]


SOME_CASES_ARE_LISTED = Text(
    en="This page lists {n} of the {total} cases, and the filters count only those. "
    "`report.json` has them all.",
    zh="共有 {total} 个用例，本页只列出其中 {n} 个，筛选项也只统计这些用例。"
    "全部用例见 `report.json`。",
)
SOME_CASES_ARE_IN_FULL = Text(
    en="The page has room for the answers of {n} of these cases. The rest are in `report.json`.",
    zh="受页面大小限制，只有 {n} 个用例可以展开查看回答，其余用例的回答见 `report.json`。",
)


def why_closed(page: Page, pair: Pair) -> Html:
    """Write why a case does not open, for use if it gets no body."""
    is_stored = any(map(has_evidence, pair.candidate + pair.baseline))
    return page.cached_el("i", ANSWERS_ARE_IN_JSON if is_stored else NO_STORED_ANSWER)


ANSWERS_ARE_IN_JSON = Text(en="Its answers are in `report.json`.", zh="回答见 `report.json`。")


def case_bodies(page: Page, room: int, width: int, shortest: int = 600) -> dict[str, str]:
    """Return the bodies that fit in `room` bytes, by case ID, for lines cut to `width`.

    A case that changed or is blamed shares the remaining room only with others like it. An
    unchanged case shares it with all the remaining cases, so its texts are cut shorter.
    """
    bodies = {}
    pairs = page.listing.in_full
    notable_left = sum(not is_plainly_unchanged(page, pair) for pair in pairs)
    for index, pair in enumerate(pairs):
        if is_plainly_unchanged(page, pair):
            sharers = len(pairs) - index
        else:
            sharers = notable_left
            notable_left -= 1
        for limit in (max(shortest, room // (2 * sharers)), shortest):
            body = case_body(page, pair, limit, width)
            size = size_of([body]) + 40  # the tags that make a line open
            if size <= room:
                break
        else:
            break
        bodies[pair.case.id] = body
        room -= size
    return bodies


def line_of(page: Page, pair: Pair, width: int) -> tuple[str, ...]:
    """Return the values for the slots of a case's line, with the user's texts cut to `width`."""
    case = pair.case
    classes, tags, link = page.tags(
        main_status(page, pair),
        page.listing.statuses[case.id],
        pair.outcome,
        tuple(case.slices()),
        case.critical,
        case.id in page.waived,
        width,
    )
    if (page.report.scores or page.score_blame) and (amounts := score_amounts(page, pair)):
        tags = fragment(tags, el("small", one_line(shorten(amounts, width))))
    question = ""
    if case.prompt is not None and case.prompt != case.id:
        question = visible(shorten(as_text(case.prompt), min(width, 160)).replace("\n", " "))
    return classes, page.anchors[case.id], one_line(shorten(case.id, width)), tags, question, link


def score_amounts(page: Page, pair: Pair) -> str:
    """Describe a case's notable scores in both runs, as in "recall 1 → 0.5".

    A score is notable if its limit blames the case, or if it decides passing and has moved.
    """
    report, case_id = page.report, pair.case.id
    names = [str(finding.name) for finding in page.score_blame.get(case_id, ())]
    for score, _, _ in report.verdict.comparison.grading.thresholds:
        if score in report.scores and report.scores[score].changes.get(case_id):
            names.append(score)
    amounts = []
    for name in dict.fromkeys(names):
        sides = report.shown_sides(pair.baseline, pair.candidate)
        values = [scores_by_name([(case_id, trials)])[name].get(case_id) for trials in sides]
        means = " → ".join(format_number(mean(scores)) for scores in values if scores)
        amounts.append(f"{shorten(name, 40)} {means}")
    return " · ".join(amounts)


# === report/page/document =========================================================================
# Put the page together.


def render_page(report: Report, brief: Brief, lang: str) -> Html:
    """Write the whole page, halving the number of listed cases until it fits in PAGE_BYTES."""
    report, max_cases = with_scores_as_judged(report), LISTED_CASES
    while not (document := fill_page(Page(report, brief, lang, max_cases))):
        max_cases //= 2
    return document


def fill_page(page: Page) -> Html | None:
    """Write the verdict, the cases and the other figures. Return None if the cases do not fit."""
    report = page.report
    top, bottom, filters = banner(page), footer(page), filter_rows(page)
    after = {
        "scores": scores_section(page),
        "slices": slices_section(page),
        "noise": "" if report.alone else noise_section(page),
    }
    links = [page.el("a", SECTIONS[key], href=f"#{key}") for key in after if after[key]]
    onward = el("nav", *links, class_="onward", aria_label=say(DETAILS, page.lang)) if links else ""
    before = [rules_section(page), setup_section(page), onward]
    css = STYLESHEET + filter_styles(page)
    taken = size_of([css, top, *before, filters, *after.values(), bottom])
    cases = case_list(page, room=PAGE_BYTES - taken)
    if not cases:
        return None
    listing = el("div", page.el("h2", CASES), filters, *cases, id="cases")
    content = el("main", *before, listing, *after.values())
    return html_document(page.lang, tab_title(page), css, top, content, bottom)


def tab_title(page: Page) -> str:
    """Return the title of the browser's tab: the verdict, and the runs' names if they differ."""
    title = TAB_TITLES[page.report.verdict.word]()
    if names := run_names(page.report):
        title = CAPTION(label=title, says=Verbatim(quoted(" → ".join(names))))
    return say(title, page.lang)


TAB_TITLES = {
    "PASS": Text(en="PASS", zh="评测通过"),
    "BLOCKED": Text(en="BLOCKED", zh="评测已拦截"),
}


# === cli/github ===================================================================================
# Report to GitHub Actions through a step's outputs, annotations and the job summary.


def annotation(level: str, text: str) -> str:
    """Return the workflow command that shows this text as an error, a warning or a notice."""
    message = log_line(shorten(text, 2000)).replace("%", "%25")
    return f"::{level} title=eval-report::{message}"


SUMMARY_BYTES = (1 << 20) - 4_096  # GitHub drops a job summary of more than 1 MiB


def on_github() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def set_outputs(values: dict[str, str]) -> None:
    """Set a GitHub step's outputs, each of which is one line."""
    path = os.environ.get("GITHUB_OUTPUT")
    if path:
        with suppress(OSError), open(path, "ab") as stream:
            stream.write(encode("".join(f"{name}={value}\n" for name, value in values.items())))


def append_summary(blocks: Iterable[str]) -> None:
    """Append blocks of Markdown to the job summary, leaving out any that do not fit."""
    path = os.environ.get("GITHUB_STEP_SUMMARY")
    if path:
        with suppress(OSError), open(path, "ab") as stream:
            used = stream.tell()
            data = fit(blocks, SUMMARY_BYTES - used)
            if data:
                stream.write(b"\n\n" + data if used else data)


# === cli/console ==================================================================================
# Print to a console of any encoding, in colour if it is a terminal.


# ANSI codes for the styles of text.
BOLD = "1"
RED = "1;31"
GREEN = "1;32"


class HighlightedLine(str):
    """A line whose first words a terminal shows in a colour."""

    start: str
    colour: str


def highlighted(start: str, rest: str, colour: str) -> HighlightedLine:
    """Return a log line whose `start` is coloured. Only `rest` may hold the user's text."""
    line = HighlightedLine(log_line(start + rest))
    line.start, line.colour = start, colour
    return line


def verdict_line(word: str, about: str) -> str:
    """Return the last line of a command's output, which starts with its verdict."""
    return highlighted(word, f": {about}", RED if word == "BLOCKED" else GREEN)


class ConsoleRow(NamedTuple):
    """One line of the console's two-column summary."""

    label: str
    words: str
    colour: str = BOLD  # of the label


def columns(rows: Sequence[ConsoleRow]) -> list[str]:
    """Lay the rows out in two columns. A label that repeats the one above is left blank."""
    widest = max((display_width(row.label) for row in rows), default=0)
    lines: list[str] = []
    for above, row in pairwise([ConsoleRow("", ""), *rows]):
        label = "" if row.label == above.label else row.label
        gap = " " * (widest - display_width(label) + 2)
        lines.append(highlighted(label, gap + row.words, row.colour))
    return lines


def display_width(text: str) -> int:
    """Count the columns that a text takes on a terminal. A Chinese character takes two."""
    return len(text) + sum(unicodedata.east_asian_width(letter) == "W" for letter in text)


def emit(stream: TextIO | None, lines: Iterable[str]) -> None:
    """Print lines in any encoding. Ignore a closed or full stream, so that the exit code stands."""
    if stream is None or stream.closed:
        return
    try:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", encoding=encoding_for(stream))
        shown = map(in_colour, lines) if takes_colour(stream) else lines
        stream.write("".join(f"{line}\n" for line in shown))
        stream.flush()
    except OSError:
        with suppress(OSError):
            stream.close()  # or Python would try again on its way out, and exit 120


def encoding_for(stream: TextIO) -> str | None:
    """Return UTF-8 for a pipe or a file, where Windows would use its code page.

    None keeps the stream's own encoding: a terminal's, or the one that the user has asked for.
    """
    is_chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
    return None if is_chosen and not on_github() else "utf-8"


def takes_colour(stream: TextIO) -> bool:
    """Return whether the stream is a terminal that shows colour, and NO_COLOR is not set."""
    supports_ansi = os.environ.get("TERM") != "dumb" and (
        os.name != "nt" or "WT_SESSION" in os.environ
    )
    return stream.isatty() and supports_ansi and not os.environ.get("NO_COLOR")


def in_colour(line: str) -> str:
    """Add the ANSI codes to a highlighted line, and return any other line as it is."""
    if not isinstance(line, HighlightedLine) or not line.start:
        return line
    return f"\x1b[{line.colour}m{line.start}\x1b[0m{line.removeprefix(line.start)}"


# === cli/error_lines ==============================================================================
# Turn a refusal into lines that give each problem's cause, place and remedy.


def explain(error: BaseException) -> InputError:
    """Turn any exception into a refusal.

    Its traceback is dropped, because that keeps the inputs in memory, which may have run out.
    """
    error.__traceback__ = error.__context__ = None
    if isinstance(error, InputError):
        return error
    causes: dict[type, Text] = {
        KeyboardInterrupt: RUN_WAS_INTERRUPTED,
        MemoryError: MEMORY_RAN_OUT,
        RecursionError: DATA_IS_TOO_DEEP,
    }
    return InputError(causes.get(type(error), GATE_CRASHED)(cause=repr(error)))


RUN_WAS_INTERRUPTED = Text(
    en="Interrupted before there was a verdict.",
    zh="运行被中断，没有得出结论。",
)
MEMORY_RAN_OUT = Text(
    en="Out of memory.\nAllow about five times the size of the input files.",
    zh="内存不足。\n请预留约为输入文件总大小五倍的内存。",
)
GATE_CRASHED = Text(
    en="eval-report itself failed: {cause}.\n"
    "This is a bug: please report it, with the inputs if you can.",
    zh="eval-report 内部错误：{cause}。\n这是本工具的缺陷，欢迎反馈，方便的话请附上输入文件。",
)


Spelling = Callable[[Sequence[Flag]], str]


def error_lines(
    error: BaseException,
    lang: str,
    typed_command: Sequence[str] = (),
    spell: Spelling = flags_as_typed,
    name_files: Callable[[str], str] = str,
) -> list[str]:
    """Return the lines that report an error.

    Suggested flags are shown after `typed_command`, so that the user can paste the whole line.
    eval-gate passes `spell` to write them as its own settings, and `name_files` to hide temporary
    paths.
    """
    refusal = explain(error)
    lines: list[str] = []
    for problem in refusal.problems:
        cause, *rest = map(name_files, problem_lines(problem, lang, typed_command, spell))
        lines.append(highlighted(say(ERROR, lang), f": {cause}", RED))
        lines += [log_line(f"  {line}") for line in rest]
    if refusal.total > len(refusal.problems):
        lines.append(say(PROBLEMS_SHOWN(shown=len(refusal.problems), n=refusal.total), lang))
    return lines


def problem_lines(
    problem: Problem, lang: str, typed_command: Sequence[str], spell: Spelling
) -> Iterator[str]:
    """Yield a problem's cause, and then its place, its details and its remedy."""
    cause, _, advice = say(with_flags_spelt(problem.says, spell), lang).partition("\n")
    yield cause
    if str(problem.where):
        yield f"--> {shorten(str(problem.where), 500)}"
    for detail in problem.details:
        yield say(with_flags_spelt(detail, spell), lang)
    if advice:
        yield f"{say(HELP, lang)}: {advice}"
    if problem.flags:
        is_complete = not any(PLACEHOLDER.search(flag.value) for flag in problem.flags)
        suggestion = (
            f"{command_line(without_flags(typed_command, problem.flags))} {spell(problem.flags)}"
        )
        yield f"{say(TRY if is_complete else FILL_IN, lang)}: {suggestion.lstrip()}"


def with_flags_spelt(phrase: Phrase, spell: Spelling) -> Phrase:
    """Return the phrase with text in place of each value that is a flag, at any depth."""
    values = dict(phrase.values)
    for name, value in phrase.values.items():
        if flags := flags_in(value):
            values[name] = Quoted(one_line(spell(flags)))
        elif isinstance(value, Phrase):
            values[name] = with_flags_spelt(value, spell)
    return phrase.text(**values)


ERROR = Text(en="error", zh="错误")
HELP = Text(en="help", zh="建议")
TRY = Text(en="try", zh="可尝试")
FILL_IN = Text(en="fill in", zh="填写后运行")
PROBLEMS_SHOWN = Text(
    en="Showing {shown} of {n} problems.",
    zh="共 {n} 个问题，以上是前 {shown} 个。",
)

PLACEHOLDER = re.compile(r"<[A-Z]+>$")


def without_flags(typed_command: Sequence[str], replacing: Sequence[Flag]) -> list[str]:
    """Remove the command's --field flags for the roles that `replacing` sets.

    If they stayed, the suggested flags would add to them instead of replacing them.
    """
    roles = {f"{flag.value.partition('=')[0]}=" for flag in replacing if flag.name == "--field"}
    kept: list[str] = []
    for word in typed_command:
        if kept[-1:] == ["--field"] and word.startswith(tuple(roles)):
            kept.pop()
        elif not word.startswith(tuple(f"--field={role}" for role in roles)):
            kept.append(word)
    return kept


# === cli/options ==================================================================================
# Parse flags, with help and errors in either language. All three commands use this.


class Option(NamedTuple):
    """A flag of the command line."""

    value: str  # what --help calls its value, or its choices as `a|b`; empty if it takes none
    help: Text
    read: Callable[[str], Any] = str  # converts the value, or returns None if it is invalid
    required: bool = False
    several: bool = False  # it takes one word or more
    repeatable: bool = False  # it takes one word, and may be given again


def usage_error(problem: Phrase) -> InputError:
    """Return a refusal for a mistake on the command line, which points to --help."""
    return InputError(SEE_THE_HELP(problem=problem))


SEE_THE_HELP = Text(en="{problem}\nSee `--help`.", zh="{problem}\n用法见 `--help`。")


class Parser(argparse.ArgumentParser):
    """A parser that raises InputError, where argparse would print English and exit."""

    def error(self, message: str) -> Any:
        flag = re.search(r"--[\w-]+", message)
        if flag:
            raise usage_error(FLAG_NEEDS_VALUE(flag=flag[0]))
        raise usage_error(ARGUMENT_IS_UNUSABLE(given=message))


FLAG_NEEDS_VALUE = Text(en="{flag} is required, with a value.", zh="必须提供 {flag} 及其取值。")
ARGUMENT_IS_UNUSABLE = Text(en="Cannot use {given}.", zh="无法使用参数 {given}。")


def language_of(argv: Sequence[str]) -> str:
    """Find --lang before the other flags are parsed, so that their errors can be translated.

    Without it EVAL_LANG decides, which may also be written as a locale, such as zh_CN.
    """
    for lang in ("zh", "en"):
        if f"--lang={lang}" in argv or ("--lang", lang) in pairwise(argv):
            return lang
    return "zh" if os.environ.get("EVAL_LANG", "").strip().lower().startswith("zh") else "en"


def parse_options(
    program: str,
    about: Text,
    known: dict[str, Option],
    argv: Sequence[str],
    lang: str,
    takes_files: bool = False,
    usage: str | None = None,
) -> argparse.Namespace:
    """Parse the command line, and convert each flag's value as its Option says.

    The result also has `files`, the words that follow no flag. They are refused unless
    `takes_files` is set.
    """
    emit(sys.stdout, [])  # prepares the console for --help
    parser = Parser(
        program,
        usage=usage,
        description=say(about, lang),
        formatter_class=partial(argparse.HelpFormatter, width=100, max_help_position=34),
        add_help=False,
        allow_abbrev=False,
    )
    flags = parser.add_argument_group(say(OPTIONS_TITLE, lang))
    flags.add_argument("-h", "--help", action="help", help=say(SHOW_THE_HELP, lang))
    version, about_version = f"eval-report {__version__}", say(SHOW_THE_VERSION, lang)
    flags.add_argument("--version", action="version", version=version, help=about_version)
    for flag, option in known.items():
        settings: dict[str, Any] = {"action": "store_true"}
        if option.value:
            settings = {
                "action": "extend",
                "nargs": "+" if option.several else 1,
                "metavar": option.value,
            }
        flags.add_argument(flag, help=say(option.help, lang), required=option.required, **settings)

    refuse_a_mistyped_flag(argv, [*known, "--help", "--version"])
    options, other_words = parser.parse_known_args(argv)
    unknown = [word for word in other_words if word.startswith("-") or not takes_files]
    if unknown:
        raise usage_error(ARGUMENT_IS_UNUSABLE(given=unknown))
    options.files = other_words
    for flag, option in known.items():
        name = flag[2:].replace("-", "_")
        if option.value and getattr(options, name) and not option.several:
            setattr(options, name, option_value(flag, option, getattr(options, name)))
    return options


OPTIONS_TITLE = Text(en="options", zh="选项")
SHOW_THE_HELP = Text(en="show this help", zh="显示帮助")
SHOW_THE_VERSION = Text(en="show the version", zh="显示版本号")


def refuse_a_mistyped_flag(argv: Sequence[str], flags: list[str]) -> None:
    """Refuse a word that is nearly a flag. It may be the very one that argparse would miss."""
    for word in takewhile(lambda word: word != "--", argv):
        given = word.partition("=")[0]
        if given not in flags and re.fullmatch(r"--?[A-Za-z][\w-]+", given):
            import difflib

            names = [flag.removeprefix("--") for flag in flags]
            if nearest := difflib.get_close_matches(given.lstrip("-").lower(), names, n=1):
                raise usage_error(FLAG_IS_MISTYPED(given=given, nearest=f"--{nearest[0]}"))


FLAG_IS_MISTYPED = Text(
    en="There is no flag {given}. Did you mean {nearest}?",
    zh="未知参数 {given}，是否想写 {nearest}？",
)


def option_value(flag: str, option: Option, words: list[str]) -> Any:
    """Convert the words that were given for a flag. Refuse an invalid one, or a repeat."""
    if len(words) > 1 and not option.repeatable:  # letting the last win could drop a rules file
        raise usage_error(FLAG_WAS_GIVEN_TWICE(flag=flag))
    values = [option.read(word) if word else None for word in words]
    if None in values:
        word = words[values.index(None)]
        problem = ARGUMENT_IS_UNUSABLE(given=f"{flag} {word}")
        if "|" in option.value:
            advice = suggest(word, option.value.split("|"))
            raise InputError(VALUE_IS_NO_CHOICE(problem=problem, advice=advice))
        raise usage_error(problem)
    return values if option.repeatable else values[0]


FLAG_WAS_GIVEN_TWICE = Text(en="{flag} was given twice.", zh="{flag} 重复指定。")
VALUE_IS_NO_CHOICE = Text(en="{problem}\n{advice}", zh="{problem}\n{advice}")


# === cli/output ===================================================================================
# Put a verdict into words, and write the folder of reports.


class WriteUp(NamedTuple):
    """A verdict in words. The console, the job summary and the reports are all made from it."""

    job: Job
    report: Report
    brief: Brief
    markdown: MarkdownParts


def write_up(verdict: Verdict, job: Job) -> WriteUp:
    """Compute the figures and the wording that every output shares."""
    report = build_report(verdict, job)
    brief = brief_of(report)
    return WriteUp(job, report, brief, markdown_parts(report, brief, job.lang))


def console_rows(brief: Brief, job: Job) -> list[ConsoleRow]:
    """Return the brief as rows for the console, with the reasons for a block in red."""

    def row(fact: Fact, colour: str = BOLD) -> ConsoleRow:
        has_hint = fact.code == "no_critical_cases" and not job.rules
        words = AND_THEN(first=fact.says, second=TO_MARK_SOME()) if has_hint else fact.says
        return ConsoleRow(say(fact.label, job.lang), say(words, job.lang), colour)

    others = brief.next_steps + brief.facts + brief.notes[:8] + brief.asides
    return [row(fact, RED) for fact in brief.reasons] + list(map(row, others))


TO_MARK_SOME = Text(
    en="To mark some, draft rules with `--init`.", zh="可用 `--init` 生成规则来标记。"
)


def write_reports(written: WriteUp, folder: str) -> None:
    """Write the three reports into a new folder, and the list of suspects if there are any."""
    report, lang = written.report, written.job.lang
    files: dict[str, Iterable[bytes]] = {
        "report.json": map(encode, render_json(report)),
        "report.html": [encode(render_page(report, written.brief, lang))],
        "report.md": [fit(markdown_summary(written.markdown, lang), MARKDOWN_BYTES)],
    }
    if report.suspects:
        files["suspects.txt"] = [encode(render_suspects(report.suspects))]
    write_folder(folder, files)


def default_folder(run: str, now: time.struct_time) -> str:
    """Return an unused path under eval-output, named for the time and the run."""
    storable = os.fsdecode(run.encode(sys.getfilesystemencoding(), "replace"))
    name = re.sub(r"[^\w.-]+", "-", storable)[:50].strip(".-") or "run"
    folder = stem = os.path.join("eval-output", f"{time.strftime('%Y%m%dT%H%M%SZ', now)}-{name}")
    copy = 1
    while os.path.lexists(folder):
        copy += 1
        folder = f"{stem}-{copy}"
    return folder


def write_folder(folder: str, files: dict[str, Iterable[bytes]]) -> None:
    """Write into a hidden folder and rename it, so that the files appear whole or not at all."""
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
        if os.path.lexists(target):
            raise InputError(FOLDER_EXISTS(), Where(file=folder)) from None
        says = REPORT_IS_UNWRITABLE(cause=str(error.strerror))
        raise InputError(says, Where(file=folder)) from None
    finally:
        if os.path.isdir(draft):
            import shutil

            shutil.rmtree(draft, ignore_errors=True)


FOLDER_EXISTS = Text(
    en="The output folder already exists.\nChoose a new `--out-dir`, or delete this one.",
    zh="输出目录已存在。\n请换一个 `--out-dir`，或先删除该目录。",
)
REPORT_IS_UNWRITABLE = Text(
    en="The report could not be written: {cause}.\n"
    "Check the free space and permissions, or choose another `--out-dir`.",
    zh="无法写入报告：{cause}。\n请检查磁盘空间和权限，或换一个 `--out-dir`。",
)


def annotations_of(written: WriteUp) -> list[str]:
    """Return GitHub's annotations for a verdict: at most nine, since a step shows only ten."""
    if not on_github():
        return []
    verdict = written.report.verdict
    shown = block_reasons(written.report, limit=8) or written.brief.facts[:1]
    lines = [say(fact.says, written.job.lang) for fact in shown]
    lines[0] = f"{verdict.word}: {lines[0]}"
    return [annotation("notice" if verdict.passed else "error", line) for line in lines]


# === cli/arguments ================================================================================
# Define the gate's flags, and turn a command line into a job.


def gate_options() -> dict[str, Option]:
    """Return the gate's flags, in the order in which --help lists them."""

    def option(flag: str, value: str, **settings: Any) -> tuple[str, Option]:
        return flag, Option(value=value, help=FLAG_HELP[flag], **settings)

    return dict(
        [
            option("--baseline", "FILE", several=True),
            option("--candidate", "FILE", several=True),
            option("--suite", "FILE"),
            option("--rules", "FILE"),
            option("--out-dir", "DIR", read=read_folder),
            option("--lang", "en|zh", read=choice_reader("en", "zh")),
            option("--scorer", "NAME"),
            option("--pass-at", "X", read=parse_number),
            option("--field", "ROLE=PATH", read=read_assignment, repeatable=True),
            option("--baseline-where", "KEY=VALUE", read=read_assignment, repeatable=True),
            option("--candidate-where", "KEY=VALUE", read=read_assignment, repeatable=True),
            option("--repeats", ""),
            option("--rerun", "FILE", several=True),
            option("--init", "FILE", several=True),
            option("--write", "FILE"),
        ]
    )


FLAG_HELP = {
    "--baseline": Text(en="the old run, or its shards", zh="基线结果或其分片"),
    "--candidate": Text(en="the new run, or its shards", zh="候选结果或其分片"),
    "--suite": Text(en="the cases; needed only for native runs", zh="用例集；仅原生格式必需"),
    "--rules": Text(en="rules in TOML", zh="TOML 格式的规则文件"),
    "--out-dir": Text(
        en="a new folder for the reports (default: under eval-output)",
        zh="新的报告目录（默认建在 eval-output 下）",
    ),
    "--lang": Text(
        en="the language (default: $EVAL_LANG, or en)", zh="语言（默认取 $EVAL_LANG，否则为 en）"
    ),
    "--scorer": Text(
        en="the score that decides, if there is no pass field",
        zh="没有通过字段时，用哪个分数判定",
    ),
    "--pass-at": Text(en="the value at which that score passes", zh="该分数的及格线"),
    "--field": Text(
        en="which field of your rows has a role, such as id or passed",
        zh="指定字段的用途，如 id、passed",
    ),
    "--baseline-where": Text(en="keep only these rows of the baseline", zh="基线只取符合条件的行"),
    "--candidate-where": Text(
        en="keep only these rows of the candidate",
        zh="候选只取符合条件的行",
    ),
    "--repeats": Text(
        en="the files of a side are several runs, which give each case its trials",
        zh="同一侧的文件来自多次运行，合起来作为每个用例的多次结果",
    ),
    "--rerun": Text(
        en="reruns of cases that failed or errored",
        zh="失败或出错用例的重跑结果",
    ),
    "--init": Text(en="draft rules from this run", zh="根据这次运行输出一份规则草稿"),
    "--write": Text(
        en="with --init: write them to this new file", zh="配合 --init：把草稿写入这个新文件"
    ),
}


def read_folder(path: str) -> str | None:
    """Return the path, or None if it has a line break, which would corrupt a step's outputs."""
    return None if {"\r", "\n"} & set(path) else path


def read_assignment(word: str) -> tuple[str, str] | None:
    """Split KEY=VALUE into its two parts, or return None if the word has another form."""
    key, equals, value = word.partition("=")
    return (key.strip(), value.strip()) if equals and key.strip() else None


def parse_gate_options(argv: Sequence[str]) -> Any:
    lang = language_of(argv)
    return parse_options(
        "eval-report", ABOUT, gate_options(), argv, lang, takes_files=True, usage=USAGE
    )


def file_to_write(argv: Sequence[str]) -> str | None:
    """Return the file that --write names. It is where a draft goes, and so no part of the job."""
    path: str | None = parse_gate_options(argv).write
    return path


def read_job(argv: Sequence[str], now: float | None) -> Job:
    """Parse the command line, check that its flags go together, and return the job."""
    lang = language_of(argv)
    options = parse_gate_options(argv)
    baseline, candidate, files = options.baseline or [], options.candidate or [], options.files
    if options.init:
        if baseline or candidate or files or options.rerun or options.out_dir:
            raise usage_error(INIT_TAKES_ONE_RUN())
    elif options.write:
        raise usage_error(WRITE_NEEDS_INIT())
    elif files:
        if len(files) != 2 or baseline or candidate:
            raise usage_error(GIVE_TWO_FILES(given=files))
        baseline, candidate = files[:1], files[1:]
    elif not baseline:
        raise usage_error(FLAG_NEEDS_VALUE(flag="--baseline") if candidate else GIVE_BOTH_RUNS())
    elif not candidate:
        raise usage_error(FLAG_NEEDS_VALUE(flag="--candidate"))
    if options.init:  # its one run is read as a baseline, whichever side it is meant for
        options.baseline_where = options.baseline_where or options.candidate_where
    if options.out_dir and os.path.lexists(options.out_dir):
        raise InputError(FOLDER_EXISTS(), Where(file=options.out_dir))
    return Job(
        baseline=result_files(baseline),
        candidate=result_files(candidate),
        reruns=result_files(options.rerun or []),
        suite=options.suite,
        rules=options.rules,
        scorer=options.scorer,
        pass_at=options.pass_at,
        repeats=options.repeats,
        fields=fields_from(options.field or []),
        baseline_where=selection_from("--baseline-where", options.baseline_where or []),
        candidate_where=selection_from("--candidate-where", options.candidate_where or []),
        init=result_files(options.init or []),
        out_dir=options.out_dir,
        lang=lang,
        now=time.gmtime(now),
    )


USAGE = """eval-report OLD NEW [...]
       eval-report --baseline FILE... --candidate FILE... [...]
       eval-report --init FILE... [--write FILE] [...]"""
ABOUT = Text(
    en="Compare two graded runs of an evaluation. It reads CSV, TSV, JSON or JSON Lines with a row "
    "for each case, JUnit XML, and the results of promptfoo, Inspect, DeepEval, "
    "lm-evaluation-harness, Pydantic Evals and eval-run. A folder stands for the result files in "
    "it. Exit 0: every rule is met. 1: a rule is not met. 2: no verdict.",
    zh="比较同一评测的两次运行结果。可读取 promptfoo、Inspect、DeepEval、lm-eval、Pydantic Evals "
    "和 eval-run 的结果文件、JUnit XML，以及每个用例一行的 CSV、TSV、JSON、JSON Lines。"
    "传入目录时读取其中的结果文件。 退出码 0：所有规则均满足；1：有规则未满足；2：没有结论。",
)
INIT_TAKES_ONE_RUN = Text(
    en="`--init` takes the files of one run, compares nothing and writes no report.",
    zh="`--init` 只接受一次运行的文件，不做比较，也不生成报告。",
)
WRITE_NEEDS_INIT = Text(
    en="`--write` names the file for the rules that `--init` drafts. For reports, use `--out-dir`.",
    zh="`--write` 用于保存 `--init` 生成的规则；报告的位置请用 `--out-dir` 指定。",
)
GIVE_TWO_FILES = Text(
    en="Cannot use {given}. Give two files, as `OLD NEW`, or else use `--baseline` and "
    "`--candidate`.",
    zh="无法使用参数 {given}。请恰好传入两个文件（`OLD NEW`），或改用 `--baseline` 和 "
    "`--candidate`。",
)
GIVE_BOTH_RUNS = Text(
    en="Two runs are needed: `OLD NEW`, or `--baseline` and `--candidate`.",
    zh="必须提供 `--baseline` 和 `--candidate`，或直接写两个文件：`OLD NEW`。",
)

RESULT_ENDINGS = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xml", ".eval")


def result_files(paths: list[str]) -> list[str]:
    """Return the paths, with each folder replaced by the result files anywhere below it.

    Hidden files and folders are left out.
    """
    import glob

    files = []
    for path in chain.from_iterable(map(expand_wildcards, paths)):
        found = [path]
        if os.path.isdir(path):
            below = glob.glob(os.path.join(glob.escape(path), "**"), recursive=True)
            found = [file for file in sorted(below) if file.lower().endswith(RESULT_ENDINGS)]
            found = [file for file in found if not os.path.isdir(file)]
        if not found:
            raise InputError(FOLDER_HAS_NO_RESULTS(names=list(RESULT_ENDINGS)), Where(file=path))
        files += found
    return files


FOLDER_HAS_NO_RESULTS = Text(
    en="No file below this folder has the ending of a result file: {names}.\n"
    "Check that the step that writes them ran, or name the files.",
    zh="该目录下没有扩展名为 {names} 的结果文件。\n请确认生成结果的步骤已执行，或直接传入文件。",
)


def expand_wildcards(path: str) -> list[str]:
    """Return what a path with `*` or `?` matches, since cmd and PowerShell leave that to us."""
    import glob

    if os.path.lexists(path) or not {"*", "?"} & set(path):
        return [path]
    matches = glob.glob(path.replace("[", "[[]"))  # a bracket is only part of a name
    if not matches:
        raise InputError(NO_FILE_MATCHES(), Where(file=path))
    return sorted(matches)


NO_FILE_MATCHES = Text(
    en="There is no such file: nothing matches this pattern.\n"
    "Check the path, and that the step that writes the files ran.",
    zh="文件不存在：没有与该通配符匹配的文件。\n请检查路径，并确认生成文件的步骤已执行。",
)


def fields_from(assignments: list[tuple[str, str]]) -> Settings:
    """Turn the --field flags into a [fields] section. A role given twice gets both paths."""
    fields: Settings = {}
    for role, path in assignments:
        if role not in FIELD_ROLES:
            advice = suggest(role, FIELD_ROLES)
            raise InputError(ROLE_IS_UNKNOWN(name=role, advice=advice, flag=Flag("--field")))
        if role == "error_when":  # NAME=VALUE, or a bare NAME for no value at all
            name, equals, value = path.partition("=")
            values = fields.setdefault(role, {}).setdefault(name.strip(), [])
            if equals:
                values.append(value)
            continue
        paths = fields.setdefault(role, [])
        if path and path not in paths:
            paths.append(path)
    return fields


ROLE_IS_UNKNOWN = Text(
    en="{flag} has no role {name}.\n{advice}",
    zh="{flag} 不支持 {name}。\n{advice}",
)


def selection_from(flag: str, assignments: list[tuple[str, str]]) -> dict[str, str]:
    """Turn the --baseline-where or --candidate-where flags into a dict. Refuse a repeated key."""
    selection = dict(assignments)
    if len(selection) < len(assignments):
        raise usage_error(FLAG_WAS_GIVEN_TWICE(flag=f"{flag} {assignments[-1][0]}"))
    return selection


# === pipeline =====================================================================================
# Go from files to a verdict, step by step. Read this first.


def compare(job: Job) -> Verdict:
    """Read the files, grade each trial, and return the verdict. Any step may raise InputError.

    A trial that does not fit `[schema]` never helps the change. Without a schema, a PASS is also
    refused if another plausible reading of the files would have blocked.
    """
    inputs, grading = read_and_grade(job)
    for shard in inputs.baseline + inputs.candidate + inputs.reruns:
        discount_misfits(shard)

    verdict = decide(job, inputs, grading)
    if verdict.passed:
        doubts = [*doubts_about_scores(verdict), *doubts_about_rows(verdict)]
        refuse_doubts(doubts, verdict, inputs, lambda amended: decide(job, amended, grading))
    return verdict


def read_and_grade(job: Job) -> tuple[Inputs, Grading]:
    """Read the files, and decide for each trial whether it passed."""
    inputs = read_inputs(job)
    grading = choose_grading(job, inputs.rules, inputs.baseline + inputs.candidate)
    for shard in inputs.baseline + inputs.candidate + inputs.reruns:
        check_reader_output(shard)
        grade(shard, grading)
    return inputs, grading


def decide(job: Job, inputs: Inputs, grading: Grading) -> Verdict:
    """Join the graded results into runs, check them, pair them, and apply the rules."""
    rules = inputs.rules
    candidate = join_run("candidate", inputs.candidate, job.repeats)
    baseline = candidate if job.alone else join_run("baseline", inputs.baseline, job.repeats)
    check_origins(inputs.suite, baseline.shards + candidate.shards)
    check_errors_and_skips(candidate, rules)
    check_errors_and_skips(baseline, rules)
    suite = complete_suite(inputs.suite, baseline, candidate)

    reruns = match_reruns(inputs.reruns, suite, baseline, candidate)
    candidate, retries = retry_errors(candidate, reruns, rules.cases["retries"])
    if job.alone:
        # The candidate is its own baseline. Its errors and skips are cleared there, so that no
        # case is left out of the comparison.
        baseline = candidate._replace(role="baseline", errored=[], skipped=[])

    changes = find_changes(suite, baseline, candidate)
    critical = mark_critical(suite, inputs.base_cases, baseline, candidate, rules)
    comparison = Comparison(
        suite=suite,
        baseline=baseline,
        candidate=candidate,
        grading=grading,
        pairs=pair_up(suite, baseline, candidate, changes, rules),
        changes=changes,
        base_cases={case.id: case for case in inputs.base_cases},
        reruns=inputs.reruns,
        retries=retries,
        can_rerun=job.can_rerun,
        history=job.history,
    )
    try:
        check_changes(comparison, critical, rules)
        check_rule_names(rules, suite, candidate, [] if suite.source else inputs.base_cases)
        verdict = judge(comparison, rules, rules.waivers_on(job.today), job.alone)
        if verdict.passed:
            refuse_an_empty_pass(verdict)
    except InputError as refusal:
        if any(changes):
            raise ChangedSuiteError(refusal, comparison, rules) from None
        raise
    return verdict


# === starter ======================================================================================
# Draft a rules file from one run, and try it on that run before anyone sees it.


class Draft(NamedTuple):
    """A rules file, and what to tell the user about it."""

    text: str
    how_it_was_read: list[Phrase]  # one for each line


def draft_rules(job: Job, run_table: Settings | None = None) -> Draft:
    """Draft rules from the files in `job.init`. Raise InputError to ask, or to refuse the run.

    `run_table` has the keys of `[run]`, and means that the rules are for eval-gate. They then have
    the whole starter, however few trials the files hold, and name none of the gate's flags.
    """
    for_eval_gate = run_table is not None
    refuse_a_file_twice(job)
    given = replace(rules_for_job(job), schema=None)
    first_reading = read_graded_run(job, given)
    fields, fields_section = draft_fields(first_reading, given.fields)
    deciding = deciding_thresholds(first_reading, job)

    # The guesses may change which trials pass, so the rest is drafted from a second reading.
    scores = {each.score: {"better": each.better, "pass_at": each.pass_at} for each in deciding}
    reading = read_graded_run(without_reading_flags(job), Rules(fields=fields, scores=scores))
    run = join_run("baseline", reading.shards, job.repeats)
    suite = complete_suite(load_suite(job.suite) if job.suite else None, run, run)

    how_it_was_read = describe_reading(run, reading.grading.thresholds)
    opening: Section = [*opening_comments(job, run, for_eval_gate), *how_it_was_read]
    sections = [
        opening,
        draft_critical(run, suite),
        draft_pass_limits(run, records_baselines=for_eval_gate),
        draft_cases(run, given),
        *(draft_pass_mark(threshold, given) for threshold in deciding),
        fields_section,
        draft_schema(reading),
        *draft_score_limits(reading, deciding),
        draft_run_table(run_table, job) if run_table is not None else [],
    ]
    if job.suite or not needs_a_suite(run):
        verdict = judge_own_run(sections_as_text(sections, job.lang), job, alone=for_eval_gate)
        warnings = warnings_unless_blocked(verdict)
        opening += warnings
        how_it_was_read += warnings
    return Draft(sections_as_text(sections, job.lang), how_it_was_read)


def without_reading_flags(job: Job) -> Job:
    """Return the job without the flags that a draft has turned into rules."""
    return job._replace(rules=None, fields={}, scorer=None, pass_at=None)


def needs_a_suite(run: Run) -> bool:
    return run.shards[0].source.format == "native"


def opening_comments(job: Job, run: Run, for_eval_gate: bool) -> list[Phrase]:
    """Say where the rules came from, and which flags a comparison still needs."""
    if for_eval_gate:
        return [DRAFTED_FOR_EVAL_GATE()]
    flags = [Flag("--rules", "FILE")]
    if job.suite or needs_a_suite(run):
        flags.append(Flag("--suite", job.suite) if job.suite else SUITE_FLAG)
    if job.repeats:
        flags.append(REPEATS_FLAG)
    for flag in WHERE_FLAGS.values():
        flags += [Flag(flag.name, f"{key}={value}") for key, value in job.baseline_where.items()]
    files = [os.path.basename(shard.source.path) for shard in run.shards]
    return [DRAFTED_FROM(files=files), COMPARE_WITH(flags=flags)]


DRAFTED_FOR_EVAL_GATE = Text(
    en="Rules for eval-gate, drafted from the evaluation's results.",
    zh="eval-gate 的规则，根据评测的运行结果生成。",
)
DRAFTED_FROM = Text(
    en="Rules for eval-report, drafted from {files:few}.",
    zh="eval-report 的规则，根据 {files:few} 生成。",
)
COMPARE_WITH = Text(en="Compare runs with {flags}.", zh="比较时请加上 {flags}。")


def describe_reading(run: Run, thresholds: list[Threshold]) -> list[Phrase]:
    """Say how the run was read, with counts that its owner can check against their own."""
    first = run.shards[0]
    passed = sum(trial["passed"] for shard in run.shards for trial in graded(shard.results))
    return [
        RUN_HOLDS(
            format=Verbatim(first.source.format),
            cases=len(run.trials),
            trials=max(map(len, run.trials.values())),
            ids=list(run.trials)[:2],
        ),
        PASSED_BY(
            names=[threshold.score for threshold in thresholds] or list(first.scoring.pass_fields),
            passed=passed,
            total=run.result_count,
        ),
        OTHER_COUNTS(
            errors=len(run.errored),
            skips=len(run.skipped),
            flaky=sum(0 < rate < 1 for rate in pass_rates(run)),
        ),
    ]


RUN_HOLDS = Text(
    en="Format: {format}. Cases: {cases}, such as {ids:few}. Trials of each: {trials}.",
    zh="格式：{format}。共 {cases} 个用例（如 {ids:few}），每个运行 {trials} 次。",
)
PASSED_BY = Text(
    en="Trials that passed, by {names:few}: {passed} of {total}.",
    zh="按 {names:few} 判定，{total} 条结果中通过 {passed} 条。",
)
OTHER_COUNTS = Text(
    en="Errors: {errors}. Skipped: {skips}. Flaky cases: {flaky}.",
    zh="出错 {errors} 条，跳过 {skips} 条，不稳定的用例 {flaky} 个。",
)


def draft_run_table(run_table: Settings, job: Job) -> Section:
    """Draft `[run]` from the caller's keys, the suite, and the starter's number of runs."""
    keys = run_table | ({"suite": job.suite} if job.suite and "suite" not in run_table else {})
    keys.setdefault("baseline_runs", STARTER_RUNS)
    return [RUN_COMMENT(), "[run]", *(f"{key} = {toml_value(keys[key])}" for key in keys)]


RUN_COMMENT = Text(
    en="How eval-gate runs the evaluation. If results never vary, one baseline run is enough.",
    zh="eval-gate 运行评测的方式。如果结果从不波动，基线运行一次即可。",
)


def judge_own_run(draft: str, job: Job, alone: bool) -> Verdict:
    """Run the gate under a draft, with the run as the candidate and a copy of it as the baseline.

    With `alone` there is no baseline, as when eval-gate has not yet recorded one.
    """
    import shutil
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        rules = os.path.join(folder, "draft.toml")
        with open(rules, "wb") as file:
            file.write(encode(draft))
        copies = []
        for index, path in enumerate([] if alone else job.init):
            os.mkdir(os.path.join(folder, str(index)))
            copies.append(
                shutil.copyfile(path, os.path.join(folder, str(index), os.path.basename(path)))
            )
        return compare(
            without_reading_flags(job)._replace(
                init=[],
                baseline=copies,
                candidate=job.init,
                candidate_where=job.baseline_where,
                rules=rules,
                alone=alone,
            )
        )


def warnings_unless_blocked(verdict: Verdict) -> list[Phrase]:
    """Refuse a draft that blocks its own run, and return a warning if the suite does.

    A case that the suite marks as critical blocks under any rules, so that is no fault of a draft.
    """
    broken = [finding for finding in verdict.findings if not finding.passed]
    if keys := [f"{each.table}.{each.key}" for each in broken if each.table != "critical"]:
        raise InputError(DRAFT_BLOCKS_ITS_RUN(keys=keys))
    return [CRITICAL_CASES_FAIL(ids=finding.blame) for finding in broken]


DRAFT_BLOCKS_ITS_RUN = Text(
    en="The drafted rules would block the run that they were drafted from, because of {keys}.\n"
    "This is a bug. Please report it, with the inputs if you can.",
    zh="生成的规则会拦截这次运行本身：{keys}。\n"
    "这是本工具的缺陷，欢迎反馈，方便的话请附上输入文件。",
)
CRITICAL_CASES_FAIL = Text(
    en="These critical cases fail in this run, and will block until they are fixed: {ids}.",
    zh="这些关键用例在本次运行中未通过，修好之前会一直拦截：{ids}。",
)


# === command ======================================================================================
# Run the gate as a command: compare, write the reports, and exit with 0, 1 or 2.


def main(argv: Sequence[str] | None = None, now: float | None = None) -> int:
    """Run the gate and return its exit code. `now`, in seconds since 1970, replaces the clock.

    Only a PASS exits 0, apart from --init, --help and --version, which compare nothing.
    """
    if argv is None:
        argv = sys.argv[1:]
    try:
        job = read_job(argv, now)
        if job.init:
            if path := file_to_write(argv):
                write_draft(job, path)
            else:
                print_draft(job)
            return 0
        verdict = compare(job)
        written = write_up(verdict, job)
        folder = job.out_dir or default_folder(verdict.comparison.candidate.name, job.now)
        write_reports(written, folder)
    except (Exception, KeyboardInterrupt) as error:  # uncaught, these would exit 1, like BLOCKED
        problem = explain(error)
    else:
        announce(written, folder)
        return 0 if verdict.passed else 1
    announce_error(problem, argv)
    return 2


def command() -> None:
    """Run the gate as its own process. Unlike `main`, this changes process-wide settings."""
    atexit.unregister(exit_without_verdict)
    gc.disable()  # cases form no cycles, and this saves a quarter of the CPU on 100,000 of them
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(main())


def announce(written: WriteUp, folder: str) -> None:
    """Report the verdict to the console and to GitHub.

    The reports are already written, so a failure here is ignored and cannot change the exit code.
    """
    with suppress(Exception, KeyboardInterrupt):
        word = written.report.verdict.word
        set_outputs({"verdict": word.lower(), "report-dir": folder})
        append_summary(markdown_summary(written.markdown, written.job.lang))
        rows = columns(console_rows(written.brief, written.job))
        last_line = verdict_line(word, os.path.join(folder, "report.html"))
        emit(sys.stdout, [*rows, *annotations_of(written), last_line])


def announce_error(error: InputError, argv: Sequence[str]) -> None:
    """Report to the console and to GitHub why there is no verdict."""
    with suppress(Exception, KeyboardInterrupt):
        lang = language_of(argv)
        lines = error_lines(error, lang, typed_command=[*how_it_was_started(), *argv])
        markdown = Markdown(lang)
        set_outputs({"verdict": "error", "report-dir": ""})
        append_summary(
            [
                markdown.heading(2, Verbatim("⚠️ "), NO_VERDICT),
                markdown.block(shorten("\n".join(lines), 15_000)),
            ]
        )
        if on_github():
            first = " ".join(line.strip() for line in lines[:3])
            lines.append(annotation("error", f"{say(NO_VERDICT, lang)}. {first}"))
        emit(sys.stderr, lines)


NO_VERDICT = Text(en="No verdict: not evaluated", zh="没有结论：未完成评估")


def how_it_was_started() -> list[str]:
    """Return the words with which the user started the gate, for a command that they can paste."""
    if os.path.basename(sys.argv[0]).startswith("eval-report"):
        return ["eval-report"]
    if os.path.abspath(sys.argv[0]) != os.path.abspath(__file__):
        return ["python", "eval_report.py"]
    return [os.path.basename(sys.orig_argv[0]), sys.argv[0]]


def print_draft(job: Job) -> None:
    """Print the rules for --init. Redirected output is written as UTF-8, which TOML requires."""
    text = draft_rules(job).text
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")
    print(text, end="", flush=True)


def write_draft(job: Job, path: str) -> None:
    """Write the rules for --init to a new file, and say how the run was read."""
    if os.path.lexists(path):
        raise InputError(RULES_FILE_EXISTS(), Where(file=path))
    draft = draft_rules(job)
    try:
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        with open(path, "xb") as file:
            file.write(encode(draft.text))
    except OSError as error:
        raise InputError(DRAFT_IS_UNWRITABLE(cause=error.strerror), Where(file=path)) from None
    lines = [*draft.how_it_was_read, DRAFT_WAS_WRITTEN(file=path)]
    emit(sys.stdout, [log_line(say(line, job.lang)) for line in lines])


RULES_FILE_EXISTS = Text(
    en="The file already exists.\nGive `--write` a new name, or delete this file.",
    zh="文件已存在。\n请为 `--write` 换一个文件名，或先删除该文件。",
)
DRAFT_IS_UNWRITABLE = Text(
    en="The rules could not be written: {cause}.\n"
    "Check the path, its permissions and the free space.",
    zh="无法写入规则：{cause}。\n请检查路径、权限和磁盘空间。",
)
DRAFT_WAS_WRITTEN = Text(
    en="Wrote {file}. Read it through, and mark the critical cases.",
    zh="已写入 {file}。请通读一遍，并标记关键用例。",
)


# === __main__ =====================================================================================
# Run the gate as a program.


if __name__ == "__main__":
    command()
