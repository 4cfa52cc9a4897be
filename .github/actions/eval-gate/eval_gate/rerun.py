"""More attempts for the steady cases that failed, made by the user's own command."""

import subprocess
from pathlib import Path

from eval_report import peek

from . import sentences as says
from .paths import copies
from .ruling import Files, Ruling, ask_gate
from .shell import CrashError, bash_script, run_evaluation, tell, variables_for
from .task import Task


def can_rerun(task: Task) -> bool:
    return bool(task.setup.rerun or task.setup.command)


def confirm_suspects(task: Task, files: Files, ruling: Ruling) -> tuple[Files, Ruling]:
    """Rerun and gate again while there are suspects. Return the last files and their ruling.

    This ends: each round must add an attempt, and a suspect needs only so many.
    """
    # Many tools write to one fixed path, so the command may well overwrite the candidate.
    files = files._replace(candidate=copies(files.candidate, task.scratch.new_folder("candidate")))
    while suspects := ruling.suspects:
        tell(task, says.RERUNNING(n=len(suspects.read_bytes().splitlines())))
        try:
            out = rerun(task, files, suspects)
        except CrashError as crash:
            task.warnings.append(says.STILL_SUSPECT(cause=crash.cause))
            break
        files = files._replace(reruns=[*files.reruns, out])
        attempts_before = attempts_of(ruling)
        ruling = ask_gate(task, files)
        if ruling.verdict != "error" and attempts_of(ruling) <= attempts_before:
            task.warnings.append(says.RERUN_ADDED_NOTHING())
            break
    return files, ruling


def attempts_of(ruling: Ruling) -> int:
    return int(peek(ruling.report, "gate.steady.attempts"))


def rerun(task: Task, files: Files, suspects: Path) -> str:
    """One more run. Unlike the table's command, that of `rerun` must exit with 0."""
    setup = task.setup
    if setup.command and not setup.rerun:
        return run_evaluation(task, setup.command, says.RERUN(n=len(files.reruns) + 1), suspects)
    out = task.scratch.new_folder("rerun") / Path(files.candidate[0]).name
    variables = variables_for(task, out, suspects)
    code = subprocess.call(bash_script(task, setup.rerun), env=variables, stdin=subprocess.DEVNULL)
    if code != 0:
        raise CrashError(says.CRASHED(code=code), [])
    if not out.exists():
        raise CrashError(says.WROTE_NOTHING(code=code), [])
    return str(out)
