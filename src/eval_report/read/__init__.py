"""From files to graded results."""
