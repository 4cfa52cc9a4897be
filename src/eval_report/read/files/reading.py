"""The state that all readers share, and selecting rows by the values of their fields."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from eval_report.base.errors import InputError, suggest
from eval_report.base.job import Job
from eval_report.base.numbers import parse_number
from eval_report.base.results import FieldSlice, Shard
from eval_report.base.rules import Rules, Settings
from eval_report.base.schema import Schema
from eval_report.base.sentences import Text


@dataclass
class Reading:
    """The user's settings for reading the runs, and what was learnt from the files so far.

    Later files are read as the earlier ones were, so that a case gets the same ID in all of them.
    """

    job: Job
    fields: Settings
    used_scores: list[str]  # the scores that a limit, a pass mark or --scorer names
    by_score: bool  # the user has said that scores decide which trials pass
    finds_roles: bool = True  # by the fields' names; not if the rules have a `[schema]`
    sides: dict[str, Rules] = field(default_factory=dict)  # see `rules_by_side`
    tables: list[Shard] = field(default_factory=list)  # the files of rows read so far
    roles: dict[str, list[str]] | None = None  # the fields' roles in the first file of rows
    slices: list[FieldSlice] = field(default_factory=list)  # of all the files of rows
    numbering: str = ""  # the field that numbers the rows, if their IDs are made from inputs
    twins: dict[str, dict[float, str]] = field(default_factory=dict)  # IDs by input and number
    ranks: dict[str | None, str] = field(default_factory=dict)  # each fingerprint's first rank
    # For each JUnit test name that occurs in several suites: the attribute of <testsuite> that
    # tells the tests apart, and the IDs that they were given.
    split_by: dict[str, str] = field(default_factory=dict)
    split_ids: dict[str, list[str]] = field(default_factory=dict)

    def schema_of(self, role: str) -> Schema | None:
        """Return the schema that holds the files of the baseline, the candidate or a rerun."""
        return self.sides[role].schema if role in self.sides else None

    def fields_of(self, role: str) -> Settings:
        """Return the `[fields]` with which one side's files are read."""
        return self.sides[role].fields if role in self.sides else self.fields

    def selection(self, role: str) -> dict[str, str]:
        """Return the conditions that select a side's rows. Reruns use the candidate's."""
        return self.job.baseline_where if role == "baseline" else self.job.candidate_where


def runs_among(shards: list[Shard]) -> list[list[Shard]]:
    """Group one side's shards into runs. Each rerun is a run of its own.

    Repeats stay together, so that a case has the ID that it would have in one of them alone.
    """
    if shards and shards[0].source.role == "rerun":
        return [[shard] for shard in shards]
    return [shards]


def check_selection(selection: dict[str, str], known: Collection[str]) -> None:
    """Refuse a condition on a field that the file does not have."""
    for key in selection:
        if key not in known:
            raise InputError(SELECTION_KEY_IS_UNKNOWN(name=key, advice=suggest(key, known)))


SELECTION_KEY_IS_UNKNOWN = Text(
    en="There is no field {name} to select rows by.\n{advice}",
    zh="没有可用于筛选的字段 {name}。\n{advice}",
)


def selected(values_by_field: dict[str, list[str]], selection: dict[str, str]) -> list[int]:
    """Return the indexes of the rows that meet every condition. Refuse if there are none.

    Exact matches are preferred. Only if there are none may a value match in another spelling.
    """
    kept: Iterable[int] = range(len(next(iter(values_by_field.values()), [])))
    for key, wanted in selection.items():
        values = values_by_field[key]
        matches = [index for index in kept if values[index] == wanted]
        if not matches:
            matches = [index for index in kept if is_same_value(values[index], wanted)]
        if not matches:
            choices = list(dict.fromkeys(values[index] for index in kept))
            raise InputError(SELECTION_IS_EMPTY(name=key, value=wanted, values=choices))
        kept = matches
    return list(kept)


SELECTION_IS_EMPTY = Text(
    en="No row has {value} as its {name}.\nChoose from: {values}.",
    zh="没有 {name} 为 {value} 的行。\n可选的值有：{values}。",
)


def is_same_value(first: str, second: str) -> bool:
    """Return whether two texts differ only by a final ".0", or by the case of a boolean.

    They are not compared as numbers, because version 1.10 is not version 1.1.
    """
    if first.lower() in ("true", "false"):
        return first.lower() == second.lower()
    return parse_number(first) is not None and first.removesuffix(".0") == second.removesuffix(".0")
