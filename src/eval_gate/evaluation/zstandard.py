"""Opening the Inspect logs that only a newer Python can unpack. The user's own stays as it is."""

import shutil
import subprocess
import sys
from pathlib import Path

from eval_gate.base.task import Host
from eval_report.base.errors import InputError
from eval_report.base.sentences import Text
from eval_report.read.files.archive import SYNTAX_IS_INVALID, Archive

PROBE = "import compression.zstd"
# It reads an archive from stdin, and writes the same members to stdout without compression.
REPACK = """
import io, sys, zipfile
sys.path.append(sys.argv[1])
from eval_report.read.files.archive import Archive
archive, plain = Archive(sys.stdin.buffer.read()), io.BytesIO()
with zipfile.ZipFile(plain, "w") as copy:
    for name in archive.members:
        copy.writestr(name, archive.read(name))
sys.stdout.buffer.write(plain.getvalue())
"""


def without_zstandard(host: Host, data: bytes) -> bytes:
    """Return a run's bytes in a form that this Python can unpack."""
    if sys.version_info >= (3, 14) or not uses_zstandard(data):
        return data
    environment = host.environment()
    python = newer_python(environment)
    if python is None:
        raise InputError(NO_NEWER_PYTHON(advice=host.advice.to_get_python))
    command = [python, "-I", "-B", "-c", REPACK, str(Path(__file__).parents[2])]
    done = subprocess.run(command, env=environment, input=data, capture_output=True)
    if done.returncode != 0:
        raise InputError(SYNTAX_IS_INVALID(syntax="zip", detail="Zstandard"))
    return done.stdout


NO_NEWER_PYTHON = Text(
    en="An Inspect log is packed with Zstandard, and there is no Python 3.14 here to open it.\n"
    "{advice} Or run Inspect with `--log-format json`.",
    zh="Inspect 日志使用了 Zstandard 压缩，而本机没有能打开它的 Python 3.14。\n"
    "{advice}也可以在运行 Inspect 时加上 `--log-format json`。",
)


def uses_zstandard(data: bytes) -> bool:
    if not data.startswith(b"PK"):
        return False
    try:
        members = Archive(data).members.values()
    except InputError:  # it is no archive, or a damaged one, which is for the gate to describe
        return False
    return any(member.compress_type == Archive.ZSTANDARD for member in members)


def newer_python(environment: dict[str, str]) -> str | None:
    """Find a Python that reads Zstandard, in a runner's tool cache or on the PATH."""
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
