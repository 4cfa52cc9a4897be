"""Reading DeepEval's test runs: IDs, errors, edits and scores."""

from gate.tool_files import (
    ALLOW_NEW,
    DROP,
    ToolTest,
    deepeval,
    deepeval_case,
    deepeval_metric,
    sample,
)

NAN = float("nan")


class Detection(ToolTest):
    def test_rows_under_test_cases_are_not_taken_for_deepevals_without_success(self):
        self.assertEqual(list(self.alone({"testCases": [{"id": "a", "passed": True}]})), ["a"])

    def test_a_run_under_test_run_data_is_read(self):
        old, new = (
            {"testRunData": deepeval(deepeval_case("a", passed))} for passed in (True, False)
        )
        self.assertVerdict(self.pair(old, new), DROP)

    def test_a_case_with_no_success_and_no_classification_is_refused(self):
        content = deepeval(deepeval_case("a"), deepeval_case("b", success=None))
        self.assertRefused(self.pair(content, content), "success")

    def test_a_file_in_progress_or_a_bare_link_is_refused(self):
        running = deepeval(deepeval_case("a")) | {"metricsScores": []}
        self.assertRefused(self.pair(running, running), "did not finish", ".temp_test_run_data")
        self.assertEqual(list(self.alone(running | {"testPassed": 1})), ["a"])
        link = {"testRunLink": "elsewhere"}
        self.assertRefused(self.pair(link, link), ".latest_run_full.json")


class Contents(ToolTest):
    def test_a_conversations_turns_become_its_prompt_and_its_output(self):
        turns = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
        cases = self.alone(
            {
                "testCases": [],
                "conversationalTestCases": [{"name": "c", "success": False, "turns": turns}],
            }
        )
        self.assertEqual(
            (cases["c"]["prompt"], cases["c"]["candidate"]["output"]), (["Hi"], ["Hello"])
        )

    def test_slices_come_from_tags_metadata_and_the_trace(self):
        fields = {"tags": ["x"], "metadata": {"category": "y"}, "trace": {"tags": ["z"]}}
        self.assertEqual(
            self.alone(deepeval(deepeval_case("a", **fields)))["a"]["tags"], list("xyz")
        )

    def test_scores_include_the_traces_metrics_the_time_and_the_cost(self):
        trace = {"metricsData": [deepeval_metric(0.7, name="Tone")]}
        case = deepeval_case("a", trace=trace, completionTime=2, tokenCost=0.5)
        scores = {"Correct": 1, "Tone": 0.7, "latency_ms": 2000, "cost": 0.5}
        self.assertEqual(self.result(deepeval(case))["scores"], scores)


class Ids(ToolTest):
    def test_pytests_numbered_names_are_replaced_by_the_input(self):
        rows = [
            {"name": f"test_x[row{i}]", "input": text, "success": True}
            for i, text in enumerate("AB")
        ]
        self.assertEqual(list(self.alone({"testRunData": {"testCases": rows}})), ["A", "B"])

    def test_pytests_repeats_are_trials_and_parameters_that_look_alike_are_not(self):
        for names, ids in (
            (["test_x[1-2]", "test_x[2-2]"], ["test_x"]),
            (["test_x[fr-1-2]", "test_x[fr-2-2]"], ["test_x[fr]"]),
            (["test_x[test_case0-1-2]", "test_x[test_case0-2-2]"], ["Q"]),
            (["test_x[1-3]", "test_x[2-3]"], ["test_x[1-3]", "test_x[2-3]"]),
            (["test_case_None"], ["Q"]),
        ):
            file = deepeval(*(deepeval_case(name, input="Q") for name in names))
            self.assertEqual(list(self.alone(file)), ids)

    def test_repeats_merge_in_any_order_and_a_single_repeat_keeps_its_name(self):
        repeats = (deepeval_case(f"test_x[{n}-2]", input="Why?") for n in (2, 1))
        self.assertEqual(list(self.alone(deepeval(*repeats))), ["test_x"])
        self.assertEqual(list(self.alone(deepeval(deepeval_case("test_x[1-1]")))), ["test_x[1-1]"])

    def test_two_cases_of_one_name_need_no_input(self):
        twins = [deepeval_case("a", input="")] * 2
        self.assertEqual(len(self.alone(deepeval(*twins))), 2)

    def test_cases_of_one_input_are_paired_by_what_they_expect(self):
        for name, question in (("a", "Why?"), ("", "")):
            twins = [
                deepeval_case(name, answer == "x", input=question, expectedOutput=answer)
                for answer in "xy"
            ]
            outcome = self.pair(deepeval(*twins), deepeval(*twins[::-1]))
            self.assertEqual(len(outcome.changed("unchanged")), 2)

    def test_two_test_functions_may_share_an_input(self):
        cases = (deepeval_case(f"test_{suffix}[case0]", input="Why?") for suffix in "xy")
        self.assertEqual(list(self.alone(deepeval(*cases))), ["Why? | test_x", "Why? | test_y"])


class Errors(ToolTest):
    def judged(self, passed, **fields):
        result = self.result(deepeval(deepeval_case("a", passed, **fields), deepeval_case("b")))
        return result["passed"], bool(result["error"])

    def test_a_metric_with_no_score_is_an_error_on_the_case_the_trace_or_any_span(self):
        for metric in (
            deepeval_metric(None),
            deepeval_metric(NAN),
            deepeval_metric(0, error="429"),
        ):
            holder = {"metricsData": [metric]}
            spans = [
                {f"{kind}Spans": [holder]} for kind in ("base", "agent", "llm", "retriever", "tool")
            ]
            for fields in (holder, *({"trace": trace} for trace in (holder, *spans))):
                with self.subTest(fields):
                    self.assertEqual(self.judged(False, **fields), (False, True))

    def test_a_metric_with_an_error_is_an_error_even_if_it_has_a_score(self):
        broken = deepeval_case("a", metricsData=[deepeval_metric(error="boom")])
        self.assertIn("boom", self.result(deepeval(broken, deepeval_case("b")))["error"])

    def test_a_metric_that_deepeval_ignores_is_no_error(self):
        for settings in ({"flaky": True}, {"threshold": None, "success": None}):
            metrics = [
                deepeval_metric(),
                deepeval_metric(None, name="Tone", error="429", **settings),
            ]
            self.assertEqual(self.judged(True, metricsData=metrics), (True, False))

    def test_an_ignored_metric_hides_no_later_error(self):
        metrics = [deepeval_metric(flaky=True), deepeval_metric(None, name="Tone")]
        self.assertEqual(self.judged(False, metricsData=metrics), (False, True))

    def test_a_metric_with_a_threshold_or_a_success_field_is_not_ignored(self):
        for missing in ("threshold", "success"):
            metrics = [deepeval_metric(None, **{missing: None})]
            self.assertEqual(self.judged(False, metricsData=metrics), (False, True))

    def test_expectations_that_were_not_judged_are_an_error(self):
        for data, is_error in (
            ({"error": "429"}, True),
            ({"verdicts": [{"condition": "polite", "status": "unable_to_evaluate"}]}, True),
            ({"verdicts": [{"condition": "polite", "status": "fail"}]}, False),
        ):
            self.assertEqual(self.judged(False, expectationsData=data), (False, is_error))

    def test_a_crashed_application_is_an_error_though_the_file_says_success(self):
        crashed = {"toolSpans": [{"name": "search", "status": "ERRORED", "error": "down"}]}
        self.assertEqual(self.judged(True, trace={"status": "ERRORED"}), (False, True))
        self.assertEqual(self.judged(True, trace=crashed, metricsData=[]), (False, True))
        self.assertEqual(self.judged(True, trace=crashed), (True, False))  # handled, and graded

    def test_a_crash_is_a_regression_and_no_edit(self):
        crash = deepeval_case("a", metricsData=[], trace={"status": "ERRORED"})
        other = deepeval_case("b")
        self.assertVerdict(
            self.pair(deepeval(deepeval_case("a"), other), deepeval(crash, other)), DROP
        )

    def test_a_trace_with_no_metrics_and_no_failed_span_is_no_crash(self):
        trace = {"toolSpans": [{"name": "search", "status": "SUCCESS"}]}
        self.assertEqual(self.judged(True, trace=trace, metricsData=[]), (True, False))


class Edits(ToolTest):
    def case(self, **fields):
        return deepeval(deepeval_case("a", **fields))

    def edits(self, old, new):
        """Return the edited cases, when a case with no input changes from `old` to `new`."""
        files = [
            deepeval(deepeval_case("a", input=None, **f), deepeval_case("b")) for f in (old, new)
        ]
        return self.pair(*files, ALLOW_NEW).changed("new")

    def test_a_lowered_threshold_or_a_lost_metric_is_an_edit(self):
        for metrics in ([], [{"name": "Contains", "threshold": 0.1}]):
            new = sample("deepeval")
            new["testCases"][0]["metricsData"] = metrics
            self.assertEqual(
                self.pair(sample("deepeval"), new, ALLOW_NEW).changed("new"), ["capital-au"]
            )

    def test_a_changed_threshold_is_an_edit_on_the_case_or_on_a_span(self):
        old, new = ([deepeval_metric(name="Tone", threshold=setting)] for setting in (0.9, 0.1))
        self.assertEdited(self.case(metricsData=old), self.case(metricsData=new))
        self.assertEdited(
            *(self.case(trace={"llmSpans": [{"metricsData": setting}]}) for setting in (old, new))
        )

    def test_a_weaker_check_or_another_judge_is_an_edit(self):
        def checked(**fields):
            metric = deepeval_metric(**({"evaluationModel": "strict"} | fields))
            spanned = deepeval_case("b", trace={"llmSpans": [{"metricsData": [metric]}]})
            return deepeval(deepeval_case("a", metricsData=[metric]), spanned, deepeval_case("c"))

        for change in ({"flaky": True}, {"threshold": 0.1}, {"evaluationModel": "lenient"}):
            with self.subTest(change):
                outcome = self.pair(checked(), checked(**change), "[cases]\nmax_new = 2")
                self.assertEqual(outcome.changed("new"), ["a", "b"])

    def test_a_lost_condition_is_refused_as_an_edit_and_reordered_ones_pass(self):
        def run(conditions):
            return self.case(
                expectationsData={"verdicts": [{"condition": text} for text in conditions]}
            )

        self.assertEdited(run("xy"), run("x"))
        self.assertVerdict(self.pair(run("xy"), run("yx")))

    def test_a_lost_expectation_makes_the_case_new_and_reordering_does_not(self):
        def expecting(*conditions):
            return {"expectationsData": {"verdicts": [{"condition": c} for c in conditions]}}

        self.assertEqual(self.edits(expecting("polite", "brief"), expecting("polite")), ["a"])
        self.assertEqual(self.edits(expecting("polite", "brief"), expecting("brief", "polite")), [])

    def test_another_judge_for_a_classifier_is_an_edit(self):
        label = {"name": "Topic", "expectedLabel": "x"}
        self.assertEdited(
            *(self.case(classifications=[label | {"evaluationModel": judge}]) for judge in "xy")
        )

    def test_a_changed_context_of_an_ungraded_span_is_no_edit(self):
        self.assertVerdict(
            self.pair(*(self.case(trace={"llmSpans": [{"context": [text]}]}) for text in "xy"))
        )

    def test_changed_user_turns_are_an_edit_only_if_the_conversation_has_no_scenario(self):
        def run(asked, answered, **fields):
            turns = [{"role": "user", "content": asked}, {"role": "assistant", "content": answered}]
            return self.case(input=None, turns=turns, **fields)

        self.assertVerdict(self.pair(run("Why?", "x"), run("Why?", "y")))
        self.assertEdited(run("Why?", "x"), run("How?", "x"))
        self.assertVerdict(
            self.pair(run("Why?", "x", scenario="s"), run("How?", "x", scenario="s"))
        )

    def test_a_conversation_is_edited_by_its_scenario_or_its_users_turns_alone(self):
        def talk(asked, answered):
            turns = {"user": asked, "assistant": answered}
            return {"turns": [{"role": role, "content": text} for role, text in turns.items()]}

        self.assertEqual(self.edits(talk("Who?", "Me."), talk("Who?", "You.")), [])
        self.assertEqual(self.edits(talk("Who?", "Me."), talk("Why?", "Me.")), ["a"])
        self.assertEqual(self.edits({"scenario": "refund"}, {"scenario": "order"}), ["a"])

    def test_a_metric_that_the_trace_repeats_is_no_edit(self):
        self.assertEqual(self.edits({}, {"trace": {"metricsData": [deepeval_metric()]}}), [])
