"""A history as people and programs read it: its cases in groups, as lines, and as JSON."""

import json
from collections.abc import Iterable

from eval_gate.baselines.history import CaseHistory, History
from eval_report.base.sentences import Text, say
from eval_report.base.text import log_line

LISTED_CASES = 50  # of each group

NEWLY_FAILING = Text(en="Newly failing", zh="最近开始失败")
FLAKY = Text(en="Flaky", zh="不稳定")
ALWAYS_FAILING = Text(en="Always failing", zh="一直失败")
PASSING_AGAIN = Text(en="Passing now", zh="现已通过")

GROUPS = (NEWLY_FAILING, FLAKY, ALWAYS_FAILING, PASSING_AGAIN)


def group_of(past: CaseHistory) -> Text:
    if past.trials[-1] is None:
        return NO_LONGER_RUN
    state = past.state
    if state == "flaky":
        return FLAKY
    if state == "failing":
        return NEWLY_FAILING if past.declined_at else ALWAYS_FAILING
    passed, trials = past.counts()
    return PASSING_AGAIN if passed < trials else ALWAYS_PASSING


ALWAYS_PASSING = Text(en="Always passing", zh="一直通过")
NO_LONGER_RUN = Text(en="No longer run", zh="已不再运行")


def grouped(history: History, ids: Iterable[str]) -> dict[Text, list[str]]:
    """Sort these cases into groups. In each, the latest decline is first, and then the worst."""

    def place(case_id: str) -> tuple[int, float]:
        past = history.by_case[case_id]
        passed, trials = past.counts(past.since)
        return -past.since - 1 if past.declined_at else 0, passed / (trials or 1)

    groups: dict[Text, list[str]] = {group: [] for group in GROUPS}
    for case_id in ids:
        groups.setdefault(group_of(history.by_case[case_id]), []).append(case_id)
    return {group: sorted(members, key=place) for group, members in groups.items() if members}


def history_lines(history: History, ids: list[str], branch: str, lang: str) -> list[str]:
    """List the cases with these IDs or, given none, all those that do not pass."""
    commits = history.commits
    opening = RECORDINGS(
        branch=branch, n=len(commits), first=commits[0][:12], last=commits[-1][:12]
    )
    lines = [say(opening, lang), say(KEY_TO_MARKS, lang), ""]
    for group, members in grouped(history, ids or history.by_case).items():
        lines.append(say(GROUP_OF(group=group, n=len(members)), lang))
        if ids or group in GROUPS[:3]:
            shown = members if ids else members[:LISTED_CASES]
            lines += [case_line(history, case_id, lang) for case_id in shown]
            if len(members) > len(shown):
                lines.append(f"  {say(MORE_WITH_JSON(n=len(members) - len(shown)), lang)}")
    return list(map(log_line, lines))


RECORDINGS = Text(
    en="Recordings of {branch}: {n}, from {first} to {last}.",
    zh="{branch} 分支共 {n} 次记录，从 {first} 到 {last}。",
)
KEY_TO_MARKS = Text(
    en="✓ all trials passed   ~ some   ✗ none   · not graded",
    zh="✓ 全部通过   ~ 部分通过   ✗ 全部失败   · 没有结果",
)
GROUP_OF = Text(en="{group} ({n})", zh="{group}（{n} 个）")
MORE_WITH_JSON = Text(
    en="and {n} more, which `eval-gate history --json` lists",
    zh="另有 {n} 个，可用 `eval-gate history --json` 查看",
)


def case_line(history: History, case_id: str, lang: str) -> str:
    """Write one case. Its signs come first, so that they line up and no line starts with an ID."""
    past = history.by_case[case_id]
    start = history.start_of(past, len(history.commits))
    passed, trials = past.counts(start)
    first = next(index for index, count in enumerate(past.trials) if count is not None)
    declined_at = past.declined_at if start == past.since else None
    commit = declined_at or history.commits[max(start, first)]
    sentence = SINCE_ITS_DECLINE if declined_at else SINCE_COMMIT
    record = sentence(id=case_id, passed=passed, trials=trials, commit=commit[:12])
    return f"  {''.join(map(sign_of, past.passed, past.trials))}  {say(record, lang)}"


SINCE_COMMIT = Text(
    en="{id}: passed {passed} of {trials} trials since {commit}",
    zh="{id}：自 {commit} 起运行 {trials} 次，通过 {passed} 次",
)
SINCE_ITS_DECLINE = Text(
    en="{id}: passed {passed} of {trials} trials since it declined at {commit}",
    zh="{id}：自 {commit} 退步以来运行 {trials} 次，通过 {passed} 次",
)


def sign_of(passed: int | None, trials: int | None) -> str:
    if not trials:
        return "·"
    if passed == trials:
        return "✓"
    return "~" if passed else "✗"


def history_json(history: History, ids: list[str]) -> str:
    by_case = {case_id: history.by_case[case_id] for case_id in ids or history.by_case}
    cases = {
        case_id: {
            "passed": past.passed,
            "trials": past.trials,
            "state": past.state,
            "declined_at": past.declined_at,
        }
        for case_id, past in by_case.items()
    }
    return json.dumps({"commits": history.commits, "cases": cases})
