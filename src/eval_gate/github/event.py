"""The event that started the workflow."""

import json
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from eval_report.base.lookup import peek


class PullRequest(NamedTuple):
    """A pull request, or its entry in a merge queue. What the event does not say is empty."""

    number: int | None
    base_commit: str
    base_branch: str
    head_commit: str
    labels: list[str]
    queued: bool
    closed: bool


class Event(NamedTuple):
    name: str
    commit: str
    branch: str  # empty for a tag or a pull request
    default_branch: str
    pull_request: PullRequest | None
    is_first_attempt: bool  # a re-run replays the event, however old it is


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
        is_first_attempt=os.environ.get("GITHUB_RUN_ATTEMPT") == "1",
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
        closed=text_at(payload, "pull_request.state") == "closed",
    )


def read_queue_entry(group: Any) -> PullRequest:
    """Read a merge queue's event. It has no labels, and only its branch names the pull request."""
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
        closed=False,
    )


def labels_of(pull_request: Any) -> list[str]:
    """Return the names of the labels of an event's pull request, or of the API's."""
    return [text_at(label, "name") for label in peek(pull_request, "labels") or []]


def has_label(labels: list[str], label: str) -> bool:
    """GitHub takes two labels that differ only in case for one."""
    return label.casefold() in [name.casefold() for name in labels]


def branch_of(ref: str) -> str:
    if ref.startswith("refs/heads/"):
        return ref.removeprefix("refs/heads/")
    return ""


def text_at(value: Any, path: str) -> str:
    return str(peek(value, path) or "")
