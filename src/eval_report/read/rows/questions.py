"""Build the parts that every question about a table has: its fields, and the possible answers.

A question is a refusal that lists each answer with what it would give. It offers a whole command
only where one answer stands out. Otherwise the command has a placeholder, such as <FIELD>, which is
refused until it is filled in.
"""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from eval_report.base.errors import InputError, suggest
from eval_report.base.flags import Flag, field_flags
from eval_report.base.rules import Settings
from eval_report.base.sentences import Phrase, Text
from eval_report.base.table import Table
from eval_report.base.text import as_text, shorten


class Choice(NamedTuple):
    """One answer to a question: the settings that choose it, and what it would give."""

    fields: Settings  # as in [fields]
    gives: Phrase
    other_flags: Sequence[Flag] = ()

    def flags(self) -> list[Flag]:
        return [*field_flags(self.fields), *self.other_flags]


def describe_choices(choices: list[Choice]) -> list[Phrase]:
    """Return a heading and the lines of these choices, or nothing if there are none."""
    return [CHOICES(), *choice_lines(choices)] if choices else []


def choice_lines(choices: list[Choice]) -> list[Phrase]:
    """Return a line for each of the first 40 choices, and one that counts the rest."""
    lines = [CHOICE(flags=choice.flags(), gives=choice.gives) for choice in choices[:40]]
    if len(choices) > 40:
        lines.append(MORE_FIELDS(n=len(choices) - 40))
    return lines


CHOICE = Text(en="  {flags}: {gives}", zh="  {flags}：{gives}")
MORE_FIELDS = Text(en="  and {n} more", zh="  另有 {n} 个")
CHOICES = Text(en="What each choice gives:", zh="各选项的结果：")


def describe_fields(table: Table) -> list[Phrase]:
    """Return lines that list a table's fields, each with its first value."""
    lines = [FIELDS_FOUND()]
    for name in islice(table.columns, 40):
        sample = table.sample(name)
        if not sample:
            lines.append(FIELD_IS_BLANK(name=name))
        elif type(sample[0]) is not dict:
            value = " ".join(as_text(sample[0])[:200].split())
            lines.append(FIELD_HAS_VALUE(name=name, value=shorten(value, 50)))
    if len(table.columns) > 40:
        lines.append(MORE_FIELDS(n=len(table.columns) - 40))
    return lines


FIELDS_FOUND = Text(en="Fields found:", zh="找到的字段：")
FIELD_IS_BLANK = Text(en="  {name}: blank", zh="  {name}：空")
FIELD_HAS_VALUE = Text(en="  {name}: {value}", zh="  {name}：{value}")


def field_is_missing(table: Table, name: str, role: str) -> InputError:
    """Return the refusal of a table that lacks a field, with the fields that it does have."""
    says = FILE_LACKS_FIELD(name=name, role=role, advice=suggest(name, table.columns))
    return InputError(says, details=describe_fields(table))


FILE_LACKS_FIELD = Text(
    en="The file has no field {name}, which is needed for the role {role}.\n{advice}",
    zh="文件里没有字段 {name}（用作 {role}）。\n{advice}",
)
