"""Refusing a PASS that another reading of the files would not give."""

from collections.abc import Callable
from dataclasses import replace

from eval_report.base.errors import InputError
from eval_report.base.inputs import Inputs
from eval_report.base.results import Shard
from eval_report.base.sentences import Phrase, Text, Verbatim
from eval_report.doubts.doubt import Doubt
from eval_report.doubts.outages import combined_outage_doubt
from eval_report.verdict.pairs import tally
from eval_report.verdict.records import Verdict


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
    if not errors.total and (combined := combined_outage_doubt(doubts)):
        test(combined)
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
