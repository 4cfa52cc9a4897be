"""Reading the team's repository: its origin, the base commit, and what has changed since."""
