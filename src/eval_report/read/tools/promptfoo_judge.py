"""Finding the prompts that promptfoo gave to the judges of one result."""

from collections.abc import Iterator
from typing import Any

from eval_report.base.hashing import digest
from eval_report.base.lookup import peek
from eval_report.base.text import as_text


def promptfoo_judge_prompts(row: Any, test: Any, variables: dict[str, Any]) -> dict[str, Any]:
    """Return what verdict/judge_prompts.py compares, or nothing if no `rubricPrompt` is set.

    `templates` has each assertion's `rubricPrompt`. `sent` has the text that its judge received,
    which is the only trace of a file's content. `filled_in` has what a template may have quoted.
    """
    default = peek(test, "options.rubricPrompt")
    templates = {
        promptfoo_assertion_key(assertion, default): assertion.get("rubricPrompt") or default
        for assertion in objects_below(test, "assert")
    }
    if not any(templates.values()):
        return {}
    sent = {}
    for component in objects_below(row.get("gradingResult"), "componentResults"):
        if text := peek(component, "metadata.renderedGradingPrompt"):
            sent[promptfoo_assertion_key(component.get("assertion"), default)] = as_text(text)
    filled_in = variables | {"output": peek(row, "response.output", "")}
    return {"templates": templates, "sent": sent, "filled_in": filled_in}


def promptfoo_assertion_key(assertion: Any, default_prompt: Any) -> str:
    """Identify an assertion by its type and value, whatever prompt its judge has."""
    value = peek(assertion, "value")
    # While grading, promptfoo copies the prompt into an assertion that has no value.
    if value == (peek(assertion, "rubricPrompt") or default_prompt):
        value = None
    return digest(peek(assertion, "type"), value)


def objects_below(parent: Any, key: str) -> Iterator[dict[str, Any]]:
    """Yield the objects in the list under a key, and those under the same key in each of them."""
    children = peek(parent, key)
    if type(children) is list:
        for child in children:
            if type(child) is dict:
                yield child
                yield from objects_below(child, key)
