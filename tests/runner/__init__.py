"""Tests of the runner. Each file tests the module of its name in src/eval_run.

Most of them run the command in this process, on files in a scratch folder. test_examples.py and
test_manual.py test eval-fixtures and docs/runner.md.
"""

import support  # noqa: F401 - it puts src/ on the path, so it must come before any test's imports
