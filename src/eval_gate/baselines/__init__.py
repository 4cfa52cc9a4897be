"""The baseline branch: recording a run, the history of each case, and alarms."""
