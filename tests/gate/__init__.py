"""Tests of the gate, eval_report.py."""
