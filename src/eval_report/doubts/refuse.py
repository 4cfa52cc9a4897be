"""Refuse a PASS that another reading of the files would not give."""

from collections.abc import Callable
from dataclasses import replace

from eval_report.base.errors import InputError
from eval_report.base.inputs import Inputs
from eval_report.base.results import Shard
from eval_report.base.sentences import Phrase, Text, Verbatim
from eval_report.doubts.doubt import Doubt
from eval_report.doubts.ungraded import combined_error_doubt
from eval_report.verdict.pairs import tally
from eval_report.verdict.records import Verdict


def refuse_doubts(doubts: list[Doubt], verdict: Verdict, retry: Callable[[Doubt], Verdict]) -> None:
    """Refuse a PASS if any doubt matters, or if the doubts about errors matter together.

    `retry` judges the runs again under a doubt's other meaning.
    """
    errors = InputError()
    for doubt in doubts:
        with errors.gathering():
            refuse_if_it_matters(doubt, verdict, retry)
    errors.raise_if_any()
    if combined := combined_error_doubt(doubts):
        refuse_if_it_matters(combined, verdict, retry)


def refuse_if_it_matters(doubt: Doubt, verdict: Verdict, retry: Callable[[Doubt], Verdict]) -> None:
    """Refuse the PASS, showing what each meaning gives, unless the other meaning passes too."""
    details = [AS_READ(gives=verdict_with_counts(verdict))]
    if doubt.changes:
        try:
            other = retry(doubt)
        except InputError:
            details.append(OTHERWISE(gives=IT_HAS_NO_VERDICT))
        else:
            if other.passed:
                return
            details.append(OTHERWISE(gives=verdict_with_counts(other)))
    raise InputError(doubt.says, details=details)


AS_READ = Text(en="As it was read: {gives}", zh="按当前的理解：{gives}")
OTHERWISE = Text(en="If so: {gives}", zh="如果确是如此：{gives}")
IT_HAS_NO_VERDICT = Text(en="no verdict", zh="无法得出结论")


def verdict_with_counts(verdict: Verdict) -> Phrase:
    """Return a verdict with the pass counts of both runs, such as "BLOCKED, 2/3 → 1/3"."""
    total, word = tally(verdict.cases.paired), Verbatim(verdict.word)
    return PASS_COUNTS(word=word, n=total.cases, before=total.baseline, after=total.candidate)


PASS_COUNTS = Text(
    en="{word}, {before}/{n} → {after}/{n}",
    zh="{word}，{before}/{n} → {after}/{n}",
)


def inputs_under_doubt(inputs: Inputs, doubt: Doubt) -> Inputs:
    """Return the inputs as they would be under a doubt's other meaning. No file is read again."""

    def amend(shard: Shard) -> Shard:
        results = []
        for result in shard.results:
            change = doubt.changes.get(id(result))
            results.append(result | change if change else result)
        return replace(shard, results=results)

    return inputs._replace(
        baseline=list(map(amend, inputs.baseline)),
        candidate=list(map(amend, inputs.candidate)),
        reruns=list(map(amend, inputs.reruns)),
    )
