"""Checking a change: which rules and baseline it must meet, and the verdict."""
