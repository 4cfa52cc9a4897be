"""Putting the suspects into the one argument that makes an eval tool run only them.

A rerun gets it as `$EVAL_FILTER`. No tool knows our IDs, so the argument is worked out from the
candidate's own files. It may let other cases through, but must never lose a suspect. Where that is
not certain there is no argument, and the rerun is whole.
"""

import glob
import json
import os
import re
from collections.abc import Callable, Iterator
from typing import Any

from eval_gate.base.secrets import MASK
from eval_gate.base.task import Task
from eval_gate.evaluation.gate_call import read_candidate
from eval_report.base.job import Job
from eval_report.base.lookup import peek
from eval_report.base.results import Shard
from eval_report.base.text import encode
from eval_report.read.files.load import Document, decode, load
from eval_report.verdict.records import Run

MAX_FILTER_BYTES = 6_000  # cmd.exe, which starts some tools on Windows, takes 8,191 in all


def tool_filter(task: Task, job: Job, suspects: list[str]) -> str:
    """Return the argument for the tool that wrote the candidate, or an empty one."""
    run = read_candidate(job)
    narrow = FILTERS.get(run.shards[0].source.format) if run else None
    if run is None or narrow is None or not run.trials.keys() >= set(suspects):
        return ""
    if any(MASK in encode(case_id) for case_id in suspects):  # the tool knows it by another name
        return ""
    argument = encode(narrow(task, run, suspects))
    if len(argument) > MAX_FILTER_BYTES or b"\0" in argument:
        return ""
    return argument.decode()


def document_of(shard: Shard) -> Document:
    return load("candidate", shard.source.path, decode)


# --- promptfoo ---

# A turn of a conversation, run alone, is another question. The tests of a scenario have such an ID
# too, and promptfoo filters them before it combines them, so no result describes them.
TESTS_DEPEND_ON_OTHERS = re.compile(r'"conversationId"|"storeOutputAs"|\b_conversation\b')


def promptfoo_filter(task: Task, run: Run, suspects: list[str]) -> str:
    """Select tests by their descriptions, or else by their vars."""
    shard = run.shards[0]
    document = document_of(shard)
    results = peek(document.top, "results.results") or document.values
    by_position = {(result["testIdx"], result.get("promptIdx", 0)): result for result in results}
    positions = {case_id: row.position for case_id, row in zip(shard.ids, shard.rows, strict=True)}
    chosen = [by_position.get(positions.get(case_id, ())) for case_id in suspects]
    if None in chosen or TESTS_DEPEND_ON_OTHERS.search(json.dumps(document.values)):
        return ""

    descriptions = [peek(result, "testCase.description") for result in chosen]
    if all(type(description) is str and description for description in descriptions):
        choices = "|".join(map(re.escape, dict.fromkeys(descriptions)))
        return f"--filter-pattern=^({choices})$"

    # This filter keeps one test for each set of vars, and makes a test up if it finds none.
    configured = configured_vars(peek(document.top, "config"))
    if any(configured.count(peek(result, "vars")) != 1 for result in chosen):
        return ""
    failures = [
        {"success": False, "vars": peek(result, "vars"), "provider": peek(result, "provider")}
        for result in chosen
    ]
    content = json.dumps({"results": {"results": failures}}).encode()
    if MASK in content:
        return ""
    trimmed = task.scratch.new_folder("filter") / "suspects.json"
    trimmed.write_bytes(content)
    return f"--filter-failing={trimmed.as_posix()}"


def configured_vars(config: Any) -> list[Any]:
    """Return the vars of each test that the config lists, with the default ones."""
    tests, defaults = peek(config, "tests"), peek(config, "defaultTest.vars") or {}
    if type(tests) is not list or type(defaults) is not dict:
        return []
    own_vars = [peek(test, "vars") for test in tests]
    if not all(type(own) is dict for own in own_vars):  # a file that is not shown may repeat them
        return []
    return [defaults | own for own in own_vars]


# --- Inspect AI ---


def inspect_filter(_: Task, run: Run, suspects: list[str]) -> str:
    """Select samples as `task:id`. The ID of a sample that has none is its position."""
    wanted, selectors = set(suspects), []
    for shard in run.shards:
        document = document_of(shard)
        if document.syntax != "json" or is_cut_or_shuffled(document.top):
            return ""
        rows = [
            row for case_id, row in zip(shard.ids, shard.rows, strict=True) if case_id in wanted
        ]
        for row in rows:
            task_name, sample_id = row.variant[0], row.position[0]
            if re.search("[,:]", task_name):
                return ""
            # Inspect splits the list at commas, trims each item, and reads it as a glob.
            pattern = re.sub(r",|\s$", "?", glob.escape(sample_id))
            selectors.append(f"{task_name}:{pattern}")
    return f"--sample-id={','.join(dict.fromkeys(selectors))}"


def is_cut_or_shuffled(log: Any) -> bool:
    """Whether Inspect would refuse `--sample-id`, or might number the samples otherwise."""
    paths = ("eval.config.limit", "eval.config.sample_shuffle", "eval.dataset.shuffled")
    return any(peek(log, path) for path in paths)


# --- pytest ---


def pytest_filter(task: Task, run: Run, suspects: list[str]) -> str:
    """Give pytest a cache in which the suspects failed last, for `--last-failed`.

    If it knows none of them, pytest runs every test.
    """
    if is_pytests_cache_off(task):
        return ""
    folder = task.scratch.new_folder("filter")
    names = [str(run.rows[case_id].name) for case_id in suspects]
    failed = {node_id: True for name in names for node_id in possible_node_ids(name)}
    listed = folder / "v/cache/lastfailed"
    listed.parent.mkdir(parents=True)
    listed.write_text(json.dumps(failed), "ascii")
    return f"--override-ini=cache_dir={folder.as_posix()}"


def is_pytests_cache_off(task: Task) -> bool:
    """Whether the command or a settings file takes `--last-failed` away. It cannot be put back."""
    switch, command = "no:cacheprovider", task.setup.command
    if command is None:  # only the recipe asks for this filter, and there may be no checkout
        return True
    if switch in command.text + os.environ.get("PYTEST_ADDOPTS", ""):
        return True
    search = ["grep", "--quiet", "--untracked", switch, "--", "*.ini", "*.toml", "*.cfg"]
    return task.host.checkout().succeeds(*search)


def possible_node_ids(name: str) -> Iterator[str]:
    """Yield each node ID that JUnit's `a.b.C::test[x]` may stand for, as `a/b.py::C::test[x]`."""
    dotted, _, test = name.partition("::")
    function, bracket, parameters = test.partition("[")
    # The reader decoded only the escapes that start with \u or \U.
    escaped = "".join(
        letter.encode("unicode_escape").decode() if ord(letter) > 0xFF else letter
        for letter in parameters
    )
    parts = dotted.split(".")
    for end in range(1, len(parts) + 1):
        module, classes = "/".join(parts[:end]), parts[end:]
        for written in (parameters, escaped):
            yield "::".join([f"{module}.py", *classes, function + bracket + written])


FILTERS: dict[str, Callable[[Task, Run, list[str]], str]] = {
    "promptfoo": promptfoo_filter,
    "inspect": inspect_filter,
    "junit": pytest_filter,
}
