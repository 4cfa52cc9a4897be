"""A doubt refuses only a PASS that depends on it."""

from unittest import mock

from support import HOSTILE, lone_script

from gate.doubts.doubts_support import DoubtsTest, rows
from gate.tool_files import DROP


class Refusals(DoubtsTest):
    def pair(self, name, mark, usual=None, *flags, **how):
        old, new = (
            rows(marks, **{name: [own, usual, usual, usual]})
            for marks, own in (("0011", mark), ("1001", usual))
        )
        return self.compare(old, new, *flags, **how)

    def test_the_limits_on_scores_and_errors_are_judged_again_too(self):
        rules = '[scores.s]\nbetter = "higher"\nmax_worsening = 0'
        old, new = rows("001", s=[-1, 5, 5]), rows("001", s=[4, 4, 4])
        self.assertRefused(self.compare(old, new, rules=rules), "`s`", "BLOCKED")
        old, new = rows("0000", crash="x,x,x,"), rows("1110")
        self.assertRefused(self.compare(old, new), "If so: no verdict")

    def test_a_blocked_verdict_is_not_doubted(self):
        self.assertVerdict(self.compare(rows("011", crash="x,,"), rows("010", crash=",,")), DROP)

    def test_only_a_doubt_is_judged_again_and_no_file_is_read_twice(self):
        for mark, judgements in ((None, 1), ("x", 2)):
            with (
                mock.patch.object(lone_script, "decide", wraps=lone_script.decide) as decide,
                mock.patch.object(lone_script, "read_bytes", wraps=lone_script.read_bytes) as read,
            ):
                self.pair("judge_error", mark)
            self.assertEqual((decide.call_count, read.call_count), (judgements, 2))

    def test_a_doubt_cannot_inject_commands_into_a_log_in_either_language(self):
        for lang, words in (("en", "may mark"), ("zh", "可能表示出错")):
            refusal = self.pair(f"error {HOSTILE}", HOSTILE, None, f"--lang={lang}")
            self.assertRefused(refusal, words)
            self.assertNotRegex(refusal.err, r"(?m)^\s*::|##\[|[\x1b\r\u202e]")
