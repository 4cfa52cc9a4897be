"""Choosing which cases the page lists, and in what order."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from fractions import Fraction
from functools import cache, partial
from heapq import nlargest
from itertools import chain, islice, product
from typing import NamedTuple

from eval_report.base.lookup import not_among
from eval_report.base.sentences import Text
from eval_report.report.figures import Report, better_way, pairs_with
from eval_report.verdict.records import Finding, Outcome, Pair

LISTED_CASES = 3_000  # each has at least a line; in a run no larger, its answers too
FULL_CASES = 300  # those that have their answers, in a larger run

TABLE_ROWS = 100  # also the most slices that can be filtered by, and the most trials shown
SCORE_CARDS = 40


class Listing(NamedTuple):
    """The cases that are on the page."""

    pairs: list[Pair]  # in the order of concern
    in_full: list[Pair]  # those to show with their answers, by their claim on the room
    labels: dict[str, tuple[str, ...]]  # by ID, the keys of CASE_LABELS that apply
    movers: dict[str, list[str]]  # by score, the cases that it moved furthest
    same_views: dict[str, str]  # a label that is left out, since another has just its cases


def concern_for_score(report: Report, name: str) -> tuple[bool, bool]:
    """Sorts a score that breaks a limit first, and next one that has a direction."""
    is_broken = any((found.table, found.name) == ("scores", name) for found in report.broken)
    return not is_broken, not better_way(report, name)


def furthest_moved(report: Report, most: int = 10) -> dict[str, list[str]]:
    """For each score that gets a card, the cases that it moved furthest, either way."""
    movers = {}
    for name in sorted(report.scores, key=partial(concern_for_score, report))[:SCORE_CARDS]:
        changes = report.scores[name].changes
        sizes = {case_id: abs(change) for case_id, change in changes.items() if change}
        movers[name] = nlargest(most, sizes, key=sizes.__getitem__)
    return movers


def list_cases(report: Report, most: int) -> Listing:
    """Choose so many cases. In a large run, no label's, rule's or score's crowd out another's."""
    groups, named = group_by_outcome(report.pairs), labelled_ids(report)
    found = {label: by_id(pairs[:most]) for label, pairs in groups.items()}
    ids = {label: list(islice(members, most)) for label, members in (found | named).items()}
    blamed, *changed, failing, passing = (ids[label] for label in CASE_LABELS)
    first = first_to_blame(report, ids["regressed"])[:most]
    in_order = [first, *changed, blamed, failing, passing]

    movers = furthest_moved(report)
    queues = [*in_order, *(finding.blame for finding in report.broken[:TABLE_ROWS])]
    queues += movers.values()
    grave = [found.blame for found in report.broken if found.table in ("critical", "steady")]
    rest = [*grave, ids["regressed"], *in_order]
    listed = first_of(most, heads(queues, TABLE_ROWS), *rest)
    full = most if len(report.pairs) <= most else FULL_CASES
    in_full = first_of(full, heads(queues, 15), *rest)

    known = dict(chain.from_iterable(members.items() for members in found.values()))
    known |= by_id(pairs_with(not_among(listed, known), report.pairs))
    pairs = {case_id: known[case_id] for case_id in chain(*in_order, listed) if case_id in listed}
    labels = {case_id: outcome_labels(pair.outcome) for case_id, pair in pairs.items()}
    same_views = {}
    if named["blame"].keys() == {pair.case.id for pair in groups["regressed"]}:
        named["blame"], same_views = {}, {"blame": "regressed"}
    for label, members in named.items():
        for case_id in members.keys() & labels.keys():
            labels[case_id] += (label,)
    return Listing(
        pairs=list(pairs.values()),
        in_full=[pairs[case_id] for case_id in in_full if case_id in pairs],
        labels=labels,
        movers=movers,
        same_views=same_views,
    )


STEADY_STATES = {
    "broken": Text(en="Broken", zh="确认失效"),
    "suspect": Text(en="Suspect", zh="疑似失效"),
    "cleared": Text(en="Cleared", zh="已排除嫌疑"),
}
TO_BLAME = Text(en="To blame", zh="导致拦截")

# The labels that a case can have, in the order of concern. Each is a filter too.
CASE_LABELS = {
    "blame": TO_BLAME,
    "broken": STEADY_STATES["broken"],
    "suspect": STEADY_STATES["suspect"],
    "regressed": Text(en="▼ Regressed", zh="▼ 退步"),
    "always": Text(en="Now always fails", zh="现在每次都失败"),
    "cleared": STEADY_STATES["cleared"],
    "flaky": Text(en="≈ Flaky", zh="≈ 不稳定"),
    "improved": Text(en="▲ Improved", zh="▲ 进步"),
    "unguarded": Text(en="Flaky in the baseline", zh="基线中不稳定"),
    "new": Text(en="+ New", zh="+ 新用例"),
    "error": Text(en="! Error", zh="! 出错"),
    "skipped": Text(en="– Skipped", zh="– 已跳过"),
    "failing": Text(en="✗ Still failing", zh="✗ 仍未通过"),
    "passing": Text(en="✓ Still passing", zh="✓ 保持通过"),
}


def by_id(pairs: list[Pair]) -> dict[str, Pair]:
    return {pair.case.id: pair for pair in pairs}


def first_to_blame(report: Report, regressions: list[str]) -> list[str]:
    """The cases that head the page, rule by rule. `regressions` has the largest fall first.

    A floor on the pass rate blames every failure, however old, so its cases wait their turn.
    """
    ids: list[str] = []
    for finding in sorted(report.broken, key=lambda f: f.table not in ("critical", "steady")):
        if finding.key == "min_pass_rate":
            continue
        if finding.table == "overall":
            ids += filter(set(finding.blame).__contains__, regressions)
        else:
            ids += finding.blame[:LISTED_CASES]
    return list(dict.fromkeys(ids))


@cache
def outcome_labels(outcome: Outcome) -> tuple[str, ...]:
    """The labels that follow from a case's pass counts alone."""
    labels = []
    if outcome.change != "unchanged":
        labels.append(outcome.change)
    if 0 < outcome.after < outcome.candidate_trials:
        labels.append("flaky")
    if outcome.change == "regressed" and not outcome.after and outcome.candidate_trials > 1:
        labels.append("always")
    if not labels:
        labels.append("passing" if outcome.after else "failing")
    return tuple(labels)


def group_by_outcome(pairs: list[Pair]) -> dict[str, list[Pair]]:
    """The cases of each such label. With trials, the largest change in a case comes first."""
    alike = defaultdict(list)
    for pair in pairs:
        alike[pair.outcome].append(pair)

    def change(outcome: Outcome) -> Fraction:
        before = Fraction(outcome.before, outcome.baseline_trials or 1)
        return abs(Fraction(outcome.after, outcome.candidate_trials) - before)

    groups: dict[str, list[Pair]] = {label: [] for label in CASE_LABELS}
    for outcome in sorted(alike, key=change, reverse=True):
        for label in outcome_labels(outcome):
            groups[label] += alike[outcome]
    return groups


def labelled_ids(report: Report) -> dict[str, dict[str, None]]:
    """The IDs of each other label, in order."""
    cases, steady = report.suite.cases, report.verdict.steady
    found = {
        "blame": [pair.case.id for pair in report.blamed],
        "error": [case_id for case_id in report.candidate.errored if case_id in cases],
        "skipped": [case_id for case_id in report.candidate.skipped if case_id in cases],
    }
    if steady:
        found |= {state: steady.ids(state) for state in STEADY_STATES}
        found["unguarded"] = steady.flaky
    return {label: dict.fromkeys(ids) for label, ids in found.items()}


def heads(queues: list[list[str]], depth: int) -> Iterator[str]:
    """The first of each queue, then the second of each, and so on to this depth."""
    for rank in range(depth):
        yield from [queue[rank] for queue in queues if rank < len(queue)]


def first_of(most: int, *queues: Iterable[str]) -> dict[str, None]:
    """So many IDs, each once, from the queues in turn."""
    chosen: dict[str, None] = {}
    for case_id in chain(*queues):
        if len(chosen) == most:
            break
        chosen[case_id] = None
    return chosen


def score_blame(report: Report, ids: Collection[str]) -> dict[str, list[Finding]]:
    """For each of these cases, the limits on scores that blame it."""
    blamed = defaultdict(list)
    for finding in report.broken:
        for case_id in filter(ids.__contains__, finding.blame if finding.amounts else ()):
            blamed[case_id].append(finding)
    return dict(blamed)


def anchor_of(case_id: str) -> str:
    """The same for one case in every report, and never the user's own text."""
    return f"case-{hashlib.sha256(case_id.encode(errors='surrogatepass')).hexdigest()[:12]}"


# A view is one label, or "all", in one slice, or "any". Its chip is a link to itself, and the
# stylesheet hides the other cases while that chip is the address's target. So a view can be sent
# to someone, Back undoes it, and no filter can hide a case whose own link is followed.


def view_id(label: str, slice_key: str) -> str:
    if slice_key == "any":
        return f"show-{label}"
    return f"show-{label}-{slice_key}"


def count_views(listing: Listing, slice_keys: dict[str, str]) -> Counter[tuple[str, str]]:
    """How many of the listed cases each view shows."""
    kinds = Counter((listing.labels[pair.case.id], *pair.case.slices()) for pair in listing.pairs)
    views: Counter[tuple[str, str]] = Counter()
    for (labels, *slices), count in kinds.items():
        keys = [slice_keys[str(name)] for name in slices if name in slice_keys]
        for view in product(("all", *labels), ("any", *keys)):
            views[view] += count
    return views
