"""What report.md shows of cases and scores."""

from support import GateTest, run, suite

from gate.tool_files import ToolTest


class Cases(ToolTest):
    def test_the_markdown_lists_regressed_and_failing_new_cases_on_a_pass(self):
        markdown = self.marks("101", "01101", "[cases]\nmax_new = 2").text("md")
        headings = [line for line in markdown.splitlines() if line.startswith("#### ")]
        self.assertEqual(headings, ["#### `c0`", "#### `c3`"])


class LongAnswers(GateTest):
    def test_markdown_cuts_long_answers_around_their_difference(self):
        old, new = (
            run(mark, c0={"output": "same " * 20_000 + word + " end" * 20_000})
            for mark, word in (("1", "LEFT"), ("0", "RIGHT"))
        )
        self.assertIn("RIGHT", self.gate(suite(1), old, new).text("md"))
