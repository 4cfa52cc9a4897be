"""Each tool's `[run]` table: its cache off, its exit codes, and its filter for a rerun.

A recipe calls nothing of ours, so the tool need not share a Python or a PATH with eval-gate.
evaluation/tool_filters.py works out `$EVAL_FILTER`.
"""

import shlex
from typing import NamedTuple

from eval_report.base.errors import InputError
from eval_report.base.sentences import Text


class Recipe(NamedTuple):
    """How to run one tool. `variables` and `flags` are bash; the user's arguments go between."""

    program: list[str]  # with its subcommand
    output: str
    exit_codes: list[int]
    variables: str = ""
    flags: str = ""
    cache_flags: tuple[str, ...] = ()  # the tool's flags that turn a cache on
    package: str = ""  # on PyPI
    version_path: str = ""  # where its result file names its version
    note: Text | None = None  # for a comment in the rules


CALL_THE_MODEL_IN_A_FIXTURE = Text(
    en="Call the model in a fixture. pytest reports an exception in a test's body as a failure,\n"
    "so there an outage looks like wrong answers. One in a fixture is an error, and is rerun:\n"
    "    @pytest.fixture\n"
    "    def answer(question):\n"
    "        return ask_the_model(question)",
    zh="请在 fixture 中调用模型。pytest 把测试函数里的异常记为失败，\n"
    "模型服务故障就会被当成答错；fixture 里的异常才记为出错，并会重跑：\n"
    "    @pytest.fixture\n"
    "    def answer(question):\n"
    "        return ask_the_model(question)",
)

ONLY_SUSPECTS = '${EVAL_FILTER:+"$EVAL_FILTER"}'

RECIPES = {
    "promptfoo": Recipe(
        program=["promptfoo", "eval"],
        flags=f'--no-cache --no-share --no-table -o "$EVAL_OUT" {ONLY_SUSPECTS}',
        output="run.json",
        exit_codes=[0, 100],
        version_path="metadata.promptfooVersion",
    ),
    "pytest": Recipe(
        program=["pytest"],
        # --maxfail undoes a project's -x.
        flags='--maxfail=0 -o junit_logging=system-out --junitxml="$EVAL_OUT" '
        '${EVAL_FILTER:+--last-failed "$EVAL_FILTER"}',
        output="run.xml",
        exit_codes=[0, 1],
        package="pytest",
        note=CALL_THE_MODEL_IN_A_FIXTURE,
    ),
    "inspect": Recipe(
        program=["inspect", "eval"],
        # `--cache false` would lose to a task's own generate(cache=True).
        variables='INSPECT_CACHE_DIR="$EVAL_OUT.cache"',
        flags=f'--no-fail-on-error --log-format json --log-dir "$EVAL_OUT" {ONLY_SUSPECTS}',
        output="logs/",
        exit_codes=[0],
        package="inspect-ai",
        version_path="eval.packages.inspect_ai",
    ),
    "deepeval": Recipe(
        program=["deepeval", "test", "run"],
        variables='DEEPEVAL_RESULTS_FOLDER="$EVAL_OUT"',
        flags="--ignore-errors",  # or a case whose judge failed would be missing from the file
        output="results/",
        exit_codes=[0, 1],
        cache_flags=("-c", "--use-cache"),
        package="deepeval",
    ),
    "lm-eval": Recipe(
        program=["lm-eval"],
        flags='--log_samples --output_path "$EVAL_OUT"',
        output="samples/",
        exit_codes=[0],
        cache_flags=("-c", "--use_cache"),
        package="lm-eval[api]",
    ),
    "eval-run": Recipe(program=["eval-run"], output="run.json", exit_codes=[0]),
}

# The programs through which people start a tool, as in `uv run pytest` or `npx promptfoo`.
LAUNCHERS = ("python", "python3", "uv", "uvx", "poetry", "pipx", "npx", "pnpm", "yarn")


class Evaluation(NamedTuple):
    """A team's evaluation: the keys of its `[run]` table, and the tool if it has a recipe."""

    command: str
    output: str
    exit_codes: list[int]  # none leaves the key out
    suite: str | None = None  # from the repository's root
    tool: str = ""
    key_variables: tuple[str, ...] = ()  # those that it is known to read


def evaluation_by(tool: str, words: list[str], launcher: str = "") -> Evaluation:
    """Return how to run a tool with the user's words, each of which stays text.

    `launcher` starts the tool, unless the words name one of their own.
    """
    recipe = RECIPES[tool]
    start, arguments = split_at_arguments(recipe.program, words)
    if launcher and start[0] not in LAUNCHERS:
        start = [launcher, *start]
    flags = [word.partition("=")[0] for word in arguments]
    if cache_flags := [flag for flag in flags if flag in recipe.cache_flags]:
        raise InputError(CACHE_MUST_BE_OFF(flag=cache_flags[0]))
    parts = [recipe.variables, shlex.join([*start, *arguments]), recipe.flags]
    output = recipe.output
    if tool == "promptfoo" and any(flag.startswith("--filter-") or flag == "-n" for flag in flags):
        output = "run.jsonl"  # its JSON lists the tests that were left out, and so looks unfinished
    return Evaluation(" ".join(filter(None, parts)), output, recipe.exit_codes, tool=tool)


CACHE_MUST_BE_OFF = Text(
    en="{flag} turns the tool's cache on, and a cached reply is no new trial.\nLeave it out.",
    zh="{flag} 会开启工具的缓存，而缓存的回答不能算作新的结果。\n请去掉该参数。",
)


def split_at_arguments(program: list[str], words: list[str]) -> tuple[list[str], list[str]]:
    """Return the words that start a tool, and its arguments. Users may give a whole command."""
    name, *subcommand = program
    start, arguments = [name], words
    names = [word.partition("@")[0].replace("_", "-") for word in words]  # promptfoo@1.2, lm_eval
    if name in names and names[0] in (name, *LAUNCHERS):
        end = names.index(name) + 1
        start, arguments = words[:end], words[end:]
    if arguments[: len(subcommand)] == subcommand:
        arguments = arguments[len(subcommand) :]
    return [*start, *subcommand], arguments


def starting_in(folder: str, evaluation: Evaluation) -> Evaluation:
    """Have the command enter the folder in which the user started `init`."""
    if folder == ".":
        return evaluation
    path = f"./{folder}" if folder.startswith("-") else folder
    return evaluation._replace(command=f"cd {shlex.quote(path)} && {evaluation.command}")
