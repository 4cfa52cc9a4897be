"""Running the team's evaluation, and asking the gate about its results."""
