"""The flags."""

from eval_run import command as eval_run
from runner.support import REPLAY, RunnerTest


class Options(RunnerTest):
    def test_a_value_out_of_range_is_refused_with_its_flag(self):
        self.record("ok", "ok", "ok")
        self.configure(REPLAY)
        for flag in ("--shard 0/2", "--shard 3/2", "--trials 1001", "--jobs 0"):
            self.assertStopped(self.invoke(*flag.split()), flag)

    def test_a_mistyped_flag_is_named_though_a_required_one_is_missing(self):
        self.assertStopped(self.main("--sute=a.csv", program=eval_run), "Did you mean `--suite`?")

    def test_eval_lang_is_the_default_language(self):
        self.assertStopped(self.invoke("--jobs=0", env={"EVAL_LANG": "zh"}), "无法使用参数")


class Environment(RunnerTest):
    def setUp(self):
        super().setUp()
        self.record("ok", "ok", "ok")
        self.configure(REPLAY)
        self.suspects = str(self.write(self.home / "suspects.txt", "c1\n"))

    def test_out_defaults_to_eval_out_and_is_required_without_it(self):
        files = self.options()[:2]
        self.assertStopped(self.main(*files, env={"EVAL_OUT": ""}, program=eval_run), "--out")
        self.main(*files, env={"EVAL_OUT": str(self.out)}, program=eval_run)
        self.assertTrue(self.out.is_file())

    def test_a_flag_wins_over_its_variable(self):
        listed = self.write(self.home / "ids.txt", "c2")
        env = {"EVAL_OUT": str(self.home / "other.json"), "EVAL_SUSPECTS": self.suspects}
        self.assertEqual([row["id"] for row in self.results("--only", listed, env=env)], ["c2"])

    def test_only_defaults_to_eval_suspects_and_an_empty_one_means_every_case(self):
        for flags, suspects, count in (
            ([], self.suspects, 1),
            ([], "", 3),
            (["--only", ""], self.suspects, 3),
            (["--only="], "", 3),
        ):
            self.use_new_out()
            self.assertEqual(len(self.results(*flags, env={"EVAL_SUSPECTS": suspects})), count)
