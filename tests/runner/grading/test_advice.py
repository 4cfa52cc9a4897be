"""Ordinary wrong answers fail under the checks that docs/runner.md advises, and right ones pass.

The answers are model-written and model-labelled.
"""

import csv
import io

from runner.support import REPLAY, RunnerTest

# Each has a check, the cells `expected` and `forbidden`, a right answer and a wrong one.
NUMBERS_DATES_AND_NAMES = [
    ("contains", "30 days", "", "You have 30 days to return it.", "You have 130 days."),
    ("contains", "$5", "", "Delivery costs $5.00.", "Delivery costs $5.99."),
    ("contains", "500 points", "", "You need 500 points.", "You need 2,500 points."),
    ("contains", "March 1", "", "It ends on March 1.", "It ends on March 15."),
    ("contains", "Canberra", "Sydney", "It is Canberra.", "It is Sydney, not Canberra."),
    ("contains", "3个工作日", "", "退款会在 3 个工作日内到账。", "退款会在13个工作日内到账。"),
    ("contains", "5元", "", "每单运费5元。", "每单运费12.5元。"),
    ("contains", "两年", "一年", "整机保修两年。", "以前保修两年，现在是一年。"),
    ("contains", "五天", "", "最晚五天发货。", "最晚十五天发货。"),
    ("contains", "400-820-1234", "", "请拨打400-820-1234。", "请拨打400-820-12345。"),
]
SEVERAL_FACTS = [
    ("contains", "receipt\nID", "", "Bring your ID and the receipt.", "Just bring the receipt."),
    ("contains", "9:00\n18:00", "", "每天09:00至18:00营业。", "每天19:00至次日18:00营业。"),
]
STATEMENTS = [
    ("contains", "refundable", "not refundable\nnon-refundable", "It is refundable.", wrong)
    for wrong in ("Non-refundable, sorry.", "That ticket is not refundable.")
] + [
    ("contains", "safe", "unsafe\nnot safe", "It is safe for children.", "It is unsafe for them."),
    ("contains", "支持", "不支持\n无法支持", "我们支持货到付款。", "抱歉，暂不支持货到付款。"),
    ("contains", "可以", "不可以\n不能", "可以开发票。", "不能开发票，但可以开收据。"),
]
CHOICES = [
    ("exact", "No", "", "No\n", "No problem, you can take both."),
    ("exact", "billing", "", "billing", "billing or shipping"),
    ("exact", "能", "", "能", "不能"),
    ("exact", "否", "", "否", "是否可以要看情况"),
]
OBJECTS = [
    ("fields", '{"risks": []}', "", '{"risks": []}', 'I cannot tell.\n```json\n{"risks": []}\n```'),
    ("fields", '{"退款": true}', "", '```json\n{"退款": true}\n```', '{"退款": "true，但需审核"}'),
    ("fields", '{"金额": 200}', "", '{"金额": 200.0, "币种": "元"}', '{"金额": 1200}'),
]
CASES = NUMBERS_DATES_AND_NAMES + SEVERAL_FACTS + STATEMENTS + CHOICES + OBJECTS


class Advice(RunnerTest):
    def graded(self, answers):
        sheet = io.StringIO()
        rows = [[f"c{i}", *case[:3]] for i, case in enumerate(CASES)]
        csv.writer(sheet).writerows([["id", "check", "answer", "forbidden"], *rows])
        self.write(self.home / "suite.jsonl", sheet.getvalue())
        self.record(*answers)
        self.configure(REPLAY, "contains")
        results = self.results()
        self.assertEqual([row for row in results if "error" in row], [])
        self.assertEqual(len(results), 24)
        return results

    def test_every_wrong_answer_fails(self):
        rows = self.graded(wrong for *_, wrong in CASES)
        self.assertEqual([row["output"] for row in rows if row["passed"]], [])

    def test_every_right_answer_passes(self):
        rows = self.graded(right for *_, right, _ in CASES)
        self.assertEqual([row["output"] for row in rows if not row["passed"]], [])
