"""The docs' commands, rules files and code samples do what the docs say."""

import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from unittest import mock

from support import CLEAN_ENV, FIXTURES, GATE, ROOT, GateTest, blocks, eval_report, run, suite

PAGES = [ROOT / "README.md", ROOT / ".github/CONTRIBUTING.md", *(ROOT / "docs").glob("*.md")]


class Docs(GateTest):
    def test_the_examples_run(self):
        home = self.scratch()
        shutil.copy(GATE, home)
        shutil.copytree(FIXTURES, home / FIXTURES.name)
        for page, codes in (
            ("README.md", [1]),
            ("docs/README.zh.md", [1]),
            ("docs/runner.md", [0, 0, 1]),
        ):
            commands = [
                [sys.executable, *shlex.split(line)[1:]]
                for line in blocks(page, "sh")[0].splitlines()
            ]
            done = [
                subprocess.run(command, cwd=home, env=CLEAN_ENV, capture_output=True)
                for command in commands
            ]
            self.assertEqual([process.returncode for process in done], codes)
            self.assertIn(b"BLOCKED: eval-output", done[-1].stdout)

    def test_the_rules_files(self):
        named = {"c0": {"id": "refund-late"}}
        cases = suite(
            20,
            **{
                f"c{i}": {"slice": "no-evidence" if i < 5 else "other", **named.get(f"c{i}", {})}
                for i in range(20)
            },
        )

        def timed(marks):
            made = run(marks, **named)
            return made | {
                "results": [row | {"scores": {"latency_ms": 5}} for row in made["results"]]
            }

        recipes = blocks("docs/rules.md", "toml")
        swapped = [["overall.max_regressions"], [], [], []]  # one case fixed and one broken
        for rules, broken in zip(recipes, swapped, strict=True):
            self.assertVerdict(
                self.gate(cases, timed("1" * 19 + "0"), timed("1" * 18 + "01"), rules), *broken
            )
            self.assertEqual(
                self.gate(cases, timed("1" * 20), timed("1" * 14 + "0" * 6), rules).code, 1
            )
            overall = tomllib.loads(rules).get("overall", {})
            self.assertTrue(
                "min_pass_rate" in overall or not overall.keys() & {"alpha", "max_drop"}
            )

    def test_the_sample_files(self):
        cases, old, new = blocks("docs/reference.md", "json")
        self.assertVerdict(self.gate(cases, old, new), "critical")

    def test_the_contributors_samples(self):
        copies = {name: dict(keys) for name, keys in eval_report.SETTINGS.items()}
        with mock.patch.multiple(
            eval_report, READERS=[], RULES=dict(eval_report.RULES), SETTINGS=copies
        ):
            exec("\n".join(blocks(".github/CONTRIBUTING.md", "python")), dict(vars(eval_report)))
            self.assertVerdict(
                self.marks("0", "10 ", "[overall]\nmax_flaky = 0"), "overall.max_flaky"
            )
            old, new = ({"mytool_rows": [{"q": "a", "ok": ok}]} for ok in (True, False))
            self.assertEqual(self.gate(None, old, new).changed("regressed"), ["a"])

    def test_every_flag_key_and_notice_is_documented(self):
        codes = [*eval_report.LISTS, *re.findall(r'Notice\("(\w+)"', Path(GATE).read_text("utf-8"))]
        keys = [key for table in eval_report.SETTINGS.values() for key in table]
        for page, names in (
            ("reference", eval_report.OPTIONS),
            ("rules", keys),
            ("reports", codes),
        ):
            text = (ROOT / f"docs/{page}.md").read_text("utf-8")
            self.assertEqual([name for name in names if f"`{name}" not in text], [])

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
                with self.subTest(page.name, link=path):
                    self.assertTrue((page.parent / path).is_file())
                    if anchor:
                        self.assertIn(
                            f"# {anchor.replace('-', ' ')}\n",
                            (page.parent / path).read_text("utf-8").lower(),
                        )
