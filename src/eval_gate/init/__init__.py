"""`eval-gate init`: from a team's own evaluation to the files of a required check."""
