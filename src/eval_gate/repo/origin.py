"""Commits and branches that only `origin` may have.

Whatever has to be fetched goes into a scratch repository, so a checkout keeps its refs and depth.
"""

import re
from collections.abc import Iterator

from eval_gate.base.git import ConfigItem, Git, GitError
from eval_gate.base.task import Advice, Scratch
from eval_report.base.errors import InputError
from eval_report.base.sentences import Text

# The settings that say where `origin` is and how to log in to it.
REMOTE_SETTINGS = (
    r"^(http\.|credential\.|url\.|core\.sshcommand$"
    r"|remote\.origin\.(url|pushurl|proxy|uploadpack|receivepack)$)"
)
WHOLE_HISTORY = 2**31 - 1  # the depth that git takes to mean all of it


def unreachable(advice: Advice, error: GitError) -> InputError:
    return InputError(UNREACHABLE(cause=str(error), advice=advice.to_reach))


UNREACHABLE = Text(
    en="The repository or its `origin` could not be read: {cause}.\n{advice}",
    zh="无法读取仓库或其 `origin`：{cause}。\n{advice}",
)


# --- Branches ---


def default_branch(git: Git) -> str:
    """Return the name of origin's default branch, or an empty one if it has none.

    Refuse an origin whose HEAD names a missing branch while others exist, as when a repository that
    was created with `master` is given `main`. Git does not tell which branch that HEAD names.
    """
    listed = git.text("ls-remote", "--symref", "origin", "HEAD")
    if found := re.match(r"ref: refs/heads/(\S+)", listed):
        return found[1]
    if not listed and (names := list(branch_tips(git))):
        raise InputError(DEFAULT_BRANCH_IS_MISSING(names=names))
    return ""


DEFAULT_BRANCH_IS_MISSING = Text(
    en="The HEAD of `origin` names a branch that does not exist. Its branches are {names:few}.\n"
    "Make one of them the default, in the host's settings or by running "
    "`git symbolic-ref HEAD refs/heads/NAME` in origin. Or name it with `--base` for a check, and "
    "otherwise with `--of`.",
    zh="`origin` 的 HEAD 指向一个不存在的分支。现有的分支：{names:few}。\n"
    "请在托管平台的设置中把其中之一设为默认分支，或在远程仓库里运行 "
    "`git symbolic-ref HEAD refs/heads/NAME`。也可以直接指定分支：检查时用 `--base`，"
    "其他情况用 `--of`。",
)


def tip_of(git: Git, branch: str) -> str:
    """Return the newest commit of a branch of origin, or an empty name if it has no such branch.

    An origin that does not answer raises a GitError.
    """
    wanted = f"refs/heads/{branch}"
    for line in git.text("ls-remote", "origin", wanted).splitlines():
        commit, _, ref = line.partition("\t")
        if ref == wanted:
            return commit
    return ""


def branch_tips(git: Git) -> dict[str, str]:
    """Return the newest commit of every branch of origin."""
    listed = git.text("ls-remote", "--heads", "origin")
    return {name: tip for tip, name in re.findall(r"(?m)^(\w+)\trefs/heads/(.+)$", listed)}


# --- Commits ---


def is_on_branch(scratch: Scratch, checkout: Git, commit: str, tip: str) -> bool:
    """Whether a commit is a branch's tip or comes before it. An empty tip is of no branch."""
    if not tip:
        return False
    if commit == tip or checkout.is_ancestor(commit, tip):
        return True
    for depth in (100, WHOLE_HISTORY):
        history = scratch_repository(scratch, checkout)
        history.fetch(tip, depth=depth, leave_out="tree:0")
        if commit in history.text("rev-list", tip).split():
            return True
    return False


def holder_of(scratch: Scratch, checkout: Git, commit: str) -> Git:
    """Return a repository that has this commit and its trees."""
    if checkout.has_commit(commit):
        return checkout
    if commit not in scratch.fetched:
        holder = scratch_repository(scratch, checkout)
        holder.fetch(commit, depth=1, leave_out="blob:none")
        scratch.fetched[commit] = holder
    return scratch.fetched[commit]


def with_trees(scratch: Scratch, checkout: Git, new: str, old: str, distance: int) -> Git:
    """Return a repository that has the commits and trees from `new` back to `old`."""
    if checkout.is_ancestor(old, new) and not checkout.is_shallow():
        return checkout
    holder = scratch_repository(scratch, checkout)
    holder.fetch(new, depth=distance + 1, leave_out="blob:none")
    return holder


def first_parents(scratch: Scratch, checkout: Git, commit: str) -> Iterator[str]:
    """Yield a commit, its first parent, that one's first parent and so on, fetching as needed."""
    yield commit  # which is usually the one, and takes no fetch
    count = 100
    while True:
        history = checkout
        if not checkout.has_commit(commit):
            history = scratch_repository(scratch, checkout)
            history.fetch(commit, depth=count, leave_out="tree:0")
        line = history.text("rev-list", "--first-parent", f"--max-count={count}", commit).split()
        yield from line[1:]
        parents = history.parents(line[-1])
        if not parents:
            return
        commit = parents[0]
        yield commit
        if len(line) == count:
            count = WHOLE_HISTORY


def merge_base(scratch: Scratch, checkout: Git, head: str, other: str) -> str:
    """Return the newest commit that both come from, or an empty name if there is none."""
    if head == other:
        return head
    history = whole_history(scratch, checkout, [head, other])
    try:
        return history.text("merge-base", head, other)
    except GitError:
        return ""


def whole_history(scratch: Scratch, checkout: Git, commits: list[str]) -> Git:
    """Return a repository that has every commit before these, even if the checkout is shallow."""
    known = list(filter(checkout.has_commit, commits))
    missing = [commit for commit in commits if commit not in known]
    if checkout.is_shallow():
        # It must fetch before it borrows, or it would claim to have what lies beyond the edges.
        edges = checkout.text("rev-list", "--max-parents=0", *known).split()
        history = scratch_repository(scratch, checkout)
        history.fetch(*edges, *missing, leave_out="tree:0")
        return history.borrowing_from(checkout)
    if not missing:
        return checkout
    history = scratch_repository(scratch, checkout).borrowing_from(checkout)
    history.fetch(*missing, leave_out="tree:0")
    return history


# --- Scratch repositories ---


def scratch_repository(scratch: Scratch, checkout: Git) -> Git:
    """Make an empty repository with the checkout's `origin` and credentials."""
    git = checkout._replace(git_dir=scratch.new_folder("git"))
    object_format = checkout.text("rev-parse", "--show-object-format")
    git.run("init", "--quiet", "--bare", "--template=", f"--object-format={object_format}")
    # The user's own settings apply anyway, apart from those for the checkout's folder alone.
    shared = remote_settings(git)
    return git.with_settings([item for item in remote_settings(checkout) if item not in shared])


def remote_settings(git: Git) -> list[ConfigItem]:
    try:
        listed = git.items("config", "--null", "--get-regexp", REMOTE_SETTINGS)
    except GitError:  # there are none
        return []
    settings = []
    for item in listed:
        key, has_value, value = item.partition("\n")
        if not has_value:
            value = "true"
        settings.append((key, value))
    return settings
