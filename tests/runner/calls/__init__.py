"""Tests of src/eval_run/calls."""
