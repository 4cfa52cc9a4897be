"""The rules, as they stand once their file has been read."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from eval_report.base.errors import Where
from eval_report.base.results import Source

Settings = dict[str, Any]  # one table of the rules file, checked, with its decimals as Fractions


class Waiver(NamedTuple):
    """Leaves one case out of every rule, through its last day."""

    id: str
    reason: str
    expires: str  # ISO dates compare as text


@dataclass
class Rules:
    """The rules file. Its tables are laid over these defaults, which hold without one too."""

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
    fields: Settings = field(default_factory=dict)  # for the readers, with --field over it
    run: Settings = field(default_factory=dict)  # for eval-gate; the gate only checks its keys
    former_ids: dict[str, list[str]] = field(default_factory=dict)  # today's, by older releases'
    source: Source | None = None
    is_empty: bool = True

    def waivers_on(self, day: str) -> list[Waiver]:
        return [waiver for waiver in self.waivers if day <= waiver.expires]

    def where(self, path: str) -> Where:
        return Where(file=self.source.path if self.source else "", path=path)


LIMITS_ON_A_FIGURE = ["min", "max", "max_worsening"]


class Allowance(NamedTuple):
    """A max_worsening: in the score's own units, or as a share of the baseline's figure."""

    amount: Fraction
    relative: bool

    def of(self, baseline: Fraction) -> Fraction:
        return self.amount * abs(baseline) if self.relative else self.amount
