"""Telling which values of variables may be secrets, and finding one however it is escaped."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

MASK = b"***"
SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
URL_PASSWORD = re.compile(r"://[^\s/:]*:([^\s/]+)@")
DOTENV_LINE = re.compile(
    r"""^[ \t]*(?:export[ \t]+)?(?P<name>[\w.-]+)[ \t]*=[ \t]*
    (?:"(?P<double>(?:\\.|[^"\\])*)"|'(?P<single>[^']*)'|(?P<bare>.*?)(?:[ \t]+\#.*)?$)""",
    re.MULTILINE | re.VERBOSE,
)
XML_NAMES = {"&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos"}


class Secret(NamedTuple):
    variable: str
    value: str


def secrets_among(variables: Iterable[tuple[str, str]]) -> list[Secret]:
    """Return the possible secrets in these variables, the longest first, as it may hold another."""
    found = {}
    for name, value in variables:
        passwords = URL_PASSWORD.findall(value)
        parts = [*passwords, *map(unquote, passwords)]
        if SECRET_NAME.search(name):
            parts += parts_of(value)
        for part in filter(could_be_a_secret, parts):
            found[part] = Secret(variable=name, value=part)
    return sorted(found.values(), key=lambda secret: -len(secret.value))


def parts_of(value: str) -> Iterator[str]:
    """Yield what a program may quote by itself: each line, each key of a list, a bearer's token."""
    for line in value.splitlines():
        text = line.strip().removeprefix("Bearer ")
        yield text
        if re.fullmatch(r"[\w.-]+(, ?[\w.-]+)+", text):
            yield from re.split(", ?", text)


def could_be_a_secret(text: str) -> bool:
    """Whether a value is too long to stand in a result by chance, and is no number or path."""
    shortest = 8 if re.search(r"\d", text) else 12
    if len(text) < shortest or re.fullmatch(r"-?[\d.]+", text):
        return False
    return not os.path.exists(os.path.expanduser(text))


def read_dotenv(path: Path) -> Iterator[tuple[str, str]]:
    """Yield the variables of a `.env` file. There are none if it is absent, or is a folder."""
    text = ""
    with suppress(OSError):
        text = path.read_text("utf-8-sig", errors="replace")
    for found in DOTENV_LINE.finditer(text):
        yield found["name"], found["double"] or found["single"] or found["bare"] or ""
        if found["double"]:  # some readers of such files undo its escapes, and some do not
            yield found["name"], re.sub(r"\\(.)", r"\1", found["double"].replace(r"\n", "\n"))


@cache
def spellings_of(value: str) -> re.Pattern[bytes]:
    """Return a pattern for a value, in which each character is plain or escaped."""
    return re.compile(os.fsencode("".join(map(spellings_of_character, value))))


def spellings_of_character(character: str) -> str:
    """Match a character as JSON, a URL, XML or CSV writes it, also where that was done twice."""
    if character.isascii() and character.isalnum():
        return character
    code = ord(character)
    in_url = quote(os.fsencode(character), safe="")
    entities = [f"#0*{code}", f"#x0*{code:x}", *XML_NAMES.get(character, "").split()]
    spellings = [
        rf"\\+u{code:04x}",
        in_url.replace("%", "%(?:25)?") if "%" in in_url else f"%{code:x}",
        f"&(?:amp;)?(?:{'|'.join(entities)});",
        r"\\{0,3}" + re.escape(character),
    ]
    if character == '"':
        spellings.insert(0, r'\\?""')
    if character == " ":
        spellings.append(r"\+")
    return f"(?i:{'|'.join(spellings)})"


def masked_message(message: bytes) -> bytes:
    """Mask whatever may be a secret of the environment. Nothing is lost if it was none."""
    for secret in secrets_among(os.environ.items()):
        message = spellings_of(secret.value).sub(MASK, message)
    return message
