"""What a change loses, for a verdict that is not itself a block: `accepted`, or a refusal.

A block names a few of the cases that fell. Whoever accepts a loss needs all of them, and none that
failed by chance.
"""

from eval_gate.evaluation.gate_call import GateResult
from eval_report.base.sentences import A_LONG_LIST, Phrase, Text
from eval_report.report.brief import OTHER_RULES_ARE_NOT_MET
from eval_report.report.findings import rule_cells, why_broken
from eval_report.verdict.pairs import regressed
from eval_report.verdict.records import Verdict

MAX_RULES = 10


def lost_cases(verdict: Verdict) -> list[str]:
    """Return the cases that reruns confirmed as broken or, with no steady rule, all that fell."""
    if verdict.steady:
        return verdict.steady.ids("broken")
    return [] if verdict.passed else regressed(verdict.cases.paired)


def losses(result: GateResult) -> list[Phrase]:
    """Return a sentence that names the lost cases, and one for each other rule that is broken."""
    verdict, report = result.verdict_or_raise(), result.words.report
    found = []
    if ids := lost_cases(verdict):
        sentence = RERUNS_CONFIRMED if verdict.steady else CASES_REGRESSED
        found.append(sentence(n=len(ids), ids=A_LONG_LIST(items=ids)))
    if ids := verdict.steady_ids("suspect"):
        found.append(NO_RERUN_CONFIRMED(n=len(ids), ids=A_LONG_LIST(items=ids)))
    for finding in report.broken[:MAX_RULES]:
        if finding.table in ("overall", "slices"):  # these blame every case that fell
            _, rule, limit, observed = rule_cells(report, finding)
            found.append(RULE_IS_NOT_MET(rule=rule, observed=observed, limit=limit))
        elif finding.table != "steady":
            found.append(why_broken(report, finding))
    if len(report.broken) > MAX_RULES:
        found.append(OTHER_RULES_ARE_NOT_MET(n=len(report.broken) - MAX_RULES))
    return found


RERUNS_CONFIRMED = Text(
    en="Cases that broke, as reruns confirm ({n}): {ids}.", zh="{n} 个用例重跑后仍失败：{ids}。"
)
CASES_REGRESSED = Text(en="Cases that regressed ({n}): {ids}.", zh="{n} 个用例退步：{ids}。")
NO_RERUN_CONFIRMED = Text(
    en="Cases that failed, which no rerun has confirmed ({n}): {ids}.",
    zh="{n} 个用例未通过，尚未经重跑确认：{ids}。",
)
RULE_IS_NOT_MET = Text(
    en="{rule}: {observed}. Limit: {limit}.", zh="{rule}：{observed}。要求：{limit}。"
)
