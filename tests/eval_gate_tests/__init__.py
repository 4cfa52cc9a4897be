"""Tests of src/eval_gate that need no git. The others are in tests/integration/with_git."""

import support  # noqa: F401 - it puts src on the path
