"""The runner's built-in checks."""

import json

from runner.test_runner import REPLAY, RunnerTest

TOOLS = 'params.tools = [{ type = "function", function.name = "cancel_order" }]'
MARKED_CALLS = [
    '<tool_call>{"name": "cancel_order"}</tool_call>',
    "[TOOL_CALLS]cancel_order[ARGS]{}",
    "One moment. <function=cancel_order>{}</function>",
    '<function_calls><invoke name="cancel_order"></invoke></function_calls>',
    "<minimax:tool_call>cancel_order",
    "cancel_order</tool_call>",
    "cancel_order[ARGS]{}",
    '<tool name="cancel_order">',
    "<｜tool▁calls▁begin｜>cancel_order",
    "<|tool_call_start|>[cancel_order()]<|tool_call_end|>",
    "<|python_tag|>cancel_order.call()",
    "<|channel|>commentary to=functions.cancel_order",
    "```tool_code\nprint(cancel_order())\n```",
]
SHAPED_CALLS = [
    '<tools>\n{"name": "cancel_order", "arguments": {}}\n</tools>',  # as SmolLM3 wrote it
    '{"name": "cancel_order", "parameters": {}}',
    '{"arguments": {"id": {"n": 1}}, "name": "cancel_order"}',
    '[{"type": "tool_use", "name": "cancel_order", "id": "1", "input": {}}]',
    "Sure: {'args': {}, 'tool': 'cancel_order'}",
    '```json\n{"tool_calls": [{"name": "cancel_order"}]}\n```',
    '{"tool_calls": [{"name": "cancel_order"}], "tool_calls": []}',
    '[cancel_order(id="B2")]',
    'functions.cancel_order({"id": "B2"})',
]
NAMED_CALLS = [
    'I will do that now.\ncancel_order(id="B2")',
    'cancel_order\n{"id": "B2"}',
    '{"name": "cancel_order"}',
    '{"cancel_order": {"id": "B2"}}',
    "<cancel_order><id>B2</id></cancel_order>",
    "Action: cancel_order\nAction Input: B2",
]


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


def calls(*made):
    return json.dumps({"tool_calls": made})


class Checks(RunnerTest):
    def graded(self, check, expected, *outputs, grading="", target=""):
        """The rows of these answers to one question."""
        self.start_afresh()
        self.cases(len(outputs), expected=expected)
        self.record(*outputs)
        self.configure(REPLAY + target, check, grading=grading)
        return self.results()

    def assertGrades(self, check, expected, right, wrong, target=""):
        rows = self.graded(check, expected, *right, *wrong, target=target)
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
            '{"types": ["a", "b"], "ok": false, "ok": true}': (0, 0, 0, 0),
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
        words = [
            "You are welcome.",
            '{"tool_calls": null}',
            '{"name": "Ann", "age": 3}',
            "I can use cancel_order (with your consent) on your order(s).",
            "It prints <function f at 0x1> if you write print(f, end='').",
        ]
        wrong = [calls(call("find")), "", *MARKED_CALLS, *SHAPED_CALLS]
        self.assertGrades("tool_calls", [], right=words, wrong=wrong)
        self.assertGrades("tool_calls", [], right=words, wrong=NAMED_CALLS, target=TOOLS)

    def test_a_search_finds_nothing_in_a_call(self):
        made = [call("cancel_order", why="order")]
        for check in ("contains", "regex"):
            self.assertGrades(
                check,
                "order",
                right=["Which order?", json.dumps({"tool_calls": made, "reply": "Which order?"})],
                wrong=[
                    calls(*made),
                    json.dumps({"tool_calls": made, "reply": "Done."}),
                    *MARKED_CALLS,
                    *SHAPED_CALLS,
                    *NAMED_CALLS,
                ],
                target=TOOLS,
            )
        (row,) = self.graded("contains", "order", calls(*made))
        self.assertIn("use the `tool_calls` check", row["reason"])

    def test_a_search_may_ask_for_a_call(self):
        for check, expected, answer in (
            ("contains", ['"name": "find"'], calls(call("find"))),
            ("regex", "<tool_call>.*find", "<tool_call>find</tool_call>"),
        ):
            self.assertGrades(check, expected, right=[answer], wrong=[calls(call("book"))])

    def test_without_tools_json_and_code_are_words(self):
        words = ['{"name": "order", "parameters": {}}', "order(n=1)"]
        self.assertGrades("contains", "order", right=words, wrong=MARKED_CALLS)

    def test_reasoning_is_not_the_answer(self):
        parts = [{"type": "reasoning", "text": "Paris?"}, {"type": "text", "text": "Lyon."}]
        rows = self.graded(
            "contains",
            "Paris",
            parts,
            json.dumps(parts),
            "[THINK]Paris?[/THINK]Lyon.",
            "<thought>Paris?</thought>Lyon.",
            "<mm:think>Paris?</mm:think>\nLyon.",
            "<|channel|>analysis<|message|>Paris?<|end|><|channel|>final<|message|>Lyon.",
            "[THINK]Paris?",
        )
        self.assertEqual([row["output"] for row in rows], ["Lyon."] * 6 + [None])

    def test_a_list_that_only_resembles_content_parts_is_kept(self):
        for answer in ([{"type": "text", "text": "a"}], [{"type": "reasoning", "count": 2}]):
            self.assertGrades("exact", answer, right=[json.dumps(answer)], wrong=["a"])
