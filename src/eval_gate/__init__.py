"""eval-gate: run an evaluation, keep its baselines on a branch, and check a change against them.

It has two front ends, cli/ and github/. Each makes a Task, hands it to pipeline.py, and prints the
Statement that comes back. Read pipeline.py first.

Its own words, besides the gate's:

    task       one check or one recording
    host       where a task runs: a GitHub job, or any other checkout
    proposal   a change that is to be merged: a pull request, or a working tree
    base       the commit that a proposal would be merged into
    bar        the rules and the baseline that a proposal has to meet
    result     what one call of the gate made of some files
    decision   a verdict, weighed from several results
    recording  a run as the baseline branch keeps it
    mark       how one case did in one run
    track      one case's marks in a branch's history
    statement  a verdict in words, ready to be told
"""
