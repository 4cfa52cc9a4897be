"""The records that hold the rules once their file has been read."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from eval_report.base.errors import Where
from eval_report.base.results import Source
from eval_report.base.schema import Schema

Settings = dict[str, Any]  # one validated section of the rules file; decimals are Fractions


class Waiver(NamedTuple):
    """Exempts one case from every rule, up to and including the day on which it expires."""

    id: str
    reason: str
    expires: str  # ISO dates compare as text


@dataclass
class Rules:
    """The sections of the rules file. These defaults apply to whatever it does not set."""

    critical: Settings = field(default_factory=lambda: {"ids": [], "slices": [], "min_share": 1})
    overall: Settings = field(default_factory=lambda: {"max_drop": 0})
    cases: Settings = field(
        default_factory=lambda: {
            "max_new": 0,
            "allow_added": False,
            "may_change": False,
            "retired": [],
            "retries": 0,
            "max_skip_rate": 0.5,
        }
    )
    steady: Settings = field(default_factory=dict)
    slices: dict[str, Settings] = field(default_factory=dict)  # by name, or "*" for every slice
    scores: dict[str, Settings] = field(default_factory=dict)  # by name
    waivers: list[Waiver] = field(default_factory=list)
    fields: Settings = field(default_factory=dict)  # for the readers; --field overrides it
    schema: Schema | None = None  # what a file of rows may hold; None if there is no such table
    run: Settings = field(default_factory=dict)  # for eval-gate; the gate only checks its keys
    former_ids: dict[str, list[str]] = field(default_factory=dict)  # an old ID to its current IDs
    source: Source | None = None
    is_empty: bool = True
    is_blank: bool = False  # there is a file, and it holds not even a comment

    def waivers_on(self, day: str) -> list[Waiver]:
        """Return the waivers that are in force on a day, given as an ISO date."""
        return [waiver for waiver in self.waivers if day <= waiver.expires]

    def where(self, path: str) -> Where:
        """Return the place of a key in the rules file."""
        return Where(file=self.source.path if self.source else "", path=path)


LIMITS_ON_A_FIGURE = ["min", "max", "max_worsening"]


class Allowance(NamedTuple):
    """The value of `max_worsening`: in the score's units, or as a share of the baseline."""

    amount: Fraction
    relative: bool

    def of(self, baseline: Fraction) -> Fraction:
        """Return how much a score may worsen from this baseline value, in the score's units."""
        return self.amount * abs(baseline) if self.relative else self.amount
