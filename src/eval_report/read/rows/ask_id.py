"""Ask which field identifies a case."""

from itertools import chain

from eval_report.base.errors import InputError, Where
from eval_report.base.flags import field_flag, field_flags
from eval_report.base.results import Shard
from eval_report.base.rules import Settings
from eval_report.base.score_names import name_as_words, words_of
from eval_report.base.sentences import Phrase, Text
from eval_report.read.rows.cells import field_has_type, looks_like_pass_field
from eval_report.read.rows.field_names import (
    JUDGE_COMMENT_NAME,
    UNNAMED,
    has_usual_name,
    names_a_grade,
)
from eval_report.read.rows.questions import Choice, describe_choices, describe_fields
from eval_report.read.rows.shards import has_role, shards_of_role, texts_across
from eval_report.read.rows.totals import FILE_HAS_NO_ROWS, holds_only_totals


def ask_for_the_id(shards: list[Shard], says: Phrase, extra_fields: Settings) -> InputError:
    """Return a refusal that lists the fields which could be the ID, as both runs share values.

    The best is offered if most of its values are shared, and it is unique or named like an ID.
    `extra_fields` are settings that are added to every choice.
    """
    first, table = shards[0], shards[0].table
    if holds_only_totals(table):
        return InputError(
            FILE_HAS_NO_ROWS(names=list(table.columns), flag=field_flag("rows", "PATH"))
        )
    old = shards_of_role(shards, first.source.role)
    new = shards_of_role(shards, "candidate") or old
    choices, ranks = [], {}
    for name in table.columns:
        if not could_name_a_case(first, name):
            continue
        texts = texts_across(old, [name])
        values = set(texts)
        shared = len(values & set(texts_across(new, [name])) - {""})
        if shared and (len(values) > 1 or len(texts) == 1):
            gives = SO_MANY_IDS(n=len(values), rows=len(texts), shared=shared)
            choices.append(Choice({"id": [name]} | extra_fields, gives))
            is_named = words_of(name)[-1] == "id" or has_usual_name(name, "name", "input")
            if 2 * shared > len(values) and (is_named or len(values) == len(texts)):
                ranks[name] = (shared, is_named)
    best = max(ranks, key=lambda name: ranks[name], default="<FIELD>")
    details = describe_fields(table) + describe_choices(choices)
    flags = field_flags({"id": [best]} | extra_fields)
    return InputError(says, Where(file=first.source.path), details, flags)


SO_MANY_IDS = Text(
    en="{n} IDs in {rows} rows, of which {shared} are in both runs",
    zh="{rows} 行中有 {n} 个 ID，其中 {shared} 个在基线和候选中都有",
)


def could_name_a_case(shard: Shard, name: str) -> bool:
    """Return whether a field could identify a case.

    An answer, a grade, a judge's comment, an error and a measurement cannot, since they change from
    run to run.
    """
    table = shard.table
    if has_role(name, [shard], "output", "reason", "error", "passed") or name == UNNAMED:
        return False
    if (
        JUDGE_COMMENT_NAME.search(name_as_words(name))
        or names_a_grade(name)
        or has_usual_name(name, "output")
    ):
        return words_of(name)[-1] == "id"
    if (
        field_has_type(table, name, dict, list)
        or looks_like_pass_field(table, name)
        or has_usual_name(name, "error")
    ):
        return False
    return words_of(name)[-1] == "id" or name not in shard.scoring.names


def check_shared_ids(baseline: list[Shard], candidate: list[Shard]) -> None:
    """Refuse two runs that have no ID in common."""
    ids = set(chain.from_iterable(shard.ids for shard in baseline))
    if all(ids.isdisjoint(shard.ids) for shard in candidate):
        roles = baseline[0].roles
        says = RUNS_SHARE_NO_ID(
            names=roles.get("id") or roles["input"], flag=field_flag("id", "NAME")
        )
        # If the IDs were made from the inputs, every input differs. So turn that role off, or the
        # cases would all count as edited once another field pairs them.
        raise ask_for_the_id(baseline + candidate, says, {} if "id" in roles else {"input": [""]})


RUNS_SHARE_NO_ID = Text(
    en="The two runs have no value of {names} in common, so no case can be paired.\n"
    "Check that both ran the same cases, or name the field that identifies a case with {flag}.",
    zh="两次运行的 {names} 没有任何相同的值，无法配对。\n"
    "请确认两次运行的是同一批用例，或用 {flag} 指定作为用例 ID 的字段。",
)
