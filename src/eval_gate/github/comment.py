"""The one comment that each evaluation keeps on a pull request."""

import json
import os
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from eval_gate.base.task import Task
from eval_gate.github.api import ApiError, call, pull_request_now, repository_path
from eval_gate.github.event import PullRequest, text_at
from eval_gate.github.inputs import choice, given
from eval_gate.summary.describe import Summary
from eval_report.base.lookup import peek
from eval_report.base.sentences import Text
from eval_report.report.markup import Markdown, fit

MAX_BYTES = 64_000  # GitHub takes 65,536 characters, and the links to the pages are added later
PAGE_SIZE = 100
MAX_PAGES = 100
WORKFLOW_BOT = "github-actions[bot]"
# For each value of the input `comment`, the verdicts that start a comment. Any verdict updates one.
WORTH_A_COMMENT = {
    "true": ("pass", "accepted", "blocked", "error"),
    "blocked": ("blocked", "error"),
}


def post_comment(task: Task, request: PullRequest | None, summary: Summary) -> dict[str, str]:
    """Write or rewrite the comment, and return the outputs with which a later step edits it.

    It is posted before the uploads, so that an older verdict never outlasts a failed one.
    A failure is only a warning.
    """
    worth_one = WORTH_A_COMMENT.get(choice("comment"))
    if worth_one is None or request is None or request.queued or request.number is None:
        return {}
    if is_outdated(request):
        return {}
    marker = f"<!-- eval-report: {quote(task.setup.name, safe='')} -->"
    brief = fit([marker, *summary.brief], MAX_BYTES // 2).decode()
    room = MAX_BYTES - len(brief.encode())
    rest = fit([byline(task, request.head_commit), *summary.rest], room).decode()
    body = brief + rest
    try:
        ids = find_comments(request.number, marker)
        for comment_id in ids:  # two runs that end at the same moment may each have made one
            edit_comment(comment_id, body)
        if not ids and summary.verdict in worth_one:
            ids.append(create_comment(request.number, body))
    except ApiError as error:
        task.warnings.append(COMMENT_FAILED(cause=error.cause))
        return {}
    if not ids:
        return {}
    saved = task.scratch.folder / "comment.json"
    saved.write_text(json.dumps([brief, rest]))  # the links to the pages go between the two
    return {"comment-id": str(ids[0]), "comment-file": str(saved)}


COMMENT_FAILED = Text(
    en="The comment could not be written: {cause}. It needs `pull-requests: write`, which a "
    "fork's pull request does not get. The verdict stands.",
    zh="无法写入评论：{cause}。评论需要 `pull-requests: write` 权限，来自 fork 的 PR 没有该权限。"
    "结论不受影响。",
)


def is_outdated(request: PullRequest) -> bool:
    """Whether the pull request is known to have a newer commit, whose comment must stand."""
    try:
        head = text_at(pull_request_now(request.number), "head.sha")
    except ApiError:
        return False
    return bool(head and request.head_commit) and head != request.head_commit


def byline(task: Task, commit: str) -> str:
    """Say which evaluation and commit the comment is about, with a link to the workflow's run."""
    markdown = Markdown(task.lang)
    about = markdown.line(COMMENT_ABOUT(name=task.setup.name, commit=commit[:12]))
    server = os.environ.get("GITHUB_SERVER_URL")
    repository = os.environ.get("GITHUB_REPOSITORY")
    run = os.environ.get("GITHUB_RUN_ID")
    if not (server and repository and run):
        return about
    return f"{about} · [{markdown.line(OPEN_RUN())}]({server}/{repository}/actions/runs/{run})"


COMMENT_ABOUT = Text(en="{name} at {commit}", zh="{name}，提交 {commit}")
OPEN_RUN = Text(en="Log", zh="日志")


def find_comments(number: int, marker: str) -> list[int]:
    """Find the comments that start with the marker, and that we wrote. Anybody can copy one."""
    marked = [
        comment for comment in all_comments(number) if text_at(comment, "body").startswith(marker)
    ]
    if not marked:
        return []
    login = own_login()
    ids = []
    for comment in marked:
        author = text_at(comment, "user.login")
        if author == login or (login is None and author.endswith("[bot]")):
            ids.append(id_of(comment))
    return ids


def all_comments(number: int) -> Iterator[Any]:
    for page in range(1, MAX_PAGES + 1):
        path = repository_path(f"issues/{number}/comments?per_page={PAGE_SIZE}&page={page}")
        reply = call("GET", path)
        if not isinstance(reply.body, list):
            raise ApiError(ODD_REPLY())
        yield from reply.body
        if not reply.has_next_page and len(reply.body) < PAGE_SIZE:
            return


ODD_REPLY = Text(en="the server's reply holds no comment", zh="服务器返回的内容不是评论")


def own_login() -> str | None:
    """Return whose token this is, or None for an app's, whose name GitHub does not give."""
    try:
        return text_at(call("GET", "/user").body, "login") or WORKFLOW_BOT
    except ApiError:
        if given("token-is-custom") == "true":
            return None
        return WORKFLOW_BOT


def create_comment(number: int, body: str) -> int:
    reply = call("POST", repository_path(f"issues/{number}/comments"), {"body": body})
    return id_of(reply.body)


def edit_comment(comment_id: int, body: str) -> None:
    call("PATCH", repository_path(f"issues/comments/{comment_id}"), {"body": body})


def id_of(comment: Any) -> int:
    comment_id = peek(comment, "id")
    if not isinstance(comment_id, int):
        raise ApiError(ODD_REPLY())
    return comment_id
