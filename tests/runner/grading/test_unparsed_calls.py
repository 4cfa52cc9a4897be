"""Tool calls that a server left in the text."""

import json

from runner.grading.support import CheckTest, call, calls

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


class UnparsedCalls(CheckTest):
    def test_a_call_in_any_form_fails_a_case_that_expects_no_call(self):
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

    def test_contains_and_regex_find_nothing_in_a_call_of_any_form(self):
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

    def test_json_and_code_are_not_taken_for_calls_if_no_tools_are_offered(self):
        words = ['{"name": "order", "parameters": {}}', "order(n=1)"]
        self.assertGrades("contains", "order", right=words, wrong=MARKED_CALLS)
