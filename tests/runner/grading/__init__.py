"""Tests of src/eval_run/grading."""
