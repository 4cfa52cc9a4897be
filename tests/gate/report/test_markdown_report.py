"""What report.md shows of cases and scores."""

from support import EVERYTHING, GateTest, run, suite

from gate.report_support import one_case_run
from gate.tool_files import ToolTest

WRONG = {"passed": False, "output": "A wrong answer."}
ERROR = {"passed": False, "error": "HTTP 503"}


class Cases(ToolTest):
    def test_the_markdown_lists_regressed_and_failing_new_cases_on_a_pass(self):
        markdown = self.marks("101", "01101", "[cases]\nmax_new = 2").text("md")
        headings = [line for line in markdown.splitlines() if line.startswith("#### ")]
        self.assertEqual(headings, ["#### `c0`", "#### `c3`"])


class Errors(GateTest):
    def test_a_wrong_answer_is_shown_in_place_of_an_earlier_error(self):
        candidate = one_case_run(ERROR, WRONG, WRONG)
        markdown = self.gate(suite(1), one_case_run({}), candidate).text("md")
        self.assertIn("Candidate: 0/3 passed, 1 errored\n\n```text\nA wrong answer.", markdown)

    def test_a_reruns_wrong_answer_is_shown_after_an_error(self):
        rerun = self.write(self.scratch() / "rerun.json", one_case_run(WRONG))
        rules = "[steady]\nfailures = 2\n[cases]\nretries = 0\nmax_error_rate = 1"
        runs = one_case_run({}), one_case_run(ERROR)
        markdown = self.gate(suite(1), *runs, rules, "--rerun", rerun).text("md")
        self.assertIn("Rerun: ✗ failed\n\n```text\nA wrong answer.", markdown)


class Scores(GateTest):
    def test_the_table_has_the_means_that_the_scores_limit_compared(self):
        folder = self.scratch() / "out"
        markdown = self.main(*EVERYTHING, "--out-dir", folder, folder=folder).text("md")
        self.assertIn("| `judge` | 3.375 | 3.062 | 4 |", markdown)


class LongAnswers(GateTest):
    def test_markdown_cuts_long_answers_around_their_difference(self):
        old, new = (
            run(mark, c0={"output": "same " * 20_000 + word + " end" * 20_000})
            for mark, word in (("1", "LEFT"), ("0", "RIGHT"))
        )
        self.assertIn("RIGHT", self.gate(suite(1), old, new).text("md"))
