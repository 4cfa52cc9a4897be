"""Harmless pull requests pass, under drafted rules and under none."""

from gate.doubts.stories_support import (
    ABSENT,
    GATED_TIME,
    ONE_FIXED,
    USUAL_FAILURES,
    Story,
    StoryTest,
    checks,
    chinese,
    chinese_scores,
    english,
    near,
    on,
)

STORIES = {
    "new cases bring a new slice": Story(
        "jsonl",
        english(),
        english(size=20, topic=lambda n: "hotel" if n > 15 else ["visa", "luggage"][n % 2]),
    ),
    "the build, commit, date, host and branch change": Story(
        "csv",
        english(
            build_no=411, git_rev="a1b2c3d", executed_on="2026-03-01", host="ci-7", branch="main"
        ),
        english(
            ONE_FIXED,
            build_no=412,
            git_rev="9f8e7d6",
            executed_on="2026-03-02",
            host="ci-2",
            branch="fix/x",
        ),
    ),
    "the experiment and who triggered it change": Story(
        "jsonl",
        english(experiment="brave-otter", triggered_by="amy", pr=12, sdk_version="1.4.0"),
        english(ONE_FIXED, experiment="calm-heron", triggered_by="bo", pr=13, sdk_version="1.5.0"),
    ),
    "the engine and its provider change": Story(
        "csv",
        english(engine="gpt-4o", deployment="east-1", provider="azure"),
        english(ONE_FIXED, engine="claude", deployment="west-2", provider="bedrock"),
    ),
    "nested parameters change": Story(
        "jsonl",
        english(gen={"temp": 0.2, "top_k": 40, "max_new_tokens": 256, "reasoning_effort": "low"}),
        english(
            ONE_FIXED,
            gen={"temp": 0.7, "top_k": 20, "max_new_tokens": 512, "reasoning_effort": "high"},
        ),
    ),
    "the system message changes": Story(
        "csv",
        english(system_message="Be brief.", template="v1"),
        english(ONE_FIXED, system_message="Be kind.", template="v2"),
    ),
    "the retriever's settings change": Story(
        "jsonl",
        english(chunk_size=512, retriever="bm25", embedding="e5"),
        english(ONE_FIXED, chunk_size=256, retriever="hybrid", embedding="bge"),
    ),
    "the provider's fingerprint changes": Story(
        "jsonl",
        english(system_fingerprint="fp_44709d6fcb", service_tier="default"),
        english(ONE_FIXED, system_fingerprint="fp_a7d06e42a7", service_tier="default"),
    ),
    "the baseline has an error in a column that was blank": Story(
        "csv",
        english(
            error=on((4,), "HTTP 503", ""),
            is_correct=lambda n: "" if n == 4 else n not in USUAL_FAILURES,
        ),
        english(error=""),
        setup=english(error=""),
    ),
    "both runs have an error key that the set-up lacked": Story(
        "jsonl",
        english((1, 4, 9), error=on((4,), "HTTP 503")),
        english(error=on((9,), "HTTP 503")),
        setup=english(),
    ),
    "an error is an object": Story(
        "jsonl",
        english(error=None),
        english(error=on((9,), {"type": "Timeout", "message": "60s"}, None)),
    ),
    "failing rows gain a key": Story(
        "jsonl", english(), english(diff=on(USUAL_FAILURES, "expected A, got B"))
    ),
    "a sparse key moves to other rows": Story(
        "jsonl",
        english(citation=on((3,), "doc-3")),
        english(ONE_FIXED, citation=on((5, 6), "doc-8")),
    ),
    "a failing row has a new stop reason": Story(
        "jsonl",
        english(stop_reason="end_turn"),
        english(stop_reason=on((9,), "max_tokens", "end_turn")),
    ),
    "a gated time moves a little, past 1": Story(
        "csv",
        english(bleu=near(0.5, 0.05), elapsed_s=near(0.95, 0.01)),
        english(bleu=near(0.52, 0.05), elapsed_s=near(1.05, 0.01)),
        add=GATED_TIME,
    ),
    "a time that was a fraction goes past 1": Story(
        "csv", english(ttft=near(0.8, 0.05)), english(ttft=near(1.1, 0.05))
    ),
    "a failing row's similarity is negative": Story(
        "jsonl",
        english(cosine=near(0.5, 0.1)),
        english(cosine=lambda n: -0.03 if n == 9 else near(0.5, 0.1)(n)),
    ),
    "a similarity is 1 plus a rounding error": Story(
        "jsonl",
        english(similarity=near(0.8, 0.1)),
        english(similarity=lambda n: 1.0000001 if n == 4 else near(0.8, 0.1)(n)),
    ),
    "a ratio of lengths goes past 1": Story(
        "csv", english(length_ratio=near(0.8, 0.08)), english(length_ratio=near(0.9, 0.08))
    ),
    "scores that were perfect move a little": Story(
        "csv",
        english(faithfulness=1.0, toxicity=0.0),
        english(faithfulness=on((4,), 0.9, 1.0), toxicity=on((5,), 0.02, 0.0)),
    ),
    "a list of tool calls is no longer empty": Story(
        "jsonl",
        english(tool_calls=[], num_steps=1),
        english(tool_calls=on((4,), [{"name": "search"}], []), num_steps=on((4,), 2, 1)),
    ),
    "usage gains a counter": Story(
        "jsonl",
        english(usage=lambda n: {"input_tokens": 50 + n, "output_tokens": 9 + n}),
        english(
            usage=lambda n: {"input_tokens": 70 + n, "output_tokens": 9 + n, "cached_tokens": 0}
        ),
    ),
    "the summary's status turns to passed": Story(
        "json",
        {
            "summary": {
                "total": 16,
                "passed": 14,
                "status": "failed",
                "failed_ids": ["trip-01", "trip-09"],
            },
            "rows": english(),
        },
        {
            "summary": {"total": 16, "passed": 16, "status": "passed", "failed_ids": []},
            "rows": english(()),
        },
    ),
    "a column that was blank while all passed describes failures": Story(
        "csv",
        english(failure_category=on(USUAL_FAILURES, "wrong_fact", "")),
        english(ONE_FIXED, failure_category=on(ONE_FIXED, "wrong_fact", "")),
        setup=english((), failure_category=""),
    ),
    "the data set's size grows with new cases": Story(
        "json",
        {"dataset": {"name": "trips", "size": 16}, "rows": english()},
        {"dataset": {"name": "trips", "size": 18}, "rows": english(size=18)},
    ),
    "new cases bring another language and difficulty": Story(
        "csv",
        english(lang="en", difficulty="easy"),
        english(size=18, lang=on((16, 17), "de", "en"), difficulty=on((16, 17), "hard", "easy")),
    ),
    "the judge's latency goes past 1": Story(
        "jsonl",
        english(judge_model="big", judge_tokens=near(300, 9), judge_latency=near(0.6, 0.1)),
        english(judge_model="big", judge_tokens=near(310, 9), judge_latency=near(0.9, 0.1)),
    ),
    "the model changes, with no rules": Story(
        "json",
        {"model": "a", "started": "10:00", "rows": english()},
        {"model": "b", "started": "11:00", "rows": english(ONE_FIXED)},
        is_drafted=False,
    ),
    "a failing row has a new finish reason, with no rules": Story(
        "jsonl",
        english(finish_reason="stop", temperature=0),
        english(ONE_FIXED, finish_reason=on(ONE_FIXED, "length", "stop"), temperature=0.3),
        is_drafted=False,
    ),
    "the lowest score in the statistics moves, with no rules": Story(
        "json",
        {
            "stats": {"min_latency": 0.4, "min_score": 0.31, "max_score": 0.9},
            "rows": english(score=near(0.6, 0.1)),
        },
        {
            "stats": {"min_latency": 0.3, "min_score": 0.35, "max_score": 0.95},
            "rows": english(ONE_FIXED, score=near(0.62, 0.1)),
        },
        is_drafted=False,
    ),
    "the lowest score in the summary moves": Story(
        "json",
        {"summary": {"min_score": 0.4, "max_score": 0.8}, "rows": english(score=near(0.6, 0.1))},
        {
            "summary": {"min_score": 0.42, "max_score": 0.82},
            "rows": english(ONE_FIXED, score=near(0.62, 0.1)),
        },
    ),
    "a script's own rows are under testCases, with no rules": Story(
        "json",
        {"name": "trips", "testCases": english()},
        {"name": "trips", "testCases": english(ONE_FIXED)},
        is_drafted=False,
    ),
    "keys are reordered and a space is a no-break one": Story(
        "jsonl",
        english(expected=lambda n: {"a": n, "b": 1}),
        english(
            expected=lambda n: {"b": 1, "a": n}, question=lambda n: f"What applies to trip\xa0{n}?"
        ),
    ),
    "Chinese stamps change": Story(
        "csv",
        chinese(批次号="B0301", 测试日期="2026/3/1", 执行人="小王", 代码版本="a1b2c3d"),
        chinese(ONE_FIXED, 批次号="B0302", 测试日期="2026/3/2", 执行人="小李", 代码版本="9f8e7d6"),
    ),
    "a Chinese sheet names another model, temperature and prompt": Story(
        "csv",
        chinese(被测模型="qwen-7b", 温度=0.2, 提示词版本="v1"),
        chinese(ONE_FIXED, 被测模型="glm-4", 温度=0.7, 提示词版本="v2"),
    ),
    "Chinese keys name another knowledge base and system prompt": Story(
        "jsonl",
        chinese(知识库版本="0301", 系统提示="简短回答", 召回数量=3),
        chinese(ONE_FIXED, 知识库版本="0315", 系统提示="礼貌回答", 召回数量=5),
    ),
    "new Chinese cases bring a new slice": Story(
        "csv",
        chinese(),
        chinese(size=19, 场景=lambda n: "发票" if n > 15 else ["退款", "物流"][n % 2]),
    ),
    "new Chinese cases bring new values to constant columns": Story(
        "csv",
        chinese(业务线="电商", 优先级="P1"),
        chinese(size=18, 业务线=on((16, 17), "金融", "电商"), 优先级=on((16, 17), "P0", "P1")),
    ),
    "a failing row of a Chinese sheet has an error": Story(
        "csv", chinese(错误信息=""), chinese(错误信息=on((9,), "请求超时", ""))
    ),
    "a Chinese row has an exception and no grade": Story(
        "jsonl",
        chinese(异常信息=None),
        chinese(
            异常信息=on((9,), "连接失败", None),
            是否通过=lambda n: None if n == 9 else "否" if n in USUAL_FAILURES else "是",
        ),
    ),
    "Chinese reasons for failure change": Story(
        "csv",
        chinese(失败原因=on(USUAL_FAILURES, "答非所问", "")),
        chinese(ONE_FIXED, 失败原因=on(ONE_FIXED, "信息缺失", "")),
    ),
    "Chinese times go past 1": Story(
        "csv",
        chinese(
            **{"耗时(秒)": near(0.8, 0.05), "首字延迟": near(0.7, 0.1), "相似度": near(0.8, 0.05)}
        ),
        chinese(
            **{"耗时(秒)": near(1.2, 0.05), "首字延迟": near(1, 0.1), "相似度": near(0.82, 0.05)}
        ),
    ),
    "a failing Chinese row has a new finish reason": Story(
        "jsonl", chinese(结束原因="正常"), chinese(结束原因=on((9,), "超长截断", "正常"))
    ),
    "a Chinese summary changes": Story(
        "json",
        {
            "汇总": {"总数": 16, "通过率": 0.875, "最低分": 40},
            "开始时间": "10:00",
            "明细": chinese(),
        },
        {
            "汇总": {"总数": 16, "通过率": 0.9375, "最低分": 45},
            "开始时间": "11:00",
            "明细": chinese(ONE_FIXED),
        },
    ),
    "a Chinese deciding score moves a little": Story(
        "csv", chinese_scores(0.85), chinese_scores(0.87), flags="--scorer 得分 --pass-at 0.7"
    ),
    "a Chinese sheet names another model, with no rules": Story(
        "csv",
        chinese(模型="a", 运行时间="10:00", 备注=""),
        chinese(ONE_FIXED, 模型="b", 运行时间="11:00", 备注=on(ONE_FIXED, "待确认", "")),
        is_drafted=False,
    ),
    "a Chinese summary changes, with no rules": Story(
        "json",
        {"通过率": 0.875, "最低分": 40, "明细": chinese()},
        {"通过率": 0.9375, "最低分": 45, "明细": chinese(ONE_FIXED)},
        is_drafted=False,
    ),
    "a Chinese retriever's threshold changes beside the rows": Story(
        "json",
        {"配置": {"模型": "a", "检索阈值": 0.5, "评分模型": "j"}, "明细": chinese()},
        {"配置": {"模型": "b", "检索阈值": 0.3, "评分模型": "j"}, "明细": chinese(ONE_FIXED)},
    ),
    "a Chinese judge's time and reasons change": Story(
        "jsonl",
        chinese(评分耗时=near(0.7, 0.1), 评分理由=lambda n: f"符合第 {n} 条"),
        chinese(评分耗时=near(1, 0.1), 评分理由=lambda n: f"与第 {n} 条一致"),
    ),
    "new cases repeat a constant note": Story(
        "csv", english((), verdict_note="Matches."), english((), verdict_note="Matches.", size=18)
    ),
    "ratings that were all 5 move a little": Story(
        "jsonl",
        english(helpfulness=5, coherence=5),
        english(helpfulness=on((3,), 4, 5), coherence=on((4,), 4, 5)),
    ),
    "qualities that were all 1 move a little": Story(
        "jsonl",
        english(groundedness=1.0, fluency=1.0),
        english(groundedness=on((3,), 0.9, 1.0), fluency=on((4,), 0.95, 1.0)),
    ),
    "Chinese ratings that were perfect move a little": Story(
        "csv",
        chinese(流畅性=5, 相关性=1.0),
        chinese(流畅性=on((3,), 4, 5), 相关性=on((4,), 0.9, 1.0)),
    ),
    "more documents are retrieved": Story(
        "jsonl",
        english(docs_retrieved=3, contexts=["a", "b"]),
        english(docs_retrieved=5, contexts=["c"]),
    ),
    "the judge's nested cost changes": Story(
        "jsonl",
        english(judge={"model": "j", "cost": 0.001, "tokens": 120}),
        english(judge={"model": "j", "cost": 0.002, "tokens": 130}),
    ),
    "a list of checks gains an item": Story(
        "jsonl",
        english(is_correct=ABSENT, asserts=checks(USUAL_FAILURES)),
        english(
            is_correct=ABSENT,
            asserts=lambda n: [*checks(USUAL_FAILURES)(n), {"name": "len", "ok": True, "limit": 9}],
        ),
        flags="--field passed=asserts.*.ok",
    ),
}


class HarmlessChanges(StoryTest):
    def test_each_harmless_change_passes(self):
        for name, story in STORIES.items():
            with self.subTest(name):
                self.assertVerdict(self.outcome_of(story))
