"""The GitHub action, which starts in step.py. No other folder knows of GitHub's events or API."""
