"""How a sentence spells out its values."""

import unittest

from support import lone_script


class LongList(unittest.TestCase):
    def test_a_hundred_items_are_named_and_the_rest_are_counted(self):
        for count, end in ((1, ""), (11, ""), (100, ""), (103, " and 3 more")):
            ids = [f"c{number}" for number in range(count)]
            named = ", ".join(f"`{case_id}`" for case_id in ids[:100])
            self.assertEqual(lone_script.say(lone_script.A_LONG_LIST(items=ids), "en"), named + end)
