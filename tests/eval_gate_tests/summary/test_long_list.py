"""A list of more than ten items."""

import unittest

from eval_gate.summary.long_list import long_list
from eval_report.base.sentences import say


class LongList(unittest.TestCase):
    def test_a_hundred_items_are_named_and_the_rest_are_counted(self):
        for count, end in ((1, ""), (11, ""), (100, ""), (103, " and 3 more")):
            ids = [f"c{number}" for number in range(count)]
            named = ", ".join(f"`{case_id}`" for case_id in ids[:100])
            self.assertEqual(say(long_list(ids), "en"), named + end)
