"""Finding the results among the files that a command wrote into its output folder.

A file that may hold results is kept even if it is damaged, so that the gate refuses it. To leave it
out would hide its cases.
"""

import os
from pathlib import Path

from eval_gate.base.paths import on_disk
from eval_report.base.errors import InputError
from eval_report.cli.arguments import RESULT_ENDINGS
from eval_report.read.files.load import Document, decode, load
from eval_report.read.tools.inspect_ai import is_inspect_archive, is_inspect_json
from eval_report.read.tools.lm_eval import is_lm_eval

# Some releases of DeepEval name their file after the time, with no extension.
RESULT_EXTENSIONS = (*RESULT_ENDINGS, "")


def files_below(folder: Path) -> list[Path]:
    """Return the files that are not hidden, each only once, though a link may lead to it too."""
    paths = [Path(path) for path in on_disk([str(folder)]) if os.path.isfile(path)]
    return sorted({path.resolve(): path for path in paths}.values())


def results_among(files: list[Path], *, is_rerun: bool) -> list[Path]:
    """Return the files that are shards of the run. A rerun may have a shard with no suspect."""
    named = [path for path in files if path.suffix.lower() in RESULT_EXTENSIONS]
    results = [path for path in named if not is_lm_eval_totals(path)]
    if is_rerun:
        return [path for path in results if not has_no_case(path)]
    return results or named  # of totals alone, the gate says how to get the samples


def is_lm_eval_totals(path: Path) -> bool:
    document = parsed(path) if path.match("results*.json") else None
    if document is None or type(document.top) is not dict:
        return False
    return is_lm_eval(document.top) and "doc_id" not in document.top


def has_no_case(path: Path) -> bool:
    """Whether a file is blank, or has only what stands around the cases, such as a header."""
    document = parsed(path)
    if document is None:
        return not path.read_bytes().strip()
    top = document.top
    if document.syntax == "zip":
        has_samples = any(name.startswith("samples/") for name in top.members)
        return is_inspect_archive(top) and not has_samples
    if document.syntax == "xml":
        return top.find(".//testcase") is None
    if document.syntax == "text":
        return len(top.strip().splitlines()) == 1
    if type(top) is dict and is_inspect_json(top):
        return not top.get("samples")
    return document.values == [[]]


def parsed(path: Path) -> Document | None:
    """Parse a file, or return None and leave it to the gate to say what is wrong with it."""
    try:
        return load("candidate", str(path), decode)
    except InputError:
        return None
