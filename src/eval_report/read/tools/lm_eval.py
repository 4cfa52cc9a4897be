"""Reading the samples of lm-evaluation-harness."""

import math
import os
import re
from functools import partial
from typing import Any

from eval_report.base.errors import InputError, at_indexes, convert_rows
from eval_report.base.hashing import digest
from eval_report.base.lookup import peek
from eval_report.base.numbers import parse_number
from eval_report.base.results import Result, Row, Shard
from eval_report.base.text import as_text
from eval_report.read.files.load import Document
from eval_report.read.files.reading import Reading
from eval_report.read.files.typed import (
    INTEGER,
    LIST,
    NAME,
    OBJECT,
    STRING,
    optional_value,
    required_value,
)
from eval_report.read.tools.common import FILE_HAS_ONLY_TOTALS, add_scores, shard_of, tags_in

LM_EVAL_FILE_NAME = re.compile(r"samples_(.+)_\d{4}-[\dT.-]+\.jsonl")
# Metrics that are not a grade from 0 to 1, and so never decide a case by default.
LM_EVAL_NOT_A_GRADE = re.compile(r"perplexity|bits_per_byte|brier_score|likelihood|^ter\b|^bypass")


def is_lm_eval(top: dict[str, Any]) -> bool:
    """Recognise a samples file, and also the totals, so that the reader can say what to pass."""
    is_totals = type(top.get("results")) is dict and "configs" in top
    return is_totals or top.keys() >= {"doc_id", "doc"}


def read_lm_eval(document: Document, _: Reading) -> Shard:
    """Read a samples file, which has one line for each document and filter."""
    if "doc_id" not in document.top:
        instead = "samples_<task>_<time>.jsonl (lm_eval --log_samples)"
        raise InputError(FILE_HAS_ONLY_TOTALS(instead=instead))
    file_name = LM_EVAL_FILE_NAME.fullmatch(os.path.basename(document.source.path))
    task = file_name[1] if file_name else ""
    lines = convert_rows(partial(lm_eval_row, task), document.values, document.line)

    kept = merge_lm_eval_filters(lines)
    rows = [lines[index] for index in kept]
    ids_are_positions = any(
        all(row.name == str(row.position[0] + start) for row in rows) for start in (0, 1)
    )
    for row in rows:
        add_scores(row.result, row.written_scores or {})
        if ids_are_positions:
            row.name = None

    shard = shard_of(document, rows, at_indexes(document.line, kept))
    measured = set().union(*(row.result["scores"] or () for row in rows))
    grades = [name for name in shard.scoring.names if not LM_EVAL_NOT_A_GRADE.search(name)]
    shard.scoring.default = next((name for name in grades if name in measured), None)
    shard.scoring.perplexities = [
        name for name in measured if name.partition(",")[0] == "perplexity"
    ]
    return shard


def merge_lm_eval_filters(lines: list[Row]) -> list[int]:
    """Merge each document's lines into its first, and return the indexes of the lines that remain.

    A line that repeats one of its document's scores is a duplicate and not another filter. It
    remains, so that its ID is later refused for appearing twice.
    """
    kept = []
    first_lines: dict[Any, Any] = {}
    for index, row in enumerate(lines):
        first = first_lines.setdefault(row.position, row)
        if first is row or first.written_scores.keys() & (row.written_scores or {}).keys():
            kept.append(index)
        else:
            first.written_scores.update(row.written_scores)
            first.result["reason"] += f"\n{row.result['reason']}"
    return kept


def lm_eval_row(task: str, line: Any) -> Row:
    """Convert one line. Its scores are named "metric,filter", or "metric" if it has no filter."""
    position, doc = required_value(line, "doc_id", INTEGER), required_value(line, "doc", OBJECT)
    filter_name = optional_value(line, "filter", STRING, "none")
    metrics = optional_value(line, "metrics", LIST)
    if not metrics:  # older versions of lm-eval do not list them, so take the line's numbers
        metrics = [key for key in line if type(line[key]) in (int, float, bool) and key != "doc_id"]
    written = {
        f"{metric},{filter_name}".removesuffix(",none"): lm_eval_value(
            metric, line.get(str(metric))
        )
        for metric in metrics
    }
    names = [
        doc[key] for key in ("id", "task_id", "question_id") if type(doc.get(key)) in NAME.types
    ]
    questions = map(doc.get, ("question", "query", "problem", "prompt", "input", "text"))
    output = line.get("resps")
    while type(output) is list and len(output) == 1:
        output = output[0]
    return Row(
        result=Result(
            output=output,
            reason=f"{filter_name}: {as_text(line.get('filtered_resps'))}",
            fingerprint=digest(doc, line.get("target")),
        ),
        name=str(names[0]) if names else None,
        input=next(filter(None, questions), doc),
        expected=line.get("target"),
        checks=doc,
        tags=tags_in(doc),
        prompt=peek(line, "arguments.gen_args_0.arg_0"),
        written_scores=written,
        position=(position,),
        variant=(task,),
    )


def lm_eval_value(metric: Any, value: Any) -> Any:
    """Return a metric's value on the scale of lm-eval's totals.

    In a samples file `perplexity` is really a log-likelihood, so it is converted. The exponent is
    capped to prevent an overflow.
    """
    logarithm = parse_number(value) if metric == "perplexity" else None
    if logarithm is None or logarithm > 0:
        return value
    return math.exp(min(-logarithm, 700))
