"""Applying the limits on passes to each slice."""

from collections import defaultdict

from eval_report.base.errors import InputError
from eval_report.base.lookup import not_among
from eval_report.base.matching import plain_spelling
from eval_report.base.rules import Rules, Settings
from eval_report.base.sentences import Text
from eval_report.verdict.limits import RULES, check_limits
from eval_report.verdict.pairs import by_slice
from eval_report.verdict.records import Finding, Pair, Populations, Scope


def judge_slices(
    cases: Populations, floored: list[Pair], rules: Rules
) -> tuple[list[Finding], list[str]]:
    """The findings of every slice, and the slices with a limit that was not checked.

    That happens to a slice under its min_cases, and to one with no case to look at. But where the
    rules name the slice and the baseline's outages are the cause, there is no verdict.
    """
    if not rules.slices:
        return [], []
    tables_by_spelling = defaultdict(list)
    for name in not_among(rules.slices, {"*"}):
        tables_by_spelling[plain_spelling(name)].append(name)
    judged, own, paired = map(by_slice, (cases.judged, floored, cases.paired))

    findings, unchecked = [], []
    for name, members in sorted(by_slice(cases.all).items()):
        named_by = tables_by_spelling.get(plain_spelling(name), [])
        tables = tables_for_slice(name, named_by, rules)
        applying = [table for table in tables if len(members) >= table.get("min_cases", 0)]
        limits = strictest(applying)
        found = check_limits(
            Scope(table="slices", name=name, limits=limits, cases=own[name], paired=paired[name])
        )
        checked = {finding.key for finding in found}
        if named_by and judged[name] and not_among(limits, checked):
            raise InputError(SLICE_HAS_NO_GRADED_BASELINE(name=name), rules.where("slices"))
        if not_among(strictest(tables), checked):
            unchecked.append(name)
        findings += found
    return findings, unchecked


SLICE_HAS_NO_GRADED_BASELINE = Text(
    en="The rules name the slice {name}, and the baseline errored on or skipped all of its "
    "cases.\n"
    "Run the baseline again, so that the slice can be compared.",
    zh="规则指定了切片 {name}，但它的用例在基线中全部出错或被跳过。\n"
    "请重新运行基线，否则该切片无法比较。",
)


def tables_for_slice(name: str, named_by: list[str], rules: Rules) -> list[Settings]:
    """The tables that a slice must satisfy, given those that name it in any spelling.

    A named table inherits the limits of "*", but not its min_cases. It replaces "*" only for the
    slice that is spelt exactly like it, so that another spelling never loosens a rule.
    """
    every = rules.slices.get("*", {})
    inherited = {key: limit for key, limit in every.items() if key != "min_cases"}
    tables = [inherited | rules.slices[spelling] for spelling in named_by]
    if name not in named_by:
        tables.append(every)
    return tables


def strictest(tables: list[Settings]) -> Settings:
    """Each limit at its strictest among several tables."""
    limits = {}
    for key in RULES:
        values = [table[key] for table in tables if key in table]
        if values:
            limits[key] = max(values) if RULES[key].is_floor else min(values)
    return limits
