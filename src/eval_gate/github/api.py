"""GitHub's REST API. The token goes to the address in GITHUB_API_URL, and nowhere else."""

import json
import os
from http.client import HTTPException
from typing import Any, NamedTuple
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from eval_gate.github.inputs import given
from eval_report.base.lookup import peek
from eval_report.base.sentences import Phrase, Text

TIMEOUT_SECONDS = 30


class ApiError(Exception):
    """A call failed. The cause is ours or the server's, and never holds the token."""

    def __init__(self, cause: Phrase | str, status: int | None = None) -> None:
        self.cause = cause
        self.lacks_permission = status in (403, 404)  # GitHub hides a private thing behind 404


class Reply(NamedTuple):
    body: Any
    has_next_page: bool


def repository_path(path: str) -> str:
    return f"/repos/{os.environ.get('GITHUB_REPOSITORY', '')}/{path}"


def pull_request_now(number: int | None) -> Any:
    """Fetch a pull request as it is now. The event has it as it was, even in a re-run."""
    if number is None:
        raise ApiError(NO_NUMBER())
    return call("GET", repository_path(f"pulls/{number}")).body


NO_NUMBER = Text(en="the event names no pull request", zh="事件中没有 PR 编号")


def merged_by(commit: str) -> list[Any]:
    """Fetch the merged pull requests that brought a commit."""
    requests = call("GET", repository_path(f"commits/{commit}/pulls")).body
    return [request for request in requests if peek(request, "merged_at")]


def call(method: str, path: str, payload: dict[str, str] | None = None) -> Reply:
    """Make one call. Anything but a successful reply in JSON is an ApiError."""
    token = given("token")
    if not token:
        raise ApiError(IS_EMPTY(name="token"))
    status = None
    try:
        with urlopen(build_request(method, path, payload), timeout=TIMEOUT_SECONDS) as response:
            links = response.headers.get("Link", "")
            return Reply(body=json.load(response), has_next_page='rel="next"' in links)
    except HTTPError as error:
        cause, status = f"HTTP {error.code} {message_of(error)}", error.code
    except (OSError, HTTPException, ValueError) as error:
        cause = str(error)
    raise ApiError(cause.replace(token, "***").strip(), status)


IS_EMPTY = Text(en="{name} is empty", zh="{name} 为空")


def build_request(method: str, path: str, payload: dict[str, str] | None) -> Request:
    address = os.environ.get("GITHUB_API_URL", "").rstrip("/")
    if not address:
        raise ApiError(IS_EMPTY(name="GITHUB_API_URL"))
    request = Request(address + path, method=method)
    request.add_header("Accept", "application/vnd.github+json")
    request.add_header("User-Agent", "eval-report")
    # urllib would send an ordinary header on to wherever a redirect leads.
    request.add_unredirected_header("Authorization", f"Bearer {given('token')}")
    if payload is not None:
        request.add_header("Content-Type", "application/json")
        request.data = json.dumps(payload).encode()
    return request


def message_of(error: HTTPError) -> str:
    """Return GitHub's own words for a refusal, if it sent any."""
    try:
        with error:
            return str(peek(json.load(error), "message") or "")
    except (OSError, HTTPException, ValueError):
        return ""
