"""Making the user's text safe to print and short enough to read."""

import json
import re
from bisect import bisect_left
from typing import Any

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
