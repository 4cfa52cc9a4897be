"""The OpenAI-compatible chat API: what is sent to a server, and how its reply is read."""

import sys
from dataclasses import replace
from typing import Any

from eval_report.base.lookup import peek
from eval_report.base.sentences import Text
from eval_report.base.text import as_text
from eval_run.calls.errors import CALL_FAILED, BadCase, Temporary
from eval_run.calls.http_errors import http_error, is_web_page
from eval_run.calls.reasoning import text_of_parts, without_reasoning
from eval_run.calls.records import Answer, Question, Scores
from eval_run.calls.transport import post
from eval_run.config.records import Server
from eval_run.json_values import as_list, is_nonempty_list, json_or_none


def chat(server: Server, question: Question) -> Answer:
    """Ask a server once."""
    payload = {"model": server.model, "messages": build_messages(question), **server.params}
    response = post(server, payload)
    if response.status != 200 or is_web_page(response):
        raise http_error(response)
    reply = json_or_none(response.body)
    choices = peek(reply, "choices")
    if is_nonempty_list(choices):
        return replace(read_choice(choices[0]), metrics=token_counts(reply))
    # A busy server sends its 200 early, and may then end with the real status, or with nothing.
    late_status = peek(reply, "error.code")
    if late_status in range(400, 600):
        raise http_error(replace(response, status=late_status))
    raise Temporary(CALL_FAILED(detail=f"HTTP 200 {response.body.strip()}"))


def build_messages(question: Question) -> list[Any]:
    """Return the messages to send.

    The config's system prompt is what is being tested, so it goes even before a conversation's own.
    """
    messages = []
    if question.system:
        messages.append({"role": "system", "content": question.system})
    if is_conversation(question.prompt):
        return [*messages, *question.prompt]
    return [*messages, {"role": "user", "content": as_text(question.prompt)}]


def is_conversation(prompt: Any) -> bool:
    """Return whether a prompt is a list of messages. Stored fingerprints depend on the answer."""
    return is_nonempty_list(prompt) and all(map(is_message, prompt))


def is_message(value: Any) -> bool:
    """Return whether this is a chat message. An assistant's may have tool calls and no content."""
    return isinstance(peek(value, "role"), str) and ("content" in value or "tool_calls" in value)


# The values of `finish_reason`, in lower case, that end a whole answer. Any other is cut off.
ANSWER_FINISHED = {"", "stop", "eos", "eos_token", "end_turn", "stop_sequence"}
TOOL_CALLS_FINISHED = ANSWER_FINISHED | {"tool_calls", "function_call", "tool_use"}
# How it starts when a filter ended the answer, as in `content_filter: PROHIBITED_CONTENT`.
FILTER_PREFIXES = (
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


def read_choice(choice: Any) -> Answer:
    """Return a choice's refusal, tool calls or text. Raise BadCase if it was cut off."""
    content = peek(choice, "message.content")
    refusal = peek(choice, "message.refusal")
    if isinstance(content, list):
        refusal = refusal or "".join(as_text(peek(part, "refusal") or "") for part in content)
        content = text_of_parts(content)
    reason = as_text(peek(choice, "finish_reason") or "")
    if refusal or reason.lower().startswith(FILTER_PREFIXES):
        return Answer(text=without_reasoning(refusal or content or ""), flagged=True)
    calls = read_tool_calls(peek(choice, "message"))
    if calls and reason.lower() in TOOL_CALLS_FINISHED:
        return Answer(text=as_text({"tool_calls": calls}))
    if reason.lower() not in ANSWER_FINISHED:
        raise BadCase(ANSWER_IS_CUT_OFF(reason=reason))
    return Answer(text=without_reasoning(content))


ANSWER_IS_CUT_OFF = Text(
    en="The answer is incomplete: `finish_reason` is {reason}.",
    zh="回答不完整：`finish_reason` 为 {reason}。",
)


def read_tool_calls(message: Any) -> list[dict[str, Any]]:
    """Return a message's tool calls without their IDs, which differ from one answer to the next."""
    calls = as_list(peek(message, "tool_calls") or [])
    if not calls and peek(message, "function_call"):  # the API's older form
        calls = [{"function": message["function_call"]}]
    return [read_tool_call(call) for call in calls]


def read_tool_call(call: Any) -> dict[str, Any]:
    """Return a call's name and arguments. A custom tool's free text is the argument `input`."""
    custom = peek(call, "custom")
    if custom:
        return {"name": peek(custom, "name"), "arguments": {"input": peek(custom, "input")}}
    arguments = read_arguments(peek(call, "function.arguments"))
    return {"name": peek(call, "function.name"), "arguments": arguments}


def read_arguments(written: Any) -> Any:
    """Parse a call's arguments. Text that is not a JSON object is kept, and matches no call."""
    if written in (None, ""):
        return {}
    if isinstance(written, str):
        arguments = json_or_none(written)
        if isinstance(arguments, dict):
            return arguments
    return written


def token_counts(reply: Any) -> Scores:
    counts: Scores = {}
    for name in ("prompt_tokens", "completion_tokens"):
        count = peek(reply, f"usage.{name}")
        if type(count) is int and 0 <= count <= sys.maxsize:
            counts[name] = count
    return counts
