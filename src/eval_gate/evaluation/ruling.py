"""One call of the gate."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from eval_gate.base.paths import is_lfs_pointer, on_disk
from eval_gate.base.task import Setup, Task
from eval_gate.evaluation.flags import without_flags
from eval_gate.evaluation.interpreter import call_under, needs_newer_python, newer_python
from eval_report.base.errors import InputError, Where
from eval_report.base.lookup import peek
from eval_report.base.results import Case
from eval_report.base.sentences import Text
from eval_report.cli.error_lines import error_lines
from eval_report.command import evaluate
from eval_report.read.rules_file import load_rules


class Mark(NamedTuple):
    """How one case did in a run. Errors and skips are not among its trials."""

    id: str
    slice: str | None
    tags: list[str]
    critical: bool
    fingerprint: str | None
    passed: int
    trials: int

    def fails(self, min_share: float) -> bool:
        """A critical case fails by the critical rule, and any other if no trial passed."""
        if not self.trials:
            return False
        return self.passed / self.trials < min_share if self.critical else self.passed == 0


class Files(NamedTuple):
    """What the gate is given."""

    suite: list[str]
    rules: list[str]
    baseline: list[str]
    candidate: list[str]
    baseline_where: list[str]
    candidate_where: list[str]
    repeats: bool
    reruns: list[str]
    base_suite: str | None  # its critical cases stay critical
    base_cases: list[Mark]  # the same for a run that has no suite and is judged alone
    own_retired: list[str]  # the proposal's, which count if the rules have `may_change`
    alone: bool  # there is no baseline, and only the rules that need none are checked
    branch: str = ""  # the one that recorded the baseline

    def by_itself(self, repeats: bool) -> "Files":
        return self._replace(alone=True, baseline=[], repeats=repeats)

    def baseline_by_itself(self) -> "Files":
        return self._replace(
            suite=[self.base_suite] if self.base_suite else self.suite,
            candidate=self.baseline,
            candidate_where=self.baseline_where,
            reruns=[],
        ).by_itself(self.repeats)


class Words(NamedTuple):
    """What the gate says of a verdict."""

    parts: dict[str, list[str]]  # blocks of Markdown, by purpose
    rows: list[tuple[str, str]]  # for the console
    annotations: list[str]


NO_WORDS = Words(parts={}, rows=[], annotations=[])


class Ruling(NamedTuple):
    """What the gate made of some files."""

    verdict: str  # pass, blocked or error
    lines: list[str]  # the error's
    folder: Path | None  # the reports, unless it is an error
    report: dict[str, Any]  # report.json without its cases; empty after an error
    cases: list[Mark]  # the candidate's
    failed_before: frozenset[str] = frozenset()  # by the baseline, of the cases that are blamed
    words: Words = NO_WORDS

    def agrees_with(self, other: "Ruling") -> bool:
        """Whether both have the same verdict, for the same reasons."""
        reasons = [own.words.parts.get("reasons", own.lines) for own in (self, other)]
        return reasons[0] == reasons[1]

    @property
    def broken(self) -> list[dict[str, Any]]:
        return [rule for rule in peek(self.report, "gate.rules") or [] if not rule["passed"]]

    @property
    def broken_without_baseline(self) -> list[str]:
        """The broken rules that no newer baseline could mend, and that would block the next run."""
        names = [rule["rule"] for rule in self.broken if not rule["needs_baseline"]]
        return list(dict.fromkeys(names))

    @property
    def blamed(self) -> list[str]:
        return list(dict.fromkeys(case_id for rule in self.broken for case_id in rule["cases"]))

    @property
    def critical_failures(self) -> list[str]:
        return list(peek(self.report, "gate.critical_failures") or [])

    @property
    def min_share(self) -> float:
        """The share of its trials that a critical case must pass."""
        rules = self.report["gate"]["rules"]
        return float(next(rule["min_share"] for rule in rules if rule["rule"] == "critical"))

    @property
    def guarded(self) -> list[str]:
        """The critical cases that are not waived."""
        waived = {waiver["id"] for waiver in peek(self.report, "gate.waivers") or []}
        return [case.id for case in self.cases if case.critical and case.id not in waived]

    @property
    def rests_on_errors(self) -> bool:
        return bool(peek(self.report, "gate.rests_on_errors"))

    @property
    def reruns_used(self) -> int:
        return int(peek(self.report, "gate.reruns_used") or 0)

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
        candidate_where=setup.candidate_where,
        repeats=setup.repeats,
        reruns=[],
        base_suite=None,
        base_cases=[],
        own_retired=[],
        alone=False,
    )


def retired_by(rules: list[str]) -> list[str]:
    """The IDs that these rules retire. Whatever is wrong with them is said when they are used."""
    try:
        return [case_id for path in rules for case_id in load_rules(path).cases["retired"]]
    except InputError:
        return []


def takes_reruns(rules: list[str]) -> bool:
    """Of a proposal's rules and its base's, only one may have a use for them."""
    try:
        return any(own.steady or own.cases["retries"] for own in map(load_rules, rules))
    except InputError:
        return False


def ask_gate(task: Task, files: Files) -> Ruling:
    """Run the gate. A refusal is a ruling like any other."""
    if files.reruns and not takes_reruns(files.rules):
        files = files._replace(reruns=[])
    folder = task.scratch.new_folder("gate") / "report"
    argv = [*file_arguments(files), *options(task, files), f"--out-dir={folder}"]
    try:
        verdict, said = call_where_readable(task, files, argv)
    except InputError as error:
        return refusal(task, error)
    if verdict == "error":
        return refusal_in_words(task, said)
    report = json.loads((folder / "report.json").read_bytes())
    cases = report.pop("cases")
    marks = [mark_of(case, "candidate") for case in cases]
    ruling = Ruling(
        verdict, lines=[], folder=folder, report=report, cases=marks, words=Words(*said)
    )
    blamed = set() if files.alone else set(ruling.blamed)
    before = [
        mark_of(own, "baseline") for own in cases if own["id"] in blamed and own["change"] != "new"
    ]
    failed = frozenset(case.id for case in before if case.fails(ruling.min_share))
    return ruling._replace(failed_before=failed)


def mark_of(case: dict[str, Any], side: str) -> Mark:
    """From a case of report.json. An errored trial may have no fingerprint."""
    trials = case[side].get("trials") or [case[side]]
    fingerprint, passed, graded = None, 0, 0
    for trial in trials:
        fingerprint = fingerprint or trial.get("fingerprint")
        passed += trial["passed"]
        graded += not (trial.get("error") or trial.get("skipped"))
    return Mark(
        id=case["id"],
        slice=case["slice"],
        tags=case["tags"],
        critical=case["critical"],
        fingerprint=fingerprint,
        passed=passed,
        trials=graded,
    )


def refusal(task: Task, error: InputError) -> Ruling:
    return refusal_in_words(task, error_lines(error, task.lang))


def refusal_in_words(task: Task, lines: list[str]) -> Ruling:
    lines = without_flags(task, list(map(task.scratch.hidden_in, lines)))
    return Ruling(verdict="error", lines=lines, folder=None, report={}, cases=[])


def call_where_readable(task: Task, files: Files, argv: list[str]) -> tuple[str, Any]:
    """Call the gate, having dealt with the files that it could only call unreadable."""
    runs = files.baseline + files.candidate + files.reruns
    for path in files.suite + files.rules + runs:
        if is_lfs_pointer(path):
            raise InputError(LFS_POINTER(), Where(path))
    settings = {
        "alone": files.alone,
        "base_suite": files.base_suite,
        "base_cases": [(case.id, case.slice, case.tags) for case in files.base_cases],
        "own_retired": files.own_retired,
        "branch": files.branch,
        # The table's command made the baseline too, so a whole rerun may well have the same bytes.
        "own_reruns": not task.setup.rerun,
    }
    if not needs_newer_python(runs):
        return call_gate(argv, settings, task.lang)
    environment = task.host.environment()
    python = newer_python(environment)
    if python is None:
        raise InputError(NO_NEWER_PYTHON(advice=task.host.advice.to_get_python))
    verdict, said = call_under(python, environment, call_gate, argv, settings, task.lang)
    return verdict, said


LFS_POINTER = Text(
    en="This is a Git LFS pointer, not the file itself.\nCheck out with `lfs: true`.",
    zh="这是 Git LFS 指针，不是文件本身。\n请在检出时设置 `lfs: true`。",
)
NO_NEWER_PYTHON = Text(
    en="An Inspect log is packed with Zstandard, and there is no Python 3.14 here to open it.\n"
    "{advice} Or run Inspect with `--log-format json`.",
    zh="Inspect 日志使用了 Zstandard 压缩，而本机没有能打开它的 Python 3.14。\n"
    "{advice}也可以在运行 Inspect 时加上 `--log-format json`。",
)


def call_gate(argv: list[str], settings: dict[str, Any], lang: str) -> tuple[str, Any]:
    """The verdict, with its Words or the error's lines, as another process can hand them back."""
    cases = [Case(id=own, slice=name, tags=tags) for own, name, tags in settings["base_cases"]]
    settings = settings | {"base_cases": cases}
    try:
        evaluation = evaluate(argv, **settings)
    except Exception as error:
        return "error", error_lines(error, lang)
    annotations = [line for line in evaluation.console if line.startswith("::")]
    words = Words(evaluation.parts, evaluation.rows, annotations)
    return "pass" if evaluation.passed else "blocked", words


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
    arguments += [f"--candidate-where={where}" for where in files.candidate_where]
    if not files.alone:
        arguments += [f"--baseline-where={where}" for where in files.baseline_where]
    if files.repeats:
        arguments.append("--repeats")
    return arguments
