"""Starting a user's command, and ending it with all that it started. The runner uses this too."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary

if sys.platform == "win32":
    from eval_gate.base.windows_job import CREATE_SUSPENDED, WindowsJob

    JOBS: WeakKeyDictionary[subprocess.Popen[bytes], WindowsJob] = WeakKeyDictionary()


def start_process(
    argv: Sequence[str], folder: Path, environment: Mapping[str, str], *, stdin: int, stderr: int
) -> subprocess.Popen[bytes]:
    """Start a command whose stdout is a pipe, in a group that holds all that it starts."""
    flags = 0
    if sys.platform == "win32":
        flags = CREATE_SUSPENDED
    process = subprocess.Popen(
        argv,
        cwd=folder,
        # Into a pipe, Python would write only when it ends, and in the locale's encoding.
        env={"PYTHONUNBUFFERED": "1", **environment, "PYTHONIOENCODING": "utf-8"},
        stdin=stdin,
        stdout=subprocess.PIPE,
        stderr=stderr,
        start_new_session=True,
        creationflags=flags,
    )
    if sys.platform == "win32":
        JOBS[process] = WindowsJob(process.pid)
    return process


def end_process(process: subprocess.Popen[bytes], *, by_force: bool = True) -> None:
    """End a command and whatever it started. Windows can only do that by force."""
    with suppress(OSError):  # nothing is left of it
        if sys.platform == "win32":
            JOBS[process].end()
            process.kill()  # in case Windows refused to put it in the job
        else:
            os.killpg(process.pid, signal.SIGKILL if by_force else signal.SIGTERM)
