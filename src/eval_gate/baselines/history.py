"""Each case's passes in a branch's last recordings, and the file that keeps them.

A recording brings it up to date, so nothing ever reads the stored runs for it.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from eval_report.base.results import Case, Result, graded

KEPT_RECORDINGS = 30

Counts = list[int | None]  # one for each recording; None where the case did not run


def total(counts: Iterable[int | None]) -> int:
    return sum(filter(None, counts))


class CaseCounts(NamedTuple):
    """How one case did in one run. Errors and skips are not among its trials."""

    id: str
    critical: bool
    fingerprint: str | None
    passed: int
    trials: int

    def fails(self, min_share: Fraction) -> bool:
        """A critical case fails by the critical rule, and any other if no trial passed."""
        if not self.trials:
            return False
        return self.passed < min_share * self.trials if self.critical else self.passed == 0


def count_case(case: Case, trials: list[Result]) -> CaseCounts:
    fingerprints = (trial.get("fingerprint") for trial in trials)  # an errored one may have none
    return CaseCounts(
        id=case.id,
        critical=case.critical,
        fingerprint=next(filter(None, fingerprints), None),
        passed=sum(trial["passed"] for trial in trials),
        trials=len(graded(trials)),
    )


@dataclass(slots=True)
class CaseHistory:
    """One case in each recording, for as long as its fingerprint has been the same."""

    fingerprint: str | None
    passed: Counts
    trials: Counts  # those that were graded
    since: int = 0  # the recording at which it last changed, for better or worse
    declined_at: str | None = None  # the commit of that change, if it was for the worse

    def counts(self, start: int = 0, end: int | None = None) -> tuple[int, int]:
        """Return its passes and trials in these recordings."""
        return total(self.passed[start:end]), total(self.trials[start:end])

    def graded(self) -> list[tuple[int, int, int]]:
        """Return the index, passes and trials of each recording that graded it."""
        both = enumerate(zip(self.passed, self.trials, strict=True))
        return [(index, passed or 0, trials) for index, (passed, trials) in both if trials]

    def change_before(self, end: int) -> int:
        """Return the recording of its last change before `end`.

        Only the newest change is kept. If that came later, go back from `end` for as long as the
        case only passed, or only failed.
        """
        if self.since < end:
            return self.since
        start = max(end - 1, 0)
        while start > 0:
            passed, trials = self.counts(start - 1, end)
            if 0 < passed < trials:
                break
            start -= 1
        return start

    @property
    def state(self) -> str:
        passed, trials = self.counts(self.since)
        if passed == 0:
            return "failing"
        return "passing" if passed == trials else "flaky"


class Fall(NamedTuple):
    """A recording's pass rate that is below earlier ones by more than noise."""

    commit: str  # the last of those
    before: float
    after: float


class Observation(NamedTuple):
    """A recording, as it goes into the history."""

    commit: str
    grader: str
    cases: list[CaseCounts]


@dataclass
class History:
    """A branch's last recordings."""

    commits: list[str] = field(default_factory=list)  # one for each recording, oldest first
    falls: list[Fall | None] = field(default_factory=list)  # where the total stood at each
    since: int = 0  # the recording at which the total last changed
    declined: bool = False  # whether that was for the worse
    grader: str = ""
    by_case: dict[str, CaseHistory] = field(default_factory=dict)

    def append(self, seen: Observation) -> None:
        """Add the newest recording. A case starts afresh if it, or the grader, has changed."""
        if seen.grader != self.grader:
            self.grader, self.by_case, self.declined = seen.grader, {}, False
        for case in seen.cases:
            past = self.by_case.get(case.id)
            if past and is_same_case(past, case):
                past.fingerprint = past.fingerprint or case.fingerprint
            else:
                absent: Counts = [None] * len(self.commits)
                self.by_case[case.id] = CaseHistory(case.fingerprint, absent, absent.copy())
        self.insert(len(self.commits), seen)

    def insert(self, position: int, seen: Observation) -> None:
        """Put a recording in its place. A case that was edited since counts as not run in it."""
        cases = {case.id: case for case in seen.cases} if seen.grader == self.grader else {}
        self.commits.insert(position, seen.commit)
        self.falls.insert(position, None)
        if self.since >= max(position, 1):
            self.since += 1
        for case_id, past in self.by_case.items():
            case = cases.get(case_id)
            if case and not is_same_case(past, case):
                case = None
            past.passed.insert(position, case.passed if case else None)
            past.trials.insert(position, case.trials if case else None)
            if past.since >= max(position, 1):
                past.since += 1
        if len(self.commits) > KEPT_RECORDINGS:
            self.forget_the_oldest()

    def forget_the_oldest(self) -> None:
        del self.commits[0], self.falls[0]
        self.declined = self.declined and self.since > 0
        self.since = max(self.since - 1, 0)
        for case_id, past in list(self.by_case.items()):
            del past.passed[0], past.trials[0]
            past.since = max(past.since - 1, 0)
            if past.trials.count(None) == len(past.trials):
                del self.by_case[case_id]

    def end_at(self, commit: str) -> int:
        """Count the recordings up to this commit's last one. Return 0 if it has none."""
        ends = [end for end, recorded in enumerate(self.commits, start=1) if recorded == commit]
        return max(ends, default=0)

    def counts_at(self, commit: str) -> dict[str, tuple[int, int]]:
        """Return each case's passes and trials since its last change, up to this commit."""
        end = self.end_at(commit)
        counts = {i: past.counts(self.start_of(past, end), end) for i, past in self.by_case.items()}
        return {case_id: (passed, trials) for case_id, (passed, trials) in counts.items() if trials}

    def start_of(self, past: CaseHistory, end: int) -> int:
        """Return the recording from which a case's trials describe it, among those before `end`.

        That is its last change. A few trials seldom prove that one case has changed, so a later
        decline of the total counts as a change of each case that has done worse since.
        """
        start = past.change_before(end)
        if not (self.declined and start < self.since < end):
            return start
        old_passed, old_trials = past.counts(start, self.since)
        new_passed, new_trials = past.counts(self.since, end)
        has_done_worse = new_passed * old_trials < old_passed * new_trials
        return self.since if has_done_worse else start


def is_same_case(past: CaseHistory, case: CaseCounts) -> bool:
    """Whether a case is unedited. One whose every trial errored may have no fingerprint."""
    return not (past.fingerprint and case.fingerprint) or past.fingerprint == case.fingerprint


# --- The file ---


def history_bytes(history: History) -> bytes:
    """Write JSON Lines: a line about the recordings, and then one for each case."""
    head = {name: value for name, value in vars(history).items() if name != "by_case"}
    rows = [
        {"id": case_id} | {name: getattr(past, name) for name in CaseHistory.__slots__}
        for case_id, past in history.by_case.items()
    ]
    encode = json.JSONEncoder(separators=(",", ":")).encode
    return "".join(f"{encode(row)}\n" for row in [head, *rows]).encode()


def read_history(data: bytes) -> History:
    """Read the file. One that is missing or damaged starts the history afresh."""
    try:
        head, *rows = map(json.loads, data.splitlines())
        both = list(zip(head["commits"], head["falls"], strict=True))
        return History(
            commits=[str(commit) for commit, _ in both],
            falls=[Fall(*fall) if fall else None for _, fall in both],
            since=int(head["since"]),
            declined=bool(head["declined"]),
            grader=head["grader"],
            by_case={str(row["id"]): read_case_history(row, len(both)) for row in rows},
        )
    except (ValueError, KeyError, TypeError):
        return History()


def read_case_history(row: dict[str, Any], length: int) -> CaseHistory:
    past = CaseHistory(*[row[name] for name in CaseHistory.__slots__])
    passed, trials = past.counts()
    if not (len(past.passed) == len(past.trials) == length > past.since and passed <= trials):
        raise ValueError(row["id"])
    return past
