"""The action's host: which of a job's checkouts is under test, its base commit, and the label."""

import os
from base64 import b64encode
from collections.abc import Iterable, Iterator
from glob import glob
from itertools import islice
from pathlib import Path

from eval_gate.base.git import Git, GitError, is_checkout, open_checkout
from eval_gate.base.paths import copy_numbered
from eval_gate.base.task import Advice, Scratch
from eval_gate.github.api import ApiError, merged_by, pull_request_now
from eval_gate.github.event import Event, has_label, labels_of, text_at
from eval_gate.github.inputs import given
from eval_gate.repo.origin import holder_of, tip_of
from eval_report.base.errors import InputError
from eval_report.base.sentences import Phrase, Text

AUTHOR = ("github-actions[bot]", "41898282+github-actions[bot]@users.noreply.github.com")
MAX_MERGES = 100  # that are searched for the label, at one call each


NO_CHECKOUT = Text(
    en="The workspace holds no git checkout.\n"
    "Run `actions/checkout` first. In a `container:` job, install git before that.",
    zh="工作区中没有 git 仓库。\n"
    "请先运行 `actions/checkout`；在 `container:` 作业中，还需先安装 git。",
)
EVENT_HAS_NO_BASE = Text(
    en="The event does not name the base commit.\nCheck out the pull request's test merge.",
    zh="事件中没有给出目标分支的提交。\n请检出 PR 的测试合并提交。",
)
GIVE_READ_ACCESS = Text(
    en="Check that the job has `contents: read`, and run it again.",
    zh="请确认作业有 `contents: read` 权限，然后重新运行。",
)
GIVE_WRITE_ACCESS = Text(
    en="The job also needs `contents: write`.", zh="作业还需要 `contents: write` 权限。"
)
RUN_THE_WORKFLOW = Text(
    en="Run the workflow that records on the target branch.",
    zh="请在目标分支上运行记录基线的工作流。",
)
ADD_TO_RECORD_BRANCHES = Text(
    en="If that branch is not recorded, add it to `record-branches` and record it.",
    zh="如果目标分支不在记录范围内，请把它加入 `record-branches` 并记录一次。",
)
SET_FORCE = Text(
    en="To record it as it is, start the workflow by hand with the input `force`.",
    zh="如果确实要记录，请手动运行工作流并设置输入 `force`。",
)
WAIT_OR_BYPASS = Text(
    en="If a provider is down, run the check again once it is back. The label does not help. To "
    "merge urgently, use the ruleset's bypass.",
    zh="如果是模型服务故障，请恢复后重新运行检查。加标签无法放行，紧急合并需要使用 ruleset 的 "
    "bypass 权限。",
)
SET_UP_PYTHON = Text(
    en="Before this step, run `actions/setup-python` with `python-version: 3.14` and "
    "`update-environment: false`.",
    zh="请在本步骤之前运行 `actions/setup-python`，设置 `python-version: 3.14` 和 "
    "`update-environment: false`。",
)
A_LABEL = Text(en="A label", zh="PR 标签")
THE_LABEL = Text(en="The label {label}", zh="标签 {label}")
ADD_THE_LABEL = Text(en="add the label {label}", zh="请加上标签 {label}")
SET_UP_A_LABEL = Text(
    en="set the input `accept-label` and add that label",
    zh="请设置输入 `accept-label` 并加上该标签",
)
LABELS_UNREAD = Text(
    en="The pull request's labels could not be read ({cause}), so it is judged without {label}. "
    "The job needs `pull-requests: read`.",
    zh="无法读取 PR 的标签（{cause}），因此按没有 {label} 标签判定。"
    "作业需要 `pull-requests: read` 权限。",
)
MERGED_LABELS_UNREAD = Text(
    en="The merged pull requests could not be read ({cause}), so none counts as having {label}. "
    "The job needs `pull-requests: read`.",
    zh="无法读取已合并的 PR（{cause}），因此按它们都没有 {label} 标签处理。"
    "作业需要 `pull-requests: read` 权限。",
)
RUNS_ARE_UPLOADED = Text(
    en="The runs were not stored. Their files are in this workflow run's artifacts.",
    zh="运行结果没有存入基线分支，文件已上传到本次工作流运行的 artifacts 中。",
)


class Workspace:
    """A Host that works out each answer when it is asked, since many a job needs none."""

    advice = Advice(
        to_reach=GIVE_READ_ACCESS(),
        to_push=GIVE_WRITE_ACCESS(),
        to_record=RUN_THE_WORKFLOW(),
        to_record_branch=ADD_TO_RECORD_BRANCHES(),
        to_force=SET_FORCE(),
        to_get_python=SET_UP_PYTHON(),
        to_wait=WAIT_OR_BYPASS(),
    )

    def __init__(self, event: Event, scratch: Scratch, warnings: list[Phrase]) -> None:
        self.event = event
        self.scratch = scratch
        self.warnings = warnings
        self.checkouts: dict[Path, Git | None] = {}
        self.kept_runs: Path | None = None  # a folder for a later step to upload

    def author(self) -> tuple[str, str]:
        return AUTHOR

    def environment(self) -> dict[str, str]:
        """Return the variables without the token, and with the step's outputs out of reach."""
        environment = dict(os.environ)
        environment.pop("GATE_TOKEN", None)
        unread = str(self.scratch.folder / "unread")
        return environment | {"GITHUB_OUTPUT": unread, "GITHUB_STEP_SUMMARY": unread}

    def keep_runs(self, paths: list[str]) -> Phrase:
        self.kept_runs = self.scratch.new_folder("runs")
        copy_numbered(paths, self.kept_runs)
        return RUNS_ARE_UPLOADED()

    # --- Which checkout ---

    def checkout(self) -> Git:
        for folder in possible_roots():
            if checkout := self.checkout_at(folder):
                return checkout
        raise InputError(NO_CHECKOUT())

    def checkout_at(self, folder: Path) -> Git | None:
        if folder not in self.checkouts:
            self.checkouts[folder] = None
            if self.is_under_test(folder):
                self.checkouts[folder] = logged_in(self.open(folder))
        return self.checkouts[folder]

    def open(self, root: Path) -> Git:
        return open_checkout(root, self.environment())

    def is_under_test(self, folder: Path) -> bool:
        """Whether a folder is a checkout that the change may have written.

        A checkout in the workspace counts as one, unless another checkout holds the change.
        """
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

    # --- Its commits ---

    def evaluated_commit(self) -> str:
        """Return the commit that is checked out, leaving out any unpushed one of the job's."""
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
            raise InputError(EVENT_HAS_NO_BASE())
        return request.base_commit

    def parents_if_known(self, checkout: Git, commit: str) -> list[str]:
        """Return a commit's parents, from the checkout or `origin`, or none if neither has it."""
        try:
            return holder_of(self.scratch, checkout, commit).parents(commit)
        except GitError:
            return []

    def merged_commit(self) -> str:
        """Return the base commit or, in a merge queue, the tip of the target branch.

        The base of a queued entry is the entry ahead of it, whose own check may never count.
        """
        request = self.event.pull_request
        if request is None or not request.queued:
            return self.base_commit(self.checkout())
        if tip := tip_of(self.checkout(), request.base_branch):
            return tip
        raise InputError(EVENT_HAS_NO_BASE())

    # --- The pull request's state ---

    def is_closed(self) -> bool:
        """Whether the event is of a closed pull request, which has not been reopened since."""
        request = self.event.pull_request
        if request is None or not request.closed:
            return False
        if self.event.is_first_attempt:
            return True
        try:
            return text_at(pull_request_now(request.number), "state") == "closed"
        except ApiError:
            return False

    def is_accepted(self, label: str) -> bool:
        """Whether the pull request has the label now. If that cannot be learnt, it has not.

        A job that may not ask has the event's word, which is fresh only on the first attempt.
        """
        request = self.event.pull_request
        if not label or request is None:
            return False
        labels = request.labels
        if given("token") or request.queued:
            try:
                labels = labels_of(pull_request_now(request.number))
            except ApiError as error:
                is_fresh = self.event.is_first_attempt and not request.queued
                if not (error.lacks_permission and is_fresh):
                    self.warnings.append(LABELS_UNREAD(label=label, cause=error.cause))
                    return False
        return has_label(labels, label)

    def has_accepted_any(self, commits: Iterable[str], label: str) -> bool:
        try:
            for commit in islice(commits, MAX_MERGES):
                if any(has_label(labels_of(request), label) for request in merged_by(commit)):
                    return True
        except ApiError as error:
            self.warnings.append(MERGED_LABELS_UNREAD(label=label, cause=error.cause))
        return False

    def acceptance(self, label: str) -> Phrase:
        return THE_LABEL(label=label) if label else A_LABEL()

    def how_to_accept(self, label: str) -> Phrase:
        if label:
            return ADD_THE_LABEL(label=label)
        return SET_UP_A_LABEL()


def possible_roots() -> Iterator[Path]:
    yield Path.cwd()
    yield from workspace_checkouts()
    yield from Path.cwd().parents


def workspace_checkouts() -> list[Path]:
    """Return the checkouts in the workspace and up to three folders down, outermost first."""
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
