"""Reading DeepEval's test runs."""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import chain
from typing import Any

from eval_report.base.errors import InputError
from eval_report.base.hashing import SORTED_JSON, digest
from eval_report.base.lookup import not_among, peek
from eval_report.base.numbers import number
from eval_report.base.results import Result, Row, Shard
from eval_report.base.text import as_text
from eval_report.read.files.load import Document
from eval_report.read.files.reading import Reading
from eval_report.read.files.typed import (
    FLAG,
    LIST,
    NUMBER,
    OBJECT,
    STRING,
    optional_value,
    required_value,
)
from eval_report.read.tools.common import (
    FILE_HAS_ONLY_TOTALS,
    RUN_IS_UNFINISHED,
    add_scores,
    latency,
    lines_of,
    rows_under,
    shard_of,
    tags_in,
)

DEEPEVAL_LISTS = ("testCases", "conversationalTestCases")
DEEPEVAL_SPANS = ("baseSpans", "agentSpans", "llmSpans", "retrieverSpans", "toolSpans")
DEEPEVAL_POSITION = re.compile(
    r"(?:conversational_)?test_case_\d+|(test\w*)\[(?:.*-)?[A-Za-z_]+\d+(?:-.*)?\]"
)
DEEPEVAL_REPEAT = re.compile(r"(.*)([\[-])(\d{1,4})-(\d{1,4})\]")  # test_x[2-3], test_x[a-2-3]


def is_deepeval(top: dict[str, Any]) -> bool:
    if top.keys() & {"testRunData", "testRunLink", "conversationalTestCases", "metricsScores"}:
        return True
    cases = top.get("testCases")
    return type(cases) is list and all(
        peek(case, "success") is not None or peek(case, "classifications") for case in cases[:1]
    )


def read_deepeval(document: Document, _: Reading) -> Shard:
    top = document.only()
    if top.keys() == {"testRunLink"}:
        raise InputError(FILE_HAS_ONLY_TOTALS(instead=".deepeval/.latest_run_full.json"))
    prefix = "testRunData." if "testRunData" in top else ""
    run = required_value(top, "testRunData", OBJECT) if prefix else top
    if run.get("metricsScores") == [] and "testPassed" not in run:  # both are filled in at the end
        raise InputError(RUN_IS_UNFINISHED(sign=".temp_test_run_data.json"))

    rows, where = rows_under(document, [prefix + name for name in DEEPEVAL_LISTS], deepeval_row)
    name_deepeval_rows(rows)
    return shard_of(
        document,
        rows,
        where,
        pass_flag=["success"],
        setup={"parameters": run.get("hyperparameters"), "prompt": run.get("prompts")},
    )


def deepeval_row(case: Any) -> Row:
    turns, labels = (
        optional_value(case, "turns", LIST, []),
        optional_value(case, "classifications", LIST, []),
    )
    # A case that is only classified, with no label to expect, gets no verdict.
    passed = (
        optional_value(case, "success", FLAG) if labels else required_value(case, "success", FLAG)
    )
    labels = [label for label in labels if peek(label, "expectedLabel") is not None]
    asked = [peek(turn, "content") for turn in turns if peek(turn, "role") == "user"]
    answered = [peek(turn, "content") for turn in turns if peek(turn, "role") != "user"]
    question = case.get("input") or case.get("scenario") or asked
    expected = case.get("expectedOutput", case.get("expectedOutcome"))

    own, parts = objects_in(case, "metricsData"), deepeval_trace(case)
    traced = [metric for part in parts for metric in objects_in(part, "metricsData")]
    traced = not_among(traced, own)
    metrics = own + traced
    crash = deepeval_crash(parts, metrics) if parts else None
    error = crash or deepeval_grader_error(case, metrics, labels)
    # How often a span runs depends on the application, so its checks count once.
    checks = sorted(map(deepeval_check, own)) + sorted(set(map(deepeval_check, traced)))
    conditions = [
        peek(v, "condition") for v in optional_value(case, "expectationsData.verdicts", LIST, [])
    ]
    checks += sorted(map(digest, conditions))
    checks += deepeval_ground_truth(case, parts, labels)

    reasons = [(part.get("name"), part.get("reason")) for part in metrics + labels]
    result = Result(
        passed=bool(passed) and not error,
        output=case.get("actualOutput", answered or None),
        reason=lines_of([*reasons, ("expectations", peek(case, "expectationsData.reason"))]),
        error=error,
        fingerprint=None if crash else digest(question, expected, checks),  # a crash loses checks
    )
    if passed is None and not error:
        result["skipped"] = True
    scores = {as_text(metric.get("name")): metric.get("score") for metric in traced + own}
    scores |= latency(case.get("completionTime")) | {"cost": case.get("tokenCost")}
    add_scores(result, scores)
    holders = (case, case.get("metadata"), case.get("additionalMetadata"), case.get("trace"))
    old_checks = sorted(
        [check_digest(metric.get("name"), metric.get("threshold")) for metric in own]
    )
    return Row(
        result=result,
        name=optional_value(case, "name", STRING, ""),
        input=question,
        expected=expected,
        checks=checks,
        tags=list(dict.fromkeys(chain.from_iterable(map(tags_in, filter(None, holders))))),
        rank=None if old_checks == checks else digest(question, expected, old_checks),
    )


def objects_in(holder: Any, path: str) -> list[dict[str, Any]]:
    return [item for item in optional_value(holder, path, LIST, []) if type(item) is dict]


def deepeval_trace(case: Any) -> list[dict[str, Any]]:
    """The case's trace, if it has one, and then its spans."""
    trace = optional_value(case, "trace", OBJECT)
    if not trace:
        return []
    return [trace, *(span for kind in DEEPEVAL_SPANS for span in objects_in(trace, kind))]


def deepeval_check(metric: Any) -> str:
    """To mark a metric flaky, or change its judge, can weaken a test as a lower threshold does."""
    marks = ["flaky"] if metric.get("flaky") else []
    if metric.get("evaluationModel"):
        marks.append(optional_value(metric, "evaluationModel", STRING))
    return check_digest(
        optional_value(metric, "name", STRING), optional_value(metric, "threshold", NUMBER), *marks
    )


check_digest = lru_cache(typed=True)(digest)  # the same few checks are in every case


def deepeval_ground_truth(case: Any, parts: list[Any], labels: list[Any]) -> list[str]:
    """All else that the answer is graded against. `retrievalContext` is the application's own."""
    found = [(key, case.get(key)) for key in ("expectedTools", "context", "userDescription")]
    for part in parts:
        keys = ("expectedOutput", "expectedTools", "context") if part.get("metricsData") else ()
        found += [(key, part.get(key)) for key in keys]
    for label in labels:
        found.append((label.get("name"), [label["expectedLabel"]]))
    # Of a classifier's labels, only the first names its judge.
    found += [(label.get("name"), label.get("evaluationModel")) for label in labels]
    return sorted({f"{key}: {SORTED_JSON.encode(value)}" for key, value in found if value})


def deepeval_crash(parts: list[Any], metrics: list[Any]) -> str | None:
    """The application's own failure, after which DeepEval grades nothing and may report success."""
    trace, *spans = parts
    failed = [span for span in spans if span.get("status") == "ERRORED"]
    if trace.get("status") != "ERRORED" and not (failed and not metrics):
        return None
    return lines_of((span.get("name"), span.get("error")) for span in failed) or "ERRORED"


def deepeval_grader_error(case: Any, metrics: list[Any], labels: list[Any]) -> str | None:
    """The metrics that gave no score, but for those that DeepEval's own verdict ignores."""
    errors = [(label.get("name"), label.get("error")) for label in labels]
    for metric in metrics:
        only_measures = metric.get("success") is None and metric.get("threshold") is None
        if metric.get("flaky") or only_measures:
            continue
        if metric.get("error") or number(metric.get("score")) is None:
            errors.append((metric.get("name"), metric.get("error") or "score: null"))
    errors.append(("expectations", peek(case, "expectationsData.error")))
    for verdict in optional_value(case, "expectationsData.verdicts", LIST, []):
        if peek(verdict, "status") == "unable_to_evaluate":
            errors.append(("expectations", "unable_to_evaluate"))
    return lines_of(errors)


def name_deepeval_rows(rows: list[Row]) -> None:
    """Drop the names that are positions, and make trials of the repeats that `-r` writes."""
    repeats = [DEEPEVAL_REPEAT.fullmatch(row.name or "") for row in rows]
    numbers = defaultdict(list)
    for row, found in zip(rows, repeats, strict=True):
        if found:
            numbers[found[1], found[4], digest(row.input)].append(int(found[3]))

    for index, (row, found) in enumerate(zip(rows, repeats, strict=True)):
        given = row.name or ""
        row.name, row.variant = deepeval_name(given)
        row.position = (index,)
        if given.endswith("test_case_None"):
            row.name, row.former = None, {"name": given}
        if not found:
            continue
        # Ordinary parameters can look like [1-3], so all of 1 to N must be there for one input.
        key = (found[1], found[4], digest(row.input))
        if len(numbers[key]) > 1 and sorted(numbers[key]) == list(range(1, int(found[4]) + 1)):
            row.former = {"name": row.name, "position": row.position}
            row.name, _ = deepeval_name(found[1] if found[2] == "[" else f"{found[1]}]")
            row.position = (-1, *key)
            row.result["trial"] = int(found[3])


def deepeval_name(given: str) -> tuple[str | None, tuple[str, ...]]:
    """The name unless it is a position, and the pytest function of one that is."""
    position = DEEPEVAL_POSITION.fullmatch(given)
    if position:
        return None, (position[1] or "",)
    return given, ("",)
