"""A history as people and programs read it: its cases in groups, as lines, and as JSON."""

import json
from collections.abc import Iterable

from eval_report import Text, log_line, say

from . import sentences as says
from .history import History, Track

LISTED_CASES = 50  # of each group
GROUPS = (says.NEWLY_FAILING, says.UNRELIABLE, says.ALWAYS_FAILING, says.PASSING_AGAIN)


def group_of(track: Track) -> Text:
    if track.trials[-1] is None:
        return says.NO_LONGER_RUN
    state = track.state
    if state == "flaky":
        return says.UNRELIABLE
    if state == "failing":
        return says.NEWLY_FAILING if track.declined_at else says.ALWAYS_FAILING
    passed, trials = track.counts()
    return says.PASSING_AGAIN if passed < trials else says.ALWAYS_PASSING


def grouped(history: History, ids: Iterable[str]) -> dict[Text, list[str]]:
    """These cases by their group. In each, the latest decline is first, and then the worst."""

    def place(case_id: str) -> tuple[int, float]:
        track = history.tracks[case_id]
        passed, trials = track.counts(track.since)
        return -track.since - 1 if track.declined_at else 0, passed / (trials or 1)

    groups: dict[Text, list[str]] = {group: [] for group in GROUPS}
    for case_id in ids:
        groups.setdefault(group_of(history.tracks[case_id]), []).append(case_id)
    return {group: sorted(members, key=place) for group, members in groups.items() if members}


def history_lines(history: History, ids: list[str], branch: str, lang: str) -> list[str]:
    """The cases with these IDs; or with none, all those that do not pass."""
    commits = history.commits
    opening = says.RECORDINGS(
        branch=branch, n=len(commits), first=commits[0][:12], last=commits[-1][:12]
    )
    lines = [say(opening, lang), say(says.KEY_TO_MARKS, lang), ""]
    for group, members in grouped(history, ids or history.tracks).items():
        lines.append(say(says.GROUP_OF(group=group, n=len(members)), lang))
        if ids or group in GROUPS[:3]:
            shown = members if ids else members[:LISTED_CASES]
            lines += [case_line(history, case_id, lang) for case_id in shown]
            if len(members) > len(shown):
                lines.append(f"  {say(says.MORE_WITH_JSON(n=len(members) - len(shown)), lang)}")
    return list(map(log_line, lines))


def case_line(history: History, case_id: str, lang: str) -> str:
    """The marks lead, so that they stand in columns and the ID starts no line."""
    track = history.tracks[case_id]
    passed, trials = track.counts(track.since)
    first = next(index for index, own in enumerate(track.trials) if own is not None)
    commit = track.declined_at or history.commits[max(track.since, first)]
    sentence = says.SINCE_ITS_DECLINE if track.declined_at else says.SINCE_COMMIT
    record = sentence(id=case_id, passed=passed, trials=trials, commit=commit[:12])
    return f"  {''.join(map(sign_of, track.passed, track.trials))}  {say(record, lang)}"


def sign_of(passed: int | None, trials: int | None) -> str:
    if not trials:
        return "·"
    if passed == trials:
        return "✓"
    return "~" if passed else "✗"


def history_json(history: History, ids: list[str]) -> str:
    tracks = {case_id: history.tracks[case_id] for case_id in ids or history.tracks}
    cases = {
        case_id: {
            "passed": track.passed,
            "trials": track.trials,
            "state": track.state,
            "declined_at": track.declined_at,
        }
        for case_id, track in tracks.items()
    }
    return json.dumps({"commits": history.commits, "cases": cases})
