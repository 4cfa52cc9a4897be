"""List every limit that a rules file can set, with the function that checks it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from eval_report.base.rules import Rules
from eval_report.verdict.pass_limits import (
    check_critical,
    check_drop,
    check_pass_rate,
    check_regressions,
)
from eval_report.verdict.records import Finding, Scope
from eval_report.verdict.score_limits import (
    check_case_worsening,
    check_ceiling,
    check_floor,
    check_unscored,
    check_worsening,
)


class Rule(NamedTuple):
    """How to check one limit. `check` returns None if the scope has no case to check."""

    check: Callable[[Scope, Any], Finding | None]
    needs_baseline: bool
    is_floor: bool  # a floor is stricter when higher, and a ceiling when lower


def check_limits(scope: Scope) -> list[Finding]:
    """Return a finding for each of the scope's limits that has at least one case to check."""
    findings = []
    for key, rule in RULES.items():
        if key not in scope.limits:
            continue
        finding = rule.check(scope, scope.limits[key])
        if finding is None:
            continue
        finding.table, finding.name, finding.key = scope.section, scope.name, key
        finding.needs_baseline = rule.needs_baseline
        if finding.passed:
            finding.blame, finding.amounts = [], []
        findings.append(finding)
    return findings


def gated_scores(rules: Rules) -> list[str]:
    """Return the names of the scores on which the rules set at least one limit."""
    return [name for name, limits in rules.scores.items() if limits.keys() & RULES.keys()]


# Each limit, by its key in the rules file. It is checked in every section that has the key.
RULES = {
    "min_share": Rule(check_critical, is_floor=True, needs_baseline=False),
    "max_drop": Rule(check_drop, is_floor=False, needs_baseline=True),
    "min_pass_rate": Rule(check_pass_rate, is_floor=True, needs_baseline=False),
    "max_regressions": Rule(check_regressions, is_floor=False, needs_baseline=True),
    "max_worsening": Rule(check_worsening, is_floor=False, needs_baseline=True),
    "max_case_worsening": Rule(check_case_worsening, is_floor=False, needs_baseline=True),
    "min": Rule(check_floor, is_floor=True, needs_baseline=False),
    "max": Rule(check_ceiling, is_floor=False, needs_baseline=False),
    "max_unscored": Rule(check_unscored, is_floor=False, needs_baseline=True),
}
