"""Sentences in English and Chinese, and how one is spelt out with its values."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

from eval_report.base.flags import Flag, flags_as_typed
from eval_report.base.numbers import figure
from eval_report.base.text import one_line, shorten


class Text(NamedTuple):
    """A sentence with {placeholders} and `code`. In a refusal, a second line says what to do."""

    en: str
    zh: str

    def __call__(self, **values: Any) -> "Phrase":
        return Phrase(text=self, values=values)


class Phrase(NamedTuple):
    """A sentence and its values, still in no language. A string value is the user's own text."""

    text: Text
    values: dict[str, Any]


class Quoted(str):
    """A piece of a sentence that every output must keep inert: the user's own text, or code."""


class Verbatim(str):
    """A value that a sentence gives whole and unquoted, such as a command to paste."""


class More(str):
    """The end of a list that was cut, as in "206 more", of which a page makes a link."""


PLACEHOLDER_OR_CODE = re.compile(r"(\{[\w:]+\}|`[^`]+`)")


def say(phrase: Phrase | Text, lang: str) -> str:
    """A sentence as plain text, with the user's text in backticks."""
    spelt = pieces(phrase, lang)
    return "".join(f"`{piece}`" if isinstance(piece, Quoted) else piece for piece in spelt)


@cache
def split_template(template: str) -> list[str]:
    return [part for part in PLACEHOLDER_OR_CODE.split(template) if part]


def pieces(value: Any, lang: str, style: str = "") -> Iterator[str]:
    """Spell out a phrase, or one of its values in the style that follows a placeholder's colon."""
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
        yield from list_pieces(value, lang, len(a_few(value)) if style == "few" else 10)
    elif isinstance(value, Verbatim):
        yield one_line(value)
    elif isinstance(value, str):
        yield quoted(value)
    else:
        yield figure(value, style)


def flags_in(value: Any) -> list[Flag]:
    """Return the flags that a sentence's value is, if it is one flag or a list of them."""
    items = value if isinstance(value, list) else [value]
    return items if items and isinstance(items[0], Flag) else []


def list_pieces(items: list[Any], lang: str, most: int) -> Iterator[str]:
    """The first items of a list, and how many more there are."""
    for index, item in enumerate(items[:most]):
        if index:
            yield from pieces(COMMA, lang)
        yield from pieces(item, lang)
    if len(items) > most:
        yield from pieces(AND, lang)
        yield More("".join(pieces(SO_MANY_MORE(n=len(items) - most), lang)))


# suite 用例集, case 用例, run 运行结果, baseline 基线, candidate 候选, trial 试验, slice 切片,
# shard 分片, critical 关键, regressed 退步, improved 进步, flaky 不稳定, steady 稳定, rerun 重跑,
# broken 确认失效, suspect 疑似失效, grader 评分器, waiver 豁免, retired 下线

COMMA = Text(en=", ", zh="、")
AND = Text(en=" and ", zh="，")
SO_MANY_MORE = Text(en="{n} more", zh="另有 {n} 个")


def a_few(items: list[Any]) -> list[Any]:
    """The first five items, or as many as take a line."""
    lengths = accumulate(len(say(A_LIST(items=[item]), "en")) for item in items[:5])
    return items[: max(sum(length <= 100 for length in lengths), 1)]


A_LIST = Text(en="{items}", zh="{items}")


def quoted(text: str) -> Quoted:
    return Quoted(one_line(shorten(text, 300)))


def together(joint: Text, phrases: Sequence[Phrase]) -> Phrase:
    """Several phrases as one, with a joint that has the places {first} and {second}."""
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
