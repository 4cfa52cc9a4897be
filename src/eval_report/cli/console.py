"""Printing to a console of any encoding."""

import io
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import TextIO

from eval_report.base.text import log_line
from eval_report.cli.github import on_github


def columns(rows: Sequence[tuple[str, str]]) -> list[str]:
    """Lines that line up after their labels. A label is not repeated."""
    widths = {
        label: len(label) + sum(unicodedata.east_asian_width(c) == "W" for c in label)
        for label, _ in [("", ""), *rows]
    }
    lines = []
    for (above, _), (label, words) in pairwise([("", ""), *rows]):
        shown = "" if label == above else label
        lines.append(log_line(shown + " " * (max(widths.values()) - widths[shown] + 2) + words))
    return lines


def emit(stream: TextIO | None, lines: Iterable[str]) -> None:
    """Print to a console of any encoding. One that is closed or full changes no verdict."""
    if stream is None or stream.closed:
        return
    try:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", encoding="utf-8" if on_github() else None)
        text = "".join(f"{line}\n" for line in lines)
        stream.write(in_colour(text) if takes_colour(stream) else text)
        stream.flush()
    except OSError:
        with suppress(OSError):
            stream.close()  # or Python would try again on its way out, and exit 120


COLOURS = {  # by the start of a line, which is never the user's text
    r"(PASS|ACCEPTED|SKIPPED|RECORDED)(?=: )": "1;32",
    r"(BLOCKED|error|错误)(?=: )|(Blocked by|拦截原因)(?=  )": "1;31",
    r"\w[\w ]{0,13}?(?=  )": "1",
}


def takes_colour(stream: TextIO) -> bool:
    is_able = os.environ.get("TERM") != "dumb" and (os.name != "nt" or "WT_SESSION" in os.environ)
    return stream.isatty() and is_able and not os.environ.get("NO_COLOR")


def in_colour(text: str) -> str:
    for start, colour in COLOURS.items():
        text = re.sub(f"(?m)^(?:{start})", f"\x1b[{colour}m\\g<0>\x1b[0m", text)
    return text
