"""eval-report: a regression gate for LLM evaluations. It needs only the standard library.

    python eval_report.py old.csv new.csv

It pairs two graded runs case by case, applies rules agreed beforehand, and writes report.html,
report.json and report.md. It exits with 0 if every rule is met, with 1 if one is not, and
with 2 if there is no verdict. It trusts the grades that it is given, opens no socket and starts no
process. Of its Python names, only `main(argv)` is public.


The main words, of those in docs/glossary.md:

    case       one question, known by its ID. The suite is the list of them
    trial      one result of one case
    run        the trials of the whole suite: the baseline is the old run, the candidate the new one
    slice      a named group of cases

The words that only the code uses:

    pair       one case with its trials in both runs
    threshold  a score and its `pass_at`, which decide a trial where there is no pass field
    new        a case that the baseline lacks (added), or that it ran in another form (edited)
    section    a part of the rules file, such as [overall]
    limit      a key of the rules file, such as max_drop
    finding    whether one limit is met for one scope: all cases, a slice or a score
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
