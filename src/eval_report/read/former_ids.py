"""The IDs that earlier releases formed, which stored rules and suites may still hold."""

from dataclasses import replace

from eval_report.base.lookup import not_among
from eval_report.base.results import Case, Shard, Suite
from eval_report.base.rules import Rules
from eval_report.read.files.ids import form_ids, varied_parts
from eval_report.read.files.reading import Reading, runs_among


def former_ids(
    baseline: list[Shard], candidate: list[Shard], reading: Reading
) -> dict[str, list[str]]:
    """The IDs that an older release made of positions, such as "Row #3", each to today's ID.

    They go by the baseline's numbering. Those past its end go to the added cases, in order.
    """
    renames = renames_in(baseline, reading)
    if not renames:
        return {}
    later = renames_in(candidate, reading)
    renames |= zip(
        not_among(later, renames), not_among(later.values(), set(renames.values())), strict=False
    )
    # A case that took a lost one's number has none of its own, yet "Row #*" must cover it.
    named = set(renames.values())
    renames |= {f"{old} (added)": new for old, new in later.items() if new not in named}
    current = {case_id for shard in baseline + candidate for case_id in shard.ids}
    return {old: [new] for old, new in renames.items() if old not in current}


def renames_in(shards: list[Shard], reading: Reading) -> dict[str, str]:
    renames: dict[str, str] = {}
    if not any(row.former for shard in shards for row in shard.rows):
        return renames
    for run in runs_among(shards, reading):
        varied = varied_parts(run)
        for shard in run:
            rows = [replace(row, **row.former) if row.former else row for row in shard.rows]
            old_ids = form_ids(replace(shard, notices=[]), rows, varied, reading)
            for old, new in zip(old_ids, shard.ids, strict=True):
                renames.setdefault(old, new)
    return {old: new for old, new in renames.items() if old != new}


def rename_in_rules(rules: Rules) -> None:
    """Put today's IDs in the waivers and among the retired. `matching_ids` sees to the critical."""
    today = rules.former_ids
    rules.cases["retired"] = [
        new for old in rules.cases["retired"] for new in today.get(old, [old])
    ]
    rules.waivers = [
        waiver._replace(id=new)
        for waiver in rules.waivers
        for new in today.get(waiver.id, [waiver.id])
    ]


def renamed_suite(suite: Suite, today: dict[str, list[str]]) -> Suite:
    """The suite under today's IDs. If two cases have become one, a critical mark stays."""
    if not today:
        return suite
    cases: dict[str, Case] = {}
    for case in suite.cases.values():
        for new in today.get(case.id, [case.id]):
            cases.setdefault(new, replace(case, id=new)).critical |= case.critical
    return suite._replace(cases=cases)
