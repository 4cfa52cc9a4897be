"""Go from files to a verdict, step by step. Read this first."""

from eval_report.base.errors import InputError
from eval_report.base.inputs import Inputs
from eval_report.base.job import Job
from eval_report.base.results import Grading
from eval_report.doubts.refuse import refuse_doubts
from eval_report.doubts.rows import doubts_about_rows
from eval_report.doubts.scores import doubts_about_scores
from eval_report.read.grading import check_reader_output, choose_grading, grade
from eval_report.read.inputs import read_inputs
from eval_report.verdict.changes import check_changes, find_changes
from eval_report.verdict.critical import mark_critical
from eval_report.verdict.empty_pass import refuse_an_empty_pass
from eval_report.verdict.judge import judge
from eval_report.verdict.misfits import discount_misfits
from eval_report.verdict.pairs import complete_suite, pair_up
from eval_report.verdict.records import ChangedSuiteError, Comparison, Verdict
from eval_report.verdict.reruns import match_reruns, retry_errors
from eval_report.verdict.rule_names import check_rule_names
from eval_report.verdict.runs import join_run
from eval_report.verdict.trust import check_errors_and_skips, check_origins


def compare(job: Job) -> Verdict:
    """Read the files, grade each trial, and return the verdict. Any step may raise InputError.

    A trial that does not fit `[schema]` never helps the change. Without a schema, a PASS is also
    refused if another plausible reading of the files would have blocked.
    """
    inputs, grading = read_and_grade(job)
    for shard in inputs.baseline + inputs.candidate + inputs.reruns:
        discount_misfits(shard)

    verdict = decide(job, inputs, grading)
    if verdict.passed:
        doubts = [*doubts_about_scores(verdict), *doubts_about_rows(verdict)]
        refuse_doubts(doubts, verdict, inputs, lambda amended: decide(job, amended, grading))
    return verdict


def read_and_grade(job: Job) -> tuple[Inputs, Grading]:
    """Read the files, and decide for each trial whether it passed."""
    inputs = read_inputs(job)
    grading = choose_grading(job, inputs.rules, inputs.baseline + inputs.candidate)
    for shard in inputs.baseline + inputs.candidate + inputs.reruns:
        check_reader_output(shard)
        grade(shard, grading)
    return inputs, grading


def decide(job: Job, inputs: Inputs, grading: Grading) -> Verdict:
    """Join the graded results into runs, check them, pair them, and apply the rules."""
    rules = inputs.rules
    candidate = join_run("candidate", inputs.candidate, job.repeats)
    baseline = candidate if job.alone else join_run("baseline", inputs.baseline, job.repeats)
    check_origins(inputs.suite, baseline.shards + candidate.shards)
    check_errors_and_skips(candidate, rules)
    check_errors_and_skips(baseline, rules)
    suite = complete_suite(inputs.suite, baseline, candidate)

    reruns = match_reruns(inputs.reruns, suite, baseline, candidate)
    candidate, retries = retry_errors(candidate, reruns, rules.cases["retries"])
    if job.alone:
        # The candidate is its own baseline. Its errors and skips are cleared there, so that no
        # case is left out of the comparison.
        baseline = candidate._replace(role="baseline", errored=[], skipped=[])

    changes = find_changes(suite, baseline, candidate)
    critical = mark_critical(suite, inputs.base_cases, baseline, candidate, rules)
    comparison = Comparison(
        suite=suite,
        baseline=baseline,
        candidate=candidate,
        grading=grading,
        pairs=pair_up(suite, baseline, candidate, changes, rules),
        changes=changes,
        base_cases={case.id: case for case in inputs.base_cases},
        reruns=inputs.reruns,
        retries=retries,
        can_rerun=job.can_rerun,
        history=job.history,
    )
    try:
        check_changes(comparison, critical, rules)
        check_rule_names(rules, suite, candidate, [] if suite.source else inputs.base_cases)
        verdict = judge(comparison, rules, rules.waivers_on(job.today), job.alone)
        if verdict.passed:
            refuse_an_empty_pass(verdict)
    except InputError as refusal:
        if any(changes):
            raise ChangedSuiteError(refusal, comparison, rules) from None
        raise
    return verdict
