"""Find and describe what differs between two versions of a case."""

import re
from typing import Any, NamedTuple

from eval_report.base.flags import field_flag
from eval_report.base.hashing import SORTED_JSON
from eval_report.base.results import Result, Row
from eval_report.base.sentences import Phrase, Text
from eval_report.base.text import as_text, where_they_differ
from eval_report.verdict.records import Run, Verdict


class Edit(NamedTuple):
    """One edited part of a case, with its old and new text shortened for display."""

    part: str  # input, expected or checks; or, where that is an object, the key that differs
    old: str
    new: str

    def says(self, case_id: str) -> Phrase:
        part = PARTS_OF_A_CASE.get(self.part, self.part)
        return CASE_DIFFERS(id=case_id, part=part, old=self.old, new=self.new)


PARTS_OF_A_CASE = {
    "fingerprint": Text(en="the `fingerprint`", zh=" `fingerprint` "),
    "input": Text(en="the input", zh="输入"),
    "expected": Text(en="the expected answer", zh="期望答案"),
    "checks": Text(
        en="the rest (choices, assertions, thresholds or judge)",
        zh="其他设置（选项、断言、阈值或评委模型）",
    ),
}
CASE_DIFFERS = Text(
    en="In {id}, {part} was {old} and is now {new}.",
    zh="{id} 的{part}原为 {old}，现为 {new}。",
)


def edits_between(old: Row | None, new: Row | None) -> list[Edit]:
    """Return up to three edits to a case, or none unless both runs have a row for it."""
    if not (old and new):
        return []
    found = edits_in_value("input", old.input, new.input)
    found += edits_in_value("expected", old.expected, new.expected)
    return (found or edits_in_value("checks", old.checks, new.checks))[:3]


def edited_cases(baseline: Run, candidate: Run) -> list[str]:
    """Return the cases whose fingerprint changed.

    A tool's case that differs only in no-break spaces is not edited. Its fingerprint does change,
    and is left so, because a case's history stores it. For rows, see read/false_edits.py.
    """
    edited = [
        case_id
        for case_id, fingerprint in candidate.fingerprints.items()
        if baseline.fingerprints.get(case_id, fingerprint) != fingerprint
    ]
    if any(run.shards[0].source.format in ("native", "rows") for run in (baseline, candidate)):
        return edited
    return [
        case_id
        for case_id in edited
        if with_plain_spaces(baseline.rows[case_id]) != with_plain_spaces(candidate.rows[case_id])
    ]


def with_plain_spaces(row: Row) -> str:
    """Return all that a tool's fingerprint covers as JSON, with sorted keys and ordinary spaces."""
    text = SORTED_JSON.encode([row.input, row.expected, row.checks])
    return re.sub(r"\\u(00a0|202f)", " ", text)


def describe_edits(edited: list[str], baseline: Run, candidate: Run) -> list[Phrase]:
    """Describe the first three edited cases, and say how to leave a field out of a case."""
    lines, variables = [], []
    for case_id in edited[:3]:
        new = candidate.rows.get(case_id)
        edits = edits_between(baseline.rows.get(case_id), new)
        both_fingerprints = (run.fingerprints[case_id] for run in (baseline, candidate))
        lines += [edit.says(case_id) for edit in edits or [Edit("fingerprint", *both_fingerprints)]]
        variables += [edit.part for edit in edits if edit.part not in PARTS_OF_A_CASE]
    source = candidate.shards[0].source
    if variables and source.format == "promptfoo":
        lines.append(
            NAME_THE_VARS_THAT_COUNT(
                names=list(dict.fromkeys(variables)), flag=field_flag("input", "NAME")
            )
        )
    elif lines and source.format == "rows":
        lines.append(
            NAME_THE_FIELDS_THAT_COUNT(
                input=field_flag("input", ""), expected=field_flag("expected", "")
            )
        )
    return lines


NAME_THE_VARS_THAT_COUNT = Text(
    en="If {names} changes on every run, name only the vars that make the case: {flag}.",
    zh="如果 {names} 每次运行都会变，请只列出决定用例内容的变量：{flag}。",
)
NAME_THE_FIELDS_THAT_COUNT = Text(
    en="If that field is not part of the case, name another, or none: {input} or {expected}.",
    zh="如果该字段不属于用例本身，请另行指定，或用 {input}、{expected} 关闭。",
)


def edits_in_value(name: str, old: Any, new: Any) -> list[Edit]:
    """Return an edit for each key in which two objects differ.

    Values that are not objects are compared whole, and give at most one edit, called `name`.
    """
    parts = [(name, old, new)]
    if type(old) is dict and type(new) is dict:
        parts = [(key, old.get(key), new.get(key)) for key in old | new]
    return [
        Edit(part, *where_they_differ(as_text(before), as_text(after), 90))
        for part, before, after in parts
        if before != after
    ]


def edits_of(case_id: str, verdict: Verdict) -> list[Edit]:
    """Return the edits to a case, from the runs' rows or else from the old and new suites."""
    comparison = verdict.comparison
    old, new = (run.rows.get(case_id) for run in (comparison.baseline, comparison.candidate))
    if not (old and new) and case_id in comparison.base_cases:
        cases = comparison.base_cases[case_id], comparison.suite.cases[case_id]
        old, new = (
            Row(
                Result(),
                input=case.prompt,
                expected=case.expected,
                checks=[case.check, case.forbidden],
            )
            for case in cases
        )
    return edits_between(old, new)
