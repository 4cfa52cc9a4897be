"""What the gate is asked to do."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from eval_report.base.results import Case
from eval_report.base.rules import Settings


class Job(NamedTuple):
    """The command line. Files are given by their paths."""

    baseline: list[str]
    candidate: list[str]
    reruns: list[str]
    suite: str | None
    rules: str | None
    scorer: str | None
    pass_at: float | None
    repeats: bool  # each file of a side is a whole run, not a shard of one
    fields: Settings
    baseline_where: dict[str, str]
    candidate_where: dict[str, str]
    init: list[str]
    out_dir: str | None
    lang: str
    now: time.struct_time
    # These have no flag. eval-gate sets them through `evaluate`.
    alone: bool = False  # the candidate is its own baseline, and no rule that compares is checked
    base_suite: str | None = None  # the suite before the pull request changed it
    base_cases: Sequence["Case"] = ()  # the baseline's, for a run judged alone with no suite file
    own_retired: Sequence[str] = ()  # the pull request's `retired`, which counts under `may_change`
    branch: str = ""  # the baseline's, by which the reports then call it
    own_reruns: bool = False  # the caller has just run them, so none is a copy of the baseline

    @property
    def today(self) -> str:
        return time.strftime("%Y-%m-%d", self.now)
