"""Parse flags, with help and errors in either language. All three commands use this."""

import argparse
import os
import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

from eval_report.base.errors import InputError, suggest
from eval_report.base.sentences import Phrase, Text, say
from eval_report.base.version import __version__
from eval_report.cli.console import emit


class Option(NamedTuple):
    """A flag of the command line."""

    value: str  # what --help calls its value, or its choices as `a|b`; empty if it takes none
    help: Text
    read: Callable[[str], Any] = str  # converts the value, or returns None if it is invalid
    required: bool = False
    several: bool = False  # it takes one word or more
    repeatable: bool = False  # it takes one word, and may be given again


def usage_error(problem: Phrase) -> InputError:
    """Return a refusal for a mistake on the command line, which points to --help."""
    return InputError(SEE_THE_HELP(problem=problem))


SEE_THE_HELP = Text(en="{problem}\nSee `--help`.", zh="{problem}\n用法见 `--help`。")


class Parser(argparse.ArgumentParser):
    """A parser that raises InputError, where argparse would print English and exit."""

    def error(self, message: str) -> Any:
        flag = re.search(r"--[\w-]+", message)
        if flag:
            raise usage_error(FLAG_NEEDS_VALUE(flag=flag[0]))
        raise usage_error(ARGUMENT_IS_UNUSABLE(given=message))


FLAG_NEEDS_VALUE = Text(en="{flag} is required, with a value.", zh="必须提供 {flag} 及其取值。")
ARGUMENT_IS_UNUSABLE = Text(en="Cannot use {given}.", zh="无法使用参数 {given}。")


def language_of(argv: Sequence[str]) -> str:
    """Find --lang before the other flags are parsed, so that their errors can be translated.

    Without it EVAL_LANG decides, which may also be written as a locale, such as zh_CN.
    """
    for lang in ("zh", "en"):
        if f"--lang={lang}" in argv or ("--lang", lang) in pairwise(argv):
            return lang
    return "zh" if os.environ.get("EVAL_LANG", "").strip().lower().startswith("zh") else "en"


def parse_options(
    program: str,
    about: Text,
    known: dict[str, Option],
    argv: Sequence[str],
    lang: str,
    takes_files: bool = False,
    usage: str | None = None,
) -> argparse.Namespace:
    """Parse the command line, and convert each flag's value as its Option says.

    The result also has `files`, the words that follow no flag. They are refused unless
    `takes_files` is set.
    """
    emit(sys.stdout, [])  # prepares the console for --help
    parser = Parser(
        program,
        usage=usage,
        description=say(about, lang),
        formatter_class=partial(argparse.HelpFormatter, width=100, max_help_position=34),
        add_help=False,
        allow_abbrev=False,
    )
    flags = parser.add_argument_group(say(OPTIONS_TITLE, lang))
    flags.add_argument("-h", "--help", action="help", help=say(SHOW_THE_HELP, lang))
    version, about_version = f"eval-report {__version__}", say(SHOW_THE_VERSION, lang)
    flags.add_argument("--version", action="version", version=version, help=about_version)
    for flag, option in known.items():
        settings: dict[str, Any] = {"action": "store_true"}
        if option.value:
            settings = {
                "action": "extend",
                "nargs": "+" if option.several else 1,
                "metavar": option.value,
            }
        flags.add_argument(flag, help=say(option.help, lang), required=option.required, **settings)

    refuse_a_mistyped_flag(argv, [*known, "--help", "--version"])
    options, other_words = parser.parse_known_args(argv)
    unknown = [word for word in other_words if word.startswith("-") or not takes_files]
    if unknown:
        raise usage_error(ARGUMENT_IS_UNUSABLE(given=unknown))
    options.files = other_words
    for flag, option in known.items():
        name = flag[2:].replace("-", "_")
        if option.value and getattr(options, name) and not option.several:
            setattr(options, name, option_value(flag, option, getattr(options, name)))
    return options


OPTIONS_TITLE = Text(en="options", zh="选项")
SHOW_THE_HELP = Text(en="show this help", zh="显示帮助")
SHOW_THE_VERSION = Text(en="show the version", zh="显示版本号")


def refuse_a_mistyped_flag(argv: Sequence[str], flags: list[str]) -> None:
    """Refuse a word that is nearly a flag. It may be the very one that argparse would miss."""
    for word in takewhile(lambda word: word != "--", argv):
        given = word.partition("=")[0]
        if given not in flags and re.fullmatch(r"--?[A-Za-z][\w-]+", given):
            import difflib

            names = [flag.removeprefix("--") for flag in flags]
            if nearest := difflib.get_close_matches(given.lstrip("-").lower(), names, n=1):
                raise usage_error(FLAG_IS_MISTYPED(given=given, nearest=f"--{nearest[0]}"))


FLAG_IS_MISTYPED = Text(
    en="There is no flag {given}. Did you mean {nearest}?",
    zh="未知参数 {given}，是否想写 {nearest}？",
)


def option_value(flag: str, option: Option, words: list[str]) -> Any:
    """Convert the words that were given for a flag. Refuse an invalid one, or a repeat."""
    if len(words) > 1 and not option.repeatable:  # letting the last win could drop a rules file
        raise usage_error(FLAG_WAS_GIVEN_TWICE(flag=flag))
    values = [option.read(word) if word else None for word in words]
    if None in values:
        word = words[values.index(None)]
        problem = ARGUMENT_IS_UNUSABLE(given=f"{flag} {word}")
        if "|" in option.value:
            advice = suggest(word, option.value.split("|"))
            raise InputError(VALUE_IS_NO_CHOICE(problem=problem, advice=advice))
        raise usage_error(problem)
    return values if option.repeatable else values[0]


FLAG_WAS_GIVEN_TWICE = Text(en="{flag} was given twice.", zh="{flag} 重复指定。")
VALUE_IS_NO_CHOICE = Text(en="{problem}\n{advice}", zh="{problem}\n{advice}")
