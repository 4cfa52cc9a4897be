"""Results that take the place of a baseline's errors and skips, so that no case goes unguarded."""

from typing import Any, NamedTuple

from eval_report.base.results import Grading, Result, graded
from eval_report.verdict.judge import judge
from eval_report.verdict.pairs import pair_up
from eval_report.verdict.records import Run, Verdict


class StandIns(NamedTuple):
    """What a recording has besides its files. The results are by case, and are graded."""

    thresholds: list[dict[str, Any]]  # the pass marks that graded them
    rerun: dict[str, list[Result]]  # from the recording's reruns of its errors
    kept: dict[str, list[Result]]  # from an earlier recording, for a case that this did not grade


def thresholds_of(grading: Grading) -> list[dict[str, Any]]:
    return [threshold._asdict() for threshold in grading.thresholds]


def filled(run: Run, results: dict[str, list[Result]]) -> Run:
    """Return a run in which these results take the places of ungraded trials, one for one."""
    trials = dict(run.trials)
    for case_id in results.keys() & trials.keys():
        spare = list(results[case_id])
        trials[case_id] = list(trials[case_id])
        for index, trial in enumerate(trials[case_id]):
            if spare and not graded([trial]):
                trials[case_id][index] = spare.pop(0) | Result(trial=trial.get("trial"))
    return run._replace(
        trials=trials,
        errored=[i for i, own in trials.items() for trial in own if trial.get("error")],
        skipped=[i for i, own in trials.items() for trial in own if trial.get("skipped")],
    )


def with_stand_ins(verdict: Verdict, stand_ins: StandIns) -> Verdict:
    """Judge again with the baseline's gaps filled. That can block a change, but never excuse one.

    A kept result serves only if the candidate graded its case, which may be skipped for good.
    """
    comparison, rules = verdict.comparison, verdict.rules
    if stand_ins.thresholds != thresholds_of(comparison.grading):
        return verdict
    candidate = comparison.candidate
    kept = {i: own for i, own in stand_ins.kept.items() if graded(candidate.trials.get(i, []))}
    baseline = filled(comparison.baseline, stand_ins.rerun | kept)
    pairs = pair_up(comparison.suite, baseline, candidate, comparison.changes, rules)
    comparison = comparison._replace(baseline=baseline, pairs=pairs)
    fuller = judge(comparison, rules, verdict.waivers, alone=False)
    # The gate looks for reasons to doubt a run only when it passes it.
    return verdict if fuller.passed and not verdict.passed else fuller
