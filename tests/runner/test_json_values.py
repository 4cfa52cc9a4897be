"""Reading JSON that may be broken or ambiguous."""

import unittest

from eval_run.json_values import finite_number, json_or_none


class JsonValues(unittest.TestCase):
    def test_a_repeated_key_is_read_only_if_its_values_are_the_same(self):
        self.assertEqual(json_or_none('{"a": [1], "a": [1]}'), {"a": [1]})
        self.assertIsNone(json_or_none('{"a": 1, "a": 2}'))
        self.assertIsNone(json_or_none('{"a": 1, "a": true}'))

    def test_a_number_may_be_text_but_not_a_boolean_or_infinite(self):
        self.assertEqual([finite_number(3), finite_number("2.5")], [3, 2.5])
        for value in (True, None, "inf", "nan", "three", 10**400, [1]):
            self.assertIsNone(finite_number(value), value)
