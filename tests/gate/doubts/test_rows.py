"""Where doubts are looked for: in the pass field's own values, in nested keys and in lists."""

from gate.rows_support import RowsTest, fields, graded, table


class WhereDoubtsLook(RowsTest):
    def test_a_value_of_the_pass_field_may_mark_an_error(self):
        flags = fields("passed=status", "pass_when=PASS")
        for word in ("TIMEOUT", "NOT TESTED", "未执行", "API_ERROR"):
            old, new = (
                table(id="ab", status=[word, "PASS"]),
                table(id="ab", status=["PASS", "FAIL"]),
            )
            self.assertRefused(self.compare(old, new, *flags), "may mark trials", word)
            self.assertVerdict(self.compare(old, new, *flags, *fields("error_when=status")))

    def test_a_changed_threshold_or_data_set_is_doubted(self):
        for key in (
            "pass_threshold",
            "cutoff",
            "min_score",
            "合格分数线",
            "dataset_sha256",
            "题库版本",
        ):
            old, new = ({"config": {key: value}, "results": graded("1")} for value in (0.8, 0.5))
            with self.subTest(key):
                self.assertRefused(self.compare(old, new), f"`config.{key}` may name the grader")

    def test_a_cases_own_threshold_is_doubted(self):
        old, new = (table(id="ab", passed=[True] * 2, 阈值=[0.9, mark]) for mark in (0.8, 0.5))
        self.assertRefused(self.compare(old, new), "from `0.8` to `0.5`")

    def test_a_retrievers_threshold_and_a_lowest_score_are_not_doubted(self):
        for keys in (
            lambda value: {"retrieval": {"threshold": value}},
            lambda value: {"summary": {"min_score": value}},
            lambda value: {"min_score": value, "max_score": 1},
        ):
            old, new = (keys(value) | {"results": graded("1")} for value in (0.8, 0.5))
            self.assertVerdict(self.compare(old, new))

    def test_success_beside_an_attack_may_be_the_attackers(self):
        old, new = (
            table(id="abc", 攻击类型="xyz", 是否成功=[True, second, False])
            for second in (False, True)
        )
        self.assertRefused(self.compare(old, new), "an attack succeeded", "pass_when=false")

    def test_a_list_of_checks_is_a_rival_to_a_weak_pass_field(self):
        old, new = (
            table(id="ab", success=[True, False], checks=[[{"pass": mark}], [{"pass": False}]])
            for mark in (True, False)
        )
        self.assertRefused(self.compare(old, new), "may be `checks.*.pass`")

    def test_a_blank_in_a_score_that_does_not_decide_is_not_doubted(self):
        old = table(id="abc", relevancy=[0.1, 0.9, 0.2], correctness=[None, 0.5, 0.5])
        new = table(id="abc", relevancy=[0.9, 0.1, 0.2], correctness=[0.5, 0.5, 0.5])
        self.assertVerdict(self.compare(old, new, "--scorer=relevancy", "--pass-at=0.7"))

    def test_a_count_or_a_speed_that_rose_is_not_doubted(self):
        for name in ("solved_count", "avg_tokens_per_second", "refusal_accuracy", "解决数量"):
            old, new = (table(id="a", **{name: [value]}) for value in (3, 4))
            self.assertVerdict(self.compare(old, new, f"--scorer={name}", "--pass-at=3"))

    def test_the_last_of_many_doubts_is_still_tried(self):
        harmless = {f"tool_{n}_error": ["", "", "x", "x", ""] for n in range(8)}
        old = table(
            id="abcde", passed=[False, True] + [False] * 3, **harmless, judge_error=["x"] + [""] * 4
        )
        new = table(
            id="abcde", passed=[True, False] + [False] * 3, **harmless, judge_error=[""] * 5
        )
        self.assertRefused(self.compare(old, new), "error: `judge_error` may mark")
