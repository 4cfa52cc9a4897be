"""The command `eval-gate`: its flags, its console and its exit code."""

import gc
import os
import shutil
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from eval_report import (
    InputError,
    Option,
    Text,
    Where,
    emit,
    language_of,
    load_rules,
    log_line,
    parse_options,
    say,
)

from . import pipeline
from . import sentences as says
from .git import Git
from .listing import history_json, history_lines
from .local import (
    ADVICE,
    Local,
    Target,
    base_for_check,
    commit_to_record,
    find_repository,
    find_target,
)
from .run_table import place_of, require_command, with_run_table
from .shell import stop_on_signals
from .store import Store
from .summary import Statement, closing_line, failure_lines
from .task import Scratch, Setup, Task

DEFAULT_RULES = "evals/rules.toml"
EXIT_CODES = {"pass": 0, "accepted": 0, "skipped": 0, "recorded": 0, "blocked": 1, "error": 2}


class Call(NamedTuple):
    """One use of the command, once it has moved to the repository's root."""

    flags: Namespace
    started_in: Path  # the user's paths start from here
    checkout: Git
    lang: str
    scratch: Scratch


class Verb(NamedTuple):
    about: Text
    flags: dict[str, Option]
    act: Callable[[Call], int]
    takes_ids: bool = False


def main() -> None:
    gc.disable()  # as the gate's own command does, for speed on large runs
    stop_on_signals()
    sys.exit(run(sys.argv[1:]))


def run(argv: Sequence[str]) -> int:
    """Do what the arguments say, and return the exit code. Whatever goes wrong is 2."""
    lang = language_of(argv)
    try:
        verb, flags = read_arguments(argv, lang)
        started_in = Path.cwd()
        checkout = find_repository(started_in)
        os.chdir(checkout.folder)
        with tempfile.TemporaryDirectory(prefix="eval-gate-", ignore_cleanup_errors=True) as folder:
            scratch = Scratch(folder=Path(folder).resolve(), fetched={}, names={})
            return verb.act(Call(flags, started_in, checkout, lang, scratch))
    except (Exception, KeyboardInterrupt) as error:  # uncaught, these would exit 1, like BLOCKED
        emit(sys.stderr, failure_lines(error, ADVICE, lang))
        return EXIT_CODES["error"]


# --- The verbs ---


def check(call: Call) -> int:
    if call.flags.out_dir and os.path.lexists(call.started_in / call.flags.out_dir):
        raise InputError(says.FOLDER_EXISTS(), Where(call.flags.out_dir))
    target = find_target(call.checkout, "--base", call.flags.base)
    base = base_for_check(call.scratch, call.checkout, target)
    host = Local(call.checkout, base, accepted=call.flags.accept)
    task = with_command(new_task(call, host, target.branch, is_proposal=True))
    return conclude(call, task, pipeline.check(task))


def record(call: Call) -> int:
    target = recorded_branch(call)
    commit = commit_to_record(call.scratch, call.checkout, target)
    host = Local(call.checkout, commit, accepted=False)
    task = with_command(new_task(call, host, target.branch, is_proposal=False))
    task = task._replace(setup=replace(task.setup, force=call.flags.force))
    statement = pipeline.record(task, commit, if_changed=call.flags.if_changed, if_clean=True)
    code = conclude(call, task, statement)
    return EXIT_CODES["blocked"] if statement.alarm and call.flags.fail_on_alarm else code


def history(call: Call) -> int:
    """Rules with no [run] table, as the action's inputs allow, have the default names."""
    target = recorded_branch(call)
    host = Local(call.checkout, target.commit, accepted=False)
    task = new_task(call, host, target.branch, is_proposal=False)
    name, branch = place_of(load_rules(task.setup.rules[0]).run)
    store = Store(task._replace(setup=replace(task.setup, given_name=name, baseline_branch=branch)))
    found, ids = store.history(store.home), list(dict.fromkeys(call.flags.files))
    if unknown := [case_id for case_id in ids if case_id not in found.tracks]:
        raise InputError(says.NOT_IN_HISTORY(ids=unknown, branch=target.branch))
    if call.flags.json:
        lines = [history_json(found, ids)]
    elif found.commits:
        lines = history_lines(found, ids, target.branch, call.lang)
    else:
        lines = [log_line(say(says.NO_HISTORY(name=name, branch=target.branch), call.lang))]
    emit(sys.stdout, lines)
    return 0


def recorded_branch(call: Call) -> Target:
    target = find_target(call.checkout, "--of", call.flags.of)
    if not target.branch:
        raise InputError(says.NO_SUCH_BRANCH(name=call.flags.of, flag="--of"))
    return target


def new_task(call: Call, host: Local, branch: str, *, is_proposal: bool) -> Task:
    rules = DEFAULT_RULES
    if call.flags.rules:
        rules = os.path.relpath(call.started_in / call.flags.rules)
    if not os.path.lexists(rules):
        raise InputError(says.NO_RULES_FILE(), Where(call.flags.rules or rules))
    return Task(
        setup=Setup(rules=[rules]),
        host=host,
        is_proposal=is_proposal,
        branch=branch,
        lang=call.lang,
        scratch=call.scratch,
        warnings=[],
    )


def with_command(task: Task) -> Task:
    task = with_run_table(task)
    require_command(task.setup, says.NO_RUN_TABLE)
    return task


# --- Arguments ---


def read_language(word: str) -> str | None:
    return word if word in ("en", "zh") else None


RULES = {"--rules": Option(value="FILE", help=says.HELP_RULES)}
LANG = {"--lang": Option(value="en|zh", help=says.HELP_LANG, read=read_language)}
CHECK_FLAGS = {
    "--base": Option(value="REF", help=says.HELP_BASE),
    "--accept": Option(value="", help=says.HELP_ACCEPT),
    "--out-dir": Option(value="DIR", help=says.HELP_OUT_DIR),
}
RECORD_FLAGS = {
    "--of": Option(value="BRANCH", help=says.HELP_OF),
    "--if-changed": Option(value="", help=says.HELP_IF_CHANGED),
    "--force": Option(value="", help=says.HELP_FORCE),
    "--fail-on-alarm": Option(value="", help=says.HELP_FAIL_ON_ALARM),
}
HISTORY_FLAGS = {
    "--of": Option(value="BRANCH", help=says.HELP_HISTORY_OF),
    "--json": Option(value="", help=says.HELP_JSON),
}
VERBS = {
    "check": Verb(about=says.ABOUT_CHECK, flags=RULES | CHECK_FLAGS | LANG, act=check),
    "record": Verb(about=says.ABOUT_RECORD, flags=RULES | RECORD_FLAGS | LANG, act=record),
    "history": Verb(
        about=says.ABOUT_HISTORY, flags=RULES | HISTORY_FLAGS | LANG, act=history, takes_ids=True
    ),
}


def read_arguments(argv: Sequence[str], lang: str) -> tuple[Verb, Namespace]:
    """The verb and its flags. --help and --version print their text, and exit."""
    only_asks = bool({"-h", "--help", "--version"} & set(argv))
    if argv and argv[0] in VERBS:
        verb, program = VERBS[argv[0]], f"eval-gate {argv[0]}"
        takes_ids = verb.takes_ids and not only_asks  # or the help would have the gate's usage
        return verb, parse_options(program, verb.about, verb.flags, argv[1:], lang, takes_ids)
    if only_asks:
        parse_options(f"eval-gate {{{','.join(VERBS)}}}", says.ABOUT, LANG, argv, lang)
    raise InputError(says.NEEDS_VERB(verbs=list(VERBS)))


# --- The console, and the report's folder ---


def conclude(call: Call, task: Task, statement: Statement) -> int:
    """Tell the statement. The last line of stdout is the verdict's, if there is one."""
    warnings = [say(says.WARNING(words=warning), call.lang) for warning in task.warnings]
    emit(sys.stderr, map(log_line, warnings))
    if statement.verdict == "error":
        emit(sys.stderr, statement.lines)
        return EXIT_CODES["error"]
    if statement.report:
        statement = statement._replace(report=keep_report(call, statement.report))
    emit(sys.stdout, [*statement.lines, closing_line(statement)])
    return EXIT_CODES[statement.verdict]


def keep_report(call: Call, report: Path) -> Path:
    """Copy the reports to a folder that git ignores, and return the user's way to it."""
    shown = Path(call.flags.out_dir or os.path.relpath(unused_folder(), call.started_in))
    (report / ".gitignore").write_bytes(b"*\n")
    try:
        shutil.copytree(report, call.started_in / shown)
    except OSError as error:
        raise InputError(says.REPORT_NOT_WRITTEN(cause=str(error)), Where(str(shown))) from None
    return shown


def unused_folder() -> str:
    stem = os.path.join("eval-output", time.strftime("%Y%m%dT%H%M%SZ", time.gmtime()))
    names = (f"{stem}-{number}" for number in count(1))
    return next(name for name in names if not os.path.lexists(name))
