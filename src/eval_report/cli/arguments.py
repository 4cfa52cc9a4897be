"""Define the gate's flags, and turn a command line into a job."""

import os
import time
from collections.abc import Sequence
from itertools import chain
from typing import Any

from eval_report.base.errors import InputError, Where, suggest
from eval_report.base.flags import Flag
from eval_report.base.job import Job
from eval_report.base.numbers import parse_number
from eval_report.base.rules import Settings
from eval_report.base.sentences import Text
from eval_report.cli.options import (
    FLAG_NEEDS_VALUE,
    FLAG_WAS_GIVEN_TWICE,
    Option,
    language_of,
    parse_options,
    usage_error,
)
from eval_report.cli.output import FOLDER_EXISTS
from eval_report.read.files.settings import choice_reader
from eval_report.read.rules_file import FIELD_ROLES


def gate_options() -> dict[str, Option]:
    """Return the gate's flags, in the order in which --help lists them."""

    def option(flag: str, value: str, **settings: Any) -> tuple[str, Option]:
        return flag, Option(value=value, help=FLAG_HELP[flag], **settings)

    return dict(
        [
            option("--baseline", "FILE", several=True),
            option("--candidate", "FILE", several=True),
            option("--suite", "FILE"),
            option("--rules", "FILE"),
            option("--out-dir", "DIR", read=read_folder),
            option("--lang", "en|zh", read=choice_reader("en", "zh")),
            option("--scorer", "NAME"),
            option("--pass-at", "X", read=parse_number),
            option("--field", "ROLE=PATH", read=read_assignment, repeatable=True),
            option("--baseline-where", "KEY=VALUE", read=read_assignment, repeatable=True),
            option("--candidate-where", "KEY=VALUE", read=read_assignment, repeatable=True),
            option("--repeats", ""),
            option("--rerun", "FILE", several=True),
            option("--init", "FILE", several=True),
            option("--write", "FILE"),
        ]
    )


FLAG_HELP = {
    "--baseline": Text(en="the old run, or its shards", zh="基线结果或其分片"),
    "--candidate": Text(en="the new run, or its shards", zh="候选结果或其分片"),
    "--suite": Text(en="the cases; needed only for native runs", zh="用例集；仅原生格式必需"),
    "--rules": Text(en="rules in TOML", zh="TOML 格式的规则文件"),
    "--out-dir": Text(
        en="a new folder for the reports (default: under eval-output)",
        zh="新的报告目录（默认建在 eval-output 下）",
    ),
    "--lang": Text(
        en="the language (default: $EVAL_LANG, or en)", zh="语言（默认取 $EVAL_LANG，否则为 en）"
    ),
    "--scorer": Text(
        en="the score that decides, if there is no pass field",
        zh="没有通过字段时，用哪个分数判定",
    ),
    "--pass-at": Text(en="the value at which that score passes", zh="该分数的及格线"),
    "--field": Text(
        en="which field of your rows has a role, such as id or passed",
        zh="指定字段的用途，如 id、passed",
    ),
    "--baseline-where": Text(en="keep only these rows of the baseline", zh="基线只取符合条件的行"),
    "--candidate-where": Text(
        en="keep only these rows of the candidate",
        zh="候选只取符合条件的行",
    ),
    "--repeats": Text(
        en="the files of a side are several runs, which give each case its trials",
        zh="同一侧的文件来自多次运行，合起来作为每个用例的多次结果",
    ),
    "--rerun": Text(
        en="reruns of cases that failed or errored",
        zh="失败或出错用例的重跑结果",
    ),
    "--init": Text(en="draft rules from this run", zh="根据这次运行输出一份规则草稿"),
    "--write": Text(
        en="with --init: write them to this new file", zh="配合 --init：把草稿写入这个新文件"
    ),
}


def read_folder(path: str) -> str | None:
    """Return the path, or None if it has a line break, which would corrupt a step's outputs."""
    return None if {"\r", "\n"} & set(path) else path


def read_assignment(word: str) -> tuple[str, str] | None:
    """Split KEY=VALUE into its two parts, or return None if the word has another form."""
    key, equals, value = word.partition("=")
    return (key.strip(), value.strip()) if equals and key.strip() else None


def parse_gate_options(argv: Sequence[str]) -> Any:
    lang = language_of(argv)
    return parse_options(
        "eval-report", ABOUT, gate_options(), argv, lang, takes_files=True, usage=USAGE
    )


def file_to_write(argv: Sequence[str]) -> str | None:
    """Return the file that --write names. It is where a draft goes, and so no part of the job."""
    path: str | None = parse_gate_options(argv).write
    return path


def read_job(argv: Sequence[str], now: float | None) -> Job:
    """Parse the command line, check that its flags go together, and return the job."""
    lang = language_of(argv)
    options = parse_gate_options(argv)
    baseline, candidate, files = options.baseline or [], options.candidate or [], options.files
    if options.init:
        if baseline or candidate or files or options.rerun or options.out_dir:
            raise usage_error(INIT_TAKES_ONE_RUN())
    elif options.write:
        raise usage_error(WRITE_NEEDS_INIT())
    elif files:
        if len(files) != 2 or baseline or candidate:
            raise usage_error(GIVE_TWO_FILES(given=files))
        baseline, candidate = files[:1], files[1:]
    elif not baseline:
        raise usage_error(FLAG_NEEDS_VALUE(flag="--baseline") if candidate else GIVE_BOTH_RUNS())
    elif not candidate:
        raise usage_error(FLAG_NEEDS_VALUE(flag="--candidate"))
    if options.init:  # its one run is read as a baseline, whichever side it is meant for
        options.baseline_where = options.baseline_where or options.candidate_where
    if options.out_dir and os.path.lexists(options.out_dir):
        raise InputError(FOLDER_EXISTS(), Where(file=options.out_dir))
    return Job(
        baseline=result_files(baseline),
        candidate=result_files(candidate),
        reruns=result_files(options.rerun or []),
        suite=options.suite,
        rules=options.rules,
        scorer=options.scorer,
        pass_at=options.pass_at,
        repeats=options.repeats,
        fields=fields_from(options.field or []),
        baseline_where=selection_from("--baseline-where", options.baseline_where or []),
        candidate_where=selection_from("--candidate-where", options.candidate_where or []),
        init=result_files(options.init or []),
        out_dir=options.out_dir,
        lang=lang,
        now=time.gmtime(now),
    )


USAGE = """eval-report OLD NEW [...]
       eval-report --baseline FILE... --candidate FILE... [...]
       eval-report --init FILE... [--write FILE] [...]"""
ABOUT = Text(
    en="Compare two graded runs of an evaluation. It reads CSV, TSV, JSON or JSON Lines with a row "
    "for each case, JUnit XML, and the results of promptfoo, Inspect, DeepEval, "
    "lm-evaluation-harness, Pydantic Evals and eval-run. A folder stands for the result files in "
    "it. Exit 0: every rule is met. 1: a rule is not met. 2: no verdict.",
    zh="比较同一评测的两次运行结果。可读取 promptfoo、Inspect、DeepEval、lm-eval、Pydantic Evals "
    "和 eval-run 的结果文件、JUnit XML，以及每个用例一行的 CSV、TSV、JSON、JSON Lines。"
    "传入目录时读取其中的结果文件。 退出码 0：所有规则均满足；1：有规则未满足；2：没有结论。",
)
INIT_TAKES_ONE_RUN = Text(
    en="`--init` takes the files of one run, compares nothing and writes no report.",
    zh="`--init` 只接受一次运行的文件，不做比较，也不生成报告。",
)
WRITE_NEEDS_INIT = Text(
    en="`--write` names the file for the rules that `--init` drafts. For reports, use `--out-dir`.",
    zh="`--write` 用于保存 `--init` 生成的规则；报告的位置请用 `--out-dir` 指定。",
)
GIVE_TWO_FILES = Text(
    en="Cannot use {given}. Give two files, as `OLD NEW`, or else use `--baseline` and "
    "`--candidate`.",
    zh="无法使用参数 {given}。请恰好传入两个文件（`OLD NEW`），或改用 `--baseline` 和 "
    "`--candidate`。",
)
GIVE_BOTH_RUNS = Text(
    en="Two runs are needed: `OLD NEW`, or `--baseline` and `--candidate`.",
    zh="必须提供 `--baseline` 和 `--candidate`，或直接写两个文件：`OLD NEW`。",
)

RESULT_ENDINGS = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xml", ".eval")


def result_files(paths: list[str]) -> list[str]:
    """Return the paths, with each folder replaced by the result files anywhere below it.

    Hidden files and folders are left out.
    """
    import glob

    files = []
    for path in chain.from_iterable(map(expand_wildcards, paths)):
        found = [path]
        if os.path.isdir(path):
            below = glob.glob(os.path.join(glob.escape(path), "**"), recursive=True)
            found = [file for file in sorted(below) if file.lower().endswith(RESULT_ENDINGS)]
            found = [file for file in found if not os.path.isdir(file)]
        if not found:
            raise InputError(FOLDER_HAS_NO_RESULTS(names=list(RESULT_ENDINGS)), Where(file=path))
        files += found
    return files


FOLDER_HAS_NO_RESULTS = Text(
    en="No file below this folder has the ending of a result file: {names}.\n"
    "Check that the step that writes them ran, or name the files.",
    zh="该目录下没有扩展名为 {names} 的结果文件。\n请确认生成结果的步骤已执行，或直接传入文件。",
)


def expand_wildcards(path: str) -> list[str]:
    """Return what a path with `*` or `?` matches, since cmd and PowerShell leave that to us."""
    import glob

    if os.path.lexists(path) or not {"*", "?"} & set(path):
        return [path]
    matches = glob.glob(path.replace("[", "[[]"))  # a bracket is only part of a name
    if not matches:
        raise InputError(NO_FILE_MATCHES(), Where(file=path))
    return sorted(matches)


NO_FILE_MATCHES = Text(
    en="There is no such file: nothing matches this pattern.\n"
    "Check the path, and that the step that writes the files ran.",
    zh="文件不存在：没有与该通配符匹配的文件。\n请检查路径，并确认生成文件的步骤已执行。",
)


def fields_from(assignments: list[tuple[str, str]]) -> Settings:
    """Turn the --field flags into a [fields] section. A role given twice gets both paths."""
    fields: Settings = {}
    for role, path in assignments:
        if role not in FIELD_ROLES:
            advice = suggest(role, FIELD_ROLES)
            raise InputError(ROLE_IS_UNKNOWN(name=role, advice=advice, flag=Flag("--field")))
        if role == "error_when":  # NAME=VALUE, or a bare NAME for no value at all
            name, equals, value = path.partition("=")
            values = fields.setdefault(role, {}).setdefault(name.strip(), [])
            if equals:
                values.append(value)
            continue
        paths = fields.setdefault(role, [])
        if path and path not in paths:
            paths.append(path)
    return fields


ROLE_IS_UNKNOWN = Text(
    en="{flag} has no role {name}.\n{advice}",
    zh="{flag} 不支持 {name}。\n{advice}",
)


def selection_from(flag: str, assignments: list[tuple[str, str]]) -> dict[str, str]:
    """Turn the --baseline-where or --candidate-where flags into a dict. Refuse a repeated key."""
    selection = dict(assignments)
    if len(selection) < len(assignments):
        raise usage_error(FLAG_WAS_GIVEN_TWICE(flag=f"{flag} {assignments[-1][0]}"))
    return selection
