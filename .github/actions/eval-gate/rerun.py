"""More attempts for the steady cases that failed, made by the user's own command."""

import shutil
import subprocess
import sys
from pathlib import Path

import sentences as says
from comparison import Files, Result, compare
from job import Job, environment_without_token
from paths import copies

from eval_report import emit, log_line, peek, say


def confirm_suspects(job: Job, files: Files, result: Result) -> tuple[Files, Result]:
    """Rerun and gate again while there are suspects. Return the last files and their result.

    This ends: each round must add an attempt, and a suspect needs only so many.
    """
    # Many tools write to one fixed path, so the command may well overwrite the candidate.
    files = files._replace(candidate=copies(files.candidate, job.new_folder("candidate")))
    while suspects := result.suspects:
        out = job.new_folder("rerun") / Path(files.candidate[0]).name
        if not run_command(job, suspects, out):
            break
        files = files._replace(reruns=[*files.reruns, str(out)])
        attempts_before = attempts_of(result)
        result = compare(job, files)
        if result.verdict != "error" and attempts_of(result) <= attempts_before:
            job.warnings.append(says.RERUN_ADDED_NOTHING())
            break
    return files, result


def attempts_of(result: Result) -> int:
    return int(peek(result.report, "gate.steady.attempts"))


def run_command(job: Job, suspects: Path, out: Path) -> bool:
    """Run the command as a workflow runs `shell: bash`. False, with a warning, if it fails."""
    count = len(suspects.read_bytes().splitlines())
    emit(sys.stdout, [log_line(say(says.RERUNNING(n=count), job.lang))])
    environment = environment_without_token()
    environment["EVAL_SUSPECTS"] = str(suspects)
    environment["EVAL_OUT"] = str(out)
    # The step's outputs and summary are the verdict's alone.
    environment["GITHUB_OUTPUT"] = str(job.scratch / "unread")
    environment["GITHUB_STEP_SUMMARY"] = str(job.scratch / "unread")
    bash = shutil.which("bash") or "bash"  # left to itself, Windows would start WSL's
    command = [bash, "--noprofile", "--norc", "-e", "-o", "pipefail", "-c", job.inputs.rerun]
    code = subprocess.call(command, env=environment, stdin=subprocess.DEVNULL)
    if code != 0:
        job.warnings.append(says.RERUN_FAILED(code=code))
        return False
    if not out.exists():
        job.warnings.append(says.RERUN_WROTE_NOTHING())
        return False
    return True
