"""Deal with the outside: flags, the console, GitHub Actions and the folder of reports."""
