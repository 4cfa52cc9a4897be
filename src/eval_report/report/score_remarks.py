"""Put into words how the scores moved, where no limit has reported it."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from eval_report.base.numbers import mean, plain_number
from eval_report.base.score_names import may_be_better_lower, measures_the_call
from eval_report.base.sentences import FROM_AND_TO, NAMED, Phrase, Text
from eval_report.report.figures import Report, better_direction
from eval_report.verdict.limits import RULES
from eval_report.verdict.pairs import by_slice
from eval_report.verdict.records import Pair
from eval_report.verdict.statistics import paired_t_test


def score_remarks(report: Report) -> Iterator[Phrase]:
    """Yield what the user should know about scores, and that no limit has reported.

    That is a pass field that a score overrode, a score with no limit that clearly moved, a score
    that got worse in one slice, and a score that only one run has.
    """
    rules, shard = report.verdict.rules, report.candidate.shards[0]
    if not shard.scoring.pass_fields:
        for name in shard.shown.overridden_fields:
            yield PASS_FIELD_WAS_OVERRIDDEN(name=name)
    slices = by_slice(report.verdict.cases.counted) if report.scores else {}
    for name, moved in report.scores.items():
        limits = rules.scores.get(name, {})
        if has_clearly_moved(report, name) and not limits.keys() & RULES.keys():
            yield NAMED(name=name, says=amount_of_change(moved.baseline, moved.candidate))
        elif "slices" not in limits and any(moved.changes.values()):
            yield from worsening_in_a_slice(report, name, slices)
    old, new = report.score_names
    for side, names, other_names in zip(report.sides, (old, new), (new, old), strict=True):
        if names - other_names:
            yield ONLY_ONE_RUN_HAS(names=sorted(names - other_names), side=side)


PASS_FIELD_WAS_OVERRIDDEN = Text(
    en="`pass_at` decides, not {name}", zh="以及格线为准，未采用 {name}"
)
ONLY_ONE_RUN_HAS = Text(
    en="{names:few} only in one run ({side})", zh="{names:few} 只在一侧出现（{side}）"
)


def has_clearly_moved(report: Report, name: str) -> bool:
    """Return whether the 95% interval for the change in a score excludes 0.

    A time or a cost must also move by over a fifth. A provider's load shifts all the cases of a
    run together, which the interval does not allow for.
    """
    moved = report.scores[name]
    low, high = report.intervals[name] or (0, 0)
    is_small = abs(moved.candidate - moved.baseline) <= abs(moved.baseline) / 5
    return low * high > 0 and not (measures_the_call(name) and is_small)


def amount_of_change(old: Fraction | float, new: Fraction | float) -> Phrase:
    """Describe a change as a multiple if the value at least doubled, or else by both values."""
    if old > 0 and new >= 2 * old:
        return TIMES(n=round(plain_number(new / old), 1))
    return FROM_AND_TO(old=old, new=new)


TIMES = Text(en="×{n}", zh="×{n}")


def worsening_in_a_slice(
    report: Report, name: str, slices: Mapping[str, list[Pair]]
) -> Iterator[Phrase]:
    """Yield a remark on the slice in which a score got most clearly worse, if there is one.

    The slice's mean must worsen by over a fifth of the baseline's mean, and by over twice as much
    as the overall mean. To rule out chance, either all of its three or more cases must worsen that
    much, or a paired t-test must give p <= 0.05 after a Bonferroni correction for the number of
    slices. The test assumes independent cases.
    """
    moved = report.scores[name]
    worse = -better_direction(report, name) or (1 if may_be_better_lower(name) else -1)
    threshold = max(abs(moved.baseline) / 5, 2 * worse * (moved.candidate - moved.baseline))
    falls = {}
    for slice_name, pairs in slices.items():
        changes = (moved.changes.get(pair.case.id) for pair in pairs)
        values = [worse * change for change in changes if change is not None]
        if len(values) < 2 or mean(values) <= threshold:
            continue
        is_in_every_case = len(values) > 2 and min(values) > threshold
        if is_in_every_case or (paired_t_test(values) or 0) * len(slices) <= 0.05:
            falls[slice_name] = mean(values)
    if falls:
        worst = max(falls, key=lambda slice_name: falls[slice_name])
        yield SCORE_FELL_IN_SLICE(name=name, slice=worst, amount=worse * falls[worst])


SCORE_FELL_IN_SLICE = Text(
    en="{name} {amount:signed} in {slice}", zh="{name} 在 {slice} 中 {amount:signed}"
)


def score_interval(report: Report, name: str) -> Phrase:
    """Describe the 95% interval for the change in a score, or give a dash if it has none."""
    interval = report.intervals[name]
    return FROM_TO(low=interval[0], high=interval[1]) if interval else NO_INTERVAL()


FROM_TO = Text(en="{low:signed} to {high:signed}", zh="{low:signed} 至 {high:signed}")
NO_INTERVAL = Text(en="–", zh="–")
