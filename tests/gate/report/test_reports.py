"""The three reports: gold copies, hostile text, diffs, and what goes to GitHub."""

import os
import random
import re
from html.parser import HTMLParser
from unittest import mock

from support import (
    EVERYTHING,
    EXAMPLE,
    FIXTURES,
    HOSTILE,
    ROOT,
    GateTest,
    hostile_inputs,
    lone_script,
    run,
    suite,
)


class Elements(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found, self.text = [], ""
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.found.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


def readable(page):
    """A page for a diff: without its stylesheet, and with one tag a line."""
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

    def test_the_example(self):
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


class HostileText(GateTest):
    def test_the_page_has_the_same_elements_as_with_plain_text(self):
        def shape(text):
            page = Elements(self.gate(*hostile_inputs(text)).text("html"))
            return [
                (tag, list(attrs)) for tag, attrs in page.found if tag not in ("ins", "del")
            ], page.text

        (plain, _), (hostile, shown) = shape("x" * len(HOSTILE)), shape(HOSTILE)
        self.assertEqual(hostile, plain)
        self.assertIn("</script><script>", shown)

    def test_markdown_keeps_it_in_code(self):
        text = self.gate(*hostile_inputs(HOSTILE)).text("md")
        outside = re.sub(r"(?ms)^(`{3,})text\n.*?\n\1$", "", text)
        outside = re.sub(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", outside)
        self.assertIn("@octocat", text)
        outside = re.sub("(?m)^<details><summary>Details</summary>$|^</details>$", "", outside)
        self.assertNotRegex(outside, r"@|<|!\[|http")

    def test_no_log_line_is_a_command_of_the_users(self):
        files = hostile_inputs(HOSTILE)
        for outcome in (
            self.gate(*files),
            self.gate(files[0], run(), run(), None, f"--x{HOSTILE}"),
            self.gate(suite(), *files[1:]),
        ):
            said = outcome.out + outcome.err
            self.assertIn("set-output", said)
            self.assertNotRegex(said, r"(?m)^\s*::|##\[|\r|\x1b")


class Diff(GateTest):
    def test_by_word_and_by_character_in_chinese(self):
        for old, new, *wanted in (
            (
                "We open at nine today",
                "We open at ninety today",
                "We open at <del>nine</del> today",
                "We open at <ins>ninety</ins> today",
            ),
            ("周日上午开放", "周日下午开放", "周日<del>上</del>午开放", "周日<ins>下</ins>午开放"),
        ):
            self.assertEqual(
                ["".join(side) for side in lone_script.mark_differences(old, new)], wanted
            )

    def test_markdown_cuts_long_answers_around_their_difference(self):
        old, new = (
            run(mark, c0={"output": "same " * 20_000 + word + " end" * 20_000})
            for mark, word in (("1", "LEFT"), ("0", "RIGHT"))
        )
        self.assertIn("RIGHT", self.gate(suite(1), old, new).text("md"))

    def test_unrelated_answers_get_none(self):
        for old, new in (
            ("The cat is on the mat.", "Paris is the capital of France."),
            ("", "An answer"),
            ("A", "B"),
        ):
            self.assertEqual(lone_script.mark_differences(old, new), ([old], [new]))

    def test_the_common_subsequence_is_a_longest_one(self):
        rng = random.Random(1)
        for _ in range(200):
            old, new = (rng.choices("abc", k=rng.randint(0, 12)) for _ in range(2))
            row = [0] * (len(new) + 1)
            for token in old:
                above, row = row, [0]
                for j, other in enumerate(new):
                    row.append(above[j] + 1 if token == other else max(above[j + 1], row[j]))
            found = list(lone_script.common_tokens(old, new))
            self.assertEqual([old[i] == new[j] for i, j in found], [True] * row[-1])


class OnGitHub(GateTest):
    def setUp(self):
        self.summary, self.output = self.scratch() / "summary", self.scratch() / "output"
        self.env = {
            "GITHUB_ACTIONS": "true",
            "GITHUB_STEP_SUMMARY": str(self.summary),
            "GITHUB_OUTPUT": str(self.output),
        }

    def test_outputs_and_summary(self):
        for marks, verdict in (("11", "pass"), ("10", "blocked")):
            self.setUp()
            outcome = self.gate(suite(), run(), run(marks), env=self.env)
            self.assertEqual(
                self.output.read_bytes().decode(),
                f"verdict={verdict}\nreport-dir={outcome.folder}\n",
            )
            self.assertEqual(self.summary.read_bytes().decode(), outcome.text("md"))

    def test_an_input_error_reaches_the_summary(self):
        self.assertRefused(
            self.gate(suite(), run(), run("1"), env=self.env),
            "\n::error title=eval-report::No verdict",
        )
        self.assertEqual(self.output.read_text(), "verdict=error\nreport-dir=\n")
        self.assertIn("missing from the candidate", self.summary.read_text("utf-8"))

    def test_at_most_nine_annotations_the_verdict_first(self):
        cases = suite(20, **{f"c{i}": {"slice": f"{i}%0A\n::"} for i in range(20)})
        outcome = self.gate(
            cases, run("1" * 20), run("0" * 20), '[slices."*"]\nmax_drop = 0', env=self.env
        )
        commands = [line for line in outcome.out.splitlines() if line.lstrip().startswith("::")]
        self.assertEqual(
            [line.split("::")[1] for line in commands], ["error title=eval-report"] * 9
        )
        self.assertIn("::BLOCKED: ", commands[0])
        self.assertIn("0%250A␊::", commands[1])
        self.assertTrue(outcome.out.splitlines()[-1].startswith("BLOCKED: "))

    def test_the_summary_stays_under_its_limit_with_what_the_file_holds(self):
        for room, fits in ((4_500, True), (10, False)):
            self.summary.write_bytes(b"x" * (2**20 - room))
            self.gate(*hostile_inputs("界" * 300), env=self.env)
            self.assertLessEqual(self.summary.stat().st_size, 2**20)
            self.assertEqual(b"BLOCKED" in self.summary.read_bytes(), fits)

    def test_a_failure_to_write_them_changes_no_verdict(self):
        env = dict.fromkeys(("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT"), str(self.scratch()))
        self.assertVerdict(self.gate(suite(), run(), run(), env=env))
        self.assertVerdict(self.gate(suite(), run(), run("10"), env=env), "overall.max_drop")
