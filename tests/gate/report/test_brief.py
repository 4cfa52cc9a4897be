"""The opening lines of every output are short, and hide nothing."""

import random
import re

from support import Shards, lone_script, run, suite

from gate.report_support import above_the_fold
from gate.rows_support import RowsTest, as_csv, graded, table
from gate.tool_files import ToolTest, junit
from gate.verdict_support import SKIP, LibraryCallTest, waiver

NOISY = "[overall]\nalpha = 0.03\nmin_pass_rate = 0.5\n[steady]\nfailures = 2\n[cases]\nretries = 2"


def noisy_run(rng, chances, trials):
    """Return rows that are named by a long question, with a latency that is only noise."""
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


class TheVerdictHidesNothing(ToolTest):
    def assertBesidePass(self, outcome, *facts):
        """These facts, and no others, follow the totals at the top of every report."""
        self.assertVerdict(outcome)
        above = outcome.text("md").partition("<details>")[0].strip().splitlines()
        self.assertEqual(above[3:], [f"- {fact}" for fact in facts])
        header = re.sub("<.*?>", "", re.search("<header.*</header>", outcome.text("html"))[0])
        for says in (fact.partition(": ")[2] for fact in facts):
            self.assertIn(says, outcome.out)
            self.assertIn(says.replace("`", ""), header)

    def test_a_clean_pass_has_nothing_beside_it(self):
        self.assertBesidePass(self.marks("10", "11"))

    def test_a_pass_names_its_regressed_cases(self):
        self.assertBesidePass(self.marks("1100", "0011"), "Regressed: `c0`, `c1`")

    def test_a_waived_regression_is_still_counted(self):
        outcome = self.marks("110", "101", waiver("c1"))
        self.assertIn("Regressed: `c1`", outcome.text("md"))

    def test_a_pass_names_the_candidates_errors_and_skips(self):
        cases = {"suite": "v1", "cases": [{"id": name} for name in "abcd"]}
        old, new = junit("", *["<failure/>"] * 3), junit("", "<error/>", SKIP, SKIP)
        self.assertBesidePass(
            self.gate(cases, old, new),
            "Errors: 1, counted as failures: `b`",
            "Skips: 2, counted as failures: `c`, `d`",
        )

    def test_a_pass_names_the_cases_that_were_not_compared(self):
        self.assertBesidePass(
            self.marks("11ee", "1100"),
            "Not compared: 2 that the baseline did not grade: `c2`, `c3`",
        )

    def test_a_pass_names_added_and_edited_cases_that_fail(self):
        old, new = run("11", c1={"fingerprint": "a"}), run("1010", c1={"fingerprint": "b"})
        self.assertBesidePass(
            self.gate(suite(4), old, new, "[cases]\nmax_new = 3"),
            "New: 2, not in the totals; 1 failing: `c3`",
            "Edited: 1, not in the totals; 1 failing: `c1`",
        )

    def test_a_pass_says_if_nothing_passed_in_the_baseline(self):
        self.assertBesidePass(
            self.marks("00", "00"), "Note: No baseline case passed, so none could regress."
        )

    def test_a_pass_says_if_alpha_could_not_have_blocked(self):
        rules = "[overall]\nalpha = 0.05"  # four regressions give 1/16, and five give 1/32
        self.assertBesidePass(
            self.marks("11110", "11110", rules),
            "Note: With so few cases, `alpha` = 0.05 could not have blocked.",
        )
        self.assertBesidePass(self.marks("11111", "11111", rules))
        self.assertBesidePass(self.marks("111 111", "111 111", rules))  # 1/400

    def test_noise_is_not_mentioned_when_no_case_changed(self):
        outcome = self.marks("10", "10")
        for text in (outcome.out, outcome.text("md"), outcome.text("html")):
            self.assertNotIn("be noise", text)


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
            self.assertLess(
                len(above_the_fold(outcome).split()), 40
            )  # which leaves the action twenty
            self.assertRegex(above_the_fold(outcome), r"Regressed: \d+ known to be flaky")
            self.assertNotIn("customer", outcome.text("md"))

    def test_a_block_gives_its_rule_cases_and_next_step_in_a_hundred_words(self):
        rules = NOISY + '\n[critical]\nids = ["*number 1*"]\n[slices."*"]\nmax_drop = 0'
        text = above_the_fold(self.pull_request(1, [0] * 80, rules))
        opening = " ".join(text.split()[:100])
        self.assertRegex(opening, "BLOCKED Critical cases failed: `What .* Next: .* to fail")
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

    def test_an_edit_is_shown_with_both_texts_and_a_retired_case_with_its_question(self):
        old = table(id="abcd", question=["Wy?", "How?", "Who?", "When?"], passed=[True] * 4)
        new = [old[0] | {"question": "Why?"}, *old[2:]]
        outcome = self.compare(old, new, rules='[cases]\nmay_change = true\nretired = ["b"]')
        for text in (outcome.out, above_the_fold(outcome)):
            self.assertIn("`a` `Wy?` → `Why?`", text)
            self.assertIn("`b` (`How?`)", text)

    def test_the_chinese_verdict_stands_beside_the_english_word(self):
        for new, words in (("11", "PASS 通过"), ("10", "BLOCKED 已拦截")):
            outcome = self.compare(graded("11"), graded(new), "--lang=zh")
            self.assertIn(words, outcome.text("md"))
            self.assertIn(f"<h1>{words}</h1>", outcome.text("html"))
            self.assertTrue(outcome.out.splitlines()[-1].startswith(f"{words.split()[0]}: "))


class NamesAndReasons(LibraryCallTest):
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
