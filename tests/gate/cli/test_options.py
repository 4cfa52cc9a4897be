"""The language of the help and of errors, and advice for a mistyped flag."""

from support import EXAMPLE, GateTest

from gate.process_support import ProcessTest


class HelpInAProcess(ProcessTest):
    def test_help_is_in_the_chosen_language(self):
        shown = self.finish(self.start("--lang=zh", "--help")).out
        self.assertIn("显示帮助", shown)
        self.assertNotRegex(shown, "options|show")

    def test_help_names_every_tool_whose_files_are_read(self):
        for lang in ("en", "zh"):
            shown = self.finish(self.start("--lang", lang, "--help")).out
            for name in ("CSV", "JUnit", "promptfoo", "Inspect", "DeepEval", "lm-eval", "Pydantic"):
                self.assertIn(name, shown)


class Language(GateTest):
    def test_eval_lang_is_the_default_and_the_flag_overrides_it(self):
        for value, flags, word in (
            ("zh", [], "错误"),
            ("zh_CN.UTF-8", [], "错误"),
            ("zh ", [], "错误"),  # as cmd's `set EVAL_LANG=zh && ...` leaves it
            ("zh", ["--lang", "en"], "error"),
            ("zh", ["--lang=en"], "error"),
            ("en", ["--lang", "zh"], "错误"),
            ("", [], "error"),
        ):
            with self.subTest(value=value, flags=flags):
                said = self.main(*flags, env={"EVAL_LANG": value}).err
                self.assertEqual(said.partition(":")[0], word)

    def test_eval_lang_is_the_language_of_the_reports(self):
        folder = self.scratch() / "out"
        self.main(*EXAMPLE, "--out-dir", folder, env={"EVAL_LANG": "zh"})
        self.assertIn("关键用例", (folder / "report.md").read_text("utf-8"))


class Mistyping(GateTest):
    def test_a_mistyped_flag_gets_the_nearest_one(self):
        for word, nearest in {
            "--rule": "--rules",
            "--rule=a b": "--rules",
            "-rules": "--rules",
            "--Rules": "--rules",
            "--out_dir": "--out-dir",
            "--base": "--baseline",
            "--hlep": "--help",
        }.items():
            with self.subTest(word):
                self.assertRefused(self.main(word, "x"), f"Did you mean `{nearest}`?")
        self.assertRefused(
            self.main("--rule", "--lang=zh"), "未知参数 `--rule`，是否想写 `--rules`？"
        )

    def test_a_word_like_no_flag_points_to_the_help(self):
        self.assertRefused(self.main("--xyzzy"), "Cannot use `--xyzzy`", "--help")

    def test_a_mistyped_choice_gets_the_nearest_one_or_all_of_them(self):
        self.assertRefused(self.main("--lang", "zh-CN"), "`--lang zh-CN`", "`zh`")
        self.assertRefused(self.main("--lang", "ZH"), "Did you mean `zh`?")
        self.assertRefused(self.main("--lang", "fr"), "Choose from: `en`, `zh`.")
