"""Refusing unusable cases before the first call."""

from runner.server_support import NoCallTest
from runner.support import REPLAY


class Preflight(NoCallTest):
    def test_an_expected_answer_that_cannot_be_checked_or_cannot_be_missed_is_refused(self):
        for check, values in {
            "exact": [None],
            "regex": ["(", "", " ", ["a"]],
            "contains": ["", " ", "\u3000", None, [], ["a", ""]],
            "fields": ["ok", {}],
            "tool_calls": [None, "f", ["f"], [{"name": "f", "args": {}}], [{"arguments": {}}]],
        }.items():
            for expected in values:
                with self.subTest(check, expected=expected):
                    self.write_cases(1, expected=expected)
                    self.configure(self.target, check)
                    self.assertStopped(self.invoke(), "`c0` has no usable `expected`")

    def test_only_a_pattern_that_every_answer_meets_is_refused(self):
        for pattern in ("yes|", "|yes", "a||b", "(7天|)", r"\d*", "^yes|", "(?<!不)可以|"):
            self.write_cases(1, expected=pattern)
            self.configure(self.target, "regex")
            self.assertStopped(self.invoke(), "Every answer meets the regular expression of `c0`")
        usable = ["colo(u|)r", "^(?!.*sorry)", "^$", r"^\D*$", r"a\|", "[|]", r"\(?!"]
        self.write_suite(*({"expected": pattern} for pattern in usable))
        self.record(*["ok"] * len(usable))
        self.configure(REPLAY, "regex")
        self.assertEqual(self.passes(), [False, True, False, True, False, False, False])

    def test_a_forbidden_text_that_is_blank_or_in_the_expected_answer_is_refused(self):
        for forbidden in ("", ["a", " "], {"a": 1}, True):
            self.write_cases(1, forbidden=forbidden)
            self.assertStopped(self.invoke(), "`c0` has no usable `forbidden`")
        self.write_cases(1, expected="不支持", forbidden="支持")
        self.assertStopped(self.invoke(), "No answer can pass `c0`", "`支持`")

    def test_a_case_with_an_unusable_prompt_or_check_is_refused(self):
        self.configure(self.target)
        misspelt = [{"role": "user", "content": "a"}, {"role": "user", "contnet": "b"}]
        for fields, fragment in (
            ({"prompt": None}, "no usable `prompt`"),
            ({"prompt": misspelt}, "every message has `role` and `content`"),
            ({"check": "fuzzy"}, "no usable `check`"),
            ({"check": "judge"}, "Add a `[judge]` table"),
            ({"check": "command"}, "Add `command` to `[grading]`"),
        ):
            self.write_cases(1, **fields)
            self.assertStopped(self.invoke(), fragment)

    def test_a_recording_that_lacks_a_case_is_refused(self):
        self.record("ok")
        tables = {"target": self.target, "judge": REPLAY}
        self.assertConfigsRefused({"no answer for `c1`, `c2`": tables})
