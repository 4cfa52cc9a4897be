"""The outside: flags, the console, GitHub Actions and the folder of reports."""
