"""Reading a team's own CSV or JSON, which has a row for each case."""
