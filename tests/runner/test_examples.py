"""The runner's examples in eval-fixtures."""

import json
import shutil
import sys

from support import FIXTURES

from eval_run import command as eval_run
from runner.support import RunnerTest


class Examples(RunnerTest):
    def test_the_essay_examples_lenient_prompt_is_blocked(self):
        essay = FIXTURES / "essay"
        runs = [self.home / "strict.json", self.home / "lenient.json"]
        for out in runs:
            files = [f"--suite={essay / 'suite.jsonl'}", f"--config={essay / out.stem}.toml"]
            self.assertEqual(self.main(*files, f"--out={out}", program=eval_run).code, 0)
        outcome = self.gate(essay / "suite.jsonl", *runs, essay / "rules.toml")
        self.assertVerdict(outcome, "overall.max_drop", *["scores.max_worsening"] * 5)

        report = outcome.report
        for name, means in {
            "exact_match": (1, 13 / 16),
            "set_f1": (1, 0.875),
            "schema_ok": (1, 15 / 16),
            "refused": (0, 1 / 16),
            "judge_score": (63 / 16, 51 / 16),
        }.items():
            score = report["scores"][name]
            self.assertEqual((score["baseline"], score["candidate"]), means)
        self.assertEqual(report["worst_slice"], "mixed-language")
        card = (self.home / "lenient.md").read_text("utf-8")
        self.assertRegex(
            card, r"(?s)`set_f1` \| 0.875.*`short-1`.*`mixed-language` \| 0/2.*`borderline` \| 4/7"
        )

    def test_the_essay_examples_worse_prompt_is_the_better_one_with_a_sentence_added(self):
        strict, lenient = (
            (FIXTURES / "essay" / name).read_text("utf-8") for name in ("strict.txt", "lenient.txt")
        )
        self.assertEqual(lenient, f"{strict}Report only what you are sure of.\n")

    def test_only_the_wrong_tool_call_fails_in_the_shop_example(self):
        shutil.copytree(FIXTURES / "shop", self.home, dirs_exist_ok=True)
        config = (self.home / "shop.toml").read_text("utf-8")
        self.write(self.home / "run.toml", config.replace('"python"', json.dumps(sys.executable)))
        rows = self.results()
        self.assertEqual(len(rows), 7)
        self.assertEqual([row["id"] for row in rows if not row["passed"]], ["follow-up"])
