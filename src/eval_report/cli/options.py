"""Parsing flags, with help and errors in either language. All three commands use this."""

import argparse
import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from eval_report.base.errors import InputError
from eval_report.base.sentences import Phrase, Text, say
from eval_report.base.version import __version__
from eval_report.cli.console import emit


class Option(NamedTuple):
    """A flag of the command line."""

    value: str  # its name in --help; empty for a switch
    help: Text
    read: Callable[[str], Any] = str  # gives None for a word that it cannot use
    required: bool = False
    several: bool = False  # it takes one word or more
    repeatable: bool = False  # it takes one word, and may be given again


def usage_error(problem: Phrase) -> InputError:
    return InputError(SEE_THE_HELP(problem=problem))


SEE_THE_HELP = Text(en="{problem}\nSee `--help`.", zh="{problem}\n用法见 `--help`。")


class Parser(argparse.ArgumentParser):
    """Refuses in the user's language, where argparse would print English and exit."""

    def error(self, message: str) -> Any:
        flag = re.search(r"--[\w-]+", message)
        if flag:
            raise usage_error(FLAG_NEEDS_VALUE(flag=flag[0]))
        raise usage_error(ARGUMENT_IS_UNUSABLE(given=message))


FLAG_NEEDS_VALUE = Text(en="{flag} is required, with a value.", zh="必须提供 {flag} 及其取值。")
ARGUMENT_IS_UNUSABLE = Text(en="Cannot use {given}.", zh="无法使用参数 {given}。")


def language_of(argv: Sequence[str]) -> str:
    """Found before the other options are parsed, so that their errors are in it too."""
    is_chinese = "--lang=zh" in argv or ("--lang", "zh") in pairwise(argv)
    return "zh" if is_chinese else "en"


def parse_options(
    program: str,
    about: Text,
    known: dict[str, Option],
    argv: Sequence[str],
    lang: str,
    takes_files: bool = False,
) -> argparse.Namespace:
    """Each flag's value, as its Option reads it. `files` are the words that follow no flag."""
    emit(sys.stdout, [])  # prepares the console for --help
    parser = Parser(
        program,
        usage=USAGE if takes_files else None,
        description=say(about, lang),
        formatter_class=partial(argparse.HelpFormatter, width=100, max_help_position=34),
        add_help=False,
        allow_abbrev=False,
    )
    flags = parser.add_argument_group(say(OPTIONS_TITLE, lang))
    flags.add_argument("-h", "--help", action="help", help=say(FLAG_HELP["--help"], lang))
    version, about_version = f"eval-report {__version__}", say(FLAG_HELP["--version"], lang)
    flags.add_argument("--version", action="version", version=version, help=about_version)
    for flag, option in known.items():
        how: dict[str, Any] = {"action": "store_true"}
        if option.value:
            how = {
                "action": "extend",
                "nargs": "+" if option.several else 1,
                "metavar": option.value,
            }
        flags.add_argument(flag, help=say(option.help, lang), required=option.required, **how)

    options, options_files = parser.parse_known_args(argv)
    unknown = [word for word in options_files if word.startswith("-") or not takes_files]
    if unknown:
        raise usage_error(ARGUMENT_IS_UNUSABLE(given=unknown))
    options.files = options_files
    for flag, option in known.items():
        name = flag[2:].replace("-", "_")
        if option.value and getattr(options, name) and not option.several:
            setattr(options, name, option_value(flag, option, getattr(options, name)))
    return options


OPTIONS_TITLE = Text(en="options", zh="选项")
FLAG_HELP = {
    "--help": Text(en="show this help", zh="显示帮助"),
    "--version": Text(en="show the version", zh="显示版本号"),
    "--baseline": Text(en="the old run, or its shards", zh="基线结果或其分片"),
    "--candidate": Text(en="the new run, or its shards", zh="候选结果或其分片"),
    "--suite": Text(en="the cases; needed only for native runs", zh="用例集；仅原生格式必需"),
    "--rules": Text(en="rules in TOML", zh="TOML 格式的规则文件"),
    "--out-dir": Text(
        en="a new folder for the reports (default: under eval-output)",
        zh="新的报告目录（默认建在 eval-output 下）",
    ),
    "--lang": Text(en="the language (default: en)", zh="语言（默认 en）"),
    "--scorer": Text(
        en="the score that decides, if there is no pass flag",
        zh="没有通过标记时，用哪个分数判定",
    ),
    "--pass-at": Text(en="the value at which that score passes", zh="该分数的及格线"),
    "--field": Text(
        en="which field of your rows has a role, such as id or passed",
        zh="指定字段的用途，如 id、passed",
    ),
    "--baseline-where": Text(en="keep only these rows of the baseline", zh="基线只取符合条件的行"),
    "--candidate-where": Text(
        en="keep only these rows of the candidate",
        zh="候选只取符合条件的行",
    ),
    "--repeats": Text(
        en="each file of a side is a whole run, and they are its trials",
        zh="同一侧的每个文件都是完整的一次运行，作为多次试验",
    ),
    "--rerun": Text(
        en="more attempts at the candidate's suspects",
        zh="对候选中疑似失效用例的重跑结果",
    ),
    "--init": Text(en="print a starter rules file for this run", zh="根据这次运行输出一份规则草稿"),
}

USAGE = """eval-report OLD NEW [...]
       eval-report --baseline FILE... --candidate FILE... [...]
       eval-report --init FILE... [...]"""


def option_value(flag: str, option: Option, words: list[str]) -> Any:
    if len(words) > 1 and not option.repeatable:  # if the last one won, rules could be lost unseen
        raise usage_error(FLAG_WAS_GIVEN_TWICE(flag=flag))
    values = [option.read(word) if word else None for word in words]
    if None in values:
        raise usage_error(ARGUMENT_IS_UNUSABLE(given=f"{flag} {words[values.index(None)]}"))
    return values if option.repeatable else values[0]


FLAG_WAS_GIVEN_TWICE = Text(en="{flag} was given twice.", zh="{flag} 重复指定。")
