"""The verdict on a run that is not recorded. `verdict_of` holds every way for it to pass."""

from typing import NamedTuple

import sentences as says
from api import ApiError, call, repository_path
from bar import Bar, find_bar
from comparison import Result, compare, refusal
from job import Job, labels_of
from rerun import confirm_suspects

from eval_report import peek


class Judgement(NamedTuple):
    verdict: str  # pass, blocked, error or accepted
    bar: Bar
    labelled: bool
    was_rerun: bool
    comparison: Result  # with the bar
    once_merged: Result | None  # a pull request under its own files, as the next one will meet them
    preview: Result | None  # the comparison under its own files, if it changes the bar


def verdict_of(comparison: Result, once_merged: Result | None, labelled: bool) -> str:
    """Weigh a pull request's two results. Any other run has only its comparison."""
    if once_merged is None:
        return comparison.verdict
    if once_merged.verdict == "error":
        return "error"
    if comparison.verdict == "error" and not labelled:
        return "error"
    if broken_without_baseline(once_merged):
        return "blocked"
    if labelled:
        return "accepted"
    return comparison.verdict


def broken_without_baseline(result: Result) -> list[str]:
    """The broken rules that no newer baseline could mend, and that would block the next change."""
    rules = peek(result.report, "gate.rules") or []
    broken = [rule for rule in rules if not rule["passed"] and not rule["needs_baseline"]]
    return list(dict.fromkeys(rule["rule"] for rule in broken))


def judge(job: Job) -> Judgement:
    bar = find_bar(job)
    labelled = has_accept_label(job)
    comparison = compare_with_bar(job, bar)
    once_merged = look_ahead(job, bar, comparison)
    preview = preview_of(job, bar, once_merged)
    # Reruns cost money, so they are made only where they could turn the verdict into a pass.
    could_pass = verdict_of(comparison._replace(verdict="pass"), once_merged, labelled) == "pass"
    files = bar.files
    if job.inputs.rerun and comparison.suspects and could_pass:
        files, comparison = confirm_suspects(job, files, comparison)
    if files.reruns and preview and preview.suspects:
        preview = compare(job, bar.own._replace(candidate=files.candidate, reruns=files.reruns))
    return Judgement(
        verdict=verdict_of(comparison, once_merged, labelled),
        bar=bar,
        labelled=labelled,
        was_rerun=bool(files.reruns),
        comparison=comparison,
        once_merged=once_merged,
        preview=preview,
    )


def compare_with_bar(job: Job, bar: Bar) -> Result:
    if bar.problem:
        return refusal(job, bar.problem)
    return compare(job, bar.files)


def look_ahead(job: Job, bar: Bar, comparison: Result) -> Result | None:
    """Try a pull request's run on the files that merging it would leave for the next one."""
    if job.event.pull_request is None:
        return None
    if job.inputs.baseline_branch:
        # The next baseline will be a run of this very change, so none of its cases will be new.
        return compare(job, bar.own._replace(alone=True, baseline=[], repeats=job.inputs.repeats))
    if bar.own == bar.files and not bar.problem:
        return comparison
    return compare(job, bar.own)


def preview_of(job: Job, bar: Bar, once_merged: Result | None) -> Result | None:
    """The comparison under the pull request's own rules and baseline, if it changes them."""
    if bar.problem or not bar.is_changed:
        return None
    if job.inputs.baseline_branch:
        return compare(job, bar.own)
    return once_merged


def has_accept_label(job: Job) -> bool:
    """Whether the pull request has the label. If that cannot be learnt, it has not."""
    label = job.inputs.accept_label
    request = job.event.pull_request
    if not label or request is None:
        return False
    labels = request.labels
    if request.queued:
        try:
            labels = queued_labels(request.number)
        except ApiError as error:
            job.warnings.append(says.LABELS_UNREAD(label=label, cause=error.cause))
    # GitHub takes two labels that differ only in case for one.
    return label.casefold() in [name.casefold() for name in labels]


def queued_labels(number: int | None) -> list[str]:
    if number is None:
        raise ApiError(says.QUEUE_HAS_NO_NUMBER())
    return labels_of(call("GET", repository_path(f"pulls/{number}")).body)
