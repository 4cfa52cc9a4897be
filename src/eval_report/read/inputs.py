"""Reading every file of a job, and checking that the two sides are really different runs."""

import os
from dataclasses import replace
from functools import partial

from eval_report.base.errors import InputError, Where
from eval_report.base.flags import WHERE_FLAGS
from eval_report.base.inputs import Inputs
from eval_report.base.job import Job
from eval_report.base.lookup import not_among
from eval_report.base.results import Shard
from eval_report.base.rules import Rules, Settings
from eval_report.base.sentences import Text
from eval_report.read.false_edits import undo_false_edits
from eval_report.read.files.ids import assign_ids
from eval_report.read.files.load import load
from eval_report.read.files.reading import Reading, runs_among
from eval_report.read.formats import read_shard
from eval_report.read.former_ids import find_former_ids, renamed_rules, renamed_suite
from eval_report.read.native import load_suite
from eval_report.read.rows.ask_id import check_shared_ids
from eval_report.read.rows.interpret import interpret_tables
from eval_report.read.rows.roles import MARK_ROLES
from eval_report.read.rules_file import load_rules
from eval_report.read.slice_fields import refuse_ambiguous_slices, separate_slices, with_slice_names
from eval_report.verdict.limits import gated_scores


def read_inputs(job: Job) -> Inputs:
    """Read the rules, the suite and the runs. Problems in the suite and runs are shown together."""
    refuse_a_file_twice(job)
    rules = rules_for_job(job)
    reading = reading_for(job, rules)

    errors, suite = InputError(), None
    if job.suite:
        with errors.gathering():
            suite = load_suite(job.suite)
    if errors.is_final():
        raise errors
    # The first graded rerun replaces an error, and the first few are a critical case's trials.
    first_reruns_count = rules.cases["retries"] or job.can_rerun
    paths = {
        "baseline": sorted_by_file_name(job.baseline),
        "candidate": sorted_by_file_name(job.candidate),
        "rerun": job.reruns if first_reruns_count else sorted_by_file_name(job.reruns),
    }
    with errors.gathering():
        baseline, candidate, reruns = read_runs(paths, reading)
    errors.raise_if_any()

    if not job.alone:
        check_sides(baseline, candidate, [] if job.own_reruns else reruns)
    if reruns and not (rules.steady or rules.cases["retries"] or job.alone or job.can_rerun):
        raise InputError(RERUN_NEEDS_STEADY_RULE())

    if not suite:  # a suite file has the slices
        # A pull request that settles a name is still judged by the rules that lack the field.
        refuse_ambiguous_slices(job.own_rules or rules, reading.slices)
        rules = with_slice_names(rules, reading.slices)
    former_ids = find_former_ids(baseline or candidate, candidate, reading)
    base_cases = [] if suite else job.base_cases
    if job.base_suite:
        base_suite = renamed_suite(load_suite(job.base_suite), former_ids)
        base_cases = list(base_suite.cases.values())
    return Inputs(
        rules=renamed_rules(rules, former_ids),
        suite=renamed_suite(suite, former_ids) if suite else None,
        base_cases=base_cases,
        baseline=baseline,
        candidate=candidate,
        reruns=reruns,
    )


RERUN_NEEDS_STEADY_RULE = Text(
    en="`--rerun` has no effect without `[steady]` or `[cases] retries`.\n"
    "Add one to the rules, or leave the flag out.",
    zh="没有 `[steady]` 或 `[cases] retries` 时，`--rerun` 不起作用。\n"
    "请在规则中加上其一，或去掉该参数。",
)


def sorted_by_file_name(paths: list[str]) -> list[str]:
    """Sort paths by file name, so that the order of the arguments does not change the report."""
    return sorted(paths, key=lambda path: (os.path.basename(path), path))


def rules_for_job(job: Job) -> Rules:
    """Load the rules, and add what the job supplies: `--field`, and newly retired cases."""
    rules = load_rules(job.rules)
    if rules.is_blank and not job.has_rules_of_a_base:  # a pull request could not mend those
        raise InputError(RULES_FILE_IS_BLANK(), rules.where(""))
    retired = rules.cases["retired"]
    if rules.cases["may_change"]:
        retired = retired + not_among(job.own_retired, set(retired))
    return replace(
        rules, fields=rules.fields | job.fields, cases=rules.cases | {"retired": retired}
    )


RULES_FILE_IS_BLANK = Text(
    en="The rules file is blank, as after a command that failed to write it.\n"
    "Draft it again with `--init`, or leave it out to use the default rules.",
    zh="规则文件是空的，可能是写入它的命令失败了。\n"
    "请用 `--init` 重新生成；如果想用默认规则，请不要传入它。",
)


def reading_for(job: Job, rules: Rules) -> Reading:
    """Return the state with which the readers start."""
    deciding = [name for name, settings in rules.scores.items() if "pass_at" in settings]
    if job.scorer is not None:
        deciding.insert(0, job.scorer)
    return Reading(
        job=job,
        fields=rules.fields,
        used_scores=deciding + gated_scores(rules),
        by_score=bool(deciding),
        finds_roles=rules.schema is None,
        sides=rules_by_side(job, rules),
    )


def rules_by_side(job: Job, rules: Rules) -> dict[str, Rules]:
    """Return the `[schema]` and the `[fields]` with which each side's files are read.

    The baseline is held to the schema that it was recorded with, which may be none. The candidate
    is held to the pull request's, or if that has none, to the one of the rules that judge. A
    stored run that is read alone is the candidate, and its own schema may be none too.
    """

    def with_schema_of(other: Rules) -> Rules:
        if other.schema is None:
            return Rules(fields=rules.fields)
        return Rules(fields=with_more_errors(rules.fields, other.fields), schema=other.schema)

    own = with_schema_of(rules)
    if job.own_rules and (job.own_rules.schema is not None or job.alone):
        own = with_schema_of(job.own_rules)
    return {"baseline": with_schema_of(job.recorded_rules or rules), "candidate": own, "rerun": own}


def with_more_errors(fields: Settings, other: Settings) -> Settings:
    """Add to `[fields]` whatever another one says marks an error, a skip or a cached reply.

    A schema may allow a value only because its own `[fields]` gives it that meaning. No other role
    is taken over, so that a pull request cannot choose what passes or how cases are paired.
    """

    def joined(first: Settings, second: Settings, key: str) -> list[str]:
        return list(dict.fromkeys(first.get(key, []) + second.get(key, [])))

    merged = fields | {role: joined(fields, other, role) for role in MARK_ROLES if other.get(role)}
    if more := other.get("error_when"):
        known = fields.get("error_when", {})
        merged["error_when"] = {name: joined(known, more, name) for name in known | more}
    return merged


def refuse_a_file_twice(job: Job) -> None:
    """Refuse a file that is named twice, unless each side selects different rows from it."""
    if job.baseline_where == job.candidate_where:
        groups = [job.baseline + job.candidate + job.reruns + job.init]
    else:
        groups = [job.baseline, job.candidate + job.reruns]
    for paths in groups:
        seen: dict[object, str] = {}
        for path in paths:
            identity = identity_of(path)
            if identity in seen:
                raise InputError(
                    FILE_IS_NAMED_TWICE(other=seen[identity], **WHERE_FLAGS), Where(file=path)
                )
            seen[identity] = path


FILE_IS_NAMED_TWICE = Text(
    en="One file is named twice, here and as {other}.\n"
    "Pass each run's own files: no run can block itself. If one file holds both runs, add "
    "{old} and {new}.",
    zh="同一个文件传了两次，另一处是 {other}。\n"
    "请分别传入各次运行的文件，与自身比较永远不会拦截。如果一个文件里有两次运行，请加上 "
    "{old} 和 {new}。",
)


def identity_of(path: str) -> object:
    """Return a value that is equal for all paths and links that lead to the same file."""
    try:
        status = os.stat(path)
    except OSError:
        return object()  # reading it will say what is wrong
    if status.st_ino:
        return status.st_dev, status.st_ino
    return os.path.realpath(path)


def read_runs(paths: dict[str, list[str]], reading: Reading) -> list[list[Shard]]:
    """Read the files of each role, in the order of `paths`, and give every result its ID."""
    errors, sides = InputError(), []
    for role in paths:
        shards = []
        for path in paths[role]:
            with errors.gathering():
                shards.append(load(role, path, partial(read_shard, reading)))
            if errors.is_final():
                raise errors
        formats = sorted({shard.source.format for shard in shards})
        if len(formats) > 1:
            errors.add(FORMATS_ARE_MIXED(names=formats), Where(file=", ".join(paths[role])))
        if reading.schema_of(role) is not None and (others := not_among(formats, ["rows"])):
            where = Where(file=", ".join(paths[role]))
            raise InputError(SCHEMA_NEEDS_ROWS(format=others[0]), where)
        sides.append(shards)
    errors.raise_if_any()
    interpret_tables(reading)
    for shards in sides:
        for run in runs_among(shards):
            assign_ids(run, reading)
    undo_false_edits(reading.tables)
    reading.slices = separate_slices(reading.tables)
    return sides


SCHEMA_NEEDS_ROWS = Text(
    en="`[schema]` describes your own rows, and this file has the format {format}.\n"
    "Remove that table from the rules.",
    zh="`[schema]` 只用于自定义的结果行，而这个文件是 {format} 格式。\n请从规则中删除该表。",
)
FORMATS_ARE_MIXED = Text(
    en="The files of one side are in different formats: {names}.\nPass only the shards of one run.",
    zh="同一侧的文件格式不一致：{names}。\n请只传入同一次运行的分片。",
)


def check_sides(baseline: list[Shard], candidate: list[Shard], reruns: list[Shard]) -> None:
    """Refuse sides that share rows or cannot be paired, and a rerun that copies the baseline."""
    for shard in candidate:
        if (shard.origin.selection or baseline[0].origin.selection) and shares_first_row(
            shard, baseline
        ):
            raise InputError(SELECTIONS_OVERLAP(), shard.where(0))
    baseline_hashes = {shard.source.sha256 for shard in baseline}
    for shard in reruns:
        if shard.source.sha256 in baseline_hashes:
            raise InputError(RERUN_IS_THE_BASELINE(), Where(file=shard.source.path))
    if baseline[0].is_rows and candidate[0].is_rows:
        check_shared_ids(baseline, candidate)


SELECTIONS_OVERLAP = Text(
    en="This row is selected for both the baseline and the candidate.\n"
    "Select different rows for each: no run can block itself.",
    zh="这一行同时被选入了基线和候选。\n请为两侧选择不同的行，与自身比较永远不会拦截。",
)
RERUN_IS_THE_BASELINE = Text(
    en="This rerun has the same bytes as a file of the baseline.\n"
    "Run the candidate again, and pass that file.",
    zh="这份重跑结果与基线文件的内容完全相同。\n请重新运行候选，并传入新生成的文件。",
)


def shares_first_row(shard: Shard, others: list[Shard]) -> bool:
    """Return whether a shard starts at the same row of the same file as one of the others."""
    identity, place = identity_of(shard.source.path), shard.where(0)._replace(file="")
    return any(
        identity_of(other.source.path) == identity and other.where(0)._replace(file="") == place
        for other in others
    )
