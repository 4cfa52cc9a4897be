"""The command's host: the repository that it is started in, on a laptop or in any CI."""

import os
import re
import time
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import NamedTuple

from eval_gate.base.git import Git, GitError, hide_from_git, is_checkout, open_checkout
from eval_gate.base.paths import copy_numbered
from eval_gate.base.task import Advice, Scratch
from eval_gate.repo.origin import default_branch, merge_base, tip_of
from eval_report.base.errors import InputError
from eval_report.base.sentences import Phrase, Text

CHECK_THE_NETWORK = Text(
    en="Check the network, and that `git fetch` works without a prompt.",
    zh="请检查网络，并确认 `git fetch` 无需输入凭据即可完成。",
)
CHECK_PUSH_ACCESS = Text(
    en="Check that you may push to `origin`.", zh="请确认你有 `origin` 的推送权限。"
)
RUN_RECORD = Text(
    en="Run `eval-gate record` on the target branch.", zh="请在目标分支上运行 `eval-gate record`。"
)
RUN_RECORD_OF = Text(
    en="If that branch is not recorded, run `eval-gate record --of BRANCH` on it.",
    zh="如果目标分支还没有记录，请在该分支上运行 `eval-gate record --of BRANCH`。",
)
GIVE_FORCE = Text(
    en="To record it as it is, add `--force`.", zh="如果确实要记录，请加上 `--force`。"
)
INSTALL_PYTHON = Text(en="Put `python3.14` on the PATH.", zh="请把 `python3.14` 加入 PATH。")
WAIT_FOR_THE_PROVIDER = Text(
    en="If a provider is down, run the check again once it is back. `--accept` does not help.",
    zh="如果是模型服务故障，请恢复后重新运行检查。加 `--accept` 无法放行。",
)

ADVICE = Advice(
    to_reach=CHECK_THE_NETWORK(),
    to_push=CHECK_PUSH_ACCESS(),
    to_record=RUN_RECORD(),
    to_record_branch=RUN_RECORD_OF(),
    to_force=GIVE_FORCE(),
    to_get_python=INSTALL_PYTHON(),
    to_wait=WAIT_FOR_THE_PROVIDER(),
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

    def has_accepted_any(self, commits: Iterable[str], label: str) -> bool:
        return False

    def acceptance(self, label: str) -> Phrase:
        return THE_ACCEPT_FLAG()

    def how_to_accept(self, label: str) -> Phrase:
        return GIVE_ACCEPT(label=label)

    def author(self) -> tuple[str, str]:
        name = self.repository.text("config", "--default=eval-gate", "user.name")
        address = self.repository.text("config", "--default=eval-gate@localhost", "user.email")
        return name, address

    def environment(self) -> dict[str, str]:
        return dict(os.environ)

    def keep_runs(self, paths: list[str]) -> Phrase:
        folder = self.repository.folder / unused_folder()
        copy_numbered(paths, folder)
        hide_from_git(folder)
        return RUNS_ARE_IN(folder=str(folder))


RUNS_ARE_IN = Text(
    en="The runs were not stored. Their files are in {folder}.",
    zh="运行结果没有存入基线分支，文件保存在 {folder}。",
)
THE_ACCEPT_FLAG = Text(en="The flag `--accept`", zh="选项 `--accept`")
GIVE_ACCEPT = Text(
    en="add `--accept` here and the label {label} on the pull request",
    zh="请加上 `--accept`，并给 PR 加上标签 {label}",
)


def unused_folder() -> str:
    """Return the path of a new folder under eval-output, from the repository's root."""
    stem = os.path.join("eval-output", time.strftime("%Y%m%dT%H%M%SZ", time.gmtime()))
    names = (f"{stem}-{number}" for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


class Target(NamedTuple):
    """What --base or --of stands for."""

    branch: str  # empty if it is no branch of origin
    commit: str


def find_repository(start: Path) -> Git:
    """Open the checkout that holds a folder. It must have a commit and an `origin`."""
    root = next(filter(is_checkout, [start, *start.parents]), None)
    if root is None:
        raise InputError(NO_REPOSITORY())
    checkout = open_checkout(root, dict(os.environ))
    try:
        checkout.run("rev-parse", "--git-dir")
    except GitError as error:
        raise InputError(GIT_FAILED(cause=str(error))) from None
    if not checkout.succeeds("config", "remote.origin.url"):
        raise InputError(NO_ORIGIN())
    if not checkout.has_commit("HEAD"):
        raise InputError(NO_COMMIT())
    return checkout


NO_REPOSITORY = Text(
    en="This folder is not in a git repository.\nRun `eval-gate` in your project's checkout.",
    zh="当前目录不在 git 仓库中。\n请在项目的仓库里运行 `eval-gate`。",
)
GIT_FAILED = Text(
    en="git cannot open this repository: {cause}.\neval-gate needs git 2.31 or newer.",
    zh="git 无法打开此仓库：{cause}。\n需要 git 2.31 或更高版本。",
)
NO_ORIGIN = Text(
    en="This repository has no remote `origin`, where the baselines are kept.\n"
    "Add one with `git remote add origin URL`, and push to it.",
    zh="此仓库没有名为 `origin` 的远程仓库，而基线存放在那里。\n"
    "请用 `git remote add origin URL` 添加并推送。",
)
NO_COMMIT = Text(
    en="This branch has no commit yet.\nCommit and push first.",
    zh="当前分支还没有提交。\n请先提交并推送。",
)


def find_target(checkout: Git, flag: str, given: str | None) -> Target:
    """Look up a branch as origin has it now, since a pull request would be merged into that.

    Anything else is a commit of the checkout, or one that is named in full.
    """
    name = given or default_branch(checkout)
    if not name:
        raise InputError(NO_DEFAULT_BRANCH(flag=flag))
    branch = name.removeprefix("origin/")
    if tip := tip_of(checkout, branch):
        return Target(branch=branch, commit=tip)
    if re.fullmatch(r"[0-9a-f]{40,}", name):
        return Target(branch="", commit=name)
    try:
        commit = checkout.text("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
    except GitError:
        raise InputError(NO_SUCH_BRANCH(name=name, flag=flag)) from None
    return Target(branch="", commit=commit)


NO_DEFAULT_BRANCH = Text(
    en="`origin` has no default branch.\nPush one, or name a branch with {flag}.",
    zh="`origin` 没有默认分支。\n请先推送默认分支，或用 {flag} 指定分支。",
)
NO_SUCH_BRANCH = Text(
    en="`origin` has no branch {name}.\nPush it, or correct {flag}.",
    zh="`origin` 上没有分支 {name}。\n请先推送该分支，或检查 {flag} 的值。",
)


def base_for_check(scratch: Scratch, checkout: Git, target: Target) -> str:
    base = merge_base(scratch, checkout, checkout.head(), target.commit)
    if not base:
        raise InputError(NO_MERGE_BASE(name=target.branch or target.commit[:12]))
    return base


NO_MERGE_BASE = Text(
    en="HEAD has no commit in common with {name}.\nName the right branch with `--base`.",
    zh="HEAD 与 {name} 没有共同祖先。\n请用 `--base` 指定正确的分支。",
)


def commit_to_record(scratch: Scratch, checkout: Git, target: Target) -> str:
    """Return HEAD, which must be on the branch already, or no check could ever find its run."""
    head = checkout.head()
    if merge_base(scratch, checkout, head, target.commit) != head:
        raise InputError(NOT_ON_BRANCH(commit=head[:12], branch=target.branch))
    return head


NOT_ON_BRANCH = Text(
    en="HEAD ({commit}) is not on origin's {branch}.\n"
    "Push it or check out that branch first, or name another with `--of`.",
    zh="HEAD（{commit}）不在 origin 的 {branch} 分支上。\n"
    "请先推送或切换到该分支，或用 `--of` 指定其他分支。",
)
