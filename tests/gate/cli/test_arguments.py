"""Mistakes on the command line, and flags that may be repeated."""

from support import EXAMPLE, FIXTURES, GateTest, run, suite


class Options(GateTest):
    def test_each_mistake_on_the_command_line_is_refused_with_its_cause(self):
        for flags, fragment in (
            (["--lang", "fr"], "`--lang fr`"),
            (["--rule", "x"], "`--rule`"),
            (["--rules"], "`--rules` is required, with a value"),
            (["--rules="], "Cannot use"),
            (["--suite", "other"], "`--suite` was given twice"),
            (["--pass-at", "nan"], "`--pass-at nan`"),
            (["--rules", "absent.toml"], "no such file"),
            (["--rules", FIXTURES], "cannot be read"),
        ):
            with self.subTest(flags):
                self.assertRefused(self.gate(suite(), run(), run(), None, *flags), fragment)
        self.assertRefused(self.main("--lang=zh"), "必须提供 `--baseline`")
        self.assertRefused(self.main(*EXAMPLE, "--out-dir", "a\nverdict=pass"), "Cannot use")

    def test_a_repeated_side_adds_shards(self):
        extra = self.write(
            self.scratch() / "more.json", run("10") | {"results": run("10")["results"][1:]}
        )
        self.assertVerdict(
            self.gate(suite(), run(), run("1"), None, "--candidate", extra), "overall.max_drop"
        )

    def test_a_mistyped_role_gets_the_nearest_one(self):
        self.assertRefused(self.main(*EXAMPLE, "--field", "pased=ok"), "Did you mean `passed`?")


class Wildcards(GateTest):
    def setUp(self):
        self.runs = self.scratch() / "runs [1]"
        self.runs.mkdir()
        self.write(self.runs / "old-1.csv", "id,passed\na,true\n")
        self.write(self.runs / "old-2.csv", "id,passed\nb,true\n")
        self.write(self.runs / "new-1.csv", "id,passed\na,true\n")
        self.write(self.runs / "new-2.csv", "id,passed\nb,false\n")

    def compare(self, old, new):
        return self.main(self.runs / old, self.runs / new, "--out-dir", self.scratch() / "out")

    def test_a_pattern_that_the_shell_left_alone_stands_for_every_match(self):
        outcome = self.compare("old-*.csv", "new-?.csv")
        self.assertEqual(outcome.code, 1, outcome.err)
        self.assertIn("`b`", outcome.out)

    def test_a_pattern_with_no_match_is_refused(self):
        self.assertRefused(self.compare("old-*.csv", "next-*.csv"), "nothing matches", "next-*")

    def test_patterns_that_share_a_file_are_refused(self):
        self.assertRefused(self.compare("*.csv", "new-*.csv"), "named twice")
