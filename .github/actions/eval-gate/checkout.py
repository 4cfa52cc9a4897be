"""The workspace's repositories: which one is being judged, and how to reach its remote.

Whatever has to be fetched goes into a scratch repository, so a checkout keeps its refs and depth.
"""

import os
from base64 import b64encode
from collections.abc import Iterator
from glob import glob
from pathlib import Path

import sentences as says
from git import Git, GitError, Setting
from job import Job, environment_without_token, given

from eval_report import InputError

# The settings that say where `origin` is and how to log in to it.
REMOTE_SETTINGS = (
    r"^(http\.|credential\.|url\.|core\.sshcommand$"
    r"|remote\.origin\.(url|pushurl|proxy|uploadpack|receivepack)$)"
)
WHOLE_HISTORY = 2**31 - 1  # the depth that git takes to mean all of it


# --- Which checkout ---


def open_checkout(root: Path) -> Git:
    environment = environment_without_token()
    environment["GIT_TERMINAL_PROMPT"] = "0"
    return Git(git_dir=root / ".git", folder=root, environment=environment)


def is_checkout(folder: Path) -> bool:
    return os.path.exists(folder / ".git")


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


def holds(root: Path, commit: str) -> bool:
    """Whether a checkout has this commit, or is a merge of it."""
    git = open_checkout(root)
    if not commit or not git.has_commit("HEAD"):
        return False
    return git.has_commit(commit) or commit in git.parents("HEAD")


def is_under_test(job: Job, folder: Path) -> bool:
    """Whether a folder is a checkout whose files the pull request may have written.

    When in doubt it is. One in the workspace is cleared only if another holds the change.
    """
    if not is_checkout(folder):
        return False
    change = job.event.commit
    if job.event.pull_request:
        change = job.event.pull_request.head_commit
    if holds(folder, change) or holds(folder, job.event.commit):
        return True
    if not folder.resolve().is_relative_to(Path.cwd()):
        return False
    return not any(holds(root, change) for root in workspace_checkouts())


def is_in_other_checkout(job: Job, path: Path) -> bool:
    """Whether the nearest checkout above a file is one that the pull request has no part in."""
    for folder in path.parents:
        if (folder / ".git").is_dir():  # a submodule's is a file
            return not is_under_test(job, folder)
    return False


def checkout_under_test(job: Job) -> Git:
    """The checkout of the workflow's own repository, able to log in to `origin`."""
    for folder in [Path.cwd(), *workspace_checkouts(), *Path.cwd().parents]:
        if is_under_test(job, folder):
            return logged_in(open_checkout(folder))
    raise InputError(says.NO_CHECKOUT())


# --- Its commits ---


def evaluated_commit(job: Job, checkout: Git) -> str:
    """The commit that is checked out, leaving aside any that the job has made and not pushed."""
    event_commit = job.event.commit
    if checkout.has_commit(event_commit):
        is_on_top = checkout.succeeds("merge-base", "--is-ancestor", event_commit, "HEAD")
        if is_on_top and not checkout.text("for-each-ref", "--contains=HEAD", "refs/remotes"):
            return event_commit
    return checkout.text("rev-parse", "HEAD")


def base_commit(job: Job, checkout: Git) -> str:
    """The commit that a pull request would be merged into. For any other run, its own commit."""
    request = job.event.pull_request
    if request is None:
        return evaluated_commit(job, checkout)
    # The event's base can be older than the first parent of GitHub's test merge. That merge is
    # HEAD, unless the job has checked out the pull request's own branch or made a commit.
    for merge in ("HEAD", job.event.commit):
        parents = parents_if_known(job, checkout, merge)
        if len(parents) == 2 and request.head_commit in ("", parents[1]):
            return parents[0]
    if not request.base_commit:
        raise InputError(says.NO_BASE(cause=says.EVENT_HAS_NO_BASE()))
    return request.base_commit


def parents_if_known(job: Job, checkout: Git, commit: str) -> list[str]:
    """A commit's parents, from the checkout or else from `origin`. Empty if neither has it."""
    if checkout.has_commit(commit):
        return checkout.parents(commit)
    if not commit:
        return []
    scratch = scratch_repository(job, checkout)
    try:
        scratch.fetch(commit, depth=1, leave_out="tree:0")
    except GitError:
        return []
    return scratch.parents(commit)


def first_parents(job: Job, checkout: Git, commit: str) -> Iterator[str]:
    """A commit, its first parent, that one's first parent and so on, fetched only as needed."""
    yield commit
    seen = 1
    for depth in (100, WHOLE_HISTORY):
        history = scratch_repository(job, checkout)
        history.fetch(commit, depth=depth, leave_out="tree:0")
        line = history.text("rev-list", "--first-parent", commit).split()
        yield from line[seen:]
        seen = len(line)
        if not history.parents(line[-1]):
            return


# --- Its remote ---


def scratch_repository(job: Job, checkout: Git) -> Git:
    """An empty repository with the checkout's `origin` and credentials."""
    scratch = checkout._replace(git_dir=job.new_folder("git"))
    object_format = checkout.text("rev-parse", "--show-object-format")
    scratch.run("init", "--quiet", "--bare", "--template=", f"--object-format={object_format}")
    return scratch.with_settings(remote_settings(checkout))


def remote_settings(checkout: Git) -> list[Setting]:
    try:
        listed = checkout.run(
            "config", "--local", "--includes", "--null", "--get-regexp", REMOTE_SETTINGS
        )
    except GitError:  # there are none, and the first fetch will say so
        return []
    settings = []
    for item in os.fsdecode(listed).split("\0")[:-1]:
        key, has_value, value = item.partition("\n")
        if not has_value:
            value = "true"
        settings.append((key, value))
    return settings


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
