"""Whether a rerun could turn BLOCKED into PASS."""

from contextlib import suppress
from itertools import chain

from eval_report.base.errors import InputError
from eval_report.base.results import Result, graded
from eval_report.verdict.judge import judge
from eval_report.verdict.pairs import pair_of
from eval_report.verdict.records import Pair, Verdict
from eval_report.verdict.series import series_of


def cases_to_rerun(verdict: Verdict) -> list[str]:
    """The errors with tries left, and the suspects, if they are all that stands in the way."""
    waived = {waiver.id for waiver in verdict.waivers}
    waiting = {i: own for i, own in verdict.comparison.retries.waiting.items() if i not in waived}
    hoped = None if verdict.passed else judged_with(verdict, waiting, at_best=True)
    if not hoped or hoped.steady_ids("broken"):
        return []
    if any(finding.table != "steady" for finding in hoped.findings if not finding.passed):
        return []
    return list(dict.fromkeys([*waiting, *verdict.steady_ids("suspect")]))


def rests_on_errors(verdict: Verdict) -> bool:
    """Whether it would be a PASS had the candidate's errored trials gone as in the baseline."""
    run = verdict.comparison.candidate
    errors = {i: [trial for trial in run.trials[i] if trial.get("error")] for i in run.errored}
    if verdict.passed or not errors:
        return False
    otherwise = judged_with(verdict, errors, at_best=False)
    return bool(otherwise and otherwise.passed)


def judged_with(verdict: Verdict, errors: dict[str, list[Result]], at_best: bool) -> Verdict | None:
    """The verdict had these trials been graded: at best, or as their case was in the baseline."""
    if not errors:
        return verdict
    comparison, rules = verdict.comparison, verdict.rules
    best = {}
    for name, series in series_of(comparison.pairs, comparison).items() if rules.scores else ():
        choose = min if rules.scores.get(name, {}).get("better") == "lower" else max
        best[name] = choose(chain(*series.baseline.values(), *series.candidate.values()))

    def graded_instead(pair: Pair) -> Pair:
        stand_in = Result(passed=True, scores=best)
        before = [] if at_best or pair.case.critical else graded(pair.baseline)
        if before:
            stand_in = max(before, key=lambda trial: trial["passed"])
        errored = set(map(id, errors[pair.case.id]))
        trials = [stand_in if id(trial) in errored else trial for trial in pair.candidate]
        return pair_of(pair.case, pair.baseline, trials, pair.outcome.change == "new")

    pairs = [graded_instead(pair) if pair.case.id in errors else pair for pair in comparison.pairs]
    with suppress(InputError):
        return judge(comparison._replace(pairs=pairs), rules, verdict.waivers, verdict.alone)
    return None
