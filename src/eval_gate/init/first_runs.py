"""The two runs that the rules are drafted from. They are kept while a question is open."""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path

from eval_gate.base.git import hide_from_git
from eval_gate.base.task import Command, Task
from eval_gate.evaluation.shell import print_progress
from eval_gate.evaluation.whole_run import run_whole
from eval_report.base.hashing import digest
from eval_report.base.job import Job
from eval_report.base.sentences import Text

RUNS = 2  # the fewest that show which fields vary from run to run
KEPT = Path("eval-output", "init")
INDEX = KEPT / "index.json"


def first_runs(task: Task, command: Command, job: Job) -> list[str]:
    """Return the paths of the two runs. Reuse the kept ones if the user is answering a question.

    That is so when only the flags for reading have changed. With the very same flags, run again,
    since the user may have mended a key or a server.
    """
    kept = {}
    with suppress(OSError, ValueError):
        kept = json.loads(INDEX.read_bytes())
    paths: list[str] = kept.get("paths", [])
    is_an_answer = kept.get("flags") != flags_digest(job) and all(map(os.path.isfile, paths))
    if is_an_answer and kept.get("evaluation") == evaluation_digest(task, command):
        print_progress(task, USING_KEPT_RUNS(folder=str(KEPT)))
    else:
        forget_runs()
        paths = []
        for number in range(1, RUNS + 1):
            paths += keep(run_whole(task, command, job, number, RUNS), KEPT / f"run-{number}")
    evaluation = evaluation_digest(task, command)
    index = {"evaluation": evaluation, "flags": flags_digest(job), "paths": paths}
    INDEX.write_text(json.dumps(index), "ascii")
    return paths


USING_KEPT_RUNS = Text(
    en="Using the runs that were kept in {folder}.", zh="使用保存在 {folder} 的运行结果。"
)


def keep(paths: list[str], folder: Path) -> list[str]:
    """Copy one run's files into a folder that git ignores, and return the copies."""
    folder.mkdir(parents=True)
    hide_from_git(KEPT)
    home = os.path.commonpath([os.path.dirname(path) for path in paths])
    copies = [folder / os.path.relpath(path, home) for path in paths]
    for path, copy in zip(paths, copies, strict=True):
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    return list(map(str, copies))


def forget_runs() -> None:
    shutil.rmtree(KEPT, ignore_errors=True)
    with suppress(OSError):  # it holds other reports
        KEPT.parent.rmdir()


def flags_digest(job: Job) -> str:
    return digest(job.fields, job.scorer, job.pass_at, job.suite)


def evaluation_digest(task: Task, command: Command) -> str:
    """Digest the command, and the size and date of each file that git does not ignore."""
    listed = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    files = []
    for name in task.host.checkout().items(*listed):
        with suppress(OSError):  # it was deleted
            status = os.stat(name)
            files.append([name, status.st_size, status.st_mtime_ns])
    return digest(command.text, command.output, sorted(files))
