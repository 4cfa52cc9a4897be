"""The list of cases stays within the page's size."""

from unittest import mock

from support import lone_script, run, suite

from gate.report_support import PageTest, for_each_case, ids, one_case_run

FLOOR = "[overall]\nmax_drop = 0.5\nmin_pass_rate = 0.9"


class LargeRuns(PageTest):
    def large(self, old, new, rules=None):
        count = len(new)
        cases = suite(count, **for_each_case(count, prompt="Question {}?"))
        answers = for_each_case(count, output="Answer {}.")
        return self.page(cases, run(old, **answers), run(new, **answers), rules)

    def test_three_thousand_cases_all_have_their_question_and_answers(self):
        page = self.large("1" * 3000, "1" * 2990 + "0" * 10)
        self.assertEqual(len(page.cases), 3000)
        for case_id, case in page.cases.items():
            self.assertEqual(case.one("summary").one("bdi").text, f"Question {case_id[1:]}?")
        self.assertEqual(len(page.root.all(".body")), 3000)
        self.assertNotIn("This page lists", page.root.text)

    def test_under_a_floor_regressions_come_first_and_no_filter_is_empty(self):
        old = "0" * 3500 + "1" * 200 + "0" * 150 + "1" * 150
        page = self.large(old, "0" * 3700 + "1" * 300, FLOOR)
        self.assertEqual(list(page.cases)[:200], ids(*range(3500, 3700)))
        for label, count in (("regressed", 200), ("improved", 150), ("passing", 100)):
            shown = page.view(f"show-{label}")
            self.assertEqual(len(shown), count)
            self.assertTrue(page.cases[shown[0]].all(".body"))
        self.assertTrue(all(page.cases[i].all(".body") for i in page.view("show-regressed")))

        more = page.root.one(".reason").all("a")[-1]
        self.assertEqual((more.text, more.attrs["href"]), ("3,695 more", "#show-blame"))
        self.assertIn("This page lists 3,000 of the 4,000 cases", page.root.text)
        self.assertIn("room for the answers of 300 of these cases.", page.root.text)

    def test_long_texts_that_grow_when_escaped_stay_within_the_size(self):
        long = for_each_case(700, output='<"&' * 2000, reason="界" * 3000)
        cases = suite(700, **for_each_case(700, prompt="<" * 3000, slice="{}" + "&" * 900))
        rules = '[slices."*"]\nmax_drop = 0'
        outcome = self.gate(cases, run("1" * 700, **long), run("0" * 700, **long), rules)
        self.assertEqual(len(self.read(outcome).cases), 700)
        self.assertLess((outcome.folder / "report.md").stat().st_size, 65_536)

    def test_fewer_cases_are_listed_if_their_lines_do_not_fit(self):
        with mock.patch.object(lone_script, "PAGE_BYTES", 60_000):
            page = self.read(self.marks("1" * 500, "1" * 499 + "0"))
        self.assertLessEqual(page.size, 61_000)
        self.assertEqual(next(iter(page.cases)), "c499")
        self.assertIn(f"This page lists {len(page.cases)} of the 500 cases", page.root.text)

    def test_a_case_too_large_for_the_page_is_cut_and_not_dropped(self):
        rows = [{"output": f"{i}" + "&" * 20_000} for i in range(100)]
        failed = [row | {"passed": False, "reason": "<" * 20_000} for row in rows]
        page = self.page(suite(1), one_case_run(*rows), one_case_run(*failed))
        self.assertEqual(len(page.cases["c0"].all("h4")), 200)
