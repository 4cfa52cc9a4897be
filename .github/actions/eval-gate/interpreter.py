"""A newer Python for the Inspect logs that need one. The job's own Python is left as it is."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from job import environment_without_token

ZSTANDARD = 93  # its number among a zip file's methods; Python reads it from 3.14 on
PROBE = "import compression.zstd"


def needs_newer_python(paths: list[str]) -> bool:
    """Whether one of these files is an archive that this Python cannot unpack."""
    return sys.version_info < (3, 14) and any(map(uses_zstandard, paths))


def uses_zstandard(path: str) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return any(member.compress_type == ZSTANDARD for member in archive.infolist())
    except Exception:  # no archive, or a damaged one, which is for the gate to describe
        return False


def newer_python() -> str | None:
    """A Python that reads Zstandard, from the runner's tool cache or from the PATH."""
    found: list[str | Path | None] = []
    if cache := os.environ.get("RUNNER_TOOL_CACHE"):
        for program in ("bin/python", "python.exe"):
            found += sorted(Path(cache).glob(f"Python/3.*/*/{program}"), reverse=True)
    found += [shutil.which(name) for name in ("python3.14", "python3.15")]
    for python in found:
        if python and reads_zstandard(str(python)):
            return str(python)
    return None


def reads_zstandard(python: str) -> bool:
    command = [python, "-I", "-c", PROBE]
    try:
        subprocess.run(command, env=environment_without_token(), capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return False
    return True


def start_over(python: str) -> None:
    """Run the whole step again under another Python, and end with it."""
    script = Path(__file__).with_name("run_gate.py")
    sys.exit(subprocess.call([python, "-I", "-B", script]))
