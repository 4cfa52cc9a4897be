"""The [run] table of the rules, which fills the gaps that the inputs or flags leave."""

import os
from dataclasses import replace
from typing import Any

from eval_gate.base.paths import on_disk
from eval_gate.base.task import DEFAULT_NAME, Command, Setup, Task
from eval_gate.repo.base_commit import Base
from eval_report.base.errors import InputError
from eval_report.base.sentences import Text
from eval_report.read.rules_file import load_rules

DEFAULT_BRANCH = "eval-baselines"
DEFAULT_LABEL = "eval-accepted"


def with_run_table(task: Task) -> Task:
    """The command is a proposal's own. Where its baseline is kept is for the base to say."""
    setup = task.setup
    own = table_in(on_disk(setup.rules))
    in_base = base_table(task, is_needed=bool(own))
    table = in_base or own
    if not table:
        return task
    name, branch = place_of(table)
    filled = replace(
        setup,
        given_name=setup.given_name or name,
        baseline_branch=setup.baseline_branch or branch,
        accept_label=setup.accept_label or DEFAULT_LABEL,
        suite=setup.suite or suite_in(task, own),
        suite_in_base=setup.suite or suite_in(task, in_base),
        command=command_in(own),
    )
    return task._replace(setup=filled)


def require_command(setup: Setup, lack: Text) -> None:
    """Refuse rules that give no command, with their own fault if they have one."""
    if setup.command is None:
        for path in on_disk(setup.rules):
            load_rules(path)
        raise InputError(lack())


def table_in(rules: list[str]) -> dict[str, Any]:
    """The table, or nothing. Whatever is wrong with the rules is said when they are used."""
    if len(rules) != 1:
        return {}
    try:
        return load_rules(rules[0]).run
    except InputError:
        return {}


def base_table(task: Task, *, is_needed: bool) -> dict[str, Any]:
    """The base's table. Unless it is needed, a base that cannot be read is the bar's to report."""
    if not task.is_change or not task.setup.rules:
        return {}
    try:
        return table_in(Base(task).read(task.setup.rules[0]).paths)
    except InputError:
        if is_needed:
            raise
        return {}


def place_of(table: dict[str, Any]) -> tuple[str, str]:
    """The name and the branch under which a table has its runs stored."""
    return table.get("name", DEFAULT_NAME), table.get("baseline_branch", DEFAULT_BRANCH)


def suite_in(task: Task, table: dict[str, Any]) -> list[str]:
    """A path in the table starts from the repository's root, which a job's workspace may not be."""
    if "suite" not in table:
        return []
    return [os.path.relpath(task.host.checkout().folder / table["suite"])]


def command_in(table: dict[str, Any]) -> Command | None:
    if not table:
        return None
    return Command(
        text=table["command"],
        output=table["output"],
        baseline_runs=table.get("baseline_runs", 1),
        depends=table.get("depends", []),
    )
