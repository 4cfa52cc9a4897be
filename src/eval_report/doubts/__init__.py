"""Before a PASS: would another reading of the files give another verdict?"""
