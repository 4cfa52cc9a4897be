"""Merging the limits that two spellings of one slice were given."""

from unittest import mock

from support import GateTest, lone_script


class StrictestLimits(GateTest):
    def test_two_spellings_of_a_slice_take_the_stricter_floor_whatever_its_key(self):
        floor = lone_script.RULES["min_pass_rate"]
        with mock.patch.dict(lone_script.RULES, {"at_least": floor}):
            limits = lone_script.strictest([{"at_least": 1, "max": 1}, {"at_least": 2, "max": 2}])
        self.assertEqual(limits, {"at_least": 2, "max": 1})
