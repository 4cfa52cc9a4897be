"""One answer from an OpenAI-compatible server, or else what kind of failure it was."""

import http.client
import ipaddress
import json
import queue
import re
import socket
import sys
import threading
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from email.message import Message
from email.utils import mktime_tz, parsedate_tz
from functools import partial
from typing import Any

from eval_report.base.lookup import peek
from eval_report.base.sentences import Text
from eval_report.base.text import as_text
from eval_report.base.version import __version__
from eval_run.calls import (
    CALL_FAILED,
    TIMED_OUT,
    Answer,
    BadCase,
    CallError,
    Fatal,
    Question,
    Scores,
    Temporary,
    Throttled,
    TimedOut,
    as_list,
    finite_number,
    parsed,
    text_of_parts,
    without_reasoning,
)
from eval_run.config import Server, is_filled_list

# === A server's answer ===


# The values of `finish_reason`, in lower case, that end a whole answer. Any other is cut off.
WHOLE_ANSWER = {"", "stop", "eos", "eos_token", "end_turn", "stop_sequence"}
WHOLE_CALLS = WHOLE_ANSWER | {"tool_calls", "function_call", "tool_use"}
# How one starts when a filter ended the answer, as in `content_filter: PROHIBITED_CONTENT`.
FILTERED = (
    "content_filter",
    "refusal",
    "safety",
    "prohibited_content",
    "blocklist",
    "spii",
    "recitation",
    "sensitive",
    "guardrail_intervened",
)


@dataclass(frozen=True, kw_only=True)
class Response:
    status: int
    headers: Message
    body: str


def chat(server: Server, question: Question) -> Answer:
    """Ask an OpenAI-compatible server once."""
    payload = {"model": server.model, "messages": messages_of(question), **server.params}
    response = post(server, payload)
    if response.status != 200:
        raise http_error(response)
    reply = parsed(response.body)
    choices = peek(reply, "choices")
    if is_filled_list(choices):
        return replace(read_choice(choices[0]), measures=token_counts(reply))
    # A busy server sends its 200 early, and may then end with the real status, or with nothing.
    late_status = peek(reply, "error.code")
    if late_status in range(400, 600):
        raise http_error(replace(response, status=late_status))
    raise Temporary(CALL_FAILED, detail=f"HTTP 200 {response.body.strip()}")


def messages_of(question: Question) -> list[Any]:
    """The system prompt always goes first, even before a conversation's own: it is under test."""
    messages = []
    if question.system:
        messages.append({"role": "system", "content": question.system})
    if is_conversation(question.prompt):
        return [*messages, *question.prompt]
    return [*messages, {"role": "user", "content": as_text(question.prompt)}]


def is_conversation(prompt: Any) -> bool:
    return is_filled_list(prompt) and all(map(is_message, prompt))


def is_message(value: Any) -> bool:
    """Whether this is a chat message. An assistant's may have tool calls and no content."""
    return isinstance(peek(value, "role"), str) and ("content" in value or "tool_calls" in value)


def read_choice(choice: Any) -> Answer:
    content = peek(choice, "message.content")
    refusal = peek(choice, "message.refusal")
    if isinstance(content, list):
        refusal = refusal or "".join(as_text(peek(part, "refusal") or "") for part in content)
        content = text_of_parts(content)
    reason = as_text(peek(choice, "finish_reason") or "")
    if refusal or reason.lower().startswith(FILTERED):
        return Answer(text=without_reasoning(refusal or content or ""), flagged=True)
    calls = calls_in(peek(choice, "message"))
    if calls and reason.lower() in WHOLE_CALLS:
        return Answer(text=as_text({"tool_calls": calls}))
    if reason.lower() not in WHOLE_ANSWER:
        raise BadCase(CUT_OFF, reason=reason)
    return Answer(text=without_reasoning(content))


def calls_in(message: Any) -> list[dict[str, Any]]:
    """A message's tool calls, without their IDs, which differ from one answer to the next."""
    calls = as_list(peek(message, "tool_calls") or [])
    if not calls and peek(message, "function_call"):  # the older form
        calls = [{"function": message["function_call"]}]
    return [read_call(call) for call in calls]


def read_call(call: Any) -> dict[str, Any]:
    """A custom tool takes one free text, which becomes the argument `input`."""
    custom = peek(call, "custom")
    if custom:
        return {"name": peek(custom, "name"), "arguments": {"input": peek(custom, "input")}}
    arguments = read_arguments(peek(call, "function.arguments"))
    return {"name": peek(call, "function.name"), "arguments": arguments}


def read_arguments(written: Any) -> Any:
    """A call's arguments as an object. Text that is not one stays text, and fits no check."""
    if written in (None, ""):
        return {}
    if isinstance(written, str) and isinstance(parsed(written), dict):
        return parsed(written)
    return written


def token_counts(reply: Any) -> Scores:
    counts: Scores = {}
    for name in ("prompt_tokens", "completion_tokens"):
        count = peek(reply, f"usage.{name}")
        if type(count) is int and 0 <= count <= sys.maxsize:
            counts[name] = count
    return counts


# === A server's errors ===


LONGEST_WAIT = 120  # seconds
BUSY = (429, 503, 529)
FLAGGED = re.compile(
    r"content_filter|content[ _](management )?policy|data_inspection_failed|content exists risk"
    r"|(input|prompt) (was|is|has been) flagged|requires moderation",
    re.IGNORECASE,
)
BAD_KEY = re.compile(
    r"(invalid|incorrect|missing|valid)[ _]api[ _-]?key|api[ _-]?key[ _](is )?(not valid|invalid"
    r"|expired)",
    re.IGNORECASE,
)
# Qwen's limit on tokens a minute has the status, the code and nearly the words of OpenAI's empty
# account. So `insufficient_quota` is waited out, unless it points to OpenAI's own pages.
NO_CREDIT = re.compile(
    r"credit balance is too low|specified (workspace )?api usage limits|insufficient balance"
    r"|billing_(error|not_active|hard_limit)|arrearage|余额不足|insufficient_quota.*openai\.com",
    re.IGNORECASE,
)
UNKNOWN_MODEL = re.compile(
    r"model_not_found|(unknown|invalid) model|model\b.{0,100}not (found|exist)", re.IGNORECASE
)
UNKNOWN_PARAMETER = re.compile(
    r"(unknown|unsupported|unrecognized) (parameter|request argument)", re.IGNORECASE
)
# An error's `param` that points into the case, such as `messages[0].content`.
CASE_PARAMETER = re.compile(r"(messages|prompt|input|input_tokens)\b")


class InputFlagged(Exception):
    """The server's filter turned the prompt away, which is a refusal like any other."""


def http_error(response: Response) -> Exception:
    """What a status other than 200 means for the run."""
    status = response.status
    error = peek(parsed(response.body), "error")
    message = as_text(peek(error, "message") or error or response.body).strip()
    detail = f"HTTP {status} {message}"
    # Not the whole body, which may quote the case.
    cause = f"{peek(error, 'code')} {peek(error, 'type')} {message}"

    is_flagged = FLAGGED.search(cause) or peek(error, "metadata.flagged_input")
    if is_flagged and status in (400, 403, 422):
        return InputFlagged()
    if status in (401, 402, 403, 404, 405, 501) or 300 <= status < 400 or NO_CREDIT.search(cause):
        return Fatal(CALL_FAILED, detail=detail)
    if status == 413 or "Request too large" in message:  # a 429 too, which no wait would cure
        return BadCase(CALL_FAILED, detail=detail)
    if status in (408, 409, 429) or status >= 500:
        return passing_error(status, detail, retry_after(response.headers))
    kind = bad_request_kind(cause, as_text(peek(error, "param") or ""))
    return kind(CALL_FAILED, detail=detail)


def bad_request_kind(cause: str, parameter: str) -> type[CallError]:
    """Whether a request was turned away for its case, for the config, or for no known reason."""
    if parameter.endswith(".role"):
        return CallError  # one case's slip, or a model that takes no system prompt
    if CASE_PARAMETER.match(parameter):
        return BadCase
    if BAD_KEY.search(cause) or UNKNOWN_MODEL.search(cause):
        return Fatal
    if "context" in cause:  # too long for the model
        return BadCase
    if parameter or UNKNOWN_PARAMETER.search(cause):
        return Fatal
    return CallError


def passing_error(status: int, detail: str, wait: float) -> CallError:
    """The error for a failure that should pass, given the seconds that the server asks for."""
    if wait > LONGEST_WAIT:
        return Fatal(CALL_FAILED, detail=detail)
    if status not in BUSY and wait <= 0:
        return Temporary(CALL_FAILED, detail=detail)
    error = Throttled(CALL_FAILED, detail=detail)
    error.wait = wait
    return error


def retry_after(headers: Message) -> float:
    """The seconds that a server asks us to wait, or 0 if it names none that can be read."""
    milliseconds = finite_number(headers.get("retry-after-ms"))
    if milliseconds is not None:
        return milliseconds / 1000
    written = str(headers.get("retry-after", ""))
    with suppress(ValueError, OverflowError):
        date = parsedate_tz(written)
        if date:
            return mktime_tz(date) - time.time()
    return finite_number(written) or 0


# === HTTP ===


LARGEST_REPLY = 64 << 20  # bytes


class NoRedirects(urllib.request.HTTPRedirectHandler):
    """urllib would send the key on to the new address."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def post(server: Server, payload: dict[str, Any]) -> Response:
    """Send one request, and have its whole response within the server's time limit."""
    headers = {"Content-Type": "application/json", "User-Agent": f"eval-run/{__version__}"}
    if server.key:
        headers["Authorization"] = f"Bearer {server.key}"
    try:
        request = urllib.request.Request(server.url, json.dumps(payload).encode(), headers)
        return within(server.timeout, partial(fetch, request, server.timeout))
    except (OSError, http.client.HTTPException) as error:
        cause = getattr(error, "reason", error)
        if isinstance(cause, TimeoutError):
            raise TimedOut(TIMED_OUT, seconds=server.timeout) from None
        raise Temporary(CALL_FAILED, detail=str(cause)) from None
    except ValueError as error:  # a host that is no name or address, such as `a..b`
        raise Fatal(CALL_FAILED, detail=str(error)) from None


def within(seconds: float, request: Callable[[], Response]) -> Response:
    """Wait so long for a request and no longer. urllib's own limit starts again with each byte."""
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
    """The response, of any status. It hangs up on a late one, so that the server can stop."""
    deadline = time.monotonic() + seconds
    handlers: list[urllib.request.BaseHandler] = [NoRedirects()]
    if is_this_machine(urllib.parse.urlsplit(request.full_url).hostname or ""):
        handlers.append(urllib.request.ProxyHandler({}))
    try:
        response = urllib.request.build_opener(*handlers).open(request, timeout=seconds)
    except urllib.error.HTTPError as refusal:
        response = refusal
    body = bytearray()
    with response:
        while len(body) < LARGEST_REPLY:
            if time.monotonic() > deadline:
                raise TimeoutError
            chunk = response.read1(1 << 16)
            if not chunk:
                break
            body += chunk
    text = body.decode(errors="replace")
    return Response(status=response.status, headers=response.headers, body=text)


def is_this_machine(host: str) -> bool:
    """Whether the host is a loopback address or name. No proxy should see that request's key."""
    if host.rstrip(".").rpartition(".")[2] == "localhost":
        return True
    try:
        # This looks nothing up. It reads an address in any spelling, such as 127.1.
        found = socket.getaddrinfo(host, None, flags=socket.AI_NUMERICHOST)
    except (OSError, UnicodeError):
        return False
    address = ipaddress.ip_address(found[0][4][0])
    if isinstance(address, ipaddress.IPv6Address) and address.ipv4_mapped:
        address = address.ipv4_mapped
    return address.is_loopback or address.is_unspecified  # servers print 0.0.0.0 as their own


# === Sentences ===

CUT_OFF = Text(
    en="The answer is incomplete: `finish_reason` is {reason}.",
    zh="回答不完整：`finish_reason` 为 {reason}。",
)
