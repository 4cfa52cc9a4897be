"""Copying a run's files into one folder, where a person or a tool will look for them."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from eval_gate.base.paths import copy_numbered


def copy_run(paths: Sequence[str], folder: Path) -> None:
    """Copy the files under their own names, in numbered folders if two of them share a name."""
    if len({Path(path).name for path in paths}) < len(paths):
        copy_numbered(list(paths), folder)
        return
    for path in paths:
        folder.mkdir(exist_ok=True)
        shutil.copy(path, folder)
