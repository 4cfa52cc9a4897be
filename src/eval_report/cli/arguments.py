"""The gate's own flags, and the job that they ask for."""

import os
import time
from collections.abc import Sequence
from itertools import filterfalse
from typing import Any

from eval_report.base.errors import InputError, Where
from eval_report.base.flags import Flag
from eval_report.base.job import Job
from eval_report.base.numbers import number
from eval_report.base.rules import Settings
from eval_report.base.sentences import Text
from eval_report.cli.options import (
    FLAG_HELP,
    FLAG_NEEDS_VALUE,
    FLAG_WAS_GIVEN_TWICE,
    Option,
    language_of,
    parse_options,
    usage_error,
)
from eval_report.cli.output import FOLDER_EXISTS
from eval_report.read.files.settings import one_of
from eval_report.read.rules_file import FIELD_ROLES


def gate_options() -> dict[str, Option]:
    def option(flag: str, value: str, **how: Any) -> tuple[str, Option]:
        return flag, Option(value=value, help=FLAG_HELP[flag], **how)

    return dict(
        [
            option("--baseline", "FILE", several=True),
            option("--candidate", "FILE", several=True),
            option("--suite", "FILE"),
            option("--rules", "FILE"),
            option("--out-dir", "DIR", read=read_folder),
            option("--lang", "en|zh", read=one_of("en", "zh")),
            option("--scorer", "NAME"),
            option("--pass-at", "X", read=number),
            option("--field", "ROLE=PATH", read=read_assignment, repeatable=True),
            option("--baseline-where", "KEY=VALUE", read=read_assignment, repeatable=True),
            option("--candidate-where", "KEY=VALUE", read=read_assignment, repeatable=True),
            option("--repeats", ""),
            option("--rerun", "FILE", several=True),
            option("--init", "FILE", several=True),
        ]
    )


def read_folder(path: str) -> str | None:
    """A path with a line break is refused, since it becomes one line of a step's output."""
    return None if {"\r", "\n"} & set(path) else path


def read_assignment(word: str) -> tuple[str, str] | None:
    key, equals, value = word.partition("=")
    return (key.strip(), value.strip()) if equals and key.strip() else None


def read_job(argv: Sequence[str], now: float | None) -> Job:
    lang = language_of(argv)
    options = parse_options("eval-report", ABOUT, gate_options(), argv, lang, takes_files=True)
    baseline, candidate, files = options.baseline or [], options.candidate or [], options.files
    if options.init:
        if baseline or candidate or files or options.rerun or options.out_dir:
            raise usage_error(INIT_TAKES_ONE_RUN())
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


ABOUT = Text(
    en="Compare two graded runs of an evaluation. Exit 0: every rule holds. 1: a rule is broken. "
    "2: no verdict.",
    zh="比较同一评测的两次运行结果。退出码 0：所有规则均满足；1：有规则未满足；2：没有结论。",
)
INIT_TAKES_ONE_RUN = Text(
    en="`--init` takes the files of one run, compares nothing and writes nothing.",
    zh="`--init` 只接受一次运行的文件，不做比较，也不写入文件。",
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
    """The paths, with each folder replaced by the result files below it that are not hidden."""
    import glob

    files = []
    for path in paths:
        found = [path]
        if os.path.isdir(path):
            below = glob.glob(os.path.join(glob.escape(path), "**"), recursive=True)
            found = [file for file in sorted(below) if file.lower().endswith(RESULT_ENDINGS)]
            found = list(filterfalse(os.path.isdir, found))
        if not found:
            raise InputError(FOLDER_HAS_NO_RESULTS(names=list(RESULT_ENDINGS)), Where(file=path))
        files += found
    return files


FOLDER_HAS_NO_RESULTS = Text(
    en="No file below this folder has the ending of a result file: {names}.\n"
    "Check that the step that writes them ran, or name the files.",
    zh="该目录下没有扩展名为 {names} 的结果文件。\n请确认生成结果的步骤已执行，或直接传入文件。",
)


def fields_from(assignments: list[tuple[str, str]]) -> Settings:
    """The --field flags as a [fields] table. One role given twice makes a list."""
    fields: Settings = {}
    for role, path in assignments:
        if role not in FIELD_ROLES:
            raise InputError(
                ROLE_IS_UNKNOWN(name=role, names=", ".join(FIELD_ROLES), flag=Flag("--field"))
            )
        if role == "error_when":  # NAME=VALUE, or a bare NAME for no value at all
            name, equals, value = path.partition("=")
            fields.setdefault(role, {}).setdefault(name.strip(), []).extend([value] * len(equals))
            continue
        paths = fields.setdefault(role, [])
        if path and path not in paths:
            paths.append(path)
    return fields


ROLE_IS_UNKNOWN = Text(
    en="{flag} has no role {name}.\nChoose from: {names}.",
    zh="{flag} 不支持 {name}。\n可选：{names}。",
)


def selection_from(flag: str, assignments: list[tuple[str, str]]) -> dict[str, str]:
    selection = dict(assignments)
    if len(selection) < len(assignments):
        raise usage_error(FLAG_WAS_GIVEN_TWICE(flag=f"{flag} {assignments[-1][0]}"))
    return selection
