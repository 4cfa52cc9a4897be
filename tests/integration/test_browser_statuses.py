"""What a reader sees of each case and score, in Chromium."""

import re
from unittest import mock

from browser_support import NOISY, SHOWN_CASES, TARGET_IS_IN_VIEW, EmulatedTest
from gate.report_support import one_case_run
from support import EVERYTHING, lone_script, run, suite

WRONG = {"passed": False, "output": "A wrong answer."}
ERROR = {"passed": False, "error": "HTTP 503"}


def case_on(page, case_id):
    return page.locator(".case").filter(has=page.get_by_text(case_id, exact=True))


def tag_on(page, case_id):
    return case_on(page, case_id).locator(".tag").first.inner_text()


class Cases(EmulatedTest):
    def compare(self, *inputs):
        return self.show(self.arguments(*inputs)[:-2])

    def test_an_error_does_not_hide_the_wrong_answers_of_its_case(self):
        page = self.compare(suite(1), one_case_run({}, {}, {}), one_case_run(ERROR, WRONG, WRONG))
        seen = page.locator(".side").last.inner_text()
        self.assertRegex(seen, r"(?s)0/3 passed, 1 errored.*A wrong answer.*HTTP 503")
        self.assertEqual(tag_on(page, "c0"), "▼ Now always fails")

    def test_a_case_whose_only_failures_are_errors_is_tagged_as_an_error(self):
        page = self.compare(suite(1), one_case_run({}, {}), one_case_run({}, ERROR))
        self.assertEqual(tag_on(page, "c0"), "! Error")

    def test_an_error_does_not_hide_the_wrong_answer_of_a_rerun(self):
        rerun = self.write(self.scratch() / "rerun.json", one_case_run(WRONG))
        rules = "[steady]\nfailures = 2\n[cases]\nretries = 0\nmax_error_rate = 1"
        inputs = self.arguments(suite(1), one_case_run({}), one_case_run(ERROR), rules)[:-2]
        page = self.show([*inputs, "--rerun", rerun])
        self.assertIn("A wrong answer.", page.locator(".side").last.inner_text())
        self.assertEqual(tag_on(page, "c0"), "Broken")

    def test_a_flaky_case_has_another_tag_than_one_that_stopped_passing(self):
        page = self.compare(suite(3), run("111 110 111"), run("000 100 110"))
        tags = [tag_on(page, case_id) for case_id in ("c0", "c1", "c2")]
        self.assertEqual(tags, ["▼ Now always fails", "≈ Flaky", "▽ Now sometimes fails"])
        self.assertEqual(tag_on(self.show(NOISY), "two-questions"), "≈ Flaky")

    def test_a_case_that_is_not_compared_says_why_and_is_under_no_other_filter(self):
        page = self.show(EVERYTHING)
        for status, case_id in (
            ("Not compared", "hours"),
            ("+ New", "invoice"),
            ("Edited", "coupon"),
        ):
            page.locator(".for-any a", has_text=status).click()
            self.assertEqual(page.evaluate(SHOWN_CASES), [case_id])
            self.assertEqual(tag_on(page, case_id), status)
        page.locator(".for-any .to-improved").click()
        self.assertEqual(page.evaluate(SHOWN_CASES), ["reset"])

    def test_an_error_in_the_baseline_neither_makes_an_improvement_nor_hides_a_regression(self):
        page = self.compare(suite(2), run("e1 e1"), run("11 10"))
        tags = [tag_on(page, "c0"), tag_on(page, "c1")]
        self.assertEqual(tags, ["✓ Still passing", "▽ Now sometimes fails"])

    def test_a_case_with_no_stored_answer_says_so_whether_or_not_it_opens(self):
        page = self.compare(suite(2, c0={"prompt": "Why?"}), run("11"), run("00"))
        for case_id in ("c0", "c1"):
            self.assertIn("The run stored no answer.", case_on(page, case_id).inner_text())

    def test_a_case_whose_answers_did_not_fit_says_where_they_are(self):
        with mock.patch.object(lone_script, "PAGE_BYTES", 300_000):
            page = self.show(self.large(300))
        closed = page.locator(".case > p").first
        self.assertIn("Its answers are in report.json.", closed.inner_text())


class WholePage(EmulatedTest):
    def test_the_flaky_cases_that_the_summary_counts_are_named_and_linked(self):
        page = self.show(NOISY)
        page.locator("header").get_by_role("link", name="two-questions").click()
        self.assertTrue(page.evaluate(TARGET_IS_IN_VIEW))
        self.assertIn("two-questions", page.locator(":target").inner_text())

    def test_a_scores_card_has_the_same_means_as_the_reason_for_the_block(self):
        page = self.show(EVERYTHING)
        self.assertRegex(page.locator(".reason").last.inner_text(), r"3\.375.*3\.062")
        card = page.locator(".score").first
        self.assertEqual(card.locator("b").first.inner_text(), "3.375 → 3.062")
        self.assertNotIn("2.75", card.inner_text())

    def test_the_summary_counts_the_same_cases_as_the_filters(self):
        page = self.show(EVERYTHING)
        summary = page.locator("header").inner_text()
        for status, pattern in (
            ("improved", r"(\d+) improved"),
            ("regressed", r"(\d+) regressed"),
            ("new", r"New\s+(\d+)"),
            ("edited", r"Edited\s+(\d+)"),
        ):
            count = page.locator(f".for-any .to-{status} b").inner_text()
            self.assertEqual(re.findall(pattern, summary), [count], status)

    def test_the_tabs_title_is_in_the_pages_language(self):
        titles = [self.show([*EVERYTHING, f"--lang={lang}"]).title() for lang in ("en", "zh")]
        self.assertEqual(
            titles, ["BLOCKED: prompt-7 → prompt-8", "评测已拦截：prompt-7 → prompt-8"]
        )
