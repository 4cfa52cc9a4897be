"""Apply the limits on passes to each slice."""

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
    cases: Populations, floor_cases: list[Pair], rules: Rules
) -> tuple[list[Finding], list[str]]:
    """Return the findings for every slice, and the names of the slices with an unchecked limit.

    A limit goes unchecked if the slice has fewer cases than `min_cases`, or none to check. But if
    the rules name the slice, and the baseline's errors and skips are the cause, refuse the runs.
    `floor_cases` are the cases that `min_pass_rate` counts.
    """
    if not rules.slices:
        return [], []
    names_by_spelling = defaultdict(list)
    for name in not_among(rules.slices, {"*"}):
        names_by_spelling[plain_spelling(name)].append(name)
    judged, floor_members, paired = map(by_slice, (cases.judged, floor_cases, cases.paired))

    findings, unchecked = [], []
    for name, members in sorted(by_slice(cases.all).items()):
        named_by = names_by_spelling.get(plain_spelling(name), [])
        sections = sections_for_slice(name, named_by, rules)
        applying = [section for section in sections if len(members) >= section.get("min_cases", 0)]
        limits = strictest(applying)
        found = check_limits(
            Scope(
                section="slices",
                name=name,
                limits=limits,
                cases=floor_members[name],
                paired=paired[name],
            )
        )
        checked = {finding.key for finding in found}
        if named_by and judged[name] and not_among(limits, checked):
            raise InputError(SLICE_HAS_NO_GRADED_BASELINE(name=name), rules.where("slices"))
        if not_among(strictest(sections), checked):
            unchecked.append(name)
        findings += found
    return findings, unchecked


SLICE_HAS_NO_GRADED_BASELINE = Text(
    en="The rules name the slice {name}, and the baseline errored on or skipped all of its "
    "cases.\n"
    "Run the baseline again, so that the slice can be compared.",
    zh="规则指定了分类 {name}，但它的用例在基线中全部出错或被跳过。\n"
    "请重新运行基线，否则该分类无法比较。",
)


def sections_for_slice(name: str, named_by: list[str], rules: Rules) -> list[Settings]:
    """Return the sections of the rules that a slice must satisfy.

    `named_by` lists the sections that name the slice, in any spelling. Each inherits the limits of
    "*", but not its `min_cases`. A section replaces "*" only for the slice that is spelt exactly
    like it, so that another spelling never loosens a rule.
    """
    wildcard = rules.slices.get("*", {})
    inherited = {key: limit for key, limit in wildcard.items() if key != "min_cases"}
    sections = [inherited | rules.slices[spelling] for spelling in named_by]
    if name not in named_by:
        sections.append(wildcard)
    return sections


def strictest(sections: list[Settings]) -> Settings:
    """Merge several sections of the rules, keeping the strictest value of each limit."""
    limits = {}
    for key in RULES:
        values = [section[key] for section in sections if key in section]
        if values:
            limits[key] = max(values) if RULES[key].is_floor else min(values)
    return limits
