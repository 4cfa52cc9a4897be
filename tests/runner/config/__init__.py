"""Tests of src/eval_run/config."""
