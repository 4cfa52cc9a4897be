"""Tests of src/eval_gate against real git, laid out as the source is."""
