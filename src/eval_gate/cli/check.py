"""`eval-gate check`: comparing the working tree with the baseline."""

import os

from eval_gate import pipeline
from eval_gate.cli.call import LANG, RULES, Call, Subcommand, new_task, with_command
from eval_gate.cli.ending import carry_out, conclude
from eval_gate.cli.local import Local, base_for_check, find_target
from eval_report.base.errors import InputError, Where
from eval_report.base.sentences import Text
from eval_report.cli.options import Option
from eval_report.cli.output import FOLDER_EXISTS


def check(call: Call) -> int:
    if call.flags.out_dir and os.path.lexists(call.started_in / call.flags.out_dir):
        raise InputError(FOLDER_EXISTS(), Where(call.flags.out_dir))
    target = find_target(call.checkout, "--base", call.flags.base)
    base = base_for_check(call.scratch, call.checkout, target)
    host = Local(call.checkout, base, accepted=call.flags.accept)
    task = with_command(new_task(call, host, target.branch, is_change=True))
    return conclude(call, task, carry_out(task, pipeline.check))


HELP_BASE = Text(
    en="what the change is to be merged into (default: origin's default branch)",
    zh="改动要合入的分支或提交（默认为 origin 的默认分支）",
)
HELP_ACCEPT = Text(
    en="accept an intended loss, as a pull request's label does in CI",
    zh="接受预期内的退步，相当于在 CI 中给 PR 加上标签",
)
HELP_OUT_DIR = Text(
    en="a new folder for the reports (default: one in eval-output)",
    zh="存放报告的新目录（默认建在 eval-output 下）",
)

CHECK_FLAGS = {
    "--base": Option(value="REF", help=HELP_BASE),
    "--accept": Option(value="", help=HELP_ACCEPT),
    "--out-dir": Option(value="DIR", help=HELP_OUT_DIR),
}


ABOUT_CHECK = Text(
    en="Check the working tree, uncommitted changes too, as its pull request would be checked. "
    "Exit 0: PASS, ACCEPTED or SKIPPED. Exit 1: BLOCKED. Exit 2: no verdict.",
    zh="按 PR 的标准检查工作区（含未提交的改动）。"
    "退出码 0：PASS、ACCEPTED 或 SKIPPED；1：BLOCKED；2：没有结论。",
)
PURPOSE = Text(en="compare your working tree with the baseline", zh="比较工作区与基线")

CHECK = Subcommand(purpose=PURPOSE, about=ABOUT_CHECK, flags=RULES | CHECK_FLAGS | LANG, act=check)
