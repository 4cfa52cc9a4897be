"""What every output opens with: few words, in the order in which a reviewer needs them."""

import io
import random
import re
from unittest import mock

from support import Shards, lone_script, run, scored, suite

from gate.rows_support import HALF, RowsTest, as_csv, graded, table
from gate.verdict.test_evaluate import EvaluateTest

NOISY = "[overall]\nalpha = 0.03\nmin_pass_rate = 0.5\n[steady]\nfailures = 2\n[cases]\nretries = 2"


def shown(outcome):
    """The Markdown before its fold."""
    return outcome.text("md").partition("<details>")[0]


def noisy_run(rng, chances, trials):
    """Cases that are named by a long question, with a latency that is only noise."""
    return [
        {
            "question": f"What would you tell a customer who asks about order number {case} today?",
            "category": f"topic-{case % 8}",
            "trial": trial,
            "answer": f"Word {rng.random()} " * 50,
            "passed": rng.random() < chance,
            "latency_ms": rng.gauss(900, 100),
        }
        for case, chance in enumerate(chances)
        for trial in range(trials)
    ]


class Words(RowsTest):
    CHANCES = (*[1] * 60, *[0.5] * 20)

    def pull_request(self, seed, chances, rules=NOISY):
        rng = random.Random(seed)
        old = noisy_run(rng, self.CHANCES, 10)
        rerun = self.write(self.scratch() / "rerun", noisy_run(rng, chances, 1))
        return self.compare(old, noisy_run(rng, chances, 1), "--rerun", rerun, rules=rules)

    def test_a_harmless_change_gets_under_forty_words_and_no_flake_is_printed(self):
        for seed in range(5):
            outcome = self.pull_request(seed, self.CHANCES)
            self.assertVerdict(outcome)
            self.assertLess(len(shown(outcome).split()), 40)  # which leaves the action twenty
            self.assertRegex(shown(outcome), r"Regressed: \d+ known to be flaky")
            self.assertNotIn("customer", outcome.text("md"))

    def test_a_blocked_one_has_the_rule_the_cases_and_the_next_step_in_a_hundred(self):
        rules = NOISY + '\n[critical]\nids = ["*number 1*"]\n[slices."*"]\nmax_drop = 0'
        text = shown(self.pull_request(1, [0] * 80, rules))
        opening = " ".join(text.split()[:100])
        self.assertRegex(opening, "BLOCKED Critical cases failed: `What .* Next: .* meant")
        self.assertEqual(re.findall(r"(?m)^#+ ", text), ["## ", *["#### "] * 3])

    def test_the_console_names_up_to_five_regressions_and_each_fact_once(self):
        for new in ("0" * 7 + "1" * 7, "0" * 7 + "1" * 6 + "0"):
            out = self.marks("1" * 7 + "0" * 7, new).out
            self.assertEqual(re.findall(r"`(c\d+)`", out), ["c0", "c1", "c2", "c3", "c4"])
            self.assertIn("and 2 more", out)
            self.assertLessEqual(len(out.splitlines()), 5)

    def test_cases_that_always_fail_come_before_flaky_ones(self):
        self.assertIn("`c2`, `c1`, `c0`", self.marks("111 110 111", "110 000 000").out)

    def test_a_block_that_rests_on_errors_says_so_first(self):
        outcome = self.marks("1111", "e111")
        self.assertRegex(outcome.out, r"\ABlocked by +Only errors block this.*`c0`.*`timed out`")
        self.assertNotIn("waive", outcome.out)

    def test_a_rule_with_nothing_to_check_gets_no_row_and_no_sentence_has_p_worse(self):
        outcome = self.marks("11", "10", "[overall]\nalpha = 0.05")
        for text in (outcome.text("md"), outcome.text("html")):
            self.assertNotRegex(text, r"Critical cases<|Critical cases \||p\\?_worse")
            self.assertIn("could be noise (p = 0.5)", text)

    def test_an_edit_is_shown_with_both_texts_and_a_retired_case_with_its_question(self):
        old = table(id="abcd", question=["Wy?", "How?", "Who?", "When?"], passed=[True] * 4)
        new = [old[0] | {"question": "Why?"}, *old[2:]]
        outcome = self.compare(old, new, rules='[cases]\nmay_change = true\nretired = ["b"]')
        for text in (outcome.out, shown(outcome)):
            self.assertIn("`a` `Wy?` → `Why?`", text)
            self.assertIn("`b` (`How?`)", text)

    def test_the_chinese_verdict_stands_beside_the_english_word(self):
        for new, words in (("11", "PASS 通过"), ("10", "BLOCKED 已拦截")):
            outcome = self.compare(graded("11"), graded(new), "--lang=zh")
            self.assertIn(words, outcome.text("md"))
            self.assertIn(f"<h1>{words}</h1>", outcome.text("html"))
            self.assertTrue(outcome.out.splitlines()[-1].startswith(f"{words.split()[0]}: "))


class Scores(RowsTest):
    def said(self, old, new, rules=None, **cases):
        outcome = self.gate(suite(len(new), **cases), scored(*old), scored(*new), rules)
        return shown(outcome).partition("Scores: ")[2].strip()

    def test_one_with_no_limit_is_mentioned_only_if_its_interval_leaves_out_0(self):
        self.assertEqual(self.said([10, 10, 10], [50, 51, 52]), "`s` ×5.1")
        self.assertEqual(self.said([10, 10, 10], [8, 8.1, 7.9]), "`s` 10 → 8")
        self.assertEqual(self.said([10, 10, 10], [1, 10, 30]), "")
        self.assertEqual(self.said([10] * 3, [8] * 3, '[scores.s]\nbetter = "higher"\nmin = 1'), "")

    def test_so_is_one_that_only_one_run_has(self):
        self.assertEqual(self.said([1], [None]), "`s` only in one run (Baseline)")
        self.assertEqual(self.said([None], [1]), "`s` only in one run (Candidate)")

    def test_and_a_slice_in_which_it_fell_while_the_mean_held(self):
        cases = {f"c{i}": {"slice": "a" if i < 3 else "b"} for i in range(9)}
        old, new = [0.8] * 9, [0.4, 0.5, 0.3, *[1] * 6]
        self.assertEqual(self.said(old, new, **cases), "`s` -0.4 in `a`")
        self.assertEqual(self.said(old, [0.7, 0.7, 0.7, *[0.85] * 6], **cases), "")
        self.assertEqual(self.said(old, [0.1, 0.8, 0.8, *[0.9] * 6], **cases), "")

    def test_and_a_verdict_that_a_pass_mark_overrode(self):
        outcome = self.read(table(id="ab", passed=[True, False], score=[1, 1]), *HALF)
        self.assertIn("the pass mark overrode `passed`", shown(outcome))


class Sides(EvaluateTest):
    def test_names_are_shown_only_if_they_tell_the_runs_apart(self):
        for old, new, is_shown in (
            ("large", "small", True),
            ("results", "results", False),
            ("1", "results", False),
        ):
            page = self.gate(suite(), run(name=old), run(name=new)).text("html")
            self.assertEqual(f"<code>{new}</code>" in page, is_shown)

    def test_a_branch_names_the_baseline_and_only_the_next_step_advises_a_flag(self):
        old = Shards([as_csv(graded("11"))])
        arguments = self.arguments(None, old, as_csv(graded("10")), "[steady]\nfailures = 2")
        words = self.compare(arguments, branch="main")
        parts = words.markdown._asdict()
        self.assertRegex(parts["evidence"][0], "(?s)`main`: ✓ passed.*This change: ✗ failed")
        said = [*parts["reasons"], *parts["facts"], *parts["details"]]
        self.assertNotIn("`--", "".join(said))
        labels = [row.label for row in lone_script.console_rows(words.brief, words.job)[:3]]
        self.assertEqual(labels, ["Blocked by", "Blocked by", "Next"])

    def test_a_critical_case_that_is_also_steady_is_named_once(self):
        rules = '[critical]\nids = ["c0"]\n[overall]\nmax_drop = 0.9\n[steady]\nfailures = 2'
        self.assertEqual(self.marks("111", "011", rules).out.count("`c0`"), 1)
        self.assertRegex(self.marks("111", "001", rules).out, "Steady cases failed.*`c1`")


class Colour(RowsTest):
    def printed(self, is_terminal, **env):
        stream = io.StringIO()
        stream.isatty = lambda: is_terminal
        with mock.patch.dict("os.environ", {"WT_SESSION": "1"} | env, clear=True):
            table = lone_script.columns([lone_script.ConsoleRow("Passed", "`PASS: x`")])
            lone_script.emit(stream, [*table, lone_script.verdict_line("BLOCKED", "report.html")])
        return stream.getvalue()

    def test_only_a_terminal_gets_it_unless_no_color_is_set(self):
        plain = "Passed  `PASS: x`\nBLOCKED: report.html\n"
        coloured = "\x1b[1mPassed\x1b[0m  `PASS: x`\n\x1b[1;31mBLOCKED\x1b[0m: report.html\n"
        self.assertEqual(self.printed(True), coloured)
        self.assertEqual([self.printed(False), self.printed(True, NO_COLOR="1")], [plain] * 2)
