"""More attempts for the cases that errored or are suspects, made by the user's own command."""

from pathlib import Path

from eval_gate.base.task import Command, Task
from eval_gate.evaluation.shell import print_progress, run_evaluation
from eval_report.base.job import Job
from eval_report.base.sentences import Text
from eval_report.base.text import encode
from eval_report.report.json_report import render_suspects


def can_rerun(task: Task) -> bool:
    return bool(task.setup.rerun or task.setup.command)


def rerun(task: Task, job: Job, suspects: list[str]) -> str:
    """Run these cases once more, and return the file of their results."""
    command = task.setup.command
    if task.setup.rerun or command is None:
        output = Path(job.candidate[0]).name
        command = Command(task.setup.rerun, output, exit_codes=[0], folder=Path.cwd())
    listed = task.scratch.new_folder("suspects") / "suspects.txt"
    listed.write_bytes(encode(render_suspects(suspects)))
    print_progress(task, RERUNNING(n=len(suspects)))
    return run_evaluation(task, command, RERUN(n=len(job.reruns) + 1), listed).path


RERUN = Text(en="rerun {n}", zh="重跑 {n}")
RERUNNING = Text(en="Cases to run again: {n}.", zh="正在重跑 {n} 个用例。")
