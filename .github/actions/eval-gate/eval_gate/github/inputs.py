"""The inputs of action.yml, each of which comes in the variable GATE_<NAME>."""

import os

from eval_report import InputError

from ..run_table import require_command
from ..task import Setup
from . import sentences as says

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
    """An input's text, or nothing."""
    variable = "GATE_" + name.upper().replace("-", "_")
    return os.environ.get(variable, "").strip()


def given_lines(name: str) -> list[str]:
    lines = [line.strip() for line in given(name).splitlines()]
    return [line for line in lines if line]


def choice(name: str) -> str:
    return given(name).lower()


def language() -> str:
    """The language to speak. An unknown one is refused in English."""
    if choice("lang") == "zh":
        return "zh"
    return "en"


def read_setup() -> Setup:
    """The inputs that the core needs. None is refused here, so that a refusal can be reported."""
    return Setup(
        suite=given_lines("suite"),
        rules=given_lines("rules"),
        baseline=given_lines("baseline"),
        candidate=given_lines("candidate"),
        fields=given_lines("fields"),
        baseline_where=given_lines("baseline-where"),
        candidate_where=given_lines("candidate-where"),
        repeats=choice("repeats") == "true",
        scorer=given("scorer"),
        pass_at=given("pass-at"),
        given_name=given("artifact-name"),
        from_base=choice("from-base") != "false",
        baseline_branch=given("baseline-branch"),
        accept_label=given("accept-label"),
        rerun=given("rerun"),
        force=choice("force") == "true",
    )


def check_inputs(setup: Setup) -> None:
    """Refuse inputs that could only be guessed at, or that the [run] table has left missing."""
    for name, choices in CHOICES.items():
        if choice(name) not in ("", *choices):
            raise InputError(says.NOT_A_CHOICE(name=name, found=given(name), choices=choices))
    for name in ("suite", "rules", "baseline-branch", "accept-label"):
        if len(given_lines(name)) > 1:
            raise InputError(says.SEVERAL_LINES(name=name, found=given_lines(name)))
    if not setup.candidate:
        require_command(setup, says.NEEDS_CANDIDATE)
    if not setup.baseline and not setup.baseline_branch:
        raise InputError(says.NEEDS_BASELINE())
    if given("record-branches") and not setup.baseline_branch:
        raise InputError(says.NOWHERE_TO_RECORD())
