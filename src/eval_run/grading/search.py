"""Finding a text in an answer, for the check `contains` and for a case's `forbidden`."""

import re
import unicodedata
from typing import Any

from eval_report.base.text import as_text
from eval_run.json_values import as_list

# Writers of Chinese put a space around a number or not, as they please: `7 天` is `7天`.
SPACE_AROUND_A_NUMBER = re.compile(r"(?<=\d) (?=[一-鿿])|(?<=[一-鿿]) (?=\d)")


def contains(text: str, part: str) -> bool:
    """Return whether the part is in the text, other than with a piece of a longer number."""
    text = SPACE_AROUND_A_NUMBER.sub("", text)
    part = SPACE_AROUND_A_NUMBER.sub("", part)
    bad_starts, bad_ends = places_inside_numbers(text)
    start = text.find(part)
    while start >= 0:
        if start not in bad_starts and start + len(part) not in bad_ends:
            return True
        start = text.find(part, start + 1)
    return False


NUMBER = re.compile(
    r"""
    (?:0(?=\d))*
    (?P<value>
        (?: (?<![\w.)%-])[-−] | (?<=[为是])[-−] )?  # a minus sign, but not the dash of 3-5
        (?: \d{1,3} (?:,\d{3})+ (?!\d) | \d+ )
        (?: \.\d*[1-9] )?
        [万亿]?
      | (?: 零?[一二两三四五六七八九]?[十百千万亿] )+ (?: 零?[一二三四五六七八九] )?
    )
    (?: \.?0+ )?
    """,
    re.VERBOSE,
)


def places_inside_numbers(text: str) -> tuple[set[int], set[int]]:
    """Return the places where a match may not start, and those where it may not end.

    A match may leave out the zeros that only pad a number, so `9` is in `09` and in `9.00`.
    """
    bad_starts: set[int] = set()
    bad_ends: set[int] = set()
    for number in NUMBER.finditer(text):
        bad_starts.update(range(number.start("value") + 1, number.end()))
        bad_ends.update(range(number.start() + 1, number.end("value")))
    return bad_starts, bad_ends


def forbidden_in(text: str, forbidden: Any) -> list[str]:
    """Return the forbidden texts that this one holds, in any letter case or width.

    Emphasis and line breaks do not hide one, so `**not** free` holds `not free`.
    """
    if forbidden is None:
        return []
    folded = fold(text)
    plain = " ".join(folded.replace("*", "").split())
    return [
        part
        for part in map(as_text, as_list(forbidden))
        if contains(folded, fold(part)) or contains(plain, fold(part))
    ]


def fold(text: str) -> str:
    """Return the text without letter case, full-width forms or curly apostrophes."""
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
