"""eval-gate: run an evaluation, keep its baselines on a branch, and check a change against them.

It has two front ends, cli/ and github/. Each makes a Task, hands it to pipeline.py, and prints the
Summary that comes back. Read pipeline.py first.

The words that its code uses, besides the gate's:

    task       one check or one recording
    host       where a task runs: a GitHub job, or any other checkout
    change     what is to be merged: a pull request, or a working tree
    base       the commit that a change would be merged into
    recording  a run as the baseline branch keeps it
    stand-in   a result that takes the place of an error or a skip in a recording
    history    each case's passes in a branch's last recordings
    label      the mark on a pull request, or `--accept`, that accepts a loss on purpose
"""
