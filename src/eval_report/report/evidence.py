"""Choose the trials, answers and scores that best show what the rules saw."""

import re

from eval_report.base.lookup import peek
from eval_report.base.results import Case, Result
from eval_report.base.sentences import Phrase, Text
from eval_report.base.text import as_text, where_they_differ
from eval_report.report.figures import Report, score_movements
from eval_report.report.intervals import change_interval
from eval_report.verdict.records import Pair


def state_of(trial: Result) -> str:
    """Return passed, failed, error or skipped."""
    if trial["passed"]:
        return "passed"
    if trial.get("error"):
        return "error"
    return "skipped" if trial.get("skipped") else "failed"


def side_state(trials: list[Result]) -> Phrase:
    """Describe how a case did in one run: its one trial's state, or how many trials passed."""
    if len(trials) <= 1:
        return STATES[state_of(trials[0]) if trials else "absent"]()
    states = [state_of(trial) for trial in trials]
    says = TRIALS_PASSED(k=states.count("passed"), n=len(trials))
    for state, text in (("error", WITH_ERRORED_TRIALS), ("skipped", WITH_SKIPPED_TRIALS)):
        if state in states:
            says = text(says=says, n=states.count(state))
    return says


TRIALS_PASSED = Text(en="{k}/{n} passed", zh="共运行 {n} 次，通过 {k} 次")
WITH_ERRORED_TRIALS = Text(en="{says}, {n} errored", zh="{says}，出错 {n} 次")
WITH_SKIPPED_TRIALS = Text(en="{says}, {n} skipped", zh="{says}，跳过 {n} 次")
STATES = {
    "passed": Text(en="✓ passed", zh="✓ 通过"),
    "failed": Text(en="✗ failed", zh="✗ 未通过"),
    "error": Text(en="! error", zh="! 出错"),
    "skipped": Text(en="– skipped", zh="– 已跳过"),
    "absent": Text(en="not run", zh="未运行"),
}


def representative_trials(pair: Pair) -> list[Result | None]:
    """Return the baseline's and the candidate's trial that best show the change.

    For an improvement, prefer a failure and then a pass. Otherwise prefer a pass and a failure.
    A wrong answer always comes before an error, so that an error cannot hide a real fault.
    """
    pass_first = ("passed", "failed", "error", "skipped")
    failure_first = ("failed", "error", "skipped", "passed")

    def first(trials: list[Result], order: tuple[str, ...]) -> Result | None:
        return min(trials, key=lambda trial: order.index(state_of(trial)), default=None)

    if pair.outcome.change == "improved":
        return [first(pair.baseline, failure_first), first(pair.candidate, pass_first)]
    return [first(pair.baseline, pass_first), first(pair.candidate, failure_first)]


def wrong_answers(trials: list[Result]) -> list[Result]:
    """Return the trials that were graded and failed."""
    return [trial for trial in trials if state_of(trial) == "failed"]


def reruns_of(report: Report, pair: Pair) -> list[Result]:
    """Return the reruns that the steady rule counted for a case."""
    steady = report.verdict.steady
    if not steady or pair.case.id not in steady.failed:
        return []
    return steady.failed[pair.case.id].trials[len(pair.candidate) :]


def wrong_only_in_rerun(report: Report, pair: Pair) -> Result | None:
    """Return a case's first wrong answer in a rerun, if the candidate itself gave none."""
    in_reruns = wrong_answers(reruns_of(report, pair))
    return in_reruns[0] if in_reruns and not wrong_answers(pair.candidate) else None


def narrowed_scores(report: Report) -> set[str]:
    """Return the scores whose limits leave out waived cases or the baseline's errors."""
    verdict = report.verdict
    if verdict.cases.paired is verdict.cases.counted:
        return set()
    return {str(finding.name) for finding in verdict.findings if finding.table == "scores"}


def with_scores_as_judged(report: Report) -> Report:
    """Return the report with each score that has a limit measured on the cases that it compares.

    A reader then meets the same means in the verdict's reason and in the table of scores.
    """
    names = narrowed_scores(report) & report.scores.keys()
    if not names:
        return report
    movements = score_movements(report.verdict.cases.paired, report.verdict.comparison)
    judged = {name: moved for name, moved in movements.items() if name in names}
    intervals = {name: change_interval(moved) for name, moved in judged.items()}
    return report._replace(scores=report.scores | judged, intervals=report.intervals | intervals)


def question_of(report: Report, case: Case, indent: int | None = None) -> list[tuple[Text, str]]:
    """Return a case's prompt and expected answer with their titles.

    promptfoo's {{vars}} are filled in, in the expected answer.
    """
    expected, row = case.expected, report.candidate.rows.get(case.id)
    if report.candidate.shards[0].source.format == "promptfoo" and row and type(expected) is str:
        variables = row.input

        def filled(placeholder: re.Match[str]) -> str:
            return as_text(peek(variables, placeholder[1], placeholder[0]))

        expected = re.sub(r"\{\{\s*([\w.]+)\s*\}\}", filled, expected)
    given = (PROMPT, case.prompt), (EXPECTED, expected)
    return [(title, as_text(value, indent)) for title, value in given if value is not None]


PROMPT = Text(en="Input", zh="输入")
EXPECTED = Text(en="Expected answer", zh="期望答案")


def answer_of(trial: Result | None) -> str:
    """Return a trial's output as text, which is empty if there is no trial or no output."""
    if not trial or trial["output"] is None:
        return ""
    return as_text(trial["output"], 2)


def excerpts(trials: list[Result | None], limit: int) -> list[str]:
    """Return two trials' answers, shortened to `limit` around the place where they differ."""
    return where_they_differ(answer_of(trials[0]), answer_of(trials[1]), limit)
