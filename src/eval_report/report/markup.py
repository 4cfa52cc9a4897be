"""Write HTML and Markdown in which the user's text stays text."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from html import escape
from itertools import chain
from typing import Any, NamedTuple

from eval_report.base.sentences import Quoted, Text, pieces, say
from eval_report.base.text import encode, one_line, visible


class Html(str):
    """Finished markup. Only this module creates it, and any other string gets escaped."""


class Md(str):
    """Finished Markdown. Only this module creates it, and any other string gets escaped."""


def el(tag: str, /, *children: str, **attributes: str | float | bool) -> Html:
    """Write an HTML element, escaping its attribute values and any child that is not Html.

    The tag and the attribute names must be literals. `class_` gives `class`, and `aria_label` gives
    `aria-label`. An attribute that is False is left out.
    """
    parts = ["<", tag]
    for name, value in attributes.items():
        if value is not False:
            text = "" if value is True else escape(str(value))
            parts.append(f' {attribute_name(name)}="{text}"')
    parts.append(">")
    for child in children:
        parts.append(child if type(child) is Html else escape(child, quote=False))
    if tag != "meta":
        parts.append(f"</{tag}>")
    return Html("".join(parts))


def template(shape: Html) -> Callable[..., Html]:
    """Return a function that fills {0}, {1} and so on in this markup with escaped values.

    It is quicker than `el`, and is meant for elements of which a page has thousands.
    """

    def fill(*values: str) -> Html:
        return Html(
            shape.format(*[value if type(value) is Html else escape(value) for value in values])
        )

    return fill


def fragment(*parts: str) -> Html:
    """Join elements and texts with no element around them, escaping the texts."""
    return Html("".join([part if type(part) is Html else escape(part) for part in parts]))


@cache
def attribute_name(keyword: str) -> str:
    return keyword.rstrip("_").replace("_", "-")


def html_document(lang: str, title: str, css: str, *body: Html) -> Html:
    """Write a whole page that can run no script and load nothing. `css` is not escaped."""
    policy = "default-src 'none'; style-src 'unsafe-inline'"
    head = el(
        "head",
        el("meta", charset="utf-8"),
        el("meta", http_equiv="Content-Security-Policy", content=policy),
        el("meta", name="viewport", content="width=device-width, initial-scale=1"),
        el("title", title),
        el("style", Html(css)),
    )
    language = "zh-CN" if lang == "zh" else "en"
    # The body is megabytes long, and each element around it would copy it again.
    opening = f'<!doctype html>\n<html lang="{language}">{head}<body>'
    return Html("".join([opening, *body, "</body></html>\n"]))


class Markdown(NamedTuple):
    """A writer of Markdown in one language.

    Its methods take sentences, numbers, finished Markdown and the user's text. The user's text goes
    in a code span, the only place where GitHub makes no link or mention of it.
    """

    lang: str

    def line(self, *parts: Any) -> Md:
        spelt = [[part] if isinstance(part, Md) else pieces(part, self.lang) for part in parts]
        return Md("".join(map(escape_markdown, chain.from_iterable(spelt))))

    def heading(self, level: int, *parts: Any) -> Md:
        return Md(f"{'#' * level} {self.line(*parts)}")

    def bullets(self, items: Iterable[Any]) -> Md:
        return Md("\n".join(f"- {self.line(item)}" for item in items))

    def table(self, head: Sequence[Any], rows: Iterable[Sequence[Any]]) -> Md:
        lines = []
        for row in (head, [Md("---")] * len(head), *rows):
            cells = [self.line(cell).replace("|", "\\|") for cell in row]
            lines.append(f"| {' | '.join(cells)} |")
        return Md("\n".join(lines))

    def block(self, text: str) -> Md:
        """Write text as a fenced code block."""
        text, fence = fenced(visible(text), shortest=3)
        return Md(f"{fence}text\n{text}\n{fence}")

    def fold(self, title: Text, blocks: Iterable[str], room: int = 30_000) -> Md:
        """Write a collapsed section with as many of the blocks as fit in `room` bytes."""
        body = fit(blocks, room).decode()
        return Md(
            f"<details><summary>{escape(say(title, self.lang))}</summary>\n\n{body}</details>"
        )

    def together(self, blocks: Iterable[Md]) -> Md:
        """Join blocks into one, so that `fit` keeps or drops them together."""
        return Md("\n\n".join(blocks))


def escape_markdown(piece: str) -> str:
    """Escape one piece of a line. The user's text goes in a code span."""
    if isinstance(piece, Md):
        return piece
    if not isinstance(piece, Quoted):
        return re.sub(r"[\\`*_\[\]<>&~$@#]", r"\\\g<0>", piece)
    text, fence = fenced(one_line(piece) or " ", shortest=1)
    pad = " " if "`" in text else ""
    return f"{fence}{pad}{text}{pad}{fence}"


def fenced(text: str, shortest: int) -> tuple[str, str]:
    """Return the text, and a fence of backticks that is longer than any run of them in it.

    GitHub's parser gives up on a fence of over 80 backticks in a line, or 255 in a block, so a long
    run in the text is shortened.
    """
    text = re.sub(r"(`{20})`+(`{20})", r"\1[…]\2", text)
    longest = max(map(len, re.findall("`+", text)), default=0)
    return text, "`" * max(shortest, longest + 1)


def fit(blocks: Iterable[str], room: int) -> bytes:
    """Join and encode the blocks that fit in `room` bytes, keeping or dropping each whole.

    Return nothing if the first block does not fit, since the others make no sense without it.
    """
    kept = b""
    for block in blocks:
        data = encode(f"{block}\n\n")
        if len(kept) + len(data) <= room:
            kept += data
        elif not kept:
            break
    return kept
