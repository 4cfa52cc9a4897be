"""Choose which cases the page lists, and in what order."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from heapq import nlargest
from itertools import chain, islice, product
from typing import NamedTuple

from eval_report.base.lookup import not_among
from eval_report.base.sentences import Text
from eval_report.report.figures import Report, better_direction, pairs_with
from eval_report.verdict.pairs import outcome_of
from eval_report.verdict.records import Finding, Outcome, Pair

LISTED_CASES = 3_000  # the most cases that get a line; up to this many, all show their answers
FULL_CASES = 300  # how many cases show their answers in a larger run

TABLE_ROWS = 100  # also the most slices that can be filtered by, and the most trials shown
SCORE_CARDS = 40


class Listing(NamedTuple):
    """The cases that are on the page."""

    pairs: list[Pair]  # the most important first
    in_full: list[Pair]  # those to show with their answers, in the order in which they get room
    statuses: dict[str, tuple[str, ...]]  # by ID, the keys of CASE_STATUSES that apply
    movers: dict[str, list[str]]  # by score, the cases that it moved furthest
    same_views: dict[str, str]  # maps a dropped status to the one that has the same cases


def score_sort_key(report: Report, name: str) -> tuple[bool, bool]:
    """Return a sort key: first scores that break a limit, then those with a known direction."""
    is_broken = any(finding.table == "scores" and finding.name == name for finding in report.broken)
    return not is_broken, not better_direction(report, name)


def furthest_moved(report: Report, limit: int = 10) -> dict[str, list[str]]:
    """Return, for each score that gets a card, the cases in which it rose or fell most."""
    movers = {}
    for name in sorted(report.scores, key=partial(score_sort_key, report))[:SCORE_CARDS]:
        changes = report.scores[name].changes
        sizes = {case_id: abs(change) for case_id, change in changes.items() if change}
        movers[name] = nlargest(limit, sizes, key=lambda case_id: sizes[case_id])
    return movers


def list_cases(report: Report, max_cases: int) -> Listing:
    """Choose up to `max_cases` cases for the page, and give each its statuses.

    Each status, unmet rule and score has a queue of cases. The queues take turns at first, so that
    in a large run a long queue cannot crowd out the others.
    """
    compared = pairs_as_compared(report)
    groups, named = group_by_outcome(compared), ids_by_status(report)
    found = {status: by_id(pairs[:max_cases]) for status, pairs in groups.items()}
    ids = {status: list(islice(members, max_cases)) for status, members in (found | named).items()}
    blamed, *changed, still_failing, still_passing = (ids[status] for status in CASE_STATUSES)
    first = first_to_blame(report, ids["regressed"])[:max_cases]
    in_order = [first, *changed, blamed, still_failing, still_passing]

    movers = furthest_moved(report)
    queues = [*in_order, *(finding.blame for finding in report.broken[:TABLE_ROWS])]
    queues += movers.values()
    most_serious = [
        finding.blame for finding in report.broken if finding.table in ("critical", "steady")
    ]
    rest = [*most_serious, ids["regressed"], *in_order]
    chosen = first_distinct(max_cases, round_robin(queues, TABLE_ROWS), *rest)
    max_in_full = max_cases if len(report.pairs) <= max_cases else FULL_CASES
    in_full = first_distinct(max_in_full, round_robin(queues, 15), *rest)

    known = dict(chain.from_iterable(members.items() for members in found.values()))
    known |= by_id(pairs_with(not_among(chosen, known), compared))
    pairs = {case_id: known[case_id] for case_id in chain(*in_order, chosen) if case_id in chosen}
    statuses = {case_id: outcome_statuses(pair.outcome) for case_id, pair in pairs.items()}
    same_views = {}
    if named["blame"].keys() == {pair.case.id for pair in groups["regressed"]}:
        named["blame"], same_views = {}, {"blame": "regressed"}
    for status, members in named.items():
        for case_id in members.keys() & statuses.keys():
            statuses[case_id] += (status,)
    return Listing(
        pairs=list(pairs.values()),
        in_full=[pairs[case_id] for case_id in in_full if case_id in pairs],
        statuses=statuses,
        movers=movers,
        same_views=same_views,
    )


STEADY_STATES = {
    "broken": Text(en="Broken", zh="重跑后仍失败"),
    "suspect": Text(en="Suspect", zh="待重跑确认"),
    "cleared": Text(en="Cleared", zh="偶发失败"),
}
TO_BLAME = Text(en="Blocking", zh="导致拦截")

# The statuses that a case can have, the most important first. Each is a filter too.
CASE_STATUSES = {
    "blame": TO_BLAME,
    "broken": STEADY_STATES["broken"],
    "suspect": STEADY_STATES["suspect"],
    "regressed": Text(en="▼ Regressed", zh="▼ 退步"),
    "always": Text(en="▼ Now always fails", zh="▼ 现在每次都失败"),
    "sometimes": Text(en="▽ Now sometimes fails", zh="▽ 现在有时失败"),
    "cleared": STEADY_STATES["cleared"],
    "flaky": Text(en="≈ Flaky", zh="≈ 不稳定"),
    "improved": Text(en="▲ Improved", zh="▲ 进步"),
    "new": Text(en="+ New", zh="+ 新用例"),
    "edited": Text(en="Edited", zh="已修改"),
    "uncompared": Text(en="Not compared", zh="未比较"),
    "error": Text(en="! Error", zh="! 出错"),
    "skipped": Text(en="– Skipped", zh="– 已跳过"),
    "failing": Text(en="✗ Still failing", zh="✗ 仍未通过"),
    "passing": Text(en="✓ Still passing", zh="✓ 保持通过"),
}


def pairs_as_compared(report: Report) -> list[Pair]:
    """Return every case with all its trials, and with the outcome that the rules saw.

    The rules leave out the baseline's errors and skips, so recovering from one is no improvement.
    A case that they compare with nothing has the outcome of a new case, with no baseline trials.
    """
    cases = report.verdict.cases
    if report.alone or cases.comparable is cases.all:
        return cases.all
    outcomes = {pair.case.id: pair.outcome for pair in cases.comparable}
    pairs = []
    for pair in cases.all:
        outcome = outcomes.get(pair.case.id)
        if outcome is None:
            outcome = outcome_of(0, 0, pair.outcome.after, len(pair.candidate), True)
        pairs.append(pair if outcome is pair.outcome else replace(pair, outcome=outcome))
    return pairs


def by_id(pairs: list[Pair]) -> dict[str, Pair]:
    return {pair.case.id: pair for pair in pairs}


def first_to_blame(report: Report, regressed_ids: list[str]) -> list[str]:
    """Return the cases that open the list, rule by rule, with critical and steady cases first.

    `regressed_ids` has the largest fall first. `min_pass_rate` blames every failure, however old,
    so its cases are not moved to the top.
    """
    ids: list[str] = []
    for finding in sorted(
        report.broken, key=lambda finding: finding.table not in ("critical", "steady")
    ):
        if finding.key == "min_pass_rate":
            continue
        if finding.table == "overall":
            blamed = set(finding.blame)
            ids += [case_id for case_id in regressed_ids if case_id in blamed]
        else:
            ids += finding.blame[:LISTED_CASES]
    return list(dict.fromkeys(ids))


@cache
def outcome_statuses(outcome: Outcome) -> tuple[str, ...]:
    """Return the statuses that follow from a case's pass counts alone."""
    if outcome.change == "new":  # `ids_by_status` says why it is not compared
        return ()
    statuses = []
    if outcome.change != "unchanged":
        statuses.append(outcome.change)
    is_flaky = 0 < outcome.before < outcome.baseline_trials
    if is_flaky:
        statuses.append("flaky")
    if outcome.change == "regressed" and outcome.candidate_trials > 1:
        if not outcome.after:
            statuses.append("always")
        elif not is_flaky:
            statuses.append("sometimes")
    if not statuses:
        statuses.append("passing" if outcome.after else "failing")
    return tuple(statuses)


def group_by_outcome(pairs: list[Pair]) -> dict[str, list[Pair]]:
    """Group the cases by the statuses of their outcomes, with the largest change first."""
    alike = defaultdict(list)
    for pair in pairs:
        alike[pair.outcome].append(pair)

    def change(outcome: Outcome) -> Fraction:
        before = Fraction(outcome.before, outcome.baseline_trials or 1)
        return abs(Fraction(outcome.after, outcome.candidate_trials) - before)

    groups: dict[str, list[Pair]] = {status: [] for status in CASE_STATUSES}
    for outcome in sorted(alike, key=change, reverse=True):
        for status in outcome_statuses(outcome):
            groups[status] += alike[outcome]
    return groups


def ids_by_status(report: Report) -> dict[str, dict[str, None]]:
    """Return the IDs, in order, for each status that does not follow from pass counts."""
    verdict, cases = report.verdict, report.suite.cases
    found = {
        "blame": [pair.case.id for pair in report.blamed],
        "new": verdict.comparison.changes.added,
        "edited": verdict.comparison.changes.edited,
        "error": [case_id for case_id in report.candidate.errored if case_id in cases],
        "skipped": [case_id for case_id in report.candidate.skipped if case_id in cases],
    }
    if not report.alone and len(verdict.cases.comparable) < len(verdict.cases.counted):
        compared = by_id(verdict.cases.comparable)
        found["uncompared"] = list(not_among(by_id(verdict.cases.counted), compared))
    found |= {state: verdict.steady_ids(state) for state in STEADY_STATES}
    return {status: dict.fromkeys(ids) for status, ids in found.items()}


def round_robin(queues: list[list[str]], depth: int) -> Iterator[str]:
    """Yield the first ID of each queue, then the second of each, and so on to this depth."""
    for rank in range(depth):
        yield from [queue[rank] for queue in queues if rank < len(queue)]


def first_distinct(limit: int, *queues: Iterable[str]) -> dict[str, None]:
    """Return the first `limit` distinct IDs, taking the queues one after another."""
    chosen: dict[str, None] = {}
    for case_id in chain(*queues):
        if len(chosen) == limit:
            break
        chosen[case_id] = None
    return chosen


def score_blame(report: Report, ids: Collection[str]) -> dict[str, list[Finding]]:
    """Return, for each of these cases, the broken limits on scores that blame it."""
    blamed = defaultdict(list)
    for finding in report.broken:
        if not finding.amounts:
            continue
        for case_id in finding.blame:
            if case_id in ids:
                blamed[case_id].append(finding)
    return dict(blamed)


def anchor_of(case_id: str) -> str:
    """Return a case's anchor. It is a hash, so it is safe and is the same in every report."""
    return f"case-{hashlib.sha256(case_id.encode(errors='surrogatepass')).hexdigest()[:12]}"


def view_id(status: str, slice_key: str) -> str:
    """Return the anchor of a view, which shows one status (or "all") in one slice (or "any").

    A view's chip links to itself, and the stylesheet hides the other cases while that chip is the
    URL's target. So a view can be sent to someone, Back undoes it, and no filter can hide a case
    when a link to that case is followed.
    """
    if slice_key == "any":
        return f"show-{status}"
    return f"show-{status}-{slice_key}"


def count_views(listing: Listing, slice_keys: dict[str, str]) -> Counter[tuple[str, str]]:
    """Count the listed cases that each view shows."""
    kinds = Counter((listing.statuses[pair.case.id], *pair.case.slices()) for pair in listing.pairs)
    views: Counter[tuple[str, str]] = Counter()
    for (statuses, *slices), count in kinds.items():
        keys = [slice_keys[str(name)] for name in slices if name in slice_keys]
        for view in product(("all", *statuses), ("any", *keys)):
            views[view] += count
    return views
