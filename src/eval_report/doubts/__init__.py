"""Check before a PASS that no other plausible reading of the files would give another verdict.

A reader has to guess what some fields mean. A doubt is another meaning that the files allow, such
as that `status=timeout` marks an error. rows.py and scores.py gather the doubts, and refuse.py asks
the user about those that matter. A doubt that does not matter costs the user nothing, so the search
for them is broad.
"""
