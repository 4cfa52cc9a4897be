"""Refusing a run that stopped early. Accepted or recorded, it would hide its losses."""

from eval_gate.evaluation.gate_call import GateResult
from eval_gate.repo.run_table import rules_if_valid
from eval_report.base.errors import InputError
from eval_report.base.results import Case
from eval_report.base.sentences import Phrase, Text


def check_length(
    run: GateResult, expected: int, baseline: list[Case], hint: Phrase | None = None
) -> None:
    """Refuse a run with fewer cases than the baseline's `expected`, apart from those retired.

    `baseline` is empty if its cases could not be read. Then every retired ID is taken for one.
    """
    ran = {case.id for case in run.cases}
    retired = set(rules_if_valid(run.job.rules).cases["retired"]) - ran
    absent = [case.id for case in baseline if case.id not in ran]
    expected -= len(retired.intersection(absent) if baseline else retired)
    if len(ran) >= expected:
        return
    lost = [case_id for case_id in absent if case_id not in retired]
    details = [DID_NOT_RUN(ids=lost)] if lost else []
    if hint:
        details.append(hint)
    raise InputError(RUN_IS_SHORT(n=len(ran), expected=expected), details=details)


RUN_IS_SHORT = Text(
    en="The run is short: it has {n} of the baseline's {expected} cases.\n"
    "If it stopped early, run it to the end. List removed cases in the rules: `[cases] retired`.",
    zh="运行不完整：基线有 {expected} 个用例，本次只有 {n} 个。\n"
    "如果是中途停止，请完整运行；有意删除的用例请列入规则的 `[cases] retired`。",
)
DID_NOT_RUN = Text(en="These did not run: {ids:few}.", zh="未运行的用例：{ids:few}。")
