"""promptfoo's files: failed judges, the cache, repeats, numbered rows, and selections."""

from support import Shards

from gate.tool_files import ALLOW_NEW, DROP, ToolTest, promptfoo, sample
from gate.tool_files import promptfoo_row as row

GRADED = {"pass": True, "score": 1, "reason": "It names the date."}
WRONG = {"pass": False, "score": 0, "reason": "It names no date."}
NOT_GRADED = {"pass": False, "score": 0, "reason": "429", "metadata": {"graderError": True}}
CACHED = {"cached": True}
LATENCY = '[scores.latency_ms]\nbetter = "lower"\n'


def assertion_set(passed, *members):
    """A set, followed by its members once more, as promptfoo lists them."""
    return [{"pass": passed, "componentResults": list(members)}, *members]


class Judges(ToolTest):
    def judged(self, passed, *components, **fields):
        result = self.result(promptfoo(row("a", passed, *components, **fields), row("b")))
        return result["passed"], result["error"]

    def test_a_judges_failure_is_an_error_wherever_it_stands(self):
        for components in (
            [NOT_GRADED],
            [GRADED, NOT_GRADED, WRONG],
            assertion_set(False, GRADED, NOT_GRADED),
            assertion_set(False, *assertion_set(False, NOT_GRADED))[:1],
        ):
            self.assertEqual(self.judged(False, *components), (False, "429"))
        self.assertEqual(self.judged(False, gradingResult=NOT_GRADED), (False, "429"))

    def test_so_is_one_that_only_its_reason_shows(self):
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

    def test_an_attack_that_was_never_graded_is_no_pass(self):
        ungraded = GRADED | {"metadata": {"gradingIncomplete": True, "gradingError": "429"}}
        self.assertEqual(self.judged(True, ungraded), (False, "429"))

    def test_the_0_of_a_failed_judge_is_no_score(self):
        failed = NOT_GRADED | {"assertion": {"metric": "tone"}}
        passed = row("a", True, GRADED, failed, namedScores={"tone": 0, "facts": 1})
        scores = self.result(promptfoo(passed))["scores"]
        self.assertEqual(scores, {"facts": 1, "latency_ms": 900, "cost": 0.002})

    def test_a_passing_judges_reason_is_kept(self):
        stock = {"pass": True, "reason": "Assertion passed"}
        result = self.result(promptfoo(row("a", True, stock, GRADED)))
        self.assertEqual(result["reason"], "It names the date.")

    def test_another_judge_or_rubric_is_an_edit(self):
        for key in ("provider", "rubricPrompt"):
            with self.subTest(key):
                old = promptfoo(row("a", False, test={"options": {key: "strict"}}), row("b"))
                new = promptfoo(row("a", True, test={"options": {key: "lenient"}}), row("b"))
                self.assertEqual(self.pair(old, new, ALLOW_NEW).changed("new"), ["a"])

    def test_the_rubric_that_grading_copies_into_an_assertion_is_no_edit(self):
        def rubric(**value):
            return {"options": {"rubricPrompt": "R"}, "assert": [{"type": "llm-rubric", **value}]}

        old = promptfoo(row("a", test=rubric(value="R")), row("b"))
        new = promptfoo(row("a", False, test=rubric(), failureReason=2, error="429"), row("b"))
        self.assertVerdict(self.pair(old, new), DROP)

    def test_an_error_with_no_message_is_still_an_error(self):
        self.assertEqual(self.judged(False, failureReason=2), (False, "error"))
        self.assertEqual(self.judged(False, NOT_GRADED | {"reason": ""}), (False, "graderError"))

    def test_the_0_of_a_failed_call_is_no_score(self):
        failed = row("a", False, failureReason=2, error="timed out", namedScores={"tone": 0})
        self.assertEqual(self.result(promptfoo(failed, row("b")))["scores"], {})


class UnfinishedRuns(ToolTest):
    def errored(self, error, **fields):
        broken = row("b", False, failureReason=2, error=error, **fields)
        return self.pair(promptfoo(row("a"), broken), promptfoo(row("a"), row("b", False)))

    def test_a_row_that_shows_the_run_stopped_is_refused(self):
        for error in ("Evaluation exceeded max duration of 900ms", "Aborted: interrupted"):
            self.assertRefused(self.errored(error), "did not finish", error)

    def test_so_is_a_status_at_which_promptfoo_stops(self):
        response = {"output": "Unauthorized", "metadata": {"http": {"status": 401}}}
        self.assertRefused(self.errored("no key", response=response), "did not finish")
        graded = promptfoo(row("a"), row("b", False, response=response))
        self.assertRefused(self.pair(graded, graded), "did not finish")

    def test_one_calls_failure_is_an_ordinary_error(self):
        self.assertVerdict(self.errored("Evaluation timed out after 900ms"))
        self.assertVerdict(self.errored("busy", response={"metadata": {"http": {"status": 429}}}))

    def test_a_range_that_the_file_records_is_whole(self):
        part = sample("promptfoo") | {"runtimeOptions": {"filterRange": "0:7"}}
        part["results"]["results"].pop()
        self.assertEqual(len(self.alone(part)), 7)

    def test_a_stopping_status_counts_in_an_errored_row_that_says_success(self):
        response = {"metadata": {"http": {"status": 401}}}
        file = promptfoo(row("a", failureReason=2, response=response), row("b"))
        self.assertRefused(self.pair(file, file), "HTTP 401")


class Cache(ToolTest):
    LIVE = promptfoo(row("a"), row("b"))

    def test_a_reply_that_took_no_call_has_no_latency_or_cost(self):
        for unmeasured in (
            row("a", response=CACHED),
            row("a", test={"providerOutput": "given"}),
        ):
            self.assertEqual(self.result(promptfoo(unmeasured))["scores"], {"score": 1})

    def test_a_cached_judge_or_prompt_is_still_a_live_reply(self):
        grading = {"pass": True, "metadata": {"cachedResponse": True}}
        live = row("a", gradingResult=grading, tokenUsage={"cached": 9})
        self.assertEqual(self.result(promptfoo(live))["scores"]["latency_ms"], 900)

    def test_a_cached_reply_is_not_counted_as_unscored(self):
        new = promptfoo(row("a", response=CACHED), row("b"))
        for name in ("latency_ms", "cost"):
            outcome = self.pair(
                self.LIVE, new, f'[scores.{name}]\nbetter = "lower"\nmax_worsening = 0'
            )
            self.assertVerdict(outcome)
            self.assertEqual(outcome.notices["cached_replies"]["ids"], ["a"])

    def test_a_cached_baseline_does_not_make_the_candidate_look_slow(self):
        old = promptfoo(row("a", response=CACHED, latencyMs=2), row("b"))
        self.assertVerdict(self.pair(old, self.LIVE, LATENCY + "max_worsening = 0"))

    def test_a_limit_with_no_live_reply_to_judge_is_refused(self):
        cached = promptfoo(row("a", response=CACHED), row("b", response=CACHED))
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
                other = row("b", namedScores={name: 1})
                old = promptfoo(row("a", namedScores={name: 1}), other)
                new = promptfoo(row("a", namedScores={name: 0}, response=CACHED), other)
                rules = f'[scores.{name}]\nbetter = "higher"\nmax_worsening = 0'
                self.assertVerdict(self.pair(old, new, rules), "scores.max_worsening")


def repeats(name, count, asked=None):
    test = {"options": {"repeat": asked}} if asked else {}
    return [row(name, test=test, repeatIndex=i, repeatGroupId=name) for i in range(count)]


class Repeats(ToolTest):
    def test_a_test_has_the_trials_that_it_asks_for(self):
        once = row("c", test={"options": {"repeat": 1}})
        cases = self.alone(promptfoo(*repeats("a", 2), *repeats("b", 3, asked=3), once))
        trials = {key: len(case["candidate"].get("trials", [1])) for key, case in cases.items()}
        self.assertEqual(trials, {"a": 2, "b": 3, "c": 1})

    def test_fewer_is_a_lost_trial(self):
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
        file = promptfoo(row("a"), row("a", False, repeatIndex=1))
        self.assertEqual(list(self.alone(file)), ["a"])

    def test_the_steady_rule_guards_a_repeated_test_beside_one_that_ran_once(self):
        def file(passed):
            thrice = {"options": {"repeat": 3}}
            repeats = (row("a", passed, test=thrice, repeatIndex=index) for index in range(3))
            return promptfoo(*repeats, row("b"))

        rules = "[overall]\nmax_drop = 1\n[steady]\nalpha = 0.05"
        self.assertVerdict(self.pair(file(True), file(False), rules), "steady")


def sheet(questions, failing=""):
    """A run of a CSV's tests, which promptfoo names by their rows."""
    rows = (
        row(f"Row #{number}", question not in failing, test={"vars": {"q": question}})
        for number, question in enumerate(questions, 1)
    )
    return promptfoo(*rows)


class NumberedRows(ToolTest):
    def test_reordered_rows_pair_by_their_vars(self):
        outcome = self.pair(sheet("ABC", "C"), sheet("CBA", "A"))
        self.assertEqual(
            (outcome.changed("regressed"), outcome.changed("improved")), (["A"], ["C"])
        )

    def test_moving_tests_out_of_a_csv_changes_nothing(self):
        unnamed = promptfoo(*(row("", test={"vars": {"q": question}}) for question in "AB"))
        self.assertEqual(self.pair(sheet("AB"), unnamed).changed("unchanged"), ["A", "B"])

    def test_a_description_that_only_begins_like_a_number_is_a_name(self):
        self.assertEqual(list(self.alone(promptfoo(row("Row #1 of seats")))), ["Row #1 of seats"])

    def test_critical_ids_go_by_the_baselines_numbering(self):
        old, new = sheet("ABC", "ABC"), sheet("NABC", "NABC")
        for name, critical in (
            ("Row #2", ["B"]),
            ("B", ["B"]),
            ("Row #4", ["N"]),
            ("Row #*", ["A", "B", "C", "N"]),
        ):
            with self.subTest(name):
                outcome = self.pair(old, new, f'{ALLOW_NEW}\n[critical]\nids = ["{name}"]')
                self.assertEqual(sorted(outcome.report["gate"]["critical_failures"]), critical)
        self.assertRefused(self.pair(old, old, '[critical]\nids = ["Row #4"]'), "matches nothing")

    def test_a_pattern_for_every_row_covers_one_that_replaced_another(self):
        rules = f'{ALLOW_NEW}\nretired = ["B"]\n[critical]\nids = ["Row #*"]'
        self.assertVerdict(self.pair(sheet("AB"), sheet("AC", "C"), rules), "critical")

    def test_a_waiver_stays_with_its_case(self):
        rules = '[[waivers]]\nid = "Row #1"\nreason = "known"\nexpires = 2099-01-01'
        self.assertVerdict(self.pair(sheet("AB"), sheet("BA", "A"), rules))
        self.assertVerdict(self.pair(sheet("AB"), sheet("BA", "B"), rules), DROP)

    def test_so_does_a_retirement(self):
        rules = '[cases]\nretired = ["Row #1"]'
        self.assertVerdict(self.pair(sheet("AB"), sheet("B"), rules))
        self.assertRefused(self.pair(sheet("AB"), sheet("A"), rules), "only the baseline", "`B`")

    def test_a_suite_may_list_the_numbers(self):
        listed = [{"id": "Row #1", "critical": True, "slice": "first"}, {"id": "Row #2"}]
        cases = {"suite": "v1", "cases": listed}
        outcome = self.gate(cases, sheet("AB", "B"), sheet("BA", "A"))
        self.assertVerdict(outcome, "critical")
        self.assertEqual(outcome.report["gate"]["critical_failures"], ["A"])
        self.assertEqual(outcome.report["worst_slice"], "first")

    def test_such_a_suite_may_grow_by_a_row(self):
        cases = {"suite": "v1", "cases": [{"id": f"Row #{number}"} for number in (1, 2, 3)]}
        outcome = self.gate(cases, sheet("AB"), sheet("NAB"), ALLOW_NEW)
        self.assertVerdict(outcome)
        self.assertEqual(outcome.changed("new"), ["N"])

    def test_shards_that_each_count_from_1_stay_apart(self):
        self.assertEqual(list(self.alone(Shards([sheet("AB"), sheet("CD")]))), list("ABCD"))


class Vars(ToolTest):
    def run_with(self, nonce, question="Q", name="a"):
        return promptfoo(row(name, test={"vars": {"q": question, "lang": "en", "nonce": nonce}}))

    def test_vars_that_input_does_not_name_are_no_edit(self):
        old, new = self.run_with(1), self.run_with(2)
        self.assertRefused(self.pair(old, new), "`nonce` was `1` and is now `2`")
        self.assertVerdict(self.pair(old, new, '[fields]\ninput = ["q", "lang"]'))
        self.assertVerdict(self.pair(old, new, None, "--field=input=vars.q"))

    def test_those_that_it_names_still_are(self):
        outcome = self.pair(self.run_with(1), self.run_with(2, "easier"), None, "--field=input=q")
        self.assertRefused(outcome, "edited since", "`easier`")

    def test_they_alone_make_the_id_of_an_unnamed_test(self):
        old, new = self.run_with(1, name=""), self.run_with(2, name="")
        self.assertEqual(self.pair(old, new, None, "--field=input=q").changed("unchanged"), ["Q"])

    def test_a_var_that_no_test_has_is_refused(self):
        outcome = self.pair(self.run_with(1), self.run_with(2), None, "--field=input=question")
        self.assertRefused(outcome, "`question`", "no test has")

    def test_an_assertion_in_a_file_gets_the_notice_of_a_file_var(self):
        file = promptfoo(row("a", test={"assert": [{"type": "python", "value": "file://a.py"}]}))
        self.assertEqual(self.pair(file, file).notices["file_vars"]["names"], ["assert"])


class Selecting(ToolTest):
    def setUp(self):
        """Two tests on two providers and two prompts. Only b fails, on the small terse one."""
        columns = [(model, prompt) for model in ("large", "small") for prompt in ("full", "terse")]
        rows = [
            row(name, (name, model, prompt) != ("b", "small", "terse"), testIdx=test)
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

    def test_both_keys_leave_the_tests_own_names(self):
        outcome = self.select("provider=large prompt=full", "provider=small prompt=terse")
        self.assertEqual(outcome.changed("regressed"), ["b"])

    def test_a_selection_of_nothing_lists_the_choices(self):
        self.assertRefused(self.select("provider=big", "provider=small"), "`large`, `small`")
        self.assertRefused(self.select("model=large", "model=small"), "`model`", "`provider`")

    def test_the_same_rows_cannot_be_both_sides(self):
        self.assertRefused(self.select("provider=small", "provider=small"), "named twice")
        self.assertRefused(self.select("provider=large", "prompt=full"), "for both")

    def test_another_tools_rows_cannot_be_selected(self):
        file = sample("deepeval")
        outcome = self.pair(file, file, None, "--baseline-where=provider=a")
        self.assertRefused(outcome, "cannot be selected", "`deepeval`")
