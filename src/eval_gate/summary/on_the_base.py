"""What the base's own results say about a verdict, so that a change is not blamed for them."""

from fractions import Fraction

from eval_gate.base.task import Task
from eval_gate.baselines.history import CaseCounts, CaseHistory, count_case
from eval_gate.baselines.store import Stored
from eval_gate.check.deciding import Decision
from eval_gate.evaluation.gate_call import GateResult
from eval_report.base.results import ROLE_NAMES
from eval_report.base.sentences import A_FEW, A_LONG_LIST, Phrase, Text
from eval_report.report.brief import Fact


def how_far_behind(task: Task, stored: Stored | None, *, has_failed: bool) -> list[Phrase]:
    """Say if the baseline is older than the base, and after a failure, how to get a newer one."""
    if stored is None or stored.behind == 0:
        return []
    sentence = ONE_BEHIND if stored.behind == 1 else BEHIND
    behind = sentence(n=stored.behind, branch=task.branch or stored.base_commit[:12])
    if not has_failed:
        return [SENTENCE(words=behind)]
    advice = task.host.advice.to_record
    if not stored.is_target_recorded:
        advice = TARGET_NOT_RECORDED(branch=task.branch)
    return [MAY_BE_THE_CAUSE(words=behind, advice=advice)]


BEHIND = Text(
    en="The baseline is {n} commits behind {branch}", zh="基线比 {branch} 落后 {n} 个提交"
)
ONE_BEHIND = Text(en="The baseline is {n} commit behind {branch}", zh=BEHIND.zh)
SENTENCE = Text(en="{words}.", zh="{words}。")
MAY_BE_THE_CAUSE = Text(
    en="{words}, which may be the cause. {advice}", zh="{words}，失败可能由此引起。{advice}"
)
TARGET_NOT_RECORDED = Text(
    en="The target {branch} is not recorded. In a stack of changes, merge the lower one first.",
    zh="目标分支 {branch} 不在记录范围内。如果是堆叠的 PR，请先合并下层的。",
)


def histories_of_blamed(stored: Stored | None, result: GateResult) -> list[Phrase]:
    """Say how the blamed cases have done in all, each since its last change, up to the baseline."""
    history = result.job.history
    ids = [case_id for case_id in result.blamed if case_id in history]
    if not (stored and ids):
        return []
    passed = sum(history[case_id][0] for case_id in ids)
    trials = sum(history[case_id][1] for case_id in ids)
    cases = CASES_PASSED(n=len(ids), passed=passed, trials=trials)
    if len(ids) == 1:
        cases = history_of(ids[0], passed, trials)
    return [ON_THE_BRANCH(branch=stored.branch, cases=cases)]


CASES_PASSED = Text(
    en="these {n} cases passed {passed} of {trials} trials",
    zh="这 {n} 个用例共运行 {trials} 次，通过 {passed} 次",
)
ON_THE_BRANCH = Text(en="On {branch}, {cases}.", zh="在 {branch} 上，{cases}。")


def history_of(case_id: str, passed: int, trials: int) -> Phrase:
    return CASE_PASSED(id=case_id, passed=passed, trials=trials)


CASE_PASSED = Text(
    en="{id} passed {passed} of {trials} trials", zh="{id} 在 {trials} 次中通过 {passed} 次"
)


def fixed_cases(result: GateResult) -> list[Fact]:
    """Name the cases that pass every trial now, and whose history has no pass."""
    verdict = result.verdict
    if verdict is None or verdict.alone:
        return []
    ids = [
        pair.case.id
        for pair in verdict.cases.comparable
        if pair.outcome.before == 0
        and pair.outcome.after == pair.outcome.candidate_trials
        and verdict.comparison.history_of(pair)[0] == 0
    ]
    return [Fact(FIXED, ALWAYS_FAILED_BEFORE(ids=A_LONG_LIST(items=ids)))] if ids else []


FIXED = Text(en="Fixed", zh="已修复")
ALWAYS_FAILED_BEFORE = Text(en="{ids} (always failed before)", zh="{ids}（此前一直失败）")


def unguarded_failures(result: GateResult) -> list[Fact]:
    """Name the failing cases that the steady rule does not guard, the best history first."""
    verdict = result.verdict
    if verdict is None or verdict.steady is None:
        return []
    histories = {
        pair.case.id: verdict.comparison.history_of(pair)
        for pair in verdict.cases.paired
        if pair.outcome.after == 0 and pair.case.id not in verdict.steady.failed
    }
    ids = sorted(histories, key=lambda case_id: -Fraction(*histories[case_id]))
    cases = [history_of(case_id, *histories[case_id]) for case_id in ids]
    # All that ever passed are named. A suite may have hundreds that never did.
    sometimes = sum(passed > 0 for passed, _ in histories.values())
    parts = [A_LONG_LIST(items=cases[:sometimes])] if sometimes else []
    if cases[sometimes:]:
        parts.append(A_FEW(items=cases[sometimes:]))
    return [Fact(NOT_GUARDED, FAILED_NOW(cases=parts))] if parts else []


NOT_GUARDED = Text(en="Not guarded", zh="不受保护")
FAILED_NOW = Text(
    en="some failures cannot block, since before this change {cases}",
    zh="有些用例未通过但不会拦截，因为在这次改动之前，{cases}",
)


def already_failing(task: Task, decision: Decision, result: GateResult) -> Phrase | None:
    """If the baseline fails every blamed case too, say so, and since which commit."""
    comparison, stored = decision.results.comparison.verdict, decision.jobs.stored
    blamed = set(result.blamed)
    if comparison is None or any(finding.table == "scores" for finding in result.broken):
        return None
    min_share = comparison.rules.critical["min_share"]
    pairs = [pair for pair in comparison.cases.counted if pair.case.id in blamed]
    cases = [count_case(pair.case, pair.baseline) for pair in pairs]
    failed_before = {case.id for case in cases if case.fails(min_share)}
    # A case that only the change's own, stricter rules blame is the change's to answer for.
    if not blamed or not blamed <= failed_before.intersection(decision.results.comparison.blamed):
        return None
    if stored is None:
        return ALREADY_FAILS(branch=task.branch or ROLE_NAMES["baseline"])
    history = stored.history
    end, since = history.end_at(stored.commit), stored.commit
    if end and blamed <= history.by_case.keys():
        starts = [failing_since(case, history.by_case[case.id], end, min_share) for case in cases]
        since = history.commits[max(starts)]
    return ALREADY_FAILS_SINCE(branch=stored.branch, commit=since[:12])


ALREADY_FAILS = Text(en="{branch} already fails this", zh="{branch} 上本来就失败")
ALREADY_FAILS_SINCE = Text(
    en="{branch} already fails this, since {commit}", zh="{branch} 自 {commit} 起就已失败"
)


def failing_since(case: CaseCounts, past: CaseHistory, end: int, min_share: Fraction) -> int:
    """Return the first recording before `end` since which a case has failed in each."""
    start = end - 1
    for index, passed, trials in reversed(past.graded()):
        if index >= end:
            continue
        if not case._replace(passed=passed, trials=trials).fails(min_share):
            break
        start = index
    return start


def drift_line(stored: Stored | None) -> list[Phrase]:
    """Say if the baseline's pass rate is below an earlier one, by the alarm's test."""
    end = stored.history.end_at(stored.commit) if stored else 0
    fall = stored.history.falls[end - 1] if stored and end else None
    if not (stored and fall):
        return []
    rates = {"before": fall.before, "after": fall.after}
    return [HAS_FALLEN(branch=stored.branch, commit=fall.commit[:12], **rates)]


HAS_FALLEN = Text(
    en="The pass rate of {branch} fell from {before:percent}% to {after:percent}% since {commit}.",
    zh="{branch} 的通过率自 {commit} 以来从 {before:percent}% 降至 {after:percent}%。",
)
