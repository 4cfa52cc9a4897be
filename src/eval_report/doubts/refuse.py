"""Refusing a PASS that another reading of the files would not give."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from eval_report.base.errors import InputError
from eval_report.base.inputs import Inputs
from eval_report.base.results import Result, Shard
from eval_report.base.sentences import Phrase, Text, Verbatim
from eval_report.verdict.pairs import tally
from eval_report.verdict.records import Verdict


class Doubt(NamedTuple):
    """Another meaning that the files allow, besides the one that was taken."""

    says: Phrase  # both meanings, and how to choose one
    # What it would change in each result, by the result's id(). A doubt that cannot be tried in
    # this way has no changes, and is raised only once it is known to matter.
    changes: Mapping[int, Result] = {}
    is_outage: bool = False  # such doubts are also tried together


def refuse_doubts(doubts: list[Doubt], verdict: Verdict, retry: Callable[[Doubt], Verdict]) -> None:
    """Refuse a PASS that some other meaning of the files would not give."""
    errors = InputError()

    def test(doubt: Doubt) -> None:
        gives = [AS_READ(gives=outcome_in_short(verdict))]
        if doubt.changes:
            try:
                other = retry(doubt)
            except InputError:
                gives.append(OTHERWISE(gives=IT_HAS_NO_VERDICT))
            else:
                if other.passed:
                    return
                gives.append(OTHERWISE(gives=outcome_in_short(other)))
        errors.absorb(InputError(doubt.says, details=gives))

    for doubt in doubts:
        test(doubt)
    outages = [doubt for doubt in doubts if doubt.is_outage]
    if len(outages) > 1 and not errors.total:
        test(all_together(outages))
    errors.raise_if_any()


AS_READ = Text(en="As it was read: {gives}", zh="按当前的理解：{gives}")
OTHERWISE = Text(en="If so: {gives}", zh="如果确是如此：{gives}")
IT_HAS_NO_VERDICT = Text(en="no verdict", zh="无法得出结论")


def outcome_in_short(verdict: Verdict) -> Phrase:
    total, word = tally(verdict.cases.paired), Verbatim(verdict.word)
    return PASS_COUNTS(word=word, n=total.cases, before=total.baseline, after=total.candidate)


PASS_COUNTS = Text(
    en="{word}, {before}/{n} → {after}/{n}",
    zh="{word}，{before}/{n} → {after}/{n}",
)


def all_together(outages: list[Doubt]) -> Doubt:
    """One doubt that every one of these marks is an error."""
    values = {
        key: list(dict.fromkeys(chain.from_iterable(doubt.says.values[key] for doubt in outages)))
        for key in outages[0].says.values
    }
    changes = {key: change for doubt in outages for key, change in doubt.changes.items()}
    return Doubt(says=outages[0].says.text(**values), changes=changes)


def amended(inputs: Inputs, doubt: Doubt) -> Inputs:
    """The inputs as they would be under a doubt's other meaning. No file is read again."""

    def amend(shard: Shard) -> Shard:
        changes = map(doubt.changes.get, map(id, shard.results))
        both = zip(shard.results, changes, strict=True)
        return replace(shard, results=[old | new if new else old for old, new in both])

    return inputs._replace(
        baseline=list(map(amend, inputs.baseline)),
        candidate=list(map(amend, inputs.candidate)),
        reruns=list(map(amend, inputs.reruns)),
    )
