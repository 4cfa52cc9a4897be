"""The contributors' guide: its map is the tree, and its samples work where it says to put them."""

import re
import shutil
import subprocess
import sys
from textwrap import indent

from support import CLEAN_ENV, ROOT, SOURCE, GateTest, Outcome, blocks

import join

GUIDE = ".github/CONTRIBUTING.md"


class Map(GateTest):
    def test_the_map_names_every_folder_of_the_source(self):
        (tree,) = blocks(GUIDE, "text")
        packages = {path.parent.name for path in SOURCE.rglob("__init__.py")}
        self.assertEqual(packages - set(re.findall(r"(\w+)/", tree)), set())

    def test_the_map_names_no_folder_that_is_gone(self):
        (tree,) = blocks(GUIDE, "text")
        folders = {"src", "tests", "fixtures", "github", "actions"}
        for top in (SOURCE, ROOT / "tests"):
            folders |= {path.name for path in top.rglob("*") if path.is_dir()}
        self.assertEqual(set(re.findall(r"(\w+)/", tree)) - folders, set())


class Samples(GateTest):
    def setUp(self):
        package = shutil.copytree(join.PACKAGE, self.scratch() / "eval_report")
        for sample in blocks(GUIDE, "python"):
            comment, _, code = sample.partition("\n")
            file, line = re.fullmatch(r"# In (\S+), above: (.+)", comment).groups()
            source = (package / file).read_text("utf-8")
            (place,) = re.finditer(rf"(?m)^( *){re.escape(line)}", source)
            start = place.start()
            self.write(package / file, source[:start] + indent(code, place[1]) + source[start:])
        self.copy = self.write(self.scratch() / "eval_report.py", join.joined_script(package))

    def main(self, *arguments, folder=None, env=None):
        command = [sys.executable, "-X", "utf8", self.copy, *arguments]
        done = subprocess.run(command, env=CLEAN_ENV, capture_output=True, encoding="utf-8")
        return Outcome(done.returncode, done.stdout, done.stderr, folder)

    def test_the_sample_rule_blocks_past_its_limit(self):
        outcome = self.marks("0", "10 ", "[overall]\nmax_flaky = 0")
        self.assertVerdict(outcome, "overall.max_flaky")
        self.assertIn("Cases are flaky: `c0`", outcome.out)
        self.assertVerdict(self.marks("0", "10 ", "[overall]\nmax_flaky = 1"))

    def test_the_sample_format_is_read_and_its_message_is_given(self):
        old, new, bad = ({"mytool_rows": [{"q": "a", "ok": ok}]} for ok in (True, False, "no"))
        outcome = self.gate(None, old, new)
        self.assertEqual(outcome.changed("regressed"), ["a"])
        self.assertEqual(outcome.report["inputs"][0]["format"], "mytool")
        self.assertRefused(self.gate(None, old, bad), "mytool_rows[0].ok")
        errored = {"mytool_rows": [{"q": "a", "ok": True, "error": "timed out"}]}
        self.assertRefused(self.gate(None, old, errored), "`timed out`", "marked as passed")
        self.assertRefused(self.gate(None, old, new | {"dry_run": True}), "is a dry run")
