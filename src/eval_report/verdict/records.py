"""Define the records of a comparison, from runs and pairs to findings and the verdict."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from eval_report.base.errors import InputError, Where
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
    """A case's pass counts: `before` in the baseline, and `after` in the candidate."""

    before: int
    baseline_trials: int
    after: int
    candidate_trials: int
    change: str  # improved, regressed, unchanged or new


@dataclass(slots=True)
class Pair:
    """A case with its trials in both runs. An edited case's baseline is kept only for display."""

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
    """How the reruns' results were used.

    Each is used at most once: to replace an errored trial, or else by the steady rule.
    """

    used: int  # how many results were spent on errored trials
    replaced: int  # how many errored trials a graded result replaced
    waiting: dict[str, list[Result]]  # by ID, the errored trials that may still be rerun
    unspent: dict[str, list[Result]]  # by ID, the results that are left for the steady rule


class Comparison(NamedTuple):
    """Two runs, paired and not yet judged."""

    suite: Suite
    baseline: Run
    candidate: Run
    grading: Grading
    pairs: list[Pair]  # every case of the suite, in its order
    changes: Changes
    base_cases: dict[str, Case]  # the suite before the change, used only to show edits
    reruns: list[Shard]
    retries: Retries
    can_rerun: bool  # this and the next are the job's
    history: Mapping[str, tuple[int, int]]

    def history_of(self, pair: Pair) -> tuple[int, int]:
        """Return a case's passes and trials on the base branch, or else those in the baseline."""
        return self.history.get(pair.case.id, (pair.outcome.before, pair.outcome.baseline_trials))


class ChangedSuiteError(InputError):
    """Refuses two runs of which some cases differ. eval-gate still compares the other cases."""

    def __init__(self, cause: InputError, comparison: Comparison, rules: Rules) -> None:
        super().__init__()
        self.absorb(cause)
        self.comparison = comparison
        self.rules = rules


class Populations(NamedTuple):
    """The sets of cases that the rules and the figures use. An x marks what a set leaves out.

    set          waived  new  baseline errors    used by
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
    """One score's values in both runs, by case ID. Each trial that has the score gives one."""

    baseline: dict[str, list[float]]
    candidate: dict[str, list[float]]
    geometric: bool  # it is averaged with a geometric mean, as a perplexity is


class Movement(NamedTuple):
    """How one score moved, over the cases that have it in both runs."""

    baseline: Fraction
    candidate: Fraction
    changes: dict[str, float]  # by case ID; a change that is only rounding is 0
    log_changes: list[float]  # the changes in the logarithms, if the mean is geometric


class SteadyCase(NamedTuple):
    """A case that the steady rule guards, and that failed at least once in the candidate."""

    state: str  # cleared if it passed once, broken if it failed often enough, or else suspect
    trials: list[Result]  # the candidate's trials, then the reruns that count
    failures: int  # how many failures make it broken
    ignored_errors: int  # how many errored reruns were not counted as failures


class Steady(NamedTuple):
    """What the steady rule found."""

    failures: int  # how many failures break a case that has the full number of baseline trials
    guarded: int  # the number of steady cases
    flaky: list[str]
    guarded_flaky: list[str]  # the cases that are not steady, and that their history guards
    failed: dict[str, SteadyCase]  # by ID, the cases of both kinds that failed in the candidate

    def ids(self, state: str) -> list[str]:
        """Return the IDs of the cases in this state: broken, suspect or cleared."""
        return [case_id for case_id, case in self.failed.items() if case.state == state]


class RerunCritical(NamedTuple):
    """A critical case that failed, and that is rerun before its share of passes is judged."""

    trials: list[Result]  # the candidate's, then the reruns that count
    reruns_used: int  # with the errors that were ignored
    needs_more: bool


@dataclass
class Finding:
    """Whether one limit is met for one scope."""

    passed: bool
    judged: int  # the number of cases that were checked
    limit: Any
    observed: Any
    blame: list[str]  # the IDs of the cases that break the limit; for a score, the worst first
    amounts: list[float] = field(default_factory=list)  # for a score, one for each case blamed
    details: dict[str, Any] = field(default_factory=dict)  # more figures, for the reports
    slice: str | None = None  # set if this is a score's limit within one slice
    # The rest says which limit this is. `check_limits` fills it in.
    table: str = ""  # the section of the rules file, such as overall
    name: str | None = None  # the slice or the score
    key: str = ""  # the limit's key, such as max_drop
    needs_baseline: bool = True


class Verdict(NamedTuple):
    """The findings, with the comparison and the rules that they came from."""

    comparison: Comparison
    rules: Rules
    waivers: list[Waiver]  # only those that are in force
    cases: Populations
    steady: Steady | None
    rerun_critical: dict[str, RerunCritical]  # by ID
    findings: list[Finding]
    unchecked_slices: list[str]
    alone: bool  # there was no baseline, so no rule that compares was checked

    @property
    def passed(self) -> bool:
        return all(finding.passed for finding in self.findings)

    @property
    def word(self) -> str:
        return "PASS" if self.passed else "BLOCKED"

    @property
    def short_of_trials(self) -> list[str]:
        """The critical cases that need more reruns before their share is judged."""
        return [case_id for case_id, case in self.rerun_critical.items() if case.needs_more]

    def steady_ids(self, state: str) -> list[str]:
        return self.steady.ids(state) if self.steady else []

    def cases_to_name(self, finding: Finding) -> list[str]:
        """Return the cases that people are told broke a rule.

        Reruns stop once a case is broken, so the suspects that are left may have failed by chance.
        """
        if finding.table == "steady":
            return self.steady_ids("broken") or finding.blame
        return finding.blame


class Scope(NamedTuple):
    """One section of the rules file, with the cases that it applies to."""

    section: str  # critical, overall, slices or scores
    name: str | None  # the slice or the score
    limits: Settings
    cases: list[Pair]  # for a limit on the candidate alone
    paired: list[Pair]  # for a limit that compares
    values: Series | None = None  # a score's values in `cases`
    paired_values: Series | None = None  # a score's values in `paired`
