"""What the base's own results say about a verdict, so that a change is not blamed for them."""

from eval_report import Phrase

from . import sentences as says
from .deciding import Decision
from .history import Track
from .ruling import Mark, Ruling
from .store import Stored
from .task import Task


def how_far_behind(task: Task, stored: Stored | None, *, has_failed: bool) -> list[Phrase]:
    """That the baseline is older than the base, and after a failure, how to get a newer one."""
    if stored is None or stored.behind == 0:
        return []
    sentence = says.ONE_BEHIND if stored.behind == 1 else says.BEHIND
    behind = sentence(n=stored.behind, branch=task.branch or stored.base_commit[:12])
    if not has_failed:
        return [says.SENTENCE(words=behind)]
    advice = task.host.advice.to_record
    if not stored.is_target_recorded:
        advice = says.TARGET_NOT_RECORDED(branch=task.branch)
    return [says.MAY_BE_THE_CAUSE(words=behind, advice=advice)]


def records(stored: Stored | None, ruling: Ruling) -> list[Phrase]:
    """How each blamed case did in the recordings up to the baseline's."""
    if stored is None:
        return []
    end, tracks = stored.history.end_at(stored.commit), stored.history.tracks
    cases = []
    for case_id in filter(tracks.__contains__, ruling.blamed):
        passed, trials = tracks[case_id].counts(end=end)
        if trials:
            cases.append(says.CASE_RECORD(id=case_id, passed=passed, trials=trials))
    return [says.RECORDS(branch=stored.branch, cases=cases)] if cases else []


def already_failing(task: Task, decision: Decision, ruling: Ruling) -> Phrase | None:
    """That the baseline fails every blamed case too, if it does, and since which commit."""
    comparison, stored = decision.rulings.comparison, decision.bar.stored
    blamed = set(ruling.blamed)
    if any(rule["rule"].startswith("scores.") for rule in ruling.broken):
        return None
    if not blamed or not blamed <= comparison.failed_before:
        return None
    if stored is None:
        return says.ALREADY_FAILS(branch=task.branch or says.BASELINE)
    history = stored.history
    end, since = history.end_at(stored.commit), stored.commit
    cases = [case for case in comparison.cases if case.id in blamed]
    if end and blamed <= history.tracks.keys():
        starts = [failing_since(case, history.tracks[case.id], end, comparison) for case in cases]
        since = history.commits[max(starts)]
    return says.ALREADY_FAILS_SINCE(branch=stored.branch, commit=since[:12])


def failing_since(case: Mark, track: Track, end: int, comparison: Ruling) -> int:
    """The first of the recordings before `end` from which a case has failed in each."""
    start = end - 1
    for index, passed, trials in reversed(track.graded()):
        if index >= end:
            continue
        if not case._replace(passed=passed, trials=trials).fails(comparison.min_share):
            break
        start = index
    return start


def drift_line(stored: Stored | None) -> list[Phrase]:
    """That the baseline's total stands below an earlier one, by the alarm's test."""
    end = stored.history.end_at(stored.commit) if stored else 0
    fall = stored.history.falls[end - 1] if stored and end else None
    if not (stored and fall):
        return []
    rates = {"before": fall.before, "after": fall.after}
    return [says.HAS_FALLEN(branch=stored.branch, commit=fall.commit[:12], **rates)]
