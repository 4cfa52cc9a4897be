"""What every other part uses: the task, running git, and what a path means."""
