"""Everything that a comparison starts from."""

from collections.abc import Sequence
from typing import NamedTuple

from eval_report.base.results import Case, Shard, Suite
from eval_report.base.rules import Rules


class Inputs(NamedTuple):
    """Every file, read. `take_over` checks what part 1 needs of a shard, whatever its reader.

    What no check here can show is that a reader gave each field its right meaning.
    """

    rules: Rules
    suite: Suite | None
    base_cases: Sequence[Case]  # as they were before the pull request
    baseline: list[Shard]
    candidate: list[Shard]
    reruns: list[Shard]
