"""A run that stopped early. It is neither accepted nor recorded, or its losses go unseen."""

from eval_report import InputError, Phrase

from . import sentences as says
from .ruling import Mark, Ruling, retired_by


def check_length(
    run: Ruling, rules: list[str], expected: int, baseline: list[Mark], hint: Phrase | None = None
) -> None:
    """Refuse a run with fewer cases than the baseline's `expected`, apart from those retired.

    `baseline` is empty if its cases could not be read. Then every retired ID is taken for one.
    """
    ran = {case.id for case in run.cases}
    retired = set(retired_by(rules)) - ran
    absent = [case.id for case in baseline if case.id not in ran]
    expected -= len(retired.intersection(absent) if baseline else retired)
    if len(ran) >= expected:
        return
    lost = [case_id for case_id in absent if case_id not in retired]
    details = [says.DID_NOT_RUN(ids=lost)] if lost else []
    if hint:
        details.append(hint)
    raise InputError(says.RUN_IS_SHORT(n=len(ran), expected=expected), details=details)
