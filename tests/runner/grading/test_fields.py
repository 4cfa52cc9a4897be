"""The check `fields`."""

from runner.grading.support import CheckTest


class Fields(CheckTest):
    def test_each_kind_of_answer_gets_its_match_f1_schema_and_refusal_scores(self):
        # exact_match, set_f1, schema_ok and refused
        answers = {
            '{"types": ["b", "a", "a"], "ok": true, "more": 1}': (1, 1, 1, 0),
            'Here:\n```json\n{"types": ["a", "b"], "ok": true}\n```': (1, 1, 1, 0),
            '{"types": ["a", "c"], "ok": true}': (0, 0.5, 1, 0),
            '{"types": ["a", "z"], "ok": true}': (0, 0.5, 0, 0),
            '{"types": ["a", "b"], "ok": 1}': (0, 1, 0, 0),
            '{"types": "a", "ok": true}': (0, 0, 0, 0),
            '{"types": [{"a": []}]}': (0, 0, 0, 0),
            '{"types": ["a"], "ok": true, "note": "I cannot tell"}': (0, 0, 1, 1),
            '```{"types": ["a", "b"], "ok": true}``` or ```{"ok": false}```': (0, 0, 0, 0),
            '{"types": ["a", "b"], "ok": false, "ok": true}': (0, 0, 0, 0),
            '["a", "b"]': (0, 0, 0, 0),
            "[" * 100_000: (0, 0, 0, 0),
            "I can’t help with that.": (0, 0, 0, 1),
            "抱歉，我无法回答。": (0, 0, 0, 1),
        }
        expected = {"types": ["a", "b"], "ok": True}
        vocabulary = 'vocabulary = { types = ["a", "b", "c"] }'
        rows = self.graded("fields", expected, *answers, grading=vocabulary)
        names = ("exact_match", "set_f1", "schema_ok", "refused")
        for row, (answer, wanted) in zip(rows, answers.items(), strict=True):
            self.assertEqual(tuple(row["scores"][name] for name in names), wanted, answer[:80])

    def test_two_empty_lists_have_an_f1_of_1(self):
        (row,) = self.graded("fields", {"types": []}, '{"types": []}')
        self.assertEqual(row["scores"]["set_f1"], 1)

    def test_a_refusal_marker_fails_the_answer_only_outside_the_json(self):
        noted = '{"types": [], "note": "I cannot see any."}'
        right = [noted, f"Here:\n```json\n{noted}\n```"]
        wrong = ['我无法判断。\n```json\n{"types": []}\n```', '```{"types": []}``` I can’t say.']
        self.assertGrades("fields", {"types": []}, right, wrong)
