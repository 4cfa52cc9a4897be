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
