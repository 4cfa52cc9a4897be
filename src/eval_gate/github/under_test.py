"""Refusing a job that would judge other code than the pull request's, or against another base."""

from eval_gate.base.git import Git, is_checkout
from eval_gate.base.task import Task
from eval_gate.github.event import Event, PullRequest
from eval_gate.github.workspace import Workspace, possible_roots
from eval_gate.repo.origin import branch_tips, is_on_branch
from eval_report.base.errors import InputError
from eval_report.base.sentences import Text


def check_the_change(task: Task, workspace: Workspace) -> None:
    """Refuse a job whose verdict would not be about the pull request as its event describes it."""
    event, request = workspace.event, workspace.event.pull_request
    # That event has the repository's secrets, and checks out the default branch.
    is_target = event.name == "pull_request_target"
    if is_target and task.setup.command:
        raise InputError(RUN_UNDER_TARGET())
    if request is None or not request.head_commit:
        return
    checkouts = [workspace.open(root) for root in possible_roots() if is_checkout(root)]
    if not checkouts and not is_target:  # what needs one says so later
        return
    if task.setup.command_to_run:
        checkouts = [workspace.checkout()]
    if not (is_target or request.queued):
        for checkout in checkouts:
            refuse_a_merge_of_another_head(checkout, event, request)
    if not any(has_checked_out(checkout, event, request) for checkout in checkouts):
        if is_target:
            raise InputError(TARGET_CHECKED_OUT_OTHER_CODE())
        raise InputError(HEAD_IS_NOT_CHECKED_OUT(commit=request.head_commit[:12]))
    if not request.queued:
        refuse_a_merge_into_another_base(workspace, request)


RUN_UNDER_TARGET = Text(
    en="Under `pull_request_target`, `[run]` would give the pull request's code your secrets.\n"
    "Use the event `pull_request`.",
    zh="在 `pull_request_target` 下，`[run]` 会让 PR 的代码拿到仓库的密钥。\n"
    "请改用 `pull_request` 事件。",
)
TARGET_CHECKED_OUT_OTHER_CODE = Text(
    en="`pull_request_target` checked out code that is not the pull request's.\n"
    "Use the event `pull_request`.",
    zh="`pull_request_target` 检出的不是本 PR 的代码。\n请改用 `pull_request` 事件。",
)
HEAD_IS_NOT_CHECKED_OUT = Text(
    en="The checkout does not hold the pull request's head, {commit}.\n"
    "Run `actions/checkout` with no `ref`, and stay on the commit that it gives.",
    zh="检出的代码不包含本 PR 的最新提交 {commit}。\n"
    "请在运行 `actions/checkout` 时不要设置 `ref`，之后也不要切换到其他提交。",
)


def has_checked_out(checkout: Git, event: Event, request: PullRequest) -> bool:
    """Whether HEAD comes from the pull request's head. To have fetched that is not enough."""
    if checkout.is_ancestor(request.head_commit, "HEAD"):
        return True
    # A shallow checkout has the merge, perhaps under a commit of the job's, but not its parents.
    merges = [commit for commit in ("HEAD", event.commit) if checkout.is_ancestor(commit, "HEAD")]
    return any(request.head_commit in checkout.parents(merge)[1:] for merge in merges)


def refuse_a_merge_of_another_head(checkout: Git, event: Event, request: PullRequest) -> None:
    """GitHub makes the test merge in the background, and may start a run with the one before."""
    if event.commit == request.head_commit or not checkout.is_ancestor(event.commit, "HEAD"):
        return
    parents = checkout.parents(event.commit)
    if len(parents) == 2 and parents[1] != request.head_commit:
        cause = MERGE_IS_OF_ANOTHER_HEAD(merged=parents[1][:12], head=request.head_commit[:12])
        raise InputError(TEST_MERGE_IS_STALE(cause=cause))


MERGE_IS_OF_ANOTHER_HEAD = Text(
    en="it merges {merged}, and the pull request's head is {head}",
    zh="它合并的是 {merged}，而本 PR 的最新提交是 {head}",
)
TEST_MERGE_IS_STALE = Text(
    en="GitHub's test merge is out of date: {cause}.\n"
    "Push a commit, or close and reopen the pull request. A re-run would get the same merge.",
    zh="GitHub 的测试合并已过期：{cause}。\n"
    "请推送一个新提交，或关闭后重新打开 PR。直接重新运行作业仍会得到同一个合并提交。",
)


def refuse_a_merge_into_another_base(workspace: Workspace, request: PullRequest) -> None:
    """After a pull request is moved to another base, its test merge may still have the old one."""
    checkout = workspace.checkout()
    base = workspace.base_commit(checkout)
    if base == request.base_commit or not request.base_branch:
        return
    tips = branch_tips(checkout)
    tip = tips.get(request.base_branch, "")
    if is_on_branch(workspace.scratch, checkout, base, tip):
        return
    # In GitHub's own stacks the base is the lower layer's test merge, which is on no branch.
    if request.base_branch != workspace.event.default_branch and base not in tips.values():
        parents = workspace.parents_if_known(checkout, base)
        if len(parents) == 2 and is_on_branch(workspace.scratch, checkout, parents[1], tip):
            return
    cause = MERGE_HAS_ANOTHER_BASE(commit=base[:12], branch=request.base_branch)
    raise InputError(TEST_MERGE_IS_STALE(cause=cause))


MERGE_HAS_ANOTHER_BASE = Text(
    en="its base, {commit}, is not on {branch}", zh="它所基于的提交 {commit} 不在 {branch} 分支上"
)
