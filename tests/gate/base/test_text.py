"""The user's text is made safe to print."""

from support import GateTest, run, suite


class VisibleText(GateTest):
    def test_control_characters_and_half_an_emoji_are_replaced_by_symbols(self):
        outcome = self.gate(suite(), run(), run("01", c0={"output": "\x1b[0m \ud83d"}))
        for ending in ("html", "md"):
            self.assertIn("␛[0m \ufffd", outcome.text(ending))
        self.assertEqual(outcome.report["cases"][0]["candidate"]["output"], "\x1b[0m \ufffd")
