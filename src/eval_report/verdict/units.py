"""Refuse a PASS that rests on a score whose unit has changed since the baseline."""

from statistics import median

from eval_report.base.errors import InputError
from eval_report.base.results import values_of
from eval_report.base.rules import Rules
from eval_report.base.score_names import measures_the_call
from eval_report.base.sentences import Text
from eval_report.verdict.limits import gated_scores
from eval_report.verdict.records import Comparison


def check_units(comparison: Comparison, rules: Rules) -> None:
    """Refuse the runs if a score that decides, or that has a limit, plainly changed its unit."""
    better = {name: rules.scores[name].get("better") for name in gated_scores(rules)}
    better |= {threshold.score: threshold.better for threshold in comparison.grading.thresholds}
    runs = comparison.baseline, comparison.candidate
    tables = [shard for run in runs for shard in run.shards if shard.is_rows]
    for name, direction in better.items():
        old, new = (
            [scores[name] for _, scores in values_of(run.shards, "scores") if name in scores]
            for run in runs
        )
        if not (old and new):
            continue
        in_percent = {
            name in shard.scoring.percentages for shard in tables if name in shard.scoring.names
        }
        if len(in_percent) > 1 or changed_its_unit(name, direction == "lower", old, new):
            says = SCORE_CHANGED_ITS_SCALE(
                name=name, old=f"{median(old):g}", new=f"{median(new):g}"
            )
            raise InputError(says, comparison.candidate.where)


SCORE_CHANGED_ITS_SCALE = Text(
    en="{name} seems to be on another scale than in the baseline: its median was {old} and is now "
    "{new}.\n"
    "Measure and write it in the same way in both runs (0.9, 90 and 90% are three ways). If the "
    "change is real, record the baseline again.",
    zh="{name} 的量纲似乎与基线不同：中位数原为 {old}，现为 {new}。\n"
    "请在两次运行中使用相同的测量方式和写法（0.9、90 和 90% 是三种写法）；"
    "如果变化属实，请重新记录基线。",
)


def changed_its_unit(name: str, lower_is_better: bool, old: list[float], new: list[float]) -> bool:
    """Return whether a score improved in a way that only another unit explains.

    A change for the worse is left to the limits, since it cannot earn a PASS.
    """
    if not lower_is_better:
        return 0 <= min(old) <= max(old) <= 1 < min(new) or is_tenfold_and_past_1(old, new)
    if measures_the_call(name):
        return median(old) > 0 and 100 * median(new) <= median(old)
    # A count of mistakes may well fall from 20 to 1, but it does not become a fraction.
    is_a_share = max(new) <= 1 and any(0 < value < 1 for value in new)
    return is_a_share and is_tenfold_and_past_1(new, old)


def is_tenfold_and_past_1(small: list[float], large: list[float]) -> bool:
    """Return whether the median of `large` is over 1, and at least ten times that of `small`.

    Only values above 0 count, since 0 is the same in every unit.
    """
    small, large = ([value for value in values if value > 0] for values in (small, large))
    if not (small and large):
        return False
    return median(large) > 1 and median(large) >= 10 * median(small)
