"""Checking what a reader returns, and grading trials by their scores."""

import math
from unittest import mock

from support import GateTest, lone_script

from gate.tool_files import ToolTest, sample


class ReaderOutput(GateTest):
    def gate_with(self, spoil):
        """Compare two JUnit files, after `spoil` has changed each shard that the reader returns."""
        (junit,) = (reader for reader in lone_script.READERS if reader.name == "junit")

        def read(*arguments):
            shard = junit.read(*arguments)
            spoil(shard)
            return shard

        text = '<testsuite><testcase name="a"/><testcase name="b"/></testsuite>'
        with mock.patch.object(lone_script, "READERS", [junit._replace(read=read)]):
            return self.gate(None, text, text)

    def test_a_valid_shard_is_accepted(self):
        self.assertVerdict(self.gate_with(lambda shard: None))

    def test_a_pass_that_errored_or_was_skipped_is_refused(self):
        for mark in ({"error": "boom"}, {"skipped": True}):
            outcome = self.gate_with(lambda shard, mark=mark: shard.results[0].update(mark))
            self.assertRefused(outcome, "marked as passed", "testcase[0]")

    def test_a_malformed_shard_exits_2_and_names_the_broken_requirement(self):
        for requirement, spoil in {
            "real booleans": lambda shard: shard.results[0].update(passed="false"),
            "finite scores": lambda shard: shard.results[0].update(scores={"s": math.nan}),
            "its ID": lambda shard: shard.ids.pop(),
            "its row": lambda shard: setattr(shard.rows[0], "result", {**shard.results[0]}),
        }.items():
            outcome = self.gate_with(spoil)
            self.assertEqual(outcome.code, 2)
            self.assertIn(requirement, outcome.err)


class MeasuredScores(GateTest):
    def kept(self, name, **state):
        result = {"passed": False, "scores": {name: 1}, **state}
        return name in lone_script.measured_scores(result)

    def test_a_failed_or_cached_call_has_no_time_or_cost_under_any_spelling(self):
        names = """latency latencyMs Latency(s) execution_time duration_sec elapsed cost_usd
            total_cost time_taken time_to_first_token latency_p95 runtime 耗时(秒) 响应时间 成本"""
        for name in names.split():
            self.assertFalse(self.kept(name, error="boom"), name)
            self.assertFalse(self.kept(name, cached=True), name)

    def test_a_grade_is_kept_unless_the_trial_was_skipped(self):
        for name in ("f1", "cost_explained", "time_awareness", "items", "时间准确性"):
            self.assertTrue(self.kept(name, cached=True), name)
            self.assertFalse(self.kept(name, skipped=True), name)


class PassMarks(ToolTest):
    def test_only_the_default_pass_mark_needs_scores_from_0_to_1(self):
        def inspect(rubric):
            scores = {"exact": {"value": "C"}, "rubric": {"value": rubric}}
            samples = [{"id": "a", "input": "Why?", "scores": scores}]
            return {"eval": {"task": "t"}, "status": "success", "samples": samples}

        rules = '[scores.rubric]\nbetter = "higher"\npass_at = 4'
        self.assertVerdict(self.gate(None, inspect(5), inspect(4), rules, "--scorer=exact"))
        outcome = self.gate(None, inspect(5), inspect(3), rules, "--scorer=exact")
        self.assertVerdict(outcome, "overall.max_drop")

    def test_scorer_and_pass_at_are_refused_for_a_file_with_a_pass_field(self):
        for flag in ("--scorer=Contains", "--pass-at=0"):
            self.assertRefused(
                self.pair(sample("deepeval"), sample("deepeval"), None, flag), "no effect"
            )
