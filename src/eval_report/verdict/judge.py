"""Check every limit of the rules against a comparison."""

from eval_report.base.errors import InputError
from eval_report.base.rules import Rules, Waiver
from eval_report.base.sentences import Text
from eval_report.verdict.critical_share import find_rerun_critical, with_rerun_trials
from eval_report.verdict.limits import check_limits
from eval_report.verdict.pairs import populations_of
from eval_report.verdict.records import Comparison, Scope, Verdict
from eval_report.verdict.scores import judge_scores
from eval_report.verdict.slices import judge_slices
from eval_report.verdict.steady import find_steady_cases, steady_finding


def judge(comparison: Comparison, rules: Rules, waivers: list[Waiver], alone: bool) -> Verdict:
    """Check every limit, and return the verdict.

    A limit that cannot be checked is refused, except that a slice is listed as unchecked instead.
    With `alone` there is no baseline, so the findings that compare two runs are dropped.
    """
    waivers = [waiver for waiver in waivers if waiver.id in comparison.suite.cases]
    cases = populations_of(comparison, waived={waiver.id for waiver in waivers})
    floor_cases = cases.unwaived if rules.cases["may_change"] else cases.judged
    if not cases.paired:
        raise InputError(NO_CASE_IS_LEFT())

    critical = [pair for pair in cases.unwaived if pair.case.critical]
    rerun_critical = find_rerun_critical(critical, comparison, rules)
    critical = [with_rerun_trials(pair, rerun_critical) for pair in critical]
    findings = check_limits(
        Scope(section="critical", name=None, limits=rules.critical, cases=critical, paired=[])
    )
    findings += check_limits(
        Scope(
            section="overall",
            name=None,
            limits=rules.overall,
            cases=floor_cases,
            paired=cases.paired,
        )
    )
    slice_findings, unchecked_slices = judge_slices(cases, floor_cases, rules)
    findings += slice_findings
    findings += judge_scores(cases, comparison, rules)

    steady = None
    if alone:
        findings = [finding for finding in findings if not finding.needs_baseline]
    elif rules.steady:
        steady = find_steady_cases(cases.paired, comparison, rules)
        findings.append(steady_finding(steady))
    return Verdict(
        comparison=comparison,
        rules=rules,
        waivers=waivers,
        cases=cases,
        steady=steady,
        rerun_critical=rerun_critical,
        findings=findings,
        unchecked_slices=unchecked_slices,
        alone=alone,
    )


NO_CASE_IS_LEFT = Text(
    en="No case is left to compare: each is new, waived, or without a graded result in the "
    "baseline.\n"
    "Run the baseline again, or remove waivers.",
    zh="没有可比较的用例：它们不是新用例、已被豁免，就是在基线中没有有效结果。\n"
    "请重新运行基线，或删除部分豁免。",
)
