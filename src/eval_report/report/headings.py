"""Define the headings and short texts that several outputs share."""

from eval_report.base.sentences import Text

VERDICT_WORDS = {
    "PASS": Text(en="PASS", zh="PASS 通过"),
    "BLOCKED": Text(en="BLOCKED", zh="BLOCKED 已拦截"),
}
DETAILS = Text(en="Details", zh="详情")
LIMIT = Text(en="Limit", zh="要求")
OBSERVED = Text(en="Observed", zh="实际值")
ERROR_SAID = Text(en="Error", zh="错误信息")
GRADER_SAID = Text(en="Grader's reason", zh="评分理由")
SLICE = Text(en="Slice", zh="分类")
CASES = Text(en="Cases", zh="用例")
INTERVAL_OF_CHANGE = Text(en="95% interval for the change", zh="变化量的 95% 置信区间")
RULE_HEADS = [Text(en="Result", zh="结果"), Text(en="Rule", zh="规则"), LIMIT, OBSERVED]
PASSED = Text(en="Passed", zh="通过")
WAIVED = Text(en="Waived", zh="已豁免")
MORE_ARE_IN_JSON = Text(en="See `report.json` for {n} more.", zh="另有 {n} 项，见 `report.json`。")
SECTIONS = {
    "setup": Text(en="What changed between the runs", zh="两次运行的配置差异"),
    "scores": Text(en="Scores", zh="分数"),
    "slices": Text(en="Slices", zh="分类"),
    "noise": Text(en="Real change or noise?", zh="是真实变化还是随机波动？"),
}
