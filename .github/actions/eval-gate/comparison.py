"""One call of the gate."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import sentences as says
from interpreter import needs_newer_python, newer_python, start_over
from job import Inputs, Job
from paths import is_lfs_pointer, on_disk

from eval_report import InputError, Where, error_lines, evaluate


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


class Result(NamedTuple):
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


def files_on_disk(inputs: Inputs) -> Files:
    """The files that the inputs name, as the job has them."""
    return Files(
        suite=on_disk(inputs.suite),
        rules=on_disk(inputs.rules),
        baseline=on_disk(inputs.baseline),
        candidate=on_disk(inputs.candidate),
        baseline_where=inputs.baseline_where,
        repeats=inputs.repeats,
        reruns=[],
        base_suite=None,
        alone=False,
    )


def compare(job: Job, files: Files) -> Result:
    """Run the gate. A refusal is a result like any other."""
    folder = job.new_folder("gate") / "report"
    argv = [*file_arguments(files), *options(job.inputs, files), f"--out-dir={folder}"]
    try:
        prepare_for(files)
        evaluation = evaluate(argv, alone=files.alone, base_suite=files.base_suite)
    except Exception as error:
        return refusal(job, error)
    report = json.loads((folder / "report.json").read_bytes())
    del report["cases"]
    verdict = "blocked"
    if evaluation.passed:
        verdict = "pass"
    return Result(verdict=verdict, lines=list(evaluation.console), folder=folder, report=report)


def refusal(job: Job, error: Exception) -> Result:
    lines = [job.without_scratch(line) for line in error_lines(error, job.lang)]
    return Result(verdict="error", lines=lines, folder=None, report={})


def prepare_for(files: Files) -> None:
    """Deal with the files that the gate could only call unreadable."""
    runs = files.baseline + files.candidate + files.reruns
    for path in files.suite + files.rules + runs:
        if is_lfs_pointer(path):
            raise InputError(says.LFS_POINTER(), Where(path))
    if needs_newer_python(runs):
        python = newer_python()
        if python is None:
            raise InputError(says.NO_NEWER_PYTHON())
        start_over(python)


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


def options(inputs: Inputs, files: Files) -> list[str]:
    single = {"--lang": inputs.lang, "--scorer": inputs.scorer, "--pass-at": inputs.pass_at}
    arguments = [f"{flag}={value}" for flag, value in single.items() if value]
    arguments += [f"--field={field}" for field in inputs.fields]
    arguments += [f"--candidate-where={where}" for where in inputs.candidate_where]
    if not files.alone:
        arguments += [f"--baseline-where={where}" for where in files.baseline_where]
    if files.repeats:
        arguments.append("--repeats")
    return arguments
