"""eval-run: run a suite against a model, grade the answers, and write a run for the gate.

It never compares two runs: that is the gate's job. Read command.py first.

    command.py, options.py       the command and its flags
    selection.py, preflight.py   which cases to run, and whether they can be asked and graded
    csv_cells.py                 a CSV suite's cells, as the lists and objects that checks need
    config/, paths.py            reading the config, and a config to start from
    trials.py, workers.py        the work to be done, and the threads that do it
    calls/                       getting an answer from a server, a command or a recording
    grading/                     the built-in checks, the user's grader and the judge
    rows.py, journal.py          each trial's result, kept on disk so that a run can be resumed
    progress.py, scorecard.py    what people are shown during a run, and after it
    stored.py                    the hashes and texts in users' stored runs, which must never change

The words that the code uses:

    target   what answers: a server, a command or a recording. The judge is a target too
    check    how an answer is compared with the case's `expected`
    grader   the user's program behind `check = "command"`
    trial    one result of one case. Without `--trials`, a case has one
    row      a trial's result, as the run file holds it
    error    a trial that could not be asked or graded, which is not the same as a wrong answer
"""
