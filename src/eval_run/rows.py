"""A trial's row in the run file: building it, and reading it back for `--resume`."""

from typing import Any

from eval_report.base.sentences import say
from eval_run.calls.records import CALL_METRICS, Answer
from eval_run.config.records import Config
from eval_run.grading.grade import Grade
from eval_run.grading.refusals import ANSWER_IS_A_REFUSAL, has_refusal_marker
from eval_run.stored import has_readable_grade
from eval_run.trials import Trial, TrialKey

Row = dict[str, Any]


def error_row(trial: Trial, error: str) -> Row:
    """Build the row of a trial for which the target gave no answer."""
    return identifying_fields(trial) | {"passed": False, "output": None, "error": error}


def answered_row(
    trial: Trial, answer: Answer, grade: Grade, refusal_markers: list[str], lang: str
) -> Row:
    """Build the row of a trial that has an answer, whether or not it could be graded."""
    has_marker = has_refusal_marker(answer.text, trial.case.expected, refusal_markers)
    refused = has_marker or (answer.flagged and not grade.passed)
    failed_by_refusing = refused and not grade.passed
    scores = grade.scores | {"refused": int(refused), "length": len(answer.text)} | answer.metrics
    if failed_by_refusing and "set_f1" in scores:
        scores["set_f1"] = 0

    reasons = []
    if failed_by_refusing:
        reasons.append(say(ANSWER_IS_A_REFUSAL, lang))
    elif grade.failure:
        reasons.append(say(grade.failure, lang))
    if grade.comment:
        reasons.append(grade.comment)

    row = identifying_fields(trial)
    row |= {"passed": grade.passed, "output": answer.text, "scores": scores}
    if grade.error:
        row["error"] = grade.error
    if reasons:
        row["reason"] = "\n".join(reasons)
    return row


def identifying_fields(trial: Trial) -> Row:
    fields: Row = {"id": trial.case.id}
    if trial.number is not None:
        fields["trial"] = trial.number
    fields["fingerprint"] = trial.fingerprint
    return fields


def row_key(row: Row) -> TrialKey:
    return row["id"], row.get("trial", 0)


def saved_answer(row: Row) -> Answer | None:
    """Return the target's answer in a row, or None if that call failed or was never made."""
    if row.get("output") is None:
        return None
    scores = row["scores"]
    metrics = {name: scores[name] for name in CALL_METRICS if name in scores}
    return Answer(text=row["output"], flagged=bool(scores["refused"]), metrics=metrics)


def is_finished(row: Row, trial: Trial, config: Config) -> bool:
    """Return whether the row has an answer, and all the grading that the config asks for."""
    if saved_answer(row) is None or "error" in row:
        return False
    if trial.check == "judge":
        return has_readable_grade(row["scores"])
    return config.judge is None or "judge_score" in row["scores"]
