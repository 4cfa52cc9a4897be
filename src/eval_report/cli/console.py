"""Print to a console of any encoding, in colour if it is a terminal."""

import io
import os
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple, TextIO

from eval_report.base.text import log_line
from eval_report.cli.github import on_github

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
