"""What the author of a change should do about its verdict."""

from eval_gate.base.task import Task
from eval_gate.check.deciding import Decision
from eval_gate.evaluation.gate_call import GateResult, call_gate, read_candidate
from eval_gate.evaluation.rerun import can_rerun
from eval_gate.repo.run_table import rules_if_valid
from eval_report.base.errors import InputError
from eval_report.base.job import Job
from eval_report.base.sentences import Phrase, Text
from eval_report.base.toml import toml_value
from eval_report.verdict.trust import check_errors_and_skips


def next_steps(
    task: Task, decision: Decision, lead: GateResult, *, is_inherited: bool
) -> list[Phrase]:
    """Say what to do next.

    `lead` is the result that the verdict rests on, and `is_inherited` says that the base fails it
    too.
    """
    once_merged = decision.results.once_merged
    if decision.verdict == "error":
        return after_an_error(task, decision)
    if decision.verdict == "blocked":
        steps = [SET_UP_RERUN()] if lead.suspects and not can_rerun(task) else []
        return [*steps, after_a_block(task, decision, lead, is_inherited=is_inherited)]
    if (
        decision.verdict == "accepted"
        and once_merged
        and once_merged.status == "blocked"
        and not once_merged.suspects
    ):
        return [COMMIT_A_BASELINE()]
    return []


COMMIT_A_BASELINE = Text(
    en="Commit a new baseline here, or the old one will block the next pull request.",
    zh="请在本 PR 中提交新的基线，否则旧基线会拦截下一个 PR。",
)
SET_UP_RERUN = Text(
    en="Set the input `rerun`, and the action runs these cases again by itself.",
    zh="请设置输入 `rerun`，action 就会自动重跑这些用例。",
)


def after_a_block(
    task: Task, decision: Decision, lead: GateResult, *, is_inherited: bool
) -> Phrase:
    """Advise on a block. The label is advised only where it would help, and never for an outage."""
    comparison, once_merged, _ = decision.results
    if lead.rests_on_errors:
        return FIX_THE_ERRORS()
    if is_inherited:
        return FIX_THE_BASE()
    if once_merged is None:
        return FIX_THE_CASES()
    in_base = comparison.broken_without_baseline
    new_rules = [rule for rule in once_merged.broken_without_baseline if rule not in in_base]
    if new_rules and not decision.labelled:
        return OWN_RULES_BLOCK(rules=new_rules)
    if not (task.setup.accept_label or decision.jobs.differ):
        return FIX_THE_CASES()
    if decision.results.obstacles(labelled=True):
        return accepting_is_not_enough(task)
    return FIX_OR_ACCEPT(how=task.host.how_to_accept(task.setup.accept_label))


def accepting_is_not_enough(task: Task) -> Phrase:
    return ACCEPTING_IS_NOT_ENOUGH(acceptance=task.host.acceptance(task.setup.accept_label))


FIX_THE_CASES = Text(en="Fix these cases.", zh="请修复这些用例。")
FIX_OR_ACCEPT = Text(
    en="Fix these cases. If the loss is intended, {how}.",
    zh="请修复这些用例。如果退步是有意的，{how}。",
)
ACCEPTING_IS_NOT_ENOUGH = Text(
    en="Fix these cases. {acceptance} is not enough here: you would also need a waiver, or a "
    "change to the rule.",
    zh="请修复这些用例。仅靠{acceptance} 无法放行，还需添加豁免或修改规则。",
)
FIX_THE_BASE = Text(
    en="This change is not the cause. Fix these cases here, or in another change first.",
    zh="问题不是本次改动造成的。请在这里修复这些用例，或先用另一个改动修复。",
)
FIX_THE_ERRORS = Text(
    en="Run the check again. If the errors stay, fix their cause.",
    zh="请重新运行检查；如果仍然出错，请排查原因。",
)
OWN_RULES_BLOCK = Text(
    en="Fix these cases, or loosen {rules}. Once merged, this would block every later change.",
    zh="请修复这些用例，或放宽 {rules}，否则合并后会拦截所有后续改动。",
)


def after_an_error(task: Task, decision: Decision) -> list[Phrase]:
    """Add to an error's own remedy what the gate cannot know."""
    comparison, once_merged, _ = decision.results
    if once_merged is None:
        return []
    if has_too_many_errors(decision.jobs.by_change):
        return [task.host.advice.to_wait]
    steps = []
    if once_merged.status == "error" and not once_merged.agrees_with(comparison):
        steps.append(OWN_FILES_REFUSED())
    if comparison.changes and not once_merged.agrees_with(comparison):
        return steps + after_changed_cases(task, decision)
    # After a rerun, the error can only be in the file that the rerun wrote.
    if comparison.status != "error" or decision.jobs.problem or decision.jobs.by_base.reruns:
        return steps
    if not decision.results.obstacles(labelled=True) or blames_base(task, decision):
        steps.append(IF_NOT_COMPARABLE(how=task.host.how_to_accept(task.setup.accept_label)))
    return steps


OWN_FILES_REFUSED = Text(
    en="Fix this change's own files. Once merged, they would stop every later change.",
    zh="请修复本次改动自己的文件，否则合并后会卡住所有后续改动。",
)
IF_NOT_COMPARABLE = Text(
    en="If the cases or the grader changed on purpose, or this fixes the base's files, {how}.",
    zh="如果有意修改了用例或评分器，或是在修复目标分支的文件，{how}。",
)


def after_changed_cases(task: Task, decision: Decision) -> list[Phrase]:
    """Say what a change to the cases needs beside its `retired` line, so that one run will do."""
    jobs, comparison = decision.jobs, decision.results.comparison
    how = task.host.how_to_accept(task.setup.accept_label)
    steps = []
    if not decision.labelled:
        retired = call_gate(task, jobs.by_base._replace(own_retired=all_retired(decision)))
        if retired.changes:
            steps.append(CHANGED_CASES_NEED_THE_LABEL(how=how))
    unexcused, rest = decision.results.unexcused, comparison.compared
    if (unexcused if unexcused and unexcused.verdict else rest).fails_a_critical_case:
        steps.append(accepting_is_not_enough(task))
    elif rest.broken and not decision.labelled:
        steps.append(LABEL_ACCEPTS_THE_LOSS_TOO() if steps else FIX_OR_ACCEPT(how=how))
    return steps


CHANGED_CASES_NEED_THE_LABEL = Text(
    en="The base's rules cannot pass this change. If the cases changed on purpose, {how}.",
    zh="按目标分支的规则，本次改动无法通过。如果是有意改动用例，{how}。",
)
LABEL_ACCEPTS_THE_LOSS_TOO = Text(
    en="Fix the other cases first, or you will accept their loss too.",
    zh="请先修复其余用例，否则它们的退步也会被一并接受。",
)


def all_retired(decision: Decision) -> list[str]:
    """Return the cases that the change lists as retired, and then the others that are gone."""
    listed = rules_if_valid(decision.jobs.by_change.rules).cases["retired"]
    changes = decision.results.comparison.changes
    return list(dict.fromkeys([*listed, *(changes.retired if changes else [])]))


def retired_line(decision: Decision) -> str:
    """Return the line of the rules that retires the cases which are gone, unless they have it."""
    ids = all_retired(decision)
    if set(ids) == set(rules_if_valid(decision.jobs.by_change.rules).cases["retired"]):
        return ""
    return f"retired = {toml_value(ids)}"


def has_too_many_errors(job: Job) -> bool:
    """Whether the gate refuses the candidate for its errors, as it does in a provider's outage."""
    run = read_candidate(job)
    if run is None or not run.errored:
        return False
    try:
        check_errors_and_skips(run, rules_if_valid(job.rules))
    except InputError:
        return True
    return False


def blames_base(task: Task, decision: Decision) -> bool:
    """Whether the comparison's error names rules or a baseline that were copied from the base."""
    job, names = decision.jobs.by_base, task.scratch.names
    error = "\n".join(decision.results.comparison.error_lines)
    return any(names[path] in error for path in [job.rules, *job.baseline] if path in names)
