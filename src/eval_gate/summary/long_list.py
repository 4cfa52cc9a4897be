"""A list that names more than the ten items at which a sentence's list stops."""

from typing import Any

from eval_report.base.sentences import A_LIST, Phrase


def long_list(items: list[Any]) -> Phrase:
    """Name up to a hundred items, and then say how many more there are."""
    tens = [items[start : start + 10] for start in range(0, 90, 10)] + [items[90:]]
    return A_LIST(items=[A_LIST(items=ten) for ten in tens if ten])
