"""What each tool's reader takes for the same case, for an edit, and for a whole run."""

from support import lines

from gate.tool_files import (
    DROP,
    ToolTest,
    deepeval,
    deepeval_case,
    deepeval_metric,
    inspect_log,
    junit,
    lm_eval,
    promptfoo,
    promptfoo_row,
    pydantic_case,
    pydantic_evals,
)


class BoundsTest(ToolTest):
    def assertEdited(self, old, new):
        self.assertRefused(self.pair(old, new), "edited")


class Promptfoo(BoundsTest):
    def whole(self, *rows, **top):
        results = [{"testIdx": index} | row for index, row in enumerate(rows)]
        return {"evalId": "e", "results": {"results": results}} | top

    def test_a_range_of_tests_is_a_whole_run(self):
        short = self.whole(promptfoo_row("a"), config={"tests": [{}, {}]})
        self.assertRefused(self.pair(short, short), "2")
        self.assertEqual(
            list(self.alone(short | {"runtimeOptions": {"filterRange": "0:1"}})), ["a"]
        )

    def test_a_named_var_may_be_in_some_tests_only(self):
        rows = promptfoo(promptfoo_row("a"), promptfoo_row("b", test={"vars": {"z": 1}}))
        self.assertEqual(list(self.alone(rows, "--field=input=q")), ["a", "b"])

    def test_beside_its_own_judge_a_tests_assertions_count_and_the_judges_settings_do_not(self):
        def run(value, **judge):
            test = {
                "assert": [{"type": "llm-rubric", "value": value}],
                "options": {"provider": {"id": "j"} | judge},
            }
            return promptfoo(promptfoo_row("a", test=test))

        self.assertEdited(run("strict"), run("lenient"))
        self.assertVerdict(self.pair(run("strict"), run("strict", label="other")))

    def test_a_judges_failure_in_a_set_that_passed_is_no_outage(self):
        failed = {"pass": False, "reason": "API error: 500"}
        wrong = {"pass": False, "reason": "Too long"}
        row = promptfoo_row("a", False, {"pass": True, "componentResults": [failed]}, failed, wrong)
        self.assertFalse(self.result(promptfoo(row, promptfoo_row("b"))).get("error"))

    def test_rows_under_results_are_not_its_own_without_a_test_index(self):
        rows = [{"id": "a", "passed": True}]
        self.assertEqual(list(self.alone({"results": {"results": rows}})), ["a"])
        self.assertEqual(list(self.alone({"evalId": "e", "results": rows})), ["a"])

    def test_a_retired_case_may_go_by_its_old_number(self):
        rows = [
            promptfoo_row(name, test={"description": f"Row #{n}"}) for n, name in enumerate("ab", 1)
        ]
        self.assertVerdict(
            self.pair(promptfoo(*rows), promptfoo(rows[0]), '[cases]\nretired = ["Row #2"]')
        )


class Inspect(BoundsTest):
    def log(self, **sample):
        log = inspect_log("C")
        log["samples"][0] |= sample
        return log

    def judged(self, judge, name="model_graded_qa", role="grader", **options):
        scorer = {"name": name, "score_name": "s", "options": options}
        return inspect_log(
            "C", eval={"task": "t", "scorers": [scorer], "model_roles": {role: judge}}
        )

    def test_numbers_beyond_the_dataset_are_names(self):
        self.assertEqual(list(self.alone(inspect_log("C", "C", ids=[7, 9]))), ["7", "9"])

    def test_a_messages_random_id_is_no_edit(self):
        old, new = (
            self.log(input=[{"id": own, "role": "user", "content": "Why?"}]) for own in "xy"
        )
        self.assertVerdict(self.pair(old, new))

    def test_a_choice_after_z_may_be_shuffled_too(self):
        choices = [f"choice {n}" for n in range(28)]
        old = self.log(choices=choices, target="2")
        self.assertVerdict(self.pair(old, self.log(choices=choices[::-1], target="A")))
        self.assertEdited(old, self.log(choices=choices, target="1"))

    def test_a_target_that_is_no_choice_is_compared_as_it_is(self):
        self.assertEdited(*(self.log(choices=["x", "y"], target=own) for own in "CD"))

    def test_the_judge_counts_only_for_a_scorer_that_asks_it(self):
        for how, code in (
            ({}, 2),
            ({"role": "critic", "model_role": "critic"}, 2),
            ({"name": "match"}, 0),
            ({"model": "own"}, 0),
        ):
            for judges in ("xy", [{"model": "x"}, {"model": "y"}]):
                self.assertEqual(
                    self.pair(*(self.judged(judge, **how) for judge in judges)).code, code, how
                )
        old, new = (self.judged({"model": "x", "args": own}) for own in (1, 2))
        self.assertVerdict(self.pair(old, new))

    def test_the_order_of_a_scorers_options_is_no_change(self):
        self.assertVerdict(self.pair(self.judged("x", a=1, b=2), self.judged("x", b=2, a=1)))

    def test_a_part_of_a_score_has_its_scorers_grader(self):
        old, new = (self.judged(judge) for judge in "xy")
        for log in (old, new):
            log["samples"][0]["scores"] = {"s": {"value": {"tone": 1}}}
        self.assertRefused(self.pair(old, new), "grader")

    def test_the_headline_decides(self):
        top = {"results": {"headline": {"scorer": "t"}}}
        old, new = (
            self.log(scores={"s": {"value": 1}, "t": {"value": own}}) | top for own in (1, 0)
        )
        self.assertVerdict(self.pair(old, new), DROP)

    def test_an_unscored_first_sample_does_not_hide_the_parts(self):
        log = inspect_log(float("nan"), {"tone": 1}, {"tone": 1})
        outcome = self.pair(log, log, "[cases]\nmax_error_rate = 1")
        passes = [case["candidate"]["passed"] for case in outcome.report["cases"]]
        self.assertEqual(passes, [False, True, True])

    def test_a_scorers_second_use_has_its_own_grader(self):
        def log(judge):
            scorers = [{"name": "s", "options": {"model": own}} for own in ("x", judge)]
            return self.log(scores={"s": {"value": 1}, "s1": {"value": 1}}) | {
                "eval": {"task": "t", "scorers": scorers}
            }

        self.assertRefused(self.pair(log("x"), log("y"), None, "--scorer=s1"), "grader")


class LmEval(BoundsTest):
    def test_an_old_files_metrics_are_its_numbers(self):
        for values in ((1.0, 0.0), (1, 0), (True, False)):
            old, new = (
                lines({"doc_id": 0, "doc": {"question": "a"}, "target": "1", "acc": own})
                for own in values
            )
            self.assertVerdict(self.pair(old, new), DROP)

    def test_a_documents_id_names_it_unless_it_counts(self):
        for ids, names in (([7, 9], ["7", "9"]), ([0, 1], ["a", "b"]), ([1, 2], ["a", "b"])):
            rows = (
                {"doc_id": n, "doc": {"id": ids[n], "question": "ab"[n]}, "acc": 1} for n in (0, 1)
            )
            self.assertEqual(list(self.alone(lines(*rows))), names)

    def test_a_metric_that_is_no_number_does_not_decide(self):
        old, new = (lm_eval({"bleu": ["x", "y"], "acc": own}) for own in (1, 0))
        self.assertVerdict(self.pair(old, new), DROP)

    def test_a_filter_may_be_left_out_of_a_scores_name(self):
        old, new = (lm_eval({"f1": 1, "acc": own}, filter="strict") for own in (1, 0))
        self.assertVerdict(self.pair(old, new, None, "--scorer=acc"), DROP)

    def test_a_newer_files_metrics_are_those_it_lists(self):
        old, new = (
            lines({"doc_id": 0, "doc": {"question": "a"}, "n": 1, "metrics": ["acc"], "acc": own})
            for own in (1, 0)
        )
        self.assertVerdict(self.pair(old, new), DROP)


class DeepEval(BoundsTest):
    def case(self, **fields):
        return deepeval(deepeval_case("a", **fields))

    def test_a_threshold_is_part_of_the_case_on_a_span_too(self):
        old, new = ([deepeval_metric(name="Tone", threshold=own)] for own in (0.9, 0.1))
        self.assertEdited(self.case(metricsData=old), self.case(metricsData=new))
        self.assertEdited(
            *(self.case(trace={"llmSpans": [{"metricsData": own}]}) for own in (old, new))
        )

    def test_conditions_count_in_any_order(self):
        def run(conditions):
            return self.case(
                expectationsData={"verdicts": [{"condition": own} for own in conditions]}
            )

        self.assertEdited(run("xy"), run("x"))
        self.assertVerdict(self.pair(run("xy"), run("yx")))

    def test_a_classifiers_judge_counts(self):
        label = {"name": "Topic", "expectedLabel": "x"}
        self.assertEdited(
            *(self.case(classifications=[label | {"evaluationModel": own}]) for own in "xy")
        )

    def test_what_an_ungraded_span_was_given_does_not(self):
        self.assertVerdict(
            self.pair(*(self.case(trace={"llmSpans": [{"context": [own]}]}) for own in "xy"))
        )

    def test_a_conversation_is_its_scenario_or_else_what_the_user_said(self):
        def run(asked, answered, **fields):
            turns = [{"role": "user", "content": asked}, {"role": "assistant", "content": answered}]
            return self.case(input=None, turns=turns, **fields)

        self.assertVerdict(self.pair(run("Why?", "x"), run("Why?", "y")))
        self.assertEdited(run("Why?", "x"), run("How?", "x"))
        self.assertVerdict(
            self.pair(run("Why?", "x", scenario="s"), run("How?", "x", scenario="s"))
        )

    def test_a_metrics_error_counts_beside_a_score(self):
        broken = deepeval_case("a", metricsData=[deepeval_metric(error="boom")])
        self.assertIn("boom", self.result(deepeval(broken, deepeval_case("b")))["error"])

    def test_repeats_may_come_in_any_order_and_one_is_none(self):
        repeats = (deepeval_case(f"test_x[{n}-2]", input="Why?") for n in (2, 1))
        self.assertEqual(list(self.alone(deepeval(*repeats))), ["test_x"])
        self.assertEqual(list(self.alone(deepeval(deepeval_case("test_x[1-1]")))), ["test_x[1-1]"])

    def test_rows_under_test_cases_are_not_its_own_without_success(self):
        self.assertEqual(list(self.alone({"testCases": [{"id": "a", "passed": True}]})), ["a"])

    def test_two_cases_of_one_name_need_no_input(self):
        twins = [deepeval_case("a", input="")] * 2
        self.assertEqual(len(self.alone(deepeval(*twins))), 2)

    def test_a_run_may_be_under_its_key(self):
        old, new = ({"testRunData": deepeval(deepeval_case("a", own))} for own in (True, False))
        self.assertVerdict(self.pair(old, new), DROP)

    def test_a_case_with_no_verdict_and_no_label_is_refused(self):
        content = deepeval(deepeval_case("a"), deepeval_case("b", success=None))
        self.assertRefused(self.pair(content, content), "success")

    def test_cases_of_one_input_are_paired_by_what_they_expect(self):
        for name, question in (("a", "Why?"), ("", "")):
            twins = [
                deepeval_case(name, own == "x", input=question, expectedOutput=own) for own in "xy"
            ]
            outcome = self.pair(deepeval(*twins), deepeval(*twins[::-1]))
            self.assertEqual(len(outcome.changed("unchanged")), 2)

    def test_two_test_functions_may_share_an_input(self):
        cases = (deepeval_case(f"test_{own}[case0]", input="Why?") for own in "xy")
        self.assertEqual(list(self.alone(deepeval(*cases))), ["Why? | test_x", "Why? | test_y"])


class Pydantic(BoundsTest):
    def scored(self, *arguments):
        scores = ({"s": {"value": 1, "source": {"arguments": own}}} for own in arguments)
        return pydantic_evals(
            *(
                pydantic_case(name, assertions={}, scores=own)
                for name, own in zip("ab", scores, strict=False)
            )
        )

    def test_a_scores_arguments_name_its_grader_in_any_order(self):
        old, flags = self.scored({"x": 1, "y": 2}), ("--scorer=s", "--pass-at=1")
        self.assertVerdict(self.pair(old, self.scored({"y": 2, "x": 1}), None, *flags))
        self.assertRefused(self.pair(old, self.scored({"x": 1}), None, *flags), "grader")

    def test_time_and_metrics_can_be_gated(self):
        for name in ("latency_ms", "tokens"):
            old, new = (
                pydantic_evals(pydantic_case("a", task_duration=own, metrics={"tokens": own}))
                for own in (1, 2)
            )
            rules = f'[scores.{name}]\nbetter = "lower"\nmax_worsening = 0'
            self.assertEqual(self.pair(old, new, rules).code, 1)

    def test_arguments_that_differ_by_case_name_no_grader(self):
        old, new = self.scored({"x": 1}, {"x": 2}), self.scored({"x": 3}, {"x": 4})
        self.assertVerdict(self.pair(old, new, None, "--scorer=s", "--pass-at=1"))

    def test_rows_under_cases_are_not_its_own_without_a_name(self):
        rows = [{"id": "a", "passed": True, "assertions": {}}]
        self.assertEqual(list(self.alone({"cases": rows})), ["a"])
        self.assertEqual(list(self.alone({"name": "x", "results": rows})), ["a"])

    def test_with_no_assertion_the_score_decides(self):
        old, new = self.scored({}), self.scored({})
        new["cases"][0]["scores"]["s"]["value"] = 0
        self.assertVerdict(self.pair(old, new), DROP)


class JUnit(BoundsTest):
    def test_a_suites_own_failure_is_an_unfinished_run(self):
        broken = junit("").replace("</testsuites>", '<failure message="boom"/></testsuites>')
        self.assertRefused(self.pair(junit(""), broken), "boom")

    def test_a_project_called_promptfoo_is_not_its_export(self):
        self.assertEqual(
            len(self.alone(junit("").replace("<testsuites>", '<testsuites name="promptfoo">'))), 1
        )
        self.assertEqual(list(self.alone(junit("", names=["test 1"]))), ["test 1"])

    def test_a_long_name_is_cut_to_fit(self):
        for size, is_whole in ((989, True), (990, False), (2000, False)):
            (name,) = self.alone(junit("", names=["x" * size]))
            self.assertEqual(len(name) == size, is_whole)

    def test_a_property_is_a_slice_or_a_score(self):
        def run(value):
            entries = f'<property name="category" value="x"/><property name="f1" value="{value}"/>'
            return junit(f"<properties>{entries}</properties>")

        outcome = self.pair(run(1), run(0), '[scores.f1]\nbetter = "higher"\nmax_worsening = 0')
        self.assertEqual((outcome.code, list(outcome.report["slices"])), (1, ["x"]))

    def test_only_suites_name_a_test_that_has_no_class(self):
        old, new = (junit("").replace("<testsuites>", f'<testsuites name="{own}">') for own in "xy")
        self.assertVerdict(self.pair(old, new))
