"""Find the cases that were added, edited or retired, and check that the rules allow that."""

from eval_report.base.errors import InputError
from eval_report.base.hashing import readable_name
from eval_report.base.lookup import not_among
from eval_report.base.results import ROLE_NAMES, Suite
from eval_report.base.rules import Rules
from eval_report.base.sentences import Text
from eval_report.verdict.critical import check_critical_cases_ran
from eval_report.verdict.edits import describe_edits, edited_cases
from eval_report.verdict.empty_pass import refuse_a_partial_baseline
from eval_report.verdict.judge_prompts import check_judge_prompts
from eval_report.verdict.records import Changes, Comparison, Run
from eval_report.verdict.trust import was_made_from


def find_changes(suite: Suite, baseline: Run, candidate: Run) -> Changes:
    """Return the cases that were added, edited or retired since the baseline.

    Refuse the runs if the candidate's cases are not the suite's, since they cannot be paired then.
    """
    added, missing = (not_among(suite.cases, run.trials) for run in (baseline, candidate))
    extra, gone = cases_outside(suite, candidate, missing), cases_outside(suite, baseline, added)
    check_judge_prompts(baseline, candidate)
    if added or missing or gone:
        check_same_sample_filter(baseline, candidate)

    errors = InputError()
    if missing:
        says = RUN_LACKS_CASES(role=ROLE_NAMES["candidate"], n=len(missing), ids=missing)
        errors.add(says, candidate.where)
    if extra:
        errors.add(CASES_ARE_NOT_IN_SUITE(n=len(extra), ids=extra), candidate.where)
    errors.raise_if_any()
    return Changes(added=added, edited=edited_cases(baseline, candidate), retired=gone)


RUN_LACKS_CASES = Text(
    en="Cases missing from the {role} ({n}): {ids}.\n"
    "Check for a lost shard or a run that stopped early, and run them.",
    zh="{role}缺少 {n} 个用例：{ids}。\n请检查是否漏了分片或运行中途停止，并补跑这些用例。",
)
CASES_ARE_NOT_IN_SUITE = Text(
    en="Cases in the candidate but not in the suite ({n}): {ids}.\n"
    "Add them to the suite, or check their spelling.",
    zh="候选中有 {n} 个用例不在用例集里：{ids}。\n请把它们加入用例集，或检查 ID 拼写。",
)


def check_same_sample_filter(baseline: Run, candidate: Run) -> None:
    """Refuse Inspect's runs if they were cut down by different options, or only one of them was."""
    old, new = (
        {shard.origin.sample_filter for shard in run.shards if shard.origin.sample_filter}
        for run in (baseline, candidate)
    )
    if old != new:
        run, options = (baseline, old - new) if old - new else (candidate, new - old)
        says = ONE_RUN_WAS_FILTERED(role=ROLE_NAMES[run.role], option=min(options))
        raise InputError(says, run.where)


ONE_RUN_WAS_FILTERED = Text(
    en="Only the {role} was run with {option}, so the runs have different cases.\n"
    "Run both in the same way.",
    zh="只有{role}在运行时使用了 {option}，因此两次运行的用例不同。\n请用相同的参数运行两侧。",
)


def cases_outside(suite: Suite, run: Run, missing: list[str]) -> list[str]:
    """Return the run's cases that are not in the suite.

    `missing` lists the suite's cases that the run does not have.
    """
    in_both = len(suite.cases) - len(missing)
    if len(run.trials) == in_both:  # the counts show that there are none, which saves a search
        return []
    return not_among(run.trials, suite.cases)


def check_changes(comparison: Comparison, critical: set[str], rules: Rules) -> None:
    """Refuse the runs if cases were added, edited or retired beyond what the rules allow."""
    suite, baseline, candidate = comparison.suite, comparison.baseline, comparison.candidate
    added, edited, gone = comparison.changes
    errors = InputError()
    with errors.gathering(baseline.where if suite.source else candidate.where):
        check_retired(gone, baseline, rules)
    with errors.gathering(baseline.where):
        check_new_cases(added, edited, suite, baseline, candidate, rules)
    errors.raise_if_any()
    check_critical_cases_ran(critical, suite, candidate, rules)
    check_may_change_limits(comparison.changes, critical, baseline, candidate, rules)


def check_retired(only_in_baseline: list[str], baseline: Run, rules: Rules) -> None:
    """Refuse a case that has left the suite without being listed under `retired`."""
    gone = not_among(only_in_baseline, set(rules.cases["retired"]))
    if gone:
        row = baseline.rows.get(gone[0])
        id_is_the_input = row and row.input is not None and readable_name(row.input) in gone[0]
        details = [A_REWORDED_CASE_IS_GONE()] if id_is_the_input else []
        raise InputError(CASES_ARE_ONLY_IN_BASELINE(n=len(gone), ids=gone), details=details)


A_REWORDED_CASE_IS_GONE = Text(
    en="A case's question is its ID here, so to reword it removes one case and adds another.",
    zh="这里的用例以问题作为 ID，因此改写问题相当于删除一个用例再新增一个。",
)
CASES_ARE_ONLY_IN_BASELINE = Text(
    en="Cases that only the baseline has ({n}): {ids}.\n"
    "Check for a run that stopped early. If they were removed on purpose, list them in the "
    "rules: `[cases] retired`.",
    zh="有 {n} 个用例只存在于基线：{ids}。\n"
    "请检查运行是否中途停止；如果是有意删除，请列入规则的 `[cases] retired`。",
)


def check_new_cases(
    added: list[str], edited: list[str], suite: Suite, baseline: Run, candidate: Run, rules: Rules
) -> None:
    """Refuse more added or edited cases than the rules allow, since they cannot be compared."""
    if added and any(was_made_from(shard, suite) for shard in baseline.shards):
        # The baseline ran this very suite, so it has left them out or lost them.
        refuse_a_partial_baseline(baseline)
        raise InputError(RUN_LACKS_CASES(role=ROLE_NAMES["baseline"], n=len(added), ids=added))
    limited = edited if rules.cases["allow_added"] else added + edited
    if len(limited) > rules.cases["max_new"] and not rules.cases["may_change"]:
        says = TOO_MANY_NEW_CASES(n=len(limited), ids=limited, limit=rules.cases["max_new"])
        raise InputError(says, details=describe_edits(edited, baseline, candidate))


TOO_MANY_NEW_CASES = Text(
    en="Cases that the baseline lacks, or that were edited since ({n}; limit {limit}): {ids}.\n"
    "Run the baseline again, or allow them in the rules: `[cases] may_change = true`, or "
    "`max_new`.",
    zh="{n} 个用例在基线中缺失或已被修改（上限 {limit}）：{ids}。\n"
    "请重跑基线，或在规则的 `[cases]` 中设置 `may_change = true` 或调高 `max_new`。",
)

MAX_CHANGED_PASSES = 5  # how many passing cases `may_change` lets a change edit or retire


def check_may_change_limits(
    changes: Changes, critical: set[str], baseline: Run, candidate: Run, rules: Rules
) -> None:
    """Refuse edits and retirements that go beyond what `may_change` allows.

    It allows no critical case to change, only a few that passed, and at most half of all cases.
    """
    changed = changes.edited + changes.retired
    if not (changed and rules.cases["may_change"]):
        return
    passed = [
        case_id for case_id in changed if any(trial["passed"] for trial in baseline.trials[case_id])
    ]
    if changed_critical := [case_id for case_id in changed if case_id in critical]:
        says = CRITICAL_CASES_CHANGED(ids=changed_critical)
    elif len(passed) > MAX_CHANGED_PASSES:
        says = TOO_MANY_PASSING_CASES_CHANGED(n=len(passed), limit=MAX_CHANGED_PASSES, ids=passed)
    elif 2 * len(changed) > len(baseline.trials):
        says = MOST_CASES_CHANGED(n=len(changed), total=len(baseline.trials), ids=changed)
    else:
        return
    raise InputError(says, candidate.where, describe_edits(changes.edited, baseline, candidate))


CRITICAL_CASES_CHANGED = Text(
    en="Critical cases were edited or retired, which `may_change` does not allow: {ids}.\n"
    "If you intended this, accept the change, or record a new baseline.",
    zh="关键用例被修改或下线了，`may_change` 不允许这样做：{ids}。\n"
    "如果是有意为之，请接受此次改动，或重新记录基线。",
)
TOO_MANY_PASSING_CASES_CHANGED = Text(
    en="{n} cases that passed were edited or retired, and `may_change` allows {limit}: {ids}.\n"
    "If you intended this, accept the change, or record a new baseline.",
    zh="有 {n} 个原本通过的用例被修改或下线，而 `may_change` 最多允许 {limit} 个：{ids}。\n"
    "如果是有意为之，请接受此次改动，或重新记录基线。",
)
MOST_CASES_CHANGED = Text(
    en="{n} of the {total} cases were edited or retired, and `may_change` allows half: {ids}.\n"
    "If you intended this, accept the change, or record a new baseline.",
    zh="{total} 个用例中有 {n} 个被修改或下线，而 `may_change` 最多允许一半：{ids}。\n"
    "如果是有意为之，请接受此次改动，或重新记录基线。",
)
