"""The command that a recipe makes of the user's words."""

from support import GateTest

from eval_gate.init.recipes import RECIPES, evaluation_by
from eval_gate.init.runner_config import key_variables_in, with_runner_defaults


def start_of(tool, words):
    """The command without the recipe's own variables and flags."""
    recipe = RECIPES[tool]
    command = evaluation_by(tool, words.split()).command
    return command.removeprefix(recipe.variables).removesuffix(recipe.flags).strip()


class Commands(GateTest):
    def test_a_whole_command_is_not_doubled(self):
        for tool, words, expected in [
            ("promptfoo", "", "promptfoo eval"),
            ("promptfoo", "eval -c a.yaml", "promptfoo eval -c a.yaml"),
            ("promptfoo", "npx promptfoo@latest eval", "npx promptfoo@latest eval"),
            ("pytest", "python -m pytest tests", "python -m pytest tests"),
            ("inspect", "uv run inspect eval t.py", "uv run inspect eval t.py"),
            ("deepeval", "deepeval test run t.py", "deepeval test run t.py"),
            ("lm-eval", "lm_eval --tasks a", "lm_eval --tasks a"),
        ]:
            self.assertEqual(start_of(tool, words), expected)

    def test_an_argument_that_spells_the_tools_name_stays_an_argument(self):
        self.assertEqual(start_of("pytest", "-k pytest"), "pytest -k pytest")

    def test_a_filtered_promptfoo_run_is_written_as_json_lines(self):
        for words, output in (("-c a.yaml", "run.json"), ("--filter-metadata a=b", "run.jsonl")):
            self.assertEqual(evaluation_by("promptfoo", words.split()).output, output)

    def test_the_runner_gets_a_config_and_a_language_only_if_it_lacks_them(self):
        added = with_runner_defaults([], "a.csv", "zh")
        self.assertEqual(" ".join(added), "--suite a.csv --config eval-run.toml --lang zh")
        own = ["--suite=b.csv", "--config", "mine.toml", "--lang=en"]
        self.assertEqual(with_runner_defaults(own, "a.csv", "zh"), own)

    def test_the_runners_own_key_variables_are_found_and_a_pasted_key_is_not(self):
        config = '[target]\napi_key_env = "MODEL_KEY"\n[judge]\napi_key_env = "sk-made-up-01"\n'
        path = self.write(self.scratch() / "eval-run.toml", config)
        self.assertEqual(key_variables_in(path), ("MODEL_KEY",))
