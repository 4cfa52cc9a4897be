#!/usr/bin/env python3
"""The command `eval-run`, for a clone in which nothing is installed."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "src"))

if __name__ == "__main__":
    from eval_run.command import run_as_program

    run_as_program()
