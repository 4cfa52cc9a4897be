"""Reading every file of a job, each with the reader of its format."""

import os
from collections.abc import Callable
from functools import partial

from eval_report.base.errors import InputError, Where
from eval_report.base.flags import WHERE_FLAGS, Flag, field_flag
from eval_report.base.inputs import Inputs
from eval_report.base.job import Job
from eval_report.base.lookup import not_among
from eval_report.base.results import ReaderNotice, Shard, Source
from eval_report.base.rules import Rules
from eval_report.base.sentences import Text
from eval_report.read.files.ids import identify
from eval_report.read.files.load import FILE_IS_EMPTY, Document, decode, load
from eval_report.read.files.reading import Reading, runs_among
from eval_report.read.former_ids import former_ids, rename_in_rules, renamed_suite
from eval_report.read.native import load_suite, read_native
from eval_report.read.rows.ask_id import check_shared_ids
from eval_report.read.rows.interpret import interpret_tables, read_rows
from eval_report.read.rules_file import load_rules
from eval_report.read.tools.readers import READERS
from eval_report.verdict.limits import gated_scores


def read_inputs(job: Job) -> Inputs:
    """Read every file, and show the problems of all of them at once."""
    refuse_a_file_twice(job)
    rules = load_rules(job.rules)
    reading = reading_for(job, rules)

    errors, suite = InputError(), None
    if job.suite:
        with errors.gathering():
            suite = load_suite(job.suite)
    if errors.is_final():
        raise errors
    paths = {
        "baseline": by_name(job.baseline),
        "candidate": by_name(job.candidate),
        "rerun": job.reruns if rules.cases["retries"] else by_name(job.reruns),  # the first counts
    }
    with errors.gathering():
        baseline, candidate, reruns = read_runs(paths, reading)
    errors.raise_if_any()

    if not job.alone:
        check_sides(baseline, candidate, [] if job.own_reruns else reruns)
    if rules.cases["may_change"]:
        rules.cases["retired"] += not_among(job.own_retired, set(rules.cases["retired"]))
    if reruns and not (rules.steady or rules.cases["retries"] or job.alone):
        raise InputError(RERUN_NEEDS_STEADY_RULE())
    rules.former_ids = reading.split_ids | former_ids(baseline or candidate, candidate, reading)
    rename_in_rules(rules)
    base_cases = [] if suite else job.base_cases
    if job.base_suite:
        base_suite = renamed_suite(load_suite(job.base_suite), rules.former_ids)
        base_cases = list(base_suite.cases.values())
    return Inputs(
        rules=rules,
        suite=renamed_suite(suite, rules.former_ids) if suite else None,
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


def by_name(paths: list[str]) -> list[str]:
    return sorted(paths, key=lambda path: (os.path.basename(path), path))


def reading_for(job: Job, rules: Rules) -> Reading:
    rules.fields |= job.fields
    marked = [name for name, settings in rules.scores.items() if "pass_at" in settings]
    deciding = marked if job.scorer is None else [job.scorer, *marked]
    return Reading(
        job=job,
        fields=rules.fields,
        used_scores=deciding + gated_scores(rules),
        by_score=bool(deciding),
    )


def refuse_a_file_twice(job: Job) -> None:
    """One file may be named twice only as both sides, with different rows selected for each."""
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
    """What is the same for every name and link of one file."""
    try:
        status = os.stat(path)
    except OSError:
        return object()  # reading it will say what is wrong
    if status.st_ino:
        return status.st_dev, status.st_ino
    return os.path.realpath(path)


def read_runs(paths: dict[str, list[str]], reading: Reading) -> list[list[Shard]]:
    """The shards of each role, with an ID for every result."""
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
        sides.append(shards)
    errors.raise_if_any()
    interpret_tables(reading)
    for shards in sides:
        for run in runs_among(shards, reading):
            identify(run, reading)
    return sides


FORMATS_ARE_MIXED = Text(
    en="The files of one side are in different formats: {names}.\nPass only the shards of one run.",
    zh="同一侧的文件格式不一致：{names}。\n请只传入同一次运行的分片。",
)


def read_shard(reading: Reading, source: Source, data: bytes) -> Shard:
    document = decode(source, reading.job.make_readable(data))
    name, read = choose_reader(document, reading)
    shard = read(document._replace(source=source._replace(format=name)), reading)
    if not (shard.results or shard.table):
        raise InputError(FILE_IS_EMPTY())
    if reading.selection(source.role) and not shard.selection:
        raise InputError(FORMAT_CANNOT_BE_SELECTED_FROM(format=name, **WHERE_FLAGS))
    unused = not_among(reading.fields, ["input", "ignore"] if name == "promptfoo" else [])
    if unused and name != "rows":
        shard.notices.append(ReaderNotice("unused_fields", "names", unused, FIELDS_HAVE_NO_EFFECT))
    return shard


FORMAT_CANNOT_BE_SELECTED_FROM = Text(
    en="Rows cannot be selected from a file in the format {format}.\n"
    "{old} and {new} serve your own rows and promptfoo's files.",
    zh="{format} 格式的文件不支持按条件筛选。\n"
    "{old} 和 {new} 只适用于自定义结果和 promptfoo 的文件。",
)
FIELDS_HAVE_NO_EFFECT = Text(
    en="These roles of `[fields]` or `--field` have no effect on this format: {items}.",
    zh="`[fields]` 或 `--field` 中的这些设置对该格式不起作用：{items}。",
)


def choose_reader(
    document: Document, reading: Reading
) -> tuple[str, Callable[[Document, Reading], Shard]]:
    """The format's name and its reader. What the user says beats what a file looks like."""
    if document.syntax == "text":
        return "rows", read_rows
    is_json = document.syntax == "json"
    names = set(document.top) if is_json and type(document.top) is dict else set()
    if names >= {"suite", "run"}:
        return "native", read_native
    if is_json and (reading.fields.get("rows") or reading.fields.get("passed")):
        return "rows", read_rows

    could_be_a_tools = bool(names) and "suite" not in names and not names >= {"id", "passed"}
    if could_be_a_tools or not is_json:
        for known in READERS:
            if known.syntax == document.syntax and known.detect(document.top):
                return known.name, known.read
    if not is_json:
        raise InputError(FORMAT_IS_UNKNOWN(names=list(dict.fromkeys(r.name for r in READERS))))
    if reading.fields or not reading.job.suite:
        return "rows", read_rows
    if names & {"suite", "run", "results", "cases", "id", "passed"}:
        return "native", read_native  # near enough for its checks to say what is wrong
    raise InputError(
        JSON_BESIDE_A_SUITE_IS_NOT_NATIVE(suite=Flag("--suite"), flag=field_flag("id", "id"))
    )


FORMAT_IS_UNKNOWN = Text(
    en="The file is in no known format.\n"
    "Known: CSV, JSON and JSON Lines with a row for each case, {names}. Save a spreadsheet as "
    "CSV.",
    zh="无法识别文件格式。\n"
    "支持：每个用例一行的 CSV、JSON、JSON Lines，以及 {names}。电子表格请另存为 CSV。",
)
JSON_BESIDE_A_SUITE_IS_NOT_NATIVE = Text(
    en="The file is in no known format: beside {suite}, JSON is a native run or another tool's "
    "file.\n"
    "A native run has `suite`, `run` and `results`. To read your own rows, name a field, as "
    "in {flag}.",
    zh="无法识别文件格式：指定了 {suite} 时，JSON 按原生格式或其他工具的文件读取。\n"
    "原生格式应包含 `suite`、`run` 和 `results`。要读取自定义的结果，请指定任意一个字段，例如 "
    "{flag}。",
)


def check_sides(baseline: list[Shard], candidate: list[Shard], reruns: list[Shard]) -> None:
    """Refuse sides that could never block, and a rerun that is really the baseline."""
    for shard in candidate:
        if (shard.selection or baseline[0].selection) and starts_alike(shard, baseline):
            raise InputError(SELECTIONS_OVERLAP(), shard.where(0))
    baseline_hashes = {shard.source.sha256 for shard in baseline}
    for shard in reruns:
        if shard.source.sha256 in baseline_hashes:
            raise InputError(RERUN_IS_THE_BASELINE(), Where(file=shard.source.path))
    if baseline[0].table and candidate[0].table:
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


def starts_alike(shard: Shard, others: list[Shard]) -> bool:
    """Whether a shard begins with the very row that one of the others does."""
    identity, place = identity_of(shard.source.path), shard.where(0)._replace(file="")
    return any(
        identity_of(other.source.path) == identity and other.where(0)._replace(file="") == place
        for other in others
    )
