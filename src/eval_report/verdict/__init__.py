"""Turn graded results into a verdict. Nothing here reads a file or writes a report."""
