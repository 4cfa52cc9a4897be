"""Patterns with `*` match what a plain regular expression does."""

import random
import re
import unittest
from unittest import mock

from support import lone_script


def plainly(patterns, names):
    """Try every pattern on every name, as a regular expression."""
    found = {}
    for pattern in patterns:
        expression = re.compile(".*".join(map(re.escape, pattern.split("*"))), re.DOTALL)
        found[pattern] = [name for name in names if expression.fullmatch(name)]
    return found


class Patterns(unittest.TestCase):
    def test_random_patterns_match_what_the_reference_does(self):
        rng, matches = random.Random(1), 0

        def words(letters, count, longest):
            return ["".join(rng.choices(letters, k=rng.randint(1, longest))) for _ in range(count)]

        # Few letters make pieces overlap. Many patterns take the path that seeks them in one pass.
        for letters, count in [("ab", 10), ("a?[].\n中", 20)] * 30 + [("abcdefg", 400)] * 5:
            names = dict.fromkeys(words(letters + "*", 150, 8))
            patterns = words(letters + "**", count, 7)
            wanted = plainly(patterns, names)
            self.assertEqual(lone_script.matching(patterns, names), wanted)
            matches += sum(map(len, wanted.values()))
        self.assertGreater(matches, 10_000)

    def test_many_patterns_are_not_each_tried_on_every_name(self):
        names = [f"case-{number}-end" for number in range(3000)]
        for shape in ("*-{}-end", "*-{}-*", "case-{}-*", "case*-{}-*end"):
            patterns = [shape.format(number) for number in range(300)]
            with mock.patch.object(
                lone_script, "fits_pattern", wraps=lone_script.fits_pattern
            ) as fits:
                found = lone_script.matching(patterns, names)
            self.assertEqual(list(found.values()), [[name] for name in names[:300]])
            self.assertLess(fits.call_count, len(names))
