"""Turning a file's bytes into text."""

import hashlib
import io
from functools import lru_cache
from typing import TextIO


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
