"""What the label does not excuse: a critical case that fails or never ran, and a short run."""

from dataclasses import replace
from functools import cached_property

from eval_gate.base.task import Task
from eval_gate.check.jobs import Jobs
from eval_gate.evaluation.gate_call import GateResult, baseline_alone, call_gate, candidate_alone
from eval_gate.evaluation.short_run import check_length
from eval_report.base.errors import InputError


class BaselineCases:
    """The baseline read by itself, since a refused comparison says nothing of its cases."""

    def __init__(self, task: Task, jobs: Jobs) -> None:
        self.task = task
        self.jobs = jobs

    @cached_property
    def result(self) -> GateResult | None:
        """Read it under the base's rules or, if the change mends those, under the change's."""
        if self.jobs.problem:
            return None
        job = baseline_alone(self.jobs.by_base)
        for rules in dict.fromkeys([job.rules, self.jobs.by_change.rules]):
            result = call_gate(self.task, job._replace(rules=rules))
            if result.verdict:
                return result
        return None

    @property
    def critical_ids(self) -> list[str]:
        return self.result.critical_ids if self.result else []


def judge_under_label(task: Task, jobs: Jobs, baseline: BaselineCases) -> GateResult:
    """Judge the run alone, by its own rules, with each case still in its slices of the baseline.

    A suite file says which cases must run and which are critical, so then the gate needs no help.
    """
    job = candidate_alone(jobs.by_change, task.setup.repeats)
    if job.suite or jobs.problem:
        return call_gate(task, job)
    cases = baseline.result.cases if baseline.result else []
    in_slices = [replace(case, critical=False) for case in cases]  # the change's rules decide that
    result = call_gate(task, job._replace(base_cases=in_slices))
    if result.verdict:
        try:
            check_length(result, len(cases) or (jobs.stored.cases if jobs.stored else 0), cases)
        except InputError as short:
            return GateResult(task, job, refusal=short)
    return result
