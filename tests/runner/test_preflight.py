"""Refusing unusable cases before the first call."""

from runner.server_support import NoCallTest
from runner.support import REPLAY


class Preflight(NoCallTest):
    def test_an_expected_answer_that_cannot_be_checked_or_cannot_be_missed_is_refused(self):
        for check, values in {
            "exact": [None],
            "regex": ["(", "", ["a"]],
            "contains": ["", None, [], ["a", ""]],
            "fields": ["ok", {}],
            "tool_calls": [None, "f", ["f"], [{"name": "f", "args": {}}], [{"arguments": {}}]],
        }.items():
            for expected in values:
                with self.subTest(check, expected=expected):
                    self.write_cases(1, expected=expected)
                    self.configure(self.target, check)
                    self.assertStopped(self.invoke(), "`c0` has no usable `expected`")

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
        self.assertConfigsRefused({"no recording for `c1`, `c2`": tables})
