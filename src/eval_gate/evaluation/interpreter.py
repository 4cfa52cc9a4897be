"""A newer Python for the Inspect logs that need one. The user's own Python is left as it is."""

import json
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

ZSTANDARD = 93  # its number among a zip file's methods; Python reads it from 3.14 on
PROBE = "import compression.zstd"
CALL = """
import importlib, json, sys
folders, module, name, arguments = json.load(sys.stdin)
sys.path += folders
json.dump(getattr(importlib.import_module(module), name)(*arguments), sys.stdout)
"""


def needs_newer_python(paths: list[str]) -> bool:
    """Whether one of these files is an archive that this Python cannot unpack."""
    return sys.version_info < (3, 14) and any(map(uses_zstandard, paths))


def uses_zstandard(path: str) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return any(member.compress_type == ZSTANDARD for member in archive.infolist())
    except Exception:  # no archive, or a damaged one, which is for the gate to describe
        return False


def newer_python(environment: dict[str, str]) -> str | None:
    """A Python that reads Zstandard, from a runner's tool cache or from the PATH."""
    found: list[str | Path | None] = []
    if cache := environment.get("RUNNER_TOOL_CACHE"):
        for program in ("bin/python", "python.exe"):
            found += sorted(Path(cache).glob(f"Python/3.*/*/{program}"), reverse=True)
    found += [shutil.which(name) for name in ("python3.14", "python3.15")]
    for python in found:
        if python and reads_zstandard(str(python), environment):
            return str(python)
    return None


def reads_zstandard(python: str, environment: dict[str, str]) -> bool:
    command = [python, "-I", "-c", PROBE]
    try:
        subprocess.run(command, env=environment, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return False
    return True


def call_under(
    python: str, environment: dict[str, str], function: Callable[..., Any], *arguments: Any
) -> Any:
    """Call one of our functions under another Python. What goes in and out must be JSON."""
    folders = [str(Path(__file__).parents[2])]
    request = json.dumps([folders, function.__module__, function.__name__, arguments])
    command = [python, "-I", "-B", "-c", CALL]
    return json.loads(subprocess.check_output(command, env=environment, input=request.encode()))
