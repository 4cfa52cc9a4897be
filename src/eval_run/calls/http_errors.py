"""Deciding what a server's error means: whether to retry, wait, fail the case or stop the run."""

import html
import re
import time
from contextlib import suppress
from email.message import Message
from email.utils import mktime_tz, parsedate_tz

from eval_report.base.lookup import peek
from eval_report.base.sentences import Phrase, Text
from eval_report.base.text import as_text
from eval_run.calls.errors import (
    CALL_FAILED,
    BadCase,
    CallError,
    Fatal,
    InputFlagged,
    Temporary,
    Throttled,
)
from eval_run.calls.transport import Response
from eval_run.json_values import finite_number, json_or_none

INPUT_FLAGGED = re.compile(
    r"content_filter|content[ _](management )?policy|data_inspection_failed|content exists risk"
    r"|(input|prompt) (was|is|has been) flagged|requires moderation",
    re.IGNORECASE,
)
# Qwen's limit on tokens a minute has the status, the code and nearly the words of OpenAI's empty
# account. So `insufficient_quota` is waited out, unless it points to OpenAI's own pages.
NO_CREDIT = re.compile(
    r"credit balance is too low|specified (workspace )?api usage limits|insufficient balance"
    r"|billing_(error|not_active|hard_limit)|arrearage|余额不足|insufficient_quota.*openai\.com",
    re.IGNORECASE,
)


def http_error(response: Response) -> CallError | InputFlagged:
    """Return the exception to raise for a status other than 200, or for a web page."""
    status = response.status
    error = peek(json_or_none(response.body), "error")
    message = as_text(peek(error, "message") or error or body_in_short(response)).strip()
    says = CALL_FAILED(detail=f"HTTP {status} {message}".strip())
    # The patterns search this and not the whole body, which may quote the case.
    cause = f"{peek(error, 'code')} {peek(error, 'type')} {message}"

    is_flagged = INPUT_FLAGGED.search(cause) or peek(error, "metadata.flagged_input")
    if is_flagged and status in (400, 403, 422):
        return InputFlagged()
    is_redirect = 300 <= status < 400
    if status in (200, 404, 405, 501) or is_redirect:
        return Fatal(NO_SUCH_ENDPOINT(**says.values))
    if status in (401, 402, 403) or NO_CREDIT.search(cause):
        return Fatal(says)
    if status == 413 or "Request too large" in message:  # even as a 429, no wait would cure it
        return BadCase(says)
    if status in (408, 409, 429) or status >= 500:
        return retryable_error(status, says, retry_after(response.headers))
    error_class = classify_bad_request(cause, as_text(peek(error, "param") or ""))
    return error_class(says)


NO_SUCH_ENDPOINT = Text(
    en="The call failed: {detail}. Check `base_url`, which usually ends in `/v1`, and `model`.",
    zh="调用失败：{detail}。请检查 `base_url`（通常以 `/v1` 结尾）和 `model`。",
)


def is_web_page(response: Response) -> bool:
    return response.body.lstrip().startswith("<")


PAGE_TITLE = re.compile(r"<title>([^<]*)", re.IGNORECASE)


def body_in_short(response: Response) -> str:
    """Return a body on one line. Of a web page, return only the title."""
    text = response.body
    if is_web_page(response):
        title = PAGE_TITLE.search(text)
        text = html.unescape(title[1]) if title else ""
    return " ".join(text.split())


def classify_bad_request(cause: str, parameter: str) -> type[CallError]:
    """Return BadCase if the case is to blame, Fatal if the config is, and CallError if unknown."""
    if parameter.endswith(".role"):
        return CallError  # a mistake in one case, or a model that takes no system prompt
    if CASE_PARAMETER.match(parameter):
        return BadCase
    if BAD_KEY.search(cause) or UNKNOWN_MODEL.search(cause):
        return Fatal
    if "context" in cause:  # the prompt is too long for the model
        return BadCase
    if parameter or UNKNOWN_PARAMETER.search(cause):
        return Fatal
    return CallError


# An error's `param` that points into the case, such as `messages[0].content`.
CASE_PARAMETER = re.compile(r"(messages|prompt|input|input_tokens)\b")
BAD_KEY = re.compile(
    r"(invalid|incorrect|missing|valid)[ _]api[ _-]?key|api[ _-]?key[ _](is )?(not valid|invalid"
    r"|expired)",
    re.IGNORECASE,
)
UNKNOWN_MODEL = re.compile(
    r"model_not_found|(unknown|invalid) model|model\b.{0,100}not (found|exist)", re.IGNORECASE
)
UNKNOWN_PARAMETER = re.compile(
    r"(unknown|unsupported|unrecognized) (parameter|request argument)", re.IGNORECASE
)

LONGEST_WAIT = 120  # seconds
BUSY_STATUSES = (429, 503, 529)


def retryable_error(status: int, says: Phrase, seconds_to_wait: float) -> CallError:
    """Return the error for a failure that should pass. Too long a wait stops the run."""
    if seconds_to_wait > LONGEST_WAIT:
        return Fatal(says)
    if status in BUSY_STATUSES or seconds_to_wait > 0:
        return Throttled(says, retry_after=seconds_to_wait)
    return Temporary(says)


def retry_after(headers: Message) -> float:
    """Return the seconds that a server asks us to wait, or 0 if it gives none that can be read."""
    milliseconds = finite_number(headers.get("retry-after-ms"))
    if milliseconds is not None:
        return milliseconds / 1000
    written = str(headers.get("retry-after", ""))
    with suppress(ValueError, OverflowError):
        date = parsedate_tz(written)
        if date:
            return mktime_tz(date) - time.time()
    return finite_number(written) or 0
