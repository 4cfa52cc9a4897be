"""What the label does not excuse: a critical case that fails or never ran, and a short run."""

from functools import cached_property

from eval_gate.base.task import Task
from eval_gate.check.bar import Bar
from eval_gate.evaluation.ruling import Ruling, ask_gate, refusal
from eval_gate.evaluation.short_run import check_length
from eval_report.base.errors import InputError


class BaselineCases:
    """The baseline read by itself, since a refused comparison tells nothing of its cases."""

    def __init__(self, task: Task, bar: Bar) -> None:
        self.task = task
        self.bar = bar

    @cached_property
    def ruling(self) -> Ruling | None:
        """Under the base's rules, or if those are what a proposal mends, under its own."""
        files = self.bar.files
        if self.bar.problem:
            return None
        run = files.baseline_by_itself()
        for rules in dict.fromkeys(map(tuple, (files.rules, self.bar.own.rules))):
            ruling = ask_gate(self.task, run._replace(rules=list(rules)))
            if ruling.verdict != "error":
                return ruling
        return None

    @property
    def guarded(self) -> list[str]:
        return self.ruling.guarded if self.ruling else []


def under_the_label(task: Task, bar: Bar, baseline: BaselineCases) -> Ruling:
    """The run by itself under its own rules, with each case still in its slices of the baseline.

    A suite file says which cases must run and which are critical, so then the gate needs no help.
    """
    files = bar.own.by_itself(task.setup.repeats)
    if files.suite or bar.problem:
        return ask_gate(task, files)
    cases = baseline.ruling.cases if baseline.ruling else []
    ruling = ask_gate(task, files._replace(base_cases=cases))
    if ruling.verdict == "error":
        return ruling
    try:
        expected = len(cases) or (bar.stored.cases if bar.stored else 0)
        check_length(ruling, files.rules, expected, cases)
    except InputError as short:
        return refusal(task, short)
    return ruling
