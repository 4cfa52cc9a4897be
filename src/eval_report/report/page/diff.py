"""Marking where two answers differ."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from eval_report.report.markup import el

# A word or any one character, with one space after it; a line break; or any other run of spaces,
# such as indentation. Chinese and Japanese have no spaces between words, so they go by character.
TOKEN = re.compile(r"[^\W\u3040-\u9fff]+ ?|\S ?|\n|[^\S\n]+")


def marked_up(old: str, new: str) -> tuple[list[str], list[str]]:
    """Two answers with their differences in <del> and <ins>; unmarked if under half is shared."""
    if old == new:
        return [old], [new]
    before, after = TOKEN.findall(old), TOKEN.findall(new)
    if "".join(old.split()) == "".join(new.split()):
        before, after = re.findall(r"\S+|\s", old), re.findall(r"\S+|\s", new)
        kept = list(common_tokens(before, after))
    else:
        kept = shared_passages(before, after)
    if not kept:
        return [old], [new]
    return marked(before, {i for i, _ in kept}, "del"), marked(after, {j for _, j in kept}, "ins")


def shared_passages(before: list[str], after: list[str]) -> list[tuple[int, int]]:
    """The positions of the tokens that two texts share, or none if those are under half."""
    old = [token.rstrip(" ") or token for token in before]
    new = [token.rstrip(" ") or token for token in after]
    half = (len(old) + len(new)) / 4  # of their mean length
    if sum(map(set(new).__contains__, old)) < half:  # too few in any order, which is quick to see
        return []
    common = list(common_tokens(old, new))

    # One token that matches amid others that do not is chance, and would only chop the marks up.
    found = {(-1, -1), (len(old), len(new)), *common}
    kept = [(i, j) for i, j in common if (i - 1, j - 1) in found or (i + 1, j + 1) in found]
    if len(kept) < half:
        return []
    return kept


def marked(tokens: list[str], shared: set[int], tag: str) -> list[str]:
    """The text again, with each stretch of tokens that is not shared inside this tag."""
    parts = []
    for is_shared, indexes in groupby(range(len(tokens)), shared.__contains__):
        text = "".join([tokens[index] for index in indexes])
        if is_shared:
            parts.append(text)
        elif text.isspace() and "\n" in text:  # which has no width, so the stylesheet draws it
            parts.append(el(tag, text, class_="break"))
        elif text[-1] == " " and not text[-2:].isspace():  # the space that follows a word
            parts += [el(tag, text[:-1]), " "]
        else:
            parts.append(el(tag, text))
    return parts


def common_tokens(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """The positions, in each list, of a longest common subsequence.

    This is the usual table with each row held in the bits of one integer (Hyyrö's form): a 0 marks
    where the row's value steps up. Its cost is the same for any text, whereas difflib can take
    minutes on repetitive answers.
    """
    places: dict[str, int] = defaultdict(int)
    for index, token in enumerate(new):
        places[token] |= 1 << index
    ones = (1 << len(new)) - 1
    rows = [ones]
    for token in old:
        matches = rows[-1] & places[token]
        rows.append(((rows[-1] + matches) | (rows[-1] - matches)) & ones)
    i, j = len(old), len(new)
    while i and j:
        if old[i - 1] == new[j - 1]:
            i, j = i - 1, j - 1
            yield i, j
        elif rows[i] >> (j - 1) & 1:
            j -= 1
        else:
            i -= 1
