"""Tell the user how the files were read, so that a wrong guess can be seen."""

from typing import Any

from eval_report.base.lookup import not_among
from eval_report.base.sentences import AND_NEXT, Phrase, Text, Verbatim, join_phrases
from eval_report.report.figures import Report


def how_files_were_read(report: Report) -> Phrase:
    """Describe what makes a trial pass, and which field was read for each role."""
    shard, thresholds = report.candidate.shards[0], report.verdict.comparison.grading.thresholds
    conditions: list[Any] = [
        THRESHOLDS[threshold.better](name=threshold.score, pass_at=threshold.pass_at)
        for threshold in thresholds
    ]
    if "pass_when" in shard.roles:
        conditions = [
            ONE_OF_VALUES(names=list(shard.scoring.pass_fields), values=shard.roles["pass_when"])
        ]
    elif not thresholds:
        conditions = (
            [TEST_RESULT()] if shard.source.format == "junit" else list(shard.scoring.pass_fields)
        )
    roles, parts = roles_of(report), [ROLE_IS(role=PASS_CONDITION, names=conditions)]
    for role in not_among(roles, ("passed", "pass_when")):
        parts.append(ROLE_IS(role=Verbatim(role), names=roles[role]))
    return join_phrases(AND_NEXT, parts)


THRESHOLDS = {
    "higher": Text(en="{name} ≥ {pass_at}", zh="{name} ≥ {pass_at}"),
    "lower": Text(en="{name} ≤ {pass_at}", zh="{name} ≤ {pass_at}"),
}
ONE_OF_VALUES = Text(en="{names} is one of {values}", zh="{names} 为 {values} 之一")
TEST_RESULT = Text(en="no failure, error or skip", zh="没有失败、出错或跳过")
ROLE_IS = Text(en="{role}: {names}", zh="{role}：{names}")
PASS_CONDITION = Text(en="pass condition", zh="通过条件")


def roles_of(report: Report) -> dict[str, list[str]]:
    """Return the fields that have each role in the baseline, plus roles only the candidate has."""
    roles = report.baseline.shards[0].roles
    more = report.candidate.shards[0].roles
    return roles | {role: more[role] for role in not_among(more, roles)}
