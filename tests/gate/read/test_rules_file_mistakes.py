"""Mistakes in the rules file are refused with their place and cause."""

from support import GateTest, lone_script, scored, suite

from gate.verdict_support import CRITICAL, IN_A, LibraryCallTest, waiver

MISTAKES = {
    "[overal]": ("`overal`", "Did you mean `overall`?"),
    "max_drop = 0.1": ("Did you mean `[overall] max_drop`?",),
    "[overall]\nmax_dorp = 0.1": ("overall.max_dorp", "Did you mean `max_drop`?"),
    "[slices.a]\nalpha = 0.1": ('slices."a".alpha', "Unknown name"),
    "[slices]\nmax_drop = 0.1": ('slices."max_drop"', "a table"),
    "slices = 1": ("a table",),
    "[waivers]\nid = 'c0'": ("`[[waivers]]`",),
    "[overall]\nmax_drop = 5": ("Found `5`", "5% is 0.05"),
    "[overall]\nmax_drop = 1.01": ("overall.max_drop",),
    "[overall]\nmax_drop = -0.01": ("overall.max_drop",),
    '[overall]\nmax_drop = "5%"': ("overall.max_drop",),
    "[overall]\nmax_drop = true": ("overall.max_drop",),
    "[overall]\nmax_drop = nan": ("overall.max_drop",),
    "[overall]\nalpha = 0": ("overall.alpha",),
    "[overall]\nalpha = 1": ("overall.alpha",),
    "[overall]\nmax_regressions = 1.5": ("whole number",),
    "[cases]\nmax_new = -1": ("cases.max_new",),
    "[critical]\nmin_share = 0": ("above 0",),
    "[critical]\nmin_share = 1.1": ("above 0",),
    '[critical]\nids = "c0"': ("a list of names",),
    '[critical]\nids = ["c0", " "]': ("a list of names",),
    "[cases]\nretired = [1.5]": ("a list of names",),
    waiver("c0").replace("fix in review", " "): ("waivers[0].reason",),
    '[critical]\nids = ["c0", "c00"]': (
        "critical.ids",
        "`c00` matches nothing",
        "Did you mean `c0`?",
    ),
    '[critical]\nids = ["x*"]': ("`x*` matches nothing",),
    '[critical]\nslices = ["b"]': ("critical.slices", "`b` matches nothing"),
    "[slices.b]\nmax_drop = 0": ("`b` matches nothing",),
    '[slices."a*"]\nmax_drop = 0': ("`a*` matches nothing",),
    "[scores.s]\nmax_worsening = 0": ('scores."s".better', "missing"),
    '[scores.s]\nbetter = "more"': ('"higher"',),
    '[scores.s]\nbetter = "lower"\nmax_worsening = "ten"': ('"10%"',),
    '[scores.s]\nbetter = "lower"\nmax_worsening = inf': ('"10%"',),
    '[scores.s]\nbetter = "lower"\nmax_worsening = -1': ('"10%"',),
    '[scores.ss]\nbetter = "lower"\nmax_worsening = 1': (
        "`ss` matches nothing",
        "Did you mean `s`?",
    ),
    '[[waivers]]\nid = "c0"': ("waivers[0].reason", "waivers[0].expires"),
    waiver("c0", '"soon"'): ("a date",),
    "[overall\n": ("Invalid TOML", "line 1"),
    "[slices.*]": ("line 1, column 9", '`[slices."*"]`'),
    "[overall]\nmax_drop =\u00a00.1": ("line 2, column 11", "no-break"),
    "```toml\n[overall]\nmax_drop = 0.1\n```": ("code fence",),
}


class RunSection(LibraryCallTest):
    RULES = '[run]\ncommand = "make eval"\noutput = "results.csv"\n'

    def test_the_gate_ignores_the_run_section_and_gives_it_to_the_caller(self):
        self.assertVerdict(self.marks("11", "11", self.RULES))
        path = self.write(self.scratch() / "rules.toml", self.RULES + "baseline_runs = 5")
        table = {"command": "make eval", "output": "results.csv", "baseline_runs": 5}
        self.assertEqual(lone_script.load_rules(str(path)).run, table)

    def test_a_wrong_key_in_the_run_section_is_refused(self):
        for rules, cause in {
            '[run]\ncommand = "x"': "run.output",
            self.RULES + "baseline_runs = 0": "run.baseline_runs",
            self.RULES + 'depend = ["a"]': "`depends`",
            self.RULES.replace("results", "out/results"): "with no folder",
        }.items():
            self.assertRefused(self.marks("11", "11", rules), cause)


class RulesFile(GateTest):
    def test_each_mistake_is_refused_with_its_file_and_cause(self):
        for rules, fragments in MISTAKES.items():
            with self.subTest(rules):
                self.assertRefused(
                    self.gate(suite(**IN_A), scored(1, 1), scored(1, 1), rules),
                    "rules.toml",
                    *fragments,
                )

    def test_a_bom_and_windows_line_ends_are_accepted(self):
        self.assertVerdict(self.marks("11", "10", "\ufeff[overall]\r\nmax_drop = 0.5\r\n"))

    def test_a_file_of_comments_leaves_the_two_default_rules(self):
        outcome = self.marks("11", "10", "# none yet", c1=CRITICAL)
        self.assertVerdict(outcome, "critical", "overall.max_drop")

    def test_a_blank_file_is_refused(self):
        for text in ("", "\ufeff\r\n"):
            self.assertRefused(self.marks("11", "11", text), "The rules file is blank")
