"""What the workflow and the runner tell the action: its inputs, and the event."""

import json
import os
import re
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import sentences as says

from eval_report import InputError, Phrase, peek

SWITCHES = ("from-base", "repeats", "comment")


class Inputs(NamedTuple):
    """The inputs of action.yml. One that takes a value a line is a list."""

    suite: list[str]
    rules: list[str]
    baseline: list[str]
    candidate: list[str]
    fields: list[str]
    baseline_where: list[str]
    candidate_where: list[str]
    repeats: bool
    scorer: str
    pass_at: str
    lang: str
    artifact_name: str
    from_base: bool
    baseline_branch: str
    record_branches: list[str]
    accept_label: str
    rerun: str
    comment: bool


class PullRequest(NamedTuple):
    """A pull request, or its entry in a merge queue. What the event does not say is empty."""

    number: int | None
    base_commit: str
    base_branch: str
    head_commit: str
    labels: list[str]
    queued: bool


class Event(NamedTuple):
    name: str
    commit: str
    branch: str  # empty for a tag or a pull request
    default_branch: str
    pull_request: PullRequest | None


class Job(NamedTuple):
    """One use of the action."""

    inputs: Inputs
    event: Event
    lang: str
    scratch: Path  # outside the workspace; it outlives the step, for the uploads
    warnings: list[Phrase]  # any part may add one; they stand at the top of the summary

    def new_folder(self, purpose: str) -> Path:
        """A fresh, empty folder of our own."""
        return Path(tempfile.mkdtemp(prefix=f"{purpose}-", dir=self.scratch))

    def without_scratch(self, text: str) -> str:
        """Shorten the paths of our own copies, since the runner's folders tell a reader nothing."""
        return text.replace(f"{self.scratch}{os.sep}", "")


def read_job() -> Job:
    """Read the environment. No input is refused here, so that a refusal can be reported."""
    scratch = tempfile.mkdtemp(prefix="eval-gate-", dir=os.environ.get("RUNNER_TEMP") or None)
    return Job(
        inputs=read_inputs(),
        event=read_event(),
        lang=language(),
        scratch=Path(scratch).resolve(),
        warnings=[],
    )


# --- Inputs ---


def given(name: str) -> str:
    """An input's text, or nothing."""
    variable = "GATE_" + name.upper().replace("-", "_")
    return os.environ.get(variable, "").strip()


def given_lines(name: str) -> list[str]:
    lines = [line.strip() for line in given(name).splitlines()]
    return [line for line in lines if line]


def language() -> str:
    """The language to speak. The gate refuses an unknown one, in English."""
    if given("lang") == "zh":
        return "zh"
    return "en"


def environment_without_token() -> dict[str, str]:
    """The environment for a program that we start."""
    environment = dict(os.environ)
    environment.pop("GATE_TOKEN", None)
    return environment


def read_inputs() -> Inputs:
    """Every input but the token, which is read only where it is sent."""
    return Inputs(
        suite=given_lines("suite"),
        rules=given_lines("rules"),
        baseline=given_lines("baseline"),
        candidate=given_lines("candidate"),
        fields=given_lines("fields"),
        baseline_where=given_lines("baseline-where"),
        candidate_where=given_lines("candidate-where"),
        repeats=given("repeats").lower() == "true",
        scorer=given("scorer"),
        pass_at=given("pass-at"),
        lang=given("lang"),
        artifact_name=given("artifact-name") or "eval-report",
        from_base=given("from-base").lower() != "false",
        baseline_branch=given("baseline-branch"),
        record_branches=given_lines("record-branches"),
        accept_label=given("accept-label"),
        rerun=given("rerun"),
        comment=given("comment").lower() == "true",
    )


def check_inputs(inputs: Inputs) -> None:
    """Refuse inputs that are missing, or that could only be guessed at."""
    for name in SWITCHES:
        if given(name).lower() not in ("", "true", "false"):
            raise InputError(says.NOT_A_SWITCH(name=name, found=given(name)))
    for name in ("suite", "rules", "baseline-branch", "accept-label"):
        if len(given_lines(name)) > 1:
            raise InputError(says.SEVERAL_LINES(name=name, found=given_lines(name)))
    if not inputs.candidate:
        raise InputError(says.NEEDS_CANDIDATE())
    if not inputs.baseline and not inputs.baseline_branch:
        raise InputError(says.NEEDS_BASELINE())
    if inputs.record_branches and not inputs.baseline_branch:
        raise InputError(says.NOWHERE_TO_RECORD())


# --- The event ---


def read_event() -> Event:
    payload = {}
    if path := os.environ.get("GITHUB_EVENT_PATH"):
        payload = json.loads(Path(path).read_bytes())
    name = os.environ.get("GITHUB_EVENT_NAME", "")
    return Event(
        name=name,
        commit=os.environ.get("GITHUB_SHA", ""),
        branch=branch_of(os.environ.get("GITHUB_REF") or text_at(payload, "ref")),
        default_branch=text_at(payload, "repository.default_branch"),
        pull_request=read_pull_request(name, payload),
    )


def read_pull_request(event_name: str, payload: Any) -> PullRequest | None:
    if text_at(payload, "merge_group.base_sha"):
        return read_queue_entry(payload["merge_group"])
    if event_name != "pull_request" and not text_at(payload, "pull_request.base.sha"):
        return None
    return PullRequest(
        number=peek(payload, "pull_request.number") or peek(payload, "number"),
        base_commit=text_at(payload, "pull_request.base.sha"),
        base_branch=text_at(payload, "pull_request.base.ref"),
        head_commit=text_at(payload, "pull_request.head.sha"),
        labels=labels_of(peek(payload, "pull_request")),
        queued=False,
    )


def read_queue_entry(group: Any) -> PullRequest:
    """A merge queue's event has no labels, and names its pull request only in its branch."""
    number = None
    if found := re.search(r"/pr-(\d+)-\w+$", text_at(group, "head_ref")):
        number = int(found[1])
    return PullRequest(
        number=number,
        base_commit=text_at(group, "base_sha"),
        base_branch=branch_of(text_at(group, "base_ref")),
        head_commit=text_at(group, "head_sha"),
        labels=[],
        queued=True,
    )


def labels_of(pull_request: Any) -> list[str]:
    """The names of the labels, from an event's pull request or from the API's."""
    return [text_at(label, "name") for label in peek(pull_request, "labels") or []]


def branch_of(ref: str) -> str:
    if ref.startswith("refs/heads/"):
        return ref.removeprefix("refs/heads/")
    return ""


def text_at(value: Any, path: str) -> str:
    return str(peek(value, path) or "")
