"""Printing to a console of any encoding."""

import io
import os
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple, TextIO

from eval_report.base.text import log_line
from eval_report.cli.github import on_github

# A terminal's codes.
BOLD = "1"
RED = "1;31"
GREEN = "1;32"


class HighlightedLine(str):
    """A line whose first words a terminal shows in a colour."""

    start: str
    colour: str


def highlighted(start: str, rest: str, colour: str) -> HighlightedLine:
    """Make a line for the log. `start` is the program's own words, and `rest` may be anybody's."""
    line = HighlightedLine(log_line(start + rest))
    line.start, line.colour = start, colour
    return line


def verdict_line(word: str, about: str) -> str:
    """Return the last line of a command's output, which starts with its verdict."""
    return highlighted(word, f": {about}", RED if word == "BLOCKED" else GREEN)


class ConsoleRow(NamedTuple):
    label: str
    words: str
    colour: str = BOLD  # of the label


def columns(rows: Sequence[ConsoleRow]) -> list[str]:
    """Return lines that line up after their labels. A label is not repeated."""
    widest = max((display_width(row.label) for row in rows), default=0)
    lines: list[str] = []
    for above, row in pairwise([ConsoleRow("", ""), *rows]):
        label = "" if row.label == above.label else row.label
        gap = " " * (widest - display_width(label) + 2)
        lines.append(highlighted(label, gap + row.words, row.colour))
    return lines


def display_width(text: str) -> int:
    """Count the columns that a text takes, in which a Chinese character takes two."""
    return len(text) + sum(unicodedata.east_asian_width(letter) == "W" for letter in text)


def emit(stream: TextIO | None, lines: Iterable[str]) -> None:
    """Print to a console of any encoding. One that is closed or full changes no verdict."""
    if stream is None or stream.closed:
        return
    try:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", encoding="utf-8" if on_github() else None)
        shown = map(in_colour, lines) if takes_colour(stream) else lines
        stream.write("".join(f"{line}\n" for line in shown))
        stream.flush()
    except OSError:
        with suppress(OSError):
            stream.close()  # or Python would try again on its way out, and exit 120


def takes_colour(stream: TextIO) -> bool:
    is_able = os.environ.get("TERM") != "dumb" and (os.name != "nt" or "WT_SESSION" in os.environ)
    return stream.isatty() and is_able and not os.environ.get("NO_COLOR")


def in_colour(line: str) -> str:
    if not isinstance(line, HighlightedLine) or not line.start:
        return line
    return f"\x1b[{line.colour}m{line.start}\x1b[0m{line.removeprefix(line.start)}"
