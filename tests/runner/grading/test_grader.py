"""The user's grader."""

import json

from runner.support import ECHO_GRADER, RunnerTest


class Grader(RunnerTest):
    def test_the_grader_is_given_the_case_its_metadata_and_the_answer(self):
        self.write_cases(1, metadata={"limit": 3})
        self.grade_with("print(json.dumps({'passed': True, 'reason': json.dumps(case)}))", "answer")
        wanted = {
            "id": "c0",
            "prompt": "问 0",
            "expected": "ok",
            "output": "answer",
            "metadata": {"limit": 3},
        }
        self.assertEqual(json.loads(self.results()[0]["reason"]), wanted)

    def test_the_graders_pass_reason_and_scores_reach_the_gate(self):
        self.write_cases(2)
        full = {"passed": False, "reason": "why", "scores": {"a": 0.5, "b": True, "c": None}}
        self.grade_with(ECHO_GRADER, '{"passed": true}', json.dumps(full))
        passed, failed = self.results()
        self.assertEqual((passed["passed"], passed["scores"]["exact_match"]), (True, 1))
        self.assertEqual((failed["passed"], failed["reason"]), (False, "why"))
        self.assertEqual(failed["scores"], failed["scores"] | full["scores"] | {"exact_match": 0})
        self.assertVerdict(self.gate(self.home / "suite.jsonl", self.out, self.out.read_bytes()))

    def test_a_malformed_reply_from_the_grader_is_an_error(self):
        replies = [
            "",
            "true",
            '{"passed": "true"}',
            '{"passed": 1}',
            '{"passed": false, "passed": true}',
            '{"passed": true, "scores": {"a": 0, "a": 1}}',
            '{"passed": true, "error": "no network"}',
            '{"passed": true, "reason": 1}',
            '{"passed": true, "scores": [1]}',
            '{"passed": true, "scores": {"a": "1"}}',
            '{"passed": true, "scores": {"a": NaN}}',
            'log line\n{"passed": true}',
        ]
        self.write_cases(len(replies))
        self.grade_with(ECHO_GRADER, *replies)
        for row, reply in zip(self.results(), replies, strict=True):
            self.assertEqual((row["passed"], row["output"]), (False, reply))
            self.assertIn("Grader: It must print one JSON object", row["error"])
            self.assertNotIn("exact_match", row["scores"])

    def test_the_grader_cannot_replace_a_score_that_the_runner_writes(self):
        self.write_cases(1)
        self.grade_with(ECHO_GRADER, '{"passed": true, "scores": {"latency_ms": 1}}')
        self.assertIn("writes them itself: `latency_ms`", self.results()[0]["error"])
