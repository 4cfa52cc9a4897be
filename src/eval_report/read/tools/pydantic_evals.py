"""Reading the reports of pydantic-evals."""

import json
import re
from collections import defaultdict
from functools import partial
from typing import Any

from eval_report.base.hashing import digest
from eval_report.base.lookup import peek
from eval_report.base.results import Result, Row, Scoring, Shard, Shown
from eval_report.base.text import as_text
from eval_report.read.files.load import Document
from eval_report.read.files.reading import Reading
from eval_report.read.files.typed import FLAG, LIST, OBJECT, STRING, optional_value, required_value
from eval_report.read.tools.common import (
    add_scores,
    latency,
    lines_of,
    rows_under,
    shard_of,
    tags_in,
)

# The keys of a case in a report. Every real one also has `task_duration` and `total_duration`.
PYDANTIC_CASE_KEYS = {
    "name", "inputs", "metadata", "expected_output", "output", "metrics", "attributes", "scores",
    "labels", "assertions", "source_case_name", "evaluator_failures", "task_duration",
}  # fmt: skip


def is_pydantic_evals(top: dict[str, Any]) -> bool:
    """Recognise a report by its first case, since a script's own may have `name` and `cases`."""
    if "name" not in top or type(top.get("cases")) is not list:
        return False
    if not top["cases"]:
        return "failures" in top
    case = top["cases"][0]
    if type(peek(case, "assertions")) is not dict:
        return False
    if case.keys() >= {"task_duration", "total_duration"}:
        return True
    are_results = all(peek(item, "value") is not None for item in case["assertions"].values())
    return are_results and case.keys() <= PYDANTIC_CASE_KEYS


def read_pydantic_evals(document: Document, _: Reading) -> Shard:
    """Read a report. A case whose task raised an exception is listed only under `failures`."""
    top = document.only()
    cases = required_value(top, "cases", LIST)
    # If no case has assertions, a score decides.
    has_assertions = not cases or any(peek(case, "assertions") for case in cases)
    rows, where = rows_under(document, "cases", "failures", partial(pydantic_row, has_assertions))
    return shard_of(
        document,
        rows,
        where,
        scoring=Scoring(
            pass_fields=["assertions"] if has_assertions else [],
            graders={} if has_assertions else pydantic_graders(cases),
        ),
        shown=Shown(
            metadata={"name": top["name"]},
            setup=optional_value(top, "experiment_metadata", OBJECT, {}),
        ),
    )


def pydantic_graders(cases: list[Any]) -> dict[str, str]:
    """Return each score's arguments, such as a judge's rubric, if all cases have the same."""
    arguments = defaultdict(set)
    for case in cases:
        for name, score in optional_value(case, "scores", OBJECT, {}).items():
            arguments[name].add(json.dumps(peek(score, "source.arguments"), sort_keys=True))
    return {name: found.pop() for name, found in arguments.items() if len(found) == 1}


def pydantic_row(has_assertions: bool, case: Any) -> Row:
    """Convert one case or failure. `has_assertions` says whether any case of the report has one."""
    name = required_value(case, "name", STRING)
    trial = None
    if source_name := optional_value(case, "source_case_name", STRING):  # a repeat: "name [2/3]"
        trial = re.search(r" \[(\d{1,9})/\d+\]$", name)
        name = source_name
    question, expected = case.get("inputs"), case.get("expected_output")
    raised = "error_message" in case
    assertions = {} if raised else required_value(case, "assertions", OBJECT)
    crashes = [case] if raised else optional_value(case, "evaluator_failures", LIST, [])
    scores = optional_value(case, "scores", OBJECT, {})

    failed = [
        key for key, assertion in assertions.items() if not required_value(assertion, "value", FLAG)
    ]
    explanations = [(key, assertions[key].get("reason") or "false") for key in failed]
    for key, evaluation in (scores | assertions).items():
        if key not in failed:
            explanations.append((key, peek(evaluation, "reason")))
    error = "\n".join(as_text(peek(crash, "error_message") or "error") for crash in crashes)
    if has_assertions and not (assertions or crashes):
        error = "assertions: {}"
    checks = {key: peek(assertion, "source.arguments") for key, assertion in assertions.items()}
    result = Result(
        output=case.get("output"),
        reason=lines_of(explanations),
        error=error or None,
        trial=int(trial[1]) if trial else None,
        # After a crash the file lacks some checks, so a fingerprint would look like an edit.
        fingerprint=None if crashes else digest(question, expected, checks),
    )
    if has_assertions:
        result["passed"] = not (failed or error)
    written = {key: peek(score, "value") for key, score in scores.items()}
    usage = latency(case.get("task_duration")) | optional_value(case, "metrics", OBJECT, {})
    add_scores(result, written | usage)
    return Row(
        result=result,
        name=None if re.fullmatch(r"Case \d+", name) else name,
        input=question,
        expected=expected,
        checks=checks,
        tags=tags_in(case.get("metadata")),
        written_scores=written,
        position=(name,),
    )
