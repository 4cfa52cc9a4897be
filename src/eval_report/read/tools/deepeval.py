"""Reading DeepEval's test runs."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import Any

from eval_report.base.errors import InputError
from eval_report.base.hashing import SORTED_JSON, digest
from eval_report.base.lookup import not_among, peek
from eval_report.base.numbers import parse_number
from eval_report.base.results import Result, Row, Scoring, Shard, Shown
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

DEEPEVAL_SPANS = ("baseSpans", "agentSpans", "llmSpans", "retrieverSpans", "toolSpans")
# Names that are only positions: DeepEval's test_case_3, and pytest's test_x[row3].
DEEPEVAL_POSITION = re.compile(
    r"(?:conversational_)?test_case_\d+|(test\w*)\[(?:.*-)?[A-Za-z_]+\d+(?:-.*)?\]"
)
# The name of repeat 2 of 3: test_x[2-3], or test_x[a-2-3] if the test has a parameter.
DEEPEVAL_REPEAT = re.compile(r"(?P<stem>.*)(?P<joint>[\[-])(?P<trial>\d{1,4})-(?P<total>\d{1,4})\]")


def is_deepeval(top: dict[str, Any]) -> bool:
    """Recognise a test run by keys that a script's own `testCases` would not have."""
    if top.keys() & {"testRunData", "testRunLink", "conversationalTestCases", "metricsScores"}:
        return True
    cases = top.get("testCases")
    if type(cases) is not list:
        return False
    for case in cases:
        labels = peek(case, "classifications")
        if type(labels) is list and any(peek(label, "name") for label in labels):
            return True
        if type(case) is dict and "metricsData" in case:
            return True
    return False


def read_deepeval(document: Document, _: Reading) -> Shard:
    """Read a test run, which is either the whole file or its `testRunData`."""
    top = document.only()
    if top.keys() == {"testRunLink"}:
        raise InputError(FILE_HAS_ONLY_TOTALS(instead=".deepeval/.latest_run_full.json"))
    prefix = "testRunData." if "testRunData" in top else ""
    run = required_value(top, "testRunData", OBJECT) if prefix else top
    if run.get("metricsScores") == [] and "testPassed" not in run:  # both are filled in at the end
        raise InputError(RUN_IS_UNFINISHED(sign=".temp_test_run_data.json"))

    rows, where = rows_under(
        document, f"{prefix}testCases", f"{prefix}conversationalTestCases", deepeval_row
    )
    name_deepeval_rows(rows)
    return shard_of(
        document,
        rows,
        where,
        scoring=Scoring(pass_fields=["success"]),
        shown=Shown(setup={"parameters": run.get("hyperparameters"), "prompt": run.get("prompts")}),
    )


def deepeval_row(case: Any) -> Row:
    """Convert one test case, which may be a conversation and may have a trace."""
    turns = optional_value(case, "turns", LIST, [])
    classifications = optional_value(case, "classifications", LIST, [])
    if classifications:  # `success` is absent if the case is only classified, and expects nothing
        passed = optional_value(case, "success", FLAG)
    else:
        passed = required_value(case, "success", FLAG)
    classifications = [item for item in classifications if peek(item, "expectedLabel") is not None]
    asked = [peek(turn, "content") for turn in turns if peek(turn, "role") == "user"]
    answered = [peek(turn, "content") for turn in turns if peek(turn, "role") != "user"]
    question = case.get("input") or case.get("scenario") or asked
    expected = case.get("expectedOutput", case.get("expectedOutcome"))

    case_metrics = objects_in(case, "metricsData")
    trace_parts = deepeval_trace(case)
    trace_metrics = [metric for part in trace_parts for metric in objects_in(part, "metricsData")]
    trace_metrics = not_among(trace_metrics, case_metrics)
    metrics = case_metrics + trace_metrics
    crash = deepeval_crash(trace_parts, metrics) if trace_parts else None
    error = crash or deepeval_grader_error(case, metrics, classifications)
    checks = deepeval_checks(case, case_metrics, trace_metrics)
    checks += deepeval_ground_truth(case, trace_parts, classifications)

    explanations = [(item.get("name"), item.get("reason")) for item in metrics + classifications]
    result = Result(
        passed=bool(passed) and not error,
        output=case.get("actualOutput", answered or None),
        reason=lines_of([*explanations, ("expectations", peek(case, "expectationsData.reason"))]),
        error=error,
        # After a crash the file lacks the checks, so a fingerprint would look like an edit.
        fingerprint=None if crash else digest(question, expected, checks),
    )
    if passed is None and not error:
        result["skipped"] = True
    scores = {as_text(item.get("name")): item.get("score") for item in trace_metrics + case_metrics}
    scores |= latency(case.get("completionTime")) | {"cost": case.get("tokenCost")}
    add_scores(result, scores)
    return Row(
        result=result,
        name=optional_value(case, "name", STRING, ""),
        input=question,
        expected=expected,
        checks=checks,
        tags=deepeval_tags(case),
        rank=former_deepeval_rank(question, expected, case_metrics, checks),
    )


def deepeval_tags(case: Any) -> list[str]:
    """Return the slices that the case, its metadata and its trace name, without duplicates."""
    tags = []
    for source in (case, case.get("metadata"), case.get("additionalMetadata"), case.get("trace")):
        tags += tags_in(source)
    return list(dict.fromkeys(tags))


def former_deepeval_rank(
    question: Any, expected: Any, case_metrics: list[Any], checks: list[str]
) -> str | None:
    """Return the fingerprint that older releases gave a case, or None if it is the same today."""
    former_checks = sorted(
        check_digest(metric.get("name"), metric.get("threshold")) for metric in case_metrics
    )
    return None if former_checks == checks else digest(question, expected, former_checks)


def objects_in(parent: Any, path: str) -> list[dict[str, Any]]:
    """Return the objects in the optional list at a path, ignoring any other items."""
    return [item for item in optional_value(parent, path, LIST, []) if type(item) is dict]


def deepeval_trace(case: Any) -> list[dict[str, Any]]:
    """Return the case's trace followed by its spans, or an empty list if it has no trace."""
    trace = optional_value(case, "trace", OBJECT)
    if not trace:
        return []
    return [trace, *(span for kind in DEEPEVAL_SPANS for span in objects_in(trace, kind))]


def deepeval_checks(case: Any, case_metrics: list[Any], trace_metrics: list[Any]) -> list[str]:
    """Return a hash for each metric and each expectation of a case, in a fixed order."""
    checks = sorted(map(deepeval_check, case_metrics))
    # How often a span runs depends on the application, so each of its checks counts once.
    checks += sorted(set(map(deepeval_check, trace_metrics)))
    expectations = optional_value(case, "expectationsData.verdicts", LIST, [])
    return checks + sorted(digest(peek(item, "condition")) for item in expectations)


def deepeval_check(metric: Any) -> str:
    """Hash a metric's settings: its name, its threshold, whether it is flaky, and its judge.

    A change to either of the last two can weaken a test as much as a lower threshold does.
    """
    extras = ["flaky"] if metric.get("flaky") else []
    if metric.get("evaluationModel"):
        extras.append(optional_value(metric, "evaluationModel", STRING))
    name = optional_value(metric, "name", STRING)
    threshold = optional_value(metric, "threshold", NUMBER)
    return check_digest(name, threshold, *extras)


check_digest = lru_cache(typed=True)(digest)  # cached, since cases share the same few checks


def deepeval_ground_truth(
    case: Any, trace_parts: list[Any], classifications: list[Any]
) -> list[str]:
    """Return what the answer is graded against, apart from the case's expected output.

    `retrievalContext` is left out, because the application produces it.
    """
    found = [(key, case.get(key)) for key in ("expectedTools", "context", "userDescription")]
    for part in trace_parts:
        if part.get("metricsData"):
            keys = ("expectedOutput", "expectedTools", "context")
            found += [(key, part.get(key)) for key in keys]
    for item in classifications:
        found.append((item.get("name"), [item["expectedLabel"]]))
        # The judge is a separate entry, because only a classifier's first result names it.
        found.append((item.get("name"), item.get("evaluationModel")))
    return sorted({f"{key}: {SORTED_JSON.encode(value)}" for key, value in found if value})


def deepeval_crash(trace_parts: list[Any], metrics: list[Any]) -> str | None:
    """Return the application's error if it crashed, or else None.

    After a crash DeepEval grades nothing, and may still report success. A failed span is not a
    crash if the case was graded, because then the application handled the failure.
    """
    trace, *spans = trace_parts
    failed = [span for span in spans if span.get("status") == "ERRORED"]
    if trace.get("status") == "ERRORED" or (failed and not metrics):
        return lines_of((span.get("name"), span.get("error")) for span in failed) or "ERRORED"
    return None


def deepeval_grader_error(case: Any, metrics: list[Any], classifications: list[Any]) -> str | None:
    """Return the errors of the case's graders, or None if there are none.

    Metrics that DeepEval ignores for `success` are ignored here too: the flaky ones, and those that
    only measure.
    """
    errors = [(item.get("name"), item.get("error")) for item in classifications]
    for metric in metrics:
        only_measures = metric.get("success") is None and metric.get("threshold") is None
        if metric.get("flaky") or only_measures:
            continue
        if metric.get("error") or parse_number(metric.get("score")) is None:
            errors.append((metric.get("name"), metric.get("error") or "score: null"))
    errors.append(("expectations", peek(case, "expectationsData.error")))
    for expectation in optional_value(case, "expectationsData.verdicts", LIST, []):
        if peek(expectation, "status") == "unable_to_evaluate":
            errors.append(("expectations", "unable_to_evaluate"))
    return lines_of(errors)


def name_deepeval_rows(rows: list[Row]) -> None:
    """Drop names that are only positions, and turn the repeats that `-r` writes into trials."""
    repeats = [DEEPEVAL_REPEAT.fullmatch(row.name or "") for row in rows]
    trials = defaultdict(list)
    for row, found in zip(rows, repeats, strict=True):
        if found:
            trials[found["stem"], found["total"], digest(row.input)].append(int(found["trial"]))

    for index, (row, found) in enumerate(zip(rows, repeats, strict=True)):
        given = row.name or ""
        row.name, row.variant = deepeval_name(given)
        row.position = (index,)
        if given.endswith("test_case_None"):
            row.name, row.former = None, {"name": given}
        if not found:
            continue
        # Ordinary parameters can look like [1-3], so all of 1 to N must be there for one input.
        stem, total = found["stem"], found["total"]
        key = (stem, total, digest(row.input))
        if len(trials[key]) > 1 and sorted(trials[key]) == list(range(1, int(total) + 1)):
            row.former = {"name": row.name, "position": row.position}
            row.name, _ = deepeval_name(stem if found["joint"] == "[" else f"{stem}]")
            row.position = (-1, *key)  # shared by the repeats, and unlike any (index,)
            row.result["trial"] = int(found["trial"])


def deepeval_name(given: str) -> tuple[str | None, tuple[str, ...]]:
    """Return a row's name and its variant.

    A name that is only a position becomes None. The variant is then the pytest function, so that
    two functions may use the same input.
    """
    position = DEEPEVAL_POSITION.fullmatch(given)
    if position:
        return None, (position[1] or "",)
    return given, ("",)
