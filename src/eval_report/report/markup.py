"""Writing HTML and Markdown in which the user's text stays text."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from html import escape
from itertools import chain
from typing import Any, NamedTuple

from eval_report.base.sentences import Quoted, Text, pieces, say
from eval_report.base.text import encode, one_line, visible


class Html(str):
    """Finished markup. Only this section makes it, so any other string gets escaped."""


class Md(str):
    """Finished Markdown: the twin of Html."""


def el(tag: str, /, *children: str, **attributes: str | float | bool) -> Html:
    """An element. Its tag and attribute names are literals: `class_` gives class, and so on."""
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
    """Writes elements of one shape, given as literals with {0}, {1} and so on for the values.

    The values are escaped as by `el`. It is for what a page holds thousands of.
    """

    def fill(*values: str) -> Html:
        return Html(shape.format(*[v if type(v) is Html else escape(v) for v in values]))

    return fill


def fragment(*parts: str) -> Html:
    """Several elements and texts in a row, with no element around them."""
    return Html("".join([part if type(part) is Html else escape(part) for part in parts]))


@cache
def attribute_name(keyword: str) -> str:
    return keyword.rstrip("_").replace("_", "-")


def html_document(lang: str, title: str, css: str, *body: Html) -> Html:
    """A page that can run no script and load nothing. The CSS is the program's own."""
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
    """Writes Markdown in one language.

    A part is a sentence, a number, finished Markdown, or the user's text. That goes in a code
    span, the one place where GitHub links and mentions nothing.
    """

    lang: str

    def line(self, *parts: Any) -> Md:
        spelt = [[part] if isinstance(part, Md) else pieces(part, self.lang) for part in parts]
        return Md("".join(map(inert, chain.from_iterable(spelt))))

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
        text, fence = fenced(visible(text), shortest=3)
        return Md(f"{fence}text\n{text}\n{fence}")

    def fold(self, title: Text, blocks: Iterable[str], room: int = 30_000) -> Md:
        """Blocks that a reader opens: those that fit in so many bytes."""
        body = fit(blocks, room).decode()
        return Md(
            f"<details><summary>{escape(say(title, self.lang))}</summary>\n\n{body}</details>"
        )

    def together(self, blocks: Iterable[Md]) -> Md:
        """Several blocks as one, which is then kept whole or dropped."""
        return Md("\n\n".join(blocks))


def inert(piece: str) -> str:
    if isinstance(piece, Md):
        return piece
    if not isinstance(piece, Quoted):
        return re.sub(r"[\\`*_\[\]<>&~$@#]", r"\\\g<0>", piece)
    text, fence = fenced(one_line(piece) or " ", shortest=1)
    pad = " " if "`" in text else ""
    return f"{fence}{pad}{text}{pad}{fence}"


def fenced(text: str, shortest: int) -> tuple[str, str]:
    """The text, and a fence that it cannot close.

    GitHub's parser gives up on a fence past 80 backticks in a line or 255 in a block, so a longer
    run in the text is cut.
    """
    text = re.sub(r"(`{20})`+(`{20})", r"\1[…]\2", text)
    longest = max(map(len, re.findall("`+", text)), default=0)
    return text, "`" * max(shortest, longest + 1)


def fit(blocks: Iterable[str], room: int) -> bytes:
    """The blocks that fit in so many bytes, each whole; none, if the first does not."""
    kept = b""
    for block in blocks:
        data = encode(f"{block}\n\n")
        if len(kept) + len(data) <= room:
            kept += data
        elif not kept:
            break
    return kept
