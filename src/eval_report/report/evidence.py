"""Choose the trials and answers that best show what happened to a case."""

import re

from eval_report.base.lookup import peek
from eval_report.base.results import Case, Result
from eval_report.base.sentences import Phrase, Text
from eval_report.base.text import as_text, where_they_differ
from eval_report.report.figures import Report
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
    if len(trials) > 1:
        return TRIALS_PASSED(k=sum(trial["passed"] for trial in trials), n=len(trials))
    return STATES[state_of(trials[0]) if trials else "absent"]()


TRIALS_PASSED = Text(en="{k}/{n} passed", zh="通过 {k}/{n}")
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
    """

    def first(trials: list[Result], passed: bool) -> Result | None:
        wanted = [trial for trial in trials if trial["passed"] == passed]
        if wanted:
            return wanted[0]
        return trials[0] if trials else None

    rose = pair.outcome.change == "improved"
    return [first(pair.baseline, passed=not rose), first(pair.candidate, passed=rose)]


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


PROMPT = Text(en="Prompt", zh="输入")
EXPECTED = Text(en="Expected", zh="期望答案")


def answer_of(trial: Result | None) -> str:
    """Return a trial's output as text, which is empty if there is no trial or no output."""
    if not trial or trial["output"] is None:
        return ""
    return as_text(trial["output"], 2)


def excerpts(trials: list[Result | None], limit: int) -> list[str]:
    """Return two trials' answers, shortened to `limit` around the place where they differ."""
    return where_they_differ(answer_of(trials[0]), answer_of(trials[1]), limit)
