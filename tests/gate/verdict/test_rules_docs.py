"""The recipes, keys and counts of docs/rules.md are those of the gate."""

import re
import tomllib
from fractions import Fraction

from support import ROOT, GateTest, blocks, lone_script, run, suite

NAMED = {0: "refund-late"}
CASES = suite(
    20,
    **{
        f"c{i}": {"id": NAMED.get(i, f"c{i}"), "slice": "safety" if i < 5 else "other"}
        for i in range(20)
    },
)
ALL_PASS = "1" * 20
SIX_FAIL = "1" * 14 + "0" * 6
LAST_FAILS = "1" * 19 + "0"
SWAPPED = "1" * 18 + "01"  # after LAST_FAILS, one case is fixed and one is broken


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def made(marks, trials=1, latency=(900,) * 20, faithfulness=(0.9,) * 20):
    fields = {
        f"c{i}": {
            "id": NAMED.get(i, f"c{i}"),
            "scores": {"latency_ms": latency[i], "faithfulness": faithfulness[i]},
        }
        for i in range(len(marks))
    }
    return run(" ".join(mark * trials for mark in marks), **fields)


class Recipes(GateTest):
    def setUp(self):
        self.recipes = blocks("docs/rules.md", "toml")
        self.noisy, self.strict, self.growing, self.scores, self.waiver = self.recipes

    def test_each_passes_an_unchanged_run_and_blocks_a_broad_drop(self):
        for rules in self.recipes:
            with self.subTest(rules):
                baseline = made(ALL_PASS, trials=5)
                self.assertVerdict(self.gate(CASES, baseline, made(ALL_PASS), rules))
                outcome = self.gate(CASES, baseline, made(SIX_FAIL), rules)
                self.assertIn("overall.max_drop", outcome.broken)

    def test_the_starter_rules_are_those_that_init_drafts_for_five_trials(self):
        baseline = self.write(self.scratch() / "run.json", made(ALL_PASS, trials=5))
        drafted = tomllib.loads(self.main("--init", baseline).out)
        in_force = {name: table for name, table in drafted.items() if table}
        self.assertEqual(tomllib.loads(self.noisy), in_force)

    def test_a_fix_hides_a_break_only_in_the_growing_suite(self):
        runs = made(LAST_FAILS, trials=5), made(SWAPPED)
        self.assertVerdict(self.gate(CASES, *runs, self.strict), "overall.max_regressions")
        self.assertVerdict(self.gate(CASES, *runs, self.noisy), "steady")
        self.assertVerdict(self.gate(CASES, *runs, self.growing))

    def test_the_growing_suite_takes_new_cases_and_watches_its_slices(self):
        self.assertVerdict(self.gate(CASES, made("1" * 10), made(ALL_PASS), self.growing))
        outcome = self.gate(CASES, made(LAST_FAILS), made("0" + "1" * 19), self.growing)
        self.assertVerdict(outcome, "slices.max_drop")

    def test_the_limits_on_scores(self):
        def gate(**scores):
            return self.gate(CASES, made(ALL_PASS), made(ALL_PASS, **scores), self.scores)

        self.assertVerdict(gate(latency=[900] * 19 + [9000]))
        self.assertVerdict(gate(latency=[900] * 18 + [2001] * 2), "scores.max")
        self.assertVerdict(gate(faithfulness=[0.8, 0.99] * 10))
        self.assertVerdict(gate(faithfulness=[0.8, 0.85] * 10), "scores.max_worsening")

    def test_the_waiver_excuses_its_case(self):
        runs = made(ALL_PASS), made("0" + "1" * 19)
        self.assertVerdict(self.gate(CASES, *runs), "overall.max_drop")
        self.assertVerdict(self.gate(CASES, *runs, self.waiver))


class Reference(GateTest):
    def test_each_table_has_a_section_that_names_all_its_keys(self):
        sections = dict(re.findall(r"(?ms)^### `\[+(\w+)(.*?)(?=^##)", page("rules.md")))
        keys = lone_script.rule_keys()
        on_other_pages = {"fields", "schema", "run"}
        self.assertEqual(sections.keys(), keys.keys() - on_other_pages)
        for table, text in sections.items():
            with self.subTest(table):
                self.assertEqual([key for key in keys[table] if f"`{key}`" not in text], [])

    def test_the_table_of_failures(self):
        table = re.search(r"(?m)^\| Baseline trials.*\n(\|.*\n)+", page("rules.md"))[0]
        head, _, *rows = table.splitlines()
        flaky = [0, *map(int, re.findall(r"\d+", head))]
        self.assertTrue(rows)
        for row in rows:
            trials, *failures = map(int, re.findall(r"\d+", row))
            needed = [lone_script.failures_needed(trials, n, Fraction("0.02")) for n in flaky]
            self.assertEqual(failures, needed)

    def test_alpha_needs_five_regressions_at_one_trial_a_side(self):
        rules = "[overall]\nalpha = 0.05"
        self.assertVerdict(self.marks("11111", "00001", rules))
        self.assertVerdict(self.marks("11111", "00000", rules), "overall.max_drop")
