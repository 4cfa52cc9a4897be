"""What part 1 checks of a reader's work, and of the file that it is itself in."""

import ast
import math
import subprocess
import sys
from pathlib import Path
from unittest import mock

from support import CLEAN_ENV, EXAMPLE, GATE, GateTest, lone_script


class Readers(GateTest):
    def gate_with(self, spoil):
        """Gate two JUnit files, whose reader's shard is spoilt."""
        (junit,) = (reader for reader in lone_script.READERS if reader.name == "junit")

        def read(*arguments):
            shard = junit.read(*arguments)
            spoil(shard)
            return shard

        text = '<testsuite><testcase name="a"/><testcase name="b"/></testsuite>'
        with mock.patch.object(lone_script, "READERS", [junit._replace(read=read)]):
            return self.gate(None, text, text)

    def test_a_sound_shard_is_taken(self):
        self.assertVerdict(self.gate_with(lambda shard: None))

    def test_a_pass_that_errored_or_was_skipped_is_refused(self):
        for mark in ({"error": "boom"}, {"skipped": True}):
            outcome = self.gate_with(lambda shard, mark=mark: shard.results[0].update(mark))
            self.assertRefused(outcome, "marked as passed", "testcase[0]")

    def test_any_other_flaw_gets_no_verdict(self):
        for promise, spoil in {
            "real booleans": lambda shard: shard.results[0].update(passed="false"),
            "finite scores": lambda shard: shard.results[0].update(scores={"s": math.nan}),
            "its ID": lambda shard: shard.ids.pop(),
            "its row": lambda shard: setattr(shard.rows[0], "result", {**shard.results[0]}),
        }.items():
            outcome = self.gate_with(spoil)
            self.assertEqual(outcome.code, 2)
            self.assertIn(promise, outcome.err)


class Measures(GateTest):
    def kept(self, name, **marks):
        result = {"passed": False, "scores": {name: 1}, **marks}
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


class Directions(GateTest):
    def test_two_spellings_of_a_slice_take_the_stricter_floor_whatever_its_key(self):
        floor = lone_script.RULES["min_pass_rate"]
        with mock.patch.dict(lone_script.RULES, {"at_least": floor}):
            limits = lone_script.strictest([{"at_least": 1, "max": 1}, {"at_least": 2, "max": 2}])
        self.assertEqual(limits, {"at_least": 2, "max": 1})

    def test_only_the_default_mark_needs_scores_from_0_to_1(self):
        def inspect(rubric):
            scores = {"exact": {"value": "C"}, "rubric": {"value": rubric}}
            samples = [{"id": "a", "input": "Why?", "scores": scores}]
            return {"eval": {"task": "t"}, "status": "success", "samples": samples}

        rules = '[scores.rubric]\nbetter = "higher"\npass_at = 4'
        self.assertVerdict(self.gate(None, inspect(5), inspect(4), rules, "--scorer=exact"))
        outcome = self.gate(None, inspect(5), inspect(3), rules, "--scorer=exact")
        self.assertVerdict(outcome, "overall.max_drop")


class ACopyCutShort(GateTest):
    def test_it_gives_no_verdict_wherever_a_statement_ends(self):
        source = Path(GATE).read_text("utf-8")
        ends = [node.end_lineno for node in ast.parse(source).body]
        guard = source[: source.index("atexit.register")].count("\n") + 1
        lines = source.split("\n")
        for end in (guard, *ends[40:-1:200], ends[-2]):
            copy = self.write(self.scratch() / "gate.py", "\n".join(lines[:end]))
            done = subprocess.run(
                [sys.executable, copy, *EXAMPLE], env=CLEAN_ENV, capture_output=True
            )
            self.assertEqual((done.returncode, done.stdout), (2, b""), end)
            self.assertIn(b"cut short", done.stderr)
