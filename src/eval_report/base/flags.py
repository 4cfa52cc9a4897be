"""Records for the flags that a message recommends.

They are records and not text so that eval-gate can recommend its own settings in their place.
"""

import re
import shlex
import sys
from collections.abc import Iterable, Mapping
from typing import NamedTuple


class Flag(NamedTuple):
    """A flag of the gate, with its value if the message gives one."""

    name: str
    value: str = ""


SCORER_FLAG = Flag("--scorer")
PASS_AT_FLAG = Flag("--pass-at")
REPEATS_FLAG = Flag("--repeats")
SUITE_FLAG = Flag("--suite", "FILE")
WHERE_FLAGS = {"old": Flag("--baseline-where"), "new": Flag("--candidate-where")}


def field_flag(role: str, value: str) -> Flag:
    return Flag("--field", f"{role}={value}")


def field_flags(fields: Mapping[str, Iterable[str]]) -> list[Flag]:
    """Return the `--field` flags that are equivalent to these keys of the [fields] section."""
    return [field_flag(role, value) for role, values in fields.items() for value in values]


def command_line(words: Iterable[str]) -> str:
    """Quote words for this system's shells, on one line.

    Tabs and line breaks become spaces, which is safe because field names match in any spacing.
    """
    quote = quoted_for_windows if sys.platform == "win32" else shlex.quote
    line = " ".join(quote(re.sub(r"[\t\n\r]+", " ", word)) for word in words)
    # Attach a value that starts with "-" to its flag with "=", or it would be taken for a flag.
    return re.sub(r"(?<!\S)(--scorer|--\w+-where) (?=['\"]?-)", r"\1=", line)


def quoted_for_windows(word: str) -> str:
    """Quote a word for cmd, PowerShell and Git Bash alike. Of their quotes, cmd has only `"`.

    A word that PowerShell would expand or end within those gets single quotes, and so fails in cmd.
    """
    if re.fullmatch(r"[\w./:=+-]+", word):
        return word
    if re.search(r"[`“”„]|\$[\w({$?^]", word):
        return "'" + re.sub("['‘’]", r"\g<0>\g<0>", word) + "'"
    # A backslash would escape a quote that follows it, the closing one too.
    escaped = re.sub(r'\\+(?="|$)', r"\g<0>\g<0>", word).replace('"', '""')
    return f'"{escaped}"'


def flags_as_typed(flags: Iterable[Flag]) -> str:
    """Write flags as a user would type them."""
    return command_line(word for flag in flags for word in flag if word)
