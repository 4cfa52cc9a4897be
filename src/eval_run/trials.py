"""The work of a run: every trial of every case."""

from collections.abc import Sequence
from dataclasses import dataclass

from eval_report.base.results import Case
from eval_run.config.records import Config
from eval_run.stored import case_fingerprint

TrialKey = tuple[str, int]  # the case's ID and the trial's number


@dataclass(frozen=True, kw_only=True)
class Trial:
    case: Case
    check: str
    number: int | None  # from 0, or None in a run without repeats
    fingerprint: str

    @property
    def key(self) -> TrialKey:
        return self.case.id, self.number or 0


def list_trials(cases: list[Case], repeats: int, config: Config) -> list[Trial]:
    """Return every trial of every case, in the order of the run file."""
    numbers: Sequence[int | None] = range(repeats)
    if repeats == 1:
        numbers = [None]
    trials = []
    for case in cases:
        check = config.check_for(case)
        fingerprint = case_fingerprint(case, check)
        for number in numbers:
            trials.append(Trial(case=case, check=check, number=number, fingerprint=fingerprint))
    return trials
