"""eval-report: a regression gate for LLM evaluations. It needs only the standard library.

    python eval_report.py old.csv new.csv

It pairs two graded runs case by case, applies rules agreed beforehand, and writes report.html,
report.json and report.md. It exits with 0 if every rule is met, with 1 if one is not, and
with 2 if there is no verdict. It trusts the grades that it is given, opens no socket and starts no
process. Of its Python names, only `main(argv)` is public.


The words that the code uses:

    suite      the cases that a run must cover. Without a suite file they are the candidate's,
               which must include every case of the baseline that the rules do not retire
    case       one question, known by its ID
    run        a result for every case: the baseline is the old run, the candidate the new one
    shard      one file of a run
    trial      one result of one case. A run may have several for each case
    slice      a named group of cases
    pair       one case with its trials in both runs
    pass flag  the field in which a file says whether a trial passed
    threshold  a score and its `pass_at`, which decide a trial where there is no pass flag
    new        a case that the baseline lacks (added), or that it ran in another form (edited)
    outage     a trial that errored or was skipped, and so says nothing about the model
    section    a part of the rules file, such as [overall]
    limit      a key of the rules file, such as max_drop
    finding    whether one limit holds for one scope: all cases, a slice or a score
    steady     a case that passed every baseline trial; one that passed only some is flaky
    rerun      a later run of some cases, after they failed or errored in the candidate
    attempt    a trial that the steady rule counts, from the candidate or from a rerun
    suspect    a steady case that failed, but not yet often enough to be called broken
    doubt      another plausible way to read the files, which might change the verdict
    notice     something that the user should know, which never changes the verdict
    brief      the opening lines of every output: why it is blocked, what to do, and key facts
    refuse     raise InputError, so that there is no verdict and the exit code is 2

To start quickly, a standard module that only some inputs need is imported where it is used.
"""

from collections.abc import Sequence
from importlib import import_module

import eval_report.exit_guard  # noqa: F401 - it must run before any other import can fail


def main(argv: Sequence[str] | None = None) -> int:
    """Run the gate on these arguments, and return its exit code."""
    from eval_report import command  # late, so that a program pays only for the parts it uses

    return command.main(argv)


def installed_command() -> None:
    """Run the gate as the command `eval-report`.

    A wheel holds the joined script too. Loading that one file in place of over a hundred saves a
    seventh of the time on 1,000 cases.
    """
    try:
        gate = import_module("eval_report.joined.eval_report")
    except ModuleNotFoundError:  # an editable install has only the modules
        gate = import_module("eval_report.command")
    gate.command()
