"""What every reader is told, and how it selects rows."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from eval_report.base.errors import InputError, suggest
from eval_report.base.job import Job
from eval_report.base.numbers import number
from eval_report.base.results import Shard
from eval_report.base.rules import Settings
from eval_report.base.sentences import Text


@dataclass
class Reading:
    """How the runs are to be read: what the user said, and what earlier files have settled."""

    job: Job
    fields: Settings
    used_scores: list[str]  # those that a limit, a pass mark or --scorer depends on
    by_score: bool  # the user has said that scores decide
    tables: list[Shard] = field(default_factory=list)  # every file of rows
    roles: dict[str, list[str]] | None = None
    numbering: str = ""  # a field that numbers the rows, whose IDs are made from their inputs
    twins: dict[str, dict[float, str]] = field(default_factory=dict)  # IDs by input and number
    ranks: dict[str | None, str] = field(default_factory=dict)  # by fingerprint
    split_by: dict[str, str] = field(default_factory=dict)  # what tells tests of one name apart
    split_ids: dict[str, list[str]] = field(default_factory=dict)  # the IDs of those tests

    def selection(self, role: str) -> dict[str, str]:
        return self.job.baseline_where if role == "baseline" else self.job.candidate_where


def runs_among(shards: list[Shard], reading: Reading) -> list[list[Shard]]:
    """The shards in groups, each of which is one run of the tool."""
    if reading.job.repeats or (shards and shards[0].source.role == "rerun"):
        return [[shard] for shard in shards]
    return [shards]


def check_selection(selection: dict[str, str], known: Collection[str]) -> None:
    for key in selection:
        if key not in known:
            raise InputError(SELECTION_KEY_IS_UNKNOWN(name=key, advice=suggest(key, known)))


SELECTION_KEY_IS_UNKNOWN = Text(
    en="There is no field {name} to select rows by.\n{advice}",
    zh="没有可用于筛选的字段 {name}。\n{advice}",
)


def selected(columns: dict[str, list[str]], selection: dict[str, str]) -> list[int]:
    """The indexes of the rows that have every selected value. To select none is refused."""
    kept: Iterable[int] = range(len(next(iter(columns.values()), [])))
    for key, wanted in selection.items():
        values = columns[key]
        matches = [index for index in kept if values[index] == wanted]
        matches = matches or [index for index in kept if is_same_value(values[index], wanted)]
        if not matches:
            choices = list(dict.fromkeys(values[index] for index in kept))
            raise InputError(SELECTION_IS_EMPTY(name=key, value=wanted, values=choices))
        kept = matches
    return list(kept)


SELECTION_IS_EMPTY = Text(
    en="No row has {value} as its {name}.\nChoose from: {values}.",
    zh="没有任何一行的 {name} 是 {value}。\n可选：{values}。",
)


def is_same_value(first: str, second: str) -> bool:
    """Whether two texts differ only in a final ".0" or a boolean's case. 1.10 is not 1.1."""
    if first.lower() in ("true", "false"):
        return first.lower() == second.lower()
    return number(first) is not None and first.removesuffix(".0") == second.removesuffix(".0")
