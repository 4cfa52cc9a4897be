"""Write what opens under a case's line: its question, and both runs' answers."""

from itertools import chain, islice

from eval_report.base.numbers import format_number
from eval_report.base.results import Result, graded, trial_number
from eval_report.base.sentences import Text
from eval_report.base.text import one_line, shorten, visible
from eval_report.report.evidence import (
    PROMPT,
    STATES,
    answer_of,
    excerpts,
    question_of,
    representative_trials,
    reruns_of,
    side_state,
    state_of,
    wrong_only_in_rerun,
)
from eval_report.report.figures import better_direction
from eval_report.report.findings import steady_trials_of
from eval_report.report.headings import ERROR_SAID, GRADER_SAID
from eval_report.report.markup import Html, el, fragment, template
from eval_report.report.page.builder import Page, text_box
from eval_report.report.page.diff import mark_differences
from eval_report.report.page.listing import FULL_CASES, STEADY_STATES, TABLE_ROWS
from eval_report.verdict.records import Pair

LONGEST_TEXT = 20_000  # characters


def is_plainly_unchanged(page: Page, pair: Pair) -> bool:
    """Return whether a case's only status is that it is still passing or still failing."""
    return page.listing.statuses[pair.case.id] in (("passing",), ("failing",))


def case_body(page: Page, pair: Pair, limit: int, width: int) -> str:
    """Write a case's question and answers, each shortened to `limit`, or "" if it has none.

    A question that is also the ID is left out if the case's line, cut to `width`, shows it whole.
    """
    parts = steady_note(page, pair)
    for title, text in question_of(page.report, pair.case, 2):
        if title is PROMPT and text == pair.case.id == one_line(shorten(text, width)):
            continue
        parts.append(GIVEN(page.cached_el("h3", title), text_box(text_for_box(text, limit))))
    if any(map(has_evidence, pair.baseline + pair.candidate)):
        old, new = both_sides(page, pair, limit)
    elif parts:
        old = [side_title(page, page.report.sides[0], pair.baseline)]
        new = [side_title(page, page.report.sides[1], pair.candidate)]
        new.append(page.cached_el("p", NO_STORED_ANSWER, class_="dim"))
    else:
        return ""
    new += rerun_boxes(page, pair, limit)
    sides = [SIDE(fragment(*side)) for side in page.report.shown_sides(old, new)]
    return BODY(page.anchors[pair.case.id], fragment(*parts, *sides))


NO_STORED_ANSWER = Text(en="The run stored no answer.", zh="运行结果中没有保存回答。")
GIVEN = template(el("div", "{0}{1}", class_="given"))
SIDE = template(el("div", "{0}", class_="side"))

# The anchor is here, inside <details>, since a browser opens those to show a link's target.
BODY = template(el("div", "{1}", id="{0}", class_="body"))


def both_sides(page: Page, pair: Pair, limit: int) -> tuple[list[Html], list[Html]]:
    """Write the baseline's and the candidate's boxes, with the answers' differences marked.

    Marking takes most of the time, so on a page with many bodies, unchanged cases are not marked.
    """
    shown = trials_to_show(page, pair)
    old, new = map(visible, excerpts(shown, min(limit, LONGEST_TEXT)))
    answers = [old], [new]
    if len(page.listing.in_full) <= FULL_CASES or not is_plainly_unchanged(page, pair):
        answers = mark_differences(old, new)
    return (
        side_boxes(page, page.report.sides[0], pair.baseline, shown[0], answers[0], limit),
        side_boxes(page, page.report.sides[1], pair.candidate, shown[1], answers[1], limit),
    )


def text_for_box(text: str, limit: int) -> str:
    """Shorten the user's text for a box, and make its control characters visible."""
    return visible(shorten(text, min(limit, LONGEST_TEXT)))


def has_evidence(trial: Result) -> bool:
    """Return whether a trial has an output, an error, a reason or a score to show."""
    return trial["output"] is not None or any(map(trial.get, ("error", "reason", "scores")))


def steady_note(page: Page, pair: Pair) -> list[Html]:
    """Write a case's state and results under the steady rule, if it is steady and failed."""
    steady = page.report.verdict.steady
    case = steady.failed.get(pair.case.id) if steady else None
    if not case:
        return []
    says = RESULTS_WITH_RERUNS(state=STEADY_STATES[case.state], marks=steady_trials_of(case))
    return [page.el("p", says, class_="attempts")]


RESULTS_WITH_RERUNS = Text(
    en="{state}. Its results, with any reruns: {marks}", zh="{state}。各次结果（含重跑）：{marks}"
)


def trials_to_show(page: Page, pair: Pair) -> list[Result | None]:
    """Return the baseline's and the candidate's trial to show side by side.

    If a score's limit blames the case, choose the baseline's best and the candidate's worst by that
    score. A regression always shows a pass and a failure.
    """
    if pair.case.id not in page.score_blame:
        return representative_trials(pair)
    name = str(page.score_blame[pair.case.id][0].name)
    better = better_direction(page.report, name)

    def best_first(trials: list[Result], passed: bool) -> list[Result]:
        scored = [trial for trial in graded(trials) if name in (trial.get("scores") or {})]
        if pair.outcome.change == "regressed":
            scored = [trial for trial in scored if trial["passed"] == passed]
        return sorted(scored, key=lambda trial: -better * (trial["scores"] or {})[name])

    old, new = representative_trials(pair)
    before = best_first(pair.baseline, passed=True)
    after = best_first(pair.candidate, passed=False)
    return [before[0] if before else old, after[-1] if after else new]


def side_boxes(
    page: Page,
    side: Text | str,
    trials: list[Result],
    shown: Result | None,
    answer: list[str],
    limit: int,
) -> list[Html]:
    """Write a case's trials in one run.

    `shown` comes first, then one trial in each other state, such as an error. The rest are folded.
    """
    boxes = [side_title(page, side, trials)]
    if shown is None:
        return boxes
    if len(trials) == 1:
        return boxes + trial_boxes(page, shown, answer, limit)

    boxes += [trial_title(page, shown), *trial_boxes(page, shown, answer, limit)]
    seen, states, others = {answer_of(shown): trial_number(shown)}, {state_of(shown)}, []
    for trial in trials:
        if state_of(trial) not in states:
            states.add(state_of(trial))
            boxes += further_trial(page, trial, seen, limit)
        elif trial is not shown:
            others.append(trial)
    if others:
        share = max(limit // len(others), 200)
        folded = [further_trial(page, trial, seen, share) for trial in others[:TABLE_ROWS]]
        rest = page.left_out(len(others))
        boxes.append(page.fold(OTHER_TRIALS(n=len(others)), *chain(*folded), rest))
    return boxes


OTHER_TRIALS = Text(en="Other trials: {n}", zh="其余 {n} 次的结果")


def side_title(page: Page, side: Text | str, trials: list[Result]) -> Html:
    """Write the heading that names a run and says how the case did in it."""
    if not trials:
        return page.cached_el("h3", side, COLON, STATES["absent"])
    if len(trials) == 1:
        kind = "good" if trials[0]["passed"] else "bad"
        return page.cached_el("h3", side, COLON, STATES[state_of(trials[0])], class_=kind)
    kind = "good" if all(trial["passed"] for trial in trials) else "bad"
    return page.el("h3", side, COLON, side_state(trials), class_=kind)


COLON = Text(en=": ", zh="：")


def further_trial(page: Page, trial: Result, seen: dict[str, int], limit: int) -> list[Html]:
    """Write a trial after the first, and record its answer in `seen`.

    A long answer that an earlier trial also gave is replaced by a reference to that trial.
    """
    answer = answer_of(trial)
    first = seen.setdefault(answer, trial_number(trial))
    parts = [text_for_box(answer, limit)]
    if first != trial_number(trial) and len(answer) > 200:
        parts = [page.el("i", SAME_ANSWER_AS(n=first))]
    return [trial_title(page, trial), *trial_boxes(page, trial, parts, limit)]


SAME_ANSWER_AS = Text(en="The same answer as in trial {n}.", zh="回答与单次结果 #{n} 相同。")


def rerun_boxes(page: Page, pair: Pair, limit: int) -> list[Html]:
    """Write a case's reruns, if they have anything to show.

    They are folded, unless only they show that the case gives a wrong answer.
    """
    reruns = reruns_of(page.report, pair)
    if not any(map(has_evidence, reruns)):
        return []
    boxes, share = [], max(limit // len(reruns), 200)
    for position, trial in enumerate(reruns[:TABLE_ROWS], 1):
        boxes.append(page.el("h4", RERUN(n=position), COLON, STATES[state_of(trial)]))
        boxes += trial_boxes(page, trial, [text_for_box(answer_of(trial), share)], share)
    boxes.append(fragment(page.left_out(len(reruns))))
    if wrong_only_in_rerun(page.report, pair):
        return boxes
    return [page.fold(RERUNS(n=len(reruns)), *boxes)]


RERUN = Text(en="Rerun {n}", zh="第 {n} 次重跑")
RERUNS = Text(en="Reruns: {n}", zh="{n} 次重跑的结果")


def trial_title(page: Page, trial: Result) -> Html:
    return page.cached_el("h4", TRIAL, str(trial_number(trial)), COLON, STATES[state_of(trial)])


TRIAL = Text(en="Trial ", zh="单次结果 #")


def trial_boxes(page: Page, trial: Result, answer: list[str], limit: int) -> list[Html]:
    """Write a trial's answer, its error, the grader's reason and its scores."""
    boxes = []
    if any(answer):
        boxes.append(text_box(*answer))
    elif trial["output"] is not None or not has_evidence(trial):
        boxes.append(page.cached_el("p", NO_OUTPUT, class_="dim"))
    for title, text in ((ERROR_SAID, trial.get("error")), (GRADER_SAID, trial.get("reason"))):
        if text:
            words = text_for_box(text, limit)
            boxes.append(el("div", page.cached_el("b", title, COLON), words, class_="text remark"))
    scores = trial.get("scores")
    if scores:
        items = [
            el(
                "li",
                page.cached_el("code", one_line(shorten(name, 60))),
                f" {format_number(value)}",
            )
            for name, value in islice(scores.items(), TABLE_ROWS)
        ]
        boxes.append(el("ul", *items, class_="values"))
    return boxes


NO_OUTPUT = Text(en="(no answer)", zh="（没有回答）")
