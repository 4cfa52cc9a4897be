"""The [run] table of the rules, which fills the gaps that the inputs or flags leave."""

import os
from dataclasses import replace
from typing import Any

from eval_gate.base.paths import on_disk
from eval_gate.base.task import DEFAULT_LABEL, DEFAULT_NAME, Command, Setup, Task
from eval_gate.repo.base_commit import Base
from eval_report.base.errors import InputError
from eval_report.base.rules import Rules
from eval_report.base.sentences import Text
from eval_report.read.rules_file import load_rules

DEFAULT_BRANCH = "eval-baselines"


def with_run_table(task: Task) -> Task:
    """Fill the task's setup from the [run] table.

    The command is the change's own. The base's table says where the baseline is kept, so that a
    change cannot choose its baseline.
    """
    setup = task.setup
    in_checkout = table_in(on_disk(setup.rules))
    in_base = base_table(task, is_needed=bool(in_checkout))
    table = in_base or in_checkout
    if not table:
        return task
    name, branch = place_under(setup, table)
    new_place = None
    if task.is_change and in_checkout:
        own_place = place_under(setup, in_checkout)
        if not in_base or own_place != (name, branch):
            new_place = own_place
    filled = replace(
        setup,
        given_name=name,
        baseline_branch=branch,
        new_place=new_place,
        accept_label=setup.accept_label or DEFAULT_LABEL,
        suite=setup.suite or suite_in(task, in_checkout),
        suite_in_base=setup.suite or suite_in(task, in_base),
        command=command_in(in_checkout),
    )
    return task._replace(setup=filled)


def require_command(setup: Setup, lack: Text) -> None:
    """Refuse rules that give no command, with their own fault if they have one."""
    if setup.command is None:
        for path in on_disk(setup.rules):
            load_rules(path)
        raise InputError(lack())


def table_in(rules: list[str]) -> dict[str, Any]:
    """Return the [run] table, or an empty one. The gate says later what is wrong with the rules."""
    return rules_if_valid(rules[0]).run if len(rules) == 1 else {}


def base_table(task: Task, *, is_needed: bool) -> dict[str, Any]:
    """Return the base's [run] table. If the base cannot be read, raise only if it is needed."""
    if not task.is_change or not task.setup.rules:
        return {}
    try:
        return table_in(Base(task).read(task.setup.rules[0]).paths)
    except InputError:
        if is_needed:
            raise
        return {}


def place_of(table: dict[str, Any]) -> tuple[str, str]:
    """Return the name and the branch under which a table has its runs stored."""
    return table.get("name", DEFAULT_NAME), table.get("baseline_branch", DEFAULT_BRANCH)


def place_under(setup: Setup, table: dict[str, Any]) -> tuple[str, str]:
    """Return that name and branch, unless the inputs give their own."""
    name, branch = place_of(table)
    return setup.given_name or name, setup.baseline_branch or branch


def suite_in(task: Task, table: dict[str, Any]) -> list[str]:
    """Return the table's suite. Its path starts from the root, not from the workspace."""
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
        exit_codes=table.get("exit_codes", []),
    )


def rules_if_valid(path: str | None) -> Rules:
    """Read a rules file, or else give the defaults. The gate says later what is wrong with it."""
    try:
        return load_rules(path)
    except InputError:
        return Rules()
