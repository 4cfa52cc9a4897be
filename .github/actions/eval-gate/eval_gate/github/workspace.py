"""The action's host: which of a job's checkouts is under test, its base commit, and the label."""

import os
from base64 import b64encode
from collections.abc import Iterator
from glob import glob
from pathlib import Path

from eval_report import InputError, Phrase

from ..git import Git, GitError, is_checkout, open_checkout
from ..origin import holder_of, tip_of
from ..task import Advice, Scratch
from . import sentences as says
from .api import ApiError, pull_request_now
from .event import Event, labels_of
from .inputs import given

AUTHOR = ("github-actions[bot]", "41898282+github-actions[bot]@users.noreply.github.com")


class Workspace:
    """A Host that works out each answer when it is asked, since many a job needs none."""

    advice = Advice(
        to_reach=says.GIVE_READ_ACCESS(),
        to_push=says.GIVE_WRITE_ACCESS(),
        to_record=says.RUN_THE_WORKFLOW(),
        to_record_branch=says.ADD_TO_RECORD_BRANCHES(),
        to_force=says.SET_FORCE(),
        to_get_python=says.SET_UP_PYTHON(),
    )

    def __init__(self, event: Event, scratch: Scratch, warnings: list[Phrase]) -> None:
        self.event = event
        self.scratch = scratch
        self.warnings = warnings
        self.checkouts: dict[Path, Git | None] = {}

    def author(self) -> tuple[str, str]:
        return AUTHOR

    def environment(self) -> dict[str, str]:
        """Not the token, and not the step's outputs and summary, which are the verdict's alone."""
        environment = dict(os.environ)
        environment.pop("GATE_TOKEN", None)
        unread = str(self.scratch.folder / "unread")
        return environment | {"GITHUB_OUTPUT": unread, "GITHUB_STEP_SUMMARY": unread}

    # --- Which checkout ---

    def checkout(self) -> Git:
        for folder in possible_roots():
            if checkout := self.checkout_at(folder):
                return checkout
        raise InputError(says.NO_CHECKOUT())

    def checkout_at(self, folder: Path) -> Git | None:
        if folder not in self.checkouts:
            self.checkouts[folder] = None
            if self.is_under_test(folder):
                self.checkouts[folder] = logged_in(self.open(folder))
        return self.checkouts[folder]

    def open(self, root: Path) -> Git:
        return open_checkout(root, self.environment())

    def is_under_test(self, folder: Path) -> bool:
        """When in doubt it is. One in the workspace is cleared only if another holds the change."""
        if not is_checkout(folder):
            return False
        change = self.event.commit
        if self.event.pull_request:
            change = self.event.pull_request.head_commit
        if self.holds(folder, change) or self.holds(folder, self.event.commit):
            return True
        if not folder.resolve().is_relative_to(Path.cwd()):
            return False
        return not any(self.holds(root, change) for root in workspace_checkouts())

    def holds(self, root: Path, commit: str) -> bool:
        """Whether a checkout has this commit, or is a merge of it."""
        git = self.open(root)
        if not commit or not git.has_commit("HEAD"):
            return False
        return git.has_commit(commit) or commit in git.parents("HEAD")

    def has_change_checked_out(self) -> bool:
        """Whether some HEAD comes from the pull request's. To have fetched that is not enough."""
        if self.event.pull_request is None:
            return False
        head = self.event.pull_request.head_commit
        gits = [self.open(root) for root in possible_roots() if self.holds(root, head)]
        return any(head in git.parents("HEAD") or git.is_ancestor(head, "HEAD") for git in gits)

    # --- Its commits ---

    def evaluated_commit(self) -> str:
        """The commit that is checked out, but for any that the job has made and not pushed."""
        checkout = self.checkout()
        is_on_top = checkout.is_ancestor(self.event.commit, "HEAD")
        if is_on_top and not checkout.text("for-each-ref", "--contains=HEAD", "refs/remotes"):
            return self.event.commit
        return checkout.head()

    def base_commit(self, checkout: Git) -> str:
        request = self.event.pull_request
        if request is None:
            return self.evaluated_commit()
        # The event's base can be older than the first parent of GitHub's test merge. That merge is
        # HEAD, unless the job has checked out the pull request's own branch or made a commit.
        for merge in filter(None, ("HEAD", self.event.commit)):
            parents = self.parents_if_known(checkout, merge)
            if len(parents) == 2 and request.head_commit in ("", parents[1]):
                return parents[0]
        if not request.base_commit:
            raise InputError(says.EVENT_HAS_NO_BASE())
        return request.base_commit

    def parents_if_known(self, checkout: Git, commit: str) -> list[str]:
        """A commit's parents, from the checkout or else from `origin`. Empty if neither has it."""
        try:
            return holder_of(self.scratch, checkout, commit).parents(commit)
        except GitError:
            return []

    def merged_commit(self) -> str:
        """In a merge queue the base is the entry ahead, whose own check may never count."""
        request = self.event.pull_request
        if request is None or not request.queued:
            return self.base_commit(self.checkout())
        if tip := tip_of(self.checkout(), request.base_branch):
            return tip
        raise InputError(says.EVENT_HAS_NO_BASE())

    # --- The label ---

    def is_accepted(self, label: str) -> bool:
        """Whether the pull request has the label now. If that cannot be learnt, it has not."""
        request = self.event.pull_request
        if not label or request is None:
            return False
        labels = request.labels
        if given("token") or request.queued:
            try:
                labels = labels_of(pull_request_now(request.number))
            except ApiError as error:
                self.warnings.append(says.LABELS_UNREAD(label=label, cause=error.cause))
                return False
        # GitHub takes two labels that differ only in case for one.
        return label.casefold() in [name.casefold() for name in labels]

    def acceptance(self, label: str) -> Phrase:
        return says.THE_LABEL(label=label)

    def how_to_accept(self, label: str) -> Phrase:
        if label:
            return says.ADD_THE_LABEL(label=label)
        return says.SET_UP_A_LABEL()


def possible_roots() -> Iterator[Path]:
    yield Path.cwd()
    yield from workspace_checkouts()
    yield from Path.cwd().parents


def workspace_checkouts() -> list[Path]:
    """The checkouts at the top of the workspace and up to three folders down, outermost first."""
    roots = []
    for pattern in (".git", "*/.git", "*/*/.git", "*/*/*/.git"):
        for marker in sorted(glob(pattern)):
            root = Path(marker).absolute().parent
            # A link is no checkout of its own, and a pull request can add one.
            if root == root.resolve():
                roots.append(root)
    return roots


def logged_in(checkout: Git) -> Git:
    """Use the token for this GitHub server, unless the checkout kept credentials of its own."""
    token = given("token")
    server = os.environ.get("GITHUB_SERVER_URL", "").rstrip("/")
    if not token or not server:
        return checkout
    if checkout.succeeds("config", "--get-urlmatch", "http.extraheader", f"{server}/"):
        return checkout
    login = b64encode(f"x-access-token:{token}".encode()).decode()
    header = (f"http.{server}/.extraheader", f"Authorization: Basic {login}")
    return checkout.with_settings([header])
