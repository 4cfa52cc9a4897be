"""Where two answers differ is marked."""

import random

from support import GateTest, lone_script, run, suite

from gate.report_support import PageTest


class Differences(PageTest):
    def marks_of(self, old, new):
        page = self.page(suite(1), run("1", c0={"output": old}), run("0", c0={"output": new}))
        return page.root.texts("del"), page.root.texts("ins")

    def test_indentation_is_marked(self):
        old, new = "if a:\n    b()\n    c()", "if a:\n    b()\nc()"
        self.assertEqual(self.marks_of(old, new), (["    "], []))
        self.assertEqual(self.marks_of("a:\n\tb", "a:\n  b"), (["\t"], ["  "]))
        self.assertEqual(self.marks_of(old, new.replace("a", "z")), (["a", "    "], ["z"]))

    def test_long_answers_are_cut_around_their_difference(self):
        old, new = ("same " * 20_000 + word + " end" * 20_000 for word in ("LEFT", "RIGHT"))
        removed, added = self.marks_of(old, new)
        self.assertEqual((removed[0], added[0]), ("LEFT", "RIGHT"))


class Tokens(GateTest):
    def test_differences_are_marked_by_word_and_in_chinese_by_character(self):
        for old, new, *wanted in (
            (
                "We open at nine today",
                "We open at ninety today",
                "We open at <del>nine</del> today",
                "We open at <ins>ninety</ins> today",
            ),
            ("周日上午开放", "周日下午开放", "周日<del>上</del>午开放", "周日<ins>下</ins>午开放"),
        ):
            self.assertEqual(
                ["".join(side) for side in lone_script.mark_differences(old, new)], wanted
            )

    def test_unrelated_answers_are_not_marked(self):
        for old, new in (
            ("The cat is on the mat.", "Paris is the capital of France."),
            ("", "An answer"),
            ("A", "B"),
        ):
            self.assertEqual(lone_script.mark_differences(old, new), ([old], [new]))

    def test_the_common_subsequence_is_a_longest_one(self):
        rng = random.Random(1)
        for _ in range(200):
            old, new = (rng.choices("abc", k=rng.randint(0, 12)) for _ in range(2))
            row = [0] * (len(new) + 1)
            for token in old:
                above, row = row, [0]
                for j, other in enumerate(new):
                    row.append(above[j] + 1 if token == other else max(above[j + 1], row[j]))
            found = list(lone_script.common_tokens(old, new))
            self.assertEqual([old[i] == new[j] for i, j in found], [True] * row[-1])
