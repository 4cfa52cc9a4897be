"""Grading an answer: by a built-in check, by the user's grader, or by a judge."""
