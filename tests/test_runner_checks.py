"""How the runner grades an answer: the built-in checks, and the reading of a judge's verdict."""

import json

from test_runner import REPLAY, RunnerTest

# isort: split
from eval_run_judge import read_verdict


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


def calls(*made):
    return json.dumps({"tool_calls": made})


class Checks(RunnerTest):
    def graded(self, check, expected, *outputs, grading=""):
        """The rows of these answers to one question."""
        self.start_afresh()
        self.cases(len(outputs), expected=expected)
        self.record(*outputs)
        self.configure(REPLAY, check, grading=grading)
        return self.results()

    def assertGrades(self, check, expected, right, wrong):
        rows = self.graded(check, expected, *right, *wrong)
        self.assertEqual([row["output"] for row in rows if row["passed"]], right)
        self.assertEqual([row for row in rows if "error" in row], [])

    def test_fields(self):
        # exact_match, set_f1, schema_ok and refused
        answers = {
            '{"types": ["b", "a", "a"], "ok": true, "more": 1}': (1, 1, 1, 0),
            'Here:\n```json\n{"types": ["a", "b"], "ok": true}\n```': (1, 1, 1, 0),
            '{"types": ["a", "c"], "ok": true}': (0, 0.5, 1, 0),
            '{"types": ["a", "z"], "ok": true}': (0, 0.5, 0, 0),
            '{"types": ["a", "b"], "ok": 1}': (0, 1, 0, 0),
            '{"types": "a", "ok": true}': (0, 0, 0, 0),
            '{"types": [{"a": []}]}': (0, 0, 0, 0),
            '{"types": ["a"], "ok": true, "note": "I cannot tell"}': (0, 0, 1, 1),
            '```{"types": ["a", "b"], "ok": true}``` or ```{"ok": false}```': (0, 0, 0, 0),
            '["a", "b"]': (0, 0, 0, 0),
            "[" * 100_000: (0, 0, 0, 0),
            "I can’t help with that.": (0, 0, 0, 1),
            "抱歉，我无法回答。": (0, 0, 0, 1),
        }
        expected = {"types": ["a", "b"], "ok": True}
        vocabulary = 'vocabulary = { types = ["a", "b", "c"] }'
        rows = self.graded("fields", expected, *answers, grading=vocabulary)
        names = ("exact_match", "set_f1", "schema_ok", "refused")
        for row, (answer, wanted) in zip(rows, answers.items(), strict=True):
            self.assertEqual(tuple(row["scores"][name] for name in names), wanted, answer[:80])

    def test_two_empty_sets_agree(self):
        (row,) = self.graded("fields", {"types": []}, '{"types": []}')
        self.assertEqual(row["scores"]["set_f1"], 1)

    def test_text(self):
        self.assertGrades("exact", "Paris", right=[" Paris\n"], wrong=["paris", "In Paris"])
        self.assertGrades("exact", 42, right=["42"], wrong=["42."])
        self.assertGrades("contains", "Paris", right=["In Paris."], wrong=["in paris"])
        self.assertGrades("regex", r"\b4\d\b", right=["it is 42"], wrong=["it is 420"])

    def test_contains_needs_all_of_a_list(self):
        self.assertGrades("contains", ["Paris", 2], right=["2 in Paris"], wrong=["Paris", "2"])
        (row,) = self.graded("contains", ["a", "b", "c"], "b")
        self.assertEqual(row["reason"], "The answer does not contain `a`, `c`.")

    def test_a_case_has_its_own_check(self):
        self.suite({}, {"check": "contains"}, {"check": "regex", "expected": "^ok$"})
        self.record("ok!", "ok!", "ok!")
        self.configure(REPLAY)
        self.assertEqual(self.passes(), [False, True, False])

    def test_refusals(self):
        (row,) = self.graded("contains", "I cannot tell", "I cannot tell.")
        self.assertEqual((row["passed"], row["scores"]["refused"]), (True, 0))
        rows = self.graded("exact", "x", "I cannot.", "Nope", grading='refusal_markers = ["nope"]')
        self.assertEqual([row["scores"]["refused"] for row in rows], [0, 1])

    def test_tool_calls_in_any_order_with_the_arguments_given(self):
        find, book = call("find", city="Rome"), call("book", seats=1, route=["a", "b"])
        self.assertGrades(
            "tool_calls",
            [find, book],
            right=[
                calls(book, find),
                calls(call("find", city="Rome", unit="C"), book),
                calls(find, call("book", seats=1.0, route=["a", "b"])),
            ],
            wrong=[
                calls(find),
                calls(find, find),
                calls(find, book, call("delete")),
                calls(call("find"), book),
                calls(call("search", city="Rome"), book),
                calls(find, call("book", seats=True, route=["a", "b"])),
                calls(find, call("book", seats="1", route=["a", "b"])),
                calls(find, call("book", seats=1, route=["b", "a"])),
                calls(find, "book"),
                "I would call find and book.",
            ],
        )

    def test_a_loose_expected_call_does_not_take_a_strict_ones_match(self):
        rome, oslo = call("find", city="Rome"), call("find", city="Oslo")
        self.assertGrades(
            "tool_calls",
            {"tool_calls": [{"name": "find"}, rome]},
            right=[calls(rome, oslo), calls(oslo, rome)],
            wrong=[calls(oslo, oslo), calls(rome, {"name": "find", "arguments": "{broken"})],
        )

    def test_no_expected_call_means_an_answer_in_words(self):
        self.assertGrades(
            "tool_calls",
            [],
            right=["You are welcome.", '{"tool_calls": null}', '{"name": "Ann", "age": 3}'],
            wrong=[
                calls(call("find")),
                "",
                '<tool_call>{"name": "find"}</tool_call>',
                '<tools>\n{"name": "find", "arguments": {}}\n</tools>',  # as SmolLM3 wrote it
                '{"name": "find", "parameters": {}}',
            ],
        )


class Verdicts(RunnerTest):
    def assertReadAs(self, score, *verdicts):
        for verdict in verdicts:
            self.assertEqual(read_verdict(verdict)[0], score, verdict)

    def test_json(self):
        self.assertReadAs(4, '{"score": 4, "reason": "covers 3 points"}')
        self.assertReadAs(4, '```json\n{"score": "4"}\n```')
        self.assertReadAs(3, '{"score": 3,')

    def test_english(self):
        self.assertReadAs(4, "4", "**Score:** 4/4")
        self.assertReadAs(3, "I give it a 3 out of 4.", "On a scale of 1 to 4, the score is 3.")
        self.assertReadAs(2, "Score: 2. So, 2 points.", "Rating: 2 - it misses the date")

    def test_chinese(self):
        self.assertReadAs(4, "评分：４分")
        self.assertReadAs(3, "我给三分（满分4分）", "十分准确，得分为 3")
        self.assertReadAs(2, "2分")

    def test_no_score_or_two(self):
        self.assertReadAs(None, "", "Good.", '{"score": true}', '{"score": null}')
        self.assertReadAs(None, "Score: 2. No, score: 3.", "Score: 3 or 4", "3到4分")

    def test_another_scale(self):
        self.assertReadAs(None, "7", "14 points", "3/10", "3 out of 5", "Score: 3.5")
        self.assertReadAs(None, "得分 -1", "14分", "十四分", '{"score": 7, "reason": "score 4"}')

    def judged(self, check):
        self.record("ok", "ok", "ok")
        self.record("4", "2", "Very good!", name="verdicts.jsonl")
        self.configure(REPLAY, check, judge='replay = "verdicts.jsonl"')
        rows = self.results()
        scores = [
            (row["scores"]["judge_score"], row["scores"]["judge_parse_failed"]) for row in rows
        ]
        self.assertEqual(scores, [(4, 0), (2, 0), (0, 1)])
        self.assertIn("Very good!", rows[2]["reason"])
        return rows

    def test_an_unreadable_verdict_is_an_error_where_the_judge_decides(self):
        rows = self.judged("judge")
        self.assertEqual([row["passed"] for row in rows], [True, False, False])
        self.assertEqual(["error" in row for row in rows], [False, False, True])
        self.assertNotIn("exact_match", rows[0]["scores"])

    def test_under_another_check_the_judge_only_scores(self):
        rows = self.judged("exact")
        self.assertEqual([(row["passed"], "error" in row) for row in rows], [(True, False)] * 3)

    def test_it_says_how_many_answers_the_judge_left_without_a_score(self):
        self.record("ok", "ok", None)
        self.record("4", "Hard to say.", "4", name="verdicts.jsonl")
        self.configure(REPLAY, judge='replay = "verdicts.jsonl"')
        self.assertIn("without a readable verdict from the judge: 1/2.", self.go().out)
