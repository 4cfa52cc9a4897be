"""What the gate is asked to do."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from eval_report.base.results import Case
from eval_report.base.rules import Rules, Settings

# ruff: noqa: RUF012 - nothing changes a job's lists, so their defaults can be shared


class Job(NamedTuple):
    """One comparison to make. Files are given by their paths."""

    now: time.struct_time
    baseline: list[str] = []
    candidate: list[str] = []
    reruns: list[str] = []
    suite: str | None = None
    rules: str | None = None
    scorer: str | None = None
    pass_at: float | None = None
    repeats: bool = False  # each file of a side is a whole run, not a shard of one
    fields: Settings = {}
    baseline_where: dict[str, str] = {}
    candidate_where: dict[str, str] = {}
    init: list[str] = []
    out_dir: str | None = None
    lang: str = "en"
    # The rest have no flag, and only eval-gate sets them.
    alone: bool = False  # the candidate is its own baseline, and no rule that compares is checked
    base_suite: str | None = None  # the suite before the pull request changed it
    base_cases: Sequence[Case] = ()  # the baseline's cases, if `alone` and there is no suite file
    own_retired: Sequence[str] = ()  # the pull request's `retired` list, used if `may_change`
    # `rules` judges both runs. These two give one side its own `[schema]`: see `rules_by_side`.
    own_rules: Rules | None = None  # the pull request's, for the candidate and its reruns
    recorded_rules: Rules | None = None  # those that the baseline was recorded with
    can_rerun: bool = False  # the caller reruns whichever cases the verdict asks for
    history: Mapping[str, tuple[int, int]] = {}  # by ID, the passes and trials on the base branch
    branch: str = ""  # the baseline's branch, which the reports use as its name
    own_reruns: bool = False  # the caller made the reruns, so none is a copy of the baseline
    make_readable: Callable[[bytes], bytes] = bytes  # unpacks a run that this Python cannot

    @property
    def has_rules_of_a_base(self) -> bool:
        """Whether `rules` is the base branch's file, as eval-gate passes it for a pull request."""
        return bool(self.branch or self.own_rules or self.own_retired)

    @property
    def today(self) -> str:
        return time.strftime("%Y-%m-%d", self.now)
