"""Reading suites, and runs in the gate's own format."""

import sys
from collections.abc import Iterable
from typing import Any

from eval_report.base.errors import (
    MAX_PROBLEMS,
    NAME_IS_UNKNOWN,
    InputError,
    Locate,
    Where,
    at_lines,
    convert_rows,
    suggest,
)
from eval_report.base.flags import Flag
from eval_report.base.hashing import SORTED_JSON
from eval_report.base.lookup import not_among
from eval_report.base.results import (
    Case,
    Origin,
    ReaderNotice,
    Scoring,
    Shard,
    Shown,
    Source,
    Suite,
)
from eval_report.base.sentences import Phrase, Text
from eval_report.base.size_limits import check_case_count
from eval_report.base.text import as_text
from eval_report.read.csv_suite import read_csv_cases
from eval_report.read.files.ids import checked_ids
from eval_report.read.files.load import (
    FILE_IS_EMPTY,
    Document,
    NonFinite,
    decode,
    load,
    refuse_flaws,
)
from eval_report.read.files.reading import Reading
from eval_report.read.files.typed import (
    ABSENT,
    ANYTHING,
    FLAG,
    INTEGER,
    LIST,
    NAME,
    NUMBER,
    OBJECT,
    STRING,
    WANTED,
    JsonType,
    check_objects,
    required_value,
    wrong_value,
)
from eval_report.read.rows.field_names import names_a_variant

SUITE_FIELDS = {"suite": STRING, "cases": LIST, "metadata": ANYTHING}
CASE_FIELDS = {
    "id": NAME,
    "slice": STRING.or_null(),
    "tags": LIST.or_null(),
    "critical": FLAG,
    "prompt": ANYTHING,
    "expected": ANYTHING,
    "check": STRING.or_null(),
    "forbidden": ANYTHING,
    "metadata": ANYTHING,
}
RUN_FIELDS = {
    "suite": STRING,
    "run": STRING,
    "results": LIST,
    "suite_sha256": STRING.or_null(),
    "grader": STRING.or_null(),
    "metadata": ANYTHING,
}
RESULT_FIELDS = {
    "id": NAME,
    "passed": FLAG,
    "output": ANYTHING,
    "reason": STRING.or_null(),
    "error": STRING.or_null(),
    "trial": INTEGER.or_null(),
    "scores": OBJECT.or_null(),
    "fingerprint": STRING.or_null(),
}


def load_suite(path: str) -> Suite:
    return load("suite", path, read_suite)


def read_suite(source: Source, data: bytes) -> Suite:
    """Read a suite in JSON, JSON Lines or CSV."""
    document = decode(source, data)
    if document.syntax == "json":
        version, cases, where = read_json_cases(document)
    elif document.syntax == "text":
        version, source = None, source._replace(format="csv")
        cases, where = read_csv_cases(document)
    else:
        raise InputError(SUITE_IS_A_WORKBOOK())
    return Suite(version=version, cases=cases_by_id(cases, where), source=source, data=data)


SUITE_IS_A_WORKBOOK = Text(
    en="A suite is CSV or JSON, and this is a workbook, an archive or XML.\n"
    'In Excel, save the sheet as "CSV UTF-8".',
    zh="用例集应为 CSV 或 JSON，而这个文件是工作簿、压缩包或 XML。\n"
    "请在 Excel 中把工作表另存为“CSV UTF-8”。",
)


def cases_by_id(cases: list[Case], where: Locate) -> dict[str, Case]:
    """Return the cases by their IDs. Refuse an ID that appears twice, naming both places."""
    errors = InputError()
    first_indexes: dict[str, int] = {}
    for index, case in enumerate(cases):
        first = first_indexes.setdefault(case.id, index)
        if first != index:
            errors.add(CASE_APPEARS_TWICE(id=case.id, first=str(where(first))), where(index))
    errors.raise_if_any()
    return {case.id: case for case in cases}


CASE_APPEARS_TWICE = Text(
    en="{id} appears twice; the first is at {first}.\nRemove one, or give each its own `id`.",
    zh="{id} 重复出现，首次出现在 {first}。\n请删除其中一个，或给它们各填一个不同的 `id`。",
)


def read_json_cases(document: Document) -> tuple[str | None, list[Case], Locate]:
    """Return a JSON suite's version, its cases and their places.

    An unknown field is refused, since a misspelt `critical` would turn a rule off.
    """
    names = {name.lower() for name in document.top} if type(document.top) is dict else set()
    is_a_run = bool(names & {"run", "results", "passed", "failures"})
    if is_a_run or not names & {"suite", "cases", "id", "prompt"}:
        raise InputError(FILE_IS_NOT_A_SUITE())
    if "cases" in names or not names & {"id", "prompt"}:
        check_fields([document.top], SUITE_FIELDS, [], document.line, refuse_unknown=True)

    header, rows, where = split_header(document, "cases", required=["suite"])
    check_case_count(len(rows))
    if "tags" in check_fields(rows, CASE_FIELDS, ["id"], where, refuse_unknown=True):
        convert_rows(check_tags, rows, where)
    ids = checked_ids([str(row.pop("id")) for row in rows], where)
    cases = [Case(case_id, **row) for case_id, row in zip(ids, rows, strict=True)]
    return header.get("suite"), cases, where


FILE_IS_NOT_A_SUITE = Text(
    en='This is not a suite. A suite is a CSV file, a JSON object with `"cases"`, or JSON Lines '
    "with one case on each line.\n"
    "Check whether the suite and a run were swapped.",
    zh='这不是用例集。用例集应为 CSV 文件、带 `"cases"` 的 JSON 对象，或每行一个用例的 JSON '
    "Lines。\n"
    "请检查是否把用例集和运行结果传反了。",
)


def check_tags(row: dict[str, Any]) -> None:
    row["tags"] = row.get("tags") or ()
    for tag in row["tags"]:
        if type(tag) is not str or not tag:
            raise wrong_value("tags", WANTED["string"], tag)


def read_native(document: Document, _: Reading) -> Shard:
    """Read one file of a run. A program wrote it, so an unknown field is only named in a notice."""
    if any(map(looks_like_a_suite, document.values[:2])):
        raise InputError(FILE_IS_NOT_A_RUN(flag=Flag("--suite")))
    header, rows, where = split_header(document, "results", required=["suite", "run"])
    check_fields([header], RUN_FIELDS, [], document.line)
    keys = check_fields(rows, RESULT_FIELDS, ["id", "passed"], where)
    if "scores" in keys:
        convert_rows(check_scores, rows, where)

    unknown = keys - RESULT_FIELDS.keys()
    for row in rows:
        row.setdefault("output", None)
    if unknown:
        for row in rows:
            for key in unknown.intersection(row):
                del row[key]
    ignored = sorted(unknown | (header.keys() - RUN_FIELDS.keys()))
    metadata = header.get("metadata")
    setup = metadata if type(metadata) is dict else {}
    is_partial = setup.get("partial") is True
    if is_partial and document.source.role == "candidate":
        raise InputError(CANDIDATE_IS_PARTIAL())
    return Shard(
        source=document.source,
        results=rows,
        where=where,
        ids=checked_ids([str(row.pop("id")) for row in rows], where),
        origin=Origin(
            suite=header.get("suite"),
            suite_sha256=header.get("suite_sha256"),
            run=header.get("run"),
            grader=header.get("grader"),
            grader_files=as_text(setup.get("grader_files") or ""),
            variant={
                key: {SORTED_JSON.encode(setup[key])} for key in filter(names_a_variant, setup)
            },
            is_partial=is_partial,
        ),
        scoring=Scoring(pass_fields=["passed"]),
        shown=Shown(
            metadata=metadata,
            setup=setup,
            notices=[ReaderNotice("unknown_fields", "names", ignored, FIELDS_WERE_IGNORED)]
            if ignored
            else [],
        ),
    )


FILE_IS_NOT_A_RUN = Text(
    en="This looks like a suite, not a run.\nThe files may be swapped: pass this one to {flag}.",
    zh="这看起来是用例集，而不是运行结果。\n参数可能传反了，请把它传给 {flag}。",
)
CANDIDATE_IS_PARTIAL = Text(
    en="eval-run made this run with `--tag`, `--limit` or `--only`, so it has only some cases.\n"
    "Run the whole suite for both the baseline and the candidate. The report shows each slice on "
    "its own.",
    zh="这次运行使用了 eval-run 的 `--tag`、`--limit` 或 `--only`，只包含部分用例。\n"
    "请让基线和候选都运行完整的用例集，报告中会分别列出各个分类。",
)
FIELDS_WERE_IGNORED = Text(
    en="Unknown fields in the runs were ignored: {items}.",
    zh="已忽略运行结果中的未知字段：{items}。",
)


def looks_like_a_suite(row: Any) -> bool:
    names = set(row) if type(row) is dict else set()
    if names & {"run", "results", "passed", "output"}:
        return False
    return bool(names & {"cases", "prompt", "expected", "critical"})


def check_scores(row: Any) -> None:
    """Refuse a score that is not a number, and leave out one that is null."""
    if not row.get("scores"):
        return
    measured = {}
    for name, value in row["scores"].items():
        if type(value) not in NUMBER.types or abs(value or 0) > sys.float_info.max:
            raise wrong_value(f"scores.{name}", WANTED["number"], value)
        if value is not None:
            measured[name] = int(value) if type(value) is bool else value
    row["scores"] = measured


def split_header(document: Document, key: str, required: list[str]) -> tuple[Any, Any, Locate]:
    """Return the top-level fields, the rows and their places, from JSON or JSON Lines."""
    if not document.finite:
        refuse_flaws(document, NonFinite)
    top = document.top
    is_a_row = key not in top and {name.lower() for name in top} & ROW_ONLY_FIELDS
    if not is_a_row and (key in top or len(document.values) == 1):
        header = document.only()
        for name in required:
            required_value(header, name, STRING)
        rows, where = required_value(header, key, LIST), document.items_at(key)
    else:
        first = 0 if is_a_row else 1
        header, rows = {} if is_a_row else top, document.values[first:]
        where = at_lines(document.source.path, document.lines[first:])
    if not rows:
        raise InputError(FILE_IS_EMPTY())
    return header, rows, where


ROW_ONLY_FIELDS = {"id", "passed", "prompt", "output"}


def check_fields(
    rows: list[Any],
    kinds: dict[str, JsonType],
    required: list[str],
    where: Locate,
    refuse_unknown: bool = False,
) -> set[str]:
    """Check the type of every known field, and return the names of all the fields in use."""
    check_objects(rows, where)
    names: set[str] = set().union(*rows)
    errors = InputError()
    if refuse_unknown and names - kinds.keys():
        for index, row in enumerate(rows):
            for name in not_among(row, kinds):
                errors.add(
                    unknown_field(name, kinds, errors), Where(path=name).within(where(index))
                )

    for name, kind in kinds.items():  # a field at a time, so that those not in use cost nothing
        if name not in required and (name not in names or kind is ANYTHING):
            continue
        allowed = {*kind.types} if name in required else {*kind.types, type(ABSENT)}
        if {type(row.get(name, ABSENT)) for row in rows} <= allowed:
            continue
        for index, row in enumerate(rows):
            value = row.get(name, ABSENT)
            if type(value) not in allowed:
                errors.absorb(wrong_value(name, WANTED[kind.name], value), where(index))
    errors.raise_if_any()
    return names


def unknown_field(name: str, known: Iterable[str], errors: InputError) -> Phrase:
    will_be_shown = errors.total < MAX_PROBLEMS  # finding the nearest name is slow
    advice = suggest(name, known if will_be_shown else ())
    return NAME_IS_UNKNOWN(name=name, advice=USE_METADATA(advice=advice))


USE_METADATA = Text(
    en="{advice} Free-form data goes under `metadata`.",
    zh="{advice}自定义数据请放在 `metadata` 下。",
)
