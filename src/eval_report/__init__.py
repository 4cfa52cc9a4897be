"""eval-report: a regression gate for LLM evaluations. It needs only the standard library.

    python eval_report.py old.csv new.csv

It pairs two graded runs case by case, applies rules agreed beforehand, and writes report.html,
report.json and report.md. It exits with 0 if every rule holds, with 1 if a rule is broken, and
with 2 if there is no verdict. It trusts the grades that it is given, opens no socket and starts no
process. Of its Python names, only `main(argv)` is public.


The words that the code uses:

    suite      the cases that a run must cover. Without a suite file they are the candidate's,
               which must include every case of the baseline that the rules do not retire
    case       one question, known by its ID
    run        a result for every case: the baseline is the old run, the candidate the new one
    shard      one file of a run
    trial      one of a case's repeats in a run, whose record is a result
    slice      a named group of cases
    pair       one case with its trials in both runs
    pass flag  a file's own word on whether a trial passed
    threshold  a score and its `pass_at`, which decide a trial where there is no pass flag
    new        a case that the baseline lacks (added), or that it ran in another form (edited)
    outage     a trial that errored or was skipped, and so says nothing about the model
    limit      a key of the rules file, such as max_drop
    finding    whether one limit holds for one scope: all cases, a slice or a score
    steady     a case that passed every baseline trial; one that passed only some is flaky
    attempt    a candidate's trial of a steady case, or a rerun's
    doubt      a meaning that the files allow, other than the one that a reader took
    notice     something that the reader should know, which never changes the verdict
    refuse     raise InputError, so that there is no verdict and the exit code is 2

To start quickly, a standard module that only some inputs need is imported where it is used.
"""

import eval_report.exit_guard  # noqa: F401 - it must run before any other import can fail
from eval_report.command import main

__all__ = ["main"]
