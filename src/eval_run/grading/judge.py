"""What the judge is asked, and how its reply becomes a grade. Its rubric is in stored.py."""

import json
from dataclasses import replace

from eval_report.base.results import Case
from eval_report.base.sentences import Text, say
from eval_run.calls.records import Question
from eval_run.config.records import Command, Target
from eval_run.grading.grade import Grade
from eval_run.grading.judge_replies import read_reply
from eval_run.stored import full_rubric


def judge_question(judge: Target, case: Case, output: str) -> Question:
    """Build the judge's question. It reveals no run's name, model or system prompt."""
    data = {"question": case.prompt, "reference": case.expected, "answer": output}
    prompt = json.dumps(data, ensure_ascii=False, indent=1)
    rubric = full_rubric(judge)
    if isinstance(judge.source, Command):  # a command is sent no system prompt
        prompt = f"{rubric}\n\n{prompt}"
    return Question(id=case.id, system=rubric, prompt=prompt)


def grade_from_reply(reply: str, answer: str, pass_score: int, lang: str) -> Grade:
    """Turn the judge's reply into a grade. An unreadable reply is an error, and is kept whole."""
    score, reason = read_reply(reply, answer)
    if score is None:
        return Grade(
            passed=False,
            scores={"judge_score": 0, "judge_parse_failed": 1},
            comment=f"{say(GRADE_IS_UNREADABLE, lang)} {reply}",
            error=say(NO_SINGLE_SCORE(reply=reply), lang),
        )
    return Grade(
        passed=score >= pass_score,
        scores={"judge_score": score, "judge_parse_failed": 0},
        comment=f"{say(JUDGE_SCORED(score=score), lang)} {reason}",
    )


GRADE_IS_UNREADABLE = Text(en="The judge's grade is unreadable:", zh="无法解析评委模型的评分：")
NO_SINGLE_SCORE = Text(
    en="The judge gave no single score from 1 to 4: {reply}",
    zh="评委模型没有给出唯一的 1 到 4 分：{reply}",
)
JUDGE_SCORED = Text(en="Judge ({score}/4):", zh="评委模型（{score}/4）：")


def with_judge_scores(grade: Grade, judged: Grade) -> Grade:
    """Add the judge's scores and comment to a check's grade, whose pass or fail does not change."""
    comments = [grade.comment, judged.comment or judged.error]
    comment = "\n".join(text for text in comments if text)
    return replace(grade, scores=grade.scores | judged.scores, comment=comment)
