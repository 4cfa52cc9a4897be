"""Matching names against patterns with `*`, and slices regardless of their spelling."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import groupby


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
