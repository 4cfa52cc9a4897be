"""Sending one HTTP request within a time limit, so that its key reaches only the right host."""

import http.client
import ipaddress
import json
import queue
import socket
import threading
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from email.message import Message
from functools import partial
from typing import Any

from eval_report.base.sentences import Text
from eval_report.base.version import __version__
from eval_run.calls.errors import CALL_FAILED, CALL_TIMED_OUT, Fatal, Temporary, TimedOut
from eval_run.config.records import Server

LARGEST_BODY = 64 * 1024 * 1024  # bytes
CHUNK_SIZE = 64 * 1024


@dataclass(frozen=True, kw_only=True)
class Response:
    status: int
    headers: Message
    body: str


def post(server: Server, payload: dict[str, Any]) -> Response:
    """Send one request, and return its response of any status. Raise CallError if none comes."""
    headers = {"Content-Type": "application/json", "User-Agent": f"eval-run/{__version__}"}
    if server.key:
        headers["Authorization"] = f"Bearer {server.key}"
    try:
        request = urllib.request.Request(server.url, json.dumps(payload).encode(), headers)
        return with_time_limit(server.timeout, partial(fetch, request, server.timeout))
    except (OSError, http.client.HTTPException) as error:
        cause = getattr(error, "reason", error)
        if isinstance(cause, TimeoutError):
            raise TimedOut(CALL_TIMED_OUT(seconds=server.timeout)) from None
        if isinstance(cause, ConnectionRefusedError | socket.gaierror):
            raise Temporary(SERVER_NOT_REACHED(detail=str(cause))) from None
        raise Temporary(CALL_FAILED(detail=str(cause))) from None
    except ValueError as error:  # a host that is no name or address, such as `a..b`
        raise Fatal(CALL_FAILED(detail=str(error))) from None


SERVER_NOT_REACHED = Text(
    en="The call failed: {detail}. Check `base_url`, and that the server is running.",
    zh="调用失败：{detail}。请检查 `base_url`，并确认服务已启动。",
)


def with_time_limit(seconds: float, request: Callable[[], Response]) -> Response:
    """Make a request in another thread, and raise TimeoutError if it has not finished in time.

    urllib's own time limit is not enough, since it starts again with each byte that arrives.
    """
    outcomes: queue.SimpleQueue[Response | Exception] = queue.SimpleQueue()

    def attempt() -> None:
        try:
            outcomes.put(request())
        except Exception as error:
            outcomes.put(error)

    threading.Thread(target=attempt, daemon=True).start()
    try:
        outcome = outcomes.get(timeout=seconds)
    except queue.Empty:
        raise TimeoutError from None
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def fetch(request: urllib.request.Request, seconds: float) -> Response:
    """Read the response. Hang up if its body is late, so that the server can stop generating."""
    deadline = time.monotonic() + seconds
    handlers: list[urllib.request.BaseHandler] = [NoRedirects()]
    if is_this_machine(urllib.parse.urlsplit(request.full_url).hostname or ""):
        # No proxy should see the key of a request that is meant for this machine.
        handlers.append(urllib.request.ProxyHandler({}))
    try:
        response = urllib.request.build_opener(*handlers).open(request, timeout=seconds)
    except urllib.error.HTTPError as error_response:
        response = error_response
    body = bytearray()
    with response:
        while len(body) < LARGEST_BODY:
            if time.monotonic() > deadline:
                raise TimeoutError
            chunk = response.read1(CHUNK_SIZE)
            if not chunk:
                break
            body += chunk
    text = body.decode(errors="replace")
    return Response(status=response.status, headers=response.headers, body=text)


class NoRedirects(urllib.request.HTTPRedirectHandler):
    """Follows no redirect, since urllib would send the key on to the new address."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def is_this_machine(host: str) -> bool:
    """Return whether the host is a loopback address or name."""
    last_label = host.rstrip(".").split(".")[-1]
    if last_label == "localhost":
        return True
    try:
        # This looks nothing up. It reads an address in any spelling, such as 127.1.
        found = socket.getaddrinfo(host, None, flags=socket.AI_NUMERICHOST)
    except (OSError, UnicodeError):
        return False
    *_, socket_address = found[0]
    address = ipaddress.ip_address(socket_address[0])
    if isinstance(address, ipaddress.IPv6Address) and address.ipv4_mapped:
        address = address.ipv4_mapped
    return address.is_loopback or address.is_unspecified  # servers print 0.0.0.0 as their own
