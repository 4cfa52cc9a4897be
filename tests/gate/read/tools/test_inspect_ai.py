"""Reading Inspect AI's logs: scores, errors, IDs, edits and graders."""

from support import Shards

from gate.tool_files import ALLOW_NEW, DROP, ToolTest, archive, inspect_log, packed

NAN = float("nan")


def log_with(**fields):
    """Return a log of two right answers, with these fields set on the first sample."""
    log = inspect_log("C", "C")
    log["samples"][0] |= fields
    return log


class InspectTest(ToolTest):
    def passes(self, log, *flags):
        return [case["candidate"]["passed"] for case in self.alone(log, *flags).values()]

    def log(self, **sample):
        log = inspect_log("C")
        log["samples"][0] |= sample
        return log


class Scores(InspectTest):
    def test_letters_words_and_numbers_are_read_as_scores(self):
        log = inspect_log("C", "P", "I", True, "yes", "1.0", 0.5, "N")
        self.assertEqual(self.passes(log), [True, False, False, True, True, True, False, False])
        self.assertEqual(
            self.passes(log, "--pass-at=0.5"), [True, True, False, True, True, True, True, False]
        )

    def test_a_value_outside_0_to_1_or_not_a_number_is_refused(self):
        for value, fragment in (
            (1.5, "--pass-at"),
            (-1, "--pass-at"),
            ("good", '"good"'),
            ([1], "[1]"),
        ):
            self.assertRefused(
                self.pair(inspect_log(1), inspect_log(value)), fragment, "samples[0]"
            )
        self.assertEqual(self.passes(inspect_log(4, 3.9), "--pass-at=4"), [True, False])

    def test_the_baselines_headline_chooses_the_deciding_score(self):
        old = inspect_log({"x": 0, "y": 1}, results={"headline": {"scorer": "s", "score": "y"}})
        outcome = self.pair(old, inspect_log({"x": 1, "y": 0}))
        self.assertVerdict(outcome, "overall.max_drop")
        self.assertEqual(outcome.notices["scorer_chosen"]["choices"], ["s.x", "s.y"])
        self.assertVerdict(self.pair(old, inspect_log({"x": 1, "y": 0}), None, "--scorer=s.x"))
        self.assertRefused(
            self.pair(old, inspect_log({"x": 1})), "no score `s.y`", "candidate.json"
        )

    def test_the_headline_scorer_decides_even_if_it_is_not_the_first(self):
        top = {"results": {"headline": {"scorer": "t"}}}
        old, new = (
            self.log(scores={"s": {"value": 1}, "t": {"value": value}}) | top for value in (1, 0)
        )
        self.assertVerdict(self.pair(old, new), DROP)

    def test_an_unscored_first_sample_does_not_choose_the_score(self):
        old, new = inspect_log(NAN, {"x": 1}), inspect_log({"x": 1}, {"x": 0})
        self.assertVerdict(self.pair(old, new), DROP)

    def test_an_unscored_first_sample_does_not_hide_the_keys_of_a_dict_score(self):
        log = inspect_log(float("nan"), {"tone": 1}, {"tone": 1})
        outcome = self.pair(log, log, "[cases]\nmax_error_rate = 1")
        passes = [case["candidate"]["passed"] for case in outcome.report["cases"]]
        self.assertEqual(passes, [False, True, True])

    def test_a_reducer_other_than_the_mean_gets_a_notice(self):
        for reducer in ("mean", "max"):
            config = {"epochs": 2, "epochs_reducer": [reducer]}
            log = inspect_log(1, 0, ids="aa", inputs="AA", eval={"task": "t", "config": config})
            log["samples"][1]["epoch"] = 2
            self.assertEqual("epoch_reducer" in self.pair(log, log).notices, reducer == "max")


class Errors(InspectTest):
    def test_an_unscored_sample_is_an_error(self):
        for value, error in ((float("nan"), "s: NaN"), (None, "s: null")):
            outcome = self.pair(inspect_log(1, 1), inspect_log(1, value))
            self.assertVerdict(outcome, "overall.max_drop")
            self.assertEqual(outcome.report["cases"][1]["candidate"]["error"], error)

    def test_an_errored_sample_fails_whatever_its_score(self):
        for value in (1, None, "unreadable"):
            new = inspect_log(1, value)
            new["samples"][1]["error"] = {"message": "timed out"}
            outcome = self.pair(inspect_log(1, 1), new)
            self.assertVerdict(outcome, "overall.max_drop")
            self.assertEqual(outcome.report["cases"][1]["candidate"]["error"], "timed out")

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

    def test_only_an_operators_limit_is_an_error(self):
        self.assertEqual(self.result(log_with(limit={"type": "operator"}))["passed"], False)
        self.assertEqual(self.result(log_with(limit={"type": "token"}))["passed"], True)

    def test_an_error_may_be_plain_text(self):
        self.assertEqual(self.result(log_with(error="timed out"))["error"], "timed out")

    def test_an_unscored_sample_has_no_latency(self):
        result = self.result(log_with(scores={"s": {"value": NAN}}, total_time=1))
        self.assertEqual(result["scores"], {})


class Cache(InspectTest):
    def test_a_cached_reply_loses_its_latency_and_a_reply_with_a_cached_judge_keeps_it(self):
        read, write = ({"event": "model", "cache": way} for way in ("read", "write"))
        scoring = {"event": "span_begin", "type": "scorers"}
        for events, latency in (([read], None), ([write, read], None), ([write, scoring, read], 2)):
            result = self.result(log_with(events=events, total_time=0.002))
            self.assertEqual(result["scores"].get("latency_ms"), latency)

    def test_only_a_models_cache_before_any_scorer_makes_a_reply_cached(self):
        read = {"event": "model", "cache": "read"}
        for events in ([{"type": "scorer"}, read], [read | {"event": "tool"}]):
            self.assertFalse(self.result(log_with(events=events)).get("cached"))


class Ids(InspectTest):
    def test_numbered_samples_are_paired_by_their_input(self):
        outcome = self.pair(
            inspect_log(1, 0, ids=[1, 2], inputs="AB"), inspect_log(1, 0, ids=[1, 2], inputs="BA")
        )
        self.assertEqual(
            (outcome.changed("regressed"), outcome.changed("improved")), (["A"], ["B"])
        )
        self.assertEqual(list(self.alone(inspect_log(1, 1, ids=[1, 3]))), ["1", "3"])

    def test_ids_larger_than_the_dataset_are_kept_as_names(self):
        self.assertEqual(list(self.alone(inspect_log("C", "C", ids=[7, 9]))), ["7", "9"])

    def test_equal_inputs_are_numbered_and_long_inputs_get_a_readable_id(self):
        log = inspect_log(
            1, 0, 1, 1, ids=[1, 2, 3, 4], inputs=["A", "A", "word " * 50 + "x", "word " * 50 + "y"]
        )
        outcome = self.pair(log, log)
        self.assertEqual(outcome.notices["equal_inputs"]["ids"], ["A", "A #2"])
        self.assertRegex(outcome.report["cases"][3]["id"], r"^word word .*… [0-9a-f]{8}$")

    def test_the_task_joins_the_id_if_a_side_has_several(self):
        logs = Shards([inspect_log(1), inspect_log(0, eval={"task": "u"})])
        self.assertEqual(list(self.alone(logs)), ["a | t", "a | u"])

    def test_numbered_samples_with_one_input_pair_by_their_choices(self):
        def quiz(*questions):
            log = inspect_log(1, 0, ids=[1, 2], inputs=["Which?"] * 2)
            for sample, choices in zip(log["samples"], questions, strict=True):
                sample |= {"choices": list(choices), "target": "AB"[choices.index(min(choices))]}
            return log

        outcome = self.pair(quiz("ab", "cd"), quiz("ba", "dc"))
        self.assertEqual(outcome.changed("unchanged"), ["Which?", "Which? #2"])


class Edits(InspectTest):
    def test_a_changed_target_is_an_edit_and_a_changed_scorer_another_grader(self):
        new = inspect_log(1, 1)
        new["samples"][0]["target"] = "easier"
        self.assertEqual(self.pair(inspect_log(0, 1), new, ALLOW_NEW).changed("new"), ["a"])
        logs = [
            inspect_log(1, eval={"task": "t", "scorers": [{"name": "s", "options": {"model": m}}]})
            for m in "ab"
        ]
        self.assertRefused(self.pair(*logs), "`grader`")

    def test_a_messages_random_id_is_no_edit(self):
        old, new = (
            self.log(input=[{"id": message_id, "role": "user", "content": "Why?"}])
            for message_id in "xy"
        )
        self.assertVerdict(self.pair(old, new))

    def test_shuffling_choices_is_no_edit_but_changing_a_choice_or_the_answer_is(self):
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

    def test_a_shuffle_of_more_than_26_choices_is_no_edit(self):
        choices = [f"choice {n}" for n in range(28)]
        old = self.log(choices=choices, target="2")
        self.assertVerdict(self.pair(old, self.log(choices=choices[::-1], target="A")))
        self.assertEdited(old, self.log(choices=choices, target="1"))

    def test_a_changed_target_that_names_no_choice_is_an_edit(self):
        self.assertEdited(*(self.log(choices=["x", "y"], target=target) for target in "CD"))


class Graders(InspectTest):
    def judged(self, judge, name="model_graded_qa", role="grader", **options):
        scorer = {"name": name, "score_name": "s", "options": options}
        return inspect_log(
            "C", eval={"task": "t", "scorers": [scorer], "model_roles": {role: judge}}
        )

    def test_another_judge_is_another_grader_only_if_the_scorer_uses_it(self):
        for how, code in (
            ({}, 2),
            ({"role": "critic", "model_role": "critic"}, 2),
            ({"name": "match"}, 0),
            ({"model": "own"}, 0),
        ):
            for judges in ("xy", [{"model": "x"}, {"model": "y"}]):
                outcome = self.pair(*(self.judged(judge, **how) for judge in judges))
                self.assertEqual(outcome.code, code, how)
                if code == 2:
                    self.assertRefused(outcome, "`grader`")
        old, new = (self.judged({"model": "x", "args": arguments}) for arguments in (1, 2))
        self.assertVerdict(self.pair(old, new))

    def test_another_model_in_the_graders_role_is_another_grader(self):
        for scorer in ("inspect_ai/model_graded_qa", "my_judge"):
            with self.subTest(scorer):
                task = {"task": "t", "scorers": [{"name": scorer, "score_name": "s"}]}
                old, new = (
                    inspect_log(1, eval=task | {"model_roles": {"grader": {"model": model}}})
                    for model in ("strict", "lenient")
                )
                self.assertRefused(self.pair(old, new), "`grader`", "lenient")

    def test_the_order_of_a_scorers_options_is_no_change(self):
        self.assertVerdict(self.pair(self.judged("x", a=1, b=2), self.judged("x", b=2, a=1)))

    def test_a_key_of_a_dict_score_has_its_scorers_grader(self):
        old, new = (self.judged(judge) for judge in "xy")
        for log in (old, new):
            log["samples"][0]["scores"] = {"s": {"value": {"tone": 1}}}
        self.assertRefused(self.pair(old, new), "grader")

    def test_a_scorers_second_use_has_its_own_grader(self):
        def log(judge):
            scorers = [{"name": "s", "options": {"model": model}} for model in ("x", judge)]
            return self.log(scores={"s": {"value": 1}, "s1": {"value": 1}}) | {
                "eval": {"task": "t", "scorers": scorers}
            }

        self.assertRefused(self.pair(log("x"), log("y"), None, "--scorer=s1"), "grader")


class UnusableLogs(InspectTest):
    def test_an_unfinished_broken_or_unscored_log_is_refused_with_its_cause(self):
        refused = {
            "cancelled": inspect_log(1, status="cancelled"),
            "invalidated": inspect_log(1, invalidated=True),
            "1 of 2 planned": inspect_log(1, eval={"task": "t", "dataset": {"sample_ids": [1, 2]}}),
            "--log-samples": inspect_log(),
            "appears twice": inspect_log(1, 0, ids="aa"),
            "no pass field, and no scores": inspect_log(samples=[{"id": "a", "input": "A"}]),
            "did not finish": archive({"_journal/start.json": {}}),
            "not valid `zip`": archive(packed(inspect_log(1)))[:-30],
            "no known format": archive({"other.json": {}}),
        }
        for fragment, log in refused.items():
            self.assertRefused(self.pair(log, log), fragment)

    def test_a_log_that_succeeded_in_part_is_refused(self):
        for cause, log in (
            ("early stopping", inspect_log(1, results={"early_stopping": {"early_stops": [{}]}})),
            ("1 of 3 planned", inspect_log(1, results={"total_samples": 3})),
            ("invalidation", log_with(invalidation={"author": "me"})),
        ):
            self.assertRefused(self.pair(log, log), "did not finish", cause)
