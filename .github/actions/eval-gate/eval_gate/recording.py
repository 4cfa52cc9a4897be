"""Making a run, and storing it if it is fit to be a baseline. A bad one must not replace a good."""

import os
import time
from typing import Any

from eval_report import InputError, Where, peek, read_toml

from . import sentences as says
from .history import Totals
from .paths import copies, from_root, on_disk
from .ruling import Files, Ruling, ask_gate, files_on_disk
from .run_table import place_of, table_in
from .shell import run_evaluation
from .store import Recording, Store
from .task import Command, Task

MAX_ERROR_PERCENT = 10  # unless the rules have a limit of their own


class RefusedError(Exception):
    """The gate would not take the run as a baseline."""

    def __init__(self, ruling: Ruling) -> None:
        self.lines = ruling.lines


def check_name(task: Task, store: Store) -> None:
    """Refuse to mix the runs of two evaluations, as when neither [run] table has a `name`."""
    own = rules_from_root(task)
    other = own and store.last_rules()
    if other in ("", own):
        return
    table = table_in([str(store.checkout.folder / other)])  # none if the file has only moved
    if table and place_of(table) == (task.setup.name, task.setup.baseline_branch):
        raise InputError(says.NAME_IS_TAKEN(name=task.setup.name, other=other), Where(own))


def rules_from_root(task: Task) -> str:
    """The rules file, if its command makes the run."""
    if not task.setup.command_to_run:
        return ""
    return from_root(task.host.checkout().folder, os.path.realpath(on_disk(task.setup.rules)[0]))


def record_run(task: Task, store: Store, commit: str) -> list[Totals]:
    """Store a run under the commit that was evaluated, and return its branch's history."""
    setup = task.setup
    files = files_on_disk(setup)
    if command := setup.command_to_run:
        files = with_new_runs(task, command, files)
    ruling = ask_gate(task, against_itself(task, files))
    if ruling.verdict == "error":
        try_alone(task, files)  # against itself, each fault is said twice
        raise RefusedError(ruling)
    runs = ruling.report["runs"]
    check_health(runs["baseline"], files.rules)
    recording = Recording(
        paths=files.candidate,
        where=setup.candidate_where,
        repeats=files.repeats,
        rules=rules_from_root(task),
    )
    return store.add(recording, totals_of(commit, runs["candidate"]))


def with_new_runs(task: Task, command: Command, files: Files) -> Files:
    """Run the command as often as a baseline takes, but only once if its file is of no use."""
    checkout = task.host.checkout()
    head = checkout.head()
    total = command.baseline_runs
    paths = []
    for number in range(1, total + 1):
        paths.append(run_evaluation(task, command, says.RUN(n=number, total=total)))
        if checkout.head() != head:
            raise InputError(says.HEAD_MOVED())
        if number == 1:
            try_alone(task, files._replace(candidate=paths))
    return files._replace(candidate=paths, repeats=files.repeats or total > 1)


def try_alone(task: Task, files: Files) -> None:
    ruling = ask_gate(task, files.by_itself(files.repeats))
    if ruling.verdict == "error":
        raise RefusedError(ruling)


def against_itself(task: Task, files: Files) -> Files:
    """The run as its own baseline: the gate refuses now what it would refuse later."""
    return files._replace(
        baseline=copies(files.candidate, task.scratch.new_folder("baseline")),
        baseline_where=task.setup.baseline_where or task.setup.candidate_where,
    )


def check_health(counts: dict[str, Any], rules: list[str]) -> None:
    """Refuse a run that the gate would take, but that any later change could beat."""
    if counts["passed"] == 0:
        raise InputError(says.NOTHING_PASSED())
    if rules and peek(read_toml(rules[0]), "cases.max_error_rate") is not None:
        return  # the gate has applied it
    if 100 * counts["errors"] > MAX_ERROR_PERCENT * counts["results"]:
        too_many = says.TOO_MANY_ERRORS(
            errors=counts["errors"], results=counts["results"], limit=MAX_ERROR_PERCENT
        )
        raise InputError(too_many)


def totals_of(commit: str, counts: dict[str, Any]) -> Totals:
    return Totals(
        commit=commit,
        time=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        cases=counts["cases"],
        trials=counts["trials"],
        results=counts["results"],
        passed=counts["passed"],
        errors=counts["errors"],
        skips=counts["skips"],
    )
