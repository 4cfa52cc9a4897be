"""Refuse the mistakes that show only when the tables of both runs are seen together."""

from itertools import chain

from eval_report.base.errors import InputError, Where
from eval_report.base.results import Shard
from eval_report.base.score_names import is_usage, names_a_harm
from eval_report.base.sentences import Text
from eval_report.read.files.reading import Reading
from eval_report.read.rows.cells import column_outcomes
from eval_report.read.rows.questions import field_is_missing
from eval_report.read.rows.shards import shards_of_role


def check_named_values(reading: Reading) -> None:
    """Refuse an `error_when` field or a `pass_when` value that neither run has, as a typo."""
    import difflib

    shards = [shard for shard in reading.tables if shard.source.role != "rerun"]
    job, first = reading.job, reading.tables[0].table
    for name in reading.fields.get("error_when", {}):
        if not job.baseline or any(name in shard.table.columns for shard in shards):
            continue
        # JSON has no header, so on a day with no error it may lack the key. Only a near miss of
        # a key that it does have is then taken for a mistake.
        if first.delimiter or difflib.get_close_matches(name, list(first.columns), cutoff=0.8):
            raise field_is_missing(first, name, "error_when")
    values = reading.fields.get("pass_when")
    has_other_formats = len(shards) < len(job.baseline + job.candidate)
    if not values or has_other_formats:
        return
    for name in reading.tables[0].scoring.pass_fields:
        if not any("pass" in column_outcomes(shard.table, name, values) for shard in shards):
            found = list(dict.fromkeys(first.texts(name)))
            raise InputError(PASS_WHEN_MATCHES_NOTHING(values=values, name=name, found=found))


PASS_WHEN_MATCHES_NOTHING = Text(
    en="No row of either run has a value that `pass_when` lists ({values}) in its field {name}.\n"
    "Choose from: {found}.",
    zh="基线和候选的 {name} 字段中都没有 `pass_when` 指定的值（{values}）。\n可选的值有：{found}。",
)


def refuse_lists_of_failures(shards: list[Shard]) -> None:
    """Refuse two runs that pass nothing and have different cases, as lists of failures would."""
    sides = [shards_of_role(shards, role) for role in ("baseline", "candidate")]
    old, new = ({case_id for shard in side for case_id in shard.ids} for side in sides)
    if old and new and old != new and all(map(has_only_failures, chain(*sides))):
        raise InputError(FILE_LISTS_ONLY_FAILURES(), Where(file=shards[0].source.path))


FILE_LISTS_ONLY_FAILURES = Text(
    en="No case passes, and the runs hold different cases, so the files seem to list only "
    "failures.\n"
    "Write a row for every case, including those that pass.",
    zh="没有任何用例通过，且两侧的用例不同，文件似乎只列出了失败的用例。\n"
    "请为每个用例都写一行，包括通过的用例。",
)


def has_only_failures(shard: Shard) -> bool:
    """Return whether no row passed, judging by the scores if the file has no pass field."""
    if shard.scoring.pass_fields or all(result.get("error") for result in shard.results):
        return not any(result.get("passed") for result in shard.results)
    outcomes_by_score = [
        column_outcomes(shard.table, name) for name in shard.scoring.names if not is_usage(name)
    ]
    return set(chain(*outcomes_by_score)) == {"fail"} and not any(
        map(names_a_harm, shard.scoring.names)
    )
