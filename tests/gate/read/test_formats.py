"""Choosing a reader for each file, and refusing what a format cannot do."""

from support import Shards

from gate.tool_files import ToolTest, sample


class Formats(ToolTest):
    def test_shards_of_one_side_in_two_formats_are_refused(self):
        self.assertRefused(
            self.pair(sample("deepeval"), Shards([sample("deepeval"), sample("inspect")])),
            "different formats",
        )

    def test_a_selection_from_a_tool_other_than_promptfoo_is_refused(self):
        file = sample("deepeval")
        outcome = self.pair(file, file, None, "--baseline-where=provider=a")
        self.assertRefused(outcome, "cannot be selected", "`deepeval`")
