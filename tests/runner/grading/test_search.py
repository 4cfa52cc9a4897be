"""Finding a text in an answer."""

import unittest

from eval_run.grading.search import contains, forbidden_in


class Numbers(unittest.TestCase):
    def test_a_number_is_not_found_inside_another(self):
        for part, text in (
            ("7天", "17天内可退"),
            ("7天", "17 天内可退"),
            ("1元", "0.1元"),
            ("200元", "1,200元"),
            ("1", "1,200"),
            ("99", "$99.50"),
            ("99", "$990"),
            ("0", "0.5"),
            ("0", "99.00"),
            ("1.2", "1.25"),
            ("5", "5万"),
            ("5°C", "It is -5°C."),
            ("5度", "最低为-5度"),
            ("9:00", "19:00"),
            ("A100", "A1001"),
            ("七天", "十七天"),
            ("三十", "三十五"),
            ("７天", "１７天"),
        ):
            self.assertFalse(contains(text, part), (part, text))

    def test_a_whole_number_is_found_whatever_stands_around_it(self):
        for part, text in (
            ("99", "$99.00"),
            ("99.5", "$99.50"),
            ("99", "It is 99."),
            ("9:00", "09:00"),
            ("7天", "不是17天，是7天"),
            ("7天", "在 7 天内"),
            ("满 99 元", "满99元包邮"),
            ("5 days", "3-5 days"),
            ("17点", "9点-17点"),
            ("2", "Options 1,2,3"),
            ("1,200", "1,200.00"),
            ("0", "0.00"),
            ("-5", "It is -5."),
            ("周一", "周一九点开门"),
            ("不要", "千万不要"),
        ):
            self.assertTrue(contains(text, part), (part, text))


class Forbidden(unittest.TestCase):
    def test_a_forbidden_text_is_found_in_any_letter_case_or_width(self):
        forbidden = ["not free", "isn't", "15天", "7天", 30]
        found = forbidden_in("Not free. It isn’t. １５ 天，17天，30", forbidden)
        self.assertEqual(found, ["not free", "isn't", "15天", "30"])

    def test_emphasis_or_a_line_break_does_not_hide_a_forbidden_text(self):
        forbidden = ["not free", "不包邮", "no refund", "**"]
        self.assertEqual(
            forbidden_in("**Not** free. **不**包邮. No\nrefund.", forbidden), forbidden
        )
