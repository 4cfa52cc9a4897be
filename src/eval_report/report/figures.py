"""Compute every figure that is shown beside a verdict."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from eval_report.base.job import Job
from eval_report.base.lookup import T
from eval_report.base.results import Source, Suite, score_names_in, values_of
from eval_report.base.rules import Waiver
from eval_report.base.sentences import Text
from eval_report.report.intervals import Statistics, change_interval, paired_statistics
from eval_report.report.notices import (
    Notice,
    case_notices,
    caveats,
    file_notices,
    rule_notices,
    waiver_notices,
)
from eval_report.verdict.edits import Edit, edits_of
from eval_report.verdict.pairs import by_slice, count_outcomes, tally
from eval_report.verdict.records import (
    Comparison,
    Finding,
    Movement,
    Outcome,
    Pair,
    Run,
    Tally,
    Verdict,
)
from eval_report.verdict.series import movement_of, series_of
from eval_report.verdict.what_if import cases_to_rerun, rests_on_errors, waivers_behind_pass


class Report(NamedTuple):
    """A verdict with all the figures that are shown beside it. Every output is made from this."""

    verdict: Verdict
    branch: str  # the baseline's branch, if eval-gate has named one
    sources: list[Source]
    overall: Tally
    changes: Counter[str]  # how many cases improved, regressed, are unchanged or are new
    slices: dict[str, Tally]  # the largest fall first
    worst_slice: str | None
    scores: dict[str, Movement]
    intervals: dict[str, tuple[float, float] | None]  # for each score's change
    statistics: Statistics
    broken: list[Finding]  # the findings that block, each with its worst cases first
    blamed: list[Pair]  # in the order of the rules, so critical cases come first
    decisive_waivers: list[Waiver]  # those without which a PASS would be BLOCKED
    suspects: list[str]  # the cases to rerun, if that could still give a PASS
    rests_on_errors: bool  # only errored trials block it
    score_names: list[set[str]]  # those of the baseline, and of the candidate
    edits: dict[str, list[Edit]]  # by ID, for each edited case
    caveats: list[Notice]  # the notices that are shown right beside the verdict
    notices: list[Notice]

    @property
    def sides(self) -> tuple[Text | str, Text | str]:
        """Return the names by which the reports call the baseline and the candidate."""
        return (self.branch, THIS_CHANGE) if self.branch else (BASELINE, CANDIDATE)

    def shown_sides(self, baseline: T, candidate: T) -> list[T]:
        """Return both values, or only the candidate's if the run was judged with no baseline."""
        return [candidate] if self.alone else [baseline, candidate]

    @property
    def alone(self) -> bool:
        return self.verdict.alone

    @property
    def pairs(self) -> list[Pair]:
        return self.verdict.comparison.pairs

    @property
    def suite(self) -> Suite:
        return self.verdict.comparison.suite

    @property
    def baseline(self) -> Run:
        return self.verdict.comparison.baseline

    @property
    def candidate(self) -> Run:
        return self.verdict.comparison.candidate


def build_report(verdict: Verdict, job: Job) -> Report:
    """Compute the totals, statistics and notices for a verdict."""
    cases, comparison = verdict.cases, verdict.comparison
    tallies = {name: tally(members) for name, members in by_slice(cases.counted).items()}
    drops = {name: float(total.drop) for name, total in tallies.items()}
    order = sorted(tallies, key=lambda name: (-drops[name], -tallies[name].cases, name))
    scores = {} if job.alone else score_movements(cases.counted, comparison)
    changes: Counter[str] = Counter()
    for outcome, count in count_outcomes(cases.all).items():
        changes[outcome.change] += count
    outcomes = {} if verdict.passed else {pair.case.id: pair.outcome for pair in cases.all}
    broken = [
        finding
        if finding.amounts
        else replace(finding, blame=worst_first(verdict.cases_to_name(finding), outcomes))
        for finding in verdict.findings
        if not finding.passed
    ]
    return Report(
        verdict=verdict,
        branch=job.branch,
        sources=sources_of(verdict, job),
        overall=tally(cases.counted),
        changes=changes,
        slices={name: tallies[name] for name in order},
        worst_slice=order[0] if order and drops[order[0]] > 0 else None,
        scores=scores,
        intervals={name: change_interval(moved) for name, moved in scores.items()},
        statistics=paired_statistics(count_outcomes(cases.comparable)),
        broken=broken,
        blamed=pairs_with(chain.from_iterable(finding.blame for finding in broken), cases.all),
        decisive_waivers=waivers_behind_pass(verdict),
        score_names=[
            score_names_in(run.shards) for run in (comparison.baseline, comparison.candidate)
        ],
        suspects=cases_to_rerun(verdict),
        rests_on_errors=rests_on_errors(verdict),
        edits={case_id: edits_of(case_id, verdict) for case_id in comparison.changes.edited},
        caveats=list(caveats(verdict, job)),
        notices=[
            *case_notices(verdict, tallies),
            *waiver_notices(verdict),
            *rule_notices(verdict, scores),
            *file_notices(comparison, job),
        ],
    )


THIS_CHANGE = Text(en="This change", zh="本次改动")
BASELINE = Text(en="Baseline", zh="基线")
CANDIDATE = Text(en="Candidate", zh="候选")


def sources_of(verdict: Verdict, job: Job) -> list[Source]:
    """Return every file that was read: the suite, the runs, the reruns and the rules."""
    comparison = verdict.comparison
    runs = [comparison.candidate] if job.alone else [comparison.baseline, comparison.candidate]
    shards = [shard.source for run in runs for shard in run.shards]
    sources = [
        comparison.suite.source,
        *shards,
        *(rerun.source for rerun in comparison.reruns),
        verdict.rules.source,
    ]
    return [source for source in sources if source]


def score_movements(pairs: list[Pair], comparison: Comparison) -> dict[str, Movement]:
    """Return how each score moved, for the scores that some case has in both runs."""
    if not any(values_of(comparison.baseline.shards, "scores")):
        return {}
    movements = {name: movement_of(series) for name, series in series_of(pairs, comparison).items()}
    return {name: moved for name, moved in movements.items() if moved}


def pairs_with(ids: Iterable[str], pairs: list[Pair]) -> list[Pair]:
    """Return the pairs with these IDs, each once, in the order of the IDs."""
    wanted = dict.fromkeys(ids)
    if not wanted:
        return []
    found = {pair.case.id: pair for pair in pairs if pair.case.id in wanted}
    return [found[case_id] for case_id in wanted]


def worst_first(ids: list[str], outcomes: Mapping[str, Outcome]) -> list[str]:
    return sorted(ids, key=lambda case_id: severity_key(outcomes[case_id]))


def severity_key(outcome: Outcome) -> tuple[float, float]:
    """Return a sort key that puts the worst case first.

    That is the lowest pass rate in the candidate, and then the highest in the baseline.
    """
    before = outcome.before / (outcome.baseline_trials or 1)
    return outcome.after / outcome.candidate_trials, -before


def better_direction(report: Report, score: str) -> int:
    """Return 1 if a higher score is better, -1 if a lower one is, and 0 if that is unknown."""
    verdict = report.verdict
    better = verdict.rules.scores.get(score, {}).get("better", "")
    for threshold in verdict.comparison.grading.thresholds:
        if threshold.score == score:
            better = threshold.better
    return {"higher": 1, "lower": -1}.get(better, 0)


def unexplained_regressions(report: Report) -> list[Pair]:
    """Return the regressed cases that were not flaky and were not cleared, the worst first."""
    cleared = set(report.verdict.steady_ids("cleared"))
    pairs = [
        pair
        for pair in report.verdict.cases.comparable
        if pair.outcome.change == "regressed"
        and pair.outcome.before == pair.outcome.baseline_trials
        and pair.case.id not in cleared
    ]
    return sorted(pairs, key=lambda pair: severity_key(pair.outcome))
