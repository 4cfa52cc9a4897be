"""The reports match their gold copies, and all their words can be translated."""

import os
import re
from unittest import mock

from support import EVERYTHING, EXAMPLE, FIXTURES, ROOT, GateTest, lone_script, run, suite

from gate.report_support import Elements


def readable(page):
    """Prepare a page for a diff: drop its stylesheet, and put one tag on each line."""
    return re.sub(r"(?<!\n)<(?!/|!)", "\n<", re.sub(r"(?s)(?<=<style>).*(?=</style>)", "", page))


class Gold(GateTest):
    """After a change that is meant, run these with UPDATE_GOLD=1 and review the diff."""

    def test_reports_match_their_gold_copies(self):
        for name, arguments in (("library", EXAMPLE), ("everything", EVERYTHING)):
            for lang in ("en", "zh"):
                folder = self.scratch() / "out"
                outcome = self.main(*arguments, "--lang", lang, "--out-dir", folder, folder=folder)
                self.assertEqual(outcome.code, 1)
                for ending, gold_name in (
                    ("html", f"{lang}.html"),
                    ("md", f"{lang}.md"),
                    ("json", "report.json"),
                ):
                    with self.subTest(name, file=gold_name):
                        gold = ROOT / "tests" / "cases" / name / gold_name
                        text = (
                            readable(outcome.text(ending))
                            if ending == "html"
                            else outcome.text(ending)
                        )
                        if os.environ.get("UPDATE_GOLD") and (lang, ending) != ("zh", "json"):
                            gold.write_bytes(text.encode())
                        self.assertEqual(text.split("\n"), gold.read_text("utf-8").split("\n"))

    def test_the_example_is_blocked_and_its_fixed_candidate_passes(self):
        files = [FIXTURES / f"{name}.json" for name in ("suite", "baseline", "candidate")]
        outcome = self.gate(*files)
        report = outcome.report
        self.assertVerdict(outcome, "critical")
        self.assertEqual(
            report["overall"], {"count": 6, "baseline_passed": 4, "candidate_passed": 5}
        )
        self.assertEqual(
            (report["gate"]["critical_failures"], report["worst_slice"]), (["q5"], "no-evidence")
        )
        self.assertEqual(
            (report["statistics"]["p_value"], report["statistics"]["p_worse"]), (1, 0.875)
        )
        fixed = self.gate(*files[:2], FIXTURES / "candidate-fixed.json")
        self.assertVerdict(fixed)
        self.assertEqual(fixed.report["overall"]["candidate_passed"], 6)

    def test_no_english_is_written_outside_a_text(self):
        spell = lone_script.split_template
        with mock.patch.object(
            lone_script, "split_template", lambda text: [p for p in spell(text) if p[:1] == "{"]
        ):
            outcome = self.gate(suite(3, c0={"slice": "一"}), run("111", "旧"), run("100", "新"))
        page = Elements(
            re.sub(r"<(style|footer)>.*?</\1>", "", outcome.text("html"), flags=re.DOTALL)
        ).text
        for text in (
            page,
            re.sub("</?(details|summary)>", "", outcome.text("md")),
            outcome.out.rpartition(":")[0].rpartition("BLOCKED")[0],
        ):
            self.assertLessEqual(set(re.findall(r"[A-Za-z]{2,}", text)), {"BLOCKED", "passed"})
