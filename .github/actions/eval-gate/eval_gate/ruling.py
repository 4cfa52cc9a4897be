"""One call of the gate."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from eval_report import InputError, Where, error_lines, evaluate

from . import sentences as says
from .interpreter import call_under, needs_newer_python, newer_python
from .paths import is_lfs_pointer, on_disk
from .task import Setup, Task


class Files(NamedTuple):
    """What the gate is given."""

    suite: list[str]
    rules: list[str]
    baseline: list[str]
    candidate: list[str]
    baseline_where: list[str]
    repeats: bool
    reruns: list[str]
    base_suite: str | None  # its critical cases stay critical
    alone: bool  # there is no baseline, and only the rules that need none are checked


class Ruling(NamedTuple):
    """What the gate made of some files."""

    verdict: str  # pass, blocked or error
    lines: list[str]  # for the log: the gate's own, or the error's
    folder: Path | None  # the reports, unless it is an error
    report: dict[str, Any]  # report.json without its cases; empty after an error

    @property
    def suspects(self) -> Path | None:
        """The list of suspects, which the gate writes only while reruns could lead to a pass."""
        if self.folder and (self.folder / "suspects.txt").exists():
            return self.folder / "suspects.txt"
        return None


def files_on_disk(setup: Setup) -> Files:
    """The files that the setup names, as the checkout has them."""
    return Files(
        suite=on_disk(setup.suite),
        rules=on_disk(setup.rules),
        baseline=on_disk(setup.baseline),
        candidate=on_disk(setup.candidate),
        baseline_where=setup.baseline_where,
        repeats=setup.repeats,
        reruns=[],
        base_suite=None,
        alone=False,
    )


def ask_gate(task: Task, files: Files) -> Ruling:
    """Run the gate. A refusal is a ruling like any other."""
    folder = task.scratch.new_folder("gate") / "report"
    argv = [*file_arguments(files), *options(task, files), f"--out-dir={folder}"]
    try:
        verdict, lines = call_where_readable(task, files, argv)
    except InputError as error:
        return refusal(task, error)
    if verdict == "error":
        return refusal_in_words(task, lines)
    report = json.loads((folder / "report.json").read_bytes())
    del report["cases"]
    return Ruling(verdict=verdict, lines=lines, folder=folder, report=report)


def refusal(task: Task, error: InputError) -> Ruling:
    return refusal_in_words(task, error_lines(error, task.lang))


def refusal_in_words(task: Task, lines: list[str]) -> Ruling:
    lines = list(map(task.scratch.hidden_in, lines))
    return Ruling(verdict="error", lines=lines, folder=None, report={})


def call_where_readable(task: Task, files: Files, argv: list[str]) -> tuple[str, list[str]]:
    """Call the gate, having dealt with the files that it could only call unreadable."""
    runs = files.baseline + files.candidate + files.reruns
    for path in files.suite + files.rules + runs:
        if is_lfs_pointer(path):
            raise InputError(says.LFS_POINTER(), Where(path))
    settings = {
        "alone": files.alone,
        "base_suite": files.base_suite,
        # The table's command made the baseline too, so a whole rerun may well have the same bytes.
        "own_reruns": not task.setup.rerun,
    }
    if not needs_newer_python(runs):
        return call_gate(argv, settings, task.lang)
    environment = task.host.environment()
    python = newer_python(environment)
    if python is None:
        raise InputError(says.NO_NEWER_PYTHON(advice=task.host.advice.to_get_python))
    verdict, lines = call_under(python, environment, call_gate, argv, settings, task.lang)
    return verdict, lines


def call_gate(argv: list[str], settings: dict[str, Any], lang: str) -> tuple[str, list[str]]:
    """The verdict and the lines for the log, in a form that another process can hand back."""
    try:
        evaluation = evaluate(argv, **settings)
    except Exception as error:
        return "error", error_lines(error, lang)
    if evaluation.passed:
        return "pass", list(evaluation.console)
    return "blocked", list(evaluation.console)


def file_arguments(files: Files) -> list[str]:
    # A glob may match two suites or rules files. Each gets its flag, and the gate refuses that.
    arguments = [f"--suite={path}" for path in files.suite]
    arguments += [f"--rules={path}" for path in files.rules]
    runs = {"--baseline": files.baseline, "--candidate": files.candidate, "--rerun": files.reruns}
    for flag, paths in runs.items():
        if paths:
            arguments += [flag, *map(not_a_flag, paths)]
    return arguments


def not_a_flag(path: str) -> str:
    if path.startswith("-"):
        return f"./{path}"
    return path


def options(task: Task, files: Files) -> list[str]:
    setup = task.setup
    single = {"--lang": task.lang, "--scorer": setup.scorer, "--pass-at": setup.pass_at}
    arguments = [f"{flag}={value}" for flag, value in single.items() if value]
    arguments += [f"--field={field}" for field in setup.fields]
    arguments += [f"--candidate-where={where}" for where in setup.candidate_where]
    if not files.alone:
        arguments += [f"--baseline-where={where}" for where in files.baseline_where]
    if files.repeats:
        arguments.append("--repeats")
    return arguments
