"""The list of tools whose files the gate reads, and detecting which one wrote a file."""

from collections.abc import Callable
from typing import Any, NamedTuple

from eval_report.base.results import Shard
from eval_report.read.files.load import Document
from eval_report.read.files.reading import Reading
from eval_report.read.tools.deepeval import is_deepeval, read_deepeval
from eval_report.read.tools.inspect_ai import (
    is_inspect_archive,
    is_inspect_json,
    read_inspect_archive,
    read_inspect_json,
)
from eval_report.read.tools.junit import is_junit, read_junit
from eval_report.read.tools.lm_eval import is_lm_eval, read_lm_eval
from eval_report.read.tools.promptfoo import is_promptfoo, read_promptfoo
from eval_report.read.tools.pydantic_evals import is_pydantic_evals, read_pydantic_evals


class Reader(NamedTuple):
    """Reads one tool's files. `detect` is given the first JSON object, XML root or archive."""

    name: str
    syntax: str
    detect: Callable[[Any], object]
    read: Callable[[Document, Reading], Shard]


# A file is read by the first of these that recognises it.
READERS = [
    Reader("promptfoo", "json", is_promptfoo, read_promptfoo),
    Reader("inspect", "zip", is_inspect_archive, read_inspect_archive),
    Reader("inspect", "json", is_inspect_json, read_inspect_json),
    Reader("lm-eval", "json", is_lm_eval, read_lm_eval),
    Reader("deepeval", "json", is_deepeval, read_deepeval),
    Reader("pydantic-evals", "json", is_pydantic_evals, read_pydantic_evals),
    Reader("junit", "xml", is_junit, read_junit),
]


def detect_tool(document: Document) -> Reader | None:
    """Return the reader of the tool that wrote a file, or None if no reader recognises it."""
    for reader in READERS:
        if reader.syntax == document.syntax and reader.detect(document.top):
            return reader
    return None
