"""The command `eval-gate`: its flags, its console and its exit code."""

import gc
import os
import sys
import tempfile
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from eval_gate import pipeline
from eval_gate.base.git import Git
from eval_gate.base.task import Scratch, Setup, Task
from eval_gate.baselines.listing import history_json, history_lines
from eval_gate.baselines.store import Store
from eval_gate.cli.local import (
    ADVICE,
    NO_SUCH_BRANCH,
    Local,
    Target,
    base_for_check,
    commit_to_record,
    find_repository,
    find_target,
    unused_folder,
)
from eval_gate.evaluation.shell import stop_on_signals
from eval_gate.repo.run_table import place_of, require_command, with_run_table
from eval_gate.summary.describe import (
    NO_VERDICT,
    Summary,
    as_refusal,
    closing_line,
    describe_failure,
)
from eval_report.base.errors import InputError, Where
from eval_report.base.sentences import Text, say
from eval_report.base.text import log_line
from eval_report.cli.console import emit
from eval_report.cli.error_lines import error_lines
from eval_report.cli.options import Option, language_of, parse_options
from eval_report.cli.output import FOLDER_EXISTS, WriteUp, write_reports
from eval_report.read.rules_file import load_rules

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
        emit(sys.stderr, error_lines(as_refusal(error, ADVICE), lang))
        return EXIT_CODES["error"]


# --- The verbs ---


def check(call: Call) -> int:
    if call.flags.out_dir and os.path.lexists(call.started_in / call.flags.out_dir):
        raise InputError(FOLDER_EXISTS(), Where(call.flags.out_dir))
    target = find_target(call.checkout, "--base", call.flags.base)
    base = base_for_check(call.scratch, call.checkout, target)
    host = Local(call.checkout, base, accepted=call.flags.accept)
    task = with_command(new_task(call, host, target.branch, is_change=True))
    return conclude(call, task, carry_out(task, pipeline.check))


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
    en="There is no such rules file.\nWrite one with a `[run]` table, or name it with `--rules`.",
    zh="找不到规则文件。\n请创建一份带 `[run]` 表的规则文件，或用 `--rules` 指定。",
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


# --- Arguments ---


def read_language(word: str) -> str | None:
    return word if word in ("en", "zh") else None


HELP_RULES = Text(
    en="the rules (default: evals/rules.toml, from the repository's root)",
    zh="规则文件（默认为仓库根目录下的 evals/rules.toml）",
)

RULES = {"--rules": Option(value="FILE", help=HELP_RULES)}

HELP_LANG = Text(en="the language (default: en)", zh="语言（默认 en）")

LANG = {"--lang": Option(value="en|zh", help=HELP_LANG, read=read_language)}

HELP_BASE = Text(
    en="what the change is to be merged into (default: origin's default branch)",
    zh="改动要合入的分支或提交（默认为 origin 的默认分支）",
)
HELP_ACCEPT = Text(
    en="accept a change on purpose, as the label does",
    zh="接受有意为之的改动，相当于给 PR 加上标签",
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

HELP_OF = Text(
    en="the branch of origin that HEAD is on (default: the default branch)",
    zh="HEAD 位于 origin 的哪个分支（默认为默认分支）",
)
HELP_IF_CHANGED = Text(
    en="skip if nothing in `depends` has changed since the last recording",
    zh="如果 `depends` 中的文件自上次记录以来没有变化，则跳过",
)
HELP_FORCE = Text(
    en="record a run that is short or far below the baseline, or during which files were edited",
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

HELP_HISTORY_OF = Text(
    en="the recorded branch (default: origin's default branch)",
    zh="查看哪个分支的记录（默认为 origin 的默认分支）",
)
HELP_JSON = Text(en="print every case's counts as JSON", zh="以 JSON 输出每个用例的计数")

HISTORY_FLAGS = {
    "--of": Option(value="BRANCH", help=HELP_HISTORY_OF),
    "--json": Option(value="", help=HELP_JSON),
}

ABOUT_CHECK = Text(
    en="Check the working tree, uncommitted changes too, as its pull request would be checked. "
    "Exit 0: PASS, ACCEPTED or SKIPPED. Exit 1: BLOCKED. Exit 2: no verdict.",
    zh="按 PR 的标准检查工作区（含未提交的改动）。"
    "退出码 0：PASS、ACCEPTED 或 SKIPPED；1：BLOCKED；2：没有结论。",
)
ABOUT_RECORD = Text(
    en="Run the evaluation for HEAD, and push the run to the baseline branch. "
    "Exit 0: RECORDED or SKIPPED. Exit 2: nothing was stored.",
    zh="对 HEAD 运行评测，并把结果推送到基线分支。退出码 0：RECORDED 或 SKIPPED；2：未记录。",
)
ABOUT_HISTORY = Text(
    en="List the cases that are newly failing, unreliable or always failing in the last 30 "
    "recordings. To see certain cases, add their IDs.",
    zh="列出最近 30 次记录中新近失败、不稳定和一直失败的用例。在命令后加上 ID 可查看指定用例。",
)

VERBS = {
    "check": Verb(about=ABOUT_CHECK, flags=RULES | CHECK_FLAGS | LANG, act=check),
    "record": Verb(about=ABOUT_RECORD, flags=RULES | RECORD_FLAGS | LANG, act=record),
    "history": Verb(
        about=ABOUT_HISTORY, flags=RULES | HISTORY_FLAGS | LANG, act=history, takes_ids=True
    ),
}


def read_arguments(argv: Sequence[str], lang: str) -> tuple[Verb, Namespace]:
    """Return the subcommand and its flags. --help and --version print their text, and exit."""
    only_asks = bool({"-h", "--help", "--version"} & set(argv))
    if argv and argv[0] in VERBS:
        verb, program = VERBS[argv[0]], f"eval-gate {argv[0]}"
        takes_ids = verb.takes_ids and not only_asks  # or the help would have the gate's usage
        return verb, parse_options(program, verb.about, verb.flags, argv[1:], lang, takes_ids)
    if only_asks:
        parse_options(f"eval-gate {{{','.join(VERBS)}}}", ABOUT, LANG, argv, lang)
    raise InputError(NEEDS_VERB(verbs=list(VERBS)))


ABOUT = Text(
    en="Run an evaluation as the `[run]` table of the rules says. `record` stores a baseline on a "
    "branch of origin, `check` compares your working tree with it, and `history` shows how each "
    "case has done. Each has its own `--help`.",
    zh="按规则文件中的 `[run]` 表运行评测。`record` 把基线记录到 origin 的专用分支，"
    "`check` 拿工作区与基线比较，`history` 查看各用例的历史。各子命令的用法见其 `--help`。",
)
NEEDS_VERB = Text(
    en="The first argument must be one of {verbs}.\nSee `eval-gate --help`.",
    zh="第一个参数必须是 {verbs} 之一。\n用法见 `eval-gate --help`。",
)


# --- The console, and the report's folder ---


def carry_out(task: Task, act: Callable[[Task], Summary]) -> Summary:
    try:
        return act(task)
    except Exception as error:
        return describe_failure(task, error, NO_VERDICT)


def conclude(call: Call, task: Task, summary: Summary) -> int:
    """Print the summary and write the reports. The last line of stdout starts with the verdict."""
    warnings = [say(WARNING(words=warning), call.lang) for warning in task.warnings]
    emit(sys.stderr, map(log_line, warnings))
    if summary.verdict == "error":
        emit(sys.stderr, summary.lines)
        return EXIT_CODES["error"]
    folder = keep_report(call, summary.report) if summary.report else None
    emit(sys.stdout, [*summary.lines, closing_line(summary, folder)])
    return EXIT_CODES[summary.verdict]


WARNING = Text(en="warning: {words}", zh="警告：{words}")


def keep_report(call: Call, words: WriteUp) -> str:
    """Write the reports to a folder that git ignores, and return the user's way to it."""
    shown: str = call.flags.out_dir or os.path.relpath(unused_folder(), call.started_in)
    folder = call.started_in / shown
    write_reports(words, str(folder))
    (folder / ".gitignore").write_bytes(b"*\n")
    return shown
