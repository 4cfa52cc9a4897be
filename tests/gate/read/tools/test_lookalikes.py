"""What only looks like a tool's file is read as rows, and what only looks like an edit is none."""

from gate.tool_files import (
    DROP,
    ToolTest,
    deepeval,
    deepeval_case,
    inspect_log,
    lm_eval,
    promptfoo,
    promptfoo_row,
    pydantic_case,
    pydantic_evals,
)


class OwnJson(ToolTest):
    def test_a_scripts_own_cases_are_read_as_rows(self):
        for content in (
            {"name": "n", "cases": [{"id": "a", "passed": True, "assertions": {"polite": True}}]},
            {"name": "n", "cases": [{"id": "a", "passed": True, "assertions": {}}]},
            {"testCases": [{"id": "a", "input": "Why?", "success": True, "passed": True}]},
        ):
            with self.subTest(content):
                outcome = self.pair(content, content)
                self.assertVerdict(outcome)
                self.assertEqual(outcome.report["inputs"][0]["format"], "rows")


def in_every_tool(question, passed):
    return [
        promptfoo(promptfoo_row("a", passed, test={"vars": {"q": question}})),
        inspect_log(int(passed), inputs=[question]),
        lm_eval({"acc": int(passed)}, doc={"id": "a", "question": question}),
        deepeval(deepeval_case("a", passed, input=question)),
        pydantic_evals(pydantic_case("a", passed, inputs=question)),
    ]


class Edits(ToolTest):
    def test_a_no_break_space_and_the_order_of_keys_are_no_edit(self):
        for before, after in (
            ("Is it 5 km?", "Is it 5\u00a0km?"),
            ({"from": "A B", "to": "C"}, {"to": "C", "from": "A\u00a0B"}),
        ):
            for old, new in zip(
                in_every_tool(before, True), in_every_tool(after, False), strict=True
            ):
                with self.subTest(new):
                    self.assertVerdict(self.pair(old, new), DROP)

    def test_another_word_is_an_edit(self):
        for old, new in zip(
            in_every_tool("5 km", True), in_every_tool("5\u00a0m", True), strict=True
        ):
            self.assertEdited(old, new)
