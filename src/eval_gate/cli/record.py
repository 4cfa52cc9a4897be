"""`eval-gate record`: storing a baseline for HEAD."""

from dataclasses import replace
from functools import partial

from eval_gate import pipeline
from eval_gate.cli.call import (
    EXIT_CODES,
    LANG,
    RULES,
    Call,
    Subcommand,
    new_task,
    recorded_branch,
    with_command,
)
from eval_gate.cli.ending import carry_out, conclude
from eval_gate.cli.local import (
    Local,
    commit_to_record,
)
from eval_report.base.sentences import Text
from eval_report.cli.options import Option


def record(call: Call) -> int:
    target = recorded_branch(call)
    commit = commit_to_record(call.scratch, call.checkout, target)
    host = Local(call.checkout, commit, accepted=False)
    task = with_command(new_task(call, host, target.branch, is_change=False))
    task = task._replace(setup=replace(task.setup, force=call.flags.force))
    act = partial(pipeline.record, commit=commit, if_changed=call.flags.if_changed, if_clean=True)
    summary = carry_out(task, act)
    code = conclude(call, task, summary)
    return EXIT_CODES["blocked"] if summary.alarm and call.flags.fail_on_alarm else code


HELP_OF = Text(
    en="the branch of origin that HEAD is on (default: the default branch)",
    zh="HEAD 位于 origin 的哪个分支（默认为默认分支）",
)
HELP_IF_CHANGED = Text(
    en="skip if nothing in `depends` has changed since the last recording",
    zh="如果 `depends` 中的文件自上次记录以来没有变化，则跳过",
)
HELP_FORCE = Text(
    en="record even if the run lacks cases or is far below the baseline, or files were edited "
    "during it",
    zh="即使用例数少于基线、通过率远低于基线，或评测期间有文件被改动，也照常记录",
)
HELP_FAIL_ON_ALARM = Text(
    en="exit with 1 if the recording raises an alarm; the run is stored all the same",
    zh="触发告警时以退出码 1 结束（结果仍会记录）",
)

RECORD_FLAGS = {
    "--of": Option(value="BRANCH", help=HELP_OF),
    "--if-changed": Option(value="", help=HELP_IF_CHANGED),
    "--force": Option(value="", help=HELP_FORCE),
    "--fail-on-alarm": Option(value="", help=HELP_FAIL_ON_ALARM),
}


ABOUT_RECORD = Text(
    en="Run the evaluation for HEAD, and push the run to the baseline branch. "
    "Exit 0: RECORDED or SKIPPED. Exit 2: nothing was stored.",
    zh="对 HEAD 运行评测，并把结果推送到基线分支。退出码 0：RECORDED 或 SKIPPED；2：未记录。",
)
PURPOSE = Text(
    en="run the evaluation for HEAD, and store it as the baseline",
    zh="对 HEAD 运行评测，并记录为基线",
)

RECORD = Subcommand(
    purpose=PURPOSE, about=ABOUT_RECORD, flags=RULES | RECORD_FLAGS | LANG, act=record
)
