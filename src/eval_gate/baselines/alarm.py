"""Finding what has changed by the newest recording, and raising an alarm for a decline.

A case, and the total, are each tested only against the recordings since their own last change.
So a decline alarms once, and a further one again. Errors are in no count, but a critical case
that only errors has an alarm of its own.
"""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from eval_gate.baselines.history import CaseCounts, CaseHistory, Fall, History, total
from eval_report.base.sentences import Phrase, Text
from eval_report.verdict.pairs import outcome_of
from eval_report.verdict.records import Outcome
from eval_report.verdict.statistics import paired_test, standard_score

CASE_ALPHA = 0.02  # shared by the cases that vary
CASE_WINDOW = 5  # a case's last one to five recordings are tested against its earlier ones
TOTAL_ALPHA = 0.01  # shared by the steps
STEPS_BACK = (1, 2, 4, 8, 16)  # the total is tested against the recordings this far back, or more
LEAST_DISTANCE = 2  # standard deviations; a total that moved less cannot reach its share of alpha
FLAKY_FLIPS = 4  # with one trial a recording, fewer may be a break, its fix and another break


class Decline(NamedTuple):
    """A case that got worse, at the recording with this index."""

    id: str
    start: int
    last_good: int  # the last recording before that which graded it
    outcome: Outcome


def raise_alarms(
    history: History, cases: list[CaseCounts], min_share: Fraction, *, has_alpha: bool
) -> list[Phrase]:
    """Note in the history what has changed, and return an alarm for each decline.

    `min_share` is the critical rule's, and `has_alpha` says whether the rules expect noise.
    """
    varying = {i: past for i, past in history.by_case.items() if varies(past)}
    last_total_alarm = history.since if history.declined else 0
    unexplained = unexplained_outcomes(history, varying)  # before the cases' changes are set aside
    is_noisy = any(map(is_flaky, varying.values())) or (has_alpha and flips_both_ways(varying))
    declines = follow_the_cases(history, varying, last_total_alarm, is_noisy=is_noisy)
    failing = follow_critical_cases(history, min_share, cases)
    total_alarms = follow_the_total(history, varying, unexplained)
    news = [
        decline
        for decline in declines
        if decline.start > last_total_alarm and decline.id not in failing
    ]
    critical = critical_alarms(history, failing) + ungraded_alarms(history, cases)
    return critical + case_alarms(history, news) + total_alarms


def varies(past: CaseHistory) -> bool:
    passed, trials = past.counts()
    return 0 < passed < trials


# --- Critical cases ---


def follow_critical_cases(
    history: History, min_share: Fraction, cases: list[CaseCounts]
) -> list[str]:
    """Return the critical cases that newly fail. One that fails every trial has declined."""
    by_case = history.by_case
    ids = [case.id for case in cases if case.critical and newly_fails(by_case[case.id], min_share)]
    for case_id in ids:
        past = by_case[case_id]
        if past.passed[-1] == 0 and past.state != "failing":
            note_change(history, past, len(history.commits) - 1, is_decline=True)
    return ids


def newly_fails(past: CaseHistory, min_share: Fraction) -> bool:
    """Whether a case breaks the critical rule now, and did not when it was last graded."""
    fails = [passed < min_share * trials for _, passed, trials in past.graded()]
    return bool(past.trials[-1]) and fails[-2:] in ([True], [False, True])


def critical_alarms(history: History, ids: list[str]) -> list[Phrase]:
    if not ids:
        return []
    by_case = history.by_case
    cases = [CASE_NOW(id=i, passed=by_case[i].passed[-1], n=by_case[i].trials[-1]) for i in ids]
    newest = len(history.commits) - 1
    last_good = min(last_graded(by_case[i], newest) for i in ids)
    return [CRITICAL_NEWLY_FAIL(when=when(history, last_good, newest), cases=cases)]


CRITICAL_NEWLY_FAIL = Text(
    en="Alarm: critical cases began to fail {when}: {cases}.",
    zh="告警：关键用例开始失败（{when}）：{cases}。",
)
CASE_NOW = Text(en="{id} ({passed}/{n})", zh="{id}（{passed}/{n}）")


def ungraded_alarms(history: History, cases: list[CaseCounts]) -> list[Phrase]:
    """Name the critical cases that newly have no graded trial. Every check would block on them."""
    ungraded = [case.id for case in cases if case.critical and not case.trials]
    ids = [case_id for case_id in ungraded if history.by_case[case_id].trials[-2:] != [0, 0]]
    return [CRITICAL_NEWLY_UNGRADED(commit=history.commits[-1][:12], ids=ids)] if ids else []


CRITICAL_NEWLY_UNGRADED = Text(
    en="Alarm: at {commit}, critical cases only errored or were skipped: {ids}.",
    zh="告警：在提交 {commit} 上，这些关键用例每次都出错或被跳过：{ids}。",
)


# --- Each case ---


def follow_the_cases(
    history: History, varying: dict[str, CaseHistory], last_total_alarm: int, *, is_noisy: bool
) -> list[Decline]:
    """Note each case's change, and return those for the worse.

    `last_total_alarm` is the recording at which the total last raised an alarm, or 0.
    """
    declines = []
    for case_id, past in varying.items():
        if not past.trials[-1]:
            continue
        alpha = CASE_ALPHA / len(varying)
        start = tested_change(past, alpha, last_total_alarm) if is_noisy else any_change(past)
        if start is None:
            continue
        outcome = outcome_of(*past.counts(past.since, start), *past.counts(start), False)
        note_change(history, past, start, is_decline=fell(outcome))
        if fell(outcome):
            declines.append(Decline(case_id, start, last_graded(past, start), outcome))
    return declines


def is_flaky(past: CaseHistory) -> bool:
    graded = past.graded()
    if any(0 < passed < trials for _, passed, trials in graded):
        return True
    flips = sum(bool(old[1]) != bool(new[1]) for old, new in pairwise(graded))
    return flips >= FLAKY_FLIPS


def flips_both_ways(varying: dict[str, CaseHistory]) -> bool:
    """Whether, in a recording of one trial, some case began to pass and another to fail.

    A real change can do that too, so it stands for noise only where the rules expect some.
    """
    flips = {
        (index, bool(now))
        for past in varying.values()
        for (_, before, _), (index, now, trials) in pairwise(past.graded())
        if trials == 1 and bool(before) != bool(now)
    }
    return any((index, not rose) in flips for index, rose in flips)


def last_graded(past: CaseHistory, end: int) -> int:
    """Return the last recording before `end` that graded the case, or -1."""
    return max((index for index, _, _ in past.graded() if index < end), default=-1)


def any_change(past: CaseHistory) -> int | None:
    """Return the newest recording, if the case did otherwise there than in the one before."""
    (_, before, _), (newest, now, _) = past.graded()[-2:]
    return newest if bool(before) != bool(now) else None


def tested_change(past: CaseHistory, alpha: float, last_total_alarm: int) -> int | None:
    """Return the recording at which the case most likely changed, if it has by more than noise.

    The total may show a fall before the single cases do. So that one fall raises one alarm, a case
    has changed after the total's alarm only if it differs from what it has done since that alarm.
    """
    # To take a case for mended too soon costs little, while a late word holds up its next alarm.
    alpha_of_rise = CASE_ALPHA if past.declined_at else alpha
    since_changed = past.counts(past.since)
    since_alarm = past.counts(last_total_alarm) if last_total_alarm > past.since else since_changed
    newest = len(past.trials) - 1
    passed = trials = 0
    found = []
    for start in range(newest, max(newest - CASE_WINDOW, past.since), -1):
        passed += past.passed[start] or 0
        trials += past.trials[start] or 0
        all_passed, all_trials = since_alarm if start > last_total_alarm else since_changed
        if trials == all_trials:
            continue
        outcome = outcome_of(all_passed - passed, all_trials - trials, passed, trials, False)
        is_fall = fell(outcome)
        chance = chance_of_change(outcome)
        if chance <= (alpha if is_fall else alpha_of_rise):
            found.append((chance, -start))
    return -min(found)[1] if found else None


def fell(outcome: Outcome) -> bool:
    return outcome.change == "regressed"


@cache
def chance_of_change(outcome: Outcome) -> float:
    """Return the one-sided p of one case's fall or rise, which is that of Fisher's exact test."""
    p_of_fall, p_of_rise = paired_test(Counter([outcome]))
    return float(p_of_fall if fell(outcome) else p_of_rise)


def note_change(history: History, past: CaseHistory, start: int, *, is_decline: bool) -> None:
    past.since = start
    past.declined_at = history.commits[start] if is_decline else None


def case_alarms(history: History, declines: list[Decline]) -> list[Phrase]:
    """Return one alarm for each recording at which some of these declines began."""
    alarms = []
    for start in sorted({decline.start for decline in declines}):
        began = [decline for decline in declines if decline.start == start]
        cases = [CASE_THEN_AND_NOW(id=decline.id, **vars(decline.outcome)) for decline in began]
        last_good = min(decline.last_good for decline in began)
        alarms.append(CASES_DECLINED(when=when(history, last_good, start), cases=cases))
    return alarms


CASES_DECLINED = Text(
    en="Alarm: cases declined {when}: {cases}.", zh="告警：用例退步（{when}）：{cases}。"
)
CASE_THEN_AND_NOW = Text(
    en="{id} ({before}/{baseline_trials} → {after}/{candidate_trials})",
    zh="{id}（{before}/{baseline_trials} → {after}/{candidate_trials}）",
)


def when(history: History, last_good: int, first_bad: int) -> Phrase:
    """Say between which commits a decline began. A `last_good` of -1 means never good."""
    before, commit = history.commits[last_good][:12], history.commits[first_bad][:12]
    if last_good < 0:
        return AT_COMMIT(commit=commit)
    if before == commit:
        return WITH_NO_NEW_COMMIT(commit=commit)
    return BETWEEN_COMMITS(before=before, commit=commit)


AT_COMMIT = Text(en="at or before {commit}", zh="提交 {commit} 或更早")
BETWEEN_COMMITS = Text(en="between {before} and {commit}", zh="{before} 到 {commit} 之间")
WITH_NO_NEW_COMMIT = Text(
    en="with no commit since {commit} (did the model change?)",
    zh="{commit} 之后没有新提交，可能是模型变了",
)


# --- The total ---


Steps = dict[int, dict[str, Outcome]]  # by the index at which the earlier recordings end, and by ID


def follow_the_total(
    history: History, varying: dict[str, CaseHistory], steps: Steps
) -> list[Phrase]:
    """Note where the total stands, and whether it has changed. A fall gives an alarm."""
    end = step_of_fall(steps)
    if standing := step_of_fall(outcomes_by_step(history, varying, {})) or end:
        history.falls[-1] = fall_since(history, 0, standing)
    alarms = []
    if end:
        fall = fall_since(history, history.since, end)
        alarm = TOTAL_DECLINED(
            before=fall.before,
            after=fall.after,
            when=when(history, end - 1, -1),
            ids=furthest_fallen(steps[end]),
        )
        alarms.append(alarm)
    # If the cases that have just changed are all of it, the others' recordings still hold.
    has_risen = not end and step_of_fall(steps, upside_down=True)
    if end or has_risen:
        rest = unexplained_outcomes(history, varying)
        if step_of_fall(rest, upside_down=bool(has_risen)):
            history.since, history.declined = len(history.commits) - 1, bool(end)
    return alarms


TOTAL_DECLINED = Text(
    en="Alarm: the pass rate fell from {before:percent}% to {after:percent}% {when}. "
    "These fell most: {ids:few}.",
    zh="告警：通过率从 {before:percent}% 降至 {after:percent}%（{when}）。降幅最大：{ids:few}。",
)


def unexplained_outcomes(history: History, varying: dict[str, CaseHistory]) -> Steps:
    """As `outcomes_by_step`, but only since each case's and the total's last change."""
    starts = {case_id: max(past.since, history.since) for case_id, past in varying.items()}
    return outcomes_by_step(history, varying, starts)


def outcomes_by_step(
    history: History, by_case: dict[str, CaseHistory], starts: dict[str, int]
) -> Steps:
    """Set each case's newest recording against its earlier ones, for each of STEPS_BACK.

    The earlier ones begin at the case's entry in `starts`, or else at the first.
    """
    count = len(history.commits)
    found: Steps = {count - step: {} for step in STEPS_BACK if step < count}
    for case_id, past in by_case.items():
        start, passed, trials = starts.get(case_id, 0), past.passed[-1] or 0, past.trials[-1]
        for end, outcomes in found.items():
            if trials and (earlier := total(past.trials[start:end])):
                outcomes[case_id] = outcome_of(
                    total(past.passed[start:end]), earlier, passed, trials, False
                )
    return found


def step_of_fall(steps: Steps, *, upside_down: bool = False) -> int:
    """Return the end of the recordings below which the newest stands most clearly, or else 0."""
    counted = {end: Counter(outcomes.values()) for end, outcomes in steps.items()}
    sign = 1 if upside_down else -1
    distances = {end: sign * standard_score(outcomes) for end, outcomes in counted.items()}
    for end in sorted(distances, key=lambda end: -distances[end]):
        if distances[end] < LEAST_DISTANCE:
            break
        p_of_fall, p_of_rise = paired_test(counted[end])
        if (p_of_rise if upside_down else p_of_fall) <= TOTAL_ALPHA / len(STEPS_BACK):
            return end
    return 0


def fall_since(history: History, start: int, end: int) -> Fall:
    """Return the pass rate in some earlier recordings and in the newest, of the cases in both."""
    before, after = [], []
    for past in history.by_case.values():
        passed, trials = past.counts(start, end)
        if trials and past.trials[-1]:
            before.append(passed / trials)
            after.append((past.passed[-1] or 0) / past.trials[-1])
    rates = [round(sum(shares) / len(shares), 4) for shares in (before, after)]
    return Fall(history.commits[end - 1], *rates)


def furthest_fallen(outcomes: dict[str, Outcome]) -> list[str]:
    fallen = [case_id for case_id, outcome in outcomes.items() if fell(outcome)]
    return sorted(fallen, key=lambda case_id: chance_of_change(outcomes[case_id]))
