"""Report to GitHub Actions through a step's outputs, annotations and the job summary."""

import os
from collections.abc import Iterable
from contextlib import suppress

from eval_report.base.text import encode, log_line, shorten
from eval_report.report.markup import fit


def annotation(level: str, text: str) -> str:
    """Return the workflow command that shows this text as an error, a warning or a notice."""
    message = log_line(shorten(text, 2000)).replace("%", "%25")
    return f"::{level} title=eval-report::{message}"


SUMMARY_BYTES = (1 << 20) - 4_096  # GitHub drops a job summary of more than 1 MiB


def on_github() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def set_outputs(values: dict[str, str]) -> None:
    """Set a GitHub step's outputs, each of which is one line."""
    path = os.environ.get("GITHUB_OUTPUT")
    if path:
        with suppress(OSError), open(path, "ab") as stream:
            stream.write(encode("".join(f"{name}={value}\n" for name, value in values.items())))


def append_summary(blocks: Iterable[str]) -> None:
    """Append blocks of Markdown to the job summary, leaving out any that do not fit."""
    path = os.environ.get("GITHUB_STEP_SUMMARY")
    if path:
        with suppress(OSError), open(path, "ab") as stream:
            used = stream.tell()
            data = fit(blocks, SUMMARY_BYTES - used)
            if data:
                stream.write(b"\n\n" + data if used else data)
