"""Turning a file's bytes into text."""

import hashlib
import io
from functools import lru_cache
from typing import TextIO


def text_stream(data: bytes) -> TextIO:
    """UTF-8 with or without a BOM, and with any line ends."""
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig")


@lru_cache(maxsize=1)
def resaved_hashes(data: bytes) -> set[str]:
    """The hashes that a file has after git or an editor changed its line ends or its BOM."""
    text = text_stream(data).read()
    return {
        hashlib.sha256(text.replace("\n", end).encode(codec)).hexdigest()
        for end in ("\n", "\r\n")
        for codec in ("utf-8", "utf-8-sig")
    }
