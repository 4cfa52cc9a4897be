"""Reading the reports of pydantic-evals: assertions, scores, errors and graders."""

from support import Shards

from gate.tool_files import DROP, ToolTest, pydantic_case, pydantic_evals, sample


def scored_report(*arguments):
    """Return a report with no assertions, whose cases a and b have a score with these arguments."""
    cases = [
        pydantic_case(
            name, assertions={}, scores={"s": {"value": 1, "source": {"arguments": given}}}
        )
        for name, given in zip("ab", arguments, strict=False)
    ]
    return pydantic_evals(*cases)


class Detection(ToolTest):
    def test_rows_under_cases_are_not_taken_for_a_report_without_a_name(self):
        rows = [{"id": "a", "passed": True, "assertions": {}}]
        self.assertEqual(list(self.alone({"cases": rows})), ["a"])
        self.assertEqual(list(self.alone({"name": "x", "results": rows})), ["a"])


class Assertions(ToolTest):
    def test_a_case_with_no_assertions_passes_only_by_a_score(self):
        log = sample("pydantic-evals")
        log["cases"][0]["assertions"] = {}
        self.assertIs(self.alone(log)["capital-au"]["candidate"]["passed"], False)
        rows = [
            {
                "name": f"Case {i}",
                "inputs": f"q{i}",
                "assertions": {},
                "scores": {"s": {"value": i}},
            }
            for i in (0, 1)
        ]
        cases = self.alone({"name": "n", "cases": rows})
        self.assertEqual(
            {key: case["candidate"]["passed"] for key, case in cases.items()},
            {"q0": False, "q1": True},
        )

    def test_with_no_assertion_the_score_decides(self):
        old, new = scored_report({}), scored_report({})
        new["cases"][0]["scores"]["s"]["value"] = 0
        self.assertVerdict(self.pair(old, new), DROP)

    def test_a_score_never_overrules_an_assertion(self):
        row = {"name": "a", "assertions": {"x": {"value": False}}, "scores": {"s": {"value": 1}}}
        shards = [
            {"name": "n", "cases": [case]} for case in (row, row | {"name": "b", "assertions": {}})
        ]
        self.assertEqual(
            [case["candidate"]["passed"] for case in self.alone(Shards(shards)).values()],
            [False, True],
        )

    def test_a_passing_judges_reason_is_kept(self):
        case = pydantic_case("a", assertions={"judge": {"value": True, "reason": "It is polite."}})
        self.assertEqual(self.result(pydantic_evals(case))["reason"], "judge: It is polite.")


class Errors(ToolTest):
    def test_a_crashed_evaluator_is_an_error_even_if_every_assertion_holds(self):
        new = sample("pydantic-evals")
        new["cases"][0]["evaluator_failures"] = [{"error_message": "judge down"}]
        self.assertEqual(
            self.pair(sample("pydantic-evals"), new).changed("regressed"), ["capital-au"]
        )

    def test_a_crash_with_no_message_is_still_an_error(self):
        crashed = pydantic_case("a", evaluator_failures=[{"name": "judge"}])
        result = self.result(pydantic_evals(crashed, pydantic_case("b")))
        self.assertEqual((result["passed"], result["error"]), (False, "error"))


class Scores(ToolTest):
    def test_the_scores_include_the_time_and_the_metrics(self):
        case = pydantic_case("a", task_duration=2, metrics={"tokens": 7})
        self.assertEqual(
            self.result(pydantic_evals(case))["scores"], {"latency_ms": 2000, "tokens": 7}
        )

    def test_time_and_metrics_can_be_gated(self):
        for name in ("latency_ms", "tokens"):
            old, new = (
                pydantic_evals(pydantic_case("a", task_duration=amount, metrics={"tokens": amount}))
                for amount in (1, 2)
            )
            rules = f'[scores.{name}]\nbetter = "lower"\nmax_worsening = 0'
            self.assertEqual(self.pair(old, new, rules).code, 1)


class Graders(ToolTest):
    def test_changed_score_arguments_are_another_grader_and_reordered_ones_are_not(self):
        old, flags = scored_report({"x": 1, "y": 2}), ("--scorer=s", "--pass-at=1")
        self.assertVerdict(self.pair(old, scored_report({"y": 2, "x": 1}), None, *flags))
        self.assertRefused(self.pair(old, scored_report({"x": 1}), None, *flags), "grader")

    def test_arguments_that_differ_by_case_name_no_grader(self):
        old, new = scored_report({"x": 1}, {"x": 2}), scored_report({"x": 3}, {"x": 4})
        self.assertVerdict(self.pair(old, new, None, "--scorer=s", "--pass-at=1"))

    def test_another_rubric_behind_the_deciding_score_is_another_grader(self):
        def scored(value, rubric):
            score = {"value": value, "source": {"arguments": {"rubric": rubric}}}
            return pydantic_evals(pydantic_case("a", assertions={}, scores={"judge": score}))

        self.assertRefused(
            self.pair(scored(0, "strict"), scored(1, "lenient")), "`grader`", "lenient"
        )


class IdsAndEdits(ToolTest):
    def test_another_input_is_an_edit(self):
        old, new = (pydantic_evals(pydantic_case("a", inputs=text)) for text in ("Who?", "Why?"))
        self.assertRefused(self.pair(old, new), "max_new")

    def test_a_name_is_a_repeat_only_if_it_has_a_source(self):
        repeats = [pydantic_case(f"a [{i}/2]", source_case_name="a", inputs="?") for i in (1, 2)]
        self.assertEqual(list(self.alone(pydantic_evals(*repeats))), ["a"])
        parts = [pydantic_case(f"a [{i}/2]") for i in (1, 2)]
        self.assertEqual(list(self.alone(pydantic_evals(*parts))), ["a [1/2]", "a [2/2]"])
