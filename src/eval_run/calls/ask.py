"""One attempt at an answer, from any kind of target."""

import time
from dataclasses import replace

from eval_run.calls.chat import chat
from eval_run.calls.commands import run_command
from eval_run.calls.errors import InputFlagged
from eval_run.calls.reasoning import without_reasoning
from eval_run.calls.records import Answer, Question
from eval_run.config.records import Command, Recording, Server


def ask(source: Recording | Command | Server, question: Question) -> Answer:
    """Ask once, and return the answer without its reasoning. Raise CallError if there is none."""
    if isinstance(source, Recording):
        return Answer(text=without_reasoning(source.outputs[question.id]))
    start = time.monotonic()
    if isinstance(source, Command):
        printed = run_command(source, {"id": question.id, "prompt": question.prompt})
        answer = Answer(text=without_reasoning(printed))
    else:
        try:
            answer = chat(source, question)
        except InputFlagged:
            return Answer(text="", flagged=True)  # no model ran, so nothing was measured
    latency_ms = round((time.monotonic() - start) * 1000, 1)
    return replace(answer, metrics={"latency_ms": latency_ms, **answer.metrics})
