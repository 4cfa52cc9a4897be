"""What a new recording takes from the baseline that it replaces."""

from eval_gate.baselines.store import Stored
from eval_gate.evaluation.gate_call import read_candidate
from eval_gate.evaluation.stand_ins import StandIns, filled, thresholds_of
from eval_report.base.job import Job
from eval_report.base.results import Result, graded
from eval_report.verdict.records import Comparison, Run


def earlier_results(previous: Stored, job: Job, new: Comparison) -> dict[str, list[Result]]:
    """Return the baseline's graded results, for each case that the new run has unedited.

    There are none if it had another grader, or if today's rules cannot read it.
    """
    last = previous.recording
    old = read_candidate(
        job._replace(
            candidate=last.paths,
            candidate_where=last.where,
            repeats=last.repeats,
            own_rules=last.read_with,
        )
    )
    if old is None or graders_of(old) != graders_of(new.candidate):
        return {}
    if last.stand_ins and last.stand_ins.thresholds == thresholds_of(new.grading):
        old = filled(old, last.stand_ins.rerun | last.stand_ins.kept)
    found = {}
    for case_id, trials in new.candidate.trials.items():
        results = graded(old.trials.get(case_id, []))
        fingerprints = {result.get("fingerprint") for result in results + trials} - {None}
        if results and len(fingerprints) <= 1:
            found[case_id] = results
    return found


def graders_of(run: Run) -> set[tuple[str | None, str | None]]:
    return {(shard.origin.grader, shard.origin.grader_files) for shard in run.shards}


def stand_ins_for(new: Comparison, earlier: dict[str, list[Result]]) -> StandIns | None:
    """Return what fills the gaps in a run's files: its reruns, or else the earlier results."""
    rerun, kept = {}, {}
    for case_id, trials in new.candidate.trials.items():
        if results := [trial for trial in trials if trial.get("retries")]:
            rerun[case_id] = results
        elif case_id in earlier and not graded(trials):
            kept[case_id] = earlier[case_id]
    if not (rerun or kept):
        return None
    return StandIns(thresholds=thresholds_of(new.grading), rerun=rerun, kept=kept)
