"""Mark where two answers differ."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from eval_report.report.markup import el

# A word or any one character, with one space after it; a line break; or any other run of spaces,
# such as indentation. Chinese and Japanese have no spaces between words, so they go by character.
TOKEN = re.compile(r"[^\W\u3040-\u9fff]+ ?|\S ?|\n|[^\S\n]+")


def mark_differences(old: str, new: str) -> tuple[list[str], list[str]]:
    """Return both answers in pieces, with their differences in <del> and <ins>.

    Answers that share under half of their text are left unmarked. If they differ only in
    whitespace, the whitespace is marked.
    """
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
    return mark_tokens(before, {i for i, _ in kept}, "del"), mark_tokens(
        after, {j for _, j in kept}, "ins"
    )


def shared_passages(before: list[str], after: list[str]) -> list[tuple[int, int]]:
    """Return the positions of the tokens that two texts share, or none if they share under half."""
    old = [token.rstrip(" ") or token for token in before]
    new = [token.rstrip(" ") or token for token in after]
    half = (len(old) + len(new)) / 4  # of their mean length
    in_new = set(new)
    if sum(token in in_new for token in old) < half:  # a quick test that ignores their order
        return []
    common = list(common_tokens(old, new))

    # Drop a match that has no matching neighbour. It is chance, and would only break up the marks.
    found = {(-1, -1), (len(old), len(new)), *common}
    kept = [(i, j) for i, j in common if (i - 1, j - 1) in found or (i + 1, j + 1) in found]
    if len(kept) < half:
        return []
    return kept


def mark_tokens(tokens: list[str], shared: set[int], tag: str) -> list[str]:
    """Return the text in pieces, with each stretch of tokens that is not shared inside `tag`."""
    parts = []
    for is_shared, indexes in groupby(range(len(tokens)), lambda index: index in shared):
        text = "".join([tokens[index] for index in indexes])
        if is_shared:
            parts.append(text)
        elif text.isspace() and "\n" in text:  # the stylesheet draws a sign for a line break
            parts.append(el(tag, text, class_="break"))
        elif text[-1] == " " and not text[-2:].isspace():  # the space that follows a word
            parts += [el(tag, text[:-1]), " "]
        else:
            parts.append(el(tag, text))
    return parts


def common_tokens(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """Yield the positions, in both lists, of a longest common subsequence, from its end.

    The method is the usual dynamic programme, with each row held in the bits of one integer
    (Hyyrö's form): a 0 marks where the row's value steps up. Its cost is the same for any text,
    whereas difflib can take minutes on repetitive answers.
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
