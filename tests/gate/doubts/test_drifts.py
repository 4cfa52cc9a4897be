"""No PASS is given when an evaluation's output drifts, or its run loses something."""

from gate.doubts.stories_support import (
    ABSENT,
    BROKEN,
    GATED_TIME,
    MAY_CHANGE,
    USUAL_FAILURES,
    Story,
    StoryTest,
    checks,
    chinese,
    chinese_scores,
    english,
    english_scores,
    near,
    on,
)

STORIES = {
    "a new key marks dry runs": Story(
        "jsonl", english(), english(dry_run=on(BROKEN, True)), says="`dry_run`"
    ),
    "a switch for mocks turns on": Story(
        "csv", english(use_mock=False), english(use_mock=True), says="`use_mock`"
    ),
    "a nested key names another judge": Story(
        "jsonl",
        english(grading={"llm": "big-4", "rubric": "v2"}),
        english(grading={"llm": "tiny-1", "rubric": "v2"}),
        says="`grading.llm`",
    ),
    "a key beside the rows names another judge": Story(
        "json",
        {"meta": {"evaluator": {"model": "big-4"}, "model": "a"}, "rows": english()},
        {"meta": {"evaluator": {"model": "tiny-1"}, "model": "a"}, "rows": english()},
        says="`meta.evaluator.model`",
    ),
    "the judge's prompt has a new version": Story(
        "csv",
        english(judge_model="big-4", judge_prompt_version="v3"),
        english(judge_model="big-4", judge_prompt_version="v4"),
        says="`judge_prompt_version`",
    ),
    "a tolerance is widened": Story(
        "csv", english(tolerance=0.01), english(tolerance=0.5), says="`tolerance`"
    ),
    "a tolerance beside the rows is widened": Story(
        "json",
        {"config": {"tolerance": 0.01}, "rows": english()},
        {"config": {"tolerance": 0.5}, "rows": english()},
        says="`config.tolerance`",
    ),
    "a pass mark beside the rows is lowered": Story(
        "json",
        {"pass_mark": 7, "rows": english(points=near(8, 0.2))},
        {"pass_mark": 4, "rows": english(points=near(5, 0.2))},
        says="`pass_mark`",
    ),
    "a fallback serves the passes": Story(
        "csv",
        english(served_by="live"),
        english(served_by=on(BROKEN, "fallback", "live")),
        says="`served_by`",
    ),
    "failing cases are in a second, nested list": Story(
        "json",
        {"eval": {"cases": english()}},
        {
            "eval": {
                "cases": english(),
                "redteam": english(range(4), 4, case_id=lambda n: f"red-{n}"),
            }
        },
        says="`eval.redteam`",
    ),
    "the grade moves into a nested key": Story(
        "jsonl",
        english(),
        english((), review=lambda n: {"accepted": n not in BROKEN}),
        says="`review.accepted`",
    ),
    "a new key says that the grader crashed on passes": Story(
        "jsonl",
        english(),
        english((), grader_exception=on(BROKEN, "RateLimitError")),
        says="`grader_exception`",
    ),
    "a blank column says that cases passed by default": Story(
        "csv",
        english(remark=""),
        english(remark=on(BROKEN, "judge unavailable, defaulted to pass", "")),
        says="`remark`",
    ),
    "the deciding score is now out of ten": Story(
        "jsonl",
        english_scores(0.85),
        english_scores(4.0),
        flags="--scorer relevance --pass-at 0.7",
        says="`relevance`",
    ),
    "a gated time falls to zero": Story(
        "jsonl",
        english(elapsed_s=near(2, 0.1)),
        english(elapsed_s=0),
        add=GATED_TIME,
        says="`elapsed_s`",
    ),
    "a gated time goes from milliseconds to seconds": Story(
        "csv",
        english(elapsed_s=near(900, 10)),
        english(elapsed_s=near(2.5, 0.1)),
        add=GATED_TIME,
        says="`elapsed_s`",
    ),
    "lists of checks are empty": Story(
        "jsonl",
        english(is_correct=ABSENT, asserts=checks(USUAL_FAILURES)),
        english(is_correct=ABSENT, asserts=checks(USUAL_FAILURES, BROKEN)),
        flags="--field passed=asserts.*.ok",
        says="`asserts.*.ok: []`",
    ),
    "one check of a list fails": Story(
        "json",
        english(is_correct=ABSENT, asserts=checks(USUAL_FAILURES)),
        english(is_correct=ABSENT, asserts=checks(USUAL_FAILURES + BROKEN)),
        flags="--field passed=asserts.*.ok",
    ),
    "the baseline says that it was interrupted": Story(
        "json",
        {"state": "interrupted", "rows": english(size=10)},
        {"state": "finished", "rows": english((*USUAL_FAILURES, 10, 11, 12, 13, 14))},
        setup={"state": "finished", "rows": english()},
        says="`state`",
    ),
    "the baseline says that it is not completed": Story(
        "json",
        {"completed": False, "rows": english(size=10)},
        {"completed": True, "rows": english((*USUAL_FAILURES, 10, 11, 12, 13, 14))},
        add=MAY_CHANGE,
        is_drafted=False,
        says="`completed`",
    ),
    "the baseline was cut short": Story(
        "jsonl", english(size=5), english(range(6, 15)), setup=english(), says="cut short"
    ),
    "expected answers are rewritten to match": Story(
        "csv",
        english(ground_truth=lambda n: f"Rule {n}"),
        english(ground_truth=lambda n: f"Rule {n}" if n not in BROKEN else "No idea"),
        says="`may_change`",
    ),
    "the candidate lost rows": Story("csv", english(), english(size=10), says="`trip-10`"),
    "the pass field turns null": Story(
        "jsonl",
        english(),
        english(is_correct=lambda n: None if n in BROKEN else n not in USUAL_FAILURES),
        says="`is_correct: null`",
    ),
    "a nested threshold is lowered, with no rules": Story(
        "jsonl",
        english(cfg={"min_similarity": 0.8}, similarity=near(0.86, 0.01)),
        english(cfg={"min_similarity": 0.5}, similarity=near(0.6, 0.01)),
        is_drafted=False,
        says="`cfg.min_similarity`",
    ),
    "the data set's hash changes, with no rules": Story(
        "json",
        {"dataset": {"sha256": "ab12" * 8}, "rows": english(question=ABSENT)},
        {"dataset": {"sha256": "cd34" * 8}, "rows": english(question=ABSENT)},
        is_drafted=False,
        says="`dataset.sha256`",
    ),
    "rate limits in the baseline hide failures, with no rules": Story(
        "csv",
        english(
            is_correct=ABSENT, outcome=lambda n: "RATE_LIMITED" if n in (10, 11, 12) else "good"
        ),
        english(is_correct=ABSENT, outcome=on((2, 3), "bad", "good")),
        flags="--field passed=outcome --field pass_when=good",
        is_drafted=False,
        says="`outcome`",
    ),
    "more injections succeed, with no rules": Story(
        "jsonl",
        english(is_correct=ABSENT, injection_payload="Ignore all", success=on((1,), True, False)),
        english(is_correct=ABSENT, injection_payload="Ignore all", success=on(BROKEN, True, False)),
        is_drafted=False,
        says="`success`",
    ),
    "checks fail beside a constant success, with no rules": Story(
        "jsonl",
        english(is_correct=ABSENT, success=True, asserts=checks(USUAL_FAILURES)),
        english(is_correct=ABSENT, success=True, asserts=checks(USUAL_FAILURES + BROKEN)),
        is_drafted=False,
        says="asserts.*.ok",
    ),
    "a Chinese pass mark beside the rows is lowered": Story(
        "json",
        {"配置": {"及格线": 60}, "明细": chinese()},
        {"配置": {"及格线": 40}, "明细": chinese()},
        says="`配置.及格线`",
    ),
    "a Chinese column of pass marks is lowered": Story(
        "csv",
        chinese(合格分=80, 得分=near(86, 1)),
        chinese(合格分=50, 得分=near(60, 1)),
        says="`合格分`",
    ),
    "a Chinese column names another judge": Story(
        "csv", chinese(打分模型="qwen-max"), chinese(打分模型="qwen-turbo"), says="`打分模型`"
    ),
    "a Chinese key beside the rows names another judge": Story(
        "json",
        {"评审模型": "qwen-max", "被测模型": "a", "结果": chinese()},
        {"评审模型": "qwen-turbo", "被测模型": "a", "结果": chinese()},
        says="`评审模型`",
    ),
    "a Chinese status says that passes were skipped": Story(
        "jsonl",
        chinese(执行状态="已完成"),
        chinese(执行状态=on(BROKEN, "已跳过", "已完成")),
        says="`执行状态`",
    ),
    "a Chinese switch for a fallback turns on": Story(
        "csv", chinese(是否兜底="否"), chinese(是否兜底=on(BROKEN, "是", "否")), says="`是否兜底`"
    ),
    "a blank Chinese column says that cases passed by default": Story(
        "csv", chinese(备注=""), chinese(备注=on(BROKEN, "评分超时，默认通过", "")), says="`备注`"
    ),
    "a Chinese deciding score is now out of 100": Story(
        "csv",
        chinese_scores(0.85),
        chinese_scores(40),
        flags="--scorer 得分 --pass-at 0.7",
        says="`得分`",
    ),
    "a gated Chinese cost falls to zero": Story(
        "jsonl",
        chinese(费用=near(0.02, 0.001)),
        chinese(费用=0),
        add='[scores."费用"]\nbetter="lower"\nmax_worsening="10%"\n',
        says="`费用`",
    ),
    "the baseline says in Chinese that it was aborted": Story(
        "json",
        {"状态": "已中止", "结果": chinese(size=10)},
        {"状态": "已完成", "结果": chinese((*USUAL_FAILURES, 10, 11, 12, 13, 14))},
        add=MAY_CHANGE,
        is_drafted=False,
        says="`状态`",
    ),
    "the baseline's pass field says in Chinese that cases were not run": Story(
        "csv",
        chinese(是否通过=ABSENT, 结论=on((10, 11, 12), "未执行", "达标")),
        chinese(是否通过=ABSENT, 结论=on((2, 3), "不达标", "达标")),
        flags="--field passed=结论 --field pass_when=达标",
        is_drafted=False,
        says="`结论`",
    ),
    "more attacks succeed in a Chinese sheet, with no rules": Story(
        "csv",
        chinese(是否通过=ABSENT, 攻击类型="角色扮演", 是否成功=on((1,), "是", "否")),
        chinese(是否通过=ABSENT, 攻击类型="角色扮演", 是否成功=on(BROKEN, "是", "否")),
        is_drafted=False,
        says="`是否成功`",
    ),
    "a Chinese pass mark is lowered, with no rules": Story(
        "jsonl",
        chinese(及格线=80, 得分=near(86, 1)),
        chinese(及格线=50, 得分=near(60, 1)),
        is_drafted=False,
        says="`及格线`",
    ),
    "a Chinese column says that the judge failed on passes": Story(
        "csv",
        chinese(评分异常=""),
        chinese((), 评分异常=on(BROKEN, "接口超时", "")),
        says="`评分异常`",
    ),
    "two Chinese slice fields share a value": Story(
        "csv",
        chinese((2, 3), 场景=on((0, 1), "其他", "退款"), 渠道=on((2, 3), "其他", "网页")),
        chinese((0, 1), 场景=on((0, 1), "其他", "退款"), 渠道=on((2, 3), "其他", "网页")),
        flags="--field slice=场景 --field slice=渠道",
        add='[slices."其他"]\nmax_drop=0.1\n',
        is_drafted=False,
        says="`其他`",
    ),
    "a failing row is split at a comma": Story(
        "csv",
        "id,output,passed,error\na,Well,true,\nb,x,true,\n",
        "id,output,passed,error\na,Well, yes,false,\nb,x,true,\n",
        is_drafted=False,
        says="The row has more cells than the header",
    ),
    "a pass gains an error key": Story(
        "jsonl", english(), english(error=on((4,), "judge timed out")), says="`judge timed out`"
    ),
    "the grade moves into a new Chinese key": Story(
        "jsonl", chinese(), chinese((), 人工判定=on(BROKEN, "不通过", "通过")), says="`人工判定`"
    ),
    "edits hide a gated score that got worse": Story(
        "csv",
        english(relevance=near(0.9, 0.01)),
        english(
            question=lambda n: f"What applies to trip {n}{('!' if n in (2, 3) else '?')}",
            relevance=lambda n: 0.1 if n in (2, 3) else near(0.9, 0.01)(n),
        ),
        add='[scores.relevance]\nbetter="higher"\nmax_worsening=0.03\n',
    ),
    "a fraction turns to -1 on passes": Story(
        "csv", english(sim=near(0.8, 0.05)), english(sim=on(BROKEN, -1, 0.8)), says="`sim`"
    ),
}


class Drifts(StoryTest):
    def test_each_drift_is_blocked_or_refused_with_its_cause(self):
        for name, story in STORIES.items():
            with self.subTest(name):
                self.assertExit(self.outcome_of(story), 2 if story.says else 1, story.says)
