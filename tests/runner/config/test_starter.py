"""The config to start from."""

from eval_run.config.starter import starter_config
from runner.server_support import ServerTest


class Starter(ServerTest):
    def test_an_unfilled_starter_is_refused_with_the_lines_to_fill_in(self):
        self.write(self.home / "run.toml", starter_config("cases.csv", "en"))
        outcome = self.invoke()
        self.assertStopped(outcome, "not filled in yet: `base_url`, `model`, `system`.")
        self.assertEqual(outcome.err.count("error: "), 1)

    def test_a_starter_runs_once_its_three_lines_are_filled_in(self):
        self.write(self.home / "prompt.txt", "Be brief.")
        for lang in ("en", "zh"):
            text = starter_config('evals/客服 "新".csv', lang)
            for value in (self.url, "m", "prompt.txt"):
                text = text.replace("FILL IN", value, 1)
            self.write(self.home / "run.toml", text)
            self.use_new_out()
            run = self.run_file(env={"LLM_API_KEY": "k"})
            self.assertEqual(run["run"], '客服 "新"')
            self.assertEqual([row["passed"] for row in run["results"]], [True] * 3)
            self.assertEqual(self.calls[-1]["messages"][0]["content"], "Be brief.")
