"""More attempts for the cases that errored or are suspects, made by the user's own command."""

import subprocess
from pathlib import Path

from eval_gate.base.task import Task
from eval_gate.evaluation.ruling import Files
from eval_gate.evaluation.shell import (
    CRASHED,
    WROTE_NOTHING,
    CrashError,
    bash_script,
    run_evaluation,
    tell,
    variables_for,
)
from eval_report.base.sentences import Text, say


def can_rerun(task: Task) -> bool:
    return bool(task.setup.rerun or task.setup.command)


def rerun(task: Task, files: Files, lists: list[Path]) -> str:
    """Run the cases of these lists once more. Unlike the table's command, `rerun` must exit 0."""
    setup = task.setup
    lines = dict.fromkeys(line for path in lists for line in path.read_bytes().splitlines(True))
    suspects = task.scratch.new_folder("suspects") / "suspects.txt"
    suspects.write_bytes(b"".join(lines))
    tell(task, RERUNNING(n=len(lines)))
    turn = RERUN(n=len(files.reruns) + 1)
    if setup.command and not setup.rerun:
        return run_evaluation(task, setup.command, turn, suspects)
    out = task.scratch.new_folder("rerun") / Path(files.candidate[0]).name
    variables = variables_for(task, out, suspects)
    code = subprocess.call(bash_script(task, setup.rerun), env=variables, stdin=subprocess.DEVNULL)
    if code != 0:
        raise CrashError(CRASHED(code=code), [])
    if not out.exists():
        raise CrashError(WROTE_NOTHING(code=code), [])
    return task.scratch.name(out, say(turn, task.lang), out.name)


RERUN = Text(en="rerun {n}", zh="重跑 {n}")
RERUNNING = Text(en="Cases to run again: {n}.", zh="正在重跑 {n} 个用例。")
