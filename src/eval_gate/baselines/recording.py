"""Making a run, and storing it if it is fit to be a baseline. A bad one must not replace a good."""

import os
import time
from functools import partial
from typing import Any, NamedTuple

from eval_gate.base.paths import from_root, on_disk
from eval_gate.base.task import Command, Task
from eval_gate.baselines.alarm import raise_alarms
from eval_gate.baselines.history import Observation
from eval_gate.baselines.store import Ledger, Recording, Store
from eval_gate.baselines.totals import Totals, read_totals, with_totals
from eval_gate.evaluation.ruling import Files, Ruling, ask_gate, files_on_disk
from eval_gate.evaluation.shell import RUN, run_evaluation
from eval_gate.evaluation.short_run import check_length
from eval_gate.repo.run_table import place_of, table_in
from eval_report.base.errors import InputError, Where
from eval_report.base.hashing import digest
from eval_report.base.lookup import peek
from eval_report.base.sentences import Phrase, Text
from eval_report.read.files.load import read_json_values
from eval_report.read.rules_file import load_rules

MAX_ERROR_PERCENT = 10  # unless the rules have a limit of their own


class RefusedError(Exception):
    """The gate would not take the run as a baseline."""

    def __init__(self, ruling: Ruling) -> None:
        self.lines = ruling.lines


class Recorded(NamedTuple):
    run: Totals
    totals: list[Totals]  # of all that its branch has recorded
    alarms: list[Phrase]


def check_name(task: Task, store: Store) -> None:
    """Refuse to mix the runs of two evaluations, as when neither [run] table has a `name`."""
    own = rules_from_root(task)
    other = own and store.last_rules()
    if other in ("", own):
        return
    table = table_in([str(store.checkout.folder / other)])  # none if the file has only moved
    if table and place_of(table) == (task.setup.name, task.setup.baseline_branch):
        raise InputError(NAME_IS_TAKEN(name=task.setup.name, other=other), Where(own))


NAME_IS_TAKEN = Text(
    en="The runs of {other} are stored as {name} already.\nGive this `[run]` a `name` of its own.",
    zh="{other} 的运行结果已经使用了名称 {name}。\n请在这份规则的 `[run]` 中另设一个 `name`。",
)


def rules_from_root(task: Task) -> str:
    """The rules file, if its command makes the run."""
    if not task.setup.command_to_run:
        return ""
    return from_root(task.host.checkout().folder, os.path.realpath(on_disk(task.setup.rules)[0]))


def record_run(task: Task, store: Store, commit: str) -> Recorded:
    """Store a run under the commit that was evaluated."""
    setup = task.setup
    files = files_on_disk(setup)
    if command := setup.command_to_run:
        files = with_new_runs(task, store, command, files)
    ruling = ask_gate(task, against_itself(task, files))
    if ruling.verdict == "error":
        try_alone(task, files)  # against itself, each fault is said twice
        raise RefusedError(ruling)
    runs = ruling.report["runs"]
    check_health(runs["baseline"], files.rules)
    if not command:
        refuse_a_short_run(task, store, files, ruling)
    recording = Recording(
        paths=files.candidate,
        where=setup.candidate_where,
        repeats=files.repeats,
        rules=rules_from_root(task),
    )
    seen = Observation(commit=commit, grader=grader_of(files, ruling), cases=ruling.cases)
    return store.add(commit, recording, partial(enter, store, seen, ruling))


def enter(
    store: Store, seen: Observation, ruling: Ruling, ledger: Ledger
) -> tuple[Ledger, Recorded]:
    """Add a recording in the order of the commits. Only the newest can raise an alarm."""
    totals = totals_of(seen.commit, ruling.report["runs"]["candidate"])
    history = ledger.history
    recorded = {run.commit for run in read_totals(ledger.totals)}
    later = store.commits_after(seen.commit) & recorded if recorded else set()
    alarms = []
    if not (later and seen.commit in recorded):
        ledger = ledger._replace(totals=with_totals(ledger.totals, totals, later))
        places = [index for index, commit in enumerate(history.commits) if commit in later]
        if places:
            history.insert(places[0], seen)
        elif not later:
            history.append(seen)
            has_alpha = any("alpha" in rule for rule in ruling.report["gate"]["rules"])
            alarms = raise_alarms(history, seen.cases, ruling.min_share, has_alpha=has_alpha)
    return ledger, Recorded(run=totals, totals=read_totals(ledger.totals), alarms=alarms)


def with_new_runs(task: Task, store: Store, command: Command, files: Files) -> Files:
    """Run the command as often as a baseline takes, but only once if its file is of no use."""
    checkout = task.host.checkout()
    head = checkout.head()
    total = command.baseline_runs
    paths = []
    for number in range(1, total + 1):
        paths.append(run_evaluation(task, command, RUN(n=number, total=total)))
        if checkout.head() != head:
            raise InputError(HEAD_MOVED())
        if number == 1:  # the gate sees to it that the others have the same cases
            refuse_a_short_run(task, store, files, try_alone(task, files._replace(candidate=paths)))
    return files._replace(candidate=paths, repeats=files.repeats or total > 1)


HEAD_MOVED = Text(
    en="HEAD moved while the evaluation ran, so the run is of no one commit.\nRecord again.",
    zh="评测期间 HEAD 发生了变化，结果无法对应到某个提交。\n请重新记录。",
)


def try_alone(task: Task, files: Files) -> Ruling:
    ruling = ask_gate(task, files.by_itself(files.repeats))
    if ruling.verdict == "error":
        raise RefusedError(ruling)
    return ruling


def refuse_a_short_run(task: Task, store: Store, files: Files, run: Ruling) -> None:
    """The last run is read only if this one is smaller. With a suite file, the gate sees to it."""
    nearest = None if files.suite or task.setup.force else store.nearest()
    if nearest is None:
        return
    commit, home, _ = nearest
    expected = store.size_of(home, commit)
    if len(run.cases) >= expected:
        return
    last = store.copy_out(f"{home}/{commit}")
    files = files._replace(baseline=last.paths, baseline_where=last.where, repeats=last.repeats)
    cases = ask_gate(task, files.baseline_by_itself()).cases
    check_length(run, files.rules, len(cases) or expected, cases, task.host.advice.to_force)


def grader_of(files: Files, ruling: Ruling) -> str:
    """A digest of how a run was graded: its pass marks, and a native run's `grader`."""
    named = None
    if ("candidate", "native") in [(own["role"], own["format"]) for own in ruling.report["inputs"]]:
        _, top = read_json_values(files.candidate[0])[0]
        named = peek(top, "grader")
    return digest(named, peek(ruling.report, "gate.decided_by.scores"))


def against_itself(task: Task, files: Files) -> Files:
    """The run as its own baseline: the gate refuses now what it would refuse later."""
    return files._replace(
        baseline=list(map(task.scratch.copy, files.candidate)),
        baseline_where=task.setup.baseline_where or task.setup.candidate_where,
    )


def check_health(counts: dict[str, Any], rules: list[str]) -> None:
    """Refuse a run that the gate would take, but that any later change could beat."""
    if counts["passed"] == 0:
        raise InputError(NOTHING_PASSED())
    if rules and "max_error_rate" in load_rules(rules[0]).cases:
        return  # the gate has applied it
    if 100 * counts["errors"] > MAX_ERROR_PERCENT * counts["results"]:
        too_many = TOO_MANY_ERRORS(
            errors=counts["errors"], results=counts["results"], limit=MAX_ERROR_PERCENT
        )
        raise InputError(too_many)


NOTHING_PASSED = Text(
    en="No case passed, so against this run nothing could regress.\n"
    "Fix the cause, such as a missing key, and run it again.",
    zh="没有任何用例通过，以它为基线将无法发现退步。\n请排除故障（例如缺少密钥）后重新运行。",
)
TOO_MANY_ERRORS = Text(
    en="The run has errors in {errors} of {results} results, and a baseline may have {limit}%.\n"
    "Run it again, or set a limit of your own in the rules: `[cases] max_error_rate`.",
    zh="{results} 条结果中有 {errors} 条出错，而基线最多允许 {limit}%。\n"
    "请重新运行，或在规则中用 `[cases] max_error_rate` 自行设定上限。",
)


def totals_of(commit: str, counts: dict[str, Any]) -> Totals:
    return Totals(
        commit=commit,
        time=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        cases=counts["cases"],
        trials=counts["trials"],
        results=counts["results"],
        passed=counts["passed"],
        errors=counts["errors"],
        skips=counts["skips"],
    )
