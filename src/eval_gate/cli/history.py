"""`eval-gate history`: how each case has done in the last recordings."""

import sys
from dataclasses import replace

from eval_gate.baselines.listing import history_json, history_lines
from eval_gate.baselines.store import Store
from eval_gate.cli.call import LANG, RULES, Call, Subcommand, new_task, recorded_branch
from eval_gate.cli.local import (
    Local,
)
from eval_gate.repo.run_table import place_of
from eval_report.base.errors import InputError
from eval_report.base.sentences import Text, say
from eval_report.base.text import log_line
from eval_report.cli.console import emit
from eval_report.cli.options import Option
from eval_report.read.rules_file import load_rules


def history(call: Call) -> int:
    """List each case's history. Rules with no [run] table use the default name and branch."""
    target = recorded_branch(call)
    host = Local(call.checkout, target.commit, accepted=False)
    task = new_task(call, host, target.branch, is_change=False)
    name, branch = place_of(load_rules(task.setup.rules[0]).run)
    store = Store(task._replace(setup=replace(task.setup, given_name=name, baseline_branch=branch)))
    found, ids = store.history(store.home), list(dict.fromkeys(call.flags.files))
    if unknown := [case_id for case_id in ids if case_id not in found.by_case]:
        raise InputError(NOT_IN_HISTORY(ids=unknown, branch=target.branch))
    if call.flags.json:
        lines = [history_json(found, ids)]
    elif found.commits:
        lines = history_lines(found, ids, target.branch, call.lang)
    else:
        lines = [log_line(say(NO_HISTORY(name=name, branch=target.branch), call.lang))]
    emit(sys.stdout, lines)
    return 0


NO_HISTORY = Text(
    en="{name} has no history on {branch} yet. It starts with the next recording.",
    zh="{name} 在 {branch} 分支上还没有历史，下次记录时开始积累。",
)
NOT_IN_HISTORY = Text(
    en="The history of {branch} has no case {ids}.\n`eval-gate history --json` has every ID.",
    zh="{branch} 分支的历史中没有用例 {ids}。\n全部 ID 可用 `eval-gate history --json` 查看。",
)


HELP_HISTORY_OF = Text(
    en="the recorded branch (default: origin's default branch)",
    zh="查看哪个分支的记录（默认为 origin 的默认分支）",
)
HELP_JSON = Text(en="print every case's counts as JSON", zh="以 JSON 输出每个用例的计数")

HISTORY_FLAGS = {
    "--of": Option(value="BRANCH", help=HELP_HISTORY_OF),
    "--json": Option(value="", help=HELP_JSON),
}


ABOUT_HISTORY = Text(
    en="List the cases that are newly failing, flaky or always failing in the last 30 "
    "recordings. To see certain cases, add their IDs.",
    zh="根据最近 30 次记录，列出刚开始失败、不稳定和一直失败的用例。在命令后加上 ID "
    "可查看指定用例。",
)

PURPOSE = Text(
    en="show how each case has done in the last recordings", zh="查看各用例在最近几次记录中的表现"
)

HISTORY = Subcommand(
    purpose=PURPOSE,
    about=ABOUT_HISTORY,
    flags=RULES | HISTORY_FLAGS | LANG,
    act=history,
    usage="eval-gate history [ID ...] [...]",
    takes_words=True,
)
