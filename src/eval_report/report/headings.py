"""The headings that the page and report.md share."""

from eval_report.base.sentences import Text

VERDICT_WORDS = {
    "PASS": Text(en="PASS", zh="PASS 通过"),
    "BLOCKED": Text(en="BLOCKED", zh="BLOCKED 已拦截"),
}
DETAILS = Text(en="Details", zh="详情")
LIMIT = Text(en="Limit", zh="限制")
OBSERVED = Text(en="Observed", zh="实际")
ERROR_SAID = Text(en="Message", zh="错误信息")
GRADER_SAID = Text(en="Grader", zh="评分理由")
SLICE = Text(en="Slice", zh="切片")
CASES = Text(en="Cases", zh="用例")
INTERVAL_OF_CHANGE = Text(en="Change (95% interval)", zh="变化（95% 置信区间）")
RULE_HEADS = [Text(en="Result", zh="结果"), Text(en="Rule", zh="规则"), LIMIT, OBSERVED]
