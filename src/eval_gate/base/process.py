"""Starting a user's command, and ending it with all that it started. The runner uses this too."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path


def start_process(
    argv: Sequence[str], folder: Path, environment: Mapping[str, str], *, stdin: int, stderr: int
) -> subprocess.Popen[bytes]:
    """Start a command whose stdout is a pipe."""
    return subprocess.Popen(
        argv,
        cwd=folder,
        # Into a pipe, Python would write in the locale's encoding, and only when it ends.
        env={"PYTHONIOENCODING": "utf-8", "PYTHONUNBUFFERED": "1", **environment},
        stdin=stdin,
        stdout=subprocess.PIPE,
        stderr=stderr,
        start_new_session=True,  # so that all that it starts can be ended with it
    )


def end_process(process: subprocess.Popen[bytes], *, by_force: bool = True) -> None:
    """End a command, and on Unix whatever it started."""
    with suppress(OSError):  # nothing is left of it
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL if by_force else signal.SIGTERM)
