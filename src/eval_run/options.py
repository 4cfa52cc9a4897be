"""The flags of `eval-run`."""

import argparse
import os
import re
import sys
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path

from eval_report.base.sentences import Text
from eval_report.cli.options import Option, parse_options


def read_options(argv: Sequence[str], lang: str) -> argparse.Namespace:
    words = without_empty_only([*argv, *flags_from_environment(argv)])
    return parse_options("eval-run", ABOUT, OPTIONS, words, lang)


ABOUT = Text(
    en="Run a suite against a model, and grade the answers.",
    zh="用模型运行用例集，并给回答评分。",
)


# eval-gate sets these variables for the command in `[run]`.
VARIABLES_BY_FLAG = {"--out": "EVAL_OUT", "--only": "EVAL_SUSPECTS"}


def flags_from_environment(argv: Sequence[str]) -> list[str]:
    """Return the flags that were not given, and whose variables are not empty."""
    given = {word.partition("=")[0] for word in argv}
    return [
        f"{flag}={os.environ[variable]}"
        for flag, variable in VARIABLES_BY_FLAG.items()
        if flag not in given and os.environ.get(variable)
    ]


def without_empty_only(words: list[str]) -> list[str]:
    """Drop `--only ""`, which means every case, as `$EVAL_SUSPECTS` does outside a rerun."""
    for index, pair in enumerate(pairwise(words)):
        if pair == ("--only", ""):
            return words[:index] + words[index + 2 :]
    return [word for word in words if word != "--only="]


def count_up_to(most: int) -> Callable[[str], int | None]:
    """Make a reader of the whole numbers from 1 to `most`."""

    def read(word: str) -> int | None:
        if word.isdecimal() and 1 <= int(word) <= most:
            return int(word)
        return None

    return read


def read_shard(word: str) -> tuple[int, int] | None:
    found = re.fullmatch(r"(\d+)/(\d+)", word)
    if found and 1 <= int(found[1]) <= int(found[2]):
        return int(found[1]), int(found[2])
    return None


def read_out_path(word: str) -> Path | None:
    """Read the run's path. It may not end in `.md`, since the scorecard takes that name."""
    path = Path(word)
    if path.name and path.suffix.lower() != ".md":
        return path
    return None


OPTIONS = {
    "--suite": Option(
        value="FILE",
        help=Text(en="the cases, in CSV or JSON", zh="用例集（CSV 或 JSON）"),
        required=True,
    ),
    "--config": Option(
        value="FILE",
        help=Text(en="the target and the grading, in TOML", zh="被测对象与评分方式（TOML）"),
        required=True,
    ),
    "--out": Option(
        value="FILE",
        help=Text(
            en="the run to write (default: $EVAL_OUT); a .md scorecard goes beside it",
            zh="要写入的结果文件（默认 $EVAL_OUT），旁边会生成 .md 成绩单",
        ),
        read=read_out_path,
        required=True,
    ),
    "--trials": Option(
        value="N",
        help=Text(en="trials of each case (default: 1)", zh="每个用例运行几次（默认 1）"),
        read=count_up_to(1_000),  # the most that the gate reads
    ),
    "--only": Option(
        value="FILE",
        help=Text(
            en="only the IDs in this file, one a line (default: $EVAL_SUSPECTS)",
            zh="只运行该文件列出的用例，每行一个 ID（默认 $EVAL_SUSPECTS）",
        ),
    ),
    "--tag": Option(
        value="NAME",
        help=Text(en="only the cases with this tag or slice", zh="只运行该分类的用例"),
    ),
    "--limit": Option(
        value="N",
        help=Text(en="only the first N cases", zh="只运行前 N 个用例"),
        read=count_up_to(sys.maxsize),
    ),
    "--shard": Option(
        value="I/N",
        help=Text(
            en="only cases I, I+N and so on, from 1",
            zh="只运行第 I、I+N…个用例（从 1 起）",
        ),
        read=read_shard,
    ),
    "--jobs": Option(
        value="N",
        help=Text(en="calls at a time (default: 1)", zh="并发调用数（默认 1）"),
        read=count_up_to(1_000),
    ),
    "--resume": Option(
        value="",
        help=Text(
            en="go on with a run, reusing the answers that it has",
            zh="继续之前的运行，沿用已有的回答",
        ),
    ),
    "--lang": Option(
        value="en|zh",
        help=Text(
            en="the language (default: $EVAL_LANG, or en)",
            zh="语言（默认取 $EVAL_LANG，否则为 en）",
        ),
        read={"en": "en", "zh": "zh"}.get,
    ),
}
