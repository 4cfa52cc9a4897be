"""Refuse a PASS that another reading of the files would not give."""

from collections.abc import Callable
from dataclasses import replace

from eval_report.base.errors import InputError
from eval_report.base.inputs import Inputs
from eval_report.base.results import Result, Shard
from eval_report.base.sentences import Phrase, Text, Verbatim
from eval_report.doubts.doubt import Doubt
from eval_report.doubts.ungraded import combined_error_doubt
from eval_report.read.grading import measured_scores
from eval_report.verdict.pairs import tally
from eval_report.verdict.records import Verdict

# So many doubts are each tried against the limits of every score. To try them all in that way would
# take time in proportion to their number times the number of scores.
DOUBTS_TRIED_IN_FULL = 5


def refuse_doubts(
    doubts: list[Doubt], verdict: Verdict, inputs: Inputs, decide_again: Callable[[Inputs], Verdict]
) -> None:
    """Refuse a PASS if any doubt matters, or if the doubts about errors matter together.

    Only an error changes a trial's scores. So the doubts about errors that touch the most trials
    are tried against every limit, and so are all of them together. The rest are tried against the
    limits on passes, and on their own field.
    """
    about_errors = [doubt for doubt in doubts if doubt.error_values]
    widest = sorted(about_errors, key=lambda doubt: -len(doubt.changes))[:DOUBTS_TRIED_IN_FULL]
    combined = combined_error_doubt(doubts)
    in_full = set(map(id, [*widest, combined]))

    def verdict_under(doubt: Doubt) -> Verdict:
        return decide_again(inputs_under_doubt(inputs, doubt, id(doubt) in in_full))

    errors = InputError()
    for doubt in doubts:
        with errors.gathering():
            refuse_if_it_matters(doubt, verdict, verdict_under)
    errors.raise_if_any()
    if combined:
        refuse_if_it_matters(combined, verdict, verdict_under)


def refuse_if_it_matters(
    doubt: Doubt, verdict: Verdict, verdict_under: Callable[[Doubt], Verdict]
) -> None:
    """Refuse the PASS, showing what each meaning gives, unless the other meaning passes too."""
    details = [AS_READ(gives=verdict_with_counts(verdict))]
    if doubt.changes:
        try:
            other = verdict_under(doubt)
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


def inputs_under_doubt(inputs: Inputs, doubt: Doubt, with_all_scores: bool) -> Inputs:
    """Return the inputs as they would be under a doubt's other meaning. No file is read again.

    Unless `with_all_scores` is set, they keep only the scores that the doubt is about.
    """
    doubted = doubt.error_values.fields if doubt.error_values else []

    def amended(result: Result) -> Result:
        change = doubt.changes.get(id(result), {})
        scores = result.get("scores") or {}
        if not with_all_scores:
            scores = {name: scores[name] for name in doubted if name in scores}
        result = result | change
        result["scores"] = scores
        if "error" in change:  # that is the name of the field, which is then no score
            result["scores"] = measured_scores(result)
            (result["scores"] or {}).pop(change["error"] or "", None)
        return result

    def amend(shard: Shard) -> Shard:
        return replace(shard, results=list(map(amended, shard.results)))

    rules = inputs.rules
    if not with_all_scores:
        kept = {name: rules.scores[name] for name in doubted if name in rules.scores}
        rules = replace(rules, scores=kept)
    return inputs._replace(
        rules=rules,
        baseline=list(map(amend, inputs.baseline)),
        candidate=list(map(amend, inputs.candidate)),
        reruns=list(map(amend, inputs.reruns)),
    )
