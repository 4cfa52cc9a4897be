"""eval-run: run a suite against a model, grade the answers, and write a run for the gate.

It never compares two runs: that is the gate's job. Read command.py first.

The words that its code uses:

    target   what answers: a server, a command or a recording. The judge is a target too.
    check    how an answer is held against the case's `expected`
    grader   the user's program behind `check = "command"`
    job      one trial of one case
    row      a job's result, as the run file holds it
    error    a case that could not be asked or graded, which is not the same as a wrong answer
"""
