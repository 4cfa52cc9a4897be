"""From graded results to a verdict. It reads no file, and writes no report."""
