"""The inputs of action.yml, each of which comes in the variable GATE_<NAME>."""

import os
from dataclasses import replace

from eval_gate.base.task import Setup
from eval_gate.repo.run_table import require_command
from eval_report.base.errors import InputError
from eval_report.base.numbers import parse_number
from eval_report.base.sentences import Text
from eval_report.cli.arguments import fields_from, read_assignment, selection_from
from eval_report.cli.options import language_of

SWITCH = ["true", "false"]
CHOICES = {
    "from-base": SWITCH,
    "repeats": SWITCH,
    "force": SWITCH,
    "fail-on-alarm": SWITCH,
    "comment": [*SWITCH, "blocked"],
    "lang": ["en", "zh"],
}


def given(name: str) -> str:
    """Return an input's text, which is empty if it was not given."""
    variable = "GATE_" + name.upper().replace("-", "_")
    return os.environ.get(variable, "").strip()


def given_lines(name: str) -> list[str]:
    lines = [line.strip() for line in given(name).splitlines()]
    return [line for line in lines if line]


def choice(name: str) -> str:
    return given(name).lower()


def language() -> str:
    """Return the language to speak. Without the input, or with a wrong one, EVAL_LANG decides."""
    return language_of(["--lang", choice("lang")])


def read_setup() -> Setup:
    """Read the inputs that cannot be refused. The others wait until errors can be reported."""
    return Setup(
        suite=given_lines("suite"),
        rules=given_lines("rules"),
        baseline=given_lines("baseline"),
        candidate=given_lines("candidate"),
        repeats=choice("repeats") == "true",
        scorer=given("scorer") or None,
        given_name=given("artifact-name"),
        from_base=choice("from-base") != "false",
        baseline_branch=given("baseline-branch"),
        accept_label=given("accept-label"),
        rerun=given("rerun"),
        force=choice("force") == "true",
    )


def with_reading_inputs(setup: Setup) -> Setup:
    """Add the inputs that say how to read the runs. One that is malformed is refused."""
    pass_at = parse_number(given("pass-at"))
    if given("pass-at") and pass_at is None:
        raise InputError(NOT_A_NUMBER(name="pass-at", found=given("pass-at")))
    return replace(
        setup,
        fields=fields_from(assignments("fields")),
        baseline_where=selection_from("baseline-where", assignments("baseline-where")),
        candidate_where=selection_from("candidate-where", assignments("candidate-where")),
        pass_at=pass_at,
    )


NOT_A_NUMBER = Text(
    en="{name} is {found}.\nWrite a number, such as `0.8`.",
    zh="{name} 的值是 {found}。\n请写数字，例如 `0.8`。",
)


def assignments(name: str) -> list[tuple[str, str]]:
    """Read an input that has one KEY=VALUE on each line."""
    found = []
    for line in given_lines(name):
        assignment = read_assignment(line)
        if assignment is None:
            raise InputError(NOT_AN_ASSIGNMENT(name=name, found=line))
        found.append(assignment)
    return found


NOT_AN_ASSIGNMENT = Text(
    en="{name} has the line {found}.\nWrite each line as `KEY=VALUE`.",
    zh="{name} 中有一行是 {found}。\n每行都请写成 `KEY=VALUE`。",
)


def check_inputs(setup: Setup) -> None:
    """Refuse inputs that could only be guessed at, or that the [run] table has left missing."""
    for name, choices in CHOICES.items():
        if choice(name) not in ("", *choices):
            raise InputError(NOT_A_CHOICE(name=name, found=given(name), choices=choices))
    for name in ("suite", "rules", "baseline-branch", "accept-label"):
        if len(given_lines(name)) > 1:
            raise InputError(SEVERAL_LINES(name=name, found=given_lines(name)))
    if not setup.candidate:
        require_command(setup, NEEDS_CANDIDATE)
    if not setup.baseline and not setup.baseline_branch:
        raise InputError(NEEDS_BASELINE())
    if given("record-branches") and not setup.baseline_branch:
        raise InputError(NOWHERE_TO_RECORD())


NOT_A_CHOICE = Text(
    en="{name} is {found}.\nWrite one of {choices}.",
    zh="{name} 的值是 {found}。\n请写 {choices} 之一。",
)
SEVERAL_LINES = Text(
    en="{name} has several lines: {found}.\nIt takes one value, so keep one line.",
    zh="{name} 写了多行：{found}。\n该输入只接受一个值，请只保留一行。",
)
NEEDS_BASELINE = Text(
    en="There is no baseline to compare with.\nSet `baseline-branch`, or name a run in `baseline`.",
    zh="没有可供比较的基线。\n请设置 `baseline-branch`，或用 `baseline` 指定一份运行结果。",
)
NOWHERE_TO_RECORD = Text(
    en="`record-branches` has no effect without `baseline-branch`.\n"
    "Set that too, or leave both out.",
    zh="未设置 `baseline-branch` 时，`record-branches` 不起作用。\n请同时设置两者，或都不设置。",
)
NEEDS_CANDIDATE = Text(
    en="The input `candidate` is required, unless `rules` have a `[run]` table.\nGive one of them.",
    zh="缺少输入 `candidate`，也没有带 `[run]` 表的 `rules`。\n请提供其中之一。",
)
