"""The summary and the scorecard of a finished run."""

from support import HOSTILE, lines

from runner.support import REPLAY, RunnerTest


class Summary(RunnerTest):
    def test_a_run_too_short_to_stop_says_why_its_calls_failed(self):
        self.configure(self.write_program("app.py", "sys.exit('boom')"))
        said = "Errors: 3.\nThe first error, in `c0`: `The command exited with 1: boom`\n"
        self.assertIn(said, self.invoke().out)

    def test_the_summary_counts_the_answers_that_the_judge_left_without_a_score(self):
        self.record("ok", "ok", None)
        self.record("4", "Hard to say.", "4", name="grades.jsonl")
        self.configure(REPLAY, judge='replay = "grades.jsonl"')
        self.assertIn("without a readable grade from the judge: 1/2.", self.invoke().out)


class Scorecard(RunnerTest):
    def test_the_scorecard_shows_totals_means_failures_and_the_weakest_tag_first(self):
        self.record("ok", None, "no")
        self.configure(REPLAY)
        self.results("--trials=2", "--limit=2", "--lang=zh")
        card = (self.home / "run.md").read_text("utf-8")
        for line in (
            "通过 2/4，出错 2。",
            "本次只运行了部分用例",
            "| `exact_match` | 1 | 2 |",
            "| `c1`（trial 1） | `没有回答",
            "| `t1` | 0/2 |\n| `t0` | 2/2 |",
        ):
            self.assertIn(line, card)

    def test_the_users_text_stays_text_in_the_scorecard(self):
        self.write_suite({"id": HOSTILE, "tags": [HOSTILE], "expected": HOSTILE})
        self.write(self.home / "answers.jsonl", lines({"id": HOSTILE, "output": "no"}))
        self.configure(REPLAY, "contains")
        self.results()
        card = (self.home / "run.md").read_text("utf-8").splitlines()
        holders = [line for line in card if "script" in line or "octocat" in line]
        self.assertEqual(len(holders), 2)
        for line in holders:
            self.assertTrue(line.startswith("| ```` </script>"), line)
            self.assertEqual(line.replace("\\|", "").count("|"), 3)
