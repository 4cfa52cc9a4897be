"""`eval-gate init`: its flags, and its messages when the evaluation cannot be set up."""

import os
import re
import sys
from pathlib import Path

from eval_gate.base.git import Git, is_checkout, open_checkout
from eval_gate.base.task import DEFAULT_RULES, Setup, Task
from eval_gate.cli.call import EXIT_CODES, LANG, RULES, Call, Subcommand
from eval_gate.cli.ending import print_warnings
from eval_gate.cli.local import NO_REPOSITORY, Local
from eval_gate.evaluation.shell import CrashError
from eval_gate.init.first_runs import KEPT
from eval_gate.init.recipes import RECIPES, Evaluation, evaluation_by, starting_in
from eval_gate.init.runner_config import (
    key_variables_in,
    require_config,
    value_of,
    with_runner_defaults,
)
from eval_gate.init.set_up import Plan, set_up
from eval_gate.init.steps import closing_lines
from eval_gate.summary.describe import NO_RESULT
from eval_report.base.errors import InputError, Where
from eval_report.base.flags import Flag, command_line
from eval_report.base.sentences import Text, say
from eval_report.cli.arguments import fields_from, gate_options
from eval_report.cli.console import emit
from eval_report.cli.error_lines import error_lines
from eval_report.cli.options import Option, usage_error
from eval_report.read.files.settings import choice_reader
from eval_report.read.rules_file import rule_keys


def init(call: Call) -> int:
    plan = plan_for(call)
    flags = call.flags
    setup = Setup(
        rules=[],
        suite=[plan.evaluation.suite] if plan.evaluation.suite else [],
        fields=fields_from(flags.field or []),
        scorer=flags.scorer,
        pass_at=flags.pass_at,
    )
    task = Task(
        setup=setup,
        host=Local(call.checkout, "", accepted=False),
        is_change=False,
        branch="",
        lang=call.lang,
        scratch=call.scratch,
        warnings=[],
    )
    try:
        outcome = set_up(task, plan)
    except CrashError as crash:
        advice = RUN_THE_TOOL_ALONE() if plan.evaluation.tool else MEND_THE_COMMAND()
        raise InputError(NO_RESULT(cause=crash.cause, advice=advice)) from None
    except InputError as refusal:
        emit(sys.stderr, refusal_lines(call, task, refusal))
        return EXIT_CODES["error"]
    print_warnings(task)
    record = ["eval-gate", "record", *(["--rules", flags.rules] if flags.rules else [])]
    emit(sys.stdout, closing_lines(plan, outcome, command_line(record)))
    return 0


RUN_THE_TOOL_ALONE = Text(
    en="Its output is above. Check that the tool is installed and runs by itself, and give its "
    "arguments after `--`.",
    zh="工具的输出见上文。请确认它已安装且能单独运行，并把它的参数写在 `--` 之后。",
)
MEND_THE_COMMAND = Text(
    en="It must write its results to the file that the variable `EVAL_OUT` names. If an exit code "
    "means that it finished, list it, as in `--exit-codes 0,1`.",
    zh="命令必须把结果写入环境变量 `EVAL_OUT` 指定的文件。"
    "如果某个退出码表示评测已正常结束，请把它列出，例如 `--exit-codes 0,1`。",
)


def refusal_lines(call: Call, task: Task, refusal: InputError) -> list[str]:
    """Word a refusal. A command that it offers has the new flags before the tool's own."""
    tail = [Flag(word) for word in ["--", *call.tool_words]] if call.tool_words else []
    is_question = any(problem.flags for problem in refusal.problems)
    refusal.problems = [
        problem._replace(flags=[*problem.flags, *tail]) if problem.flags else problem
        for problem in refusal.problems
    ]
    typed = ["eval-gate", *call.own_words]
    lines = error_lines(refusal, call.lang, typed, name_files=task.scratch.without_own_paths)
    return [*lines, say(RUNS_ARE_KEPT(folder=str(KEPT)), call.lang)] if is_question else lines


RUNS_ARE_KEPT = Text(
    en="The runs are kept in {folder}, so your answer will not run the evaluation again.",
    zh="运行结果已保存在 {folder}，补上参数后不会重新运行评测。",
)


def plan_for(call: Call) -> Plan:
    flags = call.flags
    if bool(flags.tool) == bool(flags.command):
        raise usage_error(GIVE_A_TOOL_OR_A_COMMAND(tools=list(RECIPES)))
    if flags.files:
        raise usage_error(WORDS_FOLLOW_NO_FLAG(words=flags.files))
    evaluation = tool_evaluation(call) if flags.tool else own_evaluation(call)
    if evaluation.suite:
        evaluation = evaluation._replace(suite=path_in_repository(call, evaluation.suite))
    folder = path_in_repository(call, ".")
    return Plan(
        evaluation=starting_in(folder, evaluation),
        folder=Path(folder),
        rules=path_in_repository(call, flags.rules) if flags.rules else DEFAULT_RULES,
        ci=flags.ci or "github",
    )


GIVE_A_TOOL_OR_A_COMMAND = Text(
    en="Give either `--tool` with one of {tools}, or `--command` and `--output` for a script of "
    "your own.",
    zh="请二选一：用 `--tool` 指定 {tools} 之一，或用 `--command` 和 `--output` 指定自己的脚本。",
)
WORDS_FOLLOW_NO_FLAG = Text(
    en="Cannot use {words}. Put a tool's own arguments after `--`, and a command in quotes.",
    zh="无法使用参数 {words}。工具自己的参数请写在 `--` 之后，`--command` 的值请加上引号。",
)


def tool_evaluation(call: Call) -> Evaluation:
    flags = call.flags
    if flags.output or flags.exit_codes:
        raise usage_error(THE_RECIPE_SAYS_THAT())
    if flags.tool == "eval-run":
        return runner_evaluation(call)
    folders = (call.started_in, call.checkout.folder)
    is_node_package = any((each / "node_modules/.bin" / flags.tool).exists() for each in folders)
    evaluation = evaluation_by(flags.tool, call.tool_words, "npx" if is_node_package else "")
    return evaluation._replace(suite=flags.suite)


THE_RECIPE_SAYS_THAT = Text(
    en="`--output` and `--exit-codes` go with `--command`. A tool's own arguments go after `--`.",
    zh="`--output` 和 `--exit-codes` 只能与 `--command` 一起使用。工具自己的参数请写在 `--` 之后。",
)


def runner_evaluation(call: Call) -> Evaluation:
    words = with_runner_defaults(call.tool_words, call.flags.suite, call.lang)
    suite, config = (str(value_of(flag, words)) for flag in ("--suite", "--config"))
    config_path = Path(path_in_repository(call, config))
    require_config(config_path, path_in_repository(call, suite), call.lang)
    evaluation = evaluation_by("eval-run", words)
    return evaluation._replace(suite=suite, key_variables=key_variables_in(config_path))


def own_evaluation(call: Call) -> Evaluation:
    flags = call.flags
    if call.tool_words:
        raise usage_error(ARGUMENTS_GO_IN_THE_COMMAND())
    if not rule_keys()["run"]["output"].read(flags.output):
        raise usage_error(COMMAND_NEEDS_AN_OUTPUT())
    return Evaluation(flags.command, flags.output, flags.exit_codes or [], flags.suite)


ARGUMENTS_GO_IN_THE_COMMAND = Text(
    en="Arguments after `--` are for `--tool`. Write your script's inside `--command`.",
    zh="`--` 之后的参数只用于 `--tool`。脚本的参数请写在 `--command` 里。",
)
COMMAND_NEEDS_AN_OUTPUT = Text(
    en="`--command` needs `--output`: a name with no path, such as `results.csv`. The command gets "
    "the whole path in the variable `EVAL_OUT`.",
    zh="`--command` 需要配合 `--output`，其值是不带路径的名称，如 `results.csv`。"
    "完整路径会通过环境变量 `EVAL_OUT` 传给命令。",
)


def path_in_repository(call: Call, given: str) -> str:
    """Return a user's path from the repository's root, with `/` on every system."""
    path = Path(os.path.normpath(call.started_in / given))
    if not path.is_relative_to(call.checkout.folder):
        raise InputError(PATH_IS_OUTSIDE(), Where(given))
    return path.relative_to(call.checkout.folder).as_posix()


PATH_IS_OUTSIDE = Text(
    en="This path is outside the repository, where CI cannot see it.\nGive one inside it.",
    zh="该路径在仓库之外，CI 无法访问。\n请改用仓库内的路径。",
)


def open_any_checkout(start: Path) -> Git:
    """Open the checkout that holds a folder, even before it has a commit or an `origin`."""
    root = next(filter(is_checkout, [start, *start.parents]), None)
    if root is None:
        raise InputError(NO_REPOSITORY())
    return open_checkout(root, dict(os.environ))


def read_code_list(word: str) -> list[int] | None:
    if not re.fullmatch(r"[0-9]{1,3}([, ]+[0-9]{1,3})*", word):
        return None
    return sorted({0, *map(int, re.findall(r"\d+", word))})


HELP_TOOL = Text(
    en="your eval tool; if you have none, choose eval-run, which runs a spreadsheet of cases",
    zh="所用的评测工具；如果没有，可选 eval-run，直接运行表格中的用例",
)
HELP_COMMAND = Text(
    en="or a bash command of your own, which writes its results to $EVAL_OUT",
    zh="或者自己的 bash 命令，它要把结果写入 $EVAL_OUT",
)
HELP_OUTPUT = Text(
    en="the name of that file, such as results.csv; a folder's ends in /",
    zh="该文件的名称，如 results.csv；如果是目录，请以 / 结尾",
)
HELP_EXIT_CODES = Text(
    en="the exit codes that mean that the command finished, such as 0,2",
    zh="该命令正常结束时的退出码，如 0,2",
)
HELP_CI = Text(
    en="the CI to write files for (default: github)", zh="生成哪种 CI 的配置（默认 github）"
)

INIT_FLAGS = {
    "--tool": Option(value="|".join(RECIPES), help=HELP_TOOL, read=choice_reader(*RECIPES)),
    "--command": Option(value="TEXT", help=HELP_COMMAND),
    "--output": Option(value="NAME", help=HELP_OUTPUT),
    "--exit-codes": Option(value="LIST", help=HELP_EXIT_CODES, read=read_code_list),
    "--ci": Option(
        value="github|gitlab|none", help=HELP_CI, read=choice_reader("github", "gitlab", "none")
    ),
}
READING_FLAGS = {
    flag: gate_options()[flag] for flag in ("--suite", "--field", "--scorer", "--pass-at")
}

ABOUT_INIT = Text(
    en="Run the evaluation twice, and write the rules and the CI's files that suit it. Nothing is "
    "overwritten, committed or pushed.",
    zh="运行两次评测，据此生成规则和 CI 配置。不会覆盖任何文件，也不会提交或推送。",
)
PURPOSE = Text(
    en="write the rules and the CI's files for your evaluation", zh="为你的评测生成规则和 CI 配置"
)
USAGE = """eval-gate init --tool NAME [...] [-- the tool's own arguments]
       eval-gate init --command TEXT --output NAME [...]"""

INIT = Subcommand(
    purpose=PURPOSE,
    about=ABOUT_INIT,
    flags=INIT_FLAGS | RULES | READING_FLAGS | LANG,
    act=init,
    usage=USAGE,
    takes_words=True,  # to say where they belong
    takes_tool_arguments=True,
    open_repository=open_any_checkout,
)
