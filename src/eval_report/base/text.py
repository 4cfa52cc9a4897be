"""The user's own text, made safe to print and short enough to read."""

import json
import re
from bisect import bisect_left
from typing import Any

UNSEEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
LINE_DISTURBING = re.compile(r"[\t\n\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def stand_in(found: re.Match[str]) -> str:
    """A control character's picture (U+2400 onward), or U+FFFD where it has none."""
    code = ord(found[0])
    return chr(0x2400 + code) if code < 0x20 else "\ufffd"


def visible(text: str) -> str:
    """The text with a stand-in for each control character and lone surrogate."""
    if text.isprintable():
        return text
    return UNSEEN.sub(stand_in, text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    """Visible text that cannot end its line, or turn the direction of what follows."""
    if text.isprintable():
        return text
    return LINE_DISTURBING.sub(stand_in, visible(text))


def shorten(text: str, limit: int) -> str:
    """Cut the middle out of long text, since an answer's conclusion tends to come last."""
    if len(text) <= limit:
        return text
    return f"{text[: limit * 2 // 3]} […] {text[-(limit // 3) :]}"


def where_they_differ(old: str, new: str, limit: int) -> list[str]:
    """Both texts, shortened. Where long ones begin alike, that part is what goes."""
    texts = [old, new]
    if max(len(old), len(new)) > limit and old != new:
        lengths = range(1, min(len(old), len(new)) + 1)
        shared = bisect_left(lengths, True, key=lambda length: old[:length] != new[:length])
        if shared > limit // 2:
            texts = [f"[…] {text[shared - limit // 4 :]}" for text in texts]
    return [shorten(text, limit) for text in texts]


def as_text(value: Any, indent: int | None = None) -> str:
    """A string as it is, and any other value as JSON."""
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, indent=indent)


def log_line(text: str) -> str:
    """A line for a CI log, which the caller starts with fixed words.

    A ##[command] works anywhere in a line, so it is broken up.
    """
    return re.sub(r"##(?=\w*\[)", "## ", one_line(text))


def encode(text: str) -> bytes:
    """UTF-8, with U+FFFD for each lone surrogate."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        return re.sub(r"[\ud800-\udfff]", "\ufffd", text).encode()
