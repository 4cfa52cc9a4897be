"""Refusing a change whose rules could not be recorded once it is merged.

Every later change would otherwise be compared with a baseline that nobody can replace.
"""

from dataclasses import replace

from eval_gate.base.task import Task
from eval_gate.baselines.recording import check_name, judge_as_baseline
from eval_gate.baselines.store import Store
from eval_gate.check.jobs import Jobs
from eval_gate.evaluation.gate_call import GateResult
from eval_report.base.errors import InputError
from eval_report.base.sentences import Text


def check_place(task: Task) -> None:
    """Refuse a new name or baseline branch that something else has taken."""
    if task.setup.new_place is None:
        return
    name, branch = task.setup.new_place
    merged = task._replace(setup=replace(task.setup, given_name=name, baseline_branch=branch))
    check_name(merged, Store(merged))


def refusal_to_record(task: Task, jobs: Jobs) -> GateResult | None:
    """Return the gate's refusal of the recording that new rules would make, if it refuses that.

    Copies of the change's one run stand for that recording's runs.
    """
    command = task.setup.command_to_run
    if command is None or not (jobs.differ or task.setup.new_place):
        return None
    job, runs = jobs.by_change, command.baseline_runs
    job = job._replace(
        candidate=[task.scratch.copy(path) for path in job.candidate * runs],
        repeats=runs > 1,
        reruns=[],
        baseline_where={},
    )
    result = judge_as_baseline(task, job)
    if result.refusal is None:
        return None
    refusal = InputError(COULD_NOT_BE_RECORDED(n=runs))
    refusal.absorb(result.refusal)
    return GateResult(task, job, refusal=refusal)


COULD_NOT_BE_RECORDED = Text(
    en="Once merged, these rules could not record a baseline. Their `[run] baseline_runs` is {n}.",
    zh="合并后将无法按这份规则记录基线，其中 `[run] baseline_runs` 为 {n}。",
)
