"""The check `tool_calls`."""

from runner.grading.support import CheckTest, call, calls


class ToolCalls(CheckTest):
    def test_calls_pass_in_any_order_if_they_have_the_expected_arguments(self):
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
