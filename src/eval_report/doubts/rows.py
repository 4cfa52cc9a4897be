"""Gather the doubts about the files of rows."""

from collections.abc import Iterator

from eval_report.base.lookup import not_among
from eval_report.doubts.changes import (
    doubts_about_expected_answer,
    doubts_about_grader,
    may_be_the_expected_answer,
    may_name_the_grader,
)
from eval_report.doubts.doubt import Doubt
from eval_report.doubts.fields import fields_to_doubt
from eval_report.doubts.pass_field import doubts_about_pass_field
from eval_report.doubts.ungraded import doubts_about_errors
from eval_report.verdict.records import Verdict


def doubts_about_rows(verdict: Verdict) -> Iterator[Doubt]:
    """Yield the other meanings that the tables' fields may have, unless the user settled them.

    A `[schema]` on both sides settles them all.
    """
    comparison, fields = verdict.comparison, verdict.rules.fields
    runs = comparison.baseline.shards + comparison.candidate.shards + comparison.reruns
    shards = list({id(shard): shard for shard in runs if shard.is_rows}.values())
    if all(shard.schema is not None for shard in shards):
        return
    names = fields_to_doubt(shards, fields)
    lower_passes = any(threshold.better == "lower" for threshold in comparison.grading.thresholds)
    for name in names:
        yield from doubts_about_errors(name, shards, fields, lower_passes)
        if may_be_the_expected_answer(name, shards, fields):
            yield from doubts_about_expected_answer(name, comparison)
    if not (fields.get("passed") or fields.get("pass_when")):
        yield from doubts_about_pass_field(shards, verdict)
    if fields.get("pass_when"):  # any other value is then read as a wrong answer
        for name in shards[0].scoring.pass_fields:
            yield from doubts_about_errors(name, shards, fields, lower_passes)
    if fields.get("grader") == []:  # the user has said that no field names the grader
        return
    beside_rows = [key for shard in shards for key in shard.table.about]
    names += not_among(beside_rows, fields.get("ignore", []))
    for name in not_among(dict.fromkeys(names), fields.get("grader", [])):
        if may_name_the_grader(name, shards):
            yield from doubts_about_grader(name, comparison)
