"""The config: which target answers, and how its answers are graded."""
