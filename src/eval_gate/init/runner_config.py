"""Setting up eval-run, which needs a config that its owner has filled in."""

import os
import re
from itertools import pairwise
from pathlib import Path

from eval_gate.init.needs import settings_in
from eval_gate.init.new_files import write_new_files
from eval_report.base.errors import InputError, Where
from eval_report.base.lookup import peek
from eval_report.base.sentences import Text
from eval_report.read.native import load_suite
from eval_run.config.starter import starter_config

DEFAULT_CONFIG = "eval-run.toml"


def value_of(flag: str, words: list[str]) -> str | None:
    """Return a flag's value, whether it was written as one word or two."""
    for word, following in pairwise([*words, ""]):
        name, equals, value = word.partition("=")
        if name == flag:
            return (value if equals else following) or None
    return None


def with_runner_defaults(words: list[str], suite: str | None, lang: str) -> list[str]:
    """Add the suite, the config and the language to eval-run's arguments, unless they are there."""
    defaults = {
        "--suite": suite,
        "--config": DEFAULT_CONFIG,
        "--lang": lang if lang != "en" else "",
    }
    for flag, value in defaults.items():
        if value and not value_of(flag, words):
            words = [*words, flag, value]
    if not value_of("--suite", words):
        raise InputError(RUNNER_NEEDS_A_SUITE())
    return words


RUNNER_NEEDS_A_SUITE = Text(
    en="eval-run needs your questions.\nName their file, as in `-- --suite cases.csv`.",
    zh="eval-run 需要一份用例集。\n请指定文件，例如 `-- --suite cases.csv`。",
)


def require_config(config: Path, suite: str, lang: str) -> None:
    """If there is no config, write one to fill in, and stop."""
    load_suite(suite)  # so that a fault of the spreadsheet is the first thing that is said
    if not os.path.lexists(config):
        write_new_files({config: starter_config(suite, lang)})
        raise InputError(FILL_IN_THE_CONFIG(), Where(os.path.relpath(config)))


FILL_IN_THE_CONFIG = Text(
    en="eval-run had no config, so one was written for you to fill in.\n"
    "Fill in `base_url`, `model` and `system`, put the server's key in `LLM_API_KEY`, and run "
    "this command again.",
    zh="eval-run 还没有配置文件，已生成一份，请先填写。\n"
    "请填好 `base_url`、`model` 和 `system`，把密钥放进环境变量 `LLM_API_KEY`，"
    "然后再次运行本命令。",
)


def key_variables_in(config: Path) -> tuple[str, ...]:
    """Return the variables from which the target and the judge take their keys."""
    settings = settings_in(config)
    names = {str(peek(settings, f"{table}.api_key_env", "")) for table in ("target", "judge")}
    return tuple(sorted(name for name in names if re.fullmatch(r"[A-Z_][A-Z\d_]*", name)))
