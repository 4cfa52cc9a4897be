"""Turn a refusal into lines that give each problem's cause, place and remedy."""

import re
from collections.abc import Callable, Iterator, Sequence

from eval_report.base.errors import DATA_IS_TOO_DEEP, InputError, Problem
from eval_report.base.flags import Flag, command_line, flags_as_typed
from eval_report.base.sentences import Phrase, Quoted, Text, flags_in, say
from eval_report.base.text import log_line, one_line, shorten
from eval_report.cli.console import RED, highlighted


def explain(error: BaseException) -> InputError:
    """Turn any exception into a refusal.

    Its traceback is dropped, because that keeps the inputs in memory, which may have run out.
    """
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


Spelling = Callable[[Sequence[Flag]], str]


def error_lines(
    error: BaseException,
    lang: str,
    typed_command: Sequence[str] = (),
    spell: Spelling = flags_as_typed,
    name_files: Callable[[str], str] = str,
) -> list[str]:
    """Return the lines that report an error.

    Suggested flags are shown after `typed_command`, so that the user can paste the whole line.
    eval-gate passes `spell` to write them as its own settings, and `name_files` to hide temporary
    paths.
    """
    refusal = explain(error)
    lines: list[str] = []
    for problem in refusal.problems:
        cause, *rest = map(name_files, problem_lines(problem, lang, typed_command, spell))
        lines.append(highlighted(say(ERROR, lang), f": {cause}", RED))
        lines += [log_line(f"  {line}") for line in rest]
    if refusal.total > len(refusal.problems):
        lines.append(say(PROBLEMS_SHOWN(shown=len(refusal.problems), n=refusal.total), lang))
    return lines


def problem_lines(
    problem: Problem, lang: str, typed_command: Sequence[str], spell: Spelling
) -> Iterator[str]:
    """Yield a problem's cause, and then its place, its details and its remedy."""
    cause, _, advice = say(with_flags_spelt(problem.says, spell), lang).partition("\n")
    yield cause
    if str(problem.where):
        yield f"--> {shorten(str(problem.where), 500)}"
    for detail in problem.details:
        yield say(with_flags_spelt(detail, spell), lang)
    if advice:
        yield f"{say(HELP, lang)}: {advice}"
    if problem.flags:
        is_complete = not any(PLACEHOLDER.search(flag.value) for flag in problem.flags)
        suggestion = (
            f"{command_line(without_flags(typed_command, problem.flags))} {spell(problem.flags)}"
        )
        yield f"{say(TRY if is_complete else FILL_IN, lang)}: {suggestion.lstrip()}"


def with_flags_spelt(phrase: Phrase, spell: Spelling) -> Phrase:
    """Return the phrase with text in place of each value that is a flag, at any depth."""
    values = dict(phrase.values)
    for name, value in phrase.values.items():
        if flags := flags_in(value):
            values[name] = Quoted(one_line(spell(flags)))
        elif isinstance(value, Phrase):
            values[name] = with_flags_spelt(value, spell)
    return phrase.text(**values)


ERROR = Text(en="error", zh="错误")
HELP = Text(en="help", zh="建议")
TRY = Text(en="try", zh="可尝试")
FILL_IN = Text(en="fill in", zh="填写后运行")
PROBLEMS_SHOWN = Text(
    en="Showing {shown} of {n} problems.",
    zh="共 {n} 个问题，以上是前 {shown} 个。",
)

PLACEHOLDER = re.compile(r"<[A-Z]+>$")


def without_flags(typed_command: Sequence[str], replacing: Sequence[Flag]) -> list[str]:
    """Remove the command's --field flags for the roles that `replacing` sets.

    If they stayed, the suggested flags would add to them instead of replacing them.
    """
    roles = {f"{flag.value.partition('=')[0]}=" for flag in replacing if flag.name == "--field"}
    kept: list[str] = []
    for word in typed_command:
        if kept[-1:] == ["--field"] and word.startswith(tuple(roles)):
            kept.pop()
        elif not word.startswith(tuple(f"--field={role}" for role in roles)):
            kept.append(word)
    return kept
