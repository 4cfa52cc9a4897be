"""Exit with 2 if the gate cannot start, since 0 and 1 are verdicts."""

import atexit
import os
import sys


def exit_without_verdict(cause: str) -> None:
    """Print the cause and exit with 2. Python would exit with 0 or 1, which look like verdicts."""
    try:
        print(f"error: eval-report cannot run (无法运行): {cause}", file=sys.stderr, flush=True)
    finally:
        os._exit(2)


# This runs before everything else, because an import can fail when memory is short, and because a
# copy of the script may be truncated at any line. `command` removes the exit hook once it starts.
if __name__ == "__main__" or sys.argv[0].endswith(("eval-report", "eval-report.exe")):
    sys.excepthook = lambda kind, error, _: exit_without_verdict(f"{kind.__name__} {error}")
if __name__ == "__main__":
    atexit.register(exit_without_verdict, "this copy is cut short (文件不完整)")
if sys.version_info < (3, 11):  # noqa: UP036 - the file gets copied to machines with any Python
    raise ImportError("it needs Python 3.11 or newer (需要 Python 3.11 或更高版本)")
