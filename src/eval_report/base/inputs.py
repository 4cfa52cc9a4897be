"""Everything that a comparison starts from."""

from collections.abc import Sequence
from typing import NamedTuple

from eval_report.base.results import Case, Shard, Suite
from eval_report.base.rules import Rules


class Inputs(NamedTuple):
    """The contents of every file of a job.

    `check_reader_output` checks the form of each shard before the verdict uses it. No check can
    show that a reader gave each field its right meaning.
    """

    rules: Rules
    suite: Suite | None
    base_cases: Sequence[Case]  # the suite's cases before the pull request changed them
    baseline: list[Shard]
    candidate: list[Shard]
    reruns: list[Shard]
