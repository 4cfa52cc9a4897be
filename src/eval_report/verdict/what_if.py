"""Judge again with something changed, to learn what the verdict rests on."""

from contextlib import suppress
from itertools import chain

from eval_report.base.errors import InputError
from eval_report.base.results import Result, graded
from eval_report.base.rules import Waiver
from eval_report.verdict.judge import judge
from eval_report.verdict.pairs import pair_of
from eval_report.verdict.records import Pair, Verdict
from eval_report.verdict.series import series_of


def cases_to_rerun(verdict: Verdict) -> list[str]:
    """Return the cases whose reruns could turn BLOCKED into PASS, or none if no rerun could."""
    if verdict.passed:
        return []
    best_case = judge_with_errors_replaced(verdict, errors_to_rerun(verdict), at_best=True)
    if not best_case:
        return []
    may_yet_pass = {
        "steady": best_case.steady_ids("suspect"),
        "critical": best_case.short_of_trials,
    }
    for finding in best_case.findings:
        open_cases = set(may_yet_pass.get(finding.table, []))
        if not (finding.passed or (open_cases and open_cases.issuperset(finding.blame))):
            return []
    return unconfirmed_cases(verdict)


def unconfirmed_cases(verdict: Verdict) -> list[str]:
    """Return every case that failed or errored, and of which a rerun would still count."""
    ids = [*errors_to_rerun(verdict), *verdict.steady_ids("suspect"), *verdict.short_of_trials]
    return list(dict.fromkeys(ids))


def errors_to_rerun(verdict: Verdict) -> dict[str, list[Result]]:
    waived = {waiver.id for waiver in verdict.waivers}
    waiting = verdict.comparison.retries.waiting
    return {case_id: trials for case_id, trials in waiting.items() if case_id not in waived}


def rests_on_errors(verdict: Verdict) -> bool:
    """Return whether a BLOCKED would pass if the errored trials had gone as in the baseline."""
    run = verdict.comparison.candidate
    errors = {
        case_id: [trial for trial in run.trials[case_id] if trial.get("error")]
        for case_id in run.errored
    }
    if verdict.passed or not errors:
        return False
    otherwise = judge_with_errors_replaced(verdict, errors, at_best=False)
    return bool(otherwise and otherwise.passed)


def judge_with_errors_replaced(
    verdict: Verdict, errors: dict[str, list[Result]], at_best: bool
) -> Verdict | None:
    """Return the verdict with these errored trials replaced, or None if that is refused.

    With `at_best`, each becomes a pass with the best scores seen in either run. Otherwise it
    becomes its case's best graded trial in the baseline. A critical case, or one with no such
    trial, always gets the pass.
    """
    if not errors:
        return verdict
    comparison, rules = verdict.comparison, verdict.rules
    best_scores = {}
    if rules.scores:
        for name, series in series_of(comparison.pairs, comparison).items():
            choose = min if rules.scores.get(name, {}).get("better") == "lower" else max
            best_scores[name] = choose(chain(*series.baseline.values(), *series.candidate.values()))

    def with_errors_replaced(pair: Pair) -> Pair:
        replacement = Result(passed=True, scores=best_scores)
        before = [] if at_best or pair.case.critical else graded(pair.baseline)
        if before:
            replacement = max(before, key=lambda trial: trial["passed"])
        errored = set(map(id, errors[pair.case.id]))
        trials = [replacement if id(trial) in errored else trial for trial in pair.candidate]
        return pair_of(pair.case, pair.baseline, trials, pair.outcome.change == "new")

    pairs = [
        with_errors_replaced(pair) if pair.case.id in errors else pair for pair in comparison.pairs
    ]
    with suppress(InputError):
        return judge(comparison._replace(pairs=pairs), rules, verdict.waivers, verdict.alone)
    return None


def waivers_behind_pass(verdict: Verdict) -> list[Waiver]:
    """Return the waivers without which this PASS would be blocked or refused."""
    if not (verdict.passed and verdict.waivers):
        return []
    try:
        unwaived = judge(verdict.comparison, verdict.rules, [], verdict.alone)
    except InputError:
        return verdict.waivers
    if unwaived.passed:
        return []
    blame = {case_id for finding in unwaived.findings for case_id in finding.blame}
    return [waiver for waiver in verdict.waivers if waiver.id in blame] or verdict.waivers
