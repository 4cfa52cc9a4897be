"""What differs between two versions of a case."""

from typing import Any, NamedTuple

from eval_report.base.flags import field_flag
from eval_report.base.results import Row
from eval_report.base.sentences import Phrase, Text
from eval_report.base.text import as_text, where_they_differ
from eval_report.verdict.records import Run


class Edit(NamedTuple):
    """One part of a case that was edited, with both of its texts in short."""

    part: str  # input, expected, checks, or the key of an object among those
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
        zh="其他设置（选项、断言、阈值或裁判）",
    ),
}
CASE_DIFFERS = Text(
    en="In {id}, {part} was {old} and is now {new}.",
    zh="{id} 的{part}原为 {old}，现为 {new}。",
)


def edits_between(old: Row | None, new: Row | None) -> list[Edit]:
    """What differs in a case, as far as the files say."""
    if not (old and new):
        return []
    found = differences("input", old.input, new.input)
    found += differences("expected", old.expected, new.expected)
    return (found or differences("checks", old.checks, new.checks))[:3]


def describe_edits(edited: list[str], baseline: Run, candidate: Run) -> list[Phrase]:
    """What differs in the first edited cases, and how to say that it should not count."""
    lines, variables = [], []
    for case_id in edited[:3]:
        new = candidate.rows.get(case_id)
        edits = edits_between(baseline.rows.get(case_id), new)
        prints = (run.fingerprints[case_id] for run in (baseline, candidate))
        lines += [edit.says(case_id) for edit in edits or [Edit("fingerprint", *prints)]]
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


def differences(whole: str, old: Any, new: Any) -> list[Edit]:
    """The keys in which two objects differ, or else the whole."""
    parts = [(whole, old, new)]
    if type(old) is dict and type(new) is dict:
        parts = [(key, old.get(key), new.get(key)) for key in old | new]
    return [
        Edit(part, *where_they_differ(as_text(before), as_text(after), 90))
        for part, before, after in parts
        if before != after
    ]
