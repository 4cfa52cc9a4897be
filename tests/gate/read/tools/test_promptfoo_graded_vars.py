"""What promptfoo grades against is part of a case, and a response's error is an error."""

from gate.rows_support import fields
from gate.tool_files import (
    DROP,
    ToolTest,
    promptfoo,
    promptfoo_row,
)


class Grading(ToolTest):
    def test_a_var_that_promptfoo_grades_against_is_part_of_the_case(self):
        def file(gold, **test):
            checks = [{"type": "equals", "value": "{{ gold | trim }}"}]
            test |= {"vars": {"q": "Why?", "gold": gold, "old": gold}, "assert": checks}
            return promptfoo(promptfoo_row("a", test=test))

        self.assertRefused(self.pair(file("x"), file("y"), None, "--field=input=q"), "edited")
        self.assertVerdict(self.pair(file("x"), file("y"), None, *fields("input=q", "ignore=gold")))
        self.assertRefused(self.pair(file("x"), file("x", assertScoringFunction="f")), "edited")

    def test_an_error_in_promptfoos_response_is_an_error(self):
        old = promptfoo(promptfoo_row("a", False, response={"error": "503"}), promptfoo_row("b"))
        self.assertVerdict(
            self.pair(old, promptfoo(promptfoo_row("a"), promptfoo_row("b", False))), DROP
        )
