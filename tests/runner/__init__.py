"""Tests of the runner, src/eval_run."""
