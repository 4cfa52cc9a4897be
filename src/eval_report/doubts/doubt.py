"""Define the record of a doubt."""

from collections.abc import Mapping
from typing import NamedTuple

from eval_report.base.flags import Flag
from eval_report.base.results import Result
from eval_report.base.sentences import Phrase


class ErrorValues(NamedTuple):
    """Values that may mark trials which were not graded, and the flags that say yes or no."""

    fields: list[str]
    values: list[str]
    confirm: list[Flag]
    deny: list[Flag]


class Doubt(NamedTuple):
    """Another meaning that the files allow, besides the one that a reader took."""

    says: Phrase  # states both meanings, and how to choose one
    # How each result would differ under the other meaning, by the result's id(). This is empty if
    # the other meaning cannot be tried. Such a doubt is made only once it is known to matter.
    changes: Mapping[int, Result] = {}
    error_values: ErrorValues | None = None  # the doubts that have these are also tried together
