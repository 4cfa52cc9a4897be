"""Gathering the doubts about a table of rows."""

from collections.abc import Iterator
from itertools import chain

from eval_report.base.lookup import not_among
from eval_report.doubts.changes import (
    doubt_of_the_expected_answer,
    doubt_of_the_grader,
    may_be_the_expected_answer,
    may_name_the_grader,
)
from eval_report.doubts.doubt import Doubt
from eval_report.doubts.fields import fields_to_doubt
from eval_report.doubts.outages import doubts_of_an_outage
from eval_report.doubts.verdict_field import doubts_of_the_verdict
from eval_report.verdict.records import Verdict


def doubts_about_rows(verdict: Verdict) -> Iterator[Doubt]:
    """What else the fields of a table may mean. What the user has said is not doubted."""
    comparison, fields = verdict.comparison, verdict.rules.fields
    runs = comparison.baseline.shards + comparison.candidate.shards + comparison.reruns
    shards = list({id(shard): shard for shard in runs if shard.table}.values())
    names = fields_to_doubt(shards, fields)
    lower_passes = any(threshold.better == "lower" for threshold in comparison.grading.thresholds)
    for name in names:
        yield from doubts_of_an_outage(name, shards, fields, lower_passes)
        if may_be_the_expected_answer(name, shards, fields):
            yield from doubt_of_the_expected_answer(name, comparison)
    if shards and not (fields.get("passed") or fields.get("pass_when")):
        yield from doubts_of_the_verdict(shards, verdict)
    keys = chain(
        names, *(not_among(shard.table.about, fields.get("ignore", [])) for shard in shards)
    )
    for name in not_among(dict.fromkeys(keys), fields.get("grader", [])):
        if may_name_the_grader(name, shards) and fields.get("grader") != []:
            yield from doubt_of_the_grader(name, comparison)
