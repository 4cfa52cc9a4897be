"""A second reading of docs/rules.md, slow and plain, which shares no code with the gate.

It judges cases that are already paired, with one score, and gives the names of the broken rules.
"""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from statistics import mean
from typing import NamedTuple

import numpy
from scipy import stats

SCORE = "quality"


class Trial(NamedTuple):
    state: str  # pass, fail, error or skip
    score: Fraction | None


@dataclass
class Case:
    id: str
    slice: str
    old: list[Trial]  # empty for an added case
    new: list[Trial]
    reruns: list[Trial]
    edited: bool

    @property
    def is_new(self):
        return self.edited or not self.old

    @property
    def graded(self):
        return [trial for trial in self.old if trial.state in ("pass", "fail")]


class Refused(Exception):
    """The gate must exit 2."""


def refuse_if(condition, cause):
    if condition:
        raise Refused(cause)


def exact(number):
    return Fraction(str(number))


def passes(trials):
    return sum(trial.state == "pass" for trial in trials)


def share(trials):
    return Fraction(passes(trials), len(trials))


def scores(trials):
    return [trial.score for trial in trials if trial.score is not None and trial.state != "skip"]


def judge(cases, rules):
    """The broken rules as (name, scope), and the IDs that suspects.txt must list."""
    check_runs(cases, rules.get("cases", {}))
    waived = {waiver["id"] for waiver in rules.get("waivers", [])}
    unwaived = [case for case in cases if case.id not in waived]
    judged = [case for case in unwaived if not case.is_new]
    paired = [case for case in judged if case.graded]
    refuse_if(not paired, "no case is left")

    broken = set()
    critical = rules.get("critical", {})
    for case in unwaived:
        is_critical = case.id in critical.get("ids", []) or case.slice in critical.get("slices", [])
        if is_critical and share(case.new) < exact(critical.get("min_share", 1)):
            broken.add(("critical", None))
    overall = {"max_drop": 0} | rules.get("overall", {})
    broken |= {(f"overall.{key}", None) for key in broken_pass_limits(judged, overall)}
    broken |= set(broken_slices(cases, judged, rules.get("slices", {})))
    limits = rules.get("scores", {}).get(SCORE, {})
    broken |= {(f"scores.{key}", SCORE) for key in broken_score_limits(unwaived, limits)}

    suspects = []
    if "steady" in rules:
        states = steady_states(paired, rules["steady"])
        if not broken and "broken" not in states.values():
            suspects = [name for name, state in states.items() if state == "suspect"]
        if states:
            broken.add(("steady", None))
    refuse_if("steady" not in rules and any(case.reruns for case in cases), "an idle rerun")
    if not broken:
        check_pass(cases, unwaived, paired, rules)
    return broken, suspects


def check_pass(cases, unwaived, paired, rules):
    """A PASS must have checked more than next to nothing."""
    old = [case for case in cases if not case.is_new]
    rates = [rules.get("cases", {}).get(f"max_{state}_rate", 0.5) for state in ("error", "skip")]
    compared = sum(bool(case.graded) for case in old)
    refuse_if(2 * compared < len(old) and max(rates) <= 0.5, "few cases were compared")
    most = max(len(case.graded) for case in paired)
    refuse_if("alpha" in rules.get("steady", {}) and most < 3, "too few graded trials")
    limits = rules.get("scores", {}).get(SCORE, {})
    seen = sum(bool(scores(case.new)) for case in unwaived)
    unscored = sum(len(case.new) - len(scores(case.new)) for case in unwaived)
    is_excused = unscored <= limits.get("max_unscored", 0) or not limits.keys() & {"min", "max"}
    refuse_if(2 * seen < len(unwaived) and not is_excused, "a bound saw few cases")


def check_runs(cases, limits):
    for side in ("old", "new"):
        states = Counter(trial.state for case in cases for trial in getattr(case, side))
        for state in ("error", "skip"):
            limit = exact(limits.get(f"max_{state}_rate", 0.5))
            refuse_if(states[state] > limit * states.total(), f"too many {state}s")
        refuse_if(states["skip"] == states.total(), "nothing but skips")
    new = sum(case.edited if limits.get("allow_added") else case.is_new for case in cases)
    refuse_if(new > limits.get("max_new", 0), "too many new cases")


def broken_pass_limits(judged, limits):
    if judged and mean(share(case.new) for case in judged) < exact(limits.get("min_pass_rate", 0)):
        yield "min_pass_rate"
    paired = [case for case in judged if case.graded]
    drops = [share(case.graded) - share(case.new) for case in paired]
    if sum(drop > 0 for drop in drops) > limits.get("max_regressions", math.inf):
        yield "max_regressions"
    is_past = paired and mean(drops) > exact(limits.get("max_drop", 1))
    if is_past and p_worse(paired) <= exact(limits.get("alpha", 1)):
        yield "max_drop"


def p_worse(paired):
    """The chance that the candidate gets so few passes, if each case's are dealt out at random."""
    sums = {0: Fraction(1)}
    for case in paired:
        old, new, total = len(case.graded), len(case.new), passes(case.graded + case.new)
        further = Counter()
        for held in range(total + 1):
            ways = math.comb(new, held) * math.comb(old, total - held)
            for so_far, chance in sums.items():
                further[so_far + held] += chance * ways / math.comb(old + new, total)
        sums = further
    seen = sum(passes(case.new) for case in paired)
    return sum(chance for held, chance in sums.items() if held <= seen)


def broken_slices(cases, judged, tables):
    for name, size in Counter(case.slice for case in cases).items():
        limits = tables.get("*", {})
        if name in tables:
            limits = limits | {"min_cases": 0} | tables[name]
        if size < limits.get("min_cases", 0):
            continue
        members = [case for case in judged if case.slice == name]
        if name in tables and members and limits.keys() & {"max_drop", "max_regressions"}:
            refuse_if(not any(case.graded for case in members), "a named slice has no baseline")
        yield from ((f"slices.{key}", name) for key in broken_pass_limits(members, limits))


def figure(values_by_case, limits):
    if "percentile" not in limits:
        return mean(map(mean, values_by_case))
    values = sorted(value for values in values_by_case for value in values)
    wanted = exact(limits["percentile"]) / 100
    return next(v for rank, v in enumerate(values, 1) if Fraction(rank, len(values)) >= wanted)


def broken_score_limits(unwaived, limits):
    if not limits.keys() & {"min", "max", "max_worsening"}:
        return
    in_baseline = [case for case in unwaived if not case.is_new and scores(case.graded)]
    unscored = sum(len(case.new) - len(scores(case.new)) for case in in_baseline)
    is_lost = unscored > limits.get("max_unscored", 0)
    if is_lost:
        yield "max_unscored"
    refuse_if(limits.get("max_unscored") == 0 and not in_baseline, "the baseline lacks the score")

    own = [scores(case.new) for case in unwaived if scores(case.new)]
    refuse_if(not own and not is_lost, "the candidate lacks the score")
    if own and "min" in limits and figure(own, limits) < exact(limits["min"]):
        yield "min"
    if own and "max" in limits and figure(own, limits) > exact(limits["max"]):
        yield "max"

    if "max_worsening" in limits:
        both = [case for case in in_baseline if scores(case.new)]
        scored = [case for case in unwaived if not case.is_new and scores(case.new)]
        refuse_if(2 * len(both) < len(scored), "the baseline mostly lacks the score")
        refuse_if(not both and not is_lost, "no case has the score on both sides")
        if both and has_worsened(both, limits):
            yield "max_worsening"


def has_worsened(cases, limits):
    old, new = [scores(case.graded) for case in cases], [scores(case.new) for case in cases]
    sign = 1 if limits["better"] == "lower" else -1
    allowed = exact(str(limits["max_worsening"]).removesuffix("%"))
    if isinstance(limits["max_worsening"], str):
        allowed *= abs(figure(old, limits)) / 100
    if sign * (figure(new, limits) - figure(old, limits)) <= allowed:
        return False
    worsenings = [sign * (mean(b) - mean(a)) for a, b in zip(old, new, strict=True)]
    if "alpha" not in limits or len(set(worsenings)) == 1:
        return True
    test = stats.ttest_1samp(list(map(float, worsenings)), 0, alternative="greater")
    return test.pvalue <= limits["alpha"]


def steady_states(paired, table):
    """Each steady case that is broken or a suspect."""
    refuse_if("alpha" in table and len(paired[0].old) < 3, "too few baseline trials")
    flaky = sum(0 < share(case.graded) < 1 for case in paired)
    states = {}
    for case in paired:
        if share(case.graded) < 1 or ("alpha" in table and len(case.graded) < 3):
            continue
        k = table.get("failures") or least_failures(len(case.graded), flaky, table["alpha"])
        attempts = case.new if len(case.new) >= k else case.new + case.reruns
        if not passes(attempts):
            states[case.id] = "broken" if len(attempts) >= k else "suspect"
    return states


def least_failures(n, flaky, alpha):
    p = numpy.linspace(1e-6, 1 - 1e-6, 5001)
    for k in count(1):
        if (flaky + 1) * (p**n * (1 - p) ** k / (1 - p**n - (1 - p) ** n)).max() <= alpha:
            return k
    return None
