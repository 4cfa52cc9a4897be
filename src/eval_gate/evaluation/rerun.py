"""More attempts for the cases that errored or are suspects, made by the user's own command."""

import shutil
from pathlib import Path

from eval_gate.base.paths import copy_numbered
from eval_gate.base.task import Command, Task
from eval_gate.evaluation.gate_call import read_candidate
from eval_gate.evaluation.shell import RerunVariables, print_progress, run_evaluation
from eval_gate.evaluation.tool_filters import tool_filter
from eval_report.base.job import Job
from eval_report.base.sentences import Text
from eval_report.base.text import encode
from eval_report.report.json_report import render_suspects


def can_rerun(task: Task) -> bool:
    return bool(task.setup.rerun or task.setup.command)


def rerun(task: Task, job: Job, suspects: list[str], number: int) -> list[str]:
    """Run these cases once more, and return the files of their results."""
    command = task.setup.command
    if task.setup.rerun or command is None:
        output = Path(job.candidate[0]).name
        command = Command(task.setup.rerun, output, exit_codes=[0], folder=Path.cwd())
    listed = task.scratch.new_folder("suspects") / "suspects.txt"
    listed.write_bytes(encode(render_suspects(suspects)))
    variables = RerunVariables(
        EVAL_SUSPECTS=str(listed),
        EVAL_CANDIDATE=copy_of_first_run(task, command, job),
        EVAL_FILTER=tool_filter(task, job, suspects),
    )
    print_progress(task, RERUNNING(n=len(suspects)))
    return run_evaluation(task, command, RERUN(n=number), variables).paths


RERUN = Text(en="rerun {n}", zh="重跑 {n}")
RERUNNING = Text(en="Cases to run again: {n}.", zh="正在重跑 {n} 个用例。")


def copy_of_first_run(task: Task, command: Command, job: Job) -> str:
    """Copy the first run's file, or its files into one folder. The command may edit the copy."""
    if not command.writes_a_folder:
        return task.scratch.copy(job.candidate[0])
    folder = task.scratch.new_folder("candidate")
    paths = files_of_first_run(job)
    if len({Path(path).name for path in paths}) < len(paths):
        copy_numbered(paths, folder)
    else:
        for path in paths:
            shutil.copy(path, folder)
    return str(folder)


def files_of_first_run(job: Job) -> list[str]:
    """Return the candidate's files, up to the first that repeats a case."""
    run = read_candidate(job) if job.repeats else None
    if run is None:
        return job.candidate
    ids_by_path = {shard.source.path: shard.ids for shard in run.shards}
    seen: set[str] = set()
    for count, path in enumerate(job.candidate):
        if not seen.isdisjoint(ids_by_path[path]):
            return job.candidate[:count]
        seen.update(ids_by_path[path])
    return job.candidate
