"""Putting a refusal into lines, each with its place and its remedy."""

import re
from collections.abc import Sequence
from itertools import pairwise

from eval_report.base.errors import DATA_IS_TOO_DEEP, InputError
from eval_report.base.sentences import Text, say
from eval_report.base.text import command_line, log_line, shorten


def explain(error: BaseException) -> InputError:
    """Any failure as a refusal. Its traceback is dropped: it holds the inputs, in scarce memory."""
    error.__traceback__ = error.__context__ = None
    if isinstance(error, InputError):
        return error
    causes: dict[type, Text] = {
        KeyboardInterrupt: RUN_WAS_INTERRUPTED,
        MemoryError: MEMORY_RAN_OUT,
        RecursionError: DATA_IS_TOO_DEEP,
    }
    return InputError(causes.get(type(error), GATE_CRASHED)(cause=repr(error)))


RUN_WAS_INTERRUPTED = Text(
    en="Interrupted before there was a verdict.",
    zh="运行被中断，没有得出结论。",
)
MEMORY_RAN_OUT = Text(
    en="Out of memory.\nAllow about five times the size of the input files.",
    zh="内存不足。\n请预留约为输入文件总大小五倍的内存。",
)
GATE_CRASHED = Text(
    en="eval-report itself failed: {cause}.\n"
    "This is a bug: please report it, with the inputs if you can.",
    zh="eval-report 内部错误：{cause}。\n这是本工具的缺陷，欢迎反馈，方便的话请附上输入文件。",
)


def error_lines(error: BaseException, lang: str, command: Sequence[str] = ()) -> list[str]:
    """Each problem with its place and its remedy. Flags to add are shown after `command`."""
    refusal, lines = explain(error), []
    for problem in refusal.problems:
        cause, _, advice = say(problem.says, lang).partition("\n")
        lines.append(f"{say(ERROR, lang)}: {cause}")
        if str(problem.where):
            lines.append(f"  --> {shorten(str(problem.where), 500)}")
        lines += [f"  {say(detail, lang)}" for detail in problem.details]
        if advice:
            lines.append(f"  {say(HELP, lang)}: {advice}")
        if problem.flags:
            is_whole = not any(map(PLACEHOLDER.search, problem.flags))
            offer = command_line([*without_flags(command, problem.flags), *problem.flags])
            lines.append(f"  {say(TRY if is_whole else FILL_IN, lang)}: {offer}")
    if refusal.total > len(refusal.problems):
        lines.append(say(PROBLEMS_SHOWN(shown=len(refusal.problems), n=refusal.total), lang))
    return list(map(log_line, lines))


ERROR = Text(en="error", zh="错误")
HELP = Text(en="help", zh="建议")
TRY = Text(en="try", zh="可尝试")
FILL_IN = Text(en="fill in", zh="填写后运行")
PROBLEMS_SHOWN = Text(
    en="Showing {shown} of {n} problems.",
    zh="共 {n} 个问题，以上是前 {shown} 个。",
)

PLACEHOLDER = re.compile(r"<[A-Z]+>$")


def without_flags(command: Sequence[str], replacing: Sequence[str]) -> list[str]:
    """A command less its own flags for the roles that these give, which would add to them."""
    roles = {
        f"{word.partition('=')[0]}=" for flag, word in pairwise(replacing) if flag == "--field"
    }
    kept: list[str] = []
    for word in command:
        if kept[-1:] == ["--field"] and word.startswith(tuple(roles)):
            kept.pop()
        elif not word.startswith(tuple(f"--field={role}" for role in roles)):
            kept.append(word)
    return kept
