"""What was not run, graded or measured, and what is an edit, in each tool but promptfoo."""

import math

from gate.tool_files import (
    ALLOW_NEW,
    DROP,
    ToolTest,
    deepeval,
    deepeval_case,
    deepeval_metric,
    inspect_log,
    junit,
    lm_eval,
    pydantic_case,
    pydantic_evals,
)

NAN = float("nan")


def log_with(**fields):
    """A log of two right answers, with these fields laid over the first."""
    log = inspect_log("C", "C")
    log["samples"][0] |= fields
    return log


class Inspect(ToolTest):
    def test_a_scorer_that_could_not_grade_gives_an_error_whatever_its_value(self):
        for score, is_error in (
            ({"value": NAN, "reason": "grader_failed"}, True),
            ({"value": "I", "reason": "timeout"}, True),
            ({"value": "I", "explanation": "Grade not found in model output: hm"}, True),
            ({"value": "I", "reason": "refusal"}, False),
        ):
            with self.subTest(score):
                result = self.result(log_with(scores={"s": score}))
                self.assertEqual((result["passed"], bool(result["error"])), (False, is_error))

    def test_the_failure_of_a_scorer_that_does_not_decide_is_no_error(self):
        scores = {"s": {"value": "C"}, "other": {"value": NAN, "reason": "grader_failed"}}
        self.assertIs(self.result(log_with(scores=scores))["passed"], True)

    def test_an_unscored_first_sample_does_not_choose_the_score(self):
        old, new = inspect_log(NAN, {"x": 1}), inspect_log({"x": 1}, {"x": 0})
        self.assertVerdict(self.pair(old, new), DROP)

    def test_only_an_operators_limit_is_an_error(self):
        self.assertEqual(self.result(log_with(limit={"type": "operator"}))["passed"], False)
        self.assertEqual(self.result(log_with(limit={"type": "token"}))["passed"], True)

    def test_a_log_that_succeeded_in_part_is_refused(self):
        for cause, log in (
            ("early stopping", inspect_log(1, results={"early_stopping": {"early_stops": [{}]}})),
            ("1 of 3 planned", inspect_log(1, results={"total_samples": 3})),
            ("invalidation", log_with(invalidation={"author": "me"})),
        ):
            self.assertRefused(self.pair(log, log), "did not finish", cause)

    def test_a_cached_reply_has_no_latency_but_a_cached_judge_takes_none_away(self):
        read, write = ({"event": "model", "cache": way} for way in ("read", "write"))
        scoring = {"event": "span_begin", "type": "scorers"}
        for events, latency in (([read], None), ([write, read], None), ([write, scoring, read], 2)):
            result = self.result(log_with(events=events, total_time=0.002))
            self.assertEqual(result["scores"].get("latency_ms"), latency)

    def test_a_shuffle_is_no_edit_and_another_choice_or_right_one_is(self):
        old = log_with(choices=["x", "y", "z"], target=["A", "B"])
        for choices, target, edited in (
            ("zyx", ["C", "B"], []),
            ("zxy", "b, c", []),
            ("yxz", "AB", []),
            ("zyx", ["A", "B"], ["a"]),
            ("xyw", ["A", "B"], ["a"]),
        ):
            with self.subTest(choices=choices, target=target):
                new = log_with(choices=list(choices), target=target)
                self.assertEqual(self.pair(old, new, ALLOW_NEW).changed("new"), edited)

    def test_numbered_samples_with_one_input_pair_by_their_choices(self):
        def quiz(*questions):
            log = inspect_log(1, 0, ids=[1, 2], inputs=["Which?"] * 2)
            for sample, choices in zip(log["samples"], questions, strict=True):
                sample |= {"choices": list(choices), "target": "AB"[choices.index(min(choices))]}
            return log

        outcome = self.pair(quiz("ab", "cd"), quiz("ba", "dc"))
        self.assertEqual(outcome.changed("unchanged"), ["Which?", "Which? #2"])

    def test_another_model_in_the_graders_role_is_another_grader(self):
        for scorer in ("inspect_ai/model_graded_qa", "my_judge"):
            with self.subTest(scorer):
                task = {"task": "t", "scorers": [{"name": scorer, "score_name": "s"}]}
                old, new = (
                    inspect_log(1, eval=task | {"model_roles": {"grader": {"model": model}}})
                    for model in ("strict", "lenient")
                )
                self.assertRefused(self.pair(old, new), "`grader`", "lenient")

    def test_a_reducer_other_than_the_mean_gets_a_notice(self):
        for reducer in ("mean", "max"):
            config = {"epochs": 2, "epochs_reducer": [reducer]}
            log = inspect_log(1, 0, ids="aa", inputs="AA", eval={"task": "t", "config": config})
            log["samples"][1]["epoch"] = 2
            self.assertEqual("epoch_reducer" in self.pair(log, log).notices, reducer == "max")

    def test_an_error_may_be_plain_text(self):
        self.assertEqual(self.result(log_with(error="timed out"))["error"], "timed out")

    def test_only_a_models_cache_before_any_scorer_makes_a_reply_cached(self):
        read = {"event": "model", "cache": "read"}
        for events in ([{"type": "scorer"}, read], [read | {"event": "tool"}]):
            self.assertFalse(self.result(log_with(events=events)).get("cached"))

    def test_an_unscored_sample_has_no_latency(self):
        result = self.result(log_with(scores={"s": {"value": NAN}}, total_time=1))
        self.assertEqual(result["scores"], {})


def likelihoods(*values):
    return lm_eval(*({"perplexity": value, "acc": 1} for value in values))


class LmEval(ToolTest):
    def test_perplexity_is_the_tools_own_geometric_mean(self):
        outcome = self.pair(likelihoods(-1, -3), likelihoods(-2, -4))
        moved, case = outcome.report["scores"]["perplexity"], outcome.report["cases"][0]
        self.assertAlmostEqual(case["baseline"]["scores"]["perplexity"], math.e)
        self.assertAlmostEqual(moved["baseline"], math.e**2)
        self.assertAlmostEqual(moved["candidate"], math.e**3)

    def test_a_vanishing_likelihood_blocks_and_does_not_overflow(self):
        rules = '[scores.perplexity]\nbetter = "lower"\nmax_worsening = 1'
        outcome = self.pair(likelihoods(-1, -1), likelihoods(-1, -1e6), rules)
        self.assertVerdict(outcome, "scores.max_worsening")

    def test_a_higher_perplexity_is_never_better(self):
        old, new = likelihoods(-0.1), likelihoods(-0.9)
        rules = '[scores.perplexity]\nbetter = "higher"\nmax_worsening = 0'
        self.assertRefused(self.pair(old, new, rules), "`perplexity`")
        self.assertVerdict(self.pair(old, new, None, "--scorer=perplexity", "--pass-at=2"), DROP)

    def test_what_is_no_grade_never_decides_unasked(self):
        others = {"perplexity": -1, "bits_per_byte": [-9, 4], "f1": [1, 0], "ter": 0.5}
        file = lm_eval(others | {"acc": 1})
        self.assertEqual(self.pair(file, file).notices["scorer_chosen"]["scorer"], "acc")
        self.assertRefused(self.pair(lm_eval(others), lm_eval(others)), "--scorer")

    def test_a_likelihood_of_1_is_a_perplexity_of_1_and_a_positive_value_is_one_already(self):
        cases = self.alone(likelihoods(0, 0.5, 20)).values()
        self.assertEqual([case["baseline"]["scores"]["perplexity"] for case in cases], [1, 0.5, 20])

    def test_alpha_tests_the_logarithms_of_a_perplexity(self):
        # They change by 1, 2 and 3, for which p is 0.037. The perplexities themselves give 0.11.
        rules = '[scores.perplexity]\nbetter = "lower"\nmax_worsening = 0\nalpha = 0.05'
        outcome = self.pair(likelihoods(-1, -1, -1), likelihoods(-2, -3, -4), rules)
        self.assertVerdict(outcome, "scores.max_worsening")
        self.assertAlmostEqual(outcome.report["gate"]["rules"][2]["p_worse"], 0.0370900, 7)

    def test_a_perplexity_in_one_run_alone_is_still_better_lower(self):
        rules = '[scores.perplexity]\nbetter = "higher"\nmin = 1'
        self.assertRefused(self.pair(lm_eval({"acc": 1}), likelihoods(-1), rules), "`perplexity`")

    def test_another_files_perplexity_may_be_0_and_so_has_no_geometric_mean(self):
        rows, tool = "id,acc,perplexity\na,1,0", likelihoods(-1)
        for files in ((rows, tool), (tool, rows)):
            self.assertVerdict(self.pair(*files, None, "--scorer=acc", "--pass-at=1"))

    def test_an_unscored_document_in_the_baseline_buys_no_pass(self):
        old, new = lm_eval({"acc": NAN}, {"acc": 1}), lm_eval({"acc": 1}, {"acc": 0})
        self.assertVerdict(self.pair(old, new), DROP)


class DeepEval(ToolTest):
    def judged(self, passed, **fields):
        result = self.result(deepeval(deepeval_case("a", passed, **fields), deepeval_case("b")))
        return result["passed"], bool(result["error"])

    def test_a_metric_with_no_score_is_an_error_wherever_it_stands(self):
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

    def test_a_metric_that_deepeval_ignores_is_no_error(self):
        for marks in ({"flaky": True}, {"threshold": None, "success": None}):
            metrics = [deepeval_metric(), deepeval_metric(None, name="Tone", error="429", **marks)]
            self.assertEqual(self.judged(True, metricsData=metrics), (True, False))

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

    def test_a_weaker_check_or_another_judge_is_an_edit(self):
        def checked(**fields):
            metric = deepeval_metric(**({"evaluationModel": "strict"} | fields))
            spanned = deepeval_case("b", trace={"llmSpans": [{"metricsData": [metric]}]})
            return deepeval(deepeval_case("a", metricsData=[metric]), spanned, deepeval_case("c"))

        for change in ({"flaky": True}, {"threshold": 0.1}, {"evaluationModel": "lenient"}):
            with self.subTest(change):
                outcome = self.pair(checked(), checked(**change), "[cases]\nmax_new = 2")
                self.assertEqual(outcome.changed("new"), ["a", "b"])

    def test_a_file_in_progress_or_a_bare_link_is_refused(self):
        running = deepeval(deepeval_case("a")) | {"metricsScores": []}
        self.assertRefused(self.pair(running, running), "did not finish", ".temp_test_run_data")
        self.assertEqual(list(self.alone(running | {"testPassed": 1})), ["a"])
        link = {"testRunLink": "elsewhere"}
        self.assertRefused(self.pair(link, link), ".latest_run_full.json")

    def test_slices_come_from_tags_metadata_and_the_trace(self):
        fields = {"tags": ["x"], "metadata": {"category": "y"}, "trace": {"tags": ["z"]}}
        self.assertEqual(
            self.alone(deepeval(deepeval_case("a", **fields)))["a"]["tags"], list("xyz")
        )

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

    def test_a_rule_that_names_one_repeat_covers_its_case(self):
        file = deepeval(*(deepeval_case(f"test_x[{i}-2]", i == 1, input="Q") for i in (1, 2)))
        outcome = self.pair(file, file, '[critical]\nids = ["test_x[1-2]"]')
        self.assertEqual(outcome.report["gate"]["critical_failures"], ["test_x"])

    def test_an_ignored_metric_hides_no_later_error(self):
        metrics = [deepeval_metric(flaky=True), deepeval_metric(None, name="Tone")]
        self.assertEqual(self.judged(False, metricsData=metrics), (False, True))

    def test_a_metric_with_a_threshold_or_a_verdict_is_not_ignored(self):
        for missing in ("threshold", "success"):
            metrics = [deepeval_metric(None, **{missing: None})]
            self.assertEqual(self.judged(False, metricsData=metrics), (False, True))

    def test_a_trace_with_no_metrics_and_no_failed_span_is_no_crash(self):
        trace = {"toolSpans": [{"name": "search", "status": "SUCCESS"}]}
        self.assertEqual(self.judged(True, trace=trace, metricsData=[]), (True, False))

    def test_the_scores_are_the_metrics_anywhere_the_time_and_the_cost(self):
        trace = {"metricsData": [deepeval_metric(0.7, name="Tone")]}
        case = deepeval_case("a", trace=trace, completionTime=2, tokenCost=0.5)
        scores = {"Correct": 1, "Tone": 0.7, "latency_ms": 2000, "cost": 0.5}
        self.assertEqual(self.result(deepeval(case))["scores"], scores)

    def edits(self, old, new):
        """The edited cases, where a case with no input has these fields."""
        files = [
            deepeval(deepeval_case("a", input=None, **f), deepeval_case("b")) for f in (old, new)
        ]
        return self.pair(*files, ALLOW_NEW).changed("new")

    def test_a_conversation_is_edited_by_its_scenario_or_its_users_turns_alone(self):
        def talk(asked, answered):
            turns = {"user": asked, "assistant": answered}
            return {"turns": [{"role": role, "content": text} for role, text in turns.items()]}

        self.assertEqual(self.edits(talk("Who?", "Me."), talk("Who?", "You.")), [])
        self.assertEqual(self.edits(talk("Who?", "Me."), talk("Why?", "Me.")), ["a"])
        self.assertEqual(self.edits({"scenario": "refund"}, {"scenario": "order"}), ["a"])

    def test_another_expectation_is_an_edit_and_another_order_is_not(self):
        def expecting(*conditions):
            return {"expectationsData": {"verdicts": [{"condition": c} for c in conditions]}}

        self.assertEqual(self.edits(expecting("polite", "brief"), expecting("polite")), ["a"])
        self.assertEqual(self.edits(expecting("polite", "brief"), expecting("brief", "polite")), [])

    def test_a_metric_that_the_trace_repeats_is_no_edit(self):
        self.assertEqual(self.edits({}, {"trace": {"metricsData": [deepeval_metric()]}}), [])

    def test_the_judge_does_not_decide_which_of_two_twins_a_rule_names(self):
        def twins(judge):
            metrics = (
                deepeval_metric(threshold=mark, evaluationModel=judge) for mark in (0.5, 0.9)
            )
            cases = (deepeval_case("a", m["threshold"] == 0.5, metricsData=[m]) for m in metrics)
            found = self.alone(deepeval(*cases))
            return found[min(found)]["candidate"]["passed"]

        self.assertEqual({twins(judge) for judge in "uvwxyz"}, {twins(None)})


class PydanticEvals(ToolTest):
    def test_a_passing_judges_reason_is_kept(self):
        case = pydantic_case("a", assertions={"judge": {"value": True, "reason": "It is polite."}})
        self.assertEqual(self.result(pydantic_evals(case))["reason"], "judge: It is polite.")

    def test_another_rubric_behind_the_deciding_score_is_another_grader(self):
        def scored(value, rubric):
            score = {"value": value, "source": {"arguments": {"rubric": rubric}}}
            return pydantic_evals(pydantic_case("a", assertions={}, scores={"judge": score}))

        self.assertRefused(
            self.pair(scored(0, "strict"), scored(1, "lenient")), "`grader`", "lenient"
        )

    def test_the_scores_include_the_time_and_the_metrics(self):
        case = pydantic_case("a", task_duration=2, metrics={"tokens": 7})
        self.assertEqual(
            self.result(pydantic_evals(case))["scores"], {"latency_ms": 2000, "tokens": 7}
        )

    def test_a_crash_with_no_message_is_still_an_error(self):
        crashed = pydantic_case("a", evaluator_failures=[{"name": "judge"}])
        result = self.result(pydantic_evals(crashed, pydantic_case("b")))
        self.assertEqual((result["passed"], result["error"]), (False, "error"))

    def test_another_input_is_an_edit(self):
        old, new = (pydantic_evals(pydantic_case("a", inputs=text)) for text in ("Who?", "Why?"))
        self.assertRefused(self.pair(old, new), "max_new")

    def test_a_name_is_a_repeat_only_if_it_has_a_source(self):
        repeats = [pydantic_case(f"a [{i}/2]", source_case_name="a", inputs="?") for i in (1, 2)]
        self.assertEqual(list(self.alone(pydantic_evals(*repeats))), ["a"])
        parts = [pydantic_case(f"a [{i}/2]") for i in (1, 2)]
        self.assertEqual(list(self.alone(pydantic_evals(*parts))), ["a [1/2]", "a [2/2]"])


class JUnit(ToolTest):
    def beside_a_pass(self, xml):
        return f'<testsuites><testsuite><testcase name="ok"/></testsuite>{xml}</testsuites>'

    def test_a_part_that_never_ran_is_refused(self):
        for xml in (
            '<testsuite name="refunds" failures="1"/>',
            '<testsuite name="refunds" tests="3" skipped="2"><properties/></testsuite>',
            '<testsuite><testsuite name="refunds" errors="1"/></testsuite>',
            '<testcase name="internal"><error message="internal error">refunds</error></testcase>',
            '<testcase classname="Test suite failed to run" name="x">'
            "<error>refunds</error></testcase>",
        ):
            with self.subTest(xml):
                file = self.beside_a_pass(xml)
                self.assertRefused(self.pair(junit(""), file), "did not finish", "refunds")

    def test_an_empty_or_skipped_suite_is_harmless(self):
        for counts in ('tests="0" errors="0"', 'tests="2" skipped="1" disabled="1"'):
            self.assertEqual(list(self.alone(self.beside_a_pass(f"<testsuite {counts}/>"))), ["ok"])

    def test_a_test_that_ctest_could_not_start_is_an_error(self):
        skipped = '<skipped message="Unable to find executable"/>'
        file = self.beside_a_pass(f'<testcase name="a" status="notrun">{skipped}</testcase>')
        self.assertEqual(self.result(file)["error"], "Unable to find executable")

    def test_googletests_skip_is_no_pass(self):
        file = self.beside_a_pass('<testcase name="a" status="run" result="skipped"/>')
        self.assertEqual(
            (self.result(file)["passed"], self.result(file).get("skipped")), (False, True)
        )

    def state(self, *testcases):
        """What the case a is, where these are the attributes and children of its rows."""
        rows = "".join(f'<testcase name="a" {rest}</testcase>' for rest in testcases)
        result = self.result(self.beside_a_pass(rows))
        states = [key for key in ("passed", "error", "skipped") if result.get(key)]
        return " ".join(states) or "failed"

    def test_each_status(self):
        for attributes, state in (
            ('status="run"', "passed"),
            ('status="failed"', "failed"),
            ('status="failure"', "failed"),
            ('status="error"', "failed"),
            ('status="disabled"', "skipped"),
            ('status="run" result="suppressed"', "skipped"),
            ('result="skipped"', "skipped"),
        ):
            self.assertEqual(self.state(f"{attributes}>"), state, attributes)

    def test_of_rows_with_one_name_a_failure_is_worst_and_then_an_error(self):
        for worse, milder, state in (
            ("><failure/>", "><error/>", "failed"),
            ("><failure/>", "><skipped/>", "failed"),
            ("><error/>", "><skipped/>", "error"),
        ):
            self.assertEqual((self.state(worse, milder), self.state(milder, worse)), (state, state))

    def test_empty_output_is_harmless(self):
        self.assertEqual(self.state("><system-out/>"), "passed")

    def test_a_failure_may_say_internal_error(self):
        self.assertEqual(self.state('><failure message="internal error"/>'), "failed")
