"""Apply the steady rule: a case that always or usually passed must not now always fail."""

from eval_report.base.errors import InputError
from eval_report.base.results import Result
from eval_report.base.rules import Rules
from eval_report.base.sentences import Text
from eval_report.verdict.records import Comparison, Finding, Pair, Steady, SteadyCase
from eval_report.verdict.reruns import without_first_errors
from eval_report.verdict.statistics import chance_of_only_failures, failures_needed

STEADY_TRIALS = 3  # with `alpha`, a case needs this many baseline trials to count as steady
FLAKY_FAILURES = 20  # this many failures with no pass break a flaky case that is guarded


def find_steady_cases(paired: list[Pair], comparison: Comparison, rules: Rules) -> Steady:
    """Find the cases that the rule guards, and the state of each that then failed."""
    most_trials = max(map(len, comparison.baseline.trials.values()))
    fewest_trials = STEADY_TRIALS if "alpha" in rules.steady else 1
    check_steady_trials(most_trials, rules)

    flaky, steady, others = [], [], []
    for pair in paired:
        passes, trials = pair.outcome.before, pair.outcome.baseline_trials
        if 0 < passes < trials:
            flaky.append(pair.case.id)
        if passes == trials >= fewest_trials:
            steady.append(pair)
        elif passes:
            others.append(pair)
    guarded_flaky = guarded_by_history(others, len(flaky), comparison, rules)

    def failures_for(trials: int) -> int:
        if "failures" in rules.steady:
            return int(rules.steady["failures"])
        return failures_needed(trials, len(flaky), rules.steady["alpha"])

    failed = {}
    for pair in steady + guarded_flaky:
        if pair.outcome.after < pair.outcome.candidate_trials:
            reruns = comparison.retries.unspent.get(pair.case.id, [])
            trials = pair.outcome.baseline_trials
            is_steady = pair.outcome.before == trials >= fewest_trials
            failures = failures_for(trials) if is_steady else FLAKY_FAILURES
            failed[pair.case.id] = steady_case(
                pair.candidate, reruns, failures, rules.cases["retries"]
            )
    return Steady(
        failures=failures_for(most_trials),
        guarded=len(steady),
        flaky=flaky,
        guarded_flaky=[pair.case.id for pair in guarded_flaky],
        failed=failed,
    )


def guarded_by_history(
    pairs: list[Pair], flaky: int, comparison: Comparison, rules: Rules
) -> list[Pair]:
    """Return the cases that have passed too often for FLAKY_FAILURES in a row to be chance.

    The flaky cases share `alpha`. None is guarded unless the caller makes the reruns by itself.
    """
    if not (comparison.can_rerun and "alpha" in rules.steady):
        return []
    share = rules.steady["alpha"] / (flaky + 1)
    return [
        pair
        for pair in pairs
        if chance_of_only_failures(*comparison.history_of(pair), FLAKY_FAILURES) <= share
    ]


def check_steady_trials(trials: int, rules: Rules) -> None:
    """Refuse `[steady] alpha` if the baseline has too few trials to show that a case is steady."""
    if "alpha" in rules.steady and trials < STEADY_TRIALS:
        says = STEADY_RULE_NEEDS_TRIALS(n=trials, needed=STEADY_TRIALS)
        raise InputError(says, rules.where("steady.alpha"))


STEADY_RULE_NEEDS_TRIALS = Text(
    en="`[steady] alpha` needs a baseline of {needed} graded trials or more, and this one has "
    "{n}.\n"
    "Run the baseline with more trials (five is a good number), or set `failures` instead.",
    zh="`[steady] alpha` 要求基线中每个用例至少有 {needed} 次有效结果，当前只有 {n} 次。\n"
    "请增加基线的运行次数（建议 5 次），或改用 `failures`。",
)


def steady_case(
    trials: list[Result], reruns: list[Result], failures: int, retries: int
) -> SteadyCase:
    """Decide whether a guarded case that failed is cleared, broken or still a suspect.

    Its reruns count only if the candidate's trials leave it a suspect. The first `retries` errors
    among the reruns are ignored, and any later error counts as a failure. No rerun clears a case
    whose trial did not fit `[schema]`.
    """

    def state_after(results: list[Result]) -> str:
        if any(result["passed"] for result in results):
            return "cleared"
        has_misfit = any("misfits" in trial for trial in trials)
        return "broken" if has_misfit or len(results) >= failures else "suspect"

    if state_after(trials) != "suspect":
        reruns = []
    counted = without_first_errors(reruns, retries)
    results, ignored = trials + counted, len(reruns) - len(counted)
    return SteadyCase(state_after(results), results, failures, ignored_errors=ignored)


def steady_finding(steady: Steady) -> Finding:
    """Return the steady rule's finding, which blocks while any case is broken or a suspect."""
    broken, suspects = steady.ids("broken"), steady.ids("suspect")
    return Finding(
        passed=not broken and not suspects,
        judged=steady.guarded + len(steady.guarded_flaky),
        limit=0,
        observed=len(broken) + len(suspects),
        blame=broken + suspects,
        details={"failures": steady.failures, "broken": len(broken), "suspects": len(suspects)},
        table="steady",
        key="steady",
    )
