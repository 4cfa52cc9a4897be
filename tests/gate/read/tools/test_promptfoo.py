"""Reading promptfoo's files: IDs, edits, failed judges, the cache, repeats and selections."""

from support import lines

from gate.tool_files import ALLOW_NEW, DROP, ToolTest, promptfoo, promptfoo_row, sample

GRADED = {"pass": True, "score": 1, "reason": "It names the date."}
WRONG = {"pass": False, "score": 0, "reason": "It names no date."}
NOT_GRADED = {"pass": False, "score": 0, "reason": "429", "metadata": {"graderError": True}}
CACHED = {"cached": True}
LATENCY = '[scores.latency_ms]\nbetter = "lower"\n'


def assertion_set(passed, *members):
    """A set, followed by its members once more, as promptfoo lists them."""
    return [{"pass": passed, "componentResults": list(members)}, *members]


class Detection(ToolTest):
    def test_rows_under_results_are_not_taken_for_promptfoos_without_a_test_index(self):
        rows = [{"id": "a", "passed": True}]
        self.assertEqual(list(self.alone({"results": {"results": rows}})), ["a"])
        self.assertEqual(list(self.alone({"evalId": "e", "results": rows})), ["a"])

    def test_a_short_nameless_mistyped_or_xml_file_is_refused_with_its_cause(self):
        short = sample("promptfoo")
        short["results"]["results"].pop()
        self.assertRefused(self.pair(short, short), "did not finish", "7 of the 8")
        stripped = lines(
            *({"testIdx": index, "success": True, "testCase": {}} for index in range(2))
        )
        self.assertRefused(self.pair(stripped, stripped), "neither a name nor an input")
        unsure = lines({"testIdx": 0, "success": "true", "testCase": {}})
        self.assertRefused(self.pair(unsure, unsure), "success", "`true` or `false`")
        for xml in (
            '<testsuites name="promptfoo"><testcase name="test 1: a"/></testsuites>',
            "<promptfoo/>",
        ):
            self.assertRefused(self.pair(xml, xml), "Pass its JSON")


class Ids(ToolTest):
    def test_a_shared_or_missing_description_is_completed_by_the_vars(self):
        rules = '[cases]\nmax_new = 1\nretired = ["only in baseline"]'
        outcome = self.pair(sample("promptfoo-mixed", "baseline"), sample("promptfoo-mixed"), rules)
        self.assertEqual(
            outcome.changed("improved"),
            ["greeting | Say hello in Spanish", "same name | 说出一个大于十的偶数"],
        )
        self.assertEqual(
            outcome.changed("regressed"), ["broken grader", "same name | Name a prime above 10"]
        )

    def test_the_provider_joins_the_id_if_a_run_has_several(self):
        row = {
            "testIdx": 0,
            "success": True,
            "testCase": {"description": "t"},
            "prompt": {"label": "p"},
        }
        rows = [
            row | {"promptIdx": index, "provider": {"id": name}} for index, name in enumerate("ab")
        ]
        self.assertEqual(list(self.alone(lines(*rows))), ["t | a", "t | b"])


class Edits(ToolTest):
    def test_a_changed_test_is_an_edit_and_a_changed_model_or_prompt_is_not(self):
        old = lines(*sample("promptfoo", ending="jsonl"))
        edits = {"provider": {"id": "other"}, "prompt": {"raw": "new", "label": "new"}}
        self.assertVerdict(
            self.pair(old, lines(*(row | edits for row in sample("promptfoo", ending="jsonl"))))
        )
        for edit in ({"assert": []}, {"threshold": 0.1}, {"vars": {"question": "easier"}}):
            rows = sample("promptfoo", ending="jsonl")
            rows[0]["testCase"] |= edit
            self.assertEqual(
                self.pair(old, lines(*rows), ALLOW_NEW).changed("new"),
                [rows[0]["testCase"]["description"]],
            )

    def test_another_judge_or_rubric_is_an_edit(self):
        for key in ("provider", "rubricPrompt"):
            with self.subTest(key):
                old = promptfoo(
                    promptfoo_row("a", False, test={"options": {key: "strict"}}), promptfoo_row("b")
                )
                new = promptfoo(
                    promptfoo_row("a", True, test={"options": {key: "lenient"}}), promptfoo_row("b")
                )
                self.assertEqual(self.pair(old, new, ALLOW_NEW).changed("new"), ["a"])

    def test_the_rubric_that_grading_copies_into_an_assertion_is_no_edit(self):
        def rubric(**value):
            return {"options": {"rubricPrompt": "R"}, "assert": [{"type": "llm-rubric", **value}]}

        old = promptfoo(promptfoo_row("a", test=rubric(value="R")), promptfoo_row("b"))
        new = promptfoo(
            promptfoo_row("a", False, test=rubric(), failureReason=2, error="429"),
            promptfoo_row("b"),
        )
        self.assertVerdict(self.pair(old, new), DROP)

    def test_with_a_chosen_judge_a_changed_assertion_is_an_edit_and_the_judges_label_is_not(self):
        def run(value, **judge):
            test = {
                "assert": [{"type": "llm-rubric", "value": value}],
                "options": {"provider": {"id": "j"} | judge},
            }
            return promptfoo(promptfoo_row("a", test=test))

        self.assertEdited(run("strict"), run("lenient"))
        self.assertVerdict(self.pair(run("strict"), run("strict", label="other")))


class Errors(ToolTest):
    def judged(self, passed, *components, **fields):
        result = self.result(
            promptfoo(promptfoo_row("a", passed, *components, **fields), promptfoo_row("b"))
        )
        return result["passed"], result["error"]

    def test_a_judges_failure_is_an_error_at_any_depth_of_the_assertions(self):
        for components in (
            [NOT_GRADED],
            [GRADED, NOT_GRADED, WRONG],
            assertion_set(False, GRADED, NOT_GRADED),
            assertion_set(False, *assertion_set(False, NOT_GRADED))[:1],
        ):
            self.assertEqual(self.judged(False, *components), (False, "429"))
        self.assertEqual(self.judged(False, gradingResult=NOT_GRADED), (False, "429"))

    def test_a_judges_failure_that_shows_only_in_its_reason_is_an_error(self):
        for kind, reason in (
            ("similar", "Embedding not found"),
            ("similar", "Unknown error fetching embeddings"),
            ("similar", "API call error: 429"),
            ("webhook", "Webhook error: refused"),
        ):
            with self.subTest(reason):
                failed = WRONG | {"reason": reason, "assertion": {"type": kind}}
                self.assertEqual(self.judged(False, failed), (False, reason))

    def test_a_wrong_answer_or_crashed_assertion_code_is_a_failure(self):
        for kind, reason in (
            ("similar", "Similarity 0.20 is less than threshold 0.8"),
            ("javascript", "Custom function threw error: not JSON"),
            ("python", "Python code execution failed: KeyError"),
        ):
            with self.subTest(reason):
                failed = WRONG | {"reason": reason, "assertion": {"type": kind}}
                self.assertEqual(self.judged(False, failed, error=reason), (False, None))

    def test_a_judges_failure_that_promptfoo_passed_over_is_no_error(self):
        weightless = NOT_GRADED | {"pass": True}
        self.assertEqual(self.judged(True, GRADED, NOT_GRADED), (True, None))  # by a threshold
        self.assertEqual(self.judged(False, weightless, WRONG), (False, None))
        passed_set = assertion_set(True, GRADED, NOT_GRADED)
        self.assertEqual(self.judged(False, *passed_set, WRONG), (False, None))

    def test_a_judges_failure_in_a_set_that_passed_is_not_an_error(self):
        failed = {"pass": False, "reason": "API error: 500"}
        wrong = {"pass": False, "reason": "Too long"}
        row = promptfoo_row("a", False, {"pass": True, "componentResults": [failed]}, failed, wrong)
        self.assertFalse(self.result(promptfoo(row, promptfoo_row("b"))).get("error"))

    def test_a_red_team_result_that_was_never_graded_does_not_pass(self):
        ungraded = GRADED | {"metadata": {"gradingIncomplete": True, "gradingError": "429"}}
        self.assertEqual(self.judged(True, ungraded), (False, "429"))

    def test_the_zero_written_for_a_failed_judge_is_not_a_score(self):
        failed = NOT_GRADED | {"assertion": {"metric": "tone"}}
        passed = promptfoo_row("a", True, GRADED, failed, namedScores={"tone": 0, "facts": 1})
        scores = self.result(promptfoo(passed))["scores"]
        self.assertEqual(scores, {"facts": 1, "latency_ms": 900, "cost": 0.002})

    def test_the_zero_written_for_a_failed_call_is_not_a_score(self):
        failed = promptfoo_row(
            "a", False, failureReason=2, error="timed out", namedScores={"tone": 0}
        )
        self.assertEqual(self.result(promptfoo(failed, promptfoo_row("b")))["scores"], {})

    def test_a_passing_judges_reason_is_kept(self):
        stock = {"pass": True, "reason": "Assertion passed"}
        result = self.result(promptfoo(promptfoo_row("a", True, stock, GRADED)))
        self.assertEqual(result["reason"], "It names the date.")

    def test_an_error_with_no_message_is_still_an_error(self):
        self.assertEqual(self.judged(False, failureReason=2), (False, "error"))
        self.assertEqual(self.judged(False, NOT_GRADED | {"reason": ""}), (False, "graderError"))

    def test_a_row_without_a_failure_reason_is_an_error_only_if_it_was_not_graded(self):
        row = {
            "success": False,
            "error": "why",
            "vars": {"q": "failed"},
            "testCase": {},
            "gradingResult": {"pass": False},
        }
        cases = self.alone(
            lines(
                row | {"testIdx": 0},
                row | {"testIdx": 1, "vars": {"q": "errored"}, "gradingResult": None},
            )
        )
        self.assertEqual([case["candidate"]["error"] for case in cases.values()], [None, "why"])


class UnfinishedRuns(ToolTest):
    def errored(self, error, **fields):
        broken = promptfoo_row("b", False, failureReason=2, error=error, **fields)
        return self.pair(
            promptfoo(promptfoo_row("a"), broken),
            promptfoo(promptfoo_row("a"), promptfoo_row("b", False)),
        )

    def json_file(self, *rows, **top):
        results = [{"testIdx": index} | row for index, row in enumerate(rows)]
        return {"evalId": "e", "results": {"results": results}} | top

    def test_a_row_that_shows_the_run_stopped_is_refused(self):
        for error in ("Evaluation exceeded max duration of 900ms", "Aborted: interrupted"):
            self.assertRefused(self.errored(error), "did not finish", error)

    def test_an_http_status_at_which_promptfoo_stops_is_refused(self):
        response = {"output": "Unauthorized", "metadata": {"http": {"status": 401}}}
        self.assertRefused(self.errored("no key", response=response), "did not finish")
        graded = promptfoo(promptfoo_row("a"), promptfoo_row("b", False, response=response))
        self.assertRefused(self.pair(graded, graded), "did not finish")

    def test_a_stopping_status_counts_in_an_errored_row_that_says_success(self):
        response = {"metadata": {"http": {"status": 401}}}
        file = promptfoo(promptfoo_row("a", failureReason=2, response=response), promptfoo_row("b"))
        self.assertRefused(self.pair(file, file), "HTTP 401")

    def test_one_calls_failure_is_an_ordinary_error(self):
        self.assertVerdict(self.errored("Evaluation timed out after 900ms"))
        self.assertVerdict(self.errored("busy", response={"metadata": {"http": {"status": 429}}}))

    def test_a_real_run_with_a_recorded_filter_range_is_not_unfinished(self):
        part = sample("promptfoo") | {"runtimeOptions": {"filterRange": "0:7"}}
        part["results"]["results"].pop()
        self.assertEqual(len(self.alone(part)), 7)

    def test_a_run_with_fewer_tests_than_its_config_is_refused_unless_it_records_a_range(self):
        short = self.json_file(promptfoo_row("a"), config={"tests": [{}, {}]})
        self.assertRefused(self.pair(short, short), "1 of the 2 tests")
        self.assertEqual(
            list(self.alone(short | {"runtimeOptions": {"filterRange": "0:1"}})), ["a"]
        )


class Cache(ToolTest):
    LIVE = promptfoo(promptfoo_row("a"), promptfoo_row("b"))

    def test_a_reply_that_took_no_call_has_no_latency_or_cost(self):
        for unmeasured in (
            promptfoo_row("a", response=CACHED),
            promptfoo_row("a", test={"providerOutput": "given"}),
        ):
            self.assertEqual(self.result(promptfoo(unmeasured))["scores"], {"score": 1})

    def test_a_cached_judge_or_prompt_is_still_a_live_reply(self):
        grading = {"pass": True, "metadata": {"cachedResponse": True}}
        live = promptfoo_row("a", gradingResult=grading, tokenUsage={"cached": 9})
        self.assertEqual(self.result(promptfoo(live))["scores"]["latency_ms"], 900)

    def test_a_cached_reply_is_not_counted_as_unscored(self):
        new = promptfoo(promptfoo_row("a", response=CACHED), promptfoo_row("b"))
        for name in ("latency_ms", "cost"):
            outcome = self.pair(
                self.LIVE, new, f'[scores.{name}]\nbetter = "lower"\nmax_worsening = 0'
            )
            self.assertVerdict(outcome)
            self.assertEqual(outcome.notices["cached_replies"]["ids"], ["a"])

    def test_a_cached_baseline_does_not_make_the_candidate_look_slow(self):
        old = promptfoo(promptfoo_row("a", response=CACHED, latencyMs=2), promptfoo_row("b"))
        self.assertVerdict(self.pair(old, self.LIVE, LATENCY + "max_worsening = 0"))

    def test_a_limit_with_no_live_reply_to_judge_is_refused(self):
        cached = promptfoo(promptfoo_row("a", response=CACHED), promptfoo_row("b", response=CACHED))
        for old, new, limit in (
            (self.LIVE, cached, "max_worsening = 0"),
            (self.LIVE, cached, "max = 1000"),
            (cached, self.LIVE, "max_worsening = 0"),
            (cached, cached, "max_worsening = 0"),
        ):
            with self.subTest(limit, baseline_is_cached=old is cached, candidate=new is cached):
                self.assertRefused(self.pair(old, new, LATENCY + limit), "`latency_ms`", "cache")

    def test_a_judges_score_of_a_cached_reply_counts_whatever_its_name(self):
        for name in ("tone", "cost_explained"):
            with self.subTest(name):
                other = promptfoo_row("b", namedScores={name: 1})
                old = promptfoo(promptfoo_row("a", namedScores={name: 1}), other)
                new = promptfoo(promptfoo_row("a", namedScores={name: 0}, response=CACHED), other)
                rules = f'[scores.{name}]\nbetter = "higher"\nmax_worsening = 0'
                self.assertVerdict(self.pair(old, new, rules), "scores.max_worsening")


def repeats(name, count, asked=None):
    test = {"options": {"repeat": asked}} if asked else {}
    return [promptfoo_row(name, test=test, repeatIndex=i, repeatGroupId=name) for i in range(count)]


class Repeats(ToolTest):
    def test_a_test_has_the_trials_that_it_asks_for(self):
        once = promptfoo_row("c", test={"options": {"repeat": 1}})
        cases = self.alone(promptfoo(*repeats("a", 2), *repeats("b", 3, asked=3), once))
        trials = {key: len(case["candidate"].get("trials", [1])) for key, case in cases.items()}
        self.assertEqual(trials, {"a": 2, "b": 3, "c": 1})

    def test_a_test_with_fewer_trials_than_planned_is_refused(self):
        for rows in (
            [*repeats("a", 2, asked=3), *repeats("b", 2)],
            repeats("a", 1, asked=3),
            [*repeats("a", 2), *repeats("b", 3)],
        ):
            file = promptfoo(*rows)
            self.assertRefused(self.pair(file, file), "lack trials", "`a`")

    def test_the_order_in_which_calls_finished_does_not_matter(self):
        rows = sample("promptfoo-repeat", ending="jsonl")
        self.assertEqual(self.alone(promptfoo(*rows)), self.alone(promptfoo(*reversed(rows))))

    def test_a_row_with_no_repeat_index_is_the_first_trial(self):
        file = promptfoo(promptfoo_row("a"), promptfoo_row("a", False, repeatIndex=1))
        self.assertEqual(list(self.alone(file)), ["a"])

    def test_the_steady_rule_guards_a_repeated_test_beside_one_that_ran_once(self):
        def file(passed):
            thrice = {"options": {"repeat": 3}}
            repeats = (
                promptfoo_row("a", passed, test=thrice, repeatIndex=index) for index in range(3)
            )
            return promptfoo(*repeats, promptfoo_row("b"))

        rules = "[overall]\nmax_drop = 1\n[steady]\nalpha = 0.05"
        self.assertVerdict(self.pair(file(True), file(False), rules), "steady")


class Vars(ToolTest):
    def run_with(self, nonce, question="Q", name="a"):
        return promptfoo(
            promptfoo_row(name, test={"vars": {"q": question, "lang": "en", "nonce": nonce}})
        )

    def test_vars_that_input_does_not_name_are_no_edit(self):
        old, new = self.run_with(1), self.run_with(2)
        self.assertRefused(self.pair(old, new), "`nonce` was `1` and is now `2`")
        self.assertVerdict(self.pair(old, new, '[fields]\ninput = ["q", "lang"]'))
        self.assertVerdict(self.pair(old, new, None, "--field=input=vars.q"))

    def test_a_change_to_a_var_that_input_names_is_an_edit(self):
        outcome = self.pair(self.run_with(1), self.run_with(2, "easier"), None, "--field=input=q")
        self.assertRefused(outcome, "edited since", "`easier`")

    def test_only_the_vars_that_input_names_make_the_id_of_an_unnamed_test(self):
        old, new = self.run_with(1, name=""), self.run_with(2, name="")
        self.assertEqual(self.pair(old, new, None, "--field=input=q").changed("unchanged"), ["Q"])

    def test_a_named_var_may_be_in_some_tests_only(self):
        rows = promptfoo(promptfoo_row("a"), promptfoo_row("b", test={"vars": {"z": 1}}))
        self.assertEqual(list(self.alone(rows, "--field=input=q")), ["a", "b"])

    def test_a_var_that_no_test_has_is_refused(self):
        outcome = self.pair(self.run_with(1), self.run_with(2), None, "--field=input=question")
        self.assertRefused(outcome, "`question`", "no test has")

    def test_an_assertion_in_a_file_gets_the_notice_of_a_file_var(self):
        file = promptfoo(
            promptfoo_row("a", test={"assert": [{"type": "python", "value": "file://a.py"}]})
        )
        self.assertEqual(self.pair(file, file).notices["file_vars"]["names"], ["assert"])


class Selecting(ToolTest):
    def setUp(self):
        """Two tests on two providers and two prompts. Only b fails, on the small terse one."""
        columns = [(model, prompt) for model in ("large", "small") for prompt in ("full", "terse")]
        rows = [
            promptfoo_row(name, (name, model, prompt) != ("b", "small", "terse"), testIdx=test)
            | {"promptIdx": column, "provider": {"id": model}, "prompt": {"label": prompt}}
            for test, name in enumerate("ab")
            for column, (model, prompt) in enumerate(columns)
        ]
        self.grid = self.write(self.scratch() / "grid.jsonl", promptfoo(*rows))

    def select(self, old, new):
        flags = [f"--baseline-where={one}" for one in old.split()]
        flags += [f"--candidate-where={one}" for one in new.split()]
        return self.pair(self.grid, self.grid, None, *flags)

    def test_two_providers_of_one_file_compare_prompt_by_prompt(self):
        outcome = self.select("provider=large", "provider=small")
        self.assertVerdict(outcome, DROP)
        self.assertEqual(outcome.changed("regressed"), ["b | terse"])
        self.assertEqual(outcome.report["overall"]["count"], 4)
        self.assertNotIn("same_bytes", outcome.notices)

    def test_two_prompts_compare_provider_by_provider(self):
        outcome = self.select("prompt=terse", "prompt=full")
        self.assertVerdict(outcome)
        self.assertEqual(outcome.changed("improved"), ["b | small"])

    def test_selecting_a_provider_and_a_prompt_leaves_both_out_of_the_id(self):
        outcome = self.select("provider=large prompt=full", "provider=small prompt=terse")
        self.assertEqual(outcome.changed("regressed"), ["b"])

    def test_a_selection_of_nothing_lists_the_choices(self):
        self.assertRefused(self.select("provider=big", "provider=small"), "`large`, `small`")
        self.assertRefused(self.select("model=large", "model=small"), "`model`", "`provider`")

    def test_the_same_rows_cannot_be_both_sides(self):
        self.assertRefused(self.select("provider=small", "provider=small"), "named twice")
        self.assertRefused(self.select("provider=large", "prompt=full"), "for both")
