"""Sentences in English and Chinese, and how their placeholders are filled in."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

from eval_report.base.flags import Flag, flags_as_typed
from eval_report.base.numbers import format_number
from eval_report.base.text import one_line, shorten


class Text(NamedTuple):
    """A sentence in both languages, with {placeholders} and `code`. Call it to give it values.

    In an error message, the first line says what is wrong and the second says what to do.
    """

    en: str
    zh: str

    def __call__(self, **values: Any) -> "Phrase":
        return Phrase(text=self, values=values)


class Phrase(NamedTuple):
    """A sentence with its values, before a language is chosen.

    A plain string among the values is treated as the user's text, and is quoted.
    """

    text: Text
    values: dict[str, Any]


class Quoted(str):
    """The user's text or a piece of code, which no output may interpret as markup."""


class Verbatim(str):
    """A value that is shown whole and without quotes, such as a command to paste."""


class More(str):
    """The end of a shortened list, such as "206 more". The page turns it into a link."""


PLACEHOLDER_OR_CODE = re.compile(r"(\{[\w:]+\}|`[^`]+`)")


def say(phrase: Phrase | Text, lang: str) -> str:
    """Render a sentence as plain text, with the user's text in backticks."""
    spelt = pieces(phrase, lang)
    return "".join(f"`{piece}`" if isinstance(piece, Quoted) else piece for piece in spelt)


@cache
def split_template(sentence: str) -> list[str]:
    """Split a template into its placeholders, its `code` and the text between them."""
    return [part for part in PLACEHOLDER_OR_CODE.split(sentence) if part]


def pieces(value: Any, lang: str, style: str = "") -> Iterator[str]:
    """Yield the pieces of a rendered phrase, or of one of its values.

    Each output format escapes a piece according to its type, such as Quoted. `style` is what
    follows the colon in a placeholder: "few" or "many" for a list, or a style of `format_number`.
    """
    if isinstance(value, Text):
        value = value()
    if isinstance(value, Phrase):
        for part in split_template(getattr(value.text, lang)):
            if part.startswith("{"):
                name, _, style = part[1:-1].partition(":")
                yield from pieces(value.values[name], lang, style)
            elif part.startswith("`"):
                yield Quoted(part[1:-1])
            else:
                yield part
    elif flags := flags_in(value):
        yield Quoted(one_line(flags_as_typed(flags)))
    elif isinstance(value, Quoted):
        yield value
    elif isinstance(value, list):
        yield from list_pieces(value, lang, count_to_name(value, style))
    elif isinstance(value, Verbatim):
        yield one_line(value)
    elif isinstance(value, str):
        yield quoted(value)
    else:
        yield format_number(value, style)


def flags_in(value: Any) -> list[Flag]:
    """Return a value as a list of flags, or an empty list if it is not a flag or a list of them."""
    items = value if isinstance(value, list) else [value]
    return items if items and isinstance(items[0], Flag) else []


def list_pieces(items: list[Any], lang: str, most: int) -> Iterator[str]:
    """Yield the pieces of the first `most` items, and then say how many more there are."""
    for index, item in enumerate(items[:most]):
        if index:
            yield from pieces(COMMA, lang)
        yield from pieces(item, lang)
    if len(items) > most:
        yield from pieces(AND, lang)
        yield More("".join(pieces(SO_MANY_MORE(n=len(items) - most), lang)))


COMMA = Text(en=", ", zh="、")
AND = Text(en=" and ", zh="，")
SO_MANY_MORE = Text(en="{n} more", zh="另有 {n} 个")


def count_to_name(items: list[Any], style: str) -> int:
    """Return how many items of a list a sentence names before it only counts the rest."""
    if style == "few":
        return count_for_one_line(items)
    return 100 if style == "many" else 10


def count_for_one_line(items: list[Any]) -> int:
    """Return how many of the first items fit in 100 characters: at least one, at most five."""
    lengths = accumulate(len(say(A_LIST(items=[item]), "en")) for item in items[:5])
    fitting = sum(length <= 100 for length in lengths)
    return max(fitting, 1)


A_LIST = Text(en="{items}", zh="{items}")
A_LONG_LIST = Text(en="{items:many}", zh="{items:many}")


def quoted(text: str) -> Quoted:
    """Prepare the user's text for a sentence: shortened, on one line, and marked as Quoted."""
    return Quoted(one_line(shorten(text, 300)))


def join_phrases(joint: Text, phrases: Sequence[Phrase]) -> Phrase:
    """Join phrases into one. `joint` is a Text with the placeholders {first} and {second}."""
    whole = phrases[0]
    for phrase in phrases[1:]:
        whole = joint(first=whole, second=phrase)
    return whole


AND_THEN = Text(en="{first} {second}", zh="{first}{second}")
AND_ALSO = Text(en="{first}; {second}", zh="{first}；{second}")
AND_NEXT = Text(en="{first} · {second}", zh="{first} · {second}")
CAPTION = Text(en="{label}: {says}", zh="{label}：{says}")
A_FEW = Text(en="{items:few}", zh="{items:few}")
FROM_AND_TO = Text(en="{old} → {new}", zh="{old} → {new}")
NAMED = Text(en="{name} {says}", zh="{name} {says}")
CASE_WITH = Text(en="{id} ({says})", zh="{id}（{says}）")
