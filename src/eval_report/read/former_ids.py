"""Opening rules and suites that name cases by the IDs of older releases.

Older releases took some positions for names, such as promptfoo's "Row #3". They also gave one ID
to JUnit tests of the same name in different suites. Users have stored those IDs, so this module
maps them to the current ones. It exists for nothing else.

The rest of that support cannot stand here, because it needs a tool's raw data or the verdict:

- `Row.former` is the name or position that an older release read. `promptfoo_row` and
  `name_deepeval_rows` set it.
- `Row.rank` is the fingerprint that an older release computed, so that "ID" and "ID #2" still name
  the same cases. `promptfoo_checks`, `former_deepeval_rank` and `inspect_row` give it, and
  `number_shared_ids` sorts by it.
- `Reading.split_ids` lists the IDs into which `name_by_suite` split a JUnit name.
- `matching_ids`, in verdict/, matches `[critical] ids` against `Rules.former_ids`. Those may be
  patterns, so they cannot be renamed in advance.
"""

from dataclasses import replace

from eval_report.base.lookup import not_among
from eval_report.base.results import Case, Shard, Shown, Suite
from eval_report.base.rules import Rules
from eval_report.read.files.ids import form_ids, varied_parts
from eval_report.read.files.reading import Reading, runs_among


def find_former_ids(
    baseline: list[Shard], candidate: list[Shard], reading: Reading
) -> dict[str, list[str]]:
    """Map each ID that an older release formed for these runs to the current IDs."""
    return reading.split_ids | former_positional_ids(baseline, candidate, reading)


def former_positional_ids(
    baseline: list[Shard], candidate: list[Shard], reading: Reading
) -> dict[str, list[str]]:
    """Map each ID that an older release made from a position, such as "Row #3", to the current ID.

    Positions follow the baseline's order. Those past its end go to the added cases, in order.
    """
    renames = renames_in(baseline, reading)
    if not renames:
        return {}
    in_candidate = renames_in(candidate, reading)
    added_positions = not_among(in_candidate, renames)
    added_cases = not_among(in_candidate.values(), set(renames.values()))
    renames.update(zip(added_positions, added_cases, strict=False))

    # A case that replaced a removed one is left without a position. Give it a name that the
    # pattern "Row #*" still matches.
    named = set(renames.values())
    renames |= {f"{old} (added)": new for old, new in in_candidate.items() if new not in named}
    current = {case_id for shard in baseline + candidate for case_id in shard.ids}
    return {old: [new] for old, new in renames.items() if old not in current}


def renames_in(shards: list[Shard], reading: Reading) -> dict[str, str]:
    """Form one side's IDs again as an older release did, and map those that differ to today's."""
    renames: dict[str, str] = {}
    if not any(row.former for shard in shards for row in shard.rows):
        return renames
    for run in runs_among(shards):
        varied = varied_parts(run)
        for shard in run:
            rows = [replace(row, **row.former) if row.former else row for row in shard.rows]
            # Use a copy of the shard, so that no notice about the old IDs reaches the report.
            old_ids = form_ids(replace(shard, shown=Shown()), rows, varied, reading)
            for old, new in zip(old_ids, shard.ids, strict=True):
                renames.setdefault(old, new)
    return {old: new for old, new in renames.items() if old != new}


def renamed_rules(rules: Rules, former_ids: dict[str, list[str]]) -> Rules:
    """Return a copy of the rules whose waivers and retired cases have the current IDs."""
    retired = [new for old in rules.cases["retired"] for new in former_ids.get(old, [old])]
    waivers = [
        waiver._replace(id=new)
        for waiver in rules.waivers
        for new in former_ids.get(waiver.id, [waiver.id])
    ]
    return replace(
        rules, cases=rules.cases | {"retired": retired}, waivers=waivers, former_ids=former_ids
    )


def renamed_suite(suite: Suite, former_ids: dict[str, list[str]]) -> Suite:
    """Return the suite with the current IDs. A merged case is critical if any part of it was."""
    if not former_ids:
        return suite
    cases: dict[str, Case] = {}
    for case in suite.cases.values():
        for new in former_ids.get(case.id, [case.id]):
            if new not in cases:
                cases[new] = replace(case, id=new)
            elif case.critical:
                cases[new].critical = True
    return suite._replace(cases=cases)
