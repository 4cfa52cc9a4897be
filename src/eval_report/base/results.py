"""The records that the readers hand to the verdict: cases, results and the files that hold them."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, NamedTuple, TypedDict

from eval_report.base.errors import InputError, Locate, Where
from eval_report.base.flags import REPEATS_FLAG
from eval_report.base.schema import Misfit, Schema
from eval_report.base.sentences import Text
from eval_report.base.table import Table, empty_table


class Source(NamedTuple):
    """A file that was read."""

    role: str  # suite, baseline, candidate, rerun or rules
    path: str
    sha256: str
    format: str = "native"


@dataclass(slots=True)
class Case:
    """One question of the suite."""

    id: str
    slice: str | None = None
    tags: Sequence[str] = ()
    critical: bool = False
    prompt: Any = None
    expected: Any = None
    check: str | None = None  # only eval-run uses this and the next two
    forbidden: Any = None
    metadata: Any = None

    def slices(self) -> Collection[str]:
        """Return the case's slice and its tags, without duplicates."""
        named = (self.slice,) if self.slice else ()
        if self.tags:
            return dict.fromkeys((*named, *self.tags))
        return named


class Suite(NamedTuple):
    """The cases to evaluate, by ID and in the order of their file."""

    version: str | None
    cases: dict[str, Case]
    source: Source | None = None  # None where the cases were taken from the runs
    data: bytes = b""

    @property
    def sha256(self) -> str:
        return self.source.sha256 if self.source else ""


class Result(TypedDict, total=False):
    """One trial of one case. It is a dict so that it goes into report.json without a copy."""

    passed: bool  # absent if the file has no pass field, until `grade` sets it
    error: str | None  # why it could not be run or graded; such a trial never passes
    skipped: bool  # a skipped trial never passes either
    expected_failure: bool  # a skip that a test runner writes for a test known to fail
    cached: bool
    misfits: list[str]  # the fields in which it does not fit `[schema]`
    retries: int  # if this result replaced an error, the number of the rerun that gave it
    scores: dict[str, float] | None  # finite, and only those that were measured
    trial: int | None
    fingerprint: str | None  # changes when the case's question or expected answer does
    output: Any
    reason: str | None


Roles = dict[str, list[str]]  # for each role, such as "id", the fields of a table that have it


@dataclass(slots=True)
class Row:
    """One trial in a file that is not native, with what the file says about its case."""

    result: Result
    name: str | None = None  # None where the file only numbers its cases
    input: Any = None  # the ID is made from this if the name is missing or not unique
    expected: Any = None
    checks: Any = None  # whatever else is in the fingerprint
    judge_prompts: dict[str, Any] | None = None  # promptfoo's; they are not in the fingerprint
    slice: str | None = None
    tags: Sequence[str] = ()
    prompt: Any = None  # shown instead of the input
    written_scores: Mapping[str, Any] | None = None  # as in the file, numbers or not
    position: Any = None  # equal for all trials of one case; None if each row is a case
    variant: tuple[str, ...] = ()  # such as (provider, prompt); a part that varies joins the ID
    planned_trials: int | None = None  # set if the case asks for its own number of trials
    # These two keep the IDs of older releases working. See read/former_ids.py.
    former: dict[str, Any] | None = None  # the name or position that an older release gave it
    rank: str | None = None  # orders cases that would get one ID; by default, the fingerprint


class FieldSlice(NamedTuple):
    """One value of one field that has the role `slice`."""

    field: str
    value: str
    is_shared: bool  # another field has this value too

    @property
    def full_name(self) -> str:
        return f"{self.field}={self.value}"

    @property
    def name(self) -> str:
        return self.full_name if self.is_shared else self.value


class ReaderNotice(NamedTuple):
    """Something that a reader noticed about some cases or fields of one file.

    The report merges all notices that have the same code.
    """

    code: str
    key: str  # the key for the items in report.json: "ids" or "names"
    items: list[str]
    text: Text  # with the placeholder {items}


@dataclass
class Origin:
    """What a file says about the run that made it. Files that disagree may not be compared."""

    suite: str | None = None  # the suite's version
    suite_sha256: str | None = None
    run: str | None = None  # the run's name
    grader: str | None = None
    grader_files: str | None = None  # a hash of eval-run's grading scripts
    variant: dict[str, set[str]] = field(default_factory=dict)  # what was run, such as the model
    selection: dict[str, str] = field(default_factory=dict)  # which of the file's rows were read
    sample_filter: str | None = None  # the option by which Inspect ran only some of its samples
    is_partial: bool = False  # eval-run says that it left cases out


@dataclass
class Scoring:
    """What a file offers for deciding whether a trial passed."""

    pass_fields: Sequence[str] = ()  # the fields that `passed` was read from
    names: Sequence[str] = ()  # the scores that could decide instead
    default: str | None = None  # the score that decides unless the user chooses another
    graders: dict[str, str] = field(default_factory=dict)  # how each score is made
    perplexities: Collection[str] = ()  # scores that are better lower, and have a geometric mean
    percentages: Collection[str] = ()  # scores that were written as 85%, and read as 0.85


@dataclass
class Shown:
    """What the reports show about a file. None of it bears on the verdict."""

    metadata: Any = None
    setup: dict[str, Any] = field(default_factory=dict)  # the model, the prompt, the parameters
    notices: list[ReaderNotice] = field(default_factory=list)
    overridden_fields: Sequence[str] = ()  # pass fields that were set aside for a score
    numbering: str = ""  # a field that numbers the cases, where their IDs are made from inputs


@dataclass
class Shard:
    """One file of a run, in any format. Result i belongs to case ids[i], and is at where(i)."""

    source: Source
    results: list[Result]
    where: Locate
    ids: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)  # one for each result, unless the file is native
    origin: Origin = field(default_factory=Origin)
    scoring: Scoring = field(default_factory=Scoring)
    shown: Shown = field(default_factory=Shown)
    # Only a user's own rows fill the rest.
    table: Table = field(default_factory=empty_table)
    roles: Roles = field(default_factory=dict)
    schema: Schema | None = None  # what it was held to
    misfits: list[Misfit] = field(default_factory=list)

    @property
    def is_rows(self) -> bool:
        """Whether the file holds a user's own rows, and is neither native nor a tool's."""
        return self.source.format == "rows"


class Threshold(NamedTuple):
    """The pass mark that one score must meet for a trial to pass."""

    score: str
    pass_at: float
    better: str  # higher or lower


class Grading(NamedTuple):
    """How trials are graded: by thresholds or, if there are none, by the files' pass fields."""

    thresholds: list[Threshold]
    # Whether the gate, and not the user, chose the last threshold's score and its pass mark.
    score_is_default: bool = False
    pass_at_is_default: bool = False


def refuse_duplicate_trials(rows: Iterable[tuple[str, int, Where]]) -> None:
    """Refuse any (ID, trial number) that occurs twice, and name both of its places."""
    errors = InputError()
    first: dict[tuple[str, int], Where] = {}
    for case_id, trial, where in rows:
        if (case_id, trial) in first:
            errors.add(
                ID_APPEARS_TWICE(
                    id=case_id, first=str(first[case_id, trial]), repeats=REPEATS_FLAG
                ),
                where,
            )
        else:
            first[case_id, trial] = where
    errors.raise_if_any()


ID_APPEARS_TWICE = Text(
    en="{id} appears twice; the first is at {first}.\n"
    "Give each case its own ID, and each trial of a case its own `trial` number. If the files are "
    "runs of different setups, gate each on its own. If they are repeats of one run, add "
    "{repeats}.",
    zh="{id} 重复出现，首次出现在 {first}。\n"
    "每个用例的 ID 必须唯一，同一用例运行多次时请用 `trial` 编号区分。如果这些文件来自不同的配置，"
    "请分别比较；如果是同一配置的多次运行，请加上 {repeats}。",
)


def trial_number(result: Result) -> int:
    return result.get("trial") or 0


def graded(trials: list[Result]) -> list[Result]:
    """Return the trials that were graded, which are those with no error that were not skipped."""
    return [trial for trial in trials if not (trial.get("error") or trial.get("skipped"))]


def values_of(shards: list[Shard], key: str) -> Iterator[tuple[str, Any]]:
    """Yield (case ID, value) for each result whose value for this key is set and not empty."""
    for shard in shards:
        values = [result.get(key) for result in shard.results]
        if any(values):  # most keys are never set, and a run may have a million results
            yield from compress(zip(shard.ids, values, strict=True), values)


def score_names_in(shards: list[Shard]) -> set[str]:
    """Return the names of the scores that were measured in any trial."""
    return set().union(*(scores for _, scores in values_of(shards, "scores")))


ROLE_NAMES = {
    "suite": Text(en="suite", zh="用例集"),
    "baseline": Text(en="baseline", zh="基线"),
    "candidate": Text(en="candidate", zh="候选"),
    "rerun": Text(en="rerun", zh="重跑"),
    "rules": Text(en="rules", zh="规则"),
}
