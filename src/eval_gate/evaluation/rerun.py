"""Rerunning the cases that errored or are suspects, with the user's own command."""

from collections import Counter
from itertools import chain
from pathlib import Path

from eval_gate.base.task import Command, Task
from eval_gate.evaluation.copies import copy_run
from eval_gate.evaluation.gate_call import read_candidate
from eval_gate.evaluation.shell import RerunVariables, print_progress, run_evaluation
from eval_gate.evaluation.tool_filters import tool_filter
from eval_report.base.job import Job
from eval_report.base.sentences import Phrase, Text
from eval_report.base.text import encode
from eval_report.report.json_report import render_suspects
from eval_report.verdict.records import Comparison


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


RERUN_WAS_OF_NO_USE = Text(
    en="The rerun gave no new result that the gate could use", zh="重跑没有带来可用的新结果"
)


def cost_of_whole_reruns(comparison: Comparison, asked: list[list[str]]) -> list[Phrase]:
    """Say what it cost if the command ran every case in each rerun. `asked` has each one's list.

    A tool's filter may let a few other cases through, and that is worth no word.
    """
    calls = Counter(case_id for shard in comparison.reruns for case_id in shard.ids)
    suspects = Counter(chain.from_iterable(asked))
    if not asked or any(calls[pair.case.id] < len(asked) for pair in comparison.pairs):
        return []
    needless = sum(n - n * suspects[case_id] // len(asked) for case_id, n in calls.items())
    return [RERUNS_WERE_WHOLE(n=needless)] if needless else []


RERUNS_WERE_WHOLE = Text(
    en="The command ignores `$EVAL_SUSPECTS`, so the reruns ran every case. Calls that were not "
    'needed: {n}. To rerun only the cases that failed, see "Reruns" in eval-report\'s '
    "`docs/action.md`.",
    zh="评测命令没有使用 `$EVAL_SUSPECTS`，每轮重跑都运行了全部用例，多花了 {n} 次调用。"
    "只重跑失败用例的写法见 eval-report 的 `docs/action.md`（Reruns 一节）。",
)


def copy_of_first_run(task: Task, command: Command, job: Job) -> str:
    """Copy the first run's file, or its files into one folder. The command may edit the copy."""
    if not command.writes_a_folder:
        return task.scratch.copy(job.candidate[0])
    folder = task.scratch.new_folder("candidate")
    copy_run(files_of_first_run(job), folder)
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
