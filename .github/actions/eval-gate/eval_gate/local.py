"""The command's host: the repository that it is started in, on a laptop or in any CI."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from eval_report import InputError, Phrase

from . import sentences as says
from .git import Git, GitError, is_checkout, open_checkout
from .origin import default_branch, merge_base, tip_of
from .task import Advice, Scratch

ADVICE = Advice(
    to_reach=says.CHECK_THE_NETWORK(),
    to_push=says.CHECK_PUSH_ACCESS(),
    to_record=says.RUN_RECORD(),
    to_record_branch=says.RUN_RECORD_OF(),
    to_force=says.GIVE_FORCE(),
    to_get_python=says.INSTALL_PYTHON(),
)


class Local:
    """A Host whose answers are known before the task starts."""

    advice = ADVICE

    def __init__(self, repository: Git, base: str, *, accepted: bool) -> None:
        self.repository = repository
        self.base = base
        self.accepted = accepted

    def checkout(self) -> Git:
        return self.repository

    def checkout_at(self, folder: Path) -> Git | None:
        if folder == self.repository.folder:
            return self.repository
        return None

    def base_commit(self, checkout: Git) -> str:
        return self.base

    def merged_commit(self) -> str:
        return self.base

    def is_accepted(self, label: str) -> bool:
        return self.accepted

    def acceptance(self, label: str) -> Phrase:
        return says.THE_ACCEPT_FLAG()

    def how_to_accept(self, label: str) -> Phrase:
        return says.GIVE_ACCEPT(label=label)

    def author(self) -> tuple[str, str]:
        name = self.repository.text("config", "--default=eval-gate", "user.name")
        address = self.repository.text("config", "--default=eval-gate@localhost", "user.email")
        return name, address

    def environment(self) -> dict[str, str]:
        return dict(os.environ)


class Target(NamedTuple):
    """What --base or --of stands for."""

    branch: str  # empty if it is no branch of origin
    commit: str


def find_repository(start: Path) -> Git:
    """The checkout that holds a folder. It must have a commit and an `origin`."""
    root = next(filter(is_checkout, [start, *start.parents]), None)
    if root is None:
        raise InputError(says.NO_REPOSITORY())
    checkout = open_checkout(root, dict(os.environ))
    try:
        checkout.run("rev-parse", "--git-dir")
    except GitError as error:
        raise InputError(says.GIT_FAILED(cause=str(error))) from None
    if not checkout.succeeds("config", "remote.origin.url"):
        raise InputError(says.NO_ORIGIN())
    if not checkout.has_commit("HEAD"):
        raise InputError(says.NO_COMMIT())
    return checkout


def find_target(checkout: Git, flag: str, given: str | None) -> Target:
    """A branch as origin has it now, since a pull request would be merged into that.

    Anything else is a commit of the checkout, or one that is named in full.
    """
    name = given or default_branch(checkout)
    if not name:
        raise InputError(says.NO_DEFAULT_BRANCH(flag=flag))
    branch = name.removeprefix("origin/")
    if tip := tip_of(checkout, branch):
        return Target(branch=branch, commit=tip)
    if re.fullmatch(r"[0-9a-f]{40,}", name):
        return Target(branch="", commit=name)
    try:
        commit = checkout.text("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
    except GitError:
        raise InputError(says.NO_SUCH_BRANCH(name=name, flag=flag)) from None
    return Target(branch="", commit=commit)


def base_for_check(scratch: Scratch, checkout: Git, target: Target) -> str:
    base = merge_base(scratch, checkout, checkout.head(), target.commit)
    if not base:
        raise InputError(says.NO_MERGE_BASE(name=target.branch or target.commit[:12]))
    return base


def commit_to_record(scratch: Scratch, checkout: Git, target: Target) -> str:
    """HEAD, which must be on the branch already: nobody could ever find the run of another."""
    head = checkout.head()
    if merge_base(scratch, checkout, head, target.commit) != head:
        raise InputError(says.NOT_ON_BRANCH(commit=head[:12], branch=target.branch))
    return head
