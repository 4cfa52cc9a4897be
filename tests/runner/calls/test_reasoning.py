"""Removing a model's reasoning from its output."""

import json

from runner.grading.support import CheckTest


class Reasoning(CheckTest):
    def test_reasoning_in_tags_or_content_parts_is_not_graded(self):
        parts = [{"type": "reasoning", "text": "Paris?"}, {"type": "text", "text": "Lyon."}]
        rows = self.graded(
            "contains",
            "Paris",
            parts,
            json.dumps(parts),
            "[THINK]Paris?[/THINK]Lyon.",
            "<thought>Paris?</thought>Lyon.",
            "<mm:think>Paris?</mm:think>\nLyon.",
            "<|channel|>analysis<|message|>Paris?<|end|><|channel|>final<|message|>Lyon.",
            "[THINK]Paris?",
        )
        self.assertEqual([row["output"] for row in rows], ["Lyon."] * 6 + [None])

    def test_a_list_that_only_resembles_content_parts_is_kept(self):
        for answer in ([{"type": "text", "text": "a"}], [{"type": "reasoning", "count": 2}]):
            self.assertGrades("exact", answer, right=[json.dumps(answer)], wrong=["a"])
