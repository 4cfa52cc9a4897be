"""A question is safe to print and to paste, in both languages."""

from support import HOSTILE

from gate.rows_support import RowsTest, as_csv, graded, table

YES_NO = [True, False]


class Text(RowsTest):
    def test_a_header_may_hold_a_line_break_or_start_with_a_dash(self):
        for name in ("all\ngood", "-good"):
            old, new = (as_csv(table(id="ab", **{name: [True, b]})) for b in YES_NO)
            self.assertRegressed(self.paste(self.compare(old, new)), "b")
        self.assertRefused(self.read("id,-log p\na,2\nb,3"), "`--scorer='-log p' --pass-at")

    def test_a_question_is_asked_in_chinese(self):
        refusal = self.read(table(id="ab", 得分=[2, 3]), "--lang=zh")
        self.assertRefused(refusal, "各选项的结果", "2 至 3", "填写后运行: ")

    def test_the_offer_survives_a_shell(self):
        name = "don't $HOME `good`? #1"
        refusal = self.compare(graded("11", name), graded("10", name))
        self.assertRegressed(self.paste(refusal), "b")

    def test_a_question_cannot_inject_commands_into_a_log(self):
        refusal = self.read(table(id=[HOSTILE, "b"], **{HOSTILE: YES_NO}))
        self.assertRefused(refusal, "Fields found")
        self.assertNotRegex(refusal.err, r"(?m)^\s*::|##\[|[\x1b\r\u202e]")
