"""Matching names against patterns with `*`, and in any spelling."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import groupby


def plain_spelling(name: str) -> str:
    """A name without its letter case, spaces and width."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def matching_slices(patterns: list[str], slices: list[str]) -> dict[str, list[str]]:
    """The slices that each pattern names, in any spelling."""
    spellings = defaultdict(list)
    for name in slices:
        spellings[plain_spelling(name)].append(name)
    found = matching(list(map(plain_spelling, patterns)), spellings)
    return {
        pattern: [name for plain in found[plain_spelling(pattern)] for name in spellings[plain]]
        for pattern in patterns
    }


def matching(patterns: list[str], names: Collection[str]) -> dict[str, list[str]]:
    """The names that fit each pattern, in which * is the only wildcard.

    A pattern is tried only on the names that hold its rarest piece, so that the cost is not that
    of every pattern on every name.
    """
    parts = {pattern: pattern.split("*") for pattern in patterns if "*" in pattern}
    uses = Counter(part for own in parts.values() for part in own)
    rarest = {
        pattern: min(filter(None, own), key=lambda part: (uses[part], -len(part)), default="")
        for pattern, own in parts.items()
    }
    holding = names_holding(set(rarest.values()), names)

    found = {}
    for pattern in patterns:
        if pattern in parts:
            tried = holding[rarest[pattern]]
            found[pattern] = [name for name in tried if fits_pattern(name, parts[pattern])]
        else:
            found[pattern] = [pattern] if pattern in names else []
    return found


def names_holding(needles: set[str], names: Collection[str]) -> dict[str, list[str]]:
    """The names in which each needle occurs. Many needles of one length are sought in one pass."""
    holding: dict[str, list[str]] = {needle: [] for needle in needles}
    for length, group in groupby(sorted(needles, key=len), key=len):
        sought = set(group)
        if len(sought) <= 30:
            for needle in sought:
                holding[needle] = [name for name in names if needle in name]
            continue
        for name in names:
            windows = [name[start : start + length] for start in range(len(name) - length + 1)]
            for needle in sought.intersection(windows):
                holding[needle].append(name)
    return holding


def fits_pattern(name: str, parts: list[str]) -> bool:
    """Whether a name is these parts in order, with anything between them."""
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
