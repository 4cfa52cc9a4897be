"""Give a critical case that failed enough trials for a `min_share` below 1 to mean something."""

from eval_report.base.rules import Rules
from eval_report.verdict.pairs import pair_of
from eval_report.verdict.records import Comparison, Pair, RerunCritical
from eval_report.verdict.reruns import without_first_errors

CRITICAL_TRIALS = 5


def find_rerun_critical(
    critical: list[Pair], comparison: Comparison, rules: Rules
) -> dict[str, RerunCritical]:
    """Return the critical cases that miss their share in too few trials, each with its reruns.

    There are none unless the caller makes the reruns by itself. No rerun clears a case whose trial
    did not fit `[schema]`.
    """
    share = rules.critical["min_share"]
    if share == 1 or not comparison.can_rerun:
        return {}
    found = {}
    for pair in critical:
        wanted = CRITICAL_TRIALS - len(pair.candidate)
        has_its_share = pair.outcome.after >= share * len(pair.candidate)
        if wanted <= 0 or has_its_share or any("misfits" in trial for trial in pair.candidate):
            continue
        reruns = comparison.retries.unspent.get(pair.case.id, [])
        counted = without_first_errors(reruns, rules.cases["retries"])
        found[pair.case.id] = RerunCritical(
            trials=pair.candidate + counted[:wanted],
            reruns_used=len(reruns) - len(counted[wanted:]),
            needs_more=len(counted) < wanted,
        )
    return found


def with_rerun_trials(pair: Pair, rerun_critical: dict[str, RerunCritical]) -> Pair:
    """Return a critical case with its reruns as trials. Until it has them all, it still fails."""
    case = rerun_critical.get(pair.case.id)
    if case is None or case.needs_more:
        return pair
    return pair_of(pair.case, pair.baseline, case.trials, pair.outcome.change == "new")
