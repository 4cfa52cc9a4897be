"""The records of a comparison, from runs and pairs to findings and the verdict."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from eval_report.base.errors import Where
from eval_report.base.results import Case, Grading, Result, Row, Shard, Suite
from eval_report.base.rules import Rules, Settings, Waiver


class Run(NamedTuple):
    """The baseline or the candidate, with its results by case."""

    role: str
    name: str
    shards: list[Shard]
    trials: dict[str, list[Result]]
    rows: dict[str, Row]  # one for each case, unless the run is native
    fingerprints: dict[str, str]
    errored: list[str]  # the ID of each errored trial
    skipped: list[str]  # the ID of each skipped trial

    @property
    def result_count(self) -> int:
        return sum(len(shard.results) for shard in self.shards)

    @property
    def where(self) -> Where:
        return Where(file=", ".join(shard.source.path for shard in self.shards))


@dataclass(frozen=True, eq=False)
class Outcome:
    """A case passed `before` of the baseline's trials, and `after` of the candidate's."""

    before: int
    baseline_trials: int
    after: int
    candidate_trials: int
    change: str  # improved, regressed, unchanged or new


@dataclass(slots=True)
class Pair:
    """A case's trials in both runs. An edited case keeps its baseline only to be shown."""

    case: Case
    baseline: list[Result]
    candidate: list[Result]
    outcome: Outcome


class Changes(NamedTuple):
    """How the suite differs from the cases that the baseline ran."""

    added: list[str]
    edited: list[str]
    retired: list[str]


class Retries(NamedTuple):
    """What became of the reruns' results. Each serves once: for an error, or else as an attempt."""

    used: int  # on errors
    replaced: int  # errored trials whose place a graded result took
    waiting: dict[str, list[Result]]  # by ID, the errored trials that have tries left
    attempts: dict[str, list[Result]]  # by ID, the results that are left for the steady rule


class Comparison(NamedTuple):
    """Two runs, paired and not yet judged."""

    suite: Suite
    baseline: Run
    candidate: Run
    grading: Grading
    pairs: list[Pair]  # every case of the suite, in its order
    changes: Changes
    base_cases: dict[str, Case]  # only to show what an edit changed
    reruns: list[Shard]
    retries: Retries


class Populations(NamedTuple):
    """Every set of cases that a rule or a figure is about. An x marks what a set leaves out.

    set          waived  new  baseline outages   used by
    unwaived       x                             the critical rule; a score's min and max
    judged         x      x                      min_pass_rate, unless `may_change` adds the new
    paired         x      x          x           every rule that compares the two runs
    counted               x                      no rule; the totals that are shown
    comparable            x          x           no rule; the statistics that are shown
    """

    all: list[Pair]
    new: list[Pair]
    unwaived: list[Pair]
    judged: list[Pair]
    paired: list[Pair]
    counted: list[Pair]
    comparable: list[Pair]


class Tally(NamedTuple):
    """Pass counts, in which a case is worth the share of its trials that passed."""

    cases: int
    baseline: Fraction
    candidate: Fraction

    @property
    def drop(self) -> Fraction:
        return (self.baseline - self.candidate) / self.cases


class Series(NamedTuple):
    """One score's values, by case: one for each trial that has the score."""

    baseline: dict[str, list[float]]
    candidate: dict[str, list[float]]
    geometric: bool


class Movement(NamedTuple):
    """How one score moved, over the cases that have it in both runs."""

    baseline: Fraction
    candidate: Fraction
    changes: dict[str, float]  # by case; 0 where it is only rounding
    log_changes: list[float]  # what a test takes instead, if the mean is geometric


class SteadyCase(NamedTuple):
    """A case that passed every baseline trial, and has failed an attempt since."""

    state: str  # cleared by any pass; else broken with enough failures; else a suspect
    attempts: list[Result]  # the candidate's trials, then the reruns that count
    failures: int  # how many are enough
    excused: int  # errored reruns that were no attempts


class Steady(NamedTuple):
    """What the steady rule found."""

    failures: int  # how many break a case that has all of the baseline's trials
    guarded: int  # the number of steady cases
    flaky: list[str]
    failed: dict[str, SteadyCase]

    def ids(self, state: str) -> list[str]:
        return [case_id for case_id, case in self.failed.items() if case.state == state]


@dataclass
class Finding:
    """Whether one limit holds for one scope."""

    passed: bool
    judged: int  # the number of cases that it looked at
    limit: Any
    observed: Any
    blame: list[str]  # the cases that count against it, the worst first
    amounts: list[float] = field(default_factory=list)  # for a score, one for each case blamed
    details: dict[str, Any] = field(default_factory=dict)  # more figures, for the reports
    slice: str | None = None  # where a score's limit is checked within one
    table: str = ""  # these say which limit it is, and are filled in by `check_limits`
    name: str | None = None
    key: str = ""
    needs_baseline: bool = True


class Verdict(NamedTuple):
    """The findings, and what they are about."""

    comparison: Comparison
    rules: Rules
    waivers: list[Waiver]  # those in force
    cases: Populations
    steady: Steady | None
    findings: list[Finding]
    unchecked_slices: list[str]
    alone: bool  # there was no baseline, so no rule that compares was checked

    @property
    def passed(self) -> bool:
        return all(finding.passed for finding in self.findings)

    @property
    def word(self) -> str:
        return "PASS" if self.passed else "BLOCKED"

    def steady_ids(self, state: str) -> list[str]:
        return self.steady.ids(state) if self.steady else []


class Scope(NamedTuple):
    """What one table of the rules file applies to."""

    table: str  # critical, overall, slices or scores
    name: str | None  # the slice or the score
    limits: Settings
    cases: list[Pair]  # for a limit on the candidate alone
    paired: list[Pair]  # for a limit that compares
    values: Series | None = None  # a score's values in each of those two
    paired_values: Series | None = None
