"""The command `eval-gate`: choosing a subcommand, and turning any failure into exit code 2."""

import gc
import os
import sys
import tempfile
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from eval_gate.base.task import Scratch
from eval_gate.cli.call import EXIT_CODES, Call, Subcommand
from eval_gate.cli.check import CHECK
from eval_gate.cli.history import HISTORY
from eval_gate.cli.init import INIT
from eval_gate.cli.local import ADVICE
from eval_gate.cli.record import RECORD
from eval_gate.evaluation.shell import stop_on_signals
from eval_gate.summary.describe import as_refusal
from eval_report.base.errors import InputError, suggest
from eval_report.base.sentences import Text, say
from eval_report.base.version import __version__
from eval_report.cli.console import emit
from eval_report.cli.error_lines import error_lines
from eval_report.cli.options import language_of, parse_options

SUBCOMMANDS = {"init": INIT, "record": RECORD, "check": CHECK, "history": HISTORY}


def main() -> None:
    gc.disable()  # as the gate's own command does, for speed on large runs
    stop_on_signals()
    sys.exit(run(sys.argv[1:]))


def run(argv: Sequence[str]) -> int:
    """Do what the arguments say, and return the exit code. Whatever goes wrong is 2."""
    own_words = list(argv)
    tool_words: list[str] = []
    subcommand = SUBCOMMANDS.get(argv[0]) if argv else None
    if subcommand and subcommand.takes_tool_arguments and "--" in argv:
        end = argv.index("--")
        own_words, tool_words = list(argv[:end]), list(argv[end + 1 :])
    lang = language_of(own_words)
    try:
        if subcommand is None:
            emit(sys.stdout, answer_without_subcommand(argv, lang))
            return 0
        flags = read_flags(subcommand, own_words, lang)
        started_in = Path.cwd()
        checkout = subcommand.open_repository(started_in)
        os.chdir(checkout.folder)
        with tempfile.TemporaryDirectory(prefix="eval-gate-", ignore_cleanup_errors=True) as folder:
            scratch = Scratch(folder=Path(folder).resolve(), fetched={}, names={})
            return subcommand.act(
                Call(flags, own_words, tool_words, started_in, checkout, lang, scratch)
            )
    except (Exception, KeyboardInterrupt) as error:  # uncaught, these would exit 1, like BLOCKED
        emit(sys.stderr, error_lines(as_refusal(error, ADVICE), lang))
        return EXIT_CODES["error"]


def read_flags(subcommand: Subcommand, words: list[str], lang: str) -> Namespace:
    """Parse the words, of which the first is the subcommand. --help prints its text, and exits."""
    name, *rest = words
    return parse_options(
        f"eval-gate {name}",
        subcommand.about,
        subcommand.flags,
        rest,
        lang,
        subcommand.takes_words,
        subcommand.usage,
    )


def answer_without_subcommand(argv: Sequence[str], lang: str) -> list[str]:
    """Return the help or the version. Refuse anything else."""
    if argv and not argv[0].startswith("-") and argv[0] != "help":
        raise InputError(NO_SUCH_SUBCOMMAND(name=argv[0], advice=suggest(argv[0], SUBCOMMANDS)))
    if "--version" in argv:
        return [f"eval-report {__version__}"]
    if not {"-h", "--help", "help"} & set(argv):
        raise InputError(NEEDS_A_SUBCOMMAND(names=list(SUBCOMMANDS)))
    listed = [f"  {name:9}{say(each.purpose, lang)}" for name, each in SUBCOMMANDS.items()]
    template: str = getattr(HELP, lang)
    return template.format(subcommands="\n".join(listed)).splitlines()


NO_SUCH_SUBCOMMAND = Text(
    en="eval-gate has no subcommand {name}.\n{advice}", zh="eval-gate 没有子命令 {name}。\n{advice}"
)
NEEDS_A_SUBCOMMAND = Text(
    en="The first argument must be one of {names}.\nSee `eval-gate --help`.",
    zh="第一个参数必须是 {names} 之一。\n用法见 `eval-gate --help`。",
)
HELP = Text(
    en="""\
usage: eval-gate SUBCOMMAND [...]

Run an evaluation, keep its baselines on a git branch, and block a change that makes it worse.

{subcommands}

For example:

  eval-gate init --tool promptfoo
  git add . && git commit -m "Add the check" && git push
  eval-gate record
  eval-gate check

Each subcommand has its own --help. With --lang zh, the messages are in Chinese.""",
    zh="""\
用法：eval-gate 子命令 [...]

运行评测，把基线保存在 git 分支上，并拦截使评测结果变差的改动。

{subcommands}

例如：

  eval-gate init --tool promptfoo
  git add . && git commit -m "添加评测检查" && git push
  eval-gate record
  eval-gate check

各子命令的用法见其 --help。设置 EVAL_LANG=zh 后，不必每次都加 --lang zh。""",
)
