"""Read the run that the rules are drafted from, and ask about whatever is not certain.

Rules with a `[schema]` raise no doubt later, so this is the only chance to ask.
"""

from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from eval_report.base.errors import InputError, Where
from eval_report.base.job import Job
from eval_report.base.lookup import not_among
from eval_report.base.results import Grading, Shard
from eval_report.base.rules import Rules, Settings
from eval_report.base.score_names import names_a_harm
from eval_report.base.table import is_list_path
from eval_report.doubts.fields import fields_to_doubt
from eval_report.doubts.pass_field import doubts_about_answers, doubts_about_attacks, is_subcheck
from eval_report.read.files.reading import Reading
from eval_report.read.grading import check_reader_output, choose_grading, grade
from eval_report.read.inputs import read_runs, reading_for, sorted_by_file_name
from eval_report.read.rows.ask_pass_field import (
    ask_what_passes,
    ask_which_values_pass,
    pass_field_choices,
)
from eval_report.read.rows.cells import column_outcomes
from eval_report.read.rows.field_names import has_clear_pass_name, names_a_grade
from eval_report.read.rows.outcomes import errors_in_fields


class GradedRun(NamedTuple):
    """The files of the run, and how they were read and graded."""

    shards: list[Shard]
    grading: Grading
    rules: Rules


def read_graded_run(job: Job, rules: Rules) -> GradedRun:
    """Read and grade the files of `--init`. Raise a question if it is not certain what passes."""
    reading = reading_for(job, rules)
    try:
        (shards,) = read_runs({"baseline": sorted_by_file_name(job.init)}, reading)
    except InputError:
        ask_about_third_values(reading)
        amended = fields_for_errors_on_passes(reading)
        if not amended:
            raise
        return read_graded_run(job, replace(rules, fields=rules.fields | amended))

    grading = choose_grading(job, rules, shards)
    for shard in shards:
        check_reader_output(shard)
        grade(shard, grading)
    if has_weak_pass_field(shards[0], rules.fields):
        ask_about_weak_pass_field(shards, job, rules.fields)
    return GradedRun(shards, grading, rules)


def ask_about_third_values(reading: Reading) -> None:
    """Ask which values pass, if the pass field also has one such as `partial`."""
    if not reading.roles or reading.fields.get("pass_when"):
        return
    for shard in reading.tables:
        names = [name for name in reading.roles["passed"] if name in shard.table.columns]
        if any(None in column_outcomes(shard.table, name) for name in names):
            raise ask_which_values_pass(shard, names)


def fields_for_errors_on_passes(reading: Reading) -> Settings:
    """Return the settings under which a row that passed with an error is an error, if one did.

    The role `error` refuses such a row, while `error_when` overrules its pass.
    """
    roles = reading.roles or {}
    if not (roles.get("error") and roles.get("passed")):
        return {}
    pass_when = reading.fields.get("pass_when", [])
    for table in (shard.table for shard in reading.tables):
        if not_among(roles["error"] + roles["passed"], table.columns):
            continue
        outcomes = [column_outcomes(table, name, pass_when) for name in roles["passed"]]
        for index in errors_in_fields(table, roles["error"]):
            if all(column[index] == "pass" for column in outcomes):
                error_when = {name: ["*"] for name in roles["error"]}
                return {
                    "error": [],
                    "error_when": error_when | reading.fields.get("error_when", {}),
                }
    return {}


def has_weak_pass_field(shard: Shard, fields: Settings) -> bool:
    """Return whether the pass field was found by a name that may mean something else."""
    if not shard.is_rows or fields.get("passed") or fields.get("pass_when"):
        return False
    return not all(map(has_clear_pass_name, shard.scoring.pass_fields))


def ask_about_weak_pass_field(shards: list[Shard], job: Job, fields: Settings) -> None:
    """Ask if another field may say which cases pass, or if this one may mean something else."""
    taken = shards[0].scoring.pass_fields[0]
    for name in not_among(pass_field_choices(shards), [taken]):
        is_a_grade = names_a_grade(name) and not names_a_harm(name)
        if is_list_path(name) or (is_a_grade and not is_subcheck(name, taken, shards)):
            raise ask_what_passes(shards, job, fields)
    answers = fields_to_doubt(shards, fields) + shards[0].roles.get("expected", [])
    for doubt in chain(
        doubts_about_attacks(taken, shards), doubts_about_answers(taken, answers, shards)
    ):
        raise InputError(doubt.says, Where(file=shards[0].source.path))
