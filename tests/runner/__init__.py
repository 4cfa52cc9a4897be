"""Tests of the runner, eval-fixtures/eval_run.py."""
