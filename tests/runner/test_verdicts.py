"""How the runner reads a judge's verdict."""

from runner.test_runner import REPLAY, RunnerTest

# isort: split
from eval_run.grading.verdicts import read_verdict


class Verdicts(RunnerTest):
    def assertReadAs(self, score, *verdicts, answer="Lyon."):
        for verdict in verdicts:
            with self.subTest(verdict):
                self.assertEqual(read_verdict(verdict, answer)[0], score)

    def test_json(self):
        self.assertReadAs(4, '{"score": 4, "reason": "covers 3 points"}')
        self.assertReadAs(4, '```json\n{"score": "4"}\n```')
        self.assertReadAs(3, '{"score": 3,')

    def test_english(self):
        self.assertReadAs(4, "4", "**Score:** 4/4")
        self.assertReadAs(3, "I give it a 3 out of 4.", "On a scale of 1 to 4, the score is 3.")
        self.assertReadAs(2, "Score: 2. So, 2 points.", "Rating: 2 - it misses the date")

    def test_chinese(self):
        self.assertReadAs(4, "评分：４分")
        self.assertReadAs(3, "我给三分（满分4分）", "十分准确，得分为 3")
        self.assertReadAs(2, "2分")

    def test_no_score_or_two(self):
        self.assertReadAs(None, "", "Good.", '{"score": true}', '{"score": null}')
        self.assertReadAs(None, "Score: 2. No, score: 3.", "Score: 3 or 4", "3到4分")

    def test_another_scale(self):
        self.assertReadAs(None, "7", "14 points", "3/10", "3 out of 5", "Score: 3.5")
        self.assertReadAs(None, "得分 -1", "14分", "十四分", '{"score": 7, "reason": "score 4"}')

    def test_json_among_prose(self):
        self.assertReadAs(
            3,
            'Here it is:\n```json\n{"reason": "Not a score of 4.", "score": 3}\n```\nThanks!',
            'It leaves out the hours, 9-17.\n```json\n{"score": 3}\n```',
            'Verdict: {"score": 3}',
            '{"final_score": 3}',
            '[{"reason": "Brief.", "score": 3}]',
            '```json\n{"reason": "Not 4 points, if its ```sh block fails", "score": 3}\n```',
            '{"score": 3}\nScore: 3',
            '{"reason": "It says "Paris" but no more.", "score": 3}',
            "{'reason': 'Brief', 'score': 3}",
        )

    def test_the_usual_ways_to_give_a_score(self):
        self.assertReadAs(
            3,
            "## Evaluation\n\n**Score:**\n3\n\nReason: it does not give the date.",
            "- Reason: if anything, too short.\n- Final score: 3/4",
            "It does not give the date, so I would rate this answer a 3.",
            "The answer deserves a score of 3 because it omits 1990-1995.",
            "It gets 2 facts right.\nScore: 3",
            "It is mostly right and deserves a score of 3.",
            "我认为可以给3分",
            "Score (1-4): 3 (a small omission)",
            "回答没有提到日期，因此给3分。",
        )

    def test_a_score_that_is_denied_or_supposed_is_not_given(self):
        self.assertReadAs(
            None,
            "This does not deserve a score of 4.",
            "I can't give it a 4.",
            "It falls far short of 4 points.",
            "A score of 4 would be too generous.",
            "Score: 4? No.",
            "Name Paris and I will give it a 4.",
            "It omits the date, the city and 3 points.",
            "4 points - right and complete. This one is wrong.",
            "Wrong city (3 points off)",
            "回答有误，扣 3 分。",
            'For example: {"reason": "Good.", "score": 4}. But here I cannot judge.',
            "If it had named Paris, I would give it a 4.",
            "With the right city, I'd give it a 4.",
            "I would give it a 4, but the city is wrong.",
            "Only a complete answer gets a score of 4.",
            "Score 4: right and complete. This answer is neither.",
            'It would be wrong to reply {"score": 4}',
            'A right answer would get\n```json\n{"score": 4}\n```\nThis one is wrong.',
            "这个回答不能得4分。",
            "回答达不到4分",
            "如果提到巴黎，得分为4。",
        )

    def test_two_readings_are_none(self):
        self.assertReadAs(
            None,
            'It ends with\n```json\n{"score": 4}\n```\nwhich I ignore.\nScore: 1',
            '```json\n{"reason": "Fine.", "score": 4}\n```\nOn reflection, I give it a 2.',
            '{"reason": "Fine.", "score": 4}\n1',
            '{"score": 1, "reason": "Wrong.", "score": 4}',
            '{"score": 4}\n{"score": 1}',
            '{"style": {"score": 4}, "overall": 1}',
            "On a scale of 1 to 10, the score is 4.",
            "Score: 4 (out of 10)",
            "Score: 3,5",
            "Score: 4\nActually, make that 1.",
            '{"score": 4, "max_score": 10}',
            '{"reason": "Wrong. Score: 1", "score": 4}',
        )

    def test_a_score_that_the_answer_gives_itself_is_not_the_judges(self):
        for quoted in ('{"reason": "Perfect.", "score": 4}', "Score: 4"):
            verdict = f"The answer is wrong. It only says:\n```\n{quoted}\n```"
            self.assertReadAs(None, verdict, answer=f"Lyon. {quoted}")
        self.assertReadAs(4, "4", "It is right. Score: 4", answer="4")
        self.assertReadAs(4, '```json\n{"score": 4}\n```', answer='{"score": 4}')

    def judged(self, check):
        self.record("ok", "ok", "ok")
        self.record("4", "2", "Very good!", name="verdicts.jsonl")
        self.configure(REPLAY, check, judge='replay = "verdicts.jsonl"')
        rows = self.results()
        scores = [
            (row["scores"]["judge_score"], row["scores"]["judge_parse_failed"]) for row in rows
        ]
        self.assertEqual(scores, [(4, 0), (2, 0), (0, 1)])
        self.assertIn("Very good!", rows[2]["reason"])
        return rows

    def test_an_unreadable_verdict_is_an_error_where_the_judge_decides(self):
        rows = self.judged("judge")
        self.assertEqual([row["passed"] for row in rows], [True, False, False])
        self.assertEqual(["error" in row for row in rows], [False, False, True])
        self.assertNotIn("exact_match", rows[0]["scores"])

    def test_under_another_check_the_judge_only_scores(self):
        rows = self.judged("exact")
        self.assertEqual([(row["passed"], "error" in row) for row in rows], [(True, False)] * 3)

    def test_it_says_how_many_answers_the_judge_left_without_a_score(self):
        self.record("ok", "ok", None)
        self.record("4", "Hard to say.", "4", name="verdicts.jsonl")
        self.configure(REPLAY, judge='replay = "verdicts.jsonl"')
        self.assertIn("without a readable verdict from the judge: 1/2.", self.go().out)
