"""Whether a run is stored as a baseline. A bad run must not replace a good one."""

import re
import time
from fnmatch import fnmatchcase
from typing import Any

import sentences as says
from checkout import checkout_under_test, evaluated_commit
from comparison import Files, Result, compare, files_on_disk
from git import GitError
from history import Totals
from job import Job
from paths import copies
from publish import Outcome
from store import Run, Store
from summary import describe_not_recorded, describe_recorded

from eval_report import InputError, error_lines, peek, read_toml

RECORDED_EVENTS = ("push", "schedule", "workflow_dispatch", "repository_dispatch")
MAX_ERROR_PERCENT = 10  # unless the rules have a limit of their own


def is_recorded(job: Job) -> bool:
    """Whether this run is one to store, and not one to judge."""
    event = job.event
    if not job.inputs.baseline_branch or event.name not in RECORDED_EVENTS or not event.branch:
        return False
    if patterns := job.inputs.record_branches:
        return any(fnmatchcase(event.branch, pattern) for pattern in patterns)
    return event.branch == default_branch(job)


def default_branch(job: Job) -> str:
    """The repository's default branch, which not every event names."""
    if job.event.default_branch:
        return job.event.default_branch
    if job.event.name == "schedule":  # a schedule runs nowhere else
        return job.event.branch
    try:
        listed = checkout_under_test(job).text("ls-remote", "--symref", "origin", "HEAD")
    except GitError as error:
        raise unreachable(job, error) from None
    if found := re.match(r"ref: refs/heads/(\S+)", listed):
        return found[1]
    return ""


def record(job: Job) -> Outcome:
    """Store the run if it is fit to be a baseline."""
    files = against_itself(job)
    result = compare(job, files)
    if result.verdict == "error":
        return describe_not_recorded(job, without_echo(job, files, result).lines)
    runs = result.report["runs"]
    run = Run(paths=files.candidate, where=job.inputs.candidate_where, repeats=files.repeats)
    try:
        check_health(runs["baseline"], files.rules)
        history = store_run(job, run, runs["candidate"])
    except InputError as error:
        return describe_not_recorded(job, error_lines(error, job.lang))
    return describe_recorded(job, history)


def against_itself(job: Job) -> Files:
    """The run as its own baseline: the gate refuses now what it would refuse later."""
    files = files_on_disk(job.inputs)
    return files._replace(
        baseline=copies(files.candidate, job.new_folder("baseline")),
        baseline_where=job.inputs.baseline_where or job.inputs.candidate_where,
    )


def without_echo(job: Job, files: Files, refusal: Result) -> Result:
    """The refusal of the run alone, if there is one. Against itself, each fault is said twice."""
    alone = compare(job, files._replace(alone=True, baseline=[]))
    if alone.verdict == "error":
        return alone
    return refusal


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


def store_run(job: Job, run: Run, counts: dict[str, Any]) -> list[Totals]:
    """Store a run under the commit that was evaluated, and return its branch's history."""
    try:
        store = Store(job)
        totals = Totals(
            commit=evaluated_commit(job, store.checkout),
            time=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            cases=counts["cases"],
            trials=counts["trials"],
            results=counts["results"],
            passed=counts["passed"],
            errors=counts["errors"],
            skips=counts["skips"],
        )
        return store.add(run, totals)
    except GitError as error:
        raise unreachable(job, error) from None


def unreachable(job: Job, error: GitError) -> InputError:
    return InputError(says.BRANCH_UNREACHABLE(branch=job.inputs.baseline_branch, cause=str(error)))
