"""What the subcommands share: their common flags, and the task that those flags make."""

import os
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from eval_gate.base.git import Git
from eval_gate.base.task import DEFAULT_RULES, Scratch, Setup, Task
from eval_gate.cli.local import (
    NO_SUCH_BRANCH,
    Local,
    Target,
    find_repository,
    find_target,
)
from eval_gate.repo.run_table import require_command, with_run_table
from eval_report.base.errors import InputError, Where
from eval_report.base.sentences import Text
from eval_report.cli.options import Option
from eval_report.read.files.settings import choice_reader

EXIT_CODES = {"pass": 0, "accepted": 0, "skipped": 0, "recorded": 0, "blocked": 1, "error": 2}


class Call(NamedTuple):
    """One use of the command, once it has moved to the repository's root."""

    flags: Namespace
    own_words: list[str]  # as they were typed, from the subcommand on
    tool_words: list[str]  # those after `--`
    started_in: Path  # the user's paths start from here
    checkout: Git
    lang: str
    scratch: Scratch


class Subcommand(NamedTuple):
    purpose: Text  # its line in the list of subcommands
    about: Text
    flags: dict[str, Option]
    act: Callable[[Call], int]
    usage: str | None = None  # by default, the list of its flags
    takes_words: bool = False  # those that follow no flag
    takes_tool_arguments: bool = False  # the words after `--`
    open_repository: Callable[[Path], Git] = find_repository


HELP_RULES = Text(
    en="the rules (default: evals/rules.toml, from the repository's root)",
    zh="规则文件（默认为仓库根目录下的 evals/rules.toml）",
)

RULES = {"--rules": Option(value="FILE", help=HELP_RULES)}

HELP_LANG = Text(
    en="the language (default: $EVAL_LANG, or en)", zh="语言（默认取 $EVAL_LANG，否则为 en）"
)

LANG = {"--lang": Option(value="en|zh", help=HELP_LANG, read=choice_reader("en", "zh"))}


def recorded_branch(call: Call) -> Target:
    target = find_target(call.checkout, "--of", call.flags.of)
    if not target.branch:
        raise InputError(NO_SUCH_BRANCH(name=call.flags.of, flag="--of"))
    return target


def new_task(call: Call, host: Local, branch: str, *, is_change: bool) -> Task:
    rules = DEFAULT_RULES
    if call.flags.rules:
        rules = os.path.relpath(call.started_in / call.flags.rules)
    if not os.path.lexists(rules):
        raise InputError(NO_RULES_FILE(), Where(call.flags.rules or rules))
    return Task(
        setup=Setup(rules=[rules]),
        host=host,
        is_change=is_change,
        branch=branch,
        lang=call.lang,
        scratch=call.scratch,
        warnings=[],
    )


NO_RULES_FILE = Text(
    en="There is no such rules file.\nWrite one with `eval-gate init`, or name it with `--rules`.",
    zh="找不到规则文件。\n请用 `eval-gate init` 生成，或用 `--rules` 指定。",
)


def with_command(task: Task) -> Task:
    task = with_run_table(task)
    require_command(task.setup, NO_RUN_TABLE)
    return task


NO_RUN_TABLE = Text(
    en="The rules do not say how to run the evaluation.\n"
    "Add a `[run]` table with `command` and `output`.",
    zh="规则文件没有说明如何运行评测。\n请添加 `[run]` 表，写明 `command` 和 `output`。",
)
