"""Tests of eval-gate that need no git. The rest are in tests/integration."""
