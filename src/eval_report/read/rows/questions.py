"""What the questions about a table share: its fields, and the answers to choose from."""

from collections.abc import Sequence
from itertools import chain, islice
from typing import NamedTuple

from eval_report.base.errors import InputError, Where, suggest
from eval_report.base.flags import Flag, field_flags
from eval_report.base.lookup import not_among
from eval_report.base.results import Shard
from eval_report.base.rules import Settings
from eval_report.base.score_names import is_usage, names_a_harm
from eval_report.base.sentences import Phrase, Text
from eval_report.base.table import Table
from eval_report.base.text import as_text, shorten
from eval_report.read.rows.cells import joined, labels_of
from eval_report.read.rows.field_names import is_usual, plain_name

# A question lists each answer with what it gives. It offers a whole command only where one answer
# stands out, and otherwise one with a placeholder, which is refused until it is filled in.


class Choice(NamedTuple):
    """One answer to a question."""

    fields: Settings  # as in [fields]
    gives: Phrase
    other_flags: Sequence[Flag] = ()

    def flags(self) -> list[Flag]:
        return [*field_flags(self.fields), *self.other_flags]


def listed(choices: list[Choice], most: int = 40) -> list[Phrase]:
    lines = [CHOICE(flags=choice.flags(), gives=choice.gives) for choice in choices]
    if len(lines) > most:
        lines[most:] = [MORE_FIELDS(n=len(lines) - most)]
    return [CHOICES(), *lines] if lines else []


CHOICE = Text(en="  {flags}: {gives}", zh="  {flags}：{gives}")
MORE_FIELDS = Text(en="  and {n} more", zh="  另有 {n} 个")
CHOICES = Text(en="What each choice gives:", zh="各选项的结果：")


def describe_fields(table: Table) -> list[Phrase]:
    """The fields of a table, each with a value."""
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
    says = FILE_LACKS_FIELD(name=name, role=role, advice=suggest(name, table.columns))
    return InputError(says, details=describe_fields(table))


FILE_LACKS_FIELD = Text(
    en="The file has no field {name}, which is needed for the role {role}.\n{advice}",
    zh="文件里没有字段 {name}（用作 {role}）。\n{advice}",
)


def of_role(shards: list[Shard], role: str) -> list[Shard]:
    return [shard for shard in shards if shard.source.role == role]


def texts_in(shards: list[Shard], names: list[str]) -> list[str]:
    """These fields, joined, in every row of the files that have them."""
    tables = [shard.table for shard in shards if not not_among(names, shard.table.columns)]
    return [text for table in tables for text in joined(table, names)]


def holds_only_totals(table: Table) -> bool:
    """Whether a table that cannot be read unasked seems to have a row for each metric or slice."""
    names = set(map(plain_name, table.columns))
    if any(is_usual(name, "input", "output") for name in names):
        return False
    has_rates = names & {"n", "count", "total"} and names & {"accuracy", "passrate", "mean"}
    return bool(has_rates or names & {"metric", "指标"})


def refuse_lists_of_failures(shards: list[Shard]) -> None:
    """Refuse two runs that pass nothing and hold different cases: each lists only what failed."""
    sides = [of_role(shards, role) for role in ("baseline", "candidate")]
    old, new = ({case_id for shard in side for case_id in shard.ids} for side in sides)
    if old and new and old != new and all(map(has_only_failures, chain(*sides))):
        raise InputError(FILE_LISTS_ONLY_FAILURES(), Where(file=shards[0].source.path))


FILE_LISTS_ONLY_FAILURES = Text(
    en="No case passes, and the runs hold different cases, so the files seem to list only "
    "failures.\n"
    "Write a row for every case, including those that pass.",
    zh="没有任何用例通过，且两侧的用例不同，文件似乎只列出了失败的用例。\n"
    "请为每个用例都写一行，包括通过的用例。",
)


def has_only_failures(shard: Shard) -> bool:
    if shard.pass_flag or all(result.get("error") for result in shard.results):
        return not any(result.get("passed") for result in shard.results)
    labels = [labels_of(shard.table, name) for name in shard.score_names if not is_usage(name)]
    return set(chain(*labels)) == {"fail"} and not any(map(names_a_harm, shard.score_names))


FILE_HAS_NO_ROWS = Text(
    en="The file has only totals or settings, and no result for each case. Its fields: {names}.\n"
    "Pass a file with a row for each case. If this one has them, say where: "
    "{flag}.",
    zh="文件里只有汇总数据或配置，没有逐条用例的结果。其中的字段：{names}。\n"
    "请传入每个用例一行的文件；如果本文件里有，请用 {flag} 指出位置。",
)
